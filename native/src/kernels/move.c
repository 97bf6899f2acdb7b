#include "kernels/move.h"

#include <stdlib.h>
#include <string.h>

#include "core/pool.h"
#include "core/text.h"
#include "kernels/items.h"
#include "kernels/transpose.h"
#include "kernels/walk.h"

enum {
    LONG_RUN_BYTES = 256,   /* Long enough to hide what a walk spends on each run, */
    LONG_COPY_BYTES = 2048, /* and the same for a run that is copied at memcpy's speed. */
    TILE_BYTES = 16 << 10   /* Fits in the first cache together with its source. */
};

enum { TO, FROM };

void ro_fill(ro_tensor *tensor, const void *value, int32_t threads) {
    static const uint64_t zero;
    ro_tensor scalar = {.size = 1, .data = (void *)(value ? value : &zero), .dtype = tensor->dtype};

    ro_map(ro_copy_loop(tensor->dtype), (const ro_tensor *[]){tensor, &scalar}, 2, threads);
}

/* ---- Lines of items ------------------------------------------------------------------------- */

typedef struct line {
    char *to;
    const char *from;
    int64_t to_step, from_step, count;
} line;

RO_INLINE void copy_words(int64_t word, int64_t bytes, const void *argument) {
    line rest = *(const line *)argument;

#pragma GCC unroll 4
    for (; rest.count > 0; rest.count--, rest.to += rest.to_step, rest.from += rest.from_step)
        ro_copy_item(word, bytes, rest.to, rest.from);
}

static void copy_line(int64_t bytes, char *to, int64_t to_step, const char *from, int64_t from_step,
                      int64_t count) {
    ro_with_word_for(bytes, copy_words, &(line){to, from, to_step, from_step, count});
}

/* ---- Strided copies ------------------------------------------------------------------------- */

typedef struct axis {
    int64_t length, to_step, from_step;
    int64_t tile, tiles; /* The length of a tile, and how many there are. */
} axis;

/* Two axes make a plane of items, which is cut into tiles. The walk keeps the other axes. */
typedef struct tiling {
    const ro_walk *walk;
    int64_t item_bytes;
    axis rows, columns;
    const ro_transposer *transposer;
} tiling;

/* Goes along the longer side, so that a thin tile has few lines. */
static void copy_items(const tiling *plan, char *to, const char *from, int64_t height,
                       int64_t width) {
    bool across = width >= ro_min(height, 16);
    const axis *inner = across ? &plan->columns : &plan->rows;
    const axis *outer = across ? &plan->rows : &plan->columns;

    for (int64_t i = 0; i < (across ? height : width); i++)
        copy_line(plan->item_bytes, to + i * outer->to_step, inner->to_step,
                  from + i * outer->from_step, inner->from_step, across ? width : height);
}

static void copy_tile(const tiling *plan, char *to, const char *from, int64_t height,
                      int64_t width) {
    const axis *rows = &plan->rows, *columns = &plan->columns;

    if (!plan->transposer) {
        copy_items(plan, to, from, height, width);
        return;
    }

    int64_t top = height & -plan->transposer->side, left = width & -plan->transposer->side;
    plan->transposer->loop(to, rows->to_step, from, columns->from_step, top, left);
    if (left < width)
        copy_items(plan, to + left * columns->to_step, from + left * columns->from_step, top,
                   width - left);
    if (top < height)
        copy_items(plan, to + top * rows->to_step, from + top * rows->from_step, height - top,
                   width);
}

/* Takes the fastest digit off a position that counts through several axes. */
static int64_t next_index(int64_t *position, int64_t length) {
    if (*position == 0 || length == 1)
        return 0;

    int64_t index = *position % length;
    *position /= length;
    return index;
}

