#include "run/executor.h"

#include "core/interrupt.h"
#include "core/memory.h"
#include "core/profile.h"
#include "kernels/pack.h"

ro_status ro_job_poll(ro_job *job) {
    job->effort = 0;
    if (job->cancelled && atomic_load(job->cancelled))
        return ro_fail(RO_CANCELLED, "the session was closed during the run");
    return ro_poll(&job->next_poll, "run");
}

/* ---- Frames --------------------------------------------------------------------------------- */

static _Atomic(ro_frame *) *idle_frame_of(const ro_program *program) {
    return &((ro_program *)program)->idle_frame;
}

ro_frame *ro_frame_open(const ro_program *program) {
    ro_frame *frame = atomic_exchange(idle_frame_of(program), NULL);
    if (frame)
        return frame;
    if (program->cannot_run) {
        ro_refuse_missing_ops(program);
        return NULL;
    }

    size_t pointers = 2 * (size_t)program->num_slots + program->most_inputs;
    ro_memo *memos = program->num_memos ? ro_calloc(program->num_memos, sizeof *memos) : NULL;
    if ((program->num_memos && !memos) ||
        !(frame = ro_calloc(1, sizeof *frame + pointers * sizeof(ro_tensor *)))) {
        ro_free(memos);
        return NULL;
    }

    frame->program = program;
    frame->memos = memos;
    frame->spares = frame->slots + program->num_slots;
    frame->run.in = frame->spares + program->num_slots;
    memcpy(frame->slots, program->constants, program->num_slots * sizeof(ro_tensor *));
    return frame;
}

void ro_frame_close(ro_frame *frame, bool failed) {
    if (!frame)
        return;

    bool holds_values = failed || frame->program->keeps_values;
    frame->is_warm = false;
    for (int32_t slot = 0; holds_values && slot < frame->program->num_slots; slot++) {
        if (frame->program->owns[slot]) {
            ro_unref(frame->slots[slot]);
            frame->slots[slot] = NULL;
        }
    }
    ro_frame_free(atomic_exchange(idle_frame_of(frame->program), frame));
}

