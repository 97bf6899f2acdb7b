/* The steps of Keras 3's optimizers, which TensorFlow has no ops for. */
#include "ops/gradient.h"
#include "ops/optimizer.h"

/* ---- Lowering. `in` has the inputs by role. ------------------------------------------------- */

static ro_tensor *emit_rounded(ro_backward *g, ro_tensor *x) {
    return ro_emit_cast(g, x, ro_attr_dtype(&g->forward, "T"));
}

static ro_tensor *emit_complement(ro_backward *g, ro_tensor *x) {
    return ro_emit(g, "Sub", ro_emit_number(g, x, 1), x);
}

static ro_tensor *emit_value(ro_backward *g, ro_tensor *handle) {
    return ro_emit_read(g, handle, ro_attr_dtype(&g->forward, "T"));
}

static ro_tensor *emit_store(ro_backward *g, ro_tensor *handle, ro_tensor *value) {
    ro_emit_all(g, "AssignVariableOp", NULL, handle, value);
    return value;
}

/* Multiplies a slot by a decay, adds to it, and gives the new value. */
static ro_tensor *emit_decay(ro_backward *g, ro_tensor *slot, ro_tensor *decay, ro_tensor *added) {
    ro_tensor *kept = ro_emit(g, "Mul", emit_value(g, slot), emit_rounded(g, decay));
    return emit_store(g, slot, ro_emit(g, "AddV2", kept, added));
}

static ro_tensor *emit_average(ro_backward *g, ro_tensor *slot, ro_tensor *decay, ro_tensor *x) {
    ro_tensor *gain = emit_rounded(g, emit_complement(g, decay));
    return emit_decay(g, slot, decay, ro_emit(g, "Mul", x, gain));
}

static ro_tensor *emit_scaled_gradient(ro_backward *g, ro_tensor *const *in, ro_tensor *spread) {
    ro_tensor *padded = ro_emit(g, "AddV2", spread, emit_rounded(g, in[RO_EPSILON_IN_ROOT]));
    return ro_emit(g, "RealDiv", ro_emit(g, "Mul", in[RO_GRADIENT], in[RO_RATE]),
                   ro_emit(g, "Sqrt", padded));
}

static ro_tensor *emit_rmsprop(ro_backward *g, ro_tensor *const *in) {
    ro_tensor *spread = emit_average(g, in[RO_SQUARE], in[RO_SQUARE_DECAY], in[RO_GRADIENT_SQUARE]);

    if (ro_attr_bool(&g->forward, "centered")) {
        ro_tensor *mean = emit_average(g, in[RO_MEAN], in[RO_SQUARE_DECAY], in[RO_GRADIENT]);
        spread = ro_emit(g, "Sub", spread, ro_emit(g, "Square", mean));
    }

    ro_tensor *change = emit_scaled_gradient(g, in, spread);
    if (ro_attr_bool(&g->forward, "use_momentum"))
        return emit_decay(g, in[RO_VELOCITY], in[RO_MOMENTUM], change);
    return change;
}

/* 1 minus the power of a decay, rounded as the kernel rounds it. */
static ro_tensor *emit_correction(ro_backward *g, ro_tensor *decay, ro_tensor *iterations) {
    ro_dtype dtype = ro_attr_dtype(&g->forward, "T") == RO_FLOAT64 ? RO_FLOAT64 : RO_FLOAT32;
    ro_tensor *steps = ro_emit_plus(g, iterations, 1);
    ro_tensor *base = ro_emit_cast(g, ro_emit_cast(g, decay, RO_FLOAT32), dtype);

    return emit_rounded(g,
                        emit_complement(g, ro_emit(g, "Pow", base, ro_emit_cast(g, steps, dtype))));
}

static ro_tensor *emit_adam(ro_backward *g, ro_tensor *const *in) {
    ro_tensor *mean = emit_average(g, in[RO_MEAN], in[RO_MEAN_DECAY], in[RO_GRADIENT]);
    ro_tensor *spread = emit_average(g, in[RO_SQUARE], in[RO_SQUARE_DECAY], in[RO_GRADIENT_SQUARE]);

    if (ro_attr_bool(&g->forward, "amsgrad"))
        spread =
            emit_store(g, in[RO_PEAK], ro_emit(g, "Maximum", emit_value(g, in[RO_PEAK]), spread));

    ro_tensor *boost =
        ro_emit(g, "Sqrt", emit_correction(g, in[RO_SQUARE_DECAY], in[RO_ITERATIONS]));
    ro_tensor *rate = ro_emit(g, "RealDiv", ro_emit(g, "Mul", in[RO_RATE], boost),
                              emit_correction(g, in[RO_MEAN_DECAY], in[RO_ITERATIONS]));
    ro_tensor *root =
        ro_emit(g, "AddV2", ro_emit(g, "Sqrt", spread), emit_rounded(g, in[RO_EPSILON_AFTER_ROOT]));
    return ro_emit(g, "RealDiv", ro_emit(g, "Mul", mean, rate), root);
}

