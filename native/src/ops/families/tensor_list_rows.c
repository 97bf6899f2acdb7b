/* Ops that cut a tensor into the items of a list, or join those into a tensor. */
#include "ops/lists.h"

/* ---- Cutting --------------------------------------------------------------------------------- */

static ro_status from_tensor(ro_run *run) {
    ro_tensor_list *list;

    RO_TRY(ro_output_new_list(run, 0, &list));
    return ro_tensor_list_scatter(list, NULL, run->in[0]);
}

static ro_status scatter_new(ro_run *run) {
    ro_tensor_list *list;
    int64_t count = -1;

    RO_TRY(ro_expect_rank(run, 1, 1));
    RO_TRY(run->num_inputs > 3 ? ro_input_int(run, 3, &count) : RO_OK);
    RO_TRY(ro_output_new_list(run, count == -1 ? 0 : count, &list));

    for (int64_t i = 0; count != -1 && i < run->in[1]->size; i++)
        RO_TRY(ro_tensor_list_check_index(list, ro_index_at(run->in[1], i)));
    return ro_tensor_list_scatter(list, run->in[1], run->in[0]);
}

static ro_status split(ro_run *run) {
    ro_tensor_list *list;

    RO_TRY(ro_expect_rank(run, 2, 1));
    RO_TRY(ro_output_new_list(run, 0, &list));
    return ro_tensor_list_split(list, run->in[0], run->in[2]);
}

static ro_status scatter_into(ro_run *run) {
    ro_tensor_list *list;

    RO_TRY(ro_expect_rank(run, 2, 1));
    RO_TRY(ro_output_changed_list(run, run->in[1]->dtype, &list));
    return ro_tensor_list_scatter(list, run->in[2], run->in[1]);
}

/* ---- Joining --------------------------------------------------------------------------------- */

static ro_status stack_rule(ro_run *run) {
    ro_dims shape;

    RO_TRY(ro_known_item_shape(run, 1, &shape));
    return ro_output_stacked(run, ro_attr_int(run, "num_elements"), &shape);
}

static ro_status stack(ro_run *run) {
    const ro_tensor_list *list;
    int64_t count = ro_attr_int(run, "num_elements");
    ro_dims hint;

    RO_TRY(ro_input_list(run, 0, ro_item_dtype(run), &list));
    if (count != -1 && count != list->length)
        return ro_invalid("num_elements is %" PRId64 ", but the list has %" PRId64 " items", count,
                          list->length);

    RO_TRY(ro_input_item_shape(run, 1, &hint));
    return ro_tensor_list_gather(list, NULL, ro_shape_of(&hint), run->out);
}

static ro_status gather_rule(ro_run *run) {
    ro_dims shape;
    int64_t count;

    RO_TRY(ro_input_length(run, 1, &count));
    RO_TRY(ro_known_item_shape(run, 2, &shape));
    return ro_output_stacked(run, count, &shape);
}

static ro_status gather(ro_run *run) {
    const ro_tensor_list *list;
    ro_dims hint;

    RO_TRY(ro_expect_rank(run, 1, 1));
    RO_TRY(ro_input_list(run, 0, ro_item_dtype(run), &list));
    RO_TRY(ro_input_item_shape(run, 2, &hint));
    return ro_tensor_list_gather(list, run->in[1], ro_shape_of(&hint), run->out);
}

static ro_status concat_hint(const ro_run *run, ro_dims *hint) {
    if (run->num_inputs > 1)
        return ro_input_item_shape(run, 1, hint);

    ro_dims_set(hint, ro_attr_shape(run, "element_shape"));
    return RO_OK;
}

static ro_status concat_rule(ro_run *run) {
    ro_dims shape;

    RO_TRY(concat_hint(run, &shape));
    RO_TRY(ro_add_known_item_shape(run, &shape));
    return ro_output_joined(run, &shape);
}

static ro_status concat(ro_run *run) {
    const ro_tensor *leading = run->num_inputs > 1 ? run->in[2] : NULL;
    const ro_tensor_list *list;
    ro_dims hint;

    RO_TRY(ro_input_list(run, 0, ro_item_dtype(run), &list));
    RO_TRY(concat_hint(run, &hint));
    return ro_tensor_list_concat(list, ro_shape_of(&hint), leading, run->out);
}

/* ---- Gradients ------------------------------------------------------------------------------- */

static ro_tensor *shape_of_rows(ro_backward *g, ro_tensor *rows) {
    return ro_emit_subshape(g, rows, 1, RO_MAX_RANK);
}

static void from_tensor_gradient(ro_backward *g) {
    ro_tensor **rows = ro_read_dy(g, "TensorListStack", shape_of_rows(g, g->x[0]));
    g->dx[0] = ro_emit_reshape_like(g, ro_pick(rows, 0), g->x[0]);
}

/* As in TensorFlow, a row that a later one replaces still gets the gradient of its place. */
static ro_tensor *gather_dy(ro_backward *g, ro_tensor *rows, ro_tensor *indices) {
    return ro_pick(ro_read_dy(g, "TensorListGather", indices, shape_of_rows(g, rows)), 0);
}

static void scatter_new_gradient(ro_backward *g) {
    g->dx[0] = gather_dy(g, g->x[0], g->x[1]);
}

