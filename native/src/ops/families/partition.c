/* Ops whose output shapes depend on the elements: finding, splitting up and merging again. */
#include "core/memory.h"
#include "core/text.h"
#include "kernels/arithmetic.h"
#include "kernels/rows.h"
#include "ops/gradient.h"

/* ---- Where ---------------------------------------------------------------------------------- */

static ro_status where_rule(ro_run *run) {
    return ro_output(run, 0, RO_MATRIX(RO_UNKNOWN, run->in[0]->shape.rank));
}

/* A float's sign does not count, so -0.0 is zero. */
RO_INLINE bool is_nonzero(const void *data, int64_t i, int64_t size, bool is_float) {
    switch (size) {
    case 1: return ((const uint8_t *)data)[i] != 0;
    case 2: return (uint16_t)(((const uint16_t *)data)[i] << is_float) != 0;
    case 4: return ((const uint32_t *)data)[i] << is_float != 0;
    default: return ((const uint64_t *)data)[i] << is_float != 0;
    }
}

/* Turns the increasing flat position in the first column of each row into coordinates. */
static void unravel(int64_t *rows, int64_t count, ro_shape shape) {
    int64_t at[RO_MAX_RANK] = {0}, previous = 0;

    for (int64_t *row = rows; count > 0; count--, row += shape.rank) {
        int64_t carry = row[0] - previous;

        previous = row[0];
        for (int32_t axis = shape.rank - 1; axis >= 0; axis--) {
            at[axis] += carry;
            carry = 0;
            if (at[axis] >= shape.dims[axis]) {
                carry = at[axis] / shape.dims[axis];
                at[axis] %= shape.dims[axis];
            }
            row[axis] = at[axis];
        }
    }
}

RO_INLINE ro_status find_nonzero(ro_run *run, int64_t size) {
    const ro_tensor *input = run->in[0];
    const void *data = input->data;
    const bool is_float = ro_dtype_in(input->dtype, RO_FLOATS);
    const int64_t rank = input->shape.rank;
    int64_t count = 0;

    for (int64_t i = 0; i < input->size; i++)
        count += is_nonzero(data, i, size, is_float);

    RO_TRY(ro_output(run, 0, RO_MATRIX(count, rank)));
    if (rank == 0)
        return RO_OK;

    /* Each position is written and only those that count are kept, which needs no branch. */
    int64_t *rows = run->out[0]->data;
    for (int64_t i = 0, found = 0; found < count; i++) {
        rows[found * rank] = i;
        found += is_nonzero(data, i, size, is_float);
    }

    if (rank > 1)
        unravel(rows, count, input->shape);
    return RO_OK;
}

static ro_status where(ro_run *run) {
    switch (ro_sizeof(run->in[0]->dtype)) {
    case 1: return find_nonzero(run, 1);
    case 2: return find_nonzero(run, 2);
    case 4: return find_nonzero(run, 4);
    default: return find_nonzero(run, 8);
    }
}

/* ---- DynamicPartition and DynamicStitch ----------------------------------------------------- */

/* Input `data` has a row for each element of input `keys`. This is the shape of a list of them. */
static ro_status list_of_rows(const ro_run *run, int32_t data, int32_t keys, ro_dims *list) {
    ro_shape shape = run->in[data]->shape, head = run->in[keys]->shape;

    list->rank = RO_UNKNOWN;
    if (shape.rank == RO_UNKNOWN || head.rank == RO_UNKNOWN)
        return RO_OK;
    if (shape.rank < head.rank || !ro_shape_compatible(ro_subshape(shape, 0, head.rank), head))
        return ro_invalid("the shape of data must start with that of %s, %s, but it is %s",
                          ro_input_name(run, keys), ro_shape_text(head), ro_shape_text(shape));

    ro_dims_set(list, RO_VECTOR(RO_UNKNOWN));
    return ro_dims_extend(list, ro_subshape(shape, head.rank, shape.rank));
}

static int64_t row_size(const ro_dims *list) {
    return ro_shape_size(ro_subshape(ro_shape_of(list), 1, list->rank));
}

