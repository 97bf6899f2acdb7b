/* Ops on lists of tensors, item by item. A list is a value: changing one gives another. */
#include "ops/lists.h"

/* The ops that loops run most read their attrs by place, since a name takes a search. */
enum { ELEMENT_DTYPE = 0, RESIZE_IF_OUT_OF_BOUNDS = 1 };

static ro_status empty(ro_run *run) {
    ro_tensor_list *list;
    int64_t limit;

    RO_TRY(ro_input_int(run, 1, &limit));
    if (limit < -1)
        return ro_invalid("max_num_elements must be -1 or more, but it is %" PRId64, limit);

    RO_TRY(ro_output_new_list(run, 0, &list));
    list->limit = limit == -1 ? list->limit : limit;
    return RO_OK;
}

static ro_status reserve(ro_run *run) {
    ro_tensor_list *list;
    int64_t count;

    RO_TRY(ro_input_int(run, 1, &count));
    return ro_output_new_list(run, count, &list);
}

static ro_status output_item(ro_run *run, int32_t output, const ro_tensor_list *list,
                             int64_t index) {
    ro_tensor room;
    const ro_tensor *item = ro_items_peek(&list->items, index, &room);
    ro_dims hint;

    if (item == &room) {
        RO_TRY(ro_output(run, output, item->shape));
        memcpy(run->out[output]->data, item->data, ro_tensor_bytes(item));
        return RO_OK;
    }
    if (item)
        return ro_output_same(run, output, item);

    RO_TRY(ro_input_item_shape(run, run->num_inputs - 1, &hint));
    return ro_tensor_list_get(list, index, ro_shape_of(&hint), &run->out[output]);
}

static ro_status push_back(ro_run *run) {
    ro_tensor_list *list;

    RO_TRY(ro_output_changed_list(run, run->in[1]->dtype, &list));
    return ro_tensor_list_set(list, list->length, run->in[1], true);
}

static ro_status pop_back_rule(ro_run *run) {
    ro_dims shape;

    RO_TRY(ro_known_item_shape(run, 1, &shape));
    RO_TRY(ro_output(run, 1, ro_shape_of(&shape)));
    return ro_same_list_rule(run);
}

static ro_status pop_back(ro_run *run) {
    ro_tensor_list *list;

    RO_TRY(ro_output_changed_list(run, (ro_dtype)run->attrs[ELEMENT_DTYPE].i, &list));
    if (list->length == 0)
        return ro_invalid("the list is empty");

    RO_TRY(output_item(run, 1, list, list->length - 1));
    return ro_tensor_list_resize(list, list->length - 1);
}

static ro_status set_item(ro_run *run) {
    ro_tensor_list *list;

    RO_TRY(ro_expect_rank(run, 1, 0));
    RO_TRY(ro_output_changed_list(run, run->in[2]->dtype, &list));
    return ro_tensor_list_set(list, ro_index_at(run->in[1], 0), run->in[2],
                              run->attrs[RESIZE_IF_OUT_OF_BOUNDS].i);
}

static ro_status resize(ro_run *run) {
    ro_tensor_list *list;
    int64_t size;

    RO_TRY(ro_input_int(run, 1, &size));
    RO_TRY(ro_output_changed_list(run, RO_NO_DTYPE, &list));
    return ro_tensor_list_resize(list, size);
}

static ro_status get_item_rule(ro_run *run) {
    ro_dims shape;

    RO_TRY(ro_expect_rank(run, 1, 0));
    RO_TRY(ro_known_item_shape(run, 2, &shape));
    return ro_output(run, 0, ro_shape_of(&shape));
}

static ro_status get_item(ro_run *run) {
    const ro_tensor_list *list;

    RO_TRY(ro_expect_rank(run, 1, 0));
    RO_TRY(ro_input_list(run, 0, (ro_dtype)run->attrs[ELEMENT_DTYPE].i, &list));
    return output_item(run, 0, list, ro_index_at(run->in[1], 0));
}

static ro_status length(ro_run *run) {
    const ro_tensor_list *list;
    RO_TRY(ro_input_list(run, 0, RO_NO_DTYPE, &list));

    *(int32_t *)run->out[0]->data = (int32_t)list->length;
    return RO_OK;
}

static ro_status element_shape_rule(ro_run *run) {
    int32_t rank = ro_element_shape(run, 0).rank;
    return ro_output(run, 0, rank == RO_UNKNOWN ? RO_ANY_SHAPE : RO_VECTOR(rank));
}

static ro_status element_shape(ro_run *run) {
    const ro_tensor_list *list;
    RO_TRY(ro_input_list(run, 0, RO_NO_DTYPE, &list));

    ro_shape shape = ro_shape_of(&list->shape);
    RO_TRY(ro_output(run, 0, shape.rank == RO_UNKNOWN ? RO_SCALAR : RO_VECTOR(shape.rank)));

    for (int32_t i = 0; i < run->out[0]->size; i++)
        RO_TRY(ro_store_int(run->out[0]->dtype, run->out[0]->data, i, ro_dim(shape, i)));
    return RO_OK;
}

/* ---- Gradients ------------------------------------------------------------------------------- */

