/*
 * A child changes a store and is killed before its step N, for every N. A step is one instruction
 * that writes to the working file, or one system call that changes a file. The parent, which has
 * had the store open all along, must then find the state from before the change or from after it,
 * and be able to go on. Recovery is itself killed in the same way.
 *
 * To see the instructions, the child write-protects the mapping. At each fault it lets one through,
 * by the trap flag of x86-64.
 */
#include <errno.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include "stores.h"

#if defined(__x86_64__) && !defined(RO_SANITIZED)

/* The table is too large for a read to copy it, so a read pins it. */
enum { ROWS = 70, WIDTH = 64, MOST_BYTES = 256 << 10, MOST_STEPS = 1 << 16 };

static ro_context *context;
static ro_store *store;
static ro_tensor *table, *count, *held;

static const int32_t some_rows[] = {3, 68, 3, 40};

/* ---- The changes ---------------------------------------------------------------------------- */

static void add_to_scalar(void) {
    CHECK_OK(add(context, count, 1));
}

static void scatter_rows(void) {
    CHECK_OK(scatter(context, table, some_rows, 4, 1));
}

static void update_row(void) {
    CHECK_OK(ro_variable_update_row(context, table, 9, RO_UPDATE_ADD, scalar(2)));
}

static void assign_another_shape(void) {
    CHECK_OK(ro_variable_assign(context, count, filled_vector(5, 3), 0));
}

static void scatter_beside_a_reader(void) {
    held = ro_variable_read(table);
    scatter_rows();
}

static void step_two_variables(void) {
    ro_tensor *slot = stored(store, "slot", NULL), *rate = scalar(0.5F);
    ro_tensor *inputs[] = {count, slot, rate, scalar(1), rate};

    CHECK_OK(ro_execute(context, ro_call_new("ResourceApplyMomentum"), inputs, 5, NULL, 0));
}

static ro_transaction *begin(void) {
    ro_transaction *transaction = ro_transaction_begin((ro_tensor *[]){table, count}, 2, -1, 0);
    CHECK(transaction != NULL);
    return transaction;
}

static void transact(void) {
    ro_transaction *outer = begin();
    scatter_rows();
    add_to_scalar();

    for (int32_t commits = 0; commits < 2; commits++) {
        ro_transaction *inner = begin();
        update_row();
        add_to_scalar();
        CHECK_OK(commits ? ro_transaction_commit(inner) : ro_transaction_abort(inner));
    }
    CHECK_OK(ro_transaction_commit(outer));
}

static void abort_and_go_on(void) {
    ro_transaction *transaction = begin();
    scatter_rows();
    assign_another_shape();
    held = ro_variable_read(table);

    CHECK_OK(ro_transaction_abort(transaction));
    ro_release(ro_variable_read(count));
    update_row();
}

static void attach_two(void) {
    ro_tensor *handles[] = {variable_of(context, scalar(7)), variable_of(context, scalar(8))};
    CHECK_OK(ro_store_attach(store, (const char *[]){"a", "b"}, handles, NULL, 2));
}

static void remove_and_sync(void) {
    CHECK_OK(ro_store_remove(store, "slot"));
    CHECK_OK(ro_store_sync(store));
}

static void sync_by_appending(void) {
    scatter_rows();
    CHECK_OK(ro_store_sync(store));
}

/* The image is nearly as long as it may be, and this is more than it has room for. */
static void sync_by_rewriting(void) {
    int64_t before = size_of("live", "image");

    CHECK_OK(add(context, table, 1));
    CHECK_OK(ro_store_sync(store));
    CHECK(size_of("live", "image") < before);
}

static void read_all(void) {
    RELEASE(ro_variable_read(table), ro_variable_read(count));
}

static void rebuild(void) {
    open_store("live", -1);
}

/* ---- Steps ---------------------------------------------------------------------------------- */

static struct {
    int32_t count, fatal;
    bool is_bulk[MOST_STEPS]; /* It is in the middle of a long copy. */
} * steps;

static bool is_counting;
static char *mapping, *mapping_end;

