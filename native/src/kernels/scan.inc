/*
 * Scans a constant number of lines, `gap` elements apart. Each step is rounded to the dtype, as it
 * is when whole rows are scanned.
 */
RO_INLINE void TYPED(scan_abreast)(bool multiplies, int lines, const scan_job *job, int64_t start,
                                   int64_t gap) {
    int64_t lag = job->options->exclusive, stride = job->stride;
    T *out = (T *)job->out + start, totals[ABREAST];
    const T *x = (const T *)job->in + start;

#pragma GCC unroll 4
    for (int line = 0; line < lines; line++)
        out[line * gap] = totals[line] = STORE((W)multiplies);

    /* An exclusive scan writes each total one place later. */
    out += lag * stride;
    for (int64_t left = job->lines.length - lag; left > 0; left--, x += stride, out += stride) {
#pragma GCC unroll 4
        for (int line = 0; line < lines; line++) {
            W before = LOAD(totals[line]), next = LOAD(x[line * gap]);
            out[line * gap] = totals[line] = STORE((W)(multiplies ? before * next : before + next));
        }
    }
}

RO_INLINE void TYPED(scan_slabs)(bool multiplies, const scan_job *job, int64_t slab, int64_t end) {
    int64_t inner = job->lines.inner, gap = job->lines.length * inner;

    for (; slab + ABREAST <= end; slab += ABREAST) {
        for (int64_t j = 0; j < inner; j++)
            TYPED(scan_abreast)(multiplies, ABREAST, job, slab * gap + j, gap);
    }
    for (; slab < end; slab++) {
        for (int64_t j = 0; j < inner; j++)
            TYPED(scan_abreast)(multiplies, 1, job, slab * gap + j, gap);
    }
}

/* Scans the lines of slabs `begin` up to `end`. */
static void TYPED(scan_lines)(void *argument, int64_t begin, int64_t end) {
    const scan_job *job = argument;

    if (job->options->multiplies)
        TYPED(scan_slabs)(true, job, begin, end);
    else
        TYPED(scan_slabs)(false, job, begin, end);
}
