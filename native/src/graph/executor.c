#include "graph/executor.h"

#include <time.h>

#include "core/memory.h"

enum { POLL_MILLISECONDS = 50 };

static _Atomic(ro_interrupt_fn) interrupt_hook;

void ro_set_interrupt_hook(ro_interrupt_fn hook) {
    atomic_store(&interrupt_hook, hook);
}

ro_status ro_job_poll(ro_job *job) {
    struct timespec time;

    job->effort = 0;
    if (job->cancelled && atomic_load(job->cancelled))
        return ro_fail(RO_CANCELLED, "the session was closed during the run");

    clock_gettime(CLOCK_MONOTONIC, &time);
    int64_t now = time.tv_sec * 1000 + time.tv_nsec / 1000000;
    if (now < job->next_poll)
        return RO_OK;

    ro_interrupt_fn hook = job->next_poll ? atomic_load(&interrupt_hook) : NULL;
    job->next_poll = now + POLL_MILLISECONDS;
    return hook && hook() ? ro_fail(RO_CANCELLED, "the run was interrupted") : RO_OK;
}

/* ---- Frames --------------------------------------------------------------------------------- */

static _Atomic(ro_frame *) *idle_frame_of(const ro_program *program) {
    return &((ro_program *)program)->idle_frame;
}

ro_frame *ro_frame_open(const ro_program *program) {
    ro_frame *frame = atomic_exchange(idle_frame_of(program), NULL);
    if (frame)
        return frame;

    size_t pointers = 2 * (size_t)program->num_slots + program->most_inputs;
    if (!(frame = ro_calloc(1, sizeof *frame + pointers * sizeof(ro_tensor *))))
        return NULL;

    frame->program = program;
    frame->spares = frame->slots + program->num_slots;
    frame->inputs = frame->spares + program->num_slots;
    memcpy(frame->slots, program->constants, program->num_slots * sizeof(ro_tensor *));
    return frame;
}

void ro_frame_close(ro_frame *frame, bool failed) {
    if (!frame)
        return;

    for (int32_t slot = 0; failed && slot < frame->program->num_slots; slot++) {
        if (frame->program->owns[slot]) {
            ro_unref(frame->slots[slot]);
            frame->slots[slot] = NULL;
        }
    }
    ro_frame_free(atomic_exchange(idle_frame_of(frame->program), frame));
}

void ro_frame_free(ro_frame *frame) {
    for (int32_t slot = 0; frame && slot < frame->program->num_slots; slot++)
        ro_unref(frame->spares[slot]);
    ro_free(frame);
}

/* ---- Steps ---------------------------------------------------------------------------------- */

ro_tensor *ro_input_take(ro_run *run, int32_t index) {
    ro_tensor *input = run->in[index];

    if (index >= 32 || !(run->donated >> index & 1))
        return ro_ref(input);

    ((ro_tensor **)run->in)[index] = NULL;
    return input;
}

ro_status ro_blame_step(const ro_node *node) {
    if (!ro_control_of(node->call->op))
        ro_error_prepend("%s: ", node->call->op->spec.name);
    return ro_blame(node);
}

static ro_status run_step(ro_frame *frame, const ro_step *step, ro_run *run) {
    ro_tensor **slots = frame->slots, **inputs = frame->inputs;
    int64_t elements = 0;

    for (int32_t i = 0; i < step->num_inputs; i++)
        inputs[i] = slots[step->inputs[i]];

    run->op = step->call->op;
    run->attrs = step->call->attrs;
    run->out = slots + step->first_output;
    run->spares = frame->spares + step->first_output;
    run->num_inputs = step->num_inputs;
    run->num_outputs = step->num_outputs;
    run->donated = step->donated;
    run->node = step->node->name;

    ro_status status;
    if (step->bodies[0]) {
        status = ro_control_of(run->op)->run(run, step->bodies);
    } else {
        status = ro_run_op(run);
        elements += step->num_inputs > 0 ? inputs[step->num_inputs - 1]->size + inputs[0]->size : 0;
        elements += step->num_outputs > 0 && status == RO_OK ? run->out[0]->size : 0;
    }

    for (uint32_t donated = step->donated; donated; donated &= donated - 1) {
        int32_t input = __builtin_ctz(donated), slot = step->inputs[input];
        slots[slot] = NULL;
        ro_frame_drop(frame, slot, inputs[input]);
    }
    for (int32_t i = 0; i < step->num_dying; i++) {
        ro_frame_drop(frame, step->dying[i], slots[step->dying[i]]);
        slots[step->dying[i]] = NULL;
    }
    return status == RO_OK ? ro_job_tick(run->job, elements) : ro_blame_step(step->node);
}

ro_status ro_frame_run(ro_frame *frame, ro_job *job) {
    const ro_program *program = frame->program;
    ro_run run = {
        .context = job->context, .in = frame->inputs, .threads = job->threads, .job = job};

    for (int32_t i = 0; i < program->num_steps; i++)
        RO_TRY(run_step(frame, &program->steps[i], &run));
    return RO_OK;
}
