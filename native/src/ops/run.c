#include "ops/run.h"

#include "ops/lowering.h"

ro_status ro_check_outputs(const ro_run *run) {
    for (int32_t i = 0; i < run->num_outputs; i++) {
        if (!run->out[i]) {
            int32_t item = i;
            return ro_fail(RO_INTERNAL, "the op did not set its output %s",
                           ro_arg_at(run->op, run->attrs, run->op->outputs, &item)->name);
        }
    }
    return RO_OK;
}

static bool has_work(const ro_run *run) {
    for (int32_t i = 0; i < run->num_outputs; i++) {
        if (run->out[i]->size > 0)
            return true;
    }
    return run->num_outputs == 0 || run->op->spec.flags & RO_OP_STATEFUL;
}

static ro_status compute(ro_run *run) {
    const ro_op_spec *spec = &run->op->spec;

    if (ro_runs_by_lowering(run->op))
        return ro_run_lowered(run);
    if (!spec->shape || spec->flags & RO_OP_KERNEL_SHAPES) {
        RO_TRY(spec->kernel ? spec->kernel(run) : RO_OK);
        return ro_check_outputs(run);
    }

    RO_TRY(spec->shape(run));
    RO_TRY(ro_check_outputs(run));
    return spec->kernel && has_work(run) ? spec->kernel(run) : RO_OK;
}

__attribute__((flatten)) ro_status ro_run_op(ro_run *run) {
    ro_status status = compute(run);

    for (int32_t i = 0; status != RO_OK && i < run->num_outputs; i++) {
        ro_unref(run->out[i]);
        run->out[i] = NULL;
    }
    return status;
}

/* ---- Inputs --------------------------------------------------------------------------------- */

const char *ro_input_name(const ro_run *run, int32_t index) {
    return ro_arg_at(run->op, run->attrs, run->op->inputs, &index)->name;
}

ro_status ro_expect_ranks(const ro_run *run, int32_t index, int32_t least, int32_t most) {
    ro_shape shape = run->in[index]->shape;
    if (shape.rank == RO_UNKNOWN || (shape.rank >= least && shape.rank <= most))
        return RO_OK;

    const char *bound = least == most ? "" : shape.rank < least ? "at least " : "at most ";
    return ro_invalid("%s must have rank %s%d, but its shape is %s", ro_input_name(run, index),
                      bound, shape.rank < least ? least : most, ro_shape_text(shape));
}

ro_status ro_expect_shape(const ro_run *run, int32_t index, ro_shape shape) {
    if (ro_shape_compatible(run->in[index]->shape, shape))
        return RO_OK;
    return ro_invalid("%s must have the shape %s, but its shape is %s", ro_input_name(run, index),
                      ro_shape_text(shape), ro_shape_text(run->in[index]->shape));
}

int64_t ro_known_int(const ro_tensor *tensor, int64_t index) {
    if (tensor->data)
        return ro_max(ro_int_at(tensor, index), RO_UNKNOWN_INT + 1);

    const ro_tensor *known = ((const ro_symbol *)tensor)->known;
    if (!known || ro_int_at(known, index) == ro_unknown_mark(known->dtype))
        return RO_UNKNOWN_INT;
    return ro_int_at(known, index);
}

ro_status ro_input_int(const ro_run *run, int32_t index, int64_t *value) {
    RO_TRY(ro_expect_rank(run, index, 0));

    *value = ro_known_int(run->in[index], 0);
    return RO_OK;
}

ro_status ro_input_count(const ro_run *run, int32_t index, int64_t least, int64_t *count) {
    RO_TRY(ro_input_int(run, index, count));
    if (*count == RO_UNKNOWN_INT)
        *count = RO_UNKNOWN;
    else if (*count < 0 && least == 0)
        return ro_invalid("%s must not be negative, but it is %" PRId64, ro_input_name(run, index),
                          *count);
    else if (*count < least)
        return ro_invalid("%s must be at least %" PRId64 ", but it is %" PRId64,
                          ro_input_name(run, index), least, *count);
    return RO_OK;
}

ro_status ro_expect_indices(const ro_run *run, int32_t index, int64_t limit) {
    const ro_tensor *indices = run->in[index];

    for (int64_t i = 0; !ro_is_building(run) && i < indices->size; i++) {
        int64_t value = ro_int_at(indices, i);
        if (value < 0 || value >= limit)
            return ro_invalid("%s[%" PRId64 "] must be in [0, %" PRId64 "), but it is %" PRId64,
                              ro_input_name(run, index), i, limit, value);
    }
    return RO_OK;
}

ro_status ro_input_ints(const ro_run *run, int32_t index, ro_dims *values) {
    const ro_tensor *input = run->in[index];

    RO_TRY(ro_expect_ranks(run, index, 0, 1));
    if (input->size > RO_MAX_RANK)
        return ro_invalid("%s has %" PRId64 " entries, but a tensor has at most %d dimensions",
                          ro_input_name(run, index), input->size, RO_MAX_RANK);

    values->rank = (int32_t)input->size;
    for (int32_t i = 0; i < values->rank; i++)
        values->dims[i] = ro_known_int(input, i);
    return RO_OK;
}

