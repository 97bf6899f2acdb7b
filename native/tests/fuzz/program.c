#include "program.h"

#include "mend.h"
#include "ops/op.h"
#include "replay.h"

enum { MOST_ACTIONS = 40, MOST_DEPTH = 3, MOST_TENSORS = 3, MOST_FEEDS = 16, TAPES = 2 };

static struct world {
    ro_graph *root;
    ro_graph *graph; /* Where ops go: the root, a function, or NULL to run them now. */
    ro_session *session;
    ro_tape *tapes[TAPES];
    ro_profile *profile;
    ro_tensor *variable; /* One that many actions share, so that they meet. */
    ro_tensor *feeds[MOST_FEEDS], *values[MOST_FEEDS];
    int32_t num_feeds, depth, actions;
    bool favours_chains;
    bool is_comparable; /* Functions have run every update, and had no state but variables. */
} world;

static void act(void);

static int32_t draw_several(ro_tensor **tensors) {
    int32_t count = 1 + draw(MOST_TENSORS);
    for (int32_t i = 0; i < count; i++)
        trace_tensor("takes", tensors[i] = draw_offered());
    return count;
}

static ro_tensor *draw_handle(void) {
    return one_in(3) ? draw_tensor(RO_RESOURCE) : world.variable;
}

static void offer_all(ro_tensor *const *owned, int32_t count) {
    for (int32_t i = 0; i < count; i++)
        offer(keep(owned[i]));
}

static bool offer_outputs(ro_node *node) {
    trace("  gives %s", node ? ro_node_name(node) : ro_error_message());
    for (int32_t i = 0; node && i < ro_node_num_outputs(node) && i < MOST_OUTPUTS; i++) {
        offer(ro_node_output(node, i));
        world.is_comparable &= ro_tensor_dtype(ro_node_output(node, i)) != RO_RESOURCE;
    }
    return node != NULL;
}

static ro_node *draw_node(void) {
    int32_t count = ro_graph_num_nodes(world.graph);
    return count > 0 ? ro_graph_node(world.graph, count - 1 - draw(count)) : NULL;
}

/* ---- Ops ------------------------------------------------------------------------------------ */

static bool apply(const step *drawn) {
    ro_tensor *outputs[MOST_OUTPUTS];

    if (world.graph) {
        for (int32_t i = 0; i < drawn->num_inputs; i++)
            trace_tensor("input", drawn->inputs[i]);
        return offer_outputs(
            ro_graph_add(world.graph, drawn->call, NULL, drawn->inputs, drawn->num_inputs));
    }

    int32_t count = execute(drawn, outputs);
    for (int32_t i = 0; i < count; i++)
        offer(outputs[i]);
    return count >= 0;
}

static void any_op(void) {
    const ro_op *op = draw_op(0);
    step drawn = draw_step(op);

    world.is_comparable &=
        !ro_op_is_stateful(op) || ro_op_arg_dtype(op, RO_INPUTS, 0) == RO_RESOURCE;
    for (int32_t tries = draw(16); !apply(&drawn) && tries > 0 && mend(&drawn);)
        tries--;
}

/* These seldom refuse, so they make the chains that gradients and plans need. */
static void easy_op(void) {
    static const char *const ops[] = {"Mul", "AddV2", "Maximum", "Less", "AssignAddVariableOp"};
    const char *op = DRAW_FROM(ops);
    ro_tensor *y = draw_offered();
    ro_tensor *x = draw_tensor(strstr(op, "Variable") ? RO_RESOURCE : ro_tensor_dtype(y));

    trace("%s", op);
    apply(&(step){keep(ro_call_new(op)), {x, y}, .num_inputs = 2});
}

static void read_from(ro_tensor *variable) {
    step read = {keep(ro_call_new("ReadVariableOp")), {variable}, .num_inputs = 1};

    trace("a read");
    ro_call_set_int(read.call, "dtype", ro_tensor_element_dtype(read.inputs[0]));
    offer(read.inputs[0]);
    apply(&read);
}

static void read_variable(void) {
    read_from(draw_handle());
}

