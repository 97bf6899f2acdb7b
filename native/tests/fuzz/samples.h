/* A parser's target starts from sound samples, which it makes itself, so no corpus is stored. */
#ifndef RO_FUZZ_SAMPLES_H
#define RO_FUZZ_SAMPLES_H

#include "harness.h"
#include "io/bytes.h"

/* The target defines this. It may draw, and may keep handles. */
void write_sample(ro_writer *sample);

/* Asks an open checkpoint, or NULL, for all that it has, and restores some of that. */
void read_checkpoint(ro_checkpoint *checkpoint);

#endif
