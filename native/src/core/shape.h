/* Shapes. While a graph is built, a rank or a dimension may be RO_UNKNOWN. */
#ifndef RO_CORE_SHAPE_H
#define RO_CORE_SHAPE_H

#include "core/status.h"

/* A borrowed shape, passed by value. */
typedef struct ro_shape {
    int32_t rank;
    const int64_t *dims;
} ro_shape;

#define RO_SCALAR ((ro_shape){0, NULL})
#define RO_ANY_SHAPE ((ro_shape){RO_UNKNOWN, NULL})
#define RO_VECTOR(length) ((ro_shape){1, (const int64_t[]){length}})
#define RO_MATRIX(rows, columns) ((ro_shape){2, (const int64_t[]){rows, columns}})

/* Room to work out a shape. It need not be zeroed: set `rank`, then the dimensions. */
typedef struct ro_dims {
    int32_t rank;
    int64_t dims[RO_MAX_RANK];
} ro_dims;

static inline ro_shape ro_shape_of(const ro_dims *dims) {
    return (ro_shape){dims->rank, dims->dims};
}

/* Dimensions `first` up to `end` of a shape whose rank is known. */
static inline ro_shape ro_subshape(ro_shape shape, int32_t first, int32_t end) {
    return (ro_shape){end - first, end > first ? shape.dims + first : NULL};
}

/* A dimension, which is unknown if the rank is. */
static inline int64_t ro_dim(ro_shape shape, int32_t axis) {
    return shape.rank == RO_UNKNOWN ? RO_UNKNOWN : shape.dims[axis];
}

static inline bool ro_shape_equal(ro_shape a, ro_shape b) {
    if (a.rank != b.rank)
        return false;

    for (int32_t i = 0; i < a.rank; i++) {
        if (a.dims[i] != b.dims[i])
            return false;
    }
    return true;
}

/* Whether two dimensions, or two shapes, could turn out equal. */
static inline bool ro_dim_compatible(int64_t a, int64_t b) {
    return a == b || a == RO_UNKNOWN || b == RO_UNKNOWN;
}

bool ro_shape_compatible(ro_shape a, ro_shape b);

bool ro_shape_known(ro_shape shape);

/*
 * Refuses a rank past RO_MAX_RANK, a dimension below RO_UNKNOWN, and known nonzero dimensions
 * whose product overflows. So no product of the dimensions of a checked shape overflows.
 */
ro_status ro_shape_check(ro_shape shape);

/* The elements in a checked shape, or RO_UNKNOWN. */
int64_t ro_shape_size(ro_shape shape);

/* Row-major strides of a known shape, in elements. */
void ro_shape_strides(ro_shape shape, int64_t *strides);

/* `shape` must be checked. It may be a view of `dims` itself. */
void ro_dims_set(ro_dims *dims, ro_shape shape);

/* A shape of this rank, or of RO_UNKNOWN rank, with no known dimension. */
ro_status ro_dims_unknown(ro_dims *dims, int64_t rank);

/* Append one dimension or several. An unknown rank on either side makes the result's unknown. */
ro_status ro_dims_push(ro_dims *dims, int64_t dim);
ro_status ro_dims_extend(ro_dims *dims, ro_shape tail);

/* Inserts a dimension so that it becomes `axis`, which may count from the end of the result. */
ro_status ro_dims_insert(ro_dims *dims, int64_t axis, int64_t dim);

/* Adds what `shape` knows to what `dims` does. False, with no change, if they disagree. */
bool ro_dims_merge(ro_dims *dims, ro_shape shape);

/* Forgets what `dims` does not have in common with `shape`. */
void ro_dims_relax(ro_dims *dims, ro_shape shape);

/* The shape of an elementwise result, by NumPy's rules. */
ro_status ro_dims_broadcast(ro_dims *result, ro_shape a, ro_shape b);

/* Whether `from` could be broadcast to `to` without changing `to`. */
bool ro_shape_broadcasts_to(ro_shape from, ro_shape to);

/* Which element of `own` goes to place `index` when it is broadcast to `whole`. */
int64_t ro_broadcast_index(ro_shape whole, ro_shape own, int64_t index);

/* Turns an axis in [-rank, rank) into one in [0, rank). `name` is the argument's. */
ro_status ro_axis(const char *name, int64_t axis, int32_t rank, int32_t *result);

/* A shape for a message, such as "[2,?]". The text lasts to the end of the enclosing block. */
#define ro_shape_text(shape) ro_shape_format(shape, (char[RO_SHAPE_TEXT_BYTES]){0})

enum { RO_SHAPE_TEXT_BYTES = 128 };
const char *ro_shape_format(ro_shape shape, char *text);

#endif
