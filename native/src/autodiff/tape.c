/*
 * Tapes. An eager one keeps a record of each op that it must see. A graph keeps its own nodes, so
 * there a tape notes only when it began, ended and started to watch.
 */
#include "autodiff/engine.h"
#include "core/agenda.h"
#include "core/memory.h"
#include "run/program.h"
#include "state/context.h"

struct ro_tape {
    ro_object object;
    bool is_recording;
    int32_t readers;  /* The gradients being taken from it, which a host's rule may interrupt. */
    ro_table tracked; /* Since when each tensor is: the number of a record, or the id of a node. */

    /* In eager mode. It owns what its records point to. A record with no inputs is a watch. */
    ro_record *records;
    int32_t num_records, records_capacity;
    bool was_read;
    ro_tape *next; /* Among those that record on one thread. */

    ro_graph *graph;
    int32_t *switches; /* The ids of the nodes before which it began, ended, began and so on. */
    int32_t num_switches, switches_capacity;
};

static _Thread_local ro_tape *recording;

static void forget(ro_tape *tape) {
    ro_record *records = tape->records;
    int32_t count = tape->num_records;

    /* Dropping a rule calls the host, so the tape must be whole before that. */
    tape->records = NULL;
    tape->num_records = tape->records_capacity = tape->num_switches = 0;
    tape->was_read = false;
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
    ro_free(tape->switches);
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

/* ---- Tracking ------------------------------------------------------------------------------- */

enum { NEVER = INT32_MAX };

static int32_t tracked_since(const ro_table *tracked, const void *key, size_t key_bytes) {
    intptr_t found = (intptr_t)ro_table_get(tracked, key, key_bytes);
    return found ? (int32_t)(found - 1) : NEVER;
}

static ro_status track_since(ro_table *tracked, const void *key, size_t key_bytes, int32_t moment) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the table holds a number. */
    return ro_table_put(tracked, key, key_bytes, (void *)((intptr_t)moment + 1));
}

static bool is_tracked(const ro_table *tracked, ro_tensor *const *place) {
    return ro_table_get(tracked, ro_identity_at(place), sizeof(void *)) != NULL;
}

static int32_t watched_since(const ro_tape *tape, const ro_tensor *edge) {
    return tracked_since(&tape->tracked, &ro_edge_of(edge)->id, sizeof(int32_t));
}

/* ---- Recording eagerly ---------------------------------------------------------------------- */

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
            track_since(&tape->tracked, ro_identity_at(place), sizeof(void *), tape->num_records);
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

static ro_status note_switch(ro_tape *tape) {
    RO_TRY(ro_reserve(&tape->switches, &tape->switches_capacity, tape->num_switches + 1LL,
                      sizeof(int32_t)));

    tape->switches[tape->num_switches++] = ro_graph_num_nodes(tape->graph);
    return RO_OK;
}

ro_status ro_tape_begin(ro_tape *tape) {
    RO_TRY(ro_expect(tape, &tape_class, "tape"));
    if (tape->is_recording)
        return ro_fail(RO_FAILED_PRECONDITION, "the tape is already recording");

    if (tape->graph) {
        RO_TRY(note_switch(tape));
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

    RO_TRY(tape->graph ? note_switch(tape) : RO_OK);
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
        if (!own || watched_since(tape, own) != NEVER)
            return own ? RO_OK : ro_failure();
        return track_since(&tape->tracked, &ro_edge_of(own)->id, sizeof(int32_t),
                           ro_graph_num_nodes(tape->graph));
    }

    RO_TRY(ro_expect_tensor(tensor, "tensor"));
    if (is_tracked(&tape->tracked, &tensor))
        return RO_OK;
    return append(tape, (ro_record){.outputs = &tensor, .num_outputs = 1});
}

int32_t ro_tape_watches(const ro_tape *tape, ro_tensor *tensor) {
    if (ro_expect(tape, &tape_class, "tape") || ro_expect_tensor(tensor, "tensor"))
        return -1;
    return !tape->graph && tracks_any(&tape->tracked, &tensor, 1);
}

ro_status ro_tape_reset(ro_tape *tape) {
    RO_TRY(ro_expect(tape, &tape_class, "tape"));
    if (tape->readers > 0)
        return ro_fail(RO_FAILED_PRECONDITION, "a gradient is being taken from the tape");

    forget(tape);
    return tape->graph && tape->is_recording ? note_switch(tape) : RO_OK;
}

