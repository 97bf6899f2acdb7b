#include "kernels/sort.h"

#include <stdatomic.h>

#include "core/memory.h"
#include "core/pool.h"
#include "kernels/convert.h"
#include "kernels/hot/sort.h"

typedef struct sort_job {
    ro_tensor *output;
    const ro_tensor *input;
    int64_t length;
    bool descending;
    atomic_bool lacks_memory;
} sort_job;

static void sort_rows(void *argument, int64_t begin, int64_t end) {
    static const ro_sorters *const by_isa[RO_ISA_COUNT] = RO_EACH_ISA(ro_sorters);
    sort_job *job = argument;
    ro_dtype dtype = job->input->dtype;
    const ro_sorters *sorters = by_isa[ro_active_isa];
    ro_sort_loop *loop = ro_sizeof(dtype) == 4 ? sorters->of_4_bytes : sorters->of_8_bytes;

    int64_t row_bytes = job->length * ro_sizeof(dtype);
    ro_sort_scratch *scratch = ro_buffer_alloc(sizeof *scratch + row_bytes);
    if (!scratch) {
        atomic_store(&job->lacks_memory, true);
        return;
    }

    for (int64_t at = begin * row_bytes; at < end * row_bytes; at += row_bytes)
        loop((char *)job->output->data + at, (const char *)job->input->data + at, job->length,
             dtype, job->descending, scratch);
    ro_buffer_free(scratch, sizeof *scratch + row_bytes);
}

static ro_status sort_wide(ro_tensor *output, const ro_tensor *input, bool descending,
                           int32_t threads) {
    int64_t length = input->shape.dims[input->shape.rank - 1];
    sort_job job = {output, input, length, descending, false};

    ro_parallel_for(threads, input->size / length, ro_grain(64 * length), sort_rows, &job);
    if (atomic_load(&job.lacks_memory))
        return ro_fail(RO_RESOURCE_EXHAUSTED, "out of memory for sorting %" PRId64 " elements",
                       length);
    return RO_OK;
}

ro_status ro_sort(ro_tensor *output, const ro_tensor *input, bool descending, int32_t threads) {
    ro_dtype dtype = input->dtype;
    if (ro_sizeof(dtype) < 4)
        dtype = ro_dtype_in(dtype, RO_FLOATS) ? RO_FLOAT32 : RO_INT32;

    ro_tensor *wide = ro_converted(input, dtype, threads);
    ro_tensor *result = wide ? ro_stand_in(output, dtype) : NULL;
    ro_status status = result ? sort_wide(result, wide, descending, threads) : ro_failure();

    ro_unref(wide);
    return ro_hand_back(status, output, result, threads);
}
