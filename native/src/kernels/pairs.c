#include "kernels/pairs.h"

#include "core/derived.h"

enum { DEPTH, WIDTH }; /* The length of the paired axis, and the elements in each step along it. */

/* An item is a row of pairs, which lie `width` apart in the source. */
static void pair_rows(void *argument, int64_t begin, int64_t end) {
    const ro_derivation *job = argument;
    int64_t depth = job->recipe->terms[DEPTH], width = job->recipe->terms[WIDTH];
    int64_t half = ro_ceil_div(depth, 2), k = begin % half * 2;
    const uint16_t *from = (const uint16_t *)job->source->data + (begin / half * depth + k) * width;
    uint32_t *to = (uint32_t *)job->result->data + begin * width;

    for (int64_t row = begin; row < end; row++, to += width) {
        int64_t second = k + 1 < depth ? width : 0;
        uint32_t keeps = second ? UINT32_MAX : 0;

        for (int64_t j = 0; j < width; j++)
            to[j] = from[j] | ((uint32_t)from[second + j] << 16 & keeps);
        from += width + second;
        k = k + 2 < depth ? k + 2 : 0;
    }
}

ro_status ro_pair(ro_pairs *pairs, const ro_tensor *tensor, bool along_last, int32_t threads) {
    int32_t last = tensor->shape.rank - 1, axis = along_last ? last : last - 1;
    int64_t depth = tensor->shape.dims[axis], width = along_last ? 1 : tensor->shape.dims[last];
    ro_recipe recipe = {
        .task = pair_rows,
        .dtype = RO_FLOAT32,
        .items = tensor->size / depth / width * ro_ceil_div(depth, 2),
        .item_size = width,
        .terms = {depth, width},
    };

    const ro_tensor *source = tensor;
    if (width > 1 || depth % 2 != 0 || (uintptr_t)tensor->data % 4 != 0)
        source = ro_derived(tensor, &recipe, threads);
    if (!source && !(source = pairs->owned = ro_derive(tensor, &recipe, threads)))
        return ro_failure();

    ro_dims_set(&pairs->shape, tensor->shape);
    pairs->shape.dims[axis] = ro_ceil_div(depth, 2);
    ro_reshaped_view(&pairs->view, source, ro_shape_of(&pairs->shape));
    pairs->view.dtype = RO_FLOAT32;
    pairs->view.size = recipe.items * width;
    return RO_OK;
}
