/*
 * Any registered op, with any attrs and inputs: run eagerly, as a node that knows only part of its
 * inputs' shapes, and through its gradient both ways. Outputs serve as the inputs of later ops.
 */
#include "mend.h"
#include "messages.h"
#include "mutate.h"
#include "ops/op.h"

enum { MOST_STEPS = 4, MOST_TRIES = 32 };

/* A step as a node, and what a session needs to run it. */
typedef struct staged {
    ro_graph *graph;
    ro_session *session;
    ro_node *node;
    ro_tensor *inputs[MOST_INPUTS], *outputs[MOST_OUTPUTS];
    ro_tensor *feeds[MOST_INPUTS], *values[MOST_INPUTS];
    int32_t num_feeds;
    bool may_lie; /* Whether its static shapes may rest on a false hint. */
} staged;

/* What a graph tensor claims must hold of its value. */
static void expect_foreseen(const staged *stage, const ro_tensor *symbol, const ro_tensor *value) {
    trace_tensor("foreseen", symbol);
    trace_tensor("real", value);
    EXPECT(ro_tensor_dtype(symbol) == ro_tensor_dtype(value));
    EXPECT(stage->may_lie || is_compatible(shape_of(symbol), shape_of(value)));

    const ro_tensor *known = keep(ro_tensor_static_value(symbol));
    EXPECT(stage->may_lie || !known || is_same(known, value));
}

/* ---- In a graph ----------------------------------------------------------------------------- */

/* The executor donates this, as it cannot a fed value, so the op may work in place. */
static ro_tensor *add_copy(staged *stage, ro_tensor *x) {
    ro_tensor *inputs[] = {keep(ro_tensor_from_int(RO_BOOL, true)), x, x};
    return ro_node_output(
        ro_graph_add(stage->graph, keep(ro_call_new("SelectV2")), NULL, inputs, 3), 0);
}

static ro_tensor *stage_input(staged *stage, ro_tensor *value) {
    if (one_in(3))
        return ro_graph_capture(stage->graph, value);

    ro_tensor *feed = add_feed(stage->graph, value);
    stage->feeds[stage->num_feeds] = feed;
    stage->values[stage->num_feeds++] = value;
    return ro_dtype_in(ro_tensor_dtype(value), RO_DATA) && one_in(2) ? add_copy(stage, feed) : feed;
}

/* Hints may come at any time, so a node's static shapes need not even agree with each other. */
static void tell_lies(staged *stage, int32_t num_inputs, int32_t num_outputs) {
    stage->may_lie = true;

    for (int32_t i = 0; i < num_inputs + num_outputs; i++) {
        if (one_in(2))
            draw_hint(i < num_inputs ? stage->inputs[i] : stage->outputs[i - num_inputs]);
    }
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

/*
 * Two arguments are hints, as ro_tensor_refine_shape is: the `element_shape` of an op that reads a
 * list, and the `output_shapes` of a branch or a loop. A false one may do no more than mislead.
 */
static bool takes_hint(const step *drawn) {
    const char *op = ro_op_name(ro_call_op(drawn->call));

    for (int32_t i = 1; i < drawn->num_inputs; i++) {
        if (strcmp(drawn->names[i], "element_shape") == 0)
            return ro_tensor_dtype(drawn->inputs[0]) == RO_VARIANT;
    }
    return ro_call_attr_length(drawn->call, "output_shapes") > 0 && !strstr(op, "Optional");
}

/* `count` is that of the eager outputs, or -1 if the op refused its inputs. */
static void run_as_node(const step *drawn, ro_tensor *const *eager, int32_t count) {
    staged stage = {.graph = keep(ro_graph_new()), .may_lie = takes_hint(drawn)};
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
               agrees(eager[i], results[i]));
    }

    if (one_in(4))
        tell_lies(&stage, drawn->num_inputs, num_outputs);
    if (one_in(2) && ro_call_op(drawn->call)->spec.lower)
        import_and_run(bytes_of(ro_graph_export(stage.graph)));

    differentiate_node(&stage, drawn->num_inputs, num_outputs);
    if (one_in(16))
        import_and_run(bytes_of(ro_graph_export(stage.graph)));
}

/* ---- Eagerly -------------------------------------------------------------------------------- */

static void differentiate(ro_tape *tape, const step *drawn, ro_tensor *const *outputs,
                          int32_t count) {
    ro_tensor *gradients[MOST_INPUTS];

    trace(" gradient on a tape");
    if (ro_tape_gradient(tape, context, outputs, outputs, count, drawn->inputs, drawn->num_inputs,
                         gradients, NULL))
        return;

    for (int32_t i = 0; i < drawn->num_inputs; i++) {
        trace_tensor("gradient", keep(gradients[i]));
        EXPECT(!gradients[i] || ro_tensor_dtype(drawn->inputs[i]) == RO_RESOURCE ||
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

void write_sample(ro_writer *sample) {
    write_choices(sample, 64);
}

void write_mutant(ro_writer *mutant, ro_bytes input) {
    mutate_bytes(mutant, input);
}

void fuzz_one(ro_bytes input) {
    (void)input;
    draw_theme();

    for (int32_t i = 0; i < MOST_STEPS && has_bytes(); i++) {
        ro_tensor *outputs[MOST_OUTPUTS];
        step drawn = draw_step(draw_op(0));

        if (one_in(16))
            fail_allocation(1 + draw(200));

        int32_t count = run_on_tape(&drawn, outputs);
        for (int32_t tries = draw(MOST_TRIES); count < 0 && tries > 0 && mend(&drawn); tries--)
            count = run_on_tape(&drawn, outputs);

        run_as_node(&drawn, outputs, count);
        for (int32_t j = 0; j < count; j++)
            offer(outputs[j]);
    }
}
