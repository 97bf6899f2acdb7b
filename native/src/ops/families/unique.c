/* Ops that find the distinct elements of a vector, or the distinct slices along an axis. */
#include "core/text.h"
#include "kernels/order.h"
#include "ops/run.h"

/* The axis along which slices are compared, or -1 if it is not known yet. */
static ro_status find_unique_axis(const ro_run *run, int32_t *axis) {
    const ro_tensor *axes = run->num_inputs == 2 ? run->in[1] : NULL;
    int32_t rank = run->in[0]->shape.rank;

    *axis = 0;
    RO_TRY(axes ? ro_expect_rank(run, 1, 1) : RO_OK);
    if (!axes || axes->size == 0)
        return ro_expect_rank(run, 0, 1);
    if (axes->size > 1)
        return ro_invalid("axis must have at most one entry, but it has %" PRId64, axes->size);

    int64_t index = axes->size == 1 ? ro_known_int(axes, 0) : RO_UNKNOWN_INT;
    if (index != RO_UNKNOWN_INT && rank != RO_UNKNOWN)
        return ro_axis("axis", index, rank, axis);
    *axis = -1;
    return RO_OK;
}

static ro_status declare_numbers(ro_run *run, int32_t *axis) {
    RO_TRY(find_unique_axis(run, axis));

    int64_t length = *axis < 0 ? RO_UNKNOWN : ro_dim(run->in[0]->shape, *axis);
    RO_TRY(ro_expect_room(run, "out_idx", length));
    return ro_output(run, 1, RO_VECTOR(length));
}

static ro_status declare_distinct(ro_run *run, int32_t axis, int64_t count) {
    ro_shape shape = run->in[0]->shape;
    ro_dims dims;

    RO_TRY(ro_dims_unknown(&dims, axis == 0 && shape.rank == RO_UNKNOWN ? 1 : shape.rank));
    for (int32_t i = 0; axis >= 0 && i < dims.rank; i++)
        dims.dims[i] = i == axis ? count : shape.dims[i];

    RO_TRY(ro_output(run, 0, ro_shape_of(&dims)));
    return run->num_outputs == 3 ? ro_output(run, 2, RO_VECTOR(count)) : RO_OK;
}

static ro_status unique_rule(ro_run *run) {
    int32_t axis;

    RO_TRY(declare_numbers(run, &axis));
    return declare_distinct(run, axis, RO_UNKNOWN);
}

/* A slice along the axis is `outer` stretches of `inner` elements. */
typedef struct slices {
    int64_t outer, length, inner;
} slices;

/* Slices are equal if their elements have the same numbers, so each becomes a string of those. */
static ro_status spell_slices(ro_tensor *words, ro_tensor *numbers, const ro_tensor *x, slices at) {
    int64_t count, stretch = at.inner * (int64_t)sizeof(int64_t);
    RO_TRY(ro_number_distinct(numbers, x, &count));

    for (int64_t i = 0; i < at.length; i++) {
        char *word = ro_make_text(words, i, at.outer * stretch);
        if (!word)
            return ro_failure();

        for (int64_t j = 0; j < at.outer; j++)
            memcpy(word + j * stretch, (char *)numbers->data + (j * at.length + i) * stretch,
                   stretch);
    }
    return RO_OK;
}

static void collect_slices(const ro_run *run, slices at, int64_t count) {
    ro_tensor *counts = run->num_outputs == 3 ? run->out[2] : NULL;

    for (int64_t i = 0, next = 0; i < at.length; i++) {
        int64_t number = ro_int_at(run->out[1], i);
        bool is_first = number == next;

        next += is_first;
        for (int64_t j = 0; is_first && j < at.outer; j++)
            ro_copy_elements(run->out[0], (j * count + number) * at.inner, run->in[0],
                             (j * at.length + i) * at.inner, at.inner);
        if (counts)
            ro_store_int(counts->dtype, counts->data, number,
                         is_first ? 1 : ro_int_at(counts, number) + 1);
    }
}

static ro_status unique_slices(ro_run *run, int32_t axis) {
    const ro_tensor *x = run->in[0];
    slices at = {0, x->shape.dims[axis], 0};
    int64_t count;

    if (x->size > 0) {
        at.outer = ro_shape_size((ro_shape){axis, x->shape.dims});
        at.inner = x->size / at.outer / at.length;
    }

    ro_tensor *numbers = ro_tensor_alloc(RO_INT64, RO_VECTOR(x->size));
    ro_tensor *words = numbers ? ro_tensor_alloc(RO_STRING, RO_VECTOR(at.length)) : NULL;
    ro_status status = words ? spell_slices(words, numbers, x, at) : ro_failure();
    if (status == RO_OK)
        status = ro_number_distinct(run->out[1], words, &count);
    ro_unref(numbers);
    ro_unref(words);
    RO_TRY(status);

    RO_TRY(declare_distinct(run, axis, count));
    collect_slices(run, at, count);
    return RO_OK;
}

static ro_status unique(ro_run *run) {
    int32_t axis;
    int64_t count;

    RO_TRY(declare_numbers(run, &axis));
    if (run->in[0]->shape.rank > 1)
        return unique_slices(run, axis);

    RO_TRY(ro_number_distinct(run->out[1], run->in[0], &count));
    RO_TRY(declare_distinct(run, axis, count));

    ro_tensor *counts = run->num_outputs == 3 ? run->out[2] : NULL;
    ro_collect_distinct(run->out[0], counts, run->in[0], run->out[1]);
    return RO_OK;
}

#define UNIQUE(more_inputs, more_attrs)                                                            \
    .inputs = "x: T" more_inputs,                                                                  \
    .attrs = "T: type; " more_attrs "out_idx: {int32, int64} = DT_INT32",                          \
    .flags = RO_OP_KERNEL_SHAPES | RO_OP_STRINGS, .shape = unique_rule, .kernel = unique

#define UNIQUE_ALONG_AXIS UNIQUE("; axis: Taxis", "Taxis: {int32, int64} = DT_INT64; ")

const ro_op_spec ro_unique_ops[] = {
    {
        .name = "Unique",
        .summary = "Gives a vector's distinct elements as they first come, and each one's number.",
        .outputs = "y: T; idx: out_idx",
        UNIQUE("", ""),
    },
    {
        .name = "UniqueWithCounts",
        .summary = "Gives what Unique does, and how often each distinct element comes.",
        .outputs = "y: T; idx: out_idx; count: out_idx",
        UNIQUE("", ""),
    },
    {
        .name = "UniqueV2",
        .summary = "Is Unique for the slices along an axis.",
        .outputs = "y: T; idx: out_idx",
        UNIQUE_ALONG_AXIS,
    },
    {
        .name = "UniqueWithCountsV2",
        .summary = "Is UniqueWithCounts for the slices along an axis.",
        .outputs = "y: T; idx: out_idx; count: out_idx",
        UNIQUE_ALONG_AXIS,
    },
    {0},
};
