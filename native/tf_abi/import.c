/* Importing a GraphDef, and what the caller gets back. */
#include "graph.h"
#include "import_options.h"

struct TF_ImportGraphDefResults {
    TF_Output *outputs;
    int num_outputs;
    tf_list operations;
    tf_list missing_names; /* Of the mappings that name nothing in the GraphDef. */
    int *missing_indices;
};

typedef struct importer {
    TF_Graph *graph;
    const TF_ImportGraphDefOptions *options;
    ro_graph_def *def;
    char *prefix;
    tf_list mapped_names, replacements, controls;
    ro_node **nodes; /* By their numbers in the GraphDef. */
} importer;

/* A name that is mapped to nothing must be that of a node outside any loop. */
static ro_status check_returns(importer *job, const tf_list *references) {
    for (int32_t i = 0; i < references->count; i++) {
        tf_reference *wanted = references->items[i];

        if (ro_graph_def_find(job->def, wanted->name) < 0)
            return tf_invalid("the GraphDef has no node '%s' to return", wanted->name);
        TF_TRY(tf_push(&job->mapped_names, wanted->spelling));
        TF_TRY(tf_push(&job->replacements, NULL));
    }
    return RO_OK;
}

static ro_status add_mapping(importer *job, tf_reference *mapping) {
    bool is_control = mapping->index == TF_WHOLE_NODE;
    void *replacement = is_control ? (void *)tf_node_in(job->graph, mapping->replacement.oper)
                                   : (void *)tf_tensor_in(job->graph, mapping->replacement);

    TF_TRY(tf_made(replacement));
    if (ro_graph_def_find(job->def, mapping->name) < 0)
        return RO_OK;

    TF_TRY(tf_push(&job->mapped_names, mapping->spelling));
    return tf_push(&job->replacements, replacement);
}

static ro_status prepare(importer *job, const TF_Buffer *buffer) {
    const TF_ImportGraphDefOptions *options = job->options;

    TF_TRY(tf_need(buffer, "the GraphDef"));
    TF_TRY(tf_need(options, "options"));
    TF_TRY(tf_raise(&options->failure));

    job->def = ro_graph_def_parse(buffer->data, (int64_t)buffer->length);
    TF_TRY(tf_as_argument(tf_made(job->def)));
    TF_TRY(tf_made(job->nodes = tf_alloc(ro_graph_def_num_nodes(job->def), sizeof(ro_node *))));
    TF_TRY(check_returns(job, &options->outputs));
    TF_TRY(check_returns(job, &options->operations));

    for (int32_t i = 0; i < options->mappings.count; i++)
        TF_TRY(add_mapping(job, options->mappings.items[i]));
    return tf_nodes_in(job->graph, (const TF_Operation *const *)options->controls.items,
                       options->controls.count, &job->controls);
}

static ro_status add_nodes(importer *job) {
    const TF_ImportGraphDefOptions *options = job->options;
    ro_graph *graph = job->graph->graph;

    if (options->prefix && *options->prefix) {
        TF_TRY(tf_check_name(options->prefix));
        TF_TRY(options->unique_prefix
                   ? tf_made(job->prefix = tf_unused_name(graph, options->prefix))
                   : tf_replace_text(&job->prefix, options->prefix));
    }
    return ro_graph_import(graph, job->def, job->prefix, options->unique_names,
                           (const char *const *)job->mapped_names.items, job->replacements.items,
                           job->replacements.count, (ro_node *const *)job->controls.items,
                           job->controls.count, job->nodes);
}

/* ---- Results -------------------------------------------------------------------------------- */

static TF_Operation *operation_named(const importer *job, const char *name) {
    int32_t number = ro_graph_def_find(job->def, name);
    return number < 0 || !job->nodes[number] ? NULL
                                             : tf_operation_of(job->graph, job->nodes[number]);
}

static ro_status find_output(const importer *job, const tf_reference *wanted, TF_Output *output) {
    const tf_list *mappings = &job->options->mappings;

    *output = (TF_Output){operation_named(job, wanted->name), wanted->index};
    for (int32_t i = 0; i < mappings->count; i++) {
        const tf_reference *mapping = mappings->items[i];
        if (strcmp(mapping->spelling, wanted->spelling) == 0)
            *output = mapping->replacement;
    }
    return wanted->index == TF_WHOLE_NODE || tf_tensor_in(job->graph, *output)
               ? RO_OK
               : RO_INVALID_ARGUMENT;
}

static ro_status collect(const importer *job, TF_ImportGraphDefResults *results) {
    const TF_ImportGraphDefOptions *options = job->options;

    TF_TRY(tf_made(results->outputs = tf_alloc(options->outputs.count, sizeof(TF_Output))));
    for (int32_t i = 0; i < options->outputs.count; i++)
        TF_TRY(find_output(job, options->outputs.items[i], &results->outputs[i]));
    results->num_outputs = options->outputs.count;

    for (int32_t i = 0; i < options->operations.count; i++) {
        const tf_reference *wanted = options->operations.items[i];
        TF_TRY(tf_push(&results->operations, operation_named(job, wanted->name)));
    }

    TF_TRY(tf_made(results->missing_indices = tf_alloc(options->mappings.count, sizeof(int))));
    for (int32_t i = 0; i < options->mappings.count; i++) {
        const tf_reference *mapping = options->mappings.items[i];
        TF_Operation *source = operation_named(job, mapping->name);

        if (source && mapping->index < TF_OperationNumOutputs(source))
            continue;
        results->missing_indices[results->missing_names.count] = mapping->index;
        TF_TRY(tf_push_owned(&results->missing_names,
                             tf_copy_text(mapping->name, strlen(mapping->name)), tf_free));
    }
    return RO_OK;
}

