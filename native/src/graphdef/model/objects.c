/* The objects of TensorFlow 2: the tensor that each one stands for, and their functions. */
#include "core/memory.h"
#include "core/text.h"
#include "graphdef/model/model.h"
#include "state/context.h"

#define OBJECT_GRAPH_KEY "_CHECKPOINTABLE_OBJECT_GRAPH"

enum { GRAPH_OBJECT = 1, GRAPH_TRACE = 2, TRACE_BOUND = 2, CHILD_ID = 1, CHILD_NAME = 2 };
enum {
    ASSET_INDEX = 1,
    VARIABLE_TRAINS = 3,
    VARIABLE_NAME = 6,
    CONSTANT_NODE = 1,
    FUNCTION_TRACE = 1
};

enum {
    OBJECT_CHILD = 1,
    OBJECT_ASSET = 5,
    OBJECT_FUNCTION = 6,
    OBJECT_VARIABLE = 7,
    OBJECT_TRACE = 8,
    OBJECT_CONSTANT = 9,
    OBJECT_RESOURCE = 10
};

/* ---- Reading -------------------------------------------------------------------------------- */

/* The checkpoint's own object graph numbers the objects alike, and has their keys. */
static ro_status note_keys(ro_model *model, const ro_tensor *names, const ro_tensor *links) {
    for (int64_t i = 0; i < names->size; i++) {
        const int32_t *link = (const int32_t *)links->data + 3 * i;
        if (link[1] >= 0 || link[0] >= model->num_objects)
            continue;

        const char *key = ro_model_keep(model, ro_text_at(names, i), "");
        if (!key)
            return ro_failure();
        model->objects[link[0]].key = ro_bytes_of(key);
    }
    return RO_OK;
}

static ro_status read_keys(ro_model *model, const ro_checkpoint *checkpoint) {
    ro_tensor *names = NULL, *links = NULL;
    if (!ro_checkpoint_dtype(checkpoint, OBJECT_GRAPH_KEY))
        return RO_OK;

    ro_tensor *graph =
        ro_checkpoint_read(ro_session_context(model->session), checkpoint, OBJECT_GRAPH_KEY);
    ro_status status = graph ? ro_object_graph_decode(graph, &names, &links) : ro_failure();
    if (!status)
        status = note_keys(model, names, links);

    ro_unref(graph);
    ro_unref(names);
    ro_unref(links);
    return status;
}

ro_status ro_read_objects(ro_model *model, const char *prefix) {
    ro_message graph = ro_field_of(model->meta_graph, META_OBJECT_GRAPH).body;

    for (ro_field field; ro_next_field_of(&graph, GRAPH_OBJECT, &field);) {
        RO_TRY(ro_reserve(&model->objects, &model->object_capacity, model->num_objects + 1LL,
                          sizeof(ro_saved_object)));
        model->objects[model->num_objects++] = (ro_saved_object){field.body, ro_bytes_of("")};
    }
    if (graph.status || model->num_objects == 0 || !prefix)
        return graph.status;

    ro_checkpoint *checkpoint = ro_model_checkpoint(model, prefix);
    ro_status status = checkpoint ? read_keys(model, checkpoint) : ro_failure();
    ro_unref(checkpoint);
    return status;
}

const ro_saved_object *ro_next_child(const ro_model *model, ro_message *parent, const char *name) {
    for (ro_field child; ro_next_field_of(parent, OBJECT_CHILD, &child);) {
        uint64_t id = ro_field_of(child.body, CHILD_ID).value;

        if (id < (uint64_t)model->num_objects &&
            (!name || ro_bytes_equal(ro_field_of(child.body, CHILD_NAME).body.bytes, name)))
            return &model->objects[id];
    }
    return NULL;
}

/* ---- Functions ------------------------------------------------------------------------------ */

/* Borrowed. */
static ro_graph *function_named(ro_model *model, ro_bytes name) {
    ro_lock(&model->mutex);
    ro_graph *function = model->library.linker.find(&model->library.linker, name);
    ro_unlock(&model->mutex);
    return function;
}

ro_graph *ro_model_function(ro_model *model, const char *name) {
    if (ro_expect_started(model))
        return NULL;
    return ro_ref(function_named(model, ro_bytes_of(name ? name : "(NULL)")));
}

/* ---- Resources that no checkpoint holds, such as static tables ------------------------------ */

static ro_tensor *value_of(ro_model *model, uint64_t id);

/* The name of the first trace of a method, or nothing. */
static ro_bytes method_of(const ro_model *model, ro_message object, const char *name) {
    const ro_saved_object *child = ro_next_child(model, &object, name);
    if (!child)
        return ro_bytes_of("");

    ro_field method = ro_field_of(child->message, OBJECT_FUNCTION), trace;
    if (!method.number)
        method = ro_field_of(child->message, OBJECT_TRACE);
    return ro_next_field_of(&method.body, FUNCTION_TRACE, &trace) ? trace.body.bytes
                                                                  : ro_bytes_of("");
}

static ro_status add_bound_inputs(ro_model *model, ro_message trace, uint64_t own_id,
                                  ro_tensor *handle, ro_tensors *inputs) {
    for (ro_field field; ro_next_field_of(&trace, TRACE_BOUND, &field);) {
        for (uint64_t id; ro_next_number(&trace, &field, RO_WIRE_VARINT, &id);) {
            RO_TRY(ro_tensors_push(inputs, NULL));

            ro_tensor *input = id == own_id && handle ? ro_ref(handle) : value_of(model, id);
            if (!(inputs->items[inputs->count - 1] = input))
                return ro_failure();
        }
    }
    return trace.status;
}

