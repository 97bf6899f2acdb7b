/* Sessions, gradients and training. */
#include "probe.h"

static void feeding(TF_Graph *graph, TF_Session *session) {
    TF_Output x = placeholder(graph, "x", DIMS(-1));
    TF_Output square = apply(graph, "Square", "square", OUTPUTS(x));
    TF_Output sum = apply(graph, "AddV2", "sum", OUTPUTS(square, square));

    show("fed", fetch_fed(session, sum, x, counting(1, DIMS(3))));
    show("fed midway", fetch_fed(session, sum, square, counting(1, DIMS(2))));
    show("fed and fetched", fetch_fed(session, x, x, counting(4, DIMS(1))));
    show("not fed", fetch(session, sum));
    show("no such output", fetch(session, (TF_Output){sum.oper, 1}));
    TF_SessionRun(session, NULL, NULL, NULL, 0, NULL, NULL, 0, NULL, 0, NULL, status);
    show_code("nothing asked");

    TF_Tensor *value = counting(2, DIMS(1)), *results[2];
    TF_SessionRun(session, NULL, &x, &value, 1, (TF_Output[]){square, square}, results, 2, NULL, 0,
                  NULL, status);
    TF_DeleteTensor(value);
    show("first of two", results[0]);
    show("second of two", results[1]);
}

void probe_sessions(void) {
    TF_Graph *graph = TF_NewGraph();
    TF_Session *session = open_session(graph), *other = open_session(graph);
    feeding(graph, session);

    TF_Output v = variable(graph, "v", DIMS(2)), step = constant(graph, "c", counting(1, DIMS(2)));
    TF_Output assign = apply(graph, "AssignVariableOp", "assign", OUTPUTS(v, step));
    TF_OperationDescription *description = TF_NewOperation(graph, "ReadVariableOp", "after");
    TF_AddInput(description, v);
    TF_AddControlInput(description,
                       apply(graph, "AssignAddVariableOp", "add", OUTPUTS(v, step)).oper);
    TF_SetAttrType(description, "dtype", FLOAT);
    TF_Output after = finish(description), read = read_variable(graph, "read", v);

    show("uninitialized", fetch(session, read));
    run_target(session, assign);
    show("after a control input", fetch(session, after));
    show("in another session", fetch(other, read));
    close_session(other);

    TF_DeleteGraph(graph);
    show("after deleting the graph", fetch(session, read));
    TF_CloseSession(session, status);
    printf("closed: ran %d\n", fetch(session, read) != NULL);
    TF_DeleteSession(session, status);
    show_code("deleted");
}

static void prefixes(TF_Graph *graph, TF_Output y, TF_Output x) {
    TF_Output gradient;

    for (int i = 0; i < 2; i++) {
        TF_AddGradients(graph, &y, 1, &x, 1, NULL, status, &gradient);
        const char *name = TF_OperationName(gradient.oper);
        printf("scope: %.*s\n", (int)strcspn(name, "/"), name);
    }

    TF_AddGradientsWithPrefix(graph, "mine", &y, 1, &x, 1, NULL, status, &gradient);
    printf("scope: %.5s\n", TF_OperationName(gradient.oper));
    TF_AddGradientsWithPrefix(graph, "mine", &y, 1, &x, 1, NULL, status, &gradient);
    show_code("prefix in use");
    TF_AddGradientsWithPrefix(graph, "a", &y, 1, &x, 1, NULL, status, &gradient);
    show_code("prefix is a name");
}

static void training(TF_Graph *graph, TF_Session *session, TF_Output target) {
    TF_Output w = variable(graph, "w", DIMS(2, 2)), gradient;
    TF_Output start = constant(graph, "start", counting(-9, DIMS(2, 2)));
    TF_Output rate = constant(graph, "rate", counting(0.25F, NULL, 0));
    TF_Output value = read_variable(graph, "value", w);
    TF_Output loss = apply(graph, "SquaredDifference", "loss", OUTPUTS(value, target));

    TF_AddGradients(graph, &loss, 1, &w, 1, NULL, status, &gradient);
    TF_Output step =
        apply(graph, "ResourceApplyGradientDescent", "step", OUTPUTS(w, rate, gradient));

    run_target(session, apply(graph, "AssignVariableOp", "initialize", OUTPUTS(w, start)));
    for (int i = 0; i < 4; i++)
        run_target(session, step);
    show("trained", fetch(session, value));
}

void probe_gradients(void) {
    TF_Graph *graph = TF_NewGraph();
    TF_Session *session = open_session(graph);
    TF_Output a = constant(graph, "a", counting(1, DIMS(2, 2)));
    TF_Output b = constant(graph, "b", counting(-1, DIMS(2, 2)));
    TF_Output y = apply(graph, "MatMul", "y", OUTPUTS(a, b));
    TF_Output z = apply(graph, "Sinh", "z", OUTPUTS(a)), found[2];

    prefixes(graph, y, a);
    TF_AddGradients(graph, OUTPUTS(y, z), OUTPUTS(a, b), NULL, status, found);
    show("by a", fetch(session, found[0]));
    show("by b", fetch(session, found[1]));
    TF_AddGradients(graph, OUTPUTS(y), OUTPUTS(a), &b, status, found);
    show("seeded", fetch(session, found[0]));

    TF_AddGradients(graph, OUTPUTS(z), OUTPUTS(b), NULL, status, found);
    show_code("unconnected");
    TF_AddGradients(graph, OUTPUTS(apply(graph, "StopGradient", "stop", OUTPUTS(a))), OUTPUTS(a),
                    NULL, status, found);
    printf("stopped: code %d, has one %d\n", TF_GetCode(status), found[0].oper != NULL);
    TF_Output row = constant(graph, "row", counting(1, DIMS(2)));
    TF_AddGradients(graph, OUTPUTS(apply(graph, "Unique", "unique", OUTPUTS(row))), OUTPUTS(row),
                    NULL, status, found);
    show_code("no rule");

    training(graph, session, a);
    close_session(session);
    TF_DeleteGraph(graph);
}
