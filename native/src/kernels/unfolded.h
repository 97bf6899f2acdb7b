/*
 * The *unfolded* image, also known as im2col, has a row for each output position, which holds the
 * channels of one group under each tap. It never exists as a whole. A row is made of *runs* that
 * are contiguous in the image, so the product reads those where they lie, and copies only one that
 * crosses an edge. For its transpose, each thread gathers a strip into its cache.
 */
#ifndef RO_KERNELS_UNFOLDED_H
#define RO_KERNELS_UNFOLDED_H

#include "kernels/convolution.h"

/* The unfolded x times the filter, for each group. */
ro_status ro_multiply_unfolded(const ro_convolution *conv, ro_tensor *y, const ro_tensor *x,
                               const ro_tensor *filter);

/* Its transpose times dy. Each row of the matrix `sums` gets an equal part of the positions. */
ro_status ro_multiply_unfolded_transpose(const ro_convolution *conv, ro_tensor *sums,
                                         const ro_tensor *x, const ro_tensor *dy);

#endif
