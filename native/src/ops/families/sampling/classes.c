/* Drawing classes: by their logits, or as the candidates of a sampled loss. */
#include <float.h>
#include <math.h>

#include "core/table.h"
#include "kernels/random.h"
#include "ops/lowering.h"
#include "state/context.h"

/* ---- By logits ------------------------------------------------------------------------------ */

static ro_status multinomial_rule(ro_run *run) {
    ro_shape logits = run->in[0]->shape;
    int64_t samples;

    RO_TRY(ro_expect_rank(run, 0, 2));
    RO_TRY(ro_input_count(run, 1, 0, &samples));
    if (ro_dim(logits, 1) == 0)
        return ro_invalid("logits must have a class, but its shape is %s", ro_shape_text(logits));
    return ro_output(run, 0, RO_MATRIX(ro_dim(logits, 0), samples));
}

static ro_tensor *uniform_doubles(ro_backward *g, ro_tensor *shape) {
    if (g->forward.num_inputs == 3)
        return ro_emit_with(g, "StatelessRandomUniform", RO_WITH({"dtype", {RO_FLOAT64}}), shape,
                            g->x[2]);

    const ro_setting *settings =
        RO_WITH({"dtype", {RO_FLOAT64}}, {"seed", {ro_attr_int(&g->forward, "seed")}},
                {"seed2", {ro_attr_int(&g->forward, "seed2")}});
    return ro_emit_with(g, "RandomUniform", settings, shape);
}

/* A uniform number is looked up among the running totals. A logit that is not finite adds none. */
static void lower_multinomial(ro_backward *g, ro_tensor **outputs) {
    const ro_setting *as_column = RO_WITH({"keep_dims", {true}});
    const ro_setting *as_output = RO_WITH({"out_type", {ro_output_dtype(&g->forward, 0)}});
    ro_tensor *logits = ro_emit_cast(g, g->x[0], RO_FLOAT64), *across = ro_emit_int(g, 1);
    ro_tensor *counts = ro_emit(g, "IsFinite", logits);

    logits = ro_emit(g, "SelectV2", counts, logits, ro_emit_number(g, logits, -DBL_MAX));
    logits = ro_emit(g, "Sub", logits, ro_emit_with(g, "Max", as_column, logits, across));

    ro_tensor *weights = ro_emit_where(g, counts, ro_emit(g, "Exp", logits));
    ro_tensor *totals = ro_emit(g, "Cumsum", weights, across);
    ro_tensor *shape =
        ro_emit(g, "ConcatV2", ro_emit_subshape(g, logits, 0, 1),
                ro_emit(g, "Reshape", g->x[1], RO_EMIT_INTS(g, 1)), ro_emit_int(g, 0));
    ro_tensor *points = ro_emit(g, "Mul", uniform_doubles(g, shape),
                                ro_emit_with(g, "Max", as_column, totals, across));

    outputs[0] = ro_emit_with(g, "UpperBound", as_output, totals, points);
}

/* ---- Candidates ----------------------------------------------------------------------------- */

enum { UNIFORM, LOG_UNIFORM };

static ro_status sampler_rule(ro_run *run) {
    int64_t count = ro_attr_int(run, "num_sampled"), range = ro_attr_int(run, "range_max");

    RO_TRY(ro_expect_rank(run, 0, 2));
    ro_shape labels = RO_MATRIX(ro_dim(run->in[0]->shape, 0), ro_attr_int(run, "num_true"));
    RO_TRY(ro_expect_shape(run, 0, labels));
    if (ro_attr_bool(run, "unique") && count > range)
        return ro_invalid("%" PRId64 " unique classes cannot be drawn from %" PRId64, count, range);

    RO_TRY(ro_output(run, 0, RO_VECTOR(count)));
    RO_TRY(ro_output(run, 1, labels));
    return ro_output(run, 2, RO_VECTOR(count));
}

static int64_t class_at(const ro_run *run, double uniform) {
    int64_t range = ro_attr_int(run, "range_max");
    double place = run->op->spec.variant == UNIFORM ? uniform * (double)range
                                                    : expm1(uniform * log1p((double)range));

    return place < (double)range ? (int64_t)place : range - 1;
}

/* Fills output 0. A class that has come before costs a try, but is left out if they are unique. */
static ro_status draw_classes(ro_run *run, ro_tensor *uniform, ro_table *seen, int64_t *tries) {
    int64_t *classes = run->out[0]->data, count = run->out[0]->size;
    bool is_unique = ro_attr_bool(run, "unique");
    ro_draw draw;

    for (int64_t drawn = 0; drawn < count; ++*tries) {
        if (*tries % count == 0) {
            RO_TRY(ro_context_draw(run->context, ro_attr_int(run, "seed"),
                                   ro_attr_int(run, "seed2"), run->node, &draw));
            ro_random_floats(uniform, draw, RO_UNIFORM, run->threads);
        }

        int64_t *next = &classes[drawn];
        *next = class_at(run, ((const double *)uniform->data)[*tries % count]);
        if (is_unique && ro_table_get(seen, next, sizeof *next))
            continue;

        RO_TRY(is_unique ? ro_table_put(seen, next, sizeof *next, next) : RO_OK);
        drawn++;
    }
    return RO_OK;
}

