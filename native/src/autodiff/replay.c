/* Under a tape, a function runs as if its ops had been called eagerly, one by one. */
#include "autodiff/engine.h"
#include "run/executor.h"

static ro_status replay_steps(ro_frame *frame, ro_job *job) {
    const ro_program *program = frame->program;

    for (const ro_step *step = program->steps; step < program->steps + program->num_steps; step++) {
        if (ro_execute(job->context, step->call, ro_gather_inputs(frame, step), step->num_inputs,
                       frame->slots + step->first_output, step->num_outputs))
            return ro_blame(step->node);
    }
    return ro_job_tick(job, 0);
}

/* `results` may be `arguments` itself, and what it held is dropped. */
static ro_status replay_function(const ro_graph *function, ro_job *job, ro_tensor *const *arguments,
                                 ro_tensor **results) {
    const ro_program *program = ro_function_program(function, NULL, RO_PASS_PLAIN);
    ro_frame *frame = program ? ro_frame_open(program) : NULL;
    if (!frame)
        return ro_failure();

    for (int32_t i = 0; i < program->num_parameters; i++) {
        if (program->parameters[i] != RO_NO_SLOT)
            frame->slots[program->parameters[i]] = arguments[i];
    }

    ro_status status = replay_steps(frame, job);
    for (int32_t i = 0; status == RO_OK && i < program->num_results; i++)
        ro_ref(frame->slots[program->results[i].slot]);
    for (int32_t i = 0; status == RO_OK && i < program->num_results; i++) {
        ro_unref(results[i]);
        results[i] = frame->slots[program->results[i].slot];
    }

    ro_frame_close(frame, true); /* Nothing was freed on the way. */
    return status;
}

static ro_status replay_loop(ro_run *run, ro_job *job) {
    for (int32_t i = 0; i < run->num_inputs; i++)
        run->out[i] = ro_ref(run->in[i]);

    while (true) {
        ro_tensor *test = NULL;
        RO_TRY(replay_function(ro_attr_named(run, "cond").object, job, run->out, &test));

        bool goes_on = ro_is_true(test);
        ro_unref(test);
        if (!goes_on)
            return RO_OK;
        RO_TRY(replay_function(ro_attr_named(run, "body").object, job, run->out, run->out));
    }
}

static ro_status replay_op(ro_run *run) {
    ro_job job = {.context = run->context, .threads = run->threads};

    switch (ro_control_of(run->op)->kind) {
    case RO_CALL: return replay_function(ro_attr_named(run, "f").object, &job, run->in, run->out);
    case RO_BRANCH: {
        int32_t taken = 0;
        RO_TRY(ro_choose_branch(run, &taken));
        return replay_function(ro_body_at(run->op, run->attrs, taken), &job, run->in + 1, run->out);
    }
    default: return replay_loop(run, &job);
    }
}

/* A result may be an argument or a constant, but an op's output is a tensor of its own. */
static ro_status renew_outputs(ro_run *run) {
    ro_call *identity = ro_call_new("Identity");
    ro_status status = identity ? RO_OK : ro_failure();

    for (int32_t i = 0; status == RO_OK && i < run->num_outputs; i++)
        status = ro_output_take(run, i, ro_apply(run->context, identity, &run->out[i], 1));
    ro_unref(identity);
    return status;
}

ro_status ro_replay(ro_run *run) {
    RO_TRY(run->op->spec.shape(run));
    RO_TRY(replay_op(run));
    return renew_outputs(run);
}
