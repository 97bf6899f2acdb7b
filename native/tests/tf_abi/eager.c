/* Contexts, handles, ops with every kind of attr, and variables. */
#include "probe.h"

static TFE_Context *context;

static TFE_Op *new_op(const char *type) {
    return TFE_NewOp(context, type, status);
}

/* It deletes the tensor. */
static TFE_TensorHandle *handle_of(TF_Tensor *tensor) {
    TFE_TensorHandle *handle = TFE_NewTensorHandle(tensor, status);

    TF_DeleteTensor(tensor);
    return handle;
}

static TFE_Op *with(TFE_Op *op, TF_Tensor *input) {
    TFE_TensorHandle *handle = handle_of(input);

    TFE_OpAddInput(op, handle, status);
    TFE_DeleteTensorHandle(handle);
    return op;
}

/* Runs an op and shows its outputs. */
static void run_kept(const char *label, TFE_Op *op) {
    TFE_TensorHandle *outputs[4];
    int count = COUNT(outputs);

    TFE_Execute(op, outputs, &count, status);
    if (TF_GetCode(status) != 0 || count == 0) {
        show_code(label);
        return;
    }
    for (int i = 0; i < count; i++) {
        show(label, TFE_TensorHandleResolve(outputs[i], status));
        TFE_DeleteTensorHandle(outputs[i]);
    }
}

static void run(const char *label, TFE_Op *op) {
    run_kept(label, op);
    TFE_DeleteOp(op);
}

static TFE_TensorHandle *result_of(TFE_Op *op) {
    TFE_TensorHandle *output = NULL;

    TFE_Execute(op, &output, &(int){1}, status);
    TFE_DeleteOp(op);
    return output;
}

static void handles(void) {
    TFE_TensorHandle *handle = handle_of(counting(1, DIMS(2, 3)));
    TF_DeviceList *devices = TFE_ContextListDevices(context, status);
    const char *name = TF_DeviceListName(devices, 0, status);

    printf("devices: %d %s %s\n", TF_DeviceListCount(devices), name,
           TF_DeviceListType(devices, 0, status));
    printf("policy: %d\n", TFE_ContextGetDevicePlacementPolicy(context));
    printf("handle: dtype %d, rank %d, size %" PRId64 ", last %" PRId64 "\n",
           TFE_TensorHandleDataType(handle), TFE_TensorHandleNumDims(handle, status),
           TFE_TensorHandleNumElements(handle, status), TFE_TensorHandleDim(handle, 1, status));
    printf("on: %s\n", TFE_TensorHandleBackingDeviceName(handle, status));

    TFE_TensorHandle *shared = TFE_TensorHandleCopySharingTensor(handle, status);
    TFE_TensorHandle *moved = TFE_TensorHandleCopyToDevice(shared, context, name, status);
    TFE_DeleteTensorHandle(handle);
    TFE_DeleteTensorHandle(shared);
    show("copies", TFE_TensorHandleResolve(moved, status));
    TFE_DeleteTensorHandle(moved);

    TF_DeviceListName(devices, 7, status);
    show_code("no such device");
    TF_DeleteDeviceList(devices);
    TFE_TensorHandleNumDims(NULL, status);
    show_code("no handle");
}

