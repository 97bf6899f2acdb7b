/* Loops that only move elements, so one serves every dtype of a size. */
#include <string.h>

#include "kernels/text.h"
#include "kernels/walk.h"

RO_INLINE void copy_elements(int64_t size, char *to, int64_t to_step, const char *from,
                             int64_t from_step, int64_t count) {
    if (to_step == size && from_step == size) {
        memmove(to, from, count * size);
    } else if (to_step == size && from_step == 0) {
        char value[8];
        memcpy(value, from, size);
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * size, value, size);
    } else if (to_step == size && from_step == -size) {
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * size, from - i * size, size);
    } else if (to_step == size && from_step == 2 * size) {
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * size, from + 2 * i * size, size);
    } else {
#pragma GCC unroll 4
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * to_step, from + i * from_step, size);
    }
}

static void copy_1(char *const *data, const int64_t *steps, int64_t count) {
    copy_elements(1, data[0], steps[0], data[1], steps[1], count);
}

static void copy_2(char *const *data, const int64_t *steps, int64_t count) {
    copy_elements(2, data[0], steps[0], data[1], steps[1], count);
}

static void copy_4(char *const *data, const int64_t *steps, int64_t count) {
    copy_elements(4, data[0], steps[0], data[1], steps[1], count);
}

static void copy_8(char *const *data, const int64_t *steps, int64_t count) {
    copy_elements(8, data[0], steps[0], data[1], steps[1], count);
}

ro_loop *ro_copy_loop(ro_dtype dtype) {
    static ro_loop *const by_size[] = {[1] = copy_1, [2] = copy_2, [4] = copy_4, [8] = copy_8};
    return dtype == RO_STRING ? ro_copy_strings : by_size[ro_sizeof(dtype)];
}
