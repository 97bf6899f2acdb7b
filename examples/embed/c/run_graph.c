/*
 * Trains the graph that export_graph.py wrote, on points of y = 3x + 2, and saves its variables.
 *
 *     ./run_graph line.pb line.safetensors
 */
#include <stdio.h>
#include <stdlib.h>

#include <rawops.h>

static void check(int failed) {
    if (failed) {
        fprintf(stderr, "run_graph: %s\n", ro_error_message());
        exit(EXIT_FAILURE);
    }
}

static ro_graph *read_graph(const char *path) {
    static char bytes[1 << 20];
    FILE *file = fopen(path, "rb");
    size_t size = file ? fread(bytes, 1, sizeof bytes, file) : 0;
    if (!file || !feof(file)) {
        fprintf(stderr, "run_graph: %s is not a readable file of less than 1 MB\n", path);
        exit(EXIT_FAILURE);
    }
    fclose(file);

    ro_graph_def *def = ro_graph_def_parse(bytes, (int64_t)size);
    ro_graph *graph = ro_graph_new();
    check(!def || !graph || ro_graph_import(graph, def, NULL, 0, NULL, NULL, 0, NULL, 0, NULL));
    ro_release(def);
    return graph;
}

/* Nodes and their outputs belong to the graph, so there is nothing to release. */
static ro_node *node(const ro_graph *graph, const char *name) {
    ro_node *found = ro_graph_find(graph, name);
    check(!found);
    return found;
}

static ro_tensor *output(const ro_graph *graph, const char *name) {
    return ro_node_output(node(graph, name), 0);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: run_graph GRAPH.pb FILE.safetensors\n");
        return EXIT_FAILURE;
    }

    ro_graph *graph = read_graph(argv[1]);
    ro_session *session = ro_session_new(graph);
    ro_node *initialize = node(graph, "initialize"), *train = node(graph, "train");
    check(!session || ro_session_run(session, NULL, NULL, 0, NULL, NULL, 0, &initialize, 1));

    const float xs[] = {-1, 0, 1, 2}, ys[] = {-1, 2, 5, 8};
    const int64_t dims[] = {4};
    ro_tensor *feeds[] = {output(graph, "x"), output(graph, "y")}, *fetch = output(graph, "loss");
    ro_tensor *data[] = {ro_tensor_from_data(RO_FLOAT32, dims, 1, xs, sizeof xs),
                         ro_tensor_from_data(RO_FLOAT32, dims, 1, ys, sizeof ys)};

    for (int step = 0; step <= 200; step++) {
        ro_tensor *loss;
        check(ro_session_run(session, feeds, data, 2, &fetch, &loss, 1, &train, 1));
        if (step % 50 == 0)
            printf("step %3d: loss %.6f\n", step, *(const float *)ro_tensor_data(loss));
        ro_release(loss);
    }

    /* Fetching a variable's node gives the handle of this session's variable. */
    const char *names[] = {"w", "b"};
    ro_tensor *handles[] = {output(graph, "w"), output(graph, "b")}, *variables[2];
    check(ro_session_run(session, NULL, NULL, 0, handles, variables, 2, NULL, 0));
    check(ro_save(ro_session_context(session), argv[2], RO_SAFETENSORS, names, variables, 2));

    for (int i = 0; i < 2; i++) {
        ro_release(data[i]);
        ro_release(variables[i]);
    }
    ro_release(session);
    ro_release(graph);
    return EXIT_SUCCESS;
}
