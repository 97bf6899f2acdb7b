/* Failing: a code goes up the stack, and the message waits in thread-local storage. */
#ifndef RO_CORE_STATUS_H
#define RO_CORE_STATUS_H

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>

#include "os/files.h"
#include "os/toolchain.h"
#include "rawops.h"

#define RO_INLINE static inline __attribute__((always_inline))
#define RO_COUNT(array) ((int32_t)(sizeof(array) / sizeof((array)[0])))

/* How deep functions, and the structures in a file, may nest. */
enum { RO_MAX_NESTING = 100 };

/* Returns from the calling function if `call` fails. */
#define RO_TRY(call)                                                                               \
    do {                                                                                           \
        ro_status status_ = (call);                                                                \
        if (status_ != RO_OK)                                                                      \
            return status_;                                                                        \
    } while (0)

/* Record a failure and give its code. As macros they show the compiler that it is not RO_OK. */
#define ro_fail(code, ...) (ro_error_format((code), __VA_ARGS__), (ro_status)(code))
#define ro_invalid(...) ro_fail(RO_INVALID_ARGUMENT, __VA_ARGS__)

__attribute__((cold)) void ro_error_format(ro_status code, const char *format, ...) RO_PRINTF(2);

/* Add context to the recorded message, and give the recorded code. */
__attribute__((cold)) ro_status ro_error_prepend(const char *format, ...) RO_PRINTF(1);
__attribute__((cold)) ro_status ro_error_append(const char *format, ...) RO_PRINTF(1);

/* Turns what the system answered into a status, whose message is "could not ACTION: ...". */
ro_status ro_tried_to(const char *action, ro_os_error error);

/* The code of the failure that made a function return NULL. */
static inline ro_status ro_failure(void) {
    ro_status code = ro_error_code();
    return code != RO_OK ? code : RO_INTERNAL;
}

static inline int64_t ro_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t ro_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

/* How many units it takes to cover a count that is not negative. */
static inline int64_t ro_ceil_div(int64_t count, int64_t unit) {
    return count / unit + (count % unit != 0);
}

static inline int64_t ro_round_up(int64_t count, int64_t unit) {
    return ro_ceil_div(count, unit) * unit;
}

#endif
