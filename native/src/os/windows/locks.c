/*
 * Windows cannot lock a folder. So two events are named after it, which last as long as their
 * handles, even when a process is killed. Whoever makes the gate has the turn. A writer keeps that,
 * and waits for the readers' event to go. A reader joins that event, and gives the gate back.
 */
#include <stdlib.h>
#include <wchar.h>

#include "os/windows/win32.h"

typedef struct held_lock {
    int descriptor;
    HANDLE event;
    struct held_lock *next;
} held_lock;

static held_lock *held;
static SRWLOCK held_guard = SRWLOCK_INIT;

static HANDLE open_event(const ro_file_info *info, const wchar_t *role) {
    wchar_t name[80];

    swprintf(name, ARRAYSIZE(name), L"Global\\rawops-%ls-%llx-%llx", role, info->device,
             info->inode);
    SetLastError(0);
    return CreateEventW(NULL, false, false, name);
}

static HANDLE make_event(const ro_file_info *info, const wchar_t *role, ULONGLONG deadline) {
    for (;; Sleep(1)) {
        HANDLE event = open_event(info, role);
        if (event && GetLastError() != ERROR_ALREADY_EXISTS)
            return event;

        if (event)
            CloseHandle(event);
        if (GetTickCount64() >= deadline)
            return NULL;
    }
}

static HANDLE take_turn(int descriptor, bool is_shared, ULONGLONG deadline) {
    ro_file_info info;
    HANDLE gate = ro_file_get_info(descriptor, &info) ? NULL : make_event(&info, L"gate", deadline);
    if (!gate)
        return NULL;

    HANDLE readers =
        is_shared ? open_event(&info, L"readers") : make_event(&info, L"readers", deadline);
    bool keeps_gate = readers && !is_shared;

    CloseHandle(keeps_gate ? readers : gate);
    return keeps_gate ? gate : readers;
}

static bool take_lock(int descriptor, bool is_shared, int32_t most_milliseconds) {
    held_lock *lock = malloc(sizeof *lock);

    if (!lock ||
        !(lock->event = take_turn(descriptor, is_shared, GetTickCount64() + most_milliseconds))) {
        free(lock);
        return false;
    }

    lock->descriptor = descriptor;
    AcquireSRWLockExclusive(&held_guard);
    lock->next = held;
    held = lock;
    ReleaseSRWLockExclusive(&held_guard);
    return true;
}

bool ro_file_lock(int descriptor, int32_t most_milliseconds) {
    return take_lock(descriptor, false, most_milliseconds);
}

bool ro_file_lock_shared(int descriptor, int32_t most_milliseconds) {
    return take_lock(descriptor, true, most_milliseconds);
}

void ro_file_unlock(int descriptor) {
    held_lock **link = &held, *lock;

    AcquireSRWLockExclusive(&held_guard);
    while ((lock = *link) && lock->descriptor != descriptor)
        link = &lock->next;
    if (lock) {
        *link = lock->next;
        CloseHandle(lock->event);
        free(lock);
    }
    ReleaseSRWLockExclusive(&held_guard);
}
