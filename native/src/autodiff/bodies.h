/*
 * Differentiating a node that runs functions. The gradient is another such node, whose function
 * needs values that the forward one computed. So the forward node gets a copy of its function, with
 * those values as further results. Later gradients find them there, and a run that needs no
 * gradient prunes them away again.
 */
#ifndef RO_AUTODIFF_BODIES_H
#define RO_AUTODIFF_BODIES_H

#include "autodiff/engine.h"

/* What will be added to the forward node. */
typedef struct ro_extension {
    ro_backward *outer;   /* The rule's own. */
    ro_graph **functions; /* Copies of the node's, in the order of its attrs. */
    int32_t num_functions;
    ro_tensors inputs, outputs;
    int32_t mark; /* What the outer builder held at the start. */
} ro_extension;

bool ro_extension_begin(ro_extension *extension, ro_backward *outer);

/* A further output of the node, with the dtype and the shapes of `like`. */
ro_tensor *ro_extension_output(ro_extension *extension, const ro_tensor *like);

/* Gives the node its new functions, inputs and outputs, unless something has failed. */
void ro_extension_end(ro_extension *extension);

/* The adjoint of one function of the node, which computes its gradient, while it is built. */
typedef struct ro_adjoint {
    ro_mirror mirror;
    ro_extension *extension;
    ro_graph *forward, *backward;
    ro_builder builder;
    ro_backward g; /* Emits into `backward`. */

    /* Gives, in `backward`, a forward tensor that is not a constant. */
    ro_tensor *(*recall)(struct ro_adjoint *adjoint, ro_tensor *tensor);
    ro_tensors recalled; /* By the id of the forward tensor. */
} ro_adjoint;

bool ro_adjoint_begin(ro_adjoint *adjoint, ro_extension *extension, ro_graph *forward,
                      ro_tensor *(*recall)(ro_adjoint *adjoint, ro_tensor *tensor));

/*
 * The gradients of the wanted parameters, given those of the results. The builder holds them. A
 * result whose seed has no values counts only if that `is_zero`.
 */
ro_gradient *ro_adjoint_sweep(ro_adjoint *adjoint, const ro_gradient *seeds, const bool *wanted);

/* Passes any failure to the rule, which goes on holding `backward`. */
void ro_adjoint_end(ro_adjoint *adjoint);

/* The tensor that a chain of Identity nodes passes on. */
ro_tensor *ro_before_identities(ro_tensor *tensor);

/* The place of a tensor in a list, or -1. */
int32_t ro_place_among(const ro_tensors *tensors, const ro_tensor *tensor);

/* A sparse gradient of `x` that has no rows. */
ro_gradient ro_no_rows(ro_backward *g, ro_tensor *x, ro_dtype index_dtype);

ro_tensor *ro_emit_empty_list(ro_backward *g, ro_dtype dtype);

/* Takes a result of the graph layer, where NULL is a failure. */
void *ro_emit_checked(ro_backward *g, void *result);

/* By variable: whether it depends on a wanted input, and an output with a gradient on it. */
bool *ro_active_variables(ro_backward *g, const ro_graph *body);

void ro_loop_gradient(ro_backward *g);

#endif
