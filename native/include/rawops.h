/*
 * rawops: variables, ops, graphs and gradients in a small C library.
 *
 * Ownership.  Every `ro_` struct is an opaque, counted handle. Arguments are borrowed, arrays and
 * strings too: the library retains or copies what it keeps. A handle that a function returns, or
 * stores through a pointer, is yours: drop it with ro_release, in any order. The exceptions are
 * parts of something larger, which come back borrowed and live as long as that does:
 *
 *     an op                                  the library
 *     a node or a graph tensor               its graph; retaining one retains the graph
 *     a result that is marked "Borrowed"     the handle that it came from
 *     a `const` pointer to text or numbers   the same; for an attr, until you set it again
 *
 * Errors.  A function fails by giving a status that is not RO_OK, NULL, RO_NO_DTYPE or a negative
 * number. It has then changed nothing and given you nothing to release, and ro_error_code and
 * ro_error_message describe the failure until the same thread's next one. NULL or a handle of the
 * wrong kind is such a failure, unless a comment allows it. An empty array may be NULL, and so may
 * the name for a new node, function or parameter. Where a result can also mean "none", call
 * ro_error_set(RO_OK, NULL) first, and the code tells which. Nothing aborts, exits or prints.
 *
 * Threads.  Any thread may use or release any handle at any time, with three exceptions: finish
 * filling a new tensor, and setting the attrs of a call, before you share it, and use a tape from
 * one thread at a time. A child of fork may go on using every handle.
 *
 * Versions.  Functions and constants are only ever added, so a program runs on every later release.
 */
#ifndef RAWOPS_H
#define RAWOPS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

typedef struct ro_call ro_call;
typedef struct ro_checkpoint ro_checkpoint;
typedef struct ro_context ro_context;
typedef struct ro_graph ro_graph;
typedef struct ro_graph_def ro_graph_def;
typedef struct ro_model ro_model;
typedef struct ro_model_draft ro_model_draft;
typedef struct ro_node ro_node;
typedef struct ro_op ro_op;
typedef struct ro_plan ro_plan;
typedef struct ro_profile ro_profile;
typedef struct ro_session ro_session;
typedef struct ro_store ro_store;
typedef struct ro_tape ro_tape;
typedef struct ro_tensor ro_tensor;
typedef struct ro_transaction ro_transaction;

struct DLManagedTensorVersioned; /* From dlpack.h. */

/* ---- The library ---------------------------------------------------------------------------- */

/* The version, as "major.minor.patch". */
const char *ro_version(void);

/* The instruction set in use: "baseline", "avx2" or "avx512". RAWOPS_ISA names a lower one. */
const char *ro_instruction_set(void);

/* Counts one more owner of any handle, and returns it. NULL gives NULL. */
void *ro_retain(void *handle);

/* Drops one owner of any handle. NULL is ignored. */
void ro_release(void *handle);

/* ---- Errors --------------------------------------------------------------------------------- */

/* The codes are TensorFlow's. */
typedef int32_t ro_status;
enum {
    RO_OK = 0,
    RO_CANCELLED = 1,
    RO_UNKNOWN_ERROR = 2,
    RO_INVALID_ARGUMENT = 3,
    RO_DEADLINE_EXCEEDED = 4,
    RO_NOT_FOUND = 5,
    RO_ALREADY_EXISTS = 6,
    RO_PERMISSION_DENIED = 7,
    RO_RESOURCE_EXHAUSTED = 8,
    RO_FAILED_PRECONDITION = 9,
    RO_ABORTED = 10,
    RO_OUT_OF_RANGE = 11,
    RO_UNIMPLEMENTED = 12,
    RO_INTERNAL = 13,
    RO_UNAVAILABLE = 14,
    RO_DATA_LOSS = 15,
    RO_UNAUTHENTICATED = 16
};

ro_status ro_error_code(void);
const char *ro_error_message(void);

/* Records a failure for this thread and returns `code`. It is for callbacks. */
ro_status ro_error_set(ro_status code, const char *message);

/* ---- Memory --------------------------------------------------------------------------------- */

/* `allocate` returns NULL or a block aligned as malloc's are. Any thread may call either. */
typedef void *(*ro_allocate_fn)(void *user, uint64_t bytes);
typedef void (*ro_free_fn)(void *user, void *block);

/* Replaces the allocator. It is refused once the library has allocated anything. */
ro_status ro_set_allocator(ro_allocate_fn allocate, ro_free_fn release, void *user);

/* ---- Element types -------------------------------------------------------------------------- */

/* The numbers are TensorFlow's. A bool is one byte, 0 or 1. */
typedef int32_t ro_dtype;
enum {
    RO_NO_DTYPE = 0,
    RO_FLOAT32 = 1,
    RO_FLOAT64 = 2,
    RO_INT32 = 3,
    RO_UINT8 = 4,
    RO_INT16 = 5,
    RO_INT8 = 6,
    RO_STRING = 7,
    RO_INT64 = 9,
    RO_BOOL = 10,
    RO_BFLOAT16 = 14,
    RO_UINT16 = 17,
    RO_FLOAT16 = 19,
    RO_RESOURCE = 20,
    RO_VARIANT = 21,
    RO_UINT32 = 22,
    RO_UINT64 = 23
};

/* A name such as "float32", or "invalid". */
const char *ro_dtype_name(ro_dtype dtype);

/* The bytes in one element, or 0 if there is no such dtype. */
int32_t ro_dtype_size(ro_dtype dtype);

/* ---- Tensors -------------------------------------------------------------------------------- */

/* RO_UNKNOWN stands for a rank or a dimension that is not known. */
enum { RO_MAX_RANK = 32, RO_UNKNOWN = -1 };

/* A tensor of zeros. Fill it through ro_tensor_mutable_data. */
ro_tensor *ro_tensor_new(ro_dtype dtype, const int64_t *dims, int32_t rank);

/* A tensor that holds a copy of `data`, in row-major order. */
ro_tensor *ro_tensor_from_data(ro_dtype dtype, const int64_t *dims, int32_t rank, const void *data,
                               int64_t bytes);

