/* Optimizer steps. All share one rule and one kernel, and differ in the roles of their inputs. */
#include <math.h>

#include "kernels/steps.h"
#include "ops/gradient.h"
#include "resources/variable.h"

/* The roles of inputs, after those of the arrays in steps.h. The variables always come first. */
enum {
    INDICES = RO_STEP_ARRAYS,
    RATE,
    MOMENTUM,
    MEAN_DECAY,
    SQUARE_DECAY,
    MEAN_POWER,
    SQUARE_POWER,
    ITERATIONS,
    EPSILON_IN_ROOT,
    EPSILON_AFTER_ROOT,
    ROLES
};

/* A step's inputs by role, with NULL and 0 for those that it lacks. */
typedef struct step_inputs {
    const uint8_t *roles;
    int32_t num_variables;
    const ro_tensor *gradient, *indices;
    double scalars[ROLES];
} step_inputs;

static ro_status sort_inputs(const ro_run *run, step_inputs *inputs) {
    *inputs = (step_inputs){.roles = run->op->spec.details};

    for (int32_t i = 0; i < run->num_inputs; i++) {
        const ro_tensor *input = run->in[i];
        uint8_t role = inputs->roles[i];

        if (role < RO_GRADIENT) {
            inputs->num_variables++;
        } else if (role == RO_GRADIENT) {
            inputs->gradient = input;
            if (!ro_dtype_in(input->dtype, RO_FLOATS))
                return ro_invalid("T must be a float, but it is %s", ro_dtype_name(input->dtype));
        } else if (role == INDICES) {
            inputs->indices = input;
            RO_TRY(ro_expect_rank(run, i, 1));
        } else {
            RO_TRY(ro_expect_rank(run, i, 0));
            if (!ro_is_building(run))
                inputs->scalars[role] = ro_load_float(input->dtype, input->data, 0);
        }
    }
    return inputs->gradient ? RO_OK : ro_fail(RO_INTERNAL, "no input is the gradient");
}

/* `variables` are open, or NULL while a graph is built. */
static ro_status check_shapes(const ro_run *run, const step_inputs *inputs,
                              ro_variable *const *variables) {
    ro_shape shape = variables ? variables[0]->value->shape : ro_element_shape(run, 0);
    ro_dims expected;

    for (int32_t i = 1; i < inputs->num_variables; i++) {
        ro_shape slot = variables ? variables[i]->value->shape : ro_element_shape(run, i);

        if (!ro_shape_compatible(slot, shape))
            return ro_invalid("%s must have the shape of var, %s, but its shape is %s",
                              ro_input_name(run, i), ro_shape_text(shape), ro_shape_text(slot));
    }

    ro_dims_set(&expected, shape);
    if (inputs->indices && shape.rank == 0)
        return ro_invalid("var must have rank at least 1, but it is a scalar");
    if (inputs->indices && shape.rank > 0)
        expected.dims[0] = ro_dim(inputs->indices->shape, 0);

    int32_t gradient = inputs->num_variables;
    while (inputs->roles[gradient] != RO_GRADIENT)
        gradient++;
    return ro_expect_shape(run, gradient, ro_shape_of(&expected));
}

static ro_status step_rule(ro_run *run) {
    step_inputs inputs;

    RO_TRY(sort_inputs(run, &inputs));
    RO_TRY(ro_expect_element_dtype(run, inputs.gradient->dtype));
    return check_shapes(run, &inputs, NULL);
}

static bool attr_is(const ro_run *run, const char *name, bool value) {
    return ro_has_attr(run, name) && ro_attr_bool(run, name) == value;
}

/* Our own ops are those of Keras, which has its own way with Adam's powers and with repeats. */
static bool follows_keras(const ro_run *run) {
    return run->op->spec.flags & RO_OP_OWN;
}

/* Keras rounds the decay to float32 here, even for float64, which shows in the first steps. */
static double decay_power(ro_dtype dtype, double decay, double exponent) {
    return dtype == RO_FLOAT64 ? pow((float)decay, exponent) : powf((float)decay, (float)exponent);
}

