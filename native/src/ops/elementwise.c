#include "ops/elementwise.h"

#include "kernels/walk.h"

static const ro_tensor *last_input(const ro_run *run) {
    return run->in[run->num_inputs - 1];
}

ro_loop *ro_elementwise_loop(const ro_run *run) {
    const ro_elementwise *details = run->op->spec.details;
    ro_dtype dtype = last_input(run)->dtype;

    if (details->choose)
        return details->choose(run);
    return ro_loop_for(details->loops, dtype == RO_BOOL ? RO_UINT8 : dtype);
}

bool ro_elementwise_can_fail(const ro_run *run) {
    const ro_elementwise *details = run->op->spec.details;
    return details->check && ro_dtype_in(last_input(run)->dtype, RO_INTEGERS);
}

ro_status ro_elementwise_kernel(ro_run *run) {
    const ro_elementwise *details = run->op->spec.details;
    const ro_tensor *operands[RO_MAX_OPERANDS] = {run->out[0]};

    if (ro_elementwise_can_fail(run))
        RO_TRY(details->check(last_input(run)));

    for (int32_t i = 0; i < run->num_inputs; i++)
        operands[i + 1] = run->in[i];
    ro_map(ro_elementwise_loop(run), operands, run->num_inputs + 1, run->threads);
    return RO_OK;
}
