/* Activation functions. Each has a twin, named with "Grad", that multiplies by its slope. */
#include "kernels/activations.h"

#include <stdio.h>

#include "kernels/walk.h"
#include "ops/elementwise.h"
#include "ops/gradient.h"

static ro_status twin_rule(ro_run *run) {
    ro_dims shape;

    RO_TRY(ro_expect_shape(run, 0, run->in[1]->shape));
    ro_dims_set(&shape, run->in[0]->shape);
    ro_dims_merge(&shape, run->in[1]->shape);
    return ro_output_in_place(run, 0, ro_shape_of(&shape));
}

/* LeakyRelu is its own twin, with the features for gradients. */
static ro_status leak(ro_run *run) {
    const ro_tensor *features = run->in[run->num_inputs - 1];
    float slope = (float)ro_attr_float(run, "alpha"); /* TensorFlow keeps no more digits. */
    ro_tensor *alpha = ro_tensor_from_float(features->dtype, slope);
    if (!alpha)
        return ro_failure();

    ro_map(ro_loop_for(&ro_leak_loops, features->dtype),
           (const ro_tensor *[]){run->out[0], run->in[0], features, alpha}, 4, run->threads);
    ro_unref(alpha);
    return RO_OK;
}

/* ---- Gradients ------------------------------------------------------------------------------ */

static void emit_twin(ro_backward *g, ro_tensor *at) {
    char name[32];

    snprintf(name, sizeof name, "%sGrad", g->forward.op->spec.name);
    g->dx[0] = ro_emit_with(g, name, ro_same_attrs, g->dy[0], at);
}

static void gradient_from_input(ro_backward *g) {
    emit_twin(g, g->x[0]);
}

/* Where it serves, the output is the better choice: the next layer's gradient holds it anyway. */
static void gradient_from_output(ro_backward *g) {
    emit_twin(g, g->y[0]);
}

/* A twin is linear in its first input. True if the second one's gradient is wanted too. */
static bool differentiate_linear_part(ro_backward *g) {
    if (g->wants[0])
        g->dx[0] = ro_emit_with(g, g->forward.op->spec.name, ro_same_attrs, g->dy[0], g->x[1]);
    return g->wants[1];
}

static void straight_twin_gradient(ro_backward *g) {
    if (differentiate_linear_part(g))
        g->dx[1] = ro_emit(g, "ZerosLike", g->x[1]);
}

/* Below 0 the slope is the output plus a constant. */
static void exponential_twin_gradient(ro_backward *g) {
    if (differentiate_linear_part(g))
        g->dx[1] = ro_emit_where(g, ro_emit(g, "Less", g->x[1], ro_emit_number(g, g->x[1], 0)),
                                 ro_emit(g, "Mul", g->dy[0], g->x[0]));
}

/* The slope of sigmoid(x) is sigmoid(x) * sigmoid(-x). */
static void softplus_twin_gradient(ro_backward *g) {
    if (differentiate_linear_part(g))
        g->dx[1] = ro_emit(g, "SoftplusGrad", ro_emit(g, "Mul", g->dy[0], g->y[0]),
                           ro_emit(g, "Neg", g->x[1]));
}

static void softsign_twin_gradient(ro_backward *g) {
    ro_tensor *x = g->x[1];
    if (!differentiate_linear_part(g))
        return;

    ro_tensor *above = ro_emit(g, "Mul", ro_emit_number(g, x, -2), ro_emit(g, "Sign", x));
    ro_tensor *below = ro_emit(g, "AddV2", ro_emit_number(g, x, 1), ro_emit(g, "Abs", x));
    g->dx[1] = ro_emit(g, "Mul", ro_emit(g, "Mul", g->dy[0], g->y[0]),
                       ro_emit(g, "RealDiv", above, below));
}

#define ACTIVATION(set)                                                                            \
    .inputs = "features: T", .outputs = "activations: T", RO_ELEMENTWISE_OP(.loops = &(set))

