/* Ops that give x^3: one with no gradient rule, and one whose rule is in C. */
#include <string.h>

#include "rawops_plugin.h"

static ro_status kernel(const ro_plugin_api *api, ro_plugin_run *run) {
    ro_plugin_tensor x;
    RO_PLUGIN_TRY(api->input(run, 0, &x));
    RO_PLUGIN_TRY(api->declare_output(run, 0, x.dims, x.rank));

    const float *in = x.data;
    float *out = api->output_data(run, 0);
    for (int64_t i = 0; i < x.size; i++)
        out[i] = in[i] * in[i] * in[i];
    return RO_OK;
}

static ro_tensor *times(const ro_plugin_api *api, ro_plugin_run *run, ro_tensor *a, ro_tensor *b) {
    ro_tensor *product;
    api->emit(run, "Mul", NULL, (ro_tensor *[]){a, b}, 2, &product, 1);
    return product;
}

/* The attr `step` names one more op to put the result through, or a mistake to make. */
static ro_status gradient(const ro_plugin_api *api, ro_plugin_run *run) {
    const char *step, *attrs;
    int64_t bytes;
    RO_PLUGIN_TRY(api->attr_string(run, "step", 0, &step, &bytes));
    RO_PLUGIN_TRY(api->attr_string(run, "step_attrs", 0, &attrs, &bytes));

    ro_plugin_tensor three = {.dtype = RO_FLOAT32, .size = 1, .data = &(float){3}};
    ro_tensor *x = api->forward_input(run, 0), *dy = api->output_gradient(run, 0);
    ro_tensor *slope = times(api, run, api->constant(run, &three), times(api, run, x, x));
    ro_tensor *dx = times(api, run, dy, slope);

    if (strcmp(step, "declare") == 0)
        api->declare_output(run, 0, NULL, 0);
    else if (strcmp(step, "index") == 0)
        api->forward_output(run, 1);
    else if (strcmp(step, "null") == 0)
        dx = NULL;
    else
        api->emit(run, step, attrs, (ro_tensor *[]){dx}, 1, &dx, 1);

    if (api->wants_gradient(run, 0))
        api->set_gradient(run, 0, dx);
    return RO_OK;
}

RO_PLUGIN(api, plugin) {
    ro_plugin_op op = {.name = "CubeWithoutRule", .inputs = "x: float", .outputs = "y: float"};
    op.kernel = kernel;
    api->add_op(plugin, &op);

    op.name = "CubeWithHostRule";
    api->add_op(plugin, &op);

    op.name = "CubeWithOwnRule";
    op.attrs =
        "step: string = 'Identity'; step_attrs: string = ''; alpha: float = 2; DstT: int = 0";
    op.gradient = gradient;
    return api->add_op(plugin, &op);
}
