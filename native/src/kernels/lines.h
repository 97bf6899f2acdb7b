/* An array seen as lines along one of its axes, which is how reductions and scans cross it. */
#ifndef RO_KERNELS_LINES_H
#define RO_KERNELS_LINES_H

#include "core/shape.h"

/* The shape [outer, length, inner]. Neighbouring lines lie side by side, `inner` at a time. */
typedef struct ro_lines {
    int64_t outer, length, inner;
} ro_lines;

/* The lines that run through axes `first` up to `end`, as if those were one. */
static inline ro_lines ro_lines_along(ro_shape shape, int32_t first, int32_t end) {
    ro_lines lines = {1, 1, 1};

    for (int32_t axis = 0; axis < shape.rank; axis++) {
        if (axis < first)
            lines.outer *= shape.dims[axis];
        else if (axis < end)
            lines.length *= shape.dims[axis];
        else
            lines.inner *= shape.dims[axis];
    }
    return lines;
}

#endif
