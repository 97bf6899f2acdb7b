/* Files and folders, by path. */
#include <string.h>
#include <wchar.h>

#include "os/windows/win32.h"

#define VERBATIM L"\\\\?\\"
#define VERBATIM_SHARE L"\\\\?\\UNC\\"

/* ---- Spelling ------------------------------------------------------------------------------- */

static bool starts_with(const wchar_t *text, const wchar_t *prefix) {
    return wcsncmp(text, prefix, wcslen(prefix)) == 0;
}

ro_os_error ro_widen_path(const char *path, ro_wide_path wide) {
    enum { ROOM = RO_PATH_BYTES - sizeof VERBATIM_SHARE };
    ro_wide_path full;

    if (!*path)
        return ERROR_PATH_NOT_FOUND;
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, ROOM))
        return ro_error_of(false);

    DWORD length = GetFullPathNameW(wide, ROOM, full, NULL);
    if (length == 0 || length >= ROOM)
        return length ? ERROR_FILENAME_EXCED_RANGE : ro_error_of(false);

    if (starts_with(full, VERBATIM) || starts_with(full, L"\\\\.\\"))
        wcscpy(wide, full);
    else if (starts_with(full, L"\\\\"))
        wcscat(wcscpy(wide, VERBATIM_SHARE), full + 2);
    else
        wcscat(wcscpy(wide, VERBATIM), full);
    return 0;
}

static ro_os_error narrow(const wchar_t *wide, char *path) {
    return ro_error_of(WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, RO_PATH_BYTES, NULL, NULL) >
                       0);
}

int ro_root_length(const char *path) {
    if (strspn(path, RO_SEPARATORS) != 2)
        return *path && path[1] == ':' ? 2 : 0;

    const char *share = path + 2 + strcspn(path + 2, RO_SEPARATORS);
    share += *share != '\0';
    return (int)(share + strcspn(share, RO_SEPARATORS) - path);
}

/* ---- Looking -------------------------------------------------------------------------------- */

ro_os_error ro_open_handle(const char *path, DWORD access, DWORD creation, DWORD flags,
                           HANDLE *handle) {
    ro_wide_path wide;
    ro_os_error error = ro_widen_path(path, wide);

    *handle =
        error ? INVALID_HANDLE_VALUE
              : CreateFileW(wide, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                            NULL, creation, flags | FILE_FLAG_BACKUP_SEMANTICS, NULL);
    return error ? error : ro_error_of(*handle != INVALID_HANDLE_VALUE);
}

static ro_os_error describe(const char *path, DWORD flags, ro_file_info *info) {
    HANDLE handle;
    ro_os_error error = ro_open_handle(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, flags, &handle);

    *info = (ro_file_info){0};
    if (!error) {
        error = ro_file_get_info(HandleToLong(handle), info);
        CloseHandle(handle);
    }
    return error;
}

ro_os_error ro_path_info(const char *path, ro_file_info *info) {
    return describe(path, 0, info);
}

ro_os_error ro_path_own_info(const char *path, ro_file_info *info) {
    return describe(path, FILE_FLAG_OPEN_REPARSE_POINT, info);
}

ro_os_error ro_path_resolve(const char *path, char *resolved) {
    ro_wide_path wide;
    HANDLE handle;
    ro_os_error error = ro_open_handle(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, 0, &handle);
    if (error)
        return error;

    DWORD length = GetFinalPathNameByHandleW(handle, wide, RO_PATH_BYTES, 0);
    error = length >= RO_PATH_BYTES ? ERROR_FILENAME_EXCED_RANGE : ro_error_of(length > 0);
    CloseHandle(handle);
    if (error)
        return error;

    wchar_t *start = wide + wcslen(VERBATIM);
    if (starts_with(wide, VERBATIM_SHARE))
        *(start = wide + wcslen(VERBATIM_SHARE) - 2) = L'\\';
    for (wchar_t *at = start; (at = wcschr(at, L'\\'));)
        *at = L'/';
    return narrow(start, resolved);
}

