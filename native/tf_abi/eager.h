/* Eager execution. A TFE_TensorHandle is an ro_tensor under another name. */
#ifndef RO_TF_EAGER_H
#define RO_TF_EAGER_H

#include "catalog.h"

struct TFE_Context {
    ro_context *context;
    tf_catalog catalog;
};

static inline ro_tensor *tf_value_of(TFE_TensorHandle *handle) {
    return (ro_tensor *)handle;
}

static inline TFE_TensorHandle *tf_handle_of(ro_tensor *value) {
    return (TFE_TensorHandle *)value;
}

#endif