/*
 * A tensor over your buffer, which must be aligned for its dtype and must not change. The library
 * never writes to it. `release`, if not NULL, is called once when no tensor uses the buffer any
 * more, and not at all if this function fails. Each bool must be 0 or 1.
 */
ro_tensor *ro_tensor_borrow(ro_dtype dtype, const int64_t *dims, int32_t rank, void *data,
                            int64_t bytes, ro_free_fn release, void *user);

/* A scalar. A value that an integer or bool dtype cannot hold exactly is refused. */
ro_tensor *ro_tensor_from_int(ro_dtype dtype, int64_t value);
ro_tensor *ro_tensor_from_float(ro_dtype dtype, double value);

/* A scalar of dtype string. */
ro_tensor *ro_tensor_from_string(const char *text, int64_t bytes);

/* Strings of any bytes. They lie end to end in `text`, and `lengths` has one entry for each. */
ro_tensor *ro_tensor_from_strings(const int64_t *dims, int32_t rank, const int64_t *lengths,
                                  const char *text, int64_t bytes);

/* RO_NO_DTYPE for a bad handle. */
ro_dtype ro_tensor_dtype(const ro_tensor *tensor);

int32_t ro_tensor_rank(const ro_tensor *tensor);
const int64_t *ro_tensor_dims(const ro_tensor *tensor);

/*
 * The dtype and the shape in one number, which spares an FFI several calls and makes a quick key.
 * From the lowest bit up, it has 5 bits of dtype, 3 of rank, and 55 / rank for each dimension in
 * turn. A shape that does not fit gives 0.
 */
int64_t ro_tensor_form(const ro_tensor *tensor);

/* The number of elements. */
int64_t ro_tensor_size(const ro_tensor *tensor);

/* The elements of a numeric or boolean tensor, in row-major order. */
const void *ro_tensor_data(const ro_tensor *tensor);

/* The same, for writing. It is refused unless you are the buffer's only owner. */
void *ro_tensor_mutable_data(ro_tensor *tensor);

/* Copies the elements out. `bytes` must be their exact size. */
ro_status ro_tensor_copy_to(const ro_tensor *tensor, void *destination, int64_t bytes);

/* Element `index`, in row-major order. As an int, only a bool or an integer that fits is given. */
ro_status ro_tensor_get_int(const ro_tensor *tensor, int64_t index, int64_t *value);
ro_status ro_tensor_get_float(const ro_tensor *tensor, int64_t index, double *value);

/* Element `index` of a string tensor. It ends in a NUL that `*bytes`, if given, does not count. */
const char *ro_tensor_string(const ro_tensor *tensor, int64_t index, int64_t *bytes);

/*
 * All the strings at once. The first gives their total length or -1, and fills `lengths` unless
 * that is NULL. The second copies them end to end, and `bytes` must be that total.
 */
int64_t ro_tensor_string_lengths(const ro_tensor *tensor, int64_t *lengths);
ro_status ro_tensor_copy_strings(const ro_tensor *tensor, char *destination, int64_t bytes);

/*
 * DLPack 1, on the CPU. Both of these copy, and any strides will do. You call the deleter: that of
 * a source at any time after the call, and that of a result while the library is still loaded.
 */
ro_tensor *ro_tensor_from_dlpack(const struct DLManagedTensorVersioned *source);
struct DLManagedTensorVersioned *ro_tensor_to_dlpack(const ro_tensor *tensor);

/* ---- Contexts ------------------------------------------------------------------------------- */

/* A context owns the resources that have a shared name, and caps the threads of the ops it runs. */
ro_context *ro_context_new(void);

/* 0 restores the default: RAWOPS_NUM_THREADS, or else the CPUs that the process may use. */
ro_status ro_context_set_threads(ro_context *context, int32_t threads);
int32_t ro_context_threads(const ro_context *context);

/* A context has a random stream for each pair of seeds. This starts them all again. */
ro_status ro_context_reset_random(ro_context *context);

/* ---- The op registry ------------------------------------------------------------------------ */

/* Every op, built in or loaded, has a number below the count. */
int32_t ro_op_count(void);
const ro_op *ro_op_at(int32_t index);
const ro_op *ro_op_find(const char *name);

const char *ro_op_name(const ro_op *op);
const char *ro_op_summary(const ro_op *op);

/* 1 if running the op reads or changes anything but its inputs and outputs. */
int32_t ro_op_is_stateful(const ro_op *op);

/* The three parts of a signature. */
enum { RO_INPUTS = 0, RO_OUTPUTS = 1, RO_ATTRS = 2 };

int32_t ro_op_part_count(const ro_op *op, int32_t part);
const char *ro_op_part_name(const ro_op *op, int32_t part, int32_t index);

/* The entry in TensorFlow's notation, such as "values: N * T". */
const char *ro_op_part_text(const ro_op *op, int32_t part, int32_t index);

/*
 * An input or output has a fixed dtype, or an attr that gives its dtype or its list of dtypes. It
 * may also have an attr that gives its length. Attrs come as indices, and -1 is none.
 */
ro_dtype ro_op_arg_dtype(const ro_op *op, int32_t part, int32_t index);
int32_t ro_op_arg_type_attr(const ro_op *op, int32_t part, int32_t index);
int32_t ro_op_arg_count_attr(const ro_op *op, int32_t part, int32_t index);

enum {
    RO_ATTR_INT = 0,
    RO_ATTR_FLOAT = 1,
    RO_ATTR_BOOL = 2,
    RO_ATTR_TYPE = 3,
    RO_ATTR_STRING = 4,
    RO_ATTR_SHAPE = 5,
    RO_ATTR_TENSOR = 6,
    RO_ATTR_FUNCTION = 7
};

/* The kind of an attr, or of the items of a list attr. */
int32_t ro_op_attr_kind(const ro_op *op, int32_t index);
int32_t ro_op_attr_is_list(const ro_op *op, int32_t index);

/* The dtypes that a type attr allows, as bits (1 << dtype), or 0 if it allows any. */
uint32_t ro_op_attr_dtypes(const ro_op *op, int32_t index);

