/* The values of attrs. A value does not carry its kind: the op's signature knows it. */
#ifndef RO_OPS_ATTR_H
#define RO_OPS_ATTR_H

#include "core/tensor.h"

typedef struct ro_list ro_list;

typedef union ro_attr {
    int64_t i; /* An int, a bool or a dtype. */
    double f;
    ro_string *string;
    ro_list *list; /* A list attr; or a shape's dimensions, with NULL for an unknown rank. */
    ro_tensor *tensor;
    void *object; /* Any of the counted kinds, and a function. */
} ro_attr;

struct ro_list {
    ro_object object;
    int32_t count, capacity;
    bool holds_objects;
    ro_attr *items;
};

/* Whether one value of this kind is a counted object. */
static inline bool ro_kind_is_object(int32_t kind) {
    return kind >= RO_ATTR_STRING;
}

/* Whether a value of `kind` suits an attr's declared kind. Bools and dtypes travel as ints. */
static inline bool ro_kind_serves(int32_t kind, int32_t declared) {
    bool declared_as_int = declared == RO_ATTR_BOOL || declared == RO_ATTR_TYPE;
    return kind == declared || (kind == RO_ATTR_INT && declared_as_int);
}

/* An empty list for items of a kind. */
ro_list *ro_list_new(int32_t kind);

/* Appends a borrowed item. A list that is shared is first replaced by a copy. */
ro_status ro_list_append(ro_list **list, ro_attr item);

/* Makes an owned shape value. */
ro_status ro_attr_from_shape(ro_shape shape, ro_attr *value);

static inline ro_shape ro_attr_as_shape(ro_attr value) {
    return value.list ? (ro_shape){value.list->count, (const int64_t *)value.list->items}
                      : RO_ANY_SHAPE;
}

/* A name such as "int". */
const char *ro_kind_name(int32_t kind);

#endif
