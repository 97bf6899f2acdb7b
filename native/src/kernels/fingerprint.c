#include "kernels/fingerprint.h"

static uint64_t load(const uint8_t *data, int64_t bytes) {
    uint64_t value = 0;

    memcpy(&value, data, bytes);
    return value;
}

static uint64_t word(const uint8_t *data) {
    return load(data, 8);
}

static uint64_t rotate(uint64_t value, int32_t bits) {
    return value >> bits | value << (64 - bits);
}

static uint64_t fold(uint64_t value) {
    return value ^ value >> 47;
}

/* ---- FarmHash, which has a recipe for each range of lengths --------------------------------- */

static const uint64_t K0 = 0xc3a5c85c97cb3127, K1 = 0xb492b66fbe98f273, K2 = 0x9ae16a3b2f90404f;

enum { BLOCK = 64 };

static uint64_t blend(uint64_t u, uint64_t v, uint64_t factor) {
    return fold((v ^ fold((u ^ v) * factor)) * factor) * factor;
}

static uint64_t up_to_16(const uint8_t *text, int64_t size) {
    uint64_t factor = K2 + 2 * (uint64_t)size;

    if (size == 0)
        return K2;
    if (size < 4) {
        uint64_t front = text[0] + 256 * text[size / 2], back = size + 4 * (int64_t)text[size - 1];
        return fold(front * K2 ^ back * K0) * K2;
    }
    if (size < 8)
        return blend(size + 8 * load(text, 4), load(text + size - 4, 4), factor);

    uint64_t front = word(text) + K2, back = word(text + size - 8);
    return blend(rotate(back, 37) * factor + front, (rotate(front, 25) + back) * factor, factor);
}

/* A round takes two words from each end. Past 32 bytes, a second one takes the next two. */
static uint64_t up_to_64(const uint8_t *text, int64_t size) {
    const uint8_t *end = text + size;
    uint64_t factor = K2 + 2 * (uint64_t)size;

    uint64_t first = word(text) * (size <= 32 ? K1 : K2), second = word(text + 8);
    uint64_t last = word(end - 8) * factor;
    uint64_t sum = rotate(first + second, 43) + rotate(last, 30) + word(end - 16) * K2;
    uint64_t hash = blend(sum, first + rotate(second + K2, 18) + last, factor);
    if (size <= 32)
        return hash;

    uint64_t third = word(text + 16) * factor, fourth = word(text + 24);
    last = (sum + word(end - 32)) * factor;
    sum = rotate(third + fourth, 43) + rotate(last, 30) + (hash + word(end - 24)) * factor;
    return blend(sum, third + rotate(fourth + first, 18) + last, factor);
}

typedef struct lane {
    uint64_t low, high;
} lane;

typedef struct farm {
    uint64_t x, y, z;
    lane v, w;
} farm;

static lane absorb_half(const uint8_t *half, uint64_t low, uint64_t high) {
    uint64_t start = low + word(half), sum = start + word(half + 8) + word(half + 16);
    uint64_t last = word(half + 24);

    return (lane){sum + last, rotate(high + start + last, 21) + rotate(sum, 44) + start};
}

static farm absorb(farm s, const uint8_t *block, uint64_t factor, uint64_t weight) {
    uint64_t x = rotate(s.x + s.y + s.v.low + word(block + 8), 37) * factor ^ s.w.high * weight;
    uint64_t y = rotate(s.y + s.v.high + word(block + 48), 42) * factor;
    uint64_t z = rotate(s.z + s.w.low, 33) * factor;

    y += s.v.low * weight + word(block + 40);
    return (farm){.x = z,
                  .y = y,
                  .z = x,
                  .v = absorb_half(block, s.v.high * factor, x + s.w.low),
                  .w = absorb_half(block + BLOCK / 2, z + s.w.high, y + word(block + 16))};
}

/* The last block ends with the text, so it may overlap the one before. */
static uint64_t in_blocks(const uint8_t *text, int64_t size) {
    const uint64_t seed = 81, salt = 113;
    farm s = {.x = seed * K2 + word(text), .y = seed * K1 + salt};

    s.z = fold(s.y * K2 + salt) * K2;
    for (int64_t done = 0; size - done > BLOCK; done += BLOCK)
        s = absorb(s, text + done, K1, 1);

    uint64_t factor = K1 + 2 * (s.z & 0xff);
    s.w.low += (size - 1) % BLOCK;
    s.v.low += s.w.low;
    s.w.low += s.v.low;
    s = absorb(s, text + size - BLOCK, factor, 9);

    return blend(blend(s.v.low, s.w.low, factor) + fold(s.y) * K0 + s.z,
                 blend(s.v.high, s.w.high, factor) + s.x, factor);
}

uint64_t ro_fingerprint(ro_bytes text) {
    if (text.size <= 16)
        return up_to_16(text.data, text.size);
    return (text.size <= BLOCK ? up_to_64 : in_blocks)(text.data, text.size);
}

/* ---- MurmurHash ----------------------------------------------------------------------------- */

static const uint64_t MURMUR = 0xc6a4a7935bd1e995;

static uint64_t murmur_step(uint64_t hash, uint64_t value) {
    return (hash ^ fold(value * MURMUR) * MURMUR) * MURMUR;
}

static uint64_t murmur_finish(uint64_t hash) {
    return fold(fold(hash) * MURMUR);
}

uint64_t ro_fingerprint_pair(uint64_t start, uint64_t last) {
    return murmur_finish(murmur_step(start ^ MURMUR, last));
}

uint64_t ro_murmur_hash(ro_bytes text) {
    uint64_t hash = 0xdecafcaffe ^ (uint64_t)text.size * MURMUR;

    for (uint64_t value; ro_take_fixed(&text, 8, &value);)
        hash = murmur_step(hash, value);
    if (text.size > 0)
        hash = (hash ^ load(text.data, text.size)) * MURMUR;
    return murmur_finish(hash);
}
