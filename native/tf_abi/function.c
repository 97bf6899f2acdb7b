/* Functions: their attrs, and to and from a FunctionDef. */
#include "catalog.h"

typedef struct note {
    size_t bytes;
    char *value;
    char name[]; /* The value follows. */
} note;

TF_Function *tf_function_of(ro_graph *body) {
    TF_Function *function = body ? tf_alloc(1, sizeof *function) : NULL;

    if (function)
        function->body = body;
    else
        ro_release(body);
    return function;
}

void TF_DeleteFunction(TF_Function *function) {
    if (function) {
        ro_release(function->body);
        ro_release(function->definition);
        tf_clear(&function->attrs, tf_free);
    }
    tf_free(function);
}

const char *TF_FunctionName(TF_Function *function) {
    return function ? ro_function_name(function->body) : NULL;
}

/* ---- Attrs ---------------------------------------------------------------------------------- */

static ro_status add_note(TF_Function *function, const char *name, const void *value,
                          size_t bytes) {
    TF_TRY(tf_need(function, "the function"));
    TF_TRY(tf_need(name, "the name of an attr"));

    size_t name_bytes = strlen(name) + 1;
    note *added = tf_alloc(sizeof *added + name_bytes + bytes, 1);
    TF_TRY(tf_made(added));

    added->bytes = bytes;
    added->value = (char *)memcpy(added->name, name, name_bytes) + name_bytes;
    if (bytes > 0)
        memcpy(added->value, value, bytes);
    return tf_push_owned(&function->attrs, added, tf_free);
}

TF_Function *tf_function_copy(const TF_Function *function) {
    TF_Function *copy =
        tf_need(function, "the function") ? NULL : tf_function_of(ro_retain(function->body));

    if (copy && function->definition)
        copy->definition = ro_retain(function->definition);
    for (int32_t i = 0; copy && i < function->attrs.count; i++) {
        const note *attr = function->attrs.items[i];

        if (add_note(copy, attr->name, attr->value, attr->bytes)) {
            TF_DeleteFunction(copy);
            copy = NULL;
        }
    }
    return copy;
}

void TF_FunctionSetAttrValueProto(TF_Function *function, const char *attr, const void *proto,
                                  size_t bytes, TF_Status *status) {
    int64_t unused;

    if (tf_report(status, tf_read_field(proto, bytes, 0, &unused)))
        tf_report(status, add_note(function, attr, proto, bytes));
}

void TF_FunctionGetAttrValueProto(TF_Function *function, const char *attr, TF_Buffer *result,
                                  TF_Status *status) {
    /* The latest value counts. */
    for (int32_t i = function && attr ? function->attrs.count - 1 : -1; i >= 0; i--) {
        const note *found = function->attrs.items[i];

        if (strcmp(found->name, attr) == 0) {
            tf_report(status, tf_fill_buffer(result, ro_tensor_from_string(found->value,
                                                                           (int64_t)found->bytes)));
            return;
        }
    }
    tf_report(status, tf_invalid("the function has no attr named '%s'", attr ? attr : ""));
}

/* ---- FunctionDef ---------------------------------------------------------------------------- */

ro_tensor *tf_function_definition(const TF_Function *function) {
    if (tf_need(function, "the function"))
        return NULL;
    return function->definition ? ro_retain(function->definition)
                                : ro_function_export(function->body);
}

void TF_FunctionToFunctionDef(TF_Function *function, TF_Buffer *result, TF_Status *status) {
    tf_report(status, tf_fill_buffer(result, tf_function_definition(function)));
}

TF_Function *TF_FunctionImportFunctionDef(const void *proto, size_t bytes, TF_Status *status) {
    TF_Function *function = tf_function_of(ro_function_import(proto, (int64_t)bytes, NULL, 0));

    if (function && !(function->definition = ro_tensor_from_string(proto, (int64_t)bytes))) {
        TF_DeleteFunction(function);
        function = NULL;
    }
    tf_report(status, tf_as_argument(tf_made(function)));
    return function;
}
