#include "kernels/window.h"

#include "kernels/convert.h"
#include "kernels/move.h"

/* Finds the taps of one output that lie inside, and gives the place of the first. */
static int64_t clip(const ro_window_axis *axis, int64_t output, int64_t *first, int64_t *taps) {
    int64_t start = output * axis->stride - axis->before, end = axis->taps;

    if (start + (end - 1) * axis->dilation >= axis->input)
        end = ro_ceil_div(ro_max(axis->input - start, 0), axis->dilation);

    *first = start < 0 ? ro_ceil_div(-start, axis->dilation) : 0;
    *taps = ro_max(end - *first, 0);
    return *taps > 0 ? start + *first * axis->dilation : 0;
}

bool ro_next_span(const ro_window *window, ro_span *span, int64_t end) {
    const ro_window_axis *across = &window->axes[RO_WINDOW_AXES - 1];

    span->output += span->count;
    if (span->output >= end)
        return false;

    int64_t rest = span->output, column = rest % across->output, pitch = 1;
    span->input = 0;
    for (int32_t i = RO_WINDOW_AXES - 1; i >= 0; i--) {
        const ro_window_axis *axis = &window->axes[i];

        span->input += pitch * clip(axis, rest % axis->output, &span->first[i], &span->taps[i]);
        span->steps[i] = pitch * axis->dilation;
        pitch *= axis->input;
        rest /= axis->output;
    }
    span->input += rest * pitch;
    span->stride = across->stride;
    span->count = 1;

    /* A window that is whole from left to right has others like it, up to the right edge. */
    if (span->taps[RO_WINDOW_AXES - 1] == across->taps) {
        int64_t room = across->input + across->before - (across->taps - 1) * across->dilation;
        int64_t last = ro_min(ro_ceil_div(room, across->stride), across->output);

        span->count = ro_min(last - column, end - span->output);
    }
    return true;
}

/* ---- Both channel orders --------------------------------------------------------------------- */

/* Moves the channels to the end, or back. Both tensors keep the shape that has them first. */
static void move_channels(ro_tensor *to, const ro_tensor *from, bool to_the_end, int32_t threads) {
    if (to->size == 0)
        return;

    int64_t batch = to->shape.dims[0], channels = to->shape.dims[1];
    int64_t pixels = to->size / batch / channels;
    int64_t rows = to_the_end ? pixels : channels, columns = to_the_end ? channels : pixels;

    ro_copy_strided(to->dtype, (ro_shape){3, (int64_t[]){batch, rows, columns}}, to->data,
                    (int64_t[]){rows * columns, columns, 1}, from->data,
                    (int64_t[]){rows * columns, 1, rows}, threads);
}

ro_tensor *ro_image_converted(const ro_tensor *image, bool channels_first, ro_dtype dtype,
                              int32_t threads) {
    ro_tensor *converted = ro_converted(image, dtype, threads);
    if (!converted || !channels_first)
        return converted;

    ro_tensor *moved = ro_tensor_alloc(dtype, image->shape);
    if (moved)
        move_channels(moved, converted, true, threads);
    ro_unref(converted);
    return moved;
}

ro_tensor *ro_image_stand_in(ro_tensor *output, bool channels_first, ro_dtype dtype) {
    return channels_first ? ro_tensor_alloc(dtype, output->shape) : ro_stand_in(output, dtype);
}

ro_status ro_image_hand_back(ro_status status, ro_tensor *output, bool channels_first,
                             ro_tensor *stand_in, int32_t threads) {
    if (status != RO_OK || !channels_first)
        return ro_hand_back(status, output, stand_in, threads);

    ro_tensor *moved = ro_stand_in(output, stand_in->dtype);
    if (moved)
        move_channels(moved, stand_in, false, threads);
    ro_unref(stand_in);
    return ro_hand_back(moved ? RO_OK : ro_failure(), output, moved, threads);
}
