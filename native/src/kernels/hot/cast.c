/* Conversions between dtypes. There is a set of loops for each destination. */
#include "kernels/elementwise.h"
#include "kernels/walk.h"

/* Makes TYPED(name), a loop that stores `expression` of each element x as a `type`. */
#define CAST_LOOP(name, type, expression)                                                          \
    static void TYPED(name)(char *const *data, const int64_t *steps, int64_t count) {              \
        static const int64_t sizes[] = {sizeof(type), sizeof(T)};                                  \
        if (ro_repacked(TYPED(name), sizes, 2, data, steps, count))                                \
            return;                                                                                \
                                                                                                   \
        void *out = data[0];                                                                       \
        const T *in = (const T *)data[1];                                                          \
        RO_INDEPENDENT                                                                             \
        for (int64_t i = 0; i < count; i++) {                                                      \
            W x = LOAD(in[i]);                                                                     \
            ((type *)out)[i] = (type)(expression);                                                 \
        }                                                                                          \
    }

#define RO_TEMPLATE "kernels/hot/cast.inc"
#include "kernels/each_number.inc"

RO_DEFINE_LOOPS(ro_to_bool_loops, RO_EACH_NUMBER(to_bool));
RO_DEFINE_LOOPS(ro_to_float32_loops, RO_EACH_NUMBER(to_float32));
RO_DEFINE_LOOPS(ro_to_float64_loops, RO_EACH_NUMBER(to_float64));
RO_DEFINE_LOOPS(ro_to_int32_loops, RO_EACH_NUMBER(to_int32));
RO_DEFINE_LOOPS(ro_to_int64_loops, RO_EACH_NUMBER(to_int64));
RO_DEFINE_LOOPS(ro_to_float16_loops, RO_EACH_NUMBER(to_float16));
RO_DEFINE_LOOPS(ro_to_bfloat16_loops, RO_EACH_NUMBER(to_bfloat16));

#ifndef RO_COMMON_DTYPES_ONLY

static const ro_loop_set *const to_common[RO_DTYPE_LIMIT] = {
    [RO_BOOL] = &ro_to_bool_loops,         [RO_FLOAT32] = &ro_to_float32_loops,
    [RO_FLOAT64] = &ro_to_float64_loops,   [RO_INT32] = &ro_to_int32_loops,
    [RO_INT64] = &ro_to_int64_loops,       [RO_FLOAT16] = &ro_to_float16_loops,
    [RO_BFLOAT16] = &ro_to_bfloat16_loops,
};

/* The rarer destinations are built for the baseline alone. */
static const ro_loops *const to_rare[RO_DTYPE_LIMIT] = {
    [RO_INT8] = &(const ro_loops){{RO_EACH_NUMBER(to_int8)}},
    [RO_INT16] = &(const ro_loops){{RO_EACH_NUMBER(to_int16)}},
    [RO_UINT8] = &(const ro_loops){{RO_EACH_NUMBER(to_uint8)}},
    [RO_UINT16] = &(const ro_loops){{RO_EACH_NUMBER(to_uint16)}},
    [RO_UINT32] = &(const ro_loops){{RO_EACH_NUMBER(to_uint32)}},
    [RO_UINT64] = &(const ro_loops){{RO_EACH_NUMBER(to_uint64)}},
};

static const ro_loops *const truncating[RO_DTYPE_LIMIT] = {
    [RO_FLOAT32] = &(const ro_loops){{RO_EACH_FLOAT(cut_float32)}},
    [RO_FLOAT16] = &(const ro_loops){{RO_EACH_FLOAT(cut_float16)}},
    [RO_BFLOAT16] = &(const ro_loops){{RO_EACH_FLOAT(cut_bfloat16)}},
};

ro_loop *ro_cast_loop(ro_dtype from, ro_dtype to, bool truncate) {
    if (from == to)
        return ro_copy_loop(to);
    if (truncate && truncating[to] && ro_dtype_in(from, RO_FLOATS))
        return truncating[to]->by_dtype[from];

    from = from == RO_BOOL ? RO_UINT8 : from;
    return to_common[to] ? ro_loop_for(to_common[to], from) : to_rare[to]->by_dtype[from];
}

#endif
