/*
 * The node that stands for an op that we lack. A GraphDef does not say how many outputs a node has,
 * or of which dtypes. Those that are used are known from their users, and the others are guessed
 * from the usual attrs, so that their names exist and fetching them tells what is missing.
 */
#include <stdio.h>

#include "core/memory.h"
#include "graphdef/import.h"

enum { MOST_OUTPUTS = 4096 };

typedef struct output {
    ro_reference name; /* In a function. */
    ro_dtype dtype;
} output;

typedef struct outputs {
    output *items;
    int32_t count, capacity;
} outputs;

/* A variant serves for a dtype that we lack. */
static ro_dtype usable(uint64_t dtype) {
    return dtype == RO_NO_DTYPE || ro_dtype_in((int64_t)dtype, RO_ALL_DTYPES) ? (ro_dtype)dtype
                                                                              : RO_VARIANT;
}

static ro_status grow_to(outputs *list, int32_t count) {
    RO_TRY(ro_reserve(&list->items, &list->capacity, count, sizeof(output)));

    while (list->count < count)
        list->items[list->count++] = (output){.name.output = ro_bytes_of("")};
    return RO_OK;
}

/* ---- What the users tell -------------------------------------------------------------------- */

static bool has_value(const ro_call *call, int32_t attr) {
    return attr == RO_NO_ATTR || call->valued >> attr & 1;
}

static ro_dtype dtype_of_input(const ro_call *call, int64_t input) {
    const ro_op *op = call->op;

    for (const ro_arg_def *arg = op->inputs; arg < op->inputs + op->num_inputs; arg++) {
        if (!has_value(call, arg->type_attr) || !has_value(call, arg->count_attr))
            break;

        int32_t length = ro_arg_length(op, call->attrs, arg);
        if (input < length)
            return ro_arg_dtype(op, call->attrs, arg, (int32_t)input);
        input -= ro_max(length, 0);
    }
    return RO_NO_DTYPE;
}

static ro_dtype expected_by(const ro_link *use) {
    const ro_item *user = use->user;

    if (!user || user->role == ROLE_MISSING)
        return use->dtype;
    if (user->call)
        return dtype_of_input(user->call, use - user->inputs);
    if (user->role == ROLE_CONDITION || (user->role == ROLE_SWITCH && use != user->inputs))
        return RO_BOOL;
    return usable(ro_attr_of(user->def, "T", RO_ATTR_TYPE).value);
}

/* A function names outputs by a signature that we do not have, so each name gets the next place. */
static int32_t place_for(const outputs *list, ro_reference name) {
    int32_t place = 0;

    if (name.output.size == 0)
        return name.index;
    while (place < list->count && (list->items[place].name.index != name.index ||
                                   ro_bytes_compare(list->items[place].name.output, name.output)))
        place++;
    return place;
}

static ro_status note_uses(ro_item *item, outputs *list) {
    for (ro_link *use = item->uses; use; use = use->next_use) {
        if (use->name.index == RO_CONTROL_INPUT)
            continue;
        if ((use->place = place_for(list, use->name)) >= MOST_OUTPUTS)
            return ro_invalid("an op that is not supported may have at most %d outputs",
                              MOST_OUTPUTS);

        RO_TRY(grow_to(list, use->place + 1));
        output *used = &list->items[use->place];
        ro_dtype dtype = expected_by(use);

        used->name = use->name;
        used->dtype = used->dtype ? used->dtype : dtype;
        if (use->user && (use->user->is_renamed || (dtype == RO_VARIANT && !use->user->call)))
            item->is_intact = false;
    }
    return RO_OK;
}

/* ---- What the attrs suggest ----------------------------------------------------------------- */

static ro_status guess_list(const ro_node_def *def, outputs *list) {
    static const char *const names[] = {"Tout", "output_types", "component_types", "dtypes"};

    for (int32_t i = 0, place = 0; i < RO_COUNT(names) && place == 0; i++) {
        ro_message items = ro_list_attr_of(def, names[i]);
        uint64_t dtype;

        for (ro_field field; ro_next_field(&items, &field);) {
            for (; place < MOST_OUTPUTS && ro_next_number(&items, &field, RO_WIRE_VARINT, &dtype);
                 place++) {
                RO_TRY(grow_to(list, place + 1));
                if (!list->items[place].dtype)
                    list->items[place].dtype = usable(dtype);
            }
        }
    }
    return RO_OK;
}

