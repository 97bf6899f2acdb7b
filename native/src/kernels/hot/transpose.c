#include "kernels/transpose.h"

#include <string.h>

#if RO_VECTOR_BYTES > 16
#include <immintrin.h>
#endif

/* A vector is one or two lanes of 16 bytes, since shuffles within a lane are the cheap ones. */
enum { LANE_BYTES = 16, LANES = RO_VECTOR_BYTES > LANE_BYTES ? 2 : 1 };

typedef uint8_t vector __attribute__((vector_size(LANES * LANE_BYTES)));

/*
 * Byte `i` of the vector that takes elements of `size` bytes from two others in turn, lane by
 * lane, starting at byte `first` of each lane.
 */
#define PICK(size, first, i)                                                                       \
    ((i) / 16 * 16 + (first) + (i) % 16 / (2 * (size)) * (size) + (i) % (size) +                   \
     (i) / (size) % 2 * LANES * 16)
#define PICK_4(s, f, i) PICK(s, f, i), PICK(s, f, (i) + 1), PICK(s, f, (i) + 2), PICK(s, f, (i) + 3)
#define PICK_16(s, f, i)                                                                           \
    PICK_4(s, f, i), PICK_4(s, f, (i) + 4), PICK_4(s, f, (i) + 8), PICK_4(s, f, (i) + 12)

#if RO_VECTOR_BYTES > 16
#define PICKS(size, first) PICK_16(size, first, 0), PICK_16(size, first, 16)
#else
#define PICKS(size, first) PICK_16(size, first, 0)
#endif

#ifdef __clang__
#define ZIP(a, b, size, first) __builtin_shufflevector(a, b, PICKS(size, first))
#else
#define ZIP(a, b, size, first) __builtin_shuffle(a, b, (vector){PICKS(size, first)})
#endif

RO_INLINE vector zip_low(vector a, vector b, int64_t size) {
    switch (size) {
    case 1: return ZIP(a, b, 1, 0);
    case 2: return ZIP(a, b, 2, 0);
    case 4: return ZIP(a, b, 4, 0);
    default: return ZIP(a, b, 8, 0);
    }
}

RO_INLINE vector zip_high(vector a, vector b, int64_t size) {
    switch (size) {
    case 1: return ZIP(a, b, 1, 8);
    case 2: return ZIP(a, b, 2, 8);
    case 4: return ZIP(a, b, 4, 8);
    default: return ZIP(a, b, 8, 8);
    }
}

/* A vector whose lanes are `step` bytes apart in memory. */
RO_INLINE vector load_lanes(const char *from, int64_t step) {
#if RO_VECTOR_BYTES > 16
    return (vector)_mm256_loadu2_m128i((const void *)(from + step), (const void *)from);
#else
    vector value;
    (void)step;
    memcpy(&value, from, sizeof value);
    return value;
#endif
}

/* Each lane transposes a square: zipping n rows with their halves log2(n) times does that. */
RO_INLINE void transpose_squares(int64_t size, char *to, int64_t to_step, const char *from,
                                 int64_t from_step) {
    int64_t side = LANE_BYTES / size;
    vector rows[LANE_BYTES], zipped[LANE_BYTES];

#pragma GCC unroll 16
    for (int64_t i = 0; i < side; i++)
        rows[i] = load_lanes(from + i * from_step, side * from_step);

#pragma GCC unroll 4
    for (int round = 0; round < __builtin_ctzll(side); round++) {
#pragma GCC unroll 8
        for (int64_t i = 0; i < side / 2; i++) {
            zipped[2 * i] = zip_low(rows[i], rows[i + side / 2], size);
            zipped[2 * i + 1] = zip_high(rows[i], rows[i + side / 2], size);
        }
#pragma GCC unroll 16
        for (int64_t i = 0; i < side; i++)
            rows[i] = zipped[i];
    }

#pragma GCC unroll 16
    for (int64_t i = 0; i < side; i++)
        memcpy(to + i * to_step, &rows[i], sizeof rows[i]);
}

RO_INLINE void transpose(int64_t size, char *to, int64_t to_step, const char *from,
                         int64_t from_step, int64_t rows, int64_t columns) {
    for (int64_t row = 0; row < rows; row += LANE_BYTES / size) {
        for (int64_t column = 0; column < columns; column += LANES * LANE_BYTES / size)
            transpose_squares(size, to + row * to_step + column * size, to_step,
                              from + column * from_step + row * size, from_step);
    }
}

#define TRANSPOSE_LOOP(size)                                                                       \
    static void transpose_##size(char *to, int64_t to_step, const char *from, int64_t from_step,   \
                                 int64_t rows, int64_t columns) {                                  \
        transpose(size, to, to_step, from, from_step, rows, columns);                              \
    }

TRANSPOSE_LOOP(1)
TRANSPOSE_LOOP(2)
TRANSPOSE_LOOP(4)
TRANSPOSE_LOOP(8)

const ro_transposers RO_HOT(ro_transposers) = {{
    {transpose_1, sizeof(vector)},
    {transpose_2, sizeof(vector) / 2},
    {transpose_4, sizeof(vector) / 4},
    {transpose_8, sizeof(vector) / 8},
}};
