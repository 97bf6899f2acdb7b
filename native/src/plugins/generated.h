/*
 * What the code that rawops/_compiling writes may ask of the library. That code is built against
 * this very version's headers, so unlike rawops_plugin.h nothing here is promised.
 *
 * It is a custom op with the attr `functions`. The first is the function that it stands for, and
 * the others are the parts of that which it leaves to the executor.
 */
#ifndef RO_PLUGINS_GENERATED_H
#define RO_PLUGINS_GENERATED_H

#include "core/tensor.h"

/* The flag of such an op. Its kernel is an ro_generated_fn, and its tensors have any dtype. */
enum { RO_PLUGIN_GENERATED = 1 << 30 };

typedef struct ro_machine ro_machine; /* One run of the op. */

/* An argument or a result of a part: a tensor in `box`, or else bare elements. */
typedef struct ro_operand {
    ro_tensor **box;
    void *elements;
    int64_t bytes; /* RO_UNKNOWN for a box that may hold any shape. */
    bool is_kept;  /* The part shares this argument, and does not take it out of its box. */
} ro_operand;

/*
 * A list whose items have one shape and lie end to end. A zeroed one is empty. It is passed by
 * value, since one whose address is given away cannot stay in registers.
 */
typedef struct ro_dense_list {
    int64_t length, capacity;
    uint8_t *states;
    char *items;
} ro_dense_list;

/* The bits of an item's state. The last two are the read flag of state/tensor_list.h. */
enum { RO_ITEM_IS_SET = 1, RO_ITEM_CLEARS = 2, RO_ITEM_IS_CLEARED = 4 };

static inline uint8_t ro_item_state(ro_dense_list list, int64_t index) {
    return (uint64_t)index < (uint64_t)list.capacity ? list.states[index] : 0;
}

typedef struct ro_services {
    /* Whether an input has this dtype, and it or its variable this shape. */
    bool (*fits)(ro_machine *machine, int32_t input, ro_dtype dtype, ro_shape shape);
    ro_tensor *(*input)(ro_machine *machine, int32_t index); /* Owned. */
    ro_status (*output)(ro_machine *machine, int32_t index, const ro_tensor *value);

    /* Gives all the outputs by running the first function. */
    ro_status (*interpret)(ro_machine *machine);

    /* Runs a function. `operands` are its arguments and then its results. */
    ro_status (*call)(ro_machine *machine, int32_t function, const ro_operand *operands,
                      int32_t count);
    ro_status (*poll)(ro_machine *machine);

    /* See state/lease.h. Every function here that takes the machine may end the lease. */
    bool (*view)(ro_machine *machine, void **view, int32_t input, ro_dtype dtype, ro_shape shape,
                 bool writes);
    void (*drop)(ro_machine *machine, ro_tensor **box);

    /* Each of these fills an empty box. */
    ro_status (*box)(ro_tensor **box, ro_dtype dtype, ro_shape shape, const void *elements);
    ro_status (*box_list)(ro_tensor **box, ro_dtype dtype, ro_shape item, ro_shape declared,
                          ro_dense_list list);
    ro_status (*stack)(ro_tensor **box, ro_dtype dtype, ro_shape item, ro_dense_list list);

    /* The elements of an item of the library's own list, if it is set and is like this. */
    const void *(*item)(const ro_tensor *list, int64_t index, ro_dtype dtype, ro_shape shape);

    bool (*is_true)(const ro_tensor *condition);

    /* Makes the tensor in a box one that may be written. */
    ro_status (*own)(ro_machine *machine, ro_tensor **box);

    /* Makes room for an index, and for most lists for their whole length. */
    ro_status (*reach)(ro_dense_list *list, int64_t index, int64_t item_bytes);
    void (*free)(void *items);
} ro_services;

typedef ro_status ro_generated_fn(const ro_services *ro, ro_machine *machine);

#endif
