/*
 * Threads record when each of their updates and reads began and ended, on one logical clock. The
 * history must be one that some order of whole updates explains.
 *
 * Writer k adds 1 to every element of column k. So a read tells how many updates of each writer it
 * holds, and a read that is torn has rows that disagree.
 *
 * It is done for one variable, and then for two that transactions update and snapshots read. Both
 * are done again with the variables in a store, by threads and then by processes.
 */
#include <sched.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <time.h>

#include "stores.h"

enum { MEETINGS = 20, WRITERS = 4, READERS = 2, ROWS = 300, UPDATES = 400, READS = 600 };

typedef struct span {
    int64_t began, ended;
} span;

typedef struct reading {
    span time;
    int32_t seen[WRITERS];
} reading;

/* It is in memory that processes share. */
static struct {
    pthread_barrier_t meeting;
    _Atomic int64_t clock_ticks;
    span updates[WRITERS][UPDATES];
    reading readings[READERS][READS];
} * shared;

static ro_context *context;
static ro_tensor *variables[2];
static int32_t num_variables;

/* Left alone, a thread may finish before the next one starts. So all meet now and then. */
static void keep_pace(int64_t step, int64_t steps) {
    if (step % (steps / MEETINGS) == 0)
        pthread_barrier_wait(&shared->meeting);
    sched_yield();
}

static int64_t tick(void) {
    return atomic_fetch_add(&shared->clock_ticks, 1);
}

static ro_tensor *int_tensor(const int64_t *dims, int32_t rank, int32_t **data) {
    ro_tensor *tensor = ro_tensor_new(RO_INT32, dims, rank);
    CHECK(tensor && (*data = ro_tensor_mutable_data(tensor)));
    return tensor;
}

typedef struct writing {
    int32_t writer;
    ro_tensor *whole, *one_row, *indices, *updates;
    ro_call *call;
} writing;

/* Each writer has another way: whole, broadcast, scatter of rows, or scatter of elements. */
static void add_to(ro_tensor *variable, const writing *way) {
    ro_tensor *inputs[] = {variable, way->indices, way->updates};

    CHECK_OK(way->writer == 0   ? ro_variable_assign_add(context, variable, way->whole)
             : way->writer == 1 ? ro_variable_update(context, variable, RO_UPDATE_ADD, way->one_row)
                                : ro_execute(context, way->call, inputs, 3, NULL, 0));
}

/* Row by row, which other threads would see if it were not for the transaction. */
static void add_to_each_row(ro_tensor *variable, const writing *way) {
    for (int64_t row = 0; row < ROWS; row++) {
        CHECK_OK(ro_variable_update_row(context, variable, row, RO_UPDATE_ADD, way->one_row));
        if (row == 0)
            sched_yield();
    }
}

/* Writers list the variables in either order, and now and then first make a try that they undo. */
static void add_to_both(const writing *way, int64_t step) {
    ro_tensor *listed[] = {variables[way->writer % 2], variables[1 - way->writer % 2]};

    for (int32_t tries = step % 3 ? 1 : 2; tries > 0; tries--) {
        ro_transaction *transaction = ro_transaction_begin(listed, 2, -1, 0);
        CHECK(transaction != NULL);

        (step % 8 ? add_to : add_to_each_row)(listed[0], way);
        sched_yield();
        add_to(listed[1], way);
        CHECK_OK(tries > 1 ? ro_transaction_abort(transaction)
                           : ro_transaction_commit(transaction));
        ro_release(transaction);
    }
}

static void *write_column(void *history) {
    int32_t writer = (int32_t)((span(*)[UPDATES])history - shared->updates), *data;
    const int64_t shape[] = {ROWS, WRITERS}, pairs[] = {ROWS, 2};

    ro_tensor *whole = int_tensor(shape, 2, &data);
    for (int32_t row = 0; row < ROWS; row++)
        data[row * WRITERS + writer] = 1;
    ro_tensor *one_row = int_tensor(shape + 1, 1, &data);
    data[writer] = 1;
    ro_tensor *ones = int_tensor(shape, 1, &data);
    for (int32_t row = 0; row < ROWS; row++)
        data[row] = 1;
    ro_tensor *rows = int_tensor(shape, 1, &data);
    for (int32_t row = 0; row < ROWS; row++)
        data[row] = row;
    ro_tensor *cells = int_tensor(pairs, 2, &data);
    for (int32_t i = 0; i < 2 * ROWS; i++)
        data[i] = i % 2 ? writer : i / 2;

    ro_call *scatter = ro_call_new(writer == 2 ? "ResourceScatterAdd" : "ResourceScatterNdAdd");
    writing way = {writer, whole, one_row, writer == 2 ? rows : cells, writer == 2 ? whole : ones,
                   scatter};

    for (span *update = history; update < (span *)history + UPDATES; update++) {
        keep_pace(update - (span *)history, UPDATES);
        update->began = tick();
        if (num_variables == 1)
            add_to(variables[0], &way);
        else
            add_to_both(&way, update - (span *)history);
        update->ended = tick();
    }

    RELEASE(whole, one_row, ones, rows, cells, scatter);
    return NULL;
}

