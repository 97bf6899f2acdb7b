#include "core/agenda.h"

#include "core/memory.h"

typedef struct ro_agenda_entry {
    int64_t rank;
    const void *item;
} entry;

/* Among equal ranks the address decides, so that the copies of an item come out together. */
static bool is_above(entry a, entry b) {
    return a.rank != b.rank ? a.rank > b.rank : (uintptr_t)a.item > (uintptr_t)b.item;
}

ro_status ro_agenda_push(ro_agenda *agenda, int64_t rank, const void *item) {
    RO_TRY(ro_reserve(&agenda->entries, &agenda->capacity, agenda->count + 1LL, sizeof(entry)));

    entry *heap = agenda->entries, added = {rank, item};
    int32_t place = agenda->count++;
    for (; place > 0 && is_above(added, heap[(place - 1) / 2]); place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = added;
    return RO_OK;
}

static void remove_top(ro_agenda *agenda) {
    entry *heap = agenda->entries, last = heap[--agenda->count];
    int64_t place = 0;

    for (int64_t child = 1; child < agenda->count; child = 2 * place + 1) {
        child += child + 1 < agenda->count && is_above(heap[child + 1], heap[child]);
        if (!is_above(heap[child], last))
            break;
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = last;
}

void *ro_agenda_pop(ro_agenda *agenda) {
    const void *item = agenda->count > 0 ? agenda->entries[0].item : NULL;

    while (agenda->count > 0 && agenda->entries[0].item == item)
        remove_top(agenda);
    return (void *)item;
}