static void attrs(void) {
    static const char *const names[] = {"dtype", "shape", "container", "allowed_devices", "no"};
    TFE_Op *op = new_op("VarHandleOp");

    for (int i = 0; i < COUNT(names); i++) {
        unsigned char is_list = 0;
        int type = TFE_OpGetAttrType(op, names[i], &is_list, status);
        printf("%s: type %d, list %d, code %d\n", names[i], type, is_list, TF_GetCode(status));
    }
    TF_SetStatus(status, 0, "");
    printf("name: %s\n", TFE_OpGetName(op, status));
    TFE_DeleteOp(op);

    op = with(with(new_op("MatMul"), counting(1, DIMS(2, 3))), counting(0, DIMS(2, 3)));
    TFE_OpSetAttrBool(op, "transpose_b", 1);
    run("bool", op);

    op = with(new_op("LeakyRelu"), counting(-2, DIMS(4)));
    TFE_OpSetAttrFloat(op, "alpha", 0.5F);
    run("float", op);

    op = with(new_op("Cast"), counting(1.5F, DIMS(2)));
    TFE_OpSetAttrType(op, "DstT", INT64);
    run("type", op);

    op = with(new_op("Unpack"), counting(1, DIMS(2, 2)));
    TFE_OpSetAttrInt(op, "num", 2);
    TFE_OpSetAttrInt(op, "axis", 1);
    run("int", op);

    op = with(new_op("Squeeze"), counting(1, DIMS(1, 2, 1)));
    TFE_OpSetAttrIntList(op, "squeeze_dims", DIMS(2));
    run("ints", op);

    op = with(new_op("EnsureShape"), counting(1, DIMS(2)));
    TFE_OpSetAttrShape(op, "shape", DIMS(-1), status);
    run("shape", op);

    TF_Tensor *value = counting(7, DIMS(2));
    op = new_op("Const");
    TFE_OpSetAttrTensor(op, "value", value, status);
    TFE_OpSetAttrType(op, "dtype", FLOAT);
    TF_DeleteTensor(value);
    run("tensor", op);

    value = TF_AllocateTensor(STRING, NULL, 0, sizeof(TF_TString));
    TF_StringInit(TF_TensorData(value));
    TF_StringCopy(TF_TensorData(value), "word", 4);
    run("string", with(new_op("Identity"), value));

    static const char *const words[] = {"short", "", "a text that is too long for the small form"};
    value = TF_AllocateTensor(STRING, DIMS(3, 1), 3 * sizeof(TF_TString));
    for (int i = 0; i < 3; i++) {
        TF_TString *element = (TF_TString *)TF_TensorData(value) + i;

        TF_StringInit(element);
        TF_StringCopy(element, words[i], strlen(words[i]));
    }

    TF_TString large = ((TF_TString *)TF_TensorData(value))[2]; /* The tensor does not own it. */
    run("strings", with(new_op("StringUpper"), value));
    TF_StringDealloc(&large);
}

static void lists_and_functions(void) {
    TFE_TensorHandle *inputs[] = {handle_of(counting(1, DIMS(2))), handle_of(counting(5, DIMS(2)))};
    TFE_Op *op = new_op("ConcatV2");

    TFE_OpAddInputList(op, inputs, 2, status);
    run("list", with(op, integer(0)));

    TF_Function *function = make_function("both");
    TFE_ContextAddFunction(context, function, status);
    TF_DeleteFunction(function);
    printf("has function: %d\n", TFE_ContextHasFunction(context, "both"));
    run("function", with(new_op("both"), counting(2, DIMS(2))));
    run("function of an int", with(new_op("both"), integer(2)));

    TFE_Op *named = new_op("both");
    op = with(new_op("If"), integer(1));
    TFE_OpAddInputList(op, inputs, 1, status);
    TFE_OpSetAttrFunction(op, "then_branch", named);
    TFE_OpSetAttrFunctionName(op, "else_branch", "both", 4);
    TFE_OpSetAttrTypeList(op, "Tout", (TF_DataType[]){FLOAT, FLOAT}, 2);
    TFE_OpSetAttrShapeList(op, "output_shapes", (const int64_t *[]){(int64_t[]){2}, NULL},
                           (int[]){1, -1}, 2, status);
    run("function attrs", op);
    TFE_DeleteOp(named);

    TFE_ContextRemoveFunction(context, "both", status);
    printf("has function: %d\n", TFE_ContextHasFunction(context, "both"));
    TFE_ContextRemoveFunction(context, "both", status);
    show_code("removed twice");
    TFE_DeleteTensorHandle(inputs[0]);
    TFE_DeleteTensorHandle(inputs[1]);
}

static void mistakes(void) {
    printf("made: %d\n", new_op("NoSuchOp") != NULL);
    show_code("no such op");
    run("too few inputs", with(new_op("AddV2"), integer(1)));
    run("mixed dtypes", with(with(new_op("AddV2"), integer(1)), counting(1, NULL, 0)));
    run("bad shapes", with(with(new_op("AddV2"), counting(1, DIMS(2))), counting(1, DIMS(3))));
    run("zero divisor", with(with(new_op("FloorDiv"), integer(1)), integer(0)));
    run("missing attr", with(new_op("EnsureShape"), integer(1)));

    TFE_Op *op = with(new_op("LeakyRelu"), counting(1, DIMS(1)));
    TFE_OpSetAttrInt(op, "alpha", 1);
    run("attr of another kind", op);

    op = with(new_op("Neg"), integer(1));
    TFE_OpSetAttrInt(op, "unheard_of", 1);
    TFE_OpSetDevice(op, "nonsense", status);
    show_code("bad device");
    TFE_OpSetDevice(op, "/device:CPU:0", status);
    run_kept("unknown attr", op);
    run("run again", with(op, integer(5)));

    op = with(new_op("Neg"), integer(1));
    TFE_Execute(op, (TFE_TensorHandle *[]){NULL}, &(int){0}, status);
    show_code("no room");
    TFE_DeleteOp(op);
}

