#include "ops/symbol.h"

#include "core/memory.h"

void ro_symbol_init(ro_symbol *symbol, const ro_class *type, ro_dtype dtype) {
    *symbol = (ro_symbol){
        .tensor = {.shape = RO_ANY_SHAPE, .size = RO_UNKNOWN, .dtype = dtype},
        .element_shape = RO_ANY_SHAPE,
    };
    ro_object_init(&symbol->tensor.object, type);
}

void ro_symbol_clear(ro_symbol *symbol) {
    ro_free((void *)symbol->tensor.shape.dims);
    ro_free((void *)symbol->element_shape.dims);
    ro_unref(symbol->known);
}

static ro_status replace_shape(ro_shape *owned, ro_shape shape) {
    int64_t *dims = NULL;

    RO_TRY(ro_shape_check(shape));
    if (shape.rank > 0 && !(dims = ro_calloc(shape.rank, sizeof *dims)))
        return ro_failure();

    for (int32_t i = 0; i < shape.rank; i++)
        dims[i] = shape.dims[i];
    ro_free((void *)owned->dims);
    *owned = (ro_shape){shape.rank, dims};
    return RO_OK;
}

ro_status ro_symbol_set_shape(ro_symbol *symbol, ro_shape shape) {
    RO_TRY(replace_shape(&symbol->tensor.shape, shape));
    symbol->tensor.size = ro_shape_size(symbol->tensor.shape);
    return RO_OK;
}

ro_status ro_symbol_set_element(ro_symbol *symbol, ro_dtype dtype, ro_shape shape) {
    RO_TRY(replace_shape(&symbol->element_shape, shape));
    symbol->element_dtype = dtype;
    return RO_OK;
}

void ro_symbol_set_known(ro_symbol *symbol, const ro_tensor *known, bool partly) {
    ro_tensor *old = symbol->known;

    symbol->known = ro_ref(known);
    symbol->tensor.data = known && !partly ? known->data : NULL;
    ro_unref(old);
}
