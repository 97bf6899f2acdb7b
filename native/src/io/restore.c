/* Restoring: everything is checked and read before any resource changes. */
#include "core/memory.h"
#include "io/checkpoint.h"
#include "state/transaction.h"
#include "state/variable.h"

/* The kind of a resource that is stored as other tensors than its value, or NULL. */
static const ro_resource_kind *own_format(const ro_tensor *handle) {
    const ro_resource_kind *kind = ro_kind_in(handle);
    return kind && kind->restore ? kind : NULL;
}

static ro_status check_fit(const ro_record *record, const ro_tensor *handle, bool validate_shape) {
    ro_dims shape;
    RO_TRY(ro_variable_shape(handle, &shape));

    if (record->dtype != ro_variable_dtype(handle))
        return ro_invalid("it holds %s, but the variable holds %s", record->dtype_name,
                          ro_dtype_name(ro_variable_dtype(handle)));
    if (validate_shape && !ro_shape_compatible(ro_shape_of(&shape), record->shape))
        return ro_invalid("its shape is %s, but the variable's is %s", ro_shape_text(record->shape),
                          ro_shape_text(ro_shape_of(&shape)));
    return RO_OK;
}

static ro_tensor *rebuild(ro_context *context, const ro_checkpoint *checkpoint, const char *name,
                          ro_tensor *handle) {
    const ro_resource_kind *kind = own_format(handle);
    ro_tensor *saved[RO_MOST_SAVED] = {NULL}, *current = NULL, *value = NULL;
    bool has_all = true;

    for (int32_t i = 0; has_all && i < kind->num_saved; i++) {
        char *key = ro_suffixed(name, kind->suffixes[i]);
        has_all = key && (saved[i] = ro_checkpoint_read(context, checkpoint, key));
        ro_free(key);
    }

    if (has_all && (ro_read_together(&handle, 1, &current, &(int32_t){0}) ||
                    !(value = kind->restore(current, saved))))
        ro_error_prepend("cannot restore '%s' from '%s': ", name, checkpoint->path);

    for (int32_t i = 0; i < kind->num_saved; i++)
        ro_unref(saved[i]);
    ro_unref(current);
    return value;
}

static ro_tensor *read_value(ro_context *context, const ro_checkpoint *checkpoint, const char *name,
                             ro_tensor *handle) {
    return own_format(handle) ? rebuild(context, checkpoint, name, handle)
                              : ro_checkpoint_read(context, checkpoint, name);
}

ro_status ro_checkpoint_restore(ro_context *context, const ro_checkpoint *checkpoint,
                                const char *const *names, ro_tensor *const *variables,
                                int32_t count, int32_t validate_shape) {
    if (count < 0 || (count > 0 && (!names || !variables)))
        return ro_invalid("expected %d names and variables", count);

    for (int32_t i = 0; i < count; i++) {
        const ro_record *record;

        RO_TRY(ro_expect_tensor(variables[i], "variable"));
        if (names[i] && own_format(variables[i]))
            continue;

        RO_TRY(ro_find_record(checkpoint, names[i], &record));
        if (check_fit(record, variables[i], validate_shape))
            return ro_error_prepend("cannot restore '%s' from '%s': ", names[i], checkpoint->path);
    }

    ro_tensor **values = ro_calloc(count, sizeof(ro_tensor *));
    if (!values)
        return RO_RESOURCE_EXHAUSTED;

    int32_t read = 0;
    while (read < count &&
           (values[read] = read_value(context, checkpoint, names[read], variables[read])))
        read++;

    ro_status status =
        read == count ? ro_assign_together(variables, values, count, validate_shape) : ro_failure();
    for (int32_t i = 0; i < read; i++)
        ro_unref(values[i]);
    ro_free(values);
    return status;
}