/* Adam's rate makes up for averages that start at zero. */
static double adam_rate(const ro_run *run, ro_dtype dtype, const double *scalars) {
    double mean_power = scalars[MEAN_POWER], square_power = scalars[SQUARE_POWER];

    if (follows_keras(run)) {
        mean_power = decay_power(dtype, scalars[MEAN_DECAY], scalars[ITERATIONS] + 1);
        square_power = decay_power(dtype, scalars[SQUARE_DECAY], scalars[ITERATIONS] + 1);
    }
    return scalars[RATE] * sqrt(1 - square_power) / (1 - mean_power);
}

static ro_status prepare_step(const ro_run *run, const step_inputs *inputs,
                              ro_variable *const *variables, ro_step *step) {
    const double *scalars = inputs->scalars;
    const ro_step_rule rule = run->op->spec.variant;
    const ro_dtype dtype = inputs->gradient->dtype;

    *step = (ro_step){
        .rule = rule,
        .dtype = dtype,
        .nesterov = rule != RO_STEP_DESCENT && attr_is(run, "use_nesterov", true),
        .keeps_slots = rule == RO_STEP_ADAGRAD && attr_is(run, "update_slots", false),
        .rate = rule == RO_STEP_ADAM ? adam_rate(run, dtype, scalars) : scalars[RATE],
        .momentum = scalars[MOMENTUM],
        .mean_decay = scalars[MEAN_DECAY],
        .square_decay = scalars[SQUARE_DECAY],
        .epsilon_in_root = scalars[EPSILON_IN_ROOT],
        .epsilon_after_root = scalars[EPSILON_AFTER_ROOT],
        .arrays[RO_GRADIENT] = inputs->gradient->data,
    };

    for (int32_t i = 0; i < inputs->num_variables; i++) {
        RO_TRY(ro_variable_make_writable(variables[i], run->threads));
        step->arrays[inputs->roles[i]] = variables[i]->value->data;
    }

    if (follows_keras(run)) {
        if (attr_is(run, "centered", false))
            step->arrays[RO_MEAN] = NULL;
        if (attr_is(run, "use_momentum", false))
            step->arrays[RO_VELOCITY] = NULL;
        if (attr_is(run, "amsgrad", false))
            step->arrays[RO_PEAK] = NULL;
    }
    return RO_OK;
}

static ro_status step_rows(const ro_run *run, const ro_step *step, ro_shape shape,
                           const ro_tensor *indices) {
    int64_t width = ro_shape_size(ro_subshape(shape, 1, shape.rank));
    ro_status status = RO_OK;
    ro_picks picks;

    RO_TRY(ro_picks_init(&picks, indices, indices->size, ro_subshape(shape, 0, 1), false));
    if (follows_keras(run)) {
        /* Only in Adagrad does a row with no gradient stay as it is. */
        int64_t zeros_up_to = step->rule == RO_STEP_ADAGRAD ? 0 : shape.dims[0];
        status = ro_step_totals(step, width, &picks, zeros_up_to, run->threads);
    } else {
        ro_step_rows(step, width, &picks, run->threads);
    }
    ro_picks_free(&picks);
    return status;
}

static ro_status step_open_variables(const ro_run *run, const step_inputs *inputs,
                                     ro_variable *const *variables) {
    ro_step step;

    RO_TRY(check_shapes(run, inputs, variables));
    RO_TRY(prepare_step(run, inputs, variables, &step));
    if (inputs->indices)
        return step_rows(run, &step, variables[0]->value->shape, inputs->indices);

    ro_step_all(&step, inputs->gradient->size, run->threads);
    return RO_OK;
}

static ro_status step_kernel(ro_run *run) {
    ro_variable *variables[RO_GRADIENT];
    step_inputs inputs;

    RO_TRY(sort_inputs(run, &inputs));
    RO_TRY(ro_variables_open(run->in, inputs.num_variables, inputs.gradient->dtype, variables));

    ro_status status = step_open_variables(run, &inputs, variables);
    ro_variables_close(variables, inputs.num_variables);
    return status;
}

/* ---- Keras's steps in TensorFlow's ops. `in` has the inputs by role. ------------------------- */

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
    ro_tensor *padded = ro_emit(g, "AddV2", spread, emit_rounded(g, in[EPSILON_IN_ROOT]));
    return ro_emit(g, "RealDiv", ro_emit(g, "Mul", in[RO_GRADIENT], in[RATE]),
                   ro_emit(g, "Sqrt", padded));
}

