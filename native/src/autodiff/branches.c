/* The gradients of calls and branches. A call is a branch with one arm and no predicate. */
#include "autodiff/bodies.h"
#include "core/memory.h"
#include "run/program.h"

typedef struct arms {
    ro_extension extension;
    int32_t count; /* 1 or 2. The predicate, which only 2 have, is input 0. */
    ro_reversal reversals[2];
    ro_gradient *gradients[2]; /* By parameter. */
    ro_tensors results[2];
} arms;

static int32_t first_argument(const ro_extension *extension) {
    return extension->functions[1] ? 1 : 0;
}

/* What the arm that is not taken gives in the place of a value that only the other computes. */
static ro_status add_filler(ro_graph *arm, ro_dtype dtype) {
    ro_builder builder = ro_graph_builder(arm, NULL);
    ro_backward g = {.builder = &builder};

    ro_tensor *filler = dtype == RO_VARIANT ? ro_emit_empty_list(&g, RO_FLOAT32)
                                            : ro_emit_constant(&g, ro_tensor_new(dtype, NULL, 0));
    if (filler)
        ro_emit_check(&g, ro_tensors_push(&arm->results, filler));
    return ro_builder_finish(&builder);
}

static ro_tensor *recall_from_arm(ro_reversal *reversal, ro_tensor *tensor) {
    ro_extension *extension = reversal->extension;
    const ro_backward *outer = extension->outer;
    ro_graph *arm = reversal->forward;
    ro_graph *other = extension->functions[arm == extension->functions[0]];

    int32_t parameter = ro_place_among(&arm->parameters, tensor);
    if (parameter >= 0)
        return ro_graph_capture(reversal->backward,
                                outer->x[first_argument(extension) + parameter]);

    ro_tensor *output = ro_extension_output(extension, tensor);
    if (!output || ro_tensors_push(&arm->results, tensor))
        return NULL;
    if (!other)
        return ro_graph_capture(reversal->backward, output);

    /* The output may be the filler, so it has the tensor's shape only inside this arm. */
    if (add_filler(other, tensor->dtype) || ro_symbol_set_shape(ro_as_symbol(output), RO_ANY_SHAPE))
        return NULL;

    ro_tensor *inner = ro_graph_capture(reversal->backward, output);
    return inner && ro_symbol_set_shape(ro_as_symbol(inner), tensor->shape) == RO_OK ? inner : NULL;
}

/* The dtype of the indices if every arm's gradient for a parameter is sparse or none; else 0. */
static ro_dtype sparse_dtype(const arms *state, int32_t parameter) {
    ro_dtype dtype = RO_INT32;

    for (int32_t arm = 0; arm < state->count; arm++) {
        ro_gradient gradient = state->gradients[arm][parameter];
        if (gradient.values && !gradient.indices)
            return RO_NO_DTYPE;
        if (gradient.indices && gradient.indices->dtype != RO_INT32)
            dtype = RO_INT64;
    }
    return dtype;
}

static bool is_connected(const arms *state, int32_t parameter) {
    return state->gradients[0][parameter].values ||
           state->gradients[state->count - 1][parameter].values;
}

static void add_results(arms *state, int32_t arm, int32_t parameter, ro_tensor *x) {
    ro_backward *g = &state->reversals[arm].g;
    ro_gradient gradient = state->gradients[arm][parameter];
    ro_dtype index_dtype = sparse_dtype(state, parameter);

    if (!gradient.values)
        gradient = index_dtype ? ro_no_rows(g, x, index_dtype)
                               : (ro_gradient){.values = ro_emit_zeros(g, x)};

    ro_tensor *values = index_dtype ? gradient.values : ro_emit_dense(g, gradient);
    ro_emit_check(g, ro_tensors_push(&state->results[arm], values));
    if (index_dtype)
        ro_emit_check(g, ro_tensors_push(&state->results[arm],
                                         ro_emit_cast(g, gradient.indices, index_dtype)));
}

static ro_status add_call(ro_graph *graph, ro_graph *function, ro_call *call, ro_tensors *inputs,
                          ro_node **node) {
    for (int32_t i = 0; i < function->parameters.count; i++) {
        ro_tensor *captured = ro_function_captured(function, i);
        RO_TRY(ro_graph_capture_all(graph, &captured, 1, inputs));
    }

    RO_TRY(call ? ro_call_set_list(call, "Tout") : ro_failure());
    for (int32_t i = 0; i < function->results.count; i++)
        RO_TRY(ro_call_set_int(call, "Tout", function->results.items[i]->dtype));
    RO_TRY(ro_function_finish(function));
    RO_TRY(ro_call_set_function(call, "f", function));

    *node = ro_graph_add(graph, call, "gradients/call", inputs->items, inputs->count);
    return *node ? RO_OK : ro_failure();
}

static ro_node *add_backward_node(ro_backward *g, const arms *state) {
    ro_graph *graph = g->builder->graph;
    ro_node *node = NULL;

    if (state->count == 2)
        return ro_emit_checked(g, ro_graph_add_if(graph, "gradients/cond", g->x[0],
                                                  state->reversals[0].backward,
                                                  state->reversals[1].backward));

    ro_tensors inputs = {0};
    ro_call *call = ro_builder_hold(g->builder, ro_call_new("StatefulPartitionedCall"));
    ro_emit_check(g, add_call(graph, state->reversals[0].backward, call, &inputs, &node));
    ro_free(inputs.items);
    return node;
}

/* Builds each arm's gradient, and notes for each parameter how many results stand for it. */
static void reverse_arms(ro_backward *g, arms *state, int8_t *widths) {
    int32_t first = first_argument(&state->extension);
    bool swept = true;

    for (int32_t arm = 0; arm < state->count; arm++) {
        ro_reversal *reversal = &state->reversals[arm];
        ro_reversal_begin(reversal, &state->extension, state->extension.functions[arm],
                          recall_from_arm);
        state->gradients[arm] =
            swept ? ro_reversal_sweep(reversal, g->sparse_dy, g->wants + first) : NULL;
        swept = state->gradients[arm] != NULL;
    }

    for (int32_t i = 0; swept && i < g->forward.num_inputs - first; i++) {
        widths[i] = (int8_t)(!is_connected(state, i) ? 0 : sparse_dtype(state, i) ? 2 : 1);
        for (int32_t arm = 0; widths[i] && arm < state->count; arm++)
            add_results(state, arm, i, g->x[first + i]);
    }

    for (int32_t arm = 0; arm < state->count; arm++) {
        ro_reversal *reversal = &state->reversals[arm];
        if (swept && reversal->builder.status == RO_OK)
            ro_emit_check(&reversal->g,
                          ro_function_set_results(reversal->backward, state->results[arm].items,
                                                  state->results[arm].count));
        ro_reversal_end(reversal);
        ro_free(state->results[arm].items);
    }
}

static void branch_gradient(ro_backward *g) {
    arms state = {0};
    int8_t *widths = ro_emit_scratch(g, g->forward.num_inputs, sizeof *widths);

    if (!widths || !ro_extension_begin(&state.extension, g))
        return;

    int32_t first = first_argument(&state.extension);
    state.count = first + 1;
    reverse_arms(g, &state, widths);
    ro_extension_end(&state.extension);

    ro_node *node = g->builder->status == RO_OK ? add_backward_node(g, &state) : NULL;
    for (int32_t i = 0, output = 0; node && i < g->forward.num_inputs - first; i++) {
        ro_gradient *dx = &g->sparse_dx[first + i];

        if (widths[i] > 0)
            dx->values = ro_node_output(node, output++);
        if (widths[i] > 1) {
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
