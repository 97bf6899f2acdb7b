#include "state/streams.h"

#include <stdatomic.h>

#include "core/memory.h"
#include "os/process.h"
#include "os/threads.h"

/* A program that makes up a seed for each call must not grow without bound. */
enum { MAX_STREAMS = 1 << 14 };

typedef struct stream {
    ro_stream_key key;
    uint64_t draws;
} stream;

/* A one-to-one function in which each bit of `x` affects every bit of the result. */
static uint64_t scramble(uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

ro_draw ro_first_draw(int64_t seed, int64_t seed2) {
    return (ro_draw){.key = scramble(scramble((uint64_t)seed) + (uint64_t)seed2)};
}

static ro_status find_count(ro_streams *streams, ro_stream_key key, uint64_t **draws) {
    stream *found = ro_table_get(&streams->by_key, &key, sizeof key);

    if (!found && streams->by_key.count < MAX_STREAMS) {
        RO_TRY(ro_table_reserve(&streams->by_key, 1));
        if (!(found = ro_alloc(sizeof *found)))
            return ro_failure();

        *found = (stream){.key = key};
        ro_table_put(&streams->by_key, &found->key, sizeof key, found);
    }

    /* Forgetting a stream would make it repeat itself, which sharing a count never does. */
    *draws = found ? &found->draws : &streams->shared_draws;
    return RO_OK;
}

ro_status ro_streams_next(ro_streams *streams, ro_stream_key key, ro_draw *draw) {
    uint64_t *draws;
    RO_TRY(find_count(streams, key, &draws));

    *draw = ro_first_draw(key.seed, key.seed2);
    draw->number = (*draws)++;
    return RO_OK;
}

void ro_streams_clear(ro_streams *streams) {
    for (int64_t i = 0; i < streams->by_key.capacity; i++)
        ro_free(streams->by_key.entries[i].value);
    ro_table_clear(&streams->by_key);
    streams->shared_draws = 0;
}

/* ---- The process's unseeded stream ---------------------------------------------------------- */

static uint64_t process_key;
static atomic_uint_fast64_t process_draws;

static void choose_process_key(void) {
    process_key = scramble(ro_entropy());
}

static void start_process_stream(void) {
    choose_process_key();
    ro_at_fork(NULL, NULL, choose_process_key);
}

ro_draw ro_fresh_draw(void) {
    static ro_once once = RO_ONCE_INIT;

    ro_run_once(&once, start_process_stream);
    return (ro_draw){process_key, atomic_fetch_add(&process_draws, 1)};
}
