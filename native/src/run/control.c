/* Ops that run functions: calls, branches and loops. */
#include "core/memory.h"
#include "run/executor.h"

/* Each of these ops has one function attr, a list of them, or two that come in this order. */
enum { CALLED = 0, THEN = 0, ELSE = 1, CONDITION = 0, BODY = 1 };

static int32_t first_function_attr(const ro_op *op) {
    int32_t first = 0;

    while (op->attrs[first].kind != RO_ATTR_FUNCTION)
        first++;
    return first;
}

int32_t ro_count_bodies(const ro_op *op, const ro_attr *attrs) {
    if (ro_control_of(op)->kind == RO_CALL)
        return 1;

    int32_t first = first_function_attr(op);
    return op->attrs[first].is_list ? attrs[first].list->count : 2;
}

const ro_graph *ro_body_at(const ro_op *op, const ro_attr *attrs, int32_t which) {
    int32_t first = first_function_attr(op);
    return (op->attrs[first].is_list ? attrs[first].list->items : attrs + first)[which].object;
}

static const ro_graph *function_of(const ro_run *run, int32_t which) {
    return ro_body_at(run->op, run->attrs, which);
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

/* What the tensors that an output may be have in common. */
typedef struct alternatives {
    int32_t count;
    ro_dims shape, element_shape;
    ro_dtype element_dtype;
} alternatives;

static void allow(alternatives *any, const ro_tensor *tensor) {
    const ro_symbol *symbol = ro_as_symbol(tensor);

    if (any->count++ == 0) {
        ro_dims_set(&any->shape, tensor->shape);
        ro_dims_set(&any->element_shape, symbol->element_shape);
    }
    ro_dims_relax(&any->shape, tensor->shape);
    ro_dims_relax(&any->element_shape, symbol->element_shape);
    any->element_dtype = any->element_dtype ? any->element_dtype : symbol->element_dtype;
}

static ro_status output_any(ro_run *run, int32_t index, alternatives *any) {
    const ro_list *declared = ro_attr_named(run, "output_shapes").list;

    if (index < declared->count)
        ro_dims_merge(&any->shape, ro_attr_as_shape(declared->items[index]));
    RO_TRY(ro_output(run, index, ro_shape_of(&any->shape)));
    return ro_output_element(run, index, any->element_dtype, ro_shape_of(&any->element_shape));
}

static ro_status branch_rule(ro_run *run) {
    int32_t count = ro_count_bodies(run->op, run->attrs);

    for (int32_t which = 0; which < count; which++)
        RO_TRY(check_function(run, function_of(run, which), 1));

    for (int32_t i = 0; ro_is_building(run) && i < run->num_outputs; i++) {
        alternatives any = {0};
        for (int32_t which = 0; which < count; which++)
            allow(&any, function_of(run, which)->results.items[i]);
        RO_TRY(output_any(run, i, &any));
    }
    return RO_OK;
}

static ro_status while_rule(ro_run *run) {
    const ro_graph *condition = function_of(run, CONDITION), *body = function_of(run, BODY);
    RO_TRY(check_function(run, body, 0));
    RO_TRY(check_parameters(run, condition, 0));
    if (condition->results.count != 1 || !ro_dtype_in(condition->results.items[0]->dtype, RO_PLAIN))
        return ro_invalid("'%s' must give one boolean", condition->name);

    for (int32_t i = 0; ro_is_building(run) && i < run->num_outputs; i++) {
        alternatives any = {0};
        allow(&any, run->in[i]);
        allow(&any, body->results.items[i]);
        RO_TRY(output_any(run, i, &any));
    }
    return RO_OK;
}

/* ---- Plans ---------------------------------------------------------------------------------- */

/* `needed` starts at the input that is the first argument of the `count` functions. */
static ro_status plan_functions(const ro_op *op, const ro_attr *attrs, const bool *wanted,
                                const ro_program **bodies, int32_t count, bool *needed) {
    for (int32_t which = 0; which < count; which++) {
        bodies[which] = ro_function_program(ro_body_at(op, attrs, which), wanted, RO_PASS_OWNED);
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

static ro_status plan_branch(const ro_op *op, const ro_attr *attrs, const bool *wanted,
                             const ro_program **bodies, bool *needed) {
    if (needed)
        *needed++ = true;
    return plan_functions(op, attrs, wanted, bodies, ro_count_bodies(op, attrs), needed);
}

/* A loop variable is needed if it is wanted, tested, or used to compute one that is needed. */
static ro_status plan_while(const ro_op *op, const ro_attr *attrs, const bool *wanted,
                            const ro_program **bodies, bool *needed) {
    const ro_graph *body = ro_body_at(op, attrs, BODY);

    bodies[CONDITION] =
        ro_function_program(ro_body_at(op, attrs, CONDITION), NULL, RO_PASS_BORROWED);
    if (!bodies[CONDITION])
        return ro_failure();

    for (int32_t i = 0; needed && i < body->parameters.count; i++)
        needed[i] |= wanted[i] || uses(bodies[CONDITION], i);

    if (!(bodies[BODY] = ro_function_program(body, needed, RO_PASS_LOOPED)))
        return ro_failure();

    for (int32_t i = 0; needed && i < body->parameters.count; i++)
        needed[i] |= uses(bodies[BODY], i);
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

ro_status ro_choose_branch(const ro_run *run, int32_t *which) {
    const ro_tensor *selector = run->in[0];

    if (!run->op->attrs[first_function_attr(run->op)].is_list) {
        if (!ro_dtype_in(selector->dtype, RO_PLAIN))
            return ro_invalid("cond must be a number or a boolean");
        *which = ro_is_true(selector) ? THEN : ELSE;
        return RO_OK;
    }

    RO_TRY(ro_expect_rank(run, 0, 0));
    int32_t index = *(const int32_t *)selector->data;
    int32_t last = ro_count_bodies(run->op, run->attrs) - 1;
    *which = index < 0 || index > last ? last : index;
    return RO_OK;
}

static ro_status run_branch(ro_run *run, const ro_program *const *bodies) {
    int32_t which = 0;

    RO_TRY(ro_choose_branch(run, &which));
    return run_function(run, bodies[which], 1);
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
static ro_status plan_and_run(ro_run *run, const ro_program **bodies) {
    const ro_control *control = run->op->spec.details;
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

static ro_status run_eagerly(ro_run *run) {
    const ro_program *few[2];
    int32_t count = ro_count_bodies(run->op, run->attrs);
    if (count <= RO_COUNT(few))
        return plan_and_run(run, few);

    const ro_program **many = ro_calloc(count, sizeof(ro_program *));
    ro_status status = many ? plan_and_run(run, many) : ro_failure();
    ro_free(many);
    return status;
}

static const ro_control call_control = {RO_CALL, plan_call, run_call};
static const ro_control branch_control = {RO_BRANCH, plan_branch, run_branch};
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
    CONTROL_OP(branch_rule, branch_control, state)

#define CASE_OP(state)                                                                             \
    .inputs = "branch_index: int32; input: Tin", .outputs = "output: Tout",                        \
    .attrs = "Tin: list(type) >= 0; Tout: list(type) >= 0; branches: list(func) >= 1; "            \
             "output_shapes: list(shape) = []",                                                    \
    CONTROL_OP(branch_rule, branch_control, state)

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
        .name = "Case",
        .summary = "Calls the branch of this index, or the last one if there is no such branch.",
        CASE_OP(RO_OP_STATEFUL),
    },
    {
        .name = "StatelessCase",
        .summary = "Calls one of several functions that have no state.",
        CASE_OP(0),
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
