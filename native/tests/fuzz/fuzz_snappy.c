/* A block that is compressed with Snappy. */
#include "core/memory.h"
#include "io/snappy.h"
#include "mutate.h"

static int64_t put_literal(ro_writer *elements) {
    int32_t length = 1 + draw(60), length_bytes = draw(5);

    ro_put_fixed(elements, 1, (length_bytes ? 59 + length_bytes : length - 1) << 2);
    ro_put_fixed(elements, length_bytes, length - 1);
    for (int32_t i = 0; i < length; i++)
        ro_put_fixed(elements, 1, draw(256));
    return length;
}

static int64_t put_copy(ro_writer *elements, int64_t size) {
    int32_t kind = 1 + draw(3), length = 4 + draw(8);

    ro_put_fixed(elements, 1, (length - (kind == 1 ? 4 : 1)) << 2 | kind);
    ro_put_fixed(elements, 1 << (kind - 1), 1 + draw((int32_t)ro_min(size, 255)));
    return length;
}

void write_sample(ro_writer *sample) {
    ro_writer elements = {0};
    int64_t size = 0;

    for (int32_t left = draw(8); left > 0; left--)
        size += size == 0 || one_in(3) ? put_literal(&elements) : put_copy(&elements, size);

    ro_put_varint(sample, size);
    ro_put(sample, elements.data, elements.size);
    ro_free(elements.data);
}

void write_mutant(ro_writer *mutant, ro_bytes input) {
    mutate_bytes(mutant, input);
}

void fuzz_one(ro_bytes input) {
    ro_arena *memory = NULL;
    ro_bytes expanded, rest = input;
    uint64_t stated;

    if (ro_snappy_expand(input, &memory, &expanded) == RO_OK) {
        EXPECT(ro_take_varint(&rest, &stated) && stated == (uint64_t)expanded.size);
        EXPECT(expanded.size <= 22 * input.size);
    }
    ro_arena_free(memory);
}
