/* The loops behind kernels/matmul.h, for float32, float64, int32 and int64. */
#ifndef RO_KERNELS_HOT_MATMUL_H
#define RO_KERNELS_HOT_MATMUL_H

#include "kernels/epilogue.h"
#include "kernels/isa.h"

/* A tile of the product stays in registers. It is this many rows high and two vectors wide. */
enum { RO_TILE_ROWS = 6 };

/* Strides are in elements. Every matrix here has a stride of 1 in one direction or the other. */
typedef struct ro_matrix {
    char *data;
    int64_t row_stride, column_stride;
} ro_matrix;

/* c = a b, or c += a b, where a is `rows` by `depth`, and b is `depth` by `columns`. */
typedef struct ro_product {
    ro_matrix a, b, c;
    int64_t rows, depth, columns;
    bool accumulates;

    /*
     * The rows of a may lie in pieces. Then the depth is `runs` contiguous runs of one length, and
     * run r of row i is at `starts[r * rows + i]`. If `starts` is NULL, `a` says where they are.
     */
    const char *const *starts;
    int64_t runs;

    const char *next_panel;      /* If b may have to come from memory: the panel after its last. */
    const ro_epilogue *epilogue; /* For c, if this product completes it. */
} ro_product;

typedef struct ro_multiplier {
    int64_t tile_columns;

    /*
     * Copies columns into panels of one tile's width, each holding its `depth` rows end to end.
     * Zeros fill up the last panel.
     */
    void (*pack)(void *panels, const ro_matrix *from, int64_t depth, int64_t columns);

    /*
     * Multiplies tile by tile. The rows of b and c are contiguous, and b is read in whole panels,
     * which are `panel_stride` elements apart.
     */
    void (*by_tiles)(const ro_product *product, int64_t panel_stride);

    /*
     * Multiplies element by element. The rows of a and the columns of b are contiguous, and a run
     * is no shorter than a vector. It runs no epilogue.
     */
    void (*by_dots)(const ro_product *product);
} ro_multiplier;

typedef struct ro_multiplier_table {
    const ro_multiplier *by_dtype[RO_DTYPE_LIMIT];
    const ro_multiplier *of_pairs; /* As kernels/pairs.h has them, or NULL. */
} ro_multiplier_table;

RO_DECLARE_HOT(ro_multiplier_table, ro_multiplier_table);

#endif
