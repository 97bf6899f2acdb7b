/*
 * Any registered op, with any attrs and inputs: run eagerly, as a node that knows only part of its
 * inputs' shapes, and through its gradient both ways. Outputs serve as the inputs of later ops.
 */
#include "program.h"

enum { MOST_STEPS = 4, MOST_TRIES = 6 };

/* A step as a node, and what a session needs to run it. */
typedef struct staged {
    ro_graph *graph;
    ro_session *session;
    ro_node *node;
    ro_tensor *inputs[MOST_INPUTS], *outputs[MOST_OUTPUTS];
    ro_tensor *feeds[MOST_INPUTS], *values[MOST_INPUTS];
    int32_t num_feeds;
    bool trusts;
} staged;

static bool is_compatible(shape hint, shape real) {
    for (int32_t i = 0; i < hint.rank && i < real.rank; i++) {
        if (hint.dims[i] != RO_UNKNOWN && hint.dims[i] != real.dims[i])
            return false;
    }
    return hint.rank == RO_UNKNOWN || hint.rank == real.rank;
}

static bool is_same(const ro_tensor *a, const ro_tensor *b) {
    if (ro_tensor_dtype(a) != ro_tensor_dtype(b) || !is_compatible(shape_of(a), shape_of(b)))
        return false;

    int64_t bytes = ro_tensor_size(a) * ro_dtype_size(ro_tensor_dtype(a));
    return !ro_tensor_data(a) || memcmp(ro_tensor_data(a), ro_tensor_data(b), bytes) == 0;
}

/* What a graph tensor claims must hold of its value. */
static void expect_foreseen(const staged *stage, const ro_tensor *symbol, const ro_tensor *value) {
    trace_tensor("foreseen", symbol);
    trace_tensor("real", value);
    EXPECT(ro_tensor_dtype(symbol) == ro_tensor_dtype(value));
    EXPECT(stage->trusts || is_compatible(shape_of(symbol), shape_of(value)));

    const ro_tensor *known = keep(ro_tensor_static_value(symbol));
    EXPECT(!known || is_same(known, value));
}

/* ---- In a graph ----------------------------------------------------------------------------- */

static ro_tensor *stage_input(staged *stage, ro_tensor *value) {
    if (one_in(3))
        return ro_graph_capture(stage->graph, value);

    ro_tensor *feed = add_placeholder(stage->graph, ro_tensor_dtype(value), blur(shape_of(value)));
    if (ro_tensor_dtype(value) == RO_RESOURCE)
        ro_tensor_set_element(feed, ro_tensor_element_dtype(value), NULL, RO_UNKNOWN);

    stage->feeds[stage->num_feeds] = feed;
    stage->values[stage->num_feeds++] = value;
    return feed;
}

static bool run(const staged *stage, ro_tensor *const *fetches, ro_tensor **results,
                int32_t count) {
    if (ro_session_run(stage->session, stage->feeds, stage->values, stage->num_feeds, fetches,
                       results, count, &stage->node, 1)) {
        trace("  the run failed: %s", ro_error_message());
        return false;
    }

    for (int32_t i = 0; i < count; i++)
        keep(results[i]);
    return true;
}

/* Differentiates, runs the result, and does both again. A target is its own seed, to suit lists. */
static void differentiate_node(const staged *stage, int32_t num_inputs, int32_t num_outputs) {
    ro_tensor *targets[MOST_INPUTS + MOST_OUTPUTS], *gradients[MOST_INPUTS], *results[MOST_INPUTS];
    int32_t count = num_outputs;

    memcpy(targets, stage->outputs, sizeof stage->outputs);
    for (int32_t order = 1; order <= 2 && count > 0; order++) {
        trace(" gradient %d of the node", order);
        if (ro_graph_gradients(stage->graph, NULL, targets, targets, count, stage->inputs,
                               num_inputs, NULL, 0, gradients, NULL))
            return;

        count = 0;
        for (int32_t i = 0; i < num_inputs; i++) {
            if (gradients[i])
                targets[count++] = keep(gradients[i]);
        }
        if (!run(stage, targets, results, count))
            return;
        for (int32_t i = 0; i < count; i++)
            expect_foreseen(stage, targets[i], results[i]);
    }
}

