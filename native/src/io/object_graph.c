/* TensorFlow's TrackableObjectGraph, to and from the list of links that rawops.h describes. */
#include "core/memory.h"
#include "core/proto.h"
#include "core/tensor.h"

enum { GRAPH_OBJECT = 1, OBJECT_CHILD = 1, OBJECT_VALUE = 2, OBJECT_SLOT = 3 };
enum { CHILD_ID = 1, CHILD_NAME = 2, VALUE_NAME = 1, VALUE_KEY = 3 };
enum { SLOT_VARIABLE_ID = 1, SLOT_NAME = 2, SLOT_ID = 3 };
enum { NONE = -1, LINK_NUMBERS = 3 };

typedef struct link {
    int32_t owner, target, variable;
} link;

/* ---- Encoding ------------------------------------------------------------------------------- */

static void put_link(ro_writer *graph, const char *name, link ends) {
    int32_t kind = ends.target == NONE     ? OBJECT_VALUE
                   : ends.variable == NONE ? OBJECT_CHILD
                                           : OBJECT_SLOT;
    int32_t begun = ro_begin_field(graph, kind);

    if (kind == OBJECT_VALUE) { /* Its own name is the end of its key. */
        const char *slash = strrchr(name, '/');
        ro_put_bytes_field(graph, VALUE_NAME, ro_bytes_of(slash ? slash + 1 : name));
        ro_put_bytes_field(graph, VALUE_KEY, ro_bytes_of(name));
    } else if (kind == OBJECT_CHILD) {
        ro_put_int_field(graph, CHILD_ID, ends.target);
        ro_put_bytes_field(graph, CHILD_NAME, ro_bytes_of(name));
    } else {
        ro_put_int_field(graph, SLOT_VARIABLE_ID, ends.variable);
        ro_put_bytes_field(graph, SLOT_NAME, ro_bytes_of(name));
        ro_put_int_field(graph, SLOT_ID, ends.target);
    }
    ro_end_field(graph, begun);
}

static ro_status put_objects(ro_writer *graph, const char *const *names, const link *links,
                             int32_t count) {
    int64_t last = 0;
    if (count < 0 || (count > 0 && (!names || !links)))
        return ro_invalid("expected %d names and links", count);

    /* Each object but the root is the target of some link, which bounds their number. */
    for (int32_t i = 0; i < count; i++) {
        link ends = links[i];
        last = ro_max(ro_max(last, ends.owner), ro_max(ends.target, ends.variable));
        if (!names[i] || ends.owner < (i ? links[i - 1].owner : 0) || ends.target < NONE ||
            ends.variable < NONE || last > count)
            return ro_invalid("link %d has no name, a bad number or an owner out of order", i);
    }

    for (int64_t object = 0, i = 0; object <= last; object++) {
        int32_t begun = ro_begin_field(graph, GRAPH_OBJECT);
        for (; i < count && links[i].owner == object; i++)
            put_link(graph, names[i], links[i]);
        ro_end_field(graph, begun);
    }
    return graph->status;
}

ro_tensor *ro_object_graph_encode(const char *const *names, const int32_t *links, int32_t count) {
    ro_writer graph = {0};
    ro_tensor *result = NULL;

    if (put_objects(&graph, names, (const link *)links, count) == RO_OK)
        result = ro_tensor_from_string((const char *)graph.data, graph.size);
    ro_free(graph.data);
    return result;
}

/* ---- Decoding ------------------------------------------------------------------------------- */

/* A first pass only counts. The second has arrays to fill, and knows the number of objects. */
typedef struct decoder {
    ro_string **names;
    link *links;
    int64_t count, num_objects;
} decoder;

static ro_status add_link(decoder *list, int32_t owner, int32_t kind, ro_message message) {
    uint64_t numbers[SLOT_ID + 1] = {0};
    ro_bytes name = ro_bytes_of("");

    for (ro_field field; ro_next_field(&message, &field);) {
        if (field.number == (kind == OBJECT_VALUE ? VALUE_KEY : CHILD_NAME))
            name = field.body.bytes;
        else if (field.number < RO_COUNT(numbers))
            numbers[field.number] = field.value;
    }
    RO_TRY(message.status);

    int64_t index = list->count++;
    if (!list->links)
        return RO_OK;
    if (numbers[CHILD_ID] >= (uint64_t)list->num_objects ||
        numbers[SLOT_ID] >= (uint64_t)list->num_objects)
        return ro_corrupt("the object graph links to an object that it lacks");

    link *ends = &list->links[index];
    *ends = (link){owner, NONE, NONE};
    if (kind == OBJECT_CHILD)
        ends->target = (int32_t)numbers[CHILD_ID];
    else if (kind == OBJECT_SLOT)
        *ends = (link){owner, (int32_t)numbers[SLOT_ID], (int32_t)numbers[SLOT_VARIABLE_ID]};

    list->names[index] = ro_string_new((const char *)name.data, name.size);
    return list->names[index] ? RO_OK : ro_failure();
}

static ro_status add_links(decoder *list, ro_message graph) {
    int32_t owner = 0;
    list->count = 0;

    for (ro_field object; ro_next_field_of(&graph, GRAPH_OBJECT, &object);) {
        for (ro_field field; ro_next_field(&object.body, &field);) {
            if (field.number <= OBJECT_SLOT)
                RO_TRY(add_link(list, owner, field.number, field.body));
        }
        RO_TRY(object.body.status);
        owner++;
    }

    list->num_objects = owner;
    return graph.status;
}

ro_status ro_object_graph_decode(const ro_tensor *graph, ro_tensor **names, ro_tensor **links) {
    ro_message message = {0};
    decoder list = {0};

    message.bytes.data = (const uint8_t *)ro_tensor_string(graph, 0, &message.bytes.size);
    if (!message.bytes.data)
        return ro_failure();
    if (!names || !links || message.bytes.size > INT32_MAX)
        return ro_invalid("expected a graph of at most 2 GB, and room for names and links");
    RO_TRY(add_links(&list, message));

    ro_tensor *texts = ro_tensor_alloc(RO_STRING, RO_VECTOR(list.count));
    ro_tensor *numbers = ro_tensor_alloc(RO_INT32, RO_MATRIX(list.count, LINK_NUMBERS));
    if (texts && numbers) {
        list.names = texts->data;
        list.links = numbers->data;
    }

    if (!texts || !numbers || add_links(&list, message)) {
        ro_unref(texts);
        ro_unref(numbers);
        return ro_failure();
    }

    *names = texts;
    *links = numbers;
    return RO_OK;
}
