#include "kernels/elementwise.h"

#define RO_TEMPLATE "kernels/hot/derivatives.inc"
#include "kernels/each_number.inc"

RO_DEFINE_LOOPS(ro_tanh_grad_loops, RO_EACH_FLOAT(tanh_grad_loop));
RO_DEFINE_LOOPS(ro_sigmoid_grad_loops, RO_EACH_FLOAT(sigmoid_grad_loop));
RO_DEFINE_LOOPS(ro_sqrt_grad_loops, RO_EACH_FLOAT(sqrt_grad_loop));
RO_DEFINE_LOOPS(ro_rsqrt_grad_loops, RO_EACH_FLOAT(rsqrt_grad_loop));
RO_DEFINE_LOOPS(ro_reciprocal_grad_loops, RO_EACH_FLOAT(reciprocal_grad_loop));
