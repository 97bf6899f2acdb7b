/*
 * Elementwise ops. Each is one ro_loop over its output and its broadcast inputs, so a caller can
 * run a chain of them block by block instead of calling their kernels.
 */
#ifndef RO_OPS_ELEMENTWISE_H
#define RO_OPS_ELEMENTWISE_H

#include "kernels/elementwise.h"
#include "ops/run.h"

/* The details of an op that has the flag RO_OP_ELEMENTWISE. */
typedef struct ro_elementwise {
    /* By the dtype of the last input, where bool counts as uint8. */
    const ro_loop_set *loops;

    /* Takes the place of `loops` where more than that dtype matters. NULL is no work at all. */
    ro_loop *(*choose)(const ro_run *run);

    /* Refuses values of a last input that is an integer. No other value can fail. */
    ro_status (*check)(const ro_tensor *last);

    /* The rule accepts inputs of one shape, and scalars for any but these, which are bits. */
    uint32_t whole_inputs;
} ro_elementwise;

/* These two need only dtypes and attrs, so the inputs may be symbols. */
ro_loop *ro_elementwise_loop(const ro_run *run);
bool ro_elementwise_can_fail(const ro_run *run);

/* The loop of an op that adds a vector along its first input's last axis, or NULL for any other. */
ro_loop *ro_bias_loop(const ro_run *run);

ro_status ro_elementwise_kernel(ro_run *run);

/* Fields of a spec. The arguments initialize its ro_elementwise. */
#define RO_ELEMENTWISE_DETAILS(...)                                                                \
    .flags = RO_OP_ELEMENTWISE, .details = &(const ro_elementwise) {                               \
        __VA_ARGS__                                                                                \
    }

#define RO_ELEMENTWISE_OP(...)                                                                     \
    .shape = ro_broadcast_rule, .kernel = ro_elementwise_kernel, RO_ELEMENTWISE_DETAILS(__VA_ARGS__)

/* The signatures that most of them share. */
#define RO_UNARY_OP(...) .inputs = "x: T", .outputs = "y: T", RO_ELEMENTWISE_OP(__VA_ARGS__)
#define RO_BINARY_OP(...) .inputs = "x: T; y: T", .outputs = "z: T", RO_ELEMENTWISE_OP(__VA_ARGS__)

#define RO_T_FLOAT "T: {bfloat16, half, float, double}"
#define RO_T_WITH_SIGN "T: {bfloat16, half, float, double, int8, int16, int32, int64}"

#endif
