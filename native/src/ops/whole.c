#include "ops/whole.h"

/* An update's last input has the variable's dtype, and so has a read's output. */
RO_INLINE ro_dtype variable_dtype(const ro_run *run) {
    return run->num_outputs > 0 ? ro_output_dtype(run, 0) : run->in[run->num_inputs - 1]->dtype;
}

ro_status ro_run_on_whole(ro_run *run) {
    const ro_part_op *op = run->op->spec.details;
    const ro_tensor *first = run->in[0];
    ro_access access;

    if (first->dtype != RO_RESOURCE)
        return op->run(run, &(ro_whole){first->shape, ro_is_building(run) ? NULL : first, NULL});

    if (ro_is_building(run)) {
        RO_TRY(ro_expect_element_dtype(run, variable_dtype(run)));
        return op->run(run, &(ro_whole){.shape = ro_element_shape(run, 0)});
    }

    RO_TRY(ro_variable_begin(&access, first, variable_dtype(run),
                             run->num_outputs > 0 ? RO_READS : RO_WRITES));

    const ro_tensor *value = ro_read(&access, 0);
    return ro_end(&access, op->run(run, &(ro_whole){value->shape, value, &access}));
}

ro_status ro_whole_declare(ro_run *run, const ro_whole *whole) {
    return run->num_outputs > 0 ? ro_output(run, 0, whole->shape) : RO_OK;
}

/* Only the whole may become the output, and not if it is another input too. */
static bool can_reuse(const ro_run *run) {
    for (int32_t i = 1; i < run->num_inputs; i++) {
        if (run->in[i] == run->in[0])
            return false;
    }
    return (run->donated & 1) && ro_tensor_is_writable(run->in[0]);
}

ro_status ro_whole_writable(ro_run *run, ro_whole *whole, const ro_part *part, void **data) {
    if (whole->access) {
        ro_tensor *value = ro_edit(whole->access, 0, part, run->threads);
        if (!value)
            return ro_failure();

        *data = value->data;
        return RO_OK;
    }

    ro_tensor *copy =
        can_reuse(run) ? ro_ref(whole->value) : ro_tensor_clone(whole->value, run->threads);
    RO_TRY(ro_output_take(run, 0, copy));
    *data = run->out[0]->data;
    return RO_OK;
}

ro_status ro_ignores_bad_indices(const ro_run *run, bool *ignore) {
    const char *name = "bad_indices_policy";
    const char *policy = ro_has_attr(run, name) ? ro_attr_string(run, name) : "";

    *ignore = strcmp(policy, "IGNORE") == 0;
    if (*policy && !*ignore && strcmp(policy, "DEFAULT") != 0 && strcmp(policy, "ERROR") != 0)
        return ro_invalid("%s must be '', 'DEFAULT', 'ERROR' or 'IGNORE', but it is '%s'", name,
                          policy);
    return RO_OK;
}

ro_status ro_split_coordinates(ro_shape indices, ro_shape whole, int32_t *depth, ro_dims *parts) {
    int64_t length = ro_dim(indices, indices.rank - 1);

    *depth = parts->rank = RO_UNKNOWN;
    if (length == RO_UNKNOWN || whole.rank == RO_UNKNOWN)
        return RO_OK;
    if (length > whole.rank)
        return ro_invalid("the last dimension of indices must be at most %d to index the shape %s, "
                          "but the shape of indices is %s",
                          whole.rank, ro_shape_text(whole), ro_shape_text(indices));

    *depth = (int32_t)length;
    ro_dims_set(parts, ro_subshape(indices, 0, indices.rank - 1));
    return ro_dims_extend(parts, ro_subshape(whole, *depth, whole.rank));
}
