/*
 * Lowering: spelling an op in other ops, with the tools of a gradient rule. The rule has `g->x` and
 * `g->forward` to go by, and sets every output. The stateful ops that it emits run in that order.
 *
 * An op with a `lower` rule and no kernel runs by that rule, which then sees real tensors. Unless
 * the op has rules of its own for them, its static shapes come from lowering it over symbols, and
 * its gradient from differentiating what it lowers to. So a rule should also work where shapes are
 * unknown. One that cannot says so with ro_emit_needs.
 *
 * A shape rule is still the place for checks that deserve a message of their own. It may leave the
 * outputs undeclared. A GraphDef holds the op itself, unless it is flagged RO_OP_OWN.
 */
#ifndef RO_OPS_LOWERING_H
#define RO_OPS_LOWERING_H

#include "ops/gradient.h"

/*
 * For a rule that must know something, such as a rank: return unless this gives true. In a run all
 * is known. While a graph is built the outputs stay unknown, and a gradient is refused.
 */
bool ro_emit_needs(ro_backward *g, bool is_known, const char *what);

/* Each output is the input of its number. */
void ro_lower_to_identity(ro_backward *g, ro_tensor **outputs);

/* ---- For the engine ------------------------------------------------------------------------- */

static inline bool ro_runs_by_lowering(const ro_op *op) {
    return !op->spec.kernel && op->spec.lower;
}

/* Applies an op's rule to the inputs of `forward`. The builder holds the outputs. */
ro_tensor **ro_lower(ro_builder *builder, const ro_run *forward);

/* What ro_run_op does in place of a kernel. */
ro_status ro_run_lowered(ro_run *run);

#endif
