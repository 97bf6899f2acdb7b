/* What a keyed variable was made with, for a host that has only its handle. */
#include "state/keyed/block.h"

static ro_status describe(const ro_tensor *value, int64_t *numbers, ro_tensor **start) {
    const ro_keyed_settings *settings = ro_keyed_settings_of(value);
    const ro_keyed table = ro_keyed_view(value);
    const int64_t found[] = {settings->key_dtype, settings->max_rows, settings->min_count,
                             settings->distribution + 1, (int64_t)settings->seed};

    ro_tensor *initial = ro_tensor_from_data(settings->dtype, settings->row.dims,
                                             settings->row.rank, table.initial, table.row_bytes);
    ro_tensor *scale = initial ? ro_tensor_from_data(settings->dtype, NULL, 0, &settings->scale,
                                                     ro_sizeof(settings->dtype))
                               : NULL;
    if (!scale) {
        ro_unref(initial);
        return ro_failure();
    }

    memcpy(numbers, found, sizeof found);
    start[0] = initial;
    start[1] = scale;
    return RO_OK;
}

ro_status ro_keyed_variable_options(ro_tensor *handle, int64_t *numbers, ro_tensor **start) {
    ro_access access;

    RO_TRY(ro_expect_tensor(handle, "handle"));
    if (!numbers || !start)
        return ro_invalid("numbers and start must not be NULL");

    RO_TRY(ro_begin(&access, &handle, 1, &ro_keyed_kind, RO_READS, NULL));
    return ro_end(&access, describe(ro_read(&access, 0), numbers, start));
}
