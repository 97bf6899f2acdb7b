/* What each imported node does: its role, and the call that it makes. */
#include <stdio.h>

#include "core/memory.h"
#include "graphdef/import.h"

/* ---- Ops of TensorFlow 1 -------------------------------------------------------------------- */

/* In a pattern, a star at the end stands for any rest, and the new name's star for the old name. */
typedef struct old_op {
    const char *pattern;
    ro_role role;
    const char *new_name;
} old_op;

static const old_op old_ops[] = {
    {"Switch", ROLE_SWITCH, NULL},
    {"RefSwitch", ROLE_SWITCH, NULL},
    {"Merge", ROLE_MERGE, NULL},
    {"RefMerge", ROLE_MERGE, NULL},
    {"ControlTrigger", ROLE_TRIGGER, NULL},
    {"Enter", ROLE_ENTER, NULL},
    {"RefEnter", ROLE_ENTER, NULL},
    {"NextIteration", ROLE_NEXT, NULL},
    {"RefNextIteration", ROLE_NEXT, NULL},
    {"LoopCond", ROLE_CONDITION, NULL},
    {"Exit", ROLE_EXIT, NULL},
    {"RefExit", ROLE_EXIT, NULL},

    {"Variable", ROLE_VARIABLE, "VarHandleOp"},
    {"VariableV2", ROLE_VARIABLE, "VarHandleOp"},
    {"TemporaryVariable", ROLE_TEMPORARY, "VarHandleOp"},
    {"RefIdentity", ROLE_FORWARD, NULL},
    {"Assign", ROLE_UPDATE, "*VariableOp"},
    {"AssignAdd", ROLE_UPDATE, "*VariableOp"},
    {"AssignSub", ROLE_UPDATE, "*VariableOp"},
    {"StridedSliceAssign", ROLE_UPDATE, "Resource*"},
    {"Scatter*", ROLE_UPDATE, "Resource*"},
    {"Apply*", ROLE_UPDATE, "Resource*"},
    {"SparseApply*", ROLE_UPDATE, "Resource*"},
    {"CountUpTo", ROLE_CALL, "Resource*"},
    {"IsVariableInitialized", ROLE_CALL, "VarIsInitializedOp"},
    {"DestroyTemporaryVariable", ROLE_CALL, "ReadVariableOp"},

    /* The handles of these were references to strings. */
    {"TensorArray*", ROLE_CALL, "*V3"},
    {"Stack*", ROLE_CALL, "*V2"},
    {"Queue*", ROLE_CALL, "*V2"},
    {"FIFOQueue", ROLE_CALL, "*V2"},
    {"PaddingFIFOQueue", ROLE_CALL, "*V2"},
    {"RandomShuffleQueue", ROLE_CALL, "*V2"},
    {"HashTable", ROLE_CALL, "*V2"},
    {"Mutable*", ROLE_CALL, "*V2"},
    {"InitializeTable*", ROLE_CALL, "*V2"},
    {"LookupTable*", ROLE_CALL, "*V2"},
};

static const old_op *find_old_op(ro_bytes name) {
    for (const old_op *old = old_ops; old < old_ops + RO_COUNT(old_ops); old++) {
        int64_t length = (int64_t)strcspn(old->pattern, "*");

        if ((old->pattern[length] ? name.size >= length : name.size == length) &&
            memcmp(name.data, old->pattern, length) == 0)
            return old;
    }
    return NULL;
}

static const ro_op *find_successor(const old_op *old, ro_bytes name) {
    const char *star = strchr(old->new_name, '*');
    char text[256];
    if (!star)
        return ro_op_find(old->new_name);

    /* A new version takes the place of an old one. */
    if (star[1] == 'V' && memcmp(name.data + name.size - 2, "V2", 2) == 0)
        name.size -= 2;

    snprintf(text, sizeof text, "%.*s%.*s%s", (int)(star - old->new_name), old->new_name,
             RO_BYTES_ARGS(name), star + 1);
    return ro_op_find(text);
}

/* What an attr of an old op is called in the new one. It is empty if it no longer matters. */
static ro_bytes successor_attr(const ro_op *op, ro_bytes name) {
    if (ro_op_attr_index(op, (const char *)name.data, name.size) != RO_NO_ATTR)
        return name;
    if (ro_bytes_equal(name, "T"))
        return ro_bytes_of("dtype");

    bool is_moot = ro_bytes_equal(name, "use_locking") || ro_bytes_equal(name, "var_name") ||
                   ro_bytes_equal(name, "dtype");
    return is_moot ? ro_bytes_of("") : name;
}

