/*
 * Custom ops. A plugin is a shared library that links against nothing: it reaches rawops only
 * through the table that its entry point is handed. From rawops.h it takes types and constants.
 *
 * Errors.  The first function of the table that fails also fails the load, rule or kernel
 * that called it, whatever that goes on to return. Later calls then fail too.
 *
 * Lifetimes.  Whatever a rule or kernel is given is valid until it returns.
 *
 * Threads.  Several threads may be in one kernel at once, each with a run of its own. Only the
 * thread that was given a run may pass it to the table.
 *
 * Versions.  The table grows only at its end, and the version rises when it does. Nothing else
 * changes, so a plugin loads in its own version of rawops and in every later one.
 */
#ifndef RAWOPS_PLUGIN_H
#define RAWOPS_PLUGIN_H

#include "rawops.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifndef RO_PLUGIN_ABI_VERSION
#define RO_PLUGIN_ABI_VERSION 2
#endif

typedef struct ro_plugin ro_plugin;         /* A plugin that is being loaded. */
typedef struct ro_plugin_run ro_plugin_run; /* One run of a rule or a kernel. */
typedef struct ro_plugin_api ro_plugin_api;

/*
 * A tensor to read, in row-major order. In a shape or gradient rule the rank, any dimension and
 * the size may be RO_UNKNOWN, and an input's data is NULL. A variable's handle never has data.
 */
typedef struct ro_plugin_tensor {
    ro_dtype dtype;
    int32_t rank;
    const int64_t *dims;
    int64_t size;
    const void *data;
} ro_plugin_tensor;

typedef ro_status ro_plugin_fn(const ro_plugin_api *api, ro_plugin_run *run);

/* Does items `begin` up to `end`. Its results must not depend on where the ranges are cut. */
typedef void ro_plugin_task(void *argument, int64_t begin, int64_t end);

enum {
    /* Equal inputs may give other outputs, so the op is never folded or merged with its like. */
    RO_PLUGIN_STATEFUL = 1 << 0,

    /* It only reads its variables. Any other op that takes one counts as an update. */
    RO_PLUGIN_READS_ONLY = 1 << 1
};

typedef struct ro_plugin_op {
    const char *name; /* In CamelCase. */
    const char *summary;

    /* In TensorFlow's notation, with semicolons between entries. NULL is none. */
    const char *inputs, *outputs, *attrs;
    uint32_t flags;

    /* Optional. It runs when a node is added to a graph, and before each run of the kernel. */
    ro_plugin_fn *shape;
    ro_plugin_fn *kernel;

    /* Optional. It emits the ops that give the gradients of the inputs. */
    ro_plugin_fn *gradient;
} ro_plugin_op;

/* How a kernel writes to a variable. */
enum {
    /* To a copy, which becomes the value only if the kernel succeeds. */
    RO_EDIT_COPY = 0,

    /*
     * To the value itself, unless a reader holds it. A copy is kept for undoing that, which
     * edit_rows avoids. It is refused until every output is declared.
     */
    RO_EDIT_IN_PLACE = 1
};

struct ro_plugin_api {
    int32_t version; /* The host's, which is at least the plugin's. */

    /* For the entry point. It copies `op` and its strings. */
    ro_status (*add_op)(ro_plugin *plugin, const ro_plugin_op *op);

    /* Records a failure, with a message as printf makes it, and returns the code to return. */
    ro_status (*fail)(ro_plugin_run *run, ro_status code, const char *format, ...);

    /* Inputs and outputs are numbered from 0, and lists count item by item. */
    int32_t (*num_inputs)(const ro_plugin_run *run);
    int32_t (*num_outputs)(const ro_plugin_run *run);
    ro_status (*input)(ro_plugin_run *run, int32_t index, ro_plugin_tensor *tensor);

    /*
     * Gives an output its shape; its dtype comes from the signature, and it starts as zeros. What
     * a shape rule leaves out, or leaves partly RO_UNKNOWN, the kernel must declare.
     */
    ro_status (*declare_output)(ro_plugin_run *run, int32_t index, const int64_t *dims,
                                int32_t rank);

    /* For a kernel: the elements of a declared output, or NULL. */
    void *(*output_data)(ro_plugin_run *run, int32_t index);

