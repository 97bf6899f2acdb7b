/* The registry, attrs, running ops by name, and what bad handles get. */
#include "check.h"

static ro_context *context;

static void test_every_op_describes_itself(void) {
    CHECK(ro_op_count() > 0 && !ro_op_at(ro_op_count()) && !ro_op_at(-1));

    for (int32_t i = 0; i < ro_op_count(); i++) {
        const ro_op *op = ro_op_at(i);
        CHECK(ro_op_find(ro_op_name(op)) == op && *ro_op_summary(op));

        for (int32_t part = RO_INPUTS; part <= RO_ATTRS; part++) {
            int32_t count = ro_op_part_count(op, part);
            CHECK(!ro_op_part_name(op, part, count));
            for (int32_t k = 0; k < count; k++)
                CHECK(strstr(ro_op_part_text(op, part, k), ro_op_part_name(op, part, k)));
        }
    }
    CHECK_REFUSED(!ro_call_new("NoSuchOp"), RO_NOT_FOUND, "NoSuchOp");
}

static void test_attrs(void) {
    ro_call *call = ro_call_new("VarHandleOp");
    int64_t dims[RO_MAX_RANK] = {RO_UNKNOWN, 3}, value = 0;
    int32_t rank = 0;

    CHECK_REFUSED(!ro_apply(context, call, NULL, 0), RO_INVALID_ARGUMENT, "dtype");
    CHECK(ro_call_set_int(call, "colour", 1) != RO_OK && strstr(ro_error_message(), "colour"));
    CHECK(ro_call_set_float(call, "dtype", 1.5) == RO_INVALID_ARGUMENT);
    CHECK(ro_call_set_int(call, "dtype", 1000) == RO_INVALID_ARGUMENT);

    CHECK_OK(ro_call_set_int(call, "dtype", RO_FLOAT32));
    CHECK_OK(ro_call_set_shape(call, "shape", dims, 2));
    CHECK_OK(ro_call_set_string(call, "shared_name", "weights", 1));

    dims[1] = 0;
    CHECK_OK(ro_call_get_int(call, "dtype", 0, &value));
    CHECK_OK(ro_call_get_shape(call, "shape", 0, dims, &rank));
    CHECK(value == RO_FLOAT32 && rank == 2 && dims[1] == 3);
    CHECK(strcmp(ro_call_get_string(call, "shared_name", 0, &value), "w") == 0 && value == 1);

    ro_tensor *handle = ro_apply(context, call, NULL, 0);
    CHECK(ro_tensor_dtype(handle) == RO_RESOURCE && ro_variable_dtype(handle) == RO_FLOAT32);
    ro_release(handle);
    ro_release(call);
}

static void test_running(void) {
    ro_call *add = ro_call_new("AddV2");
    ro_tensor *x = filled_vector(1, 3), *longer = filled_vector(1, 4);
    ro_tensor *integer = ro_tensor_from_int(RO_INT32, 1), *sum = NULL;

    CHECK(ro_call_num_outputs(add, (ro_tensor *[]){x, x}, 2) == 1);
    CHECK_OK(ro_execute(context, add, (ro_tensor *[]){x, x}, 2, &sum, 1));
    CHECK(take_float(sum) == 2 && float_at(x, 0) == 1);

    CHECK_REFUSED(!ro_operate(context, add, x, longer), RO_INVALID_ARGUMENT, "AddV2");
    CHECK_REFUSED(!ro_operate(context, add, x, integer), RO_INVALID_ARGUMENT, "int32");
    CHECK_REFUSED(!ro_apply(context, add, &x, 1), RO_INVALID_ARGUMENT, "AddV2");
    CHECK(ro_execute(context, add, (ro_tensor *[]){x, x}, 2, &sum, 0) == RO_INVALID_ARGUMENT);

    ro_tensor *variable = variable_of(context, filled_vector(10, 3));
    CHECK(take_float(ro_operate(context, add, variable, x)) == 11);

    RELEASE(add, x, longer, integer, variable);
}

/* `wrong` is NULL, or a handle of another kind. */
static void test_bad_tensor(void *wrong) {
    ro_call *negate = ro_call_new("Neg");
    ro_tensor *input = wrong, *variable = variable_of(context, filled_vector(1, 1));
    float value = 0;

    CHECK(ro_tensor_dtype(wrong) == RO_NO_DTYPE && ro_variable_dtype(wrong) == RO_NO_DTYPE);
    CHECK(ro_tensor_rank(wrong) < 0 && ro_tensor_size(wrong) < 0);
    CHECK(!ro_tensor_dims(wrong) && !ro_tensor_data(wrong) && !ro_tensor_mutable_data(wrong));
    CHECK(ro_tensor_copy_to(wrong, &value, sizeof value) == RO_INVALID_ARGUMENT);
    CHECK(!ro_apply(context, negate, &input, 1) && !ro_operate(context, negate, wrong, NULL));
    CHECK(!ro_variable_read(wrong) && !ro_variable_read_row(context, wrong, 0));
    CHECK(ro_variable_assign(context, variable, wrong, 0) == RO_INVALID_ARGUMENT);
    CHECK(ro_variable_assign_add(context, variable, wrong) == RO_INVALID_ARGUMENT);
    CHECK(ro_variable_update(context, variable, RO_UPDATE_MUL, wrong) == RO_INVALID_ARGUMENT);
    CHECK(ro_variable_update_row(context, variable, 0, RO_UPDATE_ADD, wrong) != RO_OK);

    ro_release(variable);
    ro_release(negate);
}

static void test_bad_call_or_context(void *wrong) {
    ro_call *negate = ro_call_new("Neg");
    ro_tensor *x = filled_vector(1, 1), *variable = variable_of(context, ro_retain(x));

    CHECK(!ro_apply(wrong, negate, &x, 1) && !ro_apply(context, wrong, &x, 1));
    CHECK(!ro_operate(wrong, negate, x, NULL) && !ro_operate(context, wrong, x, NULL));
    CHECK(!ro_call_op(wrong) && ro_call_set_int(wrong, "T", RO_INT32) == RO_INVALID_ARGUMENT);
    CHECK(!ro_variable_new(wrong, RO_FLOAT32, "v") && ro_context_threads(wrong) < 0);
    CHECK(ro_variable_assign_add(wrong, variable, x) == RO_INVALID_ARGUMENT);
    CHECK(ro_variable_assign_add(context, wrong, x) == RO_INVALID_ARGUMENT);

    RELEASE(variable, x, negate);
}

int main(void) {
    context = ro_context_new();
    ro_tensor *tensor = filled_vector(1, 1);

    test_every_op_describes_itself();
    test_attrs();
    test_running();
    test_bad_tensor(NULL);
    test_bad_tensor(context);
    test_bad_call_or_context(NULL);
    test_bad_call_or_context(tensor);
    CHECK(!ro_call_new(NULL) && !ro_op_find(NULL) && !ro_op_name(NULL));

    RELEASE(NULL, tensor, context);
    return 0;
}
