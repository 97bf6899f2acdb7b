/* Graphs, loops and sessions, through the public header. */
#include "system.h"

enum { THREADS = 4, RUNS = 500 };

/* A placeholder or a variable, of a float scalar. */
static ro_tensor *source(ro_graph *graph, const char *op, const char *name) {
    ro_call *call = ro_call_new(op);
    CHECK_OK(ro_call_set_int(call, "dtype", RO_FLOAT32));
    CHECK_OK(ro_call_set_shape(call, "shape", NULL, 0));

    ro_node *node = ro_graph_add(graph, call, name, NULL, 0);
    CHECK(node != NULL);
    ro_release(call);
    return ro_node_output(node, 0);
}

/* The fetched value, or NULL. There is one target, or none. */
static ro_tensor *run(ro_session *session, ro_tensor *feed, float value, ro_tensor *fetch,
                      ro_node *target) {
    ro_tensor *given = scalar(value), *output = NULL;
    ro_status status =
        ro_session_run(session, &feed, &given, !!feed, &fetch, &output, 1, &target, !!target);

    ro_release(given);
    return status == RO_OK ? output : NULL;
}

typedef struct {
    ro_session *session;
    ro_tensor *x;
    ro_node *increase;
} counter;

static void *count(void *argument) {
    const counter *shared = argument;

    for (int i = 0; i < RUNS; i++)
        CHECK(take_float(run(shared->session, shared->x, 1, shared->x, shared->increase)) == 1);
    return NULL;
}

static void test_variables(void) {
    ro_graph *graph = ro_graph_new();
    ro_session *session = ro_session_new(graph);
    ro_tensor *x = source(graph, "Placeholder", "x"), *v = source(graph, "VarHandleOp", "v");
    ro_node *assign = add_node(graph, "AssignVariableOp", v, x);
    ro_tensor *before = add_output(graph, "ReadVariableOp", v, NULL);
    ro_node *increase = add_node(graph, "AssignAddVariableOp", v, x);
    ro_tensor *after = add_output(graph, "ReadVariableOp", v, NULL);

    CHECK_OK(ro_node_set_origin(ro_tensor_node(x), "model.c:7"));
    CHECK_REFUSED(!run(session, NULL, 0, after, assign), RO_INVALID_ARGUMENT, "model.c:7");
    CHECK_REFUSED(!run(session, NULL, 0, after, NULL), RO_FAILED_PRECONDITION, "'v'");

    /* Only what is asked for runs, in the order it was built. */
    CHECK(take_float(run(session, x, 5, after, assign)) == 5);
    CHECK(take_float(run(session, x, 2, before, increase)) == 5);
    CHECK(take_float(run(session, x, 3, after, increase)) == 10);

    counter shared = {session, x, increase};
    run_on_threads(THREADS, count, &shared);

    /* The session keeps its graph alive, and the graph can still grow. */
    ro_release(graph);
    ro_tensor *sum = add_output(graph, "AddV2", after, x);
    CHECK(take_float(run(session, x, -10, sum, NULL)) == THREADS * RUNS);

    CHECK_OK(ro_session_close(session));
    CHECK(!run(session, NULL, 0, after, NULL));
    ro_release(session);
}

/* A function of one scalar, which applies an op to it and to a captured tensor. */
static ro_graph *function_of(ro_graph *outer, const char *op, ro_tensor *captured) {
    ro_graph *function = ro_function_new(outer, op, 0);
    ro_tensor *parameter = ro_function_add_parameter(function, "value", RO_FLOAT32, NULL, 0);
    ro_tensor *result = add_output(function, op, parameter, captured);

    CHECK_OK(ro_function_set_results(function, &result, 1));
    return function;
}

static int32_t interrupt(void) {
    return 1;
}

