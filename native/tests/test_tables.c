/* Tables, queues and keyed variables through rawops.h, with each request for memory failing. */
#include "system.h"

enum { BATCH = 50, WIDTH = 4, MAX_ROWS = 120, ROUNDS = 200 };

static ro_context *context;

/* Runs an op that has no outputs. */
#define RUN(call, ...)                                                                             \
    ro_execute(context, call, (ro_tensor *[]){__VA_ARGS__},                                        \
               sizeof((ro_tensor *[]){__VA_ARGS__}) / sizeof(ro_tensor *), NULL, 0)

static ro_tensor *keys_from(int64_t first) {
    ro_tensor *keys = ro_tensor_new(RO_INT64, &(int64_t){BATCH}, 1);

    for (int64_t i = 0; i < BATCH; i++)
        ((int64_t *)ro_tensor_mutable_data(keys))[i] = (first + i) << 40;
    return keys;
}

/* Runs an op that counts a resource's contents. */
static int64_t count_with(const char *op, ro_tensor *handle) {
    ro_call *call = ro_call_new(op);
    ro_tensor *count = ro_apply(context, call, &handle, 1);

    CHECK(count != NULL);
    int64_t value = *(const int64_t *)ro_tensor_data(count);
    RELEASE(call, count);
    return value;
}

static void test_a_table_grows_or_stays_as_it_was(void) {
    ro_call *make = ro_call_new("MutableHashTableV2"), *insert = ro_call_new("LookupTableInsertV2");

    CHECK_OK(ro_call_set_int(make, "key_dtype", RO_INT64));
    CHECK_OK(ro_call_set_int(make, "value_dtype", RO_INT64));
    ro_tensor *table = ro_apply(context, make, NULL, 0);

    for (int64_t size = 0, request = 1; size < 4 * BATCH; request++) {
        ro_tensor *keys = keys_from(size);

        fail_request(request, true);
        ro_status status = RUN(insert, table, keys, keys);
        CHECK(stop_failing() ? status == RO_RESOURCE_EXHAUSTED : status == RO_OK);

        size += status == RO_OK ? BATCH : 0;
        request *= status != RO_OK;
        CHECK(count_with("LookupTableSizeV2", table) == size);
        ro_release(keys);
    }
    RELEASE(make, insert, table);
}

static void *produce(void *queue) {
    ro_call *enqueue = ro_call_new("QueueEnqueueV2"), *close = ro_call_new("QueueCloseV2");

    for (int32_t i = 0; i < ROUNDS; i++) {
        ro_tensor *element = scalar((float)i);
        CHECK_OK(RUN(enqueue, queue, element));
        ro_release(element);
    }
    CHECK_OK(RUN(close, queue));
    RELEASE(enqueue, close);
    return NULL;
}

static void test_a_queue_waits_until_a_deadline_or_a_close(void) {
    ro_call *make = ro_call_new("FIFOQueueV2"), *dequeue = ro_call_new("QueueDequeueV2");
    pthread_t producer;

    CHECK_OK(ro_call_set_int(make, "component_types", RO_FLOAT32));
    CHECK_OK(ro_call_set_int(make, "capacity", 2));
    CHECK_OK(ro_call_set_int(dequeue, "component_types", RO_FLOAT32));
    ro_tensor *queue = ro_apply(context, make, NULL, 0);

    ro_set_deadline(0.01);
    CHECK_REFUSED(!ro_apply(context, dequeue, &queue, 1), RO_DEADLINE_EXCEEDED, "timed out");
    ro_set_deadline(-1);

    CHECK(pthread_create(&producer, NULL, produce, queue) == 0);
    for (int32_t i = 0; i < ROUNDS; i++)
        CHECK(take_float(ro_apply(context, dequeue, &queue, 1)) == (float)i);
    CHECK_REFUSED(!ro_apply(context, dequeue, &queue, 1), RO_OUT_OF_RANGE, "closed");

    CHECK(pthread_join(producer, NULL) == 0);
    RELEASE(make, dequeue, queue);
}

static ro_tensor *new_keyed_variable(void) {
    ro_call *make = ro_call_new("KeyedHandleOp");
    ro_tensor *zero = scalar(0);

    CHECK_OK(ro_call_set_int(make, "key_dtype", RO_INT64));
    CHECK_OK(ro_call_set_shape(make, "row_shape", &(int64_t){WIDTH}, 1));
    CHECK_OK(ro_call_set_tensor(make, "initial", zero));
    CHECK_OK(ro_call_set_tensor(make, "scale", zero));
    CHECK_OK(ro_call_set_int(make, "max_rows", MAX_ROWS));

    ro_tensor *handle = ro_apply(context, make, NULL, 0);
    RELEASE(make, zero);
    return handle;
}

/* Each round adds to the same keys, and to some new ones that evict others. */
static void *add_to_rows(void *variable) {
    ro_call *add = ro_call_new("KeyedScatterAdd"), *gather = ro_call_new("KeyedGather");
    ro_tensor *one = scalar(1), *shared = keys_from(0), *rows;

    CHECK_OK(ro_call_set_int(gather, "dtype", RO_FLOAT32));
    for (int64_t round = 1; round <= ROUNDS; round++) {
        ro_transaction *transaction = ro_transaction_begin((ro_tensor *[]){variable}, 1, -1, 0);
        ro_tensor *fresh = keys_from(round * BATCH);

        CHECK_OK(RUN(add, variable, shared, one));
        CHECK_OK(RUN(add, variable, fresh, one));
        CHECK_OK(round % 2 ? ro_transaction_commit(transaction)
                           : ro_transaction_abort(transaction));

        CHECK((rows = ro_apply(context, gather, (ro_tensor *[]){variable, shared}, 2)));
        CHECK(float_at(rows, 0) == float_at(rows, BATCH * WIDTH - 1));
        RELEASE(transaction, fresh, rows);
    }
    RELEASE(add, gather, one, shared);
    return NULL;
}

static void test_threads_share_a_keyed_variable(void) {
    ro_tensor *variable = new_keyed_variable(), *shared = keys_from(0);
    ro_call *gather = ro_call_new("KeyedGather");
    pthread_t other;

    CHECK(pthread_create(&other, NULL, add_to_rows, variable) == 0);
    add_to_rows(variable);
    CHECK(pthread_join(other, NULL) == 0);

    CHECK_OK(ro_call_set_int(gather, "dtype", RO_FLOAT32));
    CHECK(take_float(ro_apply(context, gather, (ro_tensor *[]){variable, shared}, 2)) == ROUNDS);
    CHECK(count_with("KeyedSize", variable) == MAX_ROWS);
    RELEASE(variable, shared, gather);
}

int main(void) {
    CHECK_OK(count_allocations());
    CHECK(parse_every_op());
    context = ro_context_new();
    CHECK_OK(ro_context_set_threads(context, 1));

    int64_t blocks = live_blocks();
    test_a_table_grows_or_stays_as_it_was();
    if (HAS(THREADS, "a queue and a keyed variable that threads share")) {
        test_a_queue_waits_until_a_deadline_or_a_close();
        test_threads_share_a_keyed_variable();
    }
    CHECK(live_blocks() == blocks);

    ro_release(context);
    return 0;
}
