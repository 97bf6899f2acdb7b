import math

import numpy as np
from case_table import (
    ALL,
    FLOATS,
    INTEGERS,
    LENGTHS,
    NUMBERS,
    SIGNED,
    UNSIGNED,
    Case,
    Random,
    refusal,
    values,
)

WITH_SIGN = FLOATS + SIGNED
WIDE = ("float32", "float64")
WIDE_INTEGERS = ("int32", "int64")
SPECIAL = [0.0, -0.0, 1, -1, 0.5, -0.5, 1.5, 2.5, -2, 3, np.inf, -np.inf, np.nan]
UNDEFINED = "TensorFlow leaves it to the processor"
NO_RULE = dict.fromkeys(["Mod", "TruncateMod"], "TensorFlow has no rule for it")


def function(name):
    """A function of `math`, or a raw op if the name is capitalised."""
    if name[0].isupper():
        return lambda tf, *args: getattr(tf.raw_ops, name)(**dict(zip("xy", args, strict=False)))
    return lambda tf, *args: getattr(tf.math, name)(*args)


def extremes(dtype):
    info = np.iinfo(dtype)
    return np.array([info.min, info.min + 1, 1, 7, info.max - 1, info.max], dtype)


def nonzero(shape):
    def make(dtype):
        count = math.prod(shape)
        signs = 1 if dtype in UNSIGNED else np.resize([1, -1, -1], count)
        return (np.resize([1, 2, 4, 8, 2], count) * signs).astype(dtype).reshape(shape)

    return make


def from_libm(scalar_function):
    return np.vectorize(scalar_function, otypes=[float])


def truncate_div(x, y):
    return np.trunc(x / y).astype(x.dtype)


def div(x, y):
    return x / y if x.dtype.kind == "f" else truncate_div(x, y)


def floor_div(x, y):
    return np.floor(x / y) if x.dtype.kind == "f" else x // y


UNARY = [
    ("negative", np.negative, WITH_SIGN),
    ("abs", np.abs, WITH_SIGN),
    ("sign", np.sign, WITH_SIGN),
    ("square", np.square, NUMBERS),
    ("sqrt", np.sqrt, FLOATS),
    ("rsqrt", lambda x: 1 / np.sqrt(x), FLOATS),
    ("reciprocal", np.reciprocal, FLOATS),
    ("Inv", np.reciprocal, ("float32", "float64", "float16")),
    ("floor", np.floor, FLOATS),
    ("ceil", np.ceil, FLOATS),
    ("round", np.round, NUMBERS),
    ("Round", np.round, FLOATS + WIDE_INTEGERS),
    ("rint", np.rint, WIDE),
    ("exp", np.exp, FLOATS),
    ("expm1", np.expm1, FLOATS),
    ("log", np.log, FLOATS),
    ("log1p", np.log1p, FLOATS),
    ("sin", np.sin, FLOATS),
    ("cos", np.cos, FLOATS),
    ("tanh", np.tanh, FLOATS),
    ("sigmoid", lambda x: 1 / (1 + np.exp(-x)), FLOATS),
    ("erf", from_libm(math.erf), FLOATS),
    ("erfc", from_libm(math.erfc), FLOATS),
    ("is_nan", np.isnan, FLOATS),
    ("is_inf", np.isinf, FLOATS),
    ("is_finite", np.isfinite, FLOATS),
    ("logical_not", np.logical_not, ("bool",)),
    ("Invert", np.invert, INTEGERS),
]

BINARY = [
    ("add", np.add, NUMBERS),
    ("Add", np.add, (*WITH_SIGN, "uint8")),
    ("subtract", np.subtract, NUMBERS),
    ("multiply", np.multiply, NUMBERS),
    ("multiply_no_nan", lambda x, y: np.where(y == 0, 0, x * y), FLOATS),
    ("divide_no_nan", lambda x, y: np.where(y == 0, 0, x / y), FLOATS),
    ("maximum", np.maximum, NUMBERS),
    ("minimum", np.minimum, NUMBERS),
    ("squared_difference", lambda x, y: (x - y) ** 2, FLOATS + WIDE_INTEGERS),
    ("equal", np.equal, ALL),
    ("not_equal", np.not_equal, ALL),
    ("less", np.less, NUMBERS),
    ("less_equal", np.less_equal, NUMBERS),
    ("greater", np.greater, NUMBERS),
    ("greater_equal", np.greater_equal, NUMBERS),
    ("logical_and", np.logical_and, ("bool",)),
    ("logical_or", np.logical_or, ("bool",)),
    ("logical_xor", np.logical_xor, ("bool",)),
    ("BitwiseAnd", np.bitwise_and, INTEGERS),
    ("BitwiseOr", np.bitwise_or, INTEGERS),
    ("BitwiseXor", np.bitwise_xor, INTEGERS),
]