static ro_status partition_rule(ro_run *run) {
    ro_dims list;

    RO_TRY(list_of_rows(run, 0, 1, &list));
    for (int32_t i = 0; i < run->num_outputs; i++)
        RO_TRY(ro_output(run, i, ro_shape_of(&list)));
    return RO_OK;
}

/* `counts` starts as a zero for each output. */
static ro_status deal_rows(ro_run *run, int64_t *counts) {
    const int32_t *partitions = run->in[1]->data;
    ro_dims list;

    RO_TRY(list_of_rows(run, 0, 1, &list));
    for (int64_t i = 0; i < run->in[1]->size; i++) {
        if (partitions[i] < 0 || partitions[i] >= run->num_outputs)
            return ro_invalid("partitions[%" PRId64 "] = %d is not in [0, %d)", i, partitions[i],
                              run->num_outputs);
        counts[partitions[i]]++;
    }

    for (int32_t i = 0; i < run->num_outputs; i++) {
        list.dims[0] = counts[i];
        counts[i] = 0;
        RO_TRY(ro_output(run, i, ro_shape_of(&list)));
    }

    int64_t width = row_size(&list);
    for (int64_t i = 0; i < run->in[1]->size; i++)
        ro_copy_elements(run->out[partitions[i]], counts[partitions[i]]++ * width, run->in[0],
                         i * width, width);
    return RO_OK;
}

static ro_status partition(ro_run *run) {
    int64_t *counts = ro_calloc(run->num_outputs, sizeof *counts);
    ro_status status = counts ? deal_rows(run, counts) : ro_failure();

    ro_free(counts);
    return status;
}

/* One more than the greatest index, or RO_UNKNOWN. */
static int64_t stitched_length(const ro_run *run) {
    int64_t length = 0;

    for (int32_t i = 0; i < run->num_inputs / 2; i++) {
        const int32_t *indices = run->in[i]->data;
        if (!indices && run->in[i]->size != 0)
            return RO_UNKNOWN;

        for (int64_t j = 0; j < run->in[i]->size; j++)
            length = ro_max(length, (int64_t)indices[j] + 1);
    }
    return length;
}

static ro_status stitched_shape(const ro_run *run, ro_dims *merged) {
    int32_t count = run->num_inputs / 2;
    ro_dims list;

    merged->rank = RO_UNKNOWN;
    for (int32_t i = 0; i < count; i++) {
        RO_TRY(list_of_rows(run, count + i, i, &list));
        if (!ro_dims_merge(merged, ro_shape_of(&list)))
            return ro_invalid("data[%d] must hold rows like those before it, %s, but it holds %s",
                              i, ro_shape_text(ro_shape_of(merged)),
                              ro_shape_text(ro_shape_of(&list)));
    }

    merged->dims[0] = stitched_length(run);
    return RO_OK;
}

static ro_status stitch(ro_run *run) {
    int32_t count = run->num_inputs / 2;
    ro_dims shape;

    RO_TRY(stitched_shape(run, &shape));
    RO_TRY(ro_output(run, 0, ro_shape_of(&shape)));
    if (ro_is_building(run))
        return RO_OK;

    void *merged = memset(run->out[0]->data, 0, ro_tensor_bytes(run->out[0]));
    for (int32_t i = 0; i < count; i++) {
        const ro_tensor *indices = run->in[i], *data = run->in[count + i];
        ro_picks picks;
        ro_loop *loop;

        RO_TRY(ro_update_loop(RO_UPDATE_ASSIGN, data, &loop));
        RO_TRY(ro_picks_init(&picks, indices, indices->size, RO_VECTOR(shape.dims[0]), false));
        ro_scatter_rows(merged, row_size(&shape), &picks, RO_UPDATE_ASSIGN, loop, data,
                        run->threads);
        ro_picks_free(&picks);
    }
    return RO_OK;
}

/* ---- Gradients ------------------------------------------------------------------------------- */

