/*
 * What shape rules and kernels work with. A family of ops includes this header.
 *
 * A shape rule checks the inputs and declares each output. When an op runs, the inputs are real
 * and declaring an output allocates it, so the kernel has only to fill it. When a graph is built,
 * the inputs are symbols, the rule says as much as it can, and no kernel runs.
 *
 * Dtypes are already checked against the signature. A message need not name the op, and outputs
 * need no cleaning up after a failure: the caller sees to both.
 */
#ifndef RO_OPS_RUN_H
#define RO_OPS_RUN_H

#include <string.h>

#include "ops/call.h"
#include "ops/symbol.h"

struct ro_run {
    const ro_op *op;
    const ro_attr *attrs;
    ro_context *context; /* NULL while a graph is built. */
    ro_tensor *const *in;
    ro_tensor **out;
    int32_t num_inputs, num_outputs; /* Lists count item by item. */
    int32_t threads;
    uint32_t donated;   /* As bits, the first 32 inputs that the caller drops after this run. */
    ro_tensor **spares; /* NULL, or for each output an idle tensor that may serve again. */
    struct ro_job *job; /* The run of a graph that this is a step of, or NULL. */
    const char *node;   /* The name of that step's node, or NULL. */
    struct ro_epilogue *epilogue; /* For an op flagged RO_OP_PRODUCT, or NULL. */
};

/* Runs the shape rule and the kernel. `out` starts as NULLs, and does again after a failure. */
ro_status ro_run_op(ro_run *run);

/* While a tape records on this thread, eager ops go through this in place of ro_run_op. */
extern _Thread_local ro_status (*ro_recorder)(ro_run *run);

/* The tapes that record in the process. It is cheaper to read than a thread's own variable. */
extern atomic_int ro_recording_tapes;

static inline bool ro_is_recording(void) {
    return atomic_load_explicit(&ro_recording_tapes, memory_order_relaxed) > 0 && ro_recorder;
}

static inline bool ro_is_building(const ro_run *run) {
    return run->context == NULL;
}

/* ---- Attrs, by a name that the signature has ------------------------------------------------ */

RO_INLINE ro_attr ro_attr_named(const ro_run *run, const char *name) {
    return run->attrs[ro_op_attr_index(run->op, name, strlen(name))];
}

RO_INLINE bool ro_has_attr(const ro_run *run, const char *name) {
    return ro_op_attr_index(run->op, name, strlen(name)) != RO_NO_ATTR;
}

RO_INLINE int64_t ro_attr_int(const ro_run *run, const char *name) {
    return ro_attr_named(run, name).i;
}

RO_INLINE bool ro_attr_bool(const ro_run *run, const char *name) {
    return ro_attr_named(run, name).i != 0;
}

RO_INLINE ro_dtype ro_attr_dtype(const ro_run *run, const char *name) {
    return (ro_dtype)ro_attr_named(run, name).i;
}

RO_INLINE double ro_attr_float(const ro_run *run, const char *name) {
    return ro_attr_named(run, name).f;
}

RO_INLINE const char *ro_attr_string(const ro_run *run, const char *name) {
    return ro_attr_named(run, name).string->text;
}

RO_INLINE ro_shape ro_attr_shape(const ro_run *run, const char *name) {
    return ro_attr_as_shape(ro_attr_named(run, name));
}

/* ---- Inputs --------------------------------------------------------------------------------- */

/* An integer that is not known until the graph runs. No real input ever reads as this. */
#define RO_UNKNOWN_INT INT64_MIN

const char *ro_input_name(const ro_run *run, int32_t index);

/* Refuses an input whose rank is known and outside these bounds. */
ro_status ro_expect_ranks(const ro_run *run, int32_t index, int32_t least, int32_t most);

static inline ro_status ro_expect_rank(const ro_run *run, int32_t index, int32_t rank) {
    return run->in[index]->shape.rank == rank ? RO_OK : ro_expect_ranks(run, index, rank, rank);
}