/* ---- Gradients ------------------------------------------------------------------------------ */

static bool was_recording(const ro_tape *tape, int32_t node) {
    int32_t low = 0, high = tape->num_switches;

    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (tape->switches[middle] <= node)
            low = middle + 1;
        else
            high = middle;
    }
    return low % 2 == 1;
}

/* Whether an eager tape would have recorded a node. `made` has the outputs of those before it. */
static bool would_record(const ro_tape *tape, const ro_table *made, const ro_record *record) {
    const ro_node *node = record->node;
    if (!node || node->graph != tape->graph || !was_recording(tape, node->id))
        return false;

    for (int32_t i = 0; i < record->num_inputs; i++) {
        if (ro_dtype_in(record->inputs[i]->dtype, RO_DIFFERENTIABLE) &&
            watched_since(tape, record->inputs[i]) <= node->id)
            return true;
    }
    return tracks_any(made, record->inputs, record->num_inputs);
}

/* Both of these give what the targets depend on, and drop the sources that are not on the tape. */
static ro_record *recorded_nodes(ro_tape *tape, ro_backward *g, const ro_query *query,
                                 int32_t *count) {
    ro_tensor **sources = (ro_tensor **)query->sources;
    ro_table made = {0};
    int32_t total;
    ro_record *records = ro_records_behind(g, query, &total);

    *count = 0;
    for (const ro_record *record = records; total-- > 0; record++) {
        if (!would_record(tape, &made, record))
            continue;

        for (int32_t i = 0; i < record->num_outputs; i++)
            ro_emit_check(g, track_since(&made, &record->outputs[i], sizeof(void *), 0));
        records[(*count)++] = *record;
    }

    for (int32_t i = 0; i < query->num_sources && g->builder->status == RO_OK; i++) {
        if (watched_since(tape, sources[i]) == NEVER && !is_tracked(&made, &sources[i]))
            sources[i] = NULL;
    }
    ro_table_clear(&made);
    return records;
}

/* Puts on the agenda the records before `end` that made these tensors. */
static void add_producers(const ro_tape *tape, ro_backward *g, ro_agenda *agenda,
                          ro_tensor *const *tensors, int32_t count, int32_t end) {
    for (int32_t i = 0; i < count && g->builder->status == RO_OK; i++) {
        int32_t number = tracked_since(&tape->tracked, ro_identity_at(&tensors[i]), sizeof(void *));

        if (number < end && tape->records[number].num_inputs > 0)
            ro_emit_check(g, ro_agenda_push(agenda, number, &tape->records[number]));
    }
}

static ro_record *every_op(const ro_tape *tape, ro_backward *g, int32_t *count) {
    ro_record *records = ro_emit_scratch(g, tape->num_records, sizeof *records);

    *count = 0;
    for (int32_t i = 0; records && i < tape->num_records; i++) {
        if (tape->records[i].num_inputs > 0)
            records[(*count)++] = tape->records[i];
    }
    return records;
}

/* A copy, since a tape that is still recording grows while it is differentiated. */
static ro_record *recorded_ops(ro_tape *tape, ro_backward *g, const ro_query *query,
                               int32_t *count) {
    ro_tensor **sources = (ro_tensor **)query->sources;

    for (int32_t i = 0; i < query->num_sources && g->builder->status == RO_OK; i++) {
        if (!is_tracked(&tape->tracked, &sources[i]))
            sources[i] = NULL;
    }

    /* Most tapes give one gradient, of all that they hold. Searching them would only cost time. */
    if (!tape->was_read) {
        tape->was_read = true;
        return every_op(tape, g, count);
    }

    ro_agenda agenda = {0};
    ro_records found = {0};
    const ro_record *record;

    add_producers(tape, g, &agenda, query->targets, query->num_targets, tape->num_records);
    while ((record = ro_agenda_pop(&agenda))) {
        ro_records_push(g, &found, *record);
        add_producers(tape, g, &agenda, record->inputs, record->num_inputs,
                      (int32_t)(record - tape->records));
    }

    ro_free(agenda.entries);
    return ro_records_reversed(g, &found, count);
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
        (tape->graph ? recorded_nodes : recorded_ops)(tape, &g, &query, &count);

    tape->readers++;
    ro_status status = ro_query_answer(&builder, records, count, &query, gradients, indices);
    tape->readers--;
    return status;
}