/* Its gradient is sparse, which branches and loops treat apart. */
static void gather_rows(void) {
    ro_tensor *rows = keep(ro_tensor_new(one_in(2) ? RO_INT64 : RO_INT32, (int64_t[]){2}, draw(2)));
    step gather = {keep(ro_call_new("ResourceGather")), {draw_handle(), rows}, .num_inputs = 2};

    trace("a gather");
    ro_call_set_int(gather.call, "dtype", ro_tensor_element_dtype(gather.inputs[0]));
    apply(&gather);
}

/* Elementwise ops in a row, which may read a variable and end in one: what fusion looks for. */
static void chain(void) {
    static const char *const common[] = {"AddV2", "Mul", "Sub"};
    static const char *const updates[] = {"AssignVariableOp", "AssignAddVariableOp",
                                          "AssignSubVariableOp"};
    ro_tensor *x = draw_offered(), *variable = draw_handle();
    ro_dtype dtype = ro_tensor_dtype(x);

    if (world.favours_chains || one_in(2))
        read_from(variable);

    trace("a chain");
    for (int32_t links = 1 + draw(one_in(4) ? 24 : 6); links > 0; links--) {
        const ro_op *op = one_in(2) ? draw_op(RO_OP_ELEMENTWISE) : ro_op_find(DRAW_FROM(common));
        step link = {keep(ro_call_new(ro_op_name(op))), .num_inputs = op->num_inputs};

        if (one_in(6))
            read_from(variable);
        for (int32_t i = 0; i < op->num_inputs; i++) {
            ro_dtype wanted = op->inputs[i].dtype ? op->inputs[i].dtype : dtype;
            link.inputs[i] =
                one_in(8) ? keep(ro_tensor_from_int(wanted, 1)) : draw_recent(wanted, 1 + 4 * i);
        }
        ro_call_set_int(link.call, "DstT", draw_dtype(0));
        trace("%s", ro_op_name(op));
        apply(&link);
    }

    if (one_in(2))
        apply(&(step){keep(ro_call_new(DRAW_FROM(updates))),
                      {variable, draw_recent(dtype, 2)},
                      .num_inputs = 2});
}

/* In a graph, it is a placeholder that every run feeds. */
static ro_tensor *source_of(ro_tensor *value) {
    trace_tensor("a source", value);
    if (!world.graph || world.num_feeds == MOST_FEEDS)
        return value;

    ro_tensor *feed = add_feed(world.root, value);
    world.feeds[world.num_feeds] = feed;
    world.values[world.num_feeds++] = value;
    return feed;
}

static void new_source(void) {
    offer(source_of(draw_value(draw_dtype(0))));
}

static void use_shortcut(void) {
    ro_tensor *variable = draw_tensor(RO_RESOURCE);
    ro_tensor *value = draw_tensor(draw_dtype(0));
    int32_t shortcut = draw(8);

    trace("shortcut %d", shortcut);
    trace_tensor("value", value);
    offer(variable);
    if (shortcut == 0)
        offer(keep(ro_variable_read(variable)));
    else if (shortcut == 1)
        ro_variable_assign(context, variable, value, draw(2));
    else if (shortcut == 2)
        (draw(2) ? ro_variable_assign_add : ro_variable_assign_sub)(context, variable, value);
    else if (shortcut == 3)
        ro_variable_update(context, variable, draw(8), value);
    else if (shortcut == 4)
        ro_variable_update_row(context, variable, draw_int(), draw(8), value);
    else if (shortcut == 5)
        offer(keep(ro_variable_read_row(context, variable, draw_int())));
    else if (shortcut == 6)
        offer(keep(ro_tensor_read_row(context, value, draw_int())));
    else
        offer(keep(ro_operate(context, keep(ro_call_new("Mul")), variable, value)));
}

/* ---- Functions, branches and loops ---------------------------------------------------------- */

