/* A child that is forked while other threads hold the locks of TensorFlow's C ABI can take them. */
#include <stdatomic.h>

#include "base.h"
#include "system.h"

enum { FLOAT = 1, FORKS = 40, SKIPPED = 77, PATIENCE_SECONDS = 20 };

static TF_Graph *graph;
static TF_Function *function, *twin;
static atomic_bool stop;
static atomic_int rounds[2];

static TF_Operation *add_placeholder(TF_Graph *to, const char *name) {
    TF_OperationDescription *description = TF_NewOperation(to, "Placeholder", name);

    TF_SetAttrType(description, "dtype", FLOAT);
    return TF_FinishOperation(description, NULL);
}

static TF_Function *new_identity(void) {
    TF_Graph *body = TF_NewGraph();
    TF_Output x = {add_placeholder(body, "x"), 0};
    TF_Function *made =
        TF_GraphToFunction(body, "same", 0, -1, NULL, 1, &x, 1, &x, NULL, NULL, NULL, NULL);

    TF_DeleteGraph(body);
    return made;
}

/* Under the graph's lock it finds that the name is taken. */
static void *keep_adding_nodes(void *unused) {
    for (; !stop; rounds[0]++)
        CHECK(!add_placeholder(graph, "x"));
    return unused;
}

/* Under the catalog's lock it compares the two functions. */
static void *keep_adding_functions(void *unused) {
    for (; !stop; rounds[1]++)
        TF_GraphCopyFunction(graph, twin, NULL, NULL);
    return unused;
}

static void be_the_child(int32_t unused) {
    (void)unused;
    alarm(PATIENCE_SECONDS);
    CHECK(add_placeholder(graph, "y") && TF_GraphNumFunctions(graph) == 1);
    TF_DeleteFunction(new_identity());
}

int main(void) {
    pthread_t threads[2];

#ifdef RO_SANITIZED
    return SKIPPED; /* A fork would meet the locks of the sanitizer's allocator held. */
#endif

    graph = TF_NewGraph();
    function = new_identity();
    twin = new_identity();
    TF_GraphCopyFunction(graph, function, NULL, NULL);
    CHECK(function && twin && add_placeholder(graph, "x"));

    CHECK(pthread_create(&threads[0], NULL, keep_adding_nodes, NULL) == 0);
    CHECK(pthread_create(&threads[1], NULL, keep_adding_functions, NULL) == 0);
    while (rounds[0] == 0 || rounds[1] == 0)
        usleep(1000);
    for (int i = 0; i < FORKS; i++)
        finish_child(start_child(be_the_child, 0));

    stop = true;
    CHECK(pthread_join(threads[0], NULL) == 0 && pthread_join(threads[1], NULL) == 0);
    TF_DeleteFunction(twin);
    TF_DeleteFunction(function);
    TF_DeleteGraph(graph);
    return 0;
}
