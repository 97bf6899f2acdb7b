/* The header's rule of ownership: what is owned may be released in any order, and none is left. */
#include "check.h"

enum { MOST_HANDLES = 32, ORDERS = 200 };

static void *handles[MOST_HANDLES];
static int32_t num_handles;

static void *own(void *handle) {
    CHECK(handle != NULL && num_handles < MOST_HANDLES);
    return handles[num_handles++] = handle;
}

static void release_in_random_order(void) {
    while (num_handles > 0) {
        int32_t chosen = rand() % num_handles;
        ro_release(handles[chosen]);
        handles[chosen] = handles[--num_handles];
    }
}

static void make_eager_handles(ro_call *square, ro_tensor *three) {
    ro_context *context = own(ro_context_new());
    ro_tensor *variable = own(ro_variable_new(context, RO_FLOAT32, "shared")), *gradient;
    CHECK_OK(ro_variable_assign(context, variable, three, 1));

    ro_tape *tape = own(ro_tape_new(NULL));
    CHECK_OK(ro_tape_watch(tape, variable) || ro_tape_begin(tape));
    ro_tensor *y = own(ro_operate(context, square, own(ro_variable_read(variable)), NULL));
    CHECK_OK(ro_tape_end(tape));
    CHECK_OK(ro_tape_gradient(tape, context, &y, NULL, 1, &variable, 1, &gradient, NULL));
    CHECK(float_at(own(gradient), 0) == 6);
}

/* Gives a plan for the slope of x * x, and leaves every other handle to be released before it. */
static ro_plan *make_graph_handles(ro_call *square, ro_tensor *three) {
    ro_graph *graph = own(ro_graph_new());
    ro_tensor *x = ro_graph_capture(graph, three), *slope;
    ro_graph *branches[2];

    for (int32_t i = 0; i < 2; i++) {
        branches[i] = own(ro_function_new(graph, NULL, 0));
        ro_tensor *result = ro_node_output(ro_graph_add(branches[i], square, NULL, &x, 1), 0);
        CHECK_OK(ro_function_set_results(branches[i], &result, 1));
        own(ro_retain(ro_function_captured(branches[i], 0)));
        own(ro_retain(result));
    }

    ro_tensor *predicate = own(ro_tensor_from_int(RO_BOOL, 1));
    ro_node *node = ro_graph_add_if(graph, NULL, predicate, branches[0], branches[1]);
    own(ro_call_get_function(own(ro_node_call(own(ro_retain(node)))), "then_branch", 0));
    own(ro_tensor_static_value(x));
    own(ro_function_new(graph, "unfinished", 0));

    ro_tensor *y = ro_node_output(node, 0);
    CHECK_OK(ro_graph_gradients(graph, NULL, &y, NULL, 1, &x, 1, NULL, 0, &slope, NULL));
    own(slope);

    ro_session *session = own(ro_session_new(graph));
    own(ro_retain(ro_session_context(session)));
    return ro_session_plan(session, &x, 1, &slope, 1, NULL, 0);
}

int main(void) {
    CHECK_OK(count_allocations());
    CHECK(parse_every_op());
    int64_t registry_blocks = live_blocks();

    for (int32_t order = 0; order < ORDERS; order++) {
        ro_call *square = own(ro_call_new("Square"));
        ro_tensor *three = own(ro_tensor_from_float(RO_FLOAT32, 3));

        make_eager_handles(square, three);
        ro_plan *plan = make_graph_handles(square, three);
        release_in_random_order();

        ro_tensor *five = ro_tensor_from_float(RO_FLOAT32, 5), *slope;
        CHECK_OK(ro_plan_run(plan, &five, &slope));
        ro_release(plan);
        ro_release(five);
        CHECK(take_float(slope) == 10);
        CHECK(live_blocks() == registry_blocks);
    }
    return 0;
}
