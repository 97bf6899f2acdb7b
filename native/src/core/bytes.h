/* Runs of bytes: taking them apart within their bounds, and building them. */
#ifndef RO_CORE_BYTES_H
#define RO_CORE_BYTES_H

#include <string.h>

#include "core/status.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "The file formats are little-endian, and are read and written as they lie in memory."
#endif

#define ro_corrupt(...) ro_fail(RO_DATA_LOSS, __VA_ARGS__)

/* Borrowed bytes. */
typedef struct ro_bytes {
    const uint8_t *data;
    int64_t size;
} ro_bytes;

static inline ro_bytes ro_bytes_of(const char *text) {
    return (ro_bytes){(const uint8_t *)text, (int64_t)strlen(text)};
}

/* For "%.*s" in a message. */
#define RO_BYTES_ARGS(bytes) (int)ro_min((bytes).size, 200), (const char *)(bytes).data

/* The order of memcmp, with a prefix first. */
int ro_bytes_compare(ro_bytes a, ro_bytes b);

static inline bool ro_bytes_equal(ro_bytes bytes, const char *text) {
    return ro_bytes_compare(bytes, ro_bytes_of(text)) == 0;
}

/* These take something off the front of `rest`, or give false if it is not there. */
bool ro_take(ro_bytes *rest, uint64_t size, ro_bytes *taken);
bool ro_take_prefix(ro_bytes *rest, const char *prefix);
bool ro_take_fixed(ro_bytes *rest, int32_t size, uint64_t *value);
bool ro_take_varint(ro_bytes *rest, uint64_t *value);

/* Pieces of memory that are freed together. NULL is an empty arena. */
typedef struct ro_arena ro_arena;

uint8_t *ro_arena_alloc(ro_arena **arena, int64_t size);
void ro_arena_free(ro_arena *arena);

/*
 * Bytes that grow. A zeroed writer is empty. After a failure it ignores what it is given, so check
 * `status` once, at the end. Free `data` with ro_free.
 */
typedef struct ro_writer {
    uint8_t *data;
    int32_t size, capacity;
    ro_status status;
} ro_writer;

static inline ro_bytes ro_written(const ro_writer *writer) {
    return (ro_bytes){writer->data ? writer->data : (const uint8_t *)"", writer->size};
}

void ro_put(ro_writer *writer, const void *data, int64_t size);
void ro_put_fixed(ro_writer *writer, int32_t size, uint64_t value);
void ro_put_varint(ro_writer *writer, uint64_t value);

static inline void ro_put_text(ro_writer *writer, const char *text) {
    ro_put(writer, text, (int64_t)strlen(text));
}

#endif
