/* TensorFlow 1's tensor arrays: a list behind a handle. */
#include <stdio.h>

#include "core/memory.h"
#include "ops/handles.h"
#include "ops/lists.h"

/* An array that sums the gradients of another's items for one source. */
typedef struct source_twin {
    ro_string *source;
    ro_tensor *handle;
} source_twin;

typedef struct array {
    ro_object object;
    bool grows, clears, has_one_shape;
    ro_tensor_list *list; /* NULL once it is closed. */
    source_twin *twins;
    int32_t num_twins, twins_capacity;
} array;

static void destroy_array(void *object) {
    array *self = object;

    for (int32_t i = 0; i < self->num_twins; i++) {
        ro_unref(self->twins[i].source);
        ro_unref(self->twins[i].handle);
    }
    ro_free(self->twins);
    ro_unref(self->list);
    ro_free(self);
}

static const ro_class array_class = {.name = "the items of a tensor array",
                                     .destroy = destroy_array};

static const ro_resource_kind array_kind = {
    .type = RO_RESOURCE_CLASS("a tensor array"),
    .when_cleared = "has been destroyed",
    .is_transient = true,
};

/* The handle of a new array that has no list yet. */
static ro_tensor *new_array(array **self) {
    *self = ro_object_new(&array_class, sizeof **self);
    return ro_transient_handle(&array_kind, *self);
}

static ro_status open_array(ro_access *access, const ro_run *run, array **self) {
    if (run->num_inputs > 1) /* The last is the flow, whose gradient is a scalar. */
        RO_TRY(ro_expect_rank(run, run->num_inputs - 1, 0));
    RO_TRY(ro_begin_transient(access, run, &array_kind, (void **)self));
    return (*self)->list ? RO_OK : ro_end(access, ro_invalid("the tensor array has been closed"));
}

/* The flow is a float that only orders the ops of a graph. */
static ro_status output_flow(ro_run *run, int32_t index) {
    RO_TRY(ro_output(run, index, RO_SCALAR));

    *(float *)run->out[index]->data = 0;
    return RO_OK;
}

static ro_status create_rule(ro_run *run) {
    RO_TRY(ro_scalar_rule(run));
    return ro_output_element(run, 0, ro_attr_dtype(run, "dtype"),
                             ro_attr_shape(run, "element_shape"));
}

static ro_status create(ro_run *run) {
    int64_t size;
    RO_TRY(ro_input_int(run, 0, &size));

    array *self;
    RO_TRY(ro_output_take(run, 0, new_array(&self)));

    self->grows = ro_attr_bool(run, "dynamic_size");
    self->clears = ro_attr_bool(run, "clear_after_read");
    self->has_one_shape = ro_attr_bool(run, "identical_element_shapes");
    self->list =
        ro_tensor_list_new(ro_attr_dtype(run, "dtype"), ro_attr_shape(run, "element_shape"), size);
    return self->list ? output_flow(run, 1) : ro_failure();
}

/* The handle of an open array's twin, borrowed. If it has none for that source, `fresh` serves. */
static ro_tensor *find_twin(array *self, ro_string *source, ro_tensor *fresh, array *its_array) {
    for (int32_t i = 0; i < self->num_twins; i++) {
        if (strcmp(self->twins[i].source->text, source->text) == 0)
            return self->twins[i].handle;
    }

    if (ro_reserve(&self->twins, &self->twins_capacity, self->num_twins + 1LL,
                   sizeof(source_twin)) ||
        !(its_array->list = ro_tensor_list_zeros(self->list)))
        return NULL;

    self->grows = false;
    its_array->list->accumulates = true;
    self->twins[self->num_twins++] = (source_twin){ro_ref(source), ro_ref(fresh)};
    return fresh;
}

static ro_status gradient_array(ro_run *run) {
    array *self, *its_array;
    ro_tensor *found = NULL, *fresh = new_array(&its_array);
    ro_access access;

    if (fresh && open_array(&access, run, &self) == RO_OK) {
        found = find_twin(self, ro_attr_named(run, "source").string, fresh, its_array);
        found = found ? ro_tensor_view(found, RO_SCALAR) : NULL;
        ro_end(&access, RO_OK);
    }
    ro_unref(fresh);

    RO_TRY(ro_output_take(run, 0, found));
    return output_flow(run, 1);
}

