#include "harness.h"

#include <errno.h>
#include <inttypes.h>
#include <sanitizer/allocator_interface.h>
#include <sanitizer/asan_interface.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "core/memory.h"

/* Huge sizes must fail at once, and neither fill the machine nor take seconds to. */
enum { MOST_BLOCK_BYTES = 1 << 20, MOST_BYTES = 16 << 20, MOST_BLOCKS = 1 << 15 };

static struct {
    uint64_t live_bytes, lasting_bytes, live_blocks;
    int64_t until_failure; /* The request that takes it to 0 fails. */
} heap;

static struct {
    const uint8_t *at, *end;
    uint64_t state;
} choices;

static struct {
    void **handles;
    size_t count, capacity;
} kept;

static bool is_tracing, is_seeded;

ro_context *context;

void fuzz_fail(const char *text, const char *file, int line) {
    fprintf(stderr, "%s:%d: failed: %s\nlast error: %s\n", file, line, text, ro_error_message());
    abort();
}

/* ---- Memory --------------------------------------------------------------------------------- */

/* Leaks are counted here, so the sanitizer need not record every allocation's stack. */
const char *__asan_default_options(void) {
    return "detect_leaks=0:malloc_context_size=0:quarantine_size_mb=4";
}

static void *allocate(void *user, uint64_t bytes) {
    (void)user;
    if (--heap.until_failure == 0 || bytes > MOST_BLOCK_BYTES ||
        heap.live_bytes + bytes > MOST_BYTES || heap.live_blocks == MOST_BLOCKS)
        return NULL;

    heap.live_bytes += bytes;
    heap.live_blocks++;
    return malloc(bytes);
}

static void release(void *user, void *block) {
    (void)user;
    heap.live_bytes -= __sanitizer_get_allocated_size(block);
    heap.live_blocks--;
    free(block);
}

void fail_allocation(int64_t requests) {
    trace("allocation %" PRId64 " from here fails", requests);
    heap.until_failure = requests;
}

void *keep(void *handle) {
    if (kept.count == kept.capacity) {
        kept.capacity = 2 * kept.capacity + 1024;
        kept.handles = realloc(kept.handles, kept.capacity * sizeof(void *));
        EXPECT(kept.handles != NULL);
    }
    return kept.handles[kept.count++] = handle;
}

/* ---- Tracing -------------------------------------------------------------------------------- */

