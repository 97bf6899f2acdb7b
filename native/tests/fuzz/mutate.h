/* Small changes that know enough of an input's form to get past a parser's first checks. */
#ifndef RO_FUZZ_MUTATE_H
#define RO_FUZZ_MUTATE_H

#include "harness.h"

/* For a target that draws from its input: up to `most` choices. */
void write_choices(ro_writer *sample, int32_t most);

void mutate_bytes(ro_writer *mutant, ro_bytes input);

/* Works on whole tokens. `words`, with | between them, are those that it may bring in. */
void mutate_text(ro_writer *mutant, ro_bytes input, const char *words);

/* Changes one field of a protocol buffer, at any depth, and mends the lengths around it. */
void mutate_message(ro_writer *mutant, ro_bytes input, const char *words);

#endif
