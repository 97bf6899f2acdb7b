/* Gradient rules that are functions of the host's. */
#include "autodiff/engine.h"
#include "core/memory.h"
#include "run/program.h"

static void destroy_rule(void *object) {
    ro_host_rule *rule = object;

    if (rule->release)
        rule->release(rule->user);
    ro_free(rule);
}

static const ro_class rule_class = {.name = "a gradient rule", .destroy = destroy_rule};

ro_host_rule *ro_host_rule_new(ro_gradient_fn function, void *user, void (*release)(void *user)) {
    ro_host_rule *rule = function ? ro_object_new(&rule_class, sizeof *rule) : NULL;
    if (!rule) {
        if (release)
            release(user);
        if (!function)
            ro_error_format(RO_INVALID_ARGUMENT, "rule must not be NULL");
        return NULL;
    }

    rule->function = function;
    rule->user = user;
    rule->release = release;
    return rule;
}

static void take_sparse(ro_backward *g, int32_t input, ro_tensor *values, ro_tensor *indices) {
    /* The ops check that the two are tensors at all. */
    g->sparse_dx[input] =
        ro_sparse_gradient(ro_emit(g, "Identity", values), ro_emit(g, "Identity", indices),
                           ro_emit_shape(g, g->x[input]));
}

void ro_host_rule_apply(const ro_host_rule *rule, const ro_call *call, ro_backward *g) {
    ro_builder *builder = g->builder;
    int32_t count = g->forward.num_inputs;
    ro_tensor **given = ro_emit_scratch(g, 2LL * count, sizeof(ro_tensor *));
    if (!given)
        return;

    ro_emit_check(g, rule->function(rule->user, call, builder->context, builder->graph, g->x, count,
                                    g->y, g->dy, g->forward.num_outputs, given));
    for (int32_t i = 0; i < 2 * count; i++)
        given[i] = given[i] ? ro_builder_hold(builder, given[i]) : NULL;

    for (int32_t i = 0; i < count && builder->status == RO_OK; i++) {
        if (given[i] && given[count + i])
            take_sparse(g, i, given[i], given[count + i]);
        else if ((g->dx[i] = given[i]))
            ro_emit_check(g, ro_check_gradient(g, i, g->dx[i]));
    }
}

ro_status ro_register_gradient(const char *op_name, ro_gradient_fn rule, void *user) {
    ro_op *op = (ro_op *)ro_op_find(op_name);
    ro_host_rule *host_rule = op ? ro_host_rule_new(rule, user, NULL) : NULL;
    if (!host_rule)
        return ro_failure();

    void *none = NULL;
    if (!op->spec.gradient && !ro_control_of(op) &&
        atomic_compare_exchange_strong(&op->host_rule, &none, host_rule))
        return RO_OK;

    ro_unref(host_rule);
    return ro_fail(RO_ALREADY_EXISTS, "%s already has a gradient rule", op_name);
}
