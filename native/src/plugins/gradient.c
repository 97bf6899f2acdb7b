/* Running a plugin's gradient rule, and the functions of the table that it works with. */
#include "ops/gradient.h"

#include "ops/scanner.h"
#include "plugins/run.h"

static ro_status require_rule(ro_plugin_run *run) {
    return require(run, run->backward, "only a gradient rule can emit ops or see gradients");
}

static ro_status require_input(ro_plugin_run *run, int32_t index) {
    RO_TRY(require_rule(run));
    return require_index(run, "input", index, run->host->num_inputs);
}

static ro_status require_output(ro_plugin_run *run, int32_t index) {
    RO_TRY(require_rule(run));
    return require_index(run, "output", index, run->host->num_outputs);
}

/* What the builder made. Its failure is the run's too. */
static ro_tensor *built(ro_plugin_run *run, ro_tensor *tensor) {
    return ATTEMPT(run, run->backward->builder->status) ? NULL : tensor;
}

ro_tensor *ro_plugin_forward_input(ro_plugin_run *run, int32_t index) {
    return require_input(run, index) ? NULL : run->backward->x[index];
}

ro_tensor *ro_plugin_forward_output(ro_plugin_run *run, int32_t index) {
    return require_output(run, index) ? NULL : run->backward->y[index];
}

ro_tensor *ro_plugin_output_gradient(ro_plugin_run *run, int32_t index) {
    return require_output(run, index) ? NULL : built(run, ro_dy_or_zeros(run->backward, index));
}

int32_t ro_plugin_wants_gradient(ro_plugin_run *run, int32_t index) {
    return require_input(run, index) == RO_OK && run->backward->wants[index];
}

ro_tensor *ro_plugin_constant(ro_plugin_run *run, const ro_plugin_tensor *value) {
    if (require_rule(run) || require(run, value, "a constant's value must not be NULL"))
        return NULL;

    ro_tensor *copy = ro_tensor_from_data(value->dtype, value->dims, value->rank, value->data,
                                          value->size * ro_dtype_size(value->dtype));
    return built(run, ro_emit_constant(run->backward, copy));
}

/* ---- Emitting ops --------------------------------------------------------------------------- */

/* Sets attr `def` to a value that was made for `source`, which may allow what `def` does not. */
static ro_status set_attr(ro_call *call, const ro_attr_def *def, const ro_attr_def *source,
                          ro_attr value) {
    if (source->kind != def->kind || source->is_list != def->is_list)
        return ro_invalid("the attr \"%s\" cannot take the value of \"%s\"", def->text,
                          source->text);

    for (int32_t i = 0; def->is_list && i < value.list->count; i++)
        RO_TRY(ro_attr_check_item(def, value.list->items[i]));
    return ro_call_set_whole(call, def->name, value);
}

static ro_status scan_value(ro_scanner *scanner, ro_call *call, const ro_attr_def *def) {
    ro_attr value = {0};
    if (def->is_list)
        RO_TRY(ro_scan_expect(scanner, "["));

    ro_status status = def->is_list ? ro_scan_list(scanner, def->kind, "]", &value.list)
                                    : ro_scan_value(scanner, def->kind, &value);
    if (status == RO_OK)
        status = set_attr(call, def, def, value);
    if (ro_attr_is_object(def))
        ro_unref(value.object);
    return status;
}

/* One entry: "name = value", or a bare name for the forward op's attr of that name. */
static ro_status scan_attr(ro_scanner *scanner, ro_call *call, const ro_run *forward) {
    ro_word name = ro_scan_word(scanner);
    int32_t index = ro_op_attr_index(call->op, name.text, name.length);
    if (index == RO_NO_ATTR) {
        scanner->at = name.text;
        return ro_scan_fail(scanner, "the name of one of its attrs");
    }

    const ro_attr_def *def = &call->op->attrs[index];
    if (ro_scan_accept(scanner, "="))
        return scan_value(scanner, call, def);

    int32_t twin = ro_op_attr_index(forward->op, name.text, name.length);
    if (twin == RO_NO_ATTR)
        return ro_scan_fail(scanner, "'=', since the forward op has no such attr");
    return set_attr(call, def, &forward->op->attrs[twin], forward->attrs[twin]);
}

static ro_status set_attrs(ro_call *call, const char *text, const ro_run *forward) {
    ro_scanner scanner = {text, text};

    while (ro_scan_peek(&scanner)) {
        scanner.entry = scanner.at;
        if (scan_attr(&scanner, call, forward) ||
            (ro_scan_peek(&scanner) && ro_scan_expect(&scanner, ";")))
            return ro_error_prepend("%s: ", call->op->spec.name);
    }
    return RO_OK;
}

static ro_status emit(ro_backward *g, const char *op_name, const char *attrs,
                      ro_tensor *const *inputs, int32_t num_inputs, ro_tensor **outputs,
                      int32_t num_outputs) {
    ro_call *call = ro_builder_hold(g->builder, ro_call_new(op_name));
    RO_TRY(g->builder->status);
    RO_TRY(set_attrs(call, attrs ? attrs : "", &g->forward));

    int32_t count = ro_call_num_outputs(call, inputs, num_inputs);
    if (count < 0)
        return ro_failure();
    if (count != num_outputs)
        return ro_invalid("%s gives %d outputs, but there is room for %d", op_name, count,
                          num_outputs);

    ro_tensor **made = ro_emit_call(g, call, inputs, num_inputs);
    for (int32_t i = 0; made && i < count; i++)
        outputs[i] = made[i];
    return g->builder->status;
}

ro_status ro_plugin_emit(ro_plugin_run *run, const char *op_name, const char *attrs,
                         ro_tensor *const *inputs, int32_t num_inputs, ro_tensor **outputs,
                         int32_t num_outputs) {
    RO_TRY(require_place(run, outputs || num_outputs == 0));
    for (int32_t i = 0; i < num_outputs; i++)
        outputs[i] = NULL;

    RO_TRY(require_rule(run));
    return ATTEMPT(run,
                   emit(run->backward, op_name, attrs, inputs, num_inputs, outputs, num_outputs));
}

ro_status ro_plugin_set_gradient(ro_plugin_run *run, int32_t index, ro_tensor *gradient) {
    RO_TRY(require_input(run, index));
    RO_TRY(ATTEMPT(run, ro_check_gradient(run->backward, index, gradient)));

    run->backward->dx[index] = gradient;
    return RO_OK;
}

void ro_plugin_gradient(ro_backward *g) {
    const ro_plugin_details *details = g->forward.op->spec.details;
    ro_run forward = g->forward;

    forward.in = g->x;
    ro_plugin_run run = {.host = &forward, .backward = g};
    ro_emit_check(g, ro_plugin_call(&run, details->gradient));
}
