/* The steps of TensorFlow's optimizers. */
#include "ops/optimizer.h"

#define STEP(...) RO_OPTIMIZER_OP(0, __VA_ARGS__)

#define NESTEROV "; use_nesterov: bool = false"
#define UPDATE_SLOTS "; update_slots: bool = true"

const ro_op_spec ro_optimizer_ops[] = {
    {
        .name = "ResourceApplyGradientDescent",
        .summary = "Subtracts alpha times delta from a variable.",
        .inputs = "var: resource; alpha: T; delta: T",
        .attrs = RO_DENSE_STEP_ATTRS,
        STEP(RO_STEP_DESCENT, RO_RATE, RO_GRADIENT),
    },
    {
        .name = "ResourceApplyMomentum",
        .summary = "A step along a decaying sum of gradients.",
        .inputs = "var: resource; accum: resource; lr: T; grad: T; momentum: T",
        .attrs = RO_DENSE_STEP_ATTRS NESTEROV,
        STEP(RO_STEP_MOMENTUM, RO_VELOCITY, RO_RATE, RO_GRADIENT, RO_MOMENTUM),
    },
    {
        .name = "ResourceSparseApplyMomentum",
        .summary = "The Momentum step on some rows. Repeats step one after another.",
        .inputs = "var: resource; accum: resource; lr: T; grad: T; indices: Tindices; momentum: T",
        .attrs = RO_SPARSE_STEP_ATTRS NESTEROV,
        STEP(RO_STEP_MOMENTUM, RO_VELOCITY, RO_RATE, RO_GRADIENT, RO_INDICES, RO_MOMENTUM),
    },
    {
        .name = "ResourceApplyKerasMomentum",
        .summary = "A step along a decaying sum of earlier steps.",
        .inputs = "var: resource; accum: resource; lr: T; grad: T; momentum: T",
        .attrs = RO_DENSE_STEP_ATTRS NESTEROV,
        STEP(RO_STEP_KERAS_MOMENTUM, RO_VELOCITY, RO_RATE, RO_GRADIENT, RO_MOMENTUM),
    },
    {
        .name = "ResourceSparseApplyKerasMomentum",
        .summary = "The KerasMomentum step on some rows. Repeats step one after another.",
        .inputs = "var: resource; accum: resource; lr: T; grad: T; indices: Tindices; momentum: T",
        .attrs = RO_SPARSE_STEP_ATTRS NESTEROV,
        STEP(RO_STEP_KERAS_MOMENTUM, RO_VELOCITY, RO_RATE, RO_GRADIENT, RO_INDICES, RO_MOMENTUM),
    },
    {
        .name = "ResourceApplyAdagrad",
        .summary = "A step divided by the root of the sum of squared gradients.",
        .inputs = "var: resource; accum: resource; lr: T; grad: T",
        .attrs = RO_DENSE_STEP_ATTRS UPDATE_SLOTS,
        STEP(RO_STEP_ADAGRAD, RO_SQUARE, RO_RATE, RO_GRADIENT),
    },
    {
        .name = "ResourceSparseApplyAdagrad",
        .summary = "The Adagrad step on some rows. Repeats step one after another.",
        .inputs = "var: resource; accum: resource; lr: T; grad: T; indices: Tindices",
        .attrs = RO_SPARSE_STEP_ATTRS UPDATE_SLOTS,
        STEP(RO_STEP_ADAGRAD, RO_SQUARE, RO_RATE, RO_GRADIENT, RO_INDICES),
    },
    {
        .name = "ResourceApplyAdagradV2",
        .summary = "An Adagrad step with epsilon added to the root.",
        .inputs = "var: resource; accum: resource; lr: T; epsilon: T; grad: T",
        .attrs = RO_DENSE_STEP_ATTRS UPDATE_SLOTS,
        STEP(RO_STEP_ADAGRAD, RO_SQUARE, RO_RATE, RO_EPSILON_AFTER_ROOT, RO_GRADIENT),
    },
    {
        .name = "ResourceSparseApplyAdagradV2",
        .summary = "The AdagradV2 step on some rows. Repeats step one after another.",
        .inputs = "var: resource; accum: resource; lr: T; epsilon: T; grad: T; indices: Tindices",
        .attrs = RO_SPARSE_STEP_ATTRS UPDATE_SLOTS,
        STEP(RO_STEP_ADAGRAD, RO_SQUARE, RO_RATE, RO_EPSILON_AFTER_ROOT, RO_GRADIENT, RO_INDICES),
    },
    {
        .name = "ResourceApplyRMSProp",
        .summary = "A step divided by the root of a moving mean of squared gradients.",
        .inputs = "var: resource; ms: resource; mom: resource; lr: T; rho: T; momentum: T; "
                  "epsilon: T; grad: T",
        .attrs = RO_DENSE_STEP_ATTRS,
        STEP(RO_STEP_RMSPROP, RO_SQUARE, RO_VELOCITY, RO_RATE, RO_SQUARE_DECAY, RO_MOMENTUM,
             RO_EPSILON_IN_ROOT, RO_GRADIENT),
    },
    {
        .name = "ResourceSparseApplyRMSProp",
        .summary = "The RMSProp step on some rows. Repeats step one after another.",
        .inputs = "var: resource; ms: resource; mom: resource; lr: T; rho: T; momentum: T; "
                  "epsilon: T; grad: T; indices: Tindices",
        .attrs = RO_SPARSE_STEP_ATTRS,
        STEP(RO_STEP_RMSPROP, RO_SQUARE, RO_VELOCITY, RO_RATE, RO_SQUARE_DECAY, RO_MOMENTUM,
             RO_EPSILON_IN_ROOT, RO_GRADIENT, RO_INDICES),
    },
    {
        .name = "ResourceApplyCenteredRMSProp",
        .summary = "A step divided by the moving standard deviation of the gradients.",
        .inputs = "var: resource; mg: resource; ms: resource; mom: resource; lr: T; rho: T; "
                  "momentum: T; epsilon: T; grad: T",
        .attrs = RO_DENSE_STEP_ATTRS,
        STEP(RO_STEP_RMSPROP, RO_MEAN, RO_SQUARE, RO_VELOCITY, RO_RATE, RO_SQUARE_DECAY,
             RO_MOMENTUM, RO_EPSILON_IN_ROOT, RO_GRADIENT),
    },
    {
        .name = "ResourceSparseApplyCenteredRMSProp",
        .summary = "The CenteredRMSProp step on some rows. Repeats step one after another.",
        .inputs = "var: resource; mg: resource; ms: resource; mom: resource; lr: T; rho: T; "
                  "momentum: T; epsilon: T; grad: T; indices: Tindices",
        .attrs = RO_SPARSE_STEP_ATTRS,
        STEP(RO_STEP_RMSPROP, RO_MEAN, RO_SQUARE, RO_VELOCITY, RO_RATE, RO_SQUARE_DECAY,
             RO_MOMENTUM, RO_EPSILON_IN_ROOT, RO_GRADIENT, RO_INDICES),
    },
    {
        .name = "ResourceApplyAdam",
        .summary = "A step along the gradients' moving mean, over their root mean square.",
        .inputs = "var: resource; m: resource; v: resource; beta1_power: T; beta2_power: T; "
                  "lr: T; beta1: T; beta2: T; epsilon: T; grad: T",
        .attrs = RO_DENSE_STEP_ATTRS NESTEROV,
        STEP(RO_STEP_ADAM, RO_MEAN, RO_SQUARE, RO_MEAN_POWER, RO_SQUARE_POWER, RO_RATE,
             RO_MEAN_DECAY, RO_SQUARE_DECAY, RO_EPSILON_AFTER_ROOT, RO_GRADIENT),
    },
    {
        .name = "ResourceApplyAdamWithAmsgrad",
        .summary = "An Adam step that uses the greatest mean square so far.",
        .inputs = "var: resource; m: resource; v: resource; vhat: resource; beta1_power: T; "
                  "beta2_power: T; lr: T; beta1: T; beta2: T; epsilon: T; grad: T",
        .attrs = RO_DENSE_STEP_ATTRS,
        STEP(RO_STEP_ADAM, RO_MEAN, RO_SQUARE, RO_PEAK, RO_MEAN_POWER, RO_SQUARE_POWER, RO_RATE,
             RO_MEAN_DECAY, RO_SQUARE_DECAY, RO_EPSILON_AFTER_ROOT, RO_GRADIENT),
    },
    {0},
};
