#include "ops/attr.h"

#include "core/memory.h"

static void destroy_list(void *object) {
    ro_list *list = object;

    for (int32_t i = 0; list->holds_objects && i < list->count; i++)
        ro_unref(list->items[i].object);
    ro_free(list->items);
    ro_free(list);
}

static const ro_class list_class = {.name = "a list", .destroy = destroy_list};

static ro_list *new_list(bool holds_objects) {
    ro_list *list = ro_object_new(&list_class, sizeof *list);
    if (list)
        list->holds_objects = holds_objects;
    return list;
}

ro_list *ro_list_new(int32_t kind) {
    return new_list(ro_kind_is_object(kind));
}

static ro_status push(ro_list *list, ro_attr item) {
    RO_TRY(ro_reserve(&list->items, &list->capacity, list->count + 1, sizeof item));

    if (list->holds_objects)
        ro_ref(item.object);
    list->items[list->count++] = item;
    return RO_OK;
}

static ro_list *list_of(bool holds_objects, const ro_attr *items, int32_t count) {
    ro_list *list = new_list(holds_objects);

    for (int32_t i = 0; list && i < count; i++) {
        if (push(list, items[i])) {
            ro_unref(list);
            return NULL;
        }
    }
    return list;
}

ro_status ro_list_append(ro_list **list, ro_attr item) {
    if (!ro_is_unique(*list)) {
        ro_list *copy = list_of((*list)->holds_objects, (*list)->items, (*list)->count);
        if (!copy)
            return ro_failure();

        ro_unref(*list);
        *list = copy;
    }
    return push(*list, item);
}

ro_status ro_attr_from_shape(ro_shape shape, ro_attr *value) {
    value->list = NULL;
    RO_TRY(ro_shape_check(shape));
    if (shape.rank == RO_UNKNOWN)
        return RO_OK;

    value->list = list_of(false, (const ro_attr *)shape.dims, shape.rank);
    return value->list ? RO_OK : ro_failure();
}

const char *ro_kind_name(int32_t kind) {
    static const char *const names[] = {"int",    "float", "bool",   "type",
                                        "string", "shape", "tensor", "func"};
    return kind >= 0 && kind < RO_COUNT(names) ? names[kind] : NULL;
}
