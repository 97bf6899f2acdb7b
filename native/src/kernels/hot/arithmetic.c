#include "kernels/arithmetic.h"

#include <tgmath.h>

#include "kernels/elementwise.h"

#define RO_TEMPLATE "kernels/hot/arithmetic.inc"
#include "kernels/each_number.inc"

RO_DEFINE_LOOPS(ro_add_loops, RO_EACH_NUMBER(add_loop));
RO_DEFINE_LOOPS(ro_sub_loops, RO_EACH_NUMBER(sub_loop));
RO_DEFINE_LOOPS(ro_mul_loops, RO_EACH_NUMBER(mul_loop));
RO_DEFINE_LOOPS(ro_div_loops, RO_EACH_NUMBER(div_loop));
RO_DEFINE_LOOPS(ro_min_loops, RO_EACH_NUMBER(min_loop));
RO_DEFINE_LOOPS(ro_max_loops, RO_EACH_NUMBER(max_loop));
RO_DEFINE_LOOPS(ro_replace_loops, RO_EACH_NUMBER(replace_loop));

RO_DEFINE_LOOPS(ro_floor_div_loops, RO_EACH_NUMBER(floor_div_loop));
RO_DEFINE_LOOPS(ro_floor_mod_loops, RO_EACH_NUMBER(floor_mod_loop));
RO_DEFINE_LOOPS(ro_truncate_div_loops, RO_EACH_NUMBER(truncate_div_loop));
RO_DEFINE_LOOPS(ro_truncate_mod_loops, RO_EACH_WITH_SIGN(truncate_mod_loop));
RO_DEFINE_LOOPS(ro_squared_difference_loops, RO_EACH_WITH_SIGN(squared_difference_loop));
RO_DEFINE_LOOPS(ro_div_no_nan_loops, RO_EACH_FLOAT(div_no_nan_loop));
RO_DEFINE_LOOPS(ro_mul_no_nan_loops, RO_EACH_FLOAT(mul_no_nan_loop));
RO_DEFINE_LOOPS(ro_add_product_loops, RO_EACH_FLOAT(add_product_loop));
RO_DEFINE_LOOPS(ro_sub_product_loops, RO_EACH_FLOAT(sub_product_loop));
RO_DEFINE_LOOPS(ro_clip_loops, RO_EACH_NUMBER(clip_loop));
