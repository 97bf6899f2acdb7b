/*
 * A model's resources, by name and by key. Only the saver knows which key of the checkpoint belongs
 * to which handle, so this follows each value that it reads to the update that takes it.
 */
#include "core/memory.h"
#include "core/text.h"
#include "graphdef/model/model.h"
#include "run/program.h"

/* The inputs of the ops that restore. */
enum { RESTORE_KEYS = 1, RESTORE_SLICES = 2 };

/* A saver puts few nodes between a read and its update. */
enum { MOST_STEPS = 16 };

/* The nodes of a function, seen through one call of it. */
typedef struct frame {
    const ro_graph *graph;
    const ro_node *call; /* NULL for the model's own graph. */
    const struct frame *caller;
} frame;

static ro_status add_holder(ro_model *model, ro_holders *holders, ro_bytes name, ro_holder holder) {
    if (!(holder.name = ro_model_keep(model, name, "")))
        return ro_failure();

    RO_TRY(ro_reserve(&holders->items, &holders->capacity, holders->count + 1LL, sizeof holder));
    holders->items[holders->count++] = holder;
    return RO_OK;
}

/* ---- Following the saver -------------------------------------------------------------------- */

/* The tensor of the model's own graph that a tensor passes on, or NULL. */
static ro_tensor *outermost(const frame *here, ro_tensor *tensor) {
    for (int32_t step = 0; step < MOST_STEPS; step++) {
        const ro_node *node = ro_edge_of(tensor)->node;
        const ro_tensors *parameters = &here->graph->parameters;

        if (ro_node_has(node, RO_OP_ALIAS)) {
            tensor = node->inputs.items[0];
        } else if (!here->call) {
            return tensor;
        } else if (node->id < parameters->count && parameters->items[node->id] == tensor) {
            tensor = here->call->inputs.items[node->id];
            here = here->caller;
        }
    }
    return NULL;
}

/* An element of a constant input of a node, or nothing. */
static ro_bytes constant_text(const ro_node *node, int32_t input, int32_t index) {
    const ro_node *source =
        input < node->inputs.count ? ro_edge_of(node->inputs.items[input])->node : NULL;
    if (!source || !ro_node_has(source, RO_OP_CONSTANT))
        return ro_bytes_of("");

    ro_run run = ro_run_of_node(source);
    const ro_tensor *texts = ro_attr_named(&run, "value").tensor;
    return texts->dtype == RO_STRING && index < texts->size ? ro_text_at(texts, index)
                                                            : ro_bytes_of("");
}

static ro_status note_update(ro_model *model, const frame *here, const ro_node *update) {
    const ro_edge *value = ro_edge_of(update->inputs.items[1]);
    ro_holder holder = {.handle = outermost(here, update->inputs.items[0]),
                        .is_whole = update->inputs.count == 2};

    for (int32_t step = 0; !ro_node_has(value->node, RO_OP_READS_FILES); step++) {
        if (step == MOST_STEPS || value->node->inputs.count == 0)
            return RO_OK;
        holder.is_whole &= ro_node_has(value->node, RO_OP_ALIAS);
        value = ro_edge_of(value->node->inputs.items[0]);
    }

    ro_bytes key = constant_text(value->node, RESTORE_KEYS, value->index);
    holder.is_whole &= constant_text(value->node, RESTORE_SLICES, value->index).size == 0;
    return key.size > 0 && holder.handle ? add_holder(model, &model->keys, key, holder) : RO_OK;
}

static bool is_call(const ro_node *node) {
    const ro_control *control = ro_control_of(node->call->op);
    return control && control->kind == RO_CALL;
}

static bool is_update(const ro_node *node) {
    return ro_node_has(node, RO_OP_WRITES) && !ro_control_of(node->call->op) &&
           node->inputs.count >= 2 && node->inputs.items[0]->dtype == RO_RESOURCE;
}

/* It enters each function once, and those nest within the limit. */
static ro_status follow(ro_model *model, const frame *here, int32_t first_id, int32_t end_id,
                        ro_table *seen) {
    for (int32_t id = first_id; id < end_id; id++) {
        const ro_node *node = here->graph->nodes.items[id];
        ro_graph *function = is_call(node) ? ro_function_in(node->call, 0) : NULL;

        RO_TRY(is_update(node) ? note_update(model, here, node) : RO_OK);
        if (!function || !function->is_stateful ||
            ro_table_get(seen, function->name, strlen(function->name)))
            continue;

        RO_TRY(ro_table_put(seen, function->name, strlen(function->name), function));
        RO_TRY(follow(model, &(frame){function, node, here}, 0, function->nodes.count, seen));
    }
    return RO_OK;
}

