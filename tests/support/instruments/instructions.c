/* Brackets the code whose instructions callgrind is to count. Each count gets a file. */
#include <valgrind/callgrind.h>

void start_counting(void) {
    CALLGRIND_START_INSTRUMENTATION;
    CALLGRIND_ZERO_STATS;
}

void write_count(void) {
    CALLGRIND_DUMP_STATS;
}
