/* A host's allocator gets every request, and any one of them may fail. */
#include "check.h"

typedef struct {
    int64_t live;
    int64_t until_failure; /* The request that takes it to 0 fails. */
} ledger;

static ledger books;

static void *allocate(void *user, uint64_t bytes) {
    ledger *own = user;
    if (--own->until_failure == 0)
        return NULL;

    own->live++;
    return malloc(bytes);
}

static void release(void *user, void *block) {
    ((ledger *)user)->live--;
    free(block);
}

/* Doubles a named variable while a read is held. Once a step fails, the rest are skipped. */
static bool job(void) {
    const float values[] = {1, 2, 3};
    const int64_t count = 3;

    ro_context *context = ro_context_new();
    ro_call *add = context ? ro_call_new("AddV2") : NULL;
    ro_tensor *x = add ? ro_tensor_from_data(RO_FLOAT32, &count, 1, values, sizeof values) : NULL;
    ro_tensor *variable = x ? ro_variable_new(context, RO_FLOAT32, "v") : NULL;
    bool assigned = variable && ro_variable_assign(context, variable, x, 1) == RO_OK;
    ro_tensor *before = assigned ? ro_variable_read(variable) : NULL;
    bool updated = before && ro_variable_assign_add(context, variable, x) == RO_OK;
    ro_tensor *sum = updated ? ro_operate(context, add, variable, before) : NULL;

    bool finished = sum != NULL;
    CHECK(finished ? float_at(sum, 2) == 9 : ro_error_code() == RO_RESOURCE_EXHAUSTED);

    books.until_failure = 0;
    if (assigned)
        CHECK(take_float(ro_variable_read(variable)) == (updated ? 2 : 1));

    void *handles[] = {sum, before, variable, x, add, context};
    for (size_t i = 0; i < sizeof handles / sizeof *handles; i++)
        ro_release(handles[i]);
    return finished;
}

int main(void) {
    CHECK(ro_set_allocator(allocate, NULL, &books) == RO_INVALID_ARGUMENT);
    CHECK_OK(ro_set_allocator(allocate, release, &books));

    /* The first run fills the registry, which stays. */
    CHECK(job());
    CHECK(ro_set_allocator(allocate, release, &books) == RO_FAILED_PRECONDITION);

    int64_t kept = books.live, request = 0;
    bool finished = false;
    while (!finished) {
        books.until_failure = ++request;
        finished = job();
        CHECK(books.live == kept);
    }
    CHECK(request > 5);
    return 0;
}
