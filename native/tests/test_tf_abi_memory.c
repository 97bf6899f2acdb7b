/*
 * Each job in TensorFlow's C ABI runs with its request N for memory failing, for every N: first
 * that one alone, and then that one and all after it. The requests are the ABI's and the runtime's.
 * The job must get every answer right until a call says that memory ran out, and leak nothing.
 */
#include <setjmp.h>

#include "base.h"
#include "system.h"

enum { FLOAT = 1, INT32 = 3, STRING = 7, MOST_OWNED = 128 };

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define OUTPUTS(...) (TF_Output[]){__VA_ARGS__}, COUNT(((TF_Output[]){__VA_ARGS__}))

/* ---- In place of tf_abi/blocks.c ------------------------------------------------------------ */

void *tf_calloc(size_t count, size_t item_bytes) {
    void *block = counted_allocate(NULL, count * item_bytes);
    return block ? memset(block, 0, count * item_bytes) : NULL;
}

void *tf_realloc(void *block, size_t bytes) {
    void *request = counted_allocate(NULL, bytes);
    if (!request || !block)
        return request;

    counted_release(NULL, request);
    return realloc(block, bytes);
}

void tf_free(void *block) {
    if (block)
        counted_release(NULL, block);
}

/* ---- Giving up at the first failure --------------------------------------------------------- */

static TF_Status *status;
static jmp_buf giving_up;

static struct {
    void *object;
    void (*drop)(void *);
} owned[MOST_OWNED];
static int num_owned;

#define GO_ON() go_on(__LINE__)

static void go_on(int line) {
    TF_Code code = TF_GetCode(status);

    check_at(code == RO_OK || code == RO_RESOURCE_EXHAUSTED, TF_Message(status), __FILE__, line);
    if (code != RO_OK)
        longjmp(giving_up, 1);
}

/* A function that has no status fails with NULL. */
static void *own_at(void *object, void (*drop)(void *), int line) {
    CHECK(num_owned < MOST_OWNED);
    if (object) {
        owned[num_owned].object = object;
        owned[num_owned++].drop = drop;
    }

    go_on(line);
    if (!object)
        longjmp(giving_up, 1);
    return object;
}

#define OWN(kind, object) own_at(object, drop_##kind, __LINE__)
#define OWNABLE(kind, deletion)                                                                    \
    static void drop_##kind(void *object) {                                                        \
        deletion;                                                                                  \
    }

OWNABLE(buffer, TF_DeleteBuffer(object))
OWNABLE(context, TFE_DeleteContext(object))
OWNABLE(context_options, TFE_DeleteContextOptions(object))
OWNABLE(devices, TF_DeleteDeviceList(object))
OWNABLE(function, TF_DeleteFunction(object))
OWNABLE(graph, TF_DeleteGraph(object))
OWNABLE(handle, TFE_DeleteTensorHandle(object))
OWNABLE(import_options, TF_DeleteImportGraphDefOptions(object))
OWNABLE(imported, TF_DeleteImportGraphDefResults(object))
OWNABLE(map, TF_DeleteApiDefMap(object))
OWNABLE(op, TFE_DeleteOp(object))
OWNABLE(session, TF_DeleteSession(object, NULL))
OWNABLE(session_options, TF_DeleteSessionOptions(object))
OWNABLE(tensor, TF_DeleteTensor(object))

/* ---- What the jobs share -------------------------------------------------------------------- */

static TF_Tensor *number(float value) {
    TF_Tensor *tensor = OWN(tensor, TF_AllocateTensor(FLOAT, NULL, 0, sizeof value));

    *(float *)TF_TensorData(tensor) = value;
    return tensor;
}

static float value_of(const TF_Tensor *tensor) {
    return *(const float *)TF_TensorData(tensor);
}

static TF_Buffer *new_buffer(void) {
    return OWN(buffer, TF_NewBuffer());
}

static TF_OperationDescription *describe(TF_Graph *graph, const char *type, const char *name) {
    TF_OperationDescription *description = TF_NewOperation(graph, type, name);

    if (!description)
        longjmp(giving_up, 1);
    return description;
}

static TF_Output finish(TF_OperationDescription *description) {
    TF_Operation *operation = TF_FinishOperation(description, status);

    GO_ON();
    return (TF_Output){operation, 0};
}

