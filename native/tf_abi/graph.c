/* Graphs: their operations, names and static shapes. */
#include "graph.h"

#include <stdio.h>

TF_Graph *tf_graph_of(ro_graph *nodes) {
    TF_Graph *graph = nodes ? tf_alloc(1, sizeof *graph) : NULL;
    if (!graph) {
        ro_release(nodes);
        return NULL;
    }

    *graph = (TF_Graph){.graph = nodes, .owners = 1};
    tf_mutex_init(&graph->mutex, TF_RANK_GRAPH);
    tf_catalog_init(&graph->catalog);
    return graph;
}

TF_Graph *TF_NewGraph(void) {
    return tf_graph_of(ro_graph_new());
}

static void free_operation(void *item) {
    TF_Operation *operation = item;

    ro_release(operation->call);
    tf_free(operation->device);
    tf_free(operation);
}

void TF_DeleteGraph(TF_Graph *graph) {
    if (!graph || atomic_fetch_sub(&graph->owners, 1) > 1)
        return;

    tf_clear(&graph->operations, free_operation);
    tf_clear(&graph->initial, NULL);
    tf_catalog_destroy(&graph->catalog);
    tf_mutex_destroy(&graph->mutex);
    ro_release(graph->graph);
    tf_free(graph);
}

/* ---- Nodes and operations ------------------------------------------------------------------- */

static ro_status catch_up(TF_Graph *graph) {
    while (graph->operations.count < ro_graph_num_nodes(graph->graph)) {
        TF_Operation *operation = tf_alloc(1, sizeof *operation);
        TF_TRY(tf_made(operation));

        operation->graph = graph;
        operation->node = ro_graph_node(graph->graph, graph->operations.count);
        if (!(operation->call = ro_node_call(operation->node))) {
            tf_free(operation);
            return tf_failure();
        }
        operation->type = ro_op_name(ro_call_op(operation->call));
        TF_TRY(tf_push_owned(&graph->operations, operation, free_operation));
    }
    return RO_OK;
}

ro_status tf_graph_begin(TF_Graph *graph) {
    TF_TRY(tf_need(graph, "the graph"));
    tf_lock(&graph->mutex);
    return RO_OK;
}

ro_status tf_graph_end(TF_Graph *graph, ro_status code) {
    ro_status caught_up = catch_up(graph);

    tf_unlock(&graph->mutex);
    return caught_up == RO_OK ? code : caught_up;
}

static TF_Operation *operation_at(TF_Graph *graph, size_t id) {
    tf_lock(&graph->mutex);
    TF_Operation *operation =
        id < (size_t)graph->operations.count ? graph->operations.items[id] : NULL;
    tf_unlock(&graph->mutex);
    return operation;
}

TF_Operation *tf_operation_of(TF_Graph *graph, const ro_node *node) {
    return node ? operation_at(graph, ro_node_id(node)) : NULL;
}

TF_Output tf_output_of(TF_Graph *graph, const ro_tensor *tensor) {
    if (!tensor)
        return (TF_Output){NULL, -1};
    return (TF_Output){tf_operation_of(graph, ro_tensor_node(tensor)),
                       ro_tensor_output_index(tensor)};
}

TF_Operation *TF_GraphOperationByName(TF_Graph *graph, const char *name) {
    return graph ? tf_operation_of(graph, ro_graph_find(graph->graph, name)) : NULL;
}

TF_Operation *TF_GraphNextOperation(TF_Graph *graph, size_t *position) {
    TF_Operation *operation = graph && position ? operation_at(graph, *position) : NULL;

    if (operation)
        ++*position;
    return operation;
}

ro_node *tf_node_in(const TF_Graph *graph, const TF_Operation *operation) {
    if (tf_need(graph, "the graph") || tf_need(operation, "an operation"))
        return NULL;
    if (operation->graph == graph)
        return operation->node;

    tf_record(RO_INVALID_ARGUMENT, "'%s' is from another graph", ro_node_name(operation->node));
    return NULL;
}

ro_tensor *tf_tensor_in(const TF_Graph *graph, TF_Output output) {
    ro_node *node = tf_node_in(graph, output.oper);
    ro_tensor *tensor = node ? ro_node_output(node, output.index) : NULL;

    if (node && !tensor)
        tf_record(RO_OUT_OF_RANGE, "'%s' has no output %d", ro_node_name(node), output.index);
    return tensor;
}

ro_status tf_nodes_in(const TF_Graph *graph, const TF_Operation *const *operations, int count,
                      tf_list *nodes) {
    TF_TRY(tf_need_array(operations, count, "an array of operations"));

    for (int i = 0; i < count; i++) {
        ro_node *node = tf_node_in(graph, operations[i]);
        TF_TRY(node ? tf_push(nodes, node) : tf_failure());
    }
    return RO_OK;
}

