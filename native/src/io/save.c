/* Saving: checking the names and taking the snapshots, before a format writes them. */
#include "core/memory.h"
#include "core/utf8.h"
#include "io/checkpoint.h"
#include "state/transaction.h"

char *ro_suffixed(const char *name, const char *suffix) {
    ro_writer joined = {0};

    ro_put_text(&joined, name);
    ro_put(&joined, suffix, (int64_t)strlen(suffix) + 1);
    if (joined.status == RO_OK)
        return (char *)joined.data;

    ro_free(joined.data);
    return NULL;
}

static ro_status check_given(const char *name, const ro_tensor *value) {
    ro_resource *resource;

    if (!name || !*name)
        return ro_invalid("a name is empty");
    if (!ro_is_utf8(ro_bytes_of(name)))
        return ro_invalid("the name '%s' is not UTF-8", name);
    if (ro_expect_tensor(value, "value") ||
        (value->dtype == RO_RESOURCE && ro_resource_from(value, NULL, &resource)))
        return ro_error_prepend("'%s': ", name);
    if (value->dtype == RO_RESOURCE && ro_kind_in(value)->num_saved == 0)
        return ro_invalid("'%s': a checkpoint cannot hold %s", name, ro_kind_in(value)->type.name);
    return RO_OK;
}

/* Adds what stands for a tensor, or for the value of a resource of some kind. */
static ro_status add_items(ro_saving *saving, const char *name, const ro_resource_kind *kind,
                           const ro_tensor *value) {
    ro_tensor *saved[RO_MOST_SAVED] = {kind ? NULL : ro_ref(value)};
    ro_status status = kind ? kind->save(value, saved) : RO_OK;

    for (int32_t i = 0; i < (kind ? kind->num_saved : 1); i++) {
        ro_item *item = &saving->items[saving->count++];

        item->value = saved[i];
        if (!(item->name = ro_suffixed(name, kind ? kind->suffixes[i] : "")))
            status = ro_failure();
    }
    return status;
}

ro_status ro_take_items(ro_saving *saving, const char *const *names, ro_tensor *const *values,
                        int32_t count) {
    saving->items = ro_calloc(count, RO_MOST_SAVED * sizeof(ro_item));
    ro_tensor **taken = saving->items ? ro_calloc(count, sizeof(ro_tensor *)) : NULL;
    int32_t empty;
    if (!taken)
        return ro_failure();

    ro_status status = ro_read_together(values, count, taken, &empty);
    if (empty >= 0)
        ro_error_prepend("'%s': ", names[empty]);

    for (int32_t i = 0; i < count; i++) {
        if (status == RO_OK)
            status = add_items(saving, names[i], ro_kind_in(values[i]), taken[i]);
        ro_unref(taken[i]);
    }
    ro_free(taken);
    return status;
}

void ro_drop_items(ro_saving *saving) {
    for (int32_t i = 0; i < saving->count; i++) {
        ro_free((char *)saving->items[i].name);
        ro_unref(saving->items[i].value);
    }
    ro_free(saving->items);
}

static ro_status check_item(const ro_item *item, ro_table *seen, uint32_t allowed_dtypes) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every item has a value.
    if (!ro_dtype_in(item->value->dtype, allowed_dtypes))
        return ro_invalid("'%s': this format cannot hold %s", item->name,
                          ro_dtype_name(item->value->dtype));
    if (ro_table_get(seen, item->name, strlen(item->name)))
        return ro_invalid("the name '%s' comes twice", item->name);
    return ro_table_put(seen, item->name, strlen(item->name), seen);
}

static ro_status save(ro_saving *saving, ro_table *seen, bool is_bundle, const char *const *names,
                      ro_tensor *const *values, int32_t count) {
    for (int32_t i = 0; i < count; i++)
        RO_TRY(check_given(names[i], values[i]));

    RO_TRY(ro_take_items(saving, names, values, count));
    for (int32_t i = 0; i < saving->count; i++)
        RO_TRY(check_item(&saving->items[i], seen, is_bundle ? RO_DATA : RO_PLAIN));
    return is_bundle ? ro_bundle_save(saving) : ro_safetensors_save(saving);
}

ro_status ro_save(ro_context *context, const char *path, int32_t how, const char *const *names,
                  ro_tensor *const *values, int32_t count) {
    ro_saving saving = {
        .path = path,
        .syncs = !(how & RO_SAVE_WITHOUT_SYNC),
        .sums = !(how & RO_SAVE_WITHOUT_CHECKSUMS),
    };
    int32_t format = how & ~(RO_SAVE_WITHOUT_SYNC | RO_SAVE_WITHOUT_CHECKSUMS);

    if (ro_context_threads(context) < 0)
        return ro_failure();
    if (!path || !*path)
        return ro_invalid("cannot save: the path is empty");
    if (count < 0 || (count > 0 && (!names || !values)))
        return ro_invalid("cannot save '%s': expected %d names and values", path, count);
    if (format != RO_SAFETENSORS && format != RO_TENSOR_BUNDLE)
        return ro_invalid("cannot save '%s': there is no format %d", path, format);
    if (format == RO_TENSOR_BUNDLE && !saving.sums)
        return ro_invalid("cannot save '%s': a tensor bundle must have checksums", path);

    ro_table seen = {0};
    ro_status status = save(&saving, &seen, format == RO_TENSOR_BUNDLE, names, values, count);

    ro_drop_items(&saving);
    ro_table_clear(&seen);
    return status ? ro_error_prepend("cannot save '%s': ", path) : RO_OK;
}
