#include "core/pages.h"

#include <string.h>

#include "core/lock.h"
#include "core/status.h"
#include "os/process.h"

enum { CACHE_BLOCKS = 64, CACHE_BYTES = 256 << 20 };

typedef struct mapping {
    void *start;
    size_t bytes;
} mapping;

static struct {
    ro_mutex mutex;
    mapping blocks[CACHE_BLOCKS]; /* The oldest first. */
    int32_t count;
    size_t bytes;
} cache;

/* Sizes come in classes, eight for each power of two, so that near sizes share blocks. */
static size_t size_class(size_t bytes) {
    size_t step = (size_t)1 << (60 - __builtin_clzll(bytes));
    step = ro_min(ro_max((int64_t)step, RO_PAGES_MIN_BYTES), RO_HUGE_PAGE);
    return (bytes + step - 1) / step * step;
}

static mapping take(int32_t index) {
    mapping block = cache.blocks[index];

    cache.count--;
    cache.bytes -= block.bytes;
    memmove(&cache.blocks[index], &cache.blocks[index + 1], (cache.count - index) * sizeof block);
    return block;
}

static void unmap_oldest(void) {
    mapping block = take(0);
    ro_unmap(block.start, block.bytes);
}

static void empty_cache(void) {
    ro_lock(&cache.mutex);
    while (cache.count > 0)
        unmap_oldest();
    ro_unlock(&cache.mutex);
}

static void *reuse(size_t bytes) {
    void *start = NULL;

    ro_lock(&cache.mutex);
    for (int32_t i = cache.count - 1; i >= 0 && !start; i--) {
        if (cache.blocks[i].bytes == bytes)
            start = take(i).start;
    }
    ro_unlock(&cache.mutex);
    return start;
}

void *ro_pages_alloc(size_t bytes) {
    bytes = size_class(bytes);

    void *start = reuse(bytes);
    if (!start && bytes <= CACHE_BYTES)
        start = ro_map_pages(bytes);
    if (start)
        return start;

    /* Idle blocks must not add to the peak of a huge one, nor be why memory runs out. */
    empty_cache();
    return ro_map_pages(bytes);
}

void *ro_pages_extend(void *block, size_t bytes, size_t new_bytes) {
    return ro_remap_pages(block, size_class(bytes), size_class(new_bytes));
}

void ro_pages_free(void *block, size_t bytes) {
    bytes = size_class(bytes);
    if (bytes > CACHE_BYTES) {
        ro_unmap(block, bytes);
        return;
    }

    ro_lock(&cache.mutex);
    while (cache.count == CACHE_BLOCKS || cache.bytes + bytes > CACHE_BYTES)
        unmap_oldest();
    cache.blocks[cache.count++] = (mapping){block, bytes};
    cache.bytes += bytes;
    ro_unlock(&cache.mutex);
}

RO_ON_LOAD static void open_cache(void) {
    ro_mutex_init(&cache.mutex, RO_RANK_MEMORY);
}

RO_ON_UNLOAD static void close_cache(void) {
    empty_cache();
}
