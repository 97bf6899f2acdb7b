import numpy as np
from case_table import ALL, FLOATS, INTEGERS, LENGTHS, NUMBERS, Case, Random, refusal

S = np.s_
OURS = "TensorFlow has no such update"
RULE_FAILS = "TensorFlow's rule fails on it"
COMMON = ("float32", "float64", "int32", "int64")
CUBE = Random((4, 5, 6))
TABLE = Random((5, 3))
ROWS = np.int32([[4, 0, 4], [2, 4, 0]])
POINTS = np.int64([[3, 1], [0, 4], [3, 1]])


def of_variable(run):
    """The same case, with its first input in a variable."""
    return lambda tf, start, *rest: run(tf, tf.Variable(start), *rest)


def twins(name, run, *rest, **options):
    return [
        Case(name, run, *rest, **options),
        Case(f"{name} of a variable", of_variable(run), *rest, **options),
    ]


def updated(update):
    def run(tf, start, *rest):
        variable = tf.Variable(start)
        update(tf, variable, *rest)
        return variable.read_value()

    return run


def scattered(method):
    return updated(lambda tf, v, i, values: getattr(v, method)(tf.IndexedSlices(values, i)))


def in_turn(combine, coordinates=False):
    """The model of a scatter: one update after another."""

    def model(start, indices, values):
        result = start.copy()
        outer = indices.shape[:-1] if coordinates else indices.shape
        for place in np.ndindex(outer):
            part = tuple(indices[place]) if coordinates else indices[place]
            result[part] = combine(result[part], values[place] if values.ndim else values)
        return result

    return model


def replace(_, new):
    return new


def with_slice(key, combine):
    def model(start, value):
        result = start.copy()
        result[key] = combine(result[key], value)
        return result

    return model


KEYS = [
    *(0, -1, np.int64(2), (), None, ..., S[:], S[1:3], S[3:1], S[::-1], S[-100:100], S[2**40 :]),
    *(S[1, 2, 3], S[:, -2], S[..., 0], S[None, ..., None], S[1, ..., ::2], S[3:0:-2, None, 1:]),
    *(S[100:-100:-1], S[:, :: 2**40], S[:, 2:2, 1], S[-1, -1, ..., -1], S[1:2, :, :], S[-5::-1]),
]

