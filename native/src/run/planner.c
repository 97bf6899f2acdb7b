/* From a request to a program. Graphs have any length, so nothing here recurses over nodes. */
#include "core/agenda.h"
#include "core/memory.h"
#include "run/executor.h"
#include "state/context.h"

typedef struct node_notes {
    bool is_needed;
    bool is_stale;             /* More of it is wanted than when its inputs were last marked. */
    bool is_placed;            /* It has its place in the program. */
    bool *uses;                /* For a node with bodies: which inputs they need. */
    const ro_program **bodies; /* Until its step takes them over. */
} node_notes;

typedef struct edge_notes {
    bool is_needed, is_fed;
    int32_t feed, slot;
} edge_notes;

typedef struct planner {
    const ro_request *request;
    ro_program *program;
    node_notes *nodes;
    edge_notes *edges;
    ro_agenda stale;  /* By id, so that a node's users come before it. */
    ro_nodes waiting; /* A stack of nodes whose inputs are being placed. */
} planner;

static edge_notes *notes_of(const planner *plan, const ro_tensor *tensor) {
    return &plan->edges[ro_edge_of(tensor)->id];
}

static bool is_looped(const planner *plan) {
    return plan->request->passing == RO_PASS_LOOPED;
}

static bool is_wanted(const planner *plan, int32_t fetch) {
    const ro_request *request = plan->request;

    return !request->wanted || request->wanted[fetch] ||
           (is_looped(plan) && notes_of(plan, request->feeds[fetch])->is_needed);
}

static const ro_tensor *fetch_at(const planner *plan, int32_t index) {
    const ro_tensor *fetch = plan->request->fetches[index];
    const ro_tensor *instead = plan->request->context ? ro_edge_of(fetch)->fetched_as : NULL;

    return instead && !notes_of(plan, fetch)->is_fed ? instead : fetch;
}

static bool is_plain(const planner *plan) {
    return plan->request->passing == RO_PASS_PLAIN;
}

static bool uses_input(const planner *plan, const ro_node *node, int32_t input) {
    return !plan->nodes[node->id].uses || plan->nodes[node->id].uses[input];
}

/* ---- Pruning -------------------------------------------------------------------------------- */

static ro_status touch(planner *plan, const ro_node *node) {
    node_notes *notes = &plan->nodes[node->id];

    if (notes->is_stale || (notes->is_needed && !ro_control_of(node->call->op)))
        return RO_OK;

    notes->is_needed = notes->is_stale = true;
    return ro_agenda_push(&plan->stale, node->id, node);
}

static ro_status need_tensor(planner *plan, const ro_tensor *tensor) {
    for (edge_notes *notes; !(notes = notes_of(plan, tensor))->is_needed;) {
        notes->is_needed = true;
        if (!notes->is_fed)
            return touch(plan, ro_edge_of(tensor)->node);
        if (is_looped(plan))
            tensor = plan->request->fetches[notes->feed];
    }
    return RO_OK;
}

/* A node that is asked for by name gives every output, so a loop or a branch runs whole. */
static ro_status need_node(planner *plan, const ro_node *node) {
    for (int32_t i = 0; i < node->outputs.count; i++)
        RO_TRY(need_tensor(plan, node->outputs.items[i]));
    if (plan->nodes[node->id].is_needed || ro_node_has(node, RO_OP_PLACEHOLDER))
        return RO_OK;
    return touch(plan, node);
}

static ro_status plan_bodies(planner *plan, const ro_node *node, const ro_control *control) {
    node_notes *notes = &plan->nodes[node->id];

    if (!notes->uses) {
        notes->uses = ro_calloc(node->inputs.count + node->outputs.count, 1);
        notes->bodies =
            ro_calloc(ro_count_bodies(node->call->op, node->call->attrs), sizeof(ro_program *));
    }
    if (!notes->uses || !notes->bodies)
        return ro_failure();

    bool *wanted = notes->uses + node->inputs.count;
    for (int32_t i = 0; i < node->outputs.count; i++) {
        const edge_notes *output = notes_of(plan, node->outputs.items[i]);
        wanted[i] = output->is_needed && !output->is_fed;
    }

    if (control->plan(node->call->op, node->call->attrs, wanted, notes->bodies, notes->uses))
        return ro_blame(node);
    return RO_OK;
}

