#include "probe.h"

TF_Status *status;

void show_code(const char *label) {
    printf("%s: code %d\n", label, TF_GetCode(status));
    if (TF_GetCode(status) != 0)
        fprintf(stderr, "%s: %s\n", label, TF_Message(status));
    TF_SetStatus(status, 0, "");
}

static void show_element(const TF_Tensor *tensor, int64_t i) {
    const void *data = TF_TensorData(tensor);
    const TF_TString *strings = data;

    switch ((int)TF_TensorType(tensor)) {
    case FLOAT: printf(" %.5g", ((const float *)data)[i]); break;
    case DOUBLE: printf(" %.10g", ((const double *)data)[i]); break;
    case INT32: printf(" %d", ((const int32_t *)data)[i]); break;
    case INT64: printf(" %" PRId64, ((const int64_t *)data)[i]); break;
    case BOOL: printf(" %d", ((const uint8_t *)data)[i]); break;
    case STRING:
        printf(" '%.*s'", (int)TF_StringGetSize(&strings[i]), TF_StringGetDataPointer(&strings[i]));
        break;
    default: break;
    }
}

void show(const char *label, TF_Tensor *tensor) {
    if (!tensor) {
        show_code(label);
        return;
    }

    printf("%s: dtype %d [", label, TF_TensorType(tensor));
    for (int i = 0; i < TF_NumDims(tensor); i++)
        printf("%s%" PRId64, i ? " " : "", TF_Dim(tensor, i));
    printf("]");
    for (int64_t i = 0; i < TF_TensorElementCount(tensor); i++)
        show_element(tensor, i);
    printf("\n");
    TF_DeleteTensor(tensor);
}

void show_buffer(const char *label, TF_Buffer *buffer) {
    printf("%s: bytes", label);
    for (size_t i = 0; i < buffer->length; i++)
        printf(" %02x", ((const uint8_t *)buffer->data)[i]);
    printf("\n");
    TF_DeleteBuffer(buffer);
}

TF_Tensor *counting(float first, const int64_t *dims, int rank) {
    int64_t size = 1;
    for (int i = 0; i < rank; i++)
        size *= dims[i];

    TF_Tensor *tensor = TF_AllocateTensor(FLOAT, dims, rank, size * sizeof(float));
    for (int64_t i = 0; i < size; i++)
        ((float *)TF_TensorData(tensor))[i] = first + (float)i;
    return tensor;
}

TF_Tensor *integer(int32_t value) {
    TF_Tensor *tensor = TF_AllocateTensor(INT32, NULL, 0, sizeof value);

    *(int32_t *)TF_TensorData(tensor) = value;
    return tensor;
}

TF_Output finish(TF_OperationDescription *description) {
    return (TF_Output){TF_FinishOperation(description, status), 0};
}

TF_Output apply(TF_Graph *graph, const char *type, const char *name, const TF_Output *inputs,
                int count) {
    TF_OperationDescription *description = TF_NewOperation(graph, type, name);

    for (int i = 0; i < count; i++)
        TF_AddInput(description, inputs[i]);
    return finish(description);
}

TF_Output constant(TF_Graph *graph, const char *name, TF_Tensor *value) {
    TF_OperationDescription *description = TF_NewOperation(graph, "Const", name);

    TF_SetAttrTensor(description, "value", value, status);
    TF_SetAttrType(description, "dtype", TF_TensorType(value));
    TF_DeleteTensor(value);
    return finish(description);
}

static TF_Output floats_of_shape(TF_OperationDescription *description, const int64_t *dims,
                                 int rank) {
    TF_SetAttrType(description, "dtype", FLOAT);
    TF_SetAttrShape(description, "shape", dims, rank);
    return finish(description);
}

TF_Output placeholder(TF_Graph *graph, const char *name, const int64_t *dims, int rank) {
    return floats_of_shape(TF_NewOperation(graph, "Placeholder", name), dims, rank);
}

TF_Output variable(TF_Graph *graph, const char *name, const int64_t *dims, int rank) {
    TF_OperationDescription *description = TF_NewOperation(graph, "VarHandleOp", name);

    TF_SetAttrString(description, "shared_name", name, strlen(name));
    return floats_of_shape(description, dims, rank);
}

TF_Output read_variable(TF_Graph *graph, const char *name, TF_Output handle) {
    TF_OperationDescription *description = TF_NewOperation(graph, "ReadVariableOp", name);

    TF_AddInput(description, handle);
    TF_SetAttrType(description, "dtype", FLOAT);
    return finish(description);
}

TF_Session *open_session(TF_Graph *graph) {
    TF_SessionOptions *options = TF_NewSessionOptions();
    TF_Session *session = TF_NewSession(graph, options, status);

    TF_DeleteSessionOptions(options);
    return session;
}

void close_session(TF_Session *session) {
    TF_CloseSession(session, status);
    TF_DeleteSession(session, status);
}

TF_Tensor *fetch_fed(TF_Session *session, TF_Output output, TF_Output feed, TF_Tensor *value) {
    TF_Tensor *result = NULL;

    TF_SessionRun(session, NULL, &feed, &value, value != NULL, &output, &result, 1, NULL, 0, NULL,
                  status);
    TF_DeleteTensor(value);
    return result;
}

TF_Tensor *fetch(TF_Session *session, TF_Output output) {
    return fetch_fed(session, output, output, NULL);
}

void run_target(TF_Session *session, TF_Output target) {
    const TF_Operation *operation = target.oper;
    TF_SessionRun(session, NULL, NULL, NULL, 0, NULL, NULL, 0, &operation, 1, NULL, status);
}

/* TensorFlow 2.22 crashes in TF_FinishWhile, and imports no graph with an op that it lacks. */
enum { GROUPS_FOR_RAWOPS_ALONE = 2 };

/* An argument leaves those out. */
int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*probe)(void);
    } groups[] = {
        {"tensors", probe_tensors},
        {"eager", probe_eager},
        {"graphs", probe_graphs},
        {"attrs", probe_attrs},
        {"sessions", probe_sessions},
        {"gradients", probe_gradients},
        {"functions", probe_functions},
        {"import", probe_import},
        {"settings", probe_settings},
        {"loops", probe_loops},
        {"finished loops", probe_finished_loops},
        {"missing ops", probe_missing_ops},
    };

    (void)argv;
    setvbuf(stdout, NULL, _IOLBF, 0);
    status = TF_NewStatus();
    for (int i = 0; i < COUNT(groups) - (argc > 1 ? GROUPS_FOR_RAWOPS_ALONE : 0); i++) {
        printf("==== %s\n", groups[i].name);
        groups[i].probe();
    }
    TF_DeleteStatus(status);
    return 0;
}
