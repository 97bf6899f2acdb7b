"""Cases for the corners of gradient rules: ties, zeros, and axes that a graph learns in its run."""

import numpy as np
from case_table import Case, Random

CUBE = Random((2, 3, 4), 0.5, 2)
TIES = np.float64([[2, 2, 1], [0, 3, 3], [0, 0, 5]])
SEGMENTS = np.int32([[0, 0, 0], [1, 1, 1], [2, 2, -1]])
WIDE = ("float64",)


def with_axes(name, model, axes, keepdims):
    return Case(
        f"{name} over fed {axes} {keepdims}",
        lambda tf, x, axes: getattr(tf, name)(x, axes, keepdims),
        (CUBE, np.int64(axes)),
        lambda x, axes: model(x, tuple(axes.ravel()), keepdims=keepdims),
        WIDE,
    )


def fed(name, run, model, *arguments, **options):
    return Case(f"fed {name}", run, (CUBE, *map(np.int32, arguments)), model, WIDE, **options)


def by_segment(name, expected):
    return Case(
        f"segment {name} with ties and zeros",
        lambda tf, x, ids: getattr(tf.math, f"unsorted_segment_{name}")(x, ids, 3),
        (TIES, SEGMENTS),
        lambda *_: np.float64(expected),
    )


CASES = [
    *(
        with_axes(f"reduce_{name}", getattr(np, name), axes, keepdims)
        for name in ("sum", "mean", "prod", "max")
        for axes, keepdims in [(-2, False), ([-1, 0], False), ([1, 2], True), ([], False)]
    ),
    Case(
        "prod of two axes",
        lambda tf, x: tf.reduce_prod(x, [-1, 0]),
        (CUBE,),
        lambda x: x.prod((0, 2)),
        WIDE,
    ),
    *(
        Case(
            f"{name} with ties and zeros",
            lambda tf, x, name=name: getattr(tf, f"reduce_{name}")(x, 1),
            (TIES,),
            lambda x, name=name: getattr(np, name)(x, 1),
        )
        for name in ("max", "min", "prod")
    ),
    Case(
        "cumprod with zeros",
        lambda tf, x: tf.math.cumprod(x, 1),
        (TIES,),
        lambda x: x.cumprod(1),
        second_differs="neither is exact for two zeros in one row",
    ),
    by_segment("max", [2, 3, 0]),
    by_segment("min", [1, 0, 0]),
    by_segment("prod", [4, 0, 0]),
    Case(
        "scatter max with ties",
        lambda tf, x, updates: tf.tensor_scatter_nd_max(x, [[0], [0], [2]], updates),
        (TIES, TIES),
        lambda x, _: np.stack([np.maximum(x[0], x[1]), x[1], x[2]]),
    ),
    Case(
        "scatter update of distinct rows",
        lambda tf, x, updates: tf.tensor_scatter_nd_update(x, [[2], [0]], updates),
        (TIES, Random((2, 3))),
        lambda x, updates: np.stack([updates[1], x[1], updates[0]]),
        WIDE,
    ),
    Case(
        "clip at its bounds",
        lambda tf, x, least, most: tf.raw_ops.ClipByValue(
            t=x, clip_value_min=least, clip_value_max=most
        ),
        (TIES, np.float64(1), np.float64(3)),
        np.clip,
    ),
    Case("pow at zero", lambda tf, x, y: tf.pow(x, y), (TIES, TIES + 2), np.power),
    fed("transpose", lambda tf, x, perm: tf.transpose(x, perm), np.transpose, [2, 0, 1]),
    fed("tile", lambda tf, x, times: tf.tile(x, times), np.tile, [2, 1, 3]),
    fed("roll", lambda tf, x, shift, axis: tf.roll(x, shift, axis), np.roll, 1, -1),
    fed("pad", lambda tf, x, widths: tf.pad(x, widths), np.pad, [[1, 0], [0, 2], [1, 1]]),
    fed("gather", lambda tf, x, i, axis: tf.gather(x, i, axis=axis), np.take, [2, 0, 2], 1),
    fed(
        "concat",
        lambda tf, x, axis: tf.concat([x, x * x], axis),
        lambda x, axis: np.concatenate([x, x * x], axis),
        -2,
    ),
    fed("split", lambda tf, x, axis: tf.split(x, 2, axis)[1], lambda x, _: x[..., 2:], -1),
    fed(
        "slice",
        lambda tf, x, begin, size: tf.slice(x, begin, size),
        lambda x, *_: x[1:, :2, 1:3],
        [1, 0, 1],
        [-1, 2, 2],
    ),
    Case(
        "BatchMatMulV3",
        lambda tf, x, y: tf.raw_ops.BatchMatMulV3(x=x, y=y, Tout=x.dtype),
        (CUBE, Random((4, 2))),
        np.matmul,
        WIDE,
    ),
    Case(
        "diagonal",
        lambda tf, x: tf.raw_ops.MatrixDiagV3(
            diagonal=x, k=1, num_rows=-1, num_cols=-1, padding_value=np.float64(0)
        ),
        (Random((3,)),),
        lambda x: np.diag(x, 1),
        WIDE,
    ),
    Case("IdentityN", lambda tf, *xs: tf.raw_ops.IdentityN(input=xs), (CUBE, TIES), lambda *xs: xs),
    Case(
        "default",
        lambda tf, x: tf.raw_ops.PlaceholderWithDefault(input=x, shape=None),
        (CUBE,),
        np.copy,
    ),
    Case("one of a stack", lambda tf, x: tf.unstack(x, 3, 1)[1], (CUBE,), lambda x: x[:, 1]),
    Case(
        "Snapshot",
        lambda tf, x: tf.raw_ops.Snapshot(input=x),
        (CUBE,),
        np.copy,
        gradient_differs="TensorFlow has no rule for it",
    ),
    Case("check_numerics", lambda tf, x: tf.debugging.check_numerics(x, "x"), (CUBE,), np.copy),
]