static ro_status need_inputs(planner *plan, const ro_node *node) {
    const ro_control *control = is_plain(plan) ? NULL : ro_control_of(node->call->op);

    plan->nodes[node->id].is_stale = false;
    RO_TRY(control ? plan_bodies(plan, node, control) : RO_OK);

    for (int32_t i = 0; i < node->inputs.count; i++) {
        if (uses_input(plan, node, i))
            RO_TRY(need_tensor(plan, node->inputs.items[i]));
    }
    for (int32_t i = 0; i < node->controls.count; i++)
        RO_TRY(need_node(plan, node->controls.items[i]));
    return RO_OK;
}

static ro_status prune(planner *plan) {
    const ro_request *request = plan->request;

    for (int32_t i = 0; i < request->num_fetches; i++) {
        if (is_wanted(plan, i))
            RO_TRY(need_tensor(plan, fetch_at(plan, i)));
    }
    for (int32_t i = 0; i < request->num_targets; i++)
        RO_TRY(need_node(plan, request->targets[i]));

    for (const ro_node *node; (node = ro_agenda_pop(&plan->stale));)
        RO_TRY(need_inputs(plan, node));
    return RO_OK;
}

/* ---- Steps ---------------------------------------------------------------------------------- */

static ro_status allocate_program(planner *plan) {
    const ro_request *request = plan->request;
    ro_program *program = plan->program;
    int64_t steps = 0, slots = 1 + (int64_t)request->num_feeds;

    for (int32_t id = 0; id < request->graph->nodes.count; id++) {
        steps += plan->nodes[id].is_needed;
        slots += plan->nodes[id].is_needed ? request->graph->nodes.items[id]->outputs.count : 0;
    }

    program->steps = ro_calloc(steps, sizeof *program->steps);
    program->constants = ro_calloc(slots, sizeof(ro_tensor *));
    program->owns = ro_calloc(slots, sizeof *program->owns);
    program->parameters = ro_calloc(request->num_feeds, sizeof *program->parameters);
    program->results = ro_calloc(request->num_fetches, sizeof *program->results);
    if (!program->steps || !program->constants || !program->owns || !program->parameters ||
        !program->results)
        return ro_failure();

    program->num_slots = 1;
    program->num_parameters = request->num_feeds;
    program->num_results = request->num_fetches;
    return RO_OK;
}

static int32_t new_slot(planner *plan, bool is_owned) {
    plan->program->owns[plan->program->num_slots] = is_owned;
    return plan->program->num_slots++;
}

/* Gives a node's outputs their slots, and returns the first. A fed output keeps its feed's. */
static int32_t place_outputs(planner *plan, const ro_node *node, bool is_owned) {
    int32_t first = plan->program->num_slots;

    for (int32_t i = 0; i < node->outputs.count; i++) {
        edge_notes *output = notes_of(plan, node->outputs.items[i]);
        int32_t slot = new_slot(plan, is_owned);
        output->slot = output->is_fed ? output->slot : slot;
    }
    return first;
}

/* Whether the node gives the same outputs in every run, and costs nothing to run now. */
static bool is_constant(const planner *plan, const ro_node *node) {
    if (node->inputs.count > 0 || ro_control_of(node->call->op))
        return false;
    return (!node->call->op->spec.kernel && !node->call->op->spec.lower) ||
           (plan->request->context && ro_node_has(node, RO_OP_FINDS_RESOURCE));
}

static ro_status place_constant(planner *plan, const ro_node *node) {
    ro_run run = {
        .op = node->call->op,
        .attrs = node->call->attrs,
        .context = plan->request->context ? plan->request->context : ro_stateless_context(),
        .out = &plan->program->constants[place_outputs(plan, node, false)],
        .num_outputs = node->outputs.count,
        .threads = 1,
    };
    return ro_run_op(&run) ? ro_blame_step(node) : RO_OK;
}

