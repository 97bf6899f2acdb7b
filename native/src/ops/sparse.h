/* A sparse tensor travels as three: indices [count, rank], values [count] and a shape [rank]. */
#ifndef RO_OPS_SPARSE_H
#define RO_OPS_SPARSE_H

#include "ops/run.h"

/* Checks the shapes of three inputs in a row. It gives what they say of the count and the rank. */
ro_status ro_expect_sparse(const ro_run *run, int32_t first, int64_t *count, int64_t *rank);

/* In a run, refuses indices that lie outside a dense shape. */
ro_status ro_check_sparse_bounds(const ro_tensor *indices, const ro_tensor *shape);

/* A sparse output whose rows are lists of several lengths, as it is filled row by row. */
typedef struct ro_sparse_rows {
    ro_shape batch; /* The rows lie in this shape, and their items along one more axis. */
    int64_t *indices, *width, count;
    ro_tensor *values;
} ro_sparse_rows;

/* Declares three outputs, `stride` apart, for `count` items. `rows` may be NULL in a rule. */
ro_status ro_output_rows(ro_run *run, int32_t first, int32_t stride, ro_shape batch, int64_t count,
                         ro_sparse_rows *rows);

/* Adds the indices of the next item, and gives its place among the values. */
int64_t ro_add_to_row(ro_sparse_rows *rows, int64_t row, int64_t column);

#endif