DIVISIONS = [
    ("divide", np.true_divide, NUMBERS),
    ("truediv", np.true_divide, NUMBERS),
    ("RealDiv", np.true_divide, FLOATS),
    ("Div", div, NUMBERS),
    ("TruncateDiv", truncate_div, NUMBERS),
    ("floordiv", floor_div, NUMBERS),
    ("floormod", np.mod, NUMBERS),
    ("Mod", np.fmod, WIDE + WIDE_INTEGERS),
    ("TruncateMod", np.fmod, WIDE + WIDE_INTEGERS),
]

DERIVATIVES = [
    ("TanhGrad", lambda y, dy: dy * (1 - y * y)),
    ("SigmoidGrad", lambda y, dy: dy * y * (1 - y)),
    ("SqrtGrad", lambda y, dy: dy / (2 * y)),
    ("RsqrtGrad", lambda y, dy: -dy * y**3 / 2),
    ("ReciprocalGrad", lambda y, dy: -dy * y * y),
    ("InvGrad", lambda y, dy: -dy * y * y),
]

# Every op meets these. One op for each kind of loop meets every length and every broadcast.
SHAPES = [(), (2, 0), (259,)]
PAIRS = [((), ()), ((0, 3), (3,)), ((259,), (259,)), ((67,), ()), ((), (67,)), ((5, 1), (3,))]
MORE_PAIRS = [
    *(((length,), (length,)) for length in LENGTHS if length != 259),
    ((5000,), ()),
    ((1500, 3), (3,)),
    ((1500, 3), (1500, 1)),
    ((700, 1), (1, 5)),
    ((300, 40), (300, 1)),
    ((300, 100), (100,)),
    ((3, 400, 3), (3, 1, 3)),
    ((2, 1, 9, 1), (3, 1, 2)),
]


def cast_to_each(tf, x):
    return [tf.cast(x, dtype) for dtype in ALL]


def truncated(dtype):
    return lambda tf, x: tf.raw_ops.Cast(x=x, DstT=dtype, Truncate=True)


def clip(tf, t, least, most):
    return tf.clip_by_value(t, least, most)


def raw_clip(tf, t, least, most):
    return tf.raw_ops.ClipByValue(t=t, clip_value_min=least, clip_value_max=most)


def clip_model(t, least, most):
    return np.maximum(np.minimum(t, most), least)


def select(tf, condition, x, y):
    return tf.raw_ops.Select(condition=condition, x=x, y=y)


def select_model(condition, x, y):
    return np.where(condition.reshape(condition.shape + (1,) * (x.ndim - condition.ndim)), x, y)


def select_v2(tf, condition, t, e):
    return tf.raw_ops.SelectV2(condition=condition, t=t, e=e)


def mask(*shape):
    return Random(shape).make(np.random.default_rng(1), "bool")


def leniently(op):
    return lambda tf, x, y: getattr(tf.raw_ops, op)(x=x, y=y, incompatible_shape_error=False)


def derivative(op):
    return lambda tf, y, dy: getattr(tf.raw_ops, op)(y=y, dy=dy)


