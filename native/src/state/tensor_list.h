/*
 * The one store behind tensor lists, tensor arrays and optionals. It is a value: only its sole
 * owner changes it, and anybody else first makes a copy, which takes constant time. After a change
 * fails, the owner drops the list. An unset item stands for zeros.
 *
 * `indices` are an int32 scalar or vector. Where they may be NULL, that means every index in turn.
 * A `hint` is what the caller knows of the items' shape, for making those zeros.
 */
#ifndef RO_STATE_TENSOR_LIST_H
#define RO_STATE_TENSOR_LIST_H

#include "state/items.h"

typedef struct ro_tensor_list {
    ro_object object;
    ro_items items;
    ro_trie read_flags; /* For the rules of a TensorArray; see ro_tensor_list_claim. */
    int64_t length, limit;
    ro_dtype dtype;   /* RO_NO_DTYPE for an optional, whose items each have their own. */
    bool accumulates; /* Setting an item adds to it. */
    struct ro_tensor_list *next_to_free;
    ro_dims shape; /* What every item's shape must fit. */
} ro_tensor_list;

extern const ro_class ro_tensor_list_class;

ro_tensor_list *ro_tensor_list_new(ro_dtype dtype, ro_shape shape, int64_t length);
ro_tensor_list *ro_tensor_list_copy(const ro_tensor_list *list);

/* Refuses a list that holds another dtype. RO_NO_DTYPE, on either side, is any. */
ro_status ro_expect_items_of(ro_dtype held, ro_dtype dtype);

/* Adds what `other` knows of the items' shape to `shape`, or refuses it. */
ro_status ro_merge_item_shape(ro_dims *shape, ro_shape other);

ro_status ro_tensor_list_check_index(const ro_tensor_list *list, int64_t index);
ro_status ro_tensor_list_resize(ro_tensor_list *list, int64_t length);

/* Stores an item, which may be a stack view. With `grows`, the index may be past the end. */
ro_status ro_tensor_list_set(ro_tensor_list *list, int64_t index, const ro_tensor *item,
                             bool grows);

/* A new tensor with an item's value. */
ro_status ro_tensor_list_get(const ro_tensor_list *list, int64_t index, ro_shape hint,
                             ro_tensor **item);

/* ---- Many items at once --------------------------------------------------------------------- */

static inline int64_t ro_index_at(const ro_tensor *indices, int64_t position) {
    return indices ? ((const int32_t *)indices->data)[position] : position;
}

/* Stacks items. `indices` may be NULL. */
ro_status ro_tensor_list_gather(const ro_tensor_list *list, const ro_tensor *indices, ro_shape hint,
                                ro_tensor **result);

/* Stores the rows of a tensor, and grows to fit them. `indices` may be NULL. */
ro_status ro_tensor_list_scatter(ro_tensor_list *list, const ro_tensor *indices,
                                 const ro_tensor *rows);

/*
 * Joins the items along their first axis, and gives their lengths as the second result. `leading`
 * is NULL, or holds the lengths to assume for unset items. The caller drops the results on failure.
 */
ro_status ro_tensor_list_concat(const ro_tensor_list *list, ro_shape hint, const ro_tensor *leading,
                                ro_tensor **results);

/* Stores pieces of these int64 lengths from index 0 on, and grows to fit them. */
ro_status ro_tensor_list_split(ro_tensor_list *list, const ro_tensor *whole,
                               const ro_tensor *lengths);

/* ---- The rules of a TensorArray ------------------------------------------------------------- */

/*
 * Comes before a write, and refuses a second one to an index. With `clears`, it leaves a flag
 * that the first read sets. Copies of the list share the flag, so a read needs no new list.
 */
ro_status ro_tensor_list_claim(ro_tensor_list *list, int64_t index, bool grows, bool clears);

/* Comes before a read, and refuses an item whose flag is set. `indices` may be NULL. */
ro_status ro_tensor_list_admit(const ro_tensor_list *list, const ro_tensor *indices, bool clears);

/* ---- Lists as numbers, for gradients -------------------------------------------------------- */

/* A list like this one, of zeros. */
ro_tensor_list *ro_tensor_list_zeros(const ro_tensor_list *list);

/* ZerosLike and the sum of two, for tensors of numbers or of lists. A NULL variant is a zero. */
ro_tensor *ro_nested_zeros(const ro_tensor *tensor);
ro_tensor *ro_nested_sum(const ro_tensor *a, const ro_tensor *b);

#endif
