/* Calling a signature. A call with all inputs and all outputs reuses one plan, lock-free. */
#include "core/memory.h"
#include "graphdef/model/model.h"
#include "run/program.h"

/* The arrays have room for every port. Until the plan is made, `values` is by place. */
typedef struct request {
    const ro_model *model;
    ro_signature *signature;
    ro_tensor **values, **feeds, **fetches;
    ro_node **targets;
    int32_t num_feeds, num_fetches;
    bool is_usual; /* It has every input, and every output in order. */
} request;

static ro_status tensor_of(const request *self, const ro_port *port, ro_tensor **tensor) {
    *tensor =
        port->tensor ? port->tensor : ro_model_tensor_at(self->model, ro_bytes_of(port->name));
    return *tensor ? RO_OK : ro_error_prepend("'%s': ", port->key);
}

static ro_status check_count(const request *self, int32_t part, const char *const *keys,
                             int32_t count) {
    int32_t all = self->signature->ports[part].count;

    if (keys ? count <= all : count == all)
        return RO_OK;
    for (int32_t i = 0; keys && i < count; i++) {
        if (ro_find_port(self->signature, part, keys[i]) < 0)
            return ro_failure();
    }
    return ro_invalid("it has %d %s%s, but the call has %d", all,
                      part == RO_INPUTS ? "input" : "output", all == 1 ? "" : "s", count);
}

static ro_status place_input(request *self, int32_t place, ro_tensor *value) {
    const ro_port *port = &self->signature->ports[RO_INPUTS].items[place];
    ro_tensor *feed;

    RO_TRY(ro_expect_tensor(value, "an input"));
    RO_TRY(tensor_of(self, port, &feed));
    if (self->values[place])
        return ro_invalid("the input '%s' comes twice", port->key);
    if (value->dtype != feed->dtype)
        return ro_invalid("the input '%s' must be %s, but it is %s", port->key,
                          ro_dtype_name(feed->dtype), ro_dtype_name(value->dtype));

    self->values[place] = value;
    return RO_OK;
}

static ro_status gather_inputs(request *self, const char *const *keys, ro_tensor *const *inputs,
                               int32_t count) {
    const ro_ports *ports = &self->signature->ports[RO_INPUTS];

    RO_TRY(ro_expect_array(inputs, count, "inputs"));
    RO_TRY(check_count(self, RO_INPUTS, keys, count));
    for (int32_t i = 0; i < count; i++) {
        int32_t place = keys ? ro_find_port(self->signature, RO_INPUTS, keys[i]) : i;
        RO_TRY(place < 0 ? ro_failure() : place_input(self, place, inputs[i]));
    }

    for (int32_t place = 0; place < ports->count; place++) {
        ro_tensor *value = self->values[place] ? self->values[place] : ports->items[place].fallback;

        self->is_usual &= value != NULL;
        if (value) {
            RO_TRY(tensor_of(self, &ports->items[place], &self->feeds[self->num_feeds]));
            self->values[self->num_feeds++] = value;
        }
    }
    return RO_OK;
}

static ro_status gather_outputs(request *self, const char *const *keys, int32_t count) {
    const ro_ports *ports = &self->signature->ports[RO_OUTPUTS];

    if (ports->count == 0 && self->signature->targets.count == 0)
        return ro_fail(RO_FAILED_PRECONDITION, "it has no outputs, so a call would run nothing");

    RO_TRY(check_count(self, RO_OUTPUTS, keys, count));
    for (int32_t i = 0; i < count; i++) {
        int32_t place = keys ? ro_find_port(self->signature, RO_OUTPUTS, keys[i]) : i;

        RO_TRY(place < 0 ? ro_failure() : tensor_of(self, &ports->items[place], &self->fetches[i]));
        self->is_usual &= place == i;
    }
    self->is_usual &= count == ports->count;
    self->num_fetches = count;
    return RO_OK;
}

static void name_inputs_left_out(const request *self) {
    const ro_ports *ports = &self->signature->ports[RO_INPUTS];

    for (int32_t place = 0, fed = 0; place < ports->count; place++) {
        if (fed < self->num_feeds && self->feeds[fed] == ports->items[place].tensor)
            fed++;
        else
            ro_error_prepend("without the input '%s', ", ports->items[place].key);
    }
}

static ro_status gather_targets(const request *self) {
    const ro_ports *targets = &self->signature->targets;

    for (int32_t i = 0; i < targets->count; i++) {
        if (!(self->targets[i] =
                  ro_model_node_at(self->model, ro_bytes_of(targets->items[i].name))))
            return ro_failure();
    }
    return RO_OK;
}

static ro_plan *new_plan(const request *self) {
    if (gather_targets(self))
        return NULL;

    ro_plan *plan =
        ro_session_plan(self->model->session, self->feeds, self->num_feeds, self->fetches,
                        self->num_fetches, self->targets, self->signature->targets.count);
    if (!plan)
        name_inputs_left_out(self);
    return plan;
}

/* Borrowed. */
static const ro_plan *usual_plan(const request *self) {
    ro_plan *known = atomic_load(&self->signature->plan);
    ro_plan *fresh = known ? NULL : new_plan(self);

    if (!fresh || atomic_compare_exchange_strong(&self->signature->plan, &known, fresh))
        return fresh ? fresh : known;
    ro_unref(fresh);
    return known;
}

