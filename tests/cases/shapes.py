import itertools

import numpy as np
from case_table import ALL, LENGTHS, REFUSED, Case, Random

WIDTHS = ("float32", "int64", "float16", "uint8")  # A dtype of each size.


def moved(function, model, shape, *args, dtypes=WIDTHS, **options):
    """`tf.function(x, *args)` against `model(x, *args)`."""
    return Case(
        f"{function}{shape}{args}",
        lambda tf, x: getattr(tf, function)(x, *args),
        (Random(shape, 0, 100),),
        lambda x: model(x, *args),
        dtypes,
        **options,
    )


def joined(function, model, shapes, axis, dtypes=WIDTHS):
    return Case(
        f"{function}{shapes}{axis}",
        lambda tf, *xs: getattr(tf, function)(list(xs), axis),
        tuple(Random(shape, 0, 100) for shape in shapes),
        lambda *xs: model(xs, axis),
        dtypes,
    )


def refused(function, shape, *args, match, raises=REFUSED, **options):
    return moved(
        function, None, shape, *args, dtypes=("float32",), raises=raises, match=match, **options
    )


def raw(op, expected, **arguments):
    return Case(
        f"{op}{arguments}", lambda tf: getattr(tf.raw_ops, op)(**arguments), (), lambda: expected
    )


def split(x, pieces, axis):
    if isinstance(pieces, list):
        rest = x.shape[axis] - sum(pieces) - 1
        pieces = np.cumsum([rest if size < 0 else size for size in pieces])[:-1]
    return np.split(x, pieces, axis)


def pad(x, paddings, mode="CONSTANT", value=0):
    options = {"constant_values": value} if mode == "CONSTANT" else {}
    return np.pad(x, paddings, mode.lower(), **options)


def unstack(x, _, axis):
    return list(np.moveaxis(x, axis, 0))


MEASURING = [
    *(
        moved(function, model, shape, dtypes=ALL)
        for function, model in [
            ("shape", lambda x: np.int32(x.shape)),
            ("size", np.size),
            ("rank", np.ndim),
        ]
        for shape in [(), (2, 0, 3), (4, 5)]
    ),
    moved("shape", lambda x, _: np.int64(x.shape), (2, 3), "int64"),
    Case(
        "shape_n",
        lambda tf, *xs: tf.shape_n(xs),
        (Random((2,)), Random((1, 3))),
        lambda *_: [np.int32([2]), np.int32([1, 3])],
    ),
    raw("BroadcastArgs", np.int32([4, 2, 0]), s0=[2, 1], s1=[4, 1, 0]),
    *(
        raw("BroadcastGradientArgs", [np.int32(r0), np.int32(r1)], s0=s0, s1=s1)
        for s0, s1, r0, r1 in [
            ([2, 3, 1], [3, 5], [2], [0]),
            ([2, 1], [2, 1], [], []),
            ([1, 1], [1], [0, 1], [0, 1]),
            ([2, 1, 3], [1, 3], [1], [0, 1]),
        ]
    ),
    raw(
        "ConcatOffset",
        [np.int32([0, n]) for n in (0, 3, 4)],
        concat_dim=-1,
        shape=[[2, 3], [2, 1], [2, 5]],
    ),
    raw("InvertPermutation", np.int32([2, 0, 1]), x=[1, 2, 0]),
    *(
        Case(
            f"InvertPermutation{x}",
            lambda tf, x: tf.raw_ops.InvertPermutation(x=x),
            (np.int32(x),),
            raises=REFUSED,
            match=match,
        )
        for x, match in [([0, 0], "0 twice"), ([0, 2], r"\[0, 2\)")]
    ),
]

