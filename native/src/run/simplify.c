/*
 * Less work for the same results and the same errors. Steps are dropped or marked, but never moved:
 * one that fails still does so after the same updates.
 */
#include "core/memory.h"
#include "ops/elementwise.h"
#include "run/executor.h"
#include "state/context.h"

enum { LARGEST_FOLDED = 4096, LARGEST_KEY = 16 };

/* What decides the value of a small constant, or the outputs of a pure step. */
typedef struct key {
    int64_t words[LARGEST_KEY];
    int32_t length;
    int32_t first_slot;
} key;

typedef struct simplifier {
    ro_program *program;
    int32_t *renamed;   /* By slot: the one that has the same value. */
    bool *is_invariant; /* By slot: whether it is the same in each iteration of a loop. */
    key *keys;
    int32_t num_keys;
    ro_table seen;
} simplifier;

static bool is_pure(const ro_step *step) {
    for (int32_t i = 0; i < step->num_outputs; i++) {
        if (!ro_dtype_in(step->node->outputs.items[i]->dtype, RO_PLAIN))
            return false;
    }
    return !(step->call->op->spec.flags & RO_OP_STATEFUL) && !ro_control_of(step->call->op) &&
           step->num_outputs > 0;
}

/* ---- Common subexpressions ------------------------------------------------------------------ */

static key *new_key(simplifier *state, int64_t length, int32_t first_slot) {
    if (length > LARGEST_KEY)
        return NULL;

    key *fresh = &state->keys[state->num_keys];
    *fresh = (key){.first_slot = first_slot};
    return fresh;
}

/* Renames `count` slots if the key is known, and tells whether it was. */
static bool merge(simplifier *state, key *fresh, int32_t count) {
    size_t bytes = fresh->length * sizeof fresh->words[0];
    const key *twin = ro_table_get(&state->seen, fresh->words, bytes);

    for (int32_t i = 0; twin && i < count; i++)
        state->renamed[fresh->first_slot + i] = twin->first_slot + i;
    if (!twin && ro_table_put(&state->seen, fresh->words, bytes, fresh) == RO_OK)
        state->num_keys++;
    return twin != NULL;
}

static void merge_constant(simplifier *state, int32_t slot) {
    const ro_tensor *value = state->program->constants[slot];
    int64_t words = ro_ceil_div(ro_tensor_bytes(value), sizeof(int64_t));
    key *fresh = new_key(state, 2 + value->shape.rank + words, slot);

    if (!fresh || !ro_dtype_in(value->dtype, RO_PLAIN))
        return;

    fresh->words[fresh->length++] = value->dtype;
    fresh->words[fresh->length++] = value->shape.rank;
    for (int32_t i = 0; i < value->shape.rank; i++)
        fresh->words[fresh->length++] = value->shape.dims[i];

    memcpy(&fresh->words[fresh->length], value->data, ro_tensor_bytes(value));
    fresh->length += (int32_t)words;
    merge(state, fresh, 1);
}

/* Attrs that are objects count as equal only if they are one object, as defaults are. */
static bool merge_step(simplifier *state, const ro_step *step) {
    const ro_op *op = step->call->op;
    key *fresh = new_key(state, 1LL + op->num_attrs + step->num_inputs, step->first_output);
    if (!fresh)
        return false;

    fresh->words[fresh->length++] = (intptr_t)op;
    for (int32_t i = 0; i < op->num_attrs; i++)
        fresh->words[fresh->length++] = step->call->attrs[i].i;
    for (int32_t i = 0; i < step->num_inputs; i++)
        fresh->words[fresh->length++] = step->inputs[i];
    return merge(state, fresh, step->num_outputs);
}

/* ---- Constants ------------------------------------------------------------------------------ */

static bool fold(simplifier *state, const ro_step *step) {
    ro_program *program = state->program;
    ro_tensor *inputs[LARGEST_KEY];

    for (int32_t i = 0; i < step->num_inputs; i++) {
        if (i == LARGEST_KEY || !(inputs[i] = program->constants[step->inputs[i]]))
            return false;
    }
    for (int32_t i = 0; i < step->num_outputs; i++) {
        int64_t size = step->node->outputs.items[i]->size;
        if (size == RO_UNKNOWN || size > LARGEST_FOLDED)
            return false;
    }

    ro_run run = {
        .op = step->call->op,
        .attrs = step->call->attrs,
        .context = ro_stateless_context(),
        .in = inputs,
        .out = &program->constants[step->first_output],
        .num_inputs = step->num_inputs,
        .num_outputs = step->num_outputs,
        .threads = 1,
    };
    if (ro_run_op(&run))
        return false;

    for (int32_t i = 0; i < step->num_outputs; i++) {
        program->owns[step->first_output + i] = false;
        state->is_invariant[step->first_output + i] = true;
        merge_constant(state, step->first_output + i);
    }
    return true;
}

/* ---- Marks ---------------------------------------------------------------------------------- */

static void mark_invariant(simplifier *state, ro_step *step) {
    for (int32_t i = 0; i < step->num_inputs; i++) {
        if (!state->is_invariant[step->inputs[i]])
            return;
    }

    step->runs_once = state->program->keeps_values = true;
    for (int32_t i = 0; i < step->num_outputs; i++)
        state->is_invariant[step->first_output + i] = true;
}

