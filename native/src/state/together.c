/* Reading or assigning many resources at one moment. */
#include "core/memory.h"
#include "state/private.h"
#include "state/transaction.h"
#include "state/variable.h"

static ro_status take_values(const ro_access *access, ro_tensor *const *tensors, int32_t count,
                             ro_tensor **values, int32_t *empty) {
    for (int32_t i = 0, next = 0; i < count; i++) {
        if (tensors[i]->dtype == RO_RESOURCE && !ro_read(access, next++)) {
            *empty = i;
            return ro_refuse_cleared(access->resources[next - 1], RO_FAILED_PRECONDITION);
        }
    }
    for (int32_t i = 0, next = 0; i < count; i++)
        values[i] = ro_ref(tensors[i]->dtype == RO_RESOURCE ? ro_read(access, next++) : tensors[i]);
    return RO_OK;
}

ro_status ro_read_together(ro_tensor *const *tensors, int32_t count, ro_tensor **values,
                           int32_t *empty) {
    ro_tensor **handles = ro_calloc(count, sizeof(ro_tensor *));
    int32_t num_handles = 0;
    ro_access access;

    *empty = -1;
    if (!handles)
        return ro_failure();

    for (int32_t i = 0; i < count; i++) {
        if (tensors[i]->dtype == RO_RESOURCE)
            handles[num_handles++] = tensors[i];
    }
    ro_status status = ro_begin(&access, handles, num_handles, NULL, RO_MAY_BE_EMPTY, NULL);
    ro_free(handles);
    return status ? status : ro_end(&access, take_values(&access, tensors, count, values, empty));
}

ro_status ro_snapshot(ro_tensor *const *handles, int32_t count, ro_tensor **values) {
    ro_access access;
    int32_t taken = 0;

    RO_TRY(ro_check_handles(handles, count));
    RO_TRY(ro_expect_array(values, count, "values"));
    RO_TRY(ro_begin(&access, handles, count, &ro_variable_kind, RO_READS, NULL));

    for (; taken < count; taken++) {
        const ro_tensor *value = ro_read(&access, taken);
        if (!(values[taken] = ro_tensor_view(value, value->shape)))
            break;
    }

    ro_status status = ro_end(&access, taken == count ? RO_OK : ro_failure());
    while (status != RO_OK && taken > 0) {
        ro_unref(values[--taken]);
        values[taken] = NULL;
    }
    return status;
}

static ro_status assign_each(ro_access *access, ro_tensor **values, bool validate_shape) {
    for (int32_t i = 0; i < access->count; i++) {
        const ro_tensor *current = ro_read(access, i);
        bool is_tensor = !ro_kind_of(access->resources[i])->restore;

        if (validate_shape && is_tensor && current &&
            !ro_shape_equal(current->shape, values[i]->shape))
            return ro_invalid("a value's shape is %s, but the variable's is %s",
                              ro_shape_text(values[i]->shape), ro_shape_text(current->shape));
        if (!ro_is_as_made(access->resources[i]))
            RO_TRY(ro_assign(access, i, &values[i], 1));
    }

    /* These cannot be undone, so they come after all that can fail. */
    for (int32_t i = 0; i < access->count; i++) {
        if (ro_is_as_made(access->resources[i]))
            RO_TRY(ro_assign_first(access, i, &values[i]));
    }
    return RO_OK;
}

ro_status ro_assign_together(ro_tensor *const *handles, ro_tensor **values, int32_t count,
                             bool validate_shape) {
    ro_access access;

    RO_TRY(ro_begin(&access, handles, count, NULL, RO_WRITES | RO_UNDOES | RO_MAY_BE_EMPTY, NULL));
    return ro_end(&access, assign_each(&access, values, validate_shape));
}
