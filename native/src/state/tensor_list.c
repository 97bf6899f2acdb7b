#include "state/tensor_list.h"

#include <string.h>

#include "core/memory.h"

/* Lists nest to any depth, so one that dies inside another waits for the outermost to free it. */
static void destroy_list(void *object) {
    static _Thread_local ro_tensor_list *waiting;
    static _Thread_local bool is_freeing;
    ro_tensor_list *list = object;

    list->next_to_free = waiting;
    waiting = list;
    if (is_freeing)
        return;

    is_freeing = true;
    while ((list = waiting)) {
        waiting = list->next_to_free;
        ro_items_drop(&list->items);
        ro_unref(list->read_flags.root);
        ro_free(list);
    }
    is_freeing = false;
}

const ro_class ro_tensor_list_class = {.name = "a list", .destroy = destroy_list};

ro_tensor_list *ro_tensor_list_new(ro_dtype dtype, ro_shape shape, int64_t length) {
    ro_tensor_list *list = ro_object_new(&ro_tensor_list_class, sizeof *list);
    if (!list)
        return NULL;

    list->dtype = dtype;
    list->limit = INT32_MAX;
    ro_dims_set(&list->shape, shape);
    return ro_unless_failed(list, ro_tensor_list_resize(list, length));
}

ro_tensor_list *ro_tensor_list_copy(const ro_tensor_list *list) {
    ro_tensor_list *copy = ro_tensor_list_new(list->dtype, ro_shape_of(&list->shape), list->length);

    if (copy) {
        copy->limit = list->limit;
        copy->accumulates = list->accumulates;
        copy->items = ro_items_copy(&list->items);
        copy->read_flags = list->read_flags;
        ro_ref(copy->read_flags.root);
    }
    return copy;
}

ro_status ro_expect_items_of(ro_dtype held, ro_dtype dtype) {
    if (held == dtype || held == RO_NO_DTYPE || dtype == RO_NO_DTYPE)
        return RO_OK;
    return ro_invalid("the list holds %s, not %s", ro_dtype_name(held), ro_dtype_name(dtype));
}

static ro_status refuse_shape(ro_shape expected, ro_shape given) {
    return ro_invalid("the items must have the shape %s, not %s", ro_shape_text(expected),
                      ro_shape_text(given));
}

ro_status ro_merge_item_shape(ro_dims *shape, ro_shape other) {
    if (!ro_dims_merge(shape, other))
        return refuse_shape(ro_shape_of(shape), other);
    return ro_shape_check(ro_shape_of(shape));
}

ro_status ro_tensor_list_check_index(const ro_tensor_list *list, int64_t index) {
    if (index >= 0 && index < list->length)
        return RO_OK;
    return ro_invalid("index %" PRId64 " is outside a list of %" PRId64 " items", index,
                      list->length);
}

ro_status ro_tensor_list_resize(ro_tensor_list *list, int64_t length) {
    if (length < 0 || length > list->limit)
        return ro_invalid("the list can have from 0 to %" PRId64 " items, not %" PRId64,
                          list->limit, length);

    if (length < list->length) {
        RO_TRY(ro_items_truncate(&list->items, length));
        RO_TRY(ro_trie_truncate(&list->read_flags, length));
    }
    list->length = length;
    return RO_OK;
}

static ro_status make_room(ro_tensor_list *list, int64_t index, bool grows) {
    return grows && index >= list->length ? ro_tensor_list_resize(list, index + 1)
                                          : ro_tensor_list_check_index(list, index);
}

ro_status ro_tensor_list_set(ro_tensor_list *list, int64_t index, const ro_tensor *item,
                             bool grows) {
    RO_TRY(ro_expect_items_of(list->dtype, item->dtype));
    if (!ro_shape_compatible(ro_shape_of(&list->shape), item->shape))
        return refuse_shape(ro_shape_of(&list->shape), item->shape);
    RO_TRY(make_room(list, index, grows));

    ro_tensor room;
    const ro_tensor *old = list->accumulates ? ro_items_peek(&list->items, index, &room) : NULL;
    if (!old)
        return ro_items_put(&list->items, index, item);

    ro_tensor *sum = ro_nested_sum(old, item);
    ro_status status = sum ? ro_items_put(&list->items, index, sum) : ro_failure();
    ro_unref(sum);
    return status;
}

