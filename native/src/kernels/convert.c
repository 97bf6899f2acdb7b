#include "kernels/convert.h"

#include "kernels/elementwise.h"
#include "kernels/walk.h"

static void convert(ro_tensor *to, const ro_tensor *from, int32_t threads) {
    if (to != from && to->size > 0)
        ro_map(ro_cast_loop(from->dtype, to->dtype, false), (const ro_tensor *[]){to, from}, 2,
               threads);
}

ro_tensor *ro_converted(const ro_tensor *tensor, ro_dtype dtype, int32_t threads) {
    ro_tensor *result = ro_stand_in((ro_tensor *)tensor, dtype);

    if (result)
        convert(result, tensor, threads);
    return result;
}

ro_tensor *ro_stand_in(ro_tensor *output, ro_dtype dtype) {
    return output->dtype == dtype ? ro_ref(output) : ro_tensor_alloc(dtype, output->shape);
}

ro_status ro_hand_back(ro_status status, ro_tensor *output, ro_tensor *stand_in, int32_t threads) {
    if (status == RO_OK)
        convert(output, stand_in, threads);
    ro_unref(stand_in);
    return status;
}
