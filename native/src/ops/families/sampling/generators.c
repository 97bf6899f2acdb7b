/* A generator's state is a variable: the two halves of a counter, and a key. */
#include "ops/lowering.h"
#include "state/variable.h"

enum { PHILOX = 1, STATE_WORDS = 3, COUNTERS_PER_NUMBER = 256 };

static ro_status skip_rule(ro_run *run) {
    int64_t algorithm;

    RO_TRY(ro_input_int(run, 1, &algorithm));
    if (algorithm != RO_UNKNOWN_INT && algorithm != PHILOX)
        return ro_invalid("alg must be 1, for Philox, but it is %" PRId64, algorithm);

    RO_TRY(ro_expect_rank(run, 2, 0));
    return run->num_outputs > 0 ? ro_output(run, 0, RO_VECTOR(STATE_WORDS)) : RO_OK;
}

static ro_status advance(ro_run *run, ro_access *access) {
    const ro_tensor *state = ro_read(access, 0);

    if (state->shape.rank != 1 || state->size < STATE_WORDS)
        return ro_invalid("the state must be a vector of %d integers, but its shape is %s",
                          STATE_WORDS, ro_shape_text(state->shape));
    if (run->num_outputs > 0)
        memcpy(run->out[0]->data, state->data, STATE_WORDS * sizeof(uint64_t));

    ro_tensor *edited = ro_edit(access, 0, NULL, 1);
    if (!edited)
        return ro_failure();

    uint64_t *counter = edited->data;
    uint64_t distance = *(const uint64_t *)run->in[2]->data * COUNTERS_PER_NUMBER;

    counter[0] += distance;
    counter[1] += counter[0] < distance;
    return RO_OK;
}

static ro_status skip(ro_run *run) {
    ro_access access;

    RO_TRY(ro_variables_begin(&access, run->in, 1, RO_INT64, RO_WRITES));
    return ro_end(&access, advance(run, &access));
}

#define SKIP .flags = RO_OP_WRITES, .shape = skip_rule, .kernel = skip, .gradient = ro_no_gradient

const ro_op_spec ro_generator_ops[] = {
    {
        .name = "RngReadAndSkip",
        .summary = "Moves a generator past delta numbers, and gives its state from before.",
        .inputs = "resource: resource; alg: int32; delta: uint64",
        .outputs = "value: int64",
        SKIP,
    },
    {
        .name = "RngSkip",
        .summary = "Moves a generator past delta numbers.",
        .inputs = "resource: resource; algorithm: int64; delta: int64",
        SKIP,
    },
    {0},
};
