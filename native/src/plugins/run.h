/* One run of a plugin's shape rule, kernel or gradient rule, as the table's functions see it. */
#ifndef RO_PLUGINS_RUN_H
#define RO_PLUGINS_RUN_H

#include "plugins/host.h"

struct ro_plugin_run {
    ro_run *host;
    bool in_kernel;
    ro_backward *backward;        /* NULL except in a gradient rule. */
    ro_status status;             /* The first failure. */
    struct ro_access *access;     /* To all of the op's variables. */
    struct ro_plugin_edit *edits; /* For each of those, or NULL until they are locked. */
};

/* Makes a call unless the run has failed, and remembers its failure. */
#define ATTEMPT(run, call) ((run)->status != RO_OK ? (run)->status : ((run)->status = (call)))

RO_PRINTF(3) ro_status ro_plugin_fail(ro_plugin_run *run, ro_status code, const char *format, ...);

/* The host's own failures. As with ro_fail, a macro shows the compiler that it is not RO_OK. */
#define REFUSE(run, code, ...) (ro_plugin_fail(run, code, __VA_ARGS__), (ro_status)(code))

static inline ro_status require(ro_plugin_run *run, bool condition, const char *rule) {
    return condition ? run->status : REFUSE(run, RO_INTERNAL, "%s", rule);
}

static inline ro_status require_place(ro_plugin_run *run, bool given) {
    return require(run, given, "the place for a result must not be NULL");
}

static inline ro_status require_index(ro_plugin_run *run, const char *what, int32_t index,
                                      int32_t count) {
    if (index >= 0 && index < count)
        return run->status;
    return REFUSE(run, RO_OUT_OF_RANGE, "there is no %s %d among its %d", what, index, count);
}

/* Calls one of the plugin's functions, which may be NULL, and gives the run's status. */
ro_status ro_plugin_call(ro_plugin_run *run, ro_plugin_fn *function);

/* The part of the table that serves gradient rules. */
ro_tensor *ro_plugin_forward_input(ro_plugin_run *run, int32_t index);
ro_tensor *ro_plugin_forward_output(ro_plugin_run *run, int32_t index);
ro_tensor *ro_plugin_output_gradient(ro_plugin_run *run, int32_t index);
int32_t ro_plugin_wants_gradient(ro_plugin_run *run, int32_t index);
ro_tensor *ro_plugin_constant(ro_plugin_run *run, const ro_plugin_tensor *value);
ro_status ro_plugin_emit(ro_plugin_run *run, const char *op_name, const char *attrs,
                         ro_tensor *const *inputs, int32_t num_inputs, ro_tensor **outputs,
                         int32_t num_outputs);
ro_status ro_plugin_set_gradient(ro_plugin_run *run, int32_t index, ro_tensor *gradient);

#endif