static void take_step(const char *address) {
    static const char *last;
    static int32_t streak;

    if (!is_counting)
        return;
    if (steps->count == steps->fatal)
        raise(SIGKILL);

    streak = address && llabs(address - last) <= 256 ? streak + 1 : 0;
    last = address;
    CHECK(steps->count < MOST_STEPS);
    steps->is_bulk[steps->count++] = streak > 48 && streak % 32 != 0;
}

#pragma GCC visibility push(default)

ssize_t pwrite(int descriptor, const void *data, size_t size, off_t offset) {
    take_step(NULL);
    return syscall(SYS_pwrite64, descriptor, data, size > 100 ? size / 2 : size, offset);
}

int posix_fallocate(int descriptor, off_t offset, off_t size) {
    take_step(NULL);
    return syscall(SYS_fallocate, descriptor, 0, offset, size) == 0 ? 0 : errno;
}

int rename(const char *path, const char *new_path) {
    take_step(NULL);
    return (int)syscall(SYS_rename, path, new_path);
}

int unlink(const char *path) {
    take_step(NULL);
    return (int)syscall(SYS_unlink, path);
}

/* No power is cut here, so there is no need to wait for the disk. */
int fsync(int descriptor) {
    (void)descriptor;
    take_step(NULL);
    return 0;
}

#pragma GCC visibility pop

static void on_signal(int number, siginfo_t *facts, void *machine) {
    enum { TRAP_FLAG = 0x100 };
    greg_t *flags = &((ucontext_t *)machine)->uc_mcontext.gregs[REG_EFL];

    if (number == SIGSEGV) {
        CHECK((char *)facts->si_addr >= mapping && (char *)facts->si_addr < mapping_end);
        take_step(facts->si_addr);
    }
    mprotect(mapping, MOST_BYTES, number == SIGSEGV ? PROT_READ | PROT_WRITE : PROT_READ);
    *flags = number == SIGSEGV ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
}

static void count_steps(void) {
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
    FILE *maps = fopen("/proc/self/maps", "r");

    for (char line[1024]; fgets(line, sizeof line, maps);) {
        if (strstr(line, "/live/work\n"))
            CHECK(sscanf(line, "%p-%p", (void **)&mapping, (void **)&mapping_end) == 2);
    }
    CHECK(!sigaction(SIGSEGV, &action, NULL) && !sigaction(SIGTRAP, &action, NULL));
    CHECK(!store || mprotect(mapping, MOST_BYTES, PROT_READ) == 0);
    is_counting = true;
}

static void (*change)(void);

static void make_change(int32_t unused) {
    (void)unused;
    count_steps();
    change();
}

