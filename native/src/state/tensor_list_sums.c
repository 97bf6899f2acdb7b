/* Zeros and sums of lists. Their cost follows the items that are set, not the lengths. */
#include "kernels/arithmetic.h"
#include "kernels/move.h"
#include "state/tensor_list.h"

static ro_tensor *zeros_at(const ro_tensor *tensor, int32_t depth);
static ro_tensor *sum_at(const ro_tensor *a, const ro_tensor *b, int32_t depth);

static ro_status expect_list(const void *object, int32_t depth) {
    if (depth >= RO_MAX_NESTING)
        return ro_invalid("lists that are added or zeroed nest at most %d deep", RO_MAX_NESTING);
    return ro_expect(object, &ro_tensor_list_class, "a variant");
}

/* Stores an item that was just made, and drops it. NULL is the failure to make it. */
static ro_status put_new(ro_tensor_list *list, int64_t index, ro_tensor *item) {
    ro_status status = item ? ro_items_put(&list->items, index, item) : ro_failure();

    ro_unref(item);
    return status;
}

static ro_status zero_items(ro_tensor_list *zeros, const ro_tensor_list *list, int32_t depth) {
    const ro_items *items = &list->items;
    ro_tensor room;

    /* An unset item will do, unless the item has a shape or a structure of its own to keep. */
    if (ro_dtype_in(list->dtype, RO_PLAIN) && ro_shape_known(ro_shape_of(&list->shape)))
        return RO_OK;

    for (int64_t i = ro_items_next(items, 0); i >= 0; i = ro_items_next(items, i + 1))
        RO_TRY(put_new(zeros, i, zeros_at(ro_items_peek(items, i, &room), depth + 1)));
    return RO_OK;
}

static ro_tensor_list *list_zeros(const ro_tensor_list *list, int32_t depth) {
    if (expect_list(list, depth))
        return NULL;

    ro_tensor_list *zeros =
        ro_tensor_list_new(list->dtype, ro_shape_of(&list->shape), list->length);
    return zeros ? ro_unless_failed(zeros, zero_items(zeros, list, depth)) : NULL;
}

static ro_tensor *zeros_at(const ro_tensor *tensor, int32_t depth) {
    ro_tensor *zeros = ro_tensor_alloc(tensor->dtype, tensor->shape);

    if (zeros && ro_dtype_in(zeros->dtype, RO_PLAIN))
        ro_fill(zeros, NULL, 1);

    for (int64_t i = 0; zeros && zeros->dtype == RO_VARIANT && i < zeros->size; i++) {
        const void *list = ((void **)tensor->data)[i];

        if (list && !(((void **)zeros->data)[i] = list_zeros(list, depth)))
            return ro_unless_failed(zeros, ro_failure());
    }
    return zeros;
}

static ro_status add_items(ro_tensor_list *sum, const ro_tensor_list *other, int32_t depth) {
    const ro_items *items = &other->items;
    ro_tensor our_room, their_room;

    if (sum->dtype != other->dtype || sum->length != other->length)
        return ro_invalid(
            "cannot add a list of %" PRId64 " %s items to one of %" PRId64 " %s items",
            other->length, ro_dtype_name(other->dtype), sum->length, ro_dtype_name(sum->dtype));
    RO_TRY(ro_merge_item_shape(&sum->shape, ro_shape_of(&other->shape)));

    for (int64_t i = ro_items_next(items, 0); i >= 0; i = ro_items_next(items, i + 1)) {
        const ro_tensor *ours = ro_items_peek(&sum->items, i, &our_room);
        const ro_tensor *theirs = ro_items_peek(items, i, &their_room);

        RO_TRY(ours ? put_new(sum, i, sum_at(ours, theirs, depth + 1))
                    : ro_items_put(&sum->items, i, theirs));
    }
    return RO_OK;
}

static ro_tensor_list *list_sum(const ro_tensor_list *a, const ro_tensor_list *b, int32_t depth) {
    if (expect_list(a, depth) || expect_list(b, depth))
        return NULL;

    bool a_is_fuller = a->items.puts >= b->items.puts;
    ro_tensor_list *sum = ro_tensor_list_copy(a_is_fuller ? a : b);
    return sum ? ro_unless_failed(sum, add_items(sum, a_is_fuller ? b : a, depth)) : NULL;
}

static ro_status add_elements(ro_tensor *sum, const ro_tensor *a, const ro_tensor *b,
                              int32_t depth) {
    if (a->dtype != b->dtype || !ro_shape_equal(a->shape, b->shape) ||
        !ro_dtype_in(a->dtype, RO_NUMBERS | 1 << RO_VARIANT))
        return ro_invalid("cannot add %s of shape %s to %s of shape %s", ro_dtype_name(b->dtype),
                          ro_shape_text(b->shape), ro_dtype_name(a->dtype),
                          ro_shape_text(a->shape));

    if (sum->dtype != RO_VARIANT) {
        int64_t size = ro_sizeof(sum->dtype);
        ro_loop *add = ro_loop_for(&ro_add_loops, sum->dtype);

        add((char *[]){sum->data, a->data, b->data}, (int64_t[]){size, size, size}, sum->size);
        return RO_OK;
    }

    for (int64_t i = 0; i < sum->size; i++) {
        void *x = ((void **)a->data)[i], *y = ((void **)b->data)[i];
        void **place = (void **)sum->data + i;

        if (!x || !y)
            *place = ro_ref(x ? x : y);
        else if (!(*place = list_sum(x, y, depth)))
            return ro_failure();
    }
    return RO_OK;
}

static ro_tensor *sum_at(const ro_tensor *a, const ro_tensor *b, int32_t depth) {
    ro_tensor *sum = ro_tensor_alloc(a->dtype, a->shape);
    return sum ? ro_unless_failed(sum, add_elements(sum, a, b, depth)) : NULL;
}

ro_tensor_list *ro_tensor_list_zeros(const ro_tensor_list *list) {
    return list_zeros(list, 0);
}

ro_tensor *ro_nested_zeros(const ro_tensor *tensor) {
    return zeros_at(tensor, 0);
}

ro_tensor *ro_nested_sum(const ro_tensor *a, const ro_tensor *b) {
    return sum_at(a, b, 0);
}
