/* Ops on lists of tensors. A list is a value, so an op that changes one gives another. */
#include "ops/lists.h"

static ro_dtype item_dtype(const ro_run *run) {
    return ro_attr_dtype(run, "element_dtype");
}

/* An input that gives a shape: -1 for an unknown rank, or a vector with -1 for what is unknown. */
static ro_status input_item_shape(const ro_run *run, int32_t index, ro_dims *shape) {
    RO_TRY(ro_input_ints(run, index, shape));

    for (int32_t i = 0; i < shape->rank; i++)
        shape->dims[i] = shape->dims[i] == RO_UNKNOWN_INT ? RO_UNKNOWN : shape->dims[i];

    if (run->in[index]->shape.rank == 0) {
        if (shape->dims[0] != RO_UNKNOWN)
            return ro_invalid("element_shape must be a vector or -1, but it is %" PRId64,
                              shape->dims[0]);
        shape->rank = RO_UNKNOWN;
    }
    return shape->rank == RO_UNKNOWN ? RO_OK : ro_shape_check(ro_shape_of(shape));
}

/* While a graph is built: adds what the list's symbol knows of its items. */
static ro_status add_known_shape(const ro_run *run, ro_dims *shape) {
    RO_TRY(ro_expect_items_of(ro_as_symbol(run->in[0])->element_dtype, item_dtype(run)));
    return ro_merge_item_shape(shape, ro_element_shape(run, 0));
}

static ro_status known_item_shape(const ro_run *run, int32_t index, ro_dims *shape) {
    RO_TRY(input_item_shape(run, index, shape));
    return add_known_shape(run, shape);
}

/* ---- Making lists. An op's variant is the place of its input element_shape. ------------------ */

static ro_status new_list_rule(ro_run *run) {
    ro_dims shape;

    RO_TRY(input_item_shape(run, run->op->spec.variant, &shape));
    RO_TRY(ro_output(run, 0, RO_SCALAR));
    return ro_output_element(run, 0, item_dtype(run), ro_shape_of(&shape));
}

static ro_status output_new_list(ro_run *run, int64_t length, ro_tensor_list **list) {
    ro_dims shape;
    RO_TRY(input_item_shape(run, run->op->spec.variant, &shape));

    *list = ro_tensor_list_new(item_dtype(run), ro_shape_of(&shape), length);
    return ro_output_take(run, 0, ro_tensor_wrap(RO_VARIANT, *list));
}

static ro_status empty(ro_run *run) {
    ro_tensor_list *list;
    int64_t limit;

    RO_TRY(ro_input_int(run, 1, &limit));
    if (limit < -1)
        return ro_invalid("max_num_elements must be -1 or more, but it is %" PRId64, limit);

    RO_TRY(output_new_list(run, 0, &list));
    list->limit = limit == -1 ? list->limit : limit;
    return RO_OK;
}

static ro_status reserve(ro_run *run) {
    ro_tensor_list *list;
    int64_t count;

    RO_TRY(ro_input_int(run, 1, &count));
    return output_new_list(run, count, &list);
}

static ro_status from_tensor(ro_run *run) {
    ro_tensor_list *list;

    RO_TRY(output_new_list(run, 0, &list));
    return ro_tensor_list_scatter(list, NULL, run->in[0]);
}

static ro_status scatter_new(ro_run *run) {
    ro_tensor_list *list;
    int64_t count = -1;

    RO_TRY(ro_expect_rank(run, 1, 1));
    RO_TRY(run->num_inputs > 3 ? ro_input_int(run, 3, &count) : RO_OK);
    RO_TRY(output_new_list(run, count == -1 ? 0 : count, &list));

    for (int64_t i = 0; count != -1 && i < run->in[1]->size; i++)
        RO_TRY(ro_tensor_list_check_index(list, ro_index_at(run->in[1], i)));
    return ro_tensor_list_scatter(list, run->in[1], run->in[0]);
}

