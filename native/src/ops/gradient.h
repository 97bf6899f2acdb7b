/*
 * What gradient rules work with. A rule is written once, out of ordinary ops, against a builder
 * that either runs them or adds them to a graph. So its result can be differentiated again.
 *
 * A rule checks nothing and frees nothing. The builder holds every tensor that it makes, and after
 * its first failure every function here does nothing and gives NULL. In a graph the tensors are
 * symbols: a rule may use what their shapes say, but must also work where those are unknown.
 */
#ifndef RO_OPS_GRADIENT_H
#define RO_OPS_GRADIENT_H

#include "ops/run.h"

/* The dtypes that a gradient can flow through. That of a handle is that of its variable's value. */
enum { RO_DIFFERENTIABLE = RO_FLOATS | 1 << RO_RESOURCE | 1 << RO_VARIANT };

static inline ro_dtype ro_gradient_dtype(const ro_tensor *x) {
    return x->dtype == RO_RESOURCE ? ro_tensor_element_dtype(x) : x->dtype;
}

typedef struct ro_builder {
    /* Runs a call or adds it as a node. The outputs are owned. */
    ro_status (*apply)(struct ro_builder *builder, const ro_call *call, ro_tensor *const *inputs,
                       int32_t num_inputs, ro_tensor **outputs, int32_t num_outputs);

    ro_context *context; /* For running ops, or NULL if they are given symbols. */
    ro_graph *graph;
    const char *prefix;    /* For the names of nodes. */
    int64_t pass;          /* Tells the backward passes apart. The bodies inside one share it. */
    const ro_node *source; /* The node that is being differentiated, or NULL. */

    ro_status status;
    struct ro_held *held;
    int32_t num_held, held_capacity;
} ro_builder;

/* A gradient. With `indices`, it is sparse: `values[i]` adds to row `indices[i]` of zeros. */
typedef struct ro_gradient {
    ro_tensor *values; /* NULL if there is none. */
    ro_tensor *indices, *dense_shape;
    bool is_zero; /* It has no values, but a source that gets no others gets zeros and not none. */
} ro_gradient;

static inline ro_gradient ro_sparse_gradient(ro_tensor *values, ro_tensor *indices,
                                             ro_tensor *dense_shape) {
    return (ro_gradient){.values = values, .indices = indices, .dense_shape = dense_shape};
}

struct ro_backward {
    ro_builder *builder;
    ro_run forward;         /* For ro_attr_int and its kin, and the counts. */
    ro_node *node;          /* NULL in eager mode. */
    ro_tensor *const *x;    /* The op's inputs. */
    ro_tensor *const *y;    /* Its outputs. */
    ro_tensor **dy;         /* Their gradients, dense. NULL for those that have none, never all. */
    const bool *wants;      /* By input. At least one is wanted; the others may be left out. */
    ro_tensor **dx;         /* The rule's results. They start as NULL, which is no gradient. */
    ro_gradient *sparse_dx; /* Or these, for a result that may be sparse. */
    /* What `dy` was made from. RO_OP_TAKES_SPARSE gives only these. */
    const ro_gradient *sparse_dy;
};

/* ---- Emitting ops --------------------------------------------------------------------------- */

/* An attr for an emitted op. The signature says which member of `value` counts. */
typedef struct ro_setting {
    const char *name;
    ro_attr value;
} ro_setting;

/* Such as RO_WITH({"transpose_a", {true}}, {"alpha", {.f = 0.2}}). */
#define RO_WITH(...) ((const ro_setting[]){__VA_ARGS__, {0}})

/* Takes every attr from the forward op that has the same name there and is not a dtype. */
extern const ro_setting ro_same_attrs[];

/* An op with any number of inputs and outputs. `settings` may be NULL. It gives the outputs. */
ro_tensor **ro_emit_list(ro_backward *g, const char *op_name, const ro_setting *settings,
                         ro_tensor *const *inputs, int32_t num_inputs);

/* The same, but it gives the first output. */
ro_tensor *ro_emit_first(ro_backward *g, const char *op_name, const ro_setting *settings,
                         ro_tensor *const *inputs, int32_t num_inputs);

