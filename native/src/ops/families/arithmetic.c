/* Elementwise ops on two numbers. They broadcast, and integers wrap around. */
#include "kernels/arithmetic.h"
#include "kernels/walk.h"
#include "ops/run.h"

static ro_status binary(ro_run *run) {
    ro_loop *loop = ro_loop_for(run->op->spec.details, run->in[0]->dtype);

    ro_map(loop, (const ro_tensor *[]){run->out[0], run->in[0], run->in[1]}, 3, run->threads);
    return RO_OK;
}

#define BINARY_OP(loops)                                                                           \
    .inputs = "x: T; y: T", .outputs = "z: T", .shape = ro_broadcast_rule, .kernel = binary,       \
    .details = &(loops)

const ro_op_spec ro_arithmetic_ops[] = {
    {
        .name = "AddV2",
        .summary = "Adds x and y.",
        .attrs = "T: numbertype",
        BINARY_OP(ro_add_loops),
    },
    {
        .name = "Sub",
        .summary = "Subtracts y from x.",
        .attrs = "T: numbertype",
        BINARY_OP(ro_sub_loops),
    },
    {
        .name = "Mul",
        .summary = "Multiplies x by y.",
        .attrs = "T: numbertype",
        BINARY_OP(ro_mul_loops),
    },
    {0},
};
