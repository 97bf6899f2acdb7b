/* An op with a tensor attr. Build it with: rawops build-op scale_by.c -o scale_by.so */
#include <stdbool.h>

#include "rawops_plugin.h"

typedef struct scaling {
    ro_plugin_tensor x, factors;
    float *y;
} scaling;

/* While a graph is built, parts of the shape of `x` may be unknown. */
static bool could_match(const ro_plugin_tensor *x, const ro_plugin_tensor *factors) {
    if (x->rank != RO_UNKNOWN && x->rank != factors->rank)
        return false;

    for (int32_t i = 0; i < x->rank; i++) {
        if (x->dims[i] != RO_UNKNOWN && x->dims[i] != factors->dims[i])
            return false;
    }
    return true;
}

static ro_status scale_by_shape(const ro_plugin_api *api, ro_plugin_run *run) {
    ro_plugin_tensor x, factors;
    RO_PLUGIN_TRY(api->input(run, 0, &x));
    RO_PLUGIN_TRY(api->attr_tensor(run, "factors", 0, &factors));

    if (factors.dtype != RO_FLOAT32 && factors.dtype != RO_FLOAT64 && factors.dtype != RO_INT32 &&
        factors.dtype != RO_INT64)
        return api->fail(run, RO_INVALID_ARGUMENT,
                         "factors must be float32, float64, int32 or int64");
    if (factors.size != 1 && !could_match(&x, &factors))
        return api->fail(run, RO_INVALID_ARGUMENT,
                         "factors must have one element or the shape of x, but it has %lld "
                         "elements and rank %d",
                         (long long)factors.size, factors.rank);

    return api->declare_output(run, 0, x.dims, x.rank);
}

/* A tensor attr has the dtype that its caller gave it. */
static float factor_at(const ro_plugin_tensor *factors, int64_t index) {
    switch (factors->dtype) {
    case RO_FLOAT64: return (float)((const double *)factors->data)[index];
    case RO_INT32: return (float)((const int32_t *)factors->data)[index];
    case RO_INT64: return (float)((const int64_t *)factors->data)[index];
    default: return ((const float *)factors->data)[index];
    }
}

static void scale_range(void *argument, int64_t begin, int64_t end) {
    const scaling *job = argument;
    const float *x = job->x.data;

    for (int64_t i = begin; i < end; i++)
        job->y[i] = x[i] * factor_at(&job->factors, job->factors.size == 1 ? 0 : i);
}

static ro_status scale_by_kernel(const ro_plugin_api *api, ro_plugin_run *run) {
    scaling job = {.y = api->output_data(run, 0)};
    RO_PLUGIN_TRY(api->input(run, 0, &job.x));
    RO_PLUGIN_TRY(api->attr_tensor(run, "factors", 0, &job.factors));

    return api->parallel_for(run, job.x.size, 1 << 15, scale_range, &job);
}

/* The op is linear, so its gradient is the same op, with the same factors. */
static ro_status scale_by_gradient(const ro_plugin_api *api, ro_plugin_run *run) {
    ro_tensor *dy = api->output_gradient(run, 0), *dx;

    RO_PLUGIN_TRY(api->emit(run, "ScaleBy", "factors", &dy, 1, &dx, 1));
    return api->set_gradient(run, 0, dx);
}

static const ro_plugin_op scale_by = {
    .name = "ScaleBy",
    .summary = "Multiplies x by factors, which has one element or the shape of x.",
    .inputs = "x: float",
    .outputs = "y: float",
    .attrs = "factors: tensor = { dtype: DT_FLOAT float_val: 1 }",
    .shape = scale_by_shape,
    .kernel = scale_by_kernel,
    .gradient = scale_by_gradient,
};

RO_PLUGIN(api, plugin) {
    return api->add_op(plugin, &scale_by);
}
