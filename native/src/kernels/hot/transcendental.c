#include <tgmath.h>

#include "kernels/arithmetic.h"
#include "kernels/elementary.h"
#include "kernels/elementwise.h"

#define RO_TEMPLATE "kernels/hot/transcendental.inc"
#include "kernels/each_number.inc"

RO_DEFINE_LOOPS(ro_exp_loops, RO_EACH_FLOAT(exp_loop));
RO_DEFINE_LOOPS(ro_expm1_loops, RO_EACH_FLOAT(expm1_loop));
RO_DEFINE_LOOPS(ro_log_loops, RO_EACH_FLOAT(log_loop));
RO_DEFINE_LOOPS(ro_log1p_loops, RO_EACH_FLOAT(log1p_loop));
RO_DEFINE_LOOPS(ro_sin_loops, RO_EACH_FLOAT(sin_loop));
RO_DEFINE_LOOPS(ro_cos_loops, RO_EACH_FLOAT(cos_loop));
RO_DEFINE_LOOPS(ro_tanh_loops, RO_EACH_FLOAT(tanh_loop));
RO_DEFINE_LOOPS(ro_sigmoid_loops, RO_EACH_FLOAT(sigmoid_loop));
RO_DEFINE_LOOPS(ro_erf_loops, RO_EACH_FLOAT(erf_loop));
RO_DEFINE_LOOPS(ro_erfc_loops, RO_EACH_FLOAT(erfc_loop));
RO_DEFINE_LOOPS(ro_pow_loops, RO_EACH_WITH_SIGN(pow_loop));
