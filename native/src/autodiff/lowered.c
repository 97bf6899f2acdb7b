/*
 * The gradient of an op that has a `lower` rule and no gradient rule. The op is lowered again, and
 * the steps that this takes are differentiated. They are ordinary ops, so that can be repeated.
 */
#include "autodiff/engine.h"
#include "core/memory.h"
#include "ops/lowering.h"

/* It passes ops on to another builder, and keeps a record of each while it is on. */
typedef struct recorder {
    ro_builder builder;
    ro_builder *target;
    bool is_on;
    ro_record *records;
    int32_t count, capacity;
} recorder;

static ro_status add_record(recorder *self, const ro_call *call, ro_tensor *const *inputs,
                            int32_t num_inputs, ro_tensor **outputs, int32_t num_outputs) {
    ro_binding binding;

    if (call->op->spec.flags & RO_OP_STATEFUL)
        return ro_fail(RO_UNIMPLEMENTED,
                       "the op has no gradient rule, and %s, which it is made of, cannot run "
                       "again: register a rule, or cut the flow with stop_gradient",
                       call->op->spec.name);

    RO_TRY(ro_reserve(&self->records, &self->capacity, self->count + 1LL, sizeof(ro_record)));
    RO_TRY(ro_bind(&binding, call, inputs, num_inputs));
    call = ro_builder_hold(&self->builder, ro_call_with(binding.op, binding.attrs));
    ro_unbind(&binding);

    ro_tensor **kept =
        ro_emit_scratch(&(ro_backward){.builder = &self->builder}, num_inputs, sizeof(ro_tensor *));
    if (!kept)
        return ro_failure();

    for (int32_t i = 0; i < num_inputs; i++)
        kept[i] = inputs[i];
    self->records[self->count++] =
        (ro_record){call, NULL, NULL, kept, outputs, num_inputs, num_outputs};
    return RO_OK;
}

static ro_status record(ro_builder *builder, const ro_call *call, ro_tensor *const *inputs,
                        int32_t num_inputs, ro_tensor **outputs, int32_t num_outputs) {
    recorder *self = (recorder *)builder;

    if (self->is_on)
        RO_TRY(add_record(self, call, inputs, num_inputs, outputs, num_outputs));
    return self->target->apply(self->target, call, inputs, num_inputs, outputs, num_outputs);
}

/* A tensor that is several of the inputs gets its whole gradient as the first of them. */
static bool is_source(const ro_backward *g, int32_t input) {
    for (int32_t i = 0; i < input; i++) {
        if (g->x[i] == g->x[input])
            return false;
    }
    return g->wants[input];
}

static void sweep_back(recorder *self, ro_backward *g, ro_tensor *const *outputs) {
    int32_t num_inputs = g->forward.num_inputs, num_outputs = g->forward.num_outputs;
    ro_tensor **sources = ro_emit_scratch(g, num_inputs, sizeof(ro_tensor *));
    ro_tensor **targets = ro_emit_scratch(g, num_outputs, sizeof(ro_tensor *));
    if (!targets)
        return;

    for (int32_t i = 0; i < num_inputs; i++)
        sources[i] = is_source(g, i) ? g->x[i] : NULL;
    for (int32_t i = 0; i < num_outputs; i++)
        targets[i] = g->sparse_dy[i].values ? outputs[i] : NULL;

    ro_query query = {
        .targets = targets,
        .seeds = g->sparse_dy,
        .sources = sources,
        .num_targets = num_outputs,
        .num_sources = num_inputs,
    };
    ro_backpropagate(&self->builder, self->records, self->count, &query, g->sparse_dx);

    for (int32_t i = 0; self->builder.status == RO_OK && i < num_inputs; i++)
        ro_builder_hold_gradient(g->builder, g->sparse_dx[i]);
}

void ro_lowered_gradient(ro_backward *g) {
    recorder self = {
        .builder = {.apply = record, .context = g->builder->context, .graph = g->builder->graph},
        .target = g->builder,
        .is_on = true,
    };

    if (!ro_check_static_shapes(g))
        return;

    ro_tensor **outputs = ro_lower(&self.builder, &g->forward);
    self.is_on = false;
    if (outputs)
        sweep_back(&self, g, outputs);

    ro_emit_check(g, ro_builder_finish(&self.builder));
    ro_free(self.records);
}
