/* What the C tests share. A failed check ends the program. */
#ifndef RO_TESTS_CHECK_H
#define RO_TESTS_CHECK_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "allocator.h"
#include "rawops.h"

#define CHECK(condition) check_at(condition, #condition, __FILE__, __LINE__)
#define CHECK_OK(call) CHECK((call) == RO_OK)

/* `failed` says that the call failed. The failure has this code and mentions `text`. */
#define CHECK_REFUSED(failed, code, text)                                                          \
    CHECK((failed) && ro_error_code() == (code) && strstr(ro_error_message(), text))

static inline void check_at(bool passed, const char *text, const char *file, int line) {
    if (passed)
        return;

    fprintf(stderr, "%s:%d: failed: %s\nlast error: %s\n", file, line, text, ro_error_message());
    exit(EXIT_FAILURE);
}

#define RELEASE(...)                                                                               \
    release_all((void *[]){__VA_ARGS__}, sizeof((void *[]){__VA_ARGS__}) / sizeof(void *))

static inline void release_all(void *const *handles, size_t count) {
    for (size_t i = 0; i < count; i++)
        ro_release(handles[i]);
}

static inline ro_status count_allocations(void) {
    return ro_set_allocator(counted_allocate, counted_release, NULL);
}

/* An op is parsed when it is first used, and then stays. That must not look like a leak. */
static inline bool parse_every_op(void) {
    int32_t count = ro_op_count(), parsed = 0;

    while (parsed < count && ro_op_at(parsed))
        parsed++;
    return count > 0 && parsed == count;
}

static inline ro_tensor *scalar(float value) {
    ro_tensor *tensor = ro_tensor_from_float(RO_FLOAT32, value);
    CHECK(tensor != NULL);
    return tensor;
}

static inline float float_at(const ro_tensor *tensor, int64_t index) {
    CHECK(ro_tensor_dtype(tensor) == RO_FLOAT32 && index < ro_tensor_size(tensor));
    return ((const float *)ro_tensor_data(tensor))[index];
}

/* Takes over a new tensor, which must exist, and gives its first element. */
static inline float take_float(ro_tensor *tensor) {
    CHECK(tensor != NULL);
    float value = float_at(tensor, 0);
    ro_release(tensor);
    return value;
}

static inline ro_tensor *filled_vector(float value, int64_t count) {
    ro_tensor *tensor = ro_tensor_new(RO_FLOAT32, &count, 1);
    CHECK(tensor != NULL);

    float *data = ro_tensor_mutable_data(tensor);
    for (int64_t i = 0; i < count; i++)
        data[i] = value;
    return tensor;
}

/* A variable with no shared name. It takes over `value`. */
static inline ro_tensor *variable_of(ro_context *context, ro_tensor *value) {
    ro_tensor *variable = ro_variable_new(context, ro_tensor_dtype(value), NULL);
    CHECK_OK(ro_variable_assign(context, variable, value, 1));
    ro_release(value);
    return variable;
}

/* Reads a variable whose elements must all be equal, and gives that value. */
static inline float uniform_value(ro_tensor *variable) {
    ro_tensor *value = ro_variable_read(variable);
    CHECK(value != NULL);

    const float *data = ro_tensor_data(value);
    CHECK(memcmp(data, data + 1, (ro_tensor_size(value) - 1) * sizeof *data) == 0);
    return take_float(value);
}

/* A call of an op. If it reads a variable, that is of float32. */
static inline ro_call *float_call(const char *op) {
    ro_call *call = ro_call_new(op);

    if (call && strcmp(op, "ReadVariableOp") == 0)
        CHECK_OK(ro_call_set_int(call, "dtype", RO_FLOAT32));
    return call;
}

/* Adds a node with one input, if `y` is NULL, or with two. */
static inline ro_node *add_node(ro_graph *graph, const char *op, ro_tensor *x, ro_tensor *y) {
    ro_call *call = float_call(op);
    ro_node *node = ro_graph_add(graph, call, NULL, (ro_tensor *[]){x, y}, y ? 2 : 1);

    CHECK(node != NULL);
    ro_release(call);
    return node;
}

static inline ro_tensor *add_output(ro_graph *graph, const char *op, ro_tensor *x, ro_tensor *y) {
    return ro_node_output(add_node(graph, op, x, y), 0);
}

#endif