/* Gives the number of steps that the child took. */
static int32_t run_until(void (*work)(void), int32_t fatal) {
    int status;

    change = work;
    steps->count = 0;
    steps->fatal = fatal;
    CHECK(waitpid(start_child(make_change, 0), &status, 0) > 0);
    CHECK(fatal < 0 ? status == 0 : WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    return steps->count;
}

/* ---- The state to start from ---------------------------------------------------------------- */

static struct {
    int64_t size;
    uint8_t bytes[MOST_BYTES];
} start[2];

static void open_live(void) {
    store = open_store("live", 0);
    table = stored(store, "table", NULL);
    count = stored(store, "count", NULL);
}

static void drop_live(void) {
    RELEASE(table, count, store);
    store = NULL;
    table = count = NULL;
}

static void make_start(void) {
    store = open_store("live", 0);
    table = stored(store, "table", float_table(ROWS, WIDTH, 1));
    count = stored(store, "count", scalar(10));
    ro_release(stored(store, "slot", scalar(20)));

    for (int32_t i = 0; i < 5; i++) {
        CHECK_OK(add(context, table, 1));
        CHECK_OK(ro_store_sync(store));
    }
    drop_live();

    for (int32_t i = 0; i < 2; i++) {
        int descriptor = open(file_in("live", store_files[i]), O_RDONLY);
        start[i].size = read(descriptor, start[i].bytes, MOST_BYTES);
        CHECK(start[i].size > 0 && start[i].size < MOST_BYTES && close(descriptor) == 0);
    }
}

static void start_again(bool has_working_file) {
    drop_live();
    remove_store("live");
    CHECK(mkdir("live", 0777) == 0);

    for (int32_t i = 0; i < 1 + has_working_file; i++)
        write_file(file_in("live", store_files[i]), start[i].bytes, start[i].size);
    if (has_working_file)
        open_live();
}

/* ---- What a kill must leave ----------------------------------------------------------------- */

static uint64_t digest_of_image(void) {
    remove_store("copy");
    CHECK(mkdir("copy", 0777) == 0 && link("live/image", "copy/image") == 0);

    ro_store *copy = open_store("copy", 0);
    uint64_t digest = digest_of(copy);
    ro_release(copy);
    return digest;
}

/* The timeout is 0, so any lock that outlived the child is a failure. */
static uint64_t check_survivor(uint64_t before, uint64_t after) {
    if (!store)
        open_live();

    uint64_t digest = digest_of(store), synced = digest_of_image();
    CHECK(digest == before || digest == after);
    CHECK(synced == before || synced == digest);

    /* No change has lost its mark. */
    CHECK_OK(ro_store_sync(store));
    CHECK(digest_of_image() == digest);

    /* No block is in two places. */
    for (float amount = 1; amount >= -1; amount -= 2) {
        CHECK_OK(add(context, count, amount));
        CHECK_OK(scatter(context, table, some_rows, 4, amount));
        CHECK_OK(add(context, table, amount));
    }
    CHECK_OK(ro_store_verify(store));
    CHECK(digest_of(store) == digest);
    return digest;
}

/* With `first`, which is killed at step `fatal`, the work starts from what that left. */
static int32_t kill_at_each_step(void (*work)(void), void (*first)(void), int32_t fatal,
                                 int32_t *last_before) {
    static bool is_bulk[MOST_STEPS];
    bool has_working_file = work != rebuild;
    int32_t kills = 0;

    start_again(true);
    uint64_t before = digest_of(store), after = before, found = before;

    for (int32_t step = -1, total = 0; step < total; step++) {
        if (step >= 0 && is_bulk[step])
            continue;

        start_again(has_working_file);
        if (first)
            run_until(first, fatal);
        int32_t taken = run_until(work, step);

        if (step < 0) {
            total = taken;
            memcpy(is_bulk, steps->is_bulk, sizeof is_bulk);
            after = has_working_file ? digest_of(store) : before;
            continue;
        }

        /* Once one kill is too late to prevent the change, so is every later one. */
        found = check_survivor(before, after) == before && found == before ? before : after;
        CHECK(digest_of(store) == found && (!first || found == after));
        *last_before = found == before ? step : *last_before;
        kills++;
    }
    CHECK(kills > 2 && (first || !has_working_file || after != before));
    return kills;
}

static void test_change(const char *title, void (*work)(void), bool with_recovery) {
    int32_t last_before = 0, unused;
    printf("%s: %d kills", title, kill_at_each_step(work, NULL, 0, &last_before));

    /* Recovery has the most to undo just before the commit, and the most to finish just after. */
    for (int32_t late = 0; with_recovery && late < 2; late++)
        printf(", %d in recovery", kill_at_each_step(read_all, work, last_before + late, &unused));
    printf("\n");
}

int main(void) {
    enter_scratch_folder();
    steps = shared_memory(sizeof *steps);
    context = ro_context_new();
    CHECK(ro_context_set_threads(context, 1) == RO_OK && parse_every_op());
    make_start();

    test_change("a scalar", add_to_scalar, true);
    test_change("a scatter", scatter_rows, false);
    test_change("a row", update_row, false);
    test_change("another shape", assign_another_shape, false);
    test_change("a scatter beside a reader", scatter_beside_a_reader, false);
    test_change("an optimizer's op", step_two_variables, false);
    test_change("a transaction", transact, true);
    test_change("an abort", abort_and_go_on, false);
    test_change("attaching", attach_two, false);
    test_change("removing", remove_and_sync, false);
    test_change("a sync that appends", sync_by_appending, false);
    test_change("a sync that rewrites", sync_by_rewriting, false);
    test_change("rebuilding", rebuild, false);

    drop_live();
    remove_store("live");
    remove_store("copy");
    leave_scratch_folder();
    return 0;
}

#else

int main(void) {
    return 77; /* Skipped. */
}

#endif
