/* A context is the resource manager: it finds resources by kind, container and shared name. */
#ifndef RO_STATE_CONTEXT_H
#define RO_STATE_CONTEXT_H

#include "core/lock.h"
#include "core/object.h"
#include "core/table.h"
#include "state/streams.h"

struct ro_context {
    ro_object object;
    atomic_int threads;
    atomic_bool is_closed;

    ro_mutex mutex; /* Guards what follows. */
    ro_table resources;
    int64_t sweep_at; /* The count at which to look for resources that nothing can reach. */
    ro_streams streams;
};

extern const ro_class ro_context_class;

static inline int32_t ro_threads_of(const ro_context *context) {
    return atomic_load_explicit(&((ro_context *)context)->threads, memory_order_relaxed);
}

/* Clears each of its resources that no transaction holds, and ends the waits of its ops. */
void ro_context_close(ro_context *context);

static inline bool ro_context_is_closed(const ro_context *context) {
    return atomic_load(&((ro_context *)context)->is_closed);
}

/* A vector of the handles of its resources, but for the transient ones. */
ro_tensor *ro_context_handles(ro_context *context);

/* Gives a new context a resource of each of those names, with the values of one moment. */
ro_status ro_context_copy(ro_context *from, ro_context *to);

/* A stand-in for running an op whose kernel never looks into its context. */
ro_context *ro_stateless_context(void);

/*
 * The next draw from the random stream of two seeds, or a fresh one if both are 0. Each `reader`,
 * which is a name or NULL, goes through a stream at its own pace.
 */
ro_status ro_context_draw(ro_context *context, int64_t seed, int64_t seed2, const char *reader,
                          ro_draw *draw);

/* Whether any context exists. If one does at exit, a thread may still be running ops. */
bool ro_contexts_alive(void);

#endif