/* Dealing out the numbers of the rows shows where to stitch their gradients. */
static void partition_gradient(ro_backward *g) {
    int32_t count = g->forward.num_outputs;
    ro_tensor *positions = ro_emit_positions(g, ro_emit_shape(g, g->x[1]));
    ro_tensor **places = ro_emit_all(g, "DynamicPartition", ro_same_attrs, positions, g->x[1]);
    ro_tensor **inputs = ro_emit_scratch(g, 2LL * count, sizeof(ro_tensor *));

    for (int32_t i = 0; inputs && i < count; i++) {
        inputs[i] = places[i];
        inputs[count + i] = ro_dy_or_zeros(g, i);
    }

    ro_tensor *rows = ro_emit_first(g, "DynamicStitch", NULL, inputs, 2 * count);
    g->dx[0] = ro_emit_reshape_like(g, rows, g->x[0]);
}

/* Stitching the numbers of the rows shows which of them won each place. */
static void stitch_gradient(ro_backward *g) {
    int32_t count = g->forward.num_inputs / 2;
    ro_tensor **flat = ro_emit_scratch(g, count, sizeof(ro_tensor *));
    ro_tensor **lengths = ro_emit_scratch(g, count, sizeof(ro_tensor *));
    ro_tensor *zero = ro_emit_int(g, 0), *one = ro_emit_int(g, 1);

    for (int32_t i = 0; lengths && i < count; i++) {
        flat[i] = ro_emit(g, "Reshape", g->x[i], RO_EMIT_INTS(g, -1));
        lengths[i] = ro_emit_shape(g, flat[i]);
    }

    /* They count from 1, since a place that no row fills gets 0. */
    ro_tensor *places = ro_emit_concat(g, flat, count, zero), *shape = ro_emit_shape(g, places);
    ro_tensor *numbers = ro_emit(g, "AddV2", ro_emit_positions(g, shape), one);
    ro_tensor *winners = ro_emit(g, "Sub", ro_emit(g, "DynamicStitch", places, numbers), one);
    ro_tensor *rows = ro_emit(g, "UnsortedSegmentSum", g->dy[0], winners, ro_emit_size(g, shape));
    ro_tensor **pieces = ro_emit_all(g, "SplitV", RO_WITH({"num_split", {count}}), rows,
                                     ro_emit_concat(g, lengths, count, zero), zero);

    for (int32_t i = 0; i < count; i++) {
        if (g->wants[count + i])
            g->dx[count + i] = ro_emit_reshape_like(g, ro_pick(pieces, i), g->x[count + i]);
    }
}

#define STITCH_OP                                                                                  \
    .inputs = "indices: N * int32; data: N * T", .outputs = "merged: T",                           \
    .attrs = "N: int >= 1; T: type", .flags = RO_OP_KERNEL_SHAPES | RO_OP_STRINGS,                 \
    .shape = stitch, .kernel = stitch, .gradient = stitch_gradient

const ro_op_spec ro_partition_ops[] = {
    {
        .name = "Where",
        .summary = "Gives the coordinates of the elements that are true or nonzero, one to a row.",
        .inputs = "input: T",
        .outputs = "index: int64",
        .attrs = "T: {numbertype, bool} = DT_BOOL",
        .flags = RO_OP_KERNEL_SHAPES,
        .shape = where_rule,
        .kernel = where,
    },
    {
        .name = "DynamicPartition",
        .summary = "Deals the rows of a tensor out to the outputs that `partitions` names.",
        .inputs = "data: T; partitions: int32",
        .outputs = "outputs: num_partitions * T",
        .attrs = "num_partitions: int >= 1; T: type",
        .flags = RO_OP_KERNEL_SHAPES | RO_OP_STRINGS,
        .shape = partition_rule,
        .kernel = partition,
        .gradient = partition_gradient,
    },
    {
        .name = "DynamicStitch",
        .summary = "Puts rows at their indices. The last one wins, and missing ones are zeros.",
        STITCH_OP,
    },
    {
        .name = "ParallelDynamicStitch",
        .summary = "The same as DynamicStitch.",
        STITCH_OP,
    },
    {0},
};
