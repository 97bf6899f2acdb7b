/* Building and inspecting graphs. */
#include "probe.h"

static void show_shape(const char *label, TF_Graph *graph, TF_Output output) {
    int64_t dims[8];
    int rank = TF_GraphGetTensorNumDims(graph, output, status);

    printf("%s: rank %d", label, rank);
    TF_GraphGetTensorShape(graph, output, dims, rank, status);
    for (int i = 0; i < rank; i++)
        printf(" %" PRId64, dims[i]);
    printf(", code %d\n", TF_GetCode(status));
}

static void shapes(TF_Graph *graph) {
    TF_Output x = placeholder(graph, "x", DIMS(-1, 3)), any = placeholder(graph, "any", NULL, -1);
    TF_Output w = constant(graph, "w", counting(0, DIMS(3, 2)));
    TF_Tensor *value = NULL;

    show_shape("product", graph, apply(graph, "MatMul", "product", OUTPUTS(x, w)));
    show_shape("unknown", graph, any);
    TF_GraphSetTensorShape(graph, any, DIMS(4, -1), status);
    TF_GraphSetTensorShape(graph, any, DIMS(-1, 5), status);
    show_shape("refined", graph, any);
    TF_GraphSetTensorShape(graph, any, DIMS(3, 5), status);
    show_code("contradicted");
    TF_GraphGetTensorShape(graph, x, (int64_t[3]){0}, 3, status);
    show_code("wrong rank");

    printf("is constant: %d\n", TF_TryEvaluateConstant(graph, x, &value, status));
    TF_TryEvaluateConstant(graph, apply(graph, "Shape", "shape", OUTPUTS(w)), &value, status);
    show("evaluated", value);
}

static void show_edges(TF_Operation *operation) {
    TF_Output inputs[4], output = {operation, 0};
    TF_Operation *controls[4];
    TF_Input consumers[4];

    printf("%s = %s on '%s':", TF_OperationName(operation), TF_OperationOpType(operation),
           TF_OperationDevice(operation));
    TF_OperationAllInputs(operation, inputs, TF_OperationNumInputs(operation));
    for (int i = 0; i < TF_OperationNumInputs(operation); i++)
        printf(" %s:%d (%d)", TF_OperationName(inputs[i].oper), inputs[i].index,
               TF_OperationInputType((TF_Input){operation, i}));
    for (int i = 0; i < TF_OperationGetControlInputs(operation, controls, 4); i++)
        printf(" ^%s", TF_OperationName(controls[i]));

    int count = TF_OperationOutputConsumers(output, consumers, 4), places = 0;
    for (int i = 0; i < count; i++) /* Their order is not defined. */
        places += consumers[i].index;
    printf("; %d outputs of dtype %d; %d consumers at %d;", TF_OperationNumOutputs(operation),
           TF_OperationOutputType(output), TF_OperationOutputNumConsumers(output), places);

    for (int i = 0; i < TF_OperationGetControlOutputs(operation, controls, 4); i++)
        printf(" before %s", TF_OperationName(controls[i]));
    printf(" %d and %d control edges\n", TF_OperationNumControlInputs(operation),
           TF_OperationNumControlOutputs(operation));
}

static void edges(TF_Graph *graph) {
    TF_Output a = constant(graph, "a", counting(0, DIMS(4)));
    TF_Output axis = constant(graph, "scope/axis", integer(0));

    TF_OperationDescription *description = TF_NewOperation(graph, "Split", "halves");
    TF_AddInput(description, axis);
    TF_AddInput(description, a);
    TF_SetAttrInt(description, "num_split", 2);
    TF_Output halves = finish(description);

    description = TF_NewOperation(graph, "AddN", "sum");
    TF_AddInputList(description, OUTPUTS(halves, {halves.oper, 1}, halves));
    TF_AddControlInput(description, a.oper);
    TF_AddControlInput(description, a.oper);
    TF_SetDevice(description, "/cpu:0");
    TF_Output sum = finish(description);

    TF_Operation *operation;
    for (size_t position = 0; (operation = TF_GraphNextOperation(graph, &position));)
        show_edges(operation);

    printf("lists: %d %d %d\n", TF_OperationInputListLength(sum.oper, "inputs", status),
           TF_OperationOutputListLength(halves.oper, "output", status),
           TF_OperationOutputListLength(sum.oper, "sum", status));
    TF_OperationInputListLength(sum.oper, "nothing", status);
    show_code("no such input");
    printf("by name: %d %d\n", TF_GraphOperationByName(graph, "sum") == sum.oper,
           TF_GraphOperationByName(graph, "nothing") == NULL);
}

static void mistakes(TF_Graph *graph) {
    TF_Output a = {TF_GraphOperationByName(graph, "a"), 0};
    TF_Output w = {TF_GraphOperationByName(graph, "w"), 0};
    TF_Output axis = {TF_GraphOperationByName(graph, "scope/axis"), 0};

    apply(graph, "Neg", "sum", OUTPUTS(a));
    show_code("name taken");
    apply(graph, "NoSuchOp", "bad", NULL, 0);
    show_code("no such op");
    apply(graph, "AddV2", "bad", OUTPUTS(a));
    show_code("too few inputs");
    apply(graph, "Neg", "bad", OUTPUTS(a, a));
    show_code("too many inputs");
    apply(graph, "AddV2", "bad", OUTPUTS(a, axis));
    show_code("mixed dtypes");
    apply(graph, "AddV2", "bad", OUTPUTS(a, w));
    show_code("bad shapes");
    apply(graph, "AddN", "bad", OUTPUTS(a));
    show_code("not a list");
    apply(graph, "Neg", "bad", OUTPUTS({a.oper, 3}));
    show_code("no such output");
    apply(graph, "Placeholder", "bad", NULL, 0);
    show_code("missing attr");
    printf("left behind: %d\n", TF_GraphOperationByName(graph, "bad") != NULL);
}

static void definitions(TF_Graph *graph) {
    TF_Buffer *buffer = TF_NewBuffer();

    TF_GraphGetOpDef(graph, "NoSuchOp", buffer, status);
    show_code("no such definition");
    TF_GraphGetOpDef(graph, "ReadVariableOp", buffer, status);
    TF_GraphGetOpDef(graph, "NoOp", buffer, status);
    show_code("buffer in use");
    TF_DeleteBuffer(buffer);

    buffer = TF_NewBuffer();
    TF_GraphVersions(graph, buffer, status);
    printf("has versions: %d\n", buffer->length > 0);
    TF_DeleteBuffer(buffer);

    buffer = TF_NewBuffer();
    TF_OperationToNodeDef(apply(graph, "NoOp", "n", NULL, 0).oper, buffer, status);
    show_buffer("node", buffer);
}

void probe_graphs(void) {
    TF_Graph *graph = TF_NewGraph();

    edges(graph);
    shapes(graph);
    mistakes(graph);
    definitions(graph);
    TF_DeleteGraph(graph);
}
