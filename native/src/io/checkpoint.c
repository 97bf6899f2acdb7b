/* Listing, reading and restoring a checkpoint of any format. */
#include "io/checkpoint.h"

#include <stdio.h>

#include "core/memory.h"
#include "io/parts.h"
#include "io/tensor_proto.h"

static void destroy_checkpoint(void *object) {
    ro_checkpoint *checkpoint = object;

    for (int64_t i = 0; i < checkpoint->by_name.capacity; i++) {
        ro_record *record = checkpoint->by_name.entries[i].value;
        ro_free(record ? record->boxes.data : NULL);
        ro_unref(record ? record->value : NULL);
        ro_free(record);
    }
    for (int32_t i = 0; checkpoint->shards && i < checkpoint->num_shards; i++)
        ro_source_close(&checkpoint->shards[i]);

    ro_table_clear(&checkpoint->by_name);
    ro_free(checkpoint->listing);
    ro_free(checkpoint->shards);
    ro_arena_free(checkpoint->memory);
    ro_free(checkpoint->path);
    ro_free(checkpoint);
}

static const ro_class checkpoint_class = {.name = "a checkpoint", .destroy = destroy_checkpoint};

ro_checkpoint *ro_checkpoint_new(int32_t format, const char *path) {
    ro_checkpoint *checkpoint = ro_object_new(&checkpoint_class, sizeof *checkpoint);
    if (!checkpoint)
        return NULL;

    checkpoint->format = format;
    checkpoint->path = ro_copy_text(path, strlen(path));
    if (checkpoint->path)
        return checkpoint;

    ro_unref(checkpoint);
    return NULL;
}

/* ---- Records -------------------------------------------------------------------------------- */

ro_status ro_add_record(ro_checkpoint *checkpoint, ro_bytes name, ro_shape shape, bool is_listed,
                        ro_record **record) {
    if (is_listed && memchr(name.data, '\0', name.size))
        return ro_corrupt("its name holds a NUL character");
    if (ro_table_get(&checkpoint->by_name, name.data, name.size))
        return ro_corrupt("it comes twice");
    if (!ro_shape_known(shape))
        return ro_corrupt("its shape is %s", ro_shape_text(shape));

    RO_TRY(ro_shape_check(shape));
    RO_TRY(ro_table_reserve(&checkpoint->by_name, 1));
    RO_TRY(ro_reserve(&checkpoint->listing, &checkpoint->capacity, checkpoint->count + 1LL,
                      sizeof(ro_record *)));

    size_t dims_bytes = shape.rank * sizeof(int64_t);
    ro_record *added = ro_calloc(1, sizeof *added + dims_bytes + name.size + 1);
    if (!added)
        return RO_RESOURCE_EXHAUSTED;

    char *tail = (char *)(added + 1);
    added->shape = (ro_shape){shape.rank, memcpy(tail, shape.dims, dims_bytes)};
    added->name = (ro_bytes){memcpy(tail + dims_bytes, name.data, name.size), name.size};
    added->index = is_listed ? checkpoint->count++ : -1;
    if (is_listed)
        checkpoint->listing[added->index] = added;

    *record = added;
    return ro_table_put(&checkpoint->by_name, added->name.data, name.size, added);
}

void ro_set_data_type(ro_record *record, uint64_t data_type) {
    if (ro_dtype_in((int64_t)data_type, RO_DATA))
        record->dtype = (ro_dtype)data_type;
    (void)snprintf(record->dtype_name, sizeof record->dtype_name, "%s",
                   ro_data_type_name(data_type));
}

ro_status ro_check_record_size(const ro_record *record) {
    if (!ro_dtype_in(record->dtype, RO_PLAIN))
        return RO_OK;

    int64_t needed = ro_shape_size(record->shape) * ro_sizeof(record->dtype);
    if (record->size != needed)
        return ro_corrupt("%s elements of shape %s take %" PRId64 " bytes, but it has %" PRId64,
                          record->dtype_name, ro_shape_text(record->shape), needed, record->size);
    return RO_OK;
}

ro_status ro_check_crc(const ro_record *record, uint32_t crc) {
    if (record->has_crc && crc != record->crc)
        return ro_corrupt("its data is corrupt: the checksum is %08x, but %08x was stored", crc,
                          record->crc);
    return RO_OK;
}

/* ---- Listing -------------------------------------------------------------------------------- */