/* The least value of an int attr or length of a list attr, or INT64_MIN if there is none. */
int64_t ro_op_attr_minimum(const ro_op *op, int32_t index);

/* One of the values that a string attr allows, or NULL past the last. */
const char *ro_op_attr_choice(const ro_op *op, int32_t index, int32_t choice);

/*
 * Loads a plugin (see rawops_plugin.h) and registers all of its ops, or none. It returns their
 * number and stores the first `capacity` in `ops`. Loading it again only gives the same answer.
 */
int32_t ro_load_op_library(const char *path, const ro_op **ops, int32_t capacity);

/*
 * Registers a signature, in the notation of rawops_plugin.h, as an op with no kernel. A graph can
 * hold it and be exported, or have its outputs fed. Running it gives RO_NOT_FOUND.
 */
ro_status ro_op_declare(const char *name, const char *inputs, const char *outputs,
                        const char *attrs);

/* The path of the plugin that an op came from, or "" for a built-in op. */
const char *ro_op_library(const ro_op *op);

/* ---- Calls ---------------------------------------------------------------------------------- */

/*
 * A call is an op with values for its attrs. Prepare it once and run it many times. Attrs start
 * at their defaults. Those that the inputs decide, such as T and N, need not be set.
 */
ro_call *ro_call_new(const char *op_name);
const ro_op *ro_call_op(const ro_call *call);

/* Makes a list attr empty. On a list attr, each setter below appends one item. */
ro_status ro_call_set_list(ro_call *call, const char *attr);

/* Sets an int, bool or type attr. */
ro_status ro_call_set_int(ro_call *call, const char *attr, int64_t value);
ro_status ro_call_set_float(ro_call *call, const char *attr, double value);
ro_status ro_call_set_string(ro_call *call, const char *attr, const char *text, int64_t bytes);
ro_status ro_call_set_shape(ro_call *call, const char *attr, const int64_t *dims, int32_t rank);
ro_status ro_call_set_tensor(ro_call *call, const char *attr, ro_tensor *value);
ro_status ro_call_set_function(ro_call *call, const char *attr, ro_graph *function);

/* The items in a list attr, or 1 for any other. It fails with RO_NOT_FOUND if there is no value. */
int32_t ro_call_attr_length(const ro_call *call, const char *attr);

/* `item` is a place in a list attr, and 0 for any other. `dims` has room for RO_MAX_RANK. */
ro_status ro_call_get_int(const ro_call *call, const char *attr, int32_t item, int64_t *value);
ro_status ro_call_get_float(const ro_call *call, const char *attr, int32_t item, double *value);
const char *ro_call_get_string(const ro_call *call, const char *attr, int32_t item, int64_t *bytes);
ro_status ro_call_get_shape(const ro_call *call, const char *attr, int32_t item, int64_t *dims,
                            int32_t *rank);
ro_tensor *ro_call_get_tensor(const ro_call *call, const char *attr, int32_t item);
ro_graph *ro_call_get_function(const ro_call *call, const char *attr, int32_t item);

/* ---- Running ops ---------------------------------------------------------------------------- */

/* How many outputs the call gives for these inputs. Lists count item by item, on both sides. */
int32_t ro_call_num_outputs(const ro_call *call, ro_tensor *const *inputs, int32_t num_inputs);

/* Runs a call now. `outputs` has room for exactly the outputs that it gives. */
ro_status ro_execute(ro_context *context, const ro_call *call, ro_tensor *const *inputs,
                     int32_t num_inputs, ro_tensor **outputs, int32_t num_outputs);

/* Runs a call that has one output, and returns it. */
ro_tensor *ro_apply(ro_context *context, const ro_call *call, ro_tensor *const *inputs,
                    int32_t num_inputs);

/*
 * The same for an operator: a call with one input (`y` is NULL) or two. Here a variable's handle
 * stands for the variable's current value.
 */
ro_tensor *ro_operate(ro_context *context, const ro_call *call, ro_tensor *x, ro_tensor *y);

/* A shortcut to StridedSlice for `tensor[row]`. A negative `row` counts from the end. */
ro_tensor *ro_tensor_read_row(ro_context *context, const ro_tensor *tensor, int64_t row);

/* ---- Variables ------------------------------------------------------------------------------ */

/*
 * A variable's handle is a scalar tensor of dtype resource. These functions are shortcuts to the
 * kernels of VarHandleOp, ReadVariableOp, AssignVariableOp and their kin. Each update is atomic.
 */

/* An uninitialized variable. With a NULL or empty name, it dies with its last handle. */
ro_tensor *ro_variable_new(ro_context *context, ro_dtype dtype, const char *shared_name);

/* The same for all handles of one resource, while that lives. 0 for any other tensor. */
int64_t ro_resource_id(const ro_tensor *handle);

ro_dtype ro_variable_dtype(const ro_tensor *handle);

/* What ro_tensor_form gives for the current value. It fails if there is none. */
int64_t ro_variable_form(const ro_tensor *handle);

/* A snapshot of the value. It costs no copy. */
ro_tensor *ro_variable_read(ro_tensor *handle);

/* With `validate_shape`, a variable that has a value refuses one of another shape. */
ro_status ro_variable_assign(ro_context *context, const ro_tensor *handle, ro_tensor *value,
                             int32_t validate_shape);

/* `value` has the variable's shape. */
ro_status ro_variable_assign_add(ro_context *context, const ro_tensor *handle,
                                 const ro_tensor *value);
ro_status ro_variable_assign_sub(ro_context *context, const ro_tensor *handle,
                                 const ro_tensor *value);

/* How an update combines the old elements with the given ones. Integer division truncates. */
typedef int32_t ro_update;
enum {
    RO_UPDATE_ASSIGN = 0,
    RO_UPDATE_ADD = 1,
    RO_UPDATE_SUB = 2,
    RO_UPDATE_MUL = 3,
    RO_UPDATE_DIV = 4,
    RO_UPDATE_MIN = 5,
    RO_UPDATE_MAX = 6
};