static TF_Output apply(TF_Graph *graph, const char *type, const char *name, const TF_Output *inputs,
                       int count) {
    TF_OperationDescription *description = describe(graph, type, name);

    for (int i = 0; i < count; i++)
        TF_AddInput(description, inputs[i]);
    return finish(description);
}

static TF_Output constant(TF_Graph *graph, const char *name, float value) {
    TF_Tensor *tensor = number(value);
    TF_OperationDescription *description = describe(graph, "Const", name);

    TF_SetAttrTensor(description, "value", tensor, status);
    TF_SetAttrType(description, "dtype", FLOAT);
    return finish(description);
}

static TF_Output placeholder(TF_Graph *graph, const char *name) {
    TF_OperationDescription *description = describe(graph, "Placeholder", name);

    TF_SetAttrValueProto(description, "dtype", "\x30\x01", 2, status);
    TF_SetAttrTensorShapeProto(description, "shape", "", 0, status);
    TF_SetDevice(description, "/cpu:0");
    return finish(description);
}

static TF_Session *new_session(TF_Graph *graph) {
    TF_SessionOptions *options = OWN(session_options, TF_NewSessionOptions());

    TF_SetConfig(options, "\x10\x01", 2, status);
    GO_ON();
    return OWN(session, TF_NewSession(graph, options, status));
}

static float fetch(TF_Session *session, TF_Output y, TF_Output x, float value) {
    TF_Tensor *fed = number(value), *result;

    TF_SessionRun(session, NULL, &x, &fed, 1, &y, &result, 1, NULL, 0, NULL, status);
    return value_of(OWN(tensor, result));
}

static TF_Function *new_square(void) {
    TF_Graph *graph = OWN(graph, TF_NewGraph());
    TF_Output x = placeholder(graph, "x"), y = apply(graph, "Square", "y", OUTPUTS(x));

    return OWN(function, TF_GraphToFunction(graph, "squared", 0, -1, NULL, 1, &x, 1, &y,
                                            (const char *[]){"result"}, NULL, NULL, status));
}

/* ---- Eager ops ------------------------------------------------------------------------------ */

static TFE_Op *new_op(TFE_Context *context, const char *type, TF_Tensor *input) {
    TFE_Op *op = OWN(op, TFE_NewOp(context, type, status));

    TFE_OpAddInput(op, OWN(handle, TFE_NewTensorHandle(input, status)), status);
    GO_ON();
    TFE_OpSetDevice(op, "/device:CPU:0", status);
    GO_ON();
    return op;
}

static TF_Tensor *execute(TFE_Op *op) {
    TFE_TensorHandle *output = NULL;

    TFE_Execute(op, &output, &(int){1}, status);
    OWN(handle, output);
    output = OWN(handle, TFE_TensorHandleCopySharingTensor(output, status));
    return OWN(tensor, TFE_TensorHandleResolve(output, status));
}

static void run_eagerly(void) {
    TFE_ContextOptions *options = OWN(context_options, TFE_NewContextOptions());
    TFE_Context *context = OWN(context, TFE_NewContext(options, status));
    CHECK(TF_DeviceListCount(OWN(devices, TFE_ContextListDevices(context, status))) == 1);

    TFE_Op *op = new_op(context, "LeakyRelu", number(-4));
    TFE_OpSetAttrFloat(op, "alpha", 0.5F);
    CHECK(value_of(execute(op)) == -2);

    TF_Tensor *text = OWN(tensor, TF_AllocateTensor(STRING, NULL, 0, sizeof(TF_TString)));
    TF_StringCopy(TF_TensorData(text), "word", 4);
    text = execute(new_op(context, "StringUpper", text));
    CHECK(memcmp(TF_StringGetDataPointer(TF_TensorData(text)), "WORD", 4) == 0);

    TFE_ContextAddFunction(context, new_square(), status);
    GO_ON();
    CHECK(value_of(execute(new_op(context, "squared", number(3)))) == 9);

    TFE_TensorHandle *five = OWN(handle, TFE_NewTensorHandle(number(5), status));
    op = new_op(context, "If", number(1));
    TFE_OpAddInputList(op, &five, 1, status);
    GO_ON();
    TFE_OpSetAttrFunction(op, "then_branch", OWN(op, TFE_NewOp(context, "squared", status)));
    TFE_OpSetAttrFunctionName(op, "else_branch", "squared", 7);
    TFE_OpSetAttrTypeList(op, "Tout", (TF_DataType[]){FLOAT}, 1);
    TFE_OpSetAttrShapeList(op, "output_shapes", (const int64_t *[]){NULL}, (int[]){0}, 1, status);
    GO_ON();
    CHECK(value_of(execute(op)) == 25);
}