static void read_once(reading *read) {
    ro_tensor *values[2] = {NULL};

    read->time.began = tick();
    if (num_variables == 1)
        values[0] = ro_variable_read(variables[0]);
    else
        CHECK_OK(ro_snapshot(variables, 2, values));
    read->time.ended = tick();

    for (int32_t i = 0; i < num_variables; i++) {
        const int32_t *data = ro_tensor_data(values[i]);
        CHECK(data != NULL);

        if (i == 0)
            memcpy(read->seen, data, sizeof read->seen);
        for (int32_t row = 0; row < ROWS; row++)
            CHECK(memcmp(data + row * WRITERS, read->seen, sizeof read->seen) == 0);
        ro_release(values[i]);
    }
}

static void *read_all(void *history) {
    for (int32_t i = 0; i < READS; i++) {
        keep_pace(i, READS);
        read_once((reading *)history + i);
    }
    return NULL;
}

/* It holds every update that ended before it began, and none that began after it ended. */
static bool is_timely(const reading *read) {
    for (int32_t writer = 0; writer < WRITERS; writer++) {
        int32_t seen = read->seen[writer];

        if (seen < 0 || seen > UPDATES ||
            (seen < UPDATES && shared->updates[writer][seen].ended < read->time.began) ||
            (seen > 0 && shared->updates[writer][seen - 1].began > read->time.ended))
            return false;
    }
    return true;
}

static bool holds_all_of(const reading *a, const reading *b) {
    for (int32_t writer = 0; writer < WRITERS; writer++) {
        if (a->seen[writer] < b->seen[writer])
            return false;
    }
    return true;
}

/* Any two reads agree on the order of updates, and a later one never goes back. */
static bool agree(const reading *a, const reading *b) {
    if (a->time.ended < b->time.began)
        return holds_all_of(b, a);
    return holds_all_of(a, b) || holds_all_of(b, a);
}

static void check_history(void) {
    const reading *all = &shared->readings[0][0];

    for (int32_t i = 0; i < READERS * READS; i++) {
        CHECK(is_timely(&all[i]));
        for (int32_t k = 0; k < READERS * READS; k++)
            CHECK(agree(&all[i], &all[k]));
    }

    const reading *midway = &shared->readings[0][READS / 2];
    CHECK(midway->seen[0] > 0 && midway->seen[0] < UPDATES);

    /* The check itself: a read that misses a finished update must not pass. */
    reading stale = {{tick(), tick()}, {UPDATES, UPDATES, UPDATES - 1, UPDATES}};
    CHECK(!is_timely(&stale));
}

static void *take_part(void *number) {
    intptr_t i = (intptr_t)number;
    return i < READERS ? read_all(shared->readings[i]) : write_column(shared->updates[i - READERS]);
}

#if RO_HAS_STORES
static void nap(int signal_number) {
    (void)signal_number;
    nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
}

/* A timer makes it give up the processor in mid-op, so that ops overlap even with one core free. */
static void take_part_as_process(int32_t number) {
    struct sigaction action = {.sa_handler = nap, .sa_flags = SA_RESTART};
    struct itimerval often = {{.tv_usec = 1000}, {.tv_usec = 1000}};

    CHECK(!sigaction(SIGALRM, &action, NULL) && !setitimer(ITIMER_REAL, &often, NULL));
    take_part((void *)(intptr_t)number);
}
#else
#define take_part_as_process NULL
#endif

static void make_history(ro_store *store, bool uses_processes) {
    pthread_t threads[WRITERS + READERS];
    pid_t children[WRITERS + READERS];
    int32_t *data;

    for (int32_t i = 0; i < num_variables; i++)
        variables[i] = variable_of(context, int_tensor((const int64_t[]){ROWS, WRITERS}, 2, &data));
    if (store)
        CHECK_OK(
            ro_store_attach(store, (const char *[]){"a", "b"}, variables, NULL, num_variables));

    for (intptr_t i = 0; i < WRITERS + READERS; i++) {
        if (uses_processes)
            children[i] = start_child(take_part_as_process, (int32_t)i);
        else
            CHECK(pthread_create(&threads[i], NULL, take_part, (void *)i) == 0);
    }
    for (int32_t i = 0; i < WRITERS + READERS; i++) {
        if (uses_processes)
            finish_child(children[i]);
        else
            pthread_join(threads[i], NULL);
    }
    check_history();

    read_once(&shared->readings[0][0]);
    CHECK(is_timely(&shared->readings[0][0]));
    release_all((void **)variables, num_variables);
}

static bool share_barrier(pthread_barrier_t *barrier, unsigned count) {
#if RO_HAS_STORES
    pthread_barrierattr_t options;

    return !pthread_barrierattr_init(&options) &&
           !pthread_barrierattr_setpshared(&options, PTHREAD_PROCESS_SHARED) &&
           !pthread_barrier_init(barrier, &options, count);
#else
    return !pthread_barrier_init(barrier, NULL, count);
#endif
}

int main(void) {
    shared = shared_memory(sizeof *shared);
    CHECK(share_barrier(&shared->meeting, WRITERS + READERS));
    context = ro_context_new();
    enter_scratch_folder();

    for (num_variables = 1; num_variables <= 2; num_variables++) {
        make_history(NULL, false);
        if (!HAS(STORES, "a history in a store"))
            continue;

        for (int32_t uses_processes = 0; uses_processes < 2; uses_processes++) {
            ro_store *store = open_store("store", -1);
            make_history(store, uses_processes);
            ro_release(store);
            remove_store("store");
        }
    }
    leave_scratch_folder();
    ro_release(context);
    return 0;
}
