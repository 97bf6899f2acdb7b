/* The binary operations that updates of variables share with elementwise ops. */
#ifndef RO_KERNELS_ARITHMETIC_H
#define RO_KERNELS_ARITHMETIC_H

#include "core/tensor.h"
#include "kernels/loop.h"

/* Integers wrap. Their division truncates, and gives 0 for a zero divisor. NaN wins min and max. */
extern const ro_loop_set ro_add_loops, ro_sub_loops, ro_mul_loops, ro_div_loops, ro_min_loops,
    ro_max_loops;

/* Gives the second input. */
extern const ro_loop_set ro_replace_loops;

/* Refuses an integer tensor that holds a zero. */
ro_status ro_check_divisor(const ro_tensor *divisor);

/*
 * The loop over (new, old, value) that does an update. It refuses a dtype that cannot be updated
 * that way and a zero divisor, so nothing can fail after it.
 */
ro_status ro_update_loop(ro_update update, const ro_tensor *value, ro_loop **loop);

/*
 * Over (out, z, x, y), for floats: z + x * y and z - x * y, with the product rounded. `out` and `x`
 * are contiguous, `z` and `y` may also be one element, and the count is not 0.
 */
extern const ro_loop_set ro_add_product_loops, ro_sub_product_loops;

#endif
