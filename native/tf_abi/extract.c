/* Making a function from part of a graph. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "graph.h"

typedef struct extraction {
    const TF_Graph *source;
    tf_list nodes, inputs, outputs; /* Of the source. */
    bool takes_all;                 /* Every node but the inputs', in place of `nodes`. */

    ro_graph *function;
    bool *in_body;    /* By the id of the original. */
    ro_node **copies; /* The same. */
    tf_list scratch;
} extraction;

/* Appends to `scratch` what stands for a tensor inside the function. */
static ro_status translate(extraction *job, const ro_tensor *original) {
    for (int32_t i = 0; i < job->inputs.count; i++) {
        if (job->inputs.items[i] == original)
            return tf_push(&job->scratch, ro_function_parameter(job->function, i));
    }

    const ro_node *node = ro_tensor_node(original), *copy = job->copies[ro_node_id(node)];
    int32_t index = ro_tensor_output_index(original);
    if (!copy)
        return tf_invalid("'%s:%d' is needed, but it is neither an input nor in the body",
                          ro_node_name(node), index);
    return tf_push(&job->scratch, ro_node_output(copy, index));
}

static ro_status add_parameter(extraction *job, int32_t index) {
    const ro_tensor *input = job->inputs.items[index];
    const ro_node *node = ro_tensor_node(input);
    char name[128];

    if (tf_contains(&(tf_list){job->inputs.items, index, index}, input))
        return tf_invalid("'%s' is among the inputs twice", ro_node_name(node));
    if (job->takes_all && ro_node_num_outputs(node) != 1)
        return tf_invalid("without a list of operations, the input '%s' must have just one output",
                          ro_node_name(node));

    /* The names of arguments are narrower than those of nodes. */
    snprintf(name, sizeof name, "%s", ro_node_name(node));
    for (char *c = name; *c; c++)
        *c = isalnum((unsigned char)*c) ? (char)(*c | ('a' - 'A')) : '_';

    return tf_made(
        ro_function_add_parameter(job->function, name, ro_tensor_dtype(input), NULL, RO_UNKNOWN));
}

/* The parameter's node that stands for a node that gives an input, or NULL. */
static ro_node *parameter_for(const extraction *job, const ro_node *original) {
    for (int32_t i = 0; i < job->inputs.count; i++) {
        if (ro_tensor_node(job->inputs.items[i]) == original)
            return ro_tensor_node(ro_function_parameter(job->function, i));
    }
    return NULL;
}

static ro_status copy_node(extraction *job, const ro_node *original) {
    job->scratch.count = 0;
    for (int32_t i = 0; i < ro_node_num_inputs(original); i++)
        TF_TRY(translate(job, ro_node_input(original, i)));

    ro_call *call = ro_node_call(original);
    TF_TRY(tf_made(call));
    ro_node *copy = ro_graph_add(job->function, call, ro_node_name(original),
                                 tf_tensors(&job->scratch), job->scratch.count);
    ro_release(call);
    TF_TRY(tf_made(job->copies[ro_node_id(original)] = copy));

    for (int32_t i = 0; i < ro_node_num_control_inputs(original); i++) {
        const ro_node *control = ro_node_control_input(original, i);
        ro_node *earlier = job->copies[ro_node_id(control)];

        if (earlier)
            TF_TRY(ro_node_add_control_input(copy, earlier));
        else if (!parameter_for(job, control))
            return tf_invalid("the control input '%s' is not in the body", ro_node_name(control));
    }
    return RO_OK;
}

static ro_status fill_function(extraction *job, const char *name) {
    int32_t count = ro_graph_num_nodes(job->source->graph);

    TF_TRY(tf_made(job->function = ro_function_new(NULL, name, true)));
    TF_TRY(tf_made(job->copies = tf_alloc(count, sizeof(ro_node *))));
    TF_TRY(tf_made(job->in_body = tf_alloc(count, sizeof(bool))));
    for (int32_t i = 0; i < job->nodes.count; i++)
        job->in_body[ro_node_id(job->nodes.items[i])] = true;
    for (int32_t i = 0; i < job->inputs.count; i++)
        TF_TRY(add_parameter(job, i));

    for (int32_t id = 0; id < count; id++) {
        const ro_node *node = ro_graph_node(job->source->graph, id);
        if (job->takes_all ? !parameter_for(job, node) : job->in_body[id])
            TF_TRY(copy_node(job, node));
    }

    job->scratch.count = 0;
    for (int32_t i = 0; i < job->outputs.count; i++)
        TF_TRY(translate(job, job->outputs.items[i]));
    TF_TRY(ro_function_set_results(job->function, tf_tensors(&job->scratch), job->scratch.count));
    return ro_function_finish(job->function);
}

static ro_graph *extract(extraction job, const char *name) {
    ro_status code = fill_function(&job, name);

    tf_free(job.in_body);
    tf_free(job.copies);
    tf_clear(&job.scratch, NULL);
    if (code == RO_OK)
        return job.function;

    ro_release(job.function);
    return NULL;
}

/* Makes the function again, with a hash of its FunctionDef in its name. */
static ro_graph *extract_with_hash(extraction job, const char *name) {
    ro_graph *plain = extract(job, name), *function = NULL;
    ro_tensor *message = plain ? ro_function_export(plain) : NULL;
    size_t room = strlen(name) + sizeof "_0123456789abcdef";
    char *hashed = message ? tf_alloc(room, 1) : NULL;

    if (hashed) {
        int64_t bytes = 0;
        const char *text = ro_tensor_string(message, 0, &bytes);
        uint64_t hash = 0xcbf29ce484222325; /* FNV-1a. */

        for (int64_t i = 0; i < bytes; i++)
            hash = (hash ^ (uint8_t)text[i]) * 0x100000001b3;
        snprintf(hashed, room, "%s_%016" PRIx64, name, hash);
        function = extract(job, hashed);
    }
    tf_free(hashed);
    ro_release(message);
    ro_release(plain);
    return function;
}

/* A function's results go by position, so it keeps neither their names nor the description. */
TF_Function *TF_GraphToFunction(const TF_Graph *graph, const char *name, unsigned char append_hash,
                                int num_operations, const TF_Operation *const *operations,
                                int num_inputs, const TF_Output *inputs, int num_outputs,
                                const TF_Output *outputs, const char *const *output_names,
                                const TF_FunctionOptions *options, const char *description,
                                TF_Status *status) {
    extraction job = {.source = graph, .takes_all = num_operations == -1};
    TF_Function *function = NULL;
    (void)output_names;
    (void)options;
    (void)description;

    if (!tf_need(graph, "the graph") && !tf_need(name, "the name") &&
        !tf_nodes_in(graph, operations, job.takes_all ? 0 : num_operations, &job.nodes) &&
        !tf_tensors_in(graph, inputs, num_inputs, &job.inputs) &&
        !tf_tensors_in(graph, outputs, num_outputs, &job.outputs))
        function = tf_function_of(append_hash ? extract_with_hash(job, name) : extract(job, name));

    tf_report(status, tf_made(function));
    tf_clear(&job.nodes, NULL);
    tf_clear(&job.inputs, NULL);
    tf_clear(&job.outputs, NULL);
    return function;
}
