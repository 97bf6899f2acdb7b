/* A mutex has an owner and no value. No real lock stays held, so a child of fork finds it free. */
#include "state/mutex.h"

#include "core/memory.h"
#include "state/private.h"

const ro_resource_kind ro_mutex_kind = {.type = RO_RESOURCE_CLASS("a mutex"), .is_transient = true};

typedef struct hold {
    ro_object object;
    ro_resource *mutex;
    uint64_t thread; /* 0 unless it holds the mutex, whose lock guards this. */
} hold;

static void let_go(hold *self) {
    bool should_give_way = false;

    ro_lock(&self->mutex->mutex);
    if (self->thread && self->thread == ro_owner_of(self->mutex)) {
        atomic_store(&self->mutex->owner, 0);
        should_give_way = ro_wake(self->mutex);
    }
    self->thread = 0;
    ro_unlock(&self->mutex->mutex);

    if (should_give_way)
        ro_give_way();
}

static void destroy_hold(void *object) {
    hold *self = object;

    let_go(self);
    ro_unref(self->mutex);
    ro_free(self);
}

static const ro_class hold_class = {.name = "the lock of a mutex", .destroy = destroy_hold};

static ro_status take(hold *self, ro_wait *wait) {
    ro_resource *mutex = self->mutex;

    for (ro_lock(&mutex->mutex); ro_thread_lives(ro_owner_of(mutex)); ro_lock(&mutex->mutex)) {
        if (ro_owner_of(mutex) == ro_thread_id()) {
            ro_unlock(&mutex->mutex);
            return ro_fail(
                RO_FAILED_PRECONDITION,
                "this thread is already in the critical section, so it would wait for ever");
        }
        RO_TRY(ro_wait_for(mutex, wait));
    }

    self->thread = ro_thread_id();
    atomic_store(&mutex->owner, self->thread);
    ro_unlock(&mutex->mutex);
    return RO_OK;
}

ro_tensor *ro_mutex_hold(const ro_tensor *handle, ro_wait *wait) {
    ro_resource *mutex;
    if (ro_resource_from(handle, &ro_mutex_kind, &mutex))
        return NULL;

    hold *self = ro_object_new(&hold_class, sizeof *self);
    if (!self)
        return NULL;

    self->mutex = ro_ref(mutex);
    if (take(self, wait)) {
        ro_unref(self);
        return NULL;
    }
    return ro_tensor_wrap(RO_VARIANT, self);
}

ro_status ro_mutex_let_go(const ro_tensor *held) {
    hold *self = ro_tensor_unwrap(held);
    RO_TRY(ro_expect(self, &hold_class, "mutex_lock"));

    let_go(self);
    return RO_OK;
}
