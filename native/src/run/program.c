/* The life of programs. A function keeps each one that it was asked for. */
#include "core/memory.h"
#include "run/executor.h"

/* The programs after it on its list go too. */
static void destroy_programs(void *first) {
    for (ro_program *program = first; program;) {
        ro_program *next = program->next;

        ro_frame_free(atomic_load(&program->idle_frame));
        for (int32_t i = 0; i < program->num_steps; i++) {
            ro_unref(program->steps[i].call);
            ro_free(program->steps[i].inputs);
            ro_free(program->steps[i].bodies);
        }
        for (int32_t i = 0; i < program->num_slots; i++)
            ro_unref(program->constants[i]);

        ro_free(program->steps);
        ro_free(program->parameters);
        ro_free(program->results);
        ro_free(program->constants);
        ro_free(program->owns);
        ro_free(program->wanted);
        ro_unref(program->missing);
        ro_free(program);
        program = next;
    }
}

static const ro_class program_class = {.name = "a program", .destroy = destroy_programs};

ro_program *ro_program_alloc(void) {
    return ro_object_new(&program_class, sizeof(ro_program));
}

/* ---- Ops that we lack ----------------------------------------------------------------------- */

static ro_status note_missing(ro_program *program, ro_attr name) {
    enum { MOST_NAMES = 200 }; /* A message has room for no more. */

    if (!program->missing && !(program->missing = ro_list_new(RO_ATTR_STRING)))
        return ro_failure();

    for (int32_t i = 0; i < program->missing->count; i++) {
        if (strcmp(program->missing->items[i].string->text, name.string->text) == 0)
            return RO_OK;
    }
    return program->missing->count < MOST_NAMES ? ro_list_append(&program->missing, name) : RO_OK;
}

static ro_status note_bodies(ro_program *program, const ro_step *step) {
    const ro_op *op = step->call->op;

    for (int32_t which = 0; which < ro_count_bodies(op, step->call->attrs); which++) {
        const ro_program *body = step->bodies[which];

        program->cannot_run |= body->cannot_run && ro_control_of(op)->kind != RO_BRANCH;
        for (int32_t i = 0; body->missing && i < body->missing->count; i++)
            RO_TRY(note_missing(program, body->missing->items[i]));
    }
    return RO_OK;
}

ro_status ro_find_missing_ops(ro_program *program) {
    for (const ro_step *step = program->steps; step < program->steps + program->num_steps; step++) {
        ro_run run = {.op = step->call->op, .attrs = step->call->attrs};

        if (run.op->spec.flags & RO_OP_MISSING) {
            program->cannot_run = true;
            RO_TRY(note_missing(program, ro_attr_named(&run, "what")));
        } else if (step->bodies) {
            RO_TRY(note_bodies(program, step));
        }
    }
    return RO_OK;
}

void ro_refuse_missing_ops(const ro_program *program) {
    ro_error_format(RO_NOT_FOUND, "the run needs ops that are not supported: ");
    for (int32_t i = 0; i < program->missing->count; i++)
        ro_error_append("%s%s", i ? ", " : "", program->missing->items[i].string->text);
}

/* ---- The programs of a function ------------------------------------------------------------- */

static bool was_made_for(const ro_program *program, const bool *wanted, ro_passing passing) {
    for (int32_t i = 0; i < program->num_results; i++) {
        if (program->wanted[i] != (!wanted || wanted[i]))
            return false;
    }
    return program->passing == passing;
}

const ro_program *ro_function_program(const ro_graph *function, const bool *wanted,
                                      ro_passing passing) {
    _Atomic(void *) *list = &((ro_graph *)function)->programs;

    for (const ro_program *known = atomic_load(list); known; known = known->next) {
        if (was_made_for(known, wanted, passing))
            return known;
    }

    ro_program *program = ro_program_new(&(ro_request){
        .graph = function,
        .feeds = function->parameters.items,
        .num_feeds = function->parameters.count,
        .fetches = function->results.items,
        .num_fetches = function->results.count,
        .targets = function->targets.items,
        .num_targets = function->targets.count,
        .wanted = wanted,
        .passing = passing,
    });
    if (!program || !(program->wanted = ro_calloc(program->num_results, sizeof(bool)))) {
        ro_unref(program);
        return NULL;
    }

    program->passing = passing;
    for (int32_t i = 0; i < program->num_results; i++)
        program->wanted[i] = !wanted || wanted[i];

    /* Two threads may both add one. That wastes a little, and needs no lock. */
    void *first = atomic_load(list);
    do {
        program->next = first;
    } while (!atomic_compare_exchange_weak(list, &first, program));
    return program;
}
