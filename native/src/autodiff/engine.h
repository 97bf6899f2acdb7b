/* Reverse-mode differentiation. Tapes and graphs differ only in where the records come from. */
#ifndef RO_AUTODIFF_ENGINE_H
#define RO_AUTODIFF_ENGINE_H

#include "graph/graph.h"
#include "ops/gradient.h"

/* A rule that the host gave. */
typedef struct ro_host_rule {
    ro_object object;
    ro_gradient_fn function;
    void *user;
    void (*release)(void *user);
} ro_host_rule;

/* It calls `release` even if it fails. */
ro_host_rule *ro_host_rule_new(ro_gradient_fn function, void *user, void (*release)(void *user));
void ro_host_rule_apply(const ro_host_rule *rule, const ro_call *call, ro_backward *g);

/* One step of the forward computation. It borrows everything. */
typedef struct ro_record {
    const ro_call *call; /* With every attr set; or NULL, if there is a `rule`. */
    const ro_host_rule *rule;
    ro_node *node; /* NULL in eager mode, and for a capture. */
    ro_tensor *const *inputs, *const *outputs;
    int32_t num_inputs, num_outputs;
} ro_record;

typedef struct ro_query {
    ro_tensor *const *targets;
    const ro_gradient *seeds;  /* One that has no values is ones, unless it `is_zero`. */
    ro_tensor *const *sources; /* A NULL one gets no gradient. */
    ro_tensor *const *stops;
    int32_t num_targets, num_sources, num_stops;
} ro_query;

/* Whether a gradient can flow out of a step through this output. */
static inline bool ro_carries_gradient(const ro_tensor *output) {
    return ro_dtype_in(output->dtype, RO_DIFFERENTIABLE) &&
           (output->dtype != RO_RESOURCE || ro_as_symbol(output));
}

/* Where the pointer that identifies a tensor is stored. All of a variable's handles are one. */
static inline const void *ro_identity_at(ro_tensor *const *place) {
    const ro_tensor *tensor = *place;
    bool is_handle = tensor->dtype == RO_RESOURCE && !ro_as_symbol(tensor) && tensor->size == 1;
    return is_handle ? tensor->data : (const void *)place;
}

/* Gives a gradient for each source, which the builder holds. A failure is the builder's status. */
void ro_backpropagate(ro_builder *builder, const ro_record *records, int32_t num_records,
                      const ro_query *query, ro_gradient *results);

/* The sum of two gradients, which is sparse if both are. */
ro_gradient ro_gradient_add(ro_backward *g, ro_gradient a, ro_gradient b);

/* The rule of an op that has only a `lower`. */
void ro_lowered_gradient(ro_backward *g);

/* ---- Builders ------------------------------------------------------------------------------- */

ro_builder ro_eager_builder(ro_context *context);
ro_builder ro_graph_builder(ro_graph *graph, const char *prefix);

/* ---- Records -------------------------------------------------------------------------------- */

/* A growing array. A zeroed one is empty. */
typedef struct ro_records {
    ro_record *items;
    int32_t count, capacity;
} ro_records;

void ro_records_push(ro_backward *g, ro_records *records, ro_record record);

/* Frees the array, and gives its records from the last to the first. The builder holds them. */
ro_record *ro_records_reversed(ro_backward *g, ro_records *records, int32_t *count);

/*
 * The nodes that the targets depend on, in order, which the builder holds. They reach into the
 * graphs around an unfinished function: a capture is an Identity that has no node.
 */
ro_record *ro_records_behind(ro_backward *g, const ro_query *query, int32_t *count);

/* ---- Public calls --------------------------------------------------------------------------- */

/* Checks the arrays of a public call, and makes its query. `forward` is NULL in eager mode. */
void ro_query_init(ro_builder *builder, ro_query *query, ro_graph *forward,
                   ro_tensor *const *targets, ro_tensor *const *seeds, int32_t num_targets,
                   ro_tensor *const *sources, int32_t num_sources);

/* Answers the query of a public call, and finishes the builder. */
ro_status ro_query_answer(ro_builder *builder, const ro_record *records, int32_t num_records,
                          const ro_query *query, ro_tensor **gradients, ro_tensor **indices);

/* In a graph, adds nodes that check the shapes of variables. It gives the last one, or NULL. */
ro_node *ro_guard_shapes(ro_backward *g, const ro_query *query);

/* Makes those run whenever a gradient is computed. Either may be NULL. */
void ro_await_guards(ro_backward *g, const ro_tensor *gradient, ro_node *guard);

/* ---- Ops that run functions ----------------------------------------------------------------- */

/* The rule of a call, a branch or a loop in a graph. It takes sparse gradients. */
void ro_control_gradient(ro_backward *g);

/* Runs such an op eagerly, step by step, so that tapes see each. */
ro_status ro_replay(ro_run *run);

#endif
