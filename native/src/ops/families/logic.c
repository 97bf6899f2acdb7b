/* Elementwise comparisons and tests, and the ops on bools and on bits. */
#include "kernels/text.h"
#include "ops/elementwise.h"

static bool shapes_broadcast(const ro_run *run) {
    ro_dims dims;
    return ro_dims_broadcast(&dims, run->in[0]->shape, run->in[1]->shape) == RO_OK;
}

/* Without incompatible_shape_error, shapes that do not broadcast are simply unequal. */
static ro_status equality_rule(ro_run *run) {
    if (ro_attr_bool(run, "incompatible_shape_error"))
        return ro_broadcast_rule(run);
    if (!shapes_broadcast(run))
        return ro_scalar_rule(run);

    ro_shape x = run->in[0]->shape, y = run->in[1]->shape;
    bool certain = x.rank == 0 || y.rank == 0 || (ro_shape_known(x) && ro_shape_known(y));
    return certain ? ro_broadcast_rule(run) : ro_output(run, 0, RO_ANY_SHAPE);
}

/* The variant is the answer for such shapes. */
static ro_status equality(ro_run *run) {
    if (run->out[0]->shape.rank >= ro_max(run->in[0]->shape.rank, run->in[1]->shape.rank))
        return ro_elementwise_kernel(run);

    *(uint8_t *)run->out[0]->data = (uint8_t)run->op->spec.variant;
    return RO_OK;
}

static ro_loop *equality_loop(const ro_run *run) {
    bool negated = run->op->spec.variant;
    ro_dtype dtype = run->in[0]->dtype;

    if (dtype == RO_STRING)
        return negated ? ro_unequal_strings : ro_equal_strings;
    return ro_loop_for(negated ? &ro_not_equal_loops : &ro_equal_loops,
                       dtype == RO_BOOL ? RO_UINT8 : dtype);
}

static const ro_elementwise equality_details = {.choose = equality_loop};

#define EQUALITY_OP                                                                                \
    .inputs = "x: T; y: T", .outputs = "z: bool",                                                  \
    .attrs = "T: type; incompatible_shape_error: bool = true", .shape = equality_rule,             \
    .kernel = equality, .flags = RO_OP_ELEMENTWISE | RO_OP_STRINGS, .details = &equality_details

#define ORDER_OP(...) .inputs = "x: T; y: T", .outputs = "z: bool", RO_ELEMENTWISE_OP(__VA_ARGS__)
#define TEST_OP(...) .inputs = "x: T", .outputs = "y: bool", RO_ELEMENTWISE_OP(__VA_ARGS__)
#define LOGICAL_OP(...)                                                                            \
    .inputs = "x: bool; y: bool", .outputs = "z: bool", RO_ELEMENTWISE_OP(__VA_ARGS__)

#define T_INTEGER "T: {int8, int16, int32, int64, uint8, uint16, uint32, uint64}"

const ro_op_spec ro_logic_ops[] = {
    {
        .name = "Equal",
        .summary = "Tells where x equals y.",
        EQUALITY_OP,
        .variant = false,
    },
    {
        .name = "NotEqual",
        .summary = "Tells where x differs from y.",
        EQUALITY_OP,
        .variant = true,
    },
    {
        .name = "Less",
        .summary = "Tells where x < y.",
        .attrs = "T: numbertype",
        ORDER_OP(.loops = &ro_less_loops),
    },
    {
        .name = "LessEqual",
        .summary = "Tells where x <= y.",
        .attrs = "T: numbertype",
        ORDER_OP(.loops = &ro_less_equal_loops),
    },
    {
        .name = "Greater",
        .summary = "Tells where x > y.",
        .attrs = "T: numbertype",
        ORDER_OP(.loops = &ro_greater_loops),
    },
    {
        .name = "GreaterEqual",
        .summary = "Tells where x >= y.",
        .attrs = "T: numbertype",
        ORDER_OP(.loops = &ro_greater_equal_loops),
    },
    {
        .name = "IsNan",
        .summary = "Tells where x is NaN.",
        .attrs = RO_T_FLOAT,
        TEST_OP(.loops = &ro_is_nan_loops),
    },
    {
        .name = "IsInf",
        .summary = "Tells where x is infinite.",
        .attrs = RO_T_FLOAT,
        TEST_OP(.loops = &ro_is_inf_loops),
    },
    {
        .name = "IsFinite",
        .summary = "Tells where x is neither infinite nor NaN.",
        .attrs = RO_T_FLOAT,
        TEST_OP(.loops = &ro_is_finite_loops),
    },
    {
        .name = "LogicalAnd",
        .summary = "Tells where both x and y are true.",
        LOGICAL_OP(.loops = &ro_and_loops),
    },
    {
        .name = "LogicalOr",
        .summary = "Tells where x or y is true.",
        LOGICAL_OP(.loops = &ro_or_loops),
    },
    {
        .name = "LogicalNot",
        .summary = "Tells where x is false.",
        .inputs = "x: bool",
        .outputs = "y: bool",
        RO_ELEMENTWISE_OP(.loops = &ro_is_zero_loops),
    },
    {
        .name = "BitwiseAnd",
        .summary = "Gives the bits that are set in both x and y.",
        .attrs = T_INTEGER,
        RO_BINARY_OP(.loops = &ro_and_loops),
    },
    {
        .name = "BitwiseOr",
        .summary = "Gives the bits that are set in x or y.",
        .attrs = T_INTEGER,
        RO_BINARY_OP(.loops = &ro_or_loops),
    },
    {
        .name = "BitwiseXor",
        .summary = "Gives the bits in which x and y differ.",
        .attrs = T_INTEGER,
        RO_BINARY_OP(.loops = &ro_xor_loops),
    },
    {
        .name = "Invert",
        .summary = "Flips every bit of x.",
        .attrs = T_INTEGER,
        RO_UNARY_OP(.loops = &ro_invert_loops),
    },
    {
        .name = "LeftShift",
        .summary = "Moves the bits of x up by y places.",
        .attrs = T_INTEGER,
        RO_BINARY_OP(.loops = &ro_left_shift_loops),
    },
    {
        .name = "RightShift",
        .summary = "Moves the bits of x down by y places, and keeps its sign.",
        .attrs = T_INTEGER,
        RO_BINARY_OP(.loops = &ro_right_shift_loops),
    },
    {0},
};
