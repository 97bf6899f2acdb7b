/* What the system's error numbers mean. */
#include <stdio.h>

#include "os/windows/win32.h"

ro_status ro_os_error_code(ro_os_error error) {
    switch (error) {
    case 0: return RO_OK;
    case RO_FILE_ENDED: return RO_DATA_LOSS;
    case RO_UNSUPPORTED: return RO_UNIMPLEMENTED;
    case ERROR_ALREADY_EXISTS:
    case ERROR_FILE_EXISTS: return RO_ALREADY_EXISTS;
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_BAD_NETPATH:
    case ERROR_DIRECTORY: return RO_NOT_FOUND;
    case RO_FILE_IN_USE:
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_WRITE_PROTECT: return RO_PERMISSION_DENIED;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
    case ERROR_FILE_TOO_LARGE:
    case ERROR_TOO_MANY_OPEN_FILES:
    case ERROR_NOT_ENOUGH_MEMORY: return RO_RESOURCE_EXHAUSTED;
    case ERROR_FILENAME_EXCED_RANGE:
    case ERROR_INSUFFICIENT_BUFFER:
    case ERROR_INVALID_NAME:
    case ERROR_NO_UNICODE_TRANSLATION: return RO_INVALID_ARGUMENT;
    default: return RO_UNKNOWN_ERROR;
    }
}

static const char *system_text(ro_os_error error) {
    enum { MOST_CHARACTERS = 256 };
    static _Thread_local char text[3 * MOST_CHARACTERS];
    wchar_t wide[MOST_CHARACTERS];
    DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL,
                                  error, 0, wide, MOST_CHARACTERS, NULL);

    while (length > 0 && (wide[length - 1] <= L' ' || wide[length - 1] == L'.'))
        wide[--length] = L'\0';
    if (length == 0 || !WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, sizeof text, NULL, NULL))
        snprintf(text, sizeof text, "Windows error %d", error);
    return text;
}

const char *ro_os_error_text(ro_os_error error) {
    switch (error) {
    case RO_FILE_ENDED: return "the file was cut short while it was open";
    case RO_UNSUPPORTED: return "this system has no such thing";
    case RO_FILE_IN_USE: return "the file to replace is open somewhere, or is read-only";
    case ERROR_NO_UNICODE_TRANSLATION: return "the path is not UTF-8";
    case ERROR_INSUFFICIENT_BUFFER: return "the path is too long";
    default: return system_text(error);
    }
}
