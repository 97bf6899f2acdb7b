/*
 * A symbol stands for a tensor while a graph is built, so one shape rule serves both modes. Its
 * shape may be partly unknown, its size may be RO_UNKNOWN, and its data is NULL unless every
 * element is known. A symbol belongs to its node, which frees what it points to.
 */
#ifndef RO_OPS_SYMBOL_H
#define RO_OPS_SYMBOL_H

#include "core/tensor.h"

typedef struct ro_symbol {
    ro_tensor tensor;

    /*
     * What is known of the elements, or NULL. Where `tensor.data` is NULL this is a small int32 or
     * int64 tensor, such as a shape, in which the least value of the dtype marks an unknown one.
     */
    ro_tensor *known;

    /* For a resource or a list: what it holds, with RO_NO_DTYPE and an unknown rank if unknown. */
    ro_dtype element_dtype;
    ro_shape element_shape;
} ro_symbol;

/* Knows nothing yet but the dtype. */
void ro_symbol_init(ro_symbol *symbol, const ro_class *type, ro_dtype dtype);
void ro_symbol_clear(ro_symbol *symbol);

ro_status ro_symbol_set_shape(ro_symbol *symbol, ro_shape shape);
ro_status ro_symbol_set_element(ro_symbol *symbol, ro_dtype dtype, ro_shape shape);

/* Records all of a symbol's elements or, with `partly`, some. `known` has the symbol's size. */
void ro_symbol_set_known(ro_symbol *symbol, const ro_tensor *known, bool partly);

/* NULL if the tensor is a real one. */
static inline ro_symbol *ro_as_symbol(const ro_tensor *tensor) {
    return tensor->object.type == &ro_tensor_class ? NULL : (ro_symbol *)tensor;
}

/* The mark of an unknown element in `known`. */
static inline int64_t ro_unknown_mark(ro_dtype dtype) {
    return dtype == RO_INT32 ? INT32_MIN : INT64_MIN;
}

#endif