/* ---- What the other ops do to an open array ------------------------------------------------- */

typedef struct action {
    ro_status (*apply)(ro_run *run, array *self);
} action;

/* A write goes to a copy of the list, so that one that fails changes nothing. */
static ro_status act(ro_run *run) {
    ro_access access;
    array *self;
    RO_TRY(open_array(&access, run, &self));

    ro_tensor_list *before = ro_ref(self->list);
    if (run->op->spec.flags & RO_OP_WRITES) {
        ro_unref(self->list);
        self->list = ro_tensor_list_copy(before);
    }

    const action *chosen = run->op->spec.details;
    ro_status status = self->list ? chosen->apply(run, self) : ro_failure();
    if (status != RO_OK) {
        ro_unref(self->list);
        self->list = ro_ref(before);
    }

    ro_end(&access, status);
    ro_unref(before);
    return status;
}

static ro_status claim(array *self, const ro_tensor *indices, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        int64_t index = ro_index_at(indices, i);

        if (!self->grows)
            RO_TRY(ro_tensor_list_check_index(self->list, index));
        if (!self->list->accumulates)
            RO_TRY(ro_tensor_list_claim(self->list, index, self->grows, true));
    }
    return RO_OK;
}

static ro_status note_shape(array *self, ro_shape shape) {
    return self->has_one_shape ? ro_merge_item_shape(&self->list->shape, shape) : RO_OK;
}

static ro_status write_one(ro_run *run, array *self) {
    RO_TRY(ro_expect_rank(run, 1, 0));
    RO_TRY(claim(self, run->in[1], 1));
    RO_TRY(note_shape(self, run->in[2]->shape));
    RO_TRY(ro_tensor_list_set(self->list, ro_index_at(run->in[1], 0), run->in[2], false));
    return output_flow(run, 0);
}

static ro_status write_rows(ro_run *run, array *self) {
    ro_shape shape = run->in[2]->shape;

    RO_TRY(ro_expect_rank(run, 1, 1));
    RO_TRY(ro_expect_ranks(run, 2, 1, RO_MAX_RANK));
    RO_TRY(claim(self, run->in[1], run->in[1]->size));
    RO_TRY(note_shape(self, ro_subshape(shape, 1, shape.rank)));
    RO_TRY(ro_tensor_list_scatter(self->list, run->in[1], run->in[2]));
    return output_flow(run, 0);
}

static ro_status write_pieces(ro_run *run, array *self) {
    int64_t count;

    RO_TRY(ro_input_length(run, 2, &count));
    RO_TRY(claim(self, NULL, count));
    if (count != self->list->length)
        return ro_invalid("there are %" PRId64 " lengths for an array of size %" PRId64, count,
                          self->list->length);

    RO_TRY(ro_tensor_list_split(self->list, run->in[1], run->in[2]));
    return output_flow(run, 0);
}

static ro_status admit(const ro_run *run, const array *self, const ro_tensor *indices) {
    RO_TRY(ro_expect_items_of(self->list->dtype, ro_attr_dtype(run, "dtype")));

    for (int64_t i = 0; indices && i < indices->size; i++)
        RO_TRY(ro_tensor_list_check_index(self->list, ro_index_at(indices, i)));
    return ro_tensor_list_admit(self->list, indices, self->clears);
}

static ro_status read_rule(ro_run *run) {
    return ro_output(run, 0, ro_element_shape(run, 0));
}

static ro_status read_one(ro_run *run, array *self) {
    RO_TRY(ro_expect_rank(run, 1, 0));
    RO_TRY(admit(run, self, run->in[1]));
    return ro_tensor_list_get(self->list, ro_index_at(run->in[1], 0), RO_ANY_SHAPE, run->out);
}

static ro_status gather_rule(ro_run *run) {
    ro_dims shape;
    int64_t count;

    ro_dims_set(&shape, ro_attr_shape(run, "element_shape"));
    RO_TRY(ro_merge_item_shape(&shape, ro_element_shape(run, 0)));
    RO_TRY(ro_input_length(run, 1, &count));
    return ro_output_stacked(run, count, &shape);
}

