/* The gradients of calls and branches. A call is a branch with one arm and no predicate. */
#include "autodiff/bodies.h"
#include "core/memory.h"
#include "run/program.h"

typedef struct arm {
    ro_adjoint adjoint;
    ro_gradient *gradients; /* By parameter. */
    ro_tensors results;
} arm;

typedef struct arms {
    ro_extension extension;
    arm *items;
    int32_t count;
} arms;

/* What chooses the arm, which a call lacks, is input 0. */
static int32_t first_argument(const ro_backward *g) {
    return ro_control_of(g->forward.op)->kind == RO_BRANCH;
}

/* What an arm gives in the place of a value that only another computes. */
static ro_status add_filler(ro_graph *function, ro_dtype dtype) {
    ro_builder builder = ro_graph_builder(function, NULL);
    ro_backward g = {.builder = &builder};

    ro_tensor *filler = dtype == RO_VARIANT ? ro_emit_empty_list(&g, RO_FLOAT32)
                        : dtype == RO_STRING
                            ? ro_emit_constant(&g, ro_tensor_alloc(dtype, RO_SCALAR))
                            : ro_emit_constant(&g, ro_tensor_new(dtype, NULL, 0));
    if (filler)
        ro_emit_check(&g, ro_tensors_push(&function->results, filler));
    return ro_builder_finish(&builder);
}

/* The output of the forward node that gives a tensor of one of its arms. */
static ro_tensor *forward_output(ro_extension *extension, ro_graph *function, ro_tensor *tensor) {
    int32_t *place = &ro_edge_of(tensor)->kept_in;
    if (*place)
        return extension->outer->y[*place - 1];

    ro_tensor *output = ro_extension_output(extension, tensor);
    if (!output || ro_tensors_push(&function->results, tensor))
        return NULL;
    *place = function->results.count;

    for (int32_t i = 0; i < extension->num_functions; i++) {
        if (extension->functions[i] != function &&
            (add_filler(extension->functions[i], tensor->dtype) ||
             ro_symbol_set_shape(ro_as_symbol(output), RO_ANY_SHAPE)))
            return NULL;
    }
    return output;
}

static ro_tensor *recall_from_arm(ro_adjoint *adjoint, ro_tensor *tensor) {
    const ro_backward *outer = adjoint->extension->outer;

    int32_t parameter = ro_place_among(&adjoint->forward->parameters, tensor);
    if (parameter >= 0)
        return ro_graph_capture(adjoint->backward, outer->x[first_argument(outer) + parameter]);

    /* The output may be a filler, so it has the tensor's shape only inside this arm. */
    ro_tensor *output = forward_output(adjoint->extension, adjoint->forward, tensor);
    ro_tensor *inner = output ? ro_graph_capture(adjoint->backward, output) : NULL;
    return inner && ro_symbol_set_shape(ro_as_symbol(inner), tensor->shape) == RO_OK ? inner : NULL;
}

/* What the arms' gradients for one parameter come to. */
typedef struct summary {
    bool has_values, is_zero;
    ro_dtype index_dtype; /* If every one of them is sparse or none; else 0. */
} summary;

static summary summary_of(const arms *state, int32_t parameter) {
    summary all = {.index_dtype = RO_INT32};

    for (int32_t i = 0; i < state->count; i++) {
        ro_gradient gradient = state->items[i].gradients[parameter];

        all.has_values |= gradient.values != NULL;
        all.is_zero |= gradient.is_zero;
        if (gradient.values && !gradient.indices)
            all.index_dtype = RO_NO_DTYPE;
        if (all.index_dtype && gradient.indices && gradient.indices->dtype != RO_INT32)
            all.index_dtype = gradient.indices->dtype == RO_STRING ? RO_STRING : RO_INT64;
    }
    return all;
}

static void add_results(arm *self, int32_t parameter, ro_tensor *x, ro_dtype index_dtype) {
    ro_backward *g = &self->adjoint.g;
    ro_gradient gradient = self->gradients[parameter];

    if (!gradient.values)
        gradient = index_dtype ? ro_no_rows(g, x, index_dtype)
                               : (ro_gradient){.values = ro_emit_zeros(g, x)};

    ro_tensor *values = index_dtype ? gradient.values : ro_emit_dense(g, gradient);
    ro_emit_check(g, ro_tensors_push(&self->results, values));
    if (index_dtype)
        ro_emit_check(
            g, ro_tensors_push(&self->results, ro_emit_cast(g, gradient.indices, index_dtype)));
}

static ro_status add_call(ro_graph *graph, ro_graph *function, ro_call *call, ro_tensors *inputs,
                          ro_node **node) {
    for (int32_t i = 0; i < function->parameters.count; i++) {
        ro_tensor *captured = ro_function_captured(function, i);
        RO_TRY(ro_graph_capture_all(graph, &captured, 1, inputs));
    }

    RO_TRY(call ? ro_call_set_dtypes(call, "Tout", &function->results) : ro_failure());
    RO_TRY(ro_function_finish(function));
    RO_TRY(ro_call_set_function(call, "f", function));

    *node = ro_graph_add(graph, call, "gradients/call", inputs->items, inputs->count);
    return *node ? RO_OK : ro_failure();
}

