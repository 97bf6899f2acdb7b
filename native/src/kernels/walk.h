/*
 * A walk drives an ro_loop over strided arrays of one shape. Broadcasting, slicing, reversing and
 * transposing are all a choice of strides.
 */
#ifndef RO_KERNELS_WALK_H
#define RO_KERNELS_WALK_H

#include "core/tensor.h"
#include "kernels/pack.h"

typedef struct ro_walk {
    ro_dims shape;
    int32_t num_operands;
    int64_t widest; /* The largest element, in bytes. */
    char *data[RO_MAX_OPERANDS];
    int64_t sizes[RO_MAX_OPERANDS];
    int64_t steps[RO_MAX_RANK][RO_MAX_OPERANDS]; /* In bytes. */
} ro_walk;

void ro_walk_begin(ro_walk *walk, ro_shape shape);

/* Adds the next operand, the output first. `strides` are in elements, one for each dimension. */
void ro_walk_add(ro_walk *walk, const void *data, ro_dtype dtype, const int64_t *strides);

/* Adds a whole tensor, broadcast to the walk's shape. */
void ro_walk_add_tensor(ro_walk *walk, const ro_tensor *tensor);

/* Leaves as few dimensions as possible, but at least one, so that runs are long. */
void ro_walk_merge_axes(ro_walk *walk);

/*
 * Visits each position once, in no fixed order. No two positions may share an output element.
 * The loop may be handed copies of the inputs' elements.
 */
void ro_walk_run(ro_walk *walk, ro_loop *loop, int32_t threads);

/* Walks whole tensors: operands[0] is the output, and the others are broadcast to its shape. */
void ro_map(ro_loop *loop, const ro_tensor *const *operands, int32_t num_operands, int32_t threads);

/* The loop that copies operand 1 to operand 0, for a plain dtype or strings. */
ro_loop *ro_copy_loop(ro_dtype dtype);

#endif
