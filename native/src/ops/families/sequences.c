/* Ops that make evenly spaced numbers. */
#include <math.h>

#include "kernels/sequence.h"
#include "ops/gradient.h"

enum { START, LIMIT, DELTA };

static ro_status check_direction(int32_t distance_sign, int32_t delta_sign) {
    if (delta_sign == 0)
        return ro_invalid("delta must not be 0");
    if (distance_sign == -delta_sign)
        return ro_invalid("delta is %s, so limit must not be %s than start",
                          delta_sign > 0 ? "positive" : "negative",
                          delta_sign > 0 ? "less" : "greater");
    return RO_OK;
}

/* An integer scalar as an unsigned number that keeps its order and its distance from others. */
static uint64_t ordinal(const ro_tensor *scalar) {
    if (scalar->dtype == RO_UINT64)
        return *(const uint64_t *)scalar->data;
    return (uint64_t)ro_int_at(scalar, 0) - (uint64_t)INT64_MIN;
}

static ro_status count_integers(ro_tensor *const *in, int64_t *count) {
    uint64_t start = ordinal(in[START]), limit = ordinal(in[LIMIT]), delta = ordinal(in[DELTA]);
    uint64_t zero = in[DELTA]->dtype == RO_UINT64 ? 0 : (uint64_t)INT64_MIN;

    RO_TRY(check_direction((limit > start) - (limit < start), (delta > zero) - (delta < zero)));

    uint64_t distance = limit > start ? limit - start : start - limit;
    uint64_t stride = delta > zero ? delta - zero : zero - delta;
    uint64_t steps = distance / stride + (distance % stride != 0);
    if (steps > INT64_MAX)
        return ro_invalid("the range is too long: its size overflows 63 bits");

    *count = (int64_t)steps;
    return RO_OK;
}

static double float_of(const ro_tensor *scalar) {
    return ro_load_float(scalar->dtype, scalar->data, 0);
}

/* What a float dtype makes of a result. */
static double rounded(ro_dtype dtype, double value) {
    uint64_t element;

    ro_store_float(dtype, &element, 0, value);
    return ro_load_float(dtype, &element, 0);
}

static ro_status count_floats(ro_tensor *const *in, int64_t *count) {
    ro_dtype dtype = in[START]->dtype;
    double start = float_of(in[START]), limit = float_of(in[LIMIT]), delta = float_of(in[DELTA]);
    double steps = ceil(rounded(dtype, rounded(dtype, limit - start) / delta));

    if (!isnan(delta))
        RO_TRY(check_direction((limit > start) - (limit < start), (delta > 0) - (delta < 0)));
    if (!(steps < 0x1p63))
        return ro_invalid("the range from %g to %g by %g has no size that fits in 63 bits", start,
                          limit, delta);

    *count = (int64_t)steps;
    return RO_OK;
}

static ro_status range_rule(ro_run *run) {
    ro_tensor *const *in = run->in;
    int64_t count = RO_UNKNOWN;

    for (int32_t i = 0; i < run->num_inputs; i++) {
        if (!ro_shape_equal(in[i]->shape, RO_VECTOR(1)))
            RO_TRY(ro_expect_rank(run, i, 0));
    }
    if (in[START]->data && in[LIMIT]->data && in[DELTA]->data)
        RO_TRY(ro_dtype_in(in[START]->dtype, RO_FLOATS) ? count_floats(in, &count)
                                                        : count_integers(in, &count));
    return ro_output(run, 0, RO_VECTOR(count));
}

static ro_status range(ro_run *run) {
    ro_fill_sequence(run->out[0], run->in[START]->data, run->in[DELTA]->data, run->threads);
    return RO_OK;
}

static ro_status lin_space_rule(ro_run *run) {
    int64_t count;

    RO_TRY(ro_expect_rank(run, 0, 0));
    RO_TRY(ro_expect_rank(run, 1, 0));
    RO_TRY(ro_input_count(run, 2, 1, &count));
    return ro_output(run, 0, RO_VECTOR(count));
}

static ro_status lin_space(ro_run *run) {
    ro_tensor *output = run->out[0];
    double start = float_of(run->in[0]), stop = float_of(run->in[1]);
    int64_t last = output->size - 1;
    uint64_t step;

    RO_TRY(ro_store_float(output->dtype, &step, 0,
                          rounded(output->dtype, stop - start) / (double)ro_max(last, 1)));
    ro_fill_sequence(output, run->in[0]->data, &step, run->threads);

    /* Both ends are exact, whatever the step. */
    RO_TRY(ro_store_float(output->dtype, output->data, last, stop));
    return ro_store_float(output->dtype, output->data, 0, start);
}

static void lin_space_gradient(ro_backward *g) {
    ro_tensor *zero = ro_emit_number(g, g->x[0], 0), *one = ro_emit_number(g, g->x[0], 1);
    ro_tensor *rising = ro_emit(g, "LinSpace", zero, one, g->x[2]);
    ro_tensor *shares[] = {ro_emit(g, "Sub", one, rising), rising};

    for (int32_t i = 0; i < RO_COUNT(shares); i++) {
        if (g->wants[i])
            g->dx[i] = ro_emit(g, "Sum", ro_emit(g, "Mul", g->dy[0], shares[i]), ro_emit_int(g, 0));
    }
}

const ro_op_spec ro_sequence_ops[] = {
    {
        .name = "Range",
        .summary = "Counts from start by delta, and stops before limit.",
        .inputs = "start: Tidx; limit: Tidx; delta: Tidx",
        .outputs = "output: Tidx",
        .attrs = "Tidx: {bfloat16, half, float, double, int8, int16, int32, int64, uint16, uint32, "
                 "uint64} = DT_INT32",
        .shape = range_rule,
        .kernel = range,
        .gradient = ro_no_gradient,
    },
    {
        .name = "LinSpace",
        .summary = "Gives num evenly spaced numbers, from start to stop.",
        .inputs = "start: T; stop: T; num: Tidx",
        .outputs = "output: T",
        .attrs = "T: {bfloat16, half, float, double}; Tidx: {int32, int64} = DT_INT32",
        .shape = lin_space_rule,
        .kernel = lin_space,
        .gradient = lin_space_gradient,
    },
    {0},
};
