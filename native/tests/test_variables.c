/* A variable's life, its snapshots, and the updates that it refuses. */
#include "check.h"

static ro_context *context;

static void test_life(void) {
    ro_tensor *variable = ro_variable_new(context, RO_FLOAT32, NULL);
    ro_tensor *two = filled_vector(2, 5), *longer = filled_vector(3, 6);

    CHECK(!ro_variable_read(variable) && ro_error_code() == RO_FAILED_PRECONDITION);
    CHECK(ro_variable_assign_add(context, variable, two) != RO_OK);

    CHECK_OK(ro_variable_assign(context, variable, two, 1));
    CHECK_OK(ro_variable_assign_add(context, variable, two));
    CHECK_OK(ro_variable_update(context, variable, RO_UPDATE_MUL, two));
    CHECK_OK(ro_variable_assign_sub(context, variable, two));
    CHECK(uniform_value(variable) == 6 && float_at(two, 0) == 2);

    CHECK(ro_variable_assign(context, variable, longer, 1) == RO_INVALID_ARGUMENT);
    CHECK(ro_variable_assign_add(context, variable, longer) == RO_INVALID_ARGUMENT);
    CHECK(ro_variable_update(context, variable, 99, two) == RO_INVALID_ARGUMENT);
    CHECK(uniform_value(variable) == 6);

    CHECK_OK(ro_variable_assign(context, variable, longer, 0));
    CHECK(uniform_value(variable) == 3);

    RELEASE(variable, two, longer);
}

static void test_updates_copy_only_while_a_read_is_held(void) {
    ro_tensor *variable = variable_of(context, filled_vector(1, 1000));
    ro_tensor *one = filled_vector(1, 1000), *before = ro_variable_read(variable);
    CHECK_OK(ro_variable_assign_add(context, variable, one));
    CHECK(take_float(before) == 1);

    ro_tensor *read = ro_variable_read(variable);
    uintptr_t buffer = (uintptr_t)ro_tensor_data(read);
    CHECK(!ro_tensor_mutable_data(read));
    ro_release(read);

    CHECK_OK(ro_variable_assign_add(context, variable, one));
    read = ro_variable_read(variable);
    CHECK((uintptr_t)ro_tensor_data(read) == buffer && take_float(read) == 3);

    ro_release(variable);
    ro_release(one);
}

static void test_rows(void) {
    ro_tensor *variable = variable_of(context, ro_tensor_new(RO_FLOAT32, (int64_t[]){3, 2}, 2));
    ro_tensor *five = ro_tensor_from_float(RO_FLOAT32, 5);

    CHECK_OK(ro_variable_update_row(context, variable, -1, RO_UPDATE_ADD, five));
    CHECK(ro_variable_update_row(context, variable, 3, RO_UPDATE_ADD, five) != RO_OK);
    CHECK(!ro_variable_read_row(context, variable, INT64_MIN));
    CHECK(take_float(ro_variable_read_row(context, variable, 2)) == 5);
    CHECK(take_float(ro_variable_read_row(context, variable, 1)) == 0);

    ro_release(variable);
    ro_release(five);
}

static void test_a_zero_divisor_changes_nothing(void) {
    const int64_t count = 3;
    int32_t values[] = {8, 8, 8}, divisors[] = {2, 4, 0};
    ro_tensor *variable =
        variable_of(context, ro_tensor_from_data(RO_INT32, &count, 1, values, sizeof values));
    ro_tensor *divisor = ro_tensor_from_data(RO_INT32, &count, 1, divisors, sizeof divisors);

    CHECK(ro_variable_update(context, variable, RO_UPDATE_DIV, divisor) == RO_INVALID_ARGUMENT);
    ro_tensor *read = ro_variable_read(variable);
    CHECK(memcmp(ro_tensor_data(read), values, sizeof values) == 0);

    RELEASE(read, divisor, variable);
}

static void test_shared_names(void) {
    ro_context *own = ro_context_new();
    ro_tensor *first = ro_variable_new(own, RO_FLOAT32, "shared"), *seven = filled_vector(7, 2);
    CHECK_OK(ro_variable_assign(own, first, seven, 1));
    ro_release(first);

    ro_tensor *second = ro_variable_new(own, RO_FLOAT32, "shared");
    ro_tensor *stranger = ro_variable_new(context, RO_FLOAT32, "shared");
    CHECK(uniform_value(second) == 7 && !ro_variable_read(stranger));

    ro_call *destroy = ro_call_new("DestroyResourceOp");
    CHECK_OK(ro_execute(own, destroy, &second, 1, NULL, 0));
    CHECK(!ro_variable_read(second));
    CHECK_OK(ro_variable_assign(own, second, seven, 1));

    ro_release(own); /* A handle outlives its context. */
    CHECK(uniform_value(second) == 7);

    RELEASE(destroy, stranger, second, seven);
}

int main(void) {
    context = ro_context_new();
    test_life();
    test_updates_copy_only_while_a_read_is_held();
    test_rows();
    test_a_zero_divisor_changes_nothing();
    test_shared_names();
    ro_release(context);
    return 0;
}
