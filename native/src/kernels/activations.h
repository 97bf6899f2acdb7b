/* The loops of activation functions and their gradients. */
#ifndef RO_KERNELS_ACTIVATIONS_H
#define RO_KERNELS_ACTIVATIONS_H

#include "kernels/pack.h"

/* Over (out, x). A NaN stays one. */
extern const ro_loop_set ro_relu_loops, ro_relu6_loops, ro_elu_loops, ro_selu_loops,
    ro_softplus_loops, ro_softsign_loops;

/* Over (out, gradient, x), where for elu and selu x is the function's result. */
extern const ro_loop_set ro_relu_grad_loops, ro_relu6_grad_loops, ro_elu_grad_loops,
    ro_selu_grad_loops, ro_softplus_grad_loops, ro_softsign_grad_loops;

/* Over (out, value, x, alpha): the value, times alpha unless x is positive. Alpha is a scalar. */
extern const ro_loop_set ro_leak_loops;

/* The constants with which selu keeps a mean of 0 and a variance of 1. */
#define SELU_SCALE 1.0507009873554805
#define SELU_DEPTH 1.7580993408473768

#endif
