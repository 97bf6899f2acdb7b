#include "kernels/generator.h"

#include "kernels/elementary.h"

/*
 * Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011) enciphers a counter of four words. Each
 * word of the results goes to its own quarter of the batch, so that lanes never mix.
 */
static void bits(ro_batch *batch, ro_philox first, uint32_t spacing) {
    enum { COUNTERS = RO_BATCH_COUNTERS, ROUNDS = 10 };
    uint32_t *a = batch->words, *b = a + COUNTERS, *c = b + COUNTERS, *d = c + COUNTERS;
    uint32_t key_low = (uint32_t)first.key, key_high = (uint32_t)(first.key >> 32);

    /* The three upper words have one value before the lowest wraps around, and one after. */
    __uint128_t before = first.counter >> 32, after = before + 1;

    for (uint32_t i = 0; i < COUNTERS; i++) {
        a[i] = (uint32_t)first.counter + i * spacing;

        bool has_wrapped = a[i] < (uint32_t)first.counter;
        b[i] = has_wrapped ? (uint32_t)after : (uint32_t)before;
        c[i] = has_wrapped ? (uint32_t)(after >> 32) : (uint32_t)(before >> 32);
        d[i] = has_wrapped ? (uint32_t)(after >> 64) : (uint32_t)(before >> 64);
    }

    for (int32_t round = 0; round < ROUNDS; round++) {
        for (int32_t i = 0; i < COUNTERS; i++) {
            uint64_t left = (uint64_t)a[i] * 0xd2511f53U, right = (uint64_t)c[i] * 0xcd9e8d57U;

            a[i] = (uint32_t)(right >> 32) ^ b[i] ^ key_low;
            b[i] = (uint32_t)right;
            c[i] = (uint32_t)(left >> 32) ^ d[i] ^ key_high;
            d[i] = (uint32_t)left;
        }
        key_low += 0x9e3779b9U;
        key_high += 0xbb67ae85U;
    }
}

/* With no more binary digits than a dtype keeps, none rounds up to 1 when it is stored. */
static void uniform_floats(ro_batch *batch, int32_t digits) {
    float unit = 1 / (float)(1 << digits);

    for (int32_t i = 0; i < RO_BATCH_WORDS; i++)
        batch->floats[i] = (float)(int32_t)(batch->words[i] >> (32 - digits)) * unit;
}

RO_INLINE double between_1_and_2(uint64_t random) {
    return ro_from_bits_double(ro_bits_double(1) | random >> 12);
}

static void uniform_doubles(ro_batch *batch) {
    for (int32_t i = 0; i < RO_BATCH_LONGS; i++)
        batch->doubles[i] = between_1_and_2(batch->longs[i]) - 1;
}

/*
 * Marsaglia's polar method scales a point in the unit disc into two normal numbers. The points
 * here are in the square around it and never at its centre. Those outside the disc give NaN.
 */
static void normal_floats(ro_batch *batch) {
    enum { PAIRS = RO_BATCH_WORDS / 2 };

    for (int32_t i = 0; i < PAIRS; i++) {
        float x = (float)(int32_t)(batch->words[i] | 1) * 0x1p-31f;
        float y = (float)(int32_t)(batch->words[PAIRS + i] | 1) * 0x1p-31f;
        float square = x * x + y * y, scale = sqrtf(-2 * ro_log_float(square) / square);

        batch->floats[i] = x * scale;
        batch->floats[PAIRS + i] = y * scale;
    }
}

static void normal_doubles(ro_batch *batch) {
    enum { PAIRS = RO_BATCH_LONGS / 2 };

    for (int32_t i = 0; i < PAIRS; i++) {
        double x = 2 * between_1_and_2(batch->longs[i]) - 3 + 0x1p-52;
        double y = 2 * between_1_and_2(batch->longs[PAIRS + i]) - 3 + 0x1p-52;
        double square = x * x + y * y, scale = sqrt(-2 * ro_log_double(square) / square);

        batch->doubles[i] = x * scale;
        batch->doubles[PAIRS + i] = y * scale;
    }
}

/* ---- As TensorFlow makes its numbers -------------------------------------------------------- */

static void stream(ro_batch *batch, ro_philox first, uint32_t spacing) {
    ro_batch quarters;

    bits(&quarters, first, spacing);
    for (int32_t i = 0; i < RO_BATCH_COUNTERS; i++) {
        for (int32_t word = 0; word < 4; word++)
            batch->words[4 * i + word] = quarters.words[word * RO_BATCH_COUNTERS + i];
    }
}

/* The low bits of a word are the digits after the point. */
static void fraction_floats(ro_batch *batch, int32_t digits) {
    uint32_t mask = (1U << digits) - 1;
    float unit = 1 / (float)(1 << digits);

    for (int32_t i = 0; i < RO_BATCH_WORDS; i++)
        batch->floats[i] = (float)(int32_t)(batch->words[i] & mask) * unit;
}

/* The first word of each pair gives the upper digits. */
static void fraction_doubles(ro_batch *batch) {
    for (int32_t i = 0; i < RO_BATCH_LONGS; i++) {
        uint64_t swapped = batch->longs[i] << 32 | batch->longs[i] >> 32;
        batch->doubles[i] = between_1_and_2(swapped << 12) - 1;
    }
}

/* Each pair of uniform numbers gives a radius and an angle. */
static void box_muller_floats(ro_batch *batch) {
    fraction_floats(batch, 23);

    for (int32_t i = 0; i < RO_BATCH_WORDS; i += 2) {
        float *pair = batch->floats + i, angle = (float)(2 * M_PI * pair[1]);
        float radius = sqrtf(-2 * ro_log_float(pair[0] < 1e-7f ? 1e-7f : pair[0]));

        pair[0] = radius * (float)ro_shifted_sine(angle, 0, false);
        pair[1] = radius * (float)ro_shifted_sine(angle, 1, false);
    }
}

static void box_muller_doubles(ro_batch *batch) {
    fraction_doubles(batch);

    for (int32_t i = 0; i < RO_BATCH_LONGS; i += 2) {
        double *pair = batch->doubles + i, angle = 2 * M_PI * pair[1];
        double radius = sqrt(-2 * ro_log_double(pair[0] < 1e-7 ? 1e-7 : pair[0]));

        pair[0] = radius * ro_shifted_sine(angle, 0, true);
        pair[1] = radius * ro_shifted_sine(angle, 1, true);
    }
}

const ro_generator RO_HOT(ro_generator) = {
    .bits = bits,
    .stream = stream,
    .uniform_floats = uniform_floats,
    .uniform_doubles = uniform_doubles,
    .normal_floats = normal_floats,
    .normal_doubles = normal_doubles,
    .fraction_floats = fraction_floats,
    .fraction_doubles = fraction_doubles,
    .box_muller_floats = box_muller_floats,
    .box_muller_doubles = box_muller_doubles,
};
