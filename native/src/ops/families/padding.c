/* Ops that put a border around a tensor. */
#include "kernels/move.h"
#include "ops/gradient.h"

enum { CONSTANT, MIRROR };

/* How many elements at the edge a mirror leaves out. */
static int64_t mirror_gap(const ro_run *run) {
    return strcmp(ro_attr_string(run, "mode"), "REFLECT") == 0;
}

static ro_status pad_dim(const ro_run *run, int32_t axis, int64_t *dim) {
    int64_t length = *dim, most = INT64_MAX;

    if (run->op->spec.variant == MIRROR && length != RO_UNKNOWN)
        most = ro_max(length - mirror_gap(run), 0);

    for (int32_t side = 0; side < 2; side++) {
        int64_t width = ro_known_int(run->in[1], 2 * axis + side);

        if (width < 0 && width != RO_UNKNOWN_INT)
            return ro_invalid("paddings[%d][%d] must not be negative, but it is %" PRId64, axis,
                              side, width);
        if (width > most)
            return ro_invalid("paddings[%d][%d] is %" PRId64 ", but there are only %" PRId64
                              " elements to mirror",
                              axis, side, width, most);

        if (width == RO_UNKNOWN_INT || *dim == RO_UNKNOWN)
            *dim = RO_UNKNOWN;
        else if (__builtin_add_overflow(*dim, width, dim))
            return ro_invalid("paddings[%d] is too large: the size overflows 63 bits", axis);
    }
    return RO_OK;
}

static ro_status pad_rule(ro_run *run) {
    ro_dims dims;

    ro_dims_set(&dims, run->in[0]->shape);
    RO_TRY(ro_expect_shape(run, 1, RO_MATRIX(dims.rank, 2)));
    if (run->num_inputs > 2)
        RO_TRY(ro_expect_rank(run, 2, 0));
    if (dims.rank == RO_UNKNOWN)
        RO_TRY(ro_dims_unknown(&dims, ro_dim(run->in[1]->shape, 0)));

    for (int32_t axis = 0; axis < dims.rank; axis++)
        RO_TRY(pad_dim(run, axis, &dims.dims[axis]));
    return ro_output(run, 0, ro_shape_of(&dims));
}

/* The part of the output that is done, which grows one axis at a time. */
typedef struct padded {
    ro_dims box;
    char *corner;
    int64_t strides[RO_MAX_RANK];
} padded;

/* Writes `width` slices along an axis from `place` on. A mirror reads backwards from `source`. */
static void write_border(const ro_run *run, const padded *done, int32_t axis, int64_t place,
                         int64_t width, int64_t source) {
    static const uint64_t zero;
    ro_dtype dtype = run->in[0]->dtype;
    int64_t step = done->strides[axis] * ro_sizeof(dtype), strides[RO_MAX_RANK] = {0};
    const void *from = run->num_inputs > 2 ? run->in[2]->data : &zero;
    ro_dims border;

    if (width == 0)
        return;

    if (run->op->spec.variant == MIRROR) {
        from = done->corner + source * step;
        memcpy(strides, done->strides, done->box.rank * sizeof *strides);
        strides[axis] = -strides[axis];
    }
    ro_dims_set(&border, ro_shape_of(&done->box));
    border.dims[axis] = width;
    ro_copy_strided(dtype, ro_shape_of(&border), done->corner + place * step, done->strides, from,
                    strides, run->threads);
}

static ro_status pad(ro_run *run) {
    enum { SHORT_ROW_BYTES = 512 };
    const ro_tensor *input = run->in[0], *paddings = run->in[1];
    int64_t size = ro_sizeof(input->dtype), input_strides[RO_MAX_RANK];
    int64_t gap = run->op->spec.variant == MIRROR ? mirror_gap(run) : 0;
    padded done;

    ro_dims_set(&done.box, input->shape);
    ro_shape_strides(run->out[0]->shape, done.strides);
    done.corner = run->out[0]->data;
    for (int64_t axis = 0; axis < input->shape.rank; axis++)
        done.corner += ro_int_at(paddings, 2 * axis) * done.strides[axis] * size;

    /* Beside short rows, one fill of everything is faster than visiting each thin border. */
    int64_t row = 1; /* From the last axis that grows. */
    for (int32_t axis = input->shape.rank - 1; axis >= 0; axis--) {
        row *= input->shape.dims[axis];
        if (input->shape.dims[axis] != run->out[0]->shape.dims[axis])
            break;
    }

    bool fills_first = run->op->spec.variant != MIRROR && row < SHORT_ROW_BYTES / size;
    if (fills_first)
        ro_fill(run->out[0], run->num_inputs > 2 ? run->in[2]->data : NULL, run->threads);

    ro_shape_strides(input->shape, input_strides);
    ro_copy_strided(input->dtype, input->shape, done.corner, done.strides, input->data,
                    input_strides, run->threads);

    for (int32_t axis = input->shape.rank - 1; axis >= 0 && !fills_first; axis--) {
        int64_t before = ro_int_at(paddings, 2 * (int64_t)axis), length = done.box.dims[axis];
        int64_t after = run->out[0]->shape.dims[axis] - before - length;

        write_border(run, &done, axis, -before, before, before - 1 + gap);
        write_border(run, &done, axis, length, after, length - 1 - gap);
        done.corner -= before * done.strides[axis] * size;
        done.box.dims[axis] += before + after;
    }
    return RO_OK;
}

/* ---- Gradients ------------------------------------------------------------------------------- */

/* As in TensorFlow, the constant gets none. */
static void pad_gradient(ro_backward *g) {
    ro_tensor *before = ro_emit_gather(g, g->x[1], ro_emit_int(g, 0), 1);
    ro_tensor *shape = ro_emit_cast(g, ro_emit_shape(g, g->x[0]), g->x[1]->dtype);

    g->dx[0] = ro_emit(g, "Slice", g->dy[0], before, shape);
}

static void mirror_pad_gradient(ro_backward *g) {
    ro_tensor *shape = ro_emit_shape(g, g->x[0]), *positions = ro_emit_positions(g, shape);
    ro_tensor *sources = ro_emit_with(g, "MirrorPad", ro_same_attrs, positions, g->x[1]);

    g->dx[0] = ro_emit_moved_back(g, g->x[0], sources, shape);
}

#define PAD_OP(kind)                                                                               \
    .outputs = "output: T", .flags = RO_OP_REARRANGES, .shape = pad_rule, .kernel = pad,           \
    .variant = (kind)

const ro_op_spec ro_padding_ops[] = {
    {
        .name = "Pad",
        .summary = "Puts zeros before and after each axis.",
        .inputs = "input: T; paddings: Tpaddings",
        .attrs = "T: type; Tpaddings: {int32, int64} = DT_INT32",
        PAD_OP(CONSTANT),
        .gradient = pad_gradient,
    },
    {
        .name = "PadV2",
        .summary = "Puts a constant before and after each axis.",
        .inputs = "input: T; paddings: Tpaddings; constant_values: T",
        .attrs = "T: type; Tpaddings: {int32, int64} = DT_INT32",
        PAD_OP(CONSTANT),
        .gradient = pad_gradient,
    },
    {
        .name = "MirrorPad",
        .summary = "Extends each axis with its mirror image. SYMMETRIC repeats the edge.",
        .inputs = "input: T; paddings: Tpaddings",
        .attrs = "T: type; Tpaddings: {int32, int64} = DT_INT32; mode: {'REFLECT', 'SYMMETRIC'}",
        PAD_OP(MIRROR),
        .gradient = mirror_pad_gradient,
    },
    {0},
};
