/*
 * Mutexes that a run holds across many steps. One is a variable whose value, while it has one,
 * names the holder. So contexts find it by name, no real lock stays held, and a child of fork can
 * see that the holder is in another process. Holding is a value, which lets go when a failed run
 * drops it.
 */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "core/memory.h"
#include "run/executor.h"
#include "state/context.h"

enum { PROCESS, THREAD, HOLDER_SIZE };

typedef struct hold {
    ro_object object;
    ro_variable *mutex;
    ro_tensor *holder;
} hold;

static void release(const hold *self) {
    ro_lock(&self->mutex->mutex);
    if (self->holder && self->mutex->value == self->holder) {
        self->mutex->value = NULL;
        ro_unref(self->holder);
    }
    ro_unlock(&self->mutex->mutex);
}

static void destroy_hold(void *object) {
    hold *self = object;

    release(self);
    ro_unref(self->mutex);
    ro_unref(self->holder);
    ro_free(self);
}

static const ro_class hold_class = {.name = "the lock of a mutex", .destroy = destroy_hold};

static ro_status mutex_handle(ro_run *run) {
    char container[256];

    /* The prefix keeps a mutex apart from a variable of the same name. */
    int bytes = snprintf(container, sizeof container, "mutex:%s", ro_attr_string(run, "container"));
    if (bytes >= (int)sizeof container)
        return ro_invalid("container is too long");

    const char *name = ro_attr_string(run, "shared_name");
    return ro_output_take(run, 0, ro_context_variable(run->context, RO_INT64, container, name));
}

static ro_status try_lock(hold *self, bool *is_held) {
    const int64_t *ours = self->holder->data;
    ro_tensor *stale = NULL;
    ro_status status = RO_OK;

    ro_lock(&self->mutex->mutex);
    ro_tensor *value = self->mutex->value;

    if (value && value->size != HOLDER_SIZE) {
        status = ro_invalid("mutex must be the handle of a mutex");
    } else if (!value || ro_int_at(value, PROCESS) != ours[PROCESS]) {
        stale = value;
        self->mutex->value = ro_ref(self->holder);
        *is_held = true;
    } else if (ro_int_at(value, THREAD) == ours[THREAD]) {
        status =
            ro_fail(RO_FAILED_PRECONDITION,
                    "this thread is already in the critical section, so it would wait for ever");
    }
    ro_unlock(&self->mutex->mutex);

    ro_unref(stale);
    return status;
}

/* It waits in short naps, between which Ctrl-C or closing the session can end the run. */
static ro_status wait_for(hold *self, ro_job *job) {
    enum { FIRST_NAP_NANOSECONDS = 1000, LONGEST_NAP_NANOSECONDS = 1000000 };
    bool is_held = false;

    for (int64_t nap = FIRST_NAP_NANOSECONDS;; nap = ro_min(2 * nap, LONGEST_NAP_NANOSECONDS)) {
        RO_TRY(try_lock(self, &is_held));
        if (is_held)
            return RO_OK;

        nanosleep(&(struct timespec){.tv_nsec = nap}, NULL);
        RO_TRY(ro_job_poll(job));
    }
}

static ro_status lock(ro_run *run) {
    static _Thread_local char this_thread;
    ro_variable *mutex;

    RO_TRY(ro_variable_from(run->in[0], &mutex));
    if (mutex->dtype != RO_INT64)
        return ro_invalid("mutex must be the handle of a mutex");

    hold *self = ro_object_new(&hold_class, sizeof *self);
    if (!self)
        return ro_failure();

    self->mutex = ro_ref(mutex);
    RO_TRY(ro_output_take(run, 0, ro_tensor_wrap(RO_VARIANT, self)));
    if (!(self->holder = ro_tensor_alloc(RO_INT64, RO_VECTOR(HOLDER_SIZE))))
        return ro_failure();

    int64_t *holder = self->holder->data;
    holder[PROCESS] = getpid();
    holder[THREAD] = (intptr_t)&this_thread;
    return wait_for(self, run->job ? run->job : &(ro_job){0});
}

static ro_status consume(ro_run *run) {
    const hold *self = ro_tensor_unwrap(run->in[0]);
    RO_TRY(ro_expect(self, &hold_class, "mutex_lock"));

    release(self);
    return RO_OK;
}

const ro_op_spec ro_mutex_ops[] = {
    {
        .name = "MutexV2",
        .summary = "Gives the handle of a mutex. With no shared_name, it is a new one.",
        .outputs = "resource: resource",
        .attrs = "container: string = ''; shared_name: string = ''",
        .flags = RO_OP_FINDS_RESOURCE | RO_OP_KERNEL_SHAPES,
        .shape = ro_scalar_rule,
        .kernel = mutex_handle,
    },
    {
        .name = "MutexLock",
        .summary = "Waits for a mutex, and holds it until the result is consumed or dropped.",
        .inputs = "mutex: resource",
        .outputs = "mutex_lock: variant",
        .flags = RO_OP_KERNEL_SHAPES | RO_OP_WRITES,
        .shape = ro_scalar_rule,
        .kernel = lock,
    },
    {
        .name = "ConsumeMutexLock",
        .summary = "Releases a mutex.",
        .inputs = "mutex_lock: variant",
        .flags = RO_OP_STATEFUL,
        .kernel = consume,
    },
    {0},
};
