/* Transactions: what each thread sees, what undoing costs, and how every wait ends. */
#include <math.h>
#include <stdatomic.h>

#include "system.h"

enum { SIZE = 100000, BYTES = SIZE * sizeof(float) };

static ro_context *context;
static ro_tensor *a, *b, *one, *ones;
static pthread_barrier_t meeting;

static ro_transaction *begin(ro_tensor *first, ro_tensor *second) {
    ro_transaction *transaction =
        ro_transaction_begin((ro_tensor *[]){first, second}, second ? 2 : 1, -1, 0);
    CHECK(transaction != NULL);
    return transaction;
}

static void commit(ro_transaction *transaction) {
    CHECK_OK(ro_transaction_commit(transaction));
    ro_release(transaction);
}

static ro_status add(ro_tensor *variable) {
    return ro_variable_assign_add(context, variable, ones);
}

static ro_status add_at(ro_tensor *variable, int64_t row) {
    return ro_variable_update_row(context, variable, row, RO_UPDATE_ADD, one);
}

static float value_at(ro_tensor *variable, int64_t row) {
    return take_float(ro_variable_read_row(context, variable, row));
}

/* An optimizer's step that subtracts 1. */
static ro_status descend(ro_tensor *variable) {
    ro_call *call = ro_call_new("ResourceApplyGradientDescent");
    ro_status status =
        call ? ro_execute(context, call, (ro_tensor *[]){variable, one, ones}, 3, NULL, 0)
             : ro_error_code();
    ro_release(call);
    return status;
}

static pthread_t start(void *(*body)(void *), void *argument) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, body, argument) == 0);
    return thread;
}

static void *join(pthread_t thread) {
    void *result;
    CHECK(pthread_join(thread, &result) == 0);
    return result;
}

static void meet(void) {
    pthread_barrier_wait(&meeting);
}

/* ---- One thread ----------------------------------------------------------------------------- */

static void test_only_what_is_listed_may_change(void) {
    ro_transaction *transaction = begin(a, a);
    CHECK_REFUSED(add(b), RO_FAILED_PRECONDITION, "not part of the transaction");

    ro_tensor *made = variable_of(context, filled_vector(5, SIZE));
    CHECK_OK(add(made));
    commit(begin(b, NULL));
    CHECK_OK(add(b));
    ro_release(transaction);
    CHECK(uniform_value(made) == 5 && uniform_value(b) == 0);

    transaction = ro_transaction_begin(NULL, 0, -1, RO_TRANSACTION_GROWS);
    CHECK_OK(add(b));
    commit(transaction);
    CHECK(uniform_value(b) == 1);
    ro_release(made);
}

static void *end_anothers(void *transaction) {
    CHECK_REFUSED(ro_transaction_commit(transaction), RO_FAILED_PRECONDITION, "only the thread");
    CHECK_REFUSED(ro_transaction_abort(transaction), RO_FAILED_PRECONDITION, "only the thread");
    return NULL;
}

static void test_misuse(void) {
    CHECK_REFUSED(!ro_transaction_begin(&one, 1, -1, 0), RO_INVALID_ARGUMENT, "handle");
    CHECK_REFUSED(!ro_transaction_begin(NULL, 1, -1, 0), RO_INVALID_ARGUMENT, "handles");
    CHECK_REFUSED(!ro_transaction_begin(&a, 1, NAN, 0), RO_INVALID_ARGUMENT, "timeout");
    CHECK_REFUSED(!ro_transaction_begin(&a, 1, -1, 2), RO_INVALID_ARGUMENT, "flags");
    CHECK_REFUSED(ro_transaction_commit(NULL), RO_INVALID_ARGUMENT, "a transaction");
    CHECK_REFUSED(ro_snapshot(&a, 1, NULL), RO_INVALID_ARGUMENT, "values");

    ro_transaction *outer = begin(a, NULL), *inner = begin(a, NULL);
    CHECK_OK(add(a));
    if (HAS(THREADS, "ending another thread's transaction"))
        join(start(end_anothers, inner));
    CHECK_REFUSED(ro_transaction_commit(outer), RO_FAILED_PRECONDITION, "still open");
    CHECK_REFUSED(ro_transaction_commit(inner), RO_FAILED_PRECONDITION, "already ended");
    CHECK_OK(ro_transaction_abort(inner));
    CHECK(uniform_value(a) == 0);
    RELEASE(outer, inner);
}

