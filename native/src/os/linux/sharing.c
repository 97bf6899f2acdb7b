#include "os/sharing.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "os/clock.h"

enum { FUTEX_WAIT, FUTEX_WAKE }; /* musl comes without the kernel's headers. */

ro_os_error ro_file_allocate(int descriptor, int64_t offset, int64_t size) {
    struct rlimit limit;
    ro_file_info before;

    /* Going past this limit would be a signal. */
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)(offset + size) > limit.rlim_cur)
        return EFBIG;

    ro_os_error error = ro_file_get_info(descriptor, &before);
    if (error)
        return error;

    do
        error = posix_fallocate(descriptor, offset, size);
    while (error == EINTR);

    /* A call that fails keeps what it got, which is the rest of the disk. */
    if (error && offset + size > before.size && ftruncate(descriptor, before.size) != 0)
        return errno;
    return error;
}

ro_os_error ro_file_map(int descriptor, int64_t size, void **start) {
    *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (*start == MAP_FAILED)
        return errno;

    /*
     * After the system has written a page back, the next write to it faults. With huge pages that
     * is once in 2 MB. But a file that may not fit in memory would read 2 MB for each row.
     */
    if (size / sysconf(_SC_PAGESIZE) <= sysconf(_SC_PHYS_PAGES))
        madvise(*start, size, MADV_HUGEPAGE);
    return 0;
}

ro_os_error ro_file_reopen(int descriptor, int *another) {
    char path[32];

    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    return ro_file_open(path, RO_OPEN_READ, another);
}

ro_os_error ro_file_try_lock(int descriptor, bool *is_taken) {
    *is_taken = flock(descriptor, LOCK_EX | LOCK_NB) == 0;
    return *is_taken || errno == EWOULDBLOCK ? 0 : errno;
}

static struct flock one_byte(short type, int64_t offset) {
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
}

ro_os_error ro_byte_lock(int descriptor, int64_t offset) {
    struct flock lock = one_byte(F_RDLCK, offset);
    return fcntl(descriptor, F_OFD_SETLK, &lock) == 0 ? 0 : errno;
}

void ro_byte_unlock(int descriptor, int64_t offset) {
    struct flock lock = one_byte(F_UNLCK, offset);
    fcntl(descriptor, F_OFD_SETLK, &lock);
}

bool ro_byte_is_locked(int descriptor, int64_t offset) {
    struct flock lock = one_byte(F_WRLCK, offset);
    return fcntl(descriptor, F_OFD_GETLK, &lock) != 0 || lock.l_type != F_UNLCK;
}

void ro_futex_wait(_Atomic uint32_t *word, uint32_t value, int64_t nanoseconds) {
    struct timespec time = {nanoseconds / RO_SECOND, nanoseconds % RO_SECOND};
    syscall(SYS_futex, word, FUTEX_WAIT, value, &time, NULL, 0);
}

void ro_futex_wake_all(_Atomic uint32_t *word) {
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

ro_os_error ro_boot_id(char id[RO_BOOT_ID_BYTES]) {
    int descriptor;
    ro_os_error error = ro_file_open("/proc/sys/kernel/random/boot_id", RO_OPEN_READ, &descriptor);
    if (error)
        return error;

    error = ro_file_read(descriptor, 0, id, RO_BOOT_ID_BYTES);
    ro_file_close(descriptor);
    return error;
}
