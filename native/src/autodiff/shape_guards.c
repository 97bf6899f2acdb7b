/*
 * Rules rest on static shapes, but a variable can change shape after its gradient was built. So a
 * gradient in a graph first checks each variable that its targets depend on.
 */
#include <stdio.h>

#include "autodiff/bodies.h"
#include "ops/handles.h"
#include "ops/lowering.h"
#include "run/program.h"

/* A variable that has no value passes, since a branch that is not taken may be its only user. */
static ro_status guard_shape(ro_run *run) {
    ro_shape expected = ro_attr_shape(run, "shape");
    ro_dims shape;

    RO_TRY(ro_shape_behind(run->in[0], &shape));
    if (!ro_shape_compatible(ro_shape_of(&shape), expected))
        return ro_invalid("a gradient was built for a variable of shape %s, which now has the "
                          "shape %s: make the variable with None for each dimension that changes",
                          ro_shape_text(expected), ro_shape_text(ro_shape_of(&shape)));
    return RO_OK;
}

const ro_op_spec ro_shape_guard_ops[] = {
    {
        .name = "VariableGuardShape",
        .summary = "Fails if a variable has left the shape that a gradient was built for.",
        .inputs = "resource: resource",
        .attrs = "shape: shape",
        .flags = RO_OP_OWN,
        .kernel = guard_shape,
        .lower = ro_lower_to_identity,
    },
    {0},
};

/* ---- Placing the guards --------------------------------------------------------------------- */

typedef struct guards {
    ro_backward *g;
    ro_table placed; /* By handle and shape. */
    ro_node *last;   /* Each guard runs the one before it. */
} guards;

/* The function that a node is in, and what its caller passes it. */
typedef struct frame {
    const ro_graph *function;
    ro_tensor *const *arguments;
    const struct frame *caller;
} frame;

/* The handle outside all calls that one inside stands for; NULL if it takes an op to get that. */
static ro_tensor *outermost(ro_tensor *handle, const frame *inside) {
    handle = ro_before_identities(handle);
    if (!inside)
        return ro_edge_of(handle)->node->inputs.count == 0 ? handle : NULL;

    int32_t place = ro_place_among(&inside->function->parameters, handle);
    return place < 0 ? NULL : outermost(inside->arguments[place], inside->caller);
}

static bool is_new(guards *state, const ro_tensor *handle, ro_shape shape) {
    int64_t *key = ro_emit_scratch(state->g, shape.rank + 1, sizeof *key);
    size_t bytes = (shape.rank + 1) * sizeof *key;
    if (!key)
        return false;

    key[0] = (intptr_t)handle;
    for (int32_t axis = 0; axis < shape.rank; axis++)
        key[axis + 1] = shape.dims[axis];
    return !ro_table_get(&state->placed, key, bytes) &&
           ro_emit_check(state->g, ro_table_put(&state->placed, key, bytes, key));
}

/* The guard blames the line of the node that uses the variable. */
static ro_status add_guard(guards *state, ro_tensor *handle, ro_shape shape, const ro_node *user) {
    ro_builder *builder = state->g->builder;
    ro_call *call = ro_builder_hold(builder, ro_call_new("VariableGuardShape"));
    char name[256];

    RO_TRY(builder->status);
    RO_TRY(ro_call_set_shape(call, "shape", shape.dims, shape.rank));
    snprintf(name, sizeof name, "%.200s/VariableGuardShape", builder->prefix);

    ro_node *earlier = state->last;
    if (!(state->last = ro_graph_add(builder->graph, call, name, &handle, 1)))
        return ro_failure();
    RO_TRY(earlier ? ro_node_add_control_input(state->last, earlier) : RO_OK);
    return user->origin ? ro_node_set_origin(state->last, user->origin) : RO_OK;
}

static void guard_uses(guards *state, const ro_node *node, const ro_call *call,
                       ro_tensor *const *inputs, int32_t num_inputs, const frame *inside) {
    bool takes_handle = false;

    for (int32_t i = 0; i < num_inputs; i++) {
        if (inputs[i]->dtype != RO_RESOURCE)
            continue;
        takes_handle = true;

        /* A read keeps its shape, even if the handle has since been told of a looser one. */
        bool reads = call->op->spec.flags & RO_OP_READS_VARIABLE;
        ro_shape shape = reads ? node->outputs.items[0]->shape : ro_static_shape(inputs[i]);
        ro_tensor *handle = shape.rank == RO_UNKNOWN ? NULL : outermost(inputs[i], inside);
        if (handle && is_new(state, handle, shape))
            ro_emit_check(state->g, add_guard(state, handle, shape, node));
    }

    const ro_control *control = takes_handle ? ro_control_of(call->op) : NULL;
    for (int32_t which = 0; control && ro_function_in(call, which); which++) {
        frame callee = {ro_function_in(call, which), inputs + (control->kind == RO_BRANCH), inside};

        for (int32_t id = 0; id < callee.function->nodes.count; id++) {
            const ro_node *inner = callee.function->nodes.items[id];
            guard_uses(state, inner, inner->call, inner->inputs.items, inner->inputs.count,
                       &callee);
        }
    }
}

ro_node *ro_guard_shapes(ro_backward *g, const ro_query *query) {
    if (!g->builder->graph || query->num_targets == 0)
        return NULL;

    int32_t count;
    const ro_record *records = ro_records_behind(g, query, &count);
    guards state = {.g = g};

    for (int32_t i = count - 1; i >= 0; i--) {
        const ro_record *record = &records[i];
        if (record->node)
            guard_uses(&state, record->node, record->call, record->inputs, record->num_inputs,
                       NULL);
    }

    ro_table_clear(&state.placed);
    return state.last;
}

void ro_await_guards(ro_backward *g, const ro_tensor *gradient, ro_node *guard) {
    ro_node *node = gradient && guard ? ro_edge_of(gradient)->node : NULL;

    /* Any other is a seed that was only passed on. */
    if (node && node->id > guard->id && !node->captured)
        ro_emit_check(g, ro_node_add_control_input(node, guard));
}
