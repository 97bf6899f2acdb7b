#include "autodiff/engine.h"

#include "core/memory.h"
#include "run/executor.h"

/* A tensor that depends on a source, and the gradient that has reached it so far. */
typedef struct flow {
    const void *identity;
    ro_tensor *dense;    /* It owns this, and the parts. */
    ro_gradient *sparse; /* They are joined at the end, so that each is copied once. */
    int32_t num_sparse, sparse_capacity;
    bool is_source, is_stop, is_zero;
} flow;

typedef struct sweep {
    ro_backward g; /* For ops that belong to no rule. */
    ro_table by_identity;
    flow *flows;
    int64_t num_flows;
} sweep;

static flow *find_flow(const sweep *state, ro_tensor *const *place) {
    return *place ? ro_table_get(&state->by_identity, ro_identity_at(place), sizeof(void *)) : NULL;
}

static flow *add_flow(sweep *state, ro_tensor *const *place) {
    flow *found = find_flow(state, place);
    if (found)
        return found;

    found = &state->flows[state->num_flows++];
    memcpy(&found->identity, ro_identity_at(place), sizeof(void *));
    ro_emit_check(&state->g,
                  ro_table_put(&state->by_identity, &found->identity, sizeof(void *), found));
    return found;
}

/* ---- Sums of gradients ---------------------------------------------------------------------- */

static ro_gradient joined(ro_backward *g, const ro_gradient *parts, int32_t count) {
    ro_tensor **values = ro_emit_scratch(g, 2LL * count, sizeof(ro_tensor *));
    if (!values)
        return (ro_gradient){0};

    ro_tensor **indices = values + count, *axis = ro_emit_int(g, 0);
    ro_dtype dtype = parts[0].indices->dtype;

    for (int32_t i = 0; i < count; i++)
        dtype = parts[i].indices->dtype == dtype ? dtype : RO_INT64;
    for (int32_t i = 0; i < count; i++) {
        values[i] = parts[i].values;
        indices[i] = ro_emit_cast(g, parts[i].indices, dtype);
    }
    return ro_sparse_gradient(ro_emit_concat(g, values, count, axis),
                              ro_emit_concat(g, indices, count, axis), parts[0].dense_shape);
}

ro_gradient ro_gradient_add(ro_backward *g, ro_gradient a, ro_gradient b) {
    if (!a.values || !b.values)
        return a.values ? a : b;
    if (a.indices && b.indices)
        return joined(g, (ro_gradient[]){a, b}, 2);

    ro_tensor *left = ro_emit_dense(g, a), *right = ro_emit_dense(g, b);
    return (ro_gradient){
        .values = ro_emit(g, a.values->dtype == RO_VARIANT ? "AddN" : "AddV2", left, right)};
}

static void accumulate(ro_backward *g, flow *into, ro_gradient gradient) {
    if (!gradient.values) {
        into->is_zero |= gradient.is_zero;
    } else if (!gradient.indices) {
        ro_tensor *old = into->dense;
        into->dense = ro_ref(ro_gradient_add(g, (ro_gradient){.values = old}, gradient).values);
        ro_unref(old);
    } else if (ro_emit_check(g, ro_reserve(&into->sparse, &into->sparse_capacity,
                                           into->num_sparse + 1LL, sizeof gradient))) {
        into->sparse[into->num_sparse++] = ro_sparse_gradient(
            ro_ref(gradient.values), ro_ref(gradient.indices), ro_ref(gradient.dense_shape));
    }
}

static ro_gradient total_of(ro_backward *g, const flow *from) {
    ro_gradient sparse = from->num_sparse == 0   ? (ro_gradient){0}
                         : from->num_sparse == 1 ? from->sparse[0]
                                                 : joined(g, from->sparse, from->num_sparse);
    return ro_gradient_add(g, (ro_gradient){.values = from->dense}, sparse);
}

static void drain(flow *done) {
    for (int32_t i = 0; i < done->num_sparse; i++) {
        ro_unref(done->sparse[i].values);
        ro_unref(done->sparse[i].indices);
        ro_unref(done->sparse[i].dense_shape);
    }
    ro_free(done->sparse);
    ro_unref(done->dense);
    *done = (flow){.identity = done->identity};
}

/* The builder holds it. */
static ro_gradient result_of(ro_backward *g, const flow *source) {
    ro_gradient total = total_of(g, source);

    total.is_zero = !total.values && source->is_zero;
    ro_builder_hold_gradient(g->builder, total);
    return total;
}

/* ---- One step ------------------------------------------------------------------------------- */

static const ro_host_rule *host_rule_of(const ro_record *record) {
    return record->call ? atomic_load(&((ro_op *)record->call->op)->host_rule) : record->rule;
}

static bool takes_sparse(const ro_record *record) {
    return record->call &&
           (record->call->op->spec.flags & RO_OP_TAKES_SPARSE || ro_control_of(record->call->op));
}

