/*
 * What can be known of a node's outputs while the graph is built. Shapes come from the op's rule.
 * Small values come from its kernel, since one node's value is often the next one's shape.
 */
#include "core/memory.h"
#include "graph/graph.h"
#include "ops/lowering.h"
#include "state/context.h"

enum { MOST_ELEMENTS = 64, MOST_TENSORS = RO_MAX_RANK + 1 };

static bool is_small(const ro_tensor *tensor) {
    return tensor->size != RO_UNKNOWN && tensor->size <= MOST_ELEMENTS &&
           ro_dtype_in(tensor->dtype, RO_PLAIN);
}

/* Whether an input's elements only get moved, so that unknown ones can go along as marks. */
static bool is_moved(const ro_run *run, int32_t index) {
    const ro_op *op = run->op;
    ro_dtype dtype = run->in[index]->dtype;

    return op->spec.flags & RO_OP_REARRANGES && (dtype == RO_INT32 || dtype == RO_INT64) &&
           op->outputs[0].type_attr != RO_NO_ATTR &&
           ro_arg_at(op, run->attrs, op->inputs, &index)->type_attr == op->outputs[0].type_attr;
}

static bool can_evaluate(const ro_run *run) {
    const ro_op_spec *spec = &run->op->spec;

    if ((!spec->kernel && !spec->lower) || spec->flags & RO_OP_STATEFUL || run->op->has_functions ||
        run->num_inputs == 0 || run->num_inputs > MOST_TENSORS || run->num_outputs > MOST_TENSORS)
        return false;

    for (int32_t i = 0; i < run->num_inputs; i++) {
        if (!is_small(run->in[i]) || (!run->in[i]->data && !is_moved(run, i)))
            return false;
    }
    for (int32_t i = 0; i < run->num_outputs; i++) {
        if (!is_small(run->out[i]) || ro_as_symbol(run->out[i])->known)
            return false;
    }
    return true;
}

static ro_tensor *stand_in(const ro_tensor *input) {
    const ro_tensor *known = ro_as_symbol(input)->known;
    if (known)
        return ro_tensor_view(known, input->shape);

    ro_tensor *marks = ro_tensor_alloc(input->dtype, input->shape);
    for (int64_t i = 0; marks && i < marks->size; i++)
        ro_store_int(marks->dtype, marks->data, i, ro_unknown_mark(marks->dtype));
    return marks;
}

static bool has_marks(const ro_tensor *tensor) {
    for (int64_t i = 0; i < tensor->size; i++) {
        if (ro_int_at(tensor, i) == ro_unknown_mark(tensor->dtype))
            return true;
    }
    return false;
}

/* A failure only leaves the values unknown. If it is the program's, a run will report it. */
static void evaluate(const ro_run *building) {
    ro_tensor *in[MOST_TENSORS] = {0}, *out[MOST_TENSORS] = {0};
    bool ready = true, partly = false;

    for (int32_t i = 0; i < building->num_inputs; i++) {
        in[i] = stand_in(building->in[i]);
        ready &= in[i] != NULL;
        partly |= !building->in[i]->data;
    }

    ro_run run = *building;
    run.context = ro_stateless_context();
    run.in = in;
    run.out = out;
    ready = ready && ro_run_op(&run) == RO_OK;

    for (int32_t i = 0; ready && i < run.num_outputs; i++) {
        if (ro_shape_equal(out[i]->shape, building->out[i]->shape))
            ro_symbol_set_known(ro_as_symbol(building->out[i]), out[i],
                                partly && has_marks(out[i]));
        ro_unref(out[i]);
    }
    for (int32_t i = 0; i < run.num_inputs; i++)
        ro_unref(in[i]);
}

ro_run ro_run_of_node(const ro_node *node) {
    return (ro_run){
        .op = node->call->op,
        .attrs = node->call->attrs,
        .in = node->inputs.items,
        .out = node->outputs.items,
        .num_inputs = node->inputs.count,
        .num_outputs = node->outputs.count,
        .threads = 1,
    };
}

/* ---- Ops that run by lowering ---------------------------------------------------------------- */

static ro_status infer(ro_run *run);

static void destroy_symbol(void *symbol) {
    ro_symbol_clear(symbol);
    ro_free(symbol);
}

/* The output of a step of a lowering, which belongs to no graph. */
static const ro_class loose_symbol_class = {
    .name = "a symbol",
    .destroy = destroy_symbol,
    .is_symbol = true,
};

static ro_status infer_loose(ro_run *run) {
    for (int32_t i = 0; i < run->num_outputs; i++) {
        ro_symbol *symbol = ro_alloc(sizeof *symbol);
        if (!symbol)
            return ro_failure();

        ro_symbol_init(symbol, &loose_symbol_class, ro_output_dtype(run, i));
        run->out[i] = &symbol->tensor;
    }
    return infer(run);
}

static ro_status infer_part(ro_builder *builder, const ro_call *call, ro_tensor *const *inputs,
                            int32_t num_inputs, ro_tensor **outputs, int32_t num_outputs) {
    ro_binding binding;
    (void)builder;

    ro_status status = ro_bind(&binding, call, inputs, num_inputs);
    if (status == RO_OK) {
        status = infer_loose(&(ro_run){
            .op = binding.op,
            .attrs = binding.attrs,
            .in = inputs,
            .out = outputs,
            .num_inputs = num_inputs,
            .num_outputs = num_outputs,
            .threads = 1,
        });
        ro_unbind(&binding);
    }

    for (int32_t i = 0; status != RO_OK && i < num_outputs; i++)
        ro_unref(outputs[i]);
    return status == RO_OK ? RO_OK : ro_error_prepend("%s: ", call->op->spec.name);
}

/* The op's own shape rule, if it has one, has the first word on each output. */
static ro_status infer_lowered(ro_run *run) {
    ro_builder builder = {.apply = infer_part};
    ro_tensor **outputs = ro_lower(&builder, run);

    for (int32_t i = 0; outputs && builder.status == RO_OK && i < run->num_outputs; i++) {
        if (run->out[i]->shape.rank == RO_UNKNOWN)
            builder.status = ro_output_view(run, i, outputs[i], outputs[i]->shape);
    }

    ro_status status = ro_builder_finish(&builder);
    return status == RO_UNIMPLEMENTED ? RO_OK : status;
}

/* ---- Nodes ----------------------------------------------------------------------------------- */

static ro_status infer(ro_run *run) {
    if (run->op->spec.shape)
        RO_TRY(run->op->spec.shape(run));
    if (ro_runs_by_lowering(run->op))
        RO_TRY(infer_lowered(run));
    if (can_evaluate(run))
        evaluate(run);
    return RO_OK;
}

ro_status ro_infer(ro_node *node) {
    ro_run run = ro_run_of_node(node);
    return infer(&run);
}

ro_status ro_symbol_copy_shapes(ro_symbol *symbol, const ro_tensor *source) {
    const ro_symbol *other = ro_as_symbol(source);

    RO_TRY(ro_symbol_set_shape(symbol, source->shape));
    if (other)
        return ro_symbol_set_element(symbol, other->element_dtype, other->element_shape);
    return ro_symbol_set_element(symbol, ro_tensor_element_dtype(source), RO_ANY_SHAPE);
}

ro_status ro_symbol_copy(ro_symbol *symbol, const ro_tensor *source) {
    RO_TRY(ro_symbol_copy_shapes(symbol, source));
    ro_symbol_set_known(symbol, ro_as_symbol(source)->known, !source->data);
    return RO_OK;
}
