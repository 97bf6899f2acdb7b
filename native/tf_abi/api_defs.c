/*
 * ApiDefs, from which bindings generate a function for each op. One is made from the op's OpDef,
 * followed by what was put for it: of a field that comes twice in a message, the last one counts.
 */
#include "api_text.h"

enum { OP_OF_LIST = 1, OP_INPUT = 2, OP_OUTPUT = 3, OP_ATTR = 4, OP_SUMMARY = 5 };
enum { ATTR_DEFAULT = 3, DELIMITED = 2, VISIBLE = 1 };

struct TF_ApiDefMap {
    TF_Buffer ops, changes; /* An OpList and ApiDefs. */
};

/* Borrowed bytes. */
typedef struct span {
    const uint8_t *data;
    size_t length;
} span;

typedef struct field {
    int32_t number;
    span whole, body;
} field;

static span span_of(TF_Buffer buffer) {
    return (span){buffer.data, buffer.length};
}

static bool next_field(span *rest, field *found) {
    uint64_t tag, size;
    size_t head = tf_read_varint(rest->data, rest->length, &tag);
    if (head == 0)
        return false;

    /* These messages hold only varints and what has a length. */
    size_t more = tf_read_varint(rest->data + head, rest->length - head, &size);
    size = (tag & 7) == DELIMITED ? size : 0;
    head += more;
    if (more == 0 || size > rest->length - head)
        return false;

    *found = (field){(int32_t)(tag >> 3), {rest->data, head + size}, {rest->data + head, size}};
    *rest = (span){rest->data + head + size, rest->length - head - size};
    return true;
}

static bool next_of(span *rest, int32_t number, span *body) {
    for (field found; next_field(rest, &found);) {
        if (found.number == number) {
            *body = found.body;
            return true;
        }
    }
    return false;
}

static span first_of(span message, int32_t number) {
    span body = {0};
    next_of(&message, number, &body);
    return body;
}

/* The next message of this number whose own first field is `name`. */
static bool next_named(span *rest, int32_t number, span name, span *message) {
    while (next_of(rest, number, message)) {
        span its = first_of(*message, TF_API_NAME);
        if (its.data && its.length == name.length && memcmp(its.data, name.data, its.length) == 0)
            return true;
    }
    return false;
}

static ro_status put(TF_Buffer *message, int32_t number, span body) {
    return tf_append_field(message, number, body.data, body.length);
}

/* ---- Making one ----------------------------------------------------------------------------- */

static ro_status describe_part(TF_Buffer *part, int32_t number, span def, span changes) {
    span name = first_of(def, TF_API_NAME), change;

    TF_TRY(put(part, TF_API_NAME, name));
    TF_TRY(put(part, TF_API_RENAME_TO, name));
    if (number == TF_API_ATTR && next_of(&def, ATTR_DEFAULT, &change))
        TF_TRY(put(part, ATTR_DEFAULT, change));

    while (name.data && next_named(&changes, number, name, &change))
        TF_TRY(tf_append(part, change.data, change.length));
    return RO_OK;
}

static ro_status put_parts(TF_Buffer *api, int32_t number, span op, int32_t in_op, span changes) {
    for (span def; next_of(&op, in_op, &def);) {
        TF_Buffer part = {0};
        ro_status code = describe_part(&part, number, def, changes);

        if (code == RO_OK)
            code = put(api, number, span_of(part));
        tf_empty_buffer(&part);
        TF_TRY(code);
    }
    return RO_OK;
}

/* Generators leave out an op that has no summary. */
static ro_status put_summary(TF_Buffer *api, span op, span name) {
    span given = first_of(op, OP_SUMMARY);
    if (given.data)
        return put(api, TF_API_SUMMARY, given);

    char *text = tf_copy_text((const char *)name.data, name.length);
    TF_TRY(tf_made(text));

    const ro_op *ours = ro_op_find(text);
    const char *summary = ours ? ro_op_summary(ours) : "";
    tf_free(text);
    return tf_append_field(api, TF_API_SUMMARY, summary, strlen(summary));
}

static ro_status put_defaults(TF_Buffer *api, span op, span name, span changes) {
    TF_TRY(put(api, TF_API_NAME, name));
    TF_TRY(tf_append(api, (const uint8_t[]){TF_API_VISIBILITY << 3, VISIBLE}, 2));
    TF_TRY(put_summary(api, op, name));

    if (!first_of(changes, TF_API_ARG_ORDER).data) {
        for (span input; next_of(&op, OP_INPUT, &input);)
            TF_TRY(put(api, TF_API_ARG_ORDER, first_of(input, TF_API_NAME)));
    }
    if (first_of(changes, TF_API_ENDPOINT).data)
        return RO_OK;

    TF_Buffer endpoint = {0};
    ro_status code = put(&endpoint, TF_API_NAME, name);
    if (code == RO_OK)
        code = put(api, TF_API_ENDPOINT, span_of(endpoint));
    tf_empty_buffer(&endpoint);
    return code;
}

