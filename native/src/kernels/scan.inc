/* Each step is rounded to the dtype, as it is when whole rows are scanned. */
RO_INLINE void TYPED(scan_line)(bool multiplies, int64_t lag, T *out, const T *x, int64_t length,
                                int64_t stride) {
    T total = STORE((W)multiplies);

    /* An exclusive scan writes each total one place later. */
    out[0] = total;
    for (int64_t i = 0; i + lag < length; i++) {
        W before = LOAD(total), next = LOAD(x[i * stride]);

        total = STORE((W)(multiplies ? before * next : before + next));
        out[(i + lag) * stride] = total;
    }
}

/* Scans the lines of slabs `begin` up to `end`, one line at a time. */
static void TYPED(scan_lines)(void *argument, int64_t begin, int64_t end) {
    const scan_job *job = argument;
    int64_t length = job->lines.length, inner = job->lines.inner, lag = job->options->exclusive;

    for (int64_t slab = begin; slab < end; slab++) {
        T *out = (T *)job->out + slab * length * inner;
        const T *x = (const T *)job->in + slab * length * inner;

        for (int64_t j = 0; j < inner; j++) {
            if (job->options->multiplies)
                TYPED(scan_line)(true, lag, out + j, x + j, length, job->stride);
            else
                TYPED(scan_line)(false, lag, out + j, x + j, length, job->stride);
        }
    }
}