void ro_frame_free(ro_frame *frame) {
    if (!frame)
        return;

    for (int32_t slot = 0; slot < frame->program->num_slots; slot++)
        ro_unref(frame->spares[slot]);
    for (int32_t i = 0; i < frame->program->num_memos; i++)
        ro_let_go(frame->memos[i].output);
    if (frame->stock)
        ro_stock_clear(frame->stock);
    ro_free(frame->stock);
    ro_free(frame->memos);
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

/* A body may take what is donated, and then its slot must not drop it too. */
static ro_status run_bodies(ro_frame *frame, const ro_step *step, ro_run *run) {
    ro_status status = ro_control_of(run->op)->run(run, step->bodies);

    for (uint32_t donated = step->donated; donated; donated &= donated - 1)
        frame->slots[step->inputs[__builtin_ctz(donated)]] = run->in[__builtin_ctz(donated)];
    return status;
}

RO_INLINE ro_status run_step(ro_frame *frame, const ro_step *step) {
    ro_run *run = ro_aim(frame, step);
    ro_tensor *const *inputs = run->in, *const *outputs = run->out;
    int32_t count = step->num_inputs;
    int64_t elements = 0;

    ro_status status = step->bodies ? run_bodies(frame, step, run) : ro_run_op(run);
    if (status == RO_OK && !step->bodies) {
        elements += count > 0 ? inputs[count - 1]->size + inputs[0]->size : 0;
        elements += step->num_outputs > 0 ? outputs[0]->size : 0;

        /* A handle does not show how large its variable is. */
        elements += run->op->spec.flags & RO_OP_WRITES ? RO_EFFORT_PER_POLL / 2 : 0;
    }

    ro_drop_dead(frame, step);
    return status == RO_OK ? ro_job_tick(run->job, elements) : ro_blame_step(step->node);
}

static ro_status run_borrowing(ro_frame *frame, const ro_step *step) {
    ro_run *run = ro_aim(frame, step);

    run->donated = 0;
    return ro_run_op(run);
}

/* ---- Steps on weights alone ----------------------------------------------------------------- */

/* A view would hold a variable's buffer, so a small one is copied, and a large one is not kept. */
static void remember(ro_memo *memo, ro_tensor **output, const ro_tensor *input) {
    if ((*output)->base || *output == input) {
        ro_tensor *copy = (*output)->size < RO_LEAST_FUSED ? ro_tensor_clone(*output, 1) : NULL;
        if (!copy)
            return;

        ro_unref(*output);
        *output = copy;
    }
    if (ro_is_unique(*output) && ro_keep(*output))
        memo->output = ro_ref(*output);
}

static ro_status recall_or_run(ro_frame *frame, const ro_step *step) {
    ro_memo *memo = &frame->memos[step->memo - 1];
    ro_tensor **output = &frame->slots[step->first_output];
    bool is_current = memo->output != NULL;

    for (int32_t i = 0; i < step->num_inputs; i++) {
        uint64_t version = ro_version_of(frame->slots[step->inputs[i]]);

        is_current &= version != 0 && version == memo->versions[i];
        memo->versions[i] = version;
    }
    if (is_current) {
        *output = ro_ref(memo->output);
        return RO_OK;
    }

    ro_let_go(memo->output);
    memo->output = NULL;
    RO_TRY(run_borrowing(frame, step));
    remember(memo, output, frame->slots[step->inputs[0]]);
    return RO_OK;
}

static ro_status run_derived(ro_frame *frame, const ro_step *step) {
    ro_status status = recall_or_run(frame, step);

    ro_drop_dead(frame, step);
    return status == RO_OK ? ro_job_tick(frame->run.job, 0) : ro_blame_step(step->node);
}

ro_status ro_run_ahead(ro_frame *frame, const ro_step *step) {
    return ro_is_derived(frame, step) ? recall_or_run(frame, step) : run_borrowing(frame, step);
}

/* ---- Elementwise steps. `count`, the number of inputs, is a constant in each use. ------------ */

/* The input whose shape the result has, if the others have it or are scalars that may be. */
RO_INLINE const ro_tensor *model_input(const ro_step *step, ro_tensor *const *inputs,
                                       int32_t count) {
    const ro_tensor *model = inputs[0];

    for (int32_t i = 1; i < count && model->shape.rank == 0; i++)
        model = inputs[i];

    for (int32_t i = 0; i < count; i++) {
        if (!ro_input_fits(step, i, inputs[i], model))
            return NULL;
    }
    return model;
}

/* A tensor for the result: the spare, or a donated input, which leaves its slot, or a new one. */
RO_INLINE ro_tensor *result_tensor(ro_frame *frame, const ro_step *step, ro_tensor *const *inputs,
                                   int32_t count, const ro_tensor *model) {
    ro_tensor *spare = frame->spares[step->first_output];

    if (spare && ro_shape_equal(spare->shape, model->shape)) {
        frame->spares[step->first_output] = NULL;
        return spare;
    }

    for (int32_t i = 0; i < count; i++) {
        if (step->donated >> i & 1 && inputs[i]->dtype == step->dtype &&
            inputs[i]->shape.rank == model->shape.rank && ro_tensor_is_writable(inputs[i])) {
            frame->slots[step->inputs[i]] = NULL;
            return inputs[i];
        }
    }
    return ro_tensor_alloc(step->dtype, model->shape);
}

/*
 * Runs the step at `*next`, perhaps with some after it, and moves `*next` on; or leaves it to the
 * rule and the kernel. For small tensors, the way through those costs more than the loop does.
 */
RO_INLINE ro_status run_elementwise(ro_frame *frame, const ro_step **next, int32_t count) {
    const ro_step *step = *next;
    ro_tensor *inputs[RO_MAX_OPERANDS - 1];
    char *data[RO_MAX_OPERANDS];
    int64_t steps[RO_MAX_OPERANDS];

    for (int32_t i = 0; i < count; i++)
        inputs[i] = frame->slots[step->inputs[i]];

    const ro_tensor *model = step->adds_bias ? NULL : model_input(step, inputs, count);
    if (!model || model->size >= RO_LEAST_FUSED) {
        // NOLINTBEGIN(clang-analyzer-core.NullDereference): no input is NULL.
        const ro_tensor *largest =
            model ? model : inputs[count > 1 && inputs[1]->size > inputs[0]->size];
        const ro_step *end = step; /* Lending `next` itself would keep it out of a register. */
        ro_status status =
            largest->size >= RO_LEAST_FUSED ? ro_run_chain(frame, largest, &end) : RO_OK;
        // NOLINTEND(clang-analyzer-core.NullDereference)

        *next = end;
        return status;
    }

    ro_tensor *result = result_tensor(frame, step, inputs, count, model);
    if (!result)
        return ro_blame_step(step->node);

    int64_t size = result->size;
    data[0] = result->data;
    steps[0] = ro_sizeof(step->dtype);
    for (int32_t i = 0; i < count; i++) {
        data[i + 1] = inputs[i]->data;
        steps[i + 1] = inputs[i]->size == size ? ro_sizeof(inputs[i]->dtype) : 0;
    }
    step->loop(data, steps, size);

    frame->slots[step->first_output] = result;
    ro_drop_dead(frame, step);
    *next = step + 1;
    return ro_job_tick(frame->run.job, size);
}

/* ---- Programs ------------------------------------------------------------------------------- */

/* A product or a normalization, with the chain that follows. It may leave a normalization. */
static ro_status run_layer(ro_frame *frame, const ro_step **next) {
    const ro_tensor *x = frame->slots[(*next)->inputs[0]];

    if ((*next)->is_product)
        return ro_run_product(frame, next);
    return x->size >= RO_LEAST_FUSED ? ro_run_chain(frame, x, next) : RO_OK;
}

/* Runs the step at `*next`, perhaps with some after it, and moves `*next` on. */
RO_INLINE ro_status run_next(ro_frame *frame, const ro_step **next) {
    const ro_step *step = *next;

    if (ro_is_derived(frame, step))
        return run_derived(frame, (*next)++);

    if (step->loop) {
        RO_TRY(step->num_inputs == 2   ? run_elementwise(frame, next, 2)
               : step->num_inputs == 1 ? run_elementwise(frame, next, 1)
                                       : run_elementwise(frame, next, 3));
        if (*next != step)
            return RO_OK;
    } else if (step->is_product || step->normalizes) {
        const ro_step *end = step;

        RO_TRY(run_layer(frame, &end));
        if ((*next = end) != step)
            return RO_OK;
    }

    *next = step + 1;
    return step->runs_once && frame->is_warm ? RO_OK : run_step(frame, step);
}

/* A step with bodies is left out, because those show up themselves. */
__attribute__((noinline)) static ro_status run_timed(ro_frame *frame, const ro_step *next,
                                                     const ro_step *end) {
    while (next < end) {
        const ro_step *step = next;
        bool is_timed = !step->bodies && !(step->runs_once && frame->is_warm);
        ro_timing timing = ro_timing_begin();

        RO_TRY(run_next(frame, &next));
        if (is_timed)
            ro_timing_end(timing,
                          next == step + 1 || step->is_product ? step->call->op->spec.name
                                                               : "(fused)",
                          step->node->name);
    }
    return RO_OK;
}

/* A program that runs only once keeps no blocks. */
__attribute__((noinline)) static ro_status run_outermost(ro_frame *frame, ro_job *job) {
    if (frame->has_run && !frame->stock && !(frame->stock = ro_calloc(1, sizeof(ro_stock))))
        return ro_failure();

    ro_stock *outer = ro_stock_begin(frame->stock);
    job->has_stock = frame->has_run = true;
    ro_status status = ro_frame_run(frame, job);
    job->has_stock = false;

    ro_stock_end(frame->stock, outer);
    return status;
}

ro_status ro_frame_run(ro_frame *frame, ro_job *job) {
    if (!job->has_stock)
        return run_outermost(frame, job);

    const ro_step *next = frame->program->steps, *end = next + frame->program->num_steps;

    frame->run.job = job;
    frame->run.context = job->context;
    frame->run.threads = job->threads;

    if (ro_is_profiling()) {
        RO_TRY(run_timed(frame, next, end));
    } else {
        while (next < end)
            RO_TRY(run_next(frame, &next));
    }

    frame->is_warm = true;
    return RO_OK;
}
