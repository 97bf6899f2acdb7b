#include "allocator.h"

#include <stdatomic.h>
#include <stdlib.h>

#if defined(__APPLE__)
#include <malloc/malloc.h>
#define malloc_usable_size malloc_size
#else
#include <malloc.h>
#endif

#ifdef _WIN32
#define malloc_usable_size _msize
#endif

static _Atomic int64_t blocks, bytes_held, peak_bytes, base_bytes;
static _Atomic int64_t requests, first_failure, last_failure;

void *counted_allocate(void *user, uint64_t bytes) {
    (void)user;

    int64_t request = ++requests;
    void *block = request >= first_failure && request <= last_failure ? NULL : malloc(bytes);
    if (!block)
        return NULL;

    blocks++;
    bytes_held += (int64_t)malloc_usable_size(block);
    if (bytes_held > peak_bytes)
        peak_bytes = bytes_held;
    return block;
}

void counted_release(void *user, void *block) {
    (void)user;

    blocks--;
    bytes_held -= (int64_t)malloc_usable_size(block);
    free(block);
}

int64_t live_blocks(void) {
    return blocks;
}

int64_t take_peak_bytes(void) {
    int64_t growth = peak_bytes - base_bytes;

    peak_bytes = base_bytes = bytes_held;
    return growth;
}

void fail_request(int64_t request, bool lasts) {
    requests = 0;
    first_failure = request;
    last_failure = lasts ? INT64_MAX : request;
}

bool has_failed(void) {
    return last_failure > 0 && requests >= first_failure;
}

bool stop_failing(void) {
    bool was_met = has_failed();

    last_failure = 0;
    return was_met;
}
