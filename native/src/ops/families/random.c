/* Random ops. With both seeds 0 they never repeat; any other pair names a stream of the context. */
#include "kernels/random.h"

#include "ops/gradient.h"
#include "state/context.h"

static ro_status next_draw(const ro_run *run, ro_draw *draw) {
    return ro_context_draw(run->context, ro_attr_int(run, "seed"), ro_attr_int(run, "seed2"),
                           run->node, draw);
}

static ro_status random_rule(ro_run *run) {
    ro_dims dims;

    RO_TRY(ro_expect_rank(run, 0, 1));
    for (int32_t i = 1; i < run->num_inputs; i++)
        RO_TRY(ro_expect_rank(run, i, 0));
    RO_TRY(ro_input_shape(run, 0, &dims));
    return ro_output(run, 0, ro_shape_of(&dims));
}

static ro_status random_floats(ro_run *run) {
    ro_draw draw;
    RO_TRY(next_draw(run, &draw));

    ro_random_floats(run->out[0], draw, (ro_distribution)run->op->spec.variant, run->threads);
    return RO_OK;
}

static ro_status random_integers(ro_run *run) {
    int64_t least = ro_int_at(run->in[1], 0), limit = ro_int_at(run->in[2], 0);
    ro_draw draw;

    if (least >= limit && run->out[0]->size > 0)
        return ro_invalid("minval must be less than maxval, but they are %" PRId64 " and %" PRId64,
                          least, limit);

    RO_TRY(next_draw(run, &draw));
    ro_random_integers(run->out[0], draw, least, limit, run->threads);
    return RO_OK;
}

static ro_status shuffle_rule(ro_run *run) {
    return ro_output(run, 0, run->in[0]->shape);
}

static ro_status shuffle(ro_run *run) {
    ro_shape shape = run->in[0]->shape;
    ro_draw draw;
    RO_TRY(next_draw(run, &draw));

    ro_random_shuffle(run->out[0], run->in[0], shape.rank > 0 ? shape.dims[0] : 1, draw);
    return RO_OK;
}

#define SEEDS "seed: int = 0; seed2: int = 0; "

#define FLOAT_OP(distribution)                                                                     \
    .inputs = "shape: T", .outputs = "output: dtype",                                              \
    .attrs = SEEDS "dtype: {half, bfloat16, float, double}; T: {int32, int64}",                    \
    .flags = RO_OP_STATEFUL, .shape = random_rule, .kernel = random_floats,                        \
    .variant = (distribution)

const ro_op_spec ro_random_ops[] = {
    {
        .name = "RandomUniform",
        .summary = "Draws numbers evenly from [0, 1).",
        FLOAT_OP(RO_UNIFORM),
    },
    {
        .name = "RandomStandardNormal",
        .summary = "Draws normal numbers, of mean 0 and standard deviation 1.",
        FLOAT_OP(RO_NORMAL),
    },
    {
        .name = "TruncatedNormal",
        .summary = "Draws standard normal numbers, and draws again those that are outside [-2, 2].",
        FLOAT_OP(RO_TRUNCATED_NORMAL),
    },
    {
        .name = "RandomUniformInt",
        .summary = "Draws integers evenly from [minval, maxval).",
        .inputs = "shape: T; minval: Tout; maxval: Tout",
        .outputs = "output: Tout",
        .attrs = SEEDS "Tout: {int32, int64}; T: {int32, int64}",
        .flags = RO_OP_STATEFUL,
        .shape = random_rule,
        .kernel = random_integers,
    },
    {
        .name = "RandomShuffle",
        .summary = "Puts the slices along the first axis in a random order.",
        .inputs = "value: T",
        .outputs = "output: T",
        .attrs = SEEDS "T: type",
        .flags = RO_OP_STATEFUL | RO_OP_STRINGS,
        .shape = shuffle_rule,
        .kernel = shuffle,
        .gradient = ro_no_gradient,
    },
    {0},
};