/* Refuses an input whose shape cannot be `shape`. */
ro_status ro_expect_shape(const ro_run *run, int32_t index, ro_shape shape);

/* Element `index` of an integer tensor or symbol, or RO_UNKNOWN_INT. */
int64_t ro_known_int(const ro_tensor *tensor, int64_t index);

/* The value of an integer input that must be a scalar, or RO_UNKNOWN_INT. */
ro_status ro_input_int(const ro_run *run, int32_t index, int64_t *value);

/* The same for one that gives a length: it must be `least` or more, and may be RO_UNKNOWN. */
ro_status ro_input_count(const ro_run *run, int32_t index, int64_t least, int64_t *count);

/* In a run, refuses an integer input that has an element outside [0, limit). */
ro_status ro_expect_indices(const ro_run *run, int32_t index, int64_t limit);

/*
 * The values of an integer input that is a scalar or a vector of at most RO_MAX_RANK. `rank` is
 * their number or RO_UNKNOWN, and each may be RO_UNKNOWN_INT.
 */
ro_status ro_input_ints(const ro_run *run, int32_t index, ro_dims *values);

/* The same for an input that gives a shape: none is negative, and unknown ones are RO_UNKNOWN. */
ro_status ro_input_shape(const ro_run *run, int32_t index, ro_dims *shape);

/* While a graph is built: the shape of what the variable or list in an input holds. */
static inline ro_shape ro_element_shape(const ro_run *run, int32_t index) {
    const ro_symbol *symbol = ro_as_symbol(run->in[index]);
    return symbol ? symbol->element_shape : RO_ANY_SHAPE;
}

/* While a graph is built: refuses a variable, in the first input, that holds another dtype. */
ro_status ro_expect_element_dtype(const ro_run *run, ro_dtype dtype);

/* ---- Outputs -------------------------------------------------------------------------------- */

/* Fails if an output has not been declared. */
ro_status ro_check_outputs(const ro_run *run);

static inline ro_dtype ro_output_dtype(const ro_run *run, int32_t index) {
    const ro_op *op = run->op;

    if (!op->has_lists)
        return ro_arg_dtype(op, run->attrs, &op->outputs[index], 0);

    const ro_arg_def *arg = ro_arg_at(op, run->attrs, op->outputs, &index);
    return ro_arg_dtype(op, run->attrs, arg, index);
}

/* Refuses an index dtype, named by an attr, that has no room for `greatest`. */
ro_status ro_expect_room(const ro_run *run, const char *attr, int64_t greatest);

/* Declares an output. Its dtype comes from the signature, and its elements start as garbage. */
ro_status ro_output(ro_run *run, int32_t index, ro_shape shape);

/* The same for a kernel that can work in place: the output may be a donated input of its shape. */
ro_status ro_output_in_place(ro_run *run, int32_t index, ro_shape shape);

/* Declares an output that has the very elements of `source`, under a shape of the same size. */
ro_status ro_output_view(ro_run *run, int32_t index, const ro_tensor *source, ro_shape shape);

/* Gives a value as it is. Outside a graph's run it gets a new identity, which a tape needs. */
ro_status ro_output_same(ro_run *run, int32_t index, const ro_tensor *value);

/* While a graph is built: says what the variable or list in an output holds. */
ro_status ro_output_element(ro_run *run, int32_t index, ro_dtype dtype, ro_shape shape);

/* Gives a kernel's own tensor as an output. NULL is the failure to make one. */
ro_status ro_output_take(ro_run *run, int32_t index, ro_tensor *tensor);

/* ---- Common shape rules --------------------------------------------------------------------- */

/* Every output is a scalar. */
ro_status ro_scalar_rule(ro_run *run);

/* The output has the shape of the first input, and may be computed in place. */
ro_status ro_same_shape_rule(ro_run *run);

/* The output has the shape of all the inputs broadcast together, and may be computed in place. */
ro_status ro_broadcast_rule(ro_run *run);

/* The output is the first input itself. The op needs no kernel. */
ro_status ro_identity_rule(ro_run *run);

#endif
