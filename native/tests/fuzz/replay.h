/* The optimiser's oracle: under a tape, a function runs op by op and is not simplified. */
#ifndef RO_FUZZ_REPLAY_H
#define RO_FUZZ_REPLAY_H

#include "draw.h"

/*
 * Runs a call of a function both ways. The results, and the variables among the arguments, must
 * have the same bits afterwards, but any NaN is as good as another. The function must have no
 * other state, and keep its effects.
 */
void compare_with_replay(const step *call);

#endif
