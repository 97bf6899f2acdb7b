RO_INLINE T TYPED(updated)(ro_update update, T old, T value) {
    return update == RO_UPDATE_ADD ? old + value : update == RO_UPDATE_SUB ? old - value : value;
}

RO_INLINE void TYPED(update_rows)(ro_update update, const ro_scatter_batch *batch) {
    const int64_t count = batch->count, width = batch->width;

    for (int64_t i = 0; i < count; i++) {
        T *to = (T *)batch->to[i];
        const T *from = (const T *)batch->from[i];

        ro_prefetch_ahead(batch, i, width * (int64_t)sizeof(T));
        RO_INDEPENDENT
        for (int64_t j = 0; j < width; j++)
            to[j] = TYPED(updated)(update, to[j], from[j]);
    }
}

static void TYPED(assign_rows)(const ro_scatter_batch *batch) {
    TYPED(update_rows)(RO_UPDATE_ASSIGN, batch);
}

static void TYPED(add_rows)(const ro_scatter_batch *batch) {
    TYPED(update_rows)(RO_UPDATE_ADD, batch);
}

static void TYPED(sub_rows)(const ro_scatter_batch *batch) {
    TYPED(update_rows)(RO_UPDATE_SUB, batch);
}

RO_INLINE void TYPED(update_elements)(ro_update update, T *table, ro_picks picks, const T *updates,
                                      int64_t stride) {
    for (int64_t i = 0; i < picks.count; i++) {
        int64_t row = ro_picked_row(&picks, i);
        if (row != RO_NO_ROW)
            table[row] = TYPED(updated)(update, table[row], updates[i * stride]);
    }
}

static void TYPED(assign_elements)(void *table, ro_picks picks, const void *updates,
                                   int64_t stride) {
    TYPED(update_elements)(RO_UPDATE_ASSIGN, table, picks, updates, stride);
}

static void TYPED(add_elements)(void *table, ro_picks picks, const void *updates, int64_t stride) {
    TYPED(update_elements)(RO_UPDATE_ADD, table, picks, updates, stride);
}

static void TYPED(sub_elements)(void *table, ro_picks picks, const void *updates, int64_t stride) {
    TYPED(update_elements)(RO_UPDATE_SUB, table, picks, updates, stride);
}
