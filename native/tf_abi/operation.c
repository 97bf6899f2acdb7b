/* Inspecting an operation and its edges. */
#include "draft.h"
#include "graph.h"

/* rawops.h answers NULL with a failure, so these need no other check. */
static ro_node *node_of(const TF_Operation *operation) {
    return operation ? operation->node : NULL;
}

static ro_tensor *tensor_of(TF_Output output) {
    return ro_node_output(node_of(output.oper), output.index);
}

const char *TF_OperationName(TF_Operation *operation) {
    return ro_node_name(node_of(operation));
}

const char *TF_OperationOpType(TF_Operation *operation) {
    return operation ? operation->type : NULL;
}

const char *TF_OperationDevice(TF_Operation *operation) {
    return operation && operation->device ? operation->device : "";
}

/* ---- Inputs and outputs --------------------------------------------------------------------- */

int TF_OperationNumInputs(TF_Operation *operation) {
    return ro_node_num_inputs(node_of(operation));
}

int TF_OperationNumOutputs(TF_Operation *operation) {
    return ro_node_num_outputs(node_of(operation));
}

TF_DataType TF_OperationInputType(TF_Input input) {
    return ro_tensor_dtype(ro_node_input(node_of(input.oper), input.index));
}

TF_DataType TF_OperationOutputType(TF_Output output) {
    return ro_tensor_dtype(tensor_of(output));
}

TF_Output TF_OperationInput(TF_Input input) {
    return tf_output_of(input.oper ? input.oper->graph : NULL,
                        ro_node_input(node_of(input.oper), input.index));
}

void TF_OperationAllInputs(TF_Operation *operation, TF_Output *inputs, int room) {
    for (int i = 0; inputs && i < room && i < TF_OperationNumInputs(operation); i++)
        inputs[i] = TF_OperationInput((TF_Input){operation, i});
}

static ro_status measure(const TF_Operation *operation, int32_t part, const char *name,
                         int64_t *length) {
    TF_TRY(tf_need(operation, "the operation"));

    const ro_op *op = ro_call_op(operation->call);
    int32_t index = tf_part_index(op, part, name);
    if (index < 0)
        return tf_invalid("%s has no %s named '%s'", operation->type,
                          part == RO_INPUTS ? "input" : "output", name ? name : "");

    int32_t count_attr = ro_op_arg_count_attr(op, part, index);
    int32_t type_attr = ro_op_arg_type_attr(op, part, index);
    if (count_attr >= 0)
        return ro_call_get_int(operation->call, ro_op_part_name(op, RO_ATTRS, count_attr), 0,
                               length);

    *length = type_attr < 0
                  ? 1
                  : ro_call_attr_length(operation->call, ro_op_part_name(op, RO_ATTRS, type_attr));
    return RO_OK;
}

int TF_OperationInputListLength(TF_Operation *operation, const char *name, TF_Status *status) {
    int64_t length = -1;
    tf_report(status, measure(operation, RO_INPUTS, name, &length));
    return (int)length;
}

int TF_OperationOutputListLength(TF_Operation *operation, const char *name, TF_Status *status) {
    int64_t length = -1;
    tf_report(status, measure(operation, RO_OUTPUTS, name, &length));
    return (int)length;
}

/* ---- Edges. Each function stores as many as there is room for, and counts them all ----------- */

int TF_OperationOutputConsumers(TF_Output output, TF_Input *consumers, int room) {
    const ro_tensor *tensor = tensor_of(output);
    int count = 0;

    for (int32_t id = -1; tensor && (id = ro_tensor_next_consumer(tensor, id)) >= 0;) {
        TF_Graph *graph = output.oper->graph;
        const ro_node *node = ro_graph_node(graph->graph, id);

        for (int32_t i = 0; i < ro_node_num_inputs(node); i++) {
            if (ro_node_input(node, i) == tensor && count++ < room && consumers)
                consumers[count - 1] = (TF_Input){tf_operation_of(graph, node), i};
        }
    }
    return count;
}

int TF_OperationOutputNumConsumers(TF_Output output) {
    return TF_OperationOutputConsumers(output, NULL, 0);
}

int TF_OperationGetControlInputs(TF_Operation *operation, TF_Operation **inputs, int room) {
    int count = operation ? ro_node_num_control_inputs(operation->node) : 0;

    for (int i = 0; inputs && i < room && i < count; i++)
        inputs[i] = tf_operation_of(operation->graph, ro_node_control_input(operation->node, i));
    return count;
}

int TF_OperationNumControlInputs(TF_Operation *operation) {
    return TF_OperationGetControlInputs(operation, NULL, 0);
}

int TF_OperationGetControlOutputs(TF_Operation *operation, TF_Operation **outputs, int room) {
    size_t position = operation ? ro_node_id(operation->node) : 0;
    TF_Operation *later;
    int count = 0;

    while (operation && (later = TF_GraphNextOperation(operation->graph, &position))) {
        for (int32_t i = 0; i < ro_node_num_control_inputs(later->node); i++) {
            if (ro_node_control_input(later->node, i) == operation->node && count++ < room &&
                outputs)
                outputs[count - 1] = later;
        }
    }
    return count;
}

int TF_OperationNumControlOutputs(TF_Operation *operation) {
    return TF_OperationGetControlOutputs(operation, NULL, 0);
}
