import numpy as np
from case_table import ALL, FLOATS, LENGTHS, REFUSED, Case, Random


def made(function, expected, *args, **keywords):
    return Case(
        f"{function}{args}{keywords}",
        lambda tf: getattr(tf, function)(*args, **keywords),
        (),
        lambda: np.asarray(expected),
    )


def refused(function, *args, match, raises=REFUSED, differs=None):
    return Case(
        f"{function}{args}",
        lambda tf: getattr(tf, function)(*args),
        raises=raises,
        match=match,
        differs=differs,
    )


def number(value):
    return lambda dtype: np.array(value).astype(dtype)


def diagonals(align, k, rows, columns, expected):
    def run(tf):
        return tf.raw_ops.MatrixDiagV3(
            diagonal=[[1, 2], [3, 4]],
            k=k,
            num_rows=rows,
            num_cols=columns,
            padding_value=9,
            align=align,
        )

    return Case(f"MatrixDiagV3 {align}{k}{rows}{columns}", run, (), lambda: np.int32(expected))


def through_proto(**options):
    return lambda tf, x: tf.make_ndarray(tf.make_tensor_proto(x.numpy(), **options))


FILLING = [
    *(
        Case(
            f"fill{shape}",
            lambda tf, x, s=shape: tf.fill(s, x),
            (Random(()),),
            lambda x, s=shape: np.full(s, x),
            ALL,
        )
        for shape in [[], [2, 0], [300, 301], *([length] for length in LENGTHS)]
    ),
    *(
        Case(name, run, (Random((3, 5)),), model, ALL)
        for name, run, model in [
            ("zeros", lambda tf, x: tf.zeros(x.shape, x.dtype), np.zeros_like),
            ("ones", lambda tf, x: tf.ones(tf.shape(x), x.dtype), np.ones_like),
            ("zeros_like", lambda tf, x: tf.zeros_like(x), np.zeros_like),
            ("ones_like", lambda tf, x: tf.ones_like(x), np.ones_like),
            ("ones_like as", lambda tf, x: tf.ones_like(x, tf.int8), lambda x: np.ones(x.shape)),
            ("eye", lambda tf, x: tf.eye(3, 5, dtype=x.dtype), lambda _: np.eye(3, 5)),
        ]
    ),
    made("zeros", [0, 0, 0], 3),
    made("ones", 1, ()),
    made("zeros_like", [[0, 0]], [[1, 2]]),
    refused("zeros", [2, -1], match="negative"),
    refused("zeros", [2**40, 2**40], match="too large"),
    refused("fill", [2], [1, 2], match="value must have rank 0"),
    Case(
        "MatrixSetDiagV3",
        lambda tf, x, band: tf.raw_ops.MatrixSetDiagV3(input=x, diagonal=band, k=[0, 1]),
        (Random((2, 2)), Random((2, 2))),
        lambda x, band: np.array([[band[1, 0], band[0, 1]], [x[1, 0], band[1, 1]]]),
    ),
    Case(
        "MatrixSetDiagV3 of another shape",
        lambda tf, x, band: tf.raw_ops.MatrixSetDiagV3(input=x, diagonal=band, k=0),
        (Random((3, 3)), Random((3,))),
        lambda x, band: np.where(np.eye(3, dtype=bool), band, x),
    ),
    Case(
        "MatrixSetDiagV3 too long",
        lambda tf, x, band: tf.raw_ops.MatrixSetDiagV3(input=x, diagonal=band, k=0),
        (Random((2, 2)), Random((3,))),
        raises="InvalidArgumentError",
        match="diagonal",
    ),
    Case(
        "ParallelDynamicStitch",
        lambda tf, x: tf.raw_ops.ParallelDynamicStitch(indices=[[1, 0]], data=[x]),
        (Random((2, 3)),),
        lambda x: x[::-1],
    ),
    made("eye", np.eye(0), 0),
    made("eye", np.eye(4, 2), 4, 2),
    made("eye", np.tile(np.eye(2), (3, 1, 1, 1)), 2, batch_shape=[3, 1]),
    diagonals(
        "RIGHT_LEFT",
        1,
        -1,
        -1,
        [[[9, 1, 9], [9, 9, 2], [9, 9, 9]], [[9, 3, 9], [9, 9, 4], [9, 9, 9]]],
    ),
    diagonals("RIGHT_LEFT", [0, 1], -1, -1, [[3, 2], [9, 4]]),
    diagonals("LEFT_RIGHT", [0, 1], -1, -1, [[3, 1], [9, 4]]),
    diagonals("LEFT_RIGHT", [-1, 0], -1, -1, [[1, 9], [4, 2]]),
    diagonals("LEFT_LEFT", [-1, 0], 3, -1, [[1, 9], [3, 2], [9, 4]]),
]

