/* Matching inputs to a signature, which infers attrs such as T and N. */
#include "ops/call.h"

/* More outputs than this come only from a mistaken attr. */
enum { MAX_OUTPUTS = 1 << 24 };

/* The attr that decides how long a list argument is, or RO_NO_ATTR for a single tensor. */
static int32_t length_attr(const ro_op *op, const ro_arg_def *arg) {
    if (arg->type_attr != RO_NO_ATTR && op->attrs[arg->type_attr].is_list)
        return arg->type_attr;
    return arg->count_attr;
}

static int64_t length_in(const ro_op *op, const ro_attr *attrs, int32_t attr) {
    if (attr == RO_NO_ATTR)
        return 1;
    return op->attrs[attr].is_list ? attrs[attr].list->count : attrs[attr].i;
}

int32_t ro_arg_length(const ro_op *op, const ro_attr *attrs, const ro_arg_def *arg) {
    return (int32_t)length_in(op, attrs, length_attr(op, arg));
}

const ro_arg_def *ro_arg_at(const ro_op *op, const ro_attr *attrs, const ro_arg_def *args,
                            int32_t *index) {
    while (*index >= ro_arg_length(op, attrs, args))
        *index -= ro_arg_length(op, attrs, args++);
    return args;
}

typedef struct binder {
    ro_binding *binding;
    uint32_t bound;      /* The attrs that later inputs must agree with. */
    int32_t open_length; /* The length of the lists whose attr is not bound yet. */
} binder;

static bool is_bound(const binder *state, int32_t attr) {
    return attr == RO_NO_ATTR || (state->bound >> attr & 1);
}

/* The inputs that no attr accounts for are shared out among the lists of one unset attr. */
static ro_status measure_lists(binder *state, int32_t num_inputs) {
    const ro_op *op = state->binding->op;
    int32_t open_attr = RO_NO_ATTR, open_lists = 0;
    int64_t spare = num_inputs;

    for (int32_t i = 0; i < op->num_inputs; i++) {
        int32_t attr = length_attr(op, &op->inputs[i]);

        if (is_bound(state, attr)) {
            spare -= ro_min(length_in(op, state->binding->attrs, attr), (int64_t)INT32_MAX + 1);
        } else if (open_attr == RO_NO_ATTR || open_attr == attr) {
            open_attr = attr;
            open_lists++;
        } else {
            return ro_invalid("set the attr %s or %s, to tell the input lists apart",
                              op->attrs[open_attr].name, op->attrs[attr].name);
        }
    }

    if (spare < 0 || (open_lists ? spare % open_lists : spare) != 0)
        return ro_invalid("%d inputs do not fit the signature \"%s\"", num_inputs,
                          op->spec.inputs ? op->spec.inputs : "");

    state->open_length = open_lists ? (int32_t)(spare / open_lists) : 0;
    return RO_OK;
}

RO_INLINE ro_status bind_value(binder *state, int32_t attr, int64_t value) {
    const ro_attr_def *def = &state->binding->op->attrs[attr];

    state->binding->attrs[attr].i = value;
    state->bound |= 1U << attr;
    if (def->kind == RO_ATTR_TYPE && ro_dtype_in(value, def->usable))
        return RO_OK;
    return ro_attr_check_item(def, (ro_attr){.i = value});
}

static ro_status bind_type_list(binder *state, int32_t attr, ro_tensor *const *inputs) {
    ro_binding *binding = state->binding;

    binding->attrs[attr].list = ro_list_new(RO_ATTR_TYPE);
    if (!binding->attrs[attr].list)
        return ro_failure();

    binding->owned |= 1U << attr;
    state->bound |= 1U << attr;
    for (int32_t i = 0; i < state->open_length; i++) {
        ro_attr dtype = {.i = inputs[i]->dtype};
        RO_TRY(ro_attr_check_item(&binding->op->attrs[attr], dtype));
        RO_TRY(ro_list_append(&binding->attrs[attr].list, dtype));
    }
    return RO_OK;
}

RO_INLINE ro_status bind_tensor(binder *state, const ro_arg_def *arg, int32_t item,
                                const ro_tensor *input) {
    if (!is_bound(state, arg->type_attr))
        return bind_value(state, arg->type_attr, input->dtype);

    ro_dtype wanted = ro_arg_dtype(state->binding->op, state->binding->attrs, arg, item);
    if (input->dtype != wanted)
        return ro_invalid("%s must be %s, but it is %s", arg->name, ro_dtype_name(wanted),
                          ro_dtype_name(input->dtype));
    return RO_OK;
}

static ro_status bind_inputs(binder *state, ro_tensor *const *inputs, int32_t num_inputs) {
    const ro_op *op = state->binding->op;

    if (!op->has_lists && num_inputs == op->num_inputs) {
        for (int32_t i = 0; i < num_inputs; i++)
            RO_TRY(bind_tensor(state, &op->inputs[i], 0, inputs[i]));
        return RO_OK;
    }

    RO_TRY(measure_lists(state, num_inputs));
    for (const ro_arg_def *arg = op->inputs; arg < op->inputs + op->num_inputs; arg++) {
        int32_t attr = length_attr(op, arg);
        if (!is_bound(state, attr))
            RO_TRY(op->attrs[attr].is_list ? bind_type_list(state, attr, inputs)
                                           : bind_value(state, attr, state->open_length));

        for (int32_t item = 0; item < length_in(op, state->binding->attrs, attr); item++)
            RO_TRY(bind_tensor(state, arg, item, *inputs++));
    }
    return RO_OK;
}

static ro_status check_complete(const ro_binding *binding, uint32_t valued) {
    for (int32_t i = 0; i < binding->op->num_attrs; i++) {
        const ro_attr_def *def = &binding->op->attrs[i];

        if (!(valued >> i & 1))
            return ro_invalid("the attr %s needs a value", def->name);
        if (def->is_list && binding->attrs[i].list->count < def->minimum)
            return ro_invalid("%s needs at least %" PRId64 " items, but it has %d", def->name,
                              def->minimum, binding->attrs[i].list->count);
    }
    return RO_OK;
}

static ro_status count_outputs(ro_binding *binding) {
    const ro_op *op = binding->op;

    binding->num_outputs = op->has_lists ? 0 : op->num_outputs;
    for (int32_t i = 0; op->has_lists && i < op->num_outputs; i++) {
        int64_t length = length_in(op, binding->attrs, length_attr(op, &op->outputs[i]));
        if (length < 0 || length > MAX_OUTPUTS - binding->num_outputs)
            return ro_invalid("%s would be %" PRId64 " tensors, but an op gives at most %d",
                              op->outputs[i].name, length, MAX_OUTPUTS);
        binding->num_outputs += (int32_t)length;
    }
    return RO_OK;
}

ro_status ro_bind(ro_binding *binding, const ro_call *call, ro_tensor *const *inputs,
                  int32_t num_inputs) {
    binder state = {.binding = binding, .bound = call->given};

    binding->op = call->op;
    binding->owned = 0;
    for (int32_t i = 0; i < call->op->num_attrs; i++)
        binding->attrs[i] = call->attrs[i];

    if (bind_inputs(&state, inputs, num_inputs) ||
        check_complete(binding, state.bound | call->valued) || count_outputs(binding)) {
        ro_unbind(binding);
        return ro_failure();
    }
    return RO_OK;
}

void ro_unbind(ro_binding *binding) {
    for (uint32_t owned = binding->owned; owned; owned &= owned - 1)
        ro_unref(binding->attrs[__builtin_ctz(owned)].list);
}
