#include "messages.h"

#include <stdio.h>

enum { MOST_NODES = 256, MOST_SINGLE_RUNS = 4 };

/* An imported graph, with a value for each of its placeholders. */
typedef struct imported {
    ro_graph *graph;
    ro_session *session;
    ro_node *nodes[MOST_NODES];
    ro_tensor *feeds[MOST_NODES], *values[MOST_NODES], *outputs[MOST_NODES];
    int32_t num_nodes, num_feeds, num_outputs;
} imported;

ro_bytes bytes_of(ro_tensor *message) {
    ro_bytes bytes = ro_bytes_of("");

    if (keep(message))
        bytes.data = (const uint8_t *)ro_tensor_string(message, 0, &bytes.size);
    return bytes;
}

/* Sometimes it has a prefix, a control input, or a replacement for what one node gives. */
static ro_status import_into(ro_graph *graph, const ro_graph_def *def) {
    static const char *const spellings[] = {"%.200s", "%.200s:0", "%.200s:1", "^%.200s"};
    int32_t count = ro_graph_def_num_nodes(def);

    if (count <= 0 || !one_in(4))
        return ro_graph_import(graph, def, NULL, 1, NULL, NULL, 0, NULL, 0, NULL);

    ro_tensor *own = add_feed(graph, draw_value(draw_dtype(0)));
    ro_node *control = ro_tensor_node(own);
    const char *mapped = ro_tensor_string(keep(ro_graph_def_node(def, draw(count))), 0, NULL);
    char name[256];

    snprintf(name, sizeof name, DRAW_FROM(spellings), mapped && !one_in(8) ? mapped : "absent");
    void *replacement = one_in(8) ? NULL : name[0] == '^' ? (void *)control : own;
    int32_t before = ro_graph_num_nodes(graph);
    ro_status status =
        ro_graph_import(graph, def, one_in(2) ? "in" : "", draw(2), (const char *[]){name},
                        &replacement, draw(2), &control, draw(2), NULL);

    EXPECT(status == RO_OK || ro_graph_num_nodes(graph) == before);
    return status;
}

static void list_nodes(imported *self) {
    self->num_nodes = (int32_t)ro_min(ro_graph_num_nodes(self->graph), MOST_NODES);

    for (int32_t i = 0; i < self->num_nodes; i++) {
        ro_node *node = self->nodes[i] = ro_graph_node(self->graph, i);
        ro_tensor *output = ro_node_output(node, 0);
        const char *op = ro_op_name(ro_call_op(keep(ro_node_call(node))));

        trace_tensor(op, output);
        if (output)
            self->outputs[self->num_outputs++] = output;
        if (op && strcmp(op, "Placeholder") == 0 &&
            (self->values[self->num_feeds] = draw_like(output)))
            self->feeds[self->num_feeds++] = output;
    }
}

static bool run(const imported *self, ro_node *const *targets, int32_t count) {
    ro_status status = ro_session_run(self->session, self->feeds, self->values, self->num_feeds,
                                      NULL, NULL, 0, targets, count);
    trace("a run: %s", status ? ro_error_message() : "done");
    return status == RO_OK;
}

/* A file's hints about shapes may be lies, and gradient rules go by those. */
static void differentiate(const imported *self) {
    ro_tensor *target =
        self->outputs[self->num_outputs - 1 - draw(one_in(2) ? self->num_outputs : 1)];
    ro_tensor *gradients[MOST_NODES];
    ro_node *nodes[MOST_NODES];
    int32_t count = 0;

    trace_tensor("the gradient of", target);
    if (ro_graph_gradients(self->graph, NULL, &target, NULL, 1, self->outputs, self->num_outputs,
                           NULL, 0, gradients, NULL))
        return;

    for (int32_t i = 0; i < self->num_outputs; i++) {
        if (gradients[i])
            nodes[count++] = ro_tensor_node(keep(gradients[i]));
    }
    run(self, nodes, count);
}

void import_and_run(ro_bytes graph_def) {
    ro_graph_def *def = keep(ro_graph_def_parse(graph_def.data, graph_def.size));
    imported self = {.graph = keep(ro_graph_new())};

    if (ro_graph_def_num_nodes(def) > 0)
        keep(ro_graph_def_constant(def, draw(ro_graph_def_num_nodes(def))));
    if (import_into(self.graph, def)) {
        trace("the import was refused: %s", ro_error_message());
        EXPECT(ro_graph_num_nodes(self.graph) <= 1);
        return;
    }

    self.session = keep(ro_session_new(self.graph));
    list_nodes(&self);
    if (self.num_outputs == 0)
        return;

    bool ran = run(&self, self.nodes, self.num_nodes);
    for (int32_t i = 0; !ran && i < MOST_SINGLE_RUNS; i++)
        run(&self, &self.nodes[draw(self.num_nodes)], 1);

    if (one_in(2))
        differentiate(&self);
    if (one_in(4))
        keep(ro_graph_export(self.graph));
}
