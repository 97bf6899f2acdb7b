#if IS_FLOAT

#define VECTOR TYPED(vector)
#define LOWEST (sizeof(T) == 4 ? -FLT_MAX : -DBL_MAX)

typedef T VECTOR __attribute__((vector_size(RO_VECTOR_BYTES), aligned(sizeof(T))));

/* ---- Depthwise convolution ------------------------------------------------------------------- */

/* Some vectors of channels of some outputs, which share each weight. Both counts are constants. */
RO_INLINE void TYPED(weigh)(int outputs, int vectors, const tap_walk *walk, T *y, const T *x,
                            const T *filter) {
    VECTOR sums[GROUP][GROUP] = {0};

    RO_EACH_TAP(walk, i, j, k) {
        const T *inputs = x + i * walk->inputs[0] + j * walk->inputs[1] + k * walk->inputs[2];
        const T *weights =
            filter + i * walk->weights[0] + j * walk->weights[1] + k * walk->channels;

        UNROLLED
        for (int v = 0; v < vectors; v++) {
            VECTOR weight = ((const VECTOR *)weights)[v];

            UNROLLED
            for (int n = 0; n < outputs; n++)
                sums[n][v] += ((const VECTOR *)(inputs + n * walk->stride))[v] * weight;
        }
    }

    UNROLLED
    for (int n = 0; n < outputs; n++) {
        UNROLLED
        for (int v = 0; v < vectors; v++)
            ((VECTOR *)(y + n * walk->channels))[v] = sums[n][v];
    }
}

RO_INLINE void TYPED(weigh_channels)(int outputs, int vectors, const tap_walk *walk, T *y,
                                     const T *x, const T *filter) {
    int64_t c = 0;

    for (; c + vectors * LANES <= walk->channels; c += vectors * LANES)
        TYPED(weigh)(outputs, vectors, walk, y + c, x + c, filter + c);
    for (; c + LANES <= walk->channels; c += LANES)
        TYPED(weigh)(outputs, 1, walk, y + c, x + c, filter + c);
}

static void TYPED(depthwise)(const ro_window_job *job, const ro_span *span) {
    const tap_walk walk =
        tap_walk_of(job, span); /* A copy, which no store can be taken to change. */
    int64_t channels = walk.channels, count = span->count, n = 0;
    const T *filter = (const T *)job->other + tap_number(job->window, span, 0, 0, 0) * channels;
    const T *x = (const T *)job->from + span->input * channels;
    T *y = (T *)job->to + span->output * channels;

    for (; n + GROUP <= count; n += GROUP)
        TYPED(weigh_channels)(GROUP, 2, &walk, y + n * channels, x + n * walk.stride, filter);
    for (; n < count; n++)
        TYPED(weigh_channels)(1, GROUP, &walk, y + n * channels, x + n * walk.stride, filter);

    for (n = 0; channels % LANES != 0 && n < count; n++, x += walk.stride, y += channels) {
        for (int64_t c = channels & -LANES; c < channels; c++) {
            T sum = 0;

            RO_EACH_TAP(&walk, i, j, k) {
                sum += x[i * walk.inputs[0] + j * walk.inputs[1] + k * walk.inputs[2] + c] *
                       filter[i * walk.weights[0] + j * walk.weights[1] + k * channels + c];
            }
            y[c] = sum;
        }
    }
}

/* Some vectors of channels of one tap, over a whole span. `vectors` is a constant. */
RO_INLINE void TYPED(correlate)(int vectors, const ro_span *span, int64_t channels, T *total,
                                const T *x, const T *dy) {
    VECTOR sums[GROUP] = {0};

    for (int64_t n = 0; n < span->count; n++, x += span->stride * channels, dy += channels) {
        UNROLLED
        for (int v = 0; v < vectors; v++)
            sums[v] += ((const VECTOR *)x)[v] * ((const VECTOR *)dy)[v];
    }

    UNROLLED
    for (int v = 0; v < vectors; v++)
        ((VECTOR *)total)[v] += sums[v];
}

static void TYPED(depthwise_filter)(const ro_window_job *job, const ro_span *span) {
    int64_t channels = job->channels;
    const T *dy = (const T *)job->other + span->output * channels;

    RO_EACH_TAP(span, i, j, k) {
        const T *x = (const T *)job->from + ro_span_input(span, i, j, k) * channels;
        T *total = (T *)job->to + tap_number(job->window, span, i, j, k) * channels;
        int64_t c = 0;

        for (; c + GROUP * LANES <= channels; c += GROUP * LANES)
            TYPED(correlate)(GROUP, span, channels, total + c, x + c, dy + c);
        for (; c + LANES <= channels; c += LANES)
            TYPED(correlate)(1, span, channels, total + c, x + c, dy + c);

        for (; c < channels; c++) {
            T sum = 0;

            for (int64_t n = 0; n < span->count; n++)
                sum += x[n * span->stride * channels + c] * dy[n * channels + c];
            total[c] += sum;
        }
    }
}

/* ---- Average pooling ------------------------------------------------------------------------- */