SLICES = [
    *(
        case
        for key in KEYS
        for case in twins(f"x[{key}]", lambda _, x, k=key: x[k], (CUBE,), lambda x, k=key: x[k])
    ),
    *twins(
        "every dtype",
        lambda _, x: (x[1], x[::-1, 1:, ::2]),
        (CUBE,),
        lambda x: (x[1], x[::-1, 1:, ::2]),
        ALL,
    ),
    *twins(
        "tensors in a key",
        lambda tf, x, i: x[i, i - 1 : tf.Variable(4), ::-i],
        (CUBE, np.int32(2)),
        lambda x, _: x[2, 1:4, ::-2],
    ),
    *twins("x[mask]", lambda _, x: x[x > 0], (CUBE,), lambda x: x[x > 0]),
    Case("new axis of a scalar", lambda _, x: x[None], (Random(()),), lambda x: x[None]),
    Case("slice of nothing", lambda _, x: x[1, ::-1], (Random((2, 0)),), lambda x: x[1]),
    refusal("index past the end", lambda _, x: x[5], TABLE, match="5 is out of bounds"),
    refusal(
        "index before the start",
        of_variable(lambda _, x: x[0, -4]),
        TABLE,
        match="-4 is out of bounds",
    ),
    refusal("too many indices", lambda _, x: x[0, 0, 0], TABLE, match="too many"),
    refusal("index of a scalar", lambda _, x: x[0], Random(()), match="scalar"),
    refusal("zero step", lambda _, x: x[::0], TABLE, match="zero"),
    refusal("two ellipses", lambda _, x: x[..., ...], TABLE, match="one ellipsis"),
    refusal("float index", lambda _, x: x[1.0], TABLE, match="integer", raises="TypeError"),
    refusal(
        "vector index", lambda tf, x: x[tf.constant([0])], TABLE, match="gather", raises="TypeError"
    ),
    refusal(
        "short mask", lambda _, x: x[np.array([True])], TABLE, match="mask", raises="ValueError"
    ),
    Case(
        "slice",
        lambda tf, x: tf.slice(x, [1, 0, 6], [2, -1, 0]),
        (CUBE,),
        lambda x: x[1:3, :, 6:],
    ),
    Case(
        "slice to the end",
        lambda tf, x: tf.slice(x, np.int64([1, 2, 3]), [-1, 2, -1]),
        (CUBE,),
        lambda x: x[1:, 2:4, 3:],
        ALL,
    ),
    Case("slice of a scalar", lambda tf, x: tf.slice(x, *np.zeros((2, 0), "i")), (1.0,), np.copy),
    refusal("slice too long", lambda tf, x: tf.slice(x, [3, 0], [3, 1]), TABLE, match=r"size\[0\]"),
    refusal(
        "slice begins early", lambda tf, x: tf.slice(x, [0, -1], [1, 1]), TABLE, match=r"begin\[1\]"
    ),
    refusal("slice of another rank", lambda tf, x: tf.slice(x, [0], [1]), TABLE, match="begin"),
    Case(
        "strided_slice",
        lambda tf, x: tf.strided_slice(x, [1, 3], [2, 0], [1, -1], end_mask=2, shrink_axis_mask=1),
        (CUBE,),
        lambda x: x[1, 3::-1],
    ),
    Case("default strides", lambda tf, x: tf.strided_slice(x, [1], [3]), (CUBE,), lambda x: x[1:3]),
    refusal(
        "uneven bounds",
        lambda tf, x: tf.strided_slice(x, [0], [1, 1], [1]),
        TABLE,
        match="one length",
    ),
    Case(
        "StridedSliceGrad",
        lambda tf, dy: tf.raw_ops.StridedSliceGrad(
            shape=[4, 3], begin=[3], end=[0], strides=[-2], dy=dy
        ),
        (Random((2, 3)),),
        lambda dy: with_slice(S[3:0:-2], replace)(np.zeros((4, 3), dy.dtype), dy),
        ALL,
    ),
    Case(
        "TensorStridedSliceUpdate",
        lambda tf, x, value: tf.raw_ops.TensorStridedSliceUpdate(
            input=x, begin=[0, 4], end=[4, 0], strides=[3, -2], value=value
        ),
        (CUBE, Random((6,))),
        with_slice(S[0:4:3, 4:0:-2], replace),
        ALL,
    ),
    *(
        Case(
            f"v[{key}].{method}{shape}",
            updated(lambda _, v, value, k=key, m=method: getattr(v[k], m)(value)),
            (CUBE, Random(shape)),
            with_slice(key, combine),
            dtypes,
            differs=None if method == "assign" else OURS,
        )
        for key, shape in [(-1, (5, 6)), (2, ()), (S[::-2, 1], (1, 1, 6)), (S[..., 2:5], (5, 1))]
        for method, combine, dtypes in [
            ("assign", replace, ALL),
            ("assign_add", np.add, NUMBERS),
            ("assign_sub", np.subtract, NUMBERS),
        ]
    ),
    refusal(
        "value too long",
        of_variable(lambda _, v: v[0].assign([1.0, 2.0])),
        TABLE,
        match=r"\[3\].*\[2\]",
    ),
]

