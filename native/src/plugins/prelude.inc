/* The templates that have scalar functions. Their loops go unused, so they are never compiled. */
#include "kernels/hot/activations.inc"
#include "kernels/hot/arithmetic.inc"
#include "kernels/hot/cast.inc"
#include "kernels/hot/derivatives.inc"
#include "kernels/hot/logic.inc"
#include "kernels/hot/transcendental.inc"
#include "kernels/hot/unary.inc"
