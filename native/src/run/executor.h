/* Running programs. */
#ifndef RO_RUN_EXECUTOR_H
#define RO_RUN_EXECUTOR_H

#include "core/derived.h"
#include "core/stock.h"
#include "run/program.h"

/* One run of a session or of a function, with all the bodies inside it. */
typedef struct ro_job {
    ro_context *context;
    int32_t threads;
    const atomic_bool *cancelled; /* Or NULL. */
    int64_t effort;               /* A rough count of work since the clock was last read. */
    int64_t next_poll;            /* For ro_poll. */
    bool has_stock;               /* That of its outermost frame is the thread's. */
} ro_job;

/* Reads the clock, and asks the host whether to stop if it is time to. */
ro_status ro_job_poll(ro_job *job);

enum { RO_EFFORT_PER_POLL = 1 << 20 };

/* Counts a step and its elements. One may cost more than those show, so a few make a poll. */
static inline ro_status ro_job_tick(ro_job *job, int64_t elements) {
    job->effort += RO_EFFORT_PER_POLL / 32 + elements;
    return job->effort < RO_EFFORT_PER_POLL ? RO_OK : ro_job_poll(job);
}

/* The output that a step last derived from settled inputs, and their versions. */
typedef struct ro_memo {
    ro_tensor *output; /* Or NULL. */
    uint64_t versions[RO_MOST_MEMO_INPUTS];
} ro_memo;

/* The values of one run of a program. A program keeps an idle frame for its next run. */
typedef struct ro_frame {
    const ro_program *program;
    ro_tensor **spares; /* By slot: a small tensor that died there, for its step to fill again. */
    ro_memo *memos;     /* As many as the program says. They last from run to run. */
    ro_run run;         /* For each step in turn. Its `in` is room after the spares. */
    bool is_warm;       /* The steps that run once have run. */
    ro_stock *stock;    /* Or NULL, until it is the outermost frame for a second time. */
    bool has_run;
    ro_tensor *slots[];
} ro_frame;

ro_frame *ro_frame_open(const ro_program *program);

/* Gives a frame back. Unless every step ran and every result was taken, pass `failed`. */
void ro_frame_close(ro_frame *frame, bool failed);
void ro_frame_free(ro_frame *frame);

/* Runs the steps, once the slots of the parameters are filled. */
ro_status ro_frame_run(ro_frame *frame, ro_job *job);

/* An owned result, or NULL for one that is not wanted. Take each in order. */
static inline ro_tensor *ro_frame_take(ro_frame *frame, ro_result result) {
    ro_tensor *value = frame->slots[result.slot];

    if (!result.moves)
        return ro_ref(value);
    frame->slots[result.slot] = NULL;
    return value;
}

/* Lends a step its inputs, as the frame's `run.in`. */
RO_INLINE ro_tensor **ro_gather_inputs(ro_frame *frame, const ro_step *step) {
    ro_tensor **inputs = (ro_tensor **)frame->run.in, *const *slots = frame->slots;
    const int32_t *sources = step->inputs;

    for (int32_t i = 0, count = step->num_inputs; i < count; i++)
        inputs[i] = slots[sources[i]];
    return inputs;
}

/* Sets up the frame's `run` for a step. */
RO_INLINE ro_run *ro_aim(ro_frame *frame, const ro_step *step) {
    ro_run *run = &frame->run;

    ro_gather_inputs(frame, step);
    run->op = step->call->op;
    run->attrs = step->call->attrs;
    run->out = frame->slots + step->first_output;
    run->spares = frame->spares + step->first_output;
    run->num_inputs = step->num_inputs;
    run->num_outputs = step->num_outputs;
    run->donated = step->donated;
    run->node = step->node->name;
    return run;
}

/* Empties a slot that owns its value, if it still has one. */
RO_INLINE void ro_frame_drop(ro_frame *frame, int32_t slot) {
    enum { LARGEST_SPARE = 1024 };
    ro_tensor *value = frame->slots[slot], **spare = &frame->spares[slot];
    if (!value)
        return;

    frame->slots[slot] = NULL;
    if (!*spare && value->size <= LARGEST_SPARE && !value->base &&
        ro_dtype_in(value->dtype, RO_PLAIN) && ro_tensor_is_writable(value))
        *spare = value;
    else
        ro_unref(value);
}

/* Empties the slots that a step was the last to use. */
RO_INLINE void ro_drop_dead(ro_frame *frame, const ro_step *step) {
    for (const int32_t *slot = step->dying; *slot != RO_NO_SLOT; slot++)
        ro_frame_drop(frame, *slot);
}

/* The fewest elements for which a chain of steps pays. */
enum { RO_LEAST_FUSED = 8192 };

/* Whether an input of an elementwise step has the shape of `model`, or is a scalar and may be. */
RO_INLINE bool ro_input_fits(const ro_step *step, int32_t index, const ro_tensor *input,
                             const ro_tensor *model) {
    return input == model || (input->shape.rank == 0 && !(step->whole_inputs >> index & 1)) ||
           ro_shape_equal(input->shape, model->shape);
}

/* Runs a step before its turn, and leaves its inputs as they are. */
ro_status ro_run_ahead(ro_frame *frame, const ro_step *step);

/*
 * Runs as one the elementwise steps from `*next` on whose results have the shape of `model`, and
 * moves `*next` past them. It may take none.
 */
ro_status ro_run_chain(ro_frame *frame, const ro_tensor *model, const ro_step **next);

/* Runs the product at `*next` with the chain that follows it, if any, and moves `*next` on. */
ro_status ro_run_product(ro_frame *frame, const ro_step **next);

/* Whether a step's output can be kept, because all of its inputs are there and have versions. */
RO_INLINE bool ro_is_derived(const ro_frame *frame, const ro_step *step) {
    for (int32_t i = 0; step->memo && i < step->num_inputs; i++) {
        if (!frame->slots[step->inputs[i]] || !ro_version_of(frame->slots[step->inputs[i]]))
            return false;
    }
    return step->memo;
}

/* An owned input of a step that has bodies. A donated one is taken from the caller. */
ro_tensor *ro_input_take(ro_run *run, int32_t index);

/* Adds the op, the node and its origin to the recorded failure. */
ro_status ro_blame_step(const ro_node *node);

#endif