GATHERS = [
    *(
        case
        for width in LENGTHS
        for case in twins(
            f"gather rows of {width}",
            lambda tf, x, i: tf.gather(x, i),
            (Random((5, width)), ROWS),
            lambda x, i: x[i],
            ALL if width < 5 else ("float32",),
        )
    ),
    *(
        case
        for axis in (0, 1, -1)
        for indices in (np.int64(3), np.int32([]), np.int64([[3, 0], [1, 3]]))
        for case in twins(
            f"gather {indices.shape} along {axis}",
            lambda tf, x, i, a=axis: tf.gather(x, i, axis=a),
            (CUBE, indices),
            lambda x, i, a=axis: np.take(x, i, a),
        )
    ),
    *(
        case
        for axis in (1, 2)
        for case in twins(
            f"gather batches along {axis}",
            lambda tf, x, i, a=axis: tf.gather(x, i, axis=a, batch_dims=1),
            (Random((2, 5, 6)), ROWS),
            lambda x, i, a=axis: np.stack([np.take(x[b], i[b], a - 1) for b in range(2)]),
        )
    ),
    Case(
        "int16 indices", lambda tf, x, i: tf.gather(x, i), (TABLE, np.int16(4)), lambda x, i: x[i]
    ),
    Case(
        "Gather",
        lambda tf, x, i: tf.raw_ops.Gather(params=x, indices=i),
        (TABLE, ROWS),
        lambda x, i: x[i],
    ),
    refusal(
        "gather past the end",
        lambda tf, x: tf.gather(x, [[0, 5]]),
        TABLE,
        match=r"indices\[0,1\] = 5",
    ),
    refusal(
        "negative row",
        of_variable(lambda tf, v: tf.gather(v, [-1])),
        TABLE,
        match=r"-1 is not in \[0, 5",
    ),
    refusal("gather from a scalar", lambda tf, x: tf.gather(x, [0]), Random(()), match="rank"),
    refusal("gather along no axis", lambda tf, x: tf.gather(x, [0], axis=2), TABLE, match="axis"),
    refusal(
        "uneven batches", lambda tf, x: tf.gather(x, [[0]], batch_dims=1), TABLE, match="agree"
    ),
    *(
        case
        for indices in (POINTS, POINTS[0], POINTS[None, :, :1], POINTS[:0], np.int32([[3, 4, 5]]))
        for case in twins(
            f"gather_nd {indices.shape}",
            lambda tf, x, i: tf.gather_nd(x, i),
            (CUBE, indices),
            lambda x, i: x[tuple(np.moveaxis(i, -1, 0))],
            ALL,
            gradient_differs=RULE_FAILS if indices.ndim == 1 else None,
        )
    ),
    Case(
        "gather_nd with no coordinates",
        lambda tf, x, i: tf.gather_nd(x, i),
        (TABLE, np.zeros((2, 0), np.int32)),
        lambda x, _: np.stack([x, x]),
        gradient_differs=RULE_FAILS,
    ),
    *twins(
        "gather_nd batches",
        lambda tf, x, i: tf.gather_nd(x, i, batch_dims=1),
        (Random((2, 5, 6)), ROWS[..., None]),
        lambda x, i: np.stack([x[b, i[b, :, 0]] for b in range(2)]),
    ),
    Case(
        "gather_nd ignores",
        lambda tf, x: tf.gather_nd(x, [[5], [1], [-1]], bad_indices_policy="IGNORE"),
        (TABLE,),
        lambda x: x[[1, 1, 1]] * [[0], [1], [0]],
        gradient_differs=RULE_FAILS,
    ),
    refusal(
        "gather_nd past the end",
        lambda tf, x: tf.gather_nd(x, [[0, 3]]),
        TABLE,
        match=r"3 is not in",
    ),
    refusal(
        "gather_nd too deep", lambda tf, x: tf.gather_nd(x, [[0, 0, 0]]), TABLE, match="at most 2"
    ),
    refusal(
        "odd policy",
        lambda tf, x: tf.gather_nd(x, [[0]], bad_indices_policy="x"),
        TABLE,
        match="IGNORE",
        differs="TensorFlow raises NotFoundError",
    ),
    *twins(
        "embedding_lookup",
        lambda tf, x, i: tf.nn.embedding_lookup(x, i, max_norm=4),
        (TABLE, ROWS),
        lambda x, i: x[i] * 4 / np.maximum(np.linalg.norm(x[i], axis=-1, keepdims=True), 4),
    ),
    Case(
        "embedding_lookup in shards",
        lambda tf, x, i: tf.nn.embedding_lookup([x[:3], x[3:6], x[6:8], x[8:]], i),
        (Random((10, 2)), np.arange(10)[::-1].reshape(2, 5)),
        lambda x, i: x[i],
    ),
    refusal(
        "id past the shards",
        lambda tf, x: tf.nn.embedding_lookup([x, x], [10]),
        TABLE,
        match="not in",
    ),
]

SCATTERS = [
    *(
        Case(
            f"scatter_{kind}{shape}{dtypes[0]}",
            scattered(f"scatter_{kind}"),
            (TABLE, ROWS, Random(shape, low=1)),
            in_turn(combine),
            dtypes,
            slack=4,
        )
        for shape in [(2, 3, 3), ()]
        for kind, combine, dtypes in [
            ("update", replace, ALL),
            ("add", np.add, NUMBERS),
            ("sub", np.subtract, NUMBERS),
            ("mul", np.multiply, NUMBERS),
            ("div", np.divide, FLOATS),
            ("div", lambda x, y: np.trunc(x / y), INTEGERS),
            ("min", np.minimum, NUMBERS),
            ("max", np.maximum, NUMBERS),
        ]
    ),
    *(
        Case(
            f"scatter_add rows of {width}",
            scattered("scatter_add"),
            (Random((5, width)), ROWS.astype(np.int64), Random((2, 3, width))),
            in_turn(np.add),
            COMMON,
        )
        for width in LENGTHS
    ),
    *(
        Case(
            f"{name}_{kind}",
            run,
            (CUBE, POINTS, Random((3, 6))),
            in_turn(combine, coordinates=True),
            dtypes,
            slack=4,
            no_differences="a replaced update gets a gradient too" if kind == "update" else None,
        )
        for kind, combine, dtypes in [
            ("update", replace, ALL),
            ("add", np.add, NUMBERS),
            ("sub", np.subtract, NUMBERS),
            ("min", np.minimum, NUMBERS),
            ("max", np.maximum, NUMBERS),
        ]
        for name, run in [
            ("tensor_scatter", lambda tf, *a, k=kind: getattr(tf, f"tensor_scatter_nd_{k}")(*a)),
            ("scatter_nd", updated(lambda _, v, *a, k=kind: getattr(v, f"scatter_nd_{k}")(*a))),
        ]
    ),
    Case(
        "a variable takes a vector as a column",
        updated(lambda _, v, i, values: v.scatter_nd_add(i, values)),
        (TABLE, ROWS[0], Random((3, 3))),
        in_turn(np.add),
        differs="TensorFlow silently applies only the first",
    ),
    Case(
        "batch_scatter_update",
        scattered("batch_scatter_update"),
        (Random((2, 5, 2)), ROWS, Random((2, 3, 2))),
        lambda x, i, values: np.stack(list(map(in_turn(replace), x, i, values))),
    ),
    Case(
        "scatter_nd",
        lambda tf, i, values: tf.scatter_nd(i, values, [4, 5, 2]),
        (POINTS, Random((3, 2))),
        lambda i, values: in_turn(np.add, True)(np.zeros((4, 5, 2), values.dtype), i, values),
        ALL,
    ),
    Case(
        "scatter_nd ignores",
        lambda tf: tf.scatter_nd([[3], [1], [-1]], [5, 6, 7], [3], bad_indices_policy="IGNORE"),
        numpy=lambda: np.int32([0, 6, 0]),
    ),
    refusal(
        "scatter_nd past the end", lambda tf: tf.scatter_nd([[3]], [1], [3]), match="3 is not in"
    ),
    refusal("scatter_nd of a vector", lambda tf: tf.scatter_nd([1], [1], [3]), match="rank"),
    refusal("negative shape", lambda tf: tf.scatter_nd([[0]], [1], [-3]), match="negative"),
    refusal(
        "short updates",
        lambda tf, x: tf.tensor_scatter_nd_add(x, [[0]], [[1.0]]),
        TABLE,
        match=r"\[1,3\]",
    ),
    refusal(
        "bad row", scattered("scatter_add"), TABLE, np.int32([5]), Random(()), match="5 is not in"
    ),
    refusal("bad rows", scattered("scatter_add"), TABLE, ROWS, Random((6, 3)), match="updates"),
]


