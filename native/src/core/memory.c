#include "core/memory.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "core/pages.h"
#include "core/stock.h"
#include "os/process.h"

static struct {
    ro_allocate_fn allocate; /* NULL for malloc. */
    ro_free_fn release;
    void *user;
    atomic_bool used;
} allocator;

ro_status ro_set_allocator(ro_allocate_fn allocate, ro_free_fn release, void *user) {
    if (!allocate || !release)
        return ro_invalid("ro_set_allocator needs both functions");
    if (atomic_load(&allocator.used))
        return ro_fail(RO_FAILED_PRECONDITION,
                       "ro_set_allocator must come before any call that allocates");

    allocator.allocate = allocate;
    allocator.release = release;
    allocator.user = user;
    return RO_OK;
}

static void *checked(void *block, uint64_t bytes) {
    if (!block)
        ro_error_format(RO_RESOURCE_EXHAUSTED,
                        "out of memory: could not allocate %" PRIu64 " bytes", bytes);
    else if (!atomic_load_explicit(&allocator.used, memory_order_relaxed))
        atomic_store(&allocator.used, true);
    return block;
}

void *ro_alloc(uint64_t bytes) {
    if (bytes > PTRDIFF_MAX)
        return checked(NULL, bytes);

    bytes += bytes == 0;
    return checked(allocator.allocate ? allocator.allocate(allocator.user, bytes) : malloc(bytes),
                   bytes);
}

void *ro_calloc(int64_t count, uint64_t item_bytes) {
    int64_t bytes;
    if (count < 0 || __builtin_mul_overflow(count, item_bytes, &bytes))
        return checked(NULL, UINT64_MAX);

    void *block = ro_alloc(bytes);
    return block ? memset(block, 0, bytes) : NULL;
}

void ro_free(void *block) {
    if (!allocator.allocate)
        free(block);
    else if (block)
        allocator.release(allocator.user, block);
}

char *ro_copy_text(const char *text, size_t bytes) {
    char *copy = ro_alloc(bytes + 1);
    if (!copy)
        return NULL;

    memcpy(copy, text, bytes);
    copy[bytes] = '\0';
    return copy;
}

ro_status ro_reserve(void *array_pointer, int32_t *capacity, int64_t needed, size_t item_bytes) {
    if (needed <= *capacity)
        return RO_OK;
    if (needed > INT32_MAX)
        return ro_fail(RO_RESOURCE_EXHAUSTED, "a list cannot hold %" PRId64 " items", needed);

    int64_t grown = ro_min(ro_max(ro_max(needed, 4), 2 * (int64_t)*capacity), INT32_MAX);
    void *old, *items = ro_calloc(grown, item_bytes);
    if (!items)
        return RO_RESOURCE_EXHAUSTED;

    memcpy(&old, array_pointer, sizeof old);
    if (old)
        memcpy(items, old, *capacity * item_bytes);
    ro_free(old);

    memcpy(array_pointer, &items, sizeof items);
    *capacity = (int32_t)grown;
    return RO_OK;
}

/*
 * A host's allocator sees every block, and so does a sanitizer, unless it looks for races.
 * WebAssembly has no pages apart from those of malloc.
 */
static bool uses_pages(uint64_t bytes) {
#if defined(__wasm__) || (defined(RO_SANITIZED) && !defined(__SANITIZE_THREAD__))
    (void)bytes;
    return false;
#else
    return bytes >= RO_PAGES_MIN_BYTES && bytes <= PTRDIFF_MAX && !allocator.allocate;
#endif
}

/* A sanitizer would miss the use of a block that is idle in a stock. */
#ifdef RO_SANITIZED
enum { USES_STOCK = false };
#else
enum { USES_STOCK = true };
#endif

void *ro_buffer_alloc(uint64_t bytes) {
    if (uses_pages(bytes))
        return checked(ro_pages_alloc(bytes), bytes);

    void *block = ro_stock_take(bytes);
    return block ? block : ro_alloc(bytes);
}

void ro_buffer_discard(void *part, size_t bytes) {
    if (uses_pages(bytes))
        ro_discard_pages(part, bytes);
}

void *ro_buffer_extend(void *block, size_t bytes, uint64_t new_bytes) {
    return uses_pages(bytes) && uses_pages(new_bytes) ? ro_pages_extend(block, bytes, new_bytes)
                                                      : NULL;
}

void ro_buffer_free(void *block, size_t bytes) {
    if (block && uses_pages(bytes))
        ro_pages_free(block, bytes);
    else if (block && !(USES_STOCK && ro_stock_put(block, bytes)))
        ro_free(block);
}
