/* The functions that imported nodes may name, and the call that each node makes. */
#ifndef RO_GRAPHDEF_LIBRARY_H
#define RO_GRAPHDEF_LIBRARY_H

#include "graphdef/messages.h"

/* Those of a GraphDef, which are built when they are first named, or those of the host. */
typedef struct ro_library {
    ro_linker linker;
    const ro_graph_def *file;
    struct ro_built *built;
    ro_graph *const *given;
    int32_t num_given, depth;
} ro_library;

ro_status ro_library_open(ro_library *library, const ro_graph_def *file);
void ro_library_close(ro_library *library);

/* ro_graph_import for the library's file, with unique names. It gives the range of the new ids. */
ro_status ro_library_import(ro_library *library, ro_graph *graph, const char *prefix,
                            ro_node **nodes, int32_t *first_id, int32_t *end_id);

bool ro_library_has(const ro_library *library, ro_bytes name);

/* The place of a function's output, for a node that called the function by its name; or -1. */
int32_t ro_library_output(const ro_library *library, ro_bytes function, ro_bytes output);

#endif
