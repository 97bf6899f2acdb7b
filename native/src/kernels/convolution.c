/*
 * Choosing how to convolve. A window of one pixel is a plain matrix product, groups of one input
 * channel have loops of their own, and all else is a product with the unfolded image.
 */
#include "kernels/convolution.h"

#include "core/derived.h"
#include "kernels/matmul.h"
#include "kernels/move.h"
#include "kernels/reduce.h"
#include "kernels/sliding.h"
#include "kernels/unfolded.h"

/* Sums the rows or the columns of a matrix into `total` if `status` is RO_OK, and drops it. */
static ro_status add_up(ro_status status, ro_tensor *total, ro_tensor *matrix, int32_t axis,
                        int32_t threads) {
    if (status == RO_OK)
        status = ro_reduce(RO_FOLD_SUM, total, matrix, 1u << axis, threads);
    ro_unref(matrix);
    return status;
}

/* ---- Windows of one pixel -------------------------------------------------------------------- */

static bool is_pointwise(const ro_convolution *conv) {
    for (int32_t i = 0; i < RO_WINDOW_AXES; i++) {
        const ro_window_axis *axis = &conv->window.axes[i];

        if (axis->taps != 1 || axis->stride != 1 || axis->before != 0 ||
            axis->input != axis->output)
            return false;
    }
    return conv->groups == 1;
}

/* `widths` are the lengths of the rows of the product, of a and of b. */
static ro_status multiply(const ro_convolution *conv, ro_matmul_options options,
                          const ro_tensor *const *tensors, const int64_t *widths) {
    ro_tensor matrices[3];
    int64_t dims[3][2];

    for (int32_t i = 0; i < 3; i++) {
        dims[i][0] = tensors[i]->size / widths[i];
        dims[i][1] = widths[i];
        ro_reshaped_view(&matrices[i], tensors[i], (ro_shape){2, dims[i]});
    }
    options.epilogue = conv->epilogue;
    return ro_matmul(&options, &matrices[0], &matrices[1], &matrices[2], conv->threads);
}

/* ---- Groups of one input channel ------------------------------------------------------------- */

static bool is_depthwise(const ro_convolution *conv, ro_dtype dtype) {
    return conv->groups > 1 && conv->inputs == 1 && ro_dtype_in(dtype, RO_FLOATS);
}

/* Each input channel is repeated for each of its outputs, so that the loops see them one to one. */
static ro_status slide(ro_window_work work, const ro_convolution *conv, ro_tensor *to,
                       const ro_tensor *x, const ro_tensor *other) {
    ro_shape shape = RO_MATRIX(x->size, conv->outputs);
    ro_tensor *repeated = conv->outputs > 1 ? ro_tensor_alloc(x->dtype, shape) : ro_ref(x);
    if (!repeated)
        return ro_failure();

    if (repeated != x)
        ro_copy_strided(x->dtype, shape, repeated->data, (int64_t[]){conv->outputs, 1}, x->data,
                        (int64_t[]){1, 0}, conv->threads);
    ro_slide(work, &conv->window, conv->groups * conv->outputs, to, repeated, other,
             work == RO_DEPTHWISE ? ro_take_epilogue(conv->epilogue, to) : NULL, conv->threads);
    ro_unref(repeated);
    return RO_OK;
}

/* ---- The output, and the filter's gradient --------------------------------------------------- */

ro_status ro_convolve(const ro_convolution *conv, ro_tensor *y, const ro_tensor *x,
                      const ro_tensor *filter) {
    if (is_pointwise(conv))
        return multiply(conv, (ro_matmul_options){0}, (const ro_tensor *[]){y, x, filter},
                        (int64_t[]){conv->outputs, conv->inputs, conv->outputs});
    if (is_depthwise(conv, y->dtype))
        return slide(RO_DEPTHWISE, conv, y, x, filter);
    return ro_multiply_unfolded(conv, y, x, filter);
}

