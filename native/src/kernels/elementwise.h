/* Elementwise loops beyond those in arithmetic.h. docs/reference/numerics.md defines them. */
#ifndef RO_KERNELS_ELEMENTWISE_H
#define RO_KERNELS_ELEMENTWISE_H

#include "kernels/pack.h"

/* From two numbers to one. No integer makes them trap, but see ro_check_divisor. */
extern const ro_loop_set ro_floor_div_loops, ro_floor_mod_loops, ro_truncate_div_loops,
    ro_truncate_mod_loops, ro_squared_difference_loops, ro_div_no_nan_loops, ro_mul_no_nan_loops,
    ro_pow_loops;

/* Over (out, x, least, most). */
extern const ro_loop_set ro_clip_loops;

/* From one number to another, exactly or correctly rounded at each step. */
extern const ro_loop_set ro_neg_loops, ro_abs_loops, ro_sign_loops, ro_square_loops,
    ro_reciprocal_loops, ro_sqrt_loops, ro_rsqrt_loops, ro_floor_loops, ro_ceil_loops,
    ro_round_loops;

/* From one float to another, within an error bound. */
extern const ro_loop_set ro_exp_loops, ro_expm1_loops, ro_log_loops, ro_log1p_loops, ro_sin_loops,
    ro_cos_loops, ro_tanh_loops, ro_sigmoid_loops, ro_erf_loops, ro_erfc_loops;

/* Over (out, y, dy): the gradient of a function's argument, from its result and that one's. */
extern const ro_loop_set ro_tanh_grad_loops, ro_sigmoid_grad_loops, ro_sqrt_grad_loops,
    ro_rsqrt_grad_loops, ro_reciprocal_grad_loops;

/* From numbers to a bool. */
extern const ro_loop_set ro_less_loops, ro_less_equal_loops, ro_greater_loops,
    ro_greater_equal_loops, ro_equal_loops, ro_not_equal_loops, ro_is_zero_loops, ro_is_nan_loops,
    ro_is_inf_loops, ro_is_finite_loops;

/* On the bits of integers. */
extern const ro_loop_set ro_and_loops, ro_or_loops, ro_xor_loops, ro_invert_loops;
extern const ro_loop_set ro_left_shift_loops, ro_right_shift_loops;

/* Over (out, condition, x, y), for a plain dtype. */
ro_loop *ro_select_loop(ro_dtype dtype);

/* Between two plain dtypes. With `truncate`, a float drops the digits that `to` has no room for. */
ro_loop *ro_cast_loop(ro_dtype from, ro_dtype to, bool truncate);

/* Runs a loop over two inputs with those changed round. */
static inline void ro_run_swapped(ro_loop *loop, char *const *data, const int64_t *steps,
                                  int64_t count) {
    loop((char *[]){data[0], data[2], data[1]}, (int64_t[]){steps[0], steps[2], steps[1]}, count);
}

#endif
