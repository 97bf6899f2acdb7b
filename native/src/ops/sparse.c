#include "ops/sparse.h"

ro_status ro_expect_sparse(const ro_run *run, int32_t first, int64_t *count, int64_t *rank) {
    ro_shape indices = run->in[first]->shape;

    RO_TRY(ro_expect_rank(run, first, 2));
    RO_TRY(ro_expect_shape(run, first + 1, RO_VECTOR(ro_dim(indices, 0))));
    RO_TRY(ro_expect_shape(run, first + 2, RO_VECTOR(ro_dim(indices, 1))));

    *count = ro_max(ro_dim(indices, 0), ro_dim(run->in[first + 1]->shape, 0));
    *rank = ro_max(ro_dim(indices, 1), ro_dim(run->in[first + 2]->shape, 0));
    return RO_OK;
}

ro_status ro_check_sparse_bounds(const ro_tensor *indices, const ro_tensor *shape) {
    for (int64_t first = 0; indices->data && shape->data && first < indices->size;
         first += shape->size) {
        for (int64_t axis = 0; axis < shape->size; axis++) {
            int64_t index = ro_int_at(indices, first + axis), limit = ro_int_at(shape, axis);

            if (index < 0 || index >= limit)
                return ro_invalid("indices[%" PRId64 ",%" PRId64 "] must be in [0, %" PRId64
                                  "), but it is %" PRId64,
                                  first / shape->size, axis, limit, index);
        }
    }
    return RO_OK;
}

ro_status ro_output_rows(ro_run *run, int32_t first, int32_t stride, ro_shape batch, int64_t count,
                         ro_sparse_rows *rows) {
    int64_t rank = batch.rank == RO_UNKNOWN ? RO_UNKNOWN : batch.rank + 1;

    RO_TRY(ro_output(run, first, RO_MATRIX(count, rank)));
    RO_TRY(ro_output(run, first + stride, RO_VECTOR(count)));
    RO_TRY(ro_output(run, first + 2 * stride, RO_VECTOR(rank)));
    if (!rows)
        return RO_OK;

    int64_t *shape = run->out[first + 2 * stride]->data;
    for (int32_t axis = 0; axis <= batch.rank; axis++)
        shape[axis] = axis < batch.rank ? batch.dims[axis] : 0;

    *rows = (ro_sparse_rows){.batch = {batch.rank, shape},
                             .indices = run->out[first]->data,
                             .width = shape + batch.rank,
                             .values = run->out[first + stride]};
    return RO_OK;
}

int64_t ro_add_to_row(ro_sparse_rows *rows, int64_t row, int64_t column) {
    int64_t *index = rows->indices + rows->count * (rows->batch.rank + 1);

    for (int32_t axis = rows->batch.rank - 1; axis >= 0; axis--) {
        index[axis] = row % rows->batch.dims[axis];
        row /= rows->batch.dims[axis];
    }
    index[rows->batch.rank] = column;
    *rows->width = ro_max(*rows->width, column + 1);
    return rows->count++;
}
