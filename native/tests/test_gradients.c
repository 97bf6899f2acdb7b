/* Tapes and graph gradients: their answers, with threads and `fork`, and with no memory left. */
#include "system.h"

enum { THREADS = 4, ROUNDS = 100 };

/* ---- Tapes ---------------------------------------------------------------------------------- */

/* The second derivative of v * v * v, by nested tapes; or NULL. A failure skips the rest. */
static ro_tensor *curvature(ro_context *context, ro_tensor *v) {
    ro_call *mul = ro_call_new("Mul");
    ro_tape *outer = mul ? ro_tape_new(NULL) : NULL, *inner = outer ? ro_tape_new(NULL) : NULL;
    ro_tensor *slope = NULL, *result = NULL;

    if (!inner) {
        RELEASE(outer, mul);
        return NULL;
    }

    CHECK_OK(ro_tape_begin(outer));
    CHECK_OK(ro_tape_begin(inner));
    bool watched = !ro_tape_watch(outer, v) && !ro_tape_watch(inner, v);
    ro_tensor *square = watched ? ro_operate(context, mul, v, v) : NULL;
    ro_tensor *cube = square ? ro_operate(context, mul, square, v) : NULL;
    CHECK_OK(ro_tape_end(inner));

    if (cube)
        ro_tape_gradient(inner, context, &cube, NULL, 1, &v, 1, &slope, NULL);
    CHECK_OK(ro_tape_end(outer));
    if (slope)
        ro_tape_gradient(outer, context, &slope, NULL, 1, &v, 1, &result, NULL);

    RELEASE(outer, slope, cube, square, inner, mul);
    return result;
}

static bool tape_job(int64_t failing_request) {
    ro_context *context = ro_context_new();
    ro_tensor *v = variable_of(context, scalar(2));

    fail_request(failing_request, false);
    ro_tensor *result = curvature(context, v);
    stop_failing();

    bool finished = result != NULL;
    CHECK(finished ? take_float(result) == 12 : ro_error_code() == RO_RESOURCE_EXHAUSTED);
    RELEASE(v, context);
    return finished;
}

static struct {
    ro_context *context;
    ro_tensor *v;
    ro_tape *others;
} shared;

static void *differentiate(void *unused) {
    CHECK_REFUSED(ro_tape_end(shared.others), RO_FAILED_PRECONDITION, "this thread");
    for (int i = 0; i < ROUNDS; i++)
        CHECK(take_float(curvature(shared.context, shared.v)) == 12);
    return unused;
}

static void finish_the_open_tape(int32_t unused) {
    ro_call *mul = ro_call_new("Mul");
    ro_tensor *v = shared.v, *square = ro_operate(shared.context, mul, v, v), *slope = NULL;

    (void)unused;
    CHECK_OK(ro_tape_end(shared.others));
    CHECK_OK(
        ro_tape_gradient(shared.others, shared.context, &square, NULL, 1, &v, 1, &slope, NULL));
    CHECK(take_float(slope) == 4);
    RELEASE(square, mul);
}

/* An open tape is untouched by other threads, and goes on in both halves of a fork. */
static void test_threads_and_fork(void) {
    shared.context = ro_context_new();
    shared.v = variable_of(shared.context, scalar(2));
    shared.others = ro_tape_new(NULL);

    CHECK_OK(ro_tape_begin(shared.others));
    CHECK_OK(ro_tape_watch(shared.others, shared.v));
    if (HAS(THREADS, "tapes on other threads"))
        run_on_threads(THREADS, differentiate, NULL);
    if (HAS(FORK, "an open tape in a child"))
        finish_child(start_child(finish_the_open_tape, 0));

    finish_the_open_tape(0);
    RELEASE(shared.others, shared.v, shared.context);
}

/* ---- Graphs --------------------------------------------------------------------------------- */

static ro_graph *giving(ro_graph *function, ro_tensor *result) {
    CHECK_OK(ro_function_set_results(function, &result, 1));
    return function;
}

/* h = x; while h < 10: h = h < 3 ? h * h : h * x. Near x = 2, that is x to the 4th. */
static ro_tensor *branch_in_loop(ro_graph *graph, ro_tensor *x) {
    ro_tensor *three = scalar(3), *ten = scalar(10);

    ro_graph *condition = ro_function_new(graph, "condition", 0);
    ro_tensor *h = ro_function_add_parameter(condition, "h", RO_FLOAT32, NULL, 0);
    giving(condition, add_output(condition, "Less", h, ten));

    ro_graph *body = ro_function_new(graph, "body", 0);
    h = ro_function_add_parameter(body, "h", RO_FLOAT32, NULL, 0);
    ro_tensor *is_small = add_output(body, "Less", h, three);

    ro_graph *then = ro_function_new(body, "then", 0), *other = ro_function_new(body, "else", 0);
    ro_node *branch =
        ro_graph_add_if(body, "branch", is_small, giving(then, add_output(then, "Mul", h, h)),
                        giving(other, add_output(other, "Mul", h, x)));
    CHECK(branch != NULL);

    ro_node *loop = ro_graph_add_while(graph, "loop", condition,
                                       giving(body, ro_node_output(branch, 0)), &x, 1);
    CHECK(loop != NULL);
    RELEASE(other, then, body, condition, ten, three);
    return ro_node_output(loop, 0);
}

static float fetched(ro_graph *graph, ro_tensor *fetch) {
    ro_session *session = ro_session_new(graph);
    ro_tensor *output = NULL;

    CHECK_OK(ro_session_run(session, NULL, NULL, 0, &fetch, &output, 1, NULL, 0));
    ro_release(session);
    return take_float(output);
}

static ro_tensor *derivative(ro_graph *graph, ro_tensor *y, ro_tensor *x) {
    ro_tensor *result = NULL;
    ro_graph_gradients(graph, NULL, &y, NULL, 1, &x, 1, NULL, 0, &result, NULL);
    return result;
}

/* After a gradient has failed half way, the graph still runs and can be differentiated. */
static bool graph_job(int64_t failing_request) {
    ro_graph *graph = ro_graph_new();
    ro_tensor *two = scalar(2);
    ro_tensor *x = add_output(graph, "Abs", two, NULL), *y = branch_in_loop(graph, x);

    fail_request(failing_request, false);
    ro_tensor *slope = derivative(graph, y, x);
    stop_failing();

    bool finished = slope != NULL;
    CHECK(finished || ro_error_code() == RO_RESOURCE_EXHAUSTED);
    slope = finished ? slope : derivative(graph, y, x);
    CHECK(fetched(graph, y) == 16 && fetched(graph, slope) == 32);

    ro_tensor *second = finished ? derivative(graph, slope, x) : NULL;
    CHECK(!finished || fetched(graph, second) == 48);
    RELEASE(second, slope, two, graph);
    return finished;
}

static void fail_each_request(bool (*job)(int64_t failing_request)) {
    CHECK(job(0)); /* It fills the registry, which stays. */

    int64_t kept = live_blocks(), request = 0;
    for (bool finished = false; !finished;) {
        finished = job(++request);
        CHECK(live_blocks() == kept);
    }
    CHECK(request > 20);
    printf("%d requests\n", (int)request - 1);
}

int main(void) {
    CHECK_OK(count_allocations());

    fail_each_request(tape_job);
    fail_each_request(graph_job);
    test_threads_and_fork();
    return 0;
}