ro_os_error ro_path_list(const char *folder, bool (*visit)(void *user, const char *name),
                         void *user) {
    char name[RO_PATH_BYTES];
    ro_wide_path pattern;
    WIN32_FIND_DATAW entry;
    ro_os_error error = ro_widen_path(folder, pattern);
    if (error)
        return error;

    wcscat(pattern, pattern[wcslen(pattern) - 1] == L'\\' ? L"*" : L"\\*");
    HANDLE entries = FindFirstFileW(pattern, &entry);
    if (entries == INVALID_HANDLE_VALUE)
        return ro_error_of(GetLastError() == ERROR_FILE_NOT_FOUND); /* An empty drive. */

    while (!error && !(error = narrow(entry.cFileName, name)) &&
           (!strcmp(name, ".") || !strcmp(name, "..") || visit(user, name)))
        error = ro_error_of(FindNextFileW(entries, &entry));

    FindClose(entries);
    return error == ERROR_NO_MORE_FILES ? 0 : error;
}

/* ---- Changing ------------------------------------------------------------------------------- */

ro_os_error ro_path_make_folder(const char *path) {
    ro_wide_path wide;
    ro_os_error error = ro_widen_path(path, wide);
    return error ? error : ro_error_of(CreateDirectoryW(wide, NULL));
}

ro_os_error ro_path_remove_empty_folder(const char *path) {
    ro_wide_path wide;
    ro_os_error error = ro_widen_path(path, wide);
    return error ? error : ro_error_of(RemoveDirectoryW(wide));
}

ro_os_error ro_path_remove(const char *path) {
    ro_wide_path wide;
    ro_os_error error = ro_widen_path(path, wide);
    return error ? error : ro_error_of(DeleteFileW(wide));
}

ro_os_error ro_path_link(const char *existing, const char *path) {
    ro_wide_path from, to;
    ro_os_error error = ro_widen_path(existing, from);

    error = error ? error : ro_widen_path(path, to);
    return error ? error : ro_error_of(CreateHardLinkW(to, from, NULL));
}

/* Making one takes a privilege that most users lack. */
ro_os_error ro_path_symlink(const char *target, const char *path) {
    (void)target, (void)path;
    return RO_UNSUPPORTED;
}

/* Only this way replaces a file that somebody has open. NTFS has had it since Windows 10. */
static bool rename_as_posix(const char *path, const wchar_t *new_path) {
    enum { RENAME_INFO_EX = 22, REPLACE_IF_EXISTS = 1, POSIX_SEMANTICS = 2 };
    struct {
        DWORD flags;
        HANDLE root;
        DWORD name_bytes;
        ro_wide_path name;
    } request = {.flags = REPLACE_IF_EXISTS | POSIX_SEMANTICS,
                 .name_bytes = (DWORD)(wcslen(new_path) * sizeof(wchar_t))};
    HANDLE handle;

    if (ro_open_handle(path, DELETE, OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT, &handle))
        return false;

    wcscpy(request.name, new_path);
    bool is_done = SetFileInformationByHandle(handle, (FILE_INFO_BY_HANDLE_CLASS)RENAME_INFO_EX,
                                              &request, sizeof request);
    CloseHandle(handle);
    return is_done;
}

/* It is one step or a failure. A reader or a virus scanner may be in the way for a moment. */
ro_os_error ro_path_rename(const char *path, const char *new_path) {
    enum { LONGEST_PAUSE_MILLISECONDS = 512 };
    ro_wide_path from, to;
    ro_os_error error = ro_widen_path(path, from);

    error = error ? error : ro_widen_path(new_path, to);
    for (DWORD pause = 1; !error && !rename_as_posix(path, to); pause *= 2) {
        error = ro_error_of(MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING));
        if (error != ERROR_ACCESS_DENIED && error != ERROR_SHARING_VIOLATION)
            break;

        error = pause > LONGEST_PAUSE_MILLISECONDS ? RO_FILE_IN_USE : 0;
        Sleep(error ? 0 : pause);
    }
    return error;
}