static ro_tensor *emit_adagrad(ro_backward *g, ro_tensor *const *in) {
    ro_emit_all(g, "AssignAddVariableOp", NULL, in[RO_SQUARE], in[RO_GRADIENT_SQUARE]);
    return emit_scaled_gradient(g, in, emit_value(g, in[RO_SQUARE]));
}

static void emit_adagrad_on_rows(ro_backward *g, ro_tensor *const *in) {
    const ro_setting *settings = RO_WITH({"dtype", ro_attr_named(&g->forward, "T")});

    ro_emit_all(g, "ResourceScatterAdd", NULL, in[RO_SQUARE], in[RO_INDICES],
                in[RO_GRADIENT_SQUARE]);
    ro_tensor *totals = ro_emit_with(g, "ResourceGather", settings, in[RO_SQUARE], in[RO_INDICES]);
    ro_emit_all(g, "ResourceScatterSub", NULL, in[RO_WEIGHTS], in[RO_INDICES],
                emit_scaled_gradient(g, in, totals));
}

/* Ftrl sets the weights, where the others subtract from them. */
static void emit_ftrl(ro_backward *g, ro_tensor *const *in) {
    ro_tensor *weights = emit_value(g, in[RO_WEIGHTS]), *before = emit_value(g, in[RO_SQUARE]);
    ro_tensor *after = ro_emit(g, "AddV2", before, in[RO_GRADIENT_SQUARE]);
    ro_tensor *power = ro_emit(g, "Neg", in[RO_RATE_POWER]);
    ro_tensor *size = ro_emit(g, "Pow", emit_store(g, in[RO_SQUARE], after), power);
    ro_tensor *growth = ro_emit(g, "Sub", size, ro_emit(g, "Pow", before, power));

    ro_tensor *pull = ro_emit(g, "Sub", ro_emit_scaled(g, in[RO_SHRINKAGE], 2),
                              ro_emit(g, "RealDiv", growth, in[RO_RATE]));
    ro_tensor *added = ro_emit(g, "AddV2", in[RO_GRADIENT], ro_emit(g, "Mul", pull, weights));
    ro_tensor *sum =
        emit_store(g, in[RO_MEAN], ro_emit(g, "AddV2", emit_value(g, in[RO_MEAN]), added));

    ro_tensor *clipped = ro_emit(g, "ClipByValue", sum, ro_emit(g, "Neg", in[RO_L1]), in[RO_L1]);
    ro_tensor *curvature = ro_emit(g, "AddV2", ro_emit(g, "RealDiv", size, in[RO_RATE]),
                                   ro_emit_scaled(g, in[RO_L2], 2));
    emit_store(g, in[RO_WEIGHTS],
               ro_emit(g, "DivNoNan", ro_emit(g, "Sub", clipped, sum), curvature));
}

static void lower_step(ro_backward *g, ro_tensor **outputs) {
    const uint8_t *roles = g->forward.op->spec.details;
    const ro_step_rule rule = g->forward.op->spec.variant;
    ro_tensor *in[RO_ROLES] = {0};

    (void)outputs;
    for (int32_t i = 0; i < g->forward.num_inputs; i++)
        in[roles[i]] = g->x[i];
    in[RO_GRADIENT_SQUARE] = ro_emit(g, "Square", in[RO_GRADIENT]);

    if (in[RO_INDICES] && rule == RO_STEP_ADAGRAD) {
        emit_adagrad_on_rows(g, in);
        return;
    }

    if (in[RO_INDICES]) {
        ro_gradient rows =
            ro_sparse_gradient(NULL, in[RO_INDICES], ro_emit(g, "VariableShape", in[RO_WEIGHTS]));

        for (int32_t role = RO_GRADIENT; role <= RO_GRADIENT_SQUARE; role++) {
            rows.values = in[role];
            in[role] = ro_emit_dense(g, rows);
        }
    }

    if (rule == RO_STEP_FTRL) {
        emit_ftrl(g, in);
        return;
    }

    ro_tensor *change = rule == RO_STEP_ADAM      ? emit_adam(g, in)
                        : rule == RO_STEP_RMSPROP ? emit_rmsprop(g, in)
                                                  : emit_adagrad(g, in);
    ro_emit_all(g, "AssignSubVariableOp", NULL, in[RO_WEIGHTS], change);
}

#define KERAS_STEP(...) RO_OPTIMIZER_OP(RO_OP_OWN, __VA_ARGS__), .lower = lower_step

#define RMSPROP_OPTIONS "; centered: bool = false; use_momentum: bool = false"
#define AMSGRAD "; amsgrad: bool = false"

