/* Options, devices, the registry, and functions that come as bytes. */
#include "probe.h"

static void session_options(TF_Graph *graph) {
    TF_SessionOptions *options = TF_NewSessionOptions();

    TF_SetConfig(options, "\xff", 1, status);
    show_code("broken config");
    TF_SetConfig(options, "\x10\x01", 2, status);
    TF_SetTarget(options, "");

    TF_Session *session = TF_NewSession(graph, options, status);
    TF_DeviceList *devices = TF_SessionListDevices(session, status);
    printf("device: %s of %" PRId64 " bytes, has an incarnation %d\n",
           TF_DeviceListType(devices, 0, status), TF_DeviceListMemoryBytes(devices, 0, status),
           TF_DeviceListIncarnation(devices, 0, status) != 0);

    TF_Output seven = constant(graph, "seven", integer(7));
    TF_Buffer *run_options = TF_NewBufferFromString("\x08\x00", 2);
    TF_Tensor *result = NULL;
    TF_SessionRun(session, run_options, NULL, NULL, 0, &seven, &result, 1, NULL, 0, NULL, status);
    show("with run options", result);

    TF_DeleteBuffer(run_options);
    TF_DeleteDeviceList(devices);
    close_session(session);
    TF_DeleteSessionOptions(options);
}

static int contains(const TF_Buffer *whole, const TF_Buffer *part) {
    for (size_t at = 0; at + part->length <= whole->length; at++) {
        if (memcmp((const char *)whole->data + at, part->data, part->length) == 0)
            return 1;
    }
    return 0;
}

static void registry(TF_Graph *graph) {
    TF_OpDefinitionBuilder *builder = TF_NewOpDefinitionBuilder("Joins");

    TF_OpDefinitionBuilderAddInput(builder, "xs: N * T");
    TF_OpDefinitionBuilderAddOutput(builder, "y: T");
    TF_OpDefinitionBuilderAddAttr(builder, "N: int >= 2");
    TF_OpDefinitionBuilderAddAttr(builder, "T: type = DT_FLOAT");
    TF_OpDefinitionBuilderAddAttr(builder, "mode: {'a', 'b'} = 'b'");
    TF_RegisterOpDefinition(builder, status);

    TF_Buffer *definition = TF_NewBuffer(), *all = TF_GetAllOpList();
    TF_GraphGetOpDef(graph, "Joins", definition, status);
    printf("listed: %d\n", contains(all, definition));
    show_buffer("definition", definition);
    TF_DeleteBuffer(all);

    printf("loaded: %d\n", TF_LoadLibrary("./absent.so", status) != NULL);
    show_code("no such library");
}

static void placed_node(TF_Graph *graph) {
    TF_OperationDescription *description = TF_NewOperation(graph, "NoOp", "placed");
    TF_Buffer *node = TF_NewBuffer();
    TF_SetDevice(description, "/device:CPU:0");
    TF_OperationToNodeDef(finish(description).oper, node, status);
    show_buffer("placed", node);
}

/* A function whose body has a control edge. */
static TF_Function *negation(void) {
    TF_Graph *graph = TF_NewGraph();
    TF_Output x = placeholder(graph, "x", NULL, -1);
    TF_OperationDescription *description = TF_NewOperation(graph, "Neg", "y");

    TF_AddInput(description, x);
    TF_AddControlInput(description, apply(graph, "NoOp", "first", NULL, 0).oper);
    TF_Output y = finish(description);

    TF_GraphToFunction(graph, "f", 0, 1, (const TF_Operation *[]){y.oper}, 1, &x, 1, &y, NULL, NULL,
                       NULL, status);
    show_code("control input left out");

    TF_Function *function =
        TF_GraphToFunction(graph, "f", 0, -1, NULL, 1, &x, 1, &y, NULL, NULL, NULL, status);
    TF_DeleteGraph(graph);
    return function;
}

static void function_from_bytes(TFE_Context *context) {
    TF_Function *function = negation();
    TF_Buffer *definition = TF_NewBuffer();

    TF_FunctionToFunctionDef(function, definition, status);
    TFE_ContextAddFunctionDef(context, definition->data, definition->length, status);
    TF_DeleteBuffer(definition);
    TF_DeleteFunction(function);

    TF_Tensor *value = counting(1, DIMS(2));
    TFE_TensorHandle *x = TFE_NewTensorHandle(value, status), *y = NULL;
    TFE_Op *op = TFE_NewOp(context, "f", status);
    printf("context: %d, device '%s'\n", TFE_OpGetContext(op, status) == context,
           TFE_OpGetDevice(op, status));

    TFE_ContextStartStep(context);
    TFE_OpAddInput(op, x, status);
    TFE_Execute(op, &y, &(int){1}, status);
    TFE_ContextEndStep(context);
    show("negated", TFE_TensorHandleResolve(y, status));

    TFE_DeleteOp(op);
    TFE_DeleteTensorHandle(x);
    TFE_DeleteTensorHandle(y);
    TF_DeleteTensor(value);
}

static float seeded_draw(TFE_Context *context) {
    TF_Tensor *shape = TF_AllocateTensor(INT32, DIMS(0), 0);
    TFE_TensorHandle *input = TFE_NewTensorHandle(shape, status), *output = NULL;
    TFE_Op *op = TFE_NewOp(context, "RandomUniform", status);

    TFE_OpAddInput(op, input, status);
    TFE_OpSetAttrType(op, "dtype", FLOAT);
    TFE_OpSetAttrInt(op, "seed", 1);
    TFE_Execute(op, &output, &(int){1}, status);

    TF_Tensor *result = TFE_TensorHandleResolve(output, status);
    float value = *(float *)TF_TensorData(result);

    TF_DeleteTensor(result);
    TF_DeleteTensor(shape);
    TFE_DeleteTensorHandle(output);
    TFE_DeleteTensorHandle(input);
    TFE_DeleteOp(op);
    return value;
}

static void caches(TFE_Context *context) {
    float first = seeded_draw(context), second = seeded_draw(context);

    TFE_ContextClearCaches(context);
    printf("draws go on %d, and start again %d\n", first != second, first == seeded_draw(context));
}

void probe_settings(void) {
    TF_Graph *graph = TF_NewGraph();
    TFE_ContextOptions *options = TFE_NewContextOptions();

    TFE_ContextOptionsSetAsync(options, 0);
    TFE_Context *context = TFE_NewContext(options, status);
    TFE_DeleteContextOptions(options);

    printf("version: %.4s\n", TF_Version());
    session_options(graph);
    registry(graph);
    placed_node(graph);
    function_from_bytes(context);
    caches(context);

    TFE_DeleteContext(context);
    TF_DeleteGraph(graph);
}
