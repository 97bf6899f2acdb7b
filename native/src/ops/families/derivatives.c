/* Each takes a function's result `y` and that result's gradient, and gives the argument's. */
#include "ops/elementwise.h"
#include "ops/gradient.h"

static ro_status derivative_rule(ro_run *run) {
    RO_TRY(ro_expect_shape(run, 1, run->in[0]->shape));
    return ro_broadcast_rule(run);
}

/* The op is dy * f(y), and `slope` is f'(y). */
static void chain(ro_backward *g, ro_tensor *slope) {
    if (g->wants[0])
        g->dx[0] = ro_emit(g, "Mul", ro_emit(g, "Mul", g->dy[0], g->x[1]), slope);
    if (g->wants[1])
        g->dx[1] = ro_emit(g, g->forward.op->spec.name, g->x[0], g->dy[0]);
}

/* For an f that is a constant minus y squared. */
static void parabola_gradient(ro_backward *g) {
    chain(g, ro_emit_scaled(g, g->x[0], -2));
}

static void sigmoid_grad_gradient(ro_backward *g) {
    chain(g, ro_emit(g, "Sub", ro_emit_number(g, g->x[0], 1), ro_emit_scaled(g, g->x[0], 2)));
}

static void sqrt_grad_gradient(ro_backward *g) {
    chain(g,
          ro_emit(g, "RealDiv", ro_emit_number(g, g->x[0], -0.5), ro_emit(g, "Square", g->x[0])));
}

static void rsqrt_grad_gradient(ro_backward *g) {
    chain(g, ro_emit_scaled(g, ro_emit(g, "Square", g->x[0]), -1.5));
}

#define DERIVATIVE(set)                                                                            \
    .inputs = "y: T; dy: T", .outputs = "z: T", .attrs = RO_T_FLOAT, .shape = derivative_rule,     \
    .kernel = ro_elementwise_kernel,                                                               \
    RO_ELEMENTWISE_DETAILS(.loops = &(set), .whole_inputs = 1 | 2)

const ro_op_spec ro_derivative_ops[] = {
    {
        .name = "TanhGrad",
        .summary = "Gives dy * (1 - y * y), the gradient of Tanh.",
        DERIVATIVE(ro_tanh_grad_loops),
        .gradient = parabola_gradient,
    },
    {
        .name = "SigmoidGrad",
        .summary = "Gives dy * y * (1 - y), the gradient of Sigmoid.",
        DERIVATIVE(ro_sigmoid_grad_loops),
        .gradient = sigmoid_grad_gradient,
    },
    {
        .name = "SqrtGrad",
        .summary = "Gives dy / (2 * y), the gradient of Sqrt.",
        DERIVATIVE(ro_sqrt_grad_loops),
        .gradient = sqrt_grad_gradient,
    },
    {
        .name = "RsqrtGrad",
        .summary = "Gives -dy * y * y * y / 2, the gradient of Rsqrt.",
        DERIVATIVE(ro_rsqrt_grad_loops),
        .gradient = rsqrt_grad_gradient,
    },
    {
        .name = "ReciprocalGrad",
        .summary = "Gives -dy * y * y, the gradient of Reciprocal.",
        DERIVATIVE(ro_reciprocal_grad_loops),
        .gradient = parabola_gradient,
    },
    {
        .name = "InvGrad",
        .summary = "Gives -dy * y * y, like ReciprocalGrad.",
        DERIVATIVE(ro_reciprocal_grad_loops),
        .gradient = parabola_gradient,
    },
    {0},
};
