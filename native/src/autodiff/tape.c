/*
 * Tapes. An eager one keeps a record of each op that it must see. A graph keeps its own nodes, so
 * there a tape notes only when it began, ended and started to watch.
 */
#include "autodiff/engine.h"
#include "core/memory.h"
#include "run/program.h"
#include "state/context.h"

/* What happened on a graph's tape, just before the node of this id. */
typedef struct event {
    enum { BEGAN, ENDED, WATCHED } kind;
    int32_t node;
    ro_tensor *tensor;
} event;

struct ro_tape {
    ro_object object;
    bool is_recording;
    int32_t readers; /* The gradients being taken from it, which a host's rule may interrupt. */

    /* In eager mode. It owns what its records point to. A record with no inputs is a watch. */
    ro_record *records;
    int32_t num_records, records_capacity;
    ro_table tracked;
    ro_tape *next; /* Among those that record on one thread. */

    ro_graph *graph;
    event *events;
    int32_t num_events, events_capacity;
};

static _Thread_local ro_tape *recording;

static void forget(ro_tape *tape) {
    ro_record *records = tape->records;
    int32_t count = tape->num_records;

    /* Dropping a rule calls the host, so the tape must be whole before that. */
    tape->records = NULL;
    tape->num_records = tape->records_capacity = tape->num_events = 0;
    ro_table_clear(&tape->tracked);

    for (int32_t number = 0; number < count; number++) {
        const ro_record *record = &records[number];

        for (int32_t i = 0; i < record->num_inputs + record->num_outputs; i++)
            ro_unref(record->inputs[i]);
        ro_free((void *)record->inputs);
        ro_unref(record->call);
        ro_unref(record->rule);
    }
    ro_free(records);
}

static void destroy_tape(void *object) {
    ro_tape *tape = object;

    forget(tape);
    ro_free(tape->events);
    ro_unref(tape->graph);
    ro_free(tape);
}

static const ro_class tape_class = {.name = "a tape", .destroy = destroy_tape};

ro_tape *ro_tape_new(ro_graph *graph) {
    if (graph && ro_expect(graph, &ro_graph_class, "graph"))
        return NULL;

    ro_tape *tape = ro_object_new(&tape_class, sizeof *tape);
    if (tape)
        tape->graph = ro_ref(graph);
    return tape;
}

/* ---- Recording eagerly ---------------------------------------------------------------------- */

static bool is_tracked(const ro_table *tracked, ro_tensor *const *place) {
    return ro_table_get(tracked, ro_identity_at(place), sizeof(void *)) != NULL;
}

static ro_status track(ro_table *tracked, ro_tensor *const *place) {
    return ro_table_put(tracked, ro_identity_at(place), sizeof(void *), *place);
}

static bool tracks_any(const ro_table *tracked, ro_tensor *const *tensors, int32_t count) {
    for (int32_t i = 0; i < count; i++) {
        if (ro_dtype_in(tensors[i]->dtype, RO_DIFFERENTIABLE) && is_tracked(tracked, &tensors[i]))
            return true;
    }
    return false;
}

static ro_status append(ro_tape *tape, ro_record record) {
    int64_t count = (int64_t)record.num_inputs + record.num_outputs;

    RO_TRY(ro_reserve(&tape->records, &tape->records_capacity, tape->num_records + 1LL,
                      sizeof record));
    RO_TRY(ro_table_reserve(&tape->tracked, record.num_outputs));

    ro_tensor **kept = ro_calloc(count, sizeof(ro_tensor *));
    if (!kept)
        return ro_failure();

    for (int32_t i = 0; i < record.num_inputs; i++)
        kept[i] = ro_ref(record.inputs[i]);
    for (int32_t i = 0; i < record.num_outputs; i++) {
        ro_tensor **place = &kept[record.num_inputs + i];

        *place = ro_ref(record.outputs[i]);
        if (*place && (record.num_inputs == 0 || ro_carries_gradient(*place)))
            track(&tape->tracked, place);
    }

    record.inputs = kept;
    record.outputs = kept + record.num_inputs;
    ro_ref(record.call);
    ro_ref(record.rule);
    tape->records[tape->num_records++] = record;
    return RO_OK;
}

