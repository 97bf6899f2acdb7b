/* Eager execution: bind a call to its inputs, and run it. */
#include "core/profile.h"
#include "ops/run.h"
#include "state/context.h"

_Thread_local ro_status (*ro_recorder)(ro_run *run);
atomic_int ro_recording_tapes;

static ro_status check_call(const ro_call *call, ro_tensor *const *inputs, int32_t num_inputs,
                            bool allows_symbols) {
    RO_TRY(ro_expect(call, &ro_call_class, "call"));
    if (ro_expect_array(inputs, num_inputs, "inputs"))
        return ro_error_prepend("%s: ", call->op->spec.name);

    for (int32_t i = 0; i < num_inputs; i++) {
        if (allows_symbols && inputs[i] && inputs[i]->object.type->is_symbol)
            continue;
        if (ro_expect_tensor(inputs[i], "an input"))
            return ro_error_prepend("%s: ", call->op->spec.name);
    }
    return RO_OK;
}

int32_t ro_call_num_outputs(const ro_call *call, ro_tensor *const *inputs, int32_t num_inputs) {
    ro_binding binding;

    if (check_call(call, inputs, num_inputs, true))
        return -1;
    if (ro_bind(&binding, call, inputs, num_inputs)) {
        ro_error_prepend("%s: ", call->op->spec.name);
        return -1;
    }

    ro_unbind(&binding);
    return binding.num_outputs;
}

static ro_status run_bound(ro_context *context, const ro_binding *binding, ro_tensor *const *inputs,
                           int32_t num_inputs, ro_tensor **outputs, int32_t num_outputs) {
    if (num_outputs != binding->num_outputs || (!outputs && num_outputs > 0))
        return ro_invalid("the call gives %d outputs, but there is room for %d",
                          binding->num_outputs, outputs ? num_outputs : 0);

    for (int32_t i = 0; i < num_outputs; i++)
        outputs[i] = NULL;

    ro_run run = {
        .op = binding->op,
        .attrs = binding->attrs,
        .context = context,
        .in = inputs,
        .out = outputs,
        .num_inputs = num_inputs,
        .num_outputs = num_outputs,
        .threads = ro_threads_of(context),
    };
    if (!ro_is_profiling())
        return ro_is_recording() ? ro_recorder(&run) : ro_run_op(&run);

    /* An op that runs functions is left out, because their steps show up themselves. */
    ro_timing timing = ro_timing_begin();
    RO_TRY(ro_is_recording() ? ro_recorder(&run) : ro_run_op(&run));
    if (!(binding->op->spec.flags & RO_OP_CONTROL))
        ro_timing_end(timing, binding->op->spec.name, "");
    return RO_OK;
}

ro_status ro_execute(ro_context *context, const ro_call *call, ro_tensor *const *inputs,
                     int32_t num_inputs, ro_tensor **outputs, int32_t num_outputs) {
    ro_binding binding;
    RO_TRY(ro_expect(context, &ro_context_class, "context"));
    RO_TRY(check_call(call, inputs, num_inputs, false));

    ro_status status = ro_bind(&binding, call, inputs, num_inputs);
    if (status == RO_OK) {
        status = run_bound(context, &binding, inputs, num_inputs, outputs, num_outputs);
        ro_unbind(&binding);
    }
    return status == RO_OK ? RO_OK : ro_error_prepend("%s: ", call->op->spec.name);
}

__attribute__((flatten)) ro_tensor *ro_apply(ro_context *context, const ro_call *call,
                                             ro_tensor *const *inputs, int32_t num_inputs) {
    ro_tensor *output = NULL;
    return ro_execute(context, call, inputs, num_inputs, &output, 1) ? NULL : output;
}
