/*
 * The main function of a C benchmark, which adds 1 to a scalar variable that starts at 0. With no
 * argument it prints the seconds for one update. With any, it makes one and prints its peak in kB.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BATCHES = 10, UPDATES = 20000 };

static void prepare(void);
static void update(void);
static float value(void);

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double best_seconds(void) {
    double best = 1e9;

    for (int batch = 0; batch < BATCHES; batch++) {
        double start = now();
        for (int i = 0; i < UPDATES; i++)
            update();

        double seconds = (now() - start) / UPDATES;
        best = seconds < best ? seconds : best;
    }
    return best;
}

static long peak_kilobytes(void) {
    FILE *status = fopen("/proc/self/status", "r");
    long peak = 0;

    for (char line[256]; status && fgets(line, sizeof line, status);)
        sscanf(line, "VmHWM: %ld", &peak);
    return peak;
}

int main(int argc, char **argv) {
    (void)argv;
    prepare();
    update();
    if (value() != 1)
        return EXIT_FAILURE;

    if (argc > 1) {
        printf("%ld\n", peak_kilobytes());
        return EXIT_SUCCESS;
    }

    printf("%g\n", best_seconds());
    return value() == 1 + BATCHES * UPDATES ? EXIT_SUCCESS : EXIT_FAILURE;
}
