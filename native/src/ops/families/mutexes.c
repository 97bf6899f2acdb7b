/* Ops on mutexes. A lock is a value, so a run that fails releases it by dropping it. */
#include "ops/handles.h"
#include "state/mutex.h"

static ro_status mutex_handle(ro_run *run) {
    return ro_output_take(run, 0, ro_named_handle(run, &ro_mutex_kind, RO_NO_DTYPE, NULL));
}

static ro_status lock(ro_run *run) {
    return ro_output_take(run, 0, ro_mutex_hold(run->in[0], &(ro_wait){.context = run->context}));
}

static ro_status consume(ro_run *run) {
    return ro_mutex_let_go(run->in[0]);
}

const ro_op_spec ro_mutex_ops[] = {
    {
        .name = "MutexV2",
        .summary = "Gives the handle of a mutex. With no shared_name, it is a new one.",
        .outputs = "resource: resource",
        .attrs = "container: string = ''; shared_name: string = ''",
        .flags = RO_OP_FINDS_RESOURCE | RO_OP_KERNEL_SHAPES,
        .shape = ro_scalar_rule,
        .kernel = mutex_handle,
    },
    {
        .name = "MutexLock",
        .summary = "Waits for a mutex, and holds it until the result is consumed or dropped.",
        .inputs = "mutex: resource",
        .outputs = "mutex_lock: variant",
        .flags = RO_OP_KERNEL_SHAPES | RO_OP_WRITES,
        .shape = ro_scalar_rule,
        .kernel = lock,
    },
    {
        .name = "ConsumeMutexLock",
        .summary = "Releases a mutex.",
        .inputs = "mutex_lock: variant",
        .flags = RO_OP_STATEFUL,
        .kernel = consume,
    },
    {0},
};
