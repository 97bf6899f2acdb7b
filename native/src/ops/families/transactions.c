/*
 * Ops that change or read several resources at one moment. A transaction is a value, so a run that
 * fails ends it by dropping it.
 */
#include <math.h>

#include "ops/handles.h"
#include "ops/lowering.h"
#include "state/transaction.h"
#include "state/variable.h"

/* ---- Transactions --------------------------------------------------------------------------- */

static ro_status begin(ro_run *run) {
    double timeout = ro_attr_float(run, "timeout");
    if (isnan(timeout))
        return ro_invalid("timeout must be a number");

    ro_wait wait = ro_wait_within(run->context, timeout);
    ro_transaction *transaction =
        ro_transaction_open(run->in, run->num_inputs, ro_attr_bool(run, "grows"), &wait);
    return ro_output_take(run, 0, ro_tensor_wrap(RO_VARIANT, transaction));
}

static ro_status commit(ro_run *run) {
    return ro_transaction_commit(ro_tensor_unwrap(run->in[0]));
}

static ro_status abort_transaction(ro_run *run) {
    return ro_transaction_abort(ro_tensor_unwrap(run->in[0]));
}

/* TensorFlow has no transactions, so there each update takes effect by itself. */
static void lower_begin(ro_backward *g, ro_tensor **outputs) {
    outputs[0] = ro_emit_first(g, "OptionalNone", NULL, NULL, 0);
}

static void lower_commit(ro_backward *g, ro_tensor **outputs) {
    (void)outputs;
    ro_emit_list(g, "NoOp", NULL, NULL, 0);
}

static void lower_abort(ro_backward *g, ro_tensor **outputs) {
    (void)outputs;
    ro_emit_check(g, ro_fail(RO_UNIMPLEMENTED, "TensorFlow cannot undo a transaction"));
}

/* ---- Snapshots ------------------------------------------------------------------------------ */

static ro_status check_dtype(const ro_run *run, int32_t index) {
    ro_dtype held = ro_variable_dtype(run->in[index]), wanted = ro_output_dtype(run, index);

    if (held == RO_NO_DTYPE)
        return ro_failure();
    if (held != wanted)
        return ro_invalid("variable %d holds %s, not %s", index, ro_dtype_name(held),
                          ro_dtype_name(wanted));
    return RO_OK;
}

static ro_status check_count(const ro_run *run) {
    if (run->num_outputs != run->num_inputs)
        return ro_invalid("dtypes must have one for each of the %d variables, but it has %d",
                          run->num_inputs, run->num_outputs);
    return RO_OK;
}

static ro_status snapshot_rule(ro_run *run) {
    RO_TRY(check_count(run));
    for (int32_t i = 0; i < run->num_outputs; i++)
        RO_TRY(ro_output(run, i, ro_element_shape(run, i)));
    return RO_OK;
}

static ro_status snapshot(ro_run *run) {
    RO_TRY(check_count(run));
    for (int32_t i = 0; i < run->num_inputs; i++)
        RO_TRY(check_dtype(run, i));
    return ro_snapshot(run->in, run->num_inputs, run->out);
}

static void lower_snapshot(ro_backward *g, ro_tensor **outputs) {
    for (int32_t i = 0; i < g->forward.num_inputs; i++)
        outputs[i] = ro_emit_read(g, g->x[i], ro_output_dtype(&g->forward, i));
}

const ro_op_spec ro_transaction_ops[] = {
    {
        .name = "BeginTransaction",
        .summary = "Begins a transaction of this thread. Dropping the result aborts it.",
        .inputs = "resources: N * resource",
        .outputs = "transaction: variant",
        .attrs = "N: int >= 0; timeout: float = -1; grows: bool = false",
        .flags = RO_OP_WRITES | RO_OP_KERNEL_SHAPES | RO_OP_OWN,
        .shape = ro_scalar_rule,
        .kernel = begin,
        .gradient = ro_no_gradient,
        .lower = lower_begin,
    },
    {
        .name = "CommitTransaction",
        .summary = "Ends a transaction, and keeps its updates.",
        .inputs = "transaction: variant",
        .flags = RO_OP_STATEFUL | RO_OP_OWN,
        .kernel = commit,
        .lower = lower_commit,
    },
    {
        .name = "AbortTransaction",
        .summary = "Ends a transaction, and undoes its updates.",
        .inputs = "transaction: variant",
        .flags = RO_OP_STATEFUL | RO_OP_OWN,
        .kernel = abort_transaction,
        .lower = lower_abort,
    },
    {
        .name = "SnapshotVariables",
        .summary = "Gives the values that variables have at one moment.",
        .inputs = "resources: N * resource",
        .outputs = "values: dtypes",
        .attrs = "N: int >= 0; dtypes: list(type) >= 0",
        .flags = RO_OP_KERNEL_SHAPES | RO_OP_TAKES_SPARSE | RO_OP_STRINGS | RO_OP_OWN,
        .shape = snapshot_rule,
        .kernel = snapshot,
        .gradient = ro_identity_gradient,
        .lower = lower_snapshot,
    },
    {0},
};
