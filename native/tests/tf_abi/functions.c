/* Functions, loops, and GraphDef export and import. */
#include "probe.h"

static TF_Function *cut(TF_Graph *graph, const char *name, TF_Output body, const TF_Output *inputs,
                        int num_inputs, const TF_Output *outputs, int num_outputs) {
    const TF_Operation *only = body.oper;

    return TF_GraphToFunction(graph, name, 0, only ? 1 : -1, only ? &only : NULL, num_inputs,
                              inputs, num_outputs, outputs, NULL, NULL, NULL, status);
}

TF_Function *make_function(const char *name) {
    TF_Graph *graph = TF_NewGraph();
    TF_Output x = placeholder(graph, "X/in", NULL, -1);
    TF_Output square = apply(graph, "Square", "square", OUTPUTS(x));
    TF_Output negation = apply(graph, "Neg", "negation", OUTPUTS(x));
    TF_Function *function = cut(graph, name, (TF_Output){0}, OUTPUTS(x), OUTPUTS(square, negation));

    TF_DeleteGraph(graph);
    return function;
}

static void parts_of_graphs(TF_Graph *graph, TF_Session *session, TF_Output x) {
    TF_Output root = apply(graph, "Sqrt", "root", OUTPUTS(x));
    TF_Output twice = apply(graph, "AddV2", "twice", OUTPUTS(root, root));

    cut(graph, "f", twice, OUTPUTS(x), OUTPUTS(twice));
    show_code("input left out");
    cut(graph, "f", twice, OUTPUTS(root, root), OUTPUTS(twice));
    show_code("input given twice");
    cut(graph, "f", twice, OUTPUTS(root), OUTPUTS({twice.oper, 2}));
    show_code("no such output");

    TF_Function *function = cut(graph, "both", twice, OUTPUTS(root), OUTPUTS(twice));
    TF_GraphCopyFunction(graph, function, NULL, status);
    show_code("name taken");
    TF_DeleteFunction(function);

    function = TF_GraphToFunction(graph, "part", 1, 1, (const TF_Operation *[]){twice.oper}, 1,
                                  &root, 1, &twice, (const char *[]){"sum"}, NULL, "Adds.", status);
    printf("hashed name: %.5s\n", TF_FunctionName(function));
    TF_GraphCopyFunction(graph, function, NULL, status);
    show("part", fetch(session, apply(graph, TF_FunctionName(function), "part", OUTPUTS(x))));
    TF_DeleteFunction(function);
}

void probe_functions(void) {
    TF_Graph *graph = TF_NewGraph();
    TF_Session *session = open_session(graph);
    TF_Function *original = make_function("both"), *listed[2];
    TF_Buffer *buffer = TF_NewBuffer();

    TF_FunctionToFunctionDef(original, buffer, status);
    TF_Function *function = TF_FunctionImportFunctionDef(buffer->data, buffer->length, status);
    TF_DeleteBuffer(buffer);
    TF_FunctionImportFunctionDef("\xff", 1, status);
    show_code("broken definition");

    TF_GraphCopyFunction(graph, original, NULL, status);
    TF_GraphCopyFunction(graph, function, NULL, status);
    show_code("copied twice");
    printf("functions: %d %d\n", TF_GraphNumFunctions(graph),
           TF_GraphGetFunctions(graph, listed, 2, status));
    printf("name: %s\n", TF_FunctionName(listed[0]));

    buffer = TF_NewBuffer();
    TF_FunctionGetAttrValueProto(function, "note", buffer, status);
    show_code("no such attr");
    TF_FunctionSetAttrValueProto(function, "note", "\x18\x07", 2, status);
    TF_FunctionGetAttrValueProto(function, "note", buffer, status);
    show_buffer("note", buffer);
    TF_DeleteFunction(listed[0]);
    TF_DeleteFunction(function);
    TF_DeleteFunction(original);

    TF_Output x = constant(graph, "x", counting(2, DIMS(2)));
    TF_Output call = apply(graph, "both", "call", OUTPUTS(x));
    printf("type: %s\n", TF_OperationOpType(call.oper));
    show("called", fetch(session, (TF_Output){call.oper, 1}));

    TF_OperationDescription *description = TF_NewOperation(graph, "PartitionedCall", "by_attr");
    TF_AddInputList(description, OUTPUTS(x));
    TF_SetAttrFuncName(description, "f", "both", 4);
    TF_SetAttrTypeList(description, "Tout", (TF_DataType[]){FLOAT, FLOAT}, 2);
    show("by attr", fetch(session, finish(description)));

    parts_of_graphs(graph, session, x);
    close_session(session);
    TF_DeleteGraph(graph);
}

