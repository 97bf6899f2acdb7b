/* The product is cut as matmul_plan.h describes, so its bits do not depend on the threads. */
#include "kernels/unfolded.h"

#include <stdatomic.h>
#include <string.h>

#include "core/memory.h"
#include "core/pool.h"
#include "kernels/matmul_plan.h"
#include "kernels/walk.h"

enum {
    SLICE_DEPTH = 256,
    PATCH_ROWS = 576,
    PATCH_BYTES = 1024,     /* Of a row of the patch. */
    STRIP_ELEMENTS = 12288, /* What is gathered at once. */
    THIN = 4,               /* The most columns for which dot products beat tiles. */
    THREAD_WORK = 1 << 18   /* The multiplications that pay for another thread. */
};

typedef struct job {
    const ro_convolution *conv;
    const ro_multiplier *multiplier;
    const ro_tensor *image, *b;
    ro_tensor *c;
    int64_t size; /* Of an element. */

    bool is_transposed, by_dots;
    int64_t rows, depth; /* Of the first operand. One group has `conv->outputs` columns. */
    int64_t parts, slice, strip_rows, patch_rows, patch_columns;

    char *scratch;
    int64_t scratch_bytes, b_scratch_bytes; /* For each worker, and the part of that for b. */
    _Atomic int64_t next_patch;
} job;

typedef struct range {
    int64_t first, count;
} range;

/* ---- Gathering ------------------------------------------------------------------------------- */

static bool holds_tap(const ro_span *span, const int64_t *tap) {
    for (int32_t i = 0; i < RO_WINDOW_AXES; i++) {
        if (tap[i] < span->first[i] || tap[i] >= span->first[i] + span->taps[i])
            return false;
    }
    return true;
}

/* Writes some columns of a span's rows. `image` starts at the group's first channel. */
static void unfold_span(const job *j, char *to, const char *image, const ro_span *span,
                        range columns) {
    const ro_convolution *conv = j->conv;
    const ro_window_axis *axes = conv->window.axes;
    int64_t pixel = conv->groups * conv->inputs * j->size, pitch = columns.count * j->size;
    int64_t number = columns.first / conv->inputs, channel = columns.first % conv->inputs;
    int64_t line = number / axes[2].taps;
    int64_t tap[] = {line / axes[1].taps, line % axes[1].taps, number % axes[2].taps};
    bool taps_adjoin = conv->groups == 1 && axes[2].dilation == 1;

    if (ro_span_taps(span) < ro_window_taps(&conv->window))
        memset(to, 0, span->count * pitch);

    for (int64_t done = 0; done < pitch; channel = 0) {
        bool is_inside = holds_tap(span, tap);
        int64_t taps = is_inside && taps_adjoin ? span->first[2] + span->taps[2] - tap[2] : 1;
        int64_t bytes = ro_min((taps * conv->inputs - channel) * j->size, pitch - done);

        if (is_inside) {
            int64_t position = ro_span_input(span, tap[0] - span->first[0], tap[1] - span->first[1],
                                             tap[2] - span->first[2]);
            const char *from = image + position * pixel + channel * j->size;

            for (int64_t i = 0, count = span->count, step = span->stride * pixel; i < count; i++)
                memcpy(to + i * pitch + done, from + i * step, bytes);
        }

        done += bytes;
        tap[2] += taps;
        for (int32_t i = RO_WINDOW_AXES - 1; i > 0 && tap[i] == axes[i].taps; i--) {
            tap[i] = 0;
            tap[i - 1]++;
        }
    }
}

/* Gathers a strip of the first operand. */
static ro_matrix unfold(const job *j, char *strip, int64_t group, range rows, range depths) {
    const char *image = (const char *)j->image->data + group * j->conv->inputs * j->size;
    range positions = j->is_transposed ? depths : rows, columns = j->is_transposed ? rows : depths;
    ro_matrix matrix = {strip, columns.count, 1};
    ro_span span = {.output = positions.first};

    while (ro_next_span(&j->conv->window, &span, positions.first + positions.count))
        unfold_span(j, strip + (span.output - positions.first) * columns.count * j->size, image,
                    &span, columns);
    return j->is_transposed ? ro_transposed(matrix) : matrix;
}

/* ---- Patches --------------------------------------------------------------------------------- */

/* Piece `index` of a length that is cut every `step`. */
static range piece_of(int64_t length, int64_t step, int64_t index) {
    return (range){index * step, ro_min(step, length - index * step)};
}

static int64_t count_patches(const job *j) {
    return j->parts * j->conv->groups * ro_ceil_div(j->rows, j->patch_rows) *
           ro_ceil_div(j->conv->outputs, j->patch_columns);
}

/* Copies a slice of b into the layout that the multiplier reads. */
static ro_matrix pack(const job *j, char *scratch, ro_matrix b, int64_t depth, int64_t columns) {
    if (!j->by_dots) {
        j->multiplier->pack(scratch, &b, depth, columns);
        return (ro_matrix){scratch, j->multiplier->tile_columns, 1};
    }

    for (int64_t i = 0; i < columns; i++)
        ro_copy_loop(j->b->dtype)((char *[]){scratch + i * depth * j->size, b.data + i * j->size},
                                  (int64_t[]){j->size, b.row_stride * j->size}, depth);
    return (ro_matrix){scratch, 1, depth};
}

