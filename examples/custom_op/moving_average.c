/* An op that updates a variable. Build it with: rawops build-op moving_average.c -o average.so */
#include <stdbool.h>

#include "rawops_plugin.h"

static bool same_shape(const ro_plugin_tensor *a, const ro_plugin_tensor *b) {
    bool same = a->rank == b->rank;

    for (int32_t i = 0; same && i < a->rank; i++)
        same = a->dims[i] == b->dims[i];
    return same;
}

static ro_status moving_average_kernel(const ro_plugin_api *api, ro_plugin_run *run) {
    ro_plugin_tensor current, value;
    double decay;
    RO_PLUGIN_TRY(api->attr_float(run, "decay", 0, &decay));
    RO_PLUGIN_TRY(api->input(run, 1, &value));
    RO_PLUGIN_TRY(api->lock_variable(run, 0, RO_FLOAT32, &current));

    /* Every check comes before the first write, so a failure changes nothing. */
    if (!same_shape(&current, &value))
        return api->fail(run, RO_INVALID_ARGUMENT, "value must have the variable's shape");

    float *average = api->edit_variable(run, 0, RO_EDIT_IN_PLACE);
    if (!average)
        return RO_ABORTED; /* The caller gets the failure that edit_variable recorded. */

    const float *values = value.data;
    for (int64_t i = 0; i < value.size; i++)
        average[i] += (float)(1 - decay) * (values[i] - average[i]);
    return RO_OK;
}

static const ro_plugin_op moving_average = {
    .name = "MovingAverage",
    .summary = "Moves a variable towards a value, keeping the share decay of the old one.",
    .inputs = "average: resource; value: float",
    .attrs = "decay: float = 0.9",
    .kernel = moving_average_kernel,
};

RO_PLUGIN(api, plugin) {
    return api->add_op(plugin, &moving_average);
}