static ro_status place_step(planner *plan, const ro_node *node) {
    ro_program *program = plan->program;
    ro_step *step = &program->steps[program->num_steps++];

    step->node = node;
    step->call = ro_ref(node->call);
    step->num_inputs = node->inputs.count;
    step->num_outputs = node->outputs.count;
    step->first_output = place_outputs(plan, node, true);
    step->bodies = plan->nodes[node->id].bodies;
    plan->nodes[node->id].bodies = NULL;
    program->most_inputs = (int32_t)ro_max(program->most_inputs, step->num_inputs);

    step->inputs = ro_calloc(2LL * step->num_inputs + step->num_outputs + 1, sizeof(int32_t));
    if (!step->inputs)
        return ro_failure();

    step->dying = step->inputs + step->num_inputs;
    for (int32_t i = 0; i < step->num_inputs; i++) {
        if (uses_input(plan, node, i))
            step->inputs[i] = notes_of(plan, node->inputs.items[i])->slot;
    }
    return RO_OK;
}

static ro_status place(planner *plan, const ro_node *node) {
    plan->nodes[node->id].is_placed = true;

    /* Finding this out now means that no update has run yet. */
    if (ro_node_has(node, RO_OP_PLACEHOLDER)) {
        const ro_tensor *output = node->outputs.items[0];
        ro_error_format(RO_INVALID_ARGUMENT,
                        "the placeholder '%s' must be fed a value of dtype %s and shape %s",
                        node->name, ro_dtype_name(output->dtype), ro_shape_text(output->shape));
        return ro_blame(node);
    }

    if (ro_node_has(node, RO_OP_ALIAS) && !is_plain(plan)) {
        edge_notes *output = notes_of(plan, node->outputs.items[0]);
        output->slot = output->is_fed ? output->slot : notes_of(plan, node->inputs.items[0])->slot;
        return RO_OK;
    }
    return is_constant(plan, node) ? place_constant(plan, node) : place_step(plan, node);
}

static ro_node *unplaced_input(const planner *plan, const ro_node *node) {
    for (int32_t i = 0; i < node->inputs.count; i++) {
        const ro_tensor *input = node->inputs.items[i];
        ro_node *source = ro_edge_of(input)->node;

        if (uses_input(plan, node, i) && !notes_of(plan, input)->is_fed &&
            !plan->nodes[source->id].is_placed)
            return source;
    }
    return NULL;
}

static ro_status place_all(planner *plan) {
    const ro_nodes *nodes = &plan->request->graph->nodes;
    ro_nodes *waiting = &plan->waiting;

    for (int32_t id = 0; id < nodes->count; id++) {
        if (plan->nodes[id].is_needed && !plan->nodes[id].is_placed)
            RO_TRY(ro_nodes_push(waiting, nodes->items[id]));

        while (waiting->count > 0) {
            ro_node *input = unplaced_input(plan, waiting->items[waiting->count - 1]);
            RO_TRY(input ? ro_nodes_push(waiting, input)
                         : place(plan, waiting->items[--waiting->count]));
        }
    }
    return RO_OK;
}

/* ---- Lifetimes ------------------------------------------------------------------------------ */

static void place_parameters(planner *plan) {
    const ro_request *request = plan->request;

    for (int32_t i = 0; i < request->num_feeds; i++) {
        edge_notes *feed = notes_of(plan, request->feeds[i]);
        if (feed->is_needed)
            feed->slot = new_slot(plan, request->passing != RO_PASS_BORROWED && !is_plain(plan));
        plan->program->parameters[i] = feed->slot;
    }
}

static void place_results(planner *plan) {
    const ro_request *request = plan->request;
    ro_program *program = plan->program;

    for (int32_t i = 0; i < request->num_fetches; i++) {
        int32_t slot = is_wanted(plan, i) ? notes_of(plan, fetch_at(plan, i))->slot : 0;

        if (is_looped(plan) && slot == program->parameters[i])
            program->owns[slot] = false;
        else
            program->results[i].slot = slot;
    }
}

