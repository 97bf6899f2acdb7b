#include "samples.h"

#include "core/memory.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    if (seed % 64 != 0)
        return LLVMFuzzerMutate(data, size, most);

    ro_writer sample = {0};
    begin_input((const uint8_t *)&seed, sizeof seed);
    write_sample(&sample);

    size = (size_t)sample.size < most ? (size_t)sample.size : most;
    memcpy(data, ro_written(&sample).data, size);
    ro_free(sample.data);
    end_input();
    return size;
}

/* The linker puts this in the place of ro_crc32c, or no changed file would pass its checksums. */
uint32_t __wrap_ro_crc32c(uint32_t crc, const void *data, int64_t size);

uint32_t __wrap_ro_crc32c(uint32_t crc, const void *data, int64_t size) {
    for (int64_t i = 0; i < size; i++)
        (void)((const volatile uint8_t *)data)[i]; /* The sanitizer still checks the range. */
    return crc;
}

static void read_entry(ro_checkpoint *checkpoint, const char *name) {
    int64_t dims[RO_MAX_RANK];
    int32_t rank;

    EXPECT(ro_checkpoint_dtype(checkpoint, name) != NULL);
    EXPECT(ro_checkpoint_shape(checkpoint, name, dims, &rank) == RO_OK);

    ro_tensor *value = keep(ro_checkpoint_read(context, checkpoint, name)), *names, *links;
    trace("%s: %s", name, value ? "read" : ro_error_message());
    if (!value)
        return;

    EXPECT(ro_tensor_rank(value) == rank);
    EXPECT(rank == 0 || memcmp(ro_tensor_dims(value), dims, rank * sizeof *dims) == 0);
    for (int64_t i = 0; ro_tensor_dtype(value) == RO_BOOL && i < ro_tensor_size(value); i++)
        EXPECT(((const uint8_t *)ro_tensor_data(value))[i] <= 1);

    if (ro_object_graph_decode(value, &names, &links) == RO_OK) {
        keep(names);
        keep(links);
    }

    ro_tensor *variable = keep(ro_variable_new(context, ro_tensor_dtype(value), NULL));
    ro_checkpoint_restore(context, checkpoint, &name, &variable, 1, 1);
}

void read_checkpoint(ro_checkpoint *checkpoint) {
    if (!keep(checkpoint))
        trace("refused: %s", ro_error_message());

    for (int32_t i = 0; i < ro_checkpoint_count(checkpoint); i++)
        read_entry(checkpoint, ro_checkpoint_name(checkpoint, i));
}
