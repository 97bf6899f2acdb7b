/* What the files for Windows share. We speak UTF-8, and the system UTF-16. */
#ifndef RO_OS_WINDOWS_WIN32_H
#define RO_OS_WINDOWS_WIN32_H

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "os/files.h"

/* One more of the numbers in os/files.h. */
enum { RO_FILE_IN_USE = -3 };

typedef wchar_t ro_wide_path[RO_PATH_BYTES];

/* Gives the absolute form that is free of the old limit of 260 characters. */
ro_os_error ro_widen_path(const char *path, ro_wide_path wide);

/* It shares the file as POSIX does: others may write, rename or remove it meanwhile. */
ro_os_error ro_open_handle(const char *path, DWORD access, DWORD creation, DWORD flags,
                           HANDLE *handle);

static inline ro_os_error ro_error_of(BOOL has_succeeded) {
    return has_succeeded ? 0 : (ro_os_error)GetLastError();
}

/* Only 32 bits of a handle count, even on 64-bit Windows. */
static inline HANDLE ro_handle_of(int descriptor) {
    return LongToHandle(descriptor);
}

#endif
