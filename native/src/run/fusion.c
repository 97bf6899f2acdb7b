/*
 * Runs of elementwise steps over large tensors, in one pass over blocks that stay in cache.
 *
 * A chain is found while the program runs, from the real shapes. It takes only steps that cannot
 * fail, and ends before any other, which then runs as usual. It rounds wherever the steps would, so
 * the bits are the same too, apart from which NaN comes of two.
 *
 * An operand may be a *row*, which is broadcast along the leading axes. The reads and the small
 * steps that work out such rows run ahead of the chain. So a layer's bias, batch normalization,
 * shortcut and activation are one pass, over the buffer that its product has just filled.
 */
#include <stdalign.h>

#include "core/pool.h"
#include "kernels/arithmetic.h"
#include "kernels/pack.h"
#include "run/executor.h"
#include "state/variable.h"

enum { MOST_LINKS = 16, MOST_BUFFERS = 6, BLOCK_BYTES = 2048, MOST_AHEAD = 64 };

/* Where a loop finds an operand: in a whole tensor, or in a block's buffer. */
typedef struct place {
    char *data; /* NULL for a buffer. */
    int32_t buffer;
    int64_t step; /* In bytes; 0 for a scalar. */
    int64_t
        period; /* For a row, which is repeated to one block past its end: its length. Else 0. */
} place;

typedef struct link {
    const ro_step *step;
    ro_loop *loop;
    place operands[RO_MAX_OPERANDS]; /* The unused ones are zero. */
} link;

typedef struct chain {
    ro_frame *frame;
    const ro_step *first, *end;
    const ro_tensor *model; /* Of the shape of every result. */
    link links[MOST_LINKS + 1];
    ro_tensor *rows[MOST_LINKS * RO_MAX_OPERANDS];
    int32_t num_links, num_rows;
    int64_t widest;
} chain;

/* A link as one thread runs it: where its operands are, and how far they move with each block. */
typedef struct cursor {
    char *data[RO_MAX_OPERANDS];
    int64_t steps[RO_MAX_OPERANDS], advances[RO_MAX_OPERANDS];
    ro_loop *loop;
} cursor;

/* An operand of a cursor that is a row, and so goes back by a period whenever it passes one. */
typedef struct wrap {
    char **data, *end;
    int64_t bytes;
} wrap;