static ro_tensor *emit_rmsprop(ro_backward *g, ro_tensor *const *in) {
    ro_tensor *spread = emit_average(g, in[RO_SQUARE], in[SQUARE_DECAY], in[RO_GRADIENT_SQUARE]);

    if (ro_attr_bool(&g->forward, "centered")) {
        ro_tensor *mean = emit_average(g, in[RO_MEAN], in[SQUARE_DECAY], in[RO_GRADIENT]);
        spread = ro_emit(g, "Sub", spread, ro_emit(g, "Square", mean));
    }

    ro_tensor *change = emit_scaled_gradient(g, in, spread);
    if (ro_attr_bool(&g->forward, "use_momentum"))
        return emit_decay(g, in[RO_VELOCITY], in[MOMENTUM], change);
    return change;
}

/* 1 minus decay_power. */
static ro_tensor *emit_correction(ro_backward *g, ro_tensor *decay, ro_tensor *iterations) {
    ro_dtype dtype = ro_attr_dtype(&g->forward, "T") == RO_FLOAT64 ? RO_FLOAT64 : RO_FLOAT32;
    ro_tensor *steps = ro_emit(g, "AddV2", iterations, ro_emit_number(g, iterations, 1));
    ro_tensor *base = ro_emit_cast(g, ro_emit_cast(g, decay, RO_FLOAT32), dtype);

    return emit_rounded(g,
                        emit_complement(g, ro_emit(g, "Pow", base, ro_emit_cast(g, steps, dtype))));
}

static ro_tensor *emit_adam(ro_backward *g, ro_tensor *const *in) {
    ro_tensor *mean = emit_average(g, in[RO_MEAN], in[MEAN_DECAY], in[RO_GRADIENT]);
    ro_tensor *spread = emit_average(g, in[RO_SQUARE], in[SQUARE_DECAY], in[RO_GRADIENT_SQUARE]);

    if (ro_attr_bool(&g->forward, "amsgrad"))
        spread =
            emit_store(g, in[RO_PEAK], ro_emit(g, "Maximum", emit_value(g, in[RO_PEAK]), spread));

    ro_tensor *boost = ro_emit(g, "Sqrt", emit_correction(g, in[SQUARE_DECAY], in[ITERATIONS]));
    ro_tensor *rate = ro_emit(g, "RealDiv", ro_emit(g, "Mul", in[RATE], boost),
                              emit_correction(g, in[MEAN_DECAY], in[ITERATIONS]));
    ro_tensor *root =
        ro_emit(g, "AddV2", ro_emit(g, "Sqrt", spread), emit_rounded(g, in[EPSILON_AFTER_ROOT]));
    return ro_emit(g, "RealDiv", ro_emit(g, "Mul", mean, rate), root);
}

static ro_tensor *emit_adagrad(ro_backward *g, ro_tensor *const *in) {
    ro_emit_all(g, "AssignAddVariableOp", NULL, in[RO_SQUARE], in[RO_GRADIENT_SQUARE]);
    return emit_scaled_gradient(g, in, emit_value(g, in[RO_SQUARE]));
}

static void emit_adagrad_on_rows(ro_backward *g, ro_tensor *const *in) {
    const ro_setting *settings = RO_WITH({"dtype", ro_attr_named(&g->forward, "T")});

    ro_emit_all(g, "ResourceScatterAdd", NULL, in[RO_SQUARE], in[INDICES], in[RO_GRADIENT_SQUARE]);
    ro_tensor *totals = ro_emit_with(g, "ResourceGather", settings, in[RO_SQUARE], in[INDICES]);
    ro_emit_all(g, "ResourceScatterSub", NULL, in[RO_WEIGHTS], in[INDICES],
                emit_scaled_gradient(g, in, totals));
}

