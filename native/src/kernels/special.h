/* Loops for the rarer functions of mathematics. They take one double at a time. */
#ifndef RO_KERNELS_SPECIAL_H
#define RO_KERNELS_SPECIAL_H

#include "kernels/loop.h"

/* Of one number. */
ro_loop ro_tan_loop, ro_asin_loop, ro_acos_loop, ro_atan_loop, ro_sinh_loop, ro_cosh_loop,
    ro_asinh_loop, ro_acosh_loop, ro_atanh_loop, ro_log_gamma_loop, ro_digamma_loop,
    ro_bessel_i0e_loop, ro_bessel_i1e_loop, ro_inverse_erf_loop, ro_normal_quantile_loop;

/* Of two. */
ro_loop ro_atan2_loop, ro_zeta_loop, ro_polygamma_loop, ro_lower_gamma_loop, ro_upper_gamma_loop,
    ro_lower_gamma_slope_loop;

/* Of two doubles, and of two floats. */
ro_loop ro_nextafter_loop, ro_nextafterf_loop;

/* Of three. */
ro_loop ro_incomplete_beta_loop;

#endif