/* Item `index` of what ro_emit_list gave. */
static inline ro_tensor *ro_pick(ro_tensor *const *outputs, int32_t index) {
    return outputs ? outputs[index] : NULL;
}

#define RO_TENSORS(...) (ro_tensor *[]){__VA_ARGS__}, RO_COUNT(((ro_tensor *[]){__VA_ARGS__}))

#define ro_emit_all(g, op_name, settings, ...)                                                     \
    ro_emit_list(g, op_name, settings, RO_TENSORS(__VA_ARGS__))

/* The first output of an op: ro_emit(g, "Mul", x, y). */
#define ro_emit(g, op_name, ...) ro_emit_with(g, op_name, NULL, __VA_ARGS__)
#define ro_emit_with(g, op_name, settings, ...)                                                    \
    ro_emit_first(g, op_name, settings, RO_TENSORS(__VA_ARGS__))

/* The value of a string attr, which lasts as long as the rule's tensors. */
ro_attr ro_emit_text(ro_backward *g, const char *text);

/* Zeroed memory that lasts as long as the rule's tensors. */
void *ro_emit_scratch(ro_backward *g, int64_t count, size_t item_bytes);

/* Notes a status, such as that of ro_fail for a case that has no gradient. True if all is well. */
bool ro_emit_check(ro_backward *g, ro_status status);

/* ---- Constants ------------------------------------------------------------------------------ */

/* Takes over a count of `value`. NULL is the failure to make it. */
ro_tensor *ro_emit_constant(ro_backward *g, ro_tensor *value);

/* A scalar of the dtype of `like`. */
ro_tensor *ro_emit_number(ro_backward *g, const ro_tensor *like, double value);

/* An int32 scalar or vector; int64 if a value needs that. */
ro_tensor *ro_emit_int(ro_backward *g, int64_t value);
ro_tensor *ro_emit_ints(ro_backward *g, const int64_t *values, int32_t count);

#define RO_EMIT_INTS(g, ...)                                                                       \
    ro_emit_ints(g, (const int64_t[]){__VA_ARGS__}, RO_COUNT(((const int64_t[]){__VA_ARGS__})))

/* ---- Common steps. Each emits nothing where static shapes make that safe. ------------------- */

/* The shape of a tensor, or of the variable behind a handle, as int32 if that can hold it. */
ro_tensor *ro_emit_shape(ro_backward *g, ro_tensor *x);

/* Zeros of the shape of a tensor, of the variable behind a handle, or of a list. */
ro_tensor *ro_emit_zeros(ro_backward *g, ro_tensor *x);

ro_tensor *ro_emit_cast(ro_backward *g, ro_tensor *x, ro_dtype dtype);
ro_tensor *ro_emit_reshape_like(ro_backward *g, ro_tensor *value, ro_tensor *like);

/* A 16-bit float as float32, and any other dtype as it is. */
ro_tensor *ro_emit_widened(ro_backward *g, ro_tensor *x);

/* x with a new axis of length 1. */
ro_tensor *ro_emit_expanded(ro_backward *g, ro_tensor *x, int64_t axis);

ro_tensor *ro_emit_gather(ro_backward *g, ro_tensor *x, ro_tensor *indices, int64_t axis);

/* The places of a vector's true elements, as a vector. */
ro_tensor *ro_emit_true_places(ro_backward *g, ro_tensor *mask);

/*
 * Sums a gradient over the axes along which `like` was broadcast. The engine does this for each
 * result of an op that has the flag RO_OP_ELEMENTWISE, so those rules do not.
 */
ro_tensor *ro_emit_unbroadcast(ro_backward *g, ro_tensor *gradient, ro_tensor *like);

ro_tensor *ro_emit_scaled(ro_backward *g, ro_tensor *x, double factor);
ro_tensor *ro_emit_plus(ro_backward *g, ro_tensor *x, double number);

/* x where the condition holds, or with ro_emit_unless where it does not, and zeros elsewhere. */
ro_tensor *ro_emit_where(ro_backward *g, ro_tensor *condition, ro_tensor *x);
ro_tensor *ro_emit_unless(ro_backward *g, ro_tensor *condition, ro_tensor *x);

