/* Optimizer steps: one pass that updates a variable and its slots together. */
#ifndef RO_KERNELS_STEPS_H
#define RO_KERNELS_STEPS_H

#include "kernels/rows.h"

typedef enum ro_step_rule {
    RO_STEP_DESCENT,
    RO_STEP_MOMENTUM,
    RO_STEP_KERAS_MOMENTUM,
    RO_STEP_ADAGRAD,
    RO_STEP_RMSPROP,
    RO_STEP_ADAM,
    RO_STEP_ADAMAX,
    RO_STEP_ADADELTA,
    RO_STEP_PROXIMAL, /* With RO_SQUARE, the rate is that of Adagrad. */
    RO_STEP_FTRL,
    RO_STEP_TOTALS, /* Adds the gradient to RO_MEAN, and its square to RO_SQUARE. */
    RO_STEP_RULES
} ro_step_rule;

/* The arrays of a step. It writes those before RO_GRADIENT, any of which may be the same. */
enum {
    RO_WEIGHTS,
    RO_VELOCITY,
    RO_MEAN,
    RO_SQUARE,
    RO_PEAK, /* The greatest RO_SQUARE so far. */
    RO_GRADIENT,
    RO_GRADIENT_SQUARE, /* If it is not simply the square of RO_GRADIENT. */
    RO_STEP_ARRAYS
};

typedef struct ro_step {
    ro_step_rule rule;
    ro_dtype dtype; /* A float. Those of 16 bits are worked on as float32. */
    bool nesterov, keeps_slots, scales_linear;
    double rate, momentum;
    double mean_decay, square_decay;
    double epsilon_in_root, epsilon_after_root;
    double l1, l2, shrinkage, rate_power;
    char *arrays[RO_STEP_ARRAYS]; /* NULL for each that the step does without. */
} ro_step;

/* Steps `count` elements. */
void ro_step_all(const ro_step *step, int64_t count, int32_t threads);

/* Steps the picked rows, as if one after another. The gradient has a row for each pick. */
void ro_step_rows(const ro_step *step, int64_t width, const ro_picks *picks, int32_t threads);

/*
 * Steps each picked row once, with the sum of its gradients and the sum of their squares. Other
 * rows below `zeros_up_to` take a step with a gradient of zero.
 */
void ro_step_totals(const ro_step *step, int64_t width, const ro_picks *picks, int64_t zeros_up_to,
                    void *scratch, int32_t threads);

/* The size of its scratch buffer, for `count` picks. */
uint64_t ro_step_totals_bytes(ro_dtype dtype, int64_t width, int64_t count);

/* ---- For the loops behind those ------------------------------------------------------------- */

typedef void ro_step_loop(const ro_step *step, char *const *arrays, int64_t count);

typedef struct ro_step_loops {
    ro_step_loop *by_rule[RO_STEP_RULES][RO_FLOAT64 + 1];
} ro_step_loops;

RO_DECLARE_HOT(ro_step_loops, ro_step_loops);

#endif
