/* Graphs and operations as messages. */
#include "graph.h"

enum { VERSIONS_OF_GRAPH = 4, DEVICE_OF_NODE = 4 };

void TF_GraphToGraphDef(TF_Graph *graph, TF_Buffer *result, TF_Status *status) {
    tf_report(status, tf_fill_buffer(result, ro_graph_export(graph ? graph->graph : NULL)));
}

/* They are the same for every graph, so they come from an empty one. */
void TF_GraphVersions(TF_Graph *graph, TF_Buffer *result, TF_Status *status) {
    ro_graph *empty = tf_need(graph, "the graph") ? NULL : ro_graph_new();
    ro_tensor *message = empty ? ro_graph_export(empty) : NULL;

    tf_report(status, tf_fill_buffer(result, tf_cut_field(message, VERSIONS_OF_GRAPH, 0)));
    ro_release(empty);
}

void TF_OperationToNodeDef(TF_Operation *operation, TF_Buffer *result, TF_Status *status) {
    const char *device = TF_OperationDevice(operation);
    ro_tensor *message = ro_node_export(operation ? operation->node : NULL);

    if (tf_report(status, tf_fill_buffer(result, message)) && *device)
        tf_report(status, tf_append_field(result, DEVICE_OF_NODE, device, strlen(device)));
}
