#include "replay.h"

#include "core/tensor.h"

/* The results of a call, and then by argument the value of each variable, or NULL. */
typedef struct outcome {
    ro_tensor *results[MOST_OUTPUTS], *values[MOST_INPUTS];
    int32_t num_results;
} outcome;

/* It copies them, since a variable that shares its buffer is never written in place. */
static bool copy_variables(const step *call, ro_tensor **values) {
    for (int32_t i = 0; i < call->num_inputs; i++) {
        if (ro_tensor_dtype(call->inputs[i]) != RO_RESOURCE)
            continue;

        ro_tensor *value = ro_variable_read(call->inputs[i]);
        values[i] = value ? keep(ro_tensor_clone(value, 1)) : NULL;
        ro_release(value);
        if (!values[i])
            return false;
    }
    return true;
}

static bool restore_variables(const step *call, ro_tensor *const *values) {
    for (int32_t i = 0; i < call->num_inputs; i++) {
        ro_tensor *copy = values[i] ? ro_tensor_clone(values[i], 1) : NULL;
        bool failed = values[i] && ro_variable_assign(context, call->inputs[i], copy, 0);

        ro_release(copy);
        if (failed)
            return false;
    }
    return true;
}

static bool run_from(const step *call, ro_tensor *const *initial, outcome *after) {
    return restore_variables(call, initial) &&
           (after->num_results = execute(call, after->results)) >= 0 &&
           copy_variables(call, after->values);
}

void compare_with_replay(const step *call) {
    ro_tensor *initial[MOST_INPUTS] = {0};
    outcome planned = {0}, replayed = {0};
    ro_tape *tape = keep(ro_tape_new(NULL));

    trace("planned, and then replayed");
    if (!copy_variables(call, initial) || !run_from(call, initial, &planned) || ro_tape_begin(tape))
        return;

    for (int32_t i = 0; i < call->num_inputs; i++)
        ro_tape_watch(tape, call->inputs[i]);
    bool ran = run_from(call, initial, &replayed);
    ro_tape_end(tape);

    for (int32_t i = 0; ran && i < planned.num_results; i++)
        EXPECT(agrees(planned.results[i], replayed.results[i]));
    for (int32_t i = 0; ran && i < call->num_inputs; i++)
        EXPECT(!initial[i] || agrees(planned.values[i], replayed.values[i]));
}