static bool repeats(const ro_step *step, int32_t input) {
    for (int32_t i = 0; i < step->num_inputs; i++) {
        if (i != input && step->inputs[i] == step->inputs[input])
            return true;
    }
    return false;
}

/* Going backwards, the first use of a slot that turns up is its last. */
static ro_status find_last_uses(ro_program *program) {
    bool *is_live = ro_calloc(program->num_slots, sizeof *is_live);
    if (!is_live)
        return ro_failure();

    for (const ro_step *step = program->steps; step < program->steps + program->num_steps; step++) {
        if (step->runs_once)
            memset(is_live + step->first_output, true, step->num_outputs);
    }

    for (int32_t i = program->num_results - 1; i >= 0; i--) {
        ro_result *result = &program->results[i];
        result->moves = program->owns[result->slot] && !is_live[result->slot];
        is_live[result->slot] = true;
    }

    for (int32_t number = program->num_steps - 1; number >= 0; number--) {
        ro_step *step = &program->steps[number];
        int32_t *dying = step->dying;

        for (int32_t i = 0; i < step->num_outputs; i++) {
            if (!is_live[step->first_output + i])
                *dying++ = step->first_output + i;
        }
        for (int32_t i = 0; i < step->num_inputs; i++) {
            int32_t slot = step->inputs[i];
            if (!program->owns[slot] || is_live[slot])
                continue;

            is_live[slot] = true;
            *dying++ = slot;
            if (i < 32 && !repeats(step, i))
                step->donated |= 1U << i;
        }
    }

    /* A parameter that only a control edge asked for is not passed at all. */
    for (int32_t i = 0; i < program->num_parameters; i++) {
        if (program->owns[program->parameters[i]] && !is_live[program->parameters[i]])
            program->parameters[i] = RO_NO_SLOT;
    }
    ro_free(is_live);
    return RO_OK;
}

/* ---- Programs ------------------------------------------------------------------------------- */

static ro_status make_program(planner *plan) {
    const ro_request *request = plan->request;

    if (!plan->program || !plan->nodes || !plan->edges)
        return ro_failure();

    for (int32_t i = 0; i < request->num_feeds; i++) {
        edge_notes *feed = notes_of(plan, request->feeds[i]);
        if (feed->is_fed || ro_edge_of(request->feeds[i])->is_unfeedable) {
            ro_error_set(RO_INVALID_ARGUMENT, feed->is_fed
                                                  ? "a tensor is fed twice"
                                                  : "a tensor inside a branch cannot be fed");
            return ro_blame(ro_edge_of(request->feeds[i])->node);
        }
        feed->is_fed = true;
        feed->feed = i;
    }

    RO_TRY(prune(plan));
    RO_TRY(allocate_program(plan));
    place_parameters(plan);
    RO_TRY(place_all(plan));
    place_results(plan);
    RO_TRY(ro_find_missing_ops(plan->program));
    RO_TRY(is_plain(plan) ? RO_OK : ro_simplify(plan->program, request->passing));
    return find_last_uses(plan->program);
}

ro_program *ro_program_new(const ro_request *request) {
    planner plan = {
        .request = request,
        .program = ro_program_alloc(),
        .nodes = ro_calloc(request->graph->nodes.count, sizeof(node_notes)),
        .edges = ro_calloc(request->graph->num_edges, sizeof(edge_notes)),
    };

    if (make_program(&plan)) {
        ro_unref(plan.program);
        plan.program = NULL;
    }

    for (int32_t id = 0; plan.nodes && id < request->graph->nodes.count; id++) {
        ro_free(plan.nodes[id].uses);
        ro_free(plan.nodes[id].bodies);
    }
    ro_free(plan.stale.entries);
    ro_free(plan.nodes);
    ro_free(plan.edges);
    ro_free(plan.waiting.items);
    return plan.program;
}
