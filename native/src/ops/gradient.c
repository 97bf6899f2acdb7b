#include "ops/gradient.h"

#include "core/memory.h"
#include "kernels/convert.h"

/* ---- What a builder holds ------------------------------------------------------------------- */

typedef struct ro_held {
    void *pointer;
    bool is_object; /* Or else a plain block. */
} ro_held;

static void drop(ro_held held) {
    if (held.is_object)
        ro_unref(held.pointer);
    else
        ro_free(held.pointer);
}

static void *hold(ro_builder *builder, ro_held held) {
    if (builder->status == RO_OK)
        builder->status = held.pointer ? ro_reserve(&builder->held, &builder->held_capacity,
                                                    builder->num_held + 1LL, sizeof held)
                                       : ro_failure();
    if (builder->status != RO_OK) {
        drop(held);
        return NULL;
    }

    builder->held[builder->num_held++] = held;
    return held.pointer;
}

void *ro_builder_hold(ro_builder *builder, void *object) {
    return hold(builder, (ro_held){object, true});
}

void ro_builder_hold_gradient(ro_builder *builder, ro_gradient gradient) {
    ro_tensor *parts[] = {gradient.values, gradient.indices, gradient.dense_shape};

    for (int32_t i = 0; i < RO_COUNT(parts); i++) {
        if (parts[i])
            ro_builder_hold(builder, ro_ref(parts[i]));
    }
}

void ro_builder_release(ro_builder *builder, int32_t mark) {
    while (builder->num_held > mark)
        drop(builder->held[--builder->num_held]);
}

ro_status ro_builder_finish(ro_builder *builder) {
    ro_builder_release(builder, 0);
    ro_free(builder->held);
    builder->held = NULL;
    builder->held_capacity = 0;
    return builder->status;
}

static bool has_failed(const ro_backward *g) {
    return g->builder->status != RO_OK;
}

bool ro_emit_check(ro_backward *g, ro_status status) {
    if (!has_failed(g))
        g->builder->status = status;
    return !has_failed(g);
}

void *ro_emit_scratch(ro_backward *g, int64_t count, size_t item_bytes) {
    return has_failed(g) ? NULL : hold(g->builder, (ro_held){ro_calloc(count, item_bytes), false});
}

ro_status ro_check_gradient(const ro_backward *g, int32_t input, const ro_tensor *dx) {
    const ro_tensor *x = g->x[input];

    if (!g->builder->graph || !dx || !dx->object.type->is_symbol)
        RO_TRY(ro_expect_tensor(dx, "a gradient"));
    if (g->wants[input] && x->dtype != RO_RESOURCE && !ro_shape_compatible(dx->shape, x->shape))
        return ro_invalid("the gradient of input %d must have the shape %s, but its shape is %s",
                          input, ro_shape_text(x->shape), ro_shape_text(dx->shape));
    return RO_OK;
}

static ro_status infer_again(const ro_backward *g, ro_tensor **outputs) {
    ro_run run = g->forward;

    run.context = NULL;
    run.out = outputs;
    RO_TRY(run.op->spec.shape(&run));

    for (int32_t i = 0; i < run.num_outputs; i++) {
        if (!ro_shape_compatible(outputs[i]->shape, g->y[i]->shape))
            return ro_invalid("output %d was said to have the shape %s, but the inputs give it %s",
                              i, ro_shape_text(g->y[i]->shape), ro_shape_text(outputs[i]->shape));
    }
    return RO_OK;
}

bool ro_check_static_shapes(ro_backward *g) {
    int32_t count = g->node && g->forward.op->spec.shape ? g->forward.num_outputs : 0;
    ro_symbol *symbols = count > 0 ? ro_emit_scratch(g, count, sizeof *symbols) : NULL;
    ro_tensor **outputs = symbols ? ro_emit_scratch(g, count, sizeof(ro_tensor *)) : NULL;
    if (!outputs)
        return !has_failed(g);

    for (int32_t i = 0; i < count; i++) {
        ro_symbol_init(&symbols[i], g->y[i]->object.type, g->y[i]->dtype);
        outputs[i] = &symbols[i].tensor;
    }
    ro_emit_check(g, infer_again(g, outputs));

    for (int32_t i = 0; i < count; i++)
        ro_symbol_clear(&symbols[i]);
    return !has_failed(g);
}

