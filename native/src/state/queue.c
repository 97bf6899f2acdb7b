#include "state/queue.h"

#include "core/memory.h"
#include "core/text.h"
#include "os/process.h"
#include "state/index.h"

/* What the copies of a queue share: its settings, and who is waiting. */
typedef struct shared {
    ro_object object;
    int64_t process; /* Whose threads the counts are of. The lock guards this and `wanted`. */
    int64_t wanted;  /* The greatest size that a consumer has waited for, while any has. */
    atomic_int producers, consumers;
    ro_queue_settings *settings;
} shared;

typedef struct queue {
    ro_object object;
    shared *shared;
    bool is_closed, cancels;
    uint64_t draws;

    ro_tensor **ring; /* Of `room` elements, each `width` tensors. */
    int64_t room, first, size;
} queue;

static void destroy_shared(void *object) {
    ro_free(((shared *)object)->settings);
    ro_free(object);
}

static ro_tensor **element_at(const queue *self, int64_t place) {
    return self->ring + (self->first + place) % self->room * self->shared->settings->width;
}

static void drop_first(queue *self, int64_t count) {
    for (; count > 0; count--, self->size--) {
        for (int32_t i = 0; i < self->shared->settings->width; i++)
            ro_unref(element_at(self, 0)[i]);
        self->first = (self->first + 1) % self->room;
    }
}

static void destroy_queue(void *object) {
    queue *self = object;

    drop_first(self, self->size);
    ro_unref(self->shared);
    ro_free(self->ring);
    ro_free(self);
}

static const ro_class shared_class = {.name = "the settings of a queue", .destroy = destroy_shared};
static const ro_class queue_class = {.name = "the elements of a queue", .destroy = destroy_queue};

ro_tensor *ro_queue_new(int32_t width, ro_queue_settings **settings) {
    queue *self = ro_object_new(&queue_class, sizeof *self);

    if (!self || !(self->shared = ro_object_new(&shared_class, sizeof(shared))) ||
        !(*settings = ro_calloc(1, sizeof **settings + width * sizeof(ro_component)))) {
        ro_unref(self);
        return NULL;
    }
    (*settings)->width = width;
    self->shared->settings = *settings;
    return ro_tensor_wrap(RO_VARIANT, self);
}

static const queue *queue_in(const ro_access *access) {
    return ro_tensor_unwrap(ro_read(access, 0));
}

static queue *edit_queue(ro_access *access) {
    ro_tensor *value = ro_edit(access, 0, NULL, 1);
    return value ? ro_tensor_unwrap(value) : NULL;
}

const ro_queue_settings *ro_queue_settings_of(const ro_tensor *value) {
    return ((const queue *)ro_tensor_unwrap(value))->shared->settings;
}

/* A new ring that starts with the elements of a queue, without counting them. */
static ro_tensor **new_ring(const queue *source, int64_t room) {
    const int32_t width = source->shared->settings->width;
    ro_tensor **ring = ro_calloc(room, width * sizeof(ro_tensor *));

    for (int64_t i = 0; ring && i < source->size; i++)
        memcpy(ring + i * width, element_at(source, i), width * sizeof(ro_tensor *));
    return ring;
}

static ro_tensor *copy_queue(const ro_tensor *value, int32_t threads) {
    const queue *source = ro_tensor_unwrap(value);
    ro_tensor **ring = new_ring(source, source->size);
    queue *copy = ring ? ro_alloc(sizeof *copy) : NULL;

    (void)threads;
    if (!copy) {
        ro_free(ring);
        return NULL;
    }

    *copy = (queue){.shared = ro_ref(source->shared),
                    .is_closed = source->is_closed,
                    .cancels = source->cancels,
                    .draws = source->draws,
                    .ring = ring,
                    .room = source->size,
                    .size = source->size};
    ro_object_init(&copy->object, &queue_class);
    for (int64_t i = 0; i < copy->size * copy->shared->settings->width; i++)
        ro_ref(ring[i]);
    return ro_tensor_wrap(RO_VARIANT, copy);
}