/* Updates every element. `value` is broadcast to the variable's shape. */
ro_status ro_variable_update(ro_context *context, const ro_tensor *handle, ro_update update,
                             const ro_tensor *value);

/* A snapshot of one index of the first dimension. A negative `row` counts from the end. */
ro_tensor *ro_variable_read_row(ro_context *context, const ro_tensor *handle, int64_t row);

/* Updates that row. `value` is broadcast to its shape. */
ro_status ro_variable_update_row(ro_context *context, const ro_tensor *handle, int64_t row,
                                 ro_update update, const ro_tensor *value);

/* ---- Transactions --------------------------------------------------------------------------- */

/* With this flag, a variable that was not listed joins the transaction when it is updated. */
enum { RO_TRANSACTION_GROWS = 1 };

/*
 * Until it ends, this thread's updates are one: it sees them, and other threads see all or none.
 * It may update only what is listed here, or in a transaction around it, or is made inside it.
 * Other threads' updates of those wait, and their reads give the values from before.
 *
 * It waits for other transactions for `timeout` seconds, or without limit if that is negative. A
 * wait that could never end fails with RO_ABORTED. Only this thread can end a transaction, and
 * releasing the handle here, or the end of the thread, aborts it.
 */
ro_transaction *ro_transaction_begin(ro_tensor *const *handles, int32_t count, double timeout,
                                     int32_t flags);

/* One inside another hands its changes to that one. If this fails, it has aborted. */
ro_status ro_transaction_commit(ro_transaction *transaction);

/* Undoes it, and any inside it. It does nothing to one that has ended. */
ro_status ro_transaction_abort(ro_transaction *transaction);

/*
 * How many this thread has open, and a way to abort all but the outermost `depth` of them. These
 * are for a host whose exceptions can come at any moment, even before it has stored a handle.
 */
int32_t ro_transaction_depth(void);
ro_status ro_transaction_unwind(int32_t depth);

/* Reads the variables at one moment. It costs no copy. */
ro_status ro_snapshot(ro_tensor *const *handles, int32_t count, ro_tensor **values);

/* ---- Stores --------------------------------------------------------------------------------- */

/*
 * A store is a folder, on this machine's own disk, whose variables all processes that open it
 * share. Their handles work wherever a variable's does, with the same promises. A process that is
 * killed leaves each update and each transaction whole or absent.
 */
enum { RO_STORE_READ_ONLY = 1 };

/*
 * Makes the store if it is absent, unless it is for reading only. Any wait for another process, by
 * the store or one of its variables, fails after `timeout` seconds. A negative one is no limit.
 */
ro_store *ro_store_open(const char *path, int32_t flags, double timeout);

/*
 * The handle of the variable of this name. If there is none, it is made with the value `initial`,
 * whose dtype and shape it must otherwise have. With NULL, an absent one is RO_NOT_FOUND.
 */
ro_tensor *ro_store_variable(ro_store *store, const char *name, ro_tensor *initial);

/*
 * Moves variables into the store, all or none. They keep their handles, and take the values that
 * the store already has. Such a value must have the variable's shape, unless `takes_any_shape` has
 * a 1 in its place. That array may be NULL. Keyed variables can attach too.
 */
ro_status ro_store_attach(ro_store *store, const char *const *names, ro_tensor *const *handles,
                          const uint8_t *takes_any_shape, int32_t count);

/* The names of its variables, in order, as a vector of strings. */
ro_tensor *ro_store_names(ro_store *store);

/*
 * What a keyed variable, such as one from a store, was made with. `numbers` gets five attrs of its
 * KeyedHandleOp: key_dtype, max_rows, min_count, distribution (by its place in the op's list) and
 * seed. `start` gets the op's two inputs, the first as a whole row.
 */
ro_status ro_keyed_variable_options(ro_tensor *handle, int64_t *numbers, ro_tensor **start);

/* The variable's handles then fail, in every process. Values that were read stay good. */
ro_status ro_store_remove(ro_store *store, const char *name);

/* Once this returns, a power cut loses nothing that any process had committed before it began. */
ro_status ro_store_sync(ro_store *store);

/* Checks the checksum of all that was synced, and the structure of all that was not. */
ro_status ro_store_verify(ro_store *store);

/*
 * Syncs, unless it is for reading only, and closes it even if that fails. Its variables then fail
 * until they are attached again. Merely releasing a store does not sync, and leaves them working.
 */
ro_status ro_store_close(ro_store *store);

/* ---- Checkpoints ---------------------------------------------------------------------------- */

/*
 * A safetensors file; or TensorFlow's PREFIX.index and PREFIX.data-*, whose path is the prefix; or
 * the one-file format that came before those, which ro_save does not write. Nor does it write a
 * store, whose folder opens as a checkpoint of that moment, once it has been verified.
 */
enum { RO_SAFETENSORS = 0, RO_TENSOR_BUNDLE = 1, RO_V1_CHECKPOINT = 2, RO_STORE = 3 };

/* Add these to a format to trade safety for speed. A tensor bundle needs its checksums. */
enum { RO_SAVE_WITHOUT_SYNC = 256, RO_SAVE_WITHOUT_CHECKSUMS = 512 };

/* The masked CRC-32C that TensorFlow's checkpoints and TFRecord files store, or -1. */
int64_t ro_checksum(const void *data, int64_t bytes);

/*
 * Saves tensors under names. A variable's handle stands for its value, and a table's for NAME-keys
 * and NAME-values, all as of one moment. A crash or a failure at any point leaves at `path` either
 * the checkpoint that was there or the new one, whole.
 */
ro_status ro_save(ro_context *context, const char *path, int32_t format, const char *const *names,
                  ro_tensor *const *values, int32_t count);

/* Replaces a file in the same safe way. It is for what goes with a checkpoint, such as a list. */
ro_status ro_replace_file(const char *path, const void *data, int64_t bytes);

/* Makes a folder and those that lead to it. If it syncs, the new ones survive a power cut. */
ro_status ro_make_folders(const char *path, int32_t syncs);

