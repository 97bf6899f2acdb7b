/* Python loads this, and hands it one of its own variables. */
#include <rawops.h>

ro_status add_ten(ro_tensor *variable) {
    ro_context *context = ro_context_new();
    ro_tensor *ten = ro_tensor_from_int(ro_variable_dtype(variable), 10);
    ro_status status = ro_variable_update(context, variable, RO_UPDATE_ADD, ten);

    ro_release(ten);
    ro_release(context);
    return status;
}
