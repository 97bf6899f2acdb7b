/* The time of day. */
#include "os/clock.h"
#include "ops/run.h"

static ro_status timestamp(ro_run *run) {
    *(double *)run->out[0]->data = (double)ro_unix_nanoseconds() / RO_SECOND;
    return RO_OK;
}

const ro_op_spec ro_clock_ops[] = {
    {
        .name = "Timestamp",
        .summary = "Gives the seconds since the start of 1970, in UTC.",
        .outputs = "ts: double",
        .flags = RO_OP_STATEFUL,
        .shape = ro_scalar_rule,
        .kernel = timestamp,
    },
    {0},
};