static ro_tensor *zeros_like_list(ro_backward *g, ro_tensor *list) {
    return ro_emit_with(g, "TensorListReserve",
                        RO_WITH({"element_dtype", {ro_item_dtype(&g->forward)}}),
                        ro_emit_int(g, RO_UNKNOWN), ro_emit(g, "TensorListLength", list));
}

static void push_back_gradient(ro_backward *g) {
    ro_tensor **popped = ro_read_dy(g, "TensorListPopBack", ro_emit_shape(g, g->x[1]));

    g->dx[0] = ro_pick(popped, 0);
    g->dx[1] = ro_pick(popped, 1);
}

static void pop_back_gradient(ro_backward *g) {
    ro_tensor *rest = g->dy[0] ? g->dy[0] : zeros_like_list(g, g->y[0]);
    g->dx[0] = ro_emit(g, "TensorListPushBack", rest, ro_dy_or_zeros(g, 1));
}

static void set_item_gradient(ro_backward *g) {
    if (g->wants[2])
        g->dx[2] =
            ro_pick(ro_read_dy(g, "TensorListGetItem", g->x[1], ro_emit_shape(g, g->x[2])), 0);
    if (!g->wants[0])
        return;

    g->dx[0] = ro_emit(g, "TensorListSetItem", g->dy[0], g->x[1], ro_emit_zeros(g, g->x[2]));
    if (g->forward.attrs[RESIZE_IF_OUT_OF_BOUNDS].i)
        g->dx[0] = ro_emit_resized(g, g->dx[0]);
}

static void resize_gradient(ro_backward *g) {
    g->dx[0] = ro_emit_resized(g, g->dy[0]);
}

static void get_item_gradient(ro_backward *g) {
    g->dx[0] = ro_emit(g, "TensorListSetItem", zeros_like_list(g, g->x[0]), g->x[1], g->dy[0]);
}

const ro_op_spec ro_tensor_list_ops[] = {
    {
        .name = "EmptyTensorList",
        .summary =
            "Makes a list with no items. Unless it is -1, max_num_elements limits its length.",
        .inputs = "element_shape: shape_type; max_num_elements: int32",
        .outputs = "handle: variant",
        .attrs = "element_dtype: type; shape_type: {int32, int64}",
        RO_LIST_OP(ro_new_list_rule, empty),
        .variant = 0,
    },
    {
        .name = "TensorListReserve",
        .summary = "Makes a list of unset items, which read as zeros.",
        .inputs = "element_shape: shape_type; num_elements: int32",
        .outputs = "handle: variant",
        .attrs = "element_dtype: type; shape_type: {int32, int64}",
        RO_LIST_OP(ro_new_list_rule, reserve),
        .variant = 0,
    },
    {
        .name = "TensorListPushBack",
        .summary = "Gives the list with one more item at its end.",
        .inputs = "input_handle: variant; tensor: element_dtype",
        .outputs = "output_handle: variant",
        .attrs = "element_dtype: type",
        RO_LIST_OP(ro_same_list_rule, push_back),
        .gradient = push_back_gradient,
    },
    {
        .name = "TensorListPopBack",
        .summary = "Gives the list without its last item, and that item.",
        .inputs = "input_handle: variant; element_shape: int32",
        .outputs = "output_handle: variant; tensor: element_dtype",
        .attrs = "element_dtype: type",
        RO_LIST_OP(pop_back_rule, pop_back),
        .gradient = pop_back_gradient,
    },
    {
        .name = "TensorListSetItem",
        .summary = "Gives the list with one item replaced.",
        .inputs = "input_handle: variant; index: int32; item: element_dtype",
        .outputs = "output_handle: variant",
        .attrs = "element_dtype: type; resize_if_index_out_of_bounds: bool = false",
        RO_LIST_OP(ro_same_list_rule, set_item),
        .gradient = set_item_gradient,
    },
    {
        .name = "TensorListResize",
        .summary = "Gives the list cut short, or extended with unset items.",
        .inputs = "input_handle: variant; size: int32",
        .outputs = "output_handle: variant",
        RO_LIST_OP(ro_same_list_rule, resize),
        .gradient = resize_gradient,
    },
    {
        .name = "TensorListGetItem",
        .summary = "Gives one item of a list.",
        .inputs = "input_handle: variant; index: int32; element_shape: Tshape",
        .outputs = "item: element_dtype",
        .attrs = "element_dtype: type; Tshape: {int32, int64} = DT_INT32",
        RO_LIST_OP(get_item_rule, get_item),
        .gradient = get_item_gradient,
    },
    {
        .name = "TensorListLength",
        .summary = "Counts the items of a list.",
        .inputs = "input_handle: variant",
        .outputs = "length: int32",
        .shape = ro_scalar_rule,
        .kernel = length,
    },
    {
        .name = "TensorListElementShape",
        .summary = "Gives the shape declared for a list's items, with -1 for what is unknown.",
        .inputs = "input_handle: variant",
        .outputs = "element_shape: shape_type",
        .attrs = "shape_type: {int32, int64}",
        RO_LIST_OP(element_shape_rule, element_shape),
    },
    {0},
};
