/*
 * Graphs, their nodes, and functions, which are graphs with parameters and results.
 *
 * A graph's mutex guards its nodes and their symbols. A finished function never changes, so it is
 * read without one. No code holds the mutexes of two graphs at once.
 */
#ifndef RO_GRAPH_GRAPH_H
#define RO_GRAPH_GRAPH_H

#include "core/lock.h"
#include "core/table.h"
#include "ops/run.h"

/* A growing array of pointers. A zeroed one is empty. */
typedef struct ro_tensors {
    ro_tensor **items;
    int32_t count, capacity;
} ro_tensors;

typedef struct ro_nodes {
    ro_node **items;
    int32_t count, capacity;
} ro_nodes;

ro_status ro_tensors_push(ro_tensors *tensors, ro_tensor *tensor);
ro_status ro_nodes_push(ro_nodes *nodes, ro_node *node);

/* A graph tensor. */
typedef struct ro_edge {
    ro_symbol symbol;
    ro_node *node;
    int32_t index;   /* Among the node's outputs. */
    int32_t id;      /* Among the graph's tensors. */
    int32_t kept_in; /* 1 more than the result that keeps it for gradients to recall, or 0. */

    /* For an imported tensor, whose node may not be all that its name means. */
    ro_tensor *fetched_as; /* What a session gives in its place unless it is fed, or NULL. */
    bool is_unfeedable;    /* Its users do not take it from here, so a feed would not reach them. */
} ro_edge;

struct ro_node {
    ro_object object;
    ro_graph *graph;
    int32_t id;
    int32_t last_suffix; /* Of the later nodes that asked for this one's name. */
    char *name, *origin;
    ro_call *call; /* With every attr set. */
    ro_tensors inputs, outputs;
    ro_nodes controls;
    ro_tensor *captured; /* The outside tensor that a parameter or a constant stands for. */
};

struct ro_graph {
    ro_object object;
    ro_mutex mutex;
    ro_nodes nodes;
    atomic_int num_edges;
    ro_table by_name, by_captured;
    int32_t depth; /* How deep the functions that its nodes call are nested. */

    /* The rest is for functions. */
    char *name;         /* NULL for any other graph. */
    ro_graph *outer;    /* Until it is finished. */
    int32_t level;      /* How many graphs are, or were, around it. */
    int32_t counted_in; /* In a loop's body: like `kept_in`, for the count of iterations. */
    ro_tensors parameters, results;
    ro_nodes targets;
    struct ro_mirror *mirror; /* While it is built as the gradient of another. */
    bool keeps_effects, is_stateful;
    atomic_bool finished;
    /* A counted object, in which whoever runs the function keeps plans. */
    _Atomic(void *) programs;
};

/* Lets a function use the tensors of another that runs at some earlier time. */
typedef struct ro_mirror {
    const ro_graph *forward;
    ro_tensor *(*recall)(struct ro_mirror *mirror, ro_tensor *tensor);
} ro_mirror;

extern const ro_class ro_graph_class, ro_node_class, ro_edge_class;

static inline ro_edge *ro_edge_of(const ro_tensor *tensor) {
    return (ro_edge *)tensor;
}

static inline ro_graph *ro_graph_of(const ro_tensor *tensor) {
    return ro_edge_of(tensor)->node->graph;
}

static inline bool ro_node_has(const ro_node *node, uint32_t any_flag) {
    return node->call->op->spec.flags & any_flag;
}

/* A tensor with a value, or a graph tensor. */
ro_status ro_expect_any_tensor(const void *handle, const char *name);

ro_status ro_expect_function(const ro_graph *function);

static inline ro_status ro_refuse_nesting(void) {
    return ro_invalid("functions, branches and loops nest at most %d deep", RO_MAX_NESTING);
}

/* Locks a graph that may still change. */
ro_status ro_graph_open(ro_graph *graph);

/* ro_graph_add in an open graph, for inputs that are its own. */
ro_node *ro_graph_add_locked(ro_graph *graph, const ro_call *call, const char *name,
                             ro_tensor *const *inputs, int32_t num_inputs);

/* The output of a new Const in an open graph. */
ro_tensor *ro_graph_add_constant(ro_graph *graph, ro_tensor *value);

/* ro_graph_add for an op whose attrs are all inferred or left at their defaults. */
ro_node *ro_graph_add_op(ro_graph *graph, const char *op_name, const char *name,
                         ro_tensor *const *inputs, int32_t num_inputs);

/* Takes back the nodes after the first `count`, which were added since the graph was opened. */
void ro_graph_truncate(ro_graph *graph, int32_t count);

/* Appends to `own` what stands for each tensor in the graph. */
ro_status ro_graph_capture_all(ro_graph *graph, ro_tensor *const *tensors, int32_t count,
                               ro_tensors *own);

/* How many parameters of an unfinished function are not captures. */
int32_t ro_own_parameters(const ro_graph *function);

/* An output, of which only the dtype is known, that its node does not list yet. */
ro_tensor *ro_edge_new(ro_node *node, int32_t index, ro_dtype dtype);

/* Makes an edge, and appends it to the node's outputs. */
ro_status ro_node_add_output(ro_node *node, ro_dtype dtype);
void ro_edge_free(ro_tensor *edge);

/* An unfinished function that is a copy of any graph. */
ro_graph *ro_function_copy(const ro_graph *function);

/*
 * Gives a node another call, with more inputs and outputs after its own, and takes over those
 * outputs. Programs that were made before keep the old call, which still gives the same values.
 */
ro_status ro_node_extend(ro_node *node, ro_call *call, const ro_tensors *inputs,
                         ro_tensors *outputs);

/* What a node's shape rule is given. */
ro_run ro_run_of_node(const ro_node *node);

/* Runs a node's shape rule, and works out those of its values that are small and certain. */
ro_status ro_infer(ro_node *node);

/* Makes a symbol know what `source`, a tensor of either kind, says of shapes. */
ro_status ro_symbol_copy_shapes(ro_symbol *symbol, const ro_tensor *source);

/* The same for a source that is a symbol, together with what is known of its elements. */
ro_status ro_symbol_copy(ro_symbol *symbol, const ro_tensor *source);

/* Adds the node's name, and its origin or else its function, to the recorded failure. */
ro_status ro_blame(const ro_node *node);

bool ro_has_effects(const ro_node *node);

/* A call of a finished function. NULL is the failure to find one. */
ro_call *ro_call_of_function(ro_graph *function);

/* Sets a list attr to the dtypes of the tensors. */
ro_status ro_call_set_dtypes(ro_call *call, const char *attr, const ro_tensors *tensors);

/* Function number `index` among a call's attrs, borrowed, or NULL past the last. */
ro_graph *ro_function_in(const ro_call *call, int32_t index);

#endif
