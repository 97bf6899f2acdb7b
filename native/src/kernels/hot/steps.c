#include "kernels/steps.h"

#include <tgmath.h>

/* The 16-bit floats go through the loops of float32. */
#ifndef RO_COMMON_DTYPES_ONLY
#define RO_COMMON_DTYPES_ONLY
#endif

#define RO_TEMPLATE "kernels/hot/steps.inc"
#include "kernels/each_number.inc"

#define BOTH_FLOATS(name) RO_FOR_DTYPE(RO_FLOAT32, name), RO_FOR_DTYPE(RO_FLOAT64, name)

const ro_step_loops RO_HOT(ro_step_loops) = {{
    [RO_STEP_DESCENT] = {BOTH_FLOATS(descent)},
    [RO_STEP_MOMENTUM] = {BOTH_FLOATS(momentum)},
    [RO_STEP_KERAS_MOMENTUM] = {BOTH_FLOATS(keras_momentum)},
    [RO_STEP_ADAGRAD] = {BOTH_FLOATS(adagrad)},
    [RO_STEP_RMSPROP] = {BOTH_FLOATS(rmsprop)},
    [RO_STEP_ADAM] = {BOTH_FLOATS(adam)},
    [RO_STEP_ADAMAX] = {BOTH_FLOATS(adamax)},
    [RO_STEP_ADADELTA] = {BOTH_FLOATS(adadelta)},
    [RO_STEP_PROXIMAL] = {BOTH_FLOATS(proximal)},
    [RO_STEP_FTRL] = {BOTH_FLOATS(ftrl)},
    [RO_STEP_TOTALS] = {BOTH_FLOATS(totals)},
}};
