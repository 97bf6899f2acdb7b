#define _CRT_RAND_S
#include "os/process.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/clock.h"
#include "os/toolchain.h"
#include "os/windows/win32.h"

/* Windows unloads a library under a lock that its threads need to end. So ours stays for good. */
RO_ON_LOAD static void stay_loaded(void) {
    static const wchar_t inside;
    HMODULE self;

    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                       &inside, &self);
}

int64_t ro_process_id(void) {
    return GetCurrentProcessId();
}

uint64_t ro_entropy(void) {
    unsigned high, low;

    if (rand_s(&high) == 0 && rand_s(&low) == 0)
        return (uint64_t)high << 32 | low;
    return (uint64_t)ro_unix_nanoseconds() ^ (uint64_t)ro_process_id() << 40;
}

void *ro_map_pages(size_t bytes) {
    return VirtualAlloc(NULL, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void *ro_remap_pages(void *start, size_t bytes, size_t new_bytes) {
    (void)start, (void)bytes, (void)new_bytes;
    return NULL;
}

void ro_discard_pages(void *start, size_t bytes) {
    size_t skipped = -(uintptr_t)start % RO_HUGE_PAGE;

    if (bytes >= skipped + RO_HUGE_PAGE)
        VirtualAlloc((char *)start + skipped, (bytes - skipped) / RO_HUGE_PAGE * RO_HUGE_PAGE,
                     MEM_RESET, PAGE_READWRITE);
}

void ro_unmap(void *start, size_t bytes) {
    (void)bytes;
    VirtualFree(start, 0, MEM_RELEASE);
}

/* A library finds those that it needs beside itself, and a bad one opens no dialog box. */
void *ro_shared_library_open(const char *path, const char **message) {
    HMODULE library = NULL;
    ro_wide_path wide;
    DWORD mode;
    ro_os_error error = ro_widen_path(path, wide);

    if (!error) {
        SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);
        library = LoadLibraryExW(
            wide, NULL, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
        error = ro_error_of(library != NULL);
        SetThreadErrorMode(mode, NULL);
    }
    *message = library ? NULL : ro_os_error_text(error);
    return library;
}

void *ro_shared_library_symbol(void *library, const char *name) {
    return (void *)GetProcAddress(library, name);
}

void ro_shared_library_close(void *library) {
    FreeLibrary(library);
}

/* The older of the two C runtimes has one locale for all threads, so ours take turns. */
static struct {
    SRWLOCK guard;
    int threading;
    char name[256];
} host_locale = {.guard = SRWLOCK_INIT};

void *ro_use_plain_locale(void) {
    AcquireSRWLockExclusive(&host_locale.guard);
    snprintf(host_locale.name, sizeof host_locale.name, "%s", setlocale(LC_NUMERIC, NULL));

    if (strcmp(host_locale.name, "C") != 0) {
        host_locale.threading = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
        setlocale(LC_NUMERIC, "C");
    }
    return host_locale.name;
}

void ro_restore_locale(void *previous) {
    if (strcmp(previous, "C") != 0) {
        setlocale(LC_NUMERIC, previous);
        _configthreadlocale(host_locale.threading);
    }
    ReleaseSRWLockExclusive(&host_locale.guard);
}
