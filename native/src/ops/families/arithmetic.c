/* Elementwise ops on several numbers. Integers wrap around. */
#include "kernels/arithmetic.h"
#include "core/pool.h"
#include "kernels/walk.h"
#include "ops/elementwise.h"

static ro_status check_exponent(const ro_tensor *exponent) {
    for (int64_t i = 0; i < exponent->size; i++) {
        if (ro_int_at(exponent, i) < 0)
            return ro_invalid(
                "y must not be negative in a power of integers, but it holds %" PRId64,
                ro_int_at(exponent, i));
    }
    return RO_OK;
}

static ro_status clip_rule(ro_run *run) {
    for (int32_t bound = 1; bound <= 2; bound++) {
        ro_shape shape = run->in[bound]->shape;

        if (shape.rank != 0 && !ro_shape_compatible(shape, run->in[0]->shape))
            return ro_invalid("%s must be a scalar or have t's shape %s, but its shape is %s",
                              ro_input_name(run, bound), ro_shape_text(run->in[0]->shape),
                              ro_shape_text(shape));
    }
    return ro_same_shape_rule(run);
}

static ro_status add_n_rule(ro_run *run) {
    ro_dims dims;

    ro_dims_set(&dims, run->in[0]->shape);
    for (int32_t i = 1; i < run->num_inputs; i++) {
        if (!ro_dims_merge(&dims, run->in[i]->shape))
            return ro_invalid("inputs must all have the shape %s, but that of inputs[%d] is %s",
                              ro_shape_text(ro_shape_of(&dims)), i,
                              ro_shape_text(run->in[i]->shape));
    }
    if (run->num_inputs == 1)
        return ro_identity_rule(run);
    return ro_output_in_place(run, 0, ro_shape_of(&dims));
}

/* Sums grow in a buffer that stays in the cache, so any of the inputs can be the output. */
static void add_n_range(void *argument, int64_t begin, int64_t end) {
    const ro_run *run = argument;
    const int64_t size = ro_sizeof(run->out[0]->dtype), block = RO_PACK_BYTES / size;
    ro_loop *add = ro_loop_for(&ro_add_loops, run->out[0]->dtype);
    ro_pack partial;

    for (int64_t first = begin; first < end; first += block) {
        char *sum = (char *)run->in[0]->data + first * size;
        char *out = (char *)run->out[0]->data + first * size;

        for (int32_t i = 1; i < run->num_inputs; i++) {
            char *next = i == run->num_inputs - 1 ? out : partial.bytes;
            add((char *[]){next, sum, (char *)run->in[i]->data + first * size},
                (int64_t[]){size, size, size}, ro_min(block, end - first));
            sum = next;
        }
    }
}

static ro_status add_n(ro_run *run) {
    const ro_tensor *sum = run->out[0];

    if (run->num_inputs > 1)
        ro_parallel_for(run->threads, sum->size, ro_grain(ro_sizeof(sum->dtype)), add_n_range, run);
    return RO_OK;
}

