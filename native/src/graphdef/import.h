/*
 * Importing has two stages. The first makes a call for each node, and so builds the functions that
 * those name. The second adds the nodes under one hold of the graph's lock, and can take them back.
 */
#ifndef RO_GRAPHDEF_IMPORT_H
#define RO_GRAPHDEF_IMPORT_H

#include "graphdef/messages.h"

/* The functions that nodes may name: those of a GraphDef, built when first named, or the host's. */
typedef struct ro_library {
    ro_linker linker;
    const ro_graph_def *file;
    struct ro_built *built;
    ro_graph *const *given;
    int32_t num_given, depth;
} ro_library;

ro_status ro_library_open(ro_library *library, const ro_graph_def *file);
void ro_library_close(ro_library *library);

/* The call for a node. An op that is the name of a function becomes a call of that. */
ro_status ro_library_call(ro_library *library, const ro_node_def *node, ro_call **call);

/* If the file has ops that we lack, a list of them all replaces the recorded failure. */
ro_status ro_library_blame_ops(const ro_library *library);

/* The place of a function's output, for a node that called the function by its name; or -1. */
int32_t ro_library_output(const ro_library *library, ro_bytes function, ro_bytes output);

typedef struct ro_importer {
    ro_library *library;
    const ro_node_defs *defs;
    ro_graph *graph;
    ro_call **calls; /* These two are by the number of the NodeDef. */
    ro_node **nodes;
    ro_sorter sorter;
    int32_t first_id; /* Of the nodes that it adds. */
    ro_tensors inputs;
    ro_writer name;

    /* The rest is for ro_graph_import. */
    const char *prefix;
    bool unique_names;
    struct ro_mapping *mappings;
    int32_t num_mappings;
    ro_table mapped; /* From a node's name to the first of its mappings. */
    ro_nodes controls;
} ro_importer;

/* The first stage. Close the importer even if it fails. */
ro_status ro_importer_open(ro_importer *self);
void ro_importer_close(ro_importer *self);

/* The second stage, in an open graph. A function's parameters must be in `nodes` already. */
ro_status ro_importer_add_nodes(ro_importer *self);

/* The tensor, or for a control input the node, that an input names. */
ro_status ro_importer_find(ro_importer *self, ro_bytes input, void **found);

#endif
