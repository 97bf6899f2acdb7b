/* Importing functions, and the calls of nodes. It recurses over functions, within the limit. */
#include "core/memory.h"
#include "graphdef/import.h"

typedef struct ro_built {
    ro_graph *function;
    bool is_started;
} ro_built;

/* ---- Calls ---------------------------------------------------------------------------------- */

static const ro_op *find_op(ro_bytes name) {
    char text[256];

    if (name.size >= (int64_t)sizeof text || memchr(name.data, 0, name.size))
        return NULL;
    memcpy(text, name.data, name.size);
    text[name.size] = '\0';
    return ro_op_find(text);
}

static const ro_function_def *find_def(const ro_library *library, ro_bytes name) {
    const ro_graph_def *file = library->file;
    return file ? ro_table_get(&file->functions_by_name, name.data, name.size) : NULL;
}

static ro_status call_by_name(ro_library *library, ro_bytes name, ro_call **call) {
    ro_graph *function = library->linker.find(&library->linker, name);

    if (!function || !(*call = ro_call_new(function->is_stateful ? "StatefulPartitionedCall"
                                                                 : "PartitionedCall")))
        return ro_failure();

    RO_TRY(ro_call_set_function(*call, "f", function));
    RO_TRY(ro_call_set_list(*call, "Tout"));
    for (int32_t i = 0; i < function->results.count; i++)
        RO_TRY(ro_call_set_int(*call, "Tout", function->results.items[i]->dtype));
    return RO_OK;
}

/* Early versions of TensorFlow wrote a placeholder's unknown shape as that of a scalar. */
static ro_status update_placeholder(const ro_library *library, ro_call *call) {
    enum { LAST_WITHOUT_SCALARS = 21 };
    ro_dims shape;

    if (!library->file || library->file->producer > LAST_WITHOUT_SCALARS)
        return RO_OK;
    RO_TRY(ro_call_get_shape(call, "shape", 0, shape.dims, &shape.rank));
    return shape.rank == 0 ? ro_call_set_shape(call, "shape", NULL, RO_UNKNOWN) : RO_OK;
}

ro_status ro_library_call(ro_library *library, const ro_node_def *node, ro_call **call) {
    const ro_op *op = find_op(node->op);
    ro_message message = node->message;

    if (!op)
        RO_TRY(call_by_name(library, node->op, call));
    else if (!(*call = ro_call_of(op)))
        return ro_failure();

    for (ro_field key, value; ro_next_entry(&message, NODE_ATTR, &key, &value);) {
        if (!ro_take_prefix(&key.body.bytes, "_"))
            RO_TRY(ro_parse_attr(*call, key.body.bytes, value.body, &library->linker));
    }
    RO_TRY(message.status);
    return ro_bytes_equal(node->op, "Placeholder") ? update_placeholder(library, *call) : RO_OK;
}

int32_t ro_library_output(const ro_library *library, ro_bytes function, ro_bytes output) {
    const ro_function_def *def = find_def(library, function);
    return def ? ro_node_defs_find(&def->outputs, output) : -1;
}

/* ---- Ops that we lack ----------------------------------------------------------------------- */

static ro_status note_missing(const ro_library *library, const ro_node_defs *nodes, ro_table *seen,
                              ro_writer *list) {
    for (int32_t i = 0; i < nodes->count; i++) {
        ro_bytes op = nodes->items[i].op;
        if (ro_table_get(seen, op.data, op.size) || find_op(op) || find_def(library, op))
            continue;

        ro_put_text(list, seen->count ? ", " : "");
        ro_put(list, op.data, op.size);
        RO_TRY(ro_table_put(seen, op.data, op.size, list));
    }
    return list->status;
}

static bool has_any(const ro_table *seen, const char *const *names) {
    while (*names && !ro_table_get(seen, *names, strlen(*names)))
        names++;
    return *names;
}

static void refuse_ops(const ro_table *seen, ro_bytes list) {
    ro_error_format(RO_NOT_FOUND, "the graph has ops that are not supported: %.*s", (int)list.size,
                    (const char *)list.data);

    if (has_any(seen, (const char *const[]){"Switch", "Merge", "Enter", NULL}))
        ro_error_append(". Switch, Merge and their kin are the control flow of TensorFlow 1: build "
                        "the graph after enable_control_flow_v2()");
    if (has_any(seen, (const char *const[]){"Variable", "VariableV2", NULL}))
        ro_error_append(". Its variables are the references of TensorFlow 1: build the graph after "
                        "enable_resource_variables()");
}

