/* Calls whose handles are all of the right kind, but that break a rule of the header. */
#include "check.h"

static ro_context *context;

#define REFUSED(failed, text) CHECK_REFUSED(failed, RO_INVALID_ARGUMENT, text)
#define TOO_EARLY_OR_LATE(failed, text) CHECK_REFUSED(failed, RO_FAILED_PRECONDITION, text)

/* A function that gives back its `count` parameters. */
static ro_graph *identity(ro_graph *outer, int32_t count) {
    ro_graph *function = ro_function_new(outer, "same", 0);
    ro_tensor *parameters[2];

    for (int32_t i = 0; i < count; i++)
        parameters[i] = ro_function_add_parameter(function, NULL, RO_FLOAT32, NULL, 0);
    CHECK_OK(ro_function_set_results(function, parameters, count));
    return function;
}

static void test_branches_and_loops(ro_graph *graph, ro_tensor *x) {
    ro_graph *none = identity(graph, 0), *one = identity(graph, 1), *lossy = identity(graph, 1);
    ro_graph *finished = identity(graph, 0);
    int32_t nodes = ro_graph_num_nodes(graph);

    CHECK_OK(ro_function_finish(finished));
    CHECK_OK(ro_function_set_results(lossy, NULL, 0));
    REFUSED(!ro_graph_add_if(graph, NULL, x, none, finished), "unfinished");
    REFUSED(!ro_graph_add_if(graph, NULL, x, none, one), "0 parameters, but it has 1");
    REFUSED(!ro_graph_add_if(graph, NULL, x, none, none), "different");
    REFUSED(!ro_graph_add_case(graph, NULL, x, &none, 0), "at least one");
    REFUSED(!ro_graph_add_while(graph, NULL, one, lossy, &x, 1), "1 results, but it has 0");

    CHECK(ro_graph_num_nodes(graph) == nodes);
    RELEASE(none, one, lossy, finished);
}

static void test_functions(ro_graph *graph, ro_tensor *x) {
    ro_graph *function = identity(graph, 1);
    ro_call *call = ro_call_new("PartitionedCall"), *negate = ro_call_new("Neg");
    ro_tensor *inside = ro_function_parameter(function, 0);

    REFUSED(!ro_graph_add(graph, negate, NULL, &inside, 1), "used outside");
    REFUSED(ro_function_add_target(function, ro_tensor_node(x)), "not in the function");
    TOO_EARLY_OR_LATE(ro_call_set_function(call, "f", function), "not finished");

    CHECK_OK(ro_function_add_target(function, add_node(function, "Neg", inside, NULL)));
    CHECK_OK(ro_function_finish(function));
    CHECK(ro_function_num_targets(function) == 1);
    TOO_EARLY_OR_LATE(!ro_graph_add(function, negate, NULL, &inside, 1), "is finished");

    ro_tensor *one = scalar(1);
    CHECK_OK(ro_call_set_function(call, "f", function));
    CHECK_OK(ro_call_set_list(call, "Tout"));
    REFUSED(ro_execute(context, call, &one, 1, NULL, 0), "0 results, but it gives 1");
    RELEASE(one, negate, call, function);
}

static void test_nodes(ro_graph *graph, ro_tensor *x) {
    ro_node *earlier = ro_tensor_node(x), *later = add_node(graph, "Neg", x, NULL);

    REFUSED(ro_node_add_control_input(earlier, later), "control input");
    REFUSED(ro_tensor_set_element(x, 99, NULL, 0), "not a dtype");
    CHECK_OK(ro_node_set_origin(later, "here"));
    TOO_EARLY_OR_LATE(ro_node_set_origin(later, "there"), "has its origin");
}

static void test_plans(ro_graph *graph, ro_tensor *x) {
    ro_graph *other = ro_graph_new();
    ro_session *session = ro_session_new(graph), *stranger = ro_session_new(other);

    REFUSED(!ro_session_plan(session, (ro_tensor *[]){x, x}, 2, &x, 1, NULL, 0), "fed twice");
    REFUSED(!ro_session_plan(stranger, NULL, 0, &x, 1, NULL, 0), "not from the session's graph");
    RELEASE(stranger, session, other);
}

