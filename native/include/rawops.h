/*
 * rawops: variables, ops, graphs and gradients in a small C library.
 *
 * Handles.  Every `ro_` struct is opaque and counted. Arguments are borrowed. A handle that a
 * function returns or stores through a pointer is yours: drop it with ro_release. A `const`
 * pointer that comes back is borrowed, and lives as long as the handle that it came from.
 *
 * Errors.  A function returns an ro_status, or else NULL or a negative count, when it fails. It
 * has then changed nothing, and ro_error_code and ro_error_message describe the failure until
 * the same thread's next one. NULL or a handle of the wrong kind is such a failure. Nothing
 * aborts, exits or prints.
 *
 * Threads.  Any thread may use or release any handle at any time, with two exceptions: finish
 * filling a new tensor, and setting the attrs of a call, before you share it. A child of fork
 * may go on using every handle.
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
typedef struct ro_context ro_context;
typedef struct ro_op ro_op;
typedef struct ro_tensor ro_tensor;

/* ---- The library ---------------------------------------------------------------------------- */

/* The version, as "major.minor.patch". */
const char *ro_version(void);

/* The instruction set in use: "baseline", "avx2" or "avx512". RAWOPS_ISA names a lower one. */
const char *ro_instruction_set(void);

/* Counts one more owner of any handle, and returns it. */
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
 * more, and not at all if this function fails.
 */
ro_tensor *ro_tensor_borrow(ro_dtype dtype, const int64_t *dims, int32_t rank, void *data,
                            int64_t bytes, ro_free_fn release, void *user);

/* A scalar. A value that an integer or bool dtype cannot hold exactly is refused. */
ro_tensor *ro_tensor_from_int(ro_dtype dtype, int64_t value);
ro_tensor *ro_tensor_from_float(ro_dtype dtype, double value);

/* A scalar of dtype string. */
ro_tensor *ro_tensor_from_string(const char *text, int64_t bytes);

/* RO_NO_DTYPE for a bad handle. */
ro_dtype ro_tensor_dtype(const ro_tensor *tensor);

int32_t ro_tensor_rank(const ro_tensor *tensor);
const int64_t *ro_tensor_dims(const ro_tensor *tensor);

/* The number of elements. */
int64_t ro_tensor_size(const ro_tensor *tensor);

/* The elements of a numeric or boolean tensor, in row-major order. */
const void *ro_tensor_data(const ro_tensor *tensor);

/* The same, for writing. It is refused unless you are the buffer's only owner. */
void *ro_tensor_mutable_data(ro_tensor *tensor);

/* Copies the elements out. `bytes` must be their exact size. */
ro_status ro_tensor_copy_to(const ro_tensor *tensor, void *destination, int64_t bytes);

/* Element `index` of a string tensor. It ends in a NUL that `*bytes`, if given, does not count. */
const char *ro_tensor_string(const ro_tensor *tensor, int64_t index, int64_t *bytes);

/* ---- Contexts ------------------------------------------------------------------------------- */

/* A context owns the resources that have a shared name, and caps the threads of the ops it runs. */
ro_context *ro_context_new(void);

/* 0 restores the default: RAWOPS_NUM_THREADS, or else the CPUs that the process may use. */
ro_status ro_context_set_threads(ro_context *context, int32_t threads);
int32_t ro_context_threads(const ro_context *context);

/* ---- The op registry ------------------------------------------------------------------------ */

/* Ops are not counted: they live as long as the library. */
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

/* The items in a list attr, or 1 for any other. It fails with RO_NOT_FOUND if there is no value. */
int32_t ro_call_attr_length(const ro_call *call, const char *attr);

/* `item` is a place in a list attr, and 0 for any other. `dims` has room for RO_MAX_RANK. */
ro_status ro_call_get_int(const ro_call *call, const char *attr, int32_t item, int64_t *value);
ro_status ro_call_get_float(const ro_call *call, const char *attr, int32_t item, double *value);
const char *ro_call_get_string(const ro_call *call, const char *attr, int32_t item, int64_t *bytes);
ro_status ro_call_get_shape(const ro_call *call, const char *attr, int32_t item, int64_t *dims,
                            int32_t *rank);
ro_tensor *ro_call_get_tensor(const ro_call *call, const char *attr, int32_t item);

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

ro_dtype ro_variable_dtype(const ro_tensor *handle);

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

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