RESHAPING = [
    moved("reshape", np.reshape, (2, 6), [3, -1], dtypes=ALL),
    moved("reshape", np.reshape, (1, 1), []),
    moved("reshape", np.reshape, (), [-1]),
    moved("reshape", np.reshape, (0, 4), [-1, 2]),
    moved("reshape", lambda x, _: x.reshape(0, 2, 2), (0, 4), [0, -1, 2]),
    Case(
        "reshape to a list that holds a tensor",
        lambda tf, x: tf.reshape(x, [tf.size(x, tf.int64), 1]),
        (Random((2, 3)),),
        lambda x: x.reshape(6, 1),
    ),
    refused("reshape", (2, 3), [4, -1], match=r"6 elements.*\[4,\?\]"),
    refused("reshape", (2, 3), [-1, -1], match="one -1"),
    refused("reshape", (2, 3), [-2, -3], match="-1 or more"),
    refused("reshape", (2, 3), [2**31 - 1] * 3, match="too large"),
    moved("squeeze", np.squeeze, (1, 2, 1, 0)),
    moved("squeeze", np.squeeze, (1, 2, 1), -1),
    moved("squeeze", np.squeeze, (1, 2, 1, 1), (0, 2)),
    refused("squeeze", (1, 2), 1, match="must be 1"),
    refused("squeeze", (1, 2), 2, match=r"\[-2, 2\)"),
    *(moved("expand_dims", np.expand_dims, (2, 3), axis) for axis in range(-3, 3)),
    refused("expand_dims", (2, 3), 3, match=r"\[-3, 3\)"),
    refused("expand_dims", (1,) * 32, 0, match="at most 32", differs="its limit is higher"),
    moved("ensure_shape", lambda x, _: x, (2, 3), [None, 3]),
    refused("ensure_shape", (2, 3), [None, 2], match=r"\[\?,2\].*\[2,3\]"),
    moved(
        "bitcast", lambda x, to: x[..., None].view(to), (3,), "uint8", dtypes=("float32", "int64")
    ),
    moved("bitcast", lambda x, to: x.view(to)[:, 0], (3, 4), "int32", dtypes=("uint8",)),
    refused("bitcast", (3,), "int64", match="must be 2"),
]

ARRANGING = [
    moved("transpose", np.transpose, (2, 3, 4), dtypes=ALL),
    *(
        moved("transpose", np.transpose, shape)
        for shape in [(), (5,), (0, 3), (300, 517), (2, 9001), (9001, 5)]
    ),
    *(moved("transpose", np.transpose, (rows, length)) for rows in (4, 33) for length in LENGTHS),
    *(
        moved("transpose", np.transpose, shape, perm)
        for shape in [(3, 17, 2, 35), (9, 1, 70, 3)]
        for perm in itertools.permutations(range(4))
    ),
    refused("transpose", (2, 3), [0, 0], match="0 twice"),
    refused("transpose", (2, 3), [0, 2], match=r"\[-2, 2\)"),
    refused("transpose", (2, 3), [0], match=r"perm must have the shape \[2\]"),
    moved("broadcast_to", np.broadcast_to, (3, 1), [2, 3, 5], dtypes=ALL),
    *(
        moved("broadcast_to", np.broadcast_to, shape, target)
        for shape, target in [((), [7]), ((1,), [0]), ((3,), [5000, 3]), ((500, 1), [500, 300])]
    ),
    refused("broadcast_to", (3,), [2, 2], match="cannot be broadcast"),
    moved("tile", np.tile, (2, 3), [2, 3], dtypes=ALL, tf_dtypes=WIDTHS),
    *(
        moved("tile", np.tile, shape, multiples)
        for shape, multiples in [((2, 3), [0, 1]), ((1, 5, 1), [3, 1, 40]), ((70, 90), [4, 5])]
    ),
    refused("tile", (2,), [-1], match="negative"),
    refused("tile", (2, 2), [1], match="multiples must have the shape"),
    *(moved("reverse", np.flip, (3, 4, 70), axes) for axes in ([], [0], [-1], [1, 2], [2, 0, 1])),
    *(moved("reverse", np.flip, (2, length), [1]) for length in LENGTHS),
    moved("reverse", np.flip, (40, 30, 3), [1], dtypes=ALL),
    refused("reverse", (2, 3), [1, -1], match="1 twice"),
    *(
        moved("roll", np.roll, (3, 4, 5), shift, axis, tf_dtypes=WIDTHS[:2])
        for shift, axis in [(1, 0), (-7, -1), (4, 1), ([1, 2, 3], [0, 1, 2]), ([1, 2], [2, 2])]
    ),
    moved("roll", np.roll, (0, 2), 1, 0, tf_dtypes=()),
    refused("roll", (2, 3), [1, 1], [0], match="axis must have the shape"),
    refused("roll", (2, 3), 1, 2, match=r"\[-2, 2\)"),
]

