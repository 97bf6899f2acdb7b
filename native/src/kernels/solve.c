/* Each method halves its problem until it is narrow, so that most of the work is in products. */
#include "kernels/solve.h"

#include <string.h>
#include <tgmath.h>

#include "core/pool.h"
#include "kernels/matmul_plan.h"

/* The order of the problems that are not halved, and the size of the blocks on the stack. */
enum { NARROW = 8, BLOCK_DEPTH = 128, BLOCK_ROW_BYTES = 256 };

typedef struct triangle {
    ro_matrix matrix;
    int64_t order;
    bool is_lower, has_unit_diagonal;
} triangle;

typedef struct solve_job {
    const ro_tensor *matrices;
    ro_tensor *sides; /* May be NULL. */
    int64_t order, columns;
    bool is_lower, transposes;
} solve_job;

/* Where to cut a problem, so that the first part is whole blocks. */
static int64_t half_of(int64_t order) {
    return ro_round_up(order / 2, NARROW);
}

static ro_shape batch_of(const ro_tensor *tensor) {
    return ro_subshape(tensor->shape, 0, tensor->shape.rank - 2);
}

static ro_matrix matrix_at(const ro_tensor *tensor, int64_t index) {
    const int64_t *dims = tensor->shape.dims + tensor->shape.rank - 2;
    int64_t offset = index * dims[0] * dims[1] * ro_sizeof(tensor->dtype);

    return (ro_matrix){(char *)tensor->data + offset, dims[1], 1};
}

#define RO_COMMON_DTYPES_ONLY
#define RO_TEMPLATE "kernels/solve.inc"
#include "kernels/each_number.inc"

#define FOR_DTYPE_OF(tensor, name)                                                                 \
    ((tensor)->dtype == RO_FLOAT32 ? name##_RO_FLOAT32 : name##_RO_FLOAT64)

static void for_each_matrix(ro_task *task, solve_job job, int32_t threads) {
    const ro_tensor *result = job.sides ? job.sides : job.matrices;

    if (result->size == 0)
        return;

    job.order = job.matrices->shape.dims[job.matrices->shape.rank - 1];
    job.columns = job.sides ? job.sides->shape.dims[job.sides->shape.rank - 1] : 0;

    int64_t work = job.order * (job.order + job.columns) * ro_min(job.order, 64);
    ro_parallel_for(threads, ro_shape_size(batch_of(result)), ro_grain(work), task, &job);
}

void ro_cholesky(ro_tensor *matrices, int32_t threads) {
    for_each_matrix(FOR_DTYPE_OF(matrices, cholesky_each), (solve_job){.matrices = matrices},
                    threads);
}

void ro_solve_triangular(const ro_tensor *triangles, bool is_lower, bool transposes,
                         ro_tensor *sides, int32_t threads) {
    solve_job job = {triangles, sides, .is_lower = is_lower, .transposes = transposes};
    for_each_matrix(FOR_DTYPE_OF(sides, substitute_each), job, threads);
}

void ro_eliminate(ro_tensor *matrices, bool transposes, ro_tensor *sides, int32_t threads) {
    solve_job job = {matrices, sides, .transposes = transposes};
    for_each_matrix(FOR_DTYPE_OF(matrices, eliminate_each), job, threads);
}