static ro_status split(ro_run *run) {
    ro_tensor_list *list;

    RO_TRY(ro_expect_rank(run, 2, 1));
    RO_TRY(output_new_list(run, 0, &list));
    return ro_tensor_list_split(list, run->in[0], run->in[2]);
}

/* ---- Changing lists ------------------------------------------------------------------------- */

/* The ops that loops run most read their attrs by place, since a name takes a search. */
enum { ELEMENT_DTYPE = 0, RESIZE_IF_OUT_OF_BOUNDS = 1 };

/* Outputs an item. Only outside a graph must it be a tensor of its own, for a tape to tell apart.
 */
static ro_status output_item(ro_run *run, int32_t output, const ro_tensor_list *list,
                             int64_t index) {
    ro_dims hint;

    if (run->job && (run->out[output] = ro_ref(ro_trie_get(&list->items, index))))
        return RO_OK;

    RO_TRY(input_item_shape(run, run->num_inputs - 1, &hint));
    return ro_tensor_list_get(list, index, ro_shape_of(&hint), &run->out[output]);
}

static ro_status push_back(ro_run *run) {
    ro_tensor_list *list;

    RO_TRY(ro_output_changed_list(run, run->in[1]->dtype, &list));
    return ro_tensor_list_set(list, list->length, run->in[1], true);
}