/* A small filter gives threads little to share, so parts of the positions are summed apart. */
static int64_t count_parts(const ro_convolution *conv, int64_t filter_size) {
    enum { PART_POSITIONS = 512, MOST_PARTS = 64, MOST_SUMS = 1 << 19 };
    int64_t most = ro_min(MOST_PARTS, MOST_SUMS / filter_size);

    return ro_max(ro_min(ro_output_positions(&conv->window) / PART_POSITIONS, most), 1);
}

ro_status ro_convolve_to_filter(const ro_convolution *conv, ro_tensor *dfilter, const ro_tensor *x,
                                const ro_tensor *dy) {
    if (is_pointwise(conv))
        return multiply(conv, (ro_matmul_options){.transpose_a = true},
                        (const ro_tensor *[]){dfilter, x, dy},
                        (int64_t[]){conv->outputs, conv->inputs, conv->outputs});

    int64_t parts = count_parts(conv, dfilter->size);
    ro_shape shape = RO_MATRIX(parts, dfilter->size);
    ro_tensor *sums = parts > 1 ? ro_tensor_alloc(x->dtype, shape) : ro_tensor_view(dfilter, shape);
    if (!sums)
        return ro_failure();

    ro_status status = is_depthwise(conv, x->dtype)
                           ? slide(RO_DEPTHWISE_FILTER, conv, sums, x, dy)
                           : ro_multiply_unfolded_transpose(conv, sums, x, dy);
    if (parts > 1)
        return add_up(status, dfilter, sums, 0, conv->threads);
    ro_unref(sums);
    return status;
}

/* ---- The input's gradient -------------------------------------------------------------------- */

/*
 * The inputs that lie whole strides apart are a *phase*. They all meet the same taps, so their
 * gradient is a convolution of dy with those taps in reverse, at a stride of 1. No work is spent on
 * the zeros that would lie between the elements of dy.
 */
typedef struct phase {
    ro_convolution back;
    int64_t first_input, input_strides[5];   /* Where its elements lie in dx. */
    int64_t first_weight, weight_strides[6]; /* Where those of its filter lie in the whole one. */
} phase;