const ro_op_spec ro_arithmetic_ops[] = {
    {
        .name = "Add",
        .summary = "Adds x and y, like AddV2.",
        .attrs = "T: {bfloat16, half, float, double, uint8, int8, int16, int32, int64}",
        RO_BINARY_OP(.loops = &ro_add_loops),
    },
    {
        .name = "AddV2",
        .summary = "Adds x and y.",
        .attrs = "T: numbertype",
        RO_BINARY_OP(.loops = &ro_add_loops),
    },
    {
        .name = "Sub",
        .summary = "Subtracts y from x.",
        .attrs = "T: numbertype",
        RO_BINARY_OP(.loops = &ro_sub_loops),
    },
    {
        .name = "Mul",
        .summary = "Multiplies x by y.",
        .attrs = "T: numbertype",
        RO_BINARY_OP(.loops = &ro_mul_loops),
    },
    {
        .name = "MulNoNan",
        .summary = "Multiplies x by y, and gives 0 wherever y is 0.",
        .attrs = RO_T_FLOAT,
        RO_BINARY_OP(.loops = &ro_mul_no_nan_loops),
    },
    {
        .name = "Div",
        .summary = "Divides x by y. A quotient of integers is rounded toward zero.",
        .attrs = "T: numbertype",
        RO_BINARY_OP(.loops = &ro_div_loops, .check = ro_check_divisor),
    },
    {
        .name = "RealDiv",
        .summary = "Divides x by y, like Div.",
        .attrs = "T: numbertype",
        RO_BINARY_OP(.loops = &ro_div_loops, .check = ro_check_divisor),
    },
    {
        .name = "DivNoNan",
        .summary = "Divides x by y, and gives 0 wherever y is 0.",
        .attrs = "T: {half, float, bfloat16, double}",
        RO_BINARY_OP(.loops = &ro_div_no_nan_loops),
    },
    {
        .name = "TruncateDiv",
        .summary = "Divides x by y and rounds toward zero.",
        .attrs = "T: numbertype",
        RO_BINARY_OP(.loops = &ro_truncate_div_loops, .check = ro_check_divisor),
    },
    {
        .name = "FloorDiv",
        .summary = "Divides x by y and rounds down.",
        .attrs = "T: numbertype",
        RO_BINARY_OP(.loops = &ro_floor_div_loops, .check = ro_check_divisor),
    },
    {
        .name = "TruncateMod",
        .summary = "Gives the remainder of TruncateDiv, which has the sign of x.",
        .attrs = "T: {int32, int64, bfloat16, half, float, double}",
        RO_BINARY_OP(.loops = &ro_truncate_mod_loops, .check = ro_check_divisor),
    },
    {
        .name = "Mod",
        .summary = "Gives the remainder that has the sign of x, like TruncateMod.",
        .attrs = "T: {int32, int64, half, bfloat16, float, double}",
        RO_BINARY_OP(.loops = &ro_truncate_mod_loops, .check = ro_check_divisor),
    },
    {
        .name = "FloorMod",
        .summary = "Gives the remainder of FloorDiv, which has the sign of y.",
        .attrs = "T: numbertype",
        RO_BINARY_OP(.loops = &ro_floor_mod_loops, .check = ro_check_divisor),
    },
    {
        .name = "Pow",
        .summary = "Raises x to the power y.",
        .attrs = "T: {bfloat16, float, half, double, int8, int16, int32, int64}",
        RO_BINARY_OP(.loops = &ro_pow_loops, .check = check_exponent),
    },
    {
        .name = "Maximum",
        .summary = "Gives the greater of x and y, or NaN if either is NaN.",
        .attrs = "T: numbertype",
        RO_BINARY_OP(.loops = &ro_max_loops),
    },
    {
        .name = "Minimum",
        .summary = "Gives the lesser of x and y, or NaN if either is NaN.",
        .attrs = "T: numbertype",
        RO_BINARY_OP(.loops = &ro_min_loops),
    },
    {
        .name = "SquaredDifference",
        .summary = "Squares x - y.",
        .attrs = "T: {bfloat16, half, float, double, int32, int64}",
        RO_BINARY_OP(.loops = &ro_squared_difference_loops),
    },
    {
        .name = "ClipByValue",
        .summary = "Limits t to a range. Each bound is a scalar or has the shape of t.",
        .inputs = "t: T; clip_value_min: T; clip_value_max: T",
        .outputs = "output: T",
        .attrs = "T: numbertype",
        .shape = clip_rule,
        .kernel = ro_elementwise_kernel,
        RO_ELEMENTWISE_DETAILS(.loops = &ro_clip_loops),
    },
    {
        .name = "AddN",
        .summary = "Adds tensors of one shape, from first to last.",
        .inputs = "inputs: N * T",
        .outputs = "sum: T",
        .attrs = "N: int >= 1; T: numbertype",
        .shape = add_n_rule,
        .kernel = add_n,
    },
    {0},
};
