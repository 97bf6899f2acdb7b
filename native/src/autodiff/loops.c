/*
 * The gradient of a loop is a loop that counts down. The forward loop gains a counter, and a list
 * for each value that the backward one needs of every iteration.
 */
#include <string.h>

#include "autodiff/bodies.h"
#include "core/memory.h"

enum { CONDITION, BODY };

typedef struct loop {
    ro_adjoint adjoint;
    ro_extension extension;
    ro_tensor *iteration;        /* In the backward body: the forward iteration that it undoes. */
    ro_tensors initial, results; /* Of the backward loop's variables. */
} loop;

static bool is_invariant(const ro_graph *body, int32_t variable) {
    return ro_before_identities(body->results.items[variable]) == body->parameters.items[variable];
}

static ro_tensor *parameter_like(ro_backward *g, ro_graph *function, const ro_tensor *like,
                                 ro_shape shape) {
    if (!like || g->builder->status != RO_OK)
        return NULL;

    ro_tensor *parameter = ro_emit_checked(
        g, ro_function_add_parameter(function, "carried", like->dtype, shape.dims, shape.rank));
    if (parameter && like->dtype == RO_VARIANT)
        ro_emit_check(g, ro_symbol_copy_shapes(ro_as_symbol(parameter), like));
    return parameter;
}

/* ---- Extending the forward loop ------------------------------------------------------------- */

/* The last value of a variable that counts the iterations or, given a tensor, lists it in each. */
static ro_tensor *forward_variable(loop *state, ro_tensor *listed) {
    ro_extension *extension = &state->extension;
    ro_graph *body = extension->functions[BODY];

    int32_t *place = listed ? &ro_edge_of(listed)->kept_in : &body->counted_in;
    if (*place)
        return extension->outer->y[*place - 1];
    *place = body->results.count + 1;

    ro_builder builder = ro_graph_builder(extension->outer->node->graph, NULL);
    ro_backward *g = &(ro_backward){.builder = &builder};

    ro_tensor *initial = listed ? ro_emit_empty_list(g, listed->dtype) : ro_emit_int(g, 0);
    parameter_like(g, extension->functions[CONDITION], initial, RO_SCALAR);
    ro_tensor *before = parameter_like(g, body, initial, RO_SCALAR);

    builder.graph = body;
    ro_tensor *after = listed ? ro_emit(g, "TensorListPushBack", before, listed)
                              : ro_emit(g, "AddV2", before, ro_emit_int(g, 1));

    ro_tensor *last = NULL;
    if (after && ro_emit_check(g, ro_tensors_push(&body->results, after)) &&
        ro_emit_check(g, ro_tensors_push(&extension->inputs, initial)))
        last = ro_emit_checked(g, ro_extension_output(extension, before));
    return ro_builder_finish(&builder) ? NULL : last;
}

static ro_tensor *recall_from_loop(ro_adjoint *adjoint, ro_tensor *tensor) {
    loop *state = (loop *)adjoint;
    const ro_backward *outer = state->extension.outer;
    ro_backward *g = &adjoint->g;

    int32_t variable = ro_place_among(&adjoint->forward->parameters, tensor);
    if (variable >= 0 && variable < outer->forward.num_inputs &&
        is_invariant(adjoint->forward, variable))
        return ro_graph_capture(adjoint->backward, outer->x[variable]);

    ro_tensor *list = ro_emit_checked(g, forward_variable(state, tensor));
    ro_tensor *value =
        ro_emit_with(g, "TensorListGetItem", RO_WITH({"element_dtype", {tensor->dtype}}), list,
                     state->iteration, ro_emit_int(g, -1));
    return value && ro_symbol_copy_shapes(ro_as_symbol(value), tensor) == RO_OK ? value : NULL;
}

/* ---- The backward loop ---------------------------------------------------------------------- */

/* Adds a variable to the backward loop, whose result comes later. `*place` gets its number. */
static ro_tensor *add_variable(loop *state, ro_tensor *initial, ro_shape shape, int32_t *place) {
    ro_backward *g = &state->adjoint.g;

    *place = state->initial.count;
    ro_emit_check(g, state->extension.outer->builder->status);
    ro_emit_check(g, ro_tensors_push(&state->initial, initial));
    ro_emit_check(g, ro_tensors_push(&state->results, NULL));
    return parameter_like(g, state->adjoint.backward, initial, shape);
}