/*
 * Opens a safetensors file or the JSON index of several; a bundle, by its prefix or any file; or a
 * V1 checkpoint, where ????? can stand for the number of each shard. Later saves do not affect it.
 */
ro_checkpoint *ro_checkpoint_open(const char *path);

int32_t ro_checkpoint_format(const ro_checkpoint *checkpoint);
int32_t ro_checkpoint_count(const ro_checkpoint *checkpoint);
const char *ro_checkpoint_name(const ro_checkpoint *checkpoint, int32_t index);

/* The dtype comes as a name, since it may be one that we lack. `dims` has room for RO_MAX_RANK. */
const char *ro_checkpoint_dtype(const ro_checkpoint *checkpoint, const char *name);
ro_status ro_checkpoint_shape(const ro_checkpoint *checkpoint, const char *name, int64_t *dims,
                              int32_t *rank);

/* Reads one tensor, and verifies its checksum. */
ro_tensor *ro_checkpoint_read(ro_context *context, const ro_checkpoint *checkpoint,
                              const char *name);

/* Assigns the named tensors to all of the variables and tables, as one transaction. */
ro_status ro_checkpoint_restore(ro_context *context, const ro_checkpoint *checkpoint,
                                const char *const *names, ro_tensor *const *variables,
                                int32_t count, int32_t validate_shape);

/*
 * TensorFlow's Checkpoint adds the string _CHECKPOINTABLE_OBJECT_GRAPH to a bundle. It describes
 * numbered objects, with 0 as the root. Here it is a list of links, each a name and three int32s:
 *
 *     name       owner, child, -1          an attribute, item or entry of an object
 *     slot name  optimizer, slot, variable a slot variable
 *     key        owner, -1, -1             a value of an object, which is stored under that key
 *
 * To encode, the owners come in rising order. Decoding gives `names` and [count, 3] `links`.
 */
ro_tensor *ro_object_graph_encode(const char *const *names, const int32_t *links, int32_t count);
ro_status ro_object_graph_decode(const ro_tensor *graph, ro_tensor **names, ro_tensor **links);

/* ---- Graphs --------------------------------------------------------------------------------- */

/*
 * A node's output is a graph tensor: an ro_tensor with a dtype and a static shape, but no value.
 */
ro_graph *ro_graph_new(void);

/*
 * Adds a node that runs a copy of `call`, and infers its shapes. An input that has a value becomes
 * a constant. A NULL `name` is the op's, and a name that is taken gets a suffix.
 */
ro_node *ro_graph_add(ro_graph *graph, const ro_call *call, const char *name,
                      ro_tensor *const *inputs, int32_t num_inputs);

/* Whenever `node` runs, so does `earlier`. Say so before any session runs `node`. */
ro_status ro_node_add_control_input(ro_node *node, ro_node *earlier);

/* Where the host made the node, such as "train.py:12". Error messages quote it. */
ro_status ro_node_set_origin(ro_node *node, const char *origin);

/* Nodes are numbered in the order they were added. */
int32_t ro_graph_num_nodes(const ro_graph *graph);
ro_node *ro_graph_node(const ro_graph *graph, int32_t id);
ro_node *ro_graph_find(const ro_graph *graph, const char *name);

ro_graph *ro_node_graph(const ro_node *node); /* Borrowed. */
int32_t ro_node_id(const ro_node *node);
const char *ro_node_name(const ro_node *node);
const char *ro_node_origin(const ro_node *node);

/* A copy of the node's call, with a value for every attr. */
ro_call *ro_node_call(const ro_node *node);

int32_t ro_node_num_inputs(const ro_node *node);
int32_t ro_node_num_outputs(const ro_node *node);
int32_t ro_node_num_control_inputs(const ro_node *node);
ro_tensor *ro_node_input(const ro_node *node, int32_t index);
ro_tensor *ro_node_output(const ro_node *node, int32_t index);
ro_node *ro_node_control_input(const ro_node *node, int32_t index);

/* 1 if the node changes a resource or asserts something, so that `function` always runs it. */
int32_t ro_node_has_effects(const ro_node *node);

/* The node that gives a graph tensor, and which of its outputs that is. */
ro_node *ro_tensor_node(const ro_tensor *tensor);
int32_t ro_tensor_output_index(const ro_tensor *tensor);

/* The id of the first node after node `after` that takes the tensor, or -1. */
int32_t ro_tensor_next_consumer(const ro_tensor *tensor, int32_t after);

/* The shape of a tensor of either kind, as far as it is known. `dims` has room for RO_MAX_RANK. */
ro_status ro_tensor_static_shape(const ro_tensor *tensor, int64_t *dims, int32_t *rank);

/* Adds to what is known of a graph tensor's shape. It is a hint: nothing checks it in a run. */
ro_status ro_tensor_refine_shape(ro_tensor *tensor, const int64_t *dims, int32_t rank);

/* A new tensor: the value of a graph tensor that is constant, or follows from static shapes. */
ro_tensor *ro_tensor_static_value(const ro_tensor *tensor);

/* What the variable or list behind a tensor holds. RO_NO_DTYPE says that this is unknown. */
ro_dtype ro_tensor_element_dtype(const ro_tensor *tensor);
ro_status ro_tensor_element_shape(const ro_tensor *tensor, int64_t *dims, int32_t *rank);
ro_status ro_tensor_set_element(ro_tensor *tensor, ro_dtype dtype, const int64_t *dims,
                                int32_t rank);

/* ---- Functions, branches and loops ---------------------------------------------------------- */

/*
 * A function is a graph with parameters and results. Until it is finished, its nodes may take the
 * tensors of `outer`, which may be NULL, and of the graphs around that. Each such tensor is
 * captured: it becomes one more parameter. So does a variable's handle or a float tensor with a
 * value. With `keeps_effects`, every update in the function runs, needed by a result or not.
 */
ro_graph *ro_function_new(ro_graph *outer, const char *name, int32_t keeps_effects);

/* Adds the next parameter. It goes before those that are captures. */
ro_tensor *ro_function_add_parameter(ro_graph *function, const char *name, ro_dtype dtype,
                                     const int64_t *dims, int32_t rank);