static ro_status append_to_tapes(ro_record record) {
    for (ro_tape *tape = recording; tape; tape = tape->next) {
        if (tracks_any(&tape->tracked, record.inputs, record.num_inputs))
            RO_TRY(append(tape, record));
    }
    return RO_OK;
}

static bool concerns_a_tape(const ro_run *run) {
    for (const ro_tape *tape = recording; tape; tape = tape->next) {
        if (tracks_any(&tape->tracked, run->in, run->num_inputs))
            return run->op->spec.gradient != ro_no_gradient;
    }
    return false;
}

static ro_status record_run(const ro_run *run) {
    bool carries = false;

    for (int32_t i = 0; i < run->num_outputs; i++)
        carries |= ro_carries_gradient(run->out[i]);
    if (!carries)
        return RO_OK;

    ro_call *call = ro_call_with(run->op, run->attrs);
    if (!call)
        return ro_failure();

    ro_status status = append_to_tapes((ro_record){
        .call = call,
        .inputs = run->in,
        .outputs = run->out,
        .num_inputs = run->num_inputs,
        .num_outputs = run->num_outputs,
    });
    ro_unref(call);
    return status;
}

static ro_status run_and_record(ro_run *run) {
    if (!concerns_a_tape(run))
        return ro_run_op(run);

    bool replays = ro_control_of(run->op);
    ro_status status = replays ? ro_replay(run) : ro_run_op(run);
    if (status == RO_OK && !replays)
        status = record_run(run);

    for (int32_t i = 0; status != RO_OK && i < run->num_outputs; i++) {
        ro_unref(run->out[i]);
        run->out[i] = NULL;
    }
    return status;
}

static ro_status check_tensors(ro_tensor *const *tensors, int32_t count, const char *name) {
    RO_TRY(ro_expect_array(tensors, count, name));
    for (int32_t i = 0; i < count; i++)
        RO_TRY(ro_expect_tensor(tensors[i], name));
    return RO_OK;
}

ro_status ro_record_step(ro_tensor *const *inputs, int32_t num_inputs, ro_tensor *const *outputs,
                         int32_t num_outputs, ro_gradient_fn rule, void *user,
                         void (*release)(void *user)) {
    ro_host_rule *host_rule = ro_host_rule_new(rule, user, release);
    ro_record record = {NULL, host_rule, NULL, inputs, outputs, num_inputs, num_outputs};

    bool failed = !host_rule || check_tensors(inputs, num_inputs, "inputs") ||
                  check_tensors(outputs, num_outputs, "outputs") || append_to_tapes(record);
    ro_status status = failed ? ro_failure() : RO_OK;

    ro_unref(host_rule);
    return status;
}

/* ---- Beginning, ending and watching --------------------------------------------------------- */

static ro_status note(ro_tape *tape, event happened) {
    RO_TRY(
        ro_reserve(&tape->events, &tape->events_capacity, tape->num_events + 1LL, sizeof happened));

    happened.node = ro_graph_num_nodes(tape->graph);
    tape->events[tape->num_events++] = happened;
    return RO_OK;
}

ro_status ro_tape_begin(ro_tape *tape) {
    RO_TRY(ro_expect(tape, &tape_class, "tape"));
    if (tape->is_recording)
        return ro_fail(RO_FAILED_PRECONDITION, "the tape is already recording");

    if (tape->graph) {
        RO_TRY(note(tape, (event){.kind = BEGAN}));
    } else {
        tape->next = recording;
        recording = ro_ref(tape);
        ro_recorder = run_and_record;
        atomic_fetch_add(&ro_recording_tapes, 1);
    }
    tape->is_recording = true;
    return RO_OK;
}

ro_status ro_tape_end(ro_tape *tape) {
    RO_TRY(ro_expect(tape, &tape_class, "tape"));

    ro_tape **link = &recording;
    while (*link && *link != tape)
        link = &(*link)->next;
    if (tape->graph ? !tape->is_recording : !*link)
        return ro_fail(RO_FAILED_PRECONDITION, "the tape is not recording on this thread");

    RO_TRY(tape->graph ? note(tape, (event){.kind = ENDED}) : RO_OK);
    tape->is_recording = false;
    if (!tape->graph) {
        *link = tape->next;
        ro_recorder = recording ? run_and_record : NULL;
        atomic_fetch_sub(&ro_recording_tapes, 1);
        ro_unref(tape);
    }
    return RO_OK;
}

