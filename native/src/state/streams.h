/* Random streams. A stream is only a count of draws: the generator turns a draw into numbers. */
#ifndef RO_STATE_STREAMS_H
#define RO_STATE_STREAMS_H

#include "core/table.h"
#include "kernels/random.h"

/* The seeded streams of a context. A zeroed one is empty. It does no locking. */
typedef struct ro_streams {
    ro_table by_key;
    uint64_t shared_draws; /* The count for all the seeds that came after the table was full. */
} ro_streams;

typedef struct ro_stream_key {
    int64_t seed, seed2;
    uint64_t reader; /* Readers of one stream get the same numbers, and count their own draws. */
} ro_stream_key;

/* The first draw from the stream of a pair of seeds. It needs no state. */
ro_draw ro_first_draw(int64_t seed, int64_t seed2);

/* The next draw from the stream of a pair of seeds. */
ro_status ro_streams_next(ro_streams *streams, ro_stream_key key, ro_draw *draw);

/* Frees the memory, and starts every stream again. */
void ro_streams_clear(ro_streams *streams);

/* A draw that no other call gets, in this process or in another. */
ro_draw ro_fresh_draw(void);

#endif