ro_status tf_tensors_in(const TF_Graph *graph, const TF_Output *outputs, int count,
                        tf_list *tensors) {
    TF_TRY(tf_need_array(outputs, count, "an array of outputs"));

    for (int i = 0; i < count; i++) {
        ro_tensor *tensor = tf_tensor_in(graph, outputs[i]);
        TF_TRY(tensor ? tf_push(tensors, tensor) : tf_failure());
    }
    return RO_OK;
}

/* ---- Names ---------------------------------------------------------------------------------- */

ro_status tf_check_name(const char *name) {
    static const char allowed[] =
        "_-/>.0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

    TF_TRY(tf_need(name, "a name"));
    if (*name == '\0' || strchr("_-/>", *name) || name[strspn(name, allowed)] != '\0')
        return tf_invalid("'%s' is not a valid name for an operation", name);
    return RO_OK;
}

bool tf_is_name_used(const ro_graph *graph, const char *name) {
    size_t length = strlen(name);

    for (int32_t id = ro_graph_num_nodes(graph) - 1; id >= 0; id--) {
        const char *other = ro_node_name(ro_graph_node(graph, id));
        if (strncmp(other, name, length) == 0 && (other[length] == '\0' || other[length] == '/'))
            return true;
    }
    return false;
}

char *tf_unused_name(const ro_graph *graph, const char *name) {
    size_t room = strlen(name) + sizeof "_2147483647";
    char *unused = tf_alloc(room, 1);
    if (!unused)
        return NULL;

    snprintf(unused, room, "%s", name);
    for (int suffix = 1; tf_is_name_used(graph, unused); suffix++)
        snprintf(unused, room, "%s_%d", name, suffix);
    return unused;
}

/* ---- What is known before a run ------------------------------------------------------------- */

static ro_status static_shape(TF_Graph *graph, TF_Output output, int64_t *dims, int32_t *rank) {
    ro_tensor *tensor = tf_tensor_in(graph, output);
    return tensor ? ro_tensor_static_shape(tensor, dims, rank) : tf_failure();
}

int TF_GraphGetTensorNumDims(TF_Graph *graph, TF_Output output, TF_Status *status) {
    int64_t dims[RO_MAX_RANK];
    int32_t rank = RO_UNKNOWN;

    tf_report(status, static_shape(graph, output, dims, &rank));
    return rank;
}

static ro_status copy_shape(TF_Graph *graph, TF_Output output, int64_t *dims, int expected) {
    int64_t known[RO_MAX_RANK];
    int32_t rank;

    TF_TRY(static_shape(graph, output, known, &rank));
    if (rank != expected)
        return tf_invalid("num_dims must be the rank, %d, but it is %d", rank, expected);

    TF_TRY(rank > 0 ? tf_need(dims, "dims") : RO_OK);
    for (int32_t i = 0; i < rank; i++)
        dims[i] = known[i];
    return RO_OK;
}

void TF_GraphGetTensorShape(TF_Graph *graph, TF_Output output, int64_t *dims, int rank,
                            TF_Status *status) {
    tf_report(status, copy_shape(graph, output, dims, rank));
}

void TF_GraphSetTensorShape(TF_Graph *graph, TF_Output output, const int64_t *dims, int rank,
                            TF_Status *status) {
    ro_tensor *tensor = tf_tensor_in(graph, output);
    tf_report(status, tensor ? ro_tensor_refine_shape(tensor, dims, rank) : tf_failure());
}

unsigned char TF_TryEvaluateConstant(TF_Graph *graph, TF_Output output, TF_Tensor **result,
                                     TF_Status *status) {
    ro_tensor *tensor = tf_need(result, "result") ? NULL : tf_tensor_in(graph, output);
    if (!tf_report(status, tf_made(tensor)) || !tensor)
        return false;

    *result = tf_tensor_of(ro_tensor_static_value(tensor));
    if (!*result && ro_error_code() != RO_NOT_FOUND)
        tf_report(status, tf_failure());
    return *result != NULL;
}

/* ---- Functions ------------------------------------------------------------------------------ */

void TF_GraphCopyFunction(TF_Graph *graph, const TF_Function *function, const TF_Function *gradient,
                          TF_Status *status) {
    if (tf_report(status, tf_need(graph, "the graph")) &&
        tf_report(status, tf_catalog_add(&graph->catalog, function)) && gradient &&
        tf_report(status, tf_catalog_add(&graph->catalog, gradient)))
        graph->has_gradient_functions = true;
}

int TF_GraphNumFunctions(TF_Graph *graph) {
    return graph ? tf_catalog_count(&graph->catalog) : 0;
}

int TF_GraphGetFunctions(TF_Graph *graph, TF_Function **functions, int room, TF_Status *status) {
    ro_status code = tf_need_array(functions, room, "the array of functions");
    int count = 0;

    while (code == RO_OK && count < room && count < TF_GraphNumFunctions(graph)) {
        code = tf_made(functions[count] = tf_catalog_at(&graph->catalog, count));
        count += code == RO_OK;
    }
    tf_report(status, code);
    return count;
}