/* Looking for an op records a failure, so the first message waits in a copy. */
ro_status ro_library_blame_ops(const ro_library *library) {
    const ro_graph_def *file = library->file;
    ro_status code = ro_failure();
    char *message = ro_copy_text(ro_error_message(), strlen(ro_error_message()));
    ro_writer list = {0};
    ro_table seen = {0};

    ro_status status = message ? note_missing(library, &file->nodes, &seen, &list) : ro_failure();
    for (int32_t i = 0; status == RO_OK && i < file->num_functions; i++)
        status = note_missing(library, &file->functions[i].nodes, &seen, &list);

    if (status == RO_OK && seen.count > 0 && code != RO_RESOURCE_EXHAUSTED)
        refuse_ops(&seen, ro_written(&list));
    else if (status == RO_OK)
        ro_error_set(code, message);

    ro_free(message);
    ro_free(list.data);
    ro_table_clear(&seen);
    return ro_failure();
}

/* ---- Functions ------------------------------------------------------------------------------ */

static ro_status arg_dtype(ro_message arg, ro_dtype *dtype) {
    ro_field type;

    RO_TRY(ro_last_field(arg, ARG_TYPE, &type));
    if (!type.value)
        return ro_fail(RO_UNIMPLEMENTED, "functions that take attrs are not supported");
    if (!ro_dtype_in((int64_t)type.value, RO_ALL_DTYPES))
        return ro_fail(RO_UNIMPLEMENTED, "an argument of dtype %s is not supported",
                       ro_data_type_name(type.value));

    *dtype = (ro_dtype)type.value;
    return RO_OK;
}

static ro_status add_parameters(ro_importer *self, ro_message function) {
    int32_t count = self->defs->num_parameters;

    for (int32_t i = 0; i < count; i++) {
        const ro_node_def *arg = &self->defs->items[i];
        ro_dtype dtype;
        RO_TRY(arg_dtype(arg->message, &dtype));

        char *name = ro_copy_text((const char *)arg->name.data, arg->name.size);
        ro_tensor *parameter =
            name ? ro_function_add_parameter(self->graph, name, dtype, NULL, RO_UNKNOWN) : NULL;
        ro_free(name);
        if (!parameter)
            return ro_failure();
        self->nodes[i] = ro_edge_of(parameter)->node;
    }

    for (ro_field key, attrs; ro_next_entry(&function, FUNCTION_ARG_ATTRS, &key, &attrs);) {
        if (key.value < (uint64_t)count)
            RO_TRY(ro_take_hints(attrs.body, ARG_ATTRS_ATTR, self->nodes[key.value]));
    }
    return function.status;
}

static ro_status add_results(ro_importer *self, const ro_function_def *def, ro_table *by_name) {
    ro_message function = def->message;
    void *tensor;

    for (ro_field key, value; ro_next_entry(&function, FUNCTION_RESULT, &key, &value);) {
        RO_TRY(ro_importer_find(self, value.body.bytes, &tensor));
        RO_TRY(ro_expect_any_tensor(tensor, "a result"));
        RO_TRY(ro_table_put(by_name, key.body.bytes.data, key.body.bytes.size, tensor));
    }
    RO_TRY(function.status);

    for (int32_t i = 0; i < def->outputs.count; i++) {
        ro_bytes name = def->outputs.items[i].name;

        if (!(tensor = ro_table_get(by_name, name.data, name.size)))
            return ro_invalid("the result '%.*s' has no value", RO_BYTES_ARGS(name));
        RO_TRY(ro_tensors_push(&self->graph->results, tensor));
    }
    return RO_OK;
}

static ro_status add_targets(ro_importer *self, ro_message function) {
    for (ro_field key, name; ro_next_entry(&function, FUNCTION_TARGET, &key, &name);) {
        int32_t index = ro_node_defs_find(self->defs, name.body.bytes);
        if (index < 0)
            return ro_invalid("there is no node named '%.*s'", RO_BYTES_ARGS(name.body.bytes));
        RO_TRY(ro_nodes_push(&self->graph->targets, self->nodes[index]));
    }
    return function.status;
}