/* ---- Emitting ops --------------------------------------------------------------------------- */

const ro_setting ro_same_attrs[] = {{0}};

static ro_status copy_attrs(ro_call *call, const ro_run *forward) {
    for (int32_t i = 0; i < call->op->num_attrs; i++) {
        const ro_attr_def *def = &call->op->attrs[i];
        int32_t twin = ro_op_attr_index(forward->op, def->name, def->name_length);

        if (twin != RO_NO_ATTR && def->kind != RO_ATTR_TYPE)
            RO_TRY(ro_call_set_whole(call, def->name, forward->attrs[twin]));
    }
    return RO_OK;
}

ro_tensor **ro_emit_call(ro_backward *g, const ro_call *call, ro_tensor *const *inputs,
                         int32_t num_inputs) {
    if (has_failed(g))
        return NULL;

    int32_t count =
        call->op->has_lists ? ro_call_num_outputs(call, inputs, num_inputs) : call->op->num_outputs;
    if (!ro_emit_check(g, count < 0 ? ro_failure() : RO_OK))
        return NULL;

    ro_tensor **outputs = ro_emit_scratch(g, count, sizeof(ro_tensor *));
    if (!outputs ||
        !ro_emit_check(g, g->builder->apply(g->builder, call, inputs, num_inputs, outputs, count)))
        return NULL;

    for (int32_t i = 0; i < count; i++)
        ro_builder_hold(g->builder, outputs[i]);
    return has_failed(g) ? NULL : outputs;
}

ro_tensor **ro_emit_list(ro_backward *g, const char *op_name, const ro_setting *settings,
                         ro_tensor *const *inputs, int32_t num_inputs) {
    ro_call *call = has_failed(g) ? NULL : ro_builder_hold(g->builder, ro_call_new(op_name));

    if (call && settings == ro_same_attrs)
        ro_emit_check(g, copy_attrs(call, &g->forward));
    for (; !has_failed(g) && settings && settings->name; settings++)
        ro_emit_check(g, ro_call_set_whole(call, settings->name, settings->value));
    return ro_emit_call(g, call, inputs, num_inputs);
}

ro_tensor *ro_emit_first(ro_backward *g, const char *op_name, const ro_setting *settings,
                         ro_tensor *const *inputs, int32_t num_inputs) {
    return ro_pick(ro_emit_list(g, op_name, settings, inputs, num_inputs), 0);
}

ro_attr ro_emit_text(ro_backward *g, const char *text) {
    return (ro_attr){.string = ro_builder_hold(g->builder, ro_string_new(text, strlen(text)))};
}

/* ---- Constants ------------------------------------------------------------------------------ */

ro_tensor *ro_emit_constant(ro_backward *g, ro_tensor *value) {
    value = ro_builder_hold(g->builder, value);
    if (!value || g->builder->context)
        return value;

    const ro_setting *settings = RO_WITH({"value", {.tensor = value}}, {"dtype", {value->dtype}});
    return ro_emit_first(g, "Const", settings, NULL, 0);
}

ro_tensor *ro_emit_number(ro_backward *g, const ro_tensor *like, double value) {
    return has_failed(g) ? NULL : ro_emit_constant(g, ro_tensor_from_float(like->dtype, value));
}

static ro_tensor *emit_integers(ro_backward *g, const int64_t *values, ro_shape shape) {
    ro_dtype dtype = RO_INT32;
    int64_t count = shape.rank == 0 ? 1 : shape.dims[0];

    if (has_failed(g))
        return NULL;
    for (int64_t i = 0; i < count; i++)
        dtype = values[i] == (int32_t)values[i] ? dtype : RO_INT64;

    ro_tensor *tensor = ro_tensor_alloc(dtype, shape);
    for (int64_t i = 0; tensor && i < count; i++)
        ro_store_int(dtype, tensor->data, i, values[i]);
    return ro_emit_constant(g, tensor);
}