/* The function captures the variables and the float inputs, and `captures` retains those. */
static ro_status fill_function(const request *self, ro_graph *function, ro_tensors *captures) {
    const ro_session *session = self->model->session;
    ro_tensor **results = ro_calloc(self->num_fetches + 1LL, sizeof(ro_tensor *));
    bool failed =
        !results || gather_targets(self) ||
        ro_function_inline(function, ro_session_graph(session), ro_session_context(session),
                           self->feeds, self->values, self->num_feeds, self->fetches, results,
                           self->num_fetches, self->targets, self->signature->targets.count) ||
        ro_function_set_results(function, results, self->num_fetches);

    ro_free(results);
    if (failed)
        return ro_failure();

    for (int32_t i = 0; i < function->parameters.count; i++) {
        RO_TRY(ro_tensors_push(captures, ro_function_captured(function, i)));
        ro_ref(captures->items[i]);
    }
    return ro_function_finish(function);
}

/* A tape cannot look into a plan, but it follows the call of a function. */
static ro_status run_as_function(const request *self, ro_tensor **outputs) {
    ro_graph *function = ro_function_new(NULL, "signature", true);
    ro_tensors captures = {0};
    ro_call *call = function && !fill_function(self, function, &captures)
                        ? ro_call_of_function(function)
                        : NULL;
    ro_status status = call ? ro_execute(ro_session_context(self->model->session), call,
                                         captures.items, captures.count, outputs, self->num_fetches)
                            : ro_failure();

    for (int32_t i = 0; i < captures.count; i++)
        ro_unref(captures.items[i]);
    ro_free(captures.items);
    ro_unref(call);
    ro_unref(function);
    return status;
}

static ro_status run_plan(const request *self, const ro_plan *plan, ro_tensor **outputs) {
    if (!ro_is_recording())
        return ro_plan_run(plan, self->values, outputs);

    RO_TRY(ro_plan_check(plan, NULL, self->values, outputs));
    return run_as_function(self, outputs);
}

static ro_status run(const request *self, ro_tensor **outputs) {
    ro_plan *own = self->is_usual ? NULL : new_plan(self);
    const ro_plan *plan = self->is_usual ? usual_plan(self) : own;
    ro_status status = plan ? run_plan(self, plan, outputs) : ro_failure();

    ro_unref(own);
    return status;
}

enum { FEW_PORTS = 32 };

/* `few` serves a small signature. Free `values` if it is not that. */
static ro_status open_request(request *self, const ro_model *model, const char *name, void **few) {
    RO_TRY(ro_expect_started(model));

    ro_signature *signature = ro_find_signature(model, name);
    if (!signature)
        return ro_failure();

    int64_t inputs = signature->ports[RO_INPUTS].count,
            outputs = signature->ports[RO_OUTPUTS].count;
    int64_t count = 2 * inputs + outputs + signature->targets.count;
    void **room = count <= FEW_PORTS ? few : ro_calloc(count, sizeof(void *));
    if (!room)
        return ro_failure();

    *self = (request){
        .model = model,
        .signature = signature,
        .values = (ro_tensor **)room,
        .feeds = (ro_tensor **)room + inputs,
        .fetches = (ro_tensor **)room + 2 * inputs,
        .targets = (ro_node **)room + 2 * inputs + outputs,
        .is_usual = true,
    };
    return RO_OK;
}

static ro_status close_request(request *self, void **few, ro_status status) {
    if ((void **)self->values != few)
        ro_free(self->values);
    return status ? ro_error_prepend("the signature '%s': ", self->signature->name) : RO_OK;
}

ro_status ro_model_call(const ro_model *model, const char *signature, const char *const *input_keys,
                        ro_tensor *const *inputs, int32_t num_inputs,
                        const char *const *output_keys, ro_tensor **outputs, int32_t num_outputs) {
    void *few[FEW_PORTS] = {0};
    request self;

    RO_TRY(ro_expect_array(outputs, num_outputs, "outputs"));
    RO_TRY(open_request(&self, model, signature, few));

    ro_status status = gather_inputs(&self, input_keys, inputs, num_inputs);
    if (!status)
        status = gather_outputs(&self, output_keys, num_outputs);
    return close_request(&self, few, status ? status : run(&self, outputs));
}

/* ---- Ops that we lack ----------------------------------------------------------------------- */

/* Two keys may name one tensor, of which a call gives only one. */
static ro_status feed_everything(request *self) {
    const ro_ports *ports = &self->signature->ports[RO_INPUTS];

    for (int32_t place = 0; place < ports->count; place++) {
        ro_tensor **feed = &self->feeds[self->num_feeds], **first = self->feeds;
        RO_TRY(tensor_of(self, &ports->items[place], feed));

        while (*first != *feed)
            first++;
        self->num_feeds += first == feed;
    }
    return RO_OK;
}

static ro_status list_missing(request *self, ro_tensor **names) {
    RO_TRY(feed_everything(self));
    RO_TRY(gather_outputs(self, NULL, self->signature->ports[RO_OUTPUTS].count));

    ro_plan *plan = new_plan(self);
    if (!plan)
        return ro_failure();

    const ro_list *missing = ro_plan_program(plan)->missing;
    *names = ro_tensor_alloc(RO_STRING, RO_VECTOR(missing ? missing->count : 0));
    for (int32_t i = 0; *names && i < (*names)->size; i++)
        ((ro_string **)(*names)->data)[i] = ro_ref(missing->items[i].string);

    ro_unref(plan);
    return *names ? RO_OK : ro_failure();
}

ro_tensor *ro_signature_missing_ops(const ro_model *model, const char *signature) {
    void *few[FEW_PORTS];
    ro_tensor *names = NULL;
    request self;

    if (open_request(&self, model, signature, few) == RO_OK)
        close_request(&self, few, list_missing(&self, &names));
    return names;
}