CASES = [
    *(
        Case(f"{name}{shape}", function(name), (Random(shape),), model, dtypes)
        for name, model, dtypes in UNARY
        for shape in SHAPES
    ),
    *(
        Case(f"{name} of {length}", function(name), (Random((length,)),), model, dtypes)
        for name, model, dtypes in UNARY
        if name in ("abs", "tanh", "sin")
        for length in LENGTHS
    ),
    *(
        Case(
            f"{name} of special values",
            function(name),
            (values(SPECIAL),),
            model,
            WIDE,
            tf_dtypes=("float32",) if name == "erf" else None,  # Its float64 erf(inf) is NaN.
        )
        for name, model, dtypes in UNARY
        if "float32" in dtypes
    ),
    *(
        Case(f"{name}{x}{y}", function(name), (Random(x), Random(y)), model, dtypes)
        for name, model, dtypes in BINARY
        for x, y in PAIRS + (MORE_PAIRS if name in ("subtract", "less") else [])
    ),
    *(
        Case(
            f"{name}{x}{y}",
            function(name),
            (Random(x, -50, 50), nonzero(y)),
            model,
            dtypes,
            gradient_differs=NO_RULE.get(name),
        )
        for name, model, dtypes in DIVISIONS
        for x, y in PAIRS
    ),
    *(
        Case(
            f"{name} of special values",
            function(name),
            (values(np.c_[SPECIAL]), values(SPECIAL)),
            model,
            WIDE,
            gradient_differs=NO_RULE.get(name),
        )
        for name, model, dtypes in [*BINARY, *DIVISIONS, ("pow", np.power, FLOATS)]
        if "float32" in dtypes and name != "divide_no_nan"
    ),
    *(
        Case(
            f"{op}{shape}",
            derivative(op),
            (Random(shape, 0.1, 1), Random(shape)),
            model,
            FLOATS,
            slack=2,
        )
        for op, model in DERIVATIVES
        for shape in SHAPES
    ),
    refusal(
        "TanhGrad needs one shape", derivative("TanhGrad"), Random((3,)), Random(()), match="dy"
    ),
    *(
        Case(f"{name} wraps", function(name), (extremes, extremes), model, INTEGERS)
        for name, model in [("add", np.add), ("multiply", np.multiply)]
    ),
    *(
        Case(f"{name} wraps", function(name), (extremes,), model, SIGNED)
        for name, model in [("negative", np.negative), ("abs", np.abs), ("square", np.square)]
    ),
    *(
        Case(f"{name} of extremes", function(name), (extremes, values([[3], [7]])), model, INTEGERS)
        for name, model in [("floordiv", np.floor_divide), ("floormod", np.mod)]
    ),
    *(
        Case(
            f"{name} by -1",
            function(name),
            (extremes, values(-1)),
            model,
            dtypes,
            differs=UNDEFINED,
        )
        for name, model, dtypes in [
            ("Div", np.multiply, SIGNED),
            ("TruncateDiv", np.multiply, SIGNED),
            ("floordiv", np.multiply, SIGNED),
            ("floormod", lambda x, _: 0 * x, SIGNED),
            ("TruncateMod", lambda x, _: 0 * x, WIDE_INTEGERS),
        ]
    ),
    *(
        refusal(
            f"{name} by zero",
            function(name),
            Random((2,)),
            values([1, 0]),
            match="division by zero",
            dtypes=WIDE_INTEGERS,
            differs="TensorFlow calls it an internal error" if "Truncate" in name else None,
        )
        for name in ("Div", "TruncateDiv", "floordiv", "floormod", "Mod", "TruncateMod")
    ),
    Case(
        "reciprocal of integers",
        function("reciprocal"),
        (values([1, -1, 2, -7]),),
        lambda _: [np.array([1, -1, 0, 0])],
        SIGNED,
        differs="TensorFlow has no kernel for it",
    ),
    *(
        Case(f"pow{x}{y}", function("pow"), (Random(x, 0.1), Random(y, 0)), np.power, WITH_SIGN)
        for x, y in PAIRS
    ),
    *(
        Case(f"pow {y}", function("pow"), (Random((67,)), values(y)), np.power, WITH_SIGN)
        for y in (0, 2, 3)
    ),
    Case("pow wraps", function("pow"), (values([3, -7]), values(101)), np.power, SIGNED),
    refusal(
        "negative power", function("pow"), values(2), values([1, -1]), match="-1", dtypes=SIGNED
    ),
    *(
        Case(
            f"add_n of {count}{shape}",
            lambda tf, *terms: tf.add_n(terms),
            (Random(shape, 0),) * count,
            lambda *terms: sum(terms),
            NUMBERS,
            slack=2,
        )
        for count, shape in [(1, (3,)), (2, ()), (3, (0,)), (5, (2, 2100))]
    ),
    refusal("add_n of nothing", lambda tf: tf.add_n([]), match="at least one", raises="ValueError"),
    refusal(
        "add_n does not broadcast",
        lambda tf, *terms: tf.add_n(terms),
        Random((2,)),
        Random(()),
        match=r"\[2\].*inputs\[1\] is \[\]",
    ),
    *(
        Case(
            f"{run.__name__}{t}{least}{most}",
            run,
            (Random(t), Random(least, -2, 1), Random(most, 1, 3)),
            clip_model,
            NUMBERS,
            tf_dtypes=WIDE + WIDE_INTEGERS,
        )
        for run, t, least, most in [
            (clip, (), (), ()),
            (clip, (1500,), (), ()),
            (clip, (4, 3), (3,), (4, 1)),
            (raw_clip, (67,), (67,), ()),
            (raw_clip, (67,), (67,), (67,)),
        ]
    ),
    Case("clip to an empty range", clip, (values(SPECIAL), values(3), values(2)), clip_model),
    refusal(
        "clip keeps the shape",
        clip,
        Random((1,)),
        Random((2,)),
        Random(()),
        match="t's",
        raises="ValueError",
    ),
    refusal(
        "raw clip does not broadcast",
        raw_clip,
        Random((1, 2)),
        Random((2,)),
        Random(()),
        match="_min",
    ),
    *(
        Case(
            f"cast{shape}",
            cast_to_each,
            (Random(shape, 0, 100),),
            lambda x: [x.astype(dtype) for dtype in ALL],
            ALL,
            no_differences="a narrow float does not feel the step",
        )
        for shape in SHAPES
    ),
    Case(
        "cast wraps integers",
        lambda tf, x: [tf.cast(x, dtype) for dtype in INTEGERS],
        (extremes,),
        lambda x: [x.astype(dtype) for dtype in INTEGERS],
        INTEGERS,
    ),
    Case(
        "cast rounds toward zero",
        lambda tf, x: [tf.cast(x, dtype) for dtype in SIGNED],
        (Random((67,), -100, 100),),
        lambda x: [x.astype(dtype) for dtype in SIGNED],
        FLOATS,
    ),
    Case(
        "cast to bool",
        lambda tf, x: tf.cast(x, "bool"),
        (values(SPECIAL),),
        lambda x: x != 0,
        FLOATS,
    ),
    *(
        Case(
            f"truncating {source} to {dtype}",
            lambda tf, x, dtype=dtype: tf.equal(
                tf.abs(truncated(dtype)(tf, x)), tf.constant(1, dtype)
            ),
            (values([1 + 0.9 * ulp, -1 - 0.9 * ulp, 1 + ulp, np.nan]),),
            lambda _: np.array([True, True, False, False]),
            (source,),
        )
        for source, dtype, ulp in [
            ("float64", "float32", 2**-23),
            ("float32", "float16", 2**-10),
            ("float32", "bfloat16", 2**-7),
        ]
    ),
    *(
        Case(f"Select{c}{x}", select, (mask(*c), Random(x), Random(x)), select_model, ALL)
        for c, x in [((), ()), ((), (2, 3)), ((259,), (259,)), ((40,), (40, 3)), ((2, 0), (2, 0))]
    ),
    *(
        Case(f"SelectV2{c}{t}{e}", select_v2, (mask(*c), Random(t), Random(e)), np.where, ALL)
        for c, t, e in [
            ((), (), ()),
            ((259,), (259,), ()),
            ((40, 1), (3,), (40, 3)),
            ((0,), (), ()),
        ]
    ),
    refusal(
        "Select needs rows", select, mask(3), Random((2, 3)), Random((2, 3)), match="condition"
    ),
    refusal("Select needs one shape", select, mask(3), Random((3,)), Random(()), match="e must"),
    refusal(
        "SelectV2 must broadcast", select_v2, mask(2), Random((3,)), Random(()), match=r"\[3\]"
    ),
    Case("lenient Equal", leniently("Equal"), (Random((2,)), Random((3,))), lambda *_: False),
    Case("lenient NotEqual", leniently("NotEqual"), (Random((2,)), Random((3,))), lambda *_: True),
    Case("lenient broadcast", leniently("Equal"), (Random((2, 1)), Random((3,))), np.equal, SIGNED),
    refusal(
        "equal must broadcast", function("equal"), Random((2,)), Random((3,)), match=r"\[2\].*\[3\]"
    ),
    refusal(
        "add must broadcast", function("add"), Random((2,)), Random((3,)), match=r"\[2\].*\[3\]"
    ),
    refusal("add needs one dtype", function("add"), Random(()), np.int32(1), match="int32"),
    refusal(
        "divide needs one dtype",
        function("divide"),
        Random(()),
        np.int32(1),
        match="int32",
        raises="TypeError",
    ),
    refusal("sqrt needs floats", function("sqrt"), np.int32(4), match="int32"),
    refusal(
        "logical_xor needs bools", function("logical_xor"), np.int32(4), np.int32(4), match="bool"
    ),
    Case(
        "Python and NumPy values take the tensor's dtype",
        lambda tf, x: [tf.subtract(1, x), tf.maximum(x, np.ones(3)), tf.pow(2, x), tf.divide(x, 2)],
        (Random((3,)),),
        lambda x: [1 - x, np.maximum(x, 1), 2**x, x / 2],
        WIDE,
    ),
]
