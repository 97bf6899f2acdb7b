/* The loops behind kernels/reduce.h. They give float32 results for the 16-bit floats. */
#ifndef RO_KERNELS_HOT_REDUCE_H
#define RO_KERNELS_HOT_REDUCE_H

#include "kernels/loop.h"
#include "kernels/reduce.h"

/* The most columns that a search takes at once. */
enum { RO_SEARCH_WIDTH = 256 };

/*
 * Takes a matrix whose rows are `stride` elements apart, and gives one result for each row or for
 * each column.
 */
typedef void ro_matrix_loop(void *out, const void *in, int64_t rows, int64_t columns,
                            int64_t stride);

typedef struct ro_reducer {
    ro_matrix_loop *each_row, *each_column;
} ro_reducer;

typedef struct ro_reducers {
    ro_reducer folds[RO_FOLD_COUNT];
    ro_reducer argmax, argmin; /* Their results are int64. */
} ro_reducers;

typedef struct ro_reducer_table {
    const ro_reducers *by_dtype[RO_DTYPE_LIMIT];
} ro_reducer_table;

RO_DECLARE_HOT(ro_reducer_table, ro_reducer_table);

#endif
