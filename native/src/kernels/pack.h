/* Packing: strided or repeated elements go through small buffers, so that loops see long runs. */
#ifndef RO_KERNELS_PACK_H
#define RO_KERNELS_PACK_H

#include "kernels/loop.h"

enum { RO_MAX_OPERANDS = 4, RO_PACK_BYTES = 4096, RO_PACK_SLACK = 32 };

typedef struct ro_pack {
    _Alignas(64) char bytes[RO_PACK_BYTES + RO_PACK_SLACK];
} ro_pack;

/* Copies a matrix, which must fit, row after row. The size and the steps are in bytes. */
void ro_pack_rows(ro_pack *pack, const char *from, int64_t size, int64_t rows, int64_t row_step,
                  int64_t columns, int64_t column_step);

/* Runs a loop on contiguous copies of those operands whose step is not their element's size. */
void ro_run_packed(ro_loop *loop, const int64_t *sizes, int32_t num_operands, char *const *data,
                   const int64_t *steps, int64_t count);

/*
 * Lets a loop have code for contiguous operands alone. If some are not, this does the work, by
 * calling `loop` again on packed ones, and gives true.
 */
RO_INLINE bool ro_repacked(ro_loop *loop, const int64_t *sizes, int32_t num_operands,
                           char *const *data, const int64_t *steps, int64_t count) {
    bool contiguous = true;

    for (int32_t i = 0; i < num_operands; i++)
        contiguous &= steps[i] == sizes[i];
    if (contiguous || count <= 1)
        return false;

    ro_run_packed(loop, sizes, num_operands, data, steps, count);
    return true;
}

#endif