#define TWIN(second_input, set)                                                                    \
    .inputs = "gradients: T; " second_input ": T", .outputs = "backprops: T", .shape = twin_rule,  \
    .kernel = ro_elementwise_kernel,                                                               \
    RO_ELEMENTWISE_DETAILS(.loops = &(set), .whole_inputs = 1 | 2)

#define T_FLOAT "T: {half, bfloat16, float, double}"
#define LEAKY_ATTRS "alpha: float = 0.2; " T_FLOAT " = DT_FLOAT"

const ro_op_spec ro_activation_ops[] = {
    {
        .name = "Relu",
        .summary = "Gives max(features, 0).",
        .attrs = "T: numbertype",
        ACTIVATION(ro_relu_loops),
        .gradient = gradient_from_output,
    },
    {
        .name = "ReluGrad",
        .summary = "Multiplies gradients by the slope of Relu at features.",
        .attrs = "T: numbertype",
        TWIN("features", ro_relu_grad_loops),
        .gradient = straight_twin_gradient,
    },
    {
        .name = "Relu6",
        .summary = "Limits features to the range from 0 to 6.",
        .attrs = "T: numbertype",
        ACTIVATION(ro_relu6_loops),
        .gradient = gradient_from_output,
    },
    {
        .name = "Relu6Grad",
        .summary = "Multiplies gradients by the slope of Relu6 at features.",
        .attrs = "T: numbertype",
        TWIN("features", ro_relu6_grad_loops),
        .gradient = straight_twin_gradient,
    },
    {
        .name = "LeakyRelu",
        .summary = "Multiplies the features that are not positive by alpha.",
        .inputs = "features: T",
        .outputs = "activations: T",
        .attrs = LEAKY_ATTRS,
        .shape = ro_same_shape_rule,
        .kernel = leak,
        .gradient = gradient_from_input,
    },
    {
        .name = "LeakyReluGrad",
        .summary = "Multiplies gradients by the slope of LeakyRelu at features.",
        .inputs = "gradients: T; features: T",
        .outputs = "backprops: T",
        .attrs = LEAKY_ATTRS,
        .shape = twin_rule,
        .kernel = leak,
        .gradient = straight_twin_gradient,
    },
    {
        .name = "Elu",
        .summary = "Gives exp(features) - 1 below 0, and features elsewhere.",
        .attrs = T_FLOAT,
        ACTIVATION(ro_elu_loops),
        .gradient = gradient_from_output,
    },
    {
        .name = "EluGrad",
        .summary = "Multiplies gradients by the slope of Elu where it gave outputs.",
        .attrs = T_FLOAT,
        TWIN("outputs", ro_elu_grad_loops),
        .gradient = exponential_twin_gradient,
    },
    {
        .name = "Selu",
        .summary = "Gives Elu times about 1.758 below 0, and times about 1.051 elsewhere.",
        .attrs = T_FLOAT,
        ACTIVATION(ro_selu_loops),
        .gradient = gradient_from_output,
    },
    {
        .name = "SeluGrad",
        .summary = "Multiplies gradients by the slope of Selu where it gave outputs.",
        .attrs = T_FLOAT,
        TWIN("outputs", ro_selu_grad_loops),
        .gradient = exponential_twin_gradient,
    },
    {
        .name = "Softplus",
        .summary = "Gives log(1 + exp(features)), without overflow.",
        .attrs = T_FLOAT,
        ACTIVATION(ro_softplus_loops),
        .gradient = gradient_from_input,
    },
    {
        .name = "SoftplusGrad",
        .summary = "Multiplies gradients by the slope of Softplus at features.",
        .attrs = T_FLOAT,
        TWIN("features", ro_softplus_grad_loops),
        .gradient = softplus_twin_gradient,
    },
    {
        .name = "Softsign",
        .summary = "Gives features / (1 + abs(features)).",
        .attrs = T_FLOAT,
        ACTIVATION(ro_softsign_loops),
        .gradient = gradient_from_input,
    },
    {
        .name = "SoftsignGrad",
        .summary = "Multiplies gradients by the slope of Softsign at features.",
        .attrs = T_FLOAT,
        TWIN("features", ro_softsign_grad_loops),
        .gradient = softsign_twin_gradient,
    },
    {0},
};
