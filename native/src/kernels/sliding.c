#include "kernels/sliding.h"

#include "core/pool.h"
#include "kernels/move.h"

/* Threads take pieces of the outputs, each large enough to own all that it writes. */
typedef struct slide {
    ro_window_job job;
    ro_span_loop *loop;
    const ro_epilogue *epilogue;
    int64_t pixel_bytes;
    int64_t piece;     /* In positions. */
    int64_t sum_bytes; /* If not 0, each piece writes to a part of `to` that is this long. */
} slide;

static void slide_over(const slide *s, const ro_window_job *job, int64_t begin, int64_t end) {
    int64_t last = ro_min(end * s->piece, ro_output_positions(job->window));
    int64_t finished = begin * s->piece;

    for (ro_span span = {.output = finished}; ro_next_span(job->window, &span, last);) {
        int64_t done = span.output + span.count, count = (done - finished) * job->channels;

        s->loop(job, &span);
        if (s->epilogue &&
            (done == last || (done - finished) * s->pixel_bytes >= RO_EPILOGUE_BYTES / 2)) {
            s->epilogue->run(s->epilogue, (char *)job->to + finished * s->pixel_bytes, 1, count,
                             count);
            finished = done;
        }
    }
}

static void slide_pieces(void *argument, int64_t begin, int64_t end) {
    const slide *s = argument;
    ro_window_job job = s->job;

    if (s->sum_bytes == 0)
        slide_over(s, &job, begin, end);
    for (int64_t i = begin; s->sum_bytes > 0 && i < end; i++) {
        job.to = (char *)s->job.to + i * s->sum_bytes;
        slide_over(s, &job, i, i + 1);
    }
}

void ro_slide(ro_window_work work, const ro_window *window, int64_t channels, ro_tensor *to,
              const ro_tensor *from, const ro_tensor *other, const ro_epilogue *epilogue,
              int32_t threads) {
    static const ro_span_loops *const tables[RO_ISA_COUNT] = RO_EACH_ISA(ro_span_loops);
    int64_t positions = ro_output_positions(window), size = ro_sizeof(from->dtype);
    bool adds_to_inputs = work == RO_WINDOW_SHARE || work == RO_WINDOW_SCATTER;
    slide s = {
        .job = {window, channels, to->data, from->data, other ? other->data : NULL},
        .loop = tables[ro_active_isa]->by_dtype[from->dtype][work],
        .epilogue = epilogue,
        .pixel_bytes = channels * size,
        .piece = 1,
    };

    if (adds_to_inputs || work == RO_DEPTHWISE_FILTER)
        ro_fill(to, NULL, threads);
    if (positions == 0 || channels == 0)
        return;

    if (adds_to_inputs) {
        s.piece = positions / window->batch;
    } else if (work == RO_DEPTHWISE_FILTER) {
        s.piece = ro_ceil_div(positions, to->shape.dims[0]);
        s.sum_bytes = to->shape.dims[1] * size;
    }

    /* Neighbours share their inputs, so not every tap costs a trip to memory. */
    int64_t trips = 1 + ro_min(window->axes[1].taps * window->axes[2].taps, 64) / 4;
    ro_parallel_for(threads, ro_ceil_div(positions, s.piece),
                    ro_grain(s.piece * channels * size * trips), slide_pieces, &s);
}
