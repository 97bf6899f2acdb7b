"""Sparse tensors, sparse segments and bags of embeddings. An input holds the values of one."""

import numpy as np
from case_table import ALL, FLOATS, Case, Random, refusal, strings

SHAPE = (4, 3)
PLACES = np.int64([[0, 1], [0, 2], [2, 0], [2, 1], [3, 1]])  # Row 1 is empty.
SHUFFLE = [3, 0, 4, 2, 1]
VALUES, TABLE = Random((5,)), Random((6, 2))
IDS = np.int64([5, 0, 3, 3, 1])
WIDE = ("float32", "float64")
NO_GRADIENT = "TensorFlow has no gradient for it"


def sparse(tf, values, places=PLACES, shape=SHAPE):
    return tf.SparseTensor(places, values, shape)


def parts(x):
    return x.indices, x.values, x.dense_shape


def dense(values, default=None):
    empty = b"" if values.dtype == object else 0
    array = np.full(SHAPE, empty if default is None else default, values.dtype)
    array[tuple(PLACES.T)] = values
    return array


def case(name, run, numpy, *more, dtypes=WIDE, **options):
    """`run` gets the sparse tensor, and `numpy` its values."""
    return Case(
        name,
        lambda tf, v, *rest: run(tf, sparse(tf, v), *rest),
        (VALUES, *more),
        numpy,
        dtypes,
        **options,
    )


def refuses(name, run, match, places=PLACES, **options):
    return refusal(
        name, lambda tf, v: run(tf, sparse(tf, v, places)), VALUES, match=match, **options
    )


def fill_empty_rows(tf, v, default):
    filled, was_empty = tf.sparse.fill_empty_rows(sparse(tf, v, PLACES[SHUFFLE]), default)
    return *parts(filled), was_empty


def filled(v, default):
    places = np.int64([[0, 1], [0, 2], [1, 0], [2, 1], [2, 0], [3, 1]])
    values = np.append(v, default)[[1, 4, 5, 0, 3, 2]]
    return places, values, np.int64(SHAPE), np.arange(4) == 1


def product(adjoint_a, adjoint_b, sparse_first):
    def run(tf, a, b):
        if sparse_first:
            return tf.sparse.sparse_dense_matmul(a, b, adjoint_a, adjoint_b)
        return tf.transpose(tf.sparse.sparse_dense_matmul(b, a, not adjoint_b, not adjoint_a))

    def numpy(v, b):
        return (dense(v).T if adjoint_a else dense(v)) @ (b.T if adjoint_b else b)

    shape = (SHAPE[not adjoint_a], 2)[:: -1 if adjoint_b else 1]
    return case(
        f"matmul {adjoint_a} {adjoint_b} {sparse_first}", run, numpy, Random(shape), slack=4
    )


def bags(table, combiner, weights=None, ids=IDS, count=4):
    weights = np.ones(5, table.dtype) if weights is None else weights
    matrix = np.zeros((count, 5), table.dtype)
    matrix[PLACES[:, 0], range(5)] = weights * (ids >= 0)

    scale = {"sum": 1, "mean": matrix.sum(1), "sqrtn": np.sqrt((matrix**2).sum(1))}[combiner]
    return (matrix @ table[ids]) / np.where(scale == 0, 1, scale).reshape(-1, 1)


def segments(combiner, count, sparse_gradient):
    function = "segment_" + combiner.replace("sqrtn", "sqrt_n")
    return Case(
        f"{function} {count} {sparse_gradient}",
        lambda tf, x: getattr(tf.compat.v1.sparse, function)(
            x, IDS, PLACES[:, 0], None, count, sparse_gradient
        ),
        (TABLE,),
        lambda x: bags(x, combiner, count=count or 4),
        FLOATS,
        first_only=NO_GRADIENT,
    )


def lookups(combiner):
    ids, weights = np.int64([5, -1, 3, 0, -1]), Random((5,), 0.5, 2)

    def weighted(tf, x, w):
        return tf.nn.embedding_lookup_sparse(x, sparse(tf, IDS), sparse(tf, w), combiner)

    def plain(tf, x):
        return tf.compat.v1.nn.embedding_lookup_sparse(
            [x[::2], x[1::2]], sparse(tf, IDS), None, combiner=combiner
        )

    def safe(tf, x, w):
        return tf.nn.safe_embedding_lookup_sparse(x, sparse(tf, ids), sparse(tf, w), combiner)

    options = {"dtypes": WIDE, "first_only": NO_GRADIENT}
    return [
        Case(
            f"weighted {combiner}",
            weighted,
            (TABLE, weights),
            lambda x, w: bags(x, combiner, w),
            **options,
        ),
        Case(f"sharded {combiner}", plain, (TABLE,), lambda x: bags(x, combiner), **options),
        Case(
            f"safe {combiner}",
            safe,
            (TABLE, weights),
            lambda x, w: bags(x, combiner, w, ids),
            **options,
        ),
    ]


def safe_in_three_dimensions(tf, x):
    ids = tf.sparse.reshape(sparse(tf, IDS), [2, 2, 3])
    return tf.compat.v1.nn.safe_embedding_lookup_sparse(x, ids, default_id=2)