static void copy_tiles(void *argument, int64_t begin, int64_t end) {
    const tiling *plan = argument;
    const ro_walk *walk = plan->walk;
    const axis *rows = &plan->rows, *columns = &plan->columns;

    for (int64_t tile = begin; tile < end; tile++) {
        int64_t position = tile;
        int64_t column = next_index(&position, columns->tiles) * columns->tile;
        int64_t row = next_index(&position, rows->tiles) * rows->tile;
        char *to = walk->data[TO] + row * rows->to_step + column * columns->to_step;
        const char *from = walk->data[FROM] + row * rows->from_step + column * columns->from_step;

        for (int32_t i = walk->shape.rank - 1; position > 0; i--) {
            int64_t index = next_index(&position, walk->shape.dims[i]);
            to += index * walk->steps[i][TO];
            from += index * walk->steps[i][FROM];
        }
        copy_tile(plan, to, from, ro_min(rows->tile, rows->length - row),
                  ro_min(columns->tile, columns->length - column));
    }
}

/* Leaves a dimension of 1 in the axis's place. */
static axis take_axis(ro_walk *walk, int32_t index) {
    if (index < 0)
        return (axis){.length = 1};

    axis taken = {.length = walk->shape.dims[index],
                  .to_step = walk->steps[index][TO],
                  .from_step = walk->steps[index][FROM]};
    walk->shape.dims[index] = 1;
    return taken;
}

/* The axis up to `last` along which the source is densest, or -1. Broadcast axes read nothing. */
static int32_t densest_axis(const ro_walk *walk, int32_t last) {
    int32_t best = last;

    for (int32_t i = last - 1; i >= 0; i--) {
        if (walk->steps[i][FROM] != 0 &&
            llabs(walk->steps[i][FROM]) < llabs(walk->steps[best][FROM]))
            best = i;
    }
    return best;
}

static void cut_axis(axis *side, int64_t tile) {
    side->tile = ro_min(side->length, tile);
    side->tiles = side->length <= tile ? 1 : (side->length + tile - 1) / tile;
}

static const ro_transposer *find_transposer(const tiling *plan) {
    static const ro_transposers *const by_isa[RO_ISA_COUNT] = RO_EACH_ISA(ro_transposers);
    int64_t bytes = plan->item_bytes;

    if (bytes > 8 || (bytes & (bytes - 1)) || plan->columns.to_step != bytes ||
        plan->rows.from_step != bytes)
        return NULL;

    /* The baseline's squares are the smallest, so they may fit where the widest do not. */
    int64_t shorter = ro_min(plan->rows.length, plan->columns.length);
    const ro_transposer *widest = &by_isa[ro_active_isa]->by_log_size[__builtin_ctzll(bytes)];
    const ro_transposer *narrow = &by_isa[RO_ISA_BASELINE]->by_log_size[__builtin_ctzll(bytes)];
    return shorter >= widest->side ? widest : shorter >= narrow->side ? narrow : NULL;
}

/* The walk's axes after `last` are part of the items. */
static void copy_in_tiles(ro_walk *walk, int32_t last, int64_t item_bytes, int32_t threads) {
    enum { SQUARE_SIDE = 64 };
    tiling plan = {.walk = walk, .item_bytes = item_bytes};
    int64_t items = TILE_BYTES / item_bytes;

    walk->shape.rank = last + 1;
    plan.columns = take_axis(walk, last);
    plan.rows = take_axis(walk, densest_axis(walk, last - 1));
    plan.transposer = find_transposer(&plan);

    int64_t width = plan.rows.length < SQUARE_SIDE ? items / plan.rows.length : 0;
    cut_axis(&plan.columns, ro_max(width & -SQUARE_SIDE, SQUARE_SIDE));
    int64_t least_height = item_bytes < LONG_RUN_BYTES ? 16 : 1;
    cut_axis(&plan.rows, ro_max(items / plan.columns.tile & -least_height, least_height));

    int64_t tiles = ro_shape_size(ro_shape_of(&walk->shape)) * plan.rows.tiles * plan.columns.tiles;
    ro_parallel_for(threads, tiles, ro_grain(plan.rows.tile * plan.columns.tile * item_bytes),
                    copy_tiles, &plan);
}

