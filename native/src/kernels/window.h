/*
 * Windows that slide over images, for convolution and pooling. Here an image always has three
 * spatial axes, of which the first ones may have a length of 1, and its channels come last.
 *
 * A *position* counts pixels through the whole batch. A *tap* is one element of a window.
 */
#ifndef RO_KERNELS_WINDOW_H
#define RO_KERNELS_WINDOW_H

#include "core/tensor.h"

enum { RO_WINDOW_AXES = 3 };

/* Tap t of output i lies on input `i * stride + t * dilation - before`, or else on padding. */
typedef struct ro_window_axis {
    int64_t input, output, taps, stride, dilation, before;
} ro_window_axis;

typedef struct ro_window {
    int64_t batch;
    ro_window_axis axes[RO_WINDOW_AXES];
} ro_window;

static inline int64_t ro_input_positions(const ro_window *w) {
    return w->batch * w->axes[0].input * w->axes[1].input * w->axes[2].input;
}

static inline int64_t ro_output_positions(const ro_window *w) {
    return w->batch * w->axes[0].output * w->axes[1].output * w->axes[2].output;
}

static inline int64_t ro_window_taps(const ro_window *w) {
    return w->axes[0].taps * w->axes[1].taps * w->axes[2].taps;
}

/* Outputs side by side in a row, whose windows have the same box of taps inside the input. */
typedef struct ro_span {
    int64_t output, count; /* The first output's position, and how many there are. */
    int64_t input, stride; /* The position under its first tap inside, and the way to the next's. */
    int64_t first[RO_WINDOW_AXES], taps[RO_WINDOW_AXES]; /* The box. It may be empty. */
    int64_t steps[RO_WINDOW_AXES];                       /* From tap to tap, in positions. */
} ro_span;

static inline int64_t ro_span_taps(const ro_span *span) {
    return span->taps[0] * span->taps[1] * span->taps[2];
}

/* The position under a tap of the first output, counted from the corner of the box. */
static inline int64_t ro_span_input(const ro_span *span, int64_t i, int64_t j, int64_t k) {
    return span->input + i * span->steps[0] + j * span->steps[1] + k * span->steps[2];
}

/* Runs the statement that follows for each tap (i, j, k) in a span's box, in order. */
#define RO_EACH_TAP(span, i, j, k)                                                                 \
    for (int64_t i = 0; (i) < (span)->taps[0]; (i)++)                                              \
        for (int64_t j = 0; (j) < (span)->taps[1]; (j)++)                                          \
            for (int64_t k = 0; (k) < (span)->taps[2]; (k)++)

/* Moves on to the next span, and gives false at position `end`. Start with `{.output = begin}`. */
bool ro_next_span(const ro_window *window, ro_span *span, int64_t end);

/* ---- Both channel orders. These are convert.h's functions, for images. ----------------------- */

ro_tensor *ro_image_converted(const ro_tensor *image, bool channels_first, ro_dtype dtype,
                              int32_t threads);

ro_tensor *ro_image_stand_in(ro_tensor *output, bool channels_first, ro_dtype dtype);

ro_status ro_image_hand_back(ro_status status, ro_tensor *output, bool channels_first,
                             ro_tensor *stand_in, int32_t threads);

#endif
