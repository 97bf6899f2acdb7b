/* The records that some targets depend on. Finding them costs nothing for the rest of a graph. */
#include "autodiff/engine.h"
#include "core/agenda.h"
#include "core/memory.h"

void ro_records_push(ro_backward *g, ro_records *records, ro_record record) {
    if (ro_emit_check(g, ro_reserve(&records->items, &records->capacity, records->count + 1LL,
                                    sizeof record)))
        records->items[records->count++] = record;
}

ro_record *ro_records_reversed(ro_backward *g, ro_records *records, int32_t *count) {
    ro_record *reversed = ro_emit_scratch(g, records->count, sizeof *reversed);

    *count = reversed ? records->count : 0;
    for (int32_t i = 0; i < *count; i++)
        reversed[i] = records->items[*count - 1 - i];
    ro_free(records->items);
    return reversed;
}

static ro_tensor **copy_of(ro_backward *g, ro_tensor *const *tensors, int32_t count) {
    ro_tensor **copy = ro_emit_scratch(g, count, sizeof(ro_tensor *));
    if (copy && count > 0)
        memcpy(copy, tensors, count * sizeof(ro_tensor *));
    return copy;
}

/* A copy, since differentiating a node can extend it. */
static ro_record record_of(ro_backward *g, ro_node *node) {
    ro_lock(&node->graph->mutex);
    ro_tensor *captured = node->captured;
    ro_record record = {
        .call =
            ro_builder_hold(g->builder, captured ? ro_call_new("Identity") : ro_ref(node->call)),
        .node = captured ? NULL : node,
        .num_inputs = captured ? 1 : node->inputs.count,
        .num_outputs = node->outputs.count,
    };
    record.inputs = copy_of(g, captured ? &captured : node->inputs.items, record.num_inputs);
    record.outputs = copy_of(g, node->outputs.items, record.num_outputs);
    ro_unlock(&node->graph->mutex);
    return record;
}

/* A body's nodes rank above those of the graphs around it, whose tensors it captures. */
static void add_producers(ro_backward *g, ro_agenda *agenda, ro_tensor *const *tensors,
                          int32_t count) {
    for (int32_t i = 0; tensors && i < count && g->builder->status == RO_OK; i++) {
        if (!tensors[i] || !ro_as_symbol(tensors[i]))
            continue;

        const ro_node *node = ro_edge_of(tensors[i])->node;
        ro_emit_check(g,
                      ro_agenda_push(agenda, (int64_t)node->graph->level << 32 | node->id, node));
    }
}

ro_record *ro_records_behind(ro_backward *g, const ro_query *query, int32_t *count) {
    ro_agenda agenda = {0};
    ro_records records = {0};
    ro_node *node;

    add_producers(g, &agenda, query->targets, query->num_targets);
    while (g->builder->status == RO_OK && (node = ro_agenda_pop(&agenda))) {
        ro_record record = record_of(g, node);

        ro_records_push(g, &records, record);
        add_producers(g, &agenda, record.inputs, record.num_inputs);
    }

    ro_free(agenda.entries);
    return ro_records_reversed(g, &records, count);
}
