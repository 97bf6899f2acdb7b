/* A chain of elementwise steps, as fusion.c finds it and chain.c runs it. */
#ifndef RO_RUN_CHAIN_H
#define RO_RUN_CHAIN_H

#include "kernels/epilogue.h"
#include "kernels/pack.h"
#include "run/executor.h"

/* The search stops at this many links. A normalization may add one more, and so may an update. */
enum { RO_LONG_CHAIN = 16, RO_MOST_LINKS = RO_LONG_CHAIN + 2 };

/* The inputs of an op flagged RO_OP_NORMALIZES. */
enum { RO_NORMALIZED, RO_SCALE, RO_OFFSET, RO_MEAN, RO_VARIANCE };

/* Where a loop finds an operand: in a whole tensor, or in a block's buffer. */
typedef struct ro_place {
    char *data; /* NULL for a buffer. */
    int32_t buffer;
    int64_t step;   /* In bytes; 0 for a scalar. */
    int64_t period; /* The length of a row, which is repeated to one block past its end; or 0. */
} ro_place;

/* One loop. A step has one link, but a normalization has two: it centers, and then it scales. */
typedef struct ro_chain_link {
    const ro_step *step;
    ro_loop *loop;
    ro_place operands[RO_MAX_OPERANDS]; /* The unused ones are zero. */
} ro_chain_link;

typedef struct ro_chain {
    ro_epilogue epilogue; /* Its result is the model. */
    ro_frame *frame;
    const ro_step *first, *end;
    const ro_tensor *model; /* Of the shape of every result. */
    bool follows_product;

    int32_t num_links, num_rows;
    int64_t widest;
    ro_chain_link links[RO_MOST_LINKS];
    ro_tensor *rows[RO_MOST_LINKS * RO_MAX_OPERANDS];
} ro_chain;

/* The link that computes a slot, or NULL if its value is there already. */
static inline ro_chain_link *ro_producer(ro_chain *work, int32_t slot) {
    for (int32_t i = 0; i < work->num_links; i++) {
        if (work->links[i].step->first_output == slot)
            return &work->links[i];
    }
    return NULL;
}

static inline bool ro_ends_at(const ro_step *step, int32_t slot) {
    for (const int32_t *dying = step->dying; *dying != RO_NO_SLOT; dying++) {
        if (*dying == slot)
            return true;
    }
    return false;
}

/* Gives each operand a place, and makes the epilogue. The last result goes to any `destination`. */
ro_status ro_chain_prepare(ro_chain *work, const ro_tensor *destination);

/* Runs a prepared chain over all the elements. */
void ro_chain_run(ro_chain *work);

/* Ends a chain that was to be prepared. Unless `status` is a failure, its steps count as run. */
ro_status ro_chain_end(ro_chain *work, ro_status status);

#endif
