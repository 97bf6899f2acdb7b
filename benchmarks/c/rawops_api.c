/* Updates through rawops.h. The driver checks the value, which shows any failure. */
#include <rawops.h>

#include "driver.h"

static ro_context *context;
static ro_tensor *variable, *one;

static void prepare(void) {
    context = ro_context_new();
    variable = ro_variable_new(context, RO_FLOAT32, NULL);
    one = ro_tensor_from_float(RO_FLOAT32, 1);
    ro_variable_assign(context, variable, ro_tensor_from_float(RO_FLOAT32, 0), 1);
}

static void update(void) {
    ro_variable_assign_add(context, variable, one);
}

/* By way of an op, so that the first result pays for the registry too. */
static float value(void) {
    double number = -1;
    ro_tensor_get_float(ro_operate(context, ro_call_new("Identity"), variable, NULL), 0, &number);
    return (float)number;
}