def parts(x, keys):
    return [x[keys == part] for part in range(5)]


MASKS = [
    *(
        Case(
            f"where{shape}",
            lambda tf, x: tf.where(x),
            (Random(shape, -1, 1),),
            np.argwhere,
            ALL,
            tf_dtypes=(*COMMON, "bool", "int8", "uint8"),
        )
        for shape in [(0,), (33,), (3, 0), (3, 1, 7)]
    ),
    Case("where()", lambda tf, x: tf.where(x), (True,), np.argwhere, differs="TensorFlow refuses"),
    Case("where -0 and NaN", lambda tf, x: tf.where(x), (np.float32([-0.0, np.nan]),), np.argwhere),
    Case(
        "where selects",
        lambda tf, x: tf.where(x[:, :1] > 0, x[0], 7),
        (TABLE,),
        lambda x: np.where(x[:, :1] > 0, x[0], 7),
        COMMON,
    ),
    refusal(
        "where without y",
        lambda tf, x: tf.where(x > 0, x),
        TABLE,
        match="both",
        raises="ValueError",
    ),
    *(
        Case(
            f"boolean_mask{shape} at {axis}",
            lambda tf, x, mask, a=axis: tf.boolean_mask(x, mask > 0, axis=a),
            (CUBE, Random(shape)),
            lambda x, mask, a=axis: x[(S[:],) * a + (mask > 0,)],
        )
        for shape, axis in [((4,), 0), ((4, 5), 0), ((5, 6), 1), ((6,), 2)]
    ),
    refusal(
        "scalar mask",
        lambda tf, x: tf.boolean_mask(x, True),
        TABLE,
        match="rank",
        raises="ValueError",
    ),
    *(
        Case(
            f"dynamic_partition{shape}",
            lambda tf, x, keys: tf.dynamic_partition(x, keys, 5),
            (Random(shape), keys),
            parts,
            ALL,
        )
        for shape, keys in [((2, 3), ROWS), ((2, 3, 4), ROWS), ((3,), np.int32(1))]
    ),
    refusal("no such partition", lambda tf: tf.dynamic_partition([1], [2], 2), match="2 is not in"),
    refusal(
        "few partitions", lambda tf, x: tf.dynamic_partition(x, [0], 2), TABLE, match="start with"
    ),
    Case(
        "dynamic_stitch",
        lambda tf, x, y: tf.dynamic_stitch([[[3, 0], [1, 2]], 0], [x, y]),
        (Random((2, 2, 3)), Random((3,))),
        lambda x, y: np.stack([y, x[1, 0], x[1, 1], x[0, 0]]),
        ALL,
    ),
    refusal("negative place", lambda tf: tf.dynamic_stitch([[-1]], [[1]]), match="-1 is not in"),
    refusal(
        "uneven rows", lambda tf, x: tf.dynamic_stitch([0, 1], [x, x[0]]), TABLE, match="rows like"
    ),
]

CASES = [*SLICES, *GATHERS, *SCATTERS, *MASKS]
