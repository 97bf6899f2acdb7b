/* Softmax along the last axis, and the losses that contain it. 16-bit floats work in float32. */
#include "kernels/softmax.h"

#include "kernels/convert.h"
#include "kernels/walk.h"
#include "ops/gradient.h"

enum { PLAIN, LOGARITHMIC };

static ro_status softmax_rule(ro_run *run) {
    RO_TRY(ro_expect_ranks(run, 0, 1, RO_MAX_RANK));
    if (run->op->spec.variant == LOGARITHMIC)
        return ro_output(run, 0, run->in[0]->shape);
    return ro_same_shape_rule(run);
}

static ro_status softmax(ro_run *run) {
    ro_dtype dtype = ro_working_dtype(run->in[0]->dtype);
    ro_tensor *logits = ro_converted(run->in[0], dtype, run->threads);
    ro_tensor *output = logits ? ro_stand_in(run->out[0], dtype) : NULL;

    if (output && run->op->spec.variant == LOGARITHMIC)
        ro_log_softmax(output, logits, run->threads);
    else if (output)
        ro_softmax(output, logits, run->threads);

    ro_unref(logits);
    return ro_hand_back(output ? RO_OK : ro_failure(), run->out[0], output, run->threads);
}

static ro_tensor *emit_row_sums(ro_backward *g, ro_tensor *x) {
    return ro_emit_with(g, "Sum", RO_WITH({"keep_dims", {true}}), x, ro_emit_int(g, -1));
}

static ro_tensor *emit_through_softmax(ro_backward *g, ro_tensor *gradient, ro_tensor *result) {
    ro_tensor *means = emit_row_sums(g, ro_emit(g, "Mul", gradient, result));
    return ro_emit(g, "Mul", ro_emit(g, "Sub", gradient, means), result);
}

static void softmax_gradient(ro_backward *g) {
    g->dx[0] = emit_through_softmax(g, g->dy[0], g->y[0]);
}

static void log_softmax_gradient(ro_backward *g) {
    ro_tensor *sums = emit_row_sums(g, g->dy[0]);
    g->dx[0] = ro_emit(g, "Sub", g->dy[0], ro_emit(g, "Mul", sums, ro_emit(g, "Exp", g->y[0])));
}

/* ---- Cross-entropies ------------------------------------------------------------------------ */

static ro_status declare_losses(ro_run *run, int64_t rows, int64_t classes) {
    RO_TRY(ro_output(run, 0, RO_VECTOR(rows)));
    return ro_output(run, 1, RO_MATRIX(rows, classes));
}

static ro_status dense_rule(ro_run *run) {
    ro_dims shape;

    RO_TRY(ro_dims_broadcast(&shape, run->in[0]->shape, run->in[1]->shape));
    if (shape.rank != 2 && shape.rank != RO_UNKNOWN)
        return ro_invalid("features and labels must broadcast to a matrix, but their shapes are "
                          "%s and %s",
                          ro_shape_text(run->in[0]->shape), ro_shape_text(run->in[1]->shape));
    return declare_losses(run, ro_dim(ro_shape_of(&shape), 0), ro_dim(ro_shape_of(&shape), 1));
}

static ro_status sparse_rule(ro_run *run) {
    ro_shape features = run->in[0]->shape;

    RO_TRY(ro_expect_rank(run, 0, 2));
    RO_TRY(ro_expect_shape(run, 1, RO_VECTOR(ro_dim(features, 0))));
    if (ro_dim(features, 1) == 0)
        return ro_invalid("features must have at least one class, but its shape is %s",
                          ro_shape_text(features));

    int64_t rows = ro_max(ro_dim(features, 0), ro_dim(run->in[1]->shape, 0));
    return declare_losses(run, rows, ro_dim(features, 1));
}

/* A float input in the working dtype, and broadcast to the shape of the backprop. */
static ro_tensor *prepared(const ro_run *run, int32_t index) {
    ro_shape shape = run->out[1]->shape;
    ro_dtype dtype = ro_working_dtype(run->in[index]->dtype);
    ro_tensor *input = ro_converted(run->in[index], dtype, run->threads);

    if (!input || ro_shape_equal(input->shape, shape))
        return input;

    ro_tensor *whole = ro_tensor_alloc(dtype, shape);
    if (whole && whole->size > 0)
        ro_map(ro_copy_loop(dtype), (const ro_tensor *[]){whole, input}, 2, run->threads);
    ro_unref(input);
    return whole;
}

