/* The ops that exist: listing them, loading plugins, and declaring more. */
#include "graph.h"

enum { OP_OF_LIST = 1, SIGNATURE_OF_FUNCTION = 1 };

static ro_status list_ops(TF_Buffer *list, const ro_op *const *ops, int32_t count) {
    TF_TRY(tf_made(list));

    for (int32_t i = 0; i < count; i++)
        TF_TRY(tf_append_message(list, OP_OF_LIST, ro_op_export(ops ? ops[i] : ro_op_at(i))));
    return RO_OK;
}

TF_Buffer *TF_GetAllOpList(void) {
    TF_Buffer *list = TF_NewBuffer();

    if (list_ops(list, NULL, ro_op_count()) == RO_OK)
        return list;
    TF_DeleteBuffer(list);
    return NULL;
}

static ro_tensor *find_op_def(TF_Graph *graph, const char *name) {
    if (tf_need(graph, "the graph") || tf_need(name, "the name of an op"))
        return NULL;

    const ro_op *op = ro_op_find(name);
    if (op)
        return ro_op_export(op);

    ro_graph *function = tf_catalog_find(&graph->catalog, name, strlen(name));
    ro_tensor *message = function ? ro_function_export(function) : NULL;
    ro_release(function);
    return tf_cut_field(message, SIGNATURE_OF_FUNCTION, 0);
}

void TF_GraphGetOpDef(TF_Graph *graph, const char *name, TF_Buffer *result, TF_Status *status) {
    tf_report(status, tf_fill_buffer(result, find_op_def(graph, name)));
}

/* ---- Plugins, which are those of rawops_plugin.h -------------------------------------------- */

struct TF_Library {
    TF_Buffer ops;
};

static ro_status load(TF_Library *library, const char *path) {
    TF_TRY(tf_made(library));

    int32_t count = ro_load_op_library(path, NULL, 0);
    const ro_op **ops = count < 0 ? NULL : tf_alloc(count, sizeof(ro_op *));
    TF_TRY(tf_made(ops));

    ro_status code = ro_load_op_library(path, ops, count) < 0 ? tf_failure()
                                                              : list_ops(&library->ops, ops, count);
    tf_free(ops);
    return code;
}

TF_Library *TF_LoadLibrary(const char *path, TF_Status *status) {
    TF_Library *library = tf_alloc(1, sizeof *library);

    if (tf_report(status, load(library, path)))
        return library;
    TF_DeleteLibraryHandle(library);
    return NULL;
}

TF_Buffer TF_GetOpList(TF_Library *library) {
    return library ? (TF_Buffer){library->ops.data, library->ops.length, NULL} : (TF_Buffer){0};
}

void TF_DeleteLibraryHandle(TF_Library *library) {
    if (library)
        tf_empty_buffer(&library->ops);
    tf_free(library);
}

/* ---- Declaring an op, which then has no kernel ---------------------------------------------- */

struct TF_OpDefinitionBuilder {
    char *name;
    char *parts[3]; /* By RO_INPUTS, RO_OUTPUTS and RO_ATTRS. */
    TF_Status failure;
};

TF_OpDefinitionBuilder *TF_NewOpDefinitionBuilder(const char *name) {
    TF_OpDefinitionBuilder *builder = tf_alloc(1, sizeof *builder);

    if (builder)
        tf_defer(&builder->failure, tf_replace_text(&builder->name, name));
    return builder;
}

void TF_DeleteOpDefinitionBuilder(TF_OpDefinitionBuilder *builder) {
    if (builder) {
        for (int part = RO_INPUTS; part <= RO_ATTRS; part++)
            tf_free(builder->parts[part]);
        tf_free(builder->name);
        tf_free(builder->failure.message);
    }
    tf_free(builder);
}

static void add_entry(TF_OpDefinitionBuilder *builder, int32_t part, const char *entry) {
    if (!builder)
        return;

    char *old = builder->parts[part];
    builder->parts[part] = tf_need(entry, "a spec") ? NULL : tf_join(old ? old : "", "; ", entry);
    tf_defer(&builder->failure, tf_made(builder->parts[part]));
    tf_free(old);
}

void TF_OpDefinitionBuilderAddInput(TF_OpDefinitionBuilder *builder, const char *spec) {
    add_entry(builder, RO_INPUTS, spec);
}

void TF_OpDefinitionBuilderAddOutput(TF_OpDefinitionBuilder *builder, const char *spec) {
    add_entry(builder, RO_OUTPUTS, spec);
}

void TF_OpDefinitionBuilderAddAttr(TF_OpDefinitionBuilder *builder, const char *spec) {
    add_entry(builder, RO_ATTRS, spec);
}

/* It takes the builder over. */
void TF_RegisterOpDefinition(TF_OpDefinitionBuilder *builder, TF_Status *status) {
    if (tf_report(status, builder ? tf_raise(&builder->failure) : tf_need(NULL, "the builder")) &&
        builder)
        tf_report(status, ro_op_declare(builder->name, builder->parts[RO_INPUTS],
                                        builder->parts[RO_OUTPUTS], builder->parts[RO_ATTRS]));
    TF_DeleteOpDefinitionBuilder(builder);
}

/* These are hints for optimizers. Without them, a declared op's outputs have unknown shapes. */
void TF_OpDefinitionBuilderSetIsAggregate(TF_OpDefinitionBuilder *builder, bool is_aggregate) {
    (void)builder;
    (void)is_aggregate;
}

void TF_OpDefinitionBuilderSetIsCommutative(TF_OpDefinitionBuilder *builder, bool is_commutative) {
    (void)builder;
    (void)is_commutative;
}

void TF_OpDefinitionBuilderSetShapeInferenceFunction(
    TF_OpDefinitionBuilder *builder,
    void (*function)(TF_ShapeInferenceContext *context, TF_Status *status)) {
    (void)builder;
    (void)function;
}

/* Bindings pass this one as the function above. */
void TF_ShapeInferenceContextSetUnknownShape(TF_ShapeInferenceContext *context, TF_Status *status) {
    (void)context;
    tf_report(status, RO_OK);
}
