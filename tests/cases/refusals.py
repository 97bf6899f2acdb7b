"""Raw ops with arguments that the functions of `highlevel` never pass them."""

import numpy as np
from case_table import refusal

VECTOR, MATRIX = np.float32([1, 2]), np.ones((2, 3), np.float32)
ZERO = np.float32(0)


def raw(op, match, *, differs=None, **arguments):
    """The first argument is the case's input."""
    first, value = next(iter(arguments.items()))

    def run(tf, x):
        given = tf.Variable(x).handle if first == "resource" else x
        return getattr(tf.raw_ops, op)(**arguments | {first: given})

    return refusal(f"{op}: {match}", run, value, match=match, differs=differs)


def diagonals(match, diagonal, k, rows=-1, columns=-1):
    sizes = {"num_rows": rows, "num_cols": columns}
    return raw("MatrixDiagV3", match, diagonal=diagonal, k=k, padding_value=ZERO, **sizes)


CASES = [
    diagonals("one or two entries", VECTOR, [0, 1, 2]),
    diagonals("must not decrease", MATRIX, [1, 0]),
    diagonals("asks for 3 diagonals", MATRIX, [0, 2]),
    diagonals("the diagonals need 2 rows", VECTOR, 0, 1, 1),
    raw("MatrixSetDiagV3", "range of diagonals", input=MATRIX, diagonal=VECTOR, k=3),
    raw("OneHot", "-1 or more", indices=np.int32([0]), depth=2, on_value=1, off_value=0, axis=-2),
    raw("GatherV2", "batch_dims must be in", params=MATRIX, indices=[0], axis=1, batch_dims=2),
    raw(
        "GatherV2",
        "at most the axis",
        params=np.ones((1, 1, 1)),
        indices=[[0]],
        axis=1,
        batch_dims=2,
    ),
    raw("GatherNd", "rank at least 1", params=ZERO, indices=[[0]]),
    raw("ConcatV2", "axis must", axis=np.int32([0, 0]), values=[VECTOR, VECTOR]),
    raw("ConcatOffset", "must be like", concat_dim=np.int32(0), shape=[[1, 2], [1, 3]]),
    raw("ExpandDims", "one number", input=VECTOR, axis=[0, 1]),
    raw("UniqueV2", "at most one entry", x=VECTOR, axis=[0, 0]),
    raw("LinSpace", "at least 1", start=ZERO, stop=1.0, num=0),
    raw("ScatterNd", "rank at least 1", updates=VECTOR, indices=[[0], [0]], shape=np.int32([])),
    raw("SoftmaxCrossEntropyWithLogits", "to a matrix", features=VECTOR, labels=VECTOR),
    raw("SparseSoftmaxCrossEntropyWithLogits", "one class", features=MATRIX[:, :0], labels=[0, 0]),
    raw(
        "StridedSlice",
        "positive for a single",
        input=VECTOR,
        begin=[0],
        end=[1],
        strides=[-1],
        shrink_axis_mask=1,
    ),
    raw("ResourceCountUpTo", "must be a scalar", resource=np.int32([1]), limit=5, T="int32"),
    raw(
        "ResourceScatterAdd",
        "rank at least 1",
        resource=ZERO,
        indices=[0],
        updates=ZERO,
        differs="TensorFlow accepts it",
    ),
]
