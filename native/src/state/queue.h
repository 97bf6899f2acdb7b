/*
 * Queues of elements, each a tuple of tensors. A batch goes in or comes out whole, so a wait that
 * fails has changed nothing. For that, a queue runs over its capacity when a consumer is waiting
 * for more than it holds.
 */
#ifndef RO_STATE_QUEUE_H
#define RO_STATE_QUEUE_H

#include "state/access.h"

extern const ro_resource_kind ro_queue_kind;

typedef struct ro_component {
    ro_dtype dtype;
    ro_dims shape; /* Known; or of unknown rank, if any will do. */
} ro_component;

/* It never changes, so the copies of a queue share it. */
typedef struct ro_queue_settings {
    int64_t capacity; /* INT64_MAX for none. */
    bool shuffles;
    int64_t least_left; /* What an open queue keeps back, to mix with what comes. */
    uint64_t seed;
    int32_t width;
    ro_component components[];
} ro_queue_settings;

/* The value of a new queue. The caller then fills in `*settings`, which has `width` components. */
ro_tensor *ro_queue_new(int32_t width, ro_queue_settings **settings);

const ro_queue_settings *ro_queue_settings_of(const ro_tensor *queue);

/* The tensors are the `width` components of one element; or, for a batch, of one in each row. */
ro_status ro_enqueue(ro_tensor *handle, ro_tensor *const *tensors, int32_t width, bool is_batch,
                     ro_wait *wait);

typedef struct ro_dequeue_request {
    bool is_batch;
    bool takes_fewer; /* From a closed queue. */
    int64_t count;
    int32_t width;
    const ro_dtype *dtypes;
} ro_dequeue_request;

/* Gives `width` new tensors, which the caller drops even after a failure. */
ro_status ro_dequeue(ro_tensor *handle, const ro_dequeue_request *request, ro_tensor **tensors,
                     ro_wait *wait);

/* Producers that are waiting go on waiting, unless it `cancels` them. */
ro_status ro_queue_close(ro_tensor *handle, bool cancels, ro_wait *wait);

ro_status ro_queue_inspect(ro_tensor *handle, int64_t *size, bool *is_closed);

#endif