/* Ones where a equals b and zeros elsewhere, in their dtype. */
ro_tensor *ro_emit_matches(ro_backward *g, ro_tensor *a, ro_tensor *b);

/* Concatenates any number of tensors from one up. */
ro_tensor *ro_emit_concat(ro_backward *g, ro_tensor *const *values, int32_t count, ro_tensor *axis);

ro_tensor *ro_emit_dense(ro_backward *g, ro_gradient gradient);

/* The value of the variable behind a handle. */
ro_tensor *ro_emit_read(ro_backward *g, ro_tensor *handle, ro_dtype dtype);

/* The gradient of an output, or zeros if it has none. */
ro_tensor *ro_dy_or_zeros(ro_backward *g, int32_t output);

/* The same for every output. */
ro_tensor **ro_every_dy(ro_backward *g);

/* ---- Shapes and axes ------------------------------------------------------------------------ */

/* The shape of a tensor, or of the variable behind a handle, as far as no op is needed for it. */
ro_shape ro_static_shape(const ro_tensor *x);

/* Reads up to RO_MAX_RANK integers. False unless all of them are known. */
bool ro_static_ints(const ro_tensor *x, ro_dims *values);

/* Dimensions `first` up to `end` of x. An `end` past the rank stands for the rank. */
ro_tensor *ro_emit_subshape(ro_backward *g, ro_tensor *x, int32_t first, int32_t end);

/* The product of the entries of a shape. */
ro_tensor *ro_emit_size(ro_backward *g, ro_tensor *shape);

/* The length of one axis of x, as a scalar. */
ro_tensor *ro_emit_length(ro_backward *g, ro_tensor *x, int32_t axis);

/* Axes of a tensor of this shape, as an int32 vector that has no negative entry. */
ro_tensor *ro_emit_axes(ro_backward *g, ro_tensor *axes, ro_tensor *shape);

/* The numbers 0, 1, 2 and so on, in a shape. */
ro_tensor *ro_emit_positions(ro_backward *g, ro_tensor *shape);

/*
 * The gradient of an input `x` whose elements the op only moves. `sources` is what the op makes of
 * ro_emit_positions(shape), where `shape` is that of x or the start of it.
 */
ro_tensor *ro_emit_moved_back(ro_backward *g, ro_tensor *x, ro_tensor *sources, ro_tensor *shape);

/* ---- Common rules --------------------------------------------------------------------------- */

/* For an op that cuts the flow on purpose, as Floor does. An op with no rule at all is an error. */
void ro_no_gradient(ro_backward *g);

/* Each output's gradient is that of the input of its number. It suits RO_OP_TAKES_SPARSE too. */
void ro_identity_gradient(ro_backward *g);

/* For an op that read these rows of its first input. Only they have a gradient, so it is sparse. */
void ro_give_rows(ro_backward *g, ro_tensor *indices, bool is_flat);

/* The first input's gradient is the output's, reshaped. */
void ro_reshape_gradient(ro_backward *g);

/* ---- For the engine ------------------------------------------------------------------------- */

/* Takes over a count of an object, and gives it back borrowed. NULL is the failure to make it. */
void *ro_builder_hold(ro_builder *builder, void *object);

/* Holds one more count of each part of a gradient. */
void ro_builder_hold_gradient(ro_builder *builder, ro_gradient gradient);

/* Drops all that a builder holds, and gives its status. */
ro_status ro_builder_finish(ro_builder *builder);

/* Drops what was held after `num_held` had the value `mark`. */
void ro_builder_release(ro_builder *builder, int32_t mark);

/* Checks what a rule from outside the library gives as the gradient of an input. */
ro_status ro_check_gradient(const ro_backward *g, int32_t input, const ro_tensor *dx);

/*
 * A rule relies on what its op's shape rule checked. But hints may have come since the node was
 * added, so this checks again. True if all is well.
 */
bool ro_check_static_shapes(ro_backward *g);

/* ro_emit_list for a call that is ready. */
ro_tensor **ro_emit_call(ro_backward *g, const ro_call *call, ro_tensor *const *inputs,
                         int32_t num_inputs);

#endif
