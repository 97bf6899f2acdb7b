/* Elements `begin` up to `end` of start + i * step, with each operation rounded to the dtype. */
static void TYPED(count)(void *argument, int64_t begin, int64_t end) {
    const sequence *job = argument;
    W start = LOAD(*(const T *)job->start), step = LOAD(*(const T *)job->step);
    T *elements = job->elements;

    /* Vector instructions convert only 32-bit counters to floats. */
    if (end <= INT32_MAX) {
        for (int32_t i = (int32_t)begin; i < (int32_t)end; i++)
            elements[i] = STORE(start + LOAD(STORE((W)i * step)));
    } else {
        for (int64_t i = begin; i < end; i++)
            elements[i] = STORE(start + LOAD(STORE((W)i * step)));
    }
}
