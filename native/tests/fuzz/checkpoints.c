#include "checkpoints.h"

#include <errno.h>

#include "io/checkpoint.h"

/* The linker puts this in the place of ro_crc32c, or no changed file would pass its checksums. */
uint32_t __wrap_ro_crc32c(uint32_t crc, const void *data, int64_t size);

uint32_t __wrap_ro_crc32c(uint32_t crc, const void *data, int64_t size) {
    for (int64_t i = 0; i < size; i++)
        (void)((const volatile uint8_t *)data)[i]; /* The sanitizer still checks the range. */
    return crc;
}

bool may_write_files;

/* Ops that save are drawn like any others, with any paths. They must not change the disk. */
ro_os_error __real_ro_file_open(const char *path, ro_open_mode mode, int *descriptor);
ro_os_error __wrap_ro_file_open(const char *path, ro_open_mode mode, int *descriptor);
ro_os_error __wrap_ro_path_make_folder(const char *path);

ro_os_error __wrap_ro_file_open(const char *path, ro_open_mode mode, int *descriptor) {
    *descriptor = -1;
    return mode == RO_OPEN_READ || may_write_files ? __real_ro_file_open(path, mode, descriptor)
                                                   : EROFS;
}

ro_os_error __wrap_ro_path_make_folder(const char *path) {
    (void)path;
    return EROFS;
}

void read_object_graph(const ro_tensor *graph) {
    ro_tensor *names, *links;

    if (ro_object_graph_decode(graph, &names, &links) == RO_OK)
        EXPECT(3 * ro_tensor_size(keep(names)) == ro_tensor_size(keep(links)));
}

static void read_entry(ro_checkpoint *checkpoint, const char *name) {
    int64_t dims[RO_MAX_RANK];
    int32_t rank;

    EXPECT(ro_checkpoint_dtype(checkpoint, name) != NULL);
    EXPECT(ro_checkpoint_shape(checkpoint, name, dims, &rank) == RO_OK);

    ro_tensor *value = keep(ro_checkpoint_read(context, checkpoint, name));
    trace("%s: %s", name, value ? "read" : ro_error_message());
    if (!value)
        return;

    EXPECT(ro_tensor_rank(value) == rank);
    EXPECT(rank == 0 || memcmp(ro_tensor_dims(value), dims, rank * sizeof *dims) == 0);
    for (int64_t i = 0; ro_tensor_dtype(value) == RO_BOOL && i < ro_tensor_size(value); i++)
        EXPECT(((const uint8_t *)ro_tensor_data(value))[i] <= 1);

    read_object_graph(value);

    ro_tensor *variable = keep(ro_variable_new(context, ro_tensor_dtype(value), NULL));
    if (one_in(2))
        ro_variable_assign(context, variable, keep(ro_tensor_new(ro_tensor_dtype(value), NULL, 0)),
                           0);
    ro_checkpoint_restore(context, checkpoint, &name, &variable, 1, 1);
}

void read_checkpoint(int32_t format, ro_bytes file, ro_bytes data) {
    seed_choices(file.size);
    if (one_in(16))
        fail_allocation(1 + draw(32));

    ro_checkpoint *checkpoint = keep(ro_checkpoint_parse(format, file, data));
    if (!checkpoint)
        trace("refused: %s", ro_error_message());
    read_entries(checkpoint);
}

void read_entries(ro_checkpoint *checkpoint) {
    for (int32_t i = 0; i < ro_checkpoint_count(checkpoint); i++)
        read_entry(checkpoint, ro_checkpoint_name(checkpoint, i));
}
