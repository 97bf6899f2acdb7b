/* The vector loops behind random.h. They work on a batch of bits at a time. */
#ifndef RO_KERNELS_GENERATOR_H
#define RO_KERNELS_GENERATOR_H

#include "kernels/isa.h"
#include "kernels/random.h"

enum { RO_BATCH_WORDS = 128, RO_BATCH_LONGS = RO_BATCH_WORDS / 2 };

typedef union ro_batch {
    _Alignas(64) uint32_t words[RO_BATCH_WORDS];
    uint64_t longs[RO_BATCH_LONGS];
    float floats[RO_BATCH_WORDS];
    double doubles[RO_BATCH_LONGS];
} ro_batch;

typedef struct ro_generator {
    /* Batch `index` of a draw, as random bits. The index is below 2^59. */
    void (*bits)(ro_batch *batch, ro_draw draw, uint64_t index);

    /* These turn the bits into numbers in place. Normal ones are NaN about one time in five. */
    void (*uniform_floats)(ro_batch *batch, int32_t digits);
    void (*uniform_doubles)(ro_batch *batch);
    void (*normal_floats)(ro_batch *batch);
    void (*normal_doubles)(ro_batch *batch);
} ro_generator;

RO_DECLARE_HOT(ro_generator, ro_generator);

#endif