static TFE_TensorHandle *new_variable(const char *name) {
    TFE_Op *op = new_op("VarHandleOp");

    TFE_OpSetAttrType(op, "dtype", FLOAT);
    TFE_OpSetAttrShape(op, "shape", DIMS(2), status);
    TFE_OpSetAttrString(op, "shared_name", name, strlen(name));
    TFE_OpSetAttrStringList(op, "allowed_devices", NULL, NULL, 0);
    return result_of(op);
}

static TFE_Op *on(TFE_TensorHandle *handle, const char *type) {
    TFE_Op *op = new_op(type);

    TFE_OpAddInput(op, handle, status);
    if (strstr(type, "VariableOp"))
        TFE_OpSetAttrType(op, "dtype", FLOAT);
    return op;
}

static void variables(void) {
    TFE_TensorHandle *v = new_variable("v"), *same = new_variable("v");

    printf("handle dtype: %d\n", TFE_TensorHandleDataType(v));
    run("initialized", on(v, "VarIsInitializedOp"));
    run("read too early", on(v, "ReadVariableOp"));
    run("assign", with(on(v, "AssignVariableOp"), counting(1, DIMS(2))));

    TFE_TensorHandle *before = result_of(on(v, "ReadVariableOp"));
    run("add", with(on(same, "AssignAddVariableOp"), counting(10, DIMS(2))));
    run("add another shape", with(on(v, "AssignAddVariableOp"), counting(1, DIMS(3))));
    run("read", on(v, "ReadVariableOp"));
    show("earlier read", TFE_TensorHandleResolve(before, status));
    run("destroy", on(v, "DestroyResourceOp"));
    run("initialized", on(same, "VarIsInitializedOp"));

    TFE_DeleteTensorHandle(before);
    TFE_DeleteTensorHandle(same);
    TFE_DeleteTensorHandle(v);
}

static TFE_Op *given(TFE_TensorHandle *resource, const char *type) {
    TFE_Op *op = new_op(type);

    TFE_OpAddInput(op, resource, status);
    return op;
}

static void tables_and_queues(void) {
    const TF_DataType integers[] = {INT32};
    TFE_Op *op = new_op("AnonymousMutableHashTable");

    TFE_OpSetAttrType(op, "key_dtype", INT32);
    TFE_OpSetAttrType(op, "value_dtype", INT32);
    TFE_TensorHandle *table = result_of(op);

    run("insert", with(with(given(table, "LookupTableInsertV2"), integer(4)), integer(16)));
    run("find", with(with(given(table, "LookupTableFindV2"), integer(4)), integer(-1)));
    run("miss", with(with(given(table, "LookupTableFindV2"), integer(5)), integer(-1)));
    TFE_DeleteTensorHandle(table);

    op = new_op("FIFOQueueV2");
    TFE_OpSetAttrTypeList(op, "component_types", integers, 1);
    TFE_TensorHandle *queue = result_of(op), *element = handle_of(integer(7));

    op = given(queue, "QueueEnqueueV2");
    TFE_OpAddInputList(op, &element, 1, status);
    run("enqueue", op);
    run("close", given(queue, "QueueCloseV2"));

    op = given(queue, "QueueDequeueV2");
    TFE_OpSetAttrTypeList(op, "component_types", integers, 1);
    run_kept("dequeue", op);
    TFE_DeleteOp(op);
    TFE_DeleteTensorHandle(element);
    TFE_DeleteTensorHandle(queue);
}

void probe_eager(void) {
    TFE_ContextOptions *options = TFE_NewContextOptions();

    TFE_ContextOptionsSetConfig(options, "\xff", 1, status);
    show_code("broken config");
    TFE_ContextOptionsSetConfig(options, "\x10\x01", 2, status);
    context = TFE_NewContext(options, status);
    TFE_DeleteContextOptions(options);

    handles();
    attrs();
    lists_and_functions();
    mistakes();
    variables();
    tables_and_queues();
    TFE_DeleteContext(context);
}
