/* The vector loops behind random.h and philox.h. They work on a batch of bits at a time. */
#ifndef RO_KERNELS_GENERATOR_H
#define RO_KERNELS_GENERATOR_H

#include "kernels/isa.h"
#include "kernels/random.h"

enum {
    RO_BATCH_WORDS = 128,
    RO_BATCH_LONGS = RO_BATCH_WORDS / 2,
    RO_BATCH_COUNTERS = RO_BATCH_WORDS / 4
};

typedef union ro_batch {
    _Alignas(64) uint32_t words[RO_BATCH_WORDS];
    uint64_t longs[RO_BATCH_LONGS];
    float floats[RO_BATCH_WORDS];
    double doubles[RO_BATCH_LONGS];
} ro_batch;

typedef struct ro_generator {
    /* The bits of counters that are `spacing` apart. Only `stream` keeps the words in order. */
    void (*bits)(ro_batch *batch, ro_philox first, uint32_t spacing);
    void (*stream)(ro_batch *batch, ro_philox first, uint32_t spacing);

    /* These turn the bits into numbers in place. Normal ones are NaN about one time in five. */
    void (*uniform_floats)(ro_batch *batch, int32_t digits);
    void (*uniform_doubles)(ro_batch *batch);
    void (*normal_floats)(ro_batch *batch);
    void (*normal_doubles)(ro_batch *batch);

    /* The same as TensorFlow does it, from a stream. */
    void (*fraction_floats)(ro_batch *batch, int32_t digits);
    void (*fraction_doubles)(ro_batch *batch);
    void (*box_muller_floats)(ro_batch *batch);
    void (*box_muller_doubles)(ro_batch *batch);
} ro_generator;

RO_DECLARE_HOT(ro_generator, ro_generator);

const ro_generator *ro_active_generator(void);

/* Of a float narrower than float64. */
static inline int32_t ro_significant_digits(ro_dtype dtype) {
    return dtype == RO_FLOAT32 ? 24 : dtype == RO_FLOAT16 ? 11 : 8;
}

/* Copies out the first elements of a batch. It holds the 16-bit floats as float32. */
void ro_store_batch(ro_dtype dtype, void *elements, const ro_batch *batch, int64_t count);

#endif
