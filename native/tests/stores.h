/* What the tests of stores share: their files, and a bank to keep balanced. */
#ifndef RO_TESTS_STORES_H
#define RO_TESTS_STORES_H

#include <fcntl.h>
#include <sys/stat.h>

#include "system.h"

static const char *const store_files[] = {"image", "work", "image.new", "work.new"};

static inline const char *file_in(const char *folder, const char *name) {
    static _Thread_local char path[256];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static inline void remove_store(const char *folder) {
    for (size_t i = 0; i < sizeof store_files / sizeof *store_files; i++)
        unlink(file_in(folder, store_files[i]));
    rmdir(folder);
}

/* It is -1 if the file is absent. */
static inline int64_t size_of(const char *folder, const char *name) {
    struct stat facts;
    return stat(file_in(folder, name), &facts) == 0 ? facts.st_size : -1;
}

static inline void write_file(const char *path, const void *data, int64_t size) {
    FILE *file = fopen(path, "wb");
    CHECK(file && fwrite(data, 1, size, file) == (size_t)size && fclose(file) == 0);
}

static inline ro_store *open_store(const char *folder, double timeout) {
    ro_store *store = ro_store_open(folder, 0, timeout);
    CHECK(store != NULL);
    return store;
}

/* It takes over `initial`, which may be NULL. */
static inline ro_tensor *stored(ro_store *store, const char *name, ro_tensor *initial) {
    ro_tensor *variable = ro_store_variable(store, name, initial);
    CHECK(variable != NULL);
    ro_release(initial);
    return variable;
}

static inline uint32_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33);
}

static inline ro_tensor *float_table(int64_t rows, int64_t width, float value) {
    ro_tensor *table = ro_tensor_new(RO_FLOAT32, (const int64_t[]){rows, width}, 2);
    CHECK(table != NULL);

    float *data = ro_tensor_mutable_data(table);
    for (int64_t i = 0; i < rows * width; i++)
        data[i] = value;
    return table;
}

/* Adds a number to some rows of a table, by the op. */
static inline ro_status scatter(ro_context *context, ro_tensor *table, const int32_t *rows,
                                int64_t count, float amount) {
    ro_call *call = ro_call_new("ResourceScatterAdd");
    ro_tensor *indices = ro_tensor_from_data(RO_INT32, &count, 1, rows, count * 4);
    ro_tensor *value = ro_tensor_from_float(RO_FLOAT32, amount);
    ro_status status =
        call && indices && value
            ? ro_execute(context, call, (ro_tensor *[]){table, indices, value}, 3, NULL, 0)
            : ro_error_code();

    RELEASE(call, indices, value);
    return status;
}

/* Adds a number to every element. */
static inline ro_status add(ro_context *context, ro_tensor *variable, float amount) {
    ro_tensor *value = ro_tensor_from_float(RO_FLOAT32, amount);
    ro_status status =
        value ? ro_variable_update(context, variable, RO_UPDATE_ADD, value) : ro_error_code();

    ro_release(value);
    return status;
}

/* A number that stands for the names, shapes and values of all that a store has. */
static inline uint64_t digest_of(ro_store *store) {
    ro_tensor *names = ro_store_names(store);
    uint64_t digest = 1;
    CHECK(names != NULL);

    for (int64_t i = 0; i < ro_tensor_size(names); i++) {
        const char *name = ro_tensor_string(names, i, NULL);
        ro_tensor *variable = stored(store, name, NULL), *value = ro_variable_read(variable);
        CHECK(value != NULL);

        uint64_t own = (uint64_t)name[0] * 64 + ro_tensor_rank(value);
        const uint32_t *words = ro_tensor_data(value);
        for (int64_t k = 0, size = ro_tensor_size(value); k < size; k++)
            own = (own ^ own >> 29 ^ words[k]) * 1099511628211U;
        digest += own;
        RELEASE(variable, value);
    }
    ro_release(names);
    return digest;
}

#endif
