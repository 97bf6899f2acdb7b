import itertools

import numpy as np
from case_table import FLOATS, REFUSED, UNSIGNED, Case, Random, refusal

COMMON = ("float32", "float64", "int32", "int64")
WITH_KERNELS = (*FLOATS, "int32", "int64")  # TensorFlow declares unsigned products, but has none.


def product(a_shape, b_shape, flip_a, flip_b, dtypes, tf_dtypes=None):
    def stored(shape, flip):
        return Random((*shape[:-2], shape[-1], shape[-2]) if flip else shape, -1, 1)

    return Case(
        f"matmul{a_shape}{b_shape}-{flip_a}-{flip_b}",
        lambda tf, a, b: tf.matmul(a, b, flip_a, adjoint_b=flip_b),
        (stored(a_shape, flip_a), stored(b_shape, flip_b)),
        lambda a, b: (a.swapaxes(-1, -2) if flip_a else a) @ (b.swapaxes(-1, -2) if flip_b else b),
        dtypes,
        slack=1 + a_shape[-1] / 20,
        tf_dtypes=tf_dtypes,
    )


def einsum(equation, *shapes, **options):
    return Case(
        f"einsum-{equation}{shapes}",
        lambda tf, *inputs: tf.einsum(equation, *inputs),
        tuple(Random(shape, -1, 1) for shape in shapes),
        lambda *inputs: np.einsum(equation, *inputs),
        ("float32", "int32"),
        **options,
    )


def tensordot(a_shape, b_shape, axes, **options):
    return Case(
        f"tensordot{a_shape}{b_shape}{axes}",
        lambda tf, a, b: tf.tensordot(a, b, axes),
        (Random(a_shape, -1, 1), Random(b_shape, -1, 1)),
        lambda a, b: np.tensordot(a, b, axes),
        COMMON,
        **options,
    )


FLIPS = list(itertools.product((False, True), repeat=2))

# Rows, depth and columns: empty, every height of tile, ragged edges, each method, several slices.
SIZES = [
    (0, 3, 2), (2, 0, 3), (1, 1, 1), (2, 3, 5), (3, 9, 8), (4, 7, 16), (5, 4, 17), (8, 16, 32),
    (13, 5, 47), (70, 131, 1), (1, 131, 70), (9, 2100, 3), (3, 2100, 9), (7, 90, 150),
    (61, 270, 290), (790, 20, 35),
]  # fmt: skip
BATCHES = [((3,), (3,)), ((2, 3), ()), ((), (4,)), ((2, 1, 3), (4, 1)), ((0,), (1,))]

CASES = [
    *(product((m, k), (k, n), *flips, COMMON) for m, k, n in SIZES for flips in FLIPS),
    *(product((7, 9), (9, 18), *flips, WITH_KERNELS + UNSIGNED, WITH_KERNELS) for flips in FLIPS),
    *(
        product((*a, 5, 4), (*b, 4, n), *flips, (*COMMON, "float16", "int16"))
        for a, b in BATCHES
        for n in (1, 3)
        for flips in FLIPS
    ),
    Case(
        "operator", lambda tf, a, b: a @ b, (Random((2, 3, 4)), Random((4, 2))), np.matmul, slack=5
    ),
    Case(
        "output_type",
        lambda tf, a, b: tf.matmul(a, b, output_type=tf.int32),
        (Random((3, 40), -128, 127), Random((40, 2), -128, 127)),
        lambda a, b: a.astype(np.int32) @ b,
        ("int8", "uint8"),
    ),
    Case(
        "BatchMatMul",
        lambda tf, a, b: tf.raw_ops.BatchMatMul(x=a, y=b),
        (Random((2, 3, 4), -1, 1), Random((2, 4, 2), -1, 1)),
        np.matmul,
        COMMON,
    ),
    Case(
        "matvec",
        lambda tf, a, b: tf.linalg.matvec(a, b, transpose_a=True),
        (Random((2, 3, 4), -1, 1), Random((3,), -1, 1)),
        lambda a, b: b @ a,
        COMMON,
    ),
    refusal(
        "inner", lambda tf, a, b: tf.matmul(a, b), Random((2, 3)), Random((2, 3)), match="3 and 2"
    ),
    refusal(
        "batches",
        lambda tf, a, b: tf.matmul(a, b),
        Random((2, 1, 1)),
        Random((3, 1, 1)),
        match="batch",
    ),
    refusal(
        "vector",
        lambda tf, a, b: tf.matmul(a, b),
        Random((2, 3)),
        Random((3,)),
        raises="ValueError",
        match="rank 2",
    ),
    refusal(
        "MatMul-rank",
        lambda tf, a, b: tf.raw_ops.MatMul(a=a, b=b),
        Random((1, 2, 2)),
        Random((1, 2, 2)),
        match="rank 2",
    ),
    refusal(
        "BatchMatMul-broadcast",
        lambda tf, a, b: tf.raw_ops.BatchMatMul(x=a, y=b),
        Random((1, 2, 2)),
        Random((3, 2, 2)),
        match="same batch",
    ),
    tensordot((2, 3), (4,), 0),
    tensordot((3,), (3,), 1),
    tensordot((2, 3, 4), (3, 4, 5), 2),
    tensordot((2, 3, 4), (4, 5, 2), [[0, -1], [2, 0]]),
    tensordot((2, 3), (4, 2), (0, 1)),
    tensordot((2, 0), (0, 3), 1),
    tensordot((2,), (3,), 1, raises=REFUSED, match="2 meets 3"),
    tensordot((2,), (2,), 2, raises="ValueError", match="axes"),
    tensordot((2,), (2,), [[0], []], raises="ValueError", match="one length"),
    einsum("ij,jk->ik", (2, 3), (3, 4)),
    einsum("ji, kj", (3, 2), (4, 3)),
    einsum("i,i", (5,), (5,)),
    einsum("i,j->ji", (2,), (3,)),
    einsum("ij,ij->ij", (2, 3), (2, 3)),
    einsum("ij,ij->i", (2, 3), (2, 3)),
    einsum(",ij->j", (), (2, 3)),
    einsum("ijk->kj", (2, 3, 4)),
    einsum("ii", (3, 3)),
    einsum("iji->ij", (3, 2, 3)),
    einsum("iii,ij->j", (3, 3, 3), (3, 2)),
    einsum("bqhd,bkhd->bhqk", (2, 3, 4, 5), (2, 6, 4, 5)),
    einsum("...ij,...jk->...ik", (2, 1, 3, 4), (5, 4, 2)),
    einsum("i...,i...", (3, 1), (3, 2, 4), differs="it wants the output spelled out"),
    einsum("ab,cd,bc,d->a", (2, 3), (4, 5), (3, 4), (5,)),
    einsum("bi,ij,bj->b", (4, 2), (2, 3), (4, 3)),
    einsum("i,i->i", (2,), (1,), raises=REFUSED, match="2 meets 1"),
    einsum("ij", (2,), raises=REFUSED, match="does not fit"),
    einsum("...i->i", (2, 2), raises=REFUSED, match="output"),
    einsum("i->ii", (2,), raises="ValueError", match="once"),
    einsum("i,j", (2,), raises="ValueError", match="2 inputs"),
    einsum("i1", (2,), raises="ValueError", match="letters"),
]
