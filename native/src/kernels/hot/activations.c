#include "kernels/activations.h"

#include <tgmath.h>

#include "kernels/elementary.h"

#define RO_TEMPLATE "kernels/hot/activations.inc"
#include "kernels/each_number.inc"

RO_DEFINE_LOOPS(ro_relu_loops, RO_EACH_NUMBER(relu_loop));
RO_DEFINE_LOOPS(ro_relu6_loops, RO_EACH_NUMBER(relu6_loop));
RO_DEFINE_LOOPS(ro_elu_loops, RO_EACH_FLOAT(elu_loop));
RO_DEFINE_LOOPS(ro_selu_loops, RO_EACH_FLOAT(selu_loop));
RO_DEFINE_LOOPS(ro_softplus_loops, RO_EACH_FLOAT(softplus_loop));
RO_DEFINE_LOOPS(ro_softsign_loops, RO_EACH_FLOAT(softsign_loop));

RO_DEFINE_LOOPS(ro_relu_grad_loops, RO_EACH_NUMBER(relu_grad_loop));
RO_DEFINE_LOOPS(ro_relu6_grad_loops, RO_EACH_NUMBER(relu6_grad_loop));
RO_DEFINE_LOOPS(ro_elu_grad_loops, RO_EACH_FLOAT(elu_grad_loop));
RO_DEFINE_LOOPS(ro_selu_grad_loops, RO_EACH_FLOAT(selu_grad_loop));
RO_DEFINE_LOOPS(ro_softplus_grad_loops, RO_EACH_FLOAT(softplus_grad_loop));
RO_DEFINE_LOOPS(ro_softsign_grad_loops, RO_EACH_FLOAT(softsign_grad_loop));

RO_DEFINE_LOOPS(ro_leak_loops, RO_EACH_FLOAT(leak_loop));
