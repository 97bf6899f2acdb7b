#include "os/clock.h"

#include <time.h>

static int64_t read_clock(clockid_t clock) {
    struct timespec now;

    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * RO_SECOND + now.tv_nsec;
}

int64_t ro_nanoseconds(void) {
    return read_clock(CLOCK_MONOTONIC);
}

int64_t ro_coarse_nanoseconds(void) {
#ifdef __linux__
    return read_clock(CLOCK_MONOTONIC_COARSE);
#else
    return ro_nanoseconds();
#endif
}

int64_t ro_unix_nanoseconds(void) {
    return read_clock(CLOCK_REALTIME);
}

void ro_sleep(int64_t nanoseconds) {
    nanosleep(&(struct timespec){nanoseconds / RO_SECOND, nanoseconds % RO_SECOND}, NULL);
}