def segment_sum(*arguments):
    return lambda tf, x: tf.sparse.segment_sum(x, *arguments)


def as_rows(rows, dtype):
    indices = [(i, j) for i, row in enumerate(rows) for j in range(len(row))]
    values = np.array([item for row in rows for item in row], dtype)
    return np.int64(indices).reshape(-1, 2), values, np.int64([len(rows), max(map(len, rows))])


def set_operation(name):
    return lambda tf, a, b: tf.raw_ops.DenseToDenseSetOperation(set1=a, set2=b, set_operation=name)


def sets(name, combine):
    def numpy(a, b):
        return as_rows(
            [sorted(combine(set(x), set(y))) for x, y in zip(a, b, strict=True)], a.dtype
        )

    inputs = Random((3, 5)), Random((3, 4))
    return Case(f"sets {name}", set_operation(name), inputs, numpy, ("int32", "uint8", "string"))


def cross(is_hashed, places=PLACES, rows=4, **attrs):
    dtype = "int64" if is_hashed else "string"
    attrs = {"num_buckets": 0, "hash_key": 956888297470, "out_type": dtype} | attrs
    return lambda tf, words: tf.raw_ops.SparseCross(
        indices=[places],
        values=[IDS if is_hashed else tf.as_string(IDS)],
        shapes=[np.int64([rows, 3])],
        dense_inputs=[words],
        hashed_output=is_hashed,
        internal_type=dtype,
        **attrs,
    )


def crossed(words):
    ids = [IDS[PLACES[:, 0] == row] for row in range(4)]
    pairs = zip(ids, words, strict=True)
    return as_rows([[b"%d_X_%s" % (x, y) for x in xs for y in ys] for xs, ys in pairs], object)


LETTERS = strings([[b"a"], [b"b"], [b"c"], [b"d"]])