PADDING = [
    moved("pad", pad, (2, 3), [[1, 0], [2, 3]], dtypes=ALL),
    moved("pad", pad, (0, 3), [[1, 1], [0, 1]], "CONSTANT", 7),
    moved("pad", pad, (2, 200, 190, 3), [[0, 0], [2, 1], [1, 2], [0, 0]], "CONSTANT", 7),
    moved("pad", pad, (3, 2, 4), [[2, 1], [0, 1], [3, 3]], "REFLECT"),
    moved("pad", pad, (3, 2, 4), [[3, 1], [0, 2], [1, 4]], "SYMMETRIC"),
    refused("pad", (2,), [[-1, 0]], match="negative"),
    refused("pad", (2,), [1, 0], match=r"shape \[1,2\]"),
    refused("pad", (2,), [[2, 0]], "REFLECT", match="only 1 elements"),
    refused("pad", (2,), [[0, 0]], "WRAP", match="mode", raises="ValueError"),
]

JOINING = [
    joined("concat", np.concatenate, [(2, 3), (2, 0), (2, 1)], -1, ALL),
    joined("concat", np.concatenate, [(2, 3)], 0),
    joined("concat", np.concatenate, [(0, 3), (0, 1)], 1),
    joined("concat", np.concatenate, [(3, 50001), (3, 7), (3, 40000)], 1),
    joined("concat", np.concatenate, [(30001, 2), (30001, 3)], 1),
    joined("concat", np.concatenate, [(3, length) for length in LENGTHS], 1),
    Case(
        "concat casts arrays and lists",
        lambda tf, x: tf.concat([[1], x, np.ones(1)], 0),
        (Random((2,)),),
        lambda x: np.r_[1, x, 1],
    ),
    Case(
        "Concat",
        lambda tf, *xs: tf.raw_ops.Concat(concat_dim=1, values=xs),
        (Random((2, 1)), Random((2, 2))),
        lambda *xs: np.hstack(xs),
    ),
    *(
        Case(
            f"{function} of unlike shapes",
            lambda tf, *xs, f=function: getattr(tf, f)(xs, 0),
            (Random((2, 1)), Random((2, 2))),
            raises=REFUSED,
            match=r"values\[1\].*\[2,2\]",
        )
        for function in ("concat", "stack")
    ),
    Case("concat of scalars", lambda tf: tf.concat([1, 2], 0), raises=REFUSED, match="stack"),
    joined("stack", np.stack, [()] * 3, 0, ALL),
    *(joined("stack", np.stack, [(2, 5)] * 3, axis) for axis in range(-3, 3)),
    Case("stack of numbers", lambda tf: tf.stack([1, 2.5]), (), lambda: np.float32([1, 2.5])),
    Case("stack axis", lambda tf: tf.stack([[1], [2]], 2), raises="ValueError", match="axis"),
    *(moved("unstack", unstack, (2, 3, 4), None, axis) for axis in (0, 1, -1)),
    moved("unstack", unstack, (0, 3), None, 0),
    moved("unstack", unstack, (3,), None, 0, dtypes=ALL),
    refused("unstack", (2, 3), 3, match="num is 3"),
    refused("unstack", (2, 3), None, 2, match="axis", raises="ValueError"),
    moved("split", split, (4, 6), 3, 1, dtypes=ALL),
    *(
        moved("split", split, shape, pieces, axis)
        for shape, pieces, axis in [
            ((4, 6), 1, 0),
            ((4, 6), [1, 0, -1, 2], -1),
            ((30001, 5), [2, 3], 1),
            ((100000, 2), 4, 0),
        ]
    ),
    refused("split", (4,), 3, match="3 equal pieces"),
    refused("split", (4,), [1, 2], match="add up to 4"),
    refused("split", (4,), [-1, -1], match="one -1"),
]

CASES = MEASURING + RESHAPING + ARRANGING + PADDING + JOINING