static int64_t greatest_common_divisor(int64_t a, int64_t b) {
    while (b != 0) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* For the inputs from `first` on. Gives the last tap that they meet, and the way to the others. */
static ro_window_axis reverse_axis(const ro_window_axis *axis, int64_t first, int64_t *last_tap,
                                   int64_t *tap_step) {
    int64_t common = greatest_common_divisor(axis->stride, axis->dilation);
    int64_t reach = first + axis->before, tap = axis->taps - 1;

    while (tap >= 0 && (reach - tap * axis->dilation) % axis->stride != 0)
        tap--;

    *last_tap = tap;
    *tap_step = axis->stride / common;
    return (ro_window_axis){
        .input = axis->output,
        .output = ro_ceil_div(axis->input - first, axis->stride),
        .taps = ro_ceil_div(tap + 1, *tap_step),
        .stride = 1,
        .dilation = axis->dilation / common,
        .before = (tap * axis->dilation - reach) / axis->stride,
    };
}

static int64_t count_phases(const ro_window_axis *axis) {
    return ro_min(axis->stride, axis->input);
}

static phase find_phase(const ro_convolution *conv, int64_t number) {
    int64_t input_pitch = conv->groups * conv->inputs, tap_pitch = input_pitch * conv->outputs;
    phase p = {
        .back = {{.batch = conv->window.batch},
                 conv->groups,
                 conv->outputs,
                 conv->inputs,
                 conv->threads,
                 conv->epilogue},
        .input_strides = {[4] = 1},
        .weight_strides = {[3] = 1, conv->outputs, conv->groups * conv->outputs},
    };

    for (int32_t i = RO_WINDOW_AXES - 1; i >= 0; i--) {
        const ro_window_axis *axis = &conv->window.axes[i];
        int64_t first = number % count_phases(axis), last_tap, tap_step;

        p.back.window.axes[i] = reverse_axis(axis, first, &last_tap, &tap_step);
        p.first_input += first * input_pitch;
        p.input_strides[i + 1] = axis->stride * input_pitch;
        p.first_weight += last_tap * tap_pitch;
        p.weight_strides[i] = -tap_step * tap_pitch;

        number /= count_phases(axis);
        input_pitch *= axis->input;
        tap_pitch *= axis->taps;
    }
    p.input_strides[0] = input_pitch;
    return p;
}

static ro_tensor *filter_of(const phase *p, const ro_tensor *whole) {
    const ro_convolution *back = &p->back;
    const ro_window_axis *axes = back->window.axes;
    ro_shape shape = {6, (int64_t[]){axes[0].taps, axes[1].taps, axes[2].taps, back->inputs,
                                     back->groups, back->outputs}};
    ro_tensor *filter = ro_tensor_alloc(whole->dtype, shape);
    int64_t strides[6];

    ro_shape_strides(shape, strides);
    if (filter)
        ro_copy_strided(whole->dtype, shape, filter->data, strides,
                        (char *)whole->data + p->first_weight * ro_sizeof(whole->dtype),
                        p->weight_strides, back->threads);
    return filter;
}

static ro_status convolve_phase(const phase *p, ro_tensor *dx, const ro_tensor *whole_filter,
                                const ro_tensor *dy) {
    const ro_convolution *back = &p->back;
    const ro_window_axis *axes = back->window.axes;
    ro_shape shape = {5, (int64_t[]){back->window.batch, axes[0].output, axes[1].output,
                                     axes[2].output, back->groups * back->outputs}};
    char *first = (char *)dx->data + p->first_input * ro_sizeof(dx->dtype);
    int64_t strides[5] = {0};

    if (ro_window_taps(&back->window) == 0) {
        ro_copy_strided(dx->dtype, shape, first, p->input_strides, &(int64_t){0}, strides,
                        back->threads);
        return RO_OK;
    }

    bool is_all = ro_shape_size(shape) == dx->size;
    ro_tensor *part = is_all ? ro_ref(dx) : ro_tensor_alloc(dx->dtype, shape);
    ro_tensor *filter = part ? filter_of(p, whole_filter) : NULL;
    ro_status status = filter ? ro_convolve(back, part, dy, filter) : ro_failure();

    ro_shape_strides(shape, strides);
    if (status == RO_OK && !is_all)
        ro_copy_strided(dx->dtype, shape, first, p->input_strides, part->data, strides,
                        back->threads);
    ro_unref(filter);
    ro_unref(part);
    return status;
}

/* The gradient of the repeated channels that `slide` makes, summed over the repeats. */
static ro_status convolve_to_repeats(const ro_convolution *conv, ro_tensor *dx,
                                     const ro_tensor *filter, const ro_tensor *dy) {
    ro_convolution wide = {conv->window, conv->groups * conv->outputs, 1, 1, conv->threads, NULL};
    ro_tensor *repeats = ro_tensor_alloc(dx->dtype, RO_MATRIX(dx->size, conv->outputs));
    ro_status status = repeats ? ro_convolve_to_input(&wide, repeats, filter, dy) : ro_failure();

    return add_up(status, dx, repeats, 1, conv->threads);
}

ro_status ro_convolve_to_input(const ro_convolution *conv, ro_tensor *dx, const ro_tensor *filter,
                               const ro_tensor *dy) {
    const ro_window_axis *axes = conv->window.axes;

    if (is_pointwise(conv))
        return multiply(conv, (ro_matmul_options){.transpose_b = true},
                        (const ro_tensor *[]){dx, dy, filter},
                        (int64_t[]){conv->inputs, conv->outputs, conv->outputs});
    if (is_depthwise(conv, dx->dtype) && conv->outputs > 1)
        return convolve_to_repeats(conv, dx, filter, dy);

    int64_t phases = count_phases(&axes[0]) * count_phases(&axes[1]) * count_phases(&axes[2]);
    for (int64_t i = 0; i < phases; i++) {
        phase p = find_phase(conv, i);
        RO_TRY(convolve_phase(&p, dx, filter, dy));
    }
    return RO_OK;
}