static bool is_list(int32_t number) {
    return number == TF_API_ENDPOINT || number == TF_API_ARG_ORDER;
}

/* Joins all that was put for an op. A list of endpoints or an order replaces any earlier one. */
static ro_status gather(span all, span name, TF_Buffer *changes) {
    for (span change; next_named(&all, TF_API_OP, name, &change);) {
        for (field found; next_field(&change, &found);) {
            bool is_replaced = false;
            for (span rest = all, later;
                 is_list(found.number) && next_named(&rest, TF_API_OP, name, &later);)
                is_replaced |= first_of(later, found.number).data != NULL;

            if (!is_replaced)
                TF_TRY(tf_append(changes, found.whole.data, found.whole.length));
        }
    }
    return RO_OK;
}

static ro_status describe(const TF_ApiDefMap *map, span name, TF_Buffer *room, TF_Buffer *api) {
    span ops = span_of(map->ops), op;
    if (!next_named(&ops, OP_OF_LIST, name, &op))
        return tf_fail(RO_NOT_FOUND, "the list has no op '%.*s'", (int)name.length,
                       (const char *)name.data);

    TF_TRY(gather(span_of(map->changes), name, room));
    span changes = span_of(*room);

    TF_TRY(put_defaults(api, op, name, changes));
    TF_TRY(put_parts(api, TF_API_INPUT, op, OP_INPUT, changes));
    TF_TRY(put_parts(api, TF_API_OUTPUT, op, OP_OUTPUT, changes));
    TF_TRY(put_parts(api, TF_API_ATTR, op, OP_ATTR, changes));

    for (field found; next_field(&changes, &found);) {
        if (found.number < TF_API_INPUT || found.number > TF_API_ATTR)
            TF_TRY(tf_append(api, found.whole.data, found.whole.length));
    }
    return RO_OK;
}

/* ---- The map -------------------------------------------------------------------------------- */

static ro_status copy_ops(TF_ApiDefMap *map, const TF_Buffer *op_list) {
    TF_TRY(tf_made(map));
    TF_TRY(tf_need(op_list, "the list of ops"));
    TF_TRY(tf_read_field(op_list->data, op_list->length, OP_OF_LIST, &(int64_t){0}));
    return tf_append(&map->ops, op_list->data, op_list->length);
}

TF_ApiDefMap *TF_NewApiDefMap(TF_Buffer *op_list, TF_Status *status) {
    TF_ApiDefMap *map = tf_alloc(1, sizeof *map);

    if (tf_report(status, copy_ops(map, op_list)))
        return map;
    TF_DeleteApiDefMap(map);
    return NULL;
}

void TF_DeleteApiDefMap(TF_ApiDefMap *map) {
    if (map) {
        tf_empty_buffer(&map->ops);
        tf_empty_buffer(&map->changes);
    }
    tf_free(map);
}

static ro_status add_changes(TF_ApiDefMap *map, const char *text, size_t length) {
    TF_TRY(tf_need(map, "the map"));
    TF_TRY(tf_need_array(text, (int64_t)length, "the text"));

    char *copy = tf_copy_text(text, length);
    TF_TRY(tf_made(copy));

    size_t before = map->changes.length;
    ro_status code = tf_encode_api_defs(copy, &map->changes);
    if (code != RO_OK)
        map->changes.length = before;
    tf_free(copy);
    return code;
}

void TF_ApiDefMapPut(TF_ApiDefMap *map, const char *text, size_t length, TF_Status *status) {
    tf_report(status, add_changes(map, text, length));
}

TF_Buffer *TF_ApiDefMapGet(TF_ApiDefMap *map, const char *name, size_t length, TF_Status *status) {
    TF_Buffer *api = tf_need(map, "the map") || tf_need(name, "the name") ? NULL : TF_NewBuffer();
    TF_Buffer room = {0};
    ro_status code =
        api ? describe(map, (span){(const uint8_t *)name, length}, &room, api) : tf_failure();

    tf_empty_buffer(&room);
    if (tf_report(status, code))
        return api;
    TF_DeleteBuffer(api);
    return NULL;
}
