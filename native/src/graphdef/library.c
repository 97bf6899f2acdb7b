/* Importing functions. It recurses over them, within the limit. */
#include "core/memory.h"
#include "graphdef/import.h"

typedef struct ro_built {
    ro_graph *function;
    bool is_started;
    char *lack; /* Why it is not supported, if it is not. */
} ro_built;

/* ---- Calls ---------------------------------------------------------------------------------- */

static const ro_function_def *find_def(const ro_library *library, ro_bytes name) {
    const ro_graph_def *file = library->file;
    return file ? ro_table_get(&file->functions_by_name, name.data, name.size) : NULL;
}

static ro_graph *find_given(const ro_library *library, ro_bytes name) {
    for (int32_t i = 0; i < library->num_given; i++) {
        if (ro_bytes_equal(name, library->given[i]->name))
            return library->given[i];
    }
    return NULL;
}

bool ro_library_has(const ro_library *library, ro_bytes name) {
    return find_def(library, name) || find_given(library, name);
}

int32_t ro_library_output(const ro_library *library, ro_bytes function, ro_bytes output) {
    const ro_function_def *def = find_def(library, function);
    return def ? ro_node_defs_find(&def->outputs, output) : -1;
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
        self->items[i].node = ro_edge_of(parameter)->node;
    }

    for (ro_field key, attrs; ro_next_entry(&function, FUNCTION_ARG_ATTRS, &key, &attrs);) {
        if (key.value < (uint64_t)count)
            RO_TRY(ro_take_hints(attrs.body, ARG_ATTRS_ATTR, self->items[key.value].node));
    }
    return function.status;
}

/* Each result is a use of some node, so it may tell the dtype of a missing op's output. */
static ro_status link_results(ro_importer *self, const ro_function_def *def, ro_link *results) {
    ro_message function = def->message;

    for (ro_field key, value; ro_next_entry(&function, FUNCTION_RESULT, &key, &value);) {
        int32_t place = ro_node_defs_find(&def->outputs, key.body.bytes);
        if (place < 0 || results[place].source)
            continue;

        RO_TRY(arg_dtype(def->outputs.items[place].message, &results[place].dtype));
        RO_TRY(ro_link_to(self, &results[place], value.body.bytes));
    }
    return function.status;
}

static ro_status add_results(ro_importer *self, const ro_function_def *def, ro_link *results) {
    for (int32_t i = 0; i < def->outputs.count; i++) {
        if (!results[i].source || !ro_is_outermost(results[i].source))
            return ro_invalid("the result '%.*s' has no value",
                              RO_BYTES_ARGS(def->outputs.items[i].name));

        ro_tensor *result = ro_output_of(self, &results[i]);
        RO_TRY(result ? ro_tensors_push(&self->graph->results, result) : ro_failure());
    }
    return RO_OK;
}

static ro_status add_targets(ro_importer *self, ro_message function) {
    for (ro_field key, name; ro_next_entry(&function, FUNCTION_TARGET, &key, &name);) {
        int32_t index = ro_node_defs_find(self->defs, name.body.bytes);
        if (index < 0)
            return ro_invalid("there is no node named '%.*s'", RO_BYTES_ARGS(name.body.bytes));
        if (ro_is_outermost(&self->items[index]))
            RO_TRY(ro_nodes_push(&self->graph->targets, self->items[index].node));
    }
    return function.status;
}

static ro_status fill_function(ro_importer *self, const ro_function_def *def, ro_link *results) {
    RO_TRY(ro_importer_open(self));
    RO_TRY(add_parameters(self, def->message));
    RO_TRY(ro_importer_link(self));
    RO_TRY(link_results(self, def, results));
    RO_TRY(ro_importer_build(self));
    RO_TRY(add_results(self, def, results));
    RO_TRY(add_targets(self, def->message));
    return ro_function_finish(self->graph);
}

static ro_graph *build_function(ro_library *library, const ro_function_def *def) {
    char *name = ro_copy_text((const char *)def->name.data, def->name.size);
    ro_link *results = name ? ro_calloc(def->outputs.count, sizeof(ro_link)) : NULL;
    ro_importer importer = {.library = library, .defs = &def->nodes};

    ro_graph *function = importer.graph = results ? ro_function_new(NULL, name, false) : NULL;
    if (function && fill_function(&importer, def, results)) {
        ro_error_append("\n  in the function '%s'", name);
        ro_unref(function);
        function = NULL;
    }

    ro_importer_close(&importer);
    ro_free(results);
    ro_free(name);
    return function;
}

static ro_status build_once(ro_library *library, const ro_function_def *def, ro_built *built) {
    if (built->function)
        return RO_OK;
    if (built->lack)
        return ro_error_set(RO_UNIMPLEMENTED, built->lack);
    if (built->is_started)
        return ro_fail(RO_UNIMPLEMENTED,
                       "the function '%.*s' calls itself, and recursion is not supported",
                       RO_BYTES_ARGS(def->name));
    if (library->depth >= RO_MAX_NESTING)
        return ro_refuse_nesting();

    built->is_started = true;
    library->depth++;
    built->function = build_function(library, def);
    library->depth--;

    if (!built->function && ro_error_code() == RO_UNIMPLEMENTED)
        built->lack = ro_copy_text(ro_error_message(), strlen(ro_error_message()));
    return built->function ? RO_OK : ro_failure();
}

static ro_graph *find_function(ro_linker *linker, ro_bytes name) {
    ro_library *library = (ro_library *)linker;
    const ro_function_def *def = find_def(library, name);

    if (def) {
        ro_built *built = &library->built[def - library->file->functions];
        return build_once(library, def, built) ? NULL : built->function;
    }

    ro_graph *given = find_given(library, name);
    if (!given)
        ro_error_format(RO_NOT_FOUND, "there is no op or function named '%.*s'",
                        RO_BYTES_ARGS(name));
    return given;
}

ro_status ro_library_open(ro_library *library, const ro_graph_def *file) {
    *library = (ro_library){.linker = {find_function}, .file = file};
    library->built = ro_calloc(file->num_functions, sizeof(ro_built));
    return library->built ? RO_OK : ro_failure();
}

void ro_library_close(ro_library *library) {
    for (int32_t i = 0; library->built && i < library->file->num_functions; i++) {
        ro_unref(library->built[i].function);
        ro_free(library->built[i].lack);
    }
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
