/*
 * Ops on part of a tensor, and their twins on part of a variable. The whole is the first input, or
 * the value of the variable in it, which stays locked while the op runs.
 *
 * Finding a part's shape is most of finding the part. So one function is the shape rule and the
 * kernel of both twins: it checks its inputs, and stops early if a graph is being built.
 */
#ifndef RO_OPS_WHOLE_H
#define RO_OPS_WHOLE_H

#include "ops/run.h"
#include "state/variable.h"

typedef struct ro_whole {
    ro_shape shape;
    const ro_tensor *value; /* NULL while a graph is built. */
    ro_access *access;      /* NULL then too, and for a tensor. */
} ro_whole;

typedef struct ro_part_op {
    ro_status (*run)(ro_run *run, ro_whole *whole);
} ro_part_op;

ro_status ro_run_on_whole(ro_run *run);

/* The fields of an ro_op_spec for such a function. */
#define RO_PART_OP(function, extra_flags)                                                          \
    .flags = RO_OP_KERNEL_SHAPES | RO_OP_STRINGS | (extra_flags), .shape = ro_run_on_whole,        \
    .kernel = ro_run_on_whole, .details = &(const ro_part_op) {                                    \
        function                                                                                   \
    }

/* While a graph is built: declares the output of an update, if it has one. */
ro_status ro_whole_declare(ro_run *run, const ro_whole *whole);

/*
 * The elements for an update to write: the variable's own, or a copy of the tensor's as the output.
 * Call it after every check, and write only `part`. `whole` must not be used afterwards.
 */
ro_status ro_whole_writable(ro_run *run, ro_whole *whole, const ro_part *part, void **data);

/* Reads the attr bad_indices_policy, if the op has it. */
ro_status ro_ignores_bad_indices(const ro_run *run, bool *ignore);

/*
 * For indices whose last dimension holds coordinates into `whole`: how many coordinates there are,
 * and the shape of all the parts that they pick. Either may be unknown.
 */
ro_status ro_split_coordinates(ro_shape indices, ro_shape whole, int32_t *depth, ro_dims *parts);

#endif
