/* Sessions: a graph, a context, and a plan for each set of feeds, fetches and targets. */
#include "core/memory.h"
#include "run/executor.h"
#include "state/context.h"

/* A session that meets more requests than this starts its cache again. */
#define MOST_CACHED 512

struct ro_session {
    ro_object object;
    ro_graph *graph;
    ro_context *context;
    atomic_bool closed;
    ro_mutex mutex; /* Guards the cache. */
    ro_table cache;
};

/* What planning gives for a request. The cache and any number of plans share it. */
typedef struct planned {
    ro_object object;
    ro_program *program;
    ro_dims *feed_shapes;
    size_t key_bytes;
    void *key[]; /* The feeds, a NULL, the fetches and the targets. */
} planned;

struct ro_plan {
    ro_object object;
    ro_session *session;
    planned *planned;
};

static void destroy_planned(void *object) {
    planned *item = object;

    ro_unref(item->program);
    ro_free(item->feed_shapes);
    ro_free(item);
}

static void destroy_plan(void *object) {
    ro_plan *plan = object;

    ro_unref(plan->planned);
    ro_unref(plan->session);
    ro_free(plan);
}

static void clear_cache(ro_table *cache) {
    for (int64_t i = 0; i < cache->capacity; i++)
        ro_unref(cache->entries[i].value);
    ro_table_clear(cache);
}

static void destroy_session(void *object) {
    ro_session *session = object;

    clear_cache(&session->cache);
    ro_mutex_destroy(&session->mutex);
    ro_unref(session->context);
    ro_unref(session->graph);
    ro_free(session);
}

static const ro_class session_class = {.name = "a session", .destroy = destroy_session};
static const ro_class planned_class = {.name = "a planned request", .destroy = destroy_planned};
static const ro_class plan_class = {.name = "a plan", .destroy = destroy_plan};

ro_session *ro_session_new(ro_graph *graph) {
    if (ro_expect(graph, &ro_graph_class, "graph"))
        return NULL;

    ro_session *session = ro_object_new(&session_class, sizeof *session);
    if (!session)
        return NULL;

    ro_mutex_init(&session->mutex, RO_RANK_SESSION);
    session->graph = ro_ref(graph);
    if (!(session->context = ro_context_new())) {
        ro_unref(session);
        return NULL;
    }
    return session;
}

ro_context *ro_session_context(const ro_session *session) {
    return ro_expect(session, &session_class, "session") ? NULL : session->context;
}

ro_graph *ro_session_graph(const ro_session *session) {
    return ro_expect(session, &session_class, "session") ? NULL : session->graph;
}

ro_status ro_session_close(ro_session *session) {
    RO_TRY(ro_expect(session, &session_class, "session"));

    atomic_store(&session->closed, true);
    ro_context_close(session->context);
    return RO_OK;
}

/* ---- Planning ------------------------------------------------------------------------------- */

static ro_status check_parts(const ro_graph *graph, const void *array, int32_t count,
                             const ro_class *type, const char *what) {
    void *const *parts = array;
    RO_TRY(ro_expect_array(array, count, "each of feeds, fetches and targets"));

    for (int32_t i = 0; i < count; i++) {
        RO_TRY(ro_expect(parts[i], type, what));

        const ro_node *node = type == &ro_node_class ? parts[i] : ro_edge_of(parts[i])->node;
        if (node->graph != graph) {
            ro_error_format(RO_INVALID_ARGUMENT, "a %s is not from the session's graph", what);
            return ro_blame(node);
        }
    }
    return RO_OK;
}

ro_status ro_check_request(const ro_request *request) {
    const ro_graph *graph = request->graph;

    RO_TRY(check_parts(graph, request->feeds, request->num_feeds, &ro_edge_class, "feed"));
    RO_TRY(check_parts(graph, request->fetches, request->num_fetches, &ro_edge_class, "fetch"));
    return check_parts(graph, request->targets, request->num_targets, &ro_node_class, "target");
}