static void apply_rule(const ro_record *record, ro_backward *g) {
    const ro_host_rule *host_rule = host_rule_of(record);

    if (host_rule || !record->call)
        ro_host_rule_apply(host_rule, record->call, g);
    else if (ro_control_of(record->call->op))
        ro_control_gradient(g);
    else if (!record->call->op->spec.gradient && record->call->op->spec.lower)
        ro_lowered_gradient(g);
    else if (!record->call->op->spec.gradient)
        ro_emit_check(g, ro_fail(RO_UNIMPLEMENTED, "the op has no gradient rule: register one, "
                                                   "or cut the flow with stop_gradient"));
    else if (ro_check_static_shapes(g))
        record->call->op->spec.gradient(g);
}

static bool has_gradient(const flow *output) {
    return output && !output->is_stop && (output->dense || output->num_sparse > 0);
}

static bool is_reached(const sweep *state, const ro_record *record) {
    bool has_dy = false, wants_dx = false;

    for (int32_t i = 0; i < record->num_outputs && !has_dy; i++)
        has_dy = ro_carries_gradient(record->outputs[i]) &&
                 has_gradient(find_flow(state, &record->outputs[i]));
    for (int32_t i = 0; has_dy && i < record->num_inputs && !wants_dx; i++)
        wants_dx = find_flow(state, &record->inputs[i]) != NULL;
    return wants_dx;
}

/* Whether broadcasting against `other` could repeat x, as far as static shapes tell. */
static bool may_stretch(const ro_tensor *other, const ro_tensor *x) {
    int32_t extra = x->shape.rank - other->shape.rank;

    if (other == x || other->shape.rank == 0)
        return false;
    if (other->shape.rank == RO_UNKNOWN || extra < 0)
        return true;

    for (int32_t axis = 0; axis < other->shape.rank; axis++) {
        int64_t dim = x->shape.dims[extra + axis];
        if ((dim == 1 || dim == RO_UNKNOWN) && other->shape.dims[axis] != 1)
            return true;
    }
    return false;
}

static bool may_be_broadcast(const ro_record *record, const ro_tensor *x) {
    if (!record->call || !(record->call->op->spec.flags & RO_OP_ELEMENTWISE))
        return false;

    for (int32_t i = 0; i < record->num_inputs; i++) {
        if (may_stretch(record->inputs[i], x))
            return true;
    }
    return false;
}

static void give_to_input(sweep *state, const ro_record *record, ro_backward *g, int32_t input) {
    ro_gradient dx = g->dx[input] ? (ro_gradient){.values = g->dx[input]} : g->sparse_dx[input];
    ro_tensor *x = record->inputs[input];
    ro_dtype dtype = ro_gradient_dtype(x);

    if (dx.values && dx.values->dtype != dtype && dtype != RO_NO_DTYPE) {
        ro_emit_check(g, ro_invalid("the gradient of input %d must be %s, but it is %s", input,
                                    ro_dtype_name(dtype), ro_dtype_name(dx.values->dtype)));
        return;
    }

    if (dx.values && may_be_broadcast(record, x))
        dx = (ro_gradient){.values = ro_emit_unbroadcast(g, ro_emit_dense(g, dx), x)};
    accumulate(g, find_flow(state, &record->inputs[input]), dx);
}

static void differentiate(sweep *state, const ro_record *record) {
    int32_t inputs = record->num_inputs, outputs = record->num_outputs;
    ro_backward step = {
        .builder = state->g.builder,
        .forward = {.op = record->call ? record->call->op : NULL,
                    .attrs = record->call ? record->call->attrs : NULL,
                    .context = state->g.builder->context,
                    .in = record->inputs,
                    .out = (ro_tensor **)record->outputs,
                    .num_inputs = inputs,
                    .num_outputs = outputs},
        .node = record->node,
        .x = record->inputs,
        .y = record->outputs,
    };
    ro_backward *g = &step;

    ro_gradient *sparse = ro_emit_scratch(g, (int64_t)inputs + outputs, sizeof *sparse);
    ro_tensor **dense = ro_emit_scratch(g, (int64_t)inputs + outputs, sizeof(ro_tensor *));
    bool *wants = ro_emit_scratch(g, inputs, sizeof *wants);
    if (!wants)
        return;

    g->wants = wants;
    g->dx = dense;
    g->dy = dense + inputs;
    g->sparse_dx = sparse;
    g->sparse_dy = sparse + inputs;

    for (int32_t i = 0; i < inputs; i++)
        wants[i] = find_flow(state, &record->inputs[i]) != NULL;
    for (int32_t i = 0; i < outputs; i++) {
        const flow *output = find_flow(state, &record->outputs[i]);
        if (ro_carries_gradient(record->outputs[i]) && has_gradient(output))
            sparse[inputs + i] = total_of(g, output);
        if (!takes_sparse(record))
            g->dy[i] = ro_emit_dense(g, sparse[inputs + i]);
    }

    if (g->builder->status == RO_OK)
        apply_rule(record, g);
    for (int32_t i = 0; i < inputs && g->builder->status == RO_OK; i++) {
        if (wants[i])
            give_to_input(state, record, g, i);
    }
}

