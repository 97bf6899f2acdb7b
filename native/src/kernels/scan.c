#include "kernels/scan.h"

#include "core/pool.h"
#include "kernels/arithmetic.h"
#include "kernels/lines.h"

/* Lines that lie side by side advance together, a strip at a time, if they can fill a vector. */
enum { LEAST_WIDTH = 8, STRIP_WIDTH = 512 };

/* Each step of a line waits for the one before, so other lines are taken this many at once. */
enum { ABREAST = 4 };

typedef struct scan_job {
    const ro_scan_options *options;
    ro_loop *combine;
    ro_lines lines;
    int64_t strips, size; /* The size of an element. */
    int64_t stride;       /* In elements. It is negative in a reverse scan. */
    uint64_t identity;    /* One element. */
    char *in, *out;       /* The start of the first line. */
} scan_job;

#define RO_TEMPLATE "kernels/scan.inc"
#include "kernels/each_number.inc"

static void scan_rows(const scan_job *job, char *out, char *in, int64_t width) {
    int64_t size = job->size, step = job->stride * size, lag = job->options->exclusive;
    char *identity = (char *)&job->identity;

    job->combine((char *[]){out, identity, lag ? identity : in},
                 (int64_t[]){size, 0, lag ? 0 : size}, width);
    for (int64_t i = 1; i < job->lines.length; i++)
        job->combine((char *[]){out + i * step, out + (i - 1) * step, in + (i - lag) * step},
                     (int64_t[]){size, size, size}, width);
}

static void scan_strips(void *argument, int64_t begin, int64_t end) {
    const scan_job *job = argument;
    int64_t length = job->lines.length, inner = job->lines.inner;

    for (int64_t item = begin; item < end; item++) {
        int64_t column = item % job->strips * STRIP_WIDTH;
        int64_t offset = (item / job->strips * length * inner + column) * job->size;

        scan_rows(job, job->out + offset, job->in + offset, ro_min(STRIP_WIDTH, inner - column));
    }
}

void ro_scan(const ro_scan_options *options, ro_tensor *output, const ro_tensor *input,
             int32_t axis, int32_t threads) {
    static ro_task *const scan_lines[RO_DTYPE_LIMIT] = {RO_EACH_NUMBER(scan_lines)};
    ro_lines lines = ro_lines_along(input->shape, axis, axis + 1);
    int64_t size = ro_sizeof(input->dtype);
    int64_t start = options->reverse ? (lines.length - 1) * lines.inner * size : 0;
    scan_job job = {
        .options = options,
        .combine = ro_loop_for(options->multiplies ? &ro_mul_loops : &ro_add_loops, input->dtype),
        .lines = lines,
        .strips = ro_ceil_div(lines.inner, STRIP_WIDTH),
        .size = size,
        .stride = options->reverse ? -lines.inner : lines.inner,
        .in = (char *)input->data + start,
        .out = (char *)output->data + start,
    };

    (void)ro_store_int(input->dtype, &job.identity, 0, options->multiplies); /* 0 and 1 fit. */
    ro_parallel_for(threads, lines.outer * job.strips,
                    ro_grain(2 * lines.length * ro_min(lines.inner, STRIP_WIDTH) * size),
                    lines.inner < LEAST_WIDTH ? scan_lines[input->dtype] : scan_strips, &job);
}