void trace(const char *format, ...) {
    if (!is_tracing)
        return;

    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

void trace_tensor(const char *role, const ro_tensor *tensor) {
    int64_t dims[RO_MAX_RANK];
    int32_t rank;
    if (!is_tracing || !tensor || ro_tensor_static_shape(tensor, dims, &rank))
        return;

    ro_dtype dtype = ro_tensor_dtype(tensor);
    fprintf(stderr, "  %s: %s [%s", role, ro_dtype_name(dtype), rank < 0 ? "..." : "");
    for (int32_t i = 0; i < rank; i++)
        fprintf(stderr, "%s%" PRId64, i ? "," : "", dims[i]);
    fputc(']', stderr);

    const ro_node *node = ro_tensor_node(tensor);
    if (node)
        fprintf(stderr, " from %s", ro_node_name(node));

    const void *data = dtype == RO_INT32 || dtype == RO_INT64 ? ro_tensor_data(tensor) : NULL;
    for (int64_t i = 0; data && i < ro_tensor_size(tensor) && i < 12; i++)
        fprintf(stderr, " %" PRId64,
                dtype == RO_INT32 ? ((const int32_t *)data)[i] : ((const int64_t *)data)[i]);
    fputc('\n', stderr);
}

/* ---- Choices -------------------------------------------------------------------------------- */

bool has_bytes(void) {
    return choices.at < choices.end;
}

uint64_t scramble(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    return (bits ^ bits >> 27) * 0x94d049bb133111ebU;
}

static int32_t next_byte(void) {
    if (has_bytes())
        return *choices.at++;

    return (int32_t)(scramble(choices.state += 0x9e3779b97f4a7c15U) >> 56);
}

void seed_choices(uint64_t seed) {
    choices.at = choices.end;
    choices.state = seed;
}

int32_t draw(int32_t bound) {
    int32_t number = next_byte();
    return (bound > 256 ? number | next_byte() << 8 : number) % bound;
}

/* ---- Time and threads ----------------------------------------------------------------------- */

/* The library's clock, by the linker's doing. It races, so a long run meets the hook at once. */
int __wrap_clock_gettime(clockid_t clock, struct timespec *time);

int __wrap_clock_gettime(clockid_t clock, struct timespec *time) {
    static time_t seconds;
    (void)clock;
    *time = (struct timespec){.tv_sec = ++seconds};
    return 0;
}

/* A deadline by that clock would never come. */
int __wrap_pthread_cond_timedwait(void *condition, void *mutex, const struct timespec *deadline);

int __wrap_pthread_cond_timedwait(void *condition, void *mutex, const struct timespec *deadline) {
    (void)condition;
    (void)mutex;
    (void)deadline;
    return ETIMEDOUT;
}

/* No thread starts, so the caller does every share of the work, and an input always repeats. */
int __wrap_pthread_create(void *thread, const void *attributes, void *start, void *argument);

int __wrap_pthread_create(void *thread, const void *attributes, void *start, void *argument) {
    (void)thread;
    (void)attributes;
    (void)start;
    (void)argument;
    return EAGAIN;
}

static int32_t end_long_run(void) {
    return 1;
}

/* ---- Inputs --------------------------------------------------------------------------------- */

static void begin_input(const uint8_t *data, size_t size) {
    choices.at = data;
    choices.end = data + size;
    choices.state = 0;
    memcpy(&choices.state, data, size < sizeof choices.state ? size : sizeof choices.state);

    heap.lasting_bytes = heap.live_bytes;
    heap.until_failure = 0;
    context = keep(ro_context_new());
}

static void end_input(void) {
    while (kept.count > 0)
        ro_release(kept.handles[--kept.count]);
    EXPECT(heap.live_bytes == heap.lasting_bytes);
}

/* Replaces the input in `data` with a mutant of it, or with a sample. It gives the new size. */
static size_t rewrite(uint8_t *data, size_t size, size_t most, uint64_t seed, bool is_fresh) {
    ro_writer written = {0};

    begin_input(data, size);
    seed_choices(seed);
    if (is_fresh)
        write_sample(&written);
    else
        write_mutant(&written, (ro_bytes){data, (int64_t)size});

    size = ro_min(written.size, (int64_t)most);
    memcpy(data, ro_written(&written).data, size);
    ro_free(written.data);
    end_input();
    return size;
}

/* Input number n is sample n with a few changes, whatever the earlier ones reached. */
static size_t next_seeded_input(uint8_t *data, size_t most) {
    enum { MOST_CHANGES = 3 };
    static uint64_t number;
    size_t size = 0;

    number++;
    for (uint64_t change = 0; change <= number % (MOST_CHANGES + 1); change++)
        size = rewrite(data, size, most, number << 8 | change, change == 0);
    return size;
}

/* ---- libFuzzer's entry points --------------------------------------------------------------- */

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc;
    (void)argv;
    is_tracing = getenv("FUZZ_TRACE") != NULL;
    is_seeded = getenv("FUZZ_SEEDED") != NULL;

    EXPECT(setenv("RAWOPS_NUM_THREADS", "1", 1) == 0);
    EXPECT(ro_set_allocator(allocate, release, NULL) == RO_OK);
    for (int32_t i = 0; i < ro_op_count(); i++)
        EXPECT(ro_op_at(i) != NULL); /* This parses its signature, which stays. */
    ro_set_interrupt_hook(end_long_run);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    begin_input(data, size);
    fuzz_one((ro_bytes){data, (int64_t)size});
    end_input();
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    if (is_seeded)
        return next_seeded_input(data, most);
    if (seed % 4 == 1)
        return LLVMFuzzerMutate(data, size, ro_min((int64_t)most, (int64_t)size + 64));
    return rewrite(data, size, most, seed, seed % 16 == 0);
}
