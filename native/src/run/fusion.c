/*
 * Runs of elementwise steps over large tensors, in one pass over blocks that stay in cache.
 *
 * A chain is found while the program runs, from the real shapes. It takes only steps that cannot
 * fail, and ends before any other, which then runs as usual. It rounds wherever the steps would, so
 * the bits are the same too, apart from which NaN comes of two.
 *
 * An operand may be a *row*, which is broadcast along the leading axes. The reads and the small
 * steps that work out such rows run ahead of the chain. A chain that follows a product is offered
 * to its kernel as an epilogue. So a layer's bias, batch normalization, shortcut and activation
 * need no pass over memory of their own.
 */
#include "core/derived.h"
#include "kernels/arithmetic.h"
#include "run/chain.h"
#include "state/variable.h"

enum { MOST_AHEAD = 64 };

/* ---- Finding a chain ------------------------------------------------------------------------ */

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

/* Whether a normalization has the shapes that it wants, and only its first output is used. */
static bool normalizes_rows(ro_chain *work, const ro_step *step) {
    ro_tensor *const *slots = work->frame->slots;
    ro_shape shape = work->model->shape;
    ro_run run = {.op = step->call->op, .attrs = step->call->attrs};
    int32_t x = step->inputs[RO_NORMALIZED];

    if (shape.rank != (int32_t)strlen(ro_attr_string(&run, "data_format")) ||
        (!ro_producer(work, x) && !ro_shape_equal(slots[x]->shape, shape)))
        return false;

    for (int32_t i = RO_SCALE; i <= RO_VARIANCE; i++) {
        if (ro_producer(work, step->inputs[i]) ||
            !ro_shape_equal(slots[step->inputs[i]]->shape, RO_VECTOR(shape.dims[shape.rank - 1])))
            return false;
    }
    for (int32_t i = 1; i < step->num_outputs; i++) {
        if (!ro_ends_at(step, step->first_output + i))
            return false;
    }
    return true;
}

