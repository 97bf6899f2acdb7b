#include "kernels/pack.h"

#include <string.h>

#include "kernels/walk.h"

/* Stores whole vectors, which spill into the next row or the slack. */
RO_INLINE void repeat_along_rows(char *to, const char *from, int64_t size, int64_t rows,
                                 int64_t row_step, int64_t columns) {
    typedef uint64_t vector __attribute__((vector_size(16), aligned(1)));
    const uint64_t every_place = UINT64_MAX / (UINT64_MAX >> (64 - 8 * size));

    for (int64_t row = 0; row < rows; row++, to += columns * size, from += row_step) {
        uint64_t element = size == 1   ? *(const uint8_t *)from
                           : size == 2 ? *(const uint16_t *)from
                           : size == 4 ? *(const uint32_t *)from
                                       : *(const uint64_t *)from;
        vector repeated = {element * every_place, element * every_place};
        int64_t done = 0;

        do {
            *(vector *)(to + done) = repeated;
            *(vector *)(to + done + sizeof repeated) = repeated;
        } while ((done += RO_PACK_SLACK) < columns * size);
    }
}

void ro_pack_rows(ro_pack *pack, const char *from, int64_t size, int64_t rows, int64_t row_step,
                  int64_t columns, int64_t column_step) {
    char *to = pack->bytes;

    if (column_step == 0) {
        switch (size) {
        case 1: repeat_along_rows(to, from, 1, rows, row_step, columns); break;
        case 2: repeat_along_rows(to, from, 2, rows, row_step, columns); break;
        case 4: repeat_along_rows(to, from, 4, rows, row_step, columns); break;
        default: repeat_along_rows(to, from, 8, rows, row_step, columns); break;
        }
        return;
    }

    /* Each copy goes along the longer side. */
    ro_loop *copy = ro_copy_loop(ro_signed_of_size(size));
    if (rows > columns) {
        for (int64_t i = 0; i < columns; i++)
            copy((char *[]){to + i * size, (char *)from + i * column_step},
                 (int64_t[]){columns * size, row_step}, rows);
    } else {
        for (int64_t i = 0; i < rows; i++)
            copy((char *[]){to + i * columns * size, (char *)from + i * row_step},
                 (int64_t[]){size, column_step}, columns);
    }
}

void ro_run_packed(ro_loop *loop, const int64_t *sizes, int32_t num_operands, char *const *data,
                   const int64_t *steps, int64_t count) {
    ro_pack packs[RO_MAX_OPERANDS];
    ro_loop *copy_out = ro_copy_loop(ro_signed_of_size(sizes[0]));
    int64_t widest = 1;

    for (int32_t i = 0; i < num_operands; i++)
        widest = ro_max(widest, sizes[i]);

    for (int64_t done = 0, length; done < count; done += length) {
        char *packed[RO_MAX_OPERANDS] = {0};
        length = ro_min(RO_PACK_BYTES / widest, count - done);

        for (int32_t i = 0; i < num_operands; i++) {
            char *first = data[i] + done * steps[i];
            packed[i] = steps[i] == sizes[i] ? first : packs[i].bytes;

            /* A repeated element is still there from the first round. */
            if (i > 0 && steps[i] != sizes[i] && (steps[i] != 0 || done == 0))
                ro_pack_rows(&packs[i], first, sizes[i], 1, 0, length, steps[i]);
        }

        loop(packed, sizes, length);
        if (steps[0] != sizes[0])
            copy_out((char *[]){data[0] + done * steps[0], packs[0].bytes},
                     (int64_t[]){steps[0], sizes[0]}, length);
    }
}