CUT = "no gradient flows through it, as in TensorFlow"

COUNTING = [
    Case(
        "range",
        lambda tf, *xs: tf.range(*xs),
        (number(2), number(40), number(3)),
        np.arange,
        (*FLOATS, "int32", "int64"),
        no_differences=CUT,
    ),
    *(
        made("range", np.arange(*args), *args)
        for args in [
            (0,),
            (5,),
            (3, 3),
            (5, -3, -2),
            (0, 1, 0.25),
            (2.5,),
            (2**40, 2**40 + 2),
            (100001,),
        ]
    ),
    made("range", np.arange(0, 1, 0.1), 0, 1, 0.1),
    made("range", [0, 1, 2], 3, dtype="float64"),
    Case(
        "range over all integers",
        lambda tf: tf.range(-(2**63), 2**63 - 1, 2**62, "int64"),
        (),
        lambda: np.int64([-2, -1, 0, 1]) << 62,
        differs="it overflows",
    ),
    refused("range", 0, 5, 0, match="delta must not be 0"),
    refused("range", 5, 0, match="delta is positive"),
    refused("range", 0.0, np.inf, match="63 bits"),
    Case(
        "linspace",
        lambda tf, a, b: tf.linspace(a, b, 7),
        (number(-1), number(2)),
        lambda a, b: np.linspace(a, b, 7),
        FLOATS,
    ),
    *(made("linspace", np.linspace(1, 4, num), 1, 4, num) for num in (0, 1, 2, 5)),
    *(
        made(
            "linspace",
            np.linspace([0.0, 5], [[1.0], [2]], 4, axis=axis),
            [0.0, 5],
            [[1.0], [2]],
            4,
            axis=axis,
        )
        for axis in (0, 1, -1)
    ),
]

MARKING = [
    Case(
        "one_hot",
        lambda tf, on, off: tf.one_hot([2, 0], 3, on, off),
        (number(1), number(0)),
        lambda *_: np.eye(3)[[2, 0]],
        ALL,
        no_differences=CUT,
    ),
    Case(
        "one_hot indices",
        lambda tf, x: tf.one_hot(x, 5),
        (Random((2, 3), 0, 4),),
        lambda x: np.eye(5)[x],
        ("uint8", "int8", "int32", "int64"),
    ),
    made("one_hot", [[0, 0], [0, 0], [0, 1]], [-1, 2, 1], 2),
    made("one_hot", [[[5, 0], [0, 0], [0, 5]]], [[0, 2]], 3, 5, axis=1),
    made("one_hot", [0, 1], 1, 2, dtype="int64"),
    made("one_hot", np.zeros((1, 0)), [0], 0),
    refused("one_hot", [0], -1, match="negative"),
    refused("one_hot", [0], 2, 1, 0.0, match="int32", raises="TypeError"),
    made("sequence_mask", [[True, False], [False, False], [True, True]], [1, 0, 2]),
    made("sequence_mask", [[[1, 1, 0]]], [[2]], 3, "float32"),
    refused("sequence_mask", [1], [2], match="scalar", raises="ValueError"),
]

PROTO = "a proto is made from a value, outside any graph"
PROTOS = [
    *(
        Case(
            f"proto{shape}", through_proto(), (Random(shape),), lambda x: x, ALL, no_gradient=PROTO
        )
        for shape in [(), (0,), (2, 3)]
    ),
    Case(
        "proto repeats the last value",
        through_proto(shape=[2, 2]),
        (Random((2,)),),
        lambda x: x[[[0, 1], [1, 1]],],
        ("float32", "int64"),
        no_gradient=PROTO,
    ),
    Case("proto is too small", through_proto(shape=[1]), (Random((2,)),), raises="ValueError"),
    Case(
        "proto verifies",
        through_proto(shape=[2, 1], verify_shape=True),
        (Random((2,)),),
        raises="TypeError",
    ),
    Case(
        "proto converts",
        lambda tf, x: tf.constant(tf.make_tensor_proto(x)),
        (Random((2,)),),
        lambda x: x,
        ALL,
        differs="it takes no message as a value",
        no_gradient=PROTO,
    ),
]

CASES = FILLING + COUNTING + MARKING + PROTOS
