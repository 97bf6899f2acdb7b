/* Ops that run functions: calls, branches and loops. */
#include "core/memory.h"
#include "run/executor.h"

/* Each of these ops has one function attr or two, and they come in this order. */
enum { CALLED = 0, THEN = 0, ELSE = 1, CONDITION = 0, BODY = 1 };

static const ro_graph *function_at(const ro_op *op, const ro_attr *attrs, int32_t which) {
    int32_t first = 0;

    while (op->attrs[first].kind != RO_ATTR_FUNCTION)
        first++;
    return attrs[first + which].object;
}

static const ro_graph *function_of(const ro_run *run, int32_t which) {
    return function_at(run->op, run->attrs, which);
}

static bool uses(const ro_program *program, int32_t parameter) {
    return program->parameters[parameter] != RO_NO_SLOT;
}

/* ---- Signatures and shapes ------------------------------------------------------------------ */

/* Checks that a function takes the inputs from `first` on. */
static ro_status check_parameters(const ro_run *run, const ro_graph *function, int32_t first) {
    if (function->parameters.count != run->num_inputs - first)
        return ro_invalid("'%s' takes %d arguments, but it is given %d", function->name,
                          function->parameters.count, run->num_inputs - first);

    for (int32_t i = 0; i < function->parameters.count; i++) {
        ro_dtype wanted = function->parameters.items[i]->dtype, given = run->in[first + i]->dtype;
        if (wanted != given)
            return ro_invalid("argument %d of '%s' must be %s, but it is %s", i, function->name,
                              ro_dtype_name(wanted), ro_dtype_name(given));
    }
    return RO_OK;
}

static ro_status check_function(const ro_run *run, const ro_graph *function, int32_t first) {
    RO_TRY(check_parameters(run, function, first));
    if (function->results.count != run->num_outputs)
        return ro_invalid("'%s' must give %d results, but it gives %d", function->name,
                          run->num_outputs, function->results.count);

    for (int32_t i = 0; i < run->num_outputs; i++) {
        ro_dtype wanted = ro_output_dtype(run, i), given = function->results.items[i]->dtype;
        if (wanted != given)
            return ro_invalid("result %d of '%s' must be %s, but it is %s", i, function->name,
                              ro_dtype_name(wanted), ro_dtype_name(given));
    }
    return RO_OK;
}

static ro_status call_rule(ro_run *run) {
    const ro_graph *function = function_of(run, CALLED);
    RO_TRY(check_function(run, function, 0));

    for (int32_t i = 0; ro_is_building(run) && i < run->num_outputs; i++)
        RO_TRY(ro_symbol_copy_shapes(ro_as_symbol(run->out[i]), function->results.items[i]));
    return RO_OK;
}

/* An output that is one of two tensors: what those have in common, and what the attr adds. */
static ro_status output_either(ro_run *run, int32_t index, const ro_tensor *a, const ro_tensor *b) {
    const ro_symbol *first = ro_as_symbol(a), *second = ro_as_symbol(b);
    const ro_list *declared = ro_attr_named(run, "output_shapes").list;
    ro_dims shape;

    ro_dims_set(&shape, a->shape);
    ro_dims_relax(&shape, b->shape);
    if (index < declared->count)
        ro_dims_merge(&shape, ro_attr_as_shape(declared->items[index]));
    RO_TRY(ro_output(run, index, ro_shape_of(&shape)));

    ro_dims_set(&shape, first->element_shape);
    ro_dims_relax(&shape, second->element_shape);
    return ro_output_element(run, index,
                             first->element_dtype ? first->element_dtype : second->element_dtype,
                             ro_shape_of(&shape));
}

static ro_status if_rule(ro_run *run) {
    const ro_graph *then_branch = function_of(run, THEN), *else_branch = function_of(run, ELSE);
    RO_TRY(check_function(run, then_branch, 1));
    RO_TRY(check_function(run, else_branch, 1));

    for (int32_t i = 0; ro_is_building(run) && i < run->num_outputs; i++)
        RO_TRY(output_either(run, i, then_branch->results.items[i], else_branch->results.items[i]));
    return RO_OK;
}

static ro_status while_rule(ro_run *run) {
    const ro_graph *condition = function_of(run, CONDITION), *body = function_of(run, BODY);
    RO_TRY(check_function(run, body, 0));
    RO_TRY(check_parameters(run, condition, 0));
    if (condition->results.count != 1 || !ro_dtype_in(condition->results.items[0]->dtype, RO_PLAIN))
        return ro_invalid("'%s' must give one boolean", condition->name);

    for (int32_t i = 0; ro_is_building(run) && i < run->num_outputs; i++)
        RO_TRY(output_either(run, i, run->in[i], body->results.items[i]));
    return RO_OK;
}

/* ---- Plans ---------------------------------------------------------------------------------- */

