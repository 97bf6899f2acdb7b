/* Random numbers from a key and a counter, laid out as TensorFlow's stateless ops lay them out. */
#ifndef RO_KERNELS_PHILOX_H
#define RO_KERNELS_PHILOX_H

#include "kernels/random.h"

/* The place in the stream that a pair of seeds names. */
ro_philox ro_philox_from_seeds(uint64_t first, uint64_t second);

void ro_philox_floats(ro_tensor *tensor, ro_philox start, ro_distribution distribution,
                      int32_t threads);

/* Fills 32-bit or 64-bit integers from `range` values that start at `least`. 0 means all. */
void ro_philox_integers(ro_tensor *tensor, ro_philox start, uint64_t least, uint64_t range,
                        int32_t threads);

#endif
