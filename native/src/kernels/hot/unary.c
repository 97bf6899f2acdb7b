#include <tgmath.h>

#include "kernels/elementwise.h"

#define RO_TEMPLATE "kernels/hot/unary.inc"
#include "kernels/each_number.inc"

RO_DEFINE_LOOPS(ro_square_loops, RO_EACH_NUMBER(square_loop));
RO_DEFINE_LOOPS(ro_neg_loops, RO_EACH_WITH_SIGN(neg_loop));
RO_DEFINE_LOOPS(ro_abs_loops, RO_EACH_WITH_SIGN(abs_loop));
RO_DEFINE_LOOPS(ro_sign_loops, RO_EACH_WITH_SIGN(sign_loop));
RO_DEFINE_LOOPS(ro_reciprocal_loops, RO_EACH_WITH_SIGN(reciprocal_loop));
RO_DEFINE_LOOPS(ro_round_loops, RO_EACH_WITH_SIGN(round_loop));
RO_DEFINE_LOOPS(ro_sqrt_loops, RO_EACH_FLOAT(sqrt_loop));
RO_DEFINE_LOOPS(ro_rsqrt_loops, RO_EACH_FLOAT(rsqrt_loop));
RO_DEFINE_LOOPS(ro_floor_loops, RO_EACH_FLOAT(floor_loop));
RO_DEFINE_LOOPS(ro_ceil_loops, RO_EACH_FLOAT(ceil_loop));
