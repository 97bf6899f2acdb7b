/* Functions, and the catalogs in which a graph or an eager context finds them by name. */
#ifndef RO_TF_CATALOG_H
#define RO_TF_CATALOG_H

#include "base.h"
#include "locks.h"

struct TF_Function {
    ro_graph *body;        /* Finished. */
    ro_tensor *definition; /* The FunctionDef that it was imported from, or NULL. */
    tf_list attrs;         /* Notes that the caller attached. They have no effect. */
};

/* Takes over a body, or NULL from a failure. */
TF_Function *tf_function_of(ro_graph *body);
TF_Function *tf_function_copy(const TF_Function *function);
ro_tensor *tf_function_definition(const TF_Function *function);

typedef struct tf_catalog {
    tf_mutex mutex;
    tf_list functions;
} tf_catalog;

void tf_catalog_init(tf_catalog *catalog);
void tf_catalog_destroy(tf_catalog *catalog);

/* Adds a copy. Adding an equal function again does nothing. */
ro_status tf_catalog_add(tf_catalog *catalog, const TF_Function *function);
ro_status tf_catalog_remove(tf_catalog *catalog, const char *name);

/* The body of a function, for the caller to release, or a failure. */
ro_graph *tf_catalog_find(tf_catalog *catalog, const char *name, size_t length);

/* Appends a count of every body. */
ro_status tf_catalog_bodies(tf_catalog *catalog, tf_list *bodies);

int32_t tf_catalog_count(tf_catalog *catalog);

/* A copy of a function, or a failure. */
TF_Function *tf_catalog_at(tf_catalog *catalog, int32_t index);

#endif
