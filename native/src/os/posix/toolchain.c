/* NOLINTNEXTLINE(bugprone-reserved-identifier): macOS hides lgamma_r without it. */
#define _REENTRANT 1
#include "os/toolchain.h"

#include <math.h>

double ro_log_gamma(double x) {
#ifdef _WIN32
    return lgamma(x);
#else
    int sign;
    return lgamma_r(x, &sign);
#endif
}
