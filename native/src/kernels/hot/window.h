/* The loops over one span of windows. Each array is a whole batch of images, or a whole filter. */
#ifndef RO_KERNELS_HOT_WINDOW_H
#define RO_KERNELS_HOT_WINDOW_H

#include "kernels/isa.h"
#include "kernels/window.h"

typedef struct ro_window_job {
    const ro_window *window;
    int64_t channels;
    void *to;
    const void *from;
    const void *other; /* A second operand, for the loops that name one. */
} ro_window_job;

typedef void ro_span_loop(const ro_window_job *job, const ro_span *span);

typedef enum ro_window_work {
    /* Floats only. */
    RO_DEPTHWISE,        /* Outputs, from inputs and the filter. */
    RO_DEPTHWISE_FILTER, /* Adds to the filter's gradient, from inputs and the outputs' gradient. */
    RO_WINDOW_MEAN,      /* Outputs, from inputs. */
    RO_WINDOW_SHARE,     /* Adds to the inputs, from outputs, in equal shares. */

    /* Every dtype. A winner is the int64 index of the first greatest input in a window. */
    RO_WINDOW_MAX,     /* Outputs, from inputs. NaNs are passed over. */
    RO_WINDOW_WINNERS, /* Winners, from inputs. */
    RO_WINDOW_SCATTER, /* Adds to the inputs, from outputs and the winners. */
    RO_WINDOW_GATHER,  /* Outputs, from inputs and the winners. */

    RO_WINDOW_WORKS
} ro_window_work;

/* For float32, float64, int32 and int64. */
typedef struct ro_span_loops {
    ro_span_loop *const *by_dtype[RO_DTYPE_LIMIT];
} ro_span_loops;

RO_DECLARE_HOT(ro_span_loops, ro_span_loops);

#endif
