/* Who waits for what. One list of the sleeping threads serves to wake them and to find cycles. */
#include "core/interrupt.h"
#include "os/clock.h"
#include "state/context.h"
#include "state/private.h"

/* A thread that takes a resource again at once would keep the others from it for ever. */
enum { PASSED_OVER_AFTER = RO_MILLISECOND, GIVE_WAY_FOR = RO_MILLISECOND / 5 };

typedef struct waiter {
    struct waiter *next;
    const ro_resource *resource; /* NULL in a far wait. */
    ro_far_wait far;
    uint64_t thread; /* 0 if the wait ends by itself. */
    int64_t began;
    ro_condition woken;
} waiter;

static ro_mutex mutex; /* Guards the waiters. */
static waiter *waiters;

static _Atomic uint64_t last_id;
static uint64_t last_dead_id;
static _Thread_local uint64_t own_id;

RO_ON_LOAD static void start_up(void) {
    ro_mutex_init(&mutex, RO_RANK_WAITERS);
}

uint64_t ro_thread_id(void) {
    if (!ro_thread_lives(own_id))
        own_id = atomic_fetch_add(&last_id, 1) + 1;
    return own_id;
}

bool ro_thread_lives(uint64_t id) {
    return id > last_dead_id;
}

void ro_forget_threads(void) {
    last_dead_id = atomic_load(&last_id);
    waiters = NULL;
}

ro_wait ro_wait_within(const ro_context *context, double timeout) {
    return (ro_wait){.context = context, .deadline = ro_deadline_after(timeout)};
}

void ro_wait_at_most(ro_wait *wait, double timeout) {
    if (!wait->deadline)
        wait->deadline = ro_deadline_after(timeout);
}

bool ro_is_passed_over(int64_t began) {
    return ro_nanoseconds() - began > PASSED_OVER_AFTER;
}

static const waiter *waiter_of(uint64_t thread) {
    const waiter *found = thread ? waiters : NULL;

    while (found && found->thread != thread)
        found = found->next;
    return found;
}

/* Only a thread that starts to wait can close a cycle, so the others on the list form none. */
static bool closes_cycle(const waiter *self) {
    for (const waiter *link = self; link && link->resource;
         link = waiter_of(ro_owner_of(link->resource))) {
        if (ro_owner_of(link->resource) == self->thread)
            return true;
    }
    return false;
}

/* The far wait that a resource's owner is held up by, however indirectly. It may be zeroed. */
static ro_far_wait far_wait_behind(const ro_resource *resource) {
    ro_lock(&mutex);
    const waiter *link = waiter_of(ro_owner_of(resource));
    while (link && link->resource)
        link = waiter_of(ro_owner_of(link->resource));

    ro_far_wait far = link ? link->far : (ro_far_wait){0};
    ro_unlock(&mutex);
    return far;
}

static void leave_list(const waiter *self) {
    waiter **link = &waiters;

    while (*link != self)
        link = &(*link)->next;
    *link = self->next;
}

/* Unlocks the resource. It gives false if the sleep could never end, and so has not begun. */
static bool sleep_on(ro_resource *resource, waiter *self, int64_t nanoseconds) {
    resource->has_waiters = true;
    ro_lock(&mutex);
    ro_unlock(&resource->mutex);

    bool can_end = !self->thread || !closes_cycle(self);
    if (can_end) {
        self->next = waiters;
        waiters = self;

        ro_condition_init(&self->woken);
        ro_condition_wait_for(&self->woken, &mutex.mutex, nanoseconds);
        ro_condition_destroy(&self->woken);
        leave_list(self);
    }
    ro_unlock(&mutex);
    return can_end;
}

/* A sleep lasts until the next poll at most. */
static int64_t time_left(int64_t deadline, int64_t now) {
    return deadline ? ro_min(deadline - now, RO_POLL_NANOSECONDS) : RO_POLL_NANOSECONDS;
}

static ro_status plan_sleep(ro_wait *wait, const char *what, int64_t *nanoseconds) {
    int64_t now = ro_nanoseconds();

    if (!RO_HAS_THREADS && !wait->deadline && !ro_thread_deadline())
        return ro_fail(RO_ABORTED, "the wait for %s could never end, as this system has no threads",
                       what);
    if (!wait->began)
        wait->began = wait->next_poll = now;
    *nanoseconds = ro_min(time_left(wait->deadline, now), time_left(ro_thread_deadline(), now));
    return *nanoseconds > 0 ? RO_OK
                            : ro_fail(RO_DEADLINE_EXCEEDED, "the wait for %s timed out", what);
}

static ro_status check_wanted(ro_wait *wait) {
    if (wait->context && ro_context_is_closed(wait->context))
        return ro_fail(RO_CANCELLED, "the session was closed during the run");
    return ro_poll(&wait->next_poll, "wait");
}

ro_status ro_wait_step(ro_wait *wait, const char *what, int64_t *nanoseconds) {
    RO_TRY(plan_sleep(wait, what, nanoseconds));
    return check_wanted(wait);
}

ro_status ro_wait_for(ro_resource *resource, ro_wait *wait) {
    int64_t left;
    ro_status status = plan_sleep(wait, ro_resource_text(resource), &left);

    if (status) {
        ro_unlock(&resource->mutex);
        return status;
    }

    waiter self = {.resource = resource, .thread = ro_thread_id(), .began = wait->began};
    ro_show_wait(far_wait_behind(resource));
    bool can_end = sleep_on(resource, &self, left);
    ro_show_wait((ro_far_wait){0});

    if (!can_end)
        return ro_fail(RO_ABORTED,
                       "%s is held by a thread that is waiting for this one: list all that a "
                       "transaction needs when it begins, or try again",
                       ro_resource_text(resource));
    return check_wanted(wait);
}

void ro_doze(ro_resource *resource, int64_t deadline) {
    int64_t now = ro_nanoseconds();
    sleep_on(resource, &(waiter){.resource = resource, .began = now}, ro_max(deadline - now, 0));
}

void ro_sleep_far(ro_far_wait far, void (*sleep)(void *argument), void *argument) {
    waiter self = {.far = far, .thread = ro_thread_id()};

    ro_lock(&mutex);
    self.next = waiters;
    waiters = &self;
    ro_unlock(&mutex);

    sleep(argument);
    ro_lock(&mutex);
    leave_list(&self);
    ro_unlock(&mutex);
}

bool ro_wake(ro_resource *resource) {
    if (!resource->has_waiters)
        return false;

    bool is_passed_over = false;

    resource->has_waiters = false;
    ro_lock(&mutex);
    for (waiter *one = waiters; one; one = one->next) {
        if (one->resource == resource) {
            is_passed_over |= ro_is_passed_over(one->began);
            ro_condition_broadcast(&one->woken);
        }
    }
    ro_unlock(&mutex);
    return is_passed_over;
}

void ro_give_way(void) {
    ro_sleep(GIVE_WAY_FOR);
}
