#include "os/process.h"

#include <dlfcn.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include "os/clock.h"

int64_t ro_process_id(void) {
    return getpid();
}

uint64_t ro_entropy(void) {
    uint64_t bits;

    if (getentropy(&bits, sizeof bits) == 0)
        return bits;
    return (uint64_t)ro_unix_nanoseconds() ^ (uint64_t)getpid() << 40;
}

static void *with_huge_pages(void *start, size_t bytes) {
    if (start == MAP_FAILED)
        return NULL;

#ifdef MADV_HUGEPAGE
    if (bytes >= RO_HUGE_PAGE)
        madvise(start, bytes, MADV_HUGEPAGE);
#else
    (void)bytes;
#endif
    return start;
}

void *ro_map_pages(size_t bytes) {
    return with_huge_pages(
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), bytes);
}

void *ro_remap_pages(void *start, size_t bytes, size_t new_bytes) {
#ifdef MREMAP_MAYMOVE
    return with_huge_pages(mremap(start, bytes, new_bytes, MREMAP_MAYMOVE), new_bytes);
#else
    (void)start, (void)bytes, (void)new_bytes;
    return NULL;
#endif
}

void ro_discard_pages(void *start, size_t bytes) {
    size_t skipped = -(uintptr_t)start % RO_HUGE_PAGE;

    if (bytes >= skipped + RO_HUGE_PAGE)
        madvise((char *)start + skipped, (bytes - skipped) / RO_HUGE_PAGE * RO_HUGE_PAGE,
                MADV_DONTNEED);
}

void ro_unmap(void *start, size_t bytes) {
    munmap(start, bytes);
}

void *ro_shared_library_open(const char *path, const char **message) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);

    *message = library ? NULL : dlerror();
    return library;
}

void *ro_shared_library_symbol(void *library, const char *name) {
    return dlsym(library, name);
}

void ro_shared_library_close(void *library) {
    dlclose(library);
}

void *ro_use_plain_locale(void) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : NULL;
}

void ro_restore_locale(void *previous) {
    freelocale(uselocale(previous));
}
