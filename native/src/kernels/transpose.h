/* Transposing a small matrix in vector registers. */
#ifndef RO_KERNELS_TRANSPOSE_H
#define RO_KERNELS_TRANSPOSE_H

#include "kernels/isa.h"

/* Sets to[row][column] to from[column][row]. The steps between rows are in bytes. */
typedef void ro_transpose_loop(char *to, int64_t to_step, const char *from, int64_t from_step,
                               int64_t rows, int64_t columns);

/* Both sides of the matrix must be multiples of `side`. */
typedef struct ro_transposer {
    ro_transpose_loop *loop;
    int64_t side;
} ro_transposer;

/* For elements of 1, 2, 4 and 8 bytes. */
typedef struct ro_transposers {
    ro_transposer by_log_size[4];
} ro_transposers;

RO_DECLARE_HOT(ro_transposers, ro_transposers);

#endif