static ro_status read_rows(ro_run *run, array *self) {
    RO_TRY(ro_expect_rank(run, 1, 1));
    RO_TRY(admit(run, self, run->in[1]));
    return ro_tensor_list_gather(self->list, run->in[1], ro_attr_shape(run, "element_shape"),
                                 run->out);
}

static ro_status concat_hint(const ro_run *run, ro_dims *hint) {
    ro_dims_set(hint, RO_VECTOR(RO_UNKNOWN));
    return ro_dims_extend(hint, ro_attr_shape(run, "element_shape_except0"));
}

static ro_status concat_rule(ro_run *run) {
    ro_dims shape;

    RO_TRY(concat_hint(run, &shape));
    return ro_output_joined(run, &shape);
}

static ro_status read_joined(ro_run *run, array *self) {
    ro_dims hint;

    RO_TRY(concat_hint(run, &hint));
    RO_TRY(admit(run, self, NULL));
    return ro_tensor_list_concat(self->list, ro_shape_of(&hint), NULL, run->out);
}

static ro_status read_size(ro_run *run, array *self) {
    RO_TRY(ro_output(run, 0, RO_SCALAR));

    *(int32_t *)run->out[0]->data = (int32_t)self->list->length;
    return RO_OK;
}

static ro_status close_array(ro_run *run, array *self) {
    (void)run;
    ro_unref(self->list);
    self->list = NULL;
    return RO_OK;
}

/* ---- Gradients ------------------------------------------------------------------------------ */

/*
 * The items' gradients are summed in a twin array, of which each backward pass has its own. A read
 * becomes a write to the twin, and a write a read. The gradient of a flow only orders those.
 */
static ro_tensor *twin_of(ro_backward *g, ro_tensor *flow) {
    char source[48];

    (void)snprintf(source, sizeof source, "gradients/%" PRId64, g->builder->pass);
    return ro_emit_with(g, "TensorArrayGradV3", RO_WITH({"source", ro_emit_text(g, source)}),
                        g->x[0], flow);
}

static void twin_gradient(ro_backward *g) {
    g->dx[1] = g->dy[1];
}

static void read_gradient(ro_backward *g) {
    const char *write = g->forward.op->spec.variant ? "TensorArrayScatterV3" : "TensorArrayWriteV3";
    g->dx[2] = ro_emit(g, write, twin_of(g, g->x[2]), g->x[1], g->dy[0], g->x[2]);
}

static void concat_gradient(ro_backward *g) {
    g->dx[1] = ro_emit(g, "TensorArraySplitV3", twin_of(g, g->x[1]), g->dy[0], g->y[1], g->x[1]);
}

/* Writes zeros as the op wrote its value, so that an item that nothing read has its shape too. */
static ro_tensor *twin_after_write(ro_backward *g, int32_t value, ro_tensor **flow) {
    ro_tensor *inputs[] = {twin_of(g, g->y[0]), g->x[1], g->x[2], g->dy[0]};

    inputs[value] = ro_emit_zeros(g, g->x[value]);
    *flow = ro_emit_first(g, g->forward.op->spec.name, NULL, inputs, RO_COUNT(inputs));
    return inputs[0];
}

static void write_gradient(ro_backward *g) {
    const char *read = g->forward.op->spec.variant ? "TensorArrayGatherV3" : "TensorArrayReadV3";

    g->dx[3] = g->dy[0];
    if (g->wants[2]) {
        ro_tensor *flow, *twin = twin_after_write(g, 2, &flow);
        ro_tensor *dx =
            ro_emit_with(g, read, RO_WITH({"dtype", {g->x[2]->dtype}}), twin, g->x[1], flow);
        g->dx[2] = ro_emit_reshape_like(g, dx, g->x[2]);
    }
}

static void split_gradient(ro_backward *g) {
    g->dx[3] = g->dy[0];
    if (g->wants[1]) {
        ro_tensor *flow, *twin = twin_after_write(g, 1, &flow);
        ro_tensor *dx = ro_emit_with(g, "TensorArrayConcatV3", RO_WITH({"dtype", {g->x[1]->dtype}}),
                                     twin, flow);
        g->dx[1] = ro_emit_reshape_like(g, dx, g->x[1]);
    }
}

/* The `variant` of an op on several items. */
enum { ROWS = 1 };

