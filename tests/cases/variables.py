import numpy as np
from case_table import ALL, FLOATS, INTEGERS, LENGTHS, NUMBERS, OWN_OP, REFUSED, Case, Random


def updated(op):
    def run(tf, start, value):
        variable = tf.Variable(start)
        getattr(tf.raw_ops, op)(resource=variable.handle, value=value)
        return tf.raw_ops.ReadVariableOp(resource=variable.handle, dtype=start.dtype)

    return run


def counted(tf, start):
    variable = tf.Variable(start)
    before = tf.raw_ops.ResourceCountUpTo(resource=variable.handle, limit=5, T=start.dtype)
    return before, variable.read_value()


SHAPES = [(), (2, 0), (3, 5), *((length,) for length in LENGTHS)]

CASES = [
    *(
        Case(f"{op}{shape}", updated(op), (Random(shape), Random(shape)), model, dtypes)
        for shape in SHAPES
        for op, model, dtypes in [
            ("AssignVariableOp", lambda _, value: value, ALL),
            ("AssignAddVariableOp", np.add, NUMBERS),
            ("AssignSubVariableOp", np.subtract, NUMBERS),
        ]
    ),
    *(
        Case(
            f"{op}{shape}{dtypes[0]}",
            updated(op),
            (Random((3, 17)), Random(shape, low=1)),
            model,
            dtypes,
            differs=OWN_OP,
        )
        for shape in [(), (17,), (3, 1), (3, 17)]
        for op, model, dtypes in [
            ("AssignMulVariableOp", np.multiply, NUMBERS),
            ("AssignDivVariableOp", np.divide, FLOATS),
            ("AssignDivVariableOp", lambda x, y: np.trunc(x / y), INTEGERS),
        ]
    ),
    Case(
        "smallest integer divided by -1",
        updated("AssignDivVariableOp"),
        (lambda dtype: np.array([np.iinfo(dtype).min], dtype), lambda dtype: np.array(-1, dtype)),
        lambda x, _: x,
        ("int32", "int64"),
        differs=OWN_OP,
    ),
    Case(
        "zero divisor",
        updated("AssignDivVariableOp"),
        (Random((2,)), lambda dtype: np.array([1, 0], dtype)),
        dtypes=INTEGERS,
        raises=REFUSED,
        match="division by zero",
        differs=OWN_OP,
    ),
    Case(
        "add does not broadcast",
        updated("AssignAddVariableOp"),
        (Random((3,)), Random(())),
        raises=REFUSED,
        match=r"shape \[3\].*\[\]",
    ),
    Case(
        "assign keeps the dtype",
        updated("AssignVariableOp"),
        (Random((3,)), np.int32([1, 2, 3])),
        raises=REFUSED,
        match="float32, not int32",
    ),
    Case(
        "VariableShape",
        lambda tf, x: tf.raw_ops.VariableShape(input=tf.Variable(x).handle),
        (Random((2, 0, 3)),),
        lambda x: np.int32(x.shape),
    ),
    Case("count", counted, (Random(()),), lambda x: (x, x + 1), ("int32", "int64")),
    Case("count past the limit", counted, (np.int32(5),), raises="OutOfRangeError", match="5"),
]