static ro_status adopt_functions(const TF_Operation *operation, const char *attr) {
    for (int32_t i = 0; i < ro_call_attr_length(operation->call, attr); i++) {
        TF_Function function = {.body = ro_call_get_function(operation->call, attr, i)};
        ro_status code = tf_catalog_add(&operation->graph->catalog, &function);
        ro_release(function.body);

        /* If the name is taken, the node still has its own function. */
        if (code != RO_INVALID_ARGUMENT)
            TF_TRY(code);
    }
    return RO_OK;
}

/* Gives a new operation its device, and lets later ones name the functions that it runs. */
static ro_status adopt(const importer *job, TF_Operation *operation) {
    const ro_op *op = ro_call_op(operation->call);

    for (int32_t i = 0; i < ro_op_part_count(op, RO_ATTRS); i++) {
        if (ro_op_attr_kind(op, i) == RO_ATTR_FUNCTION)
            TF_TRY(adopt_functions(operation, ro_op_part_name(op, RO_ATTRS, i)));
    }
    return job->options->device ? tf_replace_text(&operation->device, job->options->device) : RO_OK;
}

static ro_status import(importer *job, const TF_Buffer *buffer, TF_ImportGraphDefResults *results) {
    TF_TRY(tf_made(results));
    TF_TRY(prepare(job, buffer));
    TF_TRY(tf_graph_begin(job->graph));
    TF_TRY(tf_graph_end(job->graph, add_nodes(job)));

    for (int32_t i = 0; i < ro_graph_def_num_nodes(job->def); i++)
        TF_TRY(job->nodes[i] ? adopt(job, tf_operation_of(job->graph, job->nodes[i])) : RO_OK);
    return collect(job, results);
}

TF_ImportGraphDefResults *TF_GraphImportGraphDefWithResults(TF_Graph *graph,
                                                            const TF_Buffer *buffer,
                                                            const TF_ImportGraphDefOptions *options,
                                                            TF_Status *status) {
    TF_ImportGraphDefResults *results = tf_alloc(1, sizeof *results);
    importer job = {.graph = graph, .options = options};

    if (!tf_report(status, import(&job, buffer, results))) {
        TF_DeleteImportGraphDefResults(results);
        results = NULL;
    }

    ro_release(job.def);
    tf_free(job.prefix);
    tf_free(job.nodes);
    tf_clear(&job.mapped_names, NULL);
    tf_clear(&job.replacements, NULL);
    tf_clear(&job.controls, NULL);
    return results;
}

void TF_GraphImportGraphDef(TF_Graph *graph, const TF_Buffer *buffer,
                            const TF_ImportGraphDefOptions *options, TF_Status *status) {
    TF_DeleteImportGraphDefResults(
        TF_GraphImportGraphDefWithResults(graph, buffer, options, status));
}

void TF_GraphImportGraphDefWithReturnOutputs(TF_Graph *graph, const TF_Buffer *buffer,
                                             const TF_ImportGraphDefOptions *options,
                                             TF_Output *outputs, int count, TF_Status *status) {
    int wanted = TF_ImportGraphDefOptionsNumReturnOutputs(options);

    if (count != wanted || (!outputs && count > 0)) {
        tf_report(status, tf_invalid("there must be room for just %d return outputs", wanted));
        return;
    }

    TF_ImportGraphDefResults *results =
        TF_GraphImportGraphDefWithResults(graph, buffer, options, status);
    for (int i = 0; results && i < count; i++)
        outputs[i] = results->outputs[i];
    TF_DeleteImportGraphDefResults(results);
}

void TF_ImportGraphDefResultsReturnOutputs(TF_ImportGraphDefResults *results, int *count,
                                           TF_Output **outputs) {
    if (results && count && outputs) {
        *count = results->num_outputs;
        *outputs = results->outputs;
    }
}

void TF_ImportGraphDefResultsReturnOperations(TF_ImportGraphDefResults *results, int *count,
                                              TF_Operation ***operations) {
    if (results && count && operations) {
        *count = results->operations.count;
        *operations = (TF_Operation **)results->operations.items;
    }
}

void TF_ImportGraphDefResultsMissingUnusedInputMappings(TF_ImportGraphDefResults *results,
                                                        int *count, const char ***names,
                                                        int **indices) {
    if (results && count && names && indices) {
        *count = results->missing_names.count;
        *names = (const char **)results->missing_names.items;
        *indices = results->missing_indices;
    }
}

void TF_DeleteImportGraphDefResults(TF_ImportGraphDefResults *results) {
    if (results) {
        tf_free(results->outputs);
        tf_free(results->missing_indices);
        tf_clear(&results->operations, NULL);
        tf_clear(&results->missing_names, tf_free);
    }
    tf_free(results);
}