/* As in TensorFlow, a checkpoint holds nothing of it. */
const ro_resource_kind ro_queue_kind = {
    .type = RO_RESOURCE_CLASS("a queue"),
    .when_cleared = "has been destroyed",
    .copy = copy_queue,
};

/* ---- Waiting -------------------------------------------------------------------------------- */

/* A call's place among the waiting producers or consumers. It is zeroed until the call waits. */
typedef struct standing {
    shared *shared;
    atomic_int *count;
} standing;

/* A child of fork has none of the threads that were waiting. */
static int32_t waiting(shared *common, atomic_int *count) {
    if (atomic_load(count) > 0 && common->process != ro_process_id()) {
        atomic_store(&common->producers, 0);
        atomic_store(&common->consumers, 0);
    }
    return atomic_load(count);
}

/* Ends the access. The first time, that wakes the other side, for which this wait is news. */
static ro_status wait_among(ro_access *access, atomic_int *count, standing *own, ro_wait *wait) {
    if (own->shared)
        return ro_end_and_wait(access, wait);

    shared *common = queue_in(access)->shared;
    waiting(common, &common->producers);
    waiting(common, &common->consumers);
    common->process = ro_process_id();

    atomic_fetch_add(count, 1);
    *own = (standing){ro_ref(common), count};
    return ro_end(access, RO_OK);
}

static void stop_waiting(standing *own) {
    if (own->shared)
        atomic_fetch_sub(own->count, 1);
    ro_unref(own->shared);
    *own = (standing){0};
}

static ro_status check_dtype(const ro_queue_settings *settings, int32_t width, int32_t i,
                             ro_dtype dtype) {
    if (width != settings->width)
        return ro_invalid("the queue's elements have %d components, not %d", settings->width,
                          width);
    if (dtype != settings->components[i].dtype)
        return ro_invalid("component %d of the queue is %s, not %s", i,
                          ro_dtype_name(settings->components[i].dtype), ro_dtype_name(dtype));
    return RO_OK;
}

/* ---- Enqueuing ------------------------------------------------------------------------------ */

typedef struct batch {
    ro_tensor *const *given;
    int32_t width;
    bool is_batch;
    int64_t count;
    ro_tensor **elements; /* NULL where the queue has taken them over. */
} batch;

static ro_shape element_shape(const batch *items, int32_t i) {
    ro_shape shape = items->given[i]->shape;
    return ro_subshape(shape, items->is_batch, shape.rank);
}

/* This is done before the queue is locked. A lent buffer is copied, as a variable would. */
static ro_status split(batch *items) {
    items->count = 1;
    for (int32_t i = 0; items->is_batch && i < items->width; i++) {
        ro_shape shape = items->given[i]->shape;

        if (shape.rank == 0 || (i > 0 && shape.dims[0] != items->count))
            return ro_invalid("the components must have one first dimension, but the shape of "
                              "component %d is %s",
                              i, ro_shape_text(shape));
        items->count = shape.dims[0];
    }

    if (items->count > INT32_MAX)
        return ro_fail(RO_RESOURCE_EXHAUSTED, "a queue cannot hold %" PRId64 " elements",
                       items->count);
    if (!(items->elements = ro_calloc(items->count, items->width * sizeof(ro_tensor *))))
        return ro_failure();

    for (int64_t place = 0; place < items->count * items->width; place++) {
        int32_t i = (int32_t)(place % items->width);
        const ro_tensor *given = items->given[i];
        bool can_share = !items->is_batch && !ro_tensor_is_lent(given);

        ro_tensor *element = items->elements[place] =
            can_share ? ro_ref(given) : ro_tensor_alloc(given->dtype, element_shape(items, i));
        if (!element)
            return ro_failure();
        if (!can_share)
            ro_copy_elements(element, 0, given, place / items->width * element->size,
                             element->size);
    }
    return RO_OK;
}

