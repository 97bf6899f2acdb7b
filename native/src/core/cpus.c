/* How many threads the process can keep busy. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/pool.h"

static int64_t usable_cpus(void) {
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    return sysconf(_SC_NPROCESSORS_ONLN);
}

/* The first two numbers in a file. Those that are missing are 0. */
static void read_numbers(const char *path, int64_t *first, int64_t *second) {
    char line[64] = "", *rest;
    FILE *file = fopen(path, "re");

    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = '\0';
        fclose(file);
    }
    *first = strtoll(line, &rest, 10);
    *second = strtoll(rest, NULL, 10);
}

/* A container's CPU quota, rounded up, from either version of control groups. */
static int64_t quota_cpus(void) {
    int64_t quota, period, unused;

    read_numbers("/sys/fs/cgroup/cpu.max", &quota, &period);
    if (quota <= 0) {
        read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", &quota, &unused);
        read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_period_us", &period, &unused);
    }
    return quota > 0 && period > 0 ? (quota + period - 1) / period : RO_MAX_THREADS;
}

int32_t ro_default_threads(void) {
    const char *setting = getenv("RAWOPS_NUM_THREADS");
    int64_t threads = setting ? strtoll(setting, NULL, 10) : 0;

    if (threads <= 0)
        threads = ro_min(usable_cpus(), quota_cpus());
    return (int32_t)ro_max(ro_min(threads, RO_MAX_THREADS), 1);
}
