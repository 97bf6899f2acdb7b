/*
 * Power cuts. This stands between the library and the disk, and keeps its own account of what is
 * safe there: a sector once its file has been synced, and a new name once the folder has. Before
 * each call, it opens some of the stores that a cut could leave, with any of the rest dropped or
 * out of order. Each must be the state of the last sync that returned, or of the one under way.
 */
#include <sys/syscall.h>

#include "stores.h"

enum { SECTOR = 512, MOST_BYTES = 1 << 20, MOST_PENDING = 2048, SYNCS = 60, CUTS_AT_EACH_CALL = 4 };
enum { ROWS = 200, WIDTH = 32 };

/* ---- The disk ------------------------------------------------------------------------------- */

typedef struct contents {
    int64_t size;
    uint8_t bytes[MOST_BYTES];
} contents;

typedef struct sector_write {
    int64_t offset, size;
    uint8_t bytes[SECTOR];
} sector_write;

typedef struct disk_file {
    contents safe;
    sector_write pending[MOST_PENDING];
    int32_t num_pending;
} disk_file;

/* The two take turns. The name "image" is surely for the first, or perhaps for the second. */
static disk_file files[2], *safely_named = files, *named = files;

static bool is_watching;
static uint64_t seed = 1, synced, syncing;
static int32_t cuts, rewrites;

static void apply(contents *to, const sector_write *write) {
    CHECK(write->offset + write->size <= MOST_BYTES);
    if (write->offset > to->size)
        memset(to->bytes + to->size, 0xee, write->offset - to->size);

    memcpy(to->bytes + write->offset, write->bytes, write->size);
    to->size = to->size > write->offset + write->size ? to->size : write->offset + write->size;
}

static bool is_at(int descriptor, const char *path) {
    struct stat opened, found;
    return !fstat(descriptor, &opened) && !stat(path, &found) && opened.st_ino == found.st_ino;
}

static disk_file *file_of(int descriptor) {
    if (is_at(descriptor, "live/image.new"))
        return &files[named == files];
    return is_at(descriptor, "live/image") ? named : NULL;
}

/* Only its label was synced, and that names another boot. */
static void write_stale_working_file(void) {
    uint8_t bytes[4096] = "RAWOPSWK";

    memset(bytes + 8, 'x', 72);
    for (size_t i = 80; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)next_random(&seed);
    write_file("cut/work", bytes, sizeof bytes);
}

static void cut_power(void) {
    static contents left;
    const disk_file *file = next_random(&seed) % 2 ? named : safely_named;
    uint32_t percent_kept = next_random(&seed) % 4 * 33 + 1, first = next_random(&seed);

    left.size = file->safe.size;
    memcpy(left.bytes, file->safe.bytes, left.size);
    for (int32_t i = file->num_pending; i > 0; i--) {
        if (next_random(&seed) % 100 < percent_kept)
            apply(&left, &file->pending[(first + i) % file->num_pending]);
    }

    remove_store("cut");
    CHECK(mkdir("cut", 0777) == 0);
    write_file("cut/image", left.bytes, left.size);
    write_stale_working_file();

    ro_store *store = open_store("cut", 0);
    uint64_t digest = digest_of(store);
    CHECK(digest == synced || digest == syncing);
    ro_release(store);
    cuts++;
}

static void cut_power_here(void) {
    is_watching = false;
    for (int32_t i = 0; synced && i < CUTS_AT_EACH_CALL; i++)
        cut_power();
    is_watching = true;
}

#pragma GCC visibility push(default)

ssize_t pwrite(int descriptor, const void *data, size_t size, off_t offset) {
    disk_file *file = is_watching ? file_of(descriptor) : NULL;

    for (int64_t at = 0; file && at < (int64_t)size;) {
        int64_t room = SECTOR - (offset + at) % SECTOR, rest = (int64_t)size - at;
        CHECK(file->num_pending < MOST_PENDING);

        sector_write *write = &file->pending[file->num_pending++];
        *write = (sector_write){.offset = offset + at, .size = room < rest ? room : rest};
        memcpy(write->bytes, (const char *)data + at, write->size);
        at += write->size;
    }
    return syscall(SYS_pwrite64, descriptor, data, size, offset);
}

int fsync(int descriptor) {
    if (!is_watching)
        return 0;

    disk_file *file = file_of(descriptor);
    cut_power_here();

    for (int32_t i = 0; file && i < file->num_pending; i++)
        apply(&file->safe, &file->pending[i]);
    if (file)
        file->num_pending = 0;

    if (is_at(descriptor, "live") && safely_named != named) {
        safely_named->safe.size = safely_named->num_pending = 0;
        safely_named = named;
    }
    return 0;
}

int rename(const char *path, const char *new_path) {
    if (is_watching && strstr(new_path, "live/image")) {
        named = &files[named == files];
        rewrites++;
    }
    return renameat(AT_FDCWD, path, AT_FDCWD, new_path);
}

#pragma GCC visibility pop

/* ---- The work ------------------------------------------------------------------------------- */

static ro_context *context;
static ro_store *store;
static ro_tensor *variables[2];

static void update_at_random(void) {
    int32_t rows[8];

    for (int32_t i = 0; i < 8; i++)
        rows[i] = (int32_t)(next_random(&seed) % ROWS);

    switch (next_random(&seed) % 8) {
    case 0: CHECK_OK(add(context, variables[0], 1)); break;
    case 1: CHECK_OK(add(context, variables[1], 1)); break;
    case 2: {
        ro_tensor *value = filled_vector(3, 1 + rows[0]);
        CHECK_OK(ro_variable_assign(context, variables[1], value, 0));
        ro_release(value);
        break;
    }
    default: CHECK_OK(scatter(context, variables[0], rows, 8, 1));
    }
}

static void make_or_remove_one(void) {
    char name[] = {(char)('a' + next_random(&seed) % 3), 0};

    if (ro_store_remove(store, name) == RO_NOT_FOUND)
        ro_release(stored(store, name, filled_vector(2, next_random(&seed) % 500)));
}

/* Half of the syncs come in the middle of a transaction, of which they must have nothing. */
static void change_and_sync(void) {
    update_at_random();
    make_or_remove_one();
    syncing = digest_of(store);

    ro_transaction *transaction =
        next_random(&seed) % 2 ? ro_transaction_begin(variables, 2, 0, 0) : NULL;
    for (int32_t i = 0; transaction && i < 3; i++)
        update_at_random();

    CHECK_OK(ro_store_sync(store));
    synced = syncing;
    cut_power_here();

    if (transaction && next_random(&seed) % 2)
        CHECK_OK(ro_transaction_commit(transaction));
    ro_release(transaction);
}

int main(void) {
    enter_scratch_folder();
    context = ro_context_new();
    is_watching = true;

    store = open_store("live", 0);
    synced = digest_of(store);
    variables[0] = stored(store, "table", float_table(ROWS, WIDTH, 0));
    variables[1] = stored(store, "vector", filled_vector(0, 10));
    for (int32_t i = 0; i < SYNCS; i++)
        change_and_sync();

    printf("%d cuts in %d syncs, of which %d wrote a new image\n", cuts, SYNCS, rewrites - 1);
    CHECK(rewrites > 3 && rewrites < SYNCS / 3);

    RELEASE(variables[0], variables[1], store, context);
    remove_store("live");
    remove_store("cut");
    leave_scratch_folder();
    return 0;
}
