/*
 * A store's two files. The input makes a store, as a process that dies in a transaction leaves it,
 * and then damages a word here and there. Opening it must fail, or give a store that works.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "checkpoints.h"
#include "core/memory.h"
#include "mutate.h"
#include "state/store/layout.h"
#include "state/store/store.h"

static const char *const names[] = {"a", "b", "a name that takes more than one unit of a block"};

static char folder[] = "/dev/shm/fuzz-store-XXXXXX", paths[2][64];
enum { IMAGE, WORK };

static void remove_files(void) {
    unlink(paths[IMAGE]);
    unlink(paths[WORK]);
}

static void remove_folder(void) {
    remove_files();
    rmdir(folder);
}

static void make_folder(void) {
    EXPECT(mkdtemp(folder) != NULL && atexit(remove_folder) == 0);
    snprintf(paths[IMAGE], sizeof paths[IMAGE], "%s/image", folder);
    snprintf(paths[WORK], sizeof paths[WORK], "%s/work", folder);
    may_write_files = true;
}

static ro_tensor *draw_value(void) {
    const int64_t dims[] = {draw(40), 1 + draw(8)};
    return keep(ro_tensor_new(RO_FLOAT32, dims, draw(3)));
}

/* Any of these may be refused, for a name that is absent or a shape that is wrong. */
static void change(ro_store *store) {
    const char *name = DRAW_FROM(names);
    ro_tensor *variable = keep(ro_store_variable(store, name, one_in(2) ? NULL : draw_value()));
    ro_tensor *one = keep(ro_tensor_from_float(RO_FLOAT32, 1));

    switch (draw(8)) {
    case 0: ro_variable_assign(context, variable, draw_value(), 0); break;
    case 1: ro_variable_update(context, variable, RO_UPDATE_ADD, one); break;
    case 2: ro_store_remove(store, name); break;
    case 3: ro_store_sync(store); break;
    case 4: keep(ro_variable_read(variable)); break;
    default: ro_variable_update_row(context, variable, draw(4), RO_UPDATE_ADD, one);
    }
}

static ro_writer contents_of(const char *path) {
    ro_writer contents = {0};
    FILE *file = fopen(path, "rb");
    char buffer[4096];

    for (size_t size; (size = fread(buffer, 1, sizeof buffer, file)) > 0;)
        ro_put(&contents, buffer, (int64_t)size);
    fclose(file);
    return contents;
}

/* Most of a working file is zeros that mean nothing, so this goes to a word that is in use. */
static void damage(ro_writer *file) {
    static const int64_t numbers[] = {0,         -1,        1,        8, 64, RO_FIRST_BLOCK,
                                      INT32_MAX, INT64_MAX, INT64_MIN};
    int32_t count = file->size / 8, at = draw(count), other = draw(count);
    int64_t *words = (int64_t *)file->data;

    while (at < count - 1 && !words[at])
        at++;
    while (other < count - 1 && words[other] < RO_FIRST_BLOCK)
        other++;

    at = (int32_t)ro_min(at + draw(4), count - 1);
    switch (draw(5)) {
    case 0: words[at] = DRAW_FROM(numbers); break;
    case 1: words[at] = words[other]; break;
    case 2: words[at] = (int64_t)((uint64_t)words[at] + 8 * (uint64_t)(draw(33) - 16)); break;
    default: file->data[8 * at + draw(8)] ^= 1 << draw(8);
    }
    file->size -= one_in(30) ? draw(ro_min(file->size - 8, 2000) + 1) : 0;
}

static void write_and_free(const char *path, ro_writer contents) {
    FILE *file = fopen(path, "wb");

    EXPECT(fwrite(contents.data, 1, contents.size, file) == (size_t)contents.size);
    fclose(file);
    ro_free(contents.data);
}

static void leave_damaged_store(void) {
    ro_store *store = keep(ro_store_open(folder, 0, 0));
    EXPECT(store != NULL);

    for (int32_t left = draw(12); left > 0; left--)
        change(store);

    ro_transaction *outermost = ro_transaction_begin(NULL, 0, 0, RO_TRANSACTION_GROWS);
    for (int32_t left = draw(8); left > 0; left--) {
        keep(one_in(4) ? ro_transaction_begin(NULL, 0, 0, RO_TRANSACTION_GROWS) : NULL);
        change(store);
    }

    ro_writer files[] = {contents_of(paths[IMAGE]), contents_of(paths[WORK])};
    int32_t victim = draw(2);
    ro_release(outermost);
    remove_files();

    for (int32_t left = draw(4); left > 0; left--)
        damage(&files[victim]);
    write_and_free(paths[IMAGE], files[IMAGE]);
    write_and_free(paths[WORK], files[WORK]);
    if (victim == IMAGE)
        unlink(paths[WORK]);
}

static void read_all(ro_store *store) {
    ro_tensor *listed = keep(ro_store_names(store));
    EXPECT(listed != NULL);

    for (int64_t i = 0; i < ro_tensor_size(listed); i++) {
        ro_tensor *variable =
            keep(ro_store_variable(store, ro_tensor_string(listed, i, NULL), NULL));
        keep(variable ? ro_variable_read(variable) : NULL);
    }
}

void write_sample(ro_writer *sample) {
    write_choices(sample, 200);
}

void write_mutant(ro_writer *mutant, ro_bytes input) {
    mutate_bytes(mutant, input);
}

void fuzz_one(ro_bytes input) {
    (void)input;
    if (!may_write_files)
        make_folder();

    remove_files();
    leave_damaged_store();

    ro_store *store = keep(ro_store_open(folder, 0, 0));
    if (!store) {
        EXPECT(ro_error_code() == RO_DATA_LOSS || ro_error_code() == RO_UNIMPLEMENTED);
        return;
    }

    read_all(store);
    for (int32_t left = draw(6); left > 0; left--)
        change(store);
    EXPECT(ro_store_sync(store) == RO_OK && ro_store_check(store) == RO_OK);
}