static void test_unwinding(void) {
    ro_transaction *outer = begin(a, NULL);
    CHECK_OK(add(a));
    ro_transaction *middle = begin(b, NULL), *inner = begin(a, NULL);
    CHECK_OK(add(a));

    CHECK_REFUSED(ro_transaction_unwind(-1), RO_INVALID_ARGUMENT, "depth");
    CHECK_OK(ro_transaction_unwind(INT32_MAX));
    CHECK(ro_transaction_depth() == 3);
    CHECK_OK(ro_transaction_unwind(1));
    CHECK(ro_transaction_depth() == 1 && uniform_value(a) == 1);
    CHECK_OK(ro_transaction_unwind(0));
    CHECK(ro_transaction_depth() == 0 && uniform_value(a) == 0);
    RELEASE(outer, middle, inner);
}

static void test_costs(void) {
    take_peak_bytes();
    ro_transaction *transaction = begin(a, b);
    CHECK_OK(add_at(a, 7));
    CHECK(value_at(a, 7) == 1);
    ro_release(transaction);
    CHECK(value_at(a, 7) == 0);

    ro_transaction *outer = begin(a, b), *inner = begin(a, b);
    CHECK_OK(descend(a));
    CHECK_OK(descend(b));
    commit(inner);
    commit(outer);
    CHECK(take_peak_bytes() < BYTES / 10);
    CHECK(uniform_value(a) == -1 && uniform_value(b) == -1);

    /* However many changes there are, what is kept for undoing them stays bounded. */
    transaction = begin(a, NULL);
    for (int64_t i = 0; i < 5000; i++) {
        inner = begin(a, NULL);
        CHECK_OK(i < 4900 ? add_at(a, i) : add(a));
        commit(inner);
    }
    ro_release(transaction);
    CHECK(take_peak_bytes() < 4 * BYTES && uniform_value(a) == -1);
}

/* With a read held, even the abort needs memory. */
static bool fails_somewhere(int64_t request, bool lasts, bool commits) {
    float before = uniform_value(a);
    ro_tensor *values[2] = {NULL}, *held = ro_variable_read(b);

    fail_request(request, lasts);
    ro_transaction *transaction = ro_transaction_begin((ro_tensor *[]){a, b}, 2, -1, 0);
    bool is_done = transaction && !add_at(a, 3) && !ro_snapshot((ro_tensor *[]){a, b}, 2, values) &&
                   (!commits ||
                    (!ro_variable_update_row(context, a, 3, RO_UPDATE_SUB, one) && !descend(a) &&
                     !add(a) && !descend(a) && !descend(b) && !ro_transaction_commit(transaction)));
    CHECK(is_done || ro_error_code() == RO_RESOURCE_EXHAUSTED);
    ro_release(transaction);
    bool has_failed = stop_failing();

    float after = is_done && commits ? before - 1 : before;
    CHECK(uniform_value(a) == after && uniform_value(b) == after && float_at(held, 0) == before);
    CHECK(!values[0] || float_at(values[0], 3) == before + 1);
    RELEASE(held, values[0], values[1]);
    return has_failed;
}

static void test_lack_of_memory(void) {
    for (int32_t way = 0; way < 4; way++) {
        int64_t request = 1;
        while (fails_somewhere(request, way & 1, way & 2))
            request++;
        CHECK(request > 5);
    }
}

/* ---- Several threads ------------------------------------------------------------------------ */

static void *expect_nothing_yet(void *unused) {
    ro_tensor *values[2];

    CHECK(ro_variable_form(a) == ro_tensor_form(ones));
    CHECK_OK(ro_snapshot((ro_tensor *[]){a, b}, 2, values));
    CHECK(float_at(values[0], 7) == 0 && float_at(values[1], 7) == 0 && value_at(a, 7) == 0);
    RELEASE(values[0], values[1]);

    CHECK_REFUSED(!ro_transaction_begin(&a, 1, 0.002, 0), RO_DEADLINE_EXCEEDED, "timed out");
    return unused;
}

static void test_readers_do_not_wait_for_the_end(void) {
    ro_transaction *transaction = begin(a, b);

    CHECK_OK(add_at(a, 7));
    CHECK_OK(add(b));
    join(start(expect_nothing_yet, NULL));
    commit(transaction);
    CHECK(value_at(a, 7) == 1 && uniform_value(b) == 1);
}

static int32_t interrupt(void) {
    return 1;
}

