/* The CPUs that the process may use. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "os/process.h"

#ifdef __aarch64__
#include <sys/auxv.h>
#endif

static int64_t lesser(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t allowed_cpus(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
    return sysconf(_SC_NPROCESSORS_ONLN);
}

enum { PATH_BYTES = 1024 };

/* The first two numbers in a file of a control group. Those that are missing are 0. */
static void read_numbers(const char *root, const char *group, const char *name, int64_t *numbers) {
    char path[2 * PATH_BYTES], line[64] = "", *rest;

    snprintf(path, sizeof path, "%s%s/%s", root, group, name);
    FILE *file = fopen(path, "re");
    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = '\0';
        fclose(file);
    }
    numbers[0] = strtoll(line, &rest, 10);
    numbers[1] = strtoll(rest, NULL, 10);
}

/* One group's quota, in CPUs rounded up, from either version of control groups. */
static int64_t own_quota(const char *group) {
    int64_t limit[3]; /* The time allowed, the period that it is for, and room for one more. */

    read_numbers("/sys/fs/cgroup", group, "cpu.max", limit);
    if (limit[0] <= 0) {
        read_numbers("/sys/fs/cgroup/cpu", group, "cpu.cfs_quota_us", limit);
        read_numbers("/sys/fs/cgroup/cpu", group, "cpu.cfs_period_us", limit + 1);
    }
    return limit[0] > 0 && limit[1] > 0 ? (limit[0] - 1) / limit[1] + 1 : INT64_MAX;
}

/* The least quota of the groups that the process is in, and of those above them. */
static int64_t quota_cpus(void) {
    FILE *groups = fopen("/proc/self/cgroup", "re");
    int64_t least = own_quota("");

    /* A line is "0::/path", or in the first version "4:cpu,cpuacct:/path". */
    for (char line[PATH_BYTES]; groups && fgets(line, sizeof line, groups);) {
        char *path = strchr(line, '/');
        if (!path || !(strstr(line, "::/") || strstr(line, ":cpu,") || strstr(line, "cpu:/")))
            continue;

        path[strcspn(path, "\n")] = '\0';
        for (; path[0] && path[1]; *strrchr(path, '/') = '\0')
            least = lesser(least, own_quota(path));
    }

    if (groups)
        fclose(groups);
    return least;
}

int64_t ro_usable_cpus(void) {
    return lesser(allowed_cpus(), quota_cpus());
}

bool ro_has_arm_crc32(void) {
#ifdef __aarch64__
    return getauxval(AT_HWCAP) & HWCAP_CRC32;
#else
    return false;
#endif
}