static void multiply_patch(const job *j, int64_t index, char *scratch) {
    const ro_convolution *conv = j->conv;
    int64_t across = ro_ceil_div(conv->outputs, j->patch_columns);
    int64_t down = ro_ceil_div(j->rows, j->patch_rows), width = conv->groups * conv->outputs;
    int64_t group = index / across / down % conv->groups;
    int64_t part = index / across / down / conv->groups;

    range columns = piece_of(conv->outputs, j->patch_columns, index % across);
    range rows = piece_of(j->rows, j->patch_rows, index / across % down);
    range depths = piece_of(j->depth, ro_ceil_div(j->depth, j->parts), part);

    int64_t column = group * conv->outputs + columns.first;
    char *b = (char *)j->b->data + (depths.first * width + column) * j->size;
    char *c = (char *)j->c->data + ((part * j->rows + rows.first) * width + column) * j->size;
    ro_product p = {.columns = columns.count};

    for (int64_t k = 0; k < depths.count; k += j->slice) {
        p.depth = ro_min(j->slice, depths.count - k);
        p.accumulates = k > 0;
        p.b = pack(j, scratch, (ro_matrix){b + k * width * j->size, width, 1}, p.depth, p.columns);

        for (int64_t row = 0; row < rows.count; row += j->strip_rows) {
            p.rows = ro_min(j->strip_rows, rows.count - row);
            p.c = (ro_matrix){c + row * width * j->size, width, 1};
            p.a = unfold(j, scratch + j->b_scratch_bytes, group, (range){rows.first + row, p.rows},
                         (range){depths.first + k, p.depth});
            if (j->by_dots)
                j->multiplier->by_dots(&p);
            else
                j->multiplier->by_tiles(&p, p.depth * j->multiplier->tile_columns);
        }
    }
}

/* The pool's items are workers, each with its own scratch space. */
static void work(void *argument, int64_t worker, int64_t end_worker) {
    job *j = argument;
    int64_t patches = count_patches(j), index;

    (void)end_worker;
    while ((index = atomic_fetch_add(&j->next_patch, 1)) < patches)
        multiply_patch(j, index, j->scratch + worker * j->scratch_bytes);
}

/* ---- Planning -------------------------------------------------------------------------------- */

/* The length of equal pieces of about `most` at the most, in whole units. */
static int64_t even_piece(int64_t length, int64_t most, int64_t unit) {
    return ro_round_up(ro_ceil_div(length, ro_ceil_div(length, most)), unit);
}

/* Each worker should get as many patches, or else so many that one more hardly matters. */
static void cut_patches(job *j, int64_t workers) {
    int64_t width = j->multiplier->tile_columns;

    j->patch_rows = even_piece(j->rows, PATCH_ROWS, RO_TILE_ROWS);
    j->patch_columns = even_piece(j->conv->outputs, PATCH_BYTES / j->size, width);

    while (count_patches(j) < 6 * workers && count_patches(j) % workers != 0) {
        if (j->patch_columns > ro_max(j->patch_rows, 4 * width))
            j->patch_columns = ro_round_up(j->patch_columns / 2, width);
        else if (j->patch_rows > 2 * RO_TILE_ROWS)
            j->patch_rows = ro_round_up(ro_ceil_div(j->patch_rows, 2), RO_TILE_ROWS);
        else
            break;
    }
}

static ro_status multiply(job *j) {
    const ro_convolution *conv = j->conv;
    double products =
        (double)j->rows * (double)j->depth * (double)conv->groups * (double)(conv->outputs + THIN);
    int64_t workers = ro_min(conv->threads, RO_MAX_THREADS);

    if (products < (double)workers * THREAD_WORK)
        workers = ro_max((int64_t)products / THREAD_WORK, 1);

    j->multiplier = ro_multiplier_for(j->c->dtype);
    j->size = ro_sizeof(j->c->dtype);
    j->by_dots =
        !j->is_transposed && conv->outputs <= THIN && j->depth >= 2 * j->multiplier->tile_columns;
    j->slice = even_piece(ro_ceil_div(j->depth, j->parts), SLICE_DEPTH,
                          j->by_dots ? j->multiplier->tile_columns : 1);
    cut_patches(j, workers);
    j->strip_rows = ro_min(STRIP_ELEMENTS / j->slice / RO_TILE_ROWS * RO_TILE_ROWS, j->patch_rows);

    int64_t row_bytes = j->slice * j->size;
    j->b_scratch_bytes = ro_round_up(j->patch_columns * row_bytes, RO_SCRATCH_ALIGNMENT);
    j->scratch_bytes =
        j->b_scratch_bytes + ro_round_up(j->strip_rows * row_bytes, RO_SCRATCH_ALIGNMENT);

    size_t bytes = workers * j->scratch_bytes + RO_SCRATCH_ALIGNMENT;
    char *block = ro_buffer_alloc(bytes);
    if (!block)
        return ro_failure();

    j->scratch = block + (-(uintptr_t)block & (RO_SCRATCH_ALIGNMENT - 1));
    ro_parallel_for(conv->threads, workers, 1, work, j);
    ro_buffer_free(block, bytes);
    return RO_OK;
}

ro_status ro_multiply_unfolded(const ro_convolution *conv, ro_tensor *y, const ro_tensor *x,
                               const ro_tensor *filter) {
    return multiply(&(job){
        .conv = conv,
        .image = x,
        .b = filter,
        .c = y,
        .rows = ro_output_positions(&conv->window),
        .depth = ro_window_taps(&conv->window) * conv->inputs,
        .parts = 1,
    });
}

ro_status ro_multiply_unfolded_transpose(const ro_convolution *conv, ro_tensor *sums,
                                         const ro_tensor *x, const ro_tensor *dy) {
    return multiply(&(job){
        .conv = conv,
        .image = x,
        .b = dy,
        .c = sums,
        .is_transposed = true,
        .rows = ro_window_taps(&conv->window) * conv->inputs,
        .depth = ro_output_positions(&conv->window),
        .parts = sums->shape.dims[0],
    });
}
