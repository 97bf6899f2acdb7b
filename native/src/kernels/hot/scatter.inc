RO_INLINE T TYPED(updated)(ro_update update, T old, T value) {
    return update == RO_UPDATE_ADD ? old + value : update == RO_UPDATE_SUB ? old - value : value;
}

RO_INLINE void TYPED(scatter)(ro_update update, const ro_scatter_batch *batch) {
    const int64_t count = batch->count, width = batch->width;

    if (width == 1) {
        for (int64_t i = 0; i < count; i++) {
            T *to = (T *)batch->to[i];
            *to = TYPED(updated)(update, *to, *(const T *)batch->from[i]);
        }
        return;
    }

    for (int64_t i = 0; i < count; i++) {
        T *to = (T *)batch->to[i];
        const T *from = (const T *)batch->from[i];

        ro_prefetch_ahead(batch, i, width * (int64_t)sizeof(T));
        RO_INDEPENDENT
        for (int64_t j = 0; j < width; j++)
            to[j] = TYPED(updated)(update, to[j], from[j]);
    }
}

static void TYPED(scatter_assign)(const ro_scatter_batch *batch) {
    TYPED(scatter)(RO_UPDATE_ASSIGN, batch);
}

static void TYPED(scatter_add)(const ro_scatter_batch *batch) {
    TYPED(scatter)(RO_UPDATE_ADD, batch);
}

static void TYPED(scatter_sub)(const ro_scatter_batch *batch) {
    TYPED(scatter)(RO_UPDATE_SUB, batch);
}
