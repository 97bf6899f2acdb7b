/* Kernels that make mistakes, and one that reads every kind of attr. */
#include <string.h>

#include "rawops_plugin.h"

static ro_status careless(const ro_plugin_api *api, ro_plugin_run *run) {
    const char *mistake;
    int64_t number;
    ro_plugin_tensor value;
    RO_PLUGIN_TRY(api->attr_string(run, "mistake", 0, &mistake, &number));
    RO_PLUGIN_TRY(api->lock_variable(run, 0, RO_FLOAT32, &value));

    int32_t how = strcmp(mistake, "early") == 0 ? RO_EDIT_IN_PLACE : RO_EDIT_COPY;
    float *data = api->edit_variable(run, 0, how);
    if (!data)
        return RO_ABORTED;
    data[0] += 1;

    if (strcmp(mistake, "forget") != 0)
        api->declare_output(run, 0, (int64_t[]){1000}, 1);
    if (strcmp(mistake, "fail") == 0)
        return api->fail(run, RO_DATA_LOSS, "lost %d", 7);
    if (strcmp(mistake, "input") == 0)
        api->input(run, 5, &value);
    if (strcmp(mistake, "output") == 0)
        api->output_data(run, -1);
    if (strcmp(mistake, "attr") == 0)
        api->attr_int(run, "absent", 0, &number);
    if (strcmp(mistake, "kind") == 0)
        api->attr_tensor(run, "mistake", 0, &value);
    if (strcmp(mistake, "twice") == 0)
        api->declare_output(run, 0, NULL, 0);
    return strcmp(mistake, "silent") == 0 ? -3 : RO_OK;
}

static ro_status count_each(const ro_plugin_api *api, ro_plugin_run *run) {
    for (int32_t i = 0; i < api->num_inputs(run); i++) {
        ro_plugin_tensor value;
        RO_PLUGIN_TRY(api->lock_variable(run, i, RO_INT32, &value));

        int32_t *data = api->edit_variable(run, i, RO_EDIT_IN_PLACE);
        for (int64_t j = 0; data && j < value.size; j++)
            data[j]++;
    }
    return RO_OK;
}

/* Adds 1 in place to the given rows of a vector, or to all of it if there are none. */
static ro_status bump(const ro_plugin_api *api, ro_plugin_run *run) {
    ro_plugin_tensor value, rows;
    int64_t fails;
    RO_PLUGIN_TRY(api->attr_int(run, "fails", 0, &fails));
    RO_PLUGIN_TRY(api->input(run, 1, &rows));
    RO_PLUGIN_TRY(api->lock_variable(run, 0, RO_INT32, &value));

    int32_t *data = rows.size ? api->edit_rows(run, 0, rows.data, rows.size)
                              : api->edit_variable(run, 0, RO_EDIT_IN_PLACE);
    for (int64_t i = 0; data && i < (rows.size ? rows.size : value.size); i++)
        data[rows.size ? ((const int64_t *)rows.data)[i] : i]++;
    return fails ? RO_DATA_LOSS : RO_OK;
}

static ro_status echo(const ro_plugin_api *api, ro_plugin_run *run) {
    int64_t last, dtype;
    int32_t rank;
    double real;
    const int64_t *dims;
    RO_PLUGIN_TRY(api->attr_int(run, "ints", api->attr_length(run, "ints") - 1, &last));
    RO_PLUGIN_TRY(api->attr_int(run, "kind", 0, &dtype));
    RO_PLUGIN_TRY(api->attr_float(run, "real", 0, &real));
    RO_PLUGIN_TRY(api->attr_shape(run, "shape", 0, &dims, &rank));
    RO_PLUGIN_TRY(api->declare_output(run, 0, (int64_t[]){4}, 1));

    double values[] = {(double)last, (double)dtype, real, rank};
    memcpy(api->output_data(run, 0), values, sizeof values);
    return RO_OK;
}

static const ro_plugin_op ops[] = {
    {"Careless", "", "v: resource", "y: float", "mistake: string = ''", .kernel = careless},
    {"CarelessReader", "", "v: resource", "y: float", "mistake: string = ''", RO_PLUGIN_READS_ONLY,
     .kernel = careless},
    {"Bump", "", "v: resource; rows: int64", "", "fails: bool = false", .kernel = bump},
    {"CountEach", "", "variables: N * resource", "", "N: int", .kernel = count_each},
    {"Echo", "", "", "y: double",
     "ints: list(int) = [1, 2]; kind: type = DT_INT32; real: float = -1.5e1; "
     "shape: shape = { dim { size: 2 } dim { size: -1 } }",
     .kernel = echo},
};

RO_PLUGIN(api, plugin) {
    for (size_t i = 0; i < sizeof ops / sizeof *ops; i++)
        RO_PLUGIN_TRY(api->add_op(plugin, &ops[i]));
    return RO_OK;
}