/* ---- Graphs --------------------------------------------------------------------------------- */

static void inspect(TF_Graph *graph, TF_Output limit, TF_Output x) {
    TF_Tensor *value = NULL;
    TF_Buffer *shape = new_buffer();

    TF_OperationGetAttrTensor(limit.oper, "value", &value, status);
    CHECK(value_of(OWN(tensor, value)) == 20);

    TF_Output negative = apply(graph, "Neg", "negative", OUTPUTS(limit));
    value = NULL;
    bool is_constant = TF_TryEvaluateConstant(graph, negative, &value, status);
    GO_ON();
    /* A node that is built without the memory to evaluate it has no known value. */
    CHECK(is_constant ? value_of(OWN(tensor, value)) == -20 : has_failed());

    TF_OperationGetAttrTensorShapeProto(x.oper, "shape", shape, status);
    GO_ON();
    TF_OperationGetAttrValueProto(x.oper, "dtype", new_buffer(), status);
    GO_ON();
    TF_OperationToNodeDef(x.oper, new_buffer(), status);
    GO_ON();
    TF_GraphVersions(graph, new_buffer(), status);
    GO_ON();
    CHECK(strcmp(TF_OperationDevice(x.oper), "/cpu:0") == 0);
}

static TF_WhileParams loop;

static void drop_loop(void *unused) {
    (void)unused;
    TF_AbortWhile(&loop);
}

/* It squares x until that reaches 20. */
static void differentiate_a_loop(void) {
    TF_Graph *graph = OWN(graph, TF_NewGraph());
    TF_Output x = placeholder(graph, "x"), limit = constant(graph, "limit", 20), ends[2], slope;

    loop = TF_NewWhile(graph, OUTPUTS(x, limit), status);
    OWN(loop, &loop);
    loop.cond_output = apply(loop.cond_graph, "Less", "less", loop.cond_inputs, 2);
    loop.body_outputs[0] = apply(loop.body_graph, "Square", "next", loop.body_inputs, 1);
    loop.body_outputs[1] = loop.body_inputs[1];
    loop.name = "loop";
    TF_FinishWhile(&loop, status, ends);
    loop = (TF_WhileParams){0};
    GO_ON();

    TF_AddGradients(graph, ends, 1, &x, 1, NULL, status, &slope);
    GO_ON();
    CHECK(fetch(new_session(graph), slope, x, 3) == 108);
}

static void build_and_inspect(void) {
    TF_Graph *graph = OWN(graph, TF_NewGraph());
    TF_Output x = placeholder(graph, "x"), limit = constant(graph, "limit", 20);
    TF_OperationDescription *description = describe(graph, "AddN", "sum");

    TF_AddInputList(description, OUTPUTS(x, limit, x));
    TF_AddControlInput(description, limit.oper);
    TF_Output sum = finish(description);

    CHECK(TF_OperationNumControlInputs(sum.oper) == 1);
    CHECK(fetch(new_session(graph), sum, x, 1) == 22);
    inspect(graph, limit, x);
}

/* ---- Messages ------------------------------------------------------------------------------- */

static TF_Function *through_bytes(TF_Function *function) {
    TF_Buffer *definition = new_buffer(), *note = new_buffer();

    TF_FunctionSetAttrValueProto(function, "note", "\x18\x07", 2, status);
    GO_ON();
    TF_FunctionGetAttrValueProto(function, "note", note, status);
    GO_ON();
    CHECK(note->length == 2);

    TF_FunctionToFunctionDef(function, definition, status);
    GO_ON();
    return OWN(function,
               TF_FunctionImportFunctionDef(definition->data, definition->length, status));
}

static TF_Buffer *export_a_call(void) {
    TF_Graph *graph = OWN(graph, TF_NewGraph());
    TF_Buffer *exported = new_buffer();
    TF_Function *listed = NULL;

    TF_GraphCopyFunction(graph, through_bytes(new_square()), NULL, status);
    GO_ON();
    TF_GraphGetFunctions(graph, &listed, 1, status);
    OWN(function, listed);
    TF_GraphGetOpDef(graph, "squared", new_buffer(), status);
    GO_ON();

    apply(graph, "squared", "y", OUTPUTS(placeholder(graph, "x")));
    TF_GraphToGraphDef(graph, exported, status);
    GO_ON();
    return exported;
}

