#include "core/bytes.h"

#include "core/memory.h"

int ro_bytes_compare(ro_bytes a, ro_bytes b) {
    int64_t common = ro_min(a.size, b.size);
    int order = common ? memcmp(a.data, b.data, common) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

bool ro_take(ro_bytes *rest, uint64_t size, ro_bytes *taken) {
    if (size > (uint64_t)rest->size)
        return false;

    *taken = (ro_bytes){rest->data, (int64_t)size};
    if (size > 0)
        *rest = (ro_bytes){rest->data + size, rest->size - (int64_t)size};
    return true;
}

bool ro_take_prefix(ro_bytes *rest, const char *prefix) {
    ro_bytes after = *rest, taken;
    if (!ro_take(&after, strlen(prefix), &taken) || !ro_bytes_equal(taken, prefix))
        return false;

    *rest = after;
    return true;
}

bool ro_take_fixed(ro_bytes *rest, int32_t size, uint64_t *value) {
    ro_bytes taken;
    if (!ro_take(rest, size, &taken))
        return false;

    *value = 0;
    memcpy(value, taken.data, size);
    return true;
}

bool ro_take_varint(ro_bytes *rest, uint64_t *value) {
    uint64_t byte;

    *value = 0;
    for (int32_t shift = 0; shift < 64 && ro_take_fixed(rest, 1, &byte); shift += 7) {
        *value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

struct ro_arena {
    ro_arena *next;
    uint8_t bytes[];
};

uint8_t *ro_arena_alloc(ro_arena **arena, int64_t size) {
    ro_arena *piece = ro_alloc(sizeof *piece + size);
    if (!piece)
        return NULL;

    piece->next = *arena;
    *arena = piece;
    return piece->bytes;
}

void ro_arena_free(ro_arena *arena) {
    for (ro_arena *next; arena; arena = next) {
        next = arena->next;
        ro_free(arena);
    }
}

void ro_put(ro_writer *writer, const void *data, int64_t size) {
    if (writer->status || size == 0)
        return;

    if (size > INT32_MAX - writer->size)
        writer->status = ro_invalid("a message or a header cannot be longer than 2 GB");
    else
        writer->status = ro_reserve(&writer->data, &writer->capacity, writer->size + size, 1);

    if (writer->status == RO_OK) {
        memcpy(writer->data + writer->size, data, size);
        writer->size += (int32_t)size;
    }
}

void ro_put_fixed(ro_writer *writer, int32_t size, uint64_t value) {
    ro_put(writer, &value, size);
}

void ro_put_varint(ro_writer *writer, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        ro_put_fixed(writer, 1, value | 0x80);
    ro_put_fixed(writer, 1, value);
}
