/* Sequences of calls on graphs, functions, sessions, tapes and variables, in any order. */
#ifndef RO_FUZZ_PROGRAM_H
#define RO_FUZZ_PROGRAM_H

#include "draw.h"

/* Acts until the input ends, but at least so often. It gives the graph that it built, kept. */
ro_graph *draw_program(int32_t least_actions);

#endif
