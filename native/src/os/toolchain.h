/* What each system's compiler and C library spell in their own way. */
#ifndef RO_OS_TOOLCHAIN_H
#define RO_OS_TOOLCHAIN_H

/* Around the host's own constructors and destructors, even when it links us statically. */
#define RO_ON_LOAD __attribute__((constructor(101)))

#ifdef _WIN32
/* There it would run only at exit, after our threads were killed with whatever locks they held. */
#define RO_ON_UNLOAD __attribute__((unused))
#define RO_PRINTF_KIND __MINGW_PRINTF_FORMAT
#include <stdio.h>
#else
#define RO_ON_UNLOAD __attribute__((destructor(101)))
#define RO_PRINTF_KIND printf
#endif

#define RO_PRINTF(index) __attribute__((format(RO_PRINTF_KIND, index, (index) + 1)))

/* lgamma, but it leaves the host's `signgam` alone where the C library has a way. */
double ro_log_gamma(double x);

#endif
