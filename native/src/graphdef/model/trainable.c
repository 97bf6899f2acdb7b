/* TensorFlow 2 marks trainable variables in its object graph, and TensorFlow 1 collects them. */
#include "core/text.h"
#include "graphdef/model/model.h"
#include "run/program.h"

enum { VARIABLE_DEF_NAME = 1 };

/* Several nodes may stand for one variable, so it is marked by its shared name. */
static ro_status mark(ro_table *marked, const ro_node *node) {
    /* The node that has the name of a reference variable is a read of it. */
    if (node && node->inputs.count == 1)
        node = ro_edge_of(node->inputs.items[0])->node;
    if (!node || node->call->op != ro_op_find("VarHandleOp"))
        return RO_OK;

    ro_run run = ro_run_of_node(node);
    ro_bytes name = ro_string_bytes(ro_attr_named(&run, "shared_name").string);
    return ro_table_put(marked, name.data, name.size, marked);
}

static ro_status mark_object(const ro_model *model, const ro_saved_object *object,
                             ro_table *marked) {
    const ro_tensor *handle = ro_trainable_handle_of(model, object);
    return handle ? mark(marked, ro_edge_of(handle)->node) : RO_OK;
}

/* The variables of a layer that Keras froze are still marked, but its root does not list them. */
static ro_status mark_objects(const ro_model *model, ro_table *marked) {
    ro_message root = model->objects[0].message;
    const ro_saved_object *list = ro_next_child(model, &root, "trainable_variables"), *item;

    if (list) {
        for (ro_message items = list->message; (item = ro_next_child(model, &items, NULL));)
            RO_TRY(mark_object(model, item, marked));
    } else {
        for (int32_t id = 0; id < model->num_objects; id++)
            RO_TRY(mark_object(model, &model->objects[id], marked));
    }
    return RO_OK;
}

static ro_status mark_trainable(const ro_model *model, ro_table *marked) {
    ro_message defs = ro_model_collection(model, "trainable_variables", COLLECTION_BYTES);

    if (model->num_objects > 0)
        RO_TRY(mark_objects(model, marked));

    /* A graph that was pruned or frozen may lack a variable that is still in its collection. */
    for (ro_field def; ro_next_field_of(&defs, LIST_ITEM, &def);) {
        ro_bytes name = ro_field_of(def.body, VARIABLE_DEF_NAME).body.bytes;
        RO_TRY(mark(marked, ro_model_node_at(model, name)));
    }
    return defs.status;
}

static ro_tensor *list_marked(const ro_holders *variables, const ro_table *marked) {
    int64_t count = 0;

    for (int32_t i = 0; i < variables->count; i++) {
        const char *name = variables->items[i].name;
        count += ro_table_get(marked, name, strlen(name)) != NULL;
    }

    ro_tensor *names = ro_tensor_alloc(RO_STRING, RO_VECTOR(count));
    for (int32_t i = 0, place = 0; names && i < variables->count; i++) {
        ro_bytes name = ro_bytes_of(variables->items[i].name);

        if (ro_table_get(marked, name.data, name.size) && ro_set_text(names, place++, name)) {
            ro_unref(names);
            return NULL;
        }
    }
    return names;
}

ro_tensor *ro_model_trainable_names(const ro_model *model) {
    ro_table marked = {0};
    ro_tensor *names = NULL;

    if (!ro_expect_started(model) && !mark_trainable(model, &marked))
        names = list_marked(&model->variables, &marked);
    ro_table_clear(&marked);
    return names;
}
