/* An op that is being put together, to be run at once or added to a graph. */
#ifndef RO_TF_DRAFT_H
#define RO_TF_DRAFT_H

#include "catalog.h"

typedef struct tf_draft {
    ro_call *call;
    const ro_op *op;
    ro_graph *function; /* What the call calls, if the caller named a function instead of an op. */
    tf_catalog *catalog;
    tf_list inputs;
    int32_t arguments; /* How many of the op's inputs have been given. */
    char *device;
    TF_Status failure;
} tf_draft;

/* The draft starts as zeros, and is cleared even if this fails. */
ro_status tf_draft_open(tf_draft *draft, tf_catalog *catalog, const char *type);
void tf_draft_clear(tf_draft *draft);

/* The name of the op or function. */
const char *tf_draft_type(const tf_draft *draft);

/* Notes that the next of the op's inputs is a list of this length. */
ro_status tf_draft_count_list(tf_draft *draft, int length);

/* The place of an input, output or attr among the op's, or -1. */
int32_t tf_part_index(const ro_op *op, int32_t part, const char *name);

bool tf_is_list_argument(const ro_op *op, int32_t part, int32_t index);
TF_AttrType tf_attr_type(const ro_op *op, int32_t index);

/* Fields of an AttrValue. Its list has the same number for shapes. */
enum { TF_LIST_FIELD = 1, TF_SHAPE_FIELD = 7 };

/* Values for an attr, as the ABI passes them. */
typedef struct tf_values {
    int32_t kind;
    bool is_list;
    int count;
    const void *items;
    const void *lengths; /* A size_t for each string or function name, an int for each shape. */
} tf_values;

#define TF_ONE(kind, item, length) ((tf_values){kind, false, 1, item, length})
#define TF_MANY(kind, items, lengths, count) ((tf_values){kind, true, count, items, lengths})

/* A failure is kept in the draft as well as returned. The draft may be NULL. */
ro_status tf_draft_set(tf_draft *draft, const char *attr, tf_values values);

#endif
