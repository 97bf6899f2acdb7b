/* Graphs, functions and attrs as TensorFlow's messages, also when any one allocation fails. */
#include "check.h"

typedef struct {
    const char *data;
    int64_t bytes;
} message;

static message message_in(const ro_tensor *tensor) {
    message result;
    CHECK((result.data = ro_tensor_string(tensor, 0, &result.bytes)) != NULL);
    return result;
}

/* scale(handle, factor) multiplies a variable, with an op that TensorFlow lacks. */
static ro_graph *make_scale(void) {
    ro_graph *function = ro_function_new(NULL, "scale", 1);
    ro_tensor *handle = ro_function_add_parameter(function, "handle", RO_RESOURCE, NULL, 0);
    ro_tensor *factor = ro_function_add_parameter(function, "factor", RO_FLOAT32, NULL, 0);
    ro_call *call = ro_call_new("AssignMulVariableOp");

    CHECK(ro_graph_add(function, call, NULL, (ro_tensor *[]){handle, factor}, 2) != NULL);
    CHECK_OK(ro_function_finish(function));
    ro_release(call);
    return function;
}

static ro_call *call_of(ro_graph *function) {
    ro_call *call = ro_call_new("StatefulPartitionedCall");
    CHECK_OK(ro_call_set_function(call, "f", function));
    CHECK_OK(ro_call_set_list(call, "Tout"));
    return call;
}

static void test_function_and_attr(ro_graph *scale) {
    ro_call *original = call_of(scale), *call = call_of(scale);
    ro_tensor *def = ro_function_export(scale), *attr = ro_call_export_attr(original, "f");
    message function = message_in(def), value = message_in(attr);

    ro_graph *copy = ro_function_import(function.data, function.bytes, NULL, 0);
    CHECK(copy && strcmp(ro_function_name(copy), "scale") == 0);
    CHECK_REFUSED(!ro_function_import(function.data, function.bytes - 1, NULL, 0), RO_DATA_LOSS,
                  "");
    CHECK_REFUSED(ro_call_import_attr(call, "f", value.data, value.bytes, NULL, 0), RO_NOT_FOUND,
                  "scale");
    CHECK_REFUSED(ro_call_import_attr(call, "Tout", value.data, value.bytes, &copy, 1),
                  RO_INVALID_ARGUMENT, "another kind");
    CHECK_OK(ro_call_import_attr(call, "f", value.data, value.bytes, &copy, 1));

    ro_context *context = ro_context_new();
    ro_tensor *inputs[] = {variable_of(context, filled_vector(2, 3)),
                           ro_tensor_from_float(RO_FLOAT32, 4)};
    CHECK_OK(ro_execute(context, call, inputs, 2, NULL, 0));
    CHECK(uniform_value(inputs[0]) == 8);

    RELEASE(inputs[0], inputs[1], context, copy, def, attr, call, original);
}

static bool round_trip(const ro_graph *source) {
    ro_graph *graph = ro_graph_new();
    ro_tensor *exported = graph ? ro_graph_export(source) : NULL;
    message bytes = exported ? message_in(exported) : (message){0};
    ro_graph_def *def = exported ? ro_graph_def_parse(bytes.data, bytes.bytes) : NULL;
    bool finished = def && !ro_graph_import(graph, def, "copy", 0, NULL, NULL, 0, NULL, 0, NULL);

    CHECK(finished || ro_error_code() == RO_RESOURCE_EXHAUSTED);
    stop_failing();
    if (finished)
        CHECK_REFUSED(ro_graph_import(graph, def, "copy", 0, NULL, NULL, 0, NULL, 0, NULL),
                      RO_INVALID_ARGUMENT, "already has a node");
    CHECK(!graph || ro_graph_num_nodes(graph) == (finished ? ro_graph_def_num_nodes(def) : 0));

    RELEASE(def, exported, graph);
    return finished;
}

static void test_lack_of_memory(ro_graph *scale) {
    ro_graph *outer = ro_function_new(NULL, "outer", 1);
    ro_tensor *inputs[] = {ro_function_add_parameter(outer, "handle", RO_RESOURCE, NULL, 0),
                           ro_function_add_parameter(outer, "factor", RO_FLOAT32, NULL, 0)};
    ro_call *call = call_of(scale);
    CHECK(ro_graph_add(outer, call, "call", inputs, 2) != NULL);
    CHECK(round_trip(outer));

    int64_t kept = live_blocks(), request = 0;
    for (bool finished = false; !finished;) {
        fail_request(++request, false);
        finished = round_trip(outer);
        CHECK(live_blocks() == kept);
    }
    CHECK(request > 100);
    printf("%d requests\n", (int)request - 1);
    ro_release(call);
    ro_release(outer);
}

int main(void) {
    CHECK_OK(count_allocations());

    ro_graph *scale = make_scale();
    test_function_and_attr(scale);
    test_lack_of_memory(scale);
    ro_release(scale);
    return 0;
}
