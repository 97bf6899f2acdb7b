/* Optimizer ops. All share one rule and one kernel, and differ in the roles of their inputs. */
#ifndef RO_OPS_OPTIMIZER_H
#define RO_OPS_OPTIMIZER_H

#include "kernels/steps.h"
#include "ops/run.h"

/* The roles of inputs, after those of the arrays in steps.h. The variables always come first. */
enum {
    RO_INDICES = RO_STEP_ARRAYS,
    RO_RATE,
    RO_MOMENTUM,
    RO_MEAN_DECAY,
    RO_SQUARE_DECAY,
    RO_MEAN_POWER,
    RO_SQUARE_POWER,
    RO_ITERATIONS,
    RO_EPSILON_IN_ROOT,
    RO_EPSILON_AFTER_ROOT,
    RO_L1,
    RO_L2,
    RO_SHRINKAGE,
    RO_RATE_POWER,
    RO_ROLES
};

ro_status ro_optimizer_rule(ro_run *run);
ro_status ro_optimizer_kernel(ro_run *run);

/* Fields of a spec. After the ro_step_rule comes the role of each input that follows `var`. */
#define RO_OPTIMIZER_OP(extra_flags, rule, ...)                                                    \
    .flags = RO_OP_WRITES | RO_OP_KERNEL_SHAPES | (extra_flags), .shape = ro_optimizer_rule,       \
    .kernel = ro_optimizer_kernel, .variant = (rule), .details = (const uint8_t[]) {               \
        RO_WEIGHTS, __VA_ARGS__                                                                    \
    }

#define RO_DENSE_STEP_ATTRS "T: numbertype; use_locking: bool = false"
#define RO_SPARSE_STEP_ATTRS "T: numbertype; Tindices: {int32, int64}; use_locking: bool = false"

#endif
