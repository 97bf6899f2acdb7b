/* Statuses, and the bridge to them from the thread's last failure. */
#include <stdarg.h>
#include <stdio.h>

#include "base.h"

/* The release whose ABI and op definitions this library follows. */
const char *TF_Version(void) {
    return "2.22.0";
}

TF_Status *TF_NewStatus(void) {
    return tf_alloc(1, sizeof(TF_Status));
}

void TF_DeleteStatus(TF_Status *status) {
    if (status)
        tf_free(status->message);
    tf_free(status);
}

void TF_SetStatus(TF_Status *status, TF_Code code, const char *message) {
    if (!status)
        return;

    /* With no memory for the message, the code still stands. */
    char *copy = code != RO_OK && message ? tf_calloc(strlen(message) + 1, 1) : NULL;
    if (copy)
        memcpy(copy, message, strlen(message) + 1);

    tf_free(status->message);
    *status = (TF_Status){code, copy};
}

TF_Code TF_GetCode(const TF_Status *status) {
    return status ? status->code : RO_INVALID_ARGUMENT;
}

const char *TF_Message(const TF_Status *status) {
    return status && status->message ? status->message : "";
}

void tf_record(ro_status code, const char *format, ...) {
    char message[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    ro_error_set(code, message);
}

bool tf_report(TF_Status *status, ro_status code) {
    if (code != RO_OK || (status && status->code != RO_OK))
        TF_SetStatus(status, code, ro_error_message());
    return code == RO_OK;
}

void tf_defer(TF_Status *kept, ro_status code) {
    if (kept->code == RO_OK)
        tf_report(kept, code);
}

ro_status tf_raise(const TF_Status *kept) {
    return kept->code == RO_OK ? RO_OK : ro_error_set(kept->code, TF_Message(kept));
}