/* An unfinished function whose parameters are like `takes`, and whose results like `gives`. */
static ro_graph *draw_body(ro_tensor *const *takes, int32_t num_takes, ro_tensor *const *gives,
                           int32_t num_gives) {
    ro_graph *outer = world.graph,
             *body = keep(ro_function_new(outer, "body", world.is_comparable || draw(2)));
    ro_tensor *results[MOST_TENSORS];
    int32_t mark = num_offered();

    trace("a body {");
    for (int32_t i = 0; i < num_takes; i++) {
        shape dims = blur(shape_of(takes[i]));
        offer(
            ro_function_add_parameter(body, "x", ro_tensor_dtype(takes[i]), dims.dims, dims.rank));
    }

    world.graph = body;
    world.depth++;
    for (int32_t actions = draw(5); actions > 0 && world.depth <= MOST_DEPTH; actions--)
        act();
    if (one_in(8))
        ro_function_add_target(body, draw_node());
    world.depth--;
    world.graph = outer;

    for (int32_t i = 0; i < num_gives; i++)
        trace_tensor("result", results[i] = draw_recent(ro_tensor_dtype(gives[i]), 1 + 4 * i));
    ro_function_set_results(body, results, num_gives);
    if (!one_in(16))
        withdraw(mark);
    trace("}");
    return body;
}

static void branch(void) {
    ro_tensor *like[MOST_TENSORS];
    int32_t count = draw_several(like);
    ro_graph *first = draw_body(NULL, 0, like, count);
    ro_graph *second = one_in(16) ? first : draw_body(NULL, 0, like, count);
    ro_tensor *predicate = one_in(4) ? draw_offered() : keep(ro_tensor_from_int(RO_BOOL, draw(2)));

    trace("a branch");
    offer_outputs(ro_graph_add_if(world.graph, NULL, predicate, first, second));
}

/* Adds a counter to a loop's function, whose result is `op` of that and a constant. */
static ro_tensor *add_counter(ro_graph *function, const char *op, int64_t constant) {
    ro_tensor *inputs[] = {ro_function_add_parameter(function, "i", RO_INT32, NULL, 0),
                           keep(ro_tensor_from_int(RO_INT32, constant))};
    return ro_node_output(ro_graph_add(function, keep(ro_call_new(op)), NULL, inputs, 2), 0);
}

static void loop(void) {
    ro_tensor *initial[MOST_TENSORS + 1], *results[MOST_TENSORS + 1];
    int32_t count = draw_several(initial);
    ro_graph *condition = draw_body(initial, count, NULL, 0);
    ro_graph *body = draw_body(initial, count, initial, count);

    ro_tensor *goes_on = add_counter(condition, "Less", draw(4));
    ro_function_set_results(condition, &goes_on, 1);

    for (int32_t i = 0; i < count; i++)
        results[i] = ro_function_result(body, i);
    results[count] = add_counter(body, "AddV2", 1);
    ro_function_set_results(body, results, count + 1);

    trace("a loop");
    initial[count] = keep(ro_tensor_from_int(RO_INT32, 0));
    offer_outputs(ro_graph_add_while(world.graph, NULL, condition, body, initial, count + 1));
}

/* Appends to a step's inputs what the parameters of a function captured, from `first` on. */
static void pass_captures(step *to, const ro_graph *function, int32_t first) {
    for (int32_t i = first; i < ro_function_num_parameters(function) && i + 1 < MOST_INPUTS; i++)
        to->inputs[to->num_inputs++] = keep(ro_retain(ro_function_captured(function, i)));
}

static void call_function(void) {
    step call = {.call = keep(ro_call_new("StatefulPartitionedCall"))};
    int32_t count = draw_several(call.inputs);
    ro_graph *body = draw_body(call.inputs, count, call.inputs, count);

    trace("a call");
    call.num_inputs = count;
    pass_captures(&call, body, count);
    for (int32_t i = 0; i < count; i++)
        ro_call_set_int(call.call, "Tout", ro_tensor_dtype(call.inputs[i]));

    ro_function_finish(body);
    ro_call_set_function(call.call, "f", body);
    offer_function(body);
    if (!world.graph && world.is_comparable)
        compare_with_replay(&call);
    apply(&call);
}

/* ---- Graphs and sessions -------------------------------------------------------------------- */

static void add_control_input(void) {
    ro_node *node = draw_node();
    trace("a control input");
    ro_node_add_control_input(node, draw_node());
}

