/* Copying a part of a graph into a function. The planner finds the part, and its order. */
#include "core/memory.h"
#include "run/program.h"
#include "state/context.h"

/* A handle is captured where it is used. Any other constant is a node again, as it was. */
static ro_tensor *stand_in_for(ro_graph *function, ro_tensor *value) {
    if (value->dtype == RO_RESOURCE)
        return ro_graph_capture(function, value);
    if (ro_graph_open(function))
        return NULL;

    ro_tensor *constant = ro_graph_add_constant(function, value);
    ro_unlock(&function->mutex);
    return constant;
}

static ro_tensor *at_slot(ro_graph *function, const ro_program *program, ro_tensor **slots,
                          int32_t slot) {
    if (!slots[slot])
        slots[slot] = stand_in_for(function, program->constants[slot]);
    return slots[slot];
}

/* Whether a step finds a resource by name, from constants, which it puts in `inputs`. */
static bool finds_resource(const ro_program *program, const ro_step *step, ro_tensor **inputs) {
    for (int32_t i = 0; i < step->num_inputs; i++) {
        if (!(inputs[i] = program->constants[step->inputs[i]]))
            return false;
    }
    return ro_node_has(step->node, RO_OP_FINDS_RESOURCE);
}

static ro_status copy_step(ro_graph *function, ro_context *context, const ro_program *program,
                           const ro_step *step, ro_tensor **slots) {
    ro_tensor **inputs = slots + program->num_slots;

    /* A copy would look for it in another context. */
    if (finds_resource(program, step, inputs)) {
        ro_tensor *handle = ro_apply(context, step->call, inputs, step->num_inputs);

        slots[step->first_output] = handle ? stand_in_for(function, handle) : NULL;
        ro_unref(handle);
        return slots[step->first_output] ? RO_OK : ro_blame(step->node);
    }

    for (int32_t i = 0; i < step->num_inputs; i++) {
        if (!(inputs[i] = at_slot(function, program, slots, step->inputs[i])))
            return ro_failure();
    }

    ro_node *node = ro_graph_add(function, step->call, step->node->name, inputs, step->num_inputs);
    if (!node)
        return ro_blame(step->node);

    for (int32_t i = 0; i < step->num_outputs; i++)
        slots[step->first_output + i] = ro_node_output(node, i);
    return ro_has_effects(node) ? ro_function_add_target(function, node) : RO_OK;
}

static ro_status copy_program(ro_graph *function, ro_context *context, const ro_program *program,
                              ro_tensor **slots, ro_tensor *const *values, ro_tensor **outputs) {
    for (int32_t i = 0; i < program->num_parameters; i++) {
        if (!(slots[program->parameters[i]] = ro_graph_capture(function, values[i])))
            return ro_failure();
    }
    for (int32_t i = 0; i < program->num_steps; i++)
        RO_TRY(copy_step(function, context, program, &program->steps[i], slots));

    for (int32_t i = 0; i < program->num_results; i++) {
        if (!(outputs[i] = at_slot(function, program, slots, program->results[i].slot)))
            return ro_failure();
    }
    return RO_OK;
}

static ro_status check_values(const ro_request *request, ro_tensor *const *values) {
    RO_TRY(ro_expect_array(values, request->num_feeds, "values"));

    for (int32_t i = 0; i < request->num_feeds; i++) {
        const ro_tensor *feed = request->feeds[i];

        RO_TRY(ro_expect_any_tensor(values[i], "a fed value"));
        if (values[i]->dtype != feed->dtype) {
            ro_error_format(RO_INVALID_ARGUMENT, "the feed must be %s, but it is %s",
                            ro_dtype_name(feed->dtype), ro_dtype_name(values[i]->dtype));
            return ro_blame(ro_edge_of(feed)->node);
        }
    }
    return RO_OK;
}

ro_status ro_function_inline(ro_graph *function, ro_graph *graph, ro_context *context,
                             ro_tensor *const *feeds, ro_tensor *const *values, int32_t num_feeds,
                             ro_tensor *const *fetches, ro_tensor **outputs, int32_t num_fetches,
                             ro_node *const *targets, int32_t num_targets) {
    ro_request request = {
        .graph = graph,
        .feeds = feeds,
        .num_feeds = num_feeds,
        .fetches = fetches,
        .num_fetches = num_fetches,
        .targets = targets,
        .num_targets = num_targets,
        .passing = RO_PASS_PLAIN,
        .context = context,
    };

    RO_TRY(ro_expect_function(function));
    RO_TRY(ro_expect(graph, &ro_graph_class, "graph"));
    RO_TRY(ro_expect(context, &ro_context_class, "context"));
    RO_TRY(ro_check_request(&request));
    RO_TRY(check_values(&request, values));
    RO_TRY(ro_expect_array(outputs, num_fetches, "outputs"));

    ro_lock(&graph->mutex);
    ro_program *program = ro_program_new(&request);
    ro_unlock(&graph->mutex);

    int64_t room = program ? (int64_t)program->num_slots + program->most_inputs : 0;
    ro_tensor **slots = program ? ro_calloc(room, sizeof(ro_tensor *)) : NULL;
    ro_status status =
        slots ? copy_program(function, context, program, slots, values, outputs) : ro_failure();

    ro_free(slots);
    ro_unref(program);
    return status;
}