/* Some ops take the caller's word for the shapes of what a list holds or a function gives. */
static bool takes_on_trust(const step *drawn) {
    for (int32_t i = 0; i < drawn->num_inputs; i++) {
        if (ro_tensor_dtype(drawn->inputs[i]) == RO_VARIANT)
            return true;
    }
    return ro_call_attr_length(drawn->call, "output_shapes") > 0;
}

/* `count` is that of the eager outputs, or -1 if the op refused its inputs. */
static void run_as_node(const step *drawn, ro_tensor *const *eager, int32_t count) {
    staged stage = {.graph = keep(ro_graph_new()), .trusts = takes_on_trust(drawn)};
    ro_tensor *results[MOST_OUTPUTS];

    trace(" as a node");
    stage.session = keep(ro_session_new(stage.graph));
    ro_context_set_threads(ro_session_context(stage.session), 3); /* The eager run had one. */
    for (int32_t i = 0; i < drawn->num_inputs; i++) {
        stage.inputs[i] = stage_input(&stage, drawn->inputs[i]);
        trace_tensor("input", stage.inputs[i]);
    }
    stage.node = ro_graph_add(stage.graph, drawn->call, NULL, stage.inputs, drawn->num_inputs);

    int32_t num_outputs = ro_node_num_outputs(stage.node);
    if (num_outputs < 0 || num_outputs > MOST_OUTPUTS)
        return;
    for (int32_t i = 0; i < num_outputs; i++)
        stage.outputs[i] = ro_node_output(stage.node, i);

    bool ran = run(&stage, stage.outputs, results, num_outputs);
    for (int32_t i = 0; ran && i < num_outputs; i++) {
        expect_foreseen(&stage, stage.outputs[i], results[i]);
        EXPECT(count < 0 || ro_op_is_stateful(ro_call_op(drawn->call)) ||
               is_same(eager[i], results[i]));
    }
    differentiate_node(&stage, drawn->num_inputs, num_outputs);
    if (one_in(8))
        export_and_run(stage.graph);
}

/* ---- Eagerly -------------------------------------------------------------------------------- */

static void differentiate(ro_tape *tape, const step *drawn, ro_tensor *const *outputs,
                          int32_t count) {
    ro_tensor *gradients[MOST_INPUTS];

    trace(" gradient on a tape");
    if (ro_tape_gradient(tape, context, outputs, outputs, count, drawn->inputs, drawn->num_inputs,
                         gradients, NULL))
        return;

    bool is_callers = ro_call_attr_length(drawn->call, "backward") > 0; /* Of any shape. */
    for (int32_t i = 0; i < drawn->num_inputs; i++) {
        trace_tensor("gradient", keep(gradients[i]));
        EXPECT(!gradients[i] || is_callers || ro_tensor_dtype(drawn->inputs[i]) == RO_RESOURCE ||
               is_compatible(shape_of(gradients[i]), shape_of(drawn->inputs[i])));
    }
}

static int32_t run_on_tape(const step *drawn, ro_tensor **outputs) {
    ro_tape *tape = keep(ro_tape_new(NULL));

    ro_tape_begin(tape);
    for (int32_t i = 0; i < drawn->num_inputs; i++)
        ro_tape_watch(tape, drawn->inputs[i]);

    int32_t count = execute(drawn, outputs);
    if (tape)
        ro_tape_end(tape);
    if (count > 0)
        differentiate(tape, drawn, outputs, count);
    return count;
}

void fuzz_one(const uint8_t *data, size_t size) {
    (void)data;
    (void)size;
    draw_theme();

    for (int32_t i = 0; i < MOST_STEPS && has_bytes(); i++) {
        ro_tensor *outputs[MOST_OUTPUTS];
        step drawn = draw_step();

        if (one_in(16))
            fail_allocation(1 + draw(200));

        int32_t count = run_on_tape(&drawn, outputs);
        for (int32_t tries = draw(MOST_TRIES) * 2; count < 0 && tries > 0 && mend(&drawn); tries--)
            count = run_on_tape(&drawn, outputs);

        run_as_node(&drawn, outputs, count);
        for (int32_t j = 0; j < count; j++)
            offer(outputs[j]);
    }
}
