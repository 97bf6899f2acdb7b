/*
 * Drawing tensors and calls. Wholly random ones would nearly all stop at an op's first check, so
 * an input has a theme: a dtype and a shape that most of its tensors take, or derive theirs from.
 */
#ifndef RO_FUZZ_DRAW_H
#define RO_FUZZ_DRAW_H

#include "harness.h"

enum { MOST_INPUTS = 48, MOST_OUTPUTS = 48 };

typedef struct shape {
    int32_t rank;
    int64_t dims[RO_MAX_RANK + 1];
} shape;

/* A call and its inputs. All of them are kept. */
typedef struct step {
    ro_call *call;
    ro_tensor *inputs[MOST_INPUTS];
    const char *names[MOST_INPUTS];
    int32_t num_inputs;
} step;

/* Starts an input. It forgets the tensors and functions that were offered. */
void draw_theme(void);

/* Gives the theme enough elements for fusion. */
void enlarge_theme(void);

/* Lets later draws pick a tensor or a finished function, which must be kept. NULL is ignored. */
void offer(ro_tensor *tensor);
void offer_function(ro_graph *function);

/* A mark for `withdraw`, which takes back the tensors that were offered after it. */
int32_t num_offered(void);
void withdraw(int32_t mark);

/* Mostly a small number, and sometimes one at the edge of a type. */
int64_t draw_int(void);

/* One of the dtypes in `allowed`, as bits, or any if that is 0. */
ro_dtype draw_dtype(uint32_t allowed);

shape draw_shape(void);

/* Forgets some of a shape, or all of it. */
shape blur(shape known);

/* The static shape of a tensor, which is unknown for NULL. */
shape shape_of(const ro_tensor *tensor);

/* Whether a static shape allows a real one. */
bool is_compatible(shape hint, shape real);

/* Whether two tensors have one dtype and shape, and the same bits if they hold numbers or strings.
 */
bool is_same(const ro_tensor *a, const ro_tensor *b);

/* Where two NaNs meet, the compiler picks the one that goes on, and a fused loop may differ. */
bool agrees(const ro_tensor *a, const ro_tensor *b);

/* A new tensor, or NULL for lack of memory. A resource or variant may be of any kind. */
ro_tensor *draw_value(ro_dtype dtype);

ro_tensor *draw_elements(ro_dtype dtype, shape dims);
ro_tensor *draw_theme_variable(void);

/* A new value that a graph tensor could have, or NULL. */
ro_tensor *draw_like(const ro_tensor *symbol);

/* An offered tensor of any dtype, or if there is none a new one. */
ro_tensor *draw_offered(void);

/* An offered tensor or a new one. */
ro_tensor *draw_tensor(ro_dtype dtype);

/* The same, but it starts its search among the `ages` newest that are on offer. */
ro_tensor *draw_recent(ro_dtype dtype, int32_t ages);

/* A registered op that has all of these flags. */
const ro_op *draw_op(uint32_t flags);

/* A call of an op, with attrs, and inputs of the dtypes that its signature asks for. */
step draw_step(const ro_op *op);

/* Tells a graph tensor something of its shape or of what it holds, which may well be false. */
void draw_hint(ro_tensor *tensor);

/* Runs a step now. It gives the number of outputs, which are kept, or -1. */
int32_t execute(const step *drawn, ro_tensor **outputs);

/* A new placeholder that `value` fits, or NULL. */
ro_tensor *add_feed(ro_graph *graph, const ro_tensor *value);

#endif