static void *expect_interrupt(void *unused) {
    CHECK_REFUSED(add(a), RO_CANCELLED, "interrupted");
    return unused;
}

static void test_the_hook_ends_a_wait(void) {
    ro_transaction *transaction = begin(a, NULL);

    ro_set_interrupt_hook(interrupt);
    join(start(expect_interrupt, NULL));
    ro_set_interrupt_hook(NULL);
    commit(transaction);
}

/* Gives NULL if it was the one to give up. */
static void *take_one_then_the_other(void *first) {
    ro_tensor *second = first == a ? b : a;
    ro_transaction *outer = begin(first, NULL);

    CHECK_OK(add_at(first, 0));
    meet();
    CHECK(value_at(second, 0) == 0);
    meet();

    ro_transaction *inner = ro_transaction_begin(&second, 1, -1, 0);
    if (!inner) {
        CHECK_REFUSED(true, RO_ABORTED, "waiting for this one");
        ro_release(outer);
        return NULL;
    }
    commit(inner);
    commit(outer);
    return first;
}

static void test_one_of_a_cycle_gives_up(void) {
    pthread_t other = start(take_one_then_the_other, b);
    bool has_committed = take_one_then_the_other(a);

    CHECK(has_committed == !join(other));
    CHECK(value_at(a, 0) == has_committed && value_at(b, 0) == !has_committed);
}

static void *leave_open(void *unused) {
    ro_transaction *transaction = begin(a, b);

    (void)unused;
    CHECK_OK(add_at(a, 7));
    CHECK_OK(add(b));
    CHECK_OK(descend(b));
    meet();
    meet();
    return transaction;
}

static void check_untouched(void) {
    CHECK(uniform_value(a) == 0 && uniform_value(b) == 0);

    ro_transaction *transaction = begin(a, b);
    CHECK_OK(add(b));
    commit(transaction);
    CHECK(uniform_value(b) == 1);
}

static ro_tensor *own;
static ro_transaction *own_transaction;

static void go_on_in_the_child(int32_t unused) {
    (void)unused;
    commit(own_transaction);
    CHECK(uniform_value(own) == 1);
    check_untouched();
}

static void test_fork_and_the_end_of_a_thread_undo(void) {
    pthread_t other = start(leave_open, NULL);

    own = variable_of(context, filled_vector(0, SIZE));
    own_transaction = begin(own, NULL);
    CHECK_OK(add(own));
    meet();
    if (HAS(FORK, "open transactions in a child"))
        finish_child(start_child(go_on_in_the_child, 0));
    meet();

    RELEASE(own_transaction, own, join(other));
    check_untouched();
}

static atomic_bool has_had_a_turn;

static void *hold_again_and_again(void *unused) {
    for (bool is_first = true; !atomic_load(&has_had_a_turn); is_first = false) {
        ro_transaction *transaction = begin(a, NULL);
        if (is_first)
            meet();
        usleep(1000);
        commit(transaction);
    }
    return unused;
}

static void test_a_waiter_gets_its_turn(void) {
    pthread_t other = start(hold_again_and_again, NULL);

    meet();
    CHECK_OK(add(a));
    atomic_store(&has_had_a_turn, true);
    join(other);
}

static void run(void (*test)(void)) {
    int64_t blocks = live_blocks();

    a = variable_of(context, filled_vector(0, SIZE));
    b = variable_of(context, filled_vector(0, SIZE));
    test();
    RELEASE(a, b);
    CHECK(live_blocks() == blocks);
}

int main(void) {
    CHECK_OK(count_allocations());
    context = ro_context_new();
    CHECK_OK(ro_context_set_threads(context, 1));
    one = scalar(1);
    ones = filled_vector(1, SIZE);
    CHECK(ro_op_find("ResourceApplyGradientDescent") != NULL);

    run(test_only_what_is_listed_may_change);
    run(test_misuse);
    run(test_unwinding);
    run(test_costs);
    run(test_lack_of_memory);

    if (HAS(THREADS, "transactions of several threads")) {
        CHECK(pthread_barrier_init(&meeting, NULL, 2) == 0);
        run(test_readers_do_not_wait_for_the_end);
        run(test_the_hook_ends_a_wait);
        run(test_one_of_a_cycle_gives_up);
        run(test_fork_and_the_end_of_a_thread_undo);
        run(test_a_waiter_gets_its_turn);
    }
    RELEASE(one, ones, context);
    return 0;
}