/* What stands for a tensor inside a graph or function: itself, a constant or a parameter. */
ro_tensor *ro_graph_capture(ro_graph *graph, ro_tensor *tensor);

ro_status ro_function_set_results(ro_graph *function, ro_tensor *const *results, int32_t count);

/* Makes a node run in every call, as `keeps_effects` does for updates. */
ro_status ro_function_add_target(ro_graph *function, ro_node *node);

/* What a parameter captured, or NULL. Borrowed until the function is finished. */
ro_tensor *ro_function_captured(const ro_graph *function, int32_t parameter);

/* Ends all change. The function can then be an attr, such as `f` of StatefulPartitionedCall. */
ro_status ro_function_finish(ro_graph *function);

const char *ro_function_name(const ro_graph *function);
int32_t ro_function_num_parameters(const ro_graph *function);
int32_t ro_function_num_results(const ro_graph *function);
int32_t ro_function_num_targets(const ro_graph *function);
ro_tensor *ro_function_parameter(const ro_graph *function, int32_t index);
ro_tensor *ro_function_result(const ro_graph *function, int32_t index);
ro_node *ro_function_target(const ro_graph *function, int32_t index);

/*
 * These add an If or a While node. They take two unfinished functions that have their results,
 * pass in whatever those captured, and finish them. A branch has no parameters of its own. Both
 * functions of a loop have one for each initial value, and the first outputs are the final values.
 */
ro_node *ro_graph_add_if(ro_graph *graph, const char *name, ro_tensor *predicate,
                         ro_graph *then_branch, ro_graph *else_branch);
ro_node *ro_graph_add_while(ro_graph *graph, const char *name, ro_graph *condition, ro_graph *body,
                            ro_tensor *const *initial, int32_t count);

/* The same for a Case node, which runs the branch of an int32 index, or else the last one. */
ro_node *ro_graph_add_case(ro_graph *graph, const char *name, ro_tensor *index,
                           ro_graph *const *branches, int32_t count);

/* ---- Sessions ------------------------------------------------------------------------------- */

/* A session runs one graph, which may go on growing, in a context of its own. */
ro_session *ro_session_new(ro_graph *graph);
ro_context *ro_session_context(const ro_session *session); /* Borrowed. */
ro_graph *ro_session_graph(const ro_session *session);     /* Borrowed. */

/* Cancels the runs in progress and frees the values of the session's variables. */
ro_status ro_session_close(ro_session *session);

/*
 * Runs what the fetches and targets depend on, in the order it was built, and nothing else.
 * `values` has one tensor for each feed, and `outputs` has room for one for each fetch.
 */
ro_status ro_session_run(ro_session *session, ro_tensor *const *feeds, ro_tensor *const *values,
                         int32_t num_feeds, ro_tensor *const *fetches, ro_tensor **outputs,
                         int32_t num_fetches, ro_node *const *targets, int32_t num_targets);

/* The same in two steps, which spares the search for a cached plan. A plan retains its session. */
ro_plan *ro_session_plan(ro_session *session, ro_tensor *const *feeds, int32_t num_feeds,
                         ro_tensor *const *fetches, int32_t num_fetches, ro_node *const *targets,
                         int32_t num_targets);
ro_status ro_plan_run(const ro_plan *plan, ro_tensor *const *values, ro_tensor **outputs);

/*
 * The same for a host that finds calls costly, and so keeps some tensors from run to run and works
 * on their ro_tensor_mutable_data. `buffers` has one, or NULL, for each feed and then each fetch.
 * A value that is NULL is copied from its buffer, as all are if `values` is NULL. A result that has
 * the dtype and shape of its buffer is copied there, and its output is NULL.
 */
ro_status ro_plan_run_buffered(const ro_plan *plan, ro_tensor *const *buffers,
                               ro_tensor *const *values, ro_tensor **outputs);

/*
 * Adds to an unfinished function a copy of what a session on `graph` would run. `values` are
 * tensors of either kind, and `outputs` gets graph tensors. The function captures the resources
 * that `context` has for the graph. After a failure it may have some of the nodes.
 */
ro_status ro_function_inline(ro_graph *function, ro_graph *graph, ro_context *context,
                             ro_tensor *const *feeds, ro_tensor *const *values, int32_t num_feeds,
                             ro_tensor *const *fetches, ro_tensor **outputs, int32_t num_fetches,
                             ro_node *const *targets, int32_t num_targets);

/*
 * A long run, backward pass or wait calls the hook about every 50 ms, on its own thread. Anything
 * but 0 cancels it.
 */
typedef int32_t (*ro_interrupt_fn)(void);
void ro_set_interrupt_hook(ro_interrupt_fn hook);

/*
 * The host does the work of PyFunc, whose attr `token` names one of its functions, and of Qr, Svd,
 * SelfAdjointEigV2 and MatrixSolveLs, which the library leaves to LAPACK. The kernel tells them
 * apart by `call`, and hands over a tensor for each output. The process has one, and importing the
 * Python package sets it.
 */
typedef ro_status (*ro_kernel_fn)(ro_context *context, const ro_call *call,
                                  ro_tensor *const *inputs, int32_t num_inputs, ro_tensor **outputs,
                                  int32_t num_outputs);
void ro_set_host_kernel(ro_kernel_fn kernel);

/*
 * A scalar of dtype variant that carries an object of yours through a graph, and that object again.
 * `release`, if not NULL, is called once: when no tensor holds the object, or if the first fails.
 */
ro_tensor *ro_tensor_from_host(void *user, void (*release)(void *user));
void *ro_tensor_host(const ro_tensor *tensor);

/*
 * From `timeout` seconds on, this thread's waits and long runs fail with RO_DEADLINE_EXCEEDED. A
 * negative one lifts the limit.
 */
void ro_set_deadline(double timeout);

/* ---- Gradients ------------------------------------------------------------------------------ */

