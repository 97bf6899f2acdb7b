/*
 * A program is the part of a graph that some results need, as a list of steps over numbered slots.
 * Steps run one after another, in the order their nodes were built, which is all that program order
 * takes. A program never changes. It borrows its graph's nodes, and its bodies from their
 * functions.
 */
#ifndef RO_RUN_PROGRAM_H
#define RO_RUN_PROGRAM_H

#include "graph/graph.h"
#include "kernels/loop.h"

/* This slot always holds NULL. It stands for an input or a result that nothing needs. */
enum { RO_NO_SLOT = 0 };

enum { RO_MOST_MEMO_INPUTS = 4 };

typedef struct ro_program ro_program;

typedef struct ro_step {
    const ro_node *node;
    ro_call *call;
    int32_t num_inputs, num_outputs;
    int32_t first_output; /* The slots of the outputs follow one another. */
    uint32_t donated;     /* The inputs that are used here for the last time. */
    int32_t *inputs;
    int32_t *dying;            /* The slots to empty after the step, up to RO_NO_SLOT. */
    const ro_program **bodies; /* Of a branch, loop or call, cut down to what is needed. */

    /* What simplifying found out. */
    enum { RO_STEP_OTHER, RO_STEP_READ, RO_STEP_UPDATE } role; /* On a whole variable. */
    bool adds_bias; /* It has a loop, but takes only a vector along the last axis of an array. */
    bool is_product;
    bool normalizes; /* It is a batch normalization that a chain can do, if the shapes fit. */
    bool is_small;   /* It is pure, and static shapes say that its outputs are not worth fusing. */
    bool runs_once;  /* Its outputs are the same in every iteration, so they are kept. */
    int32_t memo;    /* If its output is worth keeping while its inputs last: which, from 1 on. */
    ro_loop *loop;   /* If it is elementwise, and no value can make it fail. */
    uint32_t whole_inputs; /* As in its ro_elementwise. */
    ro_dtype dtype;        /* Of the output of such a step, or of a read. */
} ro_step;

/* How a program takes its parameters. */
typedef enum ro_passing {
    RO_PASS_BORROWED,
    RO_PASS_OWNED, /* So that it can update a list or a buffer in place. */
    RO_PASS_PLAIN, /* Borrowed, and each node is a step with all of its inputs, as a tape needs. */

    /*
     * Owned, but one that comes back as the result of its number is borrowed. That result is wanted
     * if the parameter is needed, since the next iteration takes it.
     */
    RO_PASS_LOOPED
} ro_passing;

typedef struct ro_result {
    int32_t slot;
    bool moves; /* It takes over the slot's count. */
} ro_result;

struct ro_program {
    ro_object object;
    ro_step *steps;
    int32_t *parameters; /* Their slots. */
    ro_result *results;
    int32_t num_steps, num_parameters, num_results, num_slots, most_inputs, num_memos;

    ro_tensor **constants; /* By slot, or NULL. */
    bool *owns;            /* By slot: whether a frame holds a count of what is there. */

    bool keeps_values; /* Whether any step runs once. */

    ro_list *missing; /* NULL, or the names of the ops that we lack, here and in the bodies. */
    bool cannot_run;  /* Whether one of those is outside any branch. */

    _Atomic(struct ro_frame *) idle_frame;

    /* A function keeps its programs on a list, with what each was made for. */
    ro_program *next;
    ro_passing passing;
    bool *wanted;
};

typedef struct ro_request {
    const ro_graph *graph; /* Locked, or a finished function. */
    ro_tensor *const *feeds, *const *fetches;
    ro_node *const *targets;
    int32_t num_feeds, num_fetches, num_targets;
    const bool *wanted; /* By fetch, or NULL for all. */
    ro_passing passing;
    ro_context *context; /* If the program will run in no other, else NULL. */
} ro_request;

/* Checks the feeds, fetches and targets that came through the public API. */
ro_status ro_check_request(const ro_request *request);

ro_program *ro_program_new(const ro_request *request);

const ro_program *ro_plan_program(const ro_plan *plan);

/* What ro_plan_run_buffered checks before it runs. */
ro_status ro_plan_check(const ro_plan *plan, ro_tensor *const *buffers, ro_tensor *const *values,
                        ro_tensor **outputs);

/* Folds constants, merges equal steps, and marks those that can run faster. */
ro_status ro_simplify(ro_program *program, ro_passing passing);

/* A program with nothing in it yet. */
ro_program *ro_program_alloc(void);

/* Fills in `missing` and `cannot_run` from the steps. */
ro_status ro_find_missing_ops(ro_program *program);

/* Records the failure of a program that cannot run. */
void ro_refuse_missing_ops(const ro_program *program);

/* The program for some results of a finished function, borrowed. NULL `wanted` is all of them. */
const ro_program *ro_function_program(const ro_graph *function, const bool *wanted,
                                      ro_passing passing);

/* The `details` of an op that runs functions. */
typedef struct ro_control {
    enum { RO_CALL, RO_BRANCH, RO_LOOP } kind;

    /* Picks the bodies for the wanted outputs, and marks the inputs that those need. To plan for
     * every output, both are NULL. */
    ro_status (*plan)(const ro_op *op, const ro_attr *attrs, const bool *wanted,
                      const ro_program **bodies, bool *needed);

    /* Runs them. An input that is not needed may be NULL, and so may an output not wanted. */
    ro_status (*run)(ro_run *run, const ro_program *const *bodies);
} ro_control;

/* The functions of such an op, in the order of its attrs. */
int32_t ro_count_bodies(const ro_op *op, const ro_attr *attrs);
const ro_graph *ro_body_at(const ro_op *op, const ro_attr *attrs, int32_t which);

/* Which of them an If or a Case runs. */
ro_status ro_choose_branch(const ro_run *run, int32_t *which);

/* As in TensorFlow, a scalar is true unless it is zero, and any other tensor unless it is empty. */
bool ro_is_true(const ro_tensor *predicate);

/* NULL for any other op. */
static inline const ro_control *ro_control_of(const ro_op *op) {
    return op->spec.flags & RO_OP_CONTROL ? op->spec.details : NULL;
}

#endif