static ro_node *add_backward_node(ro_backward *g, const arms *state) {
    ro_graph *graph = g->builder->graph;
    ro_graph **functions = ro_emit_scratch(g, state->count, sizeof(ro_graph *));
    if (!functions)
        return NULL;

    for (int32_t i = 0; i < state->count; i++)
        functions[i] = state->items[i].adjoint.backward;
    if (ro_has_attr(&g->forward, "branches"))
        return ro_emit_checked(
            g, ro_graph_add_case(graph, "gradients/case", g->x[0], functions, state->count));
    if (first_argument(g))
        return ro_emit_checked(
            g, ro_graph_add_if(graph, "gradients/cond", g->x[0], functions[0], functions[1]));

    ro_node *node = NULL;
    ro_tensors inputs = {0};
    ro_call *call = ro_builder_hold(g->builder, ro_call_new("StatefulPartitionedCall"));
    ro_emit_check(g, add_call(graph, functions[0], call, &inputs, &node));
    ro_free(inputs.items);
    return node;
}

/* As in TensorFlow, what leads to any output of a branch has a gradient, if only zeros. */
static const ro_gradient *seeds_of(ro_backward *g) {
    ro_gradient *seeds = ro_emit_scratch(g, g->forward.num_outputs, sizeof *seeds);

    for (int32_t i = 0; seeds && i < g->forward.num_outputs; i++) {
        seeds[i] = g->sparse_dy[i];
        seeds[i].is_zero = !seeds[i].values && first_argument(g);
    }
    return seeds;
}

/*
 * By that rule, a branch's second derivative is zeros and not none if its gradient passes the
 * arguments on. Nothing takes those outputs, so they are never computed.
 */
static void pass_on(ro_backward *g, arms *state, const summary *found) {
    for (int32_t input = 1; input < g->forward.num_inputs; input++) {
        if (!found[input - 1].has_values || !ro_dtype_in(g->x[input]->dtype, RO_FLOATS))
            continue;

        for (arm *self = state->items; self < state->items + state->count; self++)
            ro_emit_check(&self->adjoint.g, ro_tensors_push(&self->results, g->x[input]));
    }
}

/* Builds each arm's gradient, and sums them up by parameter. */
static void reverse_arms(ro_backward *g, arms *state, summary *found) {
    int32_t first = first_argument(g);
    const ro_gradient *seeds = seeds_of(g);
    arm *end = state->items + state->count;
    bool swept = seeds != NULL;

    for (int32_t i = 0; i < state->count; i++) {
        arm *self = &state->items[i];

        ro_adjoint_begin(&self->adjoint, &state->extension, state->extension.functions[i],
                         recall_from_arm);
        self->gradients = swept ? ro_adjoint_sweep(&self->adjoint, seeds, g->wants + first) : NULL;
        swept = self->gradients != NULL;
    }

    for (int32_t i = 0; swept && i < g->forward.num_inputs - first; i++) {
        found[i] = summary_of(state, i);
        for (arm *self = state->items; found[i].has_values && self < end; self++)
            add_results(self, i, g->x[first + i], found[i].index_dtype);
    }
    if (swept && first)
        pass_on(g, state, found);

    for (arm *self = state->items; self < end; self++) {
        ro_adjoint *adjoint = &self->adjoint;

        if (swept && adjoint->builder.status == RO_OK)
            ro_emit_check(&adjoint->g,
                          ro_function_set_results(adjoint->backward, self->results.items,
                                                  self->results.count));
        ro_adjoint_end(adjoint);
        ro_free(self->results.items);
    }
}

static void branch_gradient(ro_backward *g) {
    int32_t first = first_argument(g);
    arms state = {.count = ro_count_bodies(g->forward.op, g->forward.attrs)};
    summary *found = ro_emit_scratch(g, g->forward.num_inputs, sizeof *found);

    state.items = ro_emit_scratch(g, state.count, sizeof(arm));
    if (!state.items || !ro_extension_begin(&state.extension, g))
        return;

    reverse_arms(g, &state, found);
    ro_extension_end(&state.extension);

    ro_node *node = g->builder->status == RO_OK ? add_backward_node(g, &state) : NULL;
    for (int32_t i = 0, output = 0; node && i < g->forward.num_inputs - first; i++) {
        ro_gradient *dx = &g->sparse_dx[first + i];

        dx->is_zero = !found[i].has_values && found[i].is_zero;
        if (found[i].has_values)
            dx->values = ro_node_output(node, output++);
        if (found[i].has_values && found[i].index_dtype) {
            dx->indices = ro_node_output(node, output++);
            dx->dense_shape = ro_emit_shape(g, g->x[first + i]);
        }
    }
}

void ro_control_gradient(ro_backward *g) {
    if (ro_control_of(g->forward.op)->kind == RO_LOOP)
        ro_loop_gradient(g);
    else
        branch_gradient(g);
}
