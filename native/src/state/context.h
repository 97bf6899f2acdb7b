/* A context is the resource manager: it finds variables by container and shared name. */
#ifndef RO_STATE_CONTEXT_H
#define RO_STATE_CONTEXT_H

#include "core/table.h"
#include "state/streams.h"
#include "state/variable.h"

struct ro_context {
    ro_object object;
    atomic_int threads;

    ro_mutex mutex; /* Guards what follows. */
    ro_table variables;
    int64_t sweep_at; /* The count at which to look for variables that nothing can reach. */
    ro_streams streams;
};

extern const ro_class ro_context_class;

static inline int32_t ro_threads_of(const ro_context *context) {
    return atomic_load_explicit(&((ro_context *)context)->threads, memory_order_relaxed);
}

/* A handle to the variable of this name, made if need be. An empty name gives a new variable. */
ro_tensor *ro_context_variable(ro_context *context, ro_dtype dtype, const char *container,
                               const char *shared_name);

/* Leaves each of its variables uninitialized. */
void ro_context_clear(ro_context *context);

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
