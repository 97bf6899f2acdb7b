/* The format is the expanded length, and then literal bytes and copies of earlier output. */
#include "io/snappy.h"

enum { LITERAL, COPY_WITH_11_BITS, COPY_WITH_16_BITS, COPY_WITH_32_BITS };

/* At best, three bytes stand for 64. */
enum { MOST_GROWTH = 22, MOST_SHORT_LITERAL = 60 };

typedef struct output {
    uint8_t *data;
    uint64_t size, capacity;
} output;

static bool put_literal(ro_bytes *rest, uint64_t tag, output *out) {
    uint64_t last = tag >> 2; /* One less than the length, or a code for that number's size. */
    ro_bytes literal;

    if (last >= MOST_SHORT_LITERAL &&
        !ro_take_fixed(rest, (int32_t)last - MOST_SHORT_LITERAL + 1, &last))
        return false;
    if (last >= out->capacity - out->size || !ro_take(rest, last + 1, &literal))
        return false;

    memcpy(out->data + out->size, literal.data, literal.size);
    out->size += literal.size;
    return true;
}

static bool put_copy(ro_bytes *rest, uint64_t tag, output *out) {
    uint64_t length = (tag >> 2) + 1, distance;

    if (!ro_take_fixed(rest, 1 << ((tag & 3) - 1), &distance))
        return false;
    if ((tag & 3) == COPY_WITH_11_BITS) {
        length = (tag >> 2 & 7) + 4;
        distance |= tag >> 5 << 8;
    }
    if (distance == 0 || distance > out->size || length > out->capacity - out->size)
        return false;

    /* A copy may read what it has itself just written. */
    for (uint64_t end = out->size + length; out->size < end; out->size++)
        out->data[out->size] = out->data[out->size - distance];
    return true;
}

ro_status ro_snappy_expand(ro_bytes packed, ro_arena **arena, ro_bytes *expanded) {
    output out = {0};
    bool is_sound = ro_take_varint(&packed, &out.capacity) &&
                    out.capacity <= MOST_GROWTH * (uint64_t)packed.size;

    if (is_sound && !(out.data = ro_arena_alloc(arena, (int64_t)out.capacity)))
        return ro_failure();
    for (uint64_t tag; is_sound && ro_take_fixed(&packed, 1, &tag);)
        is_sound = ((tag & 3) == LITERAL ? put_literal : put_copy)(&packed, tag, &out);

    if (!is_sound || out.size != out.capacity)
        return ro_corrupt("a compressed block is corrupt");
    *expanded = (ro_bytes){out.data, (int64_t)out.size};
    return RO_OK;
}