static void split_gradient(ro_backward *g) {
    ro_tensor *parts[] = {RO_EMIT_INTS(g, -1), shape_of_rows(g, g->x[0])};
    ro_tensor *shape = ro_emit_concat(g, parts, 2, ro_emit_int(g, 0));

    g->dx[0] = ro_pick(ro_read_dy(g, "TensorListConcatV2", shape, g->x[2]), 0);
}

static void scatter_into_gradient(ro_backward *g) {
    if (g->wants[0])
        g->dx[0] = ro_emit_resized(g, ro_emit(g, "TensorListScatterIntoExistingList", g->dy[0],
                                              ro_emit_zeros(g, g->x[1]), g->x[2]));
    if (g->wants[1])
        g->dx[1] = gather_dy(g, g->x[1], g->x[2]);
}

static void stack_gradient(ro_backward *g) {
    g->dx[0] = ro_emit(g, "TensorListFromTensor", g->dy[0], ro_emit_int(g, RO_UNKNOWN));
}

/* An item that was read twice gets the sum. */
static void gather_gradient(ro_backward *g) {
    ro_tensor **unique = ro_emit_all(g, "Unique", NULL, g->x[1]), *indices = ro_pick(unique, 0);
    ro_tensor *sums =
        ro_emit(g, "UnsortedSegmentSum", g->dy[0], ro_pick(unique, 1), ro_emit(g, "Size", indices));

    g->dx[0] = ro_emit(g, "TensorListScatterV2", sums, indices, ro_emit_int(g, RO_UNKNOWN),
                       ro_emit(g, "TensorListLength", g->x[0]));
}

static void concat_gradient(ro_backward *g) {
    g->dx[0] = ro_emit(g, "TensorListSplit", g->dy[0], ro_emit_int(g, RO_UNKNOWN), g->y[1]);
}

const ro_op_spec ro_tensor_list_row_ops[] = {
    {
        .name = "TensorListFromTensor",
        .summary = "Makes a list of the rows of a tensor.",
        .inputs = "tensor: element_dtype; element_shape: shape_type",
        .outputs = "output_handle: variant",
        .attrs = "element_dtype: type; shape_type: {int32, int64}",
        RO_LIST_OP(ro_new_list_rule, from_tensor),
        .variant = 1,
        .gradient = from_tensor_gradient,
    },
    {
        .name = "TensorListScatter",
        .summary = "Makes a list that has the rows of a tensor at the indices.",
        .inputs = "tensor: element_dtype; indices: int32; element_shape: shape_type",
        .outputs = "output_handle: variant",
        .attrs = "element_dtype: type; shape_type: {int32, int64}",
        RO_LIST_OP(ro_new_list_rule, scatter_new),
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
        RO_LIST_OP(ro_new_list_rule, scatter_new),
        .variant = 2,
        .gradient = scatter_new_gradient,
    },
    {
        .name = "TensorListSplit",
        .summary = "Makes a list by cutting a tensor into pieces of these lengths.",
        .inputs = "tensor: element_dtype; element_shape: shape_type; lengths: int64",
        .outputs = "output_handle: variant",
        .attrs = "element_dtype: type; shape_type: {int32, int64}",
        RO_LIST_OP(ro_new_list_rule, split),
        .variant = 1,
        .gradient = split_gradient,
    },
    {
        .name = "TensorListScatterIntoExistingList",
        .summary = "Gives the list with the rows of a tensor at the indices.",
        .inputs = "input_handle: variant; tensor: element_dtype; indices: int32",
        .outputs = "output_handle: variant",
        .attrs = "element_dtype: type",
        RO_LIST_OP(ro_same_list_rule, scatter_into),
        .gradient = scatter_into_gradient,
    },
    {
        .name = "TensorListStack",
        .summary = "Stacks the items of a list.",
        .inputs = "input_handle: variant; element_shape: int32",
        .outputs = "tensor: element_dtype",
        .attrs = "element_dtype: type; num_elements: int = -1",
        RO_LIST_OP(stack_rule, stack),
        .gradient = stack_gradient,
    },
    {
        .name = "TensorListGather",
        .summary = "Stacks the items at the indices.",
        .inputs = "input_handle: variant; indices: int32; element_shape: int32",
        .outputs = "values: element_dtype",
        .attrs = "element_dtype: type",
        RO_LIST_OP(gather_rule, gather),
        .gradient = gather_gradient,
    },
    {
        .name = "TensorListConcat",
        .summary = "Joins the items along their first axis, and gives their lengths.",
        .inputs = "input_handle: variant",
        .outputs = "tensor: element_dtype; lengths: int64",
        .attrs = "element_dtype: type; element_shape: shape = { unknown_rank: true }",
        RO_LIST_OP(concat_rule, concat),
        .gradient = concat_gradient,
    },
    {
        .name = "TensorListConcatV2",
        .summary = "Joins the items along their first axis. Unset ones take leading_dims.",
        .inputs = "input_handle: variant; element_shape: shape_type; leading_dims: int64",
        .outputs = "tensor: element_dtype; lengths: int64",
        .attrs = "element_dtype: type; shape_type: {int32, int64}",
        RO_LIST_OP(concat_rule, concat),
        .gradient = concat_gradient,
    },
    {0},
};
