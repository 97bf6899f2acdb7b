/* For a system that has no stores. ro_store_open refuses first, so these only have to link. */
#include "os/sharing.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

ro_os_error ro_file_allocate(int descriptor, int64_t offset, int64_t size) {
    return RO_UNSUPPORTED;
}

ro_os_error ro_file_map(int descriptor, int64_t size, void **start) {
    return RO_UNSUPPORTED;
}

ro_os_error ro_file_reopen(int descriptor, int *another) {
    return RO_UNSUPPORTED;
}

ro_os_error ro_file_try_lock(int descriptor, bool *is_taken) {
    return RO_UNSUPPORTED;
}

ro_os_error ro_byte_lock(int descriptor, int64_t offset) {
    return RO_UNSUPPORTED;
}

void ro_byte_unlock(int descriptor, int64_t offset) {
}

bool ro_byte_is_locked(int descriptor, int64_t offset) {
    return true;
}

void ro_futex_wait(_Atomic uint32_t *word, uint32_t value, int64_t nanoseconds) {
}

void ro_futex_wake_all(_Atomic uint32_t *word) {
}

ro_os_error ro_boot_id(char id[RO_BOOT_ID_BYTES]) {
    return RO_UNSUPPORTED;
}