ro_tensor *ro_emit_int(ro_backward *g, int64_t value) {
    return emit_integers(g, &value, RO_SCALAR);
}

ro_tensor *ro_emit_ints(ro_backward *g, const int64_t *values, int32_t count) {
    return emit_integers(g, values, RO_VECTOR(count));
}

/* ---- Common steps --------------------------------------------------------------------------- */

ro_tensor *ro_emit_shape(ro_backward *g, ro_tensor *x) {
    if (has_failed(g))
        return NULL;

    ro_shape shape = ro_static_shape(x);
    if (ro_shape_known(shape))
        return ro_emit_ints(g, shape.dims, shape.rank);
    return ro_emit(g, x->dtype == RO_RESOURCE ? "VariableShape" : "Shape", x);
}

ro_tensor *ro_emit_zeros(ro_backward *g, ro_tensor *x) {
    if (has_failed(g))
        return NULL;
    if (x->dtype == RO_VARIANT)
        return ro_emit(g, "ZerosLike", x);

    ro_tensor *zero = ro_emit_constant(g, ro_tensor_new(ro_gradient_dtype(x), NULL, 0));
    return ro_emit(g, "Fill", ro_emit_shape(g, x), zero);
}

ro_tensor *ro_emit_cast(ro_backward *g, ro_tensor *x, ro_dtype dtype) {
    if (has_failed(g))
        return NULL;
    return x->dtype == dtype ? x : ro_emit_with(g, "Cast", RO_WITH({"DstT", {dtype}}), x);
}

ro_tensor *ro_emit_widened(ro_backward *g, ro_tensor *x) {
    return has_failed(g) ? NULL : ro_emit_cast(g, x, ro_working_dtype(x->dtype));
}

ro_tensor *ro_emit_expanded(ro_backward *g, ro_tensor *x, int64_t axis) {
    return ro_emit(g, "ExpandDims", x, ro_emit_int(g, axis));
}

ro_tensor *ro_emit_gather(ro_backward *g, ro_tensor *x, ro_tensor *indices, int64_t axis) {
    return ro_emit(g, "GatherV2", x, indices, ro_emit_int(g, axis));
}

ro_tensor *ro_emit_true_places(ro_backward *g, ro_tensor *mask) {
    return ro_emit(g, "Reshape", ro_emit(g, "Where", mask), RO_EMIT_INTS(g, -1));
}

static bool surely_alike(const ro_tensor *a, const ro_tensor *b) {
    return a->size != RO_UNKNOWN && ro_shape_equal(a->shape, b->shape);
}

ro_tensor *ro_emit_reshape_like(ro_backward *g, ro_tensor *value, ro_tensor *like) {
    if (has_failed(g))
        return NULL;
    return surely_alike(value, like) ? value : ro_emit(g, "Reshape", value, ro_emit_shape(g, like));
}

/* The axes of `full` that `part` lacks or has as 1, or -1 if the static shapes leave that open. */
static int32_t broadcast_axes(ro_shape full, ro_shape part, int64_t *axes) {
    int32_t count = 0, extra = full.rank - part.rank;

    if (full.rank == RO_UNKNOWN || !ro_shape_known(part) || extra < 0)
        return -1;

    for (int32_t axis = 0; axis < full.rank; axis++) {
        if (axis < extra || (part.dims[axis - extra] == 1 && full.dims[axis] != 1))
            axes[count++] = axis;
    }
    return count;
}