/* ---- The sweep ------------------------------------------------------------------------------ */

static void mark_dependents(sweep *state, const ro_record *record) {
    bool depends = false;

    if (record->call && record->call->op->spec.gradient == ro_no_gradient)
        return;

    for (int32_t i = 0; i < record->num_inputs && !depends; i++)
        depends = find_flow(state, &record->inputs[i]) != NULL;
    for (int32_t i = 0; depends && i < record->num_outputs; i++) {
        if (ro_carries_gradient(record->outputs[i]))
            add_flow(state, &record->outputs[i]);
    }
}

static void plant_seeds(sweep *state, const ro_query *query) {
    ro_backward *g = &state->g;

    for (int32_t i = 0; i < query->num_targets; i++) {
        flow *target = find_flow(state, &query->targets[i]);
        ro_gradient seed = query->seeds[i];

        if (target && !seed.values && !seed.is_zero) {
            ro_tensor *one =
                ro_emit_constant(g, ro_tensor_from_float(ro_gradient_dtype(query->targets[i]), 1));
            bool is_scalar =
                query->targets[i]->shape.rank == 0 && query->targets[i]->dtype != RO_RESOURCE;
            seed.values =
                is_scalar ? one : ro_emit(g, "Fill", ro_emit_shape(g, query->targets[i]), one);
        }
        if (target)
            accumulate(g, target, seed);
    }
}

/* A gradient that is known to be zero takes no rule. */
static void pass_zero(sweep *state, const ro_record *record) {
    bool is_zero = false;

    for (int32_t i = 0; i < record->num_outputs && !is_zero; i++) {
        const flow *output = find_flow(state, &record->outputs[i]);
        is_zero = output && output->is_zero && !output->is_stop;
    }
    for (int32_t i = 0; is_zero && i < record->num_inputs; i++) {
        flow *input = find_flow(state, &record->inputs[i]);
        if (input)
            input->is_zero = true;
    }
}

/* A rough measure of what a step's rule costs. */
static int64_t elements_of(const ro_record *record) {
    int64_t elements = 0;

    for (int32_t i = 0; i < record->num_inputs + record->num_outputs; i++) {
        const ro_tensor *tensor =
            i < record->num_inputs ? record->inputs[i] : record->outputs[i - record->num_inputs];
        elements += ro_as_symbol(tensor) ? 0 : tensor->size;
    }
    return elements;
}

static void step_back(sweep *state, const ro_record *record) {
    ro_builder *builder = state->g.builder;
    int32_t mark = builder->num_held;

    builder->source = record->node;
    differentiate(state, record);
    builder->source = NULL;
    ro_builder_release(builder, mark);

    if (builder->status != RO_OK && record->call && !ro_control_of(record->call->op))
        ro_error_prepend("the gradient of %s: ", record->call->op->spec.name);
    if (builder->status != RO_OK && record->node)
        ro_blame(record->node);

    for (int32_t i = 0; i < record->num_outputs; i++) {
        flow *done = find_flow(state, &record->outputs[i]);
        if (done && !done->is_source)
            drain(done);
    }
}

void ro_backpropagate(ro_builder *builder, const ro_record *records, int32_t num_records,
                      const ro_query *query, ro_gradient *results) {
    sweep state = {.g.builder = builder};
    ro_job job = {0};
    int64_t most_flows = query->num_sources;

    for (int32_t i = 0; i < num_records; i++)
        most_flows += records[i].num_outputs;
    if (!(state.flows = ro_emit_scratch(&state.g, most_flows, sizeof(flow))))
        return;

    for (int32_t i = 0; i < query->num_sources; i++) {
        if (query->sources[i] && ro_dtype_in(query->sources[i]->dtype, RO_DIFFERENTIABLE))
            add_flow(&state, &query->sources[i])->is_source = true;
    }
    for (int32_t i = 0; i < num_records && builder->status == RO_OK; i++)
        mark_dependents(&state, &records[i]);
    for (int32_t i = 0; i < query->num_stops; i++) {
        flow *stop = find_flow(&state, &query->stops[i]);
        if (stop)
            stop->is_stop = true;
    }

    plant_seeds(&state, query);
    for (int32_t i = num_records - 1; i >= 0 && builder->status == RO_OK; i--) {
        if (!is_reached(&state, &records[i]))
            pass_zero(&state, &records[i]);
        else if (ro_emit_check(&state.g, ro_job_tick(&job, elements_of(&records[i]))))
            step_back(&state, &records[i]);
    }

    for (int32_t i = 0; i < query->num_sources; i++) {
        const flow *source = find_flow(&state, &query->sources[i]);
        results[i] = source ? result_of(&state.g, source) : (ro_gradient){0};
    }
    for (int64_t i = 0; i < state.num_flows; i++)
        drain(&state.flows[i]);
    ro_table_clear(&state.by_identity);
}