static void set_result(loop *state, int32_t place, ro_tensor *result) {
    if (state->adjoint.builder.status == RO_OK)
        state->results.items[place] = result;
}

/* Which variables of the backward loop hold the gradient of a forward one. 0 is none. */
typedef struct places {
    int32_t values, indices;
    ro_dtype index_dtype;
} places;

/* Adds a list that starts with `first`, and gains `item` in each iteration. */
static void add_list(loop *state, ro_tensor *first, ro_tensor *item, int32_t *place) {
    ro_backward *outer = state->extension.outer;

    ro_tensor *start =
        ro_emit(outer, "TensorListPushBack", ro_emit_empty_list(outer, item->dtype), first);
    ro_tensor *list = add_variable(state, start, RO_SCALAR, place);
    set_result(state, *place, ro_emit(&state->adjoint.g, "TensorListPushBack", list, item));
}

static ro_tensor *concatenated(ro_backward *g, ro_tensor *list, ro_dtype dtype) {
    ro_tensor *no_lengths = ro_emit_constant(g, ro_tensor_alloc(RO_INT64, RO_VECTOR(0)));
    return ro_emit_with(g, "TensorListConcatV2", RO_WITH({"element_dtype", {dtype}}), list,
                        ro_emit_int(g, -1), no_lengths);
}

/* The node that gives a tensor, if it is this op in the function that is being built. */
static const ro_node *made_by(const ro_backward *g, const ro_tensor *tensor, const char *op_name) {
    const ro_node *node = ro_edge_of(tensor)->node;
    return node->graph == g->builder->graph && strcmp(node->call->op->spec.name, op_name) == 0
               ? node
               : NULL;
}

/* Whether a term of a sum, up to `depth` additions down, is the gradient of a slice. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool has_slices(const ro_backward *g, const ro_tensor *sum, int32_t depth) {
    const ro_node *node = depth > 0 && sum->size != RO_UNKNOWN ? made_by(g, sum, "AddV2") : NULL;
    if (!node)
        return made_by(g, sum, "StridedSliceGrad") != NULL;

    ro_tensor *const *terms = node->inputs.items;
    return ro_shape_equal(terms[0]->shape, terms[1]->shape) &&
           (has_slices(g, terms[0], depth - 1) || has_slices(g, terms[1], depth - 1));
}

/* The gradient of `x[i]` is added to that part of the total alone, to keep the loop linear. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static ro_tensor *added(ro_backward *g, ro_tensor *total, ro_tensor *term) {
    enum { MOST_DEPTH = 12 };

    if (!total || !has_slices(g, term, MOST_DEPTH))
        return ro_gradient_add(g, (ro_gradient){.values = total}, (ro_gradient){.values = term})
            .values;

    const ro_node *node = ro_edge_of(term)->node;
    ro_tensor *const *x = node->inputs.items;
    if (made_by(g, term, "AddV2"))
        return added(g, added(g, total, x[0]), x[1]);

    ro_backward *slice = &(ro_backward){.builder = g->builder, .forward = ro_run_of_node(node)};
    ro_tensor *part = ro_emit_with(slice, "StridedSlice", ro_same_attrs, total, x[1], x[2], x[3]);
    return ro_emit_with(slice, "TensorStridedSliceUpdate", ro_same_attrs, total, x[1], x[2], x[3],
                        ro_emit(g, "AddV2", part, x[4]));
}

/*
 * The gradient of a variable that never changes is the sum over the iterations. Sparse ones are
 * joined after the loop, so that each is copied once.
 */
static void add_total(loop *state, ro_tensor *x, ro_gradient gradient, places *at) {
    ro_backward *outer = state->extension.outer;

    if (gradient.indices) {
        ro_gradient none = ro_no_rows(outer, x, gradient.indices->dtype);
        add_list(state, none.values, gradient.values, &at->values);
        add_list(state, none.indices, gradient.indices, &at->indices);
        at->index_dtype = gradient.indices->dtype;
        return;
    }

    ro_tensor *zeros = ro_emit_zeros(outer, x);
    ro_tensor *total = add_variable(state, zeros, zeros ? zeros->shape : RO_ANY_SHAPE, &at->values);
    set_result(state, at->values, added(&state->adjoint.g, total, gradient.values));
}