ro_tensor *ro_emit_unbroadcast(ro_backward *g, ro_tensor *gradient, ro_tensor *like) {
    int64_t axes[RO_MAX_RANK];

    if (has_failed(g))
        return NULL;

    int32_t count = broadcast_axes(gradient->shape, like->shape, axes);
    if (count == 0)
        return gradient;
    if (count > 0)
        return ro_emit_reshape_like(g, ro_emit(g, "Sum", gradient, ro_emit_ints(g, axes, count)),
                                    like);

    ro_tensor *shape = ro_emit_shape(g, like);
    ro_tensor *open_axes = ro_emit(g, "BroadcastGradientArgs", shape, ro_emit_shape(g, gradient));
    return ro_emit(g, "Reshape", ro_emit(g, "Sum", gradient, open_axes), shape);
}

ro_tensor *ro_emit_scaled(ro_backward *g, ro_tensor *x, double factor) {
    return ro_emit(g, "Mul", x, ro_emit_number(g, x, factor));
}

ro_tensor *ro_emit_plus(ro_backward *g, ro_tensor *x, double number) {
    return ro_emit(g, "AddV2", x, ro_emit_number(g, x, number));
}

ro_tensor *ro_emit_where(ro_backward *g, ro_tensor *condition, ro_tensor *x) {
    return ro_emit(g, "SelectV2", condition, x, ro_emit_number(g, x, 0));
}

ro_tensor *ro_emit_unless(ro_backward *g, ro_tensor *condition, ro_tensor *x) {
    return ro_emit(g, "SelectV2", condition, ro_emit_number(g, x, 0), x);
}

ro_tensor *ro_emit_matches(ro_backward *g, ro_tensor *a, ro_tensor *b) {
    return has_failed(g) ? NULL : ro_emit_cast(g, ro_emit(g, "Equal", a, b), a->dtype);
}

ro_tensor *ro_emit_concat(ro_backward *g, ro_tensor *const *values, int32_t count,
                          ro_tensor *axis) {
    ro_tensor **inputs = ro_emit_scratch(g, count + 1LL, sizeof(ro_tensor *));
    if (!inputs)
        return NULL;

    memcpy(inputs, values, count * sizeof(ro_tensor *));
    inputs[count] = axis;
    return count == 1 ? values[0] : ro_emit_first(g, "ConcatV2", NULL, inputs, count + 1);
}

ro_tensor *ro_emit_dense(ro_backward *g, ro_gradient gradient) {
    if (!gradient.indices)
        return gradient.values;

    ro_tensor *rows = ro_emit_gather(g, gradient.dense_shape, ro_emit_int(g, 0), 0);
    return ro_emit(g, "UnsortedSegmentSum", gradient.values, gradient.indices, rows);
}

ro_tensor *ro_emit_read(ro_backward *g, ro_tensor *handle, ro_dtype dtype) {
    return ro_emit_with(g, "ReadVariableOp", RO_WITH({"dtype", {dtype}}), handle);
}

ro_tensor *ro_dy_or_zeros(ro_backward *g, int32_t output) {
    return g->dy[output] ? g->dy[output] : ro_emit_zeros(g, g->y[output]);
}

ro_tensor **ro_every_dy(ro_backward *g) {
    ro_tensor **all = ro_emit_scratch(g, g->forward.num_outputs, sizeof(ro_tensor *));

    for (int32_t i = 0; all && i < g->forward.num_outputs; i++)
        all[i] = ro_dy_or_zeros(g, i);
    return all;
}

/* ---- Shapes and axes ------------------------------------------------------------------------ */

ro_shape ro_static_shape(const ro_tensor *x) {
    if (x->dtype != RO_RESOURCE)
        return x->shape;
    return ro_as_symbol(x) ? ro_as_symbol(x)->element_shape : RO_ANY_SHAPE;
}

bool ro_static_ints(const ro_tensor *x, ro_dims *values) {
    if (!x || x->size == RO_UNKNOWN || x->size > RO_MAX_RANK)
        return false;

    for (values->rank = 0; values->rank < x->size; values->rank++) {
        values->dims[values->rank] = ro_known_int(x, values->rank);
        if (values->dims[values->rank] == RO_UNKNOWN_INT)
            return false;
    }
    return true;
}

