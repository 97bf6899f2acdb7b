/* Making tensors, reading them, and lending a buffer. */
#include "check.h"

static void test_round_trip(void) {
    const int64_t dims[] = {2, 3};
    int16_t values[] = {1, 2, 3, 4, 5, 6}, copy[6];
    ro_tensor *tensor = ro_tensor_from_data(RO_INT16, dims, 2, values, sizeof values);
    values[0] = 99;

    CHECK(ro_tensor_dtype(tensor) == RO_INT16 && ro_tensor_rank(tensor) == 2);
    CHECK(ro_tensor_size(tensor) == 6 && ro_tensor_dims(tensor)[1] == 3);
    CHECK_OK(ro_tensor_copy_to(tensor, copy, sizeof copy));
    CHECK(copy[0] == 1 && copy[5] == 6);
    CHECK(ro_tensor_copy_to(tensor, copy, sizeof copy - 1) == RO_INVALID_ARGUMENT);
    CHECK(ro_tensor_copy_to(tensor, NULL, sizeof copy) == RO_INVALID_ARGUMENT);

    CHECK(ro_retain(tensor) == tensor);
    CHECK(ro_tensor_mutable_data(tensor) == NULL);
    ro_release(tensor);
    CHECK(ro_tensor_mutable_data(tensor) != NULL);
    ro_release(tensor);
}

static void test_strings(void) {
    const int64_t count = 3, lengths[] = {2, 0, 3};
    int64_t found[3], bytes;
    char copy[5];
    ro_tensor *tensor = ro_tensor_from_strings(&count, 1, lengths, "a\0xyz", 5);

    CHECK(strcmp(ro_tensor_string(tensor, 2, &bytes), "xyz") == 0 && bytes == 3);
    CHECK(ro_tensor_string_lengths(tensor, found) == 5 && found[0] == 2 && found[1] == 0);
    CHECK_OK(ro_tensor_copy_strings(tensor, copy, sizeof copy));
    CHECK(memcmp(copy, "a\0xyz", 5) == 0);
    CHECK(ro_tensor_copy_strings(tensor, copy, 4) == RO_INVALID_ARGUMENT);

    CHECK(!ro_tensor_from_strings(&count, 1, lengths, "a\0xyz", 4));
    CHECK(!ro_tensor_from_strings(&count, 1, lengths, "a\0xyz", 6));
    CHECK(!ro_tensor_from_strings(&count, 1, (const int64_t[]){6, -1, 0}, "a\0xyz", 5));
    ro_release(tensor);
}

static void test_new_tensors_are_zeros(void) {
    const int64_t count = 1 << 20;
    ro_release(filled_vector(7, count)); /* Its buffer may be recycled. */

    ro_tensor *tensor = ro_tensor_new(RO_FLOAT32, &count, 1);
    CHECK(float_at(tensor, 0) == 0 && float_at(tensor, count - 1) == 0);
    ro_release(tensor);
}

static void test_scalars(void) {
    CHECK(take_float(ro_tensor_from_int(RO_FLOAT32, 3)) == 3);
    CHECK_REFUSED(!ro_tensor_from_int(RO_INT8, 128), RO_INVALID_ARGUMENT, "int8");
    CHECK_REFUSED(!ro_tensor_from_int(RO_UINT64, -1), RO_INVALID_ARGUMENT, "uint64");
    CHECK_REFUSED(!ro_tensor_from_float(RO_INT32, 0.5), RO_INVALID_ARGUMENT, "int32");
    CHECK_REFUSED(!ro_tensor_from_float(RO_INT64, 1e30), RO_INVALID_ARGUMENT, "int64");

    int64_t bytes = 0;
    ro_tensor *text = ro_tensor_from_string("a\0b", 3);
    CHECK(memcmp(ro_tensor_string(text, 0, &bytes), "a\0b", 4) == 0 && bytes == 3);
    CHECK(!ro_tensor_string(text, 1, NULL) && !ro_tensor_data(text));
    ro_release(text);
}

static void test_bad_shapes(void) {
    const int64_t negative[] = {2, -1}, huge[] = {INT64_MAX, 2}, many[RO_MAX_RANK + 1] = {0};
    const float value = 1;

    CHECK(!ro_tensor_new(RO_FLOAT32, negative, 2));
    CHECK(!ro_tensor_new(RO_FLOAT32, huge, 2));
    CHECK(!ro_tensor_new(RO_FLOAT32, huge, 1));
    CHECK(!ro_tensor_new(RO_FLOAT32, many, RO_MAX_RANK + 1));
    CHECK(!ro_tensor_new(RO_FLOAT32, many, -1));
    CHECK(!ro_tensor_new(RO_FLOAT32, NULL, 1));
    CHECK(!ro_tensor_new(1000, NULL, 0));
    CHECK(!ro_tensor_from_data(RO_FLOAT32, negative, 1, &value, sizeof value));
    CHECK(!ro_tensor_from_data(RO_RESOURCE, NULL, 0, huge, sizeof *huge));

    ro_tensor *empty = ro_tensor_from_data(RO_FLOAT32, many, RO_MAX_RANK, NULL, 0);
    CHECK(ro_tensor_size(empty) == 0);
    ro_release(empty);
}

static void count_release(void *user, void *block) {
    CHECK(block != NULL);
    ++*(int *)user;
}

static void test_lent_buffer(void) {
    float values[] = {1, 2, 3, 4};
    const int64_t count = 4;
    int releases = 0;

    CHECK(!ro_tensor_borrow(RO_FLOAT32, &count, 1, values, 3, count_release, &releases));
    CHECK(!ro_tensor_borrow(RO_BOOL, NULL, 0, &(uint8_t){2}, 1, count_release, &releases));
    CHECK(!ro_tensor_borrow(RO_FLOAT32, NULL, 0, (char *)values + 1, 4, count_release, &releases));

    ro_tensor *lent =
        ro_tensor_borrow(RO_FLOAT32, &count, 1, values, sizeof values, count_release, &releases);
    CHECK(ro_tensor_data(lent) == values && !ro_tensor_mutable_data(lent));

    ro_context *context = ro_context_new();
    ro_call *identity = ro_call_new("Identity");
    ro_tensor *alias = ro_apply(context, identity, &lent, 1);
    ro_tensor *variable = variable_of(context, lent);
    CHECK_OK(ro_variable_assign_add(context, variable, alias));
    CHECK(values[0] == 1 && releases == 0);

    /* The variable has its own copy, so the buffer comes back with the last tensor. */
    ro_release(alias);
    CHECK(releases == 1);
    values[0] = 50;
    CHECK(take_float(ro_variable_read(variable)) == 2);

    RELEASE(variable, identity, context);
    CHECK(releases == 1);
}

int main(void) {
    test_round_trip();
    test_strings();
    test_new_tensors_are_zeros();
    test_scalars();
    test_bad_shapes();
    test_lent_buffer();
    return 0;
}