static void TYPED(mean)(const ro_window_job *job, const ro_span *span) {
    int64_t channels = job->channels, width = channels, count = merge_outputs(span, &width);
    T *outputs = (T *)job->to + span->output * channels, taps = (T)ro_span_taps(span);

    for (int64_t c = 0; c < count * width; c++)
        outputs[c] = 0;

    RO_EACH_TAP(span, i, j, k) {
        const T *x = (const T *)job->from + ro_span_input(span, i, j, k) * channels;

        for (T *y = outputs; y < outputs + count * width; y += width, x += span->stride * width) {
            RO_INDEPENDENT
            for (int64_t c = 0; c < width; c++)
                y[c] += x[c];
        }
    }

    for (int64_t c = 0; c < count * width; c++)
        outputs[c] /= taps;
}

static void TYPED(share)(const ro_window_job *job, const ro_span *span) {
    int64_t channels = job->channels, width = channels, count = merge_outputs(span, &width);
    T share = 1 / (T)ro_span_taps(span);

    RO_EACH_TAP(span, i, j, k) {
        const T *y = (const T *)job->from + span->output * channels;
        T *x = (T *)job->to + ro_span_input(span, i, j, k) * channels;

        for (int64_t n = 0; n < count; n++, y += width, x += span->stride * width) {
            RO_INDEPENDENT
            for (int64_t c = 0; c < width; c++)
                x[c] += y[c] * share;
        }
    }
}

#undef VECTOR
#else
#define LOWEST (sizeof(T) == 4 ? INT32_MIN : INT64_MIN)
#endif

/* ---- Max pooling ----------------------------------------------------------------------------- */

static void TYPED(max)(const ro_window_job *job, const ro_span *span) {
    int64_t channels = job->channels, width = channels, count = merge_outputs(span, &width);
    T *outputs = (T *)job->to + span->output * channels;

    for (int64_t c = 0; c < count * width; c++)
        outputs[c] = (T)LOWEST;

    RO_EACH_TAP(span, i, j, k) {
        const T *x = (const T *)job->from + ro_span_input(span, i, j, k) * channels;

        for (T *y = outputs; y < outputs + count * width; y += width, x += span->stride * width) {
            RO_INDEPENDENT
            for (int64_t c = 0; c < width; c++)
                y[c] = x[c] > y[c] ? x[c] : y[c];
        }
    }
}

/* Up to BLOCK channels of one output, whose inputs lie `shift` elements after the first's. */
static void TYPED(find_winners)(const ro_window_job *job, const ro_span *span, int64_t *winners,
                                int64_t shift, int64_t width) {
    T best[BLOCK];

    for (int64_t c = 0; c < width; c++) {
        best[c] = (T)LOWEST;
        winners[c] = span->input * job->channels + shift + c;
    }

    RO_EACH_TAP(span, i, j, k) {
        int64_t start = ro_span_input(span, i, j, k) * job->channels + shift;
        const T *x = (const T *)job->from + start;

        RO_INDEPENDENT
        for (int64_t c = 0; c < width; c++) {
            int64_t wins = -(int64_t)(x[c] > best[c]);

            best[c] = x[c] > best[c] ? x[c] : best[c];
            winners[c] = (winners[c] & ~wins) | ((start + c) & wins);
        }
    }
}

static void TYPED(winners)(const ro_window_job *job, const ro_span *span) {
    int64_t channels = job->channels, *winners = (int64_t *)job->to + span->output * channels;

    for (int64_t n = 0; n < span->count; n++, winners += channels) {
        for (int64_t c = 0; c < channels; c += BLOCK) {
            int64_t shift = n * span->stride * channels + c;
            TYPED(find_winners)(job, span, winners + c, shift, ro_min(BLOCK, channels - c));
        }
    }
}

static void TYPED(scatter)(const ro_window_job *job, const ro_span *span) {
    const int64_t *winners = job->other, end = (span->output + span->count) * job->channels;
    const T *y = job->from;
    T *x = job->to;

    for (int64_t i = span->output * job->channels; i < end; i++)
        x[winners[i]] += y[i];
}

static void TYPED(gather)(const ro_window_job *job, const ro_span *span) {
    const int64_t *winners = job->other, end = (span->output + span->count) * job->channels;
    const T *x = job->from;
    T *y = job->to;

    for (int64_t i = span->output * job->channels; i < end; i++)
        y[i] = x[winners[i]];
}

static ro_span_loop *const TYPED(loops)[RO_WINDOW_WORKS] = {
#if IS_FLOAT
    [RO_DEPTHWISE] = TYPED(depthwise),    [RO_DEPTHWISE_FILTER] = TYPED(depthwise_filter),
    [RO_WINDOW_MEAN] = TYPED(mean),       [RO_WINDOW_SHARE] = TYPED(share),
#endif
    [RO_WINDOW_MAX] = TYPED(max),         [RO_WINDOW_WINNERS] = TYPED(winners),
    [RO_WINDOW_SCATTER] = TYPED(scatter), [RO_WINDOW_GATHER] = TYPED(gather),
};

#undef LOWEST