static void test_attrs(void) {
    ro_call *call = ro_call_new("Pack");
    const ro_op *op = ro_call_op(call);

    REFUSED(ro_call_set_list(call, "axis"), "not a list");
    CHECK_REFUSED(ro_call_get_int(call, "axis", 1, &(int64_t){0}), RO_OUT_OF_RANGE, "no item 1");
    REFUSED(ro_op_part_count(op, 3) < 0, "no part 3");
    REFUSED(ro_op_arg_dtype(op, RO_ATTRS, 0) == RO_NO_DTYPE, "RO_INPUTS or RO_OUTPUTS");
    ro_release(call);

    CHECK_OK(ro_op_declare("Unwritten", NULL, "y: float", NULL));
    call = ro_call_new("Unwritten");
    CHECK_REFUSED(!ro_apply(context, call, NULL, 0), RO_NOT_FOUND, "without a kernel");
    ro_release(call);
}

static void test_tapes_and_profiles(void) {
    ro_tape *tape = ro_tape_new(NULL);
    ro_profile *profile = ro_profile_begin();

    CHECK_OK(ro_tape_begin(tape));
    TOO_EARLY_OR_LATE(ro_tape_begin(tape), "already recording");
    CHECK_OK(ro_tape_end(tape));

    TOO_EARLY_OR_LATE(!ro_profile_json(profile), "has not ended");
    CHECK_OK(ro_profile_end(profile));
    TOO_EARLY_OR_LATE(ro_profile_end(profile), "ended already");
    RELEASE(profile, tape);
}

static void test_variables(void) {
    ro_tensor *one = scalar(1), *named = ro_variable_new(context, RO_FLOAT32, "v");
    ro_tensor *yes = ro_tensor_from_int(RO_BOOL, 1), *flag = variable_of(context, ro_retain(yes));

    CHECK_OK(ro_variable_assign(context, named, one, 1));
    REFUSED(!ro_variable_new(context, RO_INT32, "v"), "already holds float32, not int32");
    REFUSED(!ro_variable_new(context, RO_VARIANT, NULL), "booleans or strings");
    REFUSED(ro_variable_update(context, flag, RO_UPDATE_ADD, yes), "bool");
    RELEASE(one, named, yes, flag);
}

/* Each is refused before any file is made. */
static void test_saving(void) {
    ro_tensor *one = scalar(1), *text = ro_tensor_from_string("a", 1);
    const char *name = "x", *not_text = "\xff";
    int32_t unchecked = RO_TENSOR_BUNDLE | RO_SAVE_WITHOUT_CHECKSUMS;

    REFUSED(ro_save(context, "unsaved", 7, &name, &one, 1), "no format 7");
    REFUSED(ro_save(context, "unsaved", unchecked, &name, &one, 1), "must have checksums");
    REFUSED(ro_save(context, "unsaved", RO_SAFETENSORS, &not_text, &one, 1), "UTF-8");
    REFUSED(ro_save(context, "unsaved", RO_SAFETENSORS, &name, &text, 1), "cannot hold string");
    CHECK_REFUSED(ro_replace_file("absent/file", "", 0), RO_NOT_FOUND, "absent/file");
    RELEASE(one, text);
}

int main(void) {
    context = ro_context_new();
    ro_graph *graph = ro_graph_new();
    ro_tensor *two = scalar(2), *x = add_output(graph, "Abs", two, NULL);

    test_branches_and_loops(graph, x);
    test_functions(graph, x);
    test_nodes(graph, x);
    test_plans(graph, x);
    test_attrs();
    test_tapes_and_profiles();
    test_variables();
    test_saving();

    RELEASE(two, graph, context);
    return 0;
}