/*
 * The gradient of the sum of the targets, each weighted by its seed. `seeds`, or any one of them,
 * may be NULL for ones. For each source, `gradients` gets a tensor, or NULL if no target depends on
 * it. A variable's handle as a source stands for every read of the variable.
 *
 * With `indices`, a gradient may be sparse. Then its place there is not NULL, and row i of the
 * gradient adds to row indices[i] of zeros. An op that has no rule gives RO_UNIMPLEMENTED.
 *
 * This one adds nodes to `graph`, with names that start with `prefix` ("gradients" if NULL), and
 * takes `stops` as constants. Unlike other graph tensors, its results are yours to release.
 */
ro_status ro_graph_gradients(ro_graph *graph, const char *prefix, ro_tensor *const *targets,
                             ro_tensor *const *seeds, int32_t num_targets,
                             ro_tensor *const *sources, int32_t num_sources,
                             ro_tensor *const *stops, int32_t num_stops, ro_tensor **gradients,
                             ro_tensor **indices);

/*
 * Between its begin and its end, a tape records the ops of one thread that depend on what it
 * watches. With a graph, it records the nodes added to that instead; `graph` may be NULL.
 */
ro_tape *ro_tape_new(ro_graph *graph);
ro_status ro_tape_begin(ro_tape *tape);
ro_status ro_tape_end(ro_tape *tape);
ro_status ro_tape_watch(ro_tape *tape, ro_tensor *tensor);

/* 1 if an eager tape would record an op on this tensor or handle, else 0; -1 for a failure. */
int32_t ro_tape_watches(const ro_tape *tape, ro_tensor *tensor);

/* Forgets what was watched and recorded, which frees the values. */
ro_status ro_tape_reset(ro_tape *tape);

/* As ro_graph_gradients. `where` is the context that runs the ops, or the graph that gets them. */
ro_status ro_tape_gradient(ro_tape *tape, void *where, ro_tensor *const *targets,
                           ro_tensor *const *seeds, int32_t num_targets, ro_tensor *const *sources,
                           int32_t num_sources, ro_tensor **gradients, ro_tensor **indices);

/*
 * A gradient rule of the host's. It runs ops in `context`, or if that is NULL adds them to `graph`.
 * A NULL in `output_gradients` is zero. It hands over a tensor, or leaves NULL, for each input. As
 * many places follow those, for the indices of the gradients that are sparse.
 */
typedef ro_status (*ro_gradient_fn)(void *user, const ro_call *call, ro_context *context,
                                    ro_graph *graph, ro_tensor *const *inputs, int32_t num_inputs,
                                    ro_tensor *const *outputs, ro_tensor *const *output_gradients,
                                    int32_t num_outputs, ro_tensor **input_gradients);

/* Gives a rule to an op that has none. */
ro_status ro_register_gradient(const char *op_name, ro_gradient_fn rule, void *user);

/*
 * Tells this thread's tapes that the outputs came from the inputs, by a step whose gradient is
 * `rule`, which gets no call. Once no tape needs it, even after a failure, `release` gets `user`.
 */
ro_status ro_record_step(ro_tensor *const *inputs, int32_t num_inputs, ro_tensor *const *outputs,
                         int32_t num_outputs, ro_gradient_fn rule, void *user,
                         void (*release)(void *user));

/* ---- Profiles ------------------------------------------------------------------------------- */

/*
 * Times every op that the process runs, until ro_profile_end. Only one profile is open at once.
 * The shortcuts for variables and rows run no op, so they do not show.
 */
ro_profile *ro_profile_begin(void);
ro_status ro_profile_end(ro_profile *profile);

/*
 * An ended profile as JSON, in a string tensor. "traceEvents" has the first 200,000 runs of ops in
 * the Trace Event Format, and "ops" has the count, time and allocated bytes of all, by op.
 */
ro_tensor *ro_profile_json(const ro_profile *profile);

/* ---- TensorFlow's protocol buffers ---------------------------------------------------------- */

/*
 * A graph as a GraphDef. Like every message here, it comes as a scalar of dtype string. Ops that
 * TensorFlow lacks become ops that it has, and each function's name gets a suffix that depends on
 * its contents. A function can be the graph: its results are then the nodes output_0, output_1 and
 * so on, which run all of its updates, as does the node `updates`.
 */
ro_tensor *ro_graph_export(const ro_graph *graph);

/* A FunctionDef, a NodeDef, an AttrValue and an OpDef. In these, functions keep their names. */
ro_tensor *ro_function_export(const ro_graph *function);
ro_tensor *ro_node_export(const ro_node *node);
ro_tensor *ro_call_export_attr(const ro_call *call, const char *attr);
ro_tensor *ro_op_export(const ro_op *op);

/* These read a FunctionDef and an AttrValue. A function that they name is one of `functions`. */
ro_graph *ro_function_import(const void *data, int64_t bytes, ro_graph *const *functions,
                             int32_t num_functions);
ro_status ro_call_import_attr(ro_call *call, const char *attr, const void *data, int64_t bytes,
                              ro_graph *const *functions, int32_t num_functions);

/*
 * One field of any message, such as a ConfigProto: an integer, which is 0 if absent, or occurrence
 * `index` of a string or a nested message.
 */
ro_status ro_message_get_int(const void *data, int64_t bytes, int32_t number, int64_t *value);
ro_tensor *ro_message_get_bytes(const void *data, int64_t bytes, int32_t number, int32_t index);

/* Reads a copy of a GraphDef, whatever ops it has. Its nodes are numbered as they are listed. */
ro_graph_def *ro_graph_def_parse(const void *data, int64_t bytes);
int32_t ro_graph_def_num_nodes(const ro_graph_def *def);

/* The number of the node of a name, or -1. */
int32_t ro_graph_def_find(const ro_graph_def *def, const char *name);

/* A vector of strings: the node's name, its op, and then its inputs, such as "x:1" or "^init". */
ro_tensor *ro_graph_def_node(const ro_graph_def *def, int32_t index);

/* The value of a Const node. */
ro_tensor *ro_graph_def_constant(const ro_graph_def *def, int32_t index);

