/* Tensor handles. */
#include "eager.h"

static bool is_handle(const TFE_TensorHandle *handle, TF_Status *status) {
    return tf_report(status, tf_need(handle, "the handle"));
}

TFE_TensorHandle *TFE_NewTensorHandle(const TF_Tensor *tensor, TF_Status *status) {
    ro_tensor *value = tf_lend(tensor);

    tf_report(status, tf_made(value));
    return tf_handle_of(value);
}

void TFE_DeleteTensorHandle(TFE_TensorHandle *handle) {
    ro_release(handle);
}

TF_Tensor *TFE_TensorHandleResolve(TFE_TensorHandle *handle, TF_Status *status) {
    if (!is_handle(handle, status))
        return NULL;

    TF_Tensor *tensor = tf_tensor_of(ro_retain(handle));
    tf_report(status, tf_made(tensor));
    return tensor;
}

TFE_TensorHandle *TFE_TensorHandleCopySharingTensor(TFE_TensorHandle *handle, TF_Status *status) {
    return is_handle(handle, status) ? ro_retain(handle) : NULL;
}

TFE_TensorHandle *TFE_TensorHandleCopyToDevice(TFE_TensorHandle *handle, TFE_Context *context,
                                               const char *device, TF_Status *status) {
    (void)context;
    return tf_report(status, tf_check_device(device))
               ? TFE_TensorHandleCopySharingTensor(handle, status)
               : NULL;
}

TF_DataType TFE_TensorHandleDataType(TFE_TensorHandle *handle) {
    return ro_tensor_dtype(tf_value_of(handle));
}

int TFE_TensorHandleNumDims(TFE_TensorHandle *handle, TF_Status *status) {
    return is_handle(handle, status) ? ro_tensor_rank(tf_value_of(handle)) : -1;
}

int64_t TFE_TensorHandleNumElements(TFE_TensorHandle *handle, TF_Status *status) {
    return is_handle(handle, status) ? ro_tensor_size(tf_value_of(handle)) : -1;
}

int64_t TFE_TensorHandleDim(TFE_TensorHandle *handle, int index, TF_Status *status) {
    int rank = TFE_TensorHandleNumDims(handle, status);

    if (index >= 0 && index < rank)
        return ro_tensor_dims(tf_value_of(handle))[index];
    if (handle)
        tf_report(status, tf_invalid("a tensor of rank %d has no dimension %d", rank, index));
    return -1;
}

const char *TFE_TensorHandleDeviceName(TFE_TensorHandle *handle, TF_Status *status) {
    return is_handle(handle, status) ? tf_cpu_name : NULL;
}

const char *TFE_TensorHandleBackingDeviceName(TFE_TensorHandle *handle, TF_Status *status) {
    return TFE_TensorHandleDeviceName(handle, status);
}