static ro_status check_batch(const queue *self, const batch *items, bool has_waited) {
    const ro_queue_settings *settings = self->shared->settings;

    for (int32_t i = 0; i < items->width; i++) {
        RO_TRY(check_dtype(settings, items->width, i, items->given[i]->dtype));

        ro_shape shape = ro_shape_of(&settings->components[i].shape);
        if (!ro_shape_compatible(shape, element_shape(items, i)))
            return ro_invalid("component %d of an element must have the shape %s, but it has %s", i,
                              ro_shape_text(shape), ro_shape_text(element_shape(items, i)));
    }

    if (self->is_closed && (self->cancels || !has_waited))
        return ro_fail(RO_CANCELLED, "the queue is closed");
    return RO_OK;
}

static bool has_room(const queue *self, int64_t count) {
    shared *common = self->shared;

    return count == 0 || count <= common->settings->capacity - self->size ||
           (waiting(common, &common->consumers) > 0 && self->size < common->wanted);
}

static ro_status append(ro_access *access, batch *items) {
    queue *self = edit_queue(access);
    if (!self)
        return ro_failure();

    if (self->size + items->count > self->room) {
        int64_t room = ro_max(self->size + items->count, 2 * self->room);
        ro_tensor **ring = new_ring(self, room);
        if (!ring)
            return ro_failure();

        ro_free(self->ring);
        self->ring = ring;
        self->room = room;
        self->first = 0;
    }

    for (int64_t i = 0; i < items->count; i++)
        memcpy(element_at(self, self->size++), items->elements + i * items->width,
               items->width * sizeof(ro_tensor *));
    items->count = 0;
    return RO_OK;
}

static ro_status enqueue(ro_tensor *handle, batch *items, standing *own, ro_wait *wait) {
    for (;;) {
        ro_access access;
        RO_TRY(ro_begin(&access, &handle, 1, &ro_queue_kind, RO_WRITES, wait));

        const queue *self = queue_in(&access);
        ro_status status = check_batch(self, items, own->shared);
        if (status != RO_OK || has_room(self, items->count)) {
            stop_waiting(own);
            return ro_end(&access, status ? status : append(&access, items));
        }
        RO_TRY(wait_among(&access, &self->shared->producers, own, wait));
    }
}

ro_status ro_enqueue(ro_tensor *handle, ro_tensor *const *tensors, int32_t width, bool is_batch,
                     ro_wait *wait) {
    batch items = {.given = tensors, .width = width, .is_batch = is_batch};
    standing own = {0};

    ro_status status = split(&items);
    if (status == RO_OK)
        status = enqueue(handle, &items, &own, wait);
    stop_waiting(&own);

    for (int64_t i = 0; items.elements && i < items.count * width; i++)
        ro_unref(items.elements[i]);
    ro_free(items.elements);
    return status;
}

/* ---- Dequeuing ------------------------------------------------------------------------------ */

/* Brings `count` elements, picked at random, to the front. */
static void shuffle_front(queue *self, int64_t count) {
    const ro_queue_settings *settings = self->shared->settings;

    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = ro_hash_integer(settings->seed + ++self->draws * 0x9e3779b97f4a7c15);
        ro_tensor **here = element_at(self, i);
        ro_tensor **there = element_at(self, i + (int64_t)(bits % (self->size - i)));

        for (int32_t k = 0; k < settings->width; k++) {
            ro_tensor *other = there[k];
            there[k] = here[k];
            here[k] = other;
        }
    }
}

static ro_status allocate_batches(const ro_queue_settings *settings, int64_t count,
                                  ro_tensor **tensors) {
    for (int32_t i = 0; i < settings->width; i++) {
        ro_dims shape = {.rank = 1, .dims = {count}};

        RO_TRY(ro_dims_extend(&shape, ro_shape_of(&settings->components[i].shape)));
        if (!(tensors[i] = ro_tensor_alloc(settings->components[i].dtype, ro_shape_of(&shape))))
            return ro_failure();
    }
    return RO_OK;
}