/* While i is below 3, it adds 1 to i and doubles x. */
static TF_WhileParams doubling(TF_Graph *graph, TF_Output i, TF_Output x) {
    TF_WhileParams loop = TF_NewWhile(graph, OUTPUTS(i, x), status);
    TF_Output limit = constant(loop.cond_graph, "limit", integer(3));
    TF_Output one = constant(loop.body_graph, "one", integer(1));
    const TF_Output *now = loop.body_inputs;

    loop.cond_output = apply(loop.cond_graph, "Less", "less", OUTPUTS(loop.cond_inputs[0], limit));
    loop.body_outputs[0] = apply(loop.body_graph, "Add", "next", OUTPUTS(now[0], one));
    loop.body_outputs[1] = apply(loop.body_graph, "Add", "twice", OUTPUTS(now[1], now[1]));
    loop.name = "loop";
    return loop;
}

void probe_loops(void) {
    TF_Graph *graph = TF_NewGraph();
    TF_Output i = constant(graph, "i", integer(0)), x = constant(graph, "x", counting(1, DIMS(2)));
    TF_Output ends[2];

    TF_NewWhile(graph, NULL, 0, status);
    show_code("no inputs");

    TF_WhileParams aborted = doubling(graph, i, x), nameless = doubling(graph, i, x);
    TF_AbortWhile(&aborted);
    nameless.name = NULL;
    TF_FinishWhile(&nameless, status, ends);
    show_code("no name");

    TF_WhileParams incomplete = doubling(graph, i, x);
    incomplete.body_outputs[1].oper = NULL;
    TF_FinishWhile(&incomplete, status, ends);
    show_code("no result");
    TF_DeleteGraph(graph);
}

void probe_finished_loops(void) {
    TF_Graph *graph = TF_NewGraph();
    TF_Output x = constant(graph, "x", counting(1, DIMS(2))), ends[2], gradient;
    TF_WhileParams loop = doubling(graph, constant(graph, "i", integer(0)), x);

    TF_FinishWhile(&loop, status, ends);
    show_code("finished");
    TF_AddGradients(graph, &ends[1], 1, &x, 1, NULL, status, &gradient);

    TF_Session *session = open_session(graph);
    show("count", fetch(session, ends[0]));
    show("doubled", fetch(session, ends[1]));
    show("gradient", fetch(session, gradient));
    close_session(session);
    TF_DeleteGraph(graph);
}

static TF_Buffer *exported(void) {
    TF_Graph *graph = TF_NewGraph();
    TF_Buffer *buffer = TF_NewBuffer();
    TF_Function *function = make_function("both");
    TF_Output x = placeholder(graph, "x", DIMS(2));

    TF_GraphCopyFunction(graph, function, NULL, status);
    TF_OperationDescription *description = TF_NewOperation(graph, "Mul", "y");
    TF_AddInput(description, apply(graph, "both", "call", OUTPUTS(x)));
    TF_AddInput(description, constant(graph, "c", counting(10, DIMS(2))));
    TF_AddControlInput(description, apply(graph, "NoOp", "first", NULL, 0).oper);
    finish(description);

    TF_GraphToGraphDef(graph, buffer, status);
    TF_DeleteFunction(function);
    TF_DeleteGraph(graph);
    return buffer;
}

