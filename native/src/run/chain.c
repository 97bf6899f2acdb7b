/* Running a chain: in blocks that stay in cache, each of which goes through every link. */
#include "run/chain.h"

#include <stdalign.h>

#include "core/pool.h"
#include "kernels/arithmetic.h"
#include "kernels/elementwise.h"

enum { MOST_BUFFERS = 6, BLOCK_BYTES = 2048 };

/* The step of the chain at which a slot dies, or NULL if it lives on. */
static const ro_step *last_use(const ro_chain *work, int32_t slot) {
    for (const ro_step *step = work->first; step < work->end; step++) {
        if (ro_ends_at(step, slot))
            return step;
    }
    return NULL;
}

/* ---- Places --------------------------------------------------------------------------------- */

static ro_place place_of(const ro_tensor *tensor) {
    return (ro_place){.data = tensor->data,
                      .step = tensor->shape.rank ? ro_sizeof(tensor->dtype) : 0};
}

/* Repeats a row, so that a block can start anywhere in it. */
static ro_status place_row(ro_chain *work, const ro_tensor *row, ro_place *operand) {
    int64_t step = ro_sizeof(row->dtype), bytes = ro_tensor_bytes(row);
    ro_tensor *repeated = ro_tensor_alloc(row->dtype, RO_VECTOR(row->size + BLOCK_BYTES / step));
    if (!repeated)
        return ro_failure();

    char *data = repeated->data;
    memcpy(data, row->data, bytes);
    for (int64_t done = bytes; done < bytes + BLOCK_BYTES; done *= 2)
        memcpy(data + done, data, ro_min(done, bytes + BLOCK_BYTES - done));

    work->rows[work->num_rows++] = repeated;
    *operand = (ro_place){.data = data, .step = step, .period = row->size};
    return RO_OK;
}

static ro_status place_input(ro_chain *work, int32_t slot, ro_place *operand) {
    const ro_chain_link *source = ro_producer(work, slot);
    const ro_tensor *input = work->frame->slots[slot];

    if (!source && input->shape.rank > 0 && input->size < work->model->size)
        return place_row(work, input, operand);
    *operand = source ? source->operands[0] : place_of(input);
    return RO_OK;
}

/* An input of the chain that no link after this one reads, and that nothing else holds. */
static ro_tensor *spent_input(const ro_chain *work, const ro_chain_link *last) {
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a chain has a first step. */
    int32_t first_own = work->first->first_output;

    for (const ro_chain_link *one = work->links; one <= last; one++) {
        for (const int32_t *slot = one->step->dying; *slot != RO_NO_SLOT; slot++) {
            ro_tensor *input = work->frame->slots[*slot];

            if (input && *slot < first_own && input->dtype == last->step->dtype &&
                ro_shape_equal(input->shape, work->model->shape) && ro_tensor_is_writable(input))
                return ro_ref(input);
        }
    }
    return NULL;
}

