/*
 * Runs of elementwise steps over large tensors, in one pass over blocks that stay in cache.
 *
 * A chain is found while the program runs, from the real shapes. It takes only steps that cannot
 * fail, and ends before any other, which then runs as usual. It uses the steps' own loops, so the
 * bits are the same too.
 */
#include <stdalign.h>

#include "core/pool.h"
#include "graph/executor.h"
#include "kernels/arithmetic.h"
#include "kernels/pack.h"
#include "resources/variable.h"

enum { MOST_LINKS = 16, MOST_BUFFERS = 6, BLOCK_BYTES = 4096 };

/* Where a loop finds an operand: in a whole tensor, or in a block's buffer. */
typedef struct place {
    char *data; /* NULL for a buffer. */
    int32_t buffer;
    int64_t step; /* In bytes; 0 for a scalar. */
} place;

typedef struct link {
    const ro_step *step;
    ro_loop *loop;
    int32_t num_operands;
    place operands[RO_MAX_OPERANDS];
} link;

typedef struct chain {
    ro_frame *frame;
    const ro_step *first, *end;
    const ro_tensor *model; /* Of the shape of every result. */
    link links[MOST_LINKS + 1];
    int32_t num_links;
    int64_t widest;
} chain;

static void run_blocks(void *argument, int64_t begin, int64_t end) {
    const chain *work = argument;
    alignas(64) char buffers[MOST_BUFFERS][BLOCK_BYTES];
    int64_t block = BLOCK_BYTES / work->widest;

    for (int64_t at = begin; at < end; at += block) {
        for (const link *one = work->links; one < work->links + work->num_links; one++) {
            char *data[RO_MAX_OPERANDS];
            int64_t steps[RO_MAX_OPERANDS];

            for (int32_t i = 0; i < one->num_operands; i++) {
                const place *operand = &one->operands[i];
                data[i] =
                    operand->data ? operand->data + at * operand->step : buffers[operand->buffer];
                steps[i] = operand->step;
            }
            one->loop(data, steps, ro_min(block, end - at));
        }
    }
}

/* ---- Finding a chain ------------------------------------------------------------------------ */

/* The link that computes a slot, or NULL if its value is there already. */
static link *producer(chain *work, int32_t slot) {
    for (int32_t i = 0; i < work->num_links; i++) {
        if (work->links[i].step->first_output == slot)
            return &work->links[i];
    }
    return NULL;
}

static bool joins(chain *work, const ro_step *step) {
    bool is_full_size = false;

    if (!step->loop || work->num_links == MOST_LINKS)
        return false;

    for (int32_t i = 0; i < step->num_inputs; i++) {
        const ro_tensor *input = work->frame->slots[step->inputs[i]];

        if (producer(work, step->inputs[i]) || ro_shape_equal(input->shape, work->model->shape))
            is_full_size = true;
        else if (input->shape.rank != 0)
            return false;
    }
    return is_full_size;
}

/* A read between the links can go ahead of them, since none of them changes a variable. */
static bool reads_ahead(chain *work, const ro_step *step) {
    ro_tensor **slots = work->frame->slots;
    ro_variable *variable;

    if (step->role != RO_STEP_READ || work->num_links == 0 ||
        ro_variable_open(slots[step->inputs[0]], step->dtype, &variable))
        return false;

    slots[step->first_output] = ro_ref(variable->value);
    ro_variable_close(variable);
    return true;
}

static void find_links(chain *work) {
    const ro_program *program = work->frame->program;

    for (work->end = work->first; work->end < program->steps + program->num_steps; work->end++) {
        if (joins(work, work->end))
            work->links[work->num_links++] =
                (link){work->end, work->end->loop, work->end->num_inputs + 1, {{0}}};
        else if (!reads_ahead(work, work->end))
            break;
    }
}

static bool ends_at(const ro_step *step, int32_t slot) {
    for (int32_t i = 0; i < step->num_inputs; i++) {
        if (step->donated >> i & 1 && step->inputs[i] == slot)
            return true;
    }
    for (int32_t i = 0; i < step->num_dying; i++) {
        if (step->dying[i] == slot)
            return true;
    }
    return false;
}

/* The step of the chain at which a slot dies, or NULL if it lives on. */
static const ro_step *last_use(const chain *work, int32_t slot) {
    for (const ro_step *step = work->first; step < work->end; step++) {
        if (ends_at(step, slot))
            return step;
    }
    return NULL;
}

/* ---- Ending in a variable ------------------------------------------------------------------- */

