/* Copying short items of any one size, without a call for each. */
#ifndef RO_KERNELS_ITEMS_H
#define RO_KERNELS_ITEMS_H

#include <string.h>

#include "core/status.h"

/* Moves an item as one word of `word` bytes, or as two that overlap. */
RO_INLINE void ro_copy_item(int64_t word, int64_t bytes, char *to, const char *from) {
    memcpy(to, from, word);
    if (bytes > word)
        memcpy(to + bytes - word, from + bytes - word, word);
}

typedef void ro_item_loop(int64_t word, int64_t bytes, const void *argument);

/* Runs an inline loop with the word that suits `bytes`, which is a constant unless it is long. */
RO_INLINE void ro_with_word_for(int64_t bytes, ro_item_loop *loop, const void *argument) {
    if (bytes == 4)
        loop(4, 4, argument);
    else if (bytes == 8)
        loop(8, 8, argument);
    else if (bytes == 1)
        loop(1, 1, argument);
    else if (bytes > 128)
        loop(bytes, bytes, argument);
    else if (bytes > 64)
        loop(64, bytes, argument);
    else if (bytes > 32)
        loop(32, bytes, argument);
    else if (bytes >= 16)
        loop(16, bytes, argument);
    else if (bytes > 8)
        loop(8, bytes, argument);
    else if (bytes > 4)
        loop(4, bytes, argument);
    else
        loop(2, bytes, argument);
}

#endif