/* ---- Names ---------------------------------------------------------------------------------- */

static ro_status list_variables(ro_model *model, const ro_graph *graph, int32_t first_id,
                                int32_t end_id, ro_table *seen) {
    const ro_op *variable = ro_op_find("VarHandleOp");
    if (!variable)
        return ro_failure();

    for (int32_t id = first_id; id < end_id; id++) {
        const ro_node *node = graph->nodes.items[id];
        if (node->call->op != variable)
            continue;

        ro_run run = ro_run_of_node(node);
        ro_bytes name = ro_string_bytes(ro_attr_named(&run, "shared_name").string);
        if (ro_table_get(seen, name.data, name.size))
            continue;

        RO_TRY(ro_table_put(seen, name.data, name.size, seen));
        RO_TRY(add_holder(model, &model->variables, name,
                          (ro_holder){.handle = node->outputs.items[0], .is_whole = true}));
    }
    return RO_OK;
}

ro_bytes ro_object_path_of(ro_bytes key) {
    for (int64_t size = 0; size < key.size; size++) {
        if (ro_take_prefix(&(ro_bytes){key.data + size, key.size - size}, "/.ATTRIBUTES/"))
            return (ro_bytes){key.data, size};
    }
    return key;
}

static ro_status index_holders(ro_model *model) {
    for (ro_holder *key = model->keys.items; key < model->keys.items + model->keys.count; key++) {
        ro_bytes path = ro_object_path_of(ro_bytes_of(key->name));

        RO_TRY(ro_table_put(&model->by_object, path.data, path.size, key));
        if (key->is_whole) {
            RO_TRY(ro_table_put(&model->by_name, path.data, path.size, key));
            RO_TRY(ro_table_put(&model->by_name, key->name, strlen(key->name), key));
        }
    }

    for (int32_t i = 0; i < model->variables.count; i++) {
        ro_holder *variable = &model->variables.items[i];
        RO_TRY(ro_table_put(&model->by_name, variable->name, strlen(variable->name), variable));
    }
    return RO_OK;
}

ro_status ro_find_holders(ro_model *model, int32_t first_id, int32_t end_id) {
    ro_graph *graph = ro_session_graph(model->session);
    ro_table names = {0}, functions = {0};

    ro_lock(&graph->mutex);
    ro_status status = list_variables(model, graph, first_id, end_id, &names);
    if (!status)
        status = follow(model, &(frame){.graph = graph}, first_id, end_id, &functions);
    ro_unlock(&graph->mutex);

    ro_table_clear(&names);
    ro_table_clear(&functions);
    return status ? status : index_holders(model);
}

/* ---- Handles -------------------------------------------------------------------------------- */

ro_tensor *ro_model_evaluate(const ro_model *model, ro_tensor *tensor) {
    const ro_node *node = ro_edge_of(tensor)->node;
    ro_tensor *value = NULL;

    /* A plan would cost time in proportion to the graph. */
    if (ro_node_has(node, RO_OP_FINDS_RESOURCE | RO_OP_CONSTANT) && node->inputs.count == 0)
        return ro_apply(ro_session_context(model->session), node->call, NULL, 0);

    const ro_fence *outer = ro_swap_fence(&model->fence);
    ro_session_run(model->session, NULL, NULL, 0, &tensor, &value, 1, NULL, 0);
    ro_swap_fence(outer);
    return value;
}

int32_t ro_model_num_variables(const ro_model *model) {
    return ro_expect_started(model) ? -1 : model->variables.count;
}

const char *ro_model_variable_name(const ro_model *model, int32_t index) {
    if (ro_expect_started(model))
        return NULL;
    if (index >= 0 && index < model->variables.count)
        return model->variables.items[index].name;

    ro_error_format(RO_OUT_OF_RANGE, "the model has no variable number %d", index);
    return NULL;
}

ro_tensor *ro_model_variable(const ro_model *model, const char *name) {
    if (ro_expect_started(model))
        return NULL;

    const ro_holder *found = name ? ro_table_get(&model->by_name, name, strlen(name)) : NULL;
    if (found)
        return ro_model_evaluate(model, found->handle);

    ro_error_format(RO_NOT_FOUND, "the model has no variable '%s'", name ? name : "(NULL)");
    ro_offer_names(model->variables.items, model->variables.count, sizeof(ro_holder));
    return NULL;
}