/* `needed` starts at the input that is the first argument of the `count` functions. */
static ro_status plan_functions(const ro_op *op, const ro_attr *attrs, const bool *wanted,
                                const ro_program **bodies, int32_t count, bool *needed) {
    for (int32_t which = 0; which < count; which++) {
        bodies[which] = ro_function_program(function_at(op, attrs, which), wanted, RO_PASS_OWNED);
        if (!bodies[which])
            return ro_failure();

        for (int32_t i = 0; needed && i < bodies[which]->num_parameters; i++)
            needed[i] |= uses(bodies[which], i);
    }
    return RO_OK;
}

static ro_status plan_call(const ro_op *op, const ro_attr *attrs, const bool *wanted,
                           const ro_program **bodies, bool *needed) {
    return plan_functions(op, attrs, wanted, bodies, 1, needed);
}

static ro_status plan_if(const ro_op *op, const ro_attr *attrs, const bool *wanted,
                         const ro_program **bodies, bool *needed) {
    if (needed)
        *needed++ = true;
    return plan_functions(op, attrs, wanted, bodies, 2, needed);
}

/* A loop variable is needed if it is wanted, tested, or used to compute one that is needed. */
static ro_status plan_while(const ro_op *op, const ro_attr *attrs, const bool *wanted,
                            const ro_program **bodies, bool *needed) {
    const ro_graph *body = function_at(op, attrs, BODY);

    bodies[CONDITION] =
        ro_function_program(function_at(op, attrs, CONDITION), NULL, RO_PASS_BORROWED);
    if (!bodies[CONDITION])
        return ro_failure();

    for (int32_t i = 0; needed && i < body->parameters.count; i++)
        needed[i] |= wanted[i] || uses(bodies[CONDITION], i);

    for (bool grew = true; grew;) {
        if (!(bodies[BODY] = ro_function_program(body, needed, RO_PASS_LOOPED)))
            return ro_failure();

        grew = false;
        for (int32_t i = 0; needed && i < body->parameters.count; i++) {
            grew |= !needed[i] && uses(bodies[BODY], i);
            needed[i] |= uses(bodies[BODY], i);
        }
    }
    return RO_OK;
}

/* ---- Runs ----------------------------------------------------------------------------------- */

bool ro_is_true(const ro_tensor *predicate) {
    if (predicate->shape.rank != 0)
        return predicate->size > 0;
    if (predicate->dtype == RO_BOOL)
        return *(const uint8_t *)predicate->data;
    return ro_load_float(predicate->dtype, predicate->data, 0) != 0;
}

static ro_status run_function(ro_run *run, const ro_program *program, int32_t first_input) {
    ro_frame *frame = ro_frame_open(program);
    if (!frame)
        return ro_failure();

    for (int32_t i = 0; i < program->num_parameters; i++) {
        if (uses(program, i))
            frame->slots[program->parameters[i]] = ro_input_take(run, first_input + i);
    }

    ro_status status = ro_frame_run(frame, run->job);
    for (int32_t i = 0; status == RO_OK && i < run->num_outputs; i++)
        run->out[i] = ro_frame_take(frame, program->results[i]);
    ro_frame_close(frame, status != RO_OK);
    return status;
}

static ro_status run_call(ro_run *run, const ro_program *const *bodies) {
    return run_function(run, bodies[CALLED], 0);
}

static ro_status run_if(ro_run *run, const ro_program *const *bodies) {
    if (!ro_dtype_in(run->in[0]->dtype, RO_PLAIN))
        return ro_invalid("cond must be a number or a boolean");
    return run_function(run, bodies[ro_is_true(run->in[0]) ? THEN : ELSE], 1);
}

/* Lends the loop's variables to a frame. One that the frame owns leaves `state`. */
RO_INLINE void pass_variables(ro_frame *frame, ro_tensor **state, int32_t count) {
    const int32_t *parameters = frame->program->parameters;
    const bool *owns = frame->program->owns;

    for (int32_t i = 0; i < count; i++) {
        int32_t slot = parameters[i];

        if (slot != RO_NO_SLOT)
            frame->slots[slot] = state[i];
        if (owns[slot])
            state[i] = NULL;
    }
}

RO_INLINE ro_status test_condition(ro_frame *frame, ro_job *job, bool *go) {
    RO_TRY(ro_frame_run(frame, job));

    ro_result result = frame->program->results[0];
    ro_tensor *predicate = frame->slots[result.slot];

    *go = ro_is_true(predicate);
    if (result.moves)
        ro_frame_drop(frame, result.slot);
    return RO_OK;
}

/* The results become the loop's variables, and the condition's next arguments. */
RO_INLINE void take_results(ro_frame *body, ro_frame *condition, ro_tensor **state, int32_t count) {
    const int32_t *parameters = body->program->parameters, *tested = condition->program->parameters;
    const ro_result *results = body->program->results;
    ro_tensor **spares = body->spares;

    for (int32_t i = 0; i < count; i++) {
        ro_result result = results[i];
        if (result.slot == RO_NO_SLOT)
            continue;

        ro_tensor *value = ro_frame_take(body, result);
        ro_unref(state[i]);
        state[i] = value;
        if (tested[i] != RO_NO_SLOT)
            condition->slots[tested[i]] = value;

        /* The tensor of a variable's last value can hold its next but one. */
        if (spares[parameters[i]] && !spares[result.slot]) {
            spares[result.slot] = spares[parameters[i]];
            spares[parameters[i]] = NULL;
        }
    }
}