static void test_buffered_runs(void) {
    ro_graph *graph = ro_graph_new();
    ro_tensor *x = source(graph, "Placeholder", "x");
    ro_tensor *fetches[] = {x, add_output(graph, "Neg", x, NULL),
                            add_output(graph, "Square", x, NULL)};
    ro_session *session = ro_session_new(graph);
    ro_plan *plan = ro_session_plan(session, &x, 1, fetches, 3, NULL, 0);

    /* The first result has no buffer, and that of the last has another shape. */
    ro_tensor *buffers[] = {scalar(3), NULL, scalar(0), filled_vector(0, 1)}, *outputs[3];
    CHECK_OK(ro_plan_run_buffered(plan, buffers, NULL, outputs));
    *(float *)ro_tensor_mutable_data(buffers[0]) = 4;
    CHECK(take_float(outputs[0]) == 3 && take_float(outputs[2]) == 9);
    CHECK(outputs[1] == NULL && float_at(buffers[2], 0) == -3 && float_at(buffers[3], 0) == 0);

    /* A buffer that something else holds must not be written. */
    ro_retain(buffers[2]);
    CHECK(ro_plan_run_buffered(plan, buffers, NULL, outputs) == RO_FAILED_PRECONDITION);
    CHECK(take_float(buffers[2]) == -3);

    for (int32_t i = 0; i < 4; i++)
        ro_release(buffers[i]);
    ro_release(plan);
    ro_release(session);
    ro_release(graph);
}

static void test_loop(void) {
    ro_graph *graph = ro_graph_new();
    ro_tensor *factor = source(graph, "Placeholder", "factor");
    ro_tensor *one = scalar(1), *limit = scalar(100);
    ro_graph *condition = function_of(graph, "Less", limit);
    ro_graph *body = function_of(graph, "Mul", factor);

    ro_node *loop = ro_graph_add_while(graph, "powers", condition, body, &one, 1);
    CHECK(loop != NULL && ro_graph_find(graph, "powers") == loop);

    ro_session *session = ro_session_new(graph);
    ro_tensor *power = ro_node_output(loop, 0);
    CHECK(take_float(run(session, factor, 3, power, NULL)) == 243);

    ro_set_interrupt_hook(interrupt);
    CHECK_REFUSED(!run(session, factor, 1, power, NULL), RO_CANCELLED, "interrupted");
    ro_set_interrupt_hook(NULL);
    CHECK(take_float(run(session, factor, 2, power, NULL)) == 128);

    RELEASE(session, body, condition, limit, one, graph);
}

/* These steps are too small to fuse, and no loop is there to count them. */
static void test_interrupting_small_steps(void) {
    enum { LENGTH = 100000 };
    ro_graph *graph = ro_graph_new();
    ro_tensor *x = source(graph, "Placeholder", "x");
    ro_tensor *zeros = ro_tensor_new(RO_FLOAT32, (int64_t[]){8000}, 1);
    ro_tensor *y = add_output(graph, "AddV2", x, zeros);

    for (int i = 0; i < LENGTH; i++)
        y = add_output(graph, "Cos", y, NULL);

    ro_session *session = ro_session_new(graph);
    ro_set_interrupt_hook(interrupt);
    CHECK_REFUSED(!run(session, x, 1, y, NULL), RO_CANCELLED, "interrupted");
    ro_set_interrupt_hook(NULL);

    RELEASE(session, zeros, graph);
}

static void test_long_chain(void) {
    enum { LENGTH = 200000 };
    ro_graph *graph = ro_graph_new();
    ro_tensor *x = source(graph, "Placeholder", "x"), *sum = x;

    for (int i = 1; i < LENGTH; i++)
        sum = add_output(graph, "AddV2", sum, x);

    ro_session *session = ro_session_new(graph);
    CHECK(ro_graph_num_nodes(graph) == LENGTH);
    CHECK(take_float(run(session, x, 1, sum, NULL)) == LENGTH);
    ro_release(session);
    ro_release(graph);
}

int main(void) {
    test_variables();
    test_buffered_runs();
    test_loop();
    test_interrupting_small_steps();
    test_long_chain();
    return 0;
}
