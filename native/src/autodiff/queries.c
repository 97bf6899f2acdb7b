/* Asking for gradients through the public API. */
#include "autodiff/engine.h"

/* A tensor as the forward computation knows it. */
static ro_tensor *as_seen_in(ro_backward *g, ro_graph *forward, ro_tensor *tensor,
                             const char *name) {
    if (!forward)
        return ro_emit_check(g, ro_expect_tensor(tensor, name)) ? tensor : NULL;

    ro_tensor *own = g->builder->status == RO_OK ? ro_graph_capture(forward, tensor) : NULL;
    ro_emit_check(g, own ? RO_OK : ro_failure());
    return own;
}

static ro_tensor **all_as_seen_in(ro_backward *g, ro_graph *forward, ro_tensor *const *tensors,
                                  int32_t count, const char *name) {
    ro_emit_check(g, ro_expect_array(tensors, count, name));

    ro_tensor **own = ro_emit_scratch(g, count, sizeof(ro_tensor *));
    for (int32_t i = 0; own && tensors && i < count; i++)
        own[i] = as_seen_in(g, forward, tensors[i], name);
    return own;
}

static ro_status check_seed(const ro_tensor *seed, const ro_tensor *target) {
    bool fits = target->dtype == RO_RESOURCE || ro_shape_compatible(seed->shape, target->shape);

    if (fits && seed->dtype == ro_gradient_dtype(target))
        return RO_OK;
    return ro_invalid("a target is %s of shape %s, but its gradient is %s of shape %s",
                      ro_dtype_name(target->dtype), ro_shape_text(target->shape),
                      ro_dtype_name(seed->dtype), ro_shape_text(seed->shape));
}

void ro_query_init(ro_builder *builder, ro_query *query, ro_graph *forward,
                   ro_tensor *const *targets, ro_tensor *const *seeds, int32_t num_targets,
                   ro_tensor *const *sources, int32_t num_sources) {
    ro_backward g = {.builder = builder};

    *query = (ro_query){.num_targets = num_targets, .num_sources = num_sources};
    query->targets = all_as_seen_in(&g, forward, targets, num_targets, "targets");
    query->sources = all_as_seen_in(&g, forward, sources, num_sources, "sources");

    ro_gradient *own_seeds = ro_emit_scratch(&g, num_targets, sizeof *own_seeds);
    for (int32_t i = 0; seeds && i < num_targets && builder->status == RO_OK; i++) {
        if (seeds[i] && (own_seeds[i].values = as_seen_in(&g, builder->graph, seeds[i], "seeds")))
            ro_emit_check(&g, check_seed(own_seeds[i].values, query->targets[i]));
    }
    query->seeds = own_seeds;
}

/* A rule may pass on a tensor of a graph around the one that gets the gradient. */
static ro_tensor *as_result(ro_backward *g, ro_tensor *tensor) {
    if (tensor && g->builder->graph)
        return as_seen_in(g, g->builder->graph, tensor, "a gradient");
    return tensor;
}

/* In a graph it tells where the pass began, so that one program always builds the same nodes. */
static int64_t new_pass(const ro_graph *graph) {
    static _Atomic int64_t eager_passes;
    int64_t pass = graph ? 0 : atomic_fetch_sub(&eager_passes, 1);

    for (; graph; graph = graph->outer)
        pass = pass * 1000003 + ro_graph_num_nodes(graph);
    return pass;
}

ro_status ro_query_answer(ro_builder *builder, const ro_record *records, int32_t num_records,
                          const ro_query *query, ro_tensor **gradients, ro_tensor **indices) {
    ro_backward g = {.builder = builder};

    ro_emit_check(&g, ro_expect_array(gradients, query->num_sources, "gradients"));
    ro_gradient *results = ro_emit_scratch(&g, query->num_sources, sizeof *results);
    if (!results)
        return ro_builder_finish(builder);

    builder->pass = new_pass(builder->graph);
    ro_node *guard = ro_guard_shapes(&g, query);
    ro_backpropagate(builder, records, num_records, query, results);
    for (int32_t i = 0; i < query->num_sources && builder->status == RO_OK; i++) {
        if (results[i].is_zero && ro_dtype_in(ro_gradient_dtype(query->sources[i]), RO_FLOATS))
            results[i].values = ro_emit_zeros(&g, query->sources[i]);
        if (!indices)
            results[i] = (ro_gradient){.values = ro_emit_dense(&g, results[i])};
        results[i].values = as_result(&g, results[i].values);
        results[i].indices = as_result(&g, results[i].indices);
        ro_await_guards(&g, results[i].values, guard);
    }

    for (int32_t i = 0; i < query->num_sources && builder->status == RO_OK; i++) {
        gradients[i] = ro_ref(results[i].values);
        if (indices)
            indices[i] = ro_ref(results[i].indices);
    }
    return ro_builder_finish(builder);
}

/* The tensors that these capture, where the paths through every body around them meet. */
static ro_tensor **originals(ro_backward *g, ro_tensor *const *tensors, int32_t count) {
    ro_tensor **found = ro_emit_scratch(g, count, sizeof(ro_tensor *));

    for (int32_t i = 0; found && i < count; i++) {
        found[i] = tensors[i];
        while (ro_as_symbol(found[i]) && ro_edge_of(found[i])->node->captured)
            found[i] = ro_edge_of(found[i])->node->captured;
    }
    return found;
}

ro_status ro_graph_gradients(ro_graph *graph, const char *prefix, ro_tensor *const *targets,
                             ro_tensor *const *seeds, int32_t num_targets,
                             ro_tensor *const *sources, int32_t num_sources,
                             ro_tensor *const *stops, int32_t num_stops, ro_tensor **gradients,
                             ro_tensor **indices) {
    RO_TRY(ro_expect(graph, &ro_graph_class, "graph"));

    ro_builder builder = ro_graph_builder(graph, prefix);
    ro_backward g = {.builder = &builder};
    ro_query query;

    ro_query_init(&builder, &query, graph, targets, seeds, num_targets, sources, num_sources);
    query.sources = originals(&g, query.sources, num_sources);
    query.stops = originals(&g, all_as_seen_in(&g, graph, stops, num_stops, "stops"), num_stops);
    query.num_stops = num_stops;

    int32_t count;
    const ro_record *records = ro_records_behind(&g, &query, &count);
    return ro_query_answer(&builder, records, count, &query, gradients, indices);
}