/* Early versions of TensorFlow wrote an unknown shape as that of a scalar. */
static bool lacks_scalars(const ro_library *library, ro_bytes op) {
    enum { LAST_WITHOUT_SCALARS = 21 };

    return ro_bytes_equal(op, "Variable") || (ro_bytes_equal(op, "Placeholder") && library->file &&
                                              library->file->producer <= LAST_WITHOUT_SCALARS);
}

static ro_status forget_scalar_shape(ro_call *call) {
    ro_dims shape;

    RO_TRY(ro_call_get_shape(call, "shape", 0, shape.dims, &shape.rank));
    return shape.rank == 0 ? ro_call_set_shape(call, "shape", NULL, RO_UNKNOWN) : RO_OK;
}

/* ---- Attrs ---------------------------------------------------------------------------------- */

/* An attr, a dtype or a choice that our op does not know may well be one that TensorFlow's does. */
static ro_status set_attr(ro_library *library, ro_item *item, ro_bytes name, ro_message value) {
    ro_call *call = item->call;
    int32_t index = ro_op_attr_index(call->op, (const char *)name.data, name.size);
    if (index == RO_NO_ATTR)
        return ro_fail(RO_UNIMPLEMENTED, "with the attr '%.*s'", RO_BYTES_ARGS(name));

    const ro_attr_def *def = &call->op->attrs[index];
    ro_status status = ro_parse_attr(call, name, value, &library->linker);
    if (status == RO_INVALID_ARGUMENT && (def->kind == RO_ATTR_TYPE || def->choices) &&
        (def->is_list || item->is_renamed || ro_attr_of(item->def, def->name, def->kind).number))
        return ro_error_set(RO_UNIMPLEMENTED, ro_error_message());
    return status;
}

static ro_status set_attrs(ro_library *library, ro_item *item) {
    ro_message message = item->def->message;

    if (ro_bytes_equal(item->def->op, "Assign")) /* Its successor has another default. */
        RO_TRY(ro_call_set_int(item->call, "validate_shape", true));

    for (ro_field key, value; ro_next_entry(&message, NODE_ATTR, &key, &value);) {
        ro_bytes name = key.body.bytes;
        if (item->is_renamed && (name = successor_attr(item->call->op, name)).size == 0)
            continue;

        if (!ro_take_prefix(&name, "_"))
            RO_TRY(set_attr(library, item, name, value.body));
    }
    RO_TRY(message.status);
    return lacks_scalars(library, item->def->op) ? forget_scalar_shape(item->call) : RO_OK;
}

/* ---- Calls ---------------------------------------------------------------------------------- */

ro_status ro_note_lack(ro_item *item) {
    ro_bytes op = item->def->op, reason = ro_bytes_of(ro_error_message());
    ro_writer text = {0};

    reason.size = (int64_t)strcspn(ro_error_message(), "\n");
    if (reason.size > op.size && memcmp(reason.data, op.data, op.size) == 0 &&
        reason.data[op.size] == ':')
        ro_take(&reason, op.size + strlen(": "), &(ro_bytes){0});

    ro_put(&text, op.data, op.size);
    if (reason.size > 0) {
        ro_put_text(&text, " (");
        ro_put(&text, reason.data, reason.size);
        ro_put_text(&text, ")");
    }
    ro_put(&text, "", 1);

    ro_unref(item->call);
    item->call = NULL;
    item->role = ROLE_MISSING;
    item->lack = (char *)text.data;
    return text.status;
}

static ro_status make_call(ro_library *library, ro_item *item) {
    ro_bytes written = item->def->op;
    const ro_op *op = ro_op_named(written);

    if (!op && ro_error_code() != RO_NOT_FOUND)
        return ro_failure();
    if (!op && ro_library_has(library, written)) {
        item->call = ro_call_of_function(library->linker.find(&library->linker, written));
        return item->call ? set_attrs(library, item) : ro_failure();
    }

    const old_op *old = op ? NULL : find_old_op(written);
    if (old) {
        item->role = old->role;
        if (!old->new_name)
            return RO_OK;
        op = find_successor(old, written);
        item->is_renamed = op != NULL;
    }

    if (!op)
        return ro_error_code() == RO_NOT_FOUND ? ro_error_set(RO_UNIMPLEMENTED, "") : ro_failure();
    return (item->call = ro_call_of(op)) ? set_attrs(library, item) : ro_failure();
}

ro_status ro_choose_call(ro_library *library, ro_item *item) {
    ro_status status = make_call(library, item);
    return status == RO_UNIMPLEMENTED ? ro_note_lack(item) : status;
}
