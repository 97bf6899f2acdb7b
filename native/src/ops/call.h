/* A call is an op with values for its attrs. Binding it to inputs infers the rest of them. */
#ifndef RO_OPS_CALL_H
#define RO_OPS_CALL_H

#include "ops/op.h"

struct ro_call {
    ro_object object;
    const ro_op *op;
    uint32_t given;  /* As bits, the attrs that were set. The inputs must agree with these. */
    uint32_t valued; /* Those, and the attrs that have a default. */
    ro_attr attrs[];
};

extern const ro_class ro_call_class;

ro_call *ro_call_of(const ro_op *op);

/* Sets attr `name`, or appends to it if it is a list. `item` is borrowed and of kind `kind`. */
ro_status ro_call_set(ro_call *call, const char *name, int32_t kind, ro_attr item);

/* Sets an attr to a borrowed value of its own kind, which for a list attr is the whole list. */
ro_status ro_call_set_whole(ro_call *call, const char *name, ro_attr value);

/* The borrowed value of an attr, or of one item of a list attr. */
ro_status ro_call_get(const ro_call *call, const char *name, int32_t kind, int32_t item,
                      ro_attr *value);

/* Every attr of a call, once its inputs are known. It borrows from the call. */
typedef struct ro_binding {
    const ro_op *op;
    int32_t num_outputs;
    uint32_t owned; /* The lists that binding made. */
    ro_attr attrs[RO_MAX_ATTRS];
} ro_binding;

/* Checks the number and the dtypes of the inputs. After success, call ro_unbind. */
ro_status ro_bind(ro_binding *binding, const ro_call *call, ro_tensor *const *inputs,
                  int32_t num_inputs);
void ro_unbind(ro_binding *binding);

/* A call with these values for all of its attrs, which outlives the binding or run. */
ro_call *ro_call_with(const ro_op *op, const ro_attr *attrs);

/* How many tensors an input or output stands for. */
int32_t ro_arg_length(const ro_op *op, const ro_attr *attrs, const ro_arg_def *arg);

/* The input or output that tensor `*index` belongs to. `*index` becomes its place in there. */
const ro_arg_def *ro_arg_at(const ro_op *op, const ro_attr *attrs, const ro_arg_def *args,
                            int32_t *index);

/* The dtype of item `item` of an input or output. */
static inline ro_dtype ro_arg_dtype(const ro_op *op, const ro_attr *attrs, const ro_arg_def *arg,
                                    int32_t item) {
    if (arg->type_attr == RO_NO_ATTR)
        return arg->dtype;

    ro_attr type = attrs[arg->type_attr];
    return (ro_dtype)(op->attrs[arg->type_attr].is_list ? type.list->items[item].i : type.i);
}

#endif