static planned *new_planned(const ro_request *request) {
    size_t length = (size_t)request->num_feeds + 1 + request->num_fetches + request->num_targets;
    planned *item = ro_object_new(&planned_class, sizeof *item + length * sizeof(void *));
    if (!item)
        return NULL;

    void **key = item->key;
    for (int32_t i = 0; i < request->num_feeds; i++)
        *key++ = request->feeds[i];
    key++;
    for (int32_t i = 0; i < request->num_fetches; i++)
        *key++ = request->fetches[i];
    for (int32_t i = 0; i < request->num_targets; i++)
        *key++ = request->targets[i];

    item->key_bytes = length * sizeof(void *);
    return item;
}

static ro_status plan_into_cache(ro_session *session, planned *item, const ro_request *request) {
    if (!(item->feed_shapes = ro_calloc(request->num_feeds, sizeof(ro_dims))))
        return ro_failure();

    ro_lock(&session->graph->mutex);
    for (int32_t i = 0; i < request->num_feeds; i++)
        ro_dims_set(&item->feed_shapes[i], request->feeds[i]->shape);
    item->program = ro_program_new(request);
    ro_unlock(&session->graph->mutex);
    if (!item->program)
        return ro_failure();

    RO_TRY(ro_table_put(&session->cache, item->key, item->key_bytes, item));
    ro_ref(item);
    return RO_OK;
}

static planned *find_or_plan(ro_session *session, const ro_request *request) {
    planned *fresh = new_planned(request);
    if (!fresh)
        return NULL;

    ro_table evicted = {0};
    ro_lock(&session->mutex);
    planned *found = ro_ref(ro_table_get(&session->cache, fresh->key, fresh->key_bytes));
    if (!found && session->cache.count >= MOST_CACHED) {
        evicted = session->cache;
        session->cache = (ro_table){0};
    }
    if (!found && plan_into_cache(session, fresh, request) == RO_OK)
        found = ro_ref(fresh);
    ro_unlock(&session->mutex);

    clear_cache(&evicted);
    ro_unref(fresh);
    return found;
}

ro_plan *ro_session_plan(ro_session *session, ro_tensor *const *feeds, int32_t num_feeds,
                         ro_tensor *const *fetches, int32_t num_fetches, ro_node *const *targets,
                         int32_t num_targets) {
    if (ro_expect(session, &session_class, "session"))
        return NULL;

    ro_request request = {
        .graph = session->graph,
        .feeds = feeds,
        .num_feeds = num_feeds,
        .fetches = fetches,
        .num_fetches = num_fetches,
        .targets = targets,
        .num_targets = num_targets,
        .passing = RO_PASS_BORROWED,
        .context = session->context,
    };
    ro_plan *plan = ro_check_request(&request) ? NULL : ro_object_new(&plan_class, sizeof *plan);
    if (!plan)
        return NULL;

    plan->session = ro_ref(session);
    if (!(plan->planned = find_or_plan(session, &request))) {
        ro_unref(plan);
        return NULL;
    }
    return plan;
}

const ro_program *ro_plan_program(const ro_plan *plan) {
    return plan->planned->program;
}

/* ---- Running -------------------------------------------------------------------------------- */

static ro_status check_value(const ro_plan *plan, int32_t index, const ro_tensor *value) {
    const ro_tensor *feed = plan->planned->key[index];
    ro_shape shape = ro_shape_of(&plan->planned->feed_shapes[index]);

    RO_TRY(ro_expect_tensor(value, "a fed value"));
    if (value->dtype == feed->dtype && ro_shape_compatible(value->shape, shape))
        return RO_OK;

    ro_error_format(RO_INVALID_ARGUMENT,
                    "the feed must be %s of shape %s, but it is %s of shape %s",
                    ro_dtype_name(feed->dtype), ro_shape_text(shape), ro_dtype_name(value->dtype),
                    ro_shape_text(value->shape));
    return ro_blame(ro_edge_of(feed)->node);
}

/* Nothing else may see a buffer, since the host and the run both write to it. */
static ro_status check_buffers(const ro_program *program, ro_tensor *const *buffers) {
    for (int32_t i = 0; buffers && i < program->num_parameters + program->num_results; i++) {
        if (buffers[i] && !ro_tensor_mutable_data(buffers[i]))
            return ro_error_prepend("buffer %d: ", i);
    }
    return RO_OK;
}

/* NULL stands for an array of NULLs. */
static ro_tensor *item_of(ro_tensor *const *array, int32_t index) {
    return array ? array[index] : NULL;
}

