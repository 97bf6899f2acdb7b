/* The op that calls back into the host. */
#include "ops/gradient.h"
#include "ops/host.h"

const ro_op_spec ro_callbacks_ops[] = {
    {
        .name = "PyFunc",
        .summary = "Calls the host's function that the token names in this process.",
        .inputs = "input: Tin",
        .outputs = "output: Tout",
        .attrs = "token: string; Tin: list(type) >= 0; Tout: list(type) >= 0",
        .flags = RO_OP_CALLS_HOST | RO_OP_OBJECTS | RO_OP_KERNEL_SHAPES,
        .kernel = ro_run_by_host,
        .gradient = ro_no_gradient,
    },
    {0},
};
