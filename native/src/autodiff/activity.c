/* Which variables of a loop have a gradient. */
#include "autodiff/bodies.h"

/* How gradients can flow around a loop. Its points are the variables, the nodes and the tensors. */
typedef struct network {
    int32_t *first[2]; /* By direction and point: its first arc, or 0. */
    struct arc {
        int32_t to, next;
    } * arcs;
    int32_t num_points, num_arcs;
} network;

enum { ALONG, AGAINST };

static void join(network *net, int32_t from, int32_t to) {
    int32_t ends[] = {from, to};

    for (int32_t way = ALONG; way <= AGAINST; way++) {
        net->arcs[++net->num_arcs] = (struct arc){ends[!way], net->first[way][ends[way]]};
        net->first[way][ends[way]] = net->num_arcs;
    }
}

/* Joins a variable or a node to the tensors that it takes and to those that it gives. */
static void join_all(network *net, int32_t point, ro_tensor *const *taken, int32_t num_taken,
                     ro_tensor *const *given, int32_t num_given) {
    for (int32_t i = 0; i < num_taken + num_given; i++) {
        const ro_tensor *tensor = i < num_taken ? taken[i] : given[i - num_taken];
        int32_t other = net->num_points - 1 - ro_edge_of(tensor)->id;

        if (ro_dtype_in(tensor->dtype, RO_DIFFERENTIABLE))
            join(net, i < num_taken ? other : point, i < num_taken ? point : other);
    }
}

static bool map_body(ro_backward *g, const ro_graph *body, network *net) {
    int32_t count = body->parameters.count;
    int64_t most_arcs = 2LL * count + body->num_edges;

    for (int32_t id = 0; id < body->nodes.count; id++)
        most_arcs += body->nodes.items[id]->inputs.count;

    *net = (network){.num_points = count + body->nodes.count + body->num_edges};
    net->first[ALONG] = ro_emit_scratch(g, net->num_points, sizeof(int32_t));
    net->first[AGAINST] = ro_emit_scratch(g, net->num_points, sizeof(int32_t));
    if (!(net->arcs = ro_emit_scratch(g, 2 * most_arcs + 1, sizeof *net->arcs)))
        return false;

    for (int32_t i = 0; i < count; i++)
        join_all(net, i, &body->results.items[i], 1, &body->parameters.items[i], 1);
    for (int32_t id = 0; id < body->nodes.count; id++) {
        const ro_node *node = body->nodes.items[id];
        if (node->call->op->spec.gradient != ro_no_gradient)
            join_all(net, count + id, node->inputs.items, node->inputs.count, node->outputs.items,
                     node->outputs.count);
    }
    return true;
}

/* Marks every point that can be reached from a marked one. */
static void spread(ro_backward *g, const network *net, int32_t way, bool *marks) {
    int32_t *stack = ro_emit_scratch(g, net->num_points, sizeof *stack), height = 0;

    for (int32_t point = 0; stack && point < net->num_points; point++) {
        if (marks[point])
            stack[height++] = point;
    }
    while (height > 0) {
        for (int32_t i = net->first[way][stack[--height]]; i; i = net->arcs[i].next) {
            if (!marks[net->arcs[i].to])
                stack[height++] = net->arcs[i].to;
            marks[net->arcs[i].to] = true;
        }
    }
}

bool *ro_active_variables(ro_backward *g, const ro_graph *body) {
    network net;
    bool *depends = map_body(g, body, &net) ? ro_emit_scratch(g, net.num_points, 2) : NULL;
    if (!depends)
        return NULL;

    bool *matters = depends + net.num_points;
    for (int32_t i = 0; i < g->forward.num_inputs; i++) {
        depends[i] = g->wants[i];
        matters[i] = g->sparse_dy[i].values != NULL;
    }

    spread(g, &net, ALONG, depends);
    spread(g, &net, AGAINST, matters);
    for (int32_t i = 0; i < g->forward.num_inputs; i++)
        depends[i] &= matters[i];
    return depends;
}