/* The ops that have none of these attrs mostly give strings, as do the summaries. */
static ro_dtype guess_dtype(const ro_node_def *def) {
    static const char *const names[] = {"out_type", "output_type", "Tout", "DstT", "dtype", "T"};
    ro_bytes end = def->op;

    ro_take(&end, ro_max(end.size - (int64_t)strlen("Summary"), 0), &(ro_bytes){0});
    for (int32_t i = 0; i < RO_COUNT(names) && !ro_bytes_equal(end, "Summary"); i++) {
        uint64_t dtype = ro_attr_of(def, names[i], RO_ATTR_TYPE).value;
        if (dtype)
            return usable(dtype);
    }
    return RO_STRING;
}

static ro_status guess_the_rest(const ro_importer *self, outputs *list) {
    const ro_node_def *def = self->item->def;
    ro_message shapes = ro_list_attr_of(def, "_output_shapes");
    int32_t count = 0;

    for (ro_field field; self->is_fetchable && ro_next_field(&shapes, &field);)
        count += count < MOST_OUTPUTS;
    RO_TRY(self->is_fetchable ? guess_list(def, list) : RO_OK);
    RO_TRY(grow_to(list, (int32_t)ro_max(count, 1)));

    ro_dtype dtype = guess_dtype(def);
    for (int32_t i = 0; i < list->count; i++)
        list->items[i].dtype = list->items[i].dtype ? list->items[i].dtype : dtype;
    return RO_OK;
}

/* ---- The node ------------------------------------------------------------------------------- */

/* Whether TensorFlow would find that the node's inputs still have the dtypes that they had. */
static bool has_intact_inputs(const ro_item *item, ro_tensor *const *inputs) {
    for (int32_t i = 0; i < item->num_data; i++) {
        const ro_item *source = item->inputs[i].source;

        if (source->lack ? !source->is_intact
                         : source->is_reference || inputs[i]->dtype == RO_VARIANT ||
                               (source->is_renamed && inputs[i]->dtype == RO_RESOURCE))
            return false;
    }
    return true;
}

static ro_status keep_original(const ro_importer *self, ro_call *call, const outputs *list) {
    ro_bytes message = self->item->def->message.bytes;
    RO_TRY(ro_call_set_string(call, "node_def", (const char *)message.data, message.size));

    for (int32_t i = 0; !self->is_fetchable && i < list->count; i++) {
        ro_reference name = list->items[i].name;
        char text[256];

        snprintf(text, sizeof text, "%.*s:%d", RO_BYTES_ARGS(name.output), name.index);
        RO_TRY(ro_call_set_string(call, "output_names", text, (int64_t)strlen(text)));
    }
    return RO_OK;
}

static ro_status fill_call(ro_importer *self, ro_call *call, const char *lack, outputs *list) {
    RO_TRY(note_uses(self->item, list));
    RO_TRY(guess_the_rest(self, list));

    for (int32_t i = 0; i < list->count; i++)
        RO_TRY(ro_call_set_int(call, "Tout", list->items[i].dtype));
    RO_TRY(ro_call_set_string(call, "what", lack, (int64_t)strlen(lack)));
    return self->item->is_intact ? keep_original(self, call, list) : RO_OK;
}

void ro_build_missing(ro_importer *self, const char *lack, ro_tensor *const *inputs, int32_t count,
                      ro_node *const *controls) {
    ro_item *item = self->item;
    ro_call *call = ro_builder_hold(&self->builder, ro_call_new("MissingOp"));
    outputs list = {0};

    item->is_intact = !item->is_spent && !item->is_renamed && !item->guard && !item->loop &&
                      !ro_has_function_attr(item->def) && has_intact_inputs(item, inputs);
    if (call)
        ro_emit_check(&self->g, fill_call(self, call, lack, &list));
    ro_free(list.items);

    item->node = ro_add_call(self, call, inputs, count, controls);
}
