/* The life of programs. A function keeps each one that it was asked for. */
#include "core/memory.h"
#include "run/executor.h"

void ro_programs_free(ro_program *program) {
    while (program) {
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
        ro_free(program);
        program = next;
    }
}

static bool was_made_for(const ro_program *program, const bool *wanted, ro_passing passing) {
    for (int32_t i = 0; i < program->num_results; i++) {
        if (program->wanted[i] != (!wanted || wanted[i]))
            return false;
    }
    return program->passing == passing;
}

const ro_program *ro_function_program(const ro_graph *function, const bool *wanted,
                                      ro_passing passing) {
    _Atomic(ro_program *) *list = &((ro_graph *)function)->programs;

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
        ro_programs_free(program);
        return NULL;
    }

    program->passing = passing;
    for (int32_t i = 0; i < program->num_results; i++)
        program->wanted[i] = !wanted || wanted[i];

    /* Two threads may both add one. That wastes a little, and needs no lock. */
    ro_program *first = atomic_load(list);
    do {
        program->next = first;
    } while (!atomic_compare_exchange_weak(list, &first, program));
    return program;
}
