/* Clocks, all in nanoseconds. */
#ifndef RO_OS_CLOCK_H
#define RO_OS_CLOCK_H

#include <stdint.h>

enum { RO_MILLISECOND = 1000000, RO_SECOND = 1000000000 };

/* A clock that never goes back. */
int64_t ro_nanoseconds(void);

/* The same to within a few milliseconds, at a fraction of the cost. */
int64_t ro_coarse_nanoseconds(void);

/* Since the start of 1970, in UTC. */
int64_t ro_unix_nanoseconds(void);

/* A signal may end it early. */
void ro_sleep(int64_t nanoseconds);

#endif