CASES = [
    case("to_dense", lambda tf, x: tf.sparse.to_dense(x), dense, dtypes=(*ALL, "string")),
    case("to_dense default", lambda tf, x, d: tf.sparse.to_dense(x, d), dense, Random(())),
    Case(
        "to_dense of a list",
        lambda tf, value: tf.compat.v1.sparse_to_dense([3, 1], [4], value, validate_indices=False),
        (Random(()),),
        lambda value: value * np.array([0, 1, 0, 1]),
        gradient_differs="TensorFlow's fails for a list of indices",
    ),
    *(
        Case(
            f"from_dense {dtype}",
            lambda tf, x: parts(tf.sparse.from_dense(x)),
            (np.array([[zero, one], [one, zero]], dtype),),
            lambda x: (np.int64([[0, 1], [1, 0]]), x[[0, 1], [1, 0]], np.int64([2, 2])),
        )
        for dtype, zero, one in [("int32", 0, 5), ("bool", False, True), ("object", b"", b"a")]
    ),
    case(
        "reshape",
        lambda tf, x: tf.sparse.to_dense(tf.sparse.reshape(x, [2, -1, 2])),
        lambda v: dense(v).reshape(2, 3, 2),
    ),
    Case(
        "reorder",
        lambda tf, v: parts(tf.sparse.reorder(sparse(tf, v, PLACES[SHUFFLE]))),
        (VALUES,),
        lambda v: (PLACES, v[np.argsort(SHUFFLE)], np.int64(SHAPE)),
        (*WIDE, "string"),
    ),
    case(
        "retain",
        lambda tf, x: parts(tf.sparse.retain(x, IDS > 2)),
        lambda v: (PLACES[IDS > 2], v[IDS > 2], np.int64(SHAPE)),
    ),
    case(
        "slice",
        lambda tf, x: tf.sparse.to_dense(tf.sparse.slice(x, [0, 1], [3, 9])),
        lambda v: dense(v)[:3, 1:],
        gradient_differs="its gradient is dense, where ours is IndexedSlices",
        dtypes=(*WIDE, "string"),
        first_only=NO_GRADIENT,
    ),
    Case(
        "fill_empty_rows",
        fill_empty_rows,
        (VALUES, Random(())),
        filled,
        (*WIDE, "string"),
        first_only=NO_GRADIENT,
    ),
    *(
        case(
            f"reduce_sum {axis} {keep}",
            lambda tf, x, axis=axis, keep=keep: tf.compat.v1.sparse_reduce_sum(x, axis, keep),
            lambda v, axis=axis, keep=keep: dense(v).sum(axis, keepdims=keep),
            dtypes=(*WIDE, "int32"),
        )
        for axis, keep in [(None, False), (0, False), (-1, True), ((1, 0), True)]
    ),
    case(
        "reduce_sum sparse",
        lambda tf, x: parts(tf.sparse.reduce_sum(x, 1, output_is_sparse=True)),
        lambda v: (np.int64([[0], [2], [3]]), dense(v).sum(1)[[0, 2, 3]], np.int64([4])),
        gradient_differs=NO_GRADIENT,
    ),
    *(
        product(a, b, first)
        for a in (False, True)
        for b in (False, True)
        for first in (True, a == b)[: 2 - (a == b)]
    ),
    case(
        "add",
        lambda tf, x, b: tf.raw_ops.SparseTensorDenseAdd(
            a_indices=x.indices, a_values=x.values, a_shape=x.dense_shape, b=b
        ),
        lambda v, b: dense(v) + b,
        Random(SHAPE),
    ),
    case("times", lambda tf, x, b: (x * b).values, lambda v, b: v * b[PLACES[:, 1]], Random((3,))),
    case(
        "over",
        lambda tf, x, b: (x / b).values,
        lambda v, b: v / b[PLACES[:, 0], 0],
        Random((4, 1), 1, 2),
        dtypes=(*WIDE, "int32"),
    ),
    *(
        segments(combiner, count, sparse_gradient)
        for combiner in ("sum", "mean", "sqrtn")
        for count, sparse_gradient in [(None, False), (6, True)]
    ),
    Case(
        "no segments",
        segment_sum(IDS[:0], IDS[:0]),
        (TABLE,),
        lambda x: x[:0],
        gradient_differs="it leaves the gradient uninitialized",
        first_only=NO_GRADIENT,
    ),
    *(one for combiner in ("sum", "mean", "sqrtn") for one in lookups(combiner)),
    Case(
        "safe with a default",
        safe_in_three_dimensions,
        (TABLE,),
        lambda x: (bags(x, "mean") + np.outer([0, 1, 0, 0], x[2])).reshape(2, 2, 2),
        first_only=NO_GRADIENT,
    ),
    sets("a-b", set.difference),
    sets("b-a", lambda a, b: b - a),
    sets("intersection", set.intersection),
    sets("UNION", set.union),
    Case(
        "cross of numbers",
        lambda tf, x: tf.raw_ops.SparseCross(
            indices=[],
            values=[],
            shapes=[],
            dense_inputs=[x, x],
            hashed_output=False,
            num_buckets=0,
            hash_key=0,
            out_type=tf.string,
            internal_type=tf.int64,
        ),
        (np.int64([[-7]]),),
        lambda _: as_rows([[b"-7_X_-7"]], object),
    ),
    Case("cross", cross(False), (Random((4, 2)),), crossed, ("string",)),
    Case(
        "hashed cross",
        cross(True, num_buckets=1000),
        (LETTERS,),
        lambda _: as_rows([[62, 95], [], [863, 863], [377]], np.int64),
    ),
    refuses("unsorted", lambda tf, x: tf.sparse.to_dense(x), "out of order", PLACES[SHUFFLE]),
    refuses("repeated", lambda tf, x: tf.sparse.to_dense(x), "same as", PLACES[[0, 1, 1, 2, 3]]),
    refuses("outside", lambda tf, x: tf.sparse.to_dense(x), r"\[1,1\] must be in", PLACES + 1),
    refuses("row", lambda tf, x: tf.sparse.fill_empty_rows(x, 0.0), r"in \[0, 4\)", PLACES + 1),
    refuses("size", lambda tf, x: tf.sparse.reshape(x, [5, -1]), "cannot take the shape"),
    refuses(
        "two open",
        lambda tf, x: tf.raw_ops.SparseReshape(
            input_indices=x.indices, input_shape=x.dense_shape, new_shape=[-1, -1]
        ),
        "one -1",
    ),
    refuses("axis", lambda tf, x: tf.sparse.reduce_sum(x, 2), "reduction_axes"),
    refuses("inner", lambda tf, x: tf.sparse.sparse_dense_matmul(x, tf.ones([2, 2])), "inner"),
    refuses("broadcast", lambda tf, x: x * [1.0, 2.0], "must broadcast"),
    refuses(
        "dense", lambda tf, x: tf.sparse.to_dense(x.values), "a SparseTensor", raises="TypeError"
    ),
    refuses("parts", lambda tf, x: x, "must have the shapes", PLACES[:, :1], raises="ValueError"),
    refuses(
        "combiner",
        lambda tf, x: tf.nn.embedding_lookup_sparse(x.values, x, None, "max"),
        "combiner",
        raises="ValueError",
    ),
    refusal("unsorted segments", segment_sum([0, 1], [1, 0]), TABLE, match="must be sorted"),
    refusal("segment count", segment_sum([0, 1], [0, 2], 2), TABLE, match="2"),
    refusal("segment row", segment_sum([0, 6], [0, 1]), TABLE, match="6"),
    refusal(
        "gradient row",
        lambda tf, x: tf.raw_ops.SparseSegmentSumGrad(
            grad=x, indices=[3], segment_ids=[0], output_dim0=2
        ),
        TABLE,
        match=r"must be in \[0, 2\)",
    ),
    refusal("set operation", set_operation("xor"), PLACES, PLACES, match="set_operation must be"),
    refusal("set shapes", set_operation("union"), PLACES, PLACES.T, match="last dimension"),
    refusal("cross rows", cross(False, rows=5), LETTERS, match="one number of rows"),
    refusal(
        "cross order",
        cross(False, PLACES[SHUFFLE]),
        LETTERS,
        match="sorted by row",
        differs="TensorFlow drops entries",
    ),
]
