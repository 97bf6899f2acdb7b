/* How an op is declared, and what the registry makes of the declaration. */
#ifndef RO_OPS_OP_H
#define RO_OPS_OP_H

#include <string.h>

#include "ops/attr.h"

typedef struct ro_backward ro_backward;
typedef struct ro_run ro_run;

/* What an op does beyond computing its outputs. Other code asks these, and never an op's name. */
enum {
    /* It has effects of any kind. These flags imply it, as does taking or giving a resource. */
    RO_OP_STATEFUL = 1 << 0,

    /* It changes the resources that it takes. */
    RO_OP_WRITES = 1 << 1,

    /*
     * It only gives the handle of the resource that its attr shared_name names. In a graph, an
     * empty name becomes the node's, and a session looks the resource up once.
     */
    RO_OP_FINDS_RESOURCE = 1 << 2,

    /* It only gives the whole value of a variable. */
    RO_OP_READS_VARIABLE = 1 << 3,

    /* It only updates a whole variable with its second input, as its `variant` says. */
    RO_OP_UPDATES_VARIABLE = 1 << 4,

    RO_OP_READS_FILES = 1 << 5,
    RO_OP_WRITES_FILES = 1 << 6,

    /* It runs code of the host's, which may do anything. */
    RO_OP_CALLS_HOST = 1 << 7,

    RO_OP_EFFECTS = (1 << 8) - 1
};

/* How an op is run and differentiated. */
enum {
    /* Its unconstrained type attrs accept string, resource and variant too. */
    RO_OP_OBJECTS = 1 << 8,

    /*
     * Its output shapes depend on the elements or on a resource. So the kernel checks its inputs
     * and makes the outputs itself, and the shape rule serves only to build graphs.
     */
    RO_OP_KERNEL_SHAPES = 1 << 9,

    /* It only moves the elements of its inputs of type T, so it can move unknown ones too. */
    RO_OP_REARRANGES = 1 << 10,

    /* TensorFlow has no such op. */
    RO_OP_OWN = 1 << 11,

    /* Its gradient rule takes sparse gradients as they are. */
    RO_OP_TAKES_SPARSE = 1 << 12,

    /* It is one loop over its broadcast inputs, and its details are an ro_elementwise. */
    RO_OP_ELEMENTWISE = 1 << 13,

    /* It runs the functions in its attrs, and its details are an ro_control. */
    RO_OP_CONTROL = 1 << 14,

    /* It has no value of its own: a run that needs its output must feed it. */
    RO_OP_PLACEHOLDER = 1 << 15,

    /* It stands for an op that we lack, which its attr `what` names. No run may need it. */
    RO_OP_MISSING = 1 << 16,

    /* It gives the tensor in its attr. */
    RO_OP_CONSTANT = 1 << 17,

    /* It only gives its one input, so a program needs no step for it. */
    RO_OP_ALIAS = 1 << 18,

    /* It is from a plugin, and its details are an ro_plugin_details. */
    RO_OP_PLUGIN = 1 << 19,

    /*
     * Its unconstrained type attrs accept string too, as those of an op that rearranges do. So it
     * moves elements only with the movers in kernels/ and core/text.h, which count strings.
     */
    RO_OP_STRINGS = 1 << 20,

    /* It has one output, which its rule declares, and its kernel may take the run's epilogue. */
    RO_OP_PRODUCT = 1 << 21,

    /*
     * It is a batch normalization. Unless its attr is_training is set, its first output is
     * (x - mean) * (scale * rsqrt(variance + epsilon)) + offset, and it rounds after each of those.
     */
    RO_OP_NORMALIZES = 1 << 22
};

/*
 * A family is an array of these that ends with an empty one. Signatures are in TensorFlow's
 * notation, with semicolons between the entries, and equal TensorFlow's apart from missing dtypes.
 */
typedef struct ro_op_spec {
    const char *name;
    const char *summary;
    const char *inputs, *outputs, *attrs;
    uint32_t flags;

    /* Checks the inputs and declares the outputs; see run.h. Without one, nothing is known. */
    ro_status (*shape)(ro_run *run);

    /* Fills the outputs. It is skipped when a stateless op's outputs are all empty. */
    ro_status (*kernel)(ro_run *run);

    /* See gradient.h. Without this or `lower`, differentiating through the op is an error. */
    void (*gradient)(ro_backward *g);

    /* Spells the op in others; see lowering.h. It stands in for any of the three above. */
    void (*lower)(ro_backward *g, ro_tensor **outputs);

    /* For ops that share a rule or a kernel, whatever tells them apart. */
    int32_t variant;
    const void *details;
} ro_op_spec;

enum { RO_MAX_ARGS = 32, RO_MAX_ATTRS = 32, RO_NO_ATTR = -1 };

typedef struct ro_arg_def {
    char *name, *text;
    ro_dtype dtype;     /* RO_NO_DTYPE if `type_attr` gives it. */
    int32_t type_attr;  /* Of kind type, or list(type). */
    int32_t count_attr; /* The N of "N * T". */
    bool is_ref;        /* Written "Ref(T)". Only an OpDef tells the difference. */
} ro_arg_def;

typedef struct ro_attr_def {
    char *name, *text;
    size_t name_length;
    int32_t kind;
    bool is_list, has_default;
    ro_attr default_value;
    uint32_t dtypes;  /* As declared; 0 for any. */
    uint32_t usable;  /* Those of them that the kernel can take. */
    ro_list *choices; /* The allowed strings, or NULL for any. */
    int64_t minimum;
} ro_attr_def;

struct ro_op {
    ro_object object;
    ro_op_spec spec;
    ro_arg_def *inputs, *outputs;
    ro_attr_def *attrs;
    int32_t num_inputs, num_outputs, num_attrs;
    _Atomic(void *) host_rule; /* The counted object that ro_register_gradient made, or NULL. */
    bool has_lists;            /* Whether an input or an output is a list. */
    bool has_functions;        /* Whether an attr is a function. */
    void *storage; /* NULL, or a block that the spec points into and that dies with the op. */
};

extern const ro_class ro_op_class;

static inline bool ro_attr_is_object(const ro_attr_def *def) {
    return def->is_list || ro_kind_is_object(def->kind);
}

/* Parses a declaration. The op borrows the spec's name and summary. */
ro_op *ro_op_parse(const ro_op_spec *spec);

/* The place of an attr among the op's, or RO_NO_ATTR. Inlined, it compares a literal in words. */
RO_INLINE int32_t ro_op_attr_index(const ro_op *op, const char *name, size_t length) {
    for (int32_t i = 0; i < op->num_attrs; i++) {
        if (op->attrs[i].name_length == length && memcmp(op->attrs[i].name, name, length) == 0)
            return i;
    }
    return RO_NO_ATTR;
}

/* Refuses a value, or an item of a list, that the attr's constraints rule out. */
ro_status ro_attr_check_item(const ro_attr_def *def, ro_attr item);

/* Every built-in family, up to a NULL. It is defined above all the layers, in families.c. */
extern const ro_op_spec *const ro_builtin_families[];

/* Adds ops to the registry, which takes a count of each. Either all are added or none. */
ro_status ro_register_ops(ro_op *const *ops, int32_t count);

#endif