static void build_body(loop *state, const bool *active, places *at) {
    ro_backward *outer = state->extension.outer, *g = &state->adjoint.g;
    const ro_graph *body = state->adjoint.forward;
    int32_t count = outer->forward.num_inputs, counter;

    ro_tensor *iterations = ro_emit_checked(g, forward_variable(state, NULL));
    ro_tensor *left = add_variable(state, iterations, RO_SCALAR, &counter);
    state->iteration = ro_emit(g, "Sub", left, ro_emit_int(g, 1));
    set_result(state, counter, state->iteration);

    ro_gradient *seeds = ro_emit_scratch(g, count, sizeof *seeds);
    for (int32_t i = 0; seeds && i < count; i++) {
        if (active[i] && !is_invariant(body, i)) {
            ro_tensor *dy = outer->sparse_dy[i].values ? ro_emit_dense(outer, outer->sparse_dy[i])
                                                       : ro_emit_zeros(outer, outer->y[i]);
            seeds[i].values =
                add_variable(state, dy, body->parameters.items[i]->shape, &at[i].values);
        }
    }

    const ro_gradient *gradients = seeds ? ro_adjoint_sweep(&state->adjoint, seeds, active) : NULL;
    for (int32_t i = 0; gradients && i < count; i++) {
        if (seeds[i].values)
            set_result(state, at[i].values,
                       gradients[i].values ? ro_emit_dense(g, gradients[i])
                                           : ro_emit_zeros(g, body->parameters.items[i]));
        else if (gradients[i].values)
            add_total(state, outer->x[i], gradients[i], &at[i]);
    }

    if (g->builder->status == RO_OK)
        ro_emit_check(g, ro_function_set_results(state->adjoint.backward, state->results.items,
                                                 state->results.count));
}

static ro_node *add_backward_loop(ro_backward *outer, const loop *state) {
    ro_graph *graph = outer->builder->graph, *body = state->adjoint.backward;
    ro_graph *condition =
        ro_builder_hold(outer->builder, ro_function_new(graph, "condition", false));
    if (!condition)
        return NULL;

    ro_builder builder = ro_graph_builder(condition, NULL);
    ro_backward *g = &(ro_backward){.builder = &builder};
    for (int32_t i = 0; i < state->initial.count; i++)
        parameter_like(g, condition, body->parameters.items[i], body->parameters.items[i]->shape);

    ro_tensor *goes_on =
        builder.status ? NULL
                       : ro_emit(g, "Greater", condition->parameters.items[0], ro_emit_int(g, 0));
    if (goes_on)
        ro_emit_check(g, ro_function_set_results(condition, &goes_on, 1));
    if (!ro_emit_check(outer, ro_builder_finish(&builder)))
        return NULL;

    return ro_emit_checked(outer, ro_graph_add_while(graph, "gradients/while", condition, body,
                                                     state->initial.items, state->initial.count));
}

void ro_loop_gradient(ro_backward *g) {
    loop state = {0};
    places *at = ro_emit_scratch(g, g->forward.num_inputs, sizeof *at);
    const ro_graph *original = ro_attr_named(&g->forward, "body").object;
    const bool *active = ro_active_variables(g, original);

    if (!at || !active || !ro_extension_begin(&state.extension, g))
        return;

    if (ro_adjoint_begin(&state.adjoint, &state.extension, state.extension.functions[BODY],
                         recall_from_loop))
        build_body(&state, active, at);
    ro_adjoint_end(&state.adjoint);
    ro_extension_end(&state.extension);

    ro_node *node = g->builder->status == RO_OK ? add_backward_loop(g, &state) : NULL;
    for (int32_t i = 0; node && i < g->forward.num_inputs; i++) {
        ro_gradient dx = {.values = at[i].values ? ro_node_output(node, at[i].values) : NULL};

        if (at[i].indices) {
            ro_tensor *indices =
                concatenated(g, ro_node_output(node, at[i].indices), at[i].index_dtype);
            dx = ro_sparse_gradient(concatenated(g, dx.values, ro_gradient_dtype(g->x[i])),
                                    ro_emit(g, "Reshape", indices, RO_EMIT_INTS(g, -1)),
                                    ro_emit_shape(g, g->x[i]));
        }
        g->sparse_dx[i] = is_invariant(original, i) ? ro_gradient_add(g, dx, g->sparse_dy[i]) : dx;
        g->sparse_dx[i].is_zero = !g->sparse_dx[i].values; /* As in TensorFlow, it is never none. */
    }
    ro_free(state.initial.items);
    ro_free(state.results.items);
}
