/* Comparisons, tests, bits and choices. */
#include <tgmath.h>

#include "kernels/elementwise.h"

#define RO_TEMPLATE "kernels/hot/logic.inc"
#include "kernels/each_number.inc"

RO_DEFINE_LOOPS(ro_less_loops, RO_EACH_NUMBER(less_loop));
RO_DEFINE_LOOPS(ro_less_equal_loops, RO_EACH_NUMBER(less_equal_loop));
RO_DEFINE_LOOPS(ro_greater_loops, RO_EACH_NUMBER(greater_loop));
RO_DEFINE_LOOPS(ro_greater_equal_loops, RO_EACH_NUMBER(greater_equal_loop));
RO_DEFINE_LOOPS(ro_equal_loops, RO_EACH_NUMBER(equal_loop));
RO_DEFINE_LOOPS(ro_not_equal_loops, RO_EACH_NUMBER(not_equal_loop));
RO_DEFINE_LOOPS(ro_is_nan_loops, RO_EACH_FLOAT(is_nan_loop));
RO_DEFINE_LOOPS(ro_is_inf_loops, RO_EACH_FLOAT(is_inf_loop));
RO_DEFINE_LOOPS(ro_is_finite_loops, RO_EACH_FLOAT(is_finite_loop));
RO_DEFINE_LOOPS(ro_is_zero_loops, RO_EACH_INTEGER(is_zero_loop));
RO_DEFINE_LOOPS(ro_and_loops, RO_EACH_INTEGER(and_loop));
RO_DEFINE_LOOPS(ro_or_loops, RO_EACH_INTEGER(or_loop));
RO_DEFINE_LOOPS(ro_xor_loops, RO_EACH_INTEGER(xor_loop));
RO_DEFINE_LOOPS(ro_invert_loops, RO_EACH_INTEGER(invert_loop));
RO_DEFINE_LOOPS(ro_left_shift_loops, RO_EACH_INTEGER(left_shift_loop));
RO_DEFINE_LOOPS(ro_right_shift_loops, RO_EACH_INTEGER(right_shift_loop));
RO_DEFINE_LOOPS(ro_select_loops, RO_EACH_SIGNED(select_loop));

#ifndef RO_COMMON_DTYPES_ONLY
ro_loop *ro_select_loop(ro_dtype dtype) {
    return ro_loop_for(&ro_select_loops, ro_signed_of_size(ro_sizeof(dtype)));
}
#endif