/* It takes over a count of `labels`. NULL is the failure to make them. */
static ro_status cross_entropy(ro_run *run, ro_tensor *labels) {
    ro_tensor *logits = labels ? prepared(run, 0) : NULL;
    ro_tensor *losses = logits ? ro_stand_in(run->out[0], logits->dtype) : NULL;
    ro_tensor *backprop = losses ? ro_stand_in(run->out[1], logits->dtype) : NULL;
    ro_status status = backprop ? RO_OK : ro_failure();

    if (backprop)
        ro_cross_entropy(losses, backprop, logits, labels, run->threads);

    ro_unref(labels);
    ro_unref(logits);
    ro_hand_back(status, run->out[0], losses, run->threads);
    return ro_hand_back(status, run->out[1], backprop, run->threads);
}

static ro_status dense_cross_entropy(ro_run *run) {
    return cross_entropy(run, prepared(run, 1));
}

static ro_status sparse_cross_entropy(ro_run *run) {
    RO_TRY(ro_expect_indices(run, 1, run->in[0]->shape.dims[1]));
    return cross_entropy(run, ro_ref(run->in[1]));
}

/* The sum of two gradients, of which one may be missing. */
static ro_tensor *emit_total(ro_backward *g, ro_tensor *a, ro_tensor *b) {
    return a && b ? ro_emit(g, "AddV2", a, b) : a ? a : b;
}

/* Multiplies each row by the gradient of its loss, if there is one. */
static ro_tensor *emit_weighted(ro_backward *g, ro_tensor *rows) {
    if (!g->dy[0])
        return NULL;
    return ro_emit(g, "Mul", ro_emit_expanded(g, g->dy[0], -1), rows);
}

/* A second derivative comes in as a gradient of the backprop. */
static ro_tensor *emit_logits_gradient(ro_backward *g, ro_tensor *logits) {
    ro_tensor *second = NULL;

    if (g->dy[1])
        second = emit_through_softmax(g, g->dy[1], ro_emit(g, "Softmax", logits));
    return emit_total(g, emit_weighted(g, g->y[1]), second);
}

static void dense_gradient(ro_backward *g) {
    ro_tensor *logits = g->x[0];

    if (g->dy[1] || g->wants[1])
        logits = ro_emit(g, "BroadcastTo", logits, ro_emit_shape(g, g->y[1]));
    if (g->wants[0])
        g->dx[0] = ro_emit_unbroadcast(g, emit_logits_gradient(g, logits), g->x[0]);

    if (g->wants[1]) {
        ro_tensor *first = emit_weighted(g, ro_emit(g, "LogSoftmax", logits));
        ro_tensor *whole = ro_emit(g, "Neg", emit_total(g, first, g->dy[1]));
        g->dx[1] = ro_emit_unbroadcast(g, whole, g->x[1]);
    }
}

static void sparse_gradient(ro_backward *g) {
    g->dx[0] = emit_logits_gradient(g, g->x[0]);
}

#define T_FLOAT "T: {half, bfloat16, float, double}"

const ro_op_spec ro_softmax_ops[] = {
    {
        .name = "Softmax",
        .summary = "Gives exp(logits), divided by its sum along the last axis.",
        .inputs = "logits: T",
        .outputs = "softmax: T",
        .attrs = T_FLOAT,
        .shape = softmax_rule,
        .kernel = softmax,
        .gradient = softmax_gradient,
        .variant = PLAIN,
    },
    {
        .name = "LogSoftmax",
        .summary = "Gives the logarithm of Softmax, without underflow.",
        .inputs = "logits: T",
        .outputs = "logsoftmax: T",
        .attrs = T_FLOAT,
        .shape = softmax_rule,
        .kernel = softmax,
        .gradient = log_softmax_gradient,
        .variant = LOGARITHMIC,
    },
    {
        .name = "SoftmaxCrossEntropyWithLogits",
        .summary = "Gives each row's cross-entropy with a distribution, and the gradient of that.",
        .inputs = "features: T; labels: T",
        .outputs = "loss: T; backprop: T",
        .attrs = T_FLOAT,
        .shape = dense_rule,
        .kernel = dense_cross_entropy,
        .gradient = dense_gradient,
    },
    {
        .name = "SparseSoftmaxCrossEntropyWithLogits",
        .summary = "Gives each row's cross-entropy with one class, and the gradient of that.",
        .inputs = "features: T; labels: Tlabels",
        .outputs = "loss: T; backprop: T",
        .attrs = T_FLOAT "; Tlabels: {int32, int64} = DT_INT64",
        .shape = sparse_rule,
        .kernel = sparse_cross_entropy,
        .gradient = sparse_gradient,
    },
    {0},
};
