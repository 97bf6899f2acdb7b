/*
 * What this machine can do. `limits THREADS BYTES...` prints float32 operations per second, and
 * then for each size the seconds to read that much once.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef __AVX512F__
typedef float vector __attribute__((vector_size(64)));
#elif defined(__AVX__)
typedef float vector __attribute__((vector_size(32)));
#else
typedef float vector __attribute__((vector_size(16)));
#endif

enum { SUMS = 12, ROUNDS = 1 << 20, TRIES = 15, MOST_THREADS = 256 };

typedef struct share {
    const vector *data; /* NULL to do arithmetic instead. */
    size_t count, passes;
    vector result;
} share;

static void *work(void *argument) {
    share *part = argument;
    vector sums[SUMS] = {0}, factor = part->result + 0.5f;

    for (int k = 0; k < SUMS; k++)
        sums[k] += (float)k;
    for (int round = 0; !part->data && round < ROUNDS; round++) {
        for (int k = 0; k < SUMS; k++)
            sums[k] = sums[k] * factor + factor;
    }

    for (size_t pass = 0; pass < part->passes; pass++) {
        for (size_t i = 0; i + SUMS <= part->count; i += SUMS) {
            for (int k = 0; k < SUMS; k++)
                sums[k] += part->data[i + k];
        }
    }

    for (int k = 0; k < SUMS; k++)
        part->result += sums[k];
    return NULL;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static double best_seconds(int threads, const vector *data, size_t count, size_t passes) {
    static share shares[MOST_THREADS];
    pthread_t workers[MOST_THREADS];
    double best = 1e9;

    for (int try = 0; try < TRIES; try++) {
        double start = now();

        for (int i = 0; i < threads; i++) {
            shares[i] = (share){data ? data + i * count : NULL, count, passes, {0}};
            if (pthread_create(&workers[i], NULL, work, &shares[i]) != 0)
                exit(EXIT_FAILURE);
        }
        for (int i = 0; i < threads; i++)
            pthread_join(workers[i], NULL);

        double seconds = now() - start;
        best = seconds < best ? seconds : best;
    }
    return best;
}

int main(int argc, char **argv) {
    int threads = argc > 1 ? atoi(argv[1]) : 1;
    double lanes = (double)sizeof(vector) / sizeof(float);

    printf("%g\n", 2 * lanes * SUMS * ROUNDS * threads / best_seconds(threads, NULL, 0, 0));

    for (int i = 2; i < argc; i++) {
        size_t count = strtoull(argv[i], NULL, 10) / sizeof(vector) / threads + SUMS;
        size_t bytes = count * threads * sizeof(vector), passes = (128 << 20) / bytes + 1;
        vector *data = aligned_alloc(sizeof(vector), bytes);
        if (!data)
            return EXIT_FAILURE;

        memset(data, 0x3c, bytes);
        printf("%g\n", best_seconds(threads, data, count, passes) / (double)passes);
        free(data);
    }
    return EXIT_SUCCESS;
}
