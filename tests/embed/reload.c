/* Loads the library, runs an op on several threads and unloads it, again and again. */
#include <dirent.h>
#include <dlfcn.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rawops.h>

#define CALL(name, ...) ((__typeof__(name) *)dlsym(library, #name))(__VA_ARGS__)

static void require(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "reload: expected that %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static int count_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;

    for (struct dirent *entry; (entry = readdir(tasks));)
        count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

/* Large tensors are mapped, and valgrind does not look for leaks of those. */
static long mapped_pages(void) {
    FILE *file = fopen("/proc/self/statm", "r");
    long pages = 0;

    require(file && fscanf(file, "%ld", &pages) == 1, "the process has a size");
    fclose(file);
    return pages;
}

static void use_once(const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    require(library != NULL, "the library loads");

    const int64_t count = 1 << 20;
    ro_context *context = CALL(ro_context_new, );
    ro_call *call = CALL(ro_call_new, "AddV2");
    ro_tensor *zeros = CALL(ro_tensor_new, RO_FLOAT32, &count, 1);
    CALL(ro_context_set_threads, context, 3);

    ro_tensor *sum = CALL(ro_operate, context, call, zeros, zeros);
    require(sum && count_threads() == 3, "the op runs on three threads");
    require(!CALL(ro_call_new, "Absent"), "an error is recorded");

    void *handles[] = {context, call, zeros, sum};
    for (int i = 0; i < 4; i++)
        CALL(ro_release, handles[i]);

    dlclose(library);
    require(!dlopen(path, RTLD_NOW | RTLD_NOLOAD), "the library is gone");

    /* The kernel lists a thread for a moment after it was joined. */
    for (int wait = 0; wait < 1000 && count_threads() > 1; wait++)
        usleep(1000);
    require(count_threads() == 1, "no thread is left");
}

int main(int argc, char **argv) {
    require(argc == 3, "the arguments are the library and a number of rounds");

    /* Or glibc maps 64 MB for a worker, in whichever round two of them first allocate at once. */
    mallopt(M_ARENA_MAX, 1);
    use_once(argv[1]);

    long before = mapped_pages();
    for (int round = 1; round < atoi(argv[2]); round++)
        use_once(argv[1]);
    printf("growth: %ld MB\n", (mapped_pages() - before) * sysconf(_SC_PAGESIZE) / (1 << 20));

    /* A fork handler that was left behind would crash here. */
    return fork() < 0;
}