int32_t ro_checkpoint_format(const ro_checkpoint *checkpoint) {
    return ro_expect(checkpoint, &checkpoint_class, "checkpoint") ? -1 : checkpoint->format;
}

int32_t ro_checkpoint_count(const ro_checkpoint *checkpoint) {
    return ro_expect(checkpoint, &checkpoint_class, "checkpoint") ? -1 : checkpoint->count;
}

const char *ro_checkpoint_name(const ro_checkpoint *checkpoint, int32_t index) {
    if (ro_expect(checkpoint, &checkpoint_class, "checkpoint"))
        return NULL;
    if (index >= 0 && index < checkpoint->count)
        return (const char *)checkpoint->listing[index]->name.data;

    ro_error_format(RO_OUT_OF_RANGE, "'%s' has %d tensors, and no tensor %d", checkpoint->path,
                    checkpoint->count, index);
    return NULL;
}

ro_status ro_find_record(const ro_checkpoint *checkpoint, const char *name,
                         const ro_record **record) {
    RO_TRY(ro_expect(checkpoint, &checkpoint_class, "checkpoint"));
    if (!name)
        return ro_invalid("the name is NULL");

    *record = ro_table_get(&checkpoint->by_name, name, strlen(name));
    if (!*record)
        return ro_fail(RO_NOT_FOUND, "'%s' has no tensor named '%s'", checkpoint->path, name);
    return RO_OK;
}

const char *ro_checkpoint_dtype(const ro_checkpoint *checkpoint, const char *name) {
    const ro_record *record;
    return ro_find_record(checkpoint, name, &record) ? NULL : record->dtype_name;
}

ro_status ro_checkpoint_shape(const ro_checkpoint *checkpoint, const char *name, int64_t *dims,
                              int32_t *rank) {
    const ro_record *record;
    RO_TRY(ro_find_record(checkpoint, name, &record));
    if (!dims || !rank)
        return ro_invalid("dims and rank must not be NULL");

    *rank = record->shape.rank;
    memcpy(dims, record->shape.dims, *rank * sizeof *dims);
    return RO_OK;
}

/* ---- Reading -------------------------------------------------------------------------------- */

ro_status ro_read_record(const ro_checkpoint *checkpoint, const ro_record *record, int32_t threads,
                         ro_tensor **tensor) {
    if (checkpoint->format == RO_STORE)
        return (*tensor = ro_tensor_clone(record->value, threads)) ? RO_OK : ro_failure();
    if (checkpoint->format == RO_V1_CHECKPOINT)
        return ro_v1_read(record, tensor);
    if (checkpoint->format == RO_TENSOR_BUNDLE)
        RO_TRY(ro_bundle_check_place(checkpoint, record));
    if (record->dtype == RO_STRING)
        return ro_bundle_read_strings(checkpoint, record, tensor);
    if (!(*tensor = ro_tensor_alloc(record->dtype, record->shape)))
        return ro_failure();

    const ro_source *shard = &checkpoint->shards[record->shard];
    uint32_t crc = 0;
    RO_TRY(ro_source_read(shard, record->offset, (*tensor)->data, record->size,
                          record->has_crc ? &crc : NULL, threads));
    if (ro_check_crc(record, crc) == RO_OK)
        return RO_OK;

    ro_explain_foreign(shard, RO_CHECKPOINT_FILE);
    return ro_failure();
}

ro_tensor *ro_read_box(const ro_checkpoint *checkpoint, const ro_record *record, const ro_box *box,
                       int32_t threads) {
    ro_tensor *tensor = NULL;
    ro_status status;

    if (record->dtype == RO_NO_DTYPE)
        status = ro_fail(RO_UNIMPLEMENTED, "its dtype %s is not supported", record->dtype_name);
    else if (box || record->is_partitioned)
        status = ro_assemble(checkpoint, record, box, threads, &tensor);
    else
        status = ro_read_record(checkpoint, record, threads, &tensor);

    if (status) {
        ro_unref(tensor);
        ro_error_prepend("cannot read '%s' from '%s': ", (const char *)record->name.data,
                         checkpoint->path);
        return NULL;
    }

    ro_normalize_bools(tensor);
    return tensor;
}

ro_tensor *ro_checkpoint_read(ro_context *context, const ro_checkpoint *checkpoint,
                              const char *name) {
    int32_t threads = ro_context_threads(context);
    const ro_record *record;

    if (threads < 0 || ro_find_record(checkpoint, name, &record))
        return NULL;
    return ro_read_box(checkpoint, record, NULL, threads);
}
