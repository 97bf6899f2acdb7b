/* The one signature of elementwise loops, and tables of what each_number.inc builds. */
#ifndef RO_KERNELS_LOOP_H
#define RO_KERNELS_LOOP_H

#include "core/dtype.h"
#include "kernels/isa.h"

/*
 * Handles `count` elements. Operand 0 is the output, and it may be the very same elements as an
 * input. `steps` are the distances between elements, in bytes; 0 repeats one element.
 */
typedef void ro_loop(char *const *data, const int64_t *steps, int64_t count);

/* Initializers, for an array indexed by dtype, that name each TYPED(name) of a template. */
#define RO_FOR_DTYPE(dtype, name) [dtype] = name##_##dtype

#ifdef RO_COMMON_DTYPES_ONLY
#define RO_EACH_FLOAT(name) RO_FOR_DTYPE(RO_FLOAT32, name), RO_FOR_DTYPE(RO_FLOAT64, name)
#define RO_EACH_SIGNED(name) RO_FOR_DTYPE(RO_INT32, name), RO_FOR_DTYPE(RO_INT64, name)
#define RO_EACH_INTEGER(name) RO_EACH_SIGNED(name)
#else
#define RO_EACH_FLOAT(name)                                                                        \
    RO_FOR_DTYPE(RO_FLOAT32, name), RO_FOR_DTYPE(RO_FLOAT64, name),                                \
        RO_FOR_DTYPE(RO_FLOAT16, name), RO_FOR_DTYPE(RO_BFLOAT16, name)
#define RO_EACH_SIGNED(name)                                                                       \
    RO_FOR_DTYPE(RO_INT32, name), RO_FOR_DTYPE(RO_INT64, name), RO_FOR_DTYPE(RO_INT8, name),       \
        RO_FOR_DTYPE(RO_INT16, name)
#define RO_EACH_INTEGER(name)                                                                      \
    RO_EACH_SIGNED(name), RO_FOR_DTYPE(RO_UINT8, name), RO_FOR_DTYPE(RO_UINT16, name),             \
        RO_FOR_DTYPE(RO_UINT32, name), RO_FOR_DTYPE(RO_UINT64, name)
#endif

#define RO_EACH_NUMBER(name) RO_EACH_FLOAT(name), RO_EACH_INTEGER(name)
#define RO_EACH_WITH_SIGN(name) RO_EACH_FLOAT(name), RO_EACH_SIGNED(name)

/* One operation's loops, by dtype. */
typedef struct ro_loops {
    ro_loop *by_dtype[RO_DTYPE_LIMIT];
} ro_loops;

/* One operation's loops for every instruction set. The baseline pass of a hot file defines it. */
typedef struct ro_loop_set {
    const ro_loops *by_isa[RO_ISA_COUNT];
} ro_loop_set;

/* Defines this pass's part of the ro_loop_set `name`, from RO_EACH_NUMBER or its kin. */
#ifdef RO_COMMON_DTYPES_ONLY
#define RO_DEFINE_LOOPS(name, ...) const ro_loops RO_HOT(name) = {{__VA_ARGS__}}
#else
#define RO_DEFINE_LOOPS(name, ...)                                                                 \
    RO_DECLARE_HOT(ro_loops, name);                                                                \
    const ro_loops name##_baseline = {{__VA_ARGS__}};                                              \
    const ro_loop_set name = {RO_EACH_ISA(name)}
#endif

/* The best loop for a dtype, or NULL if it has none. */
static inline ro_loop *ro_loop_for(const ro_loop_set *set, ro_dtype dtype) {
    ro_loop *loop = set->by_isa[ro_active_isa]->by_dtype[dtype];
    return loop ? loop : set->by_isa[RO_ISA_BASELINE]->by_dtype[dtype];
}

#endif
