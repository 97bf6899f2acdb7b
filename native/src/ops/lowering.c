#include "ops/lowering.h"

bool ro_emit_needs(ro_backward *g, bool is_known, const char *what) {
    if (g->builder->status == RO_OK && !is_known)
        ro_emit_check(g, ro_fail(RO_UNIMPLEMENTED, "%s must be known as the graph is built", what));
    return g->builder->status == RO_OK;
}

void ro_lower_to_identity(ro_backward *g, ro_tensor **outputs) {
    memcpy(outputs, g->x, g->forward.num_outputs * sizeof(ro_tensor *));
}

static ro_status check_lowered(const ro_run *forward, ro_tensor *const *outputs) {
    for (int32_t i = 0; i < forward->num_outputs; i++) {
        ro_dtype dtype = ro_output_dtype(forward, i);

        if (!outputs[i] || outputs[i]->dtype != dtype)
            return ro_fail(RO_INTERNAL, "its lowering must give %s as output %d",
                           ro_dtype_name(dtype), i);
    }
    return RO_OK;
}

ro_tensor **ro_lower(ro_builder *builder, const ro_run *forward) {
    ro_backward g = {.builder = builder, .forward = *forward, .x = forward->in};
    ro_tensor **outputs = ro_emit_scratch(&g, forward->num_outputs, sizeof(ro_tensor *));

    if (outputs)
        forward->op->spec.lower(&g, outputs);
    if (!outputs || builder->status != RO_OK)
        return NULL;
    return ro_emit_check(&g, check_lowered(forward, outputs)) ? outputs : NULL;
}

/* ---- Running -------------------------------------------------------------------------------- */

/* It runs ops as parts of another, so that neither a tape nor a profile sees them. */
typedef struct part_runner {
    ro_builder builder;
    const ro_run *whole;
} part_runner;

static ro_status run_part(ro_builder *builder, const ro_call *call, ro_tensor *const *inputs,
                          int32_t num_inputs, ro_tensor **outputs, int32_t num_outputs) {
    const ro_run *whole = ((part_runner *)builder)->whole;
    ro_binding binding;

    ro_status status = ro_bind(&binding, call, inputs, num_inputs);
    if (status == RO_OK) {
        status = ro_run_op(&(ro_run){
            .op = binding.op,
            .attrs = binding.attrs,
            .context = whole->context,
            .in = inputs,
            .out = outputs,
            .num_inputs = num_inputs,
            .num_outputs = num_outputs,
            .threads = whole->threads,
            .job = whole->job,
            .node = whole->node,
        });
        ro_unbind(&binding);
    }
    return status == RO_OK ? RO_OK : ro_error_prepend("%s: ", call->op->spec.name);
}

__attribute__((noinline)) ro_status ro_run_lowered(ro_run *run) {
    const ro_op_spec *spec = &run->op->spec;
    part_runner runner = {{.apply = run_part, .context = run->context}, run};

    if (spec->shape && !(spec->flags & RO_OP_KERNEL_SHAPES))
        RO_TRY(spec->shape(run));

    ro_tensor **outputs = ro_lower(&runner.builder, run);
    for (int32_t i = 0; outputs && runner.builder.status == RO_OK && i < run->num_outputs; i++)
        runner.builder.status = ro_output_same(run, i, outputs[i]);
    return ro_builder_finish(&runner.builder);
}