/* A hint may be wrong, and then a run may fail, but that is all. */
static void hint(void) {
    draw_hint(draw_offered());
}

/* Some feeds and fetches go through buffers, which may or may not fit them. */
static void run_buffered(ro_tensor *const *fetches, int32_t count) {
    ro_tensor *buffers[MOST_FEEDS + MOST_TENSORS] = {0}, *values[MOST_FEEDS],
                                    *results[MOST_TENSORS];
    int32_t num_feeds = world.num_feeds;
    ro_plan *plan =
        keep(ro_session_plan(world.session, world.feeds, num_feeds, fetches, count, NULL, 0));

    trace("a run with buffers");
    for (int32_t i = 0; i < num_feeds + count; i++) {
        ro_tensor *symbol = i < num_feeds ? world.feeds[i] : fetches[i - num_feeds];

        if (ro_dtype_in(ro_tensor_dtype(symbol), RO_PLAIN) && one_in(2))
            buffers[i] = one_in(8) ? draw_value(draw_dtype(0)) : draw_like(symbol);
        if (i < num_feeds)
            values[i] = buffers[i] ? NULL : world.values[i];
    }

    for (int32_t runs = 0; runs < 2 && !ro_plan_run_buffered(plan, buffers, values, results);
         runs++) {
        for (int32_t i = 0; i < count; i++)
            EXPECT(keep(results[i]) || buffers[num_feeds + i]);
    }
}

static void run_session(void) {
    ro_tensor *fetches[MOST_TENSORS], *results[MOST_TENSORS];
    int32_t count = draw_several(fetches), num_feeds = world.num_feeds;
    ro_node *target = one_in(3) ? draw_node() : NULL;

    if (one_in(4))
        run_buffered(fetches, count);
    if (one_in(4) && num_feeds < MOST_FEEDS) {
        world.feeds[num_feeds] = draw_offered();
        world.values[num_feeds] = draw_value(ro_tensor_dtype(world.feeds[num_feeds]));
        trace_tensor("feeds", world.feeds[num_feeds++]);
    }

    /* The second run meets the plan, and the spare tensors, of the first. */
    for (int32_t runs = 0; runs < 2; runs++) {
        trace("a run");
        if (ro_session_run(world.session, world.feeds, world.values, num_feeds, fetches, results,
                           count, &target, target != NULL))
            return;

        for (int32_t i = 0; i < count; i++)
            EXPECT(ro_tensor_dtype(keep(results[i])) == ro_tensor_dtype(fetches[i]));
    }
}

static void change_mode(void) {
    int32_t change = draw(8);

    trace("change %d", change);
    if (change == 0)
        fail_allocation(1 + draw(256));
    else if (change == 1)
        ro_session_close(world.session);
    else if (change == 2)
        world.session = keep(ro_session_new(world.root));
    else if (change == 3)
        ro_function_finish(world.graph);
    else if (change == 5 && !world.profile)
        world.profile = keep(ro_profile_begin());
    else if (change == 4 && world.depth == 0)
        world.graph = world.graph ? NULL : world.root;
}

/* ---- Gradients ------------------------------------------------------------------------------ */

static void use_tape(void) {
    ro_tape **tape = &world.tapes[draw(TAPES)];

    trace("tape %d", (int)(tape - world.tapes));
    if (!*tape || one_in(8)) {
        ro_tape_end(*tape);
        *tape = keep(ro_tape_new(world.graph));
        ro_tape_begin(*tape);
    } else if (one_in(4)) {
        (one_in(2) ? ro_tape_reset : ro_tape_end)(*tape);
    }
    ro_tape_watch(*tape, one_in(2) ? world.variable : draw_offered());
}

/* Whatever a drawn function gives serves as the gradient. */
static void add_custom_gradient(void) {
    ro_tensor *x = draw_offered();
    ro_graph *backward = draw_body(&x, 1, &x, 1);
    step custom = {keep(ro_call_new("CustomGradient")), {x, x}, .num_inputs = 2};

    trace("a custom gradient");
    pass_captures(&custom, backward, 1);
    ro_call_set_list(custom.call, "Tsaved");
    for (int32_t i = 0; i < custom.num_inputs; i++) {
        const char *types = i == 0 ? "T" : i == 1 ? "Tsources" : "Tsaved";
        ro_call_set_int(custom.call, types, ro_tensor_dtype(custom.inputs[i]));
    }

    ro_function_finish(backward);
    ro_call_set_function(custom.call, "backward", backward);
    ro_call_set_int(custom.call, "receivers", 0);
    apply(&custom);
}

