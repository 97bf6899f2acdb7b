#include "kernels/arithmetic.h"

#define RO_TEMPLATE "kernels/hot/arithmetic.inc"
#include "kernels/each_number.inc"

RO_DEFINE_LOOPS(ro_add_loops, RO_EACH_NUMBER(add_loop));
RO_DEFINE_LOOPS(ro_sub_loops, RO_EACH_NUMBER(sub_loop));
RO_DEFINE_LOOPS(ro_mul_loops, RO_EACH_NUMBER(mul_loop));
RO_DEFINE_LOOPS(ro_div_loops, RO_EACH_NUMBER(div_loop));
RO_DEFINE_LOOPS(ro_min_loops, RO_EACH_NUMBER(min_loop));
RO_DEFINE_LOOPS(ro_max_loops, RO_EACH_NUMBER(max_loop));
RO_DEFINE_LOOPS(ro_replace_loops, RO_EACH_NUMBER(replace_loop));
