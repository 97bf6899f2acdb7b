/*
 * A program that makes good and bad calls to TensorFlow's C API, and prints what comes back.
 * TensorFlow and rawops must both print expected.txt. Messages differ, so only codes are shown.
 */
#ifndef PROBE_H
#define PROBE_H

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef WITH_TENSORFLOWS_HEADERS
#include "tensorflow/c/c_api.h"
#include "tensorflow/c/eager/c_api.h"

/* The next header is written for C++, which needs no typedefs. */
typedef struct TF_DimensionHandle TF_DimensionHandle;
typedef struct TF_OpDefinitionBuilder TF_OpDefinitionBuilder;
typedef struct TF_ShapeHandle TF_ShapeHandle;
typedef struct TF_ShapeInferenceContext TF_ShapeInferenceContext;
#include "tensorflow/c/ops.h"
#else
#include "types.h"
#endif

/* After TensorFlow's headers, these declarations must agree with theirs. */
#include "functions.h"

enum { FLOAT = 1, DOUBLE = 2, INT32 = 3, STRING = 7, COMPLEX64 = 8, INT64 = 9, BOOL = 10 };

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define DIMS(...) (const int64_t[]){__VA_ARGS__}, COUNT(((const int64_t[]){__VA_ARGS__}))
#define OUTPUTS(...) (TF_Output[]){__VA_ARGS__}, COUNT(((TF_Output[]){__VA_ARGS__}))

extern TF_Status *status;

/* Prints the status's code, and clears it, which not every function of TensorFlow's does. */
void show_code(const char *label);

/* Prints a tensor and deletes it, or prints the code if there is none. */
void show(const char *label, TF_Tensor *tensor);

/* Prints a message's bytes and deletes the buffer. */
void show_buffer(const char *label, TF_Buffer *buffer);

/* A float tensor that holds first, first + 1 and so on. */
TF_Tensor *counting(float first, const int64_t *dims, int rank);
TF_Tensor *integer(int32_t value);

/* ---- Graphs --------------------------------------------------------------------------------- */

TF_Output finish(TF_OperationDescription *description);
TF_Output apply(TF_Graph *graph, const char *type, const char *name, const TF_Output *inputs,
                int count);

/* It deletes the tensor. */
TF_Output constant(TF_Graph *graph, const char *name, TF_Tensor *value);
TF_Output placeholder(TF_Graph *graph, const char *name, const int64_t *dims, int rank);
TF_Output variable(TF_Graph *graph, const char *name, const int64_t *dims, int rank);
TF_Output read_variable(TF_Graph *graph, const char *name, TF_Output handle);

TF_Session *open_session(TF_Graph *graph);
void close_session(TF_Session *session);

/* With a value, which it deletes, it feeds `feed`. */
TF_Tensor *fetch_fed(TF_Session *session, TF_Output output, TF_Output feed, TF_Tensor *value);
TF_Tensor *fetch(TF_Session *session, TF_Output output);
void run_target(TF_Session *session, TF_Output target);

/* A function of one float that gives its square and its negation. */
TF_Function *make_function(const char *name);

void probe_tensors(void);
void probe_eager(void);
void probe_graphs(void);
void probe_attrs(void);
void probe_sessions(void);
void probe_gradients(void);
void probe_functions(void);
void probe_loops(void);
void probe_finished_loops(void);
void probe_import(void);
void probe_missing_ops(void);
void probe_settings(void);

#endif
