/* What counts in a ConfigProto and in RunOptions. */
#include "base.h"

ro_status tf_refuse_timeout(const void *proto, size_t bytes, int32_t field) {
    int64_t timeout;

    TF_TRY(tf_read_field(proto, bytes, field, &timeout));
    return timeout > 0 ? tf_unsupported("a timeout for a run") : RO_OK;
}

ro_status tf_read_config(const void *proto, size_t bytes, int32_t *threads) {
    enum { INTRA_OP_THREADS = 2, OPERATION_TIMEOUT_IN_MS = 11 };
    int64_t count;

    TF_TRY(tf_refuse_timeout(proto, bytes, OPERATION_TIMEOUT_IN_MS));

    /* A negative count asks for no threads but the caller's. */
    TF_TRY(tf_read_field(proto, bytes, INTRA_OP_THREADS, &count));
    *threads = (int32_t)count < 0 ? 1 : (int32_t)count;
    return RO_OK;
}
