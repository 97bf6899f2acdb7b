/* TensorFlow seldom says what a function's handle holds, which a gradient needs. Its uses do. */
#include "graphdef/import.h"
#include "run/program.h"

/* Whether that was news. */
static bool learn(ro_tensor *handle, ro_dtype dtype) {
    ro_symbol *symbol = ro_as_symbol(handle);
    if (handle->dtype != RO_RESOURCE || symbol->element_dtype || !dtype ||
        !ro_node_has(ro_edge_of(handle)->node, RO_OP_PLACEHOLDER))
        return false;

    symbol->element_dtype = dtype;
    return true;
}

static const ro_graph *body_of(const ro_node *node, int32_t which) {
    const ro_graph *body = ro_control_of(node->call->op) ? ro_function_in(node->call, which) : NULL;
    return body && body->parameters.count <= node->inputs.count ? body : NULL;
}

/* A branch's first input only chooses the body. */
static ro_tensor *argument_for(const ro_node *node, const ro_graph *body, int32_t parameter) {
    return node->inputs.items[node->inputs.count - body->parameters.count + parameter];
}

static void ask_bodies(const ro_node *node) {
    const ro_graph *body;

    for (int32_t which = 0; (body = body_of(node, which)); which++) {
        for (int32_t i = 0; i < body->parameters.count; i++)
            learn(argument_for(node, body, i),
                  ro_as_symbol(body->parameters.items[i])->element_dtype);
    }
}

/* One branch may leave a variable alone, and then must give zeros as its gradient. */
static void tell_bodies(const ro_node *node) {
    const ro_graph *body;

    for (int32_t which = 0; (body = body_of(node, which)); which++) {
        bool has_news = false;

        for (int32_t i = 0; i < body->parameters.count; i++)
            has_news |= learn(body->parameters.items[i],
                              ro_as_symbol(argument_for(node, body, i))->element_dtype);
        for (int32_t i = 0; has_news && i < body->nodes.count; i++)
            tell_bodies(body->nodes.items[i]);
    }
}

void ro_learn_element_dtypes(const ro_node *node) {
    const ro_op *op = node->call->op;
    int32_t attr = ro_op_attr_index(op, "dtype", strlen("dtype"));

    if (attr != RO_NO_ATTR && op->attrs[attr].kind == RO_ATTR_TYPE && !op->attrs[attr].is_list &&
        node->inputs.count > 0 && op->inputs[0].dtype == RO_RESOURCE)
        learn(node->inputs.items[0], (ro_dtype)node->call->attrs[attr].i);

    ask_bodies(node);
    tell_bodies(node);
}