ro_status ro_input_shape(const ro_run *run, int32_t index, ro_dims *shape) {
    RO_TRY(ro_input_ints(run, index, shape));

    for (int32_t i = 0; i < shape->rank; i++) {
        if (shape->dims[i] == RO_UNKNOWN_INT)
            shape->dims[i] = RO_UNKNOWN;
        else if (shape->dims[i] < 0)
            return ro_invalid("%s[%d] must not be negative, but it is %" PRId64,
                              ro_input_name(run, index), i, shape->dims[i]);
    }
    return ro_shape_check(ro_shape_of(shape));
}

ro_status ro_expect_element_dtype(const ro_run *run, ro_dtype dtype) {
    ro_dtype held = ro_as_symbol(run->in[0])->element_dtype;

    if (held != RO_NO_DTYPE && held != dtype)
        return ro_invalid("the variable holds %s, not %s", ro_dtype_name(held),
                          ro_dtype_name(dtype));
    return RO_OK;
}

/* ---- Outputs -------------------------------------------------------------------------------- */

ro_status ro_expect_room(const ro_run *run, const char *attr, int64_t greatest) {
    ro_dtype dtype = ro_attr_dtype(run, attr);

    if (greatest > 0 && greatest >> (8 * ro_sizeof(dtype) - 1) != 0)
        return ro_invalid("%s must be able to hold %" PRId64 ", but it is %s", attr, greatest,
                          ro_dtype_name(dtype));
    return RO_OK;
}

ro_status ro_output_take(ro_run *run, int32_t index, ro_tensor *tensor) {
    if (!tensor)
        return ro_failure();

    ro_unref(run->out[index]);
    run->out[index] = tensor;
    return RO_OK;
}

static bool has_spare(const ro_run *run, int32_t index, ro_shape shape) {
    return run->spares && run->spares[index] && ro_shape_equal(run->spares[index]->shape, shape);
}

ro_status ro_output(ro_run *run, int32_t index, ro_shape shape) {
    if (ro_is_building(run))
        return ro_symbol_set_shape(ro_as_symbol(run->out[index]), shape);
    if (!has_spare(run, index, shape)) {
        if (ro_runs_by_lowering(run->op)) /* Its parts make the output. */
            return ro_shape_check(shape);
        return ro_output_take(run, index, ro_tensor_alloc(ro_output_dtype(run, index), shape));
    }

    ro_tensor *spare = run->spares[index];
    run->spares[index] = NULL;
    return ro_output_take(run, index, spare);
}

/* A spare comes first, so that the input becomes a spare in turn and no step has to allocate. */
ro_status ro_output_in_place(ro_run *run, int32_t index, ro_shape shape) {
    uint32_t donated = has_spare(run, index, shape) ? 0 : run->donated;

    for (; donated; donated &= donated - 1) {
        ro_tensor *input = run->in[__builtin_ctz(donated)];

        if (input->dtype == ro_output_dtype(run, index) && ro_shape_equal(input->shape, shape) &&
            ro_tensor_is_writable(input))
            return ro_output_take(run, index, ro_ref(input));
    }
    return ro_output(run, index, shape);
}

ro_status ro_output_view(ro_run *run, int32_t index, const ro_tensor *source, ro_shape shape) {
    RO_TRY(ro_shape_check(shape));
    if (!ro_is_building(run))
        return ro_output_take(run, index, ro_tensor_view(source, shape));

    ro_symbol *output = ro_as_symbol(run->out[index]);
    const ro_symbol *symbol = ro_as_symbol(source);
    RO_TRY(ro_symbol_set_shape(output, shape));

    if (output->tensor.size == source->size)
        ro_symbol_set_known(output, symbol ? symbol->known : source, source->data == NULL);
    return symbol ? ro_symbol_set_element(output, symbol->element_dtype, symbol->element_shape)
                  : RO_OK;
}

ro_status ro_output_same(ro_run *run, int32_t index, const ro_tensor *value) {
    return ro_output_take(run, index,
                          run->job ? ro_ref(value) : ro_tensor_view(value, value->shape));
}

ro_status ro_output_element(ro_run *run, int32_t index, ro_dtype dtype, ro_shape shape) {
    if (!ro_is_building(run))
        return RO_OK;
    return ro_symbol_set_element(ro_as_symbol(run->out[index]), dtype, shape);
}

/* ---- Common shape rules --------------------------------------------------------------------- */

ro_status ro_scalar_rule(ro_run *run) {
    for (int32_t i = 0; i < run->num_outputs; i++)
        RO_TRY(ro_output(run, i, RO_SCALAR));
    return RO_OK;
}

ro_status ro_same_shape_rule(ro_run *run) {
    return ro_output_in_place(run, 0, run->in[0]->shape);
}

ro_status ro_broadcast_rule(ro_run *run) {
    ro_shape shape = run->in[0]->shape;
    ro_dims dims, merged;

    for (int32_t i = 1; i < run->num_inputs; i++) {
        ro_shape other = run->in[i]->shape;

        if (other.rank != 0 && !ro_shape_equal(shape, other)) {
            RO_TRY(ro_dims_broadcast(&merged, shape, other));
            ro_dims_set(&dims, ro_shape_of(&merged));
            shape = ro_shape_of(&dims);
        }
    }
    return ro_output_in_place(run, 0, shape);
}

ro_status ro_identity_rule(ro_run *run) {
    return ro_output_view(run, 0, run->in[0], run->in[0]->shape);
}
