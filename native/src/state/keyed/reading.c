/* Finding keys, and reading rows. Nothing here writes to a block. */
#include "core/pool.h"
#include "kernels/arithmetic.h"
#include "kernels/random.h"
#include "state/keyed/block.h"

/* A key's slot is fetched this many keys before it is needed, and rows are found in batches. */
enum { AHEAD = 32, BATCH = 512 };

static int64_t row_of_text(const ro_keyed *table, ro_bytes key, uint64_t hash) {
    uint64_t cursor = ro_index_start(table->index, hash);
    int64_t row;

    do
        row = ro_index_next(table->index, hash, &cursor);
    while (row >= 0 && ro_bytes_compare(ro_key_text(table, row), key));
    return row;
}

/* The hashes wait in `rows`. */
static void find_texts(const ro_keyed *table, const ro_tensor *keys, int64_t begin, int64_t count,
                       int64_t *rows) {
    for (int64_t i = 0; i < count + AHEAD; i++) {
        if (i < count)
            ro_index_prefetch(table->index, rows[i] = (int64_t)ro_hash_of_key(keys, begin + i));
        if (i >= AHEAD)
            rows[i - AHEAD] =
                row_of_text(table, ro_text_at(keys, begin + i - AHEAD), rows[i - AHEAD]);
    }
}

static void find_numbers(const ro_index *restrict index, const uint64_t *restrict keys,
                         int64_t count, int64_t *restrict rows) {
    for (int64_t i = 0; i < count; i++)
        rows[i] = (int64_t)ro_hash_integer(keys[i]);
    for (int64_t i = 0; i < ro_min(count, AHEAD); i++)
        ro_index_prefetch(index, rows[i]);

    for (int64_t i = 0; i < count; i++) {
        uint64_t cursor = ro_index_start(index, rows[i]);

        if (i + AHEAD < count)
            ro_index_prefetch(index, rows[i + AHEAD]);
        rows[i] = ro_index_next(index, rows[i], &cursor);
    }
}

void ro_keyed_find(const ro_keyed *table, const ro_tensor *keys, int64_t begin, int64_t end,
                   int64_t *rows) {
    if (table->has_strings)
        find_texts(table, keys, begin, end - begin, rows);
    else
        find_numbers(table->index, (const uint64_t *)keys->data + begin, end - begin, rows);
}

void ro_keyed_initial_row(const ro_keyed *table, uint64_t hash, char *row) {
    const ro_keyed_settings *settings = table->settings;
    const int64_t size = ro_sizeof(settings->dtype);
    ro_tensor view;

    if (settings->distribution == RO_NOT_RANDOM) {
        memcpy(row, table->initial, table->row_bytes);
        return;
    }

    ro_stack_view(&view, settings->dtype, ro_shape_of(&settings->row), table->width, row);
    ro_random_floats(&view, (ro_draw){settings->seed, hash}, settings->distribution, 1);
    ro_loop_for(&ro_mul_loops, settings->dtype)((char *[]){row, row, (char *)&settings->scale},
                                                (const int64_t[]){size, size, 0}, table->width);
    ro_loop_for(&ro_add_loops, settings->dtype)((char *[]){row, row, table->initial},
                                                (const int64_t[]){size, size, size}, table->width);
}

typedef struct gather_job {
    ro_keyed table;
    const ro_tensor *keys;
    const ro_slot *slot;
    char *result;
} gather_job;

static void gather_batch(const gather_job *job, int64_t begin, int64_t count) {
    const ro_keyed *table = &job->table;
    const int64_t plane = job->slot ? ro_keyed_plane(table->head, *job->slot) : 0;
    const bool is_stored = plane > 0 || !job->slot;
    char *result = job->result + begin * table->row_bytes;
    int64_t picks[BATCH];
    ro_tensor view;

    ro_keyed_find(table, job->keys, begin, begin + count, picks);
    int64_t signs = 0;
    for (int64_t i = 0, planes = table->planes; i < count; i++) {
        picks[i] = picks[i] >= 0 && is_stored ? picks[i] * planes + plane : RO_NO_ROW;
        signs |= picks[i];
    }

    ro_stack_view(&view, table->settings->dtype, RO_ANY_SHAPE, count * table->width, result);
    ro_gather_rows(&view, table->rows, (ro_gather_layout){1, 1, 0, table->row_bytes},
                   &(ro_picks){count, picks, .wide = true}, 1);

    for (int64_t i = 0; signs < 0 && i < count; i++, result += table->row_bytes) {
        if (picks[i] != RO_NO_ROW)
            continue;
        if (job->slot)
            ro_keyed_fill(table, result, job->slot->fill);
        else
            ro_keyed_initial_row(table, ro_hash_of_key(job->keys, begin + i), result);
    }
}

static void gather_range(void *job, int64_t begin, int64_t end) {
    for (; begin < end; begin += BATCH)
        gather_batch(job, begin, ro_min(end - begin, BATCH));
}

void ro_keyed_gather(const ro_tensor *value, const ro_tensor *keys, const ro_slot *slot,
                     ro_tensor *rows, int32_t threads) {
    gather_job job = {ro_keyed_view(value), keys, slot, rows->data};

    if (rows->size > 0)
        ro_parallel_for(threads, keys->size, ro_grain(job.table.row_bytes + RO_INDEX_BYTES_A_KEY),
                        gather_range, &job);
}

void ro_keyed_contains(const ro_tensor *value, const ro_tensor *keys, ro_tensor *answers) {
    const ro_keyed table = ro_keyed_view(value);
    int64_t rows[BATCH];

    for (int64_t begin = 0; begin < keys->size; begin += BATCH) {
        int64_t count = ro_min(keys->size - begin, BATCH);

        ro_keyed_find(&table, keys, begin, begin + count, rows);
        for (int64_t i = 0; i < count; i++)
            ((bool *)answers->data)[begin + i] = rows[i] >= 0;
    }
}