/* Whether only the variable, and reads that die in the chain, hold its value. */
static bool can_overwrite(const chain *work, const ro_tensor *value) {
    ro_tensor *const *slots = work->frame->slots;
    intptr_t holders = 1;

    for (const ro_step *step = work->first; step < work->end; step++) {
        for (int32_t i = 0; i < step->num_inputs; i++)
            holders += step->donated >> i & 1 && slots[step->inputs[i]] == value;
    }
    return !value->base && ro_shape_equal(value->shape, work->model->shape) &&
           atomic_load(&((ro_tensor *)value)->object.refs) == holders;
}

/* If the next step only gives the last result to a variable, locks that and takes the step in. */
static ro_variable *open_destination(chain *work) {
    const ro_program *program = work->frame->program;
    const ro_step *update = work->end, *last = work->links[work->num_links - 1].step;
    ro_variable *variable;

    if (update == program->steps + program->num_steps || update->role != RO_STEP_UPDATE ||
        update->inputs[1] != last->first_output || !ends_at(update, last->first_output) ||
        ro_variable_open_to_update(work->frame->slots[update->inputs[0]], last->dtype, &variable))
        return NULL;

    ro_loop *loop;
    if (!can_overwrite(work, variable->value) ||
        ro_update_loop(update->call->op->spec.variant, variable->value, &loop)) {
        ro_variable_close(variable);
        return NULL;
    }

    work->links[work->num_links++] = (link){update, loop, 3, {{0}}};
    work->end++;
    return variable;
}

/* ---- Places --------------------------------------------------------------------------------- */

static place place_of(const ro_tensor *tensor) {
    return (place){.data = tensor->data, .step = tensor->shape.rank ? ro_sizeof(tensor->dtype) : 0};
}

static place place_of_input(chain *work, int32_t slot) {
    const link *source = producer(work, slot);
    return source ? source->operands[0] : place_of(work->frame->slots[slot]);
}

/* A result that dies in the chain gets a buffer while one is free, and any other gets a tensor. */
static ro_status place_result(chain *work, link *one, const ro_step **busy_until) {
    const ro_step *step = one->step, *death = last_use(work, step->first_output);

    for (int32_t buffer = 0; death && buffer < MOST_BUFFERS; buffer++) {
        if (!busy_until[buffer] || busy_until[buffer] < step) {
            busy_until[buffer] = death;
            one->operands[0] = (place){.buffer = buffer, .step = ro_sizeof(step->dtype)};
            return RO_OK;
        }
    }

    ro_tensor *result = ro_tensor_alloc(step->dtype, work->model->shape);
    if (!result)
        return ro_blame_step(step->node);

    work->frame->slots[step->first_output] = result;
    one->operands[0] = place_of(result);
    return RO_OK;
}

static ro_status place_operands(chain *work, const ro_variable *destination) {
    const ro_step *busy_until[MOST_BUFFERS] = {0};

    for (link *one = work->links; one < work->links + work->num_links; one++) {
        const ro_step *step = one->step;

        if (step->role == RO_STEP_UPDATE && destination) {
            one->operands[0] = one->operands[1] = place_of(destination->value);
            one->operands[2] = place_of_input(work, step->inputs[1]);
        } else {
            for (int32_t i = 0; i < step->num_inputs; i++)
                one->operands[i + 1] = place_of_input(work, step->inputs[i]);
            RO_TRY(place_result(work, one, busy_until));
        }

        for (int32_t i = 0; i < one->num_operands; i++)
            work->widest = ro_max(work->widest, one->operands[i].step);
    }
    return RO_OK;
}

ro_status ro_run_chain(ro_frame *frame, ro_job *job, const ro_tensor *model, const ro_step **next) {
    chain work = {.frame = frame, .first = *next, .model = model, .widest = 1};
    int64_t size = model->size;

    find_links(&work);
    if (work.num_links == 0)
        return RO_OK;

    ro_variable *destination = open_destination(&work);
    if (work.end == work.first + 1)
        return RO_OK; /* A step by itself can work in place. */

    ro_status status = place_operands(&work, destination);
    if (status == RO_OK) {
        int64_t block = BLOCK_BYTES / work.widest;
        int64_t grain = ro_max(ro_grain(work.widest * work.num_links) / block, 1) * block;
        ro_parallel_for(job->threads, size, grain, run_blocks, &work);
    }

    if (destination)
        ro_variable_close(destination);
    for (const ro_step *step = work.first; status == RO_OK && step < work.end; step++)
        ro_drop_dead(frame, step);

    *next = work.end;
    return status == RO_OK ? ro_job_tick(job, size) : status;
}