    /* The items in a list attr, 1 for any other attr, or -1. */
    int32_t (*attr_length)(ro_plugin_run *run, const char *name);

    /* `item` is a place in a list attr, and 0 for any other. Bools and dtypes come as ints. */
    ro_status (*attr_int)(ro_plugin_run *run, const char *name, int32_t item, int64_t *value);
    ro_status (*attr_float)(ro_plugin_run *run, const char *name, int32_t item, double *value);
    ro_status (*attr_string)(ro_plugin_run *run, const char *name, int32_t item, const char **text,
                             int64_t *bytes);
    ro_status (*attr_shape)(ro_plugin_run *run, const char *name, int32_t item,
                            const int64_t **dims, int32_t *rank);
    ro_status (*attr_tensor)(ro_plugin_run *run, const char *name, int32_t item,
                             ro_plugin_tensor *tensor);

    /*
     * For a kernel: the value of the variable in an input, which must hold `dtype`; RO_NO_DTYPE
     * accepts any. The first call locks all of the op's variables until the kernel returns.
     */
    ro_status (*lock_variable)(ro_plugin_run *run, int32_t index, ro_dtype dtype,
                               ro_plugin_tensor *value);

    /* The elements of a locked variable, for writing, or NULL. From then on, read these too. */
    void *(*edit_variable)(ro_plugin_run *run, int32_t index, int32_t how);

    /* Shares `count` items among the pool's threads, about `grain` or more at a time, and waits. */
    ro_status (*parallel_for)(ro_plugin_run *run, int64_t count, int64_t grain,
                              ro_plugin_task *task, void *argument);

    /*
     * The rest is for gradient rules. Their tensors are values or parts of a graph, and a rule
     * need not know which. It releases none of them. NULL is a failure.
     */
    ro_tensor *(*forward_input)(ro_plugin_run *run, int32_t index);
    ro_tensor *(*forward_output)(ro_plugin_run *run, int32_t index);

    /* Zeros if nothing depends on that output. */
    ro_tensor *(*output_gradient)(ro_plugin_run *run, int32_t index);

    /* 0 if the rule may leave that input out. */
    int32_t (*wants_gradient)(ro_plugin_run *run, int32_t index);

    /* A tensor that holds a copy of `value`. */
    ro_tensor *(*constant)(ro_plugin_run *run, const ro_plugin_tensor *value);

    /*
     * Runs any op, or adds it to the graph. `attrs` is NULL, or such as "keep_dims = true; mode",
     * with values written as a signature's defaults are. A bare name copies the forward op's attr.
     */
    ro_status (*emit)(ro_plugin_run *run, const char *op_name, const char *attrs,
                      ro_tensor *const *inputs, int32_t num_inputs, ro_tensor **outputs,
                      int32_t num_outputs);

    /* Gives an input its gradient. One that gets none has none. */
    ro_status (*set_gradient)(ro_plugin_run *run, int32_t index, ro_tensor *gradient);

    /*
     * From version 2. As edit_variable in place, for a kernel that writes only these indices of the
     * first dimension. It checks them, and keeps only those rows for undoing.
     */
    void *(*edit_rows)(ro_plugin_run *run, int32_t index, const int64_t *rows, int64_t count);
};

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* What a plugin exports. RO_PLUGIN defines both. */
extern const int32_t rawops_plugin_version;
ro_status rawops_plugin_init(const ro_plugin_api *api, ro_plugin *plugin);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

/* Heads the entry point: RO_PLUGIN(api, plugin) { return api->add_op(plugin, &my_op); } */
#define RO_PLUGIN(api, plugin)                                                                     \
    const int32_t rawops_plugin_version = RO_PLUGIN_ABI_VERSION;                                   \
    ro_status rawops_plugin_init(const ro_plugin_api *(api), ro_plugin *(plugin))

/* Returns from the calling function if `call` fails. */
#define RO_PLUGIN_TRY(call)                                                                        \
    do {                                                                                           \
        ro_status ro_status_ = (call);                                                             \
        if (ro_status_ != RO_OK)                                                                   \
            return ro_status_;                                                                     \
    } while (0)

#ifdef __cplusplus
}
#endif

#endif
