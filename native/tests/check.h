/* What the C tests share. A failed check ends the program. */
#ifndef RO_TESTS_CHECK_H
#define RO_TESTS_CHECK_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rawops.h"

#define CHECK(condition) check_at(condition, #condition, __FILE__, __LINE__)
#define CHECK_OK(call) CHECK((call) == RO_OK)

/* `failed` says that the call failed. The failure has this code and mentions `text`. */
#define CHECK_REFUSED(failed, code, text)                                                          \
    CHECK((failed) && ro_error_code() == (code) && strstr(ro_error_message(), text))

static inline void check_at(bool passed, const char *text, const char *file, int line) {
    if (passed)
        return;

    fprintf(stderr, "%s:%d: failed: %s\nlast error: %s\n", file, line, text, ro_error_message());
    exit(EXIT_FAILURE);
}

static inline ro_tensor *float_vector(const float *values, int64_t count) {
    ro_tensor *tensor =
        ro_tensor_from_data(RO_FLOAT32, &count, 1, values, count * (int64_t)sizeof *values);
    CHECK(tensor != NULL);
    return tensor;
}

static inline float float_at(const ro_tensor *tensor, int64_t index) {
    CHECK(ro_tensor_dtype(tensor) == RO_FLOAT32 && index < ro_tensor_size(tensor));
    return ((const float *)ro_tensor_data(tensor))[index];
}

#endif