static bool joins(ro_chain *work, const ro_step *step) {
    bool is_full_size = false;

    if (step->normalizes)
        return normalizes_rows(work, step);
    if (!step->loop || ro_is_derived(work->frame, step))
        return false;

    for (int32_t i = 0; i < step->num_inputs; i++) {
        const ro_tensor *input = work->frame->slots[step->inputs[i]];

        if (ro_producer(work, step->inputs[i]) ||
            ro_shape_equal(input->shape, work->model->shape)) {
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

static bool has_begun(const ro_chain *work) {
    return work->num_links > 0 || work->follows_product;
}

/* A read between the links can go ahead of them, since none of them changes a variable. */
static bool reads_ahead(ro_chain *work, const ro_step *step) {
    ro_tensor **slots = work->frame->slots;
    ro_access access;

    if (step->role != RO_STEP_READ || !has_begun(work) ||
        !ro_variable_try_begin(&access, slots[step->inputs[0]], step->dtype, RO_READS))
        return false;

    slots[step->first_output] = ro_ref(ro_read(&access, 0));
    ro_count_read(slots[step->first_output]);
    ro_end(&access, RO_OK);
    return true;
}

/* So can a small step that needs none of them. If it fails, it does so again in its own turn. */
static bool runs_ahead(ro_chain *work, const ro_step *step) {
    if (!step->is_small || !has_begun(work))
        return false;

    for (int32_t i = 0; i < step->num_inputs; i++) {
        if (ro_producer(work, step->inputs[i]) ||
            work->frame->slots[step->inputs[i]]->size >= RO_LEAST_FUSED)
            return false;
    }
    return ro_run_ahead(work->frame, step) == RO_OK;
}

static void add_link(ro_chain *work, const ro_step *step, ro_loop *loop) {
    work->links[work->num_links++] = (ro_chain_link){.step = step, .loop = loop};
}

static void find_links(ro_chain *work, ro_frame *frame, const ro_step *step, const ro_tensor *model,
                       bool follows_product) {
    const ro_step *last = frame->program->steps + frame->program->num_steps;

    work->frame = frame;
    work->first = work->end = step;
    work->model = model;
    work->follows_product = follows_product;
    work->num_links = work->num_rows = 0;
    work->widest = 1;

    for (; step < last && step - work->end < MOST_AHEAD && work->num_links < RO_LONG_CHAIN;
         step++) {
        if (joins(work, step)) {
            if (step->normalizes)
                add_link(work, step, ro_loop_for(&ro_sub_loops, RO_FLOAT32));
            add_link(work, step,
                     step->normalizes ? ro_loop_for(&ro_add_product_loops, RO_FLOAT32)
                                      : step->loop);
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

/* ---- Ending in a variable ------------------------------------------------------------------- */

/* Whether only the variable, and reads that die in the chain, hold its value. */
static bool can_overwrite(const ro_chain *work, const ro_tensor *value) {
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
static const ro_tensor *open_destination(ro_chain *work, ro_access *access) {
    const ro_program *program = work->frame->program;
    const ro_step *update = work->end, *last = work->links[work->num_links - 1].step;

    if (update == program->steps + program->num_steps || update->role != RO_STEP_UPDATE ||
        update->inputs[1] != last->first_output || !ro_ends_at(update, last->first_output) ||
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
        add_link(work, update, loop);
    work->end++;
    ro_unsettle(value);
    return value;
}

/* ---- Running -------------------------------------------------------------------------------- */

ro_status ro_run_chain(ro_frame *frame, const ro_tensor *model, const ro_step **next) {
    ro_chain work;

    find_links(&work, frame, *next, model, false);
    if (work.num_links == 0)
        return RO_OK;

    ro_access access;
    const ro_tensor *destination = open_destination(&work, &access);
    if (work.num_links == 1 && !destination)
        return RO_OK; /* A step by itself can work in place. */

    ro_status status = ro_chain_prepare(&work, destination);
    if (status == RO_OK)
        ro_chain_run(&work);
    if (destination)
        ro_end(&access, status);

    *next = work.end;
    return ro_chain_end(&work, status);
}

/* The product goes on reading its inputs, so the chain must not take one for a result. */
static ro_status prepare_epilogue(ro_chain *work, const ro_step *product) {
    ro_tensor *const *slots = work->frame->slots;

    for (int32_t i = 0; i < product->num_inputs; i++)
        ro_ref(slots[product->inputs[i]]);
    ro_status status = ro_chain_prepare(work, NULL);
    for (int32_t i = 0; i < product->num_inputs; i++)
        ro_unref(slots[product->inputs[i]]);
    return status;
}

static ro_status multiply(ro_frame *frame, const ro_step *step, ro_epilogue *epilogue) {
    ro_run *run = ro_aim(frame, step);

    run->epilogue = epilogue;
    ro_status status = run->out[0]->size > 0 ? run->op->spec.kernel(run) : RO_OK;
    run->epilogue = NULL;
    return status == RO_OK ? RO_OK : ro_blame_step(step->node);
}

ro_status ro_run_product(ro_frame *frame, const ro_step **next) {
    const ro_step *step = (*next)++;
    ro_run *run = ro_aim(frame, step);
    if (run->op->spec.shape(run))
        return ro_blame_step(step->node);

    const ro_tensor *product = run->out[0];
    int64_t elements = product->size + run->in[0]->size + run->in[step->num_inputs - 1]->size;
    ro_chain work;

    work.num_links = 0;
    if (product->size >= RO_LEAST_FUSED)
        find_links(&work, frame, *next, product, true);

    if (work.num_links == 0) {
        RO_TRY(multiply(frame, step, NULL));
    } else {
        ro_status status = prepare_epilogue(&work, step);

        if (status == RO_OK)
            status = multiply(frame, step, &work.epilogue);
        if (status == RO_OK && !work.epilogue.is_taken)
            ro_chain_run(&work);
        *next = work.end;
        RO_TRY(ro_chain_end(&work, status));
    }
    ro_drop_dead(frame, step);
    return ro_job_tick(run->job, elements);
}