/* The variables after these never change, as captures do not, so they are passed only once. */
static int32_t count_changing(const ro_program *body) {
    int32_t count = body->num_results;

    while (count > 0 && body->results[count - 1].slot == RO_NO_SLOT)
        count--;
    return count;
}

static ro_status iterate(ro_frame *condition, ro_frame *body, ro_job *job, ro_tensor **state) {
    int32_t count = body->program->num_parameters, changing = count_changing(body->program);
    pass_variables(condition, state, count);

    for (bool go;; count = changing) {
        RO_TRY(test_condition(condition, job, &go));
        if (!go)
            return RO_OK;

        pass_variables(body, state, count);
        RO_TRY(ro_frame_run(body, job));
        take_results(body, condition, state, changing);
        RO_TRY(ro_job_tick(job, 0)); /* A body may have no step that would do it. */
    }
}

/* The loop's variables live in its outputs. */
static ro_status run_while(ro_run *run, const ro_program *const *bodies) {
    ro_frame *condition = ro_frame_open(bodies[CONDITION]), *body = ro_frame_open(bodies[BODY]);

    for (int32_t i = 0; i < run->num_inputs; i++)
        run->out[i] = ro_input_take(run, i);

    ro_status status =
        condition && body ? iterate(condition, body, run->job, run->out) : ro_failure();
    ro_frame_close(condition, status != RO_OK);
    ro_frame_close(body, status != RO_OK);
    return status;
}

/* Outside a program, every output is wanted, and each must be a tensor of its own. */
static ro_status run_eagerly(ro_run *run) {
    const ro_control *control = run->op->spec.details;
    const ro_program *bodies[2];
    ro_job job = {.context = run->context, .threads = run->threads};

    RO_TRY(run->op->spec.shape(run));
    RO_TRY(control->plan(run->op, run->attrs, NULL, bodies, NULL));

    run->job = &job;
    ro_status status = control->run(run, bodies);
    run->job = NULL;

    for (int32_t i = 0; status == RO_OK && i < run->num_outputs; i++) {
        if (!ro_is_unique(run->out[i]))
            status = ro_output_view(run, i, run->out[i], run->out[i]->shape);
    }
    return status;
}

static const ro_control call_control = {RO_CALL, plan_call, run_call};
static const ro_control if_control = {RO_BRANCH, plan_if, run_if};
static const ro_control while_control = {RO_LOOP, plan_while, run_while};

#define CONTROL_OP(rule, control, state)                                                           \
    .flags = RO_OP_CONTROL | RO_OP_OBJECTS | RO_OP_KERNEL_SHAPES | (state), .shape = (rule),       \
    .kernel = run_eagerly, .details = &(control)

#define CALL_OP(state)                                                                             \
    .inputs = "args: Tin", .outputs = "output: Tout",                                              \
    .attrs = "Tin: list(type) >= 0; Tout: list(type) >= 0; f: func; config: string = ''; "         \
             "config_proto: string = ''; executor_type: string = ''",                              \
    CONTROL_OP(call_rule, call_control, state)

#define IF_OP(state)                                                                               \
    .inputs = "cond: Tcond; input: Tin", .outputs = "output: Tout",                                \
    .attrs = "Tcond: type; Tin: list(type) >= 0; Tout: list(type) >= 0; then_branch: func; "       \
             "else_branch: func; output_shapes: list(shape) = []",                                 \
    CONTROL_OP(if_rule, if_control, state)

#define WHILE_OP(state)                                                                            \
    .inputs = "input: T", .outputs = "output: T",                                                  \
    .attrs = "T: list(type) >= 0; cond: func; body: func; output_shapes: list(shape) = []; "       \
             "parallel_iterations: int = 10",                                                      \
    CONTROL_OP(while_rule, while_control, state)

const ro_op_spec ro_control_ops[] = {
    {
        .name = "StatefulPartitionedCall",
        .summary = "Calls a function.",
        CALL_OP(RO_OP_STATEFUL),
    },
    {
        .name = "PartitionedCall",
        .summary = "Calls a function that has no state.",
        CALL_OP(0),
    },
    {
        .name = "If",
        .summary = "Calls then_branch if cond holds, and else_branch otherwise.",
        IF_OP(RO_OP_STATEFUL),
    },
    {
        .name = "StatelessIf",
        .summary = "Calls one of two functions that have no state.",
        IF_OP(0),
    },
    {
        .name = "While",
        .summary = "Passes the values through body for as long as cond holds of them.",
        WHILE_OP(RO_OP_STATEFUL),
    },
    {
        .name = "StatelessWhile",
        .summary = "Loops over functions that have no state.",
        WHILE_OP(0),
    },
    {0},
};
