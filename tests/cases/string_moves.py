"""The ops that only move or compare elements, on strings."""

import numpy as np
from case_table import Case, Random, refusal, strings

CUBE, MATRIX, VECTOR = Random((2, 3, 4)), Random((3, 4)), Random((4,))
LONG = Random((70, 9))  # Long enough for the movers' paths for tiles and for long runs.
MASK = np.array([True, False, True, True])


def moves(name, run, numpy, *inputs, **options):
    return Case(name, run, inputs, numpy, ("string",), **options)


def assigned(array, key, value):
    array = array.copy()
    array[key] = value
    return array


def padded(x):
    return assigned(np.full((5, 7), b"", object), np.s_[1:4, 2:6], x)


def first_copies(x):
    distinct = list(dict.fromkeys(x))
    return strings(distinct), np.int32([distinct.index(item) for item in x])


def through_a_tensor_array(tf, x):
    array = tf.TensorArray(tf.string, 3, dynamic_size=True, element_shape=[4]).unstack(x)
    return array.write(3, x[0]).gather([3, 1])


CASES = [
    moves("transpose", lambda tf, x: tf.transpose(x), np.transpose, LONG),
    moves("permute", lambda tf, x: tf.transpose(x, [1, 0, 2]), lambda x: x.swapaxes(0, 1), CUBE),
    moves("reshape", lambda tf, x: tf.reshape(x, [4, -1]), lambda x: x.reshape(4, -1), CUBE),
    moves("row", lambda tf, x: x[1], lambda x: x[1], CUBE),
    moves("element", lambda tf, x: x[1], lambda x: x[1], VECTOR),
    moves("strided", lambda tf, x: x[::-1, 1:, ::2], lambda x: x[::-1, 1:, ::2], CUBE),
    moves("slice", lambda tf, x: tf.slice(x, [1, 0], [2, -1]), lambda x: x[1:3], MATRIX),
    moves("concat", lambda tf, *xs: tf.concat(xs, 1), lambda *xs: np.hstack(xs), LONG, LONG),
    moves("stack", lambda tf, *xs: tf.stack(xs, 1), lambda *xs: np.stack(xs, 1), VECTOR, VECTOR),
    moves("unstack", lambda tf, x: tf.unstack(x, 4, 1), lambda x: list(x.T), MATRIX),
    moves("split", lambda tf, x: tf.split(x, [1, 3], 1), lambda x: np.hsplit(x, [1]), MATRIX),
    moves("tile", lambda tf, x: tf.tile(x, [2, 3]), lambda x: np.tile(x, (2, 3)), MATRIX),
    moves("reverse", lambda tf, x: tf.reverse(x, [1]), lambda x: x[:, ::-1], MATRIX),
    moves("roll", lambda tf, x: tf.roll(x, 1, 1), lambda x: np.roll(x, 1, 1), MATRIX),
    moves(
        "broadcast", lambda tf, x: tf.broadcast_to(x, [2, 4]), lambda x: np.stack([x, x]), VECTOR
    ),
    moves("pad", lambda tf, x: tf.pad(x, [[1, 1], [2, 1]], constant_values=""), padded, MATRIX),
    moves(
        "mirror",
        lambda tf, x: tf.pad(x, [[2, 1]], "REFLECT"),
        lambda x: x[[2, 1, 0, 1, 2, 3, 2]],
        VECTOR,
    ),
    moves("fill", lambda tf, x: tf.fill([3], x[0]), lambda x: x[[0, 0, 0]], VECTOR),
    moves("zeros_like", lambda tf, x: tf.zeros_like(x), lambda x: strings([b""] * 4), VECTOR),
    moves("empty", lambda tf: tf.zeros([2], tf.string), lambda: strings([b"", b""])),
    moves(
        "one_hot",
        lambda tf: tf.one_hot([1, 5], 2, "on", "off"),
        lambda: strings([[b"off", b"on"], [b"off", b"off"]]),
    ),
    moves("gather", lambda tf, x: tf.gather(x, [2, 0], axis=1), lambda x: x[:, [2, 0]], MATRIX),
    moves("gather one", lambda tf, x: tf.gather(x, 2), lambda x: x[2], MATRIX),
    moves("gather_nd", lambda tf, x: tf.gather_nd(x, [[1, 2]]), lambda x: x[[1], [2]], CUBE),
    moves("mask", lambda tf, x: tf.boolean_mask(x, MASK), lambda x: x[MASK], VECTOR),
    moves(
        "scatter",
        lambda tf, x, row: tf.tensor_scatter_nd_update(x, [[1]], [row]),
        lambda x, row: assigned(x, 1, row),
        MATRIX,
        VECTOR,
    ),
    moves(
        "partition",
        lambda tf, x: tf.dynamic_partition(x, [1, 0, 1], 2),
        lambda x: [x[[1]], x[[0, 2]]],
        MATRIX,
    ),
    moves(
        "stitch",
        lambda tf, x, y: tf.dynamic_stitch([[0, 2, 4, 1], [1, 3, 5, 6]], [x, y]),
        lambda x, y: strings([x[0], y[0], x[1], y[1], x[2], y[2], y[3]]),
        VECTOR,
        VECTOR,
    ),
    moves(
        "where",
        lambda tf, x, y: tf.where(MASK, x, y),
        lambda x, y: np.where(MASK, x, y),
        MATRIX,
        VECTOR,
    ),
    moves("equal", lambda tf, x, y: tf.equal(x, y), np.equal, LONG, Random((9,))),
    moves("not_equal", lambda tf, x: tf.not_equal(x, "a"), lambda x: x != b"a", LONG),
    moves("add", lambda tf, x, y: x + y + "!", lambda x, y: x + y + strings(b"!"), MATRIX, VECTOR),
    moves("unique", lambda tf, x: tf.unique(x), first_copies, Random((40,))),
    moves("tensor array", through_a_tensor_array, lambda x: x[:2], MATRIX),
    refusal("product", lambda tf, x: x * x, VECTOR, dtypes=("string",), match="string"),
]
