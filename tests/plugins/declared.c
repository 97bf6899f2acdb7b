/* Declares whatever op the environment describes, after one that is in order. */
#include <stdlib.h>

#include "rawops_plugin.h"

static ro_status scalars(const ro_plugin_api *api, ro_plugin_run *run) {
    for (int32_t i = 0; i < api->num_outputs(run); i++)
        RO_PLUGIN_TRY(api->declare_output(run, i, NULL, 0));
    return RO_OK;
}

RO_PLUGIN(api, plugin) {
    api->add_op(plugin, &(ro_plugin_op){.name = getenv("FIRST_OP"), .kernel = scalars});
    api->add_op(plugin, &(ro_plugin_op){.name = getenv("OP_NAME"),
                                        .inputs = getenv("OP_INPUTS"),
                                        .outputs = getenv("OP_OUTPUTS"),
                                        .attrs = getenv("OP_ATTRS"),
                                        .kernel = scalars});
    return RO_OK;
}
