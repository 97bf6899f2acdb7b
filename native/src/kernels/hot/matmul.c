/* The build lets this file fuse multiplications with additions. */
#include "kernels/hot/matmul.h"

#include <string.h>

#include "kernels/loop.h"

#define LANES ((int64_t)(RO_VECTOR_BYTES / sizeof(T)))
#define TILE_COLUMNS (2 * LANES)
#define UNROLLED _Pragma("GCC unroll 8")

typedef uint32_t lane_bits __attribute__((vector_size(RO_VECTOR_BYTES), aligned(4)));

/* The columns whose dot products are summed together, as far as there are registers for them. */
enum { DOT_COLUMNS = RO_VECTOR_BYTES == 64 ? 4 : 2 };

/* The most rows that go over one panel of b, and the b that is in the first cache as a whole. */
enum { BLOCK_ROWS = 34 * RO_TILE_ROWS, SMALL_B_BYTES = 16 << 10 };

/* Where a tile is, and what it fetches meanwhile: `ahead` moves by `pace` bytes with each step. */
typedef struct tile_place {
    int64_t row, rows, columns;
    const void *b;
    void *c;
    const char *ahead;
    int64_t pace;
} tile_place;

RO_INLINE int64_t count_runs(const ro_product *product) {
    return product->starts ? product->runs : 1;
}

RO_INLINE const void *run_start(const ro_product *product, int64_t row, int64_t run, int64_t size) {
    return product->starts ? product->starts[run * product->rows + row]
                           : product->a.data + row * product->a.row_stride * size;
}

/* A low tile has too few sums to keep the CPU busy, so the last two share their rows evenly. */
RO_INLINE int64_t tile_height(int64_t rows_left) {
    return rows_left >= 2 * RO_TILE_ROWS ? RO_TILE_ROWS
           : rows_left > RO_TILE_ROWS    ? (rows_left + 1) / 2
                                         : rows_left;
}

#define ADD_PRODUCT(sum, x, y) ((sum) += (x) * (y))
#define SPREAD(x) (x)

/* Other dtypes are converted to these four. */
#undef RO_COMMON_DTYPES_ONLY
#define RO_COMMON_DTYPES_ONLY
#define RO_TEMPLATE "kernels/hot/matmul.inc"
#include "kernels/each_number.inc"

#ifdef __AVX512F__
#include <immintrin.h>

/* As assembly, the one instruction needs no build of its own. */
#undef ADD_PRODUCT
#undef SPREAD
#define ADD_PRODUCT(sum, x, y) __asm__("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(x), "v"(y))
#define SPREAD(x) _mm512_set1_ps(x)

#define DTYPE RO_BFLOAT16
#define T float
#define RO_TEMPLATE "kernels/hot/matmul.inc"
#include "kernels/one_number.inc"
#endif

const ro_multiplier_table RO_HOT(ro_multiplier_table) = {
    .by_dtype =
        {
            RO_FOR_DTYPE(RO_FLOAT32, &multiplier),
            RO_FOR_DTYPE(RO_FLOAT64, &multiplier),
            RO_FOR_DTYPE(RO_INT32, &multiplier),
            RO_FOR_DTYPE(RO_INT64, &multiplier),
        },
#ifdef __AVX512F__
    .of_pairs = &multiplier_RO_BFLOAT16,
#endif
};
