#include "ops/optimizer.h"

#include <math.h>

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

ro_status ro_optimizer_rule(ro_run *run) {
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
    double mean_power = scalars[RO_MEAN_POWER], square_power = scalars[RO_SQUARE_POWER];

    if (follows_keras(run)) {
        mean_power = decay_power(dtype, scalars[RO_MEAN_DECAY], scalars[RO_ITERATIONS] + 1);
        square_power = decay_power(dtype, scalars[RO_SQUARE_DECAY], scalars[RO_ITERATIONS] + 1);
    }
    return scalars[RO_RATE] * sqrt(1 - square_power) / (1 - mean_power);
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
        .rate = rule == RO_STEP_ADAM ? adam_rate(run, dtype, scalars) : scalars[RO_RATE],
        .momentum = scalars[RO_MOMENTUM],
        .mean_decay = scalars[RO_MEAN_DECAY],
        .square_decay = scalars[RO_SQUARE_DECAY],
        .epsilon_in_root = scalars[RO_EPSILON_IN_ROOT],
        .epsilon_after_root = scalars[RO_EPSILON_AFTER_ROOT],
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

ro_status ro_optimizer_kernel(ro_run *run) {
    ro_variable *variables[RO_GRADIENT];
    step_inputs inputs;

    RO_TRY(sort_inputs(run, &inputs));
    RO_TRY(ro_variables_open(run->in, inputs.num_variables, inputs.gradient->dtype, variables));

    ro_status status = step_open_variables(run, &inputs, variables);
    ro_variables_close(variables, inputs.num_variables);
    return status;
}
