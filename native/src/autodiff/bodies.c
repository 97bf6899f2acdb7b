#include "autodiff/bodies.h"

#include "core/memory.h"
#include "run/program.h"

void *ro_emit_checked(ro_backward *g, void *result) {
    return ro_emit_check(g, result ? RO_OK : ro_failure()) ? result : NULL;
}

/* StopGradient is an alias too, but a second derivative must not see through it. */
static bool is_identity(const ro_node *node) {
    return ro_node_has(node, RO_OP_ALIAS) && node->call->op->spec.gradient == ro_identity_gradient;
}

ro_tensor *ro_before_identities(ro_tensor *tensor) {
    while (is_identity(ro_edge_of(tensor)->node))
        tensor = ro_edge_of(tensor)->node->inputs.items[0];
    return tensor;
}

int32_t ro_place_among(const ro_tensors *tensors, const ro_tensor *tensor) {
    for (int32_t i = 0; i < tensors->count; i++) {
        if (tensors->items[i] == tensor)
            return i;
    }
    return -1;
}

ro_gradient ro_no_rows(ro_backward *g, ro_tensor *x, ro_dtype index_dtype) {
    ro_tensor *none = ro_emit_constant(g, ro_tensor_alloc(index_dtype, RO_VECTOR(0)));
    ro_tensor *dims[] = {RO_EMIT_INTS(g, 0), ro_emit_subshape(g, x, 1, RO_MAX_RANK)};
    ro_tensor *zero = ro_emit_constant(g, ro_tensor_new(ro_gradient_dtype(x), NULL, 0));
    ro_tensor *shape = ro_emit_concat(g, dims, 2, ro_emit_int(g, 0));

    return ro_sparse_gradient(ro_emit(g, "Fill", shape, zero), none, NULL);
}

ro_tensor *ro_emit_empty_list(ro_backward *g, ro_dtype dtype) {
    return ro_emit_with(g, "EmptyTensorList", RO_WITH({"element_dtype", {dtype}}),
                        ro_emit_int(g, -1), ro_emit_int(g, -1));
}

/* ---- Extending the forward node ------------------------------------------------------------- */

static ro_call *forward_call(ro_backward *g) {
    return ro_builder_hold(g->builder, ro_call_with(g->forward.op, g->forward.attrs));
}

bool ro_extension_begin(ro_extension *extension, ro_backward *outer) {
    const ro_run *node = &outer->forward;

    *extension = (ro_extension){.outer = outer, .mark = outer->builder->num_held};
    extension->num_functions = ro_count_bodies(node->op, node->attrs);
    extension->functions = ro_emit_scratch(outer, extension->num_functions, sizeof(ro_graph *));

    for (int32_t i = 0; outer->builder->status == RO_OK && i < extension->num_functions; i++)
        extension->functions[i] =
            ro_builder_hold(outer->builder, ro_function_copy(ro_body_at(node->op, node->attrs, i)));
    return outer->builder->status == RO_OK;
}

ro_tensor *ro_extension_output(ro_extension *extension, const ro_tensor *like) {
    const ro_backward *g = extension->outer;

    ro_tensor *output =
        ro_edge_new(g->node, g->forward.num_outputs + extension->outputs.count, like->dtype);
    if (!output || ro_tensors_push(&extension->outputs, output)) {
        ro_free(output);
        return NULL;
    }
    return ro_symbol_copy_shapes(ro_as_symbol(output), like) ? NULL : output;
}

static ro_status commit(ro_extension *extension, ro_call *call) {
    const ro_op *op = call->op;
    const char *output_types = op->attrs[op->outputs[0].type_attr].name;

    for (int32_t i = 0, which = 0; i < op->num_attrs; i++) {
        const ro_attr_def *def = &op->attrs[i];
        int32_t count = def->kind != RO_ATTR_FUNCTION ? 0
                        : def->is_list                ? extension->num_functions
                                                      : 1;

        /* A list of functions is filled again, and one of shapes would be too short. */
        if (def->is_list && def->kind != RO_ATTR_TYPE)
            RO_TRY(ro_call_set_list(call, def->name));
        for (; count > 0; count--, which++) {
            RO_TRY(ro_function_finish(extension->functions[which]));
            RO_TRY(ro_call_set_function(call, def->name, extension->functions[which]));
        }
    }

    for (int32_t i = 0; i < extension->outputs.count; i++)
        RO_TRY(ro_call_set_int(call, output_types, extension->outputs.items[i]->dtype));
    return ro_node_extend(extension->outer->node, call, &extension->inputs, &extension->outputs);
}

