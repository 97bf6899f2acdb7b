/*
 * The rules of highlevel's TensorArray, as ops beside the ones that move its values. Each gives the
 * list in its first input with the same items, so to a gradient or an exporter it is an Identity.
 */
#include "ops/gradient.h"
#include "ops/lists.h"
#include "ops/lowering.h"

enum { DYNAMIC_SIZE = 0, CLEAR_AFTER_READ = 1, CLEAR = 0 }; /* Places of attrs. */

static ro_status guard_write(ro_run *run) {
    const ro_tensor *indices = run->in[1];
    bool grows = run->attrs[DYNAMIC_SIZE].i, clears = run->attrs[CLEAR_AFTER_READ].i;
    ro_tensor_list *list;
    RO_TRY(ro_output_changed_list(run, RO_NO_DTYPE, &list));

    /* The flags also show up an index that is repeated. If no read sets them, they do no more. */
    for (int64_t i = 0; i < indices->size; i++)
        RO_TRY(ro_tensor_list_claim(list, ro_index_at(indices, i), grows,
                                    clears || indices->size > 1));
    return RO_OK;
}

static ro_status guard_fill(ro_run *run) {
    bool grows = run->attrs[DYNAMIC_SIZE].i, clears = run->attrs[CLEAR_AFTER_READ].i;
    const ro_tensor_list *replaced;
    ro_tensor_list *list;

    RO_TRY(ro_input_list(run, 1, RO_NO_DTYPE, &replaced));
    RO_TRY(ro_output_changed_list(run, RO_NO_DTYPE, &list));

    ro_tensor_list *claimed = ro_tensor_list_copy(replaced);
    if (!claimed)
        return ro_failure();

    /* What lies past the new items would be lost, so it counts as overwritten too. */
    int64_t lost = ro_items_next(&claimed->items, list->length);
    ro_status status = lost < 0 ? RO_OK : ro_tensor_list_claim(claimed, lost, grows, clears);
    for (int64_t i = 0; status == RO_OK && i < list->length; i++)
        status = ro_tensor_list_claim(claimed, i, grows, clears);

    ro_unref(list->read_flags.root);
    list->read_flags = claimed->read_flags;
    ro_ref(list->read_flags.root);
    ro_unref(claimed);
    return status;
}

static ro_status guard_read(ro_run *run) {
    const ro_tensor *indices = run->num_inputs > 1 ? run->in[1] : NULL;
    const ro_tensor_list *list;

    RO_TRY(ro_input_list(run, 0, RO_NO_DTYPE, &list));
    RO_TRY(ro_tensor_list_admit(list, indices, indices && run->attrs[CLEAR].i));
    return ro_output_same(run, 0, run->in[0]);
}

/* ---- Gradients ------------------------------------------------------------------------------- */

/* A write to a dynamic array makes room for itself. */
static void guard_write_gradient(ro_backward *g) {
    g->dx[0] = g->forward.attrs[DYNAMIC_SIZE].i ? ro_emit_resized(g, g->dy[0]) : g->dy[0];
}

const ro_op_spec ro_tensor_list_guard_ops[] = {
    {
        .name = "TensorListGuardWrite",
        .summary = "Passes a list on, unless one of the indices has been written.",
        .inputs = "input_handle: variant; indices: int32",
        .outputs = "output_handle: variant",
        .attrs = "dynamic_size: bool = false; clear_after_read: bool = true",
        .flags = RO_OP_OWN | RO_OP_KERNEL_SHAPES,
        .shape = ro_same_list_rule,
        .kernel = guard_write,
        .gradient = guard_write_gradient,
        .lower = ro_lower_to_identity,
    },
    {
        .name = "TensorListGuardFill",
        .summary = "Passes a list on, unless the one that it replaces is written or too short.",
        .inputs = "input_handle: variant; replaced: variant",
        .outputs = "output_handle: variant",
        .attrs = "dynamic_size: bool = false; clear_after_read: bool = true",
        .flags = RO_OP_OWN | RO_OP_KERNEL_SHAPES,
        .shape = ro_same_list_rule,
        .kernel = guard_fill,
        .gradient = ro_identity_gradient,
        .lower = ro_lower_to_identity,
    },
    {
        .name = "TensorListGuardRead",
        .summary = "Passes a list on, unless a read has cleared one of the indices.",
        .inputs = "input_handle: variant; indices: int32",
        .outputs = "output_handle: variant",
        .attrs = "clear: bool = true",
        .flags = RO_OP_OWN | RO_OP_KERNEL_SHAPES | RO_OP_STATEFUL,
        .shape = ro_same_list_rule,
        .kernel = guard_read,
        .gradient = ro_identity_gradient,
        .lower = ro_lower_to_identity,
    },
    {
        .name = "TensorListGuardReadAll",
        .summary = "Passes a list on, unless a read has cleared any of its items.",
        .inputs = "input_handle: variant",
        .outputs = "output_handle: variant",
        .flags = RO_OP_OWN | RO_OP_KERNEL_SHAPES | RO_OP_STATEFUL,
        .shape = ro_same_list_rule,
        .kernel = guard_read,
        .gradient = ro_identity_gradient,
        .lower = ro_lower_to_identity,
    },
    {0},
};
