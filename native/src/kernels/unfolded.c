/* The product is cut as matmul_plan.h describes, so its bits do not depend on the threads. */
#include "kernels/unfolded.h"

#include <string.h>

#include "core/memory.h"
#include "core/pool.h"
#include "kernels/matmul_plan.h"
#include "kernels/panels.h"
#include "kernels/walk.h"

enum {
    SLICE_DEPTH = 320,
    STRIP_DEPTH = 128, /* Each step down a gathered strip takes another cache line. */
    DOT_DEPTH = 1024,
    PATCH_ROWS = 576,
    PATCH_BYTES = 1024,     /* Of a row of the patch. */
    STRIP_ELEMENTS = 12288, /* What is gathered at once, */
    STRIP_STARTS = 2048,    /* and the runs that are found at once. */
    STRIP_ROWS = 204,
    THIN = 4,             /* Fewer columns cost as much as these. */
    THREAD_WORK = 1 << 18 /* The multiplications that pay for another thread. */
};

typedef struct job {
    const ro_convolution *conv;
    const ro_multiplier *multiplier;
    const ro_tensor *image, *b;
    ro_tensor *c;
    int64_t size; /* Of an element. */

    bool is_transposed, by_dots;
    int64_t rows, depth; /* Of the first operand. One group has `conv->outputs` columns. */
    int64_t run;         /* The length of one. A slice is whole runs, or else a part of one. */
    int64_t parts, slice, strip_rows, patch_rows, patch_columns;

    ro_product whole;   /* Only its b, for `panels`, */
    const char *panels; /* which are NULL unless it is kept packed. */
    const ro_epilogue *epilogue;

    int32_t workers;
    char *scratch;
    int64_t scratch_bytes; /* For each worker: b, the starts of runs, and a strip. */
    int64_t b_scratch_bytes, starts_bytes;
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

/* Whether the taps along a line of the window are one run. */
static bool taps_adjoin(const ro_convolution *conv) {
    return conv->groups == 1 && conv->window.axes[2].dilation == 1;
}

/* The tap that a column of the unfolded image is under. */
static void find_tap(const ro_convolution *conv, int64_t column, int64_t *tap) {
    const ro_window_axis *axes = conv->window.axes;
    int64_t number = column / conv->inputs, line = number / axes[2].taps;

    tap[0] = line / axes[1].taps;
    tap[1] = line % axes[1].taps;
    tap[2] = number % axes[2].taps;
}

static void pass_taps(const ro_convolution *conv, int64_t *tap, int64_t count) {
    tap[2] += count;
    for (int32_t i = RO_WINDOW_AXES - 1; i > 0 && tap[i] >= conv->window.axes[i].taps; i--) {
        tap[i] -= conv->window.axes[i].taps;
        tap[i - 1]++;
    }
}

static int64_t position_under(const ro_span *span, const int64_t *tap) {
    return ro_span_input(span, tap[0] - span->first[0], tap[1] - span->first[1],
                         tap[2] - span->first[2]);
}

/* A short piece is two moves that may overlap, which beats a call. `unit` is a constant. */
RO_INLINE void copy_pieces(int64_t unit, char *to, int64_t pitch, const char *from, int64_t step,
                           int64_t bytes, int64_t count) {
    for (int64_t i = 0; i < count; i++, to += pitch, from += step) {
        memcpy(to, from, unit ? unit : bytes);
        memcpy(to + bytes - unit, from + bytes - unit, unit);
    }
}

/* Writes some columns of a span's rows. `image` starts at the group's first channel. */
static void unfold_span(const job *j, char *to, const char *image, const ro_span *span,
                        range columns) {
    const ro_convolution *conv = j->conv;
    int64_t pixel = conv->groups * conv->inputs * j->size, pitch = columns.count * j->size;
    int64_t channel = columns.first % conv->inputs, step = span->stride * pixel,
            tap[RO_WINDOW_AXES];

    find_tap(conv, columns.first, tap);
    if (ro_span_taps(span) < ro_window_taps(&conv->window))
        memset(to, 0, span->count * pitch);

    for (int64_t done = 0; done < pitch; channel = 0) {
        bool is_inside = holds_tap(span, tap);
        int64_t taps = is_inside && taps_adjoin(conv) ? span->first[2] + span->taps[2] - tap[2] : 1;
        int64_t bytes = ro_min((taps * conv->inputs - channel) * j->size, pitch - done);

        if (is_inside) {
            const char *from = image + position_under(span, tap) * pixel + channel * j->size;

            if (bytes <= 8)
                copy_pieces(4, to + done, pitch, from, step, bytes, span->count);
            else if (bytes <= 16)
                copy_pieces(8, to + done, pitch, from, step, bytes, span->count);
            else if (bytes <= 32)
                copy_pieces(16, to + done, pitch, from, step, bytes, span->count);
            else
                copy_pieces(0, to + done, pitch, from, step, bytes, span->count);
        }
        done += bytes;
        pass_taps(conv, tap, taps);
    }
}

/* Gathers a strip of the transposed operand. */
static ro_matrix unfold(const job *j, char *strip, const char *image, range rows, range positions) {
    ro_span span = {.output = positions.first};

    while (ro_next_span(&j->conv->window, &span, positions.first + positions.count))
        unfold_span(j, strip + (span.output - positions.first) * rows.count * j->size, image, &span,
                    rows);
    return (ro_matrix){strip, 1, rows.count};
}

/* Finds the runs of some positions, for a slice that starts at depth `k`. */
static void find_runs(const job *j, ro_product *p, char *scratch, const char *image, int64_t first,
                      int64_t k) {
    const ro_convolution *conv = j->conv;
    const char **starts = (const char **)scratch;
    int64_t length = ro_min(j->run, p->depth), bytes = length * j->size;
    int64_t pixel = conv->groups * conv->inputs * j->size, taps = j->run / conv->inputs;
    int64_t offset = k % j->run * j->size, first_tap[RO_WINDOW_AXES];
    char *zeros = memset(scratch + j->starts_bytes, 0, bytes), *copies = zeros + bytes;

    p->starts = starts;
    p->runs = p->depth / length;
    find_tap(conv, k - k % j->run, first_tap);

    for (ro_span span = {.output = first}; ro_next_span(&conv->window, &span, first + p->rows);) {
        int64_t tap[] = {first_tap[0], first_tap[1], first_tap[2]};

        for (int64_t run = 0; run < p->runs; run++, pass_taps(conv, tap, taps)) {
            const char *start = zeros, **found = starts + run * p->rows + span.output - first;
            int64_t step = 0;

            if (span.taps[2] >= taps && holds_tap(&span, tap)) {
                start = image + position_under(&span, tap) * pixel + offset;
                step = span.stride * pixel;
            } else if (taps > 1 && holds_tap(&span, (int64_t[]){tap[0], tap[1], span.first[2]})) {
                unfold_span(j, copies, image, &span, (range){k + run * length, length});
                start = copies; /* A span at an edge is one output. */
                copies += bytes;
            }
            for (int64_t i = 0; i < span.count; i++)
                found[i] = start + i * step;
        }
    }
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
    const char *image = (const char *)j->image->data + group * conv->inputs * j->size;
    char *own = scratch + j->b_scratch_bytes;
    ro_product p = {.columns = columns.count};

    for (int64_t k = 0; k < depths.count; k += p.depth) {
        bool is_within_run = j->run > 0 && j->slice < j->run;

        p.depth = ro_min(j->slice, is_within_run ? j->run - k % j->run : depths.count - k);
        p.accumulates = k > 0;
        p.epilogue = k + p.depth == j->depth ? j->epilogue : NULL;

        int64_t stride = p.depth * j->multiplier->tile_columns;
        if (j->panels)
            stride = ro_use_panels(&p, j->panels, &j->whole, j->b->dtype, k, column);
        else
            p.b = pack(j, scratch, (ro_matrix){b + k * width * j->size, width, 1}, p.depth,
                       p.columns);

        for (int64_t row = 0; row < rows.count; row += j->strip_rows, p.next_panel = NULL) {
            p.rows = ro_min(j->strip_rows, rows.count - row);
            p.c = (ro_matrix){c + row * width * j->size, width, 1};
            if (j->is_transposed)
                p.a = unfold(j, own, image, (range){rows.first + row, p.rows},
                             (range){depths.first + k, p.depth});
            else
                find_runs(j, &p, own, image, rows.first + row, k);

            if (j->by_dots)
                j->multiplier->by_dots(&p);
            else
                j->multiplier->by_tiles(&p, stride);
        }
    }
}

static void multiply_patches(void *argument, int64_t begin, int64_t end) {
    const job *j = argument;

    for (int64_t i = begin; i < end; i++)
        multiply_patch(j, i, j->scratch + ro_pool_seat(j->workers) * j->scratch_bytes);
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

static void cut_slices(job *j) {
    const ro_convolution *conv = j->conv;
    int64_t lanes = j->multiplier->tile_columns / 2;

    if (j->is_transposed) {
        j->slice = even_piece(ro_ceil_div(j->depth, j->parts), STRIP_DEPTH, 1);
        j->strip_rows = STRIP_ELEMENTS / j->slice / RO_TILE_ROWS * RO_TILE_ROWS;
        return;
    }

    j->run = conv->inputs * (taps_adjoin(conv) ? conv->window.axes[2].taps : 1);
    j->by_dots = 2 * conv->outputs <= lanes && j->run >= lanes && j->depth >= 4 * lanes;

    int64_t most = j->by_dots ? DOT_DEPTH : SLICE_DEPTH;
    int64_t runs = j->run < most ? even_piece(j->depth / j->run, most / j->run, 1) : 1;

    j->slice = runs * ro_even_slice(j->run, most, lanes, lanes);
    j->strip_rows = ro_min(ro_round_up(STRIP_STARTS / runs, 2 * RO_TILE_ROWS), STRIP_ROWS);
    j->starts_bytes =
        ro_round_up(runs * j->strip_rows * (int64_t)sizeof(char *), RO_SCRATCH_ALIGNMENT);
}

static ro_status multiply(job *j) {
    const ro_convolution *conv = j->conv;
    double products =
        (double)j->rows * (double)j->depth * (double)conv->groups * (double)(conv->outputs + THIN);
    int64_t workers = ro_min(conv->threads, RO_MAX_THREADS);

    if (products < (double)workers * THREAD_WORK)
        workers = ro_max((int64_t)products / THREAD_WORK, 1);

    j->workers = (int32_t)workers;
    j->multiplier = ro_multiplier_for(j->c->dtype);
    j->size = ro_sizeof(j->c->dtype);
    cut_slices(j);
    cut_patches(j, workers);
    j->strip_rows = ro_min(j->strip_rows, j->patch_rows);

    if (!j->is_transposed && !j->by_dots) {
        j->whole = (ro_product){
            .b = {NULL, conv->outputs, 1}, .depth = j->depth, .columns = conv->outputs};
        j->panels = conv->groups == 1 ? ro_kept_panels(j->b, &j->whole, conv->threads) : NULL;
        j->epilogue = ro_take_epilogue(conv->epilogue, j->c);
    }

    int64_t row_bytes = j->slice * j->size, columns = j->panels ? 0 : j->patch_columns;
    j->b_scratch_bytes = ro_round_up(columns * row_bytes, RO_SCRATCH_ALIGNMENT);
    j->scratch_bytes = j->b_scratch_bytes + j->starts_bytes +
                       ro_round_up((j->strip_rows + 1) * row_bytes, RO_SCRATCH_ALIGNMENT);

    size_t bytes = workers * j->scratch_bytes + RO_SCRATCH_ALIGNMENT;
    char *block = ro_buffer_alloc(bytes);
    if (!block)
        return ro_failure();

    j->scratch = block + (-(uintptr_t)block & (RO_SCRATCH_ALIGNMENT - 1));
    ro_parallel_for(j->workers, count_patches(j), 1, multiply_patches, j);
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
