/* Saving: checking the names and taking the snapshots, before a format writes them. */
#include "core/memory.h"
#include "io/checkpoint.h"
#include "io/json.h"
#include "state/transaction.h"
#include "state/variable.h"

static ro_status check_name(ro_table *seen, const char *name) {
    if (!name || !*name)
        return ro_invalid("a name is empty");
    if (!ro_is_utf8(ro_bytes_of(name)))
        return ro_invalid("the name '%s' is not UTF-8", name);
    if (ro_table_get(seen, name, strlen(name)))
        return ro_invalid("the name '%s' comes twice", name);
    return ro_table_put(seen, name, strlen(name), seen);
}

static ro_status check_value(const ro_tensor *value, uint32_t allowed_dtypes) {
    ro_dtype dtype;
    RO_TRY(ro_expect_tensor(value, "value"));

    if (value->dtype != RO_RESOURCE)
        dtype = value->dtype;
    else if (!(dtype = ro_variable_dtype(value)))
        return ro_failure();

    if (!ro_dtype_in(dtype, allowed_dtypes))
        return ro_invalid("this format cannot hold %s", ro_dtype_name(dtype));
    return RO_OK;
}

/* The variables are read at one moment. */
static ro_status take_values(ro_saving *saving, ro_tensor *const *values) {
    ro_tensor **taken = ro_calloc(saving->count, sizeof(ro_tensor *));
    int32_t failed;
    if (!taken)
        return ro_failure();

    ro_status status = ro_read_together(values, saving->count, taken, &failed);
    for (int32_t i = 0; i < saving->count; i++)
        saving->items[i].value = taken[i];
    ro_free(taken);
    return status && failed >= 0 ? ro_error_prepend("'%s': ", saving->items[failed].name) : status;
}

static ro_status save(ro_saving *saving, ro_table *seen, bool is_bundle, const char *const *names,
                      ro_tensor *const *values) {
    uint32_t allowed_dtypes = is_bundle ? RO_PLAIN | 1 << RO_STRING : RO_PLAIN;

    for (int32_t i = 0; i < saving->count; i++) {
        RO_TRY(check_name(seen, names[i]));

        saving->items[i].name = names[i];
        if (check_value(values[i], allowed_dtypes))
            return ro_error_prepend("'%s': ", names[i]);
    }
    RO_TRY(take_values(saving, values));
    return is_bundle ? ro_bundle_save(saving) : ro_safetensors_save(saving);
}

ro_status ro_save(ro_context *context, const char *path, int32_t how, const char *const *names,
                  ro_tensor *const *values, int32_t count) {
    ro_saving saving = {
        .path = path,
        .count = count,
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

    saving.items = ro_calloc(count, sizeof(ro_item));
    if (!saving.items)
        return RO_RESOURCE_EXHAUSTED;

    ro_table seen = {0};
    ro_status status = save(&saving, &seen, format == RO_TENSOR_BUNDLE, names, values);

    for (int32_t i = 0; i < count; i++)
        ro_unref(saving.items[i].value);
    ro_free(saving.items);
    ro_table_clear(&seen);
    return status ? ro_error_prepend("cannot save '%s': ", path) : RO_OK;
}