/* Nobody else has the function yet, so it needs no lock. */
static ro_status fill_function(ro_importer *self, const ro_function_def *def, ro_table *results) {
    RO_TRY(ro_importer_open(self));
    RO_TRY(add_parameters(self, def->message));
    RO_TRY(ro_importer_add_nodes(self));
    RO_TRY(add_results(self, def, results));
    RO_TRY(add_targets(self, def->message));
    return ro_function_finish(self->graph);
}

static ro_graph *build_function(ro_library *library, const ro_function_def *def) {
    char *name = ro_copy_text((const char *)def->name.data, def->name.size);
    ro_importer importer = {.library = library, .defs = &def->nodes};
    ro_table results = {0};

    ro_graph *function = importer.graph = name ? ro_function_new(NULL, name, false) : NULL;
    if (function && fill_function(&importer, def, &results)) {
        ro_error_append("\n  in the function '%s'", name);
        ro_unref(function);
        function = NULL;
    }

    ro_importer_close(&importer);
    ro_table_clear(&results);
    ro_free(name);
    return function;
}

static ro_status build_once(ro_library *library, const ro_function_def *def, ro_built *built) {
    if (built->function)
        return RO_OK;
    if (built->is_started)
        return ro_invalid("the function '%.*s' calls itself, and recursion is not supported",
                          RO_BYTES_ARGS(def->name));
    if (library->depth >= RO_MAX_NESTING)
        return ro_invalid("functions, branches and loops nest at most %d deep", RO_MAX_NESTING);

    built->is_started = true;
    library->depth++;
    built->function = build_function(library, def);
    library->depth--;
    return built->function ? RO_OK : ro_failure();
}

static ro_graph *find_function(ro_linker *linker, ro_bytes name) {
    ro_library *library = (ro_library *)linker;
    const ro_function_def *def = find_def(library, name);

    if (def) {
        ro_built *built = &library->built[def - library->file->functions];
        return build_once(library, def, built) ? NULL : built->function;
    }

    for (int32_t i = 0; i < library->num_given; i++) {
        if (ro_bytes_equal(name, library->given[i]->name))
            return library->given[i];
    }
    ro_error_format(RO_NOT_FOUND, "there is no op or function named '%.*s'", RO_BYTES_ARGS(name));
    return NULL;
}

ro_status ro_library_open(ro_library *library, const ro_graph_def *file) {
    *library = (ro_library){.linker = {find_function}, .file = file};
    library->built = ro_calloc(file->num_functions, sizeof(ro_built));
    return library->built ? RO_OK : ro_failure();
}

void ro_library_close(ro_library *library) {
    for (int32_t i = 0; library->built && i < library->file->num_functions; i++)
        ro_unref(library->built[i].function);
    ro_free(library->built);
}

/* ---- Messages on their own ------------------------------------------------------------------ */

static ro_status lend_functions(ro_library *library, ro_graph *const *functions, int32_t count) {
    if (count < 0 || (!functions && count > 0))
        return ro_invalid("functions must be an array of num_functions functions");
    for (int32_t i = 0; i < count; i++)
        RO_TRY(ro_expect_function(functions[i]));

    *library = (ro_library){.linker = {find_function}, .given = functions, .num_given = count};
    return RO_OK;
}

ro_graph *ro_function_import(const void *data, int64_t bytes, ro_graph *const *functions,
                             int32_t num_functions) {
    ro_function_def def;
    ro_library library;
    ro_message message;

    if (ro_message_from(data, bytes, &message) ||
        lend_functions(&library, functions, num_functions))
        return NULL;

    ro_graph *function =
        ro_parse_function_def(message, &def) ? NULL : build_function(&library, &def);
    ro_function_def_clear(&def);
    return function;
}

ro_status ro_call_import_attr(ro_call *call, const char *attr, const void *data, int64_t bytes,
                              ro_graph *const *functions, int32_t num_functions) {
    ro_library library;
    ro_message message;

    RO_TRY(ro_expect(call, &ro_call_class, "call"));
    RO_TRY(ro_message_from(data, bytes, &message));
    RO_TRY(lend_functions(&library, functions, num_functions));
    return ro_parse_attr(call, ro_bytes_of(attr ? attr : "(NULL)"), message, &library.linker);
}