static ro_status pop_back_rule(ro_run *run) {
    ro_dims shape;

    RO_TRY(known_item_shape(run, 1, &shape));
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

static ro_status scatter_into(ro_run *run) {
    ro_tensor_list *list;

    RO_TRY(ro_expect_rank(run, 2, 1));
    RO_TRY(ro_output_changed_list(run, run->in[1]->dtype, &list));
    return ro_tensor_list_scatter(list, run->in[2], run->in[1]);
}

static ro_status resize(ro_run *run) {
    ro_tensor_list *list;
    int64_t size;

    RO_TRY(ro_input_int(run, 1, &size));
    RO_TRY(ro_output_changed_list(run, RO_NO_DTYPE, &list));
    return ro_tensor_list_resize(list, size);
}

/* ---- Reading lists -------------------------------------------------------------------------- */

static ro_status get_item_rule(ro_run *run) {
    ro_dims shape;

    RO_TRY(ro_expect_rank(run, 1, 0));
    RO_TRY(known_item_shape(run, 2, &shape));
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

static ro_status stack_rule(ro_run *run) {
    ro_dims shape;

    RO_TRY(known_item_shape(run, 1, &shape));
    return ro_output_stacked(run, ro_attr_int(run, "num_elements"), &shape);
}

static ro_status stack(ro_run *run) {
    const ro_tensor_list *list;
    int64_t count = ro_attr_int(run, "num_elements");
    ro_dims hint;

    RO_TRY(ro_input_list(run, 0, item_dtype(run), &list));
    if (count != -1 && count != list->length)
        return ro_invalid("num_elements is %" PRId64 ", but the list has %" PRId64 " items", count,
                          list->length);

    RO_TRY(input_item_shape(run, 1, &hint));
    return ro_tensor_list_gather(list, NULL, ro_shape_of(&hint), run->out);
}

static ro_status gather_rule(ro_run *run) {
    ro_dims shape;
    int64_t count;

    RO_TRY(ro_input_length(run, 1, &count));
    RO_TRY(known_item_shape(run, 2, &shape));
    return ro_output_stacked(run, count, &shape);
}

static ro_status gather(ro_run *run) {
    const ro_tensor_list *list;
    ro_dims hint;

    RO_TRY(ro_expect_rank(run, 1, 1));
    RO_TRY(ro_input_list(run, 0, item_dtype(run), &list));
    RO_TRY(input_item_shape(run, 2, &hint));
    return ro_tensor_list_gather(list, run->in[1], ro_shape_of(&hint), run->out);
}

static ro_status concat_hint(const ro_run *run, ro_dims *hint) {
    if (run->num_inputs > 1)
        return input_item_shape(run, 1, hint);

    ro_dims_set(hint, ro_attr_shape(run, "element_shape"));
    return RO_OK;
}

static ro_status concat_rule(ro_run *run) {
    ro_dims shape;

    RO_TRY(concat_hint(run, &shape));
    RO_TRY(add_known_shape(run, &shape));
    return ro_output_joined(run, &shape);
}

static ro_status concat(ro_run *run) {
    const ro_tensor *leading = run->num_inputs > 1 ? run->in[2] : NULL;
    const ro_tensor_list *list;
    ro_dims hint;

    RO_TRY(ro_input_list(run, 0, item_dtype(run), &list));
    RO_TRY(concat_hint(run, &hint));
    return ro_tensor_list_concat(list, ro_shape_of(&hint), leading, run->out);
}

/* ---- Gradients ------------------------------------------------------------------------------- */

static ro_tensor *any_shape(ro_backward *g) {
    return ro_emit_int(g, -1);
}

static ro_tensor *shape_of_rows(ro_backward *g, ro_tensor *rows) {
    return ro_emit_subshape(g, rows, 1, RO_MAX_RANK);
}

static ro_tensor *zeros_like_list(ro_backward *g, ro_tensor *list) {
    return ro_emit_with(g, "TensorListReserve",
                        RO_WITH({"element_dtype", {item_dtype(&g->forward)}}), any_shape(g),
                        ro_emit(g, "TensorListLength", list));
}

/* Runs an op that reads dy, with the forward op's element_dtype. */
#define read_dy(g, op_name, ...)                                                                   \
    ro_emit_all(g, op_name, RO_WITH({"element_dtype", {item_dtype(&(g)->forward)}}), (g)->dy[0],   \
                __VA_ARGS__)

static void from_tensor_gradient(ro_backward *g) {
    ro_tensor **rows = read_dy(g, "TensorListStack", shape_of_rows(g, g->x[0]));
    g->dx[0] = ro_emit_reshape_like(g, ro_pick(rows, 0), g->x[0]);
}

/* As in TensorFlow, a row that a later one replaces still gets the gradient of its place. */
static ro_tensor *gather_dy(ro_backward *g, ro_tensor *rows, ro_tensor *indices) {
    return ro_pick(read_dy(g, "TensorListGather", indices, shape_of_rows(g, rows)), 0);
}

static void scatter_new_gradient(ro_backward *g) {
    g->dx[0] = gather_dy(g, g->x[0], g->x[1]);
}

static void split_gradient(ro_backward *g) {
    ro_tensor *parts[] = {RO_EMIT_INTS(g, -1), shape_of_rows(g, g->x[0])};
    ro_tensor *shape = ro_emit_concat(g, parts, 2, ro_emit_int(g, 0));

    g->dx[0] = ro_pick(read_dy(g, "TensorListConcatV2", shape, g->x[2]), 0);
}

static void push_back_gradient(ro_backward *g) {
    ro_tensor **popped = read_dy(g, "TensorListPopBack", ro_emit_shape(g, g->x[1]));

    g->dx[0] = ro_pick(popped, 0);
    g->dx[1] = ro_pick(popped, 1);
}

static void pop_back_gradient(ro_backward *g) {
    ro_tensor *rest = g->dy[0] ? g->dy[0] : zeros_like_list(g, g->y[0]);
    g->dx[0] = ro_emit(g, "TensorListPushBack", rest, ro_dy_or_zeros(g, 1));
}

static void set_item_gradient(ro_backward *g) {
    if (g->wants[2])
        g->dx[2] = ro_pick(read_dy(g, "TensorListGetItem", g->x[1], ro_emit_shape(g, g->x[2])), 0);
    if (!g->wants[0])
        return;

    g->dx[0] = ro_emit(g, "TensorListSetItem", g->dy[0], g->x[1], ro_emit_zeros(g, g->x[2]));
    if (g->forward.attrs[RESIZE_IF_OUT_OF_BOUNDS].i)
        g->dx[0] = ro_emit_resized(g, g->dx[0]);
}

static void scatter_into_gradient(ro_backward *g) {
    if (g->wants[0])
        g->dx[0] = ro_emit_resized(g, ro_emit(g, "TensorListScatterIntoExistingList", g->dy[0],
                                              ro_emit_zeros(g, g->x[1]), g->x[2]));
    if (g->wants[1])
        g->dx[1] = gather_dy(g, g->x[1], g->x[2]);
}

static void resize_gradient(ro_backward *g) {
    g->dx[0] = ro_emit_resized(g, g->dy[0]);
}

static void get_item_gradient(ro_backward *g) {
    g->dx[0] = ro_emit(g, "TensorListSetItem", zeros_like_list(g, g->x[0]), g->x[1], g->dy[0]);
}

static void stack_gradient(ro_backward *g) {
    g->dx[0] = ro_emit(g, "TensorListFromTensor", g->dy[0], any_shape(g));
}

/* An item that was read twice gets the sum. */
static void gather_gradient(ro_backward *g) {
    ro_tensor **unique = ro_emit_all(g, "Unique", NULL, g->x[1]), *indices = ro_pick(unique, 0);
    ro_tensor *sums =
        ro_emit(g, "UnsortedSegmentSum", g->dy[0], ro_pick(unique, 1), ro_emit(g, "Size", indices));

    g->dx[0] = ro_emit(g, "TensorListScatterV2", sums, indices, any_shape(g),
                       ro_emit(g, "TensorListLength", g->x[0]));
}

static void concat_gradient(ro_backward *g) {
    g->dx[0] = ro_emit(g, "TensorListSplit", g->dy[0], any_shape(g), g->y[1]);
}

#define LIST_OP(rule, function)                                                                    \
    .flags = RO_OP_OBJECTS | RO_OP_KERNEL_SHAPES, .shape = (rule), .kernel = (function)

const ro_op_spec ro_tensor_list_ops[] = {
    {
        .name = "EmptyTensorList",
        .summary =
            "Makes a list with no items. Unless it is -1, max_num_elements limits its length.",
        .inputs = "element_shape: shape_type; max_num_elements: int32",
        .outputs = "handle: variant",
        .attrs = "element_dtype: type; shape_type: {int32, int64}",
        LIST_OP(new_list_rule, empty),
        .variant = 0,
    },
    {
        .name = "TensorListReserve",
        .summary = "Makes a list of unset items, which read as zeros.",
        .inputs = "element_shape: shape_type; num_elements: int32",
        .outputs = "handle: variant",
        .attrs = "element_dtype: type; shape_type: {int32, int64}",
        LIST_OP(new_list_rule, reserve),
        .variant = 0,
    },
    {
        .name = "TensorListFromTensor",
        .summary = "Makes a list of the rows of a tensor.",
        .inputs = "tensor: element_dtype; element_shape: shape_type",
        .outputs = "output_handle: variant",
        .attrs = "element_dtype: type; shape_type: {int32, int64}",
        LIST_OP(new_list_rule, from_tensor),
        .variant = 1,
        .gradient = from_tensor_gradient,
    },
    {
        .name = "TensorListScatter",
        .summary = "Makes a list that has the rows of a tensor at the indices.",
        .inputs = "tensor: element_dtype; indices: int32; element_shape: shape_type",
        .outputs = "output_handle: variant",
        .attrs = "element_dtype: type; shape_type: {int32, int64}",
        LIST_OP(new_list_rule, scatter_new),
        .variant = 2,
        .gradient = scatter_new_gradient,
    },
    {
        .name = "TensorListScatterV2",
        .summary = "Makes a list of at least num_elements that has the rows at the indices.",
        .inputs =
            "tensor: element_dtype; indices: int32; element_shape: shape_type; num_elements: int32",
        .outputs = "output_handle: variant",
        .attrs = "element_dtype: type; shape_type: {int32, int64}",
        LIST_OP(new_list_rule, scatter_new),
        .variant = 2,
        .gradient = scatter_new_gradient,
    },
    {
        .name = "TensorListSplit",
        .summary = "Makes a list by cutting a tensor into pieces of these lengths.",
        .inputs = "tensor: element_dtype; element_shape: shape_type; lengths: int64",
        .outputs = "output_handle: variant",
        .attrs = "element_dtype: type; shape_type: {int32, int64}",
        LIST_OP(new_list_rule, split),
        .variant = 1,
        .gradient = split_gradient,
    },
    {
        .name = "TensorListPushBack",
        .summary = "Gives the list with one more item at its end.",
        .inputs = "input_handle: variant; tensor: element_dtype",
        .outputs = "output_handle: variant",
        .attrs = "element_dtype: type",
        LIST_OP(ro_same_list_rule, push_back),
        .gradient = push_back_gradient,
    },
    {
        .name = "TensorListPopBack",
        .summary = "Gives the list without its last item, and that item.",
        .inputs = "input_handle: variant; element_shape: int32",
        .outputs = "output_handle: variant; tensor: element_dtype",
        .attrs = "element_dtype: type",
        LIST_OP(pop_back_rule, pop_back),
        .gradient = pop_back_gradient,
    },
    {
        .name = "TensorListSetItem",
        .summary = "Gives the list with one item replaced.",
        .inputs = "input_handle: variant; index: int32; item: element_dtype",
        .outputs = "output_handle: variant",
        .attrs = "element_dtype: type; resize_if_index_out_of_bounds: bool = false",
        LIST_OP(ro_same_list_rule, set_item),
        .gradient = set_item_gradient,
    },
    {
        .name = "TensorListScatterIntoExistingList",
        .summary = "Gives the list with the rows of a tensor at the indices.",
        .inputs = "input_handle: variant; tensor: element_dtype; indices: int32",
        .outputs = "output_handle: variant",
        .attrs = "element_dtype: type",
        LIST_OP(ro_same_list_rule, scatter_into),
        .gradient = scatter_into_gradient,
    },
    {
        .name = "TensorListResize",
        .summary = "Gives the list cut short, or extended with unset items.",
        .inputs = "input_handle: variant; size: int32",
        .outputs = "output_handle: variant",
        LIST_OP(ro_same_list_rule, resize),
        .gradient = resize_gradient,
    },
    {
        .name = "TensorListGetItem",
        .summary = "Gives one item of a list.",
        .inputs = "input_handle: variant; index: int32; element_shape: Tshape",
        .outputs = "item: element_dtype",
        .attrs = "element_dtype: type; Tshape: {int32, int64} = DT_INT32",
        LIST_OP(get_item_rule, get_item),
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
        LIST_OP(element_shape_rule, element_shape),
    },
    {
        .name = "TensorListStack",
        .summary = "Stacks the items of a list.",
        .inputs = "input_handle: variant; element_shape: int32",
        .outputs = "tensor: element_dtype",
        .attrs = "element_dtype: type; num_elements: int = -1",
        LIST_OP(stack_rule, stack),
        .gradient = stack_gradient,
    },
    {
        .name = "TensorListGather",
        .summary = "Stacks the items at the indices.",
        .inputs = "input_handle: variant; indices: int32; element_shape: int32",
        .outputs = "values: element_dtype",
        .attrs = "element_dtype: type",
        LIST_OP(gather_rule, gather),
        .gradient = gather_gradient,
    },
    {
        .name = "TensorListConcat",
        .summary = "Joins the items along their first axis, and gives their lengths.",
        .inputs = "input_handle: variant",
        .outputs = "tensor: element_dtype; lengths: int64",
        .attrs = "element_dtype: type; element_shape: shape = { unknown_rank: true }",
        LIST_OP(concat_rule, concat),
        .gradient = concat_gradient,
    },
    {
        .name = "TensorListConcatV2",
        .summary = "Joins the items along their first axis. Unset ones take leading_dims.",
        .inputs = "input_handle: variant; element_shape: shape_type; leading_dims: int64",
        .outputs = "tensor: element_dtype; lengths: int64",
        .attrs = "element_dtype: type; shape_type: {int32, int64}",
        LIST_OP(concat_rule, concat),
        .gradient = concat_gradient,
    },
    {0},
};