void ro_extension_end(ro_extension *extension) {
    ro_backward *g = extension->outer;
    ro_call *call = extension->outputs.count > 0 ? forward_call(g) : NULL;

    if (call)
        ro_emit_check(g, commit(extension, call));

    /* After a failure, the functions that captured these outputs must go before them. */
    if (extension->outputs.count > 0)
        ro_builder_release(g->builder, extension->mark);
    for (int32_t i = 0; i < extension->outputs.count; i++)
        ro_edge_free(extension->outputs.items[i]);
    ro_free(extension->outputs.items);
    ro_free(extension->inputs.items);
}

/* ---- The adjoint of a function -------------------------------------------------------------- */

static ro_tensor *recall_once(ro_mirror *mirror, ro_tensor *tensor) {
    ro_adjoint *adjoint = (ro_adjoint *)mirror;
    ro_tensors *recalled = &adjoint->recalled;

    tensor = ro_before_identities(tensor);
    const ro_edge *edge = ro_edge_of(tensor);
    if (ro_reserve(&recalled->items, &recalled->capacity, edge->id + 1LL, sizeof tensor))
        return NULL;

    if (!recalled->items[edge->id]) {
        ro_tensor *value = ro_node_has(edge->node, RO_OP_CONSTANT)
                               ? ro_pick(ro_emit_call(&adjoint->g, edge->node->call, NULL, 0), 0)
                               : adjoint->recall(adjoint, tensor);
        recalled->items[edge->id] = value;
    }
    return recalled->items[edge->id];
}

bool ro_adjoint_begin(ro_adjoint *adjoint, ro_extension *extension, ro_graph *forward,
                      ro_tensor *(*recall)(ro_adjoint *adjoint, ro_tensor *tensor)) {
    ro_builder *outer = extension->outer->builder;
    ro_graph *backward = ro_builder_hold(outer, ro_function_new(outer->graph, "gradient", false));

    *adjoint = (ro_adjoint){
        .mirror = {forward, recall_once},
        .extension = extension,
        .forward = forward,
        .backward = backward,
        .builder = ro_graph_builder(backward, NULL),
        .g.builder = &adjoint->builder,
        .recall = recall,
    };
    adjoint->builder.status = outer->status;
    adjoint->builder.pass = outer->pass;
    if (backward)
        backward->mirror = &adjoint->mirror;
    return backward != NULL;
}

ro_gradient *ro_adjoint_sweep(ro_adjoint *adjoint, const ro_gradient *seeds, const bool *wanted) {
    ro_backward *g = &adjoint->g;
    const ro_run *node = &adjoint->extension->outer->forward;
    int32_t num_parameters = node->num_inputs - (ro_control_of(node->op)->kind == RO_BRANCH);

    ro_tensor **targets = ro_emit_scratch(g, node->num_outputs, sizeof(ro_tensor *));
    ro_tensor **sources = ro_emit_scratch(g, num_parameters, sizeof(ro_tensor *));
    ro_gradient *results = ro_emit_scratch(g, num_parameters, sizeof *results);
    if (!results)
        return NULL;

    for (int32_t i = 0; i < node->num_outputs; i++)
        targets[i] =
            seeds[i].values || seeds[i].is_zero ? adjoint->forward->results.items[i] : NULL;
    for (int32_t i = 0; i < num_parameters; i++)
        sources[i] = wanted[i] ? adjoint->forward->parameters.items[i] : NULL;

    ro_query query = {targets, seeds, sources, NULL, node->num_outputs, num_parameters, 0};
    int32_t num_records;
    const ro_record *records = ro_records_behind(g, &query, &num_records);

    ro_backpropagate(g->builder, records, num_records, &query, results);
    return g->builder->status == RO_OK ? results : NULL;
}

void ro_adjoint_end(ro_adjoint *adjoint) {
    if (adjoint->backward)
        adjoint->backward->mirror = NULL;

    ro_free(adjoint->recalled.items);
    ro_emit_check(adjoint->extension->outer, ro_builder_finish(&adjoint->builder));
}
