/* What export.c needs to make a graph fit for TensorFlow. */
#ifndef RO_GRAPHDEF_EXPORT_H
#define RO_GRAPHDEF_EXPORT_H

#include "graphdef/messages.h"

/* ---- Preparing a graph for export ----------------------------------------------------------- */

enum {
    RO_AS_FUNCTION = 1 << 0,     /* It will be a FunctionDef, with only the nodes that it needs. */
    RO_IN_PROGRAM_ORDER = 1 << 1 /* Control edges keep the order of what touches variables. */
};

/* A node as it was before it was lowered. Its parts have the ids from `first_part` to `end`. */
typedef struct ro_own_node {
    ro_node node;
    int32_t first_part, end;
    uint32_t checksum; /* Of those that have been written. */
} ro_own_node;

/* A copy of a graph that has only TensorFlow's ops. A zeroed one is empty. */
typedef struct ro_lowered {
    ro_graph *graph;
    ro_nodes order; /* The nodes to write. */
    ro_own_node *own;
    int32_t num_own, own_capacity;
    ro_table *counted; /* If the caller sets it, loops get counters. See ro_add_counter. */
} ro_lowered;

/* Clear it afterwards, even if this fails. */
ro_status ro_lower_graph(ro_lowered *lowered, const ro_graph *graph, uint32_t how);
void ro_lowered_clear(ro_lowered *lowered);

/*
 * Gives a loop, whose call is its own, the variables that TensorFlow's loops start with. `made`
 * keeps the new functions until it is forgotten.
 */
ro_status ro_add_counter(ro_node *loop, ro_table *made);
bool ro_has_counter(const ro_node *loop);
void ro_forget_counters(ro_table *made);

/* The NodeDef that a MissingOp came from, if it can be written back; or else no bytes. */
ro_bytes ro_original_of(const ro_node *node, bool is_in_function);

/* ---- Marks on our own ops; see marks.c ------------------------------------------------------ */

uint32_t ro_node_checksum(ro_message node);
void ro_mark_part(ro_writer *writer, const char *owner);
void ro_mark_own_op(ro_writer *writer, ro_bytes node_def, uint32_t checksum);
void ro_mark_function(ro_writer *writer, const ro_call *call, const ro_table *names);
void ro_mark_uncounted_loop(ro_writer *writer);

#endif
