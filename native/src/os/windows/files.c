/* Files and folders, by descriptor. */
#include "os/windows/win32.h"

ro_os_error ro_file_open(const char *path, ro_open_mode mode, int *descriptor) {
    bool writes = mode == RO_OPEN_UPDATE || mode == RO_OPEN_NEW;
    HANDLE handle;
    ro_os_error error =
        ro_open_handle(path, GENERIC_READ | (writes ? GENERIC_WRITE : 0),
                       mode == RO_OPEN_NEW ? CREATE_NEW : OPEN_EXISTING, 0, &handle);
    ro_file_info info;

    *descriptor = HandleToLong(handle);
    if (error || mode != RO_OPEN_FOLDER ||
        (!ro_file_get_info(*descriptor, &info) && info.is_folder))
        return error;

    CloseHandle(handle);
    *descriptor = -1;
    return ERROR_DIRECTORY;
}

ro_os_error ro_file_close(int descriptor) {
    ro_file_unlock(descriptor);
    return ro_error_of(CloseHandle(ro_handle_of(descriptor)));
}

/* A link that was opened as itself is neither a file nor a folder. */
static bool is_link(HANDLE handle) {
    FILE_ATTRIBUTE_TAG_INFO facts;

    return GetFileInformationByHandleEx(handle, FileAttributeTagInfo, &facts, sizeof facts) &&
           facts.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT &&
           IsReparseTagNameSurrogate(facts.ReparseTag);
}

ro_os_error ro_file_get_info(int descriptor, ro_file_info *info) {
    HANDLE handle = ro_handle_of(descriptor);
    BY_HANDLE_FILE_INFORMATION facts;

    *info = (ro_file_info){0};
    if (GetFileType(handle) != FILE_TYPE_DISK || is_link(handle))
        return 0;
    if (!GetFileInformationByHandle(handle, &facts))
        return ro_error_of(false);

    bool is_folder = facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
    *info = (ro_file_info){
        .is_regular = !is_folder,
        .is_folder = is_folder,
        .size = (int64_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow,
        .device = facts.dwVolumeSerialNumber,
        .inode = (uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow,
    };
    return 0;
}

/* A new file inherits the permissions of its folder. */
ro_os_error ro_file_set_permissions(int descriptor, uint32_t permissions) {
    (void)descriptor, (void)permissions;
    return RO_UNSUPPORTED;
}

static ro_os_error transfer(HANDLE handle, bool writes, int64_t offset, char *data, int64_t size) {
    enum { MOST_BYTES = 1 << 30 };

    for (int64_t at = 0; at < size;) {
        OVERLAPPED place = {.Offset = (DWORD)(offset + at), .OffsetHigh = (offset + at) >> 32};
        DWORD wanted = size - at < MOST_BYTES ? size - at : MOST_BYTES, moved = 0;
        ro_os_error error =
            ro_error_of(writes ? WriteFile(handle, data + at, wanted, &moved, &place)
                               : ReadFile(handle, data + at, wanted, &moved, &place));

        if (error && error != ERROR_HANDLE_EOF)
            return error;
        if (moved == 0)
            return writes ? ERROR_DISK_FULL : RO_FILE_ENDED;
        at += moved;
    }
    return 0;
}

ro_os_error ro_file_read(int descriptor, int64_t offset, void *data, int64_t size) {
    return transfer(ro_handle_of(descriptor), false, offset, data, size);
}

ro_os_error ro_file_write(int descriptor, int64_t offset, const void *data, int64_t size) {
    return transfer(ro_handle_of(descriptor), true, offset, (char *)data, size);
}

void ro_file_reserve(int descriptor, int64_t offset, int64_t size) {
    (void)descriptor, (void)offset, (void)size;
}

/* Flushing takes the right to write, and not every file system does it for a folder. */
ro_os_error ro_file_sync(int descriptor) {
    ro_file_info info;
    if (FlushFileBuffers(ro_handle_of(descriptor)))
        return 0;
    if (GetLastError() != ERROR_ACCESS_DENIED)
        return ro_error_of(GetLastError() == ERROR_INVALID_FUNCTION);

    HANDLE writable = ReOpenFile(ro_handle_of(descriptor), GENERIC_WRITE,
                                 FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                                 FILE_FLAG_BACKUP_SEMANTICS);
    ro_os_error error = ro_error_of(writable != INVALID_HANDLE_VALUE && FlushFileBuffers(writable));

    if (writable != INVALID_HANDLE_VALUE)
        CloseHandle(writable);
    return error && !ro_file_get_info(descriptor, &info) && info.is_folder ? 0 : error;
}