static ro_status bind(ro_model *model, ro_bytes name, uint64_t own_id, ro_tensor *handle,
                      ro_tensors *inputs) {
    ro_message graph = ro_field_of(model->meta_graph, META_OBJECT_GRAPH).body;

    for (ro_field key, trace; ro_next_entry(&graph, GRAPH_TRACE, &key, &trace);) {
        if (ro_bytes_compare(key.body.bytes, name) == 0)
            return add_bound_inputs(model, trace.body, own_id, handle, inputs);
    }
    return graph.status;
}

static ro_status execute(ro_model *model, ro_graph *function, const ro_tensors *inputs,
                         ro_tensor **first_result) {
    int32_t count = function->results.count;
    ro_call *call = ro_call_of_function(function);
    ro_tensor **results = call ? ro_calloc(count + 1LL, sizeof(ro_tensor *)) : NULL;

    const ro_fence *outer = ro_swap_fence(&model->fence);
    ro_status status = results ? ro_execute(ro_session_context(model->session), call, inputs->items,
                                            inputs->count, results, count)
                               : ro_failure();
    ro_swap_fence(outer);

    *first_result = status ? NULL : ro_ref(results[0]);
    for (int32_t i = 0; !status && i < count; i++)
        ro_unref(results[i]);
    ro_free(results);
    ro_unref(call);
    return status;
}

/* A method that the object lacks does nothing. `*result` is NULL if there is none. */
static ro_status call_method(ro_model *model, uint64_t id, const char *method, ro_tensor *handle,
                             ro_tensor **result) {
    ro_bytes name = method_of(model, model->objects[id].message, method);
    ro_tensors inputs = {0};

    *result = NULL;
    if (name.size == 0)
        return RO_OK;

    ro_graph *function = function_named(model, name);
    ro_status status = function ? bind(model, name, id, handle, &inputs) : ro_failure();
    if (!status)
        status = execute(model, function, &inputs, result);

    for (int32_t i = 0; i < inputs.count; i++)
        ro_unref(inputs.items[i]);
    ro_free(inputs.items);
    return status;
}

static bool is_among(const ro_tensor *handle, const ro_tensor *handles) {
    for (int64_t i = 0; i < handles->size; i++) {
        if (((void **)handles->data)[i] == ro_tensor_unwrap(handle))
            return true;
    }
    return false;
}

/* One that has a name is the very one that the init op has filled. */
static ro_tensor *make_resource(ro_model *model, uint64_t id) {
    ro_tensor *known = ro_context_handles(ro_session_context(model->session));
    ro_tensor *handle = NULL, *ignored = NULL;
    ro_status status =
        known ? call_method(model, id, "_create_resource", NULL, &handle) : ro_failure();

    if (!status && !handle)
        status = ro_corrupt("a resource has no function that makes it");
    if (!status && !is_among(handle, known))
        status = call_method(model, id, "_initialize", handle, &ignored);

    ro_unref(ignored);
    ro_unref(known);
    ro_unref(status ? handle : NULL);
    return status ? NULL : handle;
}

/* ---- Tensors -------------------------------------------------------------------------------- */

static const ro_holder *holder_of(const ro_model *model, const ro_saved_object *object) {
    ro_bytes path = ro_object_path_of(object->key);
    ro_field variable = ro_field_of(object->message, OBJECT_VARIABLE);
    ro_bytes name = ro_field_of(variable.body, VARIABLE_NAME).body.bytes;
    const ro_holder *holder = NULL;

    if (object->key.size > 0)
        holder = ro_table_get(&model->by_object, path.data, path.size);
    return holder || !variable.number ? holder
                                      : ro_table_get(&model->by_name, name.data, name.size);
}

ro_tensor *ro_trainable_handle_of(const ro_model *model, const ro_saved_object *object) {
    ro_message variable = ro_field_of(object->message, OBJECT_VARIABLE).body;
    const ro_holder *holder =
        ro_field_of(variable, VARIABLE_TRAINS).value ? holder_of(model, object) : NULL;

    return holder ? holder->handle : NULL;
}

/* The functions of a resource may not take another that is made this way, so nothing recurses. */
static ro_tensor *value_of(ro_model *model, uint64_t id) {
    if (!model->objects || id >= (uint64_t)model->num_objects) {
        ro_error_format(RO_OUT_OF_RANGE, "the model has no object number %" PRId64, (int64_t)id);
        return NULL;
    }

    ro_message object = model->objects[id].message;
    ro_field asset = ro_field_of(object, OBJECT_ASSET);
    uint64_t index = ro_field_of(asset.body, ASSET_INDEX).value;
    if (asset.number && index < (uint64_t)model->num_assets)
        return ro_ref(model->assets[index].path);

    ro_field constant = ro_field_of(object, OBJECT_CONSTANT);
    if (constant.number) {
        ro_bytes name = ro_field_of(constant.body, CONSTANT_NODE).body.bytes;
        ro_tensor *tensor = ro_model_tensor_at(model, name);
        return tensor ? ro_model_evaluate(model, tensor) : NULL;
    }

    const ro_holder *holder = holder_of(model, &model->objects[id]);
    if (holder)
        return ro_model_evaluate(model, holder->handle);

    ro_error_format(RO_NOT_FOUND, "object number %d stands for no tensor of the model's graph",
                    (int32_t)id);
    return NULL;
}

ro_tensor *ro_model_object(ro_model *model, int32_t id) {
    if (ro_expect_started(model))
        return NULL;

    const ro_saved_object *object = id >= 0 && id < model->num_objects ? &model->objects[id] : NULL;
    if (object && ro_field_of(object->message, OBJECT_RESOURCE).number && !holder_of(model, object))
        return make_resource(model, id);
    return value_of(model, id);
}
