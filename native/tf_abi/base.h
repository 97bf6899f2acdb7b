/*
 * What every file here uses. Inside this library, failures travel as they do in rawops.h: a code is
 * returned and the message waits with the thread. An exported function ends with tf_report.
 */
#ifndef RO_TF_BASE_H
#define RO_TF_BASE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rawops.h"
#include "types.h"

#pragma GCC visibility push(default)
#include "functions.h"
#pragma GCC visibility pop

#define TF_TRY(call)                                                                               \
    do {                                                                                           \
        ro_status tried_ = (call);                                                                 \
        if (tried_ != RO_OK)                                                                       \
            return tried_;                                                                         \
    } while (0)

/* ---- Failures ------------------------------------------------------------------------------- */

struct TF_Status {
    TF_Code code;
    char *message; /* NULL for none. */
};

#ifdef __MINGW_PRINTF_FORMAT
__attribute__((format(__MINGW_PRINTF_FORMAT, 2, 3)))
#else
__attribute__((format(printf, 2, 3)))
#endif
void tf_record(ro_status code, const char *format, ...);

/* A macro, so that static analysis sees which code comes back. */
#define tf_fail(code, ...) (tf_record(code, __VA_ARGS__), (ro_status)(code))
#define tf_invalid(...) tf_fail(RO_INVALID_ARGUMENT, __VA_ARGS__)

/* The code of the failure that was just recorded. */
static inline ro_status tf_failure(void) {
    ro_status code = ro_error_code();
    return code == RO_OK ? RO_INTERNAL : code;
}

/* For the result of a function that fails with NULL. */
static inline ro_status tf_made(const void *result) {
    return result ? RO_OK : tf_failure();
}

static inline ro_status tf_need(const void *argument, const char *name) {
    return argument ? RO_OK : tf_invalid("%s must not be NULL", name);
}

static inline ro_status tf_need_array(const void *items, int64_t count, const char *name) {
    if (count < 0 || (!items && count > 0))
        return tf_invalid("%s is NULL, or its length is negative", name);
    return RO_OK;
}

static inline ro_status tf_unsupported(const char *what) {
    return tf_fail(RO_UNIMPLEMENTED, "rawops does not support %s", what);
}

/* A broken message is a bad argument here, where rawops.h takes it for a damaged file. */
static inline ro_status tf_as_argument(ro_status code) {
    return code == RO_DATA_LOSS ? RO_INVALID_ARGUMENT : code;
}

/* Gives the caller the outcome, and tells whether it is good. */
bool tf_report(TF_Status *status, ro_status code);

/* Some functions have no status. The first failure among them is kept, for a later one to raise. */
void tf_defer(TF_Status *kept, ro_status code);
ro_status tf_raise(const TF_Status *kept);

/* ---- Memory --------------------------------------------------------------------------------- */

/* The C library's three, which record no failure. */
void *tf_calloc(size_t count, size_t item_bytes);
void *tf_realloc(void *block, size_t bytes);
void tf_free(void *block);

/* These are for tf_free. The array is of zeros, and no separator follows an empty string. */
void *tf_alloc(size_t count, size_t item_bytes);
char *tf_copy_text(const char *text, size_t bytes);
char *tf_join(const char *first, const char *separator, const char *second);

/* Puts a copy of `text` in the place of the string that `*place` owns. */
ro_status tf_replace_text(char **place, const char *text);

typedef struct tf_list {
    void **items;
    int32_t count, capacity;
} tf_list;

ro_status tf_push(tf_list *list, void *item);

/* Pushes an item that the list is to own. It may be NULL from a failure, and is never leaked. */
ro_status tf_push_owned(tf_list *list, void *item, void (*drop)(void *));

bool tf_contains(const tf_list *list, const void *item);

/* `drop`, if not NULL, gets each item. */
void tf_clear(tf_list *list, void (*drop)(void *));

/* ---- Bytes ---------------------------------------------------------------------------------- */

enum { TF_MOST_VARINT_BYTES = 10 };

/* Each returns the length of the varint. Reading gives 0 for a broken one. */
size_t tf_write_varint(uint8_t *destination, uint64_t value);
size_t tf_read_varint(const uint8_t *source, size_t available, uint64_t *value);

static inline ro_status tf_need_empty(const TF_Buffer *buffer) {
    return buffer && !buffer->data ? RO_OK : tf_invalid("the result needs an empty buffer");
}

/* Hands a message that rawops.h encoded, or NULL from its failure, to an empty buffer. */
ro_status tf_fill_buffer(TF_Buffer *buffer, ro_tensor *message);

/* Extends a buffer of our own. */
ro_status tf_append(TF_Buffer *buffer, const void *data, size_t bytes);

/* Extends it by a field that holds a string or a finished message. */
ro_status tf_append_field(TF_Buffer *buffer, int32_t number, const void *data, size_t bytes);

/* The same for a message that rawops.h encoded, or NULL. It takes the message over. */
ro_status tf_append_message(TF_Buffer *buffer, int32_t number, ro_tensor *message);

void tf_empty_buffer(TF_Buffer *buffer);

/* The message inside one, at a field's occurrence of this index. It takes the outer one over. */
ro_tensor *tf_cut_field(ro_tensor *message, int32_t number, int32_t index);

/* An integer field of a message from the caller. This checks the framing of all the fields. */
ro_status tf_read_field(const void *proto, size_t bytes, int32_t number, int64_t *value);

/* ---- Tensors -------------------------------------------------------------------------------- */

/* A value that shares the tensor's memory, and one that later writes cannot reach. */
ro_tensor *tf_lend(const TF_Tensor *tensor);
ro_tensor *tf_snapshot(const TF_Tensor *tensor);

/* Takes over a value, or NULL from a failure. It copies the elements if anyone else has them. */
TF_Tensor *tf_tensor_of(ro_tensor *value);

/* Makes `string` refer to text that outlives it. */
void tf_string_view(TF_TString *string, const char *text, size_t bytes);

/* ---- Devices -------------------------------------------------------------------------------- */

extern const char tf_cpu_name[];

/* Accepts a name, whole or partial, that the CPU answers to. */
ro_status tf_check_device(const char *name);

TF_DeviceList *tf_list_devices(const void *owner, TF_Status *status);

/* ---- Options -------------------------------------------------------------------------------- */

ro_status tf_refuse_timeout(const void *proto, size_t bytes, int32_t field);

/* The thread count in a serialized ConfigProto. */
ro_status tf_read_config(const void *proto, size_t bytes, int32_t *threads);

#endif
