/* Random numbers that depend on their inputs alone, and are TensorFlow's. */
#include "kernels/philox.h"
#include "ops/lowering.h"

enum { PHILOX = 1, THREEFRY = 2, AUTO_SELECT = 3 };

/* After the shape come two seeds, or else a key, a counter and an algorithm. */
static bool has_seeds(const ro_run *run) {
    return ro_has_attr(run, "Tseed");
}

static int32_t first_bound(const ro_run *run) {
    return has_seeds(run) ? 2 : 4;
}

/* The bits of an integer. A signed one is extended by its sign. */
static uint64_t bits_at(const ro_tensor *integers, int64_t index) {
    if (integers->dtype == RO_UINT64)
        return ((const uint64_t *)integers->data)[index];
    return (uint64_t)ro_int_at(integers, index);
}

static ro_philox from_seeds(const ro_tensor *seeds) {
    return ro_philox_from_seeds(bits_at(seeds, 0), bits_at(seeds, 1));
}

static ro_philox start_of(const ro_run *run) {
    if (has_seeds(run))
        return from_seeds(run->in[1]);
    return (ro_philox){bits_at(run->in[1], 0),
                       (__uint128_t)bits_at(run->in[2], 1) << 64 | bits_at(run->in[2], 0)};
}

static ro_status check_key_and_counter(const ro_run *run) {
    int64_t algorithm;

    RO_TRY(ro_expect_shape(run, 1, RO_VECTOR(1)));
    RO_TRY(ro_input_int(run, 3, &algorithm));
    if (algorithm != RO_UNKNOWN_INT && algorithm != PHILOX && algorithm != AUTO_SELECT)
        return ro_fail(algorithm == THREEFRY ? RO_UNIMPLEMENTED : RO_INVALID_ARGUMENT,
                       "alg must be 1 or 3, which both mean Philox, but it is %" PRId64, algorithm);

    RO_TRY(ro_expect_rank(run, 2, 1));
    return run->in[2]->size > 2 ? RO_OK : ro_expect_shape(run, 2, RO_VECTOR(2));
}

static ro_status stateless_rule(ro_run *run) {
    ro_dims dims;

    RO_TRY(ro_expect_rank(run, 0, 1));
    RO_TRY(has_seeds(run) ? ro_expect_shape(run, 1, RO_VECTOR(2)) : check_key_and_counter(run));
    for (int32_t i = first_bound(run); i < run->num_inputs; i++)
        RO_TRY(ro_expect_rank(run, i, 0));

    RO_TRY(ro_input_shape(run, 0, &dims));
    return ro_output(run, 0, ro_shape_of(&dims));
}

static ro_status floats(ro_run *run) {
    ro_philox_floats(run->out[0], start_of(run), (ro_distribution)run->op->spec.variant,
                     run->threads);
    return RO_OK;
}

static ro_status integers(ro_run *run) {
    int32_t first = first_bound(run);
    uint64_t least = 0, limit = 0;

    if (first < run->num_inputs) {
        least = bits_at(run->in[first], 0);
        limit = bits_at(run->in[first + 1], 0);

        if (run->out[0]->dtype == RO_UINT64 ? least >= limit : (int64_t)least >= (int64_t)limit)
            return ro_invalid("minval must be less than maxval, but they are %" PRId64
                              " and %" PRId64,
                              (int64_t)least, (int64_t)limit);
    }

    ro_philox_integers(run->out[0], start_of(run), least, limit - least, run->threads);
    return RO_OK;
}

static ro_status key_counter_rule(ro_run *run) {
    RO_TRY(ro_expect_shape(run, 0, RO_VECTOR(2)));
    RO_TRY(ro_output(run, 0, RO_VECTOR(1)));
    return ro_output(run, 1, RO_VECTOR(2));
}

static ro_status key_counter(ro_run *run) {
    ro_philox start = from_seeds(run->in[0]);
    uint64_t *key = run->out[0]->data, *counter = run->out[1]->data;

    key[0] = start.key;
    counter[0] = (uint64_t)start.counter;
    counter[1] = (uint64_t)(start.counter >> 64);
    return RO_OK;
}

static void lower_algorithm(ro_backward *g, ro_tensor **outputs) {
    outputs[g->forward.num_outputs - 1] = ro_emit_int(g, PHILOX);
}

static void lower_key_counter_algorithm(ro_backward *g, ro_tensor **outputs) {
    ro_tensor **start = ro_emit_all(g, "StatelessRandomGetKeyCounter", NULL, g->x[0]);

    outputs[0] = ro_pick(start, 0);
    outputs[1] = ro_pick(start, 1);
    lower_algorithm(g, outputs);
}

