/* Updates through TensorFlow's C API, with one op that is prepared once. */
#include <tensorflow/c/eager/c_api.h>

#include "driver.h"

static TF_Status *status;
static TFE_Context *context;
static TFE_TensorHandle *variable, *one;
static TFE_Op *add;

static TFE_Op *new_op(const char *name) {
    TFE_Op *op = TFE_NewOp(context, name, status);
    TFE_OpSetAttrType(op, "dtype", TF_FLOAT);
    return op;
}

static TFE_TensorHandle *execute(TFE_Op *op, int num_outputs) {
    TFE_TensorHandle *output = NULL;

    TFE_Execute(op, &output, &num_outputs, status);
    if (TF_GetCode(status) != TF_OK) {
        fprintf(stderr, "%s\n", TF_Message(status));
        exit(EXIT_FAILURE);
    }
    return output;
}

static TFE_TensorHandle *scalar(float number) {
    TF_Tensor *tensor = TF_AllocateTensor(TF_FLOAT, NULL, 0, sizeof number);
    *(float *)TF_TensorData(tensor) = number;
    return TFE_NewTensorHandle(tensor, status);
}

static void prepare(void) {
    status = TF_NewStatus();
    context = TFE_NewContext(TFE_NewContextOptions(), status);
    one = scalar(1);

    TFE_Op *create = new_op("VarHandleOp");
    TFE_OpSetAttrShape(create, "shape", NULL, 0, status);
    variable = execute(create, 1);

    TFE_Op *assign = new_op("AssignVariableOp");
    TFE_OpAddInput(assign, variable, status);
    TFE_OpAddInput(assign, scalar(0), status);
    execute(assign, 0);

    add = new_op("AssignAddVariableOp");
}

/* Each execution uses up the op's inputs. */
static void update(void) {
    TFE_OpAddInput(add, variable, status);
    TFE_OpAddInput(add, one, status);
    execute(add, 0);
}

static float value(void) {
    TFE_Op *read = new_op("ReadVariableOp");
    TFE_OpAddInput(read, variable, status);
    return *(float *)TF_TensorData(TFE_TensorHandleResolve(execute(read, 1), status));
}
