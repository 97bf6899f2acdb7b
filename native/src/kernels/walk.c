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
    walk->sizes[operand] = ro_sizeof(dtype);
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

/* Whether one step along `outer` is a whole run along `inner`. */
static bool operand_continues(const ro_walk *walk, int32_t operand, int32_t outer, int32_t inner) {
    return walk->steps[outer][operand] == walk->steps[inner][operand] * walk->shape.dims[inner];
}

static bool continues(const ro_walk *walk, int32_t outer, int32_t inner) {
    for (int32_t operand = 0; operand < walk->num_operands; operand++) {
        if (!operand_continues(walk, operand, outer, inner))
            return false;
    }
    return true;
}

void ro_walk_merge_axes(ro_walk *walk) {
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

/*
 * A call for each short row would cost more than its elements do. So the inputs that keep rows
 * apart are packed, and one call handles a block of rows. Gives the rows in a block, or 1.
 */
static int64_t rows_per_block(const ro_walk *walk) {
    enum { FEWEST_ROWS = 8, LONGEST_REUSED = 128, LONGEST_REPEATED = 48, LONGEST_GATHERED = 12 };
    int32_t inner = walk->shape.rank - 1, outer = inner - 1;

    if (outer < 0 || walk->shape.dims[outer] < FEWEST_ROWS ||
        !operand_continues(walk, 0, outer, inner))
        return 1;

    int64_t columns = walk->shape.dims[inner];
    for (int32_t operand = 1; operand < walk->num_operands; operand++) {
        bool reused = walk->steps[outer][operand] == 0 &&
                      walk->shape.dims[outer] * columns >= 4 * RO_PACK_BYTES / walk->widest;
        int64_t longest = reused                             ? LONGEST_REUSED
                          : walk->steps[inner][operand] == 0 ? LONGEST_REPEATED
                                                             : LONGEST_GATHERED;

        if (columns > longest && !operand_continues(walk, operand, outer, inner))
            return 1;
    }
    return RO_PACK_BYTES / (columns * walk->widest);
}

typedef struct walk_job {
    const ro_walk *walk;
    ro_loop *loop;
    int64_t block_rows;
} walk_job;

/* An input's packed rows. They are kept, since a broadcast input shows the same ones again. */
typedef struct packed_rows {
    ro_pack pack;
    const char *source;
    int64_t count;
} packed_rows;

static void run_block(const walk_job *job, char *const *data, int64_t rows, packed_rows *inputs) {
    const ro_walk *walk = job->walk;
    int32_t inner = walk->shape.rank - 1, outer = inner - 1;
    int64_t columns = walk->shape.dims[inner], steps[RO_MAX_OPERANDS];
    char *block[RO_MAX_OPERANDS];

    memcpy(block, data, sizeof block);
    memcpy(steps, walk->steps[inner], sizeof steps);

    for (int32_t operand = 1; operand < walk->num_operands; operand++) {
        packed_rows *packed = &inputs[operand - 1];
        if (operand_continues(walk, operand, outer, inner))
            continue;

        if (packed->source != data[operand] || packed->count < rows) {
            ro_pack_rows(&packed->pack, data[operand], walk->sizes[operand], rows,
                         walk->steps[outer][operand], columns, steps[operand]);
            packed->source = data[operand];
            packed->count = rows;
        }
        block[operand] = packed->pack.bytes;
        steps[operand] = walk->sizes[operand];
    }
    job->loop(block, steps, rows * columns);
}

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
    packed_rows inputs[RO_MAX_OPERANDS - 1];

    for (int32_t i = 0; i < RO_COUNT(inputs); i++) {
        inputs[i].source = NULL;
        inputs[i].count = 0;
    }

    memcpy(data, walk->data, sizeof data);
    for (int32_t axis = inner; begin > 0; axis--) {
        index[axis] = begin % dims[axis];
        begin /= dims[axis];
        advance(walk, data, axis, index[axis]);
    }

    while (true) {
        int64_t count = ro_min(dims[inner] - index[inner], left);

        if (job->block_rows > 1 && count == dims[inner]) {
            int64_t rows = ro_min(job->block_rows, dims[inner - 1] - index[inner - 1]);
            if (rows * count > left)
                rows = left / count;

            run_block(job, data, rows, inputs);
            count *= rows;
            index[inner - 1] += rows - 1;
            advance(walk, data, inner - 1, rows - 1);
        } else {
            job->loop(data, walk->steps[inner], count);
        }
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
    if (size == 0)
        return;

    ro_walk_merge_axes(walk);
    walk_job job = {walk, loop, rows_per_block(walk)};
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
