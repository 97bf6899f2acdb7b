/* What every fuzz target shares: a strict allocator, a source of choices, and libFuzzer's calls. */
#ifndef RO_FUZZ_HARNESS_H
#define RO_FUZZ_HARNESS_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "core/bytes.h"

/* A broken promise ends the program, and libFuzzer keeps the input. */
#define EXPECT(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *text, const char *file, int line);

/*
 * A target defines these three. Each may draw, and must release what it allocates and does not
 * `keep`. The first tries an input. The others make inputs, so no corpus is stored: a sound one,
 * and one that is a little unlike another.
 */
void fuzz_one(ro_bytes input);
void write_sample(ro_writer *sample);
void write_mutant(ro_writer *mutant, ro_bytes input);

/* A context with one thread, for this input. */
extern ro_context *context;

/* Takes over a handle, or NULL, until the end of this input. */
void *keep(void *handle);

/* Makes the allocation that is `requests` from now fail. */
void fail_allocation(int64_t requests);

/* With FUZZ_TRACE in the environment, prints what an input does. */
__attribute__((format(printf, 1, 2))) void trace(const char *format, ...);
void trace_tensor(const char *role, const ro_tensor *tensor);

/* A number below `bound` <= 65536, from the input's next bytes. After those, it is seeded. */
int32_t draw(int32_t bound);
bool has_bytes(void);

/* For a target whose input is not a list of choices: makes them all follow from `seed`. */
void seed_choices(uint64_t seed);

/* Numbers that are close give results that look unrelated. */
uint64_t scramble(uint64_t bits);

/* Zero bytes give false, so the unusual case should hang on this. */
static inline bool one_in(int32_t odds) {
    return draw(odds) == odds - 1;
}

#define DRAW_FROM(array) ((array)[draw(RO_COUNT(array))])

#endif
