#include "ops/matrices.h"

ro_status ro_input_matrices(const ro_run *run, int32_t index, ro_matrices *matrices) {
    ro_shape shape = run->in[index]->shape;

    RO_TRY(ro_expect_ranks(run, index, 2, RO_MAX_RANK));
    matrices->batch = shape.rank == RO_UNKNOWN ? shape : ro_subshape(shape, 0, shape.rank - 2);
    matrices->rows = ro_dim(shape, shape.rank - 2);
    matrices->columns = ro_dim(shape, shape.rank - 1);
    return RO_OK;
}

ro_status ro_input_squares(const ro_run *run, int32_t index, ro_matrices *matrices) {
    RO_TRY(ro_input_matrices(run, index, matrices));
    if (!ro_dim_compatible(matrices->rows, matrices->columns))
        return ro_invalid("the matrices in %s must be square, but its shape is %s",
                          ro_input_name(run, index), ro_shape_text(run->in[index]->shape));

    matrices->rows = matrices->columns = ro_max(matrices->rows, matrices->columns);
    return RO_OK;
}

ro_status ro_input_sides(const ro_run *run, ro_matrices matrices, ro_matrices *sides) {
    ro_dims expected;

    RO_TRY(ro_input_matrices(run, 1, sides));
    ro_dims_set(&expected, matrices.batch);
    RO_TRY(ro_dims_extend(&expected, RO_MATRIX(matrices.rows, sides->columns)));
    return ro_expect_shape(run, 1, ro_shape_of(&expected));
}

ro_status ro_output_batch(ro_run *run, int32_t index, ro_shape batch, ro_shape item) {
    ro_dims dims;

    ro_dims_set(&dims, batch);
    RO_TRY(ro_dims_extend(&dims, item));
    return ro_output(run, index, ro_shape_of(&dims));
}

ro_tensor *ro_emit_product(ro_backward *g, ro_tensor *a, ro_tensor *b, int32_t flips) {
    const ro_setting *settings =
        RO_WITH({"adj_x", {(flips & RO_FLIP_A) != 0}}, {"adj_y", {(flips & RO_FLIP_B) != 0}});
    return ro_emit_with(g, "BatchMatMulV2", settings, a, b);
}

ro_tensor *ro_emit_turned(ro_backward *g, ro_tensor *x, ro_tensor *order) {
    ro_tensor *zero = ro_emit_int(g, 0), *first = ro_emit_plus(g, ro_emit(g, "Rank", x), -2);
    ro_tensor *batch = ro_emit(g, "Range", zero, first, ro_emit_int(g, 1));
    return ro_emit(g, "Transpose", x,
                   ro_emit(g, "ConcatV2", batch, ro_emit(g, "AddV2", first, order), zero));
}

ro_tensor *ro_emit_transposed(ro_backward *g, ro_tensor *x) {
    return ro_emit_turned(g, x, RO_EMIT_INTS(g, 1, 0));
}

ro_tensor *ro_emit_symmetric(ro_backward *g, ro_tensor *x) {
    return ro_emit_scaled(g, ro_emit(g, "AddV2", x, ro_emit_transposed(g, x)), 0.5);
}

ro_tensor *ro_emit_band(ro_backward *g, ro_tensor *x, int64_t below, int64_t above) {
    return ro_emit(g, "MatrixBandPart", x, ro_emit_int(g, below), ro_emit_int(g, above));
}
