/* Preloaded, it makes the Nth call that changes the disk fail, or ends the process there. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <sys/types.h>
#include <unistd.h>

enum { KILL, FAIL_ONCE, FAIL_FROM_THEN_ON, NO_LINKS };
enum { KILLED = 42 };

static int fault_at = -1, fault, count;
static char calls[256]; /* A letter for each call. */

void arm(int at, int kind) {
    fault_at = at;
    fault = kind;
    count = 0;
}

const char *disarm(void) {
    fault_at = -1;
    calls[count] = '\0';
    return calls;
}

static bool strikes(char letter) {
    if (fault_at < 0 || count == sizeof calls - 1)
        return false;

    int index = count++;
    calls[index] = letter;
    if (index == fault_at && (fault == KILL || fault == NO_LINKS))
        _exit(KILLED);

    errno = ENOSPC;
    if (fault == NO_LINKS)
        return letter == 'l';
    return index == fault_at || (index > fault_at && fault == FAIL_FROM_THEN_ON && letter != 'u');
}

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

/* Each write is cut in two, so that a fault can also fall in the middle of one. */
ssize_t pwrite(int file, const void *data, size_t size, off_t offset) {
    static bool is_second_half;
    if (strikes('w'))
        return -1;

    is_second_half = !is_second_half && size > 1;
    return REAL(pwrite)(file, data, is_second_half ? size / 2 : size, offset);
}

int fsync(int file) {
    (void)file;
    return strikes('s') ? -1 : 0;
}

int rename(const char *from, const char *to) {
    return strikes('r') ? -1 : REAL(rename)(from, to);
}

int link(const char *from, const char *to) {
    return strikes('l') ? -1 : REAL(link)(from, to);
}

int unlink(const char *path) {
    return strikes('u') ? -1 : REAL(unlink)(path);
}
