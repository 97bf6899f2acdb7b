/* For ops on the matrices in the last two dimensions of a tensor. */
#ifndef RO_OPS_MATRICES_H
#define RO_OPS_MATRICES_H

#include "ops/gradient.h"

typedef struct ro_matrices {
    ro_shape batch;
    int64_t rows, columns;
} ro_matrices;

/* Refuses an input that has no matrices. */
ro_status ro_input_matrices(const ro_run *run, int32_t index, ro_matrices *matrices);

/* The same, and refuses those that are not square. */
ro_status ro_input_squares(const ro_run *run, int32_t index, ro_matrices *matrices);

/* Refuses right-hand sides, in input 1, whose rows or batch differ from those of the matrices. */
ro_status ro_input_sides(const ro_run *run, ro_matrices matrices, ro_matrices *sides);

/* Declares an output that has an item of one shape for each place in the batch. */
ro_status ro_output_batch(ro_run *run, int32_t index, ro_shape batch, ro_shape item);

enum { RO_FLIP_NONE, RO_FLIP_A, RO_FLIP_B };

/* a b, where `flips` says which are transposed first. */
ro_tensor *ro_emit_product(ro_backward *g, ro_tensor *a, ro_tensor *b, int32_t flips);

/* Puts the two axes of the matrices in an order, which is [0, 1] or [1, 0]. */
ro_tensor *ro_emit_turned(ro_backward *g, ro_tensor *x, ro_tensor *order);
ro_tensor *ro_emit_transposed(ro_backward *g, ro_tensor *x);

/* The mean of x and its transpose. */
ro_tensor *ro_emit_symmetric(ro_backward *g, ro_tensor *x);

/* Keeps so many diagonals below the main one and above it, or for -1 all of them. */
ro_tensor *ro_emit_band(ro_backward *g, ro_tensor *x, int64_t below, int64_t above);

#endif
