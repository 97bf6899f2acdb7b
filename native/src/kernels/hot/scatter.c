#include "kernels/rows.h"

/* Other dtypes go row by row through their elementwise loops. */
#ifndef RO_COMMON_DTYPES_ONLY
#define RO_COMMON_DTYPES_ONLY
#endif

#define RO_TEMPLATE "kernels/hot/scatter.inc"
#include "kernels/each_number.inc"

#define EACH_COMMON(name)                                                                          \
    RO_FOR_DTYPE(RO_FLOAT32, name), RO_FOR_DTYPE(RO_FLOAT64, name), RO_FOR_DTYPE(RO_INT32, name),  \
        RO_FOR_DTYPE(RO_INT64, name)

const ro_scatter_loops RO_HOT(ro_scatter_loops) = {
    .rows[RO_UPDATE_ASSIGN] = {EACH_COMMON(assign_rows)},
    .rows[RO_UPDATE_ADD] = {EACH_COMMON(add_rows)},
    .rows[RO_UPDATE_SUB] = {EACH_COMMON(sub_rows)},
    .elements[RO_UPDATE_ASSIGN] = {EACH_COMMON(assign_elements)},
    .elements[RO_UPDATE_ADD] = {EACH_COMMON(add_elements)},
    .elements[RO_UPDATE_SUB] = {EACH_COMMON(sub_elements)},
};