static void import_mapped(TF_Graph *graph, TF_Session *session, const TF_Buffer *buffer) {
    TF_ImportGraphDefOptions *options = TF_NewImportGraphDefOptions();
    TF_Output given = constant(graph, "given", counting(3, DIMS(2))), *outputs;
    TF_Operation **operations, *control;
    const char **names;
    int count, *indices;

    TF_ImportGraphDefOptionsSetPrefix(options, "given");
    TF_ImportGraphDefOptionsSetUniquifyPrefix(options, 1);
    TF_ImportGraphDefOptionsAddInputMapping(options, "x", 0, given);
    TF_ImportGraphDefOptionsAddInputMapping(options, "absent", 2, given);
    TF_ImportGraphDefOptionsRemapControlDependency(options, "first", given.oper);
    TF_ImportGraphDefOptionsAddReturnOutput(options, "y", 0);
    TF_ImportGraphDefOptionsAddReturnOutput(options, "x", 0);
    TF_ImportGraphDefOptionsAddReturnOperation(options, "y");
    TF_ImportGraphDefResults *results =
        TF_GraphImportGraphDefWithResults(graph, buffer, options, status);
    show_code("mapped");

    TF_ImportGraphDefResultsReturnOutputs(results, &count, &outputs);
    printf("outputs: %d, then %s\n", count, TF_OperationName(outputs[1].oper));
    show("y", fetch(session, outputs[0]));
    TF_ImportGraphDefResultsReturnOperations(results, &count, &operations);
    TF_OperationGetControlInputs(operations[0], &control, 1);
    printf("%s after %s\n", TF_OperationName(operations[0]), TF_OperationName(control));
    TF_ImportGraphDefResultsMissingUnusedInputMappings(results, &count, &names, &indices);
    printf("missing: %d, %s:%d\n", count, names[0], indices[0]);

    TF_DeleteImportGraphDefResults(results);
    TF_DeleteImportGraphDefOptions(options);
}

void probe_missing_ops(void) {
    TF_Buffer one_node = {"\x0a\x07\x0a\x01n\x12\x02No", 9, NULL};
    TF_Graph *graph = TF_NewGraph();
    TF_Session *session = open_session(graph);
    TF_ImportGraphDefOptions *options = TF_NewImportGraphDefOptions();

    TF_GraphImportGraphDef(graph, &one_node, options, status);
    show_code("imported");
    run_target(session, (TF_Output){TF_GraphOperationByName(graph, "n"), 0});
    show_code("needed");
    show("not needed", fetch(session, constant(graph, "seven", integer(7))));

    TF_DeleteImportGraphDefOptions(options);
    close_session(session);
    TF_DeleteGraph(graph);
}

void probe_import(void) {
    TF_Buffer *buffer = exported();
    TF_Graph *graph = TF_NewGraph();
    TF_Session *session = open_session(graph);
    TF_ImportGraphDefOptions *options = TF_NewImportGraphDefOptions();
    TF_Output y;

    TF_GraphImportGraphDef(graph, &(TF_Buffer){"\xff", 1, NULL}, options, status);
    show_code("broken");

    TF_ImportGraphDefOptionsAddReturnOutput(options, "y", 0);
    TF_GraphImportGraphDefWithReturnOutputs(graph, buffer, options, &y, 0, status);
    show_code("no room");
    TF_GraphImportGraphDefWithReturnOutputs(graph, buffer, options, &y, 1, status);
    TF_Output x = {TF_GraphOperationByName(graph, "x"), 0};
    show("y", fetch_fed(session, y, x, counting(1, DIMS(2))));
    printf("functions: %d\n", TF_GraphNumFunctions(graph));

    TF_GraphImportGraphDef(graph, buffer, options, status);
    show_code("names taken");
    TF_ImportGraphDefOptionsSetUniquifyNames(options, 1);
    TF_ImportGraphDefOptionsSetDefaultDevice(options, "/cpu:0");
    TF_ImportGraphDefOptionsAddControlDependency(options, TF_GraphOperationByName(graph, "c"));
    TF_GraphImportGraphDefWithReturnOutputs(graph, buffer, options, &y, 1, status);
    printf("unique: %s on %s, control inputs %d\n", TF_OperationName(y.oper),
           TF_OperationDevice(y.oper),
           TF_OperationNumControlInputs(TF_GraphOperationByName(graph, "c_1")));

    import_mapped(graph, session, buffer);
    TF_ImportGraphDefOptionsAddReturnOperation(options, "absent");
    TF_GraphImportGraphDef(graph, buffer, options, status);
    show_code("nothing to return");

    close_session(session);
    TF_DeleteImportGraphDefOptions(options);
    TF_DeleteGraph(graph);
    TF_DeleteBuffer(buffer);
}