ro_status ro_tape_watch(ro_tape *tape, ro_tensor *tensor) {
    RO_TRY(ro_expect(tape, &tape_class, "tape"));

    if (tape->graph) {
        ro_tensor *own = ro_graph_capture(tape->graph, tensor);
        return own ? note(tape, (event){.kind = WATCHED, .tensor = own}) : ro_failure();
    }

    RO_TRY(ro_expect_tensor(tensor, "tensor"));
    if (is_tracked(&tape->tracked, &tensor))
        return RO_OK;
    return append(tape, (ro_record){.outputs = &tensor, .num_outputs = 1});
}

ro_status ro_tape_reset(ro_tape *tape) {
    RO_TRY(ro_expect(tape, &tape_class, "tape"));
    if (tape->readers > 0)
        return ro_fail(RO_FAILED_PRECONDITION, "a gradient is being taken from the tape");

    forget(tape);
    return tape->graph && tape->is_recording ? note(tape, (event){.kind = BEGAN}) : RO_OK;
}

/* ---- Gradients ------------------------------------------------------------------------------ */

/* Plays the events back, and keeps the nodes that an eager tape would have recorded. */
static ro_record *recorded_nodes(ro_tape *tape, ro_backward *g, int32_t *count) {
    int32_t total, next_event = 0;
    ro_record *records = ro_records_of(g->builder, tape->graph, &total);
    bool is_on = false;

    *count = 0;
    for (int32_t id = 0; id <= total && g->builder->status == RO_OK; id++) {
        for (; next_event < tape->num_events && tape->events[next_event].node <= id; next_event++) {
            const event *happened = &tape->events[next_event];
            if (happened->kind == WATCHED)
                ro_emit_check(g, track(&tape->tracked, &happened->tensor));
            else
                is_on = happened->kind == BEGAN;
        }

        if (id == total || !is_on ||
            !tracks_any(&tape->tracked, records[id].inputs, records[id].num_inputs))
            continue;

        for (int32_t i = 0; i < records[id].num_outputs; i++)
            ro_emit_check(g, track(&tape->tracked, &records[id].outputs[i]));
        records[(*count)++] = records[id];
    }
    return records;
}

/* A copy, since a tape that is still recording grows while it is differentiated. */
static ro_record *recorded_ops(const ro_tape *tape, ro_backward *g, int32_t *count) {
    ro_record *records = ro_emit_scratch(g, tape->num_records, sizeof *records);

    *count = 0;
    for (int32_t i = 0; records && i < tape->num_records; i++) {
        if (tape->records[i].num_inputs > 0)
            records[(*count)++] = tape->records[i];
    }
    return records;
}

ro_status ro_tape_gradient(ro_tape *tape, void *where, ro_tensor *const *targets,
                           ro_tensor *const *seeds, int32_t num_targets, ro_tensor *const *sources,
                           int32_t num_sources, ro_tensor **gradients, ro_tensor **indices) {
    RO_TRY(ro_expect(tape, &tape_class, "tape"));
    RO_TRY(ro_expect(where, tape->graph ? &ro_graph_class : &ro_context_class, "where"));

    ro_builder builder = tape->graph ? ro_graph_builder(where, NULL) : ro_eager_builder(where);
    ro_backward g = {.builder = &builder};
    ro_query query;
    int32_t count;

    ro_query_init(&builder, &query, tape->graph, targets, seeds, num_targets, sources, num_sources);
    const ro_record *records =
        tape->graph ? recorded_nodes(tape, &g, &count) : recorded_ops(tape, &g, &count);

    ro_tensor **own_sources = (ro_tensor **)query.sources;
    for (int32_t i = 0; i < num_sources && builder.status == RO_OK; i++) {
        if (!is_tracked(&tape->tracked, &own_sources[i]))
            own_sources[i] = NULL;
    }
    if (tape->graph)
        ro_table_clear(&tape->tracked);

    tape->readers++;
    ro_status status = ro_query_answer(&builder, records, count, &query, gradients, indices);
    tape->readers--;
    return status;
}