/* Adds the shape of the first item that is set among `indices`, or else in the whole list. */
static ro_status merge_sample(const ro_tensor_list *list, const ro_tensor *indices,
                              ro_dims *shape) {
    const ro_tensor *sample = NULL;
    ro_tensor room;

    for (int64_t i = 0; indices && !sample && i < indices->size; i++)
        sample = ro_items_peek(&list->items, ro_index_at(indices, i), &room);
    if (!sample)
        sample = ro_items_peek(&list->items, ro_items_next(&list->items, 0), &room);
    return sample ? ro_merge_item_shape(shape, sample->shape) : RO_OK;
}

static ro_status expect_known(const ro_dims *shape) {
    if (ro_shape_known(ro_shape_of(shape)))
        return RO_OK;
    return ro_invalid("nothing has been written that shows the shape of the items, and %s is all "
                      "that is known of it: give a full element_shape",
                      ro_shape_text(ro_shape_of(shape)));
}

static ro_status find_item_shape(const ro_tensor_list *list, const ro_tensor *indices,
                                 ro_shape hint, ro_dims *shape) {
    ro_dims_set(shape, ro_shape_of(&list->shape));
    RO_TRY(ro_merge_item_shape(shape, hint));
    if (ro_shape_known(ro_shape_of(shape)))
        return RO_OK;

    RO_TRY(merge_sample(list, indices, shape));
    return expect_known(shape);
}

/* Copies elements into a new tensor, or zeroes them if `from` is NULL. */
static void copy_elements(ro_tensor *to, int64_t first, const void *from, int64_t count) {
    int64_t size = ro_sizeof(to->dtype);
    char *start = (char *)to->data + first * size;

    if (!from) {
        memset(start, 0, count * size);
        return;
    }

    memcpy(start, from, count * size);
    for (int64_t i = 0; ro_dtype_in(to->dtype, RO_OBJECTS) && i < count; i++)
        ro_ref(((void **)start)[i]);
}

ro_status ro_tensor_list_get(const ro_tensor_list *list, int64_t index, ro_shape hint,
                             ro_tensor **item) {
    ro_tensor room;
    const ro_tensor *stored = ro_items_peek(&list->items, index, &room);
    ro_dims shape;

    if (stored) {
        *item =
            stored == &room ? ro_tensor_clone(stored, 1) : ro_tensor_view(stored, stored->shape);
        return *item ? RO_OK : ro_failure();
    }

    RO_TRY(ro_tensor_list_check_index(list, index));
    RO_TRY(find_item_shape(list, NULL, hint, &shape));
    if (!(*item = ro_tensor_alloc(list->dtype, ro_shape_of(&shape))))
        return ro_failure();

    copy_elements(*item, 0, NULL, (*item)->size);
    return RO_OK;
}

/* ---- Many items at once --------------------------------------------------------------------- */

ro_status ro_tensor_list_gather(const ro_tensor_list *list, const ro_tensor *indices, ro_shape hint,
                                ro_tensor **result) {
    int64_t count = indices ? indices->size : list->length;
    ro_dims shape;

    for (int64_t i = 0; indices && i < count; i++)
        RO_TRY(ro_tensor_list_check_index(list, ro_index_at(indices, i)));
    RO_TRY(find_item_shape(list, indices, hint, &shape));
    RO_TRY(ro_dims_insert(&shape, 0, count));

    ro_tensor *stacked = ro_tensor_alloc(list->dtype, ro_shape_of(&shape));
    if (!stacked)
        return ro_failure();

    ro_shape row = {shape.rank - 1, shape.dims + 1};
    int64_t size = ro_shape_size(row);

    for (int64_t i = 0, taken; i < count; i += taken) {
        ro_tensor room;
        const ro_tensor *item = ro_items_peek(&list->items, ro_index_at(indices, i), &room);

        if (item && !ro_shape_equal(item->shape, row)) {
            ro_unref(stacked);
            return refuse_shape(row, item->shape);
        }

        taken = item == &room && !indices ? ro_items_adjacent(&list->items, i) : 1;
        copy_elements(stacked, i * size, item ? item->data : NULL, taken * size);
    }
    *result = stacked;
    return RO_OK;
}

/* Stores the elements of `whole` from `first` on as an item. */
static ro_status set_piece(ro_tensor_list *list, int64_t index, const ro_tensor *whole,
                           int64_t first, ro_shape shape) {
    ro_tensor piece;

    ro_stack_view(&piece, whole->dtype, shape, ro_shape_size(shape),
                  (char *)whole->data + first * ro_sizeof(whole->dtype));
    return ro_tensor_list_set(list, index, &piece, true);
}

