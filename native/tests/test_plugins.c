/* The example plugins, in a host that has no Python. */
#include "check.h"

static void test_loading(void) {
    const ro_op *op = NULL;
    int32_t before = ro_op_count();

    CHECK_REFUSED(ro_load_op_library("missing.so", NULL, 0) < 0, RO_NOT_FOUND, "missing.so");
    CHECK_REFUSED(ro_load_op_library(NULL, NULL, 0) < 0, RO_INVALID_ARGUMENT, "path");
    CHECK(ro_load_op_library(SCALE_BY_PATH, NULL, 0) == 1);
    CHECK(ro_load_op_library(SCALE_BY_PATH, &op, 1) == 1);
    CHECK(op == ro_op_find("ScaleBy") && ro_op_count() == before + 1);
    CHECK(strstr(ro_op_library(op), "scale_by") && !*ro_op_library(ro_op_find("AddV2")));
}

static void test_tensor_attr(ro_context *context) {
    ro_call *call = ro_call_new("ScaleBy");
    ro_tensor *x = filled_vector(3, 100000), *factors = filled_vector(2, 100000);
    ro_tensor *other = filled_vector(1, 2);

    CHECK(take_float(ro_apply(context, call, &x, 1)) == 3);
    CHECK_OK(ro_call_set_tensor(call, "factors", factors));
    CHECK(take_float(ro_apply(context, call, &x, 1)) == 6);
    CHECK_REFUSED(!ro_apply(context, call, &other, 1), RO_INVALID_ARGUMENT, "one element");

    RELEASE(other, factors, x, call);
}

static void test_update(ro_context *context) {
    CHECK(ro_load_op_library(MOVING_AVERAGE_PATH, NULL, 0) == 1);

    ro_call *call = ro_call_new("MovingAverage");
    ro_tensor *inputs[] = {variable_of(context, filled_vector(0, 4)), filled_vector(8, 4)};
    ro_tensor *snapshot = ro_variable_read(inputs[0]);

    CHECK_OK(ro_call_set_float(call, "decay", 0.5));
    CHECK_OK(ro_execute(context, call, inputs, 2, NULL, 0));
    CHECK_OK(ro_execute(context, call, inputs, 2, NULL, 0));
    CHECK(uniform_value(inputs[0]) == 6 && take_float(snapshot) == 0);

    RELEASE(inputs[0], inputs[1], call);
}

int main(void) {
    ro_context *context = ro_context_new();

    test_loading();
    test_tensor_attr(context);
    test_update(context);
    ro_release(context);
    return 0;
}