#define SEEDED "shape: T; seed: Tseed"
#define KEYED "shape: Tshape; key: uint64; counter: uint64; alg: int32"
#define BOUNDS "; minval: dtype; maxval: dtype"
#define T_SEED "Tseed: {int32, int64} = DT_INT64"
#define T_SHAPE "; Tshape: {int32, int64} = DT_INT32"
#define FLOAT_DTYPE "dtype: {half, bfloat16, float, double} = DT_FLOAT"
#define INTEGER_DTYPE "dtype: {int32, int64, uint32, uint64}"

#define FILLS(arguments, attributes, fill)                                                         \
    .inputs = (arguments), .outputs = "output: dtype", .attrs = (attributes),                      \
    .shape = stateless_rule, .kernel = (fill)

#define SEEDED_FLOATS FILLS(SEEDED, FLOAT_DTYPE "; T: {int32, int64} = DT_INT32; " T_SEED, floats)
#define KEYED_FLOATS FILLS(KEYED, FLOAT_DTYPE T_SHAPE, floats)

const ro_op_spec ro_stateless_ops[] = {
    {
        .name = "StatelessRandomUniform",
        .summary = "Gives numbers in [0, 1) that depend on the two seeds alone.",
        SEEDED_FLOATS,
        .variant = RO_UNIFORM,
    },
    {
        .name = "StatelessRandomNormal",
        .summary = "Gives standard normal numbers that depend on the two seeds alone.",
        SEEDED_FLOATS,
        .variant = RO_NORMAL,
    },
    {
        .name = "StatelessTruncatedNormal",
        .summary = "Gives standard normal numbers in [-2, 2] that depend on the two seeds alone.",
        SEEDED_FLOATS,
        .variant = RO_TRUNCATED_NORMAL,
    },
    {
        .name = "StatelessRandomUniformInt",
        .summary = "Gives integers in [minval, maxval) that depend on the two seeds alone.",
        FILLS(SEEDED BOUNDS, "dtype: {int32, int64}; T: {int32, int64}; " T_SEED, integers),
    },
    {
        .name = "StatelessRandomUniformFullInt",
        .summary = "Gives integers of any value that depend on the two seeds alone.",
        FILLS(SEEDED,
              INTEGER_DTYPE " = DT_UINT64; T: {int32, int64} = DT_INT32; "
                            "Tseed: {int32, int64, uint32, uint64} = DT_INT64",
              integers),
    },
    {
        .name = "StatelessRandomUniformV2",
        .summary = "Gives numbers in [0, 1) from a key and a counter.",
        KEYED_FLOATS,
        .variant = RO_UNIFORM,
    },
    {
        .name = "StatelessRandomNormalV2",
        .summary = "Gives standard normal numbers from a key and a counter.",
        KEYED_FLOATS,
        .variant = RO_NORMAL,
    },
    {
        .name = "StatelessTruncatedNormalV2",
        .summary = "Gives standard normal numbers in [-2, 2] from a key and a counter.",
        KEYED_FLOATS,
        .variant = RO_TRUNCATED_NORMAL,
    },
    {
        .name = "StatelessRandomUniformIntV2",
        .summary = "Gives integers in [minval, maxval) from a key and a counter.",
        FILLS(KEYED BOUNDS, INTEGER_DTYPE T_SHAPE, integers),
    },
    {
        .name = "StatelessRandomUniformFullIntV2",
        .summary = "Gives integers of any value from a key and a counter.",
        FILLS(KEYED, INTEGER_DTYPE " = DT_UINT64" T_SHAPE, integers),
    },
    {
        .name = "StatelessRandomGetKeyCounter",
        .summary = "Gives the key and the counter that two seeds stand for.",
        .inputs = "seed: Tseed",
        .outputs = "key: uint64; counter: uint64",
        .attrs = T_SEED,
        .shape = key_counter_rule,
        .kernel = key_counter,
    },
    {
        .name = "StatelessRandomGetKeyCounterAlg",
        .summary = "Gives the key and the counter that two seeds stand for, and 1 for Philox.",
        .inputs = "seed: Tseed",
        .outputs = "key: uint64; counter: uint64; alg: int32",
        .attrs = T_SEED,
        .lower = lower_key_counter_algorithm,
    },
    {
        .name = "StatelessRandomGetAlg",
        .summary = "Gives 1, which stands for Philox.",
        .outputs = "alg: int32",
        .flags = RO_OP_STATEFUL,
        .lower = lower_algorithm,
    },
    {0},
};
