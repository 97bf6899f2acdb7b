/* What differs between systems, for the C tests. cmake/systems.cmake says which lacks what. */
#ifndef RO_TESTS_SYSTEM_H
#define RO_TESTS_SYSTEM_H

#include <pthread.h>
#include <unistd.h>

#include "check.h"

/* Whether the system has THREADS, FORK, STORES or PLUGINS. If not, it says what is skipped. */
#define HAS(feature, what) (RO_HAS_##feature || skip(what, #feature))

#ifdef __linux__
#define IS_LINUX true
#else
#define IS_LINUX false
#endif

#ifdef _WIN32
#define IS_WINDOWS true
#else
#define IS_WINDOWS false
#endif

static inline bool skip(const char *what, const char *feature) {
    printf("skipped without %s: %s\n", feature, what);
    return false;
}

#ifdef _WIN32
#include <direct.h>
#define mkdtemp(name) (_mktemp(name) && _mkdir(name) == 0 ? name : NULL)
#endif

#ifdef __APPLE__ /* It has no barriers. */
#include <stdatomic.h>

typedef struct {
    atomic_int arrivals;
    int parties;
} pthread_barrier_t;

#define pthread_barrier_init(barrier, options, count) ((barrier)->parties = (count), 0)

static inline void pthread_barrier_wait(pthread_barrier_t *barrier) {
    for (int round = barrier->arrivals++ / barrier->parties;
         barrier->arrivals / barrier->parties == round;)
        usleep(100);
}
#endif

static char scratch_folder[] = "scratch-XXXXXX";

static inline void enter_scratch_folder(void) {
    CHECK(mkdtemp(scratch_folder) != NULL && chdir(scratch_folder) == 0);
}

/* The test must have left it empty. */
static inline void leave_scratch_folder(void) {
    CHECK(chdir("..") == 0 && rmdir(scratch_folder) == 0);
}

/* Removes the folder "saved", which must hold just one of the models in tests/files. */
static inline void remove_saved_model(void) {
    CHECK(unlink("saved/variables/variables.index") == 0 && unlink("saved/saved_model.pb") == 0);
    CHECK(unlink("saved/variables/variables.data-00000-of-00001") == 0);
    CHECK(unlink("saved/assets/words.txt") == 0 && rmdir("saved/assets") == 0);
    CHECK(rmdir("saved/variables") == 0 && rmdir("saved") == 0);
}

/* Runs a function on several threads at once. With no threads, it runs as many times in turn. */
static inline void run_on_threads(int count, void *(*body)(void *), void *argument) {
    pthread_t threads[16];
    bool has_threads = HAS(THREADS, "running at once");

    CHECK(count <= 16);
    for (int i = 0; i < count; i++) {
        if (has_threads)
            CHECK(pthread_create(&threads[i], NULL, body, argument) == 0);
        else
            body(argument);
    }
    for (int i = 0; has_threads && i < count; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

/* ---- Child processes ------------------------------------------------------------------------ */

#if RO_HAS_FORK
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

/* Zeroed memory that the children of fork share. */
static inline void *shared_memory(size_t bytes) {
    void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(start != MAP_FAILED);
    return start;
}

static inline pid_t start_child(void (*body)(int32_t number), int32_t number) {
    fflush(NULL);
    pid_t child = fork();
    CHECK(child >= 0);

    if (child == 0) {
#ifdef __linux__
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* It does not outlive a test that fails. */
#endif
        body(number);
        _exit(0);
    }
    return child;
}

static inline void finish_child(pid_t child) {
    int status;
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0);
}

/* It must not have ended by itself. */
static inline void kill_child(pid_t child) {
    int status = 0;
    CHECK(kill(child, SIGKILL) == 0 && waitpid(child, &status, 0) == child);
    CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

#else

#define shared_memory(bytes) calloc(1, bytes)
#define start_child(body, number) ((void)(body), (void)(number), abort(), 0)
#define finish_child(child) ((void)(child))

#endif

#endif
