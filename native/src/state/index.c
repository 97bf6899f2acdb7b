/* Linear probing. Removing shifts the slots that follow, so it leaves nothing behind. */
#include "state/index.h"

#include <string.h>

static int64_t bits_for(int64_t rows) {
    ro_index index = {.bits = 3};

    while (ro_index_capacity(&index) < rows)
        index.bits++;
    return index.bits;
}

static uint64_t mask_of(const ro_index *index) {
    return (UINT64_C(1) << index->bits) - 1;
}

uint64_t ro_index_bytes(int64_t rows) {
    return sizeof(ro_index) + ((uint64_t)sizeof(ro_index_slot) << bits_for(rows));
}

int64_t ro_index_room(int64_t rows) {
    return ro_index_capacity(&(ro_index){.bits = bits_for(rows)});
}

bool ro_index_holds(const ro_index *index, int64_t rows, int64_t count) {
    if (index->bits != bits_for(rows))
        return false;

    for (uint64_t i = 0; i <= mask_of(index); i++)
        count -= index->slots[i].row_plus_one != 0;
    return count == 0;
}

ro_index *ro_index_init(void *block, int64_t rows, const ro_index *old) {
    ro_index *index = memset(block, 0, ro_index_bytes(rows));

    index->bits = bits_for(rows);
    for (uint64_t i = 0; old && i <= mask_of(old); i++) {
        if (old->slots[i].row_plus_one)
            ro_index_add(index, old->slots[i].hash, old->slots[i].row_plus_one - 1);
    }
    return index;
}

/* The slot that holds a row. For RO_NOT_INDEXED, it is the first free one. */
static uint64_t place_of(const ro_index *index, uint64_t hash, int64_t row) {
    uint64_t place = ro_index_start(index, hash);

    while (index->slots[place].row_plus_one != row + 1)
        place = (place + 1) & mask_of(index);
    return place;
}

int64_t ro_index_run(const ro_index *index, uint64_t hash) {
    uint64_t first_free = place_of(index, hash, RO_NOT_INDEXED);
    return (int64_t)((first_free - ro_index_start(index, hash)) & mask_of(index)) + 1;
}

void ro_index_add(ro_index *index, uint64_t hash, int64_t row) {
    index->slots[place_of(index, hash, RO_NOT_INDEXED)] = (ro_index_slot){hash, row + 1};
}

void ro_index_renumber(ro_index *index, uint64_t hash, int64_t row, int64_t new_row) {
    index->slots[place_of(index, hash, row)].row_plus_one = new_row + 1;
}

void ro_index_remove(ro_index *index, uint64_t hash, int64_t row) {
    const uint64_t mask = mask_of(index);
    uint64_t gap = place_of(index, hash, row);

    for (uint64_t i = (gap + 1) & mask; index->slots[i].row_plus_one; i = (i + 1) & mask) {
        uint64_t from_its_start = (i - ro_index_start(index, index->slots[i].hash)) & mask;

        if (from_its_start >= ((i - gap) & mask)) {
            index->slots[gap] = index->slots[i];
            gap = i;
        }
    }
    index->slots[gap] = (ro_index_slot){0};
}
