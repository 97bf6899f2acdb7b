/*
 * Workers update a store in every way, and sync it, while they are killed at random moments. Every
 * change moves money without making any, so each snapshot must add up. A worker notes each change
 * that has returned, and the store must have those, and at most one more for each kill.
 */
#include <stdatomic.h>

#include "stores.h"

enum { WORKERS = 3, ROWS = 96, WIDTH = 64, KILLS = 1000 };

static ro_context *context;
static ro_store *store;
static ro_tensor *variables[3]; /* Two tables whose sum is zero, and a count of the transfers. */
static atomic_int *acknowledged, *beats;

static void open_all(void) {
    store = open_store("bank", 60);
    variables[0] = stored(store, "plus", float_table(ROWS, WIDTH, 0));
    variables[1] = stored(store, "minus", float_table(ROWS, WIDTH, 0));
    variables[2] = stored(store, "transfers", scalar(0));
}

static void close_all(void) {
    RELEASE(variables[0], variables[1], variables[2], store);
}

static void check_balance(ro_tensor *const *values) {
    const float *plus = ro_tensor_data(values[0]), *minus = ro_tensor_data(values[1]);
    bool is_balanced = true;

    for (int32_t i = 0; i < ROWS * WIDTH; i += WIDTH - 1)
        is_balanced &= plus[i] == -minus[i] && plus[i] == plus[i / WIDTH * WIDTH];
    CHECK(is_balanced);
}

static int32_t count_transfers(void) {
    ro_tensor *values[3];

    CHECK_OK(ro_snapshot(variables, 3, values));
    check_balance(values);
    RELEASE(values[0], values[1]);
    return (int32_t)take_float(values[2]);
}

static void transfer(uint64_t *seed) {
    uint32_t way = next_random(seed) % 8;
    int32_t rows[6];

    for (int32_t i = 0; i < 6; i++)
        rows[i] = (int32_t)(next_random(seed) % ROWS);

    ro_transaction *transaction = ro_transaction_begin(variables, 3, -1, 0);
    CHECK(transaction != NULL);
    for (int32_t i = 0; i < 2; i++) {
        float amount = i ? -1 : 1;
        CHECK_OK(way ? scatter(context, variables[i], rows, 6, amount)
                     : add(context, variables[i], amount));
    }
    CHECK_OK(add(context, variables[2], 1));

    if (way != 1) {
        CHECK_OK(ro_transaction_commit(transaction));
        ++*acknowledged;
    }
    ro_release(transaction);
}

/* Odd ones open the store for themselves, and the others go on with what fork gave them. */
static void work(int32_t number) {
    uint64_t seed = number;
    ro_tensor *held[3] = {NULL};

    if (number % 2) {
        close_all();
        open_all();
    }

    for (;; ++*beats) {
        uint32_t choice = next_random(&seed) % 64;

        if (choice == 0) {
            CHECK_OK(ro_store_sync(store));
        } else if (choice < 8) {
            if (held[0])
                check_balance(held);
            RELEASE(held[0], held[1], held[2]);
            CHECK_OK(ro_snapshot(variables, 3, held));
        } else {
            transfer(&seed);
        }
    }
}

int main(void) {
    pid_t workers[WORKERS];
    uint64_t seed = 1;

    enter_scratch_folder();
    acknowledged = shared_memory(2 * sizeof *acknowledged);
    beats = acknowledged + 1;
    context = ro_context_new();
    CHECK(ro_context_set_threads(context, 1) == RO_OK && parse_every_op());
    open_all();

    for (int32_t i = 0; i < WORKERS; i++)
        workers[i] = start_child(work, i);

    for (int32_t kills = 0; kills < KILLS; kills++) {
        /* The others have got somewhere since the last kill. */
        for (int until = *beats + 1 + (int)(next_random(&seed) % 8); *beats < until;) {
            CHECK(waitpid(-1, NULL, WNOHANG) == 0);
            usleep(100);
        }

        pid_t *victim = &workers[next_random(&seed) % WORKERS];
        kill_child(*victim);
        *victim = start_child(work, WORKERS + kills);

        int32_t least = *acknowledged, transfers = count_transfers();
        CHECK(transfers >= least && transfers <= *acknowledged + kills + 1 + WORKERS);
    }
    for (int32_t i = 0; i < WORKERS; i++)
        kill_child(workers[i]);

    /* The snapshots and logs of the dead were all used again. */
    int32_t transfers = count_transfers();
    printf("%d transfers, %d kills, and %d bytes\n", transfers, KILLS,
           (int)size_of("bank", "work"));
    CHECK(size_of("bank", "work") < 32 * ROWS * WIDTH * (int64_t)sizeof(float));

    CHECK_OK(ro_store_verify(store));
    CHECK_OK(ro_store_close(store));
    close_all();
    CHECK(size_of("bank", "work") < 0);
    open_all();
    CHECK(count_transfers() == transfers);

    close_all();
    ro_release(context);
    remove_store("bank");
    leave_scratch_folder();
    return 0;
}