static void lower_step(ro_backward *g, ro_tensor **outputs) {
    const uint8_t *roles = g->forward.op->spec.details;
    const ro_step_rule rule = g->forward.op->spec.variant;
    ro_tensor *in[ROLES] = {0};

    (void)outputs;
    for (int32_t i = 0; i < g->forward.num_inputs; i++)
        in[roles[i]] = g->x[i];
    in[RO_GRADIENT_SQUARE] = ro_emit(g, "Square", in[RO_GRADIENT]);

    if (in[INDICES] && rule == RO_STEP_ADAGRAD) {
        emit_adagrad_on_rows(g, in);
        return;
    }

    if (in[INDICES]) {
        ro_gradient rows = {NULL, in[INDICES], ro_emit(g, "VariableShape", in[RO_WEIGHTS])};

        for (int32_t role = RO_GRADIENT; role <= RO_GRADIENT_SQUARE; role++) {
            rows.values = in[role];
            in[role] = ro_emit_dense(g, rows);
        }
    }

    ro_tensor *change = rule == RO_STEP_ADAM      ? emit_adam(g, in)
                        : rule == RO_STEP_RMSPROP ? emit_rmsprop(g, in)
                                                  : emit_adagrad(g, in);
    ro_emit_all(g, "AssignSubVariableOp", NULL, in[RO_WEIGHTS], change);
}

#define STEP_WITH(extra_flags, rule, ...)                                                          \
    .flags = RO_OP_WRITES | RO_OP_KERNEL_SHAPES | (extra_flags), .shape = step_rule,               \
    .kernel = step_kernel, .variant = (rule), .details = (const uint8_t[]) {                       \
        RO_WEIGHTS, __VA_ARGS__                                                                    \
    }

/* The rule, and the role of each input after `var`. */
#define STEP(...) STEP_WITH(0, __VA_ARGS__)
#define KERAS_STEP(...) STEP_WITH(RO_OP_OWN, __VA_ARGS__), .lower = lower_step

#define DENSE "T: numbertype; use_locking: bool = false"
#define SPARSE "T: numbertype; Tindices: {int32, int64}; use_locking: bool = false"
#define NESTEROV "; use_nesterov: bool = false"
#define UPDATE_SLOTS "; update_slots: bool = true"
#define RMSPROP_OPTIONS "; centered: bool = false; use_momentum: bool = false"
#define AMSGRAD "; amsgrad: bool = false"

