/* Resizing images. Places are worked out in float32, which gives TensorFlow's choice of pixels. */
#ifndef RO_KERNELS_RESIZE_H
#define RO_KERNELS_RESIZE_H

#include "core/tensor.h"

typedef struct ro_resizing {
    bool is_nearest, aligns_corners, has_half_pixel_centers;
} ro_resizing;

/* The pixels on either side of a place, and the latter's weight. The nearest is `below`. */
typedef struct ro_sample {
    int64_t below, above;
    float weight;
} ro_sample;

/* Where pixel `index` of an axis that is `resized` long lies in the `original` one. */
ro_sample ro_sample_at(ro_resizing how, int64_t original, int64_t resized, int64_t index);

/* Both are float32 images of rank 4, with their channels last. */
ro_status ro_resize_bilinearly(ro_resizing how, ro_tensor *to, const ro_tensor *from,
                               int32_t threads);

#endif
