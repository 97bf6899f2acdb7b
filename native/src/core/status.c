#include "core/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_BYTES = 2048 };

/* A fixed buffer, so that running out of memory can be reported too. */
static _Thread_local struct {
    ro_status code;
    char message[MESSAGE_BYTES];
} last_error;

ro_status ro_error_code(void) {
    return last_error.code;
}

const char *ro_error_message(void) {
    return last_error.message;
}

ro_status ro_error_set(ro_status code, const char *message) {
    return ro_fail(code, "%s", message ? message : "");
}

void ro_error_format(ro_status code, const char *format, ...) {
    char message[MESSAGE_BYTES]; /* An argument may be the old message. */
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    memcpy(last_error.message, message, strlen(message) + 1);
    last_error.code = code;
}

ro_status ro_error_prepend(const char *format, ...) {
    char prefix[MESSAGE_BYTES / 2];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);

    ro_error_format(last_error.code, "%s%s", prefix, last_error.message);
    return last_error.code;
}

ro_status ro_error_append(const char *format, ...) {
    size_t used = strlen(last_error.message);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(last_error.message + used, MESSAGE_BYTES - used, format, arguments);
    va_end(arguments);
    return last_error.code;
}

ro_status ro_tried_to(const char *action, ro_os_error error) {
    if (!error)
        return RO_OK;

    ro_error_format(ro_os_error_code(error), "could not %s: %s", action, ro_os_error_text(error));
    return ro_failure();
}