void ro_copy_strided(ro_dtype dtype, ro_shape shape, void *to, const int64_t *to_strides,
                     const void *from, const int64_t *from_strides, int32_t threads) {
    int64_t size = ro_sizeof(dtype);
    ro_walk walk;

    if (ro_shape_size(shape) == 0)
        return;

    ro_walk_begin(&walk, shape);
    ro_walk_add(&walk, to, dtype, to_strides);
    ro_walk_add(&walk, from, dtype, from_strides);
    ro_walk_merge_axes(&walk);

    int32_t last = walk.shape.rank - 1;
    const int64_t *steps = walk.steps[last];
    int64_t run_bytes = walk.shape.dims[last] * size;
    bool in_order = steps[TO] == size && densest_axis(&walk, last) == last;
    bool is_dense = steps[FROM] == size;
    bool is_long = in_order && run_bytes >= (is_dense ? LONG_COPY_BYTES : LONG_RUN_BYTES);

    if (last == 0 || is_long || dtype == RO_STRING)
        ro_walk_run(&walk, ro_copy_loop(dtype), threads);
    else if (in_order && is_dense)
        copy_in_tiles(&walk, last - 1, run_bytes, threads);
    else
        copy_in_tiles(&walk, last, size, threads);
}

/* ---- Joining and cutting -------------------------------------------------------------------- */

typedef struct splice {
    char *whole;
    ro_tensor *const *pieces;
    int32_t count;
    int64_t rows, row_bytes;
    bool joining;
} splice;

/* Moves bytes `first` up to `end` of each of `height` rows of the whole, from row `top` down. */
static void splice_block(const splice *job, int64_t top, int64_t height, int64_t first,
                         int64_t end) {
    int64_t offset = 0;

    for (int32_t i = 0; i < job->count && offset < end; i++) {
        int64_t bytes = ro_tensor_bytes(job->pieces[i]);
        int64_t width = job->rows == 1 ? bytes : bytes / job->rows;
        int64_t left = ro_max(offset, first), right = ro_min(offset + width, end);

        if (left < right) {
            char *whole = job->whole + top * job->row_bytes + left;
            char *piece = (char *)job->pieces[i]->data + top * width + (left - offset);

            if (job->joining)
                copy_line(right - left, whole, job->row_bytes, piece, width, height);
            else
                copy_line(right - left, piece, width, whole, job->row_bytes, height);
        }
        offset += width;
    }
}

/* Short rows go a band at a time, so that the whole passes through the cache just once. */
static void splice_rows(void *argument, int64_t begin, int64_t end) {
    const splice *job = argument;
    int64_t band = ro_max(TILE_BYTES / job->row_bytes, 16);

    for (int64_t top = begin; top < end; top += band)
        splice_block(job, top, ro_min(band, end - top), 0, job->row_bytes);
}

static void splice_columns(void *argument, int64_t begin, int64_t end) {
    const splice *job = argument;
    splice_block(job, 0, job->rows, begin, end);
}

static void run_splice(const ro_tensor *whole, ro_tensor *const *pieces, int32_t count,
                       int64_t rows, bool joining, int32_t threads) {
    int64_t bytes = ro_tensor_bytes(whole);
    splice job = {whole->data, pieces, count, rows, bytes / rows, joining};

    if (bytes <= TILE_BYTES)
        splice_block(&job, 0, rows, 0, job.row_bytes);
    else if (rows >= 16)
        ro_parallel_for(threads, rows, ro_grain(job.row_bytes), splice_rows, &job);
    else
        ro_parallel_for(threads, job.row_bytes, ro_grain(rows), splice_columns, &job);
}

void ro_join(ro_tensor *whole, ro_tensor *const *pieces, int32_t count, int64_t rows,
             int32_t threads) {
    run_splice(whole, pieces, count, rows, true, threads);
    ro_count_objects(whole);
}

void ro_cut(const ro_tensor *whole, ro_tensor *const *pieces, int32_t count, int64_t rows,
            int32_t threads) {
    run_splice(whole, pieces, count, rows, false, threads);
    for (int32_t i = 0; i < count; i++)
        ro_count_objects(pieces[i]);
}
