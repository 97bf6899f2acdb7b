/* What the loader of plugins and the runner of their ops share. */
#ifndef RO_PLUGINS_HOST_H
#define RO_PLUGINS_HOST_H

#include "ops/run.h"
#include "rawops_plugin.h"

/* The details of a plugin's op. */
typedef struct ro_plugin_details {
    void *library;
    const char *path;
    ro_plugin_fn *shape, *kernel, *gradient;
    char text[]; /* Room for the path, and for the op's name and summary. */
} ro_plugin_details;

extern const ro_plugin_api ro_plugin_table;

ro_status ro_plugin_add_op(ro_plugin *plugin, const ro_plugin_op *declared);

/* The shape rule, kernel and gradient rule of a plugin's op. They call the plugin's own. */
ro_status ro_plugin_shape_rule(ro_run *run);
ro_status ro_plugin_kernel(ro_run *run);
void ro_plugin_gradient(ro_backward *g);

/* The kernel of an op with RO_PLUGIN_GENERATED; see generated.h. */
ro_status ro_generated_kernel(ro_run *run);

/* A plugin may give any number as a code. */
static inline ro_status ro_plugin_failure_code(ro_status code) {
    return code > RO_OK && code <= RO_UNAUTHENTICATED ? code : RO_UNKNOWN_ERROR;
}

#endif
