/* What the system's error numbers mean. */
#include <errno.h>
#include <string.h>

#include "os/files.h"

ro_status ro_os_error_code(ro_os_error error) {
    switch (error) {
    case 0: return RO_OK;
    case RO_FILE_ENDED: return RO_DATA_LOSS;
    case RO_UNSUPPORTED: return RO_UNIMPLEMENTED;
    case EEXIST: return RO_ALREADY_EXISTS;
    case ENOENT:
    case ENOTDIR: return RO_NOT_FOUND;
    case EACCES:
    case EPERM:
    case EROFS: return RO_PERMISSION_DENIED;
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
    case EMFILE:
    case ENFILE:
    case ENOMEM: return RO_RESOURCE_EXHAUSTED;
    case ENAMETOOLONG: return RO_INVALID_ARGUMENT;
    default: return RO_UNKNOWN_ERROR;
    }
}

const char *ro_os_error_text(ro_os_error error) {
    switch (error) {
    case RO_FILE_ENDED: return "the file was cut short while it was open";
    case RO_UNSUPPORTED: return "this system has no such thing";
    default: return strerror(error);
    }
}
