/* Sessions and their options. */
#include "graph.h"

struct TF_SessionOptions {
    int32_t threads;
    bool is_remote;
};

struct TF_Session {
    ro_session *session;
    TF_Graph *graph;
};

TF_SessionOptions *TF_NewSessionOptions(void) {
    return tf_alloc(1, sizeof(TF_SessionOptions));
}

void TF_DeleteSessionOptions(TF_SessionOptions *options) {
    tf_free(options);
}

void TF_SetTarget(TF_SessionOptions *options, const char *target) {
    if (options)
        options->is_remote = target && *target;
}

void TF_SetConfig(TF_SessionOptions *options, const void *proto, size_t bytes, TF_Status *status) {
    if (tf_report(status, tf_need(options, "options")))
        tf_report(status, tf_read_config(proto, bytes, &options->threads));
}

static ro_status open_session(TF_Session *session, TF_Graph *graph,
                              const TF_SessionOptions *options) {
    TF_TRY(tf_made(session));
    TF_TRY(tf_need(graph, "the graph"));
    TF_TRY(tf_need(options, "options"));
    if (options->is_remote)
        return tf_unsupported("sessions with a target");

    atomic_fetch_add(&graph->owners, 1);
    session->graph = graph;
    TF_TRY(tf_made(session->session = ro_session_new(graph->graph)));
    return ro_context_set_threads(ro_session_context(session->session), options->threads);
}

TF_Session *TF_NewSession(TF_Graph *graph, const TF_SessionOptions *options, TF_Status *status) {
    TF_Session *session = tf_alloc(1, sizeof *session);

    if (tf_report(status, open_session(session, graph, options)))
        return session;
    TF_DeleteSession(session, NULL);
    return NULL;
}

void TF_CloseSession(TF_Session *session, TF_Status *status) {
    tf_report(status, ro_session_close(session ? session->session : NULL));
}

void TF_DeleteSession(TF_Session *session, TF_Status *status) {
    if (session) {
        ro_release(session->session);
        TF_DeleteGraph(session->graph);
    }
    tf_free(session);
    tf_report(status, RO_OK);
}

TF_DeviceList *TF_SessionListDevices(TF_Session *session, TF_Status *status) {
    return tf_list_devices(session, status);
}

/* ---- Running -------------------------------------------------------------------------------- */

typedef struct request {
    tf_list feeds, values, fetches, targets;
} request;

static ro_status run(TF_Session *session, request *asked, TF_Tensor *const *values,
                     TF_Tensor **results) {
    const int32_t num_results = asked->fetches.count;

    TF_TRY(tf_need_array(values, asked->feeds.count, "the array of fed values"));
    TF_TRY(tf_need_array(results, num_results, "the array for the results"));
    if (num_results == 0 && asked->targets.count == 0)
        return tf_invalid("a run needs an output or a target");

    for (int32_t i = 0; i < asked->feeds.count; i++) {
        if (tf_contains(&asked->fetches, asked->feeds.items[i]))
            return tf_invalid("input %d is both fed and fetched", i);
        TF_TRY(tf_push_owned(&asked->values, tf_lend(values[i]), ro_release));
    }

    /* Each result takes the place of the value that it is made from. */
    ro_tensor **outputs = (ro_tensor **)results;
    TF_TRY(ro_session_run(session->session, tf_tensors(&asked->feeds), tf_tensors(&asked->values),
                          asked->feeds.count, tf_tensors(&asked->fetches), outputs, num_results,
                          (ro_node **)asked->targets.items, asked->targets.count));

    bool complete = true;
    for (int32_t i = 0; i < num_results; i++) {
        results[i] = tf_tensor_of(outputs[i]);
        complete &= results[i] != NULL;
    }
    for (int32_t i = 0; !complete && i < num_results; i++) {
        TF_DeleteTensor(results[i]);
        results[i] = NULL;
    }
    return complete ? RO_OK : tf_fail(RO_RESOURCE_EXHAUSTED, "out of memory for a result");
}

static ro_status check_options(const TF_Buffer *options) {
    enum { TIMEOUT_IN_MS = 2 };
    return options ? tf_refuse_timeout(options->data, options->length, TIMEOUT_IN_MS) : RO_OK;
}

/* No trace is kept, so the metadata stays empty. */
void TF_SessionRun(TF_Session *session, const TF_Buffer *options, const TF_Output *feeds,
                   TF_Tensor *const *values, int num_feeds, const TF_Output *fetches,
                   TF_Tensor **results, int num_fetches, const TF_Operation *const *targets,
                   int num_targets, TF_Buffer *metadata, TF_Status *status) {
    request asked = {0};

    for (int i = 0; results && i < num_fetches; i++)
        results[i] = NULL;

    bool failed = tf_need(session, "the session") || check_options(options) ||
                  (metadata && tf_need_empty(metadata)) ||
                  tf_tensors_in(session->graph, feeds, num_feeds, &asked.feeds) ||
                  tf_tensors_in(session->graph, fetches, num_fetches, &asked.fetches) ||
                  tf_nodes_in(session->graph, targets, num_targets, &asked.targets);
    tf_report(status, failed ? tf_failure() : run(session, &asked, values, results));

    tf_clear(&asked.feeds, NULL);
    tf_clear(&asked.values, ro_release);
    tf_clear(&asked.fetches, NULL);
    tf_clear(&asked.targets, NULL);
}

/* ---- SavedModels ---------------------------------------------------------------------------- */

/* Each tag is followed by a comma, and the last by a NUL too. */
static ro_status join_tags(const char *const *tags, int count, TF_Buffer *text) {
    TF_TRY(tf_need_array(tags, count, "the array of tags"));

    for (int i = 0; i < count; i++) {
        TF_TRY(tf_need(tags[i], "a tag"));
        TF_TRY(tf_append(text, tags[i], strlen(tags[i])));
        TF_TRY(tf_append(text, ",", 1));
    }
    return tf_append(text, "", 1);
}

/* The caller finds the signatures' tensors by name, so no node may need another. */
static ro_status start_model(ro_model *model, const TF_Session *session) {
    if (ro_graph_num_nodes(session->graph->graph) > 0)
        return tf_invalid("a SavedModel needs an empty graph");
    return ro_model_start(model, session->session, NULL);
}

static ro_status load(ro_model *model, const TF_Session *session, TF_Buffer *meta_graph) {
    int64_t bytes = 0;

    TF_TRY(tf_made(model));
    TF_TRY(tf_graph_begin(session->graph));
    TF_TRY(tf_graph_end(session->graph, start_model(model, session)));

    const void *data = ro_model_meta_graph(model, &bytes);
    return meta_graph ? tf_append(meta_graph, data, (size_t)bytes) : RO_OK;
}

TF_Session *TF_LoadSessionFromSavedModel(const TF_SessionOptions *options,
                                         const TF_Buffer *run_options, const char *folder,
                                         const char *const *tags, int num_tags, TF_Graph *graph,
                                         TF_Buffer *meta_graph, TF_Status *status) {
    TF_Session *session = tf_alloc(1, sizeof *session);
    TF_Buffer text = {0};
    ro_model *model = NULL;

    if (!open_session(session, graph, options) && !check_options(run_options) &&
        !(meta_graph && tf_need_empty(meta_graph)) && !join_tags(tags, num_tags, &text))
        model = ro_model_open(folder, text.data, NULL, 0);

    if (!tf_report(status, load(model, session, meta_graph))) {
        TF_DeleteSession(session, NULL);
        session = NULL;
    }
    ro_release(model);
    tf_empty_buffer(&text);
    return session;
}