#define ARRAY_OP(rule, function, writes)                                                           \
    .flags = RO_OP_KERNEL_SHAPES | RO_OP_STRINGS | (writes), .shape = (rule), .kernel = act,       \
    .details = (const action[]) {                                                                  \
        { function }                                                                               \
    }

const ro_op_spec ro_tensor_array_ops[] = {
    {
        .name = "TensorArrayV3",
        .summary = "Makes an array of tensors, each of which is written once.",
        .inputs = "size: int32",
        .outputs = "handle: resource; flow: float",
        .attrs = "dtype: type; element_shape: shape = { unknown_rank: true }; dynamic_size: bool = "
                 "false; clear_after_read: bool = true; identical_element_shapes: bool = false; "
                 "tensor_array_name: string = ''",
        .flags = RO_OP_KERNEL_SHAPES | RO_OP_STRINGS,
        .shape = create_rule,
        .kernel = create,
    },
    {
        .name = "TensorArrayGradV3",
        .summary = "Gives the array, one for each source, that sums the gradients of an array.",
        .inputs = "handle: resource; flow_in: float",
        .outputs = "grad_handle: resource; flow_out: float",
        .attrs = "source: string",
        .flags = RO_OP_KERNEL_SHAPES,
        .shape = ro_scalar_rule,
        .kernel = gradient_array,
        .gradient = twin_gradient,
    },
    {
        .name = "TensorArrayWriteV3",
        .summary = "Writes one item of an array.",
        .inputs = "handle: resource; index: int32; value: T; flow_in: float",
        .outputs = "flow_out: float",
        .attrs = "T: type",
        ARRAY_OP(ro_scalar_rule, write_one, RO_OP_WRITES),
        .gradient = write_gradient,
    },
    {
        .name = "TensorArrayScatterV3",
        .summary = "Writes the rows of value at the indices.",
        .inputs = "handle: resource; indices: int32; value: T; flow_in: float",
        .outputs = "flow_out: float",
        .attrs = "T: type",
        ARRAY_OP(ro_scalar_rule, write_rows, RO_OP_WRITES),
        .gradient = write_gradient,
        .variant = ROWS,
    },
    {
        .name = "TensorArraySplitV3",
        .summary = "Writes pieces of value, of these lengths, as all the items.",
        .inputs = "handle: resource; value: T; lengths: int64; flow_in: float",
        .outputs = "flow_out: float",
        .attrs = "T: type",
        ARRAY_OP(ro_scalar_rule, write_pieces, RO_OP_WRITES),
        .gradient = split_gradient,
    },
    {
        .name = "TensorArrayReadV3",
        .summary = "Reads one item of an array.",
        .inputs = "handle: resource; index: int32; flow_in: float",
        .outputs = "value: dtype",
        .attrs = "dtype: type",
        ARRAY_OP(read_rule, read_one, 0),
        .gradient = read_gradient,
    },
    {
        .name = "TensorArrayGatherV3",
        .summary = "Reads the items at the indices, and stacks them.",
        .inputs = "handle: resource; indices: int32; flow_in: float",
        .outputs = "value: dtype",
        .attrs = "dtype: type; element_shape: shape = { unknown_rank: true }",
        ARRAY_OP(gather_rule, read_rows, 0),
        .gradient = read_gradient,
        .variant = ROWS,
    },
    {
        .name = "TensorArrayConcatV3",
        .summary = "Reads all the items, and joins them along their first axis.",
        .inputs = "handle: resource; flow_in: float",
        .outputs = "value: dtype; lengths: int64",
        .attrs = "dtype: type; element_shape_except0: shape = { unknown_rank: true }",
        ARRAY_OP(concat_rule, read_joined, 0),
        .gradient = concat_gradient,
    },
    {
        .name = "TensorArraySizeV3",
        .summary = "Counts the items of an array.",
        .inputs = "handle: resource; flow_in: float",
        .outputs = "size: int32",
        ARRAY_OP(ro_scalar_rule, read_size, 0),
    },
    {
        .name = "TensorArrayCloseV3",
        .summary = "Frees the items of an array, which cannot be used again.",
        .inputs = "handle: resource",
        ARRAY_OP(ro_scalar_rule, close_array, RO_OP_WRITES),
    },
    {0},
};
