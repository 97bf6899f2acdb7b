/* Functions that are out of scope. They exist because bindings look them up when they load. */
#include "base.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

void TF_SessionPRunSetup(TF_Session *session, const TF_Output *feeds, int num_feeds,
                         const TF_Output *fetches, int num_fetches,
                         const TF_Operation *const *targets, int num_targets, const char **handle,
                         TF_Status *status) {
    if (handle)
        *handle = NULL;
    tf_report(status, tf_unsupported("partial runs"));
}

void TF_SessionPRun(TF_Session *session, const char *handle, const TF_Output *feeds,
                    TF_Tensor *const *values, int num_feeds, const TF_Output *fetches,
                    TF_Tensor **results, int num_fetches, const TF_Operation *const *targets,
                    int num_targets, TF_Status *status) {
    tf_report(status, tf_unsupported("partial runs"));
}

void TF_DeletePRunHandle(const char *handle) {
}

TF_Library *TF_LoadPluggableDeviceLibrary(const char *path, TF_Status *status) {
    tf_report(status, tf_unsupported("pluggable devices"));
    return NULL;
}

void TF_DeletePluggableDeviceLibraryHandle(TF_Library *library) {
}

TF_Buffer *TF_GetAllRegisteredKernels(TF_Status *status) {
    tf_report(status, tf_unsupported("listing kernels"));
    return NULL;
}

TF_Buffer *TF_GetRegisteredKernelsForOp(const char *name, TF_Status *status) {
    return TF_GetAllRegisteredKernels(status);
}

/* NOLINTEND(misc-unused-parameters) */