/* A host's rule that gives the tensor in `user`, fit or not. */
static ro_status give_user(void *user, const ro_call *call, ro_context *where, ro_graph *graph,
                           ro_tensor *const *x, int32_t num_inputs, ro_tensor *const *y,
                           ro_tensor *const *dy, int32_t num_outputs, ro_tensor **dx) {
    (void)call, (void)where, (void)graph, (void)x, (void)num_inputs, (void)y, (void)dy;
    (void)num_outputs;
    dx[0] = ro_retain(user);
    return RO_OK;
}

static void record_step(void) {
    ro_tensor *x = draw_offered(), *y = draw_value(draw_dtype(0));

    trace("a host's step");
    ro_record_step(&x, 1, &y, 1, give_user, ro_retain(draw_offered()), ro_release);
    offer(y);
}

static void differentiate(void) {
    ro_tensor *targets[MOST_TENSORS], *sources[MOST_TENSORS], *seeds[MOST_TENSORS] = {0};
    ro_tensor *gradients[MOST_TENSORS], *rows[MOST_TENSORS] = {0};
    int32_t num_targets = draw_several(targets), num_sources = draw_several(sources);
    ro_tensor *stop = one_in(8) ? draw_offered() : NULL, **indices = one_in(3) ? rows : NULL;
    ro_tape *tape = world.tapes[draw(TAPES)];

    trace("gradients");
    if (one_in(2))
        sources[0] = world.variable;
    if (one_in(2))
        seeds[0] = one_in(2) ? draw_tensor(ro_tensor_dtype(targets[0])) : targets[0];
    trace_tensor("seed", seeds[0]);

    void *where = world.graph ? (void *)world.graph : context;
    ro_status status =
        tape ? ro_tape_gradient(tape, where, targets, seeds, num_targets, sources, num_sources,
                                gradients, indices)
             : ro_graph_gradients(world.graph, NULL, targets, seeds, num_targets, sources,
                                  num_sources, &stop, stop != NULL, gradients, indices);
    if (status == RO_OK) {
        offer_all(rows, num_sources);
        offer_all(gradients, num_sources);
    }
}

/* ---- The sequence --------------------------------------------------------------------------- */

static void act(void) {
    static void (*const actions[])(void) = {
        easy_op,
        any_op,
        any_op,
        any_op,
        chain,
        chain,
        new_source,
        read_variable,
        gather_rows,
        gather_rows,
        use_shortcut,
        branch,
        branch,
        loop,
        loop,
        call_function,
        hint,
        run_session,
        change_mode,
        differentiate,
        differentiate,
        use_tape,
        add_custom_gradient,
        record_step,
        add_control_input,
    };
    if (world.actions++ < MOST_ACTIONS)
        (world.favours_chains && !one_in(3) ? chain : DRAW_FROM(actions))();
}

ro_graph *draw_program(int32_t least_actions) {
    draw_theme();

    world = (struct world){.root = keep(ro_graph_new())};
    world.session = keep(ro_session_new(world.root));
    world.graph = one_in(3) ? NULL : world.root;
    world.is_comparable = !world.graph && !one_in(4);
    world.favours_chains = world.is_comparable && one_in(4);
    if (world.favours_chains)
        enlarge_theme();

    world.variable = source_of(draw_theme_variable());
    new_source();
    if (world.is_comparable)
        call_function();

    while (world.actions < (has_bytes() ? MOST_ACTIONS : least_actions))
        act();
    if (!one_in(4))
        differentiate();
    run_session();

    for (int32_t i = 0; i < TAPES; i++)
        ro_tape_end(world.tapes[i]);
    if (ro_profile_end(world.profile) == RO_OK)
        keep(ro_profile_json(world.profile));
    return world.root;
}
