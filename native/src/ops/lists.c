#include "ops/lists.h"

ro_status ro_input_list(const ro_run *run, int32_t index, ro_dtype dtype,
                        const ro_tensor_list **list) {
    *list = ro_tensor_unwrap(run->in[index]);

    if (!ro_is(*list, &ro_tensor_list_class) || (*list)->dtype == RO_NO_DTYPE ||
        run->in[index]->shape.rank != 0)
        return ro_invalid("%s must be a scalar that holds a list", ro_input_name(run, index));
    return (*list)->dtype == dtype ? RO_OK : ro_expect_items_of((*list)->dtype, dtype);
}

__attribute__((flatten)) ro_status ro_output_changed_list(ro_run *run, ro_dtype dtype,
                                                          ro_tensor_list **list) {
    const ro_tensor_list *given;
    RO_TRY(ro_input_list(run, 0, dtype, &given));

    if (run->donated & 1 && ro_tensor_is_writable(run->in[0]) && ro_is_unique(given)) {
        *list = (ro_tensor_list *)given;
        run->out[0] = ro_ref(run->in[0]);
        return RO_OK;
    }

    *list = ro_tensor_list_copy(given);
    return ro_output_take(run, 0, ro_tensor_wrap(RO_VARIANT, *list));
}

ro_status ro_input_item_shape(const ro_run *run, int32_t index, ro_dims *shape) {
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

ro_status ro_add_known_item_shape(const ro_run *run, ro_dims *shape) {
    RO_TRY(ro_expect_items_of(ro_as_symbol(run->in[0])->element_dtype, ro_item_dtype(run)));
    return ro_merge_item_shape(shape, ro_element_shape(run, 0));
}

ro_status ro_known_item_shape(const ro_run *run, int32_t index, ro_dims *shape) {
    RO_TRY(ro_input_item_shape(run, index, shape));
    return ro_add_known_item_shape(run, shape);
}

ro_status ro_new_list_rule(ro_run *run) {
    ro_dims shape;

    RO_TRY(ro_input_item_shape(run, run->op->spec.variant, &shape));
    RO_TRY(ro_output(run, 0, RO_SCALAR));
    return ro_output_element(run, 0, ro_item_dtype(run), ro_shape_of(&shape));
}

ro_status ro_output_new_list(ro_run *run, int64_t length, ro_tensor_list **list) {
    ro_dims shape;
    RO_TRY(ro_input_item_shape(run, run->op->spec.variant, &shape));

    *list = ro_tensor_list_new(ro_item_dtype(run), ro_shape_of(&shape), length);
    return ro_output_take(run, 0, ro_tensor_wrap(RO_VARIANT, *list));
}

ro_status ro_same_list_rule(ro_run *run) {
    ro_dtype held = ro_as_symbol(run->in[0])->element_dtype;
    bool is_told = ro_has_attr(run, "element_dtype");
    ro_dtype dtype = is_told ? ro_attr_dtype(run, "element_dtype") : held;

    RO_TRY(ro_expect_items_of(held, dtype));
    RO_TRY(ro_output(run, 0, RO_SCALAR));
    return ro_output_element(run, 0, dtype, ro_element_shape(run, 0));
}

ro_status ro_output_stacked(ro_run *run, int64_t count, ro_dims *item) {
    if (item->rank != RO_UNKNOWN)
        RO_TRY(ro_dims_insert(item, 0, count));
    return ro_output(run, 0, ro_shape_of(item));
}

ro_status ro_output_joined(ro_run *run, ro_dims *item) {
    if (item->rank == 0)
        return ro_invalid("scalars cannot be concatenated: stack them");

    item->dims[0] = RO_UNKNOWN;
    RO_TRY(ro_output(run, 0, ro_shape_of(item)));
    return ro_output(run, 1, RO_VECTOR(RO_UNKNOWN));
}

ro_status ro_input_length(const ro_run *run, int32_t index, int64_t *length) {
    RO_TRY(ro_expect_rank(run, index, 1));

    *length = run->in[index]->size;
    return RO_OK;
}

ro_tensor *ro_emit_resized(ro_backward *g, ro_tensor *gradient) {
    return ro_emit(g, "TensorListResize", gradient, ro_emit(g, "TensorListLength", g->x[0]));
}
