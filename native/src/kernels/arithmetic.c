#include "kernels/arithmetic.h"

#include <string.h>

#include "kernels/text.h"

RO_INLINE bool has_zero(const char *data, int64_t count, int64_t size) {
    bool found = false;

    for (int64_t i = 0; i < count; i++) {
        uint64_t element = 0;
        memcpy(&element, data + i * size, size);
        found |= element == 0;
    }
    return found;
}

ro_status ro_check_divisor(const ro_tensor *divisor) {
    bool found;

    if (!ro_dtype_in(divisor->dtype, RO_INTEGERS))
        return RO_OK;

    switch (ro_sizeof(divisor->dtype)) {
    case 1: found = has_zero(divisor->data, divisor->size, 1); break;
    case 2: found = has_zero(divisor->data, divisor->size, 2); break;
    case 4: found = has_zero(divisor->data, divisor->size, 4); break;
    default: found = has_zero(divisor->data, divisor->size, 8); break;
    }
    return found ? ro_invalid("integer division by zero") : RO_OK;
}

ro_status ro_update_loop(ro_update update, const ro_tensor *value, ro_loop **loop) {
    static const ro_loop_set *const loops[] = {
        [RO_UPDATE_ASSIGN] = &ro_replace_loops, [RO_UPDATE_ADD] = &ro_add_loops,
        [RO_UPDATE_SUB] = &ro_sub_loops,        [RO_UPDATE_MUL] = &ro_mul_loops,
        [RO_UPDATE_DIV] = &ro_div_loops,        [RO_UPDATE_MIN] = &ro_min_loops,
        [RO_UPDATE_MAX] = &ro_max_loops,
    };

    if (update < 0 || update >= RO_COUNT(loops))
        return ro_invalid("%d is not a kind of update", update);

    if (update == RO_UPDATE_ASSIGN && value->dtype == RO_STRING) {
        *loop = ro_replace_strings;
        return RO_OK;
    }

    bool moves_bytes = update == RO_UPDATE_ASSIGN && value->dtype == RO_BOOL;
    *loop = ro_loop_for(loops[update], moves_bytes ? RO_UINT8 : value->dtype);
    if (!*loop)
        return ro_invalid("this update needs numbers, but the dtype is %s",
                          ro_dtype_name(value->dtype));
    return update == RO_UPDATE_DIV ? ro_check_divisor(value) : RO_OK;
}
