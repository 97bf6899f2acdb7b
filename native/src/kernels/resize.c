#include "kernels/resize.h"

#include <math.h>

#include "core/memory.h"
#include "core/pool.h"
#include "kernels/isa.h"

ro_sample ro_sample_at(ro_resizing how, int64_t original, int64_t resized, int64_t index) {
    int64_t ends = how.aligns_corners && resized > 1;
    float scale = (float)(original - ends) / (float)(resized - ends);
    float shift = how.has_half_pixel_centers ? 0.5F : 0;
    float place = ((float)index + shift) * scale - (how.is_nearest ? 0 : shift);
    float below = how.is_nearest && how.aligns_corners ? roundf(place) : floorf(place);

    return (ro_sample){
        .below = ro_min(ro_max((int64_t)below, 0), original - 1),
        .above = ro_min((int64_t)ceilf(place), original - 1),
        .weight = place - below,
    };
}

typedef struct job {
    ro_resizing how;
    ro_tensor *to;
    const ro_tensor *from;
    const ro_sample *columns;
} job;

static void resize_rows(void *argument, int64_t begin, int64_t end) {
    const job *j = argument;
    const int64_t *old = j->from->shape.dims, *dims = j->to->shape.dims;
    int64_t channels = dims[3], pitch = old[2] * channels;
    float *to = (float *)j->to->data + begin * dims[2] * channels;

    for (int64_t i = begin; i < end; i++) {
        ro_sample row = ro_sample_at(j->how, old[1], dims[1], i % dims[1]);
        const float *image = (const float *)j->from->data + i / dims[1] * old[1] * pitch;
        const float *upper = image + row.below * pitch, *lower = image + row.above * pitch;

        for (int64_t x = 0; x < dims[2]; x++, to += channels) {
            int64_t left = j->columns[x].below * channels, right = j->columns[x].above * channels;
            float across = j->columns[x].weight;

            RO_INDEPENDENT
            for (int64_t c = 0; c < channels; c++) {
                float top = upper[left + c] + (upper[right + c] - upper[left + c]) * across;
                float bottom = lower[left + c] + (lower[right + c] - lower[left + c]) * across;

                to[c] = top + (bottom - top) * row.weight;
            }
        }
    }
}

ro_status ro_resize_bilinearly(ro_resizing how, ro_tensor *to, const ro_tensor *from,
                               int32_t threads) {
    const int64_t *dims = to->shape.dims;
    ro_sample *columns = ro_calloc(dims[2], sizeof *columns);
    if (!columns)
        return ro_failure();

    for (int64_t x = 0; x < dims[2]; x++)
        columns[x] = ro_sample_at(how, from->shape.dims[2], dims[2], x);
    ro_parallel_for(threads, dims[0] * dims[1], ro_grain(dims[2] * dims[3] * 8), resize_rows,
                    &(job){how, to, from, columns});
    ro_free(columns);
    return RO_OK;
}
