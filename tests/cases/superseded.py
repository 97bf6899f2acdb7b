"""Ops that TensorFlow has replaced. None has a kernel, so these cases also try lowering."""

import numpy as np
from case_table import FLOATS, Case, Random, refusal

FLIPS = np.array([True, False, True])

CASES = [
    Case(
        "BiasAddV1",
        lambda tf, x, bias: tf.raw_ops.BiasAddV1(value=x, bias=bias),
        (Random((2, 3)), Random((3,))),
        np.add,
        FLOATS,
    ),
    Case(
        "TopK",
        lambda tf, x: tf.raw_ops.TopK(input=x, k=2),
        (Random((3, 5)),),
        lambda x: [-np.sort(-x)[:, :2], np.argsort(-x)[:, :2].astype(np.int32)],
        differs="TensorFlow no longer builds graphs with it",
    ),
    Case(
        "Reverse",
        lambda tf, x: tf.raw_ops.Reverse(tensor=x, dims=FLIPS),
        (Random((2, 3, 4)),),
        lambda x: x[::-1, :, ::-1],
        ("float32", "int32"),
    ),
    refusal(
        "BiasAddV1-length",
        lambda tf, x, bias: tf.raw_ops.BiasAddV1(value=x, bias=bias),
        Random((2, 3)),
        Random((2,)),
        match="BiasAddV1: .*bias must have the shape",
    ),
    refusal(
        "Reverse-rank",
        lambda tf, x: tf.raw_ops.Reverse(tensor=x, dims=FLIPS),
        Random((2, 3)),
        match="Reverse: dims must have the shape",
    ),
]
