/* A store, read as a checkpoint of one moment. */
#include "core/memory.h"
#include "core/text.h"
#include "io/checkpoint.h"
#include "io/fence.h"

static ro_status take_items(ro_saving *saving, ro_store *store, const ro_tensor *listed) {
    const char **names = ro_calloc(listed->size, sizeof(char *));
    ro_tensor **handles = ro_calloc(listed->size, sizeof(ro_tensor *));
    ro_status status = names && handles ? RO_OK : ro_failure();
    int32_t count = 0;

    for (int64_t i = 0; i < listed->size && status == RO_OK; i++) {
        names[count] = (const char *)ro_text_at(listed, i).data;

        if ((handles[count] = ro_store_variable(store, names[count], NULL)))
            count++;
        else if (ro_error_code() != RO_NOT_FOUND) /* Then another process has just removed it. */
            status = ro_failure();
    }
    if (status == RO_OK)
        status = ro_take_items(saving, names, handles, count);

    while (count > 0)
        ro_unref(handles[--count]);
    ro_free(names);
    ro_free(handles);
    return status;
}

static ro_status add_records(ro_checkpoint *checkpoint, const ro_saving *saving) {
    for (const ro_item *item = saving->items; item < saving->items + saving->count; item++) {
        ro_record *record;

        if (ro_add_record(checkpoint, ro_bytes_of(item->name), item->value->shape, true, &record))
            return ro_error_prepend("'%s': ", item->name);

        ro_set_data_type(record, item->value->dtype);
        record->value = ro_ref(item->value);
        record->size = ro_tensor_bytes(item->value);
        checkpoint->stored_bytes += record->size;
    }
    return RO_OK;
}

ro_checkpoint *ro_store_as_checkpoint(const char *folder) {
    ro_saving saving = {0};

    /* Even a reader writes to a store's folder, which a model that is loading may not. */
    ro_store *store = ro_may_write(folder) ? NULL : ro_store_open(folder, RO_STORE_READ_ONLY, -1);
    ro_tensor *names = store && !ro_store_verify(store) ? ro_store_names(store) : NULL;
    ro_checkpoint *checkpoint = names ? ro_checkpoint_new(RO_STORE, folder) : NULL;

    if (checkpoint && (take_items(&saving, store, names) || add_records(checkpoint, &saving))) {
        ro_unref(checkpoint);
        checkpoint = NULL;
    }

    ro_drop_items(&saving);
    ro_unref(names);
    if (store && checkpoint)
        ro_store_close(store);
    ro_unref(store);
    return checkpoint;
}
