/* The build lets this file fuse multiplications with additions. */
#include "kernels/hot/window.h"

#include <float.h>

#include "kernels/loop.h"

#define LANES ((int64_t)(RO_VECTOR_BYTES / sizeof(T)))
#define UNROLLED _Pragma("GCC unroll 4")

enum { GROUP = 4 };   /* The vectors of channels whose sums stay in registers together. */
enum { BLOCK = 256 }; /* The channels whose greatest inputs are kept at once. */

/* The number of a tap of a span's box in the whole window. */
RO_INLINE int64_t tap_number(const ro_window *window, const ro_span *span, int64_t i, int64_t j,
                             int64_t k) {
    int64_t row = (span->first[0] + i) * window->axes[1].taps + span->first[1] + j;
    return row * window->axes[2].taps + span->first[2] + k;
}

/* A span's box of taps, with each distance in elements. */
typedef struct tap_walk {
    int64_t taps[RO_WINDOW_AXES], inputs[RO_WINDOW_AXES], weights[RO_WINDOW_AXES - 1];
    int64_t channels, stride;
} tap_walk;

RO_INLINE tap_walk tap_walk_of(const ro_window_job *job, const ro_span *span) {
    int64_t channels = job->channels, line = job->window->axes[2].taps * channels;

    return (tap_walk){
        .taps = {span->taps[0], span->taps[1], span->taps[2]},
        .inputs = {span->steps[0] * channels, span->steps[1] * channels, span->steps[2] * channels},
        .weights = {job->window->axes[1].taps * line, line},
        .channels = channels,
        .stride = span->stride * channels,
    };
}

/* With a stride of 1, a span is like one output with many channels. Gives the outputs left. */
RO_INLINE int64_t merge_outputs(const ro_span *span, int64_t *width) {
    *width *= span->stride == 1 ? span->count : 1;
    return span->stride == 1 ? 1 : span->count;
}

/* Other dtypes are converted to these four. */
#undef RO_COMMON_DTYPES_ONLY
#define RO_COMMON_DTYPES_ONLY
#define RO_TEMPLATE "kernels/hot/window.inc"
#include "kernels/each_number.inc"

const ro_span_loops RO_HOT(ro_span_loops) = {{
    RO_FOR_DTYPE(RO_FLOAT32, loops),
    RO_FOR_DTYPE(RO_FLOAT64, loops),
    RO_FOR_DTYPE(RO_INT32, loops),
    RO_FOR_DTYPE(RO_INT64, loops),
}};
