/* Random numbers. Each element depends on the draw and on its place alone, never on the threads. */
#ifndef RO_KERNELS_RANDOM_H
#define RO_KERNELS_RANDOM_H

#include "core/tensor.h"

/* Names the numbers of one run of an op. Different draws give independent numbers. */
typedef struct ro_draw {
    uint64_t key, number;
} ro_draw;

/* A place in a stream of Philox4x32-10, where each counter gives 128 bits. */
typedef struct ro_philox {
    uint64_t key;
    __uint128_t counter;
} ro_philox;

typedef enum ro_distribution {
    RO_UNIFORM, /* In [0, 1). */
    RO_NORMAL,
    RO_TRUNCATED_NORMAL /* Within two standard deviations. */
} ro_distribution;

void ro_random_floats(ro_tensor *tensor, ro_draw draw, ro_distribution distribution,
                      int32_t threads);

/* Fills an int32 or int64 tensor evenly from [least, limit), which is not empty. */
void ro_random_integers(ro_tensor *tensor, ro_draw draw, int64_t least, int64_t limit,
                        int32_t threads);

/* Copies the `rows` equal parts of a tensor to another, in a random order. */
void ro_random_shuffle(ro_tensor *to, const ro_tensor *from, int64_t rows, ro_draw draw);

#endif
