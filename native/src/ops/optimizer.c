#include "ops/optimizer.h"

#include <math.h>

#include "core/memory.h"
#include "state/variable.h"

/* A step's inputs by role, with NULL and 0 for those that it lacks. */
typedef struct step_inputs {
    const uint8_t *roles;
    int32_t num_variables;
    const ro_tensor *gradient, *indices;
    double scalars[RO_ROLES];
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
        } else if (role == RO_INDICES) {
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

/* `access` is to the variables, or NULL while a graph is built. */
static ro_status check_shapes(const ro_run *run, const step_inputs *inputs,
                              const ro_access *access) {
    ro_shape shape = access ? ro_read(access, 0)->shape : ro_element_shape(run, 0);
    ro_dims expected;

    for (int32_t i = 1; i < inputs->num_variables; i++) {
        ro_shape slot = access ? ro_read(access, i)->shape : ro_element_shape(run, i);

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

ro_status ro_optimizer_rule(ro_run *run) {
    step_inputs inputs;

    RO_TRY(sort_inputs(run, &inputs));
    RO_TRY(ro_expect_element_dtype(run, inputs.gradient->dtype));
    return check_shapes(run, &inputs, NULL);
}

static bool attr_is(const ro_run *run, const char *name, bool value) {
    return ro_has_attr(run, name) && ro_attr_bool(run, name) == value;
}

/* The steps that have both penalties and slots would fill the slots with NaN otherwise. */
static ro_status check_signs(const ro_run *run, const step_inputs *inputs) {
    const ro_step_rule rule = run->op->spec.variant;
    if ((rule != RO_STEP_FTRL && rule != RO_STEP_PROXIMAL) || inputs->num_variables == 1)
        return RO_OK;

    for (int32_t i = inputs->num_variables; i < run->num_inputs; i++) {
        const uint8_t role = inputs->roles[i];
        const double value = inputs->scalars[role];
        const char *needed = NULL;

        if (role == RO_RATE_POWER)
            needed = value <= 0 ? NULL : "0 or less";
        else if (role == RO_RATE && !attr_is(run, "multiply_linear_by_lr", true))
            needed = value > 0 ? NULL : "positive";
        else
            needed = value >= 0 ? NULL : "0 or more";
        if (needed)
            return ro_invalid("%s must be %s, but it is %g", ro_input_name(run, i), needed, value);
    }
    return RO_OK;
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
    double mean_power = scalars[RO_MEAN_POWER], square_power = scalars[RO_SQUARE_POWER];

    if (follows_keras(run)) {
        mean_power = decay_power(dtype, scalars[RO_MEAN_DECAY], scalars[RO_ITERATIONS] + 1);
        square_power = decay_power(dtype, scalars[RO_SQUARE_DECAY], scalars[RO_ITERATIONS] + 1);
    }
    return scalars[RO_RATE] * sqrt(1 - square_power) / (1 - mean_power);
}

/* A step that has been checked, with all that it needs. */
typedef struct step_change {
    ro_change change;
    ro_step step;
    const uint8_t *roles;
    int32_t num_variables;
    uint32_t idle_roles; /* As bits, the slots that it takes and does without. */
    const ro_tensor *gradient, *indices;
    void *scratch; /* For adding up repeated rows, or NULL if they take a step each. */
    uint64_t scratch_bytes;
} step_change;

static void describe_step(const ro_run *run, const step_inputs *inputs, ro_step *step) {
    const double *scalars = inputs->scalars;
    const ro_step_rule rule = run->op->spec.variant;
    const ro_dtype dtype = inputs->gradient->dtype;

    *step = (ro_step){
        .rule = rule,
        .dtype = dtype,
        .nesterov = rule != RO_STEP_DESCENT && attr_is(run, "use_nesterov", true),
        .keeps_slots = rule == RO_STEP_ADAGRAD && attr_is(run, "update_slots", false),
        .rate = rule == RO_STEP_ADAM     ? adam_rate(run, dtype, scalars)
                : rule == RO_STEP_ADAMAX ? scalars[RO_RATE] / (1 - scalars[RO_MEAN_POWER])
                                         : scalars[RO_RATE],
        .momentum = scalars[RO_MOMENTUM],
        .mean_decay = scalars[RO_MEAN_DECAY],
        .square_decay = scalars[RO_SQUARE_DECAY],
        .epsilon_in_root = scalars[RO_EPSILON_IN_ROOT],
        .epsilon_after_root = scalars[RO_EPSILON_AFTER_ROOT],
        .l1 = scalars[RO_L1],
        .l2 = scalars[RO_L2],
        .shrinkage = scalars[RO_SHRINKAGE],
        .rate_power = scalars[RO_RATE_POWER],
        .scales_linear = rule == RO_STEP_FTRL && attr_is(run, "multiply_linear_by_lr", true),
        .arrays[RO_GRADIENT] = inputs->gradient->data,
    };
}

static uint32_t idle_roles(const ro_run *run) {
    if (!follows_keras(run))
        return 0;
    return attr_is(run, "centered", false) << RO_MEAN |
           attr_is(run, "use_momentum", false) << RO_VELOCITY |
           attr_is(run, "amsgrad", false) << RO_PEAK;
}

static void apply_step(ro_change *change, ro_tensor *const *values, int32_t threads) {
    step_change *self = (step_change *)change;
    const ro_part *rows = &change->part;

    for (int32_t i = 0; i < self->num_variables; i++) {
        if (!(self->idle_roles >> self->roles[i] & 1))
            self->step.arrays[self->roles[i]] = values[i]->data;
    }

    if (!self->indices)
        ro_step_all(&self->step, self->gradient->size, threads);
    else if (!self->scratch)
        ro_step_rows(&self->step, rows->width, &rows->picks, threads);
    else
        ro_step_totals(&self->step, rows->width, &rows->picks,
                       change->is_partial ? 0 : values[0]->shape.dims[0], self->scratch, threads);
}

static void release_step(ro_change *change) {
    step_change *self = (step_change *)change;

    if (self->scratch)
        ro_buffer_free(self->scratch, self->scratch_bytes);
    ro_picks_free(&change->part.picks);
    ro_unref(self->gradient);
    ro_unref(self->indices);
}

static ro_status pick_rows(const ro_run *run, const ro_tensor *indices, ro_shape shape,
                           step_change *self) {
    ro_part *rows = &self->change.part;

    rows->width = ro_shape_size(ro_subshape(shape, 1, shape.rank));
    RO_TRY(ro_picks_init(&rows->picks, indices, indices->size, ro_subshape(shape, 0, 1), false));

    /* Among the steps of Keras, only in Adagrad does a row with no gradient stay as it is. */
    self->change.is_partial = !follows_keras(run) || self->step.rule == RO_STEP_ADAGRAD;
    if (!follows_keras(run))
        return RO_OK;

    self->scratch_bytes = ro_step_totals_bytes(self->step.dtype, rows->width, indices->size);
    if ((self->scratch = ro_buffer_alloc(self->scratch_bytes)))
        return RO_OK;

    ro_picks_free(&rows->picks);
    return ro_failure();
}

static ro_status submit_step(const ro_run *run, const step_inputs *inputs, ro_access *access) {
    step_change self = {
        .change = {.bytes = sizeof self, .apply = apply_step, .release = release_step},
        .roles = inputs->roles,
        .num_variables = inputs->num_variables,
        .idle_roles = idle_roles(run),
    };

    RO_TRY(check_shapes(run, inputs, access));
    describe_step(run, inputs, &self.step);
    if (inputs->indices)
        RO_TRY(pick_rows(run, inputs->indices, ro_read(access, 0)->shape, &self));

    self.gradient = ro_ref(inputs->gradient);
    self.indices = ro_ref(inputs->indices);
    return ro_submit(access, &self.change, run->threads);
}

ro_status ro_optimizer_kernel(ro_run *run) {
    step_inputs inputs;
    ro_access access;

    RO_TRY(sort_inputs(run, &inputs));
    RO_TRY(check_signs(run, &inputs));
    RO_TRY(ro_variables_begin(&access, run->in, inputs.num_variables, inputs.gradient->dtype,
                              RO_WRITES));
    return ro_end(&access, submit_step(run, &inputs, &access));
}