const ro_op_spec ro_optimizer_ops[] = {
    {
        .name = "ResourceApplyGradientDescent",
        .summary = "Subtracts alpha times delta from a variable.",
        .inputs = "var: resource; alpha: T; delta: T",
        .attrs = DENSE,
        STEP(RO_STEP_DESCENT, RATE, RO_GRADIENT),
    },
    {
        .name = "ResourceApplyMomentum",
        .summary = "A step along a decaying sum of gradients.",
        .inputs = "var: resource; accum: resource; lr: T; grad: T; momentum: T",
        .attrs = DENSE NESTEROV,
        STEP(RO_STEP_MOMENTUM, RO_VELOCITY, RATE, RO_GRADIENT, MOMENTUM),
    },
    {
        .name = "ResourceSparseApplyMomentum",
        .summary = "The Momentum step on some rows. Repeats step one after another.",
        .inputs = "var: resource; accum: resource; lr: T; grad: T; indices: Tindices; momentum: T",
        .attrs = SPARSE NESTEROV,
        STEP(RO_STEP_MOMENTUM, RO_VELOCITY, RATE, RO_GRADIENT, INDICES, MOMENTUM),
    },
    {
        .name = "ResourceApplyKerasMomentum",
        .summary = "A step along a decaying sum of earlier steps.",
        .inputs = "var: resource; accum: resource; lr: T; grad: T; momentum: T",
        .attrs = DENSE NESTEROV,
        STEP(RO_STEP_KERAS_MOMENTUM, RO_VELOCITY, RATE, RO_GRADIENT, MOMENTUM),
    },
    {
        .name = "ResourceSparseApplyKerasMomentum",
        .summary = "The KerasMomentum step on some rows. Repeats step one after another.",
        .inputs = "var: resource; accum: resource; lr: T; grad: T; indices: Tindices; momentum: T",
        .attrs = SPARSE NESTEROV,
        STEP(RO_STEP_KERAS_MOMENTUM, RO_VELOCITY, RATE, RO_GRADIENT, INDICES, MOMENTUM),
    },
    {
        .name = "ResourceApplyAdagrad",
        .summary = "A step divided by the root of the sum of squared gradients.",
        .inputs = "var: resource; accum: resource; lr: T; grad: T",
        .attrs = DENSE UPDATE_SLOTS,
        STEP(RO_STEP_ADAGRAD, RO_SQUARE, RATE, RO_GRADIENT),
    },
    {
        .name = "ResourceSparseApplyAdagrad",
        .summary = "The Adagrad step on some rows. Repeats step one after another.",
        .inputs = "var: resource; accum: resource; lr: T; grad: T; indices: Tindices",
        .attrs = SPARSE UPDATE_SLOTS,
        STEP(RO_STEP_ADAGRAD, RO_SQUARE, RATE, RO_GRADIENT, INDICES),
    },
    {
        .name = "ResourceApplyAdagradV2",
        .summary = "An Adagrad step with epsilon added to the root.",
        .inputs = "var: resource; accum: resource; lr: T; epsilon: T; grad: T",
        .attrs = DENSE UPDATE_SLOTS,
        STEP(RO_STEP_ADAGRAD, RO_SQUARE, RATE, EPSILON_AFTER_ROOT, RO_GRADIENT),
    },
    {
        .name = "ResourceSparseApplyAdagradV2",
        .summary = "The AdagradV2 step on some rows. Repeats step one after another.",
        .inputs = "var: resource; accum: resource; lr: T; epsilon: T; grad: T; indices: Tindices",
        .attrs = SPARSE UPDATE_SLOTS,
        STEP(RO_STEP_ADAGRAD, RO_SQUARE, RATE, EPSILON_AFTER_ROOT, RO_GRADIENT, INDICES),
    },
    {
        .name = "ResourceApplyRMSProp",
        .summary = "A step divided by the root of a moving mean of squared gradients.",
        .inputs = "var: resource; ms: resource; mom: resource; lr: T; rho: T; momentum: T; "
                  "epsilon: T; grad: T",
        .attrs = DENSE,
        STEP(RO_STEP_RMSPROP, RO_SQUARE, RO_VELOCITY, RATE, SQUARE_DECAY, MOMENTUM, EPSILON_IN_ROOT,
             RO_GRADIENT),
    },
    {
        .name = "ResourceSparseApplyRMSProp",
        .summary = "The RMSProp step on some rows. Repeats step one after another.",
        .inputs = "var: resource; ms: resource; mom: resource; lr: T; rho: T; momentum: T; "
                  "epsilon: T; grad: T; indices: Tindices",
        .attrs = SPARSE,
        STEP(RO_STEP_RMSPROP, RO_SQUARE, RO_VELOCITY, RATE, SQUARE_DECAY, MOMENTUM, EPSILON_IN_ROOT,
             RO_GRADIENT, INDICES),
    },
    {
        .name = "ResourceApplyCenteredRMSProp",
        .summary = "A step divided by the moving standard deviation of the gradients.",
        .inputs = "var: resource; mg: resource; ms: resource; mom: resource; lr: T; rho: T; "
                  "momentum: T; epsilon: T; grad: T",
        .attrs = DENSE,
        STEP(RO_STEP_RMSPROP, RO_MEAN, RO_SQUARE, RO_VELOCITY, RATE, SQUARE_DECAY, MOMENTUM,
             EPSILON_IN_ROOT, RO_GRADIENT),
    },
    {
        .name = "ResourceSparseApplyCenteredRMSProp",
        .summary = "The CenteredRMSProp step on some rows. Repeats step one after another.",
        .inputs = "var: resource; mg: resource; ms: resource; mom: resource; lr: T; rho: T; "
                  "momentum: T; epsilon: T; grad: T; indices: Tindices",
        .attrs = SPARSE,
        STEP(RO_STEP_RMSPROP, RO_MEAN, RO_SQUARE, RO_VELOCITY, RATE, SQUARE_DECAY, MOMENTUM,
             EPSILON_IN_ROOT, RO_GRADIENT, INDICES),
    },
    {
        .name = "ResourceApplyAdam",
        .summary = "A step along the gradients' moving mean, over their root mean square.",
        .inputs = "var: resource; m: resource; v: resource; beta1_power: T; beta2_power: T; "
                  "lr: T; beta1: T; beta2: T; epsilon: T; grad: T",
        .attrs = DENSE NESTEROV,
        STEP(RO_STEP_ADAM, RO_MEAN, RO_SQUARE, MEAN_POWER, SQUARE_POWER, RATE, MEAN_DECAY,
             SQUARE_DECAY, EPSILON_AFTER_ROOT, RO_GRADIENT),
    },
    {
        .name = "ResourceApplyAdamWithAmsgrad",
        .summary = "An Adam step that uses the greatest mean square so far.",
        .inputs = "var: resource; m: resource; v: resource; vhat: resource; beta1_power: T; "
                  "beta2_power: T; lr: T; beta1: T; beta2: T; epsilon: T; grad: T",
        .attrs = DENSE,
        STEP(RO_STEP_ADAM, RO_MEAN, RO_SQUARE, RO_PEAK, MEAN_POWER, SQUARE_POWER, RATE, MEAN_DECAY,
             SQUARE_DECAY, EPSILON_AFTER_ROOT, RO_GRADIENT),
    },
    {
        .name = "ResourceApplyKerasAdagrad",
        .summary = "An Adagrad step with epsilon under the root, as in Keras 3.",
        .inputs = "var: resource; accum: resource; lr: T; epsilon: double; grad: T",
        .attrs = DENSE,
        KERAS_STEP(RO_STEP_ADAGRAD, RO_SQUARE, RATE, EPSILON_IN_ROOT, RO_GRADIENT),
    },
    {
        .name = "ResourceSparseApplyKerasAdagrad",
        .summary = "Keras 3's Adagrad step on some rows. Repeats add up, as do their squares.",
        .inputs = "var: resource; accum: resource; lr: T; epsilon: double; grad: T; "
                  "indices: Tindices",
        .attrs = SPARSE,
        KERAS_STEP(RO_STEP_ADAGRAD, RO_SQUARE, RATE, EPSILON_IN_ROOT, RO_GRADIENT, INDICES),
    },
    {
        .name = "ResourceApplyKerasRMSProp",
        .summary = "Keras 3's RMSprop step. For a slot that the attrs leave out, pass var.",
        .inputs = "var: resource; mg: resource; ms: resource; mom: resource; lr: T; rho: double; "
                  "momentum: double; epsilon: double; grad: T",
        .attrs = DENSE RMSPROP_OPTIONS,
        KERAS_STEP(RO_STEP_RMSPROP, RO_MEAN, RO_SQUARE, RO_VELOCITY, RATE, SQUARE_DECAY, MOMENTUM,
                   EPSILON_IN_ROOT, RO_GRADIENT),
    },
    {
        .name = "ResourceSparseApplyKerasRMSProp",
        .summary = "Keras 3's RMSprop step on all rows, given the gradients of some.",
        .inputs = "var: resource; mg: resource; ms: resource; mom: resource; lr: T; rho: double; "
                  "momentum: double; epsilon: double; grad: T; indices: Tindices",
        .attrs = SPARSE RMSPROP_OPTIONS,
        KERAS_STEP(RO_STEP_RMSPROP, RO_MEAN, RO_SQUARE, RO_VELOCITY, RATE, SQUARE_DECAY, MOMENTUM,
                   EPSILON_IN_ROOT, RO_GRADIENT, INDICES),
    },
    {
        .name = "ResourceApplyKerasAdam",
        .summary = "Keras 3's Adam step. Without amsgrad, pass var for vhat.",
        .inputs = "var: resource; m: resource; v: resource; vhat: resource; iterations: int64; "
                  "lr: T; beta1: double; beta2: double; epsilon: double; grad: T",
        .attrs = DENSE AMSGRAD,
        KERAS_STEP(RO_STEP_ADAM, RO_MEAN, RO_SQUARE, RO_PEAK, ITERATIONS, RATE, MEAN_DECAY,
                   SQUARE_DECAY, EPSILON_AFTER_ROOT, RO_GRADIENT),
    },
    {
        .name = "ResourceSparseApplyKerasAdam",
        .summary = "Keras 3's Adam step on all rows, given the gradients of some.",
        .inputs = "var: resource; m: resource; v: resource; vhat: resource; iterations: int64; "
                  "lr: T; beta1: double; beta2: double; epsilon: double; grad: T; "
                  "indices: Tindices",
        .attrs = SPARSE AMSGRAD,
        KERAS_STEP(RO_STEP_ADAM, RO_MEAN, RO_SQUARE, RO_PEAK, ITERATIONS, RATE, MEAN_DECAY,
                   SQUARE_DECAY, EPSILON_AFTER_ROOT, RO_GRADIENT, INDICES),
    },
    {0},
};
