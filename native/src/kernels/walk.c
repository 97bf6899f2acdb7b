#include "kernels/walk.h"

#include <string.h>

#include "core/pool.h"

void ro_walk_begin(ro_walk *walk, ro_shape shape) {
    ro_dims_set(&walk->shape, shape);
    walk->num_operands = 0;
    walk->widest = 1;
}

void ro_walk_add(ro_walk *walk, const void *data, ro_dtype dtype, const int64_t *strides) {
    int32_t operand = walk->num_operands++;

    walk->data[operand] = (char *)data;
    walk->widest = ro_max(walk->widest, ro_sizeof(dtype));
    for (int32_t axis = 0; axis < walk->shape.rank; axis++)
        walk->steps[axis][operand] = strides[axis] * ro_sizeof(dtype);
}

void ro_walk_add_tensor(ro_walk *walk, const ro_tensor *tensor) {
    int64_t strides[RO_MAX_RANK], stride = 1;

    for (int32_t axis = walk->shape.rank - 1, own = tensor->shape.rank - 1; axis >= 0; axis--) {
        int64_t dim = own >= 0 ? tensor->shape.dims[own--] : 1;
        strides[axis] = dim == 1 ? 0 : stride;
        stride *= dim;
    }
    ro_walk_add(walk, tensor->data, tensor->dtype, strides);
}

/* Whether one step along `outer` is a whole run along `inner`, for every operand. */
static bool continues(const ro_walk *walk, int32_t outer, int32_t inner) {
    for (int32_t operand = 0; operand < walk->num_operands; operand++) {
        if (walk->steps[outer][operand] != walk->steps[inner][operand] * walk->shape.dims[inner])
            return false;
    }
    return true;
}

/* Leaves as few dimensions as possible, but at least one, so that runs are long. */
static void merge_axes(ro_walk *walk) {
    int64_t *dims = walk->shape.dims;
    int32_t rank = 0;

    for (int32_t axis = 0; axis < walk->shape.rank; axis++) {
        if (dims[axis] == 1)
            continue;

        if (rank > 0 && continues(walk, rank - 1, axis))
            dims[rank - 1] *= dims[axis];
        else
            dims[rank++] = dims[axis];
        memmove(walk->steps[rank - 1], walk->steps[axis], sizeof walk->steps[0]);
    }

    if (rank == 0) {
        dims[rank++] = 1;
        memset(walk->steps[0], 0, sizeof walk->steps[0]);
    }
    walk->shape.rank = rank;
}

typedef struct walk_job {
    const ro_walk *walk;
    ro_loop *loop;
} walk_job;

static void advance(const ro_walk *walk, char **data, int32_t axis, int64_t count) {
    for (int32_t operand = 0; operand < walk->num_operands; operand++)
        data[operand] += count * walk->steps[axis][operand];
}

/* Visits positions `begin` up to `end`, counted in row-major order. */
static void walk_range(void *argument, int64_t begin, int64_t end) {
    const walk_job *job = argument;
    const ro_walk *walk = job->walk;
    const int64_t *dims = walk->shape.dims;
    int32_t inner = walk->shape.rank - 1;
    int64_t index[RO_MAX_RANK] = {0}, left = end - begin;
    char *data[RO_MAX_OPERANDS];

    memcpy(data, walk->data, sizeof data);
    for (int32_t axis = inner; begin > 0; axis--) {
        index[axis] = begin % dims[axis];
        begin /= dims[axis];
        advance(walk, data, axis, index[axis]);
    }

    while (true) {
        int64_t count = ro_min(dims[inner] - index[inner], left);
        job->loop(data, walk->steps[inner], count);
        if ((left -= count) == 0)
            return;

        int32_t axis = inner;
        do {
            if (index[axis] != 0)
                advance(walk, data, axis, -index[axis]);
            index[axis--] = 0;
        } while (index[axis] == dims[axis] - 1);

        index[axis]++;
        advance(walk, data, axis, 1);
    }
}

void ro_walk_run(ro_walk *walk, ro_loop *loop, int32_t threads) {
    int64_t size = ro_shape_size(ro_shape_of(&walk->shape));
    walk_job job = {walk, loop};

    if (size == 0)
        return;

    merge_axes(walk);
    ro_parallel_for(threads, size, ro_grain(walk->widest), walk_range, &job);
}

/* Most calls are small, with operands of one size or scalars: one run needs no walk. */
static bool map_in_one_run(ro_loop *loop, const ro_tensor *const *operands, int32_t num_operands) {
    int64_t size = operands[0]->size, steps[RO_MAX_OPERANDS];
    char *data[RO_MAX_OPERANDS];

    for (int32_t i = 0; i < num_operands; i++) {
        if (operands[i]->size != size && operands[i]->size != 1)
            return false;
        data[i] = operands[i]->data;
        steps[i] = operands[i]->size == size ? ro_sizeof(operands[i]->dtype) : 0;
    }
    loop(data, steps, size);
    return true;
}

void ro_map(ro_loop *loop, const ro_tensor *const *operands, int32_t num_operands,
            int32_t threads) {
    if (operands[0]->size < RO_GRAIN_BYTES / 8 && map_in_one_run(loop, operands, num_operands))
        return;

    ro_walk walk;
    ro_walk_begin(&walk, operands[0]->shape);
    for (int32_t i = 0; i < num_operands; i++)
        ro_walk_add_tensor(&walk, operands[i]);
    ro_walk_run(&walk, loop, threads);
}