/* How often each class is expected among the candidates, given the tries that they took. */
static void expect_counts(const ro_run *run, ro_tensor *counts, const ro_tensor *classes,
                          int64_t tries) {
    double range = (double)ro_attr_int(run, "range_max");

    for (int64_t i = 0; i < classes->size; i++) {
        double chance = run->op->spec.variant == UNIFORM
                            ? 1 / range
                            : log1p(1 / ((double)ro_int_at(classes, i) + 1)) / log1p(range);
        double count = tries == run->out[0]->size ? chance * (double)tries
                                                  : -expm1((double)tries * log1p(-chance));

        ((float *)counts->data)[i] = (float)count;
    }
}

static ro_status sample_candidates(ro_run *run) {
    int64_t tries = 0;
    ro_table seen = {0};

    RO_TRY(ro_expect_indices(run, 0, ro_attr_int(run, "range_max")));

    ro_tensor *uniform = ro_tensor_alloc(RO_FLOAT64, run->out[0]->shape);
    ro_status status = uniform ? draw_classes(run, uniform, &seen, &tries) : ro_failure();

    ro_table_clear(&seen);
    ro_unref(uniform);
    RO_TRY(status);

    expect_counts(run, run->out[1], run->in[0], tries);
    expect_counts(run, run->out[2], run->out[0], tries);
    return RO_OK;
}

static ro_status hits_rule(ro_run *run) {
    RO_TRY(ro_expect_shape(run, 0, RO_MATRIX(RO_UNKNOWN, ro_attr_int(run, "num_true"))));
    return ro_expect_rank(run, 1, 1);
}

/* A class that is among the candidates twice hits the last of them. */
static void lower_hits(ro_backward *g, ro_tensor **outputs) {
    ro_tensor *last = ro_emit_int(g, -1), *zero = ro_emit_int(g, 0);
    ro_tensor *meets = ro_emit(g, "Equal", ro_emit(g, "ExpandDims", g->x[0], last), g->x[1]);
    ro_tensor *numbers = ro_emit_positions(g, ro_emit_shape(g, g->x[1]));
    ro_tensor *places = ro_emit(g, "Max", ro_emit(g, "SelectV2", meets, numbers, last), last);
    ro_tensor *hits = ro_emit(g, "Where", ro_emit(g, "GreaterEqual", places, zero));
    ro_tensor *lowest = ro_emit_constant(g, ro_tensor_from_float(RO_FLOAT32, -FLT_MAX));

    outputs[0] = ro_emit_cast(g, ro_emit(g, "GatherV2", hits, zero, last), RO_INT32);
    outputs[1] = ro_emit_cast(g, ro_emit(g, "GatherNd", places, hits), RO_INT64);
    outputs[2] = ro_emit(g, "Fill", ro_emit_shape(g, outputs[0]), lowest);
}

#define SEEDS "seed: int = 0; seed2: int = 0"
#define OUTPUT_DTYPE "output_dtype: {int32, int64} = DT_INT64"

#define SAMPLER(distribution)                                                                      \
    .inputs = "true_classes: int64",                                                               \
    .outputs = "sampled_candidates: int64; true_expected_count: float; "                           \
               "sampled_expected_count: float",                                                    \
    .attrs =                                                                                       \
        "num_true: int >= 1; num_sampled: int >= 1; unique: bool; range_max: int >= 1; " SEEDS,    \
    .flags = RO_OP_STATEFUL, .shape = sampler_rule, .kernel = sample_candidates,                   \
    .variant = (distribution)

const ro_op_spec ro_class_ops[] = {
    {
        .name = "Multinomial",
        .summary = "Draws classes for each row of logits.",
        .inputs = "logits: T; num_samples: int32",
        .outputs = "output: output_dtype",
        .attrs = SEEDS "; T: realnumbertype; " OUTPUT_DTYPE,
        .flags = RO_OP_STATEFUL,
        .shape = multinomial_rule,
        .lower = lower_multinomial,
    },
    {
        .name = "StatelessMultinomial",
        .summary = "Gives classes for each row of logits, which depend on the inputs alone.",
        .inputs = "logits: T; num_samples: int32; seed: Tseed",
        .outputs = "output: output_dtype",
        .attrs = "T: realnumbertype; Tseed: {int32, int64} = DT_INT64; " OUTPUT_DTYPE,
        .shape = multinomial_rule,
        .lower = lower_multinomial,
    },
    {
        .name = "UniformCandidateSampler",
        .summary = "Draws classes evenly, and says how often each class is expected.",
        SAMPLER(UNIFORM),
    },
    {
        .name = "LogUniformCandidateSampler",
        .summary = "Draws classes by Zipf's law, and says how often each class is expected.",
        SAMPLER(LOG_UNIFORM),
    },
    {
        .name = "ComputeAccidentalHits",
        .summary = "Finds the candidates that are a row's true classes.",
        .inputs = "true_classes: int64; sampled_candidates: int64",
        .outputs = "indices: int32; ids: int64; weights: float",
        .attrs = "num_true: int; " SEEDS,
        .shape = hits_rule,
        .lower = lower_hits,
    },
    {0},
};