/*
 * Adds all the nodes of a GraphDef to a graph or an unfinished function, or none. `nodes`, unless
 * it is NULL, has room for each, and gets the node that was made for it.
 *
 * Names start with `prefix` and a slash, if there is a prefix. One that is taken gets a suffix with
 * `unique_names`, and is an error without. An input that is spelled as one of `mapped_names` is
 * replaced: "x" or "x:1" by a tensor, and "^x" by a node. With NULL as its replacement, a name only
 * has to exist. Whenever a new node runs, so do `controls`.
 */
ro_status ro_graph_import(ro_graph *graph, const ro_graph_def *def, const char *prefix,
                          int32_t unique_names, const char *const *mapped_names,
                          void *const *replacements, int32_t num_mapped, ro_node *const *controls,
                          int32_t num_controls, ro_node **nodes);

/* ---- Models --------------------------------------------------------------------------------- */

/*
 * Loads a SavedModel, with its variables and tables. `path` is its folder, its saved_model.pb, or
 * the parent of numbered versions, of which the highest is taken. `tags`, such as "serve,gpu",
 * picks a MetaGraph; NULL is the only one, or else "serve".
 *
 * Loading writes no file, and reads none outside the model's folder. An op that the library lacks
 * fails only the calls that need it.
 */
ro_model *ro_model_load(const char *path, const char *tags);

/* The signatures, in the order of their names. */
int32_t ro_model_num_signatures(const ro_model *model);
const char *ro_model_signature_name(const ro_model *model, int32_t index);

/*
 * A signature's RO_INPUTS or RO_OUTPUTS, in the order of their keys. Wherever a signature is named,
 * NULL is the only one, or else "serving_default". A sparse tensor "x" is listed as "x.indices",
 * "x.values" and "x.dense_shape". `dims` has room for RO_MAX_RANK.
 */
int32_t ro_signature_count(const ro_model *model, const char *signature, int32_t part);
const char *ro_signature_key(const ro_model *model, const char *signature, int32_t part,
                             int32_t index);
ro_dtype ro_signature_dtype(const ro_model *model, const char *signature, int32_t part,
                            int32_t index);
ro_status ro_signature_shape(const ro_model *model, const char *signature, int32_t part,
                             int32_t index, int64_t *dims, int32_t *rank);

/* The name that it has in the MetaGraph, such as "serving_default_x:0". */
const char *ro_signature_tensor_name(const ro_model *model, const char *signature, int32_t part,
                                     int32_t index);

/* A vector of strings: the ops that the signature has and the library lacks. */
ro_tensor *ro_signature_missing_ops(const ro_model *model, const char *signature);

/*
 * Calls a signature. Either array of keys may be NULL, for all of them in their listed order. An
 * input may be left out if it has a default, or if those outputs do not need it. A call that fails
 * while it runs keeps the updates that it has made. This thread's tapes record the call, so they
 * can give gradients for the inputs and the model's variables that they watch.
 */
ro_status ro_model_call(const ro_model *model, const char *signature, const char *const *input_keys,
                        ro_tensor *const *inputs, int32_t num_inputs,
                        const char *const *output_keys, ro_tensor **outputs, int32_t num_outputs);

int32_t ro_model_num_variables(const ro_model *model);
const char *ro_model_variable_name(const ro_model *model, int32_t index);

/* A vector of strings: those of the listed names whose variables are trainable, and not frozen. */
ro_tensor *ro_model_trainable_names(const ro_model *model);

/*
 * The handle of a variable, which may outlive the model. `name` is a listed one, the variable's key
 * in the checkpoint, or the attributes that lead to it in Python, such as "layers/0/kernel".
 */
ro_tensor *ro_model_variable(const ro_model *model, const char *name);

/*
 * Saves the model with the values that its variables and tables have at one moment, while other
 * threads may go on calling it. Assets are copied from the folder that it came from. A crash at any
 * point leaves at `path` either the model that was there or the new one, and other files stay.
 */
ro_status ro_model_save(const ro_model *model, const char *path);

/* The session that runs the model. Its context sets the number of threads. Borrowed. */
ro_session *ro_model_session(const ro_model *model);

/* ---- Models, for language bindings ---------------------------------------------------------- */

/* A string: the path of the file that ro_model_load would read. */
ro_tensor *ro_model_find(const char *path);

/*
 * The two halves of ro_model_load. The first only reads the file, for which `data` stands unless it
 * is NULL. That is enough to list signatures. The second, which must end before you share the
 * model, adds the nodes under `prefix` to the graph of `session` and fills its variables. With NULL
 * it makes a session. A failure may leave some of that done, and RO_ABORTED says that a save
 * replaced the model between the two.
 */
ro_model *ro_model_open(const char *path, const char *tags, const void *data, int64_t bytes);
ro_status ro_model_start(ro_model *model, ro_session *session, const char *prefix);

/* The absolute path. */
const char *ro_model_folder(const ro_model *model);

/* The tags of each MetaGraph in the file, or NULL past the last. Number 0 is the model's own. */
const char *ro_model_tags(const ro_model *model, int32_t index);

/*
 * A vector of strings: the paths in the folder that ro_model_start looks for, for a host that must
 * fetch them first. The data files of the variables are listed once their index is there. An
 * asset's path is as the model gives it, so check that it stays inside the folder.
 */
ro_tensor *ro_model_files(const ro_model *model);

/* The MetaGraphDef, which has the collections and the object graph. */
const void *ro_model_meta_graph(const ro_model *model, int64_t *bytes);

/* A function of the MetaGraph's library. It takes its arguments, and then its bound inputs. */
ro_graph *ro_model_function(ro_model *model, const char *name);

/*
 * What a node of the object graph is as a bound input: the handle of a variable or a table, the
 * absolute path of an asset, or a constant.
 */
ro_tensor *ro_model_object(ro_model *model, int32_t id);

/*
 * A draft is an empty folder for you to write a model's files in. Committing moves them to `path`
 * as safely as ro_model_save does, and releasing it without that removes them.
 */
ro_model_draft *ro_model_draft_new(const char *path);
const char *ro_model_draft_path(const ro_model_draft *draft);
ro_status ro_model_draft_commit(ro_model_draft *draft);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