static void run_blocks(void *argument, int64_t begin, int64_t end) {
    const chain *work = argument;
    const int64_t block = BLOCK_BYTES / work->widest;
    alignas(64) char buffers[MOST_BUFFERS][BLOCK_BYTES];
    cursor cursors[MOST_LINKS + 1], *last = cursors + work->num_links;
    wrap wraps[MOST_LINKS * RO_MAX_OPERANDS], *last_wrap = wraps;

    for (cursor *one = cursors; one < last; one++) {
        const link *source = &work->links[one - cursors];

        one->loop = source->loop;
        for (int32_t i = 0; i < RO_MAX_OPERANDS; i++) {
            place operand = source->operands[i];
            int64_t period = operand.period, step = operand.step;

            one->data[i] = operand.data ? operand.data + (period ? begin % period : begin) * step
                                        : buffers[operand.buffer];
            one->steps[i] = step;
            one->advances[i] = operand.data ? (period ? block % period : block) * step : 0;
            if (period)
                *last_wrap++ = (wrap){&one->data[i], operand.data + period * step, period * step};
        }
    }

    for (int64_t left = end - begin; left > block; left -= block) {
        for (cursor *one = cursors; one < last; one++) {
            one->loop(one->data, one->steps, block);
            for (int32_t i = 0; i < RO_MAX_OPERANDS; i++)
                one->data[i] += one->advances[i];
        }
        for (const wrap *row = wraps; row < last_wrap; row++)
            *row->data -= *row->data >= row->end ? row->bytes : 0;
    }
    for (cursor *one = cursors; one < last; one++)
        one->loop(one->data, one->steps, (end - begin - 1) % block + 1);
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

/* Whether a small tensor has the last dimensions of the model, perhaps after some of length 1. */
static bool is_row(const ro_tensor *input, const ro_tensor *model) {
    ro_shape own = input->shape, whole = model->shape;
    if (own.rank == 0 || own.rank > whole.rank || input->size >= RO_LEAST_FUSED)
        return false;

    while (own.rank > 0 && own.dims[0] == 1)
        own = ro_subshape(own, 1, own.rank);
    return ro_shape_equal(own, ro_subshape(whole, whole.rank - own.rank, whole.rank));
}

static bool takes_row(const ro_step *step, int32_t index, const ro_tensor *input,
                      const ro_tensor *model) {
    if (step->adds_bias)
        return index == 1 && model->shape.rank >= 2 &&
               ro_shape_equal(input->shape, RO_VECTOR(model->shape.dims[model->shape.rank - 1])) &&
               is_row(input, model);
    return step->call->op->spec.shape == ro_broadcast_rule && is_row(input, model);
}

static bool joins(chain *work, const ro_step *step) {
    bool is_full_size = false;

    if (!step->loop)
        return false;

    for (int32_t i = 0; i < step->num_inputs; i++) {
        const ro_tensor *input = work->frame->slots[step->inputs[i]];

        if (producer(work, step->inputs[i]) || ro_shape_equal(input->shape, work->model->shape)) {
            is_full_size = true;
            if (step->adds_bias && i == 1)
                return false;
        } else if (!takes_row(step, i, input, work->model) &&
                   (step->adds_bias || !ro_input_fits(step, i, input, work->model))) {
            return false;
        }
    }
    return is_full_size;
}

/* A read between the links can go ahead of them, since none of them changes a variable. */
static bool reads_ahead(chain *work, const ro_step *step) {
    ro_tensor **slots = work->frame->slots;
    ro_access access;

    if (step->role != RO_STEP_READ || work->num_links == 0 ||
        !ro_variable_try_begin(&access, slots[step->inputs[0]], step->dtype, RO_READS))
        return false;

    slots[step->first_output] = ro_ref(ro_read(&access, 0));
    ro_end(&access, RO_OK);
    return true;
}

/* So can a small step that needs none of them. If it fails, it does so again in its own turn. */
static bool runs_ahead(chain *work, const ro_step *step) {
    if (!step->is_small || work->num_links == 0)
        return false;

    for (int32_t i = 0; i < step->num_inputs; i++) {
        if (producer(work, step->inputs[i]) ||
            work->frame->slots[step->inputs[i]]->size >= RO_LEAST_FUSED)
            return false;
    }
    return ro_run_ahead(work->frame, step) == RO_OK;
}

static void find_links(chain *work) {
    const ro_program *program = work->frame->program;
    const ro_step *step = work->end = work->first, *last = program->steps + program->num_steps;

    for (; step < last && step - work->end < MOST_AHEAD && work->num_links < MOST_LINKS; step++) {
        if (joins(work, step)) {
            work->links[work->num_links++] = (link){.step = step, .loop = step->loop};
            work->end = step + 1;
        } else if (!reads_ahead(work, step) && !runs_ahead(work, step)) {
            break;
        }
    }

    /* The steps that no link came after are left for their own turn. */
    for (const ro_step *early = work->end; early < step; early++) {
        for (int32_t i = 0; i < early->num_outputs; i++)
            ro_frame_drop(work->frame, early->first_output + i);
    }
}

static bool ends_at(const ro_step *step, int32_t slot) {
    for (const int32_t *dying = step->dying; *dying != RO_NO_SLOT; dying++) {
        if (*dying == slot)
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
        for (const int32_t *dying = step->dying; *dying != RO_NO_SLOT; dying++)
            holders += slots[*dying] == value;
    }
    return !value->base && ro_shape_equal(value->shape, work->model->shape) &&
           atomic_load(&((ro_tensor *)value)->object.refs) == holders;
}

/*
 * If the next step only gives the last result to a variable, begins an access to that and takes the
 * step in. It gives the value to write over, which no transaction concerns and no other reader
 * holds.
 */
static const ro_tensor *open_destination(chain *work, ro_access *access) {
    const ro_program *program = work->frame->program;
    const ro_step *update = work->end, *last = work->links[work->num_links - 1].step;

    if (update == program->steps + program->num_steps || update->role != RO_STEP_UPDATE ||
        update->inputs[1] != last->first_output || !ends_at(update, last->first_output) ||
        !ro_variable_try_begin(access, work->frame->slots[update->inputs[0]], last->dtype,
                               RO_WRITES))
        return NULL;

    const ro_tensor *value = ro_read(access, 0);
    ro_loop *loop;
    if (!can_overwrite(work, value) ||
        ro_update_loop(update->call->op->spec.variant, value, &loop)) {
        ro_end(access, RO_OK);
        return NULL;
    }

    /* An assignment needs no link: the last one can write straight into the variable. */
    if (update->call->op->spec.variant != RO_UPDATE_ASSIGN)
        work->links[work->num_links++] = (link){.step = update, .loop = loop};
    work->end++;
    return value;
}

/* ---- Places --------------------------------------------------------------------------------- */

static place place_of(const ro_tensor *tensor) {
    return (place){.data = tensor->data, .step = tensor->shape.rank ? ro_sizeof(tensor->dtype) : 0};
}

/* Repeats a row, so that a block can start anywhere in it. */
static ro_status place_row(chain *work, const ro_tensor *row, place *operand) {
    int64_t step = ro_sizeof(row->dtype), bytes = ro_tensor_bytes(row);
    ro_tensor *repeated = ro_tensor_alloc(row->dtype, RO_VECTOR(row->size + BLOCK_BYTES / step));
    if (!repeated)
        return ro_failure();

    char *data = repeated->data;
    memcpy(data, row->data, bytes);
    for (int64_t done = bytes; done < bytes + BLOCK_BYTES; done *= 2)
        memcpy(data + done, data, ro_min(done, bytes + BLOCK_BYTES - done));

    work->rows[work->num_rows++] = repeated;
    *operand = (place){.data = data, .step = step, .period = row->size};
    return RO_OK;
}

static ro_status place_input(chain *work, int32_t slot, place *operand) {
    const link *source = producer(work, slot);
    const ro_tensor *input = work->frame->slots[slot];

    if (!source && input->shape.rank > 0 && input->size < work->model->size)
        return place_row(work, input, operand);
    *operand = source ? source->operands[0] : place_of(input);
    return RO_OK;
}

/* An input of the chain that no link after this one reads, and that nothing else holds. */
static ro_tensor *spent_input(const chain *work, const link *last) {
    for (const link *one = work->links; one <= last; one++) {
        for (const int32_t *slot = one->step->dying; *slot != RO_NO_SLOT; slot++) {
            ro_tensor *input = work->frame->slots[*slot];

            if (input && *slot < work->first->first_output && input->dtype == last->step->dtype &&
                ro_shape_equal(input->shape, work->model->shape) && ro_tensor_is_writable(input))
                return ro_ref(input);
        }
    }
    return NULL;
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

    ro_tensor *result = spent_input(work, one);
    if (!result && !(result = ro_tensor_alloc(step->dtype, work->model->shape)))
        return ro_blame_step(step->node);

    work->frame->slots[step->first_output] = result;
    one->operands[0] = place_of(result);
    return RO_OK;
}

static ro_status place_operands(chain *work, const ro_tensor *destination) {
    const ro_step *busy_until[MOST_BUFFERS] = {0};

    for (link *one = work->links; one < work->links + work->num_links; one++) {
        const ro_step *step = one->step;

        if (step->role == RO_STEP_UPDATE && destination) {
            one->operands[1] = place_of(destination);
            RO_TRY(place_input(work, step->inputs[1], &one->operands[2]));
        } else {
            for (int32_t i = 0; i < step->num_inputs; i++)
                RO_TRY(place_input(work, step->inputs[i], &one->operands[i + 1]));
        }

        if (destination && one == work->links + work->num_links - 1)
            one->operands[0] = place_of(destination);
        else
            RO_TRY(place_result(work, one, busy_until));

        for (int32_t i = 0; i < RO_MAX_OPERANDS; i++)
            work->widest = ro_max(work->widest, one->operands[i].step);
    }
    return RO_OK;
}

/* ---- Products and sums in one loop ---------------------------------------------------------- */

/* Makes a link that adds or subtracts the product before it do the multiplying too, if it can. */
static bool try_to_absorb(const chain *work, link *sum, const link *product) {
    ro_dtype dtype = product->step->dtype;
    int32_t slot = product->step->first_output;
    const int32_t *inputs = sum->step->inputs;

    if (product->loop != ro_loop_for(&ro_mul_loops, dtype) || last_use(work, slot) != sum->step ||
        sum->step->num_inputs != 2 || (inputs[0] == slot) == (inputs[1] == slot))
        return false;

    ro_loop *loop = NULL;
    if (sum->loop == ro_loop_for(&ro_add_loops, dtype))
        loop = ro_loop_for(&ro_add_product_loops, dtype);
    if (sum->loop == ro_loop_for(&ro_sub_loops, dtype) && inputs[1] == slot)
        loop = ro_loop_for(&ro_sub_product_loops, dtype);
    if (!loop || product->operands[0].data)
        return false;

    bool scales_first = product->operands[1].step == 0;
    sum->loop = loop;
    sum->operands[1] = sum->operands[inputs[0] == slot ? 2 : 1];
    sum->operands[2] = product->operands[scales_first ? 2 : 1];
    sum->operands[3] = product->operands[scales_first ? 1 : 2];
    return true;
}

static void pair_links(chain *work) {
    int32_t kept = 1;

    for (int32_t i = 1; i < work->num_links; i++) {
        if (try_to_absorb(work, &work->links[i], &work->links[kept - 1]))
            kept--;
        work->links[kept++] = work->links[i];
    }
    work->num_links = kept;
}

/* ---- Running -------------------------------------------------------------------------------- */

ro_status ro_run_chain(ro_frame *frame, const ro_tensor *model, const ro_step **next) {
    ro_job *job = frame->run.job;
    chain work = {.frame = frame, .first = *next, .model = model, .widest = 1};
    int64_t size = model->size;

    find_links(&work);
    if (work.num_links == 0)
        return RO_OK;

    ro_access access;
    const ro_tensor *destination = open_destination(&work, &access);
    if (work.end == work.first + 1)
        return RO_OK; /* A step by itself can work in place. */

    ro_status status = place_operands(&work, destination);
    if (status == RO_OK) {
        pair_links(&work);

        int64_t block = BLOCK_BYTES / work.widest;
        int64_t grain = ro_max(ro_grain(work.widest * work.num_links) / block, 1) * block;
        ro_parallel_for(job->threads, size, grain, run_blocks, &work);
    }

    if (destination)
        ro_end(&access, status);
    while (work.num_rows > 0)
        ro_unref(work.rows[--work.num_rows]);
    for (const ro_step *step = work.first; status == RO_OK && step < work.end; step++)
        ro_drop_dead(frame, step);

    *next = work.end;
    return status == RO_OK ? ro_job_tick(job, size) : status;
}
