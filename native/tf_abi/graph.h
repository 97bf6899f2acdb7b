/* Graphs. Each node has a TF_Operation, which adds the little that a node does not hold. */
#ifndef RO_TF_GRAPH_H
#define RO_TF_GRAPH_H

#include <stdatomic.h>

#include "catalog.h"

struct TF_Graph {
    ro_graph *graph;
    atomic_int owners; /* The caller, and each session. */
    tf_catalog catalog;
    atomic_bool has_gradient_functions;
    tf_mutex mutex;     /* Held while nodes are added, and while `operations` is used. */
    tf_list operations; /* By node id. */
    TF_Graph *parent;   /* For a part of a loop, the graph that will get the loop. */
    tf_list initial;    /* For its condition, the loop's initial values there. */
};

struct TF_Operation {
    TF_Graph *graph;
    ro_node *node;
    ro_call *call;
    const char *type; /* The name of the op, or of the function that it was made from. */
    char *device;
};

/* Takes over a graph, or NULL from a failure. */
TF_Graph *tf_graph_of(ro_graph *graph);

/* Locks a graph to add nodes. Ending gives those their operations, and passes `code` on. */
ro_status tf_graph_begin(TF_Graph *graph);
ro_status tf_graph_end(TF_Graph *graph, ro_status code);

/* These take the lock. They turn NULL into NULL, and into an output with no operation. */
TF_Operation *tf_operation_of(TF_Graph *graph, const ro_node *node);
TF_Output tf_output_of(TF_Graph *graph, const ro_tensor *tensor);

/* What an operation or an output of `graph` stands for, or a failure. */
ro_node *tf_node_in(const TF_Graph *graph, const TF_Operation *operation);
ro_tensor *tf_tensor_in(const TF_Graph *graph, TF_Output output);

/* The same for arrays. They append borrowed items to the list. */
ro_status tf_nodes_in(const TF_Graph *graph, const TF_Operation *const *operations, int count,
                      tf_list *nodes);
ro_status tf_tensors_in(const TF_Graph *graph, const TF_Output *outputs, int count,
                        tf_list *tensors);

static inline ro_tensor **tf_tensors(const tf_list *list) {
    return (ro_tensor **)list->items;
}

/* Accepts a name that TensorFlow allows for a node. */
ro_status tf_check_name(const char *name);

/* Whether a node has this name, or is in a scope of this name. */
bool tf_is_name_used(const ro_graph *graph, const char *name);

/* The first of `name`, `name_1`, `name_2` and so on that is not used, for the caller to free. */
char *tf_unused_name(const ro_graph *graph, const char *name);

#endif