/* Finds the loop of an elementwise step that only its inputs' shapes could make fail. */
static void mark_elementwise(const ro_program *program, ro_step *step) {
    const ro_op_spec *spec = &step->call->op->spec;
    if (!(spec->flags & RO_OP_ELEMENTWISE))
        return;

    /* Fused loops pass their elements through buffers, which count no strings. */
    ro_run run = ro_run_of_node(step->node);
    if (run.in[run.num_inputs - 1]->dtype == RO_STRING)
        return;

    const ro_tensor *last = program->constants[step->inputs[step->num_inputs - 1]];
    const ro_elementwise *details = spec->details;

    if (!ro_elementwise_can_fail(&run) || (last && details->check(last) == RO_OK)) {
        step->loop = ro_elementwise_loop(&run);
        step->whole_inputs = details->whole_inputs;
        step->dtype = run.out[0]->dtype;
    }
}

static void mark_bias(ro_step *step) {
    ro_run run = ro_run_of_node(step->node);

    if (!step->loop && (step->loop = ro_bias_loop(&run))) {
        step->adds_bias = true;
        step->dtype = run.out[0]->dtype;
    }
}

static void mark_layer(ro_step *step) {
    ro_run run = ro_run_of_node(step->node);

    step->is_product = ro_node_has(step->node, RO_OP_PRODUCT);
    if (!ro_node_has(step->node, RO_OP_NORMALIZES) || ro_attr_bool(&run, "is_training") ||
        ro_attr_string(&run, "data_format")[1] == 'C')
        return;

    step->normalizes = run.in[0]->dtype == RO_FLOAT32 && run.in[1]->dtype == RO_FLOAT32;
    step->dtype = RO_FLOAT32;
}

static bool is_small(const ro_step *step) {
    for (int32_t i = 0; i < step->num_outputs; i++) {
        int64_t size = step->node->outputs.items[i]->size;
        if (size == RO_UNKNOWN || size >= RO_LEAST_FUSED)
            return false;
    }
    return is_pure(step);
}

static void mark_variable_op(ro_step *step) {
    const ro_node *node = step->node;

    if (ro_node_has(node, RO_OP_READS_VARIABLE)) {
        step->role = RO_STEP_READ;
        step->dtype = node->outputs.items[0]->dtype;
    } else if (ro_node_has(node, RO_OP_UPDATES_VARIABLE)) {
        step->role = RO_STEP_UPDATE;
    }
}

/* ---- Steps on weights alone ----------------------------------------------------------------- */

static bool may_be_derived(const ro_step *step, const bool *is_weight) {
    for (int32_t i = 0; i < step->num_inputs; i++) {
        if (!is_weight[step->inputs[i]])
            return false;
    }
    return is_pure(step) && step->num_outputs == 1 && step->num_inputs > 0 &&
           step->num_inputs <= RO_MOST_MEMO_INPUTS && !step->is_product && !step->runs_once;
}

/* A large output is worth its memory only on its way to a product. Both arrays are by slot. */
static void give_memos(ro_program *program, bool *is_weight, bool *feeds_product) {
    for (int32_t slot = 0; slot < program->num_slots; slot++) {
        if ((is_weight[slot] = program->constants[slot] != NULL))
            ro_settle(program->constants[slot]);
    }
    for (const ro_step *step = program->steps; step < program->steps + program->num_steps; step++) {
        if (step->role == RO_STEP_READ || may_be_derived(step, is_weight))
            is_weight[step->first_output] = true;
    }

    for (int32_t number = program->num_steps - 1; number >= 0; number--) {
        ro_step *step = &program->steps[number];
        bool is_derived = may_be_derived(step, is_weight);

        if (is_derived && (step->is_small || feeds_product[step->first_output]))
            step->memo = ++program->num_memos;
        for (int32_t i = 0; i < step->num_inputs; i++)
            feeds_product[step->inputs[i]] |=
                step->is_product ||
                (is_derived && !step->is_small && feeds_product[step->first_output]);
    }
}

/* ---- The pass ------------------------------------------------------------------------------- */

static void simplify_steps(simplifier *state, bool is_looped) {
    ro_program *program = state->program;
    int32_t kept = 0;

    for (int32_t slot = 0; slot < program->num_slots; slot++) {
        state->renamed[slot] = slot;
        state->is_invariant[slot] = !program->owns[slot];
        if (program->constants[slot])
            merge_constant(state, slot);
    }

    for (int32_t number = 0; number < program->num_steps; number++) {
        ro_step *step = &program->steps[number];

        for (int32_t i = 0; i < step->num_inputs; i++)
            step->inputs[i] = state->renamed[step->inputs[i]];

        if (is_pure(step) && (fold(state, step) || merge_step(state, step))) {
            ro_unref(step->call);
            ro_free(step->inputs);
            continue;
        }

        if (is_looped && is_pure(step))
            mark_invariant(state, step);
        if (!step->runs_once) {
            mark_elementwise(program, step);
            mark_bias(step);
            mark_layer(step);
            step->is_small = is_small(step);
        }
        mark_variable_op(step);
        program->steps[kept++] = *step;
    }
    program->num_steps = kept;

    for (int32_t i = 0; i < program->num_results; i++)
        program->results[i].slot = state->renamed[program->results[i].slot];
}

ro_status ro_simplify(ro_program *program, ro_passing passing) {
    simplifier state = {
        .program = program,
        .renamed = ro_calloc(program->num_slots, sizeof(int32_t)),
        .is_invariant = ro_calloc(program->num_slots, 3 * sizeof(bool)),
        .keys = ro_calloc(program->num_slots, sizeof(key)),
    };

    bool is_ready = state.renamed && state.is_invariant && state.keys;
    if (is_ready) {
        bool *marks = state.is_invariant + program->num_slots;

        simplify_steps(&state, passing == RO_PASS_LOOPED);
        give_memos(program, marks, marks + program->num_slots);
    }

    ro_table_clear(&state.seen);
    ro_free(state.renamed);
    ro_free(state.is_invariant);
    ro_free(state.keys);
    return is_ready ? RO_OK : RO_RESOURCE_EXHAUSTED;
}