/* A result that dies in the chain gets a buffer while one is free, and any other gets a tensor. */
static ro_status place_result(ro_chain *work, ro_chain_link *one, const ro_step **busy_until) {
    const ro_step *step = one->step, *death = last_use(work, step->first_output);

    for (int32_t buffer = 0; death && buffer < MOST_BUFFERS; buffer++) {
        if (!busy_until[buffer] || busy_until[buffer] < step) {
            busy_until[buffer] = death;
            one->operands[0] = (ro_place){.buffer = buffer, .step = ro_sizeof(step->dtype)};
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

/* The two links of a normalization: x - mean, and offset + that * gain. */
static ro_status place_normalization(ro_chain *work, ro_chain_link *one,
                                     const ro_step **busy_until) {
    const ro_step *step = one->step;
    ro_tensor *const *slots = work->frame->slots;
    ro_place scale, gain;

    RO_TRY(place_input(work, step->inputs[RO_NORMALIZED], &one[0].operands[1]));
    RO_TRY(place_row(work, slots[step->inputs[RO_MEAN]], &one[0].operands[2]));
    RO_TRY(place_row(work, slots[step->inputs[RO_OFFSET]], &one[1].operands[1]));
    RO_TRY(place_row(work, slots[step->inputs[RO_SCALE]], &scale));
    RO_TRY(place_row(work, slots[step->inputs[RO_VARIANCE]], &gain));
    RO_TRY(place_result(work, one, busy_until));

    ro_run run = {.op = step->call->op, .attrs = step->call->attrs};
    float epsilon = (float)ro_attr_float(&run, "epsilon");
    int64_t size = sizeof epsilon, count = gain.period + BLOCK_BYTES / size;

    ro_loop_for(&ro_add_loops, RO_FLOAT32)((char *[]){gain.data, gain.data, (char *)&epsilon},
                                           (int64_t[]){size, size, 0}, count);
    ro_loop_for(&ro_rsqrt_loops, RO_FLOAT32)((char *[]){gain.data, gain.data},
                                             (int64_t[]){size, size}, count);
    ro_loop_for(&ro_mul_loops, RO_FLOAT32)((char *[]){gain.data, scale.data, gain.data},
                                           (int64_t[]){size, size, size}, count);

    one[1].operands[0] = one[1].operands[2] = one[0].operands[0];
    one[1].operands[3] = gain;
    work->widest = ro_max(work->widest, size);
    return RO_OK;
}

static ro_status place_operands(ro_chain *work, const ro_tensor *destination) {
    const ro_step *busy_until[MOST_BUFFERS] = {0};

    for (ro_chain_link *one = work->links; one < work->links + work->num_links; one++) {
        const ro_step *step = one->step;

        if (step->normalizes) {
            RO_TRY(place_normalization(work, one++, busy_until));
            if (destination && one == work->links + work->num_links - 1)
                one->operands[0] = place_of(destination);
            continue;
        }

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
static bool try_to_absorb(const ro_chain *work, ro_chain_link *sum, const ro_chain_link *product) {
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

static void pair_links(ro_chain *work) {
    int32_t kept = 1;

    for (int32_t i = 1; i < work->num_links; i++) {
        if (try_to_absorb(work, &work->links[i], &work->links[kept - 1]))
            kept--;
        work->links[kept++] = work->links[i];
    }
    work->num_links = kept;
}

/* ---- Running -------------------------------------------------------------------------------- */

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

/* Does blocks of `length` elements that start `pitch` apart, and then one of `last_length`. */
static void run_blocks(const ro_chain *work, int64_t begin, int64_t blocks, int64_t length,
                       int64_t pitch, int64_t last_length) {
    alignas(64) char buffers[MOST_BUFFERS][BLOCK_BYTES];
    cursor cursors[RO_MOST_LINKS], *last = cursors + work->num_links;
    wrap wraps[RO_MOST_LINKS * RO_MAX_OPERANDS], *last_wrap = wraps;

    for (cursor *one = cursors; one < last; one++) {
        const ro_chain_link *source = &work->links[one - cursors];

        one->loop = source->loop;
        for (int32_t i = 0; i < RO_MAX_OPERANDS; i++) {
            ro_place operand = source->operands[i];
            int64_t period = operand.period, step = operand.step;

            one->data[i] = operand.data ? operand.data + (period ? begin % period : begin) * step
                                        : buffers[operand.buffer];
            one->steps[i] = step;
            one->advances[i] = operand.data ? (period ? pitch % period : pitch) * step : 0;
            if (period)
                *last_wrap++ = (wrap){&one->data[i], operand.data + period * step, period * step};
        }
    }

    for (; blocks > 0; blocks--) {
        for (cursor *one = cursors; one < last; one++) {
            one->loop(one->data, one->steps, length);
            for (int32_t i = 0; i < RO_MAX_OPERANDS; i++)
                one->data[i] += one->advances[i];
        }
        for (const wrap *row = wraps; row < last_wrap; row++)
            *row->data -= *row->data >= row->end ? row->bytes : 0;
    }
    for (cursor *one = cursors; one < last; one++)
        one->loop(one->data, one->steps, last_length);
}

static void run_range(void *argument, int64_t begin, int64_t end) {
    const ro_chain *work = argument;
    int64_t block = BLOCK_BYTES / work->widest, whole = (end - begin - 1) / block;

    run_blocks(work, begin, whole, block, block, end - begin - whole * block);
}

static void run_epilogue(const ro_epilogue *self, const char *first, int64_t rows, int64_t columns,
                         int64_t pitch) {
    const ro_chain *work = (const ro_chain *)self;
    int64_t begin = (first - (const char *)work->model->data) / ro_sizeof(work->model->dtype);
    int64_t block = BLOCK_BYTES / work->widest;

    if (columns == pitch) {
        run_range((void *)work, begin, begin + rows * columns);
        return;
    }
    for (int64_t done = 0; done < columns; done += block) {
        int64_t length = ro_min(block, columns - done);
        run_blocks(work, begin + done, rows - 1, length, pitch, length);
    }
}

ro_status ro_chain_prepare(ro_chain *work, const ro_tensor *destination) {
    RO_TRY(place_operands(work, destination));
    pair_links(work);
    work->epilogue = (ro_epilogue){.result = work->model, .run = run_epilogue};
    return RO_OK;
}

void ro_chain_run(ro_chain *work) {
    int64_t block = BLOCK_BYTES / work->widest;
    int64_t grain = ro_max(ro_grain(work->widest * work->num_links) / block, 1) * block;

    ro_parallel_for(work->frame->run.job->threads, work->model->size, grain, run_range, work);
}

ro_status ro_chain_end(ro_chain *work, ro_status status) {
    int64_t size = work->model->size;

    while (work->num_rows > 0)
        ro_unref(work->rows[--work->num_rows]);
    for (const ro_step *step = work->first; status == RO_OK && step < work->end; step++)
        ro_drop_dead(work->frame, step);
    return status == RO_OK ? ro_job_tick(work->frame->run.job, size) : status;
}