const ro_op_spec ro_keras_optimizer_ops[] = {
    {
        .name = "ResourceApplyKerasAdagrad",
        .summary = "An Adagrad step with epsilon under the root, as in Keras 3.",
        .inputs = "var: resource; accum: resource; lr: T; epsilon: double; grad: T",
        .attrs = RO_DENSE_STEP_ATTRS,
        KERAS_STEP(RO_STEP_ADAGRAD, RO_SQUARE, RO_RATE, RO_EPSILON_IN_ROOT, RO_GRADIENT),
    },
    {
        .name = "ResourceSparseApplyKerasAdagrad",
        .summary = "Keras 3's Adagrad step on some rows. Repeats add up, as do their squares.",
        .inputs = "var: resource; accum: resource; lr: T; epsilon: double; grad: T; "
                  "indices: Tindices",
        .attrs = RO_SPARSE_STEP_ATTRS,
        KERAS_STEP(RO_STEP_ADAGRAD, RO_SQUARE, RO_RATE, RO_EPSILON_IN_ROOT, RO_GRADIENT,
                   RO_INDICES),
    },
    {
        .name = "ResourceApplyKerasRMSProp",
        .summary = "Keras 3's RMSprop step. For a slot that the attrs leave out, pass var.",
        .inputs = "var: resource; mg: resource; ms: resource; mom: resource; lr: T; rho: double; "
                  "momentum: double; epsilon: double; grad: T",
        .attrs = RO_DENSE_STEP_ATTRS RMSPROP_OPTIONS,
        KERAS_STEP(RO_STEP_RMSPROP, RO_MEAN, RO_SQUARE, RO_VELOCITY, RO_RATE, RO_SQUARE_DECAY,
                   RO_MOMENTUM, RO_EPSILON_IN_ROOT, RO_GRADIENT),
    },
    {
        .name = "ResourceSparseApplyKerasRMSProp",
        .summary = "Keras 3's RMSprop step on all rows, given the gradients of some.",
        .inputs = "var: resource; mg: resource; ms: resource; mom: resource; lr: T; rho: double; "
                  "momentum: double; epsilon: double; grad: T; indices: Tindices",
        .attrs = RO_SPARSE_STEP_ATTRS RMSPROP_OPTIONS,
        KERAS_STEP(RO_STEP_RMSPROP, RO_MEAN, RO_SQUARE, RO_VELOCITY, RO_RATE, RO_SQUARE_DECAY,
                   RO_MOMENTUM, RO_EPSILON_IN_ROOT, RO_GRADIENT, RO_INDICES),
    },
    {
        .name = "ResourceApplyKerasAdam",
        .summary = "Keras 3's Adam step. Without amsgrad, pass var for vhat.",
        .inputs = "var: resource; m: resource; v: resource; vhat: resource; iterations: int64; "
                  "lr: T; beta1: double; beta2: double; epsilon: double; grad: T",
        .attrs = RO_DENSE_STEP_ATTRS AMSGRAD,
        KERAS_STEP(RO_STEP_ADAM, RO_MEAN, RO_SQUARE, RO_PEAK, RO_ITERATIONS, RO_RATE, RO_MEAN_DECAY,
                   RO_SQUARE_DECAY, RO_EPSILON_AFTER_ROOT, RO_GRADIENT),
    },
    {
        .name = "ResourceSparseApplyKerasAdam",
        .summary = "Keras 3's Adam step on all rows, given the gradients of some.",
        .inputs = "var: resource; m: resource; v: resource; vhat: resource; iterations: int64; "
                  "lr: T; beta1: double; beta2: double; epsilon: double; grad: T; "
                  "indices: Tindices",
        .attrs = RO_SPARSE_STEP_ATTRS AMSGRAD,
        KERAS_STEP(RO_STEP_ADAM, RO_MEAN, RO_SQUARE, RO_PEAK, RO_ITERATIONS, RO_RATE, RO_MEAN_DECAY,
                   RO_SQUARE_DECAY, RO_EPSILON_AFTER_ROOT, RO_GRADIENT, RO_INDICES),
    },
    {
        .name = "ResourceSparseApplyKerasFtrl",
        .summary = "Keras 3's Ftrl step on all rows, given the gradients of some.",
        .inputs = "var: resource; accum: resource; linear: resource; grad: T; indices: Tindices; "
                  "lr: T; l1: T; l2: T; l2_shrinkage: T; lr_power: T",
        .attrs = RO_SPARSE_STEP_ATTRS,
        KERAS_STEP(RO_STEP_FTRL, RO_SQUARE, RO_MEAN, RO_GRADIENT, RO_INDICES, RO_RATE, RO_L1, RO_L2,
                   RO_SHRINKAGE, RO_RATE_POWER),
    },
    {0},
};