static ro_status expect_rows(ro_shape shape) {
    return shape.rank != 0 ? RO_OK : ro_invalid("expected a tensor with rows, but got a scalar");
}

ro_status ro_tensor_list_scatter(ro_tensor_list *list, const ro_tensor *indices,
                                 const ro_tensor *rows) {
    RO_TRY(expect_rows(rows->shape));

    ro_shape row = ro_subshape(rows->shape, 1, rows->shape.rank);
    int64_t count = rows->shape.dims[0], size = ro_shape_size(row);
    if (indices && indices->size != count)
        return ro_invalid("there are %" PRId64 " indices for %" PRId64 " rows", indices->size,
                          count);
    if (!indices && count > list->length)
        RO_TRY(ro_tensor_list_resize(list, count));

    for (int64_t i = 0; i < count; i++)
        RO_TRY(set_piece(list, ro_index_at(indices, i), rows, i * size, row));
    return RO_OK;
}

/* The shape that the items share, in which the first dimension is unknown if they differ there. */
static ro_status find_piece_shape(const ro_tensor_list *list, ro_shape hint, ro_dims *shape) {
    const ro_items *items = &list->items;
    ro_tensor room;

    ro_dims_set(shape, ro_shape_of(&list->shape));
    RO_TRY(ro_merge_item_shape(shape, hint));
    RO_TRY(merge_sample(list, NULL, shape));
    RO_TRY(expect_rows(ro_shape_of(shape)));

    for (int64_t i = ro_items_next(items, 0); i >= 0; i = ro_items_next(items, i + 1)) {
        ro_shape other = ro_items_peek(items, i, &room)->shape;

        if (other.rank > 0 && other.dims[0] != shape->dims[0])
            shape->dims[0] = RO_UNKNOWN;
        RO_TRY(ro_shape_compatible(ro_shape_of(shape), other)
                   ? RO_OK
                   : refuse_shape(ro_shape_of(shape), other));
    }
    return shape->rank == RO_UNKNOWN ? expect_known(shape) : RO_OK;
}

ro_status ro_tensor_list_concat(const ro_tensor_list *list, ro_shape hint, const ro_tensor *leading,
                                ro_tensor **results) {
    ro_dims shape;
    RO_TRY(find_piece_shape(list, hint, &shape));
    if (!(results[1] = ro_tensor_alloc(RO_INT64, RO_VECTOR(list->length))))
        return ro_failure();

    int64_t *lengths = results[1]->data, total = 0;
    ro_tensor room;

    for (int64_t i = 0; i < list->length; i++) {
        const ro_tensor *item = ro_items_peek(&list->items, i, &room);
        bool is_given = leading && i < leading->size;

        lengths[i] = item ? item->shape.dims[0] : is_given ? ro_int_at(leading, i) : shape.dims[0];
        if (lengths[i] < 0 || __builtin_add_overflow(total, lengths[i], &total))
            return ro_invalid("the length of item %" PRId64 " is unknown or too great", i);
    }

    shape.dims[0] = total;
    RO_TRY(expect_known(&shape));
    if (!(results[0] = ro_tensor_alloc(list->dtype, ro_shape_of(&shape))))
        return ro_failure();

    int64_t row = total ? results[0]->size / total : 0;
    for (int64_t i = 0, first = 0; i < list->length; first += lengths[i++] * row) {
        const ro_tensor *item = ro_items_peek(&list->items, i, &room);
        copy_elements(results[0], first, item ? item->data : NULL, lengths[i] * row);
    }
    return RO_OK;
}

ro_status ro_tensor_list_split(ro_tensor_list *list, const ro_tensor *whole,
                               const ro_tensor *lengths) {
    RO_TRY(expect_rows(whole->shape));

    int64_t rows = whole->shape.dims[0], row = rows ? whole->size / rows : 0, done = 0, i = 0;
    ro_dims shape;
    ro_dims_set(&shape, whole->shape);

    for (; i < lengths->size; i++) {
        shape.dims[0] = ro_int_at(lengths, i);
        if (shape.dims[0] < 0 || shape.dims[0] > rows - done)
            break;

        RO_TRY(set_piece(list, i, whole, done * row, ro_shape_of(&shape)));
        done += shape.dims[0];
    }

    if (i < lengths->size || done < rows)
        return ro_invalid("lengths must be 0 or more and add up to the %" PRId64 " rows", rows);
    return RO_OK;
}
