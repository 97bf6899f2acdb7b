/* All of our own memory comes from here. A test links its own version, in which requests fail. */
#include "base.h"

void *tf_calloc(size_t count, size_t item_bytes) {
    return calloc(count, item_bytes);
}

void *tf_realloc(void *block, size_t bytes) {
    return realloc(block, bytes);
}

void tf_free(void *block) {
    free(block);
}