static ro_status take(ro_access *access, bool is_batch, int64_t count, ro_tensor **tensors) {
    queue *self = edit_queue(access);
    if (!self)
        return ro_failure();

    const ro_queue_settings *settings = self->shared->settings;
    if (is_batch)
        RO_TRY(allocate_batches(settings, count, tensors));
    if (settings->shuffles)
        shuffle_front(self, count);

    for (int64_t row = 0; row < count; row++) {
        for (int32_t i = 0; i < settings->width; i++) {
            const ro_tensor *element = element_at(self, row)[i];

            if (is_batch)
                ro_copy_elements(tensors[i], row * element->size, element, 0, element->size);
            else if (!(tensors[i] = ro_tensor_view(element, element->shape)))
                return ro_failure();
        }
    }
    drop_first(self, count);
    return RO_OK;
}

/* How many elements to take now, or -1 to wait. */
static ro_status decide(const queue *self, const ro_dequeue_request *request, int64_t *count) {
    shared *common = self->shared;
    const ro_queue_settings *settings = common->settings;

    for (int32_t i = 0; i < request->width; i++)
        RO_TRY(check_dtype(settings, request->width, i, request->dtypes[i]));
    if (request->is_batch && settings->components[0].shape.rank == RO_UNKNOWN)
        return ro_invalid("only a queue that was made with shapes can give a batch");

    bool is_over = self->is_closed && (self->cancels || waiting(common, &common->producers) == 0);
    int64_t available = self->size - (is_over ? 0 : settings->least_left);

    *count = request->count == 0 || request->count <= available ? request->count : -1;
    if (*count >= 0 || !is_over)
        return RO_OK;

    *count = self->size;
    if (request->takes_fewer && self->size > 0)
        return RO_OK;
    return ro_fail(RO_OUT_OF_RANGE,
                   "the queue is closed, and has %" PRId64 " of the %" PRId64 " elements asked for",
                   self->size, request->count);
}

static ro_status dequeue(ro_tensor *handle, const ro_dequeue_request *request, ro_tensor **tensors,
                         standing *own, ro_wait *wait) {
    for (;;) {
        ro_access access;
        int64_t count = 0;
        RO_TRY(ro_begin(&access, &handle, 1, &ro_queue_kind, RO_WRITES, wait));

        shared *common = queue_in(&access)->shared;
        ro_status status = decide(queue_in(&access), request, &count);
        if (status != RO_OK || count >= 0) {
            stop_waiting(own);
            return ro_end(&access,
                          status ? status : take(&access, request->is_batch, count, tensors));
        }

        common->wanted = ro_max(waiting(common, &common->consumers) > 0 ? common->wanted : 0,
                                request->count + common->settings->least_left);
        RO_TRY(wait_among(&access, &common->consumers, own, wait));
    }
}

ro_status ro_dequeue(ro_tensor *handle, const ro_dequeue_request *request, ro_tensor **tensors,
                     ro_wait *wait) {
    standing own = {0};
    ro_status status = dequeue(handle, request, tensors, &own, wait);

    stop_waiting(&own);
    return status;
}

/* ---- Closing and looking -------------------------------------------------------------------- */

ro_status ro_queue_close(ro_tensor *handle, bool cancels, ro_wait *wait) {
    ro_access access;
    RO_TRY(ro_begin(&access, &handle, 1, &ro_queue_kind, RO_WRITES, wait));

    if (queue_in(&access)->is_closed && !cancels)
        return ro_end(&access, ro_fail(RO_CANCELLED, "the queue is already closed"));

    queue *self = edit_queue(&access);
    if (self) {
        self->is_closed = true;
        self->cancels = cancels;
    }
    return ro_end(&access, self ? RO_OK : ro_failure());
}

ro_status ro_queue_inspect(ro_tensor *handle, int64_t *size, bool *is_closed) {
    ro_access access;
    RO_TRY(ro_begin(&access, &handle, 1, &ro_queue_kind, RO_READS, NULL));

    *size = queue_in(&access)->size;
    *is_closed = queue_in(&access)->is_closed;
    return ro_end(&access, RO_OK);
}
