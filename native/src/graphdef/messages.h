/* TensorFlow's messages for graphs: their field numbers, and what reading and writing share. */
#ifndef RO_GRAPHDEF_MESSAGES_H
#define RO_GRAPHDEF_MESSAGES_H

#include "graph/graph.h"
#include "io/tensor_proto.h"

enum { GRAPH_NODE = 1, GRAPH_LIBRARY = 2, GRAPH_VERSIONS = 4 };
enum { LIBRARY_FUNCTION = 1, VERSIONS_PRODUCER = 1 };
enum { NODE_NAME = 1, NODE_OP = 2, NODE_INPUT = 3, NODE_ATTR = 5 };
enum { OP_NAME = 1, OP_INPUT = 2, OP_OUTPUT = 3, OP_IS_STATEFUL = 17, OP_CONTROL_OUTPUT = 20 };
enum { ARG_NAME = 1, ARG_TYPE = 3, ARG_ATTRS_ATTR = 1 };

enum {
    FUNCTION_SIGNATURE = 1,
    FUNCTION_NODE = 3,
    FUNCTION_RESULT = 4,
    FUNCTION_TARGET = 6,
    FUNCTION_ARG_ATTRS = 7
};

/* What was written, as a string tensor, unless anything failed. It frees the writer. */
ro_tensor *ro_message_tensor(ro_writer *writer, ro_status status);

/* ---- Attrs ---------------------------------------------------------------------------------- */

/* Writes an AttrValue. `names` maps the address of each function to its name, or is NULL. */
void ro_put_attr(ro_writer *writer, const ro_attr_def *def, ro_attr value, const ro_table *names);

/* The same, as an entry of the map that has this number. */
void ro_put_attr_entry(ro_writer *writer, int32_t number, const ro_attr_def *def, ro_attr value,
                       const ro_table *names);

/* Finds the functions that attrs name. They come borrowed, and NULL is a recorded failure. */
typedef struct ro_linker {
    ro_graph *(*find)(struct ro_linker *linker, ro_bytes name);
} ro_linker;

/* Sets an attr of a call from an AttrValue. A failure changes nothing. */
ro_status ro_parse_attr(ro_call *call, ro_bytes name, ro_message value, ro_linker *linker);

/* Hints are attrs, in the map that has this number, that tell the shapes of a node's outputs. */
void ro_put_hints(ro_writer *writer, int32_t number, const ro_tensor *tensor);
ro_status ro_take_hints(ro_message message, int32_t number, ro_node *node);

/* ---- Messages that are split into nodes, and borrow their bytes ----------------------------- */

typedef struct ro_node_def {
    ro_message message;
    ro_bytes name, op;
    int32_t first_input, num_inputs;
    bool is_restored; /* It is an op of our own, which the file spells out in other nodes. */
    bool is_part;     /* It is one of those others. */
} ro_node_def;

/* An attr of a node, unchecked. One that is absent, or of another kind, is 0 and empty. */
ro_field ro_attr_of(const ro_node_def *node, const char *name, int32_t kind);
ro_message ro_list_attr_of(const ro_node_def *node, const char *name);
bool ro_has_function_attr(const ro_node_def *node);

/* The nodes of a graph or a function. The first few of a function's stand for its ArgDefs. */
typedef struct ro_node_defs {
    ro_node_def *items;
    ro_node_def *restored; /* NULL, or by number: what to import instead, if it `is_restored`. */
    ro_bytes *inputs;
    int32_t count, capacity, num_inputs, input_capacity, num_parameters;
    ro_table by_name;
} ro_node_defs;

typedef struct ro_function_def {
    ro_message message;
    ro_bytes name;
    ro_node_defs nodes;
    ro_node_defs outputs; /* Their ArgDefs, to be found by name. */
} ro_function_def;

struct ro_graph_def {
    ro_object object;
    char *data;
    ro_node_defs nodes;
    ro_function_def *functions;
    int32_t num_functions, function_capacity;
    ro_table functions_by_name;
    uint64_t producer;
};

extern const ro_class ro_graph_def_class;

/* A GraphDef that borrows its bytes. */
ro_graph_def *ro_graph_def_over(ro_message message);

/* Clear the function afterwards, even if it fails. */
ro_status ro_parse_function_def(ro_message message, ro_function_def *function);
void ro_function_def_clear(ro_function_def *function);

/* Splits a NodeDef, and appends its inputs to those of `nodes`. */
ro_status ro_parse_node_def(ro_node_defs *nodes, ro_message message, ro_node_def *node);

/* Finds the ops of our own that the nodes spell out; see marks.c. */
ro_status ro_restore_own_ops(ro_node_defs *nodes);

/* ro_op_find for a name from a file. */
const ro_op *ro_op_named(ro_bytes name);

/* The number of the node of a name, or -1. */
int32_t ro_node_defs_find(const ro_node_defs *nodes, ro_bytes name);

/* An input of a NodeDef: "^node", "node", "node:1", or in a function "node:output:1". */
typedef struct ro_reference {
    ro_bytes node, output;
    int32_t index;
} ro_reference;

enum { RO_CONTROL_INPUT = -1 };

ro_status ro_parse_reference(ro_bytes text, ro_reference *reference);

#endif
