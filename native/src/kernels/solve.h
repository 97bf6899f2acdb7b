/*
 * Factoring square matrices, and solving with them. Each function works in place on the matrices in
 * the last two dimensions of a float32 or float64 tensor, and shares the batch among threads.
 */
#ifndef RO_KERNELS_SOLVE_H
#define RO_KERNELS_SOLVE_H

#include "core/tensor.h"

/* Reads the lower triangles. That of a matrix that is not positive definite becomes NaN. */
void ro_cholesky(ro_tensor *matrices, int32_t threads);

/* Replaces right-hand sides by solutions. The triangles' batch is broadcast to theirs. */
void ro_solve_triangular(const ro_tensor *triangles, bool is_lower, bool transposes,
                         ro_tensor *sides, int32_t threads);

/*
 * Gaussian elimination with partial pivoting. It leaves the pivots on each diagonal, signed so that
 * their product is the determinant. Right-hand sides, unless NULL, are replaced by solutions.
 */
void ro_eliminate(ro_tensor *matrices, bool transposes, ro_tensor *sides, int32_t threads);

#endif
