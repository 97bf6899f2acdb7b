/* The steps of TensorFlow's less common optimizers. */
#include "ops/optimizer.h"

#define STEP(...) RO_OPTIMIZER_OP(0, __VA_ARGS__)

#define SCALES_LINEAR "; multiply_linear_by_lr: bool = false"

const ro_op_spec ro_rarer_step_ops[] = {
    {
        .name = "ResourceApplyAdaMax",
        .summary = "An Adam step divided by the recent peak of the gradients' magnitudes.",
        .inputs = "var: resource; m: resource; v: resource; beta1_power: T; lr: T; beta1: T; "
                  "beta2: T; epsilon: T; grad: T",
        .attrs = RO_DENSE_STEP_ATTRS,
        STEP(RO_STEP_ADAMAX, RO_MEAN, RO_PEAK, RO_MEAN_POWER, RO_RATE, RO_MEAN_DECAY,
             RO_SQUARE_DECAY, RO_EPSILON_AFTER_ROOT, RO_GRADIENT),
    },
    {
        .name = "ResourceApplyAdadelta",
        .summary = "A step scaled by the recent size of the steps over that of the gradients.",
        .inputs = "var: resource; accum: resource; accum_update: resource; lr: T; rho: T; "
                  "epsilon: T; grad: T",
        .attrs = RO_DENSE_STEP_ATTRS,
        STEP(RO_STEP_ADADELTA, RO_SQUARE, RO_VELOCITY, RO_RATE, RO_SQUARE_DECAY, RO_EPSILON_IN_ROOT,
             RO_GRADIENT),
    },
    {
        .name = "ResourceSparseApplyAdadelta",
        .summary = "The Adadelta step on some rows. Repeats step one after another.",
        .inputs = "var: resource; accum: resource; accum_update: resource; lr: T; rho: T; "
                  "epsilon: T; grad: T; indices: Tindices",
        .attrs = RO_SPARSE_STEP_ATTRS,
        STEP(RO_STEP_ADADELTA, RO_SQUARE, RO_VELOCITY, RO_RATE, RO_SQUARE_DECAY, RO_EPSILON_IN_ROOT,
             RO_GRADIENT, RO_INDICES),
    },
    {
        .name = "ResourceApplyProximalGradientDescent",
        .summary = "A step of gradient descent, and then the L1 and L2 penalties.",
        .inputs = "var: resource; alpha: T; l1: T; l2: T; delta: T",
        .attrs = RO_DENSE_STEP_ATTRS,
        STEP(RO_STEP_PROXIMAL, RO_RATE, RO_L1, RO_L2, RO_GRADIENT),
    },
    {
        .name = "ResourceSparseApplyProximalGradientDescent",
        .summary = "The ProximalGradientDescent step on some rows. Repeats step in turn.",
        .inputs = "var: resource; alpha: T; l1: T; l2: T; grad: T; indices: Tindices",
        .attrs = RO_SPARSE_STEP_ATTRS,
        STEP(RO_STEP_PROXIMAL, RO_RATE, RO_L1, RO_L2, RO_GRADIENT, RO_INDICES),
    },
    {
        .name = "ResourceApplyProximalAdagrad",
        .summary = "An Adagrad step, and then the L1 and L2 penalties.",
        .inputs = "var: resource; accum: resource; lr: T; l1: T; l2: T; grad: T",
        .attrs = RO_DENSE_STEP_ATTRS,
        STEP(RO_STEP_PROXIMAL, RO_SQUARE, RO_RATE, RO_L1, RO_L2, RO_GRADIENT),
    },
    {
        .name = "ResourceSparseApplyProximalAdagrad",
        .summary = "The ProximalAdagrad step on some rows. Repeats step one after another.",
        .inputs = "var: resource; accum: resource; lr: T; l1: T; l2: T; grad: T; indices: Tindices",
        .attrs = RO_SPARSE_STEP_ATTRS,
        STEP(RO_STEP_PROXIMAL, RO_SQUARE, RO_RATE, RO_L1, RO_L2, RO_GRADIENT, RO_INDICES),
    },
    {
        .name = "ResourceApplyFtrl",
        .summary = "Follows the regularized leader: sets a variable from sums of its gradients.",
        .inputs = "var: resource; accum: resource; linear: resource; grad: T; lr: T; l1: T; l2: T; "
                  "lr_power: T",
        .attrs = RO_DENSE_STEP_ATTRS SCALES_LINEAR,
        STEP(RO_STEP_FTRL, RO_SQUARE, RO_MEAN, RO_GRADIENT, RO_RATE, RO_L1, RO_L2, RO_RATE_POWER),
    },
    {
        .name = "ResourceSparseApplyFtrl",
        .summary = "The Ftrl step on some rows. Repeats step one after another.",
        .inputs = "var: resource; accum: resource; linear: resource; grad: T; indices: Tindices; "
                  "lr: T; l1: T; l2: T; lr_power: T",
        .attrs = RO_SPARSE_STEP_ATTRS SCALES_LINEAR,
        STEP(RO_STEP_FTRL, RO_SQUARE, RO_MEAN, RO_GRADIENT, RO_INDICES, RO_RATE, RO_L1, RO_L2,
             RO_RATE_POWER),
    },
    {
        .name = "ResourceApplyFtrlV2",
        .summary = "An Ftrl step with an L2 penalty on the gradient too.",
        .inputs = "var: resource; accum: resource; linear: resource; grad: T; lr: T; l1: T; l2: T; "
                  "l2_shrinkage: T; lr_power: T",
        .attrs = RO_DENSE_STEP_ATTRS SCALES_LINEAR,
        STEP(RO_STEP_FTRL, RO_SQUARE, RO_MEAN, RO_GRADIENT, RO_RATE, RO_L1, RO_L2, RO_SHRINKAGE,
             RO_RATE_POWER),
    },
    {
        .name = "ResourceSparseApplyFtrlV2",
        .summary = "The FtrlV2 step on some rows. Repeats step one after another.",
        .inputs = "var: resource; accum: resource; linear: resource; grad: T; indices: Tindices; "
                  "lr: T; l1: T; l2: T; l2_shrinkage: T; lr_power: T",
        .attrs = RO_SPARSE_STEP_ATTRS SCALES_LINEAR,
        STEP(RO_STEP_FTRL, RO_SQUARE, RO_MEAN, RO_GRADIENT, RO_INDICES, RO_RATE, RO_L1, RO_L2,
             RO_SHRINKAGE, RO_RATE_POWER),
    },
    {0},
};