ro_tensor *ro_emit_subshape(ro_backward *g, ro_tensor *x, int32_t first, int32_t end) {
    if (has_failed(g))
        return NULL;

    ro_shape shape = ro_static_shape(x);
    if (shape.rank >= first) {
        shape = ro_subshape(shape, first, (int32_t)ro_min(end, shape.rank));
        if (ro_shape_known(shape))
            return ro_emit_ints(g, shape.dims, shape.rank);
    }
    return ro_emit(g, "StridedSlice", ro_emit_cast(g, ro_emit_shape(g, x), RO_INT32),
                   RO_EMIT_INTS(g, first), RO_EMIT_INTS(g, end), RO_EMIT_INTS(g, 1));
}

ro_tensor *ro_emit_size(ro_backward *g, ro_tensor *shape) {
    ro_dims dims;

    if (ro_static_ints(shape, &dims))
        return ro_emit_int(g, ro_shape_size(ro_shape_of(&dims)));
    return ro_emit(g, "Prod", shape, ro_emit_int(g, 0));
}

ro_tensor *ro_emit_length(ro_backward *g, ro_tensor *x, int32_t axis) {
    return ro_emit_size(g, ro_emit_subshape(g, x, axis, axis + 1));
}

ro_tensor *ro_emit_axes(ro_backward *g, ro_tensor *axes, ro_tensor *shape) {
    ro_dims known;

    if (has_failed(g))
        return NULL;

    if (shape->size != RO_UNKNOWN && ro_static_ints(axes, &known)) {
        for (int32_t i = 0; i < known.rank; i++)
            known.dims[i] += known.dims[i] < 0 ? shape->size : 0;
        return ro_emit_ints(g, known.dims, known.rank);
    }

    axes = ro_emit(g, "Reshape", ro_emit_cast(g, axes, RO_INT32), RO_EMIT_INTS(g, -1));
    return ro_emit(g, "FloorMod", axes, ro_emit(g, "Size", shape));
}

ro_tensor *ro_emit_positions(ro_backward *g, ro_tensor *shape) {
    ro_tensor *size = ro_emit_size(g, shape);
    ro_tensor *flat =
        ro_emit(g, "Range", ro_emit_number(g, size, 0), size, ro_emit_number(g, size, 1));

    return ro_emit(g, "Reshape", flat, shape);
}

ro_tensor *ro_emit_moved_back(ro_backward *g, ro_tensor *x, ro_tensor *sources, ro_tensor *shape) {
    ro_tensor *sums = ro_emit(g, "UnsortedSegmentSum", g->dy[0], sources, ro_emit_size(g, shape));
    return ro_emit_reshape_like(g, sums, x);
}

/* ---- Common rules --------------------------------------------------------------------------- */

void ro_no_gradient(ro_backward *g) {
    (void)g;
}

void ro_identity_gradient(ro_backward *g) {
    for (int32_t i = 0; i < g->forward.num_outputs && i < g->forward.num_inputs; i++)
        g->sparse_dx[i] = g->sparse_dy[i];
}

void ro_give_rows(ro_backward *g, ro_tensor *indices, bool is_flat) {
    ro_tensor *values = g->dy[0];

    if (!is_flat) {
        indices = ro_emit(g, "Reshape", indices, RO_EMIT_INTS(g, -1));

        ro_tensor *parts[] = {ro_emit_shape(g, indices),
                              ro_emit_subshape(g, g->x[0], 1, RO_MAX_RANK)};
        values = ro_emit(g, "Reshape", values, ro_emit_concat(g, parts, 2, ro_emit_int(g, 0)));
    }
    if (indices && indices->dtype == RO_INT16)
        indices = ro_emit_cast(g, indices, RO_INT32);
    g->sparse_dx[0] = ro_sparse_gradient(values, indices, ro_emit_shape(g, g->x[0]));
}

void ro_reshape_gradient(ro_backward *g) {
    g->dx[0] = ro_emit_reshape_like(g, g->dy[0], g->x[0]);
}
