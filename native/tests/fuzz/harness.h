/* What every fuzz target shares: a strict allocator, and a source of choices. */
#ifndef RO_FUZZ_HARNESS_H
#define RO_FUZZ_HARNESS_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "rawops.h"

#define COUNT(array) ((int32_t)(sizeof(array) / sizeof *(array)))

/* A broken promise ends the program, and libFuzzer keeps the input. */
#define EXPECT(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *text, const char *file, int line);

/* A target defines this. Whatever it allocates and does not `keep`, it must release. */
void fuzz_one(const uint8_t *data, size_t size);

/* The harness calls these around `fuzz_one`. The second releases what was kept, and finds leaks. */
void begin_input(const uint8_t *data, size_t size);
void end_input(void);

/* A context with one thread, for this input. */
extern ro_context *context;

/* Takes over a handle, or NULL, until the end of this input. */
void *keep(void *handle);

/* Makes the allocation that is `requests` from now fail. */
void fail_allocation(int64_t requests);

/* With FUZZ_TRACE in the environment, prints what an input does. */
__attribute__((format(printf, 1, 2))) void trace(const char *format, ...);
void trace_tensor(const char *role, const ro_tensor *tensor);

/* A number below `bound`, from the input's next bytes. Past their end, it is pseudo-random. */
int32_t draw(int32_t bound);
bool has_bytes(void);

/* Zero bytes give false, so the unusual case should hang on this. */
static inline bool one_in(int32_t odds) {
    return draw(odds) == odds - 1;
}

#define DRAW_FROM(array) ((array)[draw(COUNT(array))])

#endif