static void export_and_import(void) {
    TF_Buffer *exported = export_a_call();
    TF_Graph *graph = OWN(graph, TF_NewGraph());
    TF_ImportGraphDefOptions *options = OWN(import_options, TF_NewImportGraphDefOptions());
    TF_Output given = placeholder(graph, "given"), *outputs;
    const char **names;
    int count, *indices;

    TF_ImportGraphDefOptionsSetPrefix(options, "given");
    TF_ImportGraphDefOptionsSetUniquifyPrefix(options, 1);
    TF_ImportGraphDefOptionsSetDefaultDevice(options, "/cpu:0");
    TF_ImportGraphDefOptionsAddControlDependency(options, given.oper);
    TF_ImportGraphDefOptionsAddInputMapping(options, "x", 0, given);
    TF_ImportGraphDefOptionsAddInputMapping(options, "absent", 0, given);
    TF_ImportGraphDefOptionsAddReturnOutput(options, "y", 0);
    TF_ImportGraphDefOptionsAddReturnOperation(options, "y");
    TF_ImportGraphDefResults *results =
        OWN(imported, TF_GraphImportGraphDefWithResults(graph, exported, options, status));

    TF_ImportGraphDefResultsMissingUnusedInputMappings(results, &count, &names, &indices);
    CHECK(count == 1 && TF_GraphNumFunctions(graph) == 1);
    TF_ImportGraphDefResultsReturnOutputs(results, &count, &outputs);
    CHECK(count == 1 && strcmp(TF_OperationName(outputs->oper), "given_1/y") == 0);
    CHECK(fetch(new_session(graph), *outputs, given, 4) == 16);
}

static void describe_the_api(void) {
    static const char text[] = "op { graph_op_name: 'Neg' summary: 'Turns the sign.' }";
    static const char one_op[] = "\x0a\x05\x0a\x03Neg";
    TF_Buffer *ops = OWN(buffer, TF_NewBufferFromString(one_op, sizeof one_op - 1));
    TF_ApiDefMap *map = OWN(map, TF_NewApiDefMap(ops, status));

    TF_ApiDefMapPut(map, text, sizeof text - 1, status);
    GO_ON();

    const TF_Buffer *found = OWN(buffer, TF_ApiDefMapGet(map, "Neg", 3, status));
    CHECK(found->length > strlen("Turns the sign."));
}

static void load_a_model(void) {
    TF_Graph *graph = OWN(graph, TF_NewGraph());
    TF_SessionOptions *options = OWN(session_options, TF_NewSessionOptions());
    TF_Buffer *meta_graph = new_buffer();

    OWN(session,
        TF_LoadSessionFromSavedModel(options, NULL, FILES "/sessions_model",
                                     (const char *[]){"serve"}, 1, graph, meta_graph, status));
    CHECK(meta_graph->length > 0 && TF_GraphNextOperation(graph, &(size_t){0}));
}

/* ---- Failing each request ------------------------------------------------------------------- */

static bool finishes(void (*job)(void)) {
    if (setjmp(giving_up))
        return false;

    job();
    return true;
}

/* Gives whether the job got as far as the request that fails. */
static bool run_failing(void (*job)(void), int64_t request, bool lasts) {
    int64_t live = live_blocks();

    fail_request(request, lasts);
    bool has_finished = finishes(job);
    while (num_owned > 0) {
        num_owned--;
        owned[num_owned].drop(owned[num_owned].object);
    }

    bool was_met = stop_failing();
    TF_SetStatus(status, RO_OK, NULL);
    CHECK((has_finished || was_met) && live_blocks() == live);
    return was_met;
}

static void fail_each(const char *title, void (*job)(void)) {
    int64_t request = 1;

    while (run_failing(job, request, false))
        run_failing(job, request++, true);

    CHECK(request > 5);
    printf("%s: %d requests\n", title, (int)request - 1);
}

int main(void) {
    CHECK(count_allocations() == RO_OK && parse_every_op());
    status = TF_NewStatus();

    fail_each("eager", run_eagerly);
    fail_each("graph", build_and_inspect);
    fail_each("loop", differentiate_a_loop);
    fail_each("import", export_and_import);
    fail_each("API", describe_the_api);
    fail_each("model", load_a_model);

    TF_DeleteStatus(status);
    return 0;
}
