/* Things to visit, from the highest rank down: a heap for walking back from the end of a graph. */
#ifndef RO_CORE_AGENDA_H
#define RO_CORE_AGENDA_H

#include "core/status.h"

/* A zeroed one is empty. Free `entries` when done. */
typedef struct ro_agenda {
    struct ro_agenda_entry *entries;
    int32_t count, capacity;
} ro_agenda;

ro_status ro_agenda_push(ro_agenda *agenda, int64_t rank, const void *item);

/* Takes out an item of the highest rank, however often it was pushed. NULL if there is none. */
void *ro_agenda_pop(ro_agenda *agenda);

#endif