ro_status ro_plan_check(const ro_plan *plan, ro_tensor *const *buffers, ro_tensor *const *values,
                        ro_tensor **outputs) {
    RO_TRY(ro_expect(plan, &plan_class, "plan"));

    const ro_program *program = plan->planned->program;
    if (atomic_load(&plan->session->closed))
        return ro_fail(RO_FAILED_PRECONDITION, "the session is closed");
    if (!outputs && program->num_results > 0)
        return ro_invalid("outputs must have a place for each fetch");
    RO_TRY(check_buffers(program, buffers));

    for (int32_t i = 0; i < program->num_parameters; i++)
        RO_TRY(check_value(plan, i, item_of(values, i) ? values[i] : item_of(buffers, i)));
    return RO_OK;
}

/* A variable or a result may keep a fed value, so the run gets a copy of a buffer. */
static ro_status pass_values(ro_frame *frame, ro_tensor *const *buffers, ro_tensor *const *values) {
    const ro_program *program = frame->program;

    for (int32_t i = 0; i < program->num_parameters; i++) {
        ro_tensor *value = item_of(values, i), *buffer = item_of(buffers, i);
        if (program->parameters[i] == RO_NO_SLOT)
            continue;

        if (!value && buffer)
            value = ro_tensor_from_data(buffer->dtype, buffer->shape.dims, buffer->shape.rank,
                                        buffer->data, ro_tensor_bytes(buffer));
        if (!value)
            return ro_failure();
        frame->slots[program->parameters[i]] = value;
    }
    return RO_OK;
}

static void withdraw_values(ro_frame *frame, ro_tensor *const *values) {
    const ro_program *program = frame->program;

    for (int32_t i = 0; i < program->num_parameters; i++) {
        if (!item_of(values, i))
            ro_unref(frame->slots[program->parameters[i]]);
        frame->slots[program->parameters[i]] = NULL;
    }
}

/* Gives a result, or NULL once it is in its buffer. */
static ro_tensor *deliver(ro_frame *frame, ro_result result, ro_tensor *buffer) {
    const ro_tensor *value = frame->slots[result.slot];

    if (!buffer || buffer->dtype != value->dtype || !ro_shape_equal(buffer->shape, value->shape))
        return ro_frame_take(frame, result);

    memcpy(buffer->data, value->data, ro_tensor_bytes(value));
    if (result.moves)
        ro_frame_drop(frame, result.slot);
    return NULL;
}

ro_status ro_plan_run_buffered(const ro_plan *plan, ro_tensor *const *buffers,
                               ro_tensor *const *values, ro_tensor **outputs) {
    RO_TRY(ro_plan_check(plan, buffers, values, outputs));

    const ro_program *program = plan->planned->program;
    ro_session *session = plan->session;
    ro_frame *frame = ro_frame_open(program);
    if (!frame)
        return ro_failure();

    ro_job job = {
        .context = session->context,
        .threads = ro_threads_of(session->context),
        .cancelled = &session->closed,
    };
    ro_status status = pass_values(frame, buffers, values);
    if (status == RO_OK)
        status = ro_frame_run(frame, &job);

    for (int32_t i = 0; status == RO_OK && i < program->num_results; i++)
        outputs[i] =
            deliver(frame, program->results[i], item_of(buffers, program->num_parameters + i));
    withdraw_values(frame, values);
    ro_frame_close(frame, status != RO_OK);

    /* Closing has emptied the variables, which is no fault of the program's. */
    return status != RO_OK && atomic_load(&session->closed) ? ro_job_poll(&job) : status;
}

ro_status ro_plan_run(const ro_plan *plan, ro_tensor *const *values, ro_tensor **outputs) {
    return ro_plan_run_buffered(plan, NULL, values, outputs);
}

ro_status ro_session_run(ro_session *session, ro_tensor *const *feeds, ro_tensor *const *values,
                         int32_t num_feeds, ro_tensor *const *fetches, ro_tensor **outputs,
                         int32_t num_fetches, ro_node *const *targets, int32_t num_targets) {
    ro_plan *plan =
        ro_session_plan(session, feeds, num_feeds, fetches, num_fetches, targets, num_targets);
    if (!plan)
        return ro_failure();

    ro_status status = ro_plan_run(plan, values, outputs);
    ro_unref(plan);
    return status;
}
