/*
 * An *epilogue* is elementwise work on the result of a product, such as a bias and an activation.
 * A kernel that takes one runs it on each block that it finishes, while that is still in cache.
 */
#ifndef RO_KERNELS_EPILOGUE_H
#define RO_KERNELS_EPILOGUE_H

#include "core/tensor.h"

/* About the size of a block that is worth a call, and is still in the first cache. */
enum { RO_EPILOGUE_BYTES = 24 << 10 };

typedef struct ro_epilogue {
    const ro_tensor *result;
    bool is_taken; /* If not, whoever offered it runs it after the kernel. */

    /* Does `rows` runs of `columns` elements, which start `pitch` elements apart. */
    void (*run)(const struct ro_epilogue *self, const char *first, int64_t rows, int64_t columns,
                int64_t pitch);
} ro_epilogue;

/* Gives an offered epilogue if `filled` is its result and no stand-in, or else NULL. */
static inline const ro_epilogue *ro_take_epilogue(ro_epilogue *offered, const ro_tensor *filled) {
    if (!offered || offered->result->data != filled->data)
        return NULL;

    offered->is_taken = true;
    return offered;
}

#endif
