/* Ops that count how many elements fall into each bin. */
#include <math.h>

#include "kernels/arithmetic.h"
#include "kernels/convert.h"
#include "kernels/move.h"
#include "kernels/rows.h"
#include "ops/run.h"

/* ---- Counting integers ---------------------------------------------------------------------- */

enum { ALL_TOGETHER, ROW_BY_ROW };

static ro_status bincount_rule(ro_run *run) {
    const ro_tensor *values = run->in[0], *weights = run->in[2];
    bool by_rows = run->op->spec.variant == ROW_BY_ROW;
    int64_t size;

    RO_TRY(ro_input_count(run, 1, 0, &size));
    RO_TRY(ro_expect_ranks(run, 0, 0, by_rows ? 2 : RO_MAX_RANK));
    if (weights->size > 0 && (by_rows || !ro_dim_compatible(weights->size, values->size)))
        RO_TRY(ro_expect_shape(run, 2, values->shape));
    for (int64_t i = 0; !ro_is_building(run) && i < values->size; i++) {
        if (ro_int_at(values, i) < 0)
            return ro_invalid("%s must not be negative, but its element %" PRId64 " is %" PRId64,
                              ro_input_name(run, 0), i, ro_int_at(values, i));
    }

    if (by_rows && values->shape.rank == RO_UNKNOWN)
        return ro_output(run, 0, RO_ANY_SHAPE);
    if (by_rows && values->shape.rank == 2)
        return ro_output(run, 0, RO_MATRIX(values->shape.dims[0], size));
    return ro_output(run, 0, RO_VECTOR(size));
}

/* Counting is a scatter of the weights, or of a one, into each row of bins. */
static ro_status bincount(ro_run *run) {
    const ro_tensor *values = run->in[0], *weights = run->in[2];
    ro_tensor *bins = run->out[0];
    bool marks = run->op->spec.variant == ROW_BY_ROW && ro_attr_bool(run, "binary_output");
    bool weighs = weights->size > 0 && !marks;
    ro_update update = marks ? RO_UPDATE_ASSIGN : RO_UPDATE_ADD;
    int64_t size = bins->shape.dims[bins->shape.rank - 1], rows = bins->size / size;
    int64_t length = values->size / rows, bytes = ro_sizeof(bins->dtype);
    uint64_t one;
    ro_tensor amounts = {.dtype = bins->dtype, .shape = RO_SCALAR, .size = 1, .data = &one};
    ro_loop *loop;
    ro_picks picks;

    RO_TRY(ro_store_int(bins->dtype, &one, 0, 1));
    RO_TRY(ro_update_loop(update, &amounts, &loop));
    RO_TRY(ro_picks_init(&picks, values, values->size, RO_VECTOR(size), true));

    ro_fill(bins, NULL, run->threads);
    for (int64_t row = 0; row < rows && length > 0; row++) {
        ro_picks own = {.count = length, .wide = picks.wide};

        own.rows = (const char *)picks.rows + row * length * (picks.wide ? 8 : 4);
        if (weighs) {
            amounts.shape = (ro_shape){1, &length};
            amounts.size = length;
            amounts.data = (char *)weights->data + row * length * bytes;
        }
        ro_scatter_rows((char *)bins->data + row * size * bytes, 1, &own, update, loop, &amounts,
                        run->threads);
    }
    ro_picks_free(&picks);
    return RO_OK;
}

/* ---- Histograms ----------------------------------------------------------------------------- */

static ro_status histogram_rule(ro_run *run) {
    int64_t bins;

    RO_TRY(ro_expect_shape(run, 1, RO_VECTOR(2)));
    RO_TRY(ro_input_count(run, 2, 1, &bins));
    return ro_output(run, 0, RO_VECTOR(bins));
}

static ro_status count_values(ro_tensor *counts, const ro_tensor *values, double low, double step) {
    double last = (double)(counts->size - 1);

    for (int64_t i = 0; i < values->size; i++) {
        double value = values->dtype == RO_FLOAT32 ? ((const float *)values->data)[i]
                                                   : ro_load_float(values->dtype, values->data, i);
        double place = (value - low) / step;

        if (isnan(place))
            return ro_invalid("values must not hold NaN, but its element %" PRId64 " is one", i);

        place = place > 0 ? place : 0;
        ((int64_t *)counts->data)[(int64_t)(place < last ? place : last)]++;
    }
    return RO_OK;
}

static ro_status histogram(ro_run *run) {
    const ro_tensor *range = run->in[1];
    double low = ro_load_float(range->dtype, range->data, 0);
    double high = ro_load_float(range->dtype, range->data, 1);
    double bins = (double)run->out[0]->size;
    double step = high / bins - low / bins; /* high - low could overflow. */

    if (!(step > 0) || isinf(step))
        return ro_invalid("value_range must be finite and rising, but it is [%g, %g]", low, high);

    ro_tensor *counts = ro_stand_in(run->out[0], RO_INT64);
    if (!counts)
        return ro_failure();

    ro_fill(counts, NULL, run->threads);
    ro_status status = count_values(counts, run->in[0], low, step);
    return ro_hand_back(status, run->out[0], counts, run->threads);
}

const ro_op_spec ro_counting_ops[] = {
    {
        .name = "Bincount",
        .summary = "Counts each integer below size, or adds up its weights if there are any.",
        .inputs = "arr: int32; size: int32; weights: T",
        .outputs = "bins: T",
        .attrs = "T: {int32, int64, float, double}",
        .shape = bincount_rule,
        .kernel = bincount,
        .variant = ALL_TOGETHER,
    },
    {
        .name = "DenseBincount",
        .summary = "Counts, weighs or marks each integer below size, row by row.",
        .inputs = "input: Tidx; size: Tidx; weights: T",
        .outputs = "output: T",
        .attrs = "Tidx: {int32, int64}; T: {int32, int64, float, double}; "
                 "binary_output: bool = false",
        .shape = bincount_rule,
        .kernel = bincount,
        .variant = ROW_BY_ROW,
    },
    {
        .name = "HistogramFixedWidth",
        .summary = "Counts values in bins of equal width. The end bins take those out of range.",
        .inputs = "values: T; value_range: T; nbins: int32",
        .outputs = "out: dtype",
        .attrs = "T: {int32, int64, float, double}; dtype: {int32, int64} = DT_INT32",
        .shape = histogram_rule,
        .kernel = histogram,
    },
    {0},
};
