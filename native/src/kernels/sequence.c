#include "kernels/sequence.h"

#include "core/pool.h"
#include "kernels/loop.h"

typedef struct sequence {
    void *elements;
    const void *start, *step;
} sequence;

#define RO_TEMPLATE "kernels/sequence.inc"
#include "kernels/each_number.inc"

void ro_fill_sequence(ro_tensor *tensor, const void *start, const void *step, int32_t threads) {
    static ro_task *const by_dtype[RO_DTYPE_LIMIT] = {RO_EACH_NUMBER(count)};
    sequence job = {tensor->data, start, step};

    ro_parallel_for(threads, tensor->size, ro_grain(ro_sizeof(tensor->dtype)),
                    by_dtype[tensor->dtype], &job);
}
