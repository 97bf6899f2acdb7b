import numpy as np
from case_table import FLOATS, LENGTHS, Case, Random, refusal

LR, MOMENTUM, RHO, EPSILON = 0.25, 0.5, 0.75, 0.125
L1, L2, SHRINKAGE = 1.5, 0.375, 0.0625
BETA1, BETA2, POWER1, POWER2 = 0.5, 0.75, 0.25, 0.5625  # The powers are those of the second step.


def descent(g, var):
    return [var - LR * g]


def momentum(g, var, accum, use_nesterov=False):
    accum = accum * MOMENTUM + g
    return [var - LR * (g + accum * MOMENTUM if use_nesterov else accum), accum]


def keras_momentum(g, var, accum, use_nesterov=False):
    accum = accum * MOMENTUM - LR * g
    return [var + (accum * MOMENTUM - LR * g if use_nesterov else accum), accum]


def adagrad(g, var, accum, update_slots=True, epsilon=0):
    accum = accum + g * g * update_slots
    return [var - LR * g / (np.sqrt(accum) + epsilon), accum]


def adagrad_v2(*arrays, **attrs):
    return adagrad(*arrays, **attrs, epsilon=EPSILON)


def rmsprop(g, var, ms, mom, center=0):
    ms = RHO * ms + (1 - RHO) * g * g
    mom = MOMENTUM * mom + LR * g / np.sqrt(ms - center**2 + EPSILON)
    return [var - mom, ms, mom]


def centered_rmsprop(g, var, mg, ms, mom):
    mg = RHO * mg + (1 - RHO) * g
    var, ms, mom = rmsprop(g, var, ms, mom, mg)
    return [var, mg, ms, mom]


def adam(g, var, m, v, *vhat, use_nesterov=False):
    m, v = BETA1 * m + (1 - BETA1) * g, BETA2 * v + (1 - BETA2) * g * g
    state = [m, v, *(np.maximum(peak, v) for peak in vhat)]
    direction = BETA1 * m + (1 - BETA1) * g if use_nesterov else m
    rate = LR * (1 - POWER2) ** 0.5 / (1 - POWER1)
    return [var - rate * direction / (np.sqrt(state[-1]) + EPSILON), *state]


def adamax(g, var, m, v):
    m, v = BETA1 * m + (1 - BETA1) * g, np.maximum(BETA2 * v, abs(g))
    return [var - LR / (1 - POWER1) * m / (v + EPSILON), m, v]


def adadelta(g, var, accum, moved):
    accum = RHO * accum + (1 - RHO) * g * g
    change = np.sqrt((moved + EPSILON) / (accum + EPSILON)) * g
    return [var - LR * change, accum, RHO * moved + (1 - RHO) * change**2]


def shrunk(x, by):
    return np.sign(x) * np.maximum(abs(x) - by, 0)


def proximal(g, var, *accum, l1=L1):
    accum = [total + g * g for total in accum]
    rate = LR / np.sqrt(accum[0]) if accum else LR
    return [shrunk(var - rate * g, rate * l1) / (1 + rate * L2), *accum]


def ftrl(g, var, accum, linear, lr_power=-0.5, multiply_linear_by_lr=False, shrinkage=0):
    scale, total = LR if multiply_linear_by_lr else 1, accum + g * g
    growth = (total**-lr_power - accum**-lr_power) / LR
    linear = linear + scale * (g + (2 * shrinkage - growth) * var)
    return [-shrunk(linear / scale, L1) / (total**-lr_power / LR + 2 * L2), total, linear]


def ftrl_v2(*arrays, **attrs):
    return ftrl(*arrays, **attrs, shrinkage=SHRINKAGE)


RMS = {"lr": LR, "rho": RHO, "momentum": MOMENTUM, "epsilon": EPSILON}
ADAM = {"lr": LR, "beta1": BETA1, "beta2": BETA2, "epsilon": EPSILON}
ADAM |= {"beta1_power": POWER1, "beta2_power": POWER2}
PUSH = {"lr": LR, "momentum": MOMENTUM}
NESTEROV, FROZEN = [{}, {"use_nesterov": True}], [{}, {"update_slots": False}]

ADAMAX = {name: value for name, value in ADAM.items() if name != "beta2_power"}
ADADELTA = {"lr": LR, "rho": RHO, "epsilon": EPSILON}
PENALTIES, STRENGTHS = {"l1": L1, "l2": L2}, [{}, {"l1": 0.0}, {"l1": 6.0}]
FTRL = {"lr": LR, **PENALTIES, "lr_power": -0.5}
LEADERS = [{}, {"lr_power": -0.75}, {"multiply_linear_by_lr": True}]

# For each op: its model, its variables, its scalars, and the attrs to try.
STEPS = {
    "GradientDescent": (descent, "var", {"alpha": LR}, [{}]),
    "Momentum": (momentum, "var accum", PUSH, NESTEROV),
    "KerasMomentum": (keras_momentum, "var accum", PUSH, NESTEROV),
    "Adagrad": (adagrad, "var accum", {"lr": LR}, FROZEN),
    "AdagradV2": (adagrad_v2, "var accum", {"lr": LR, "epsilon": EPSILON}, FROZEN),
    "RMSProp": (rmsprop, "var ms mom", RMS, [{}]),
    "CenteredRMSProp": (centered_rmsprop, "var mg ms mom", RMS, [{}]),
    "Adam": (adam, "var m v", ADAM, NESTEROV),
    "AdamWithAmsgrad": (adam, "var m v vhat", ADAM, [{}]),
    "AdaMax": (adamax, "var m v", ADAMAX, [{}]),
    "Adadelta": (adadelta, "var accum accum_update", ADADELTA, [{}]),
    "ProximalGradientDescent": (proximal, "var", {"alpha": LR, **PENALTIES}, STRENGTHS),
    "ProximalAdagrad": (proximal, "var accum", {"lr": LR, **PENALTIES}, STRENGTHS),
    "Ftrl": (ftrl, "var accum linear", FTRL, LEADERS),
    "FtrlV2": (ftrl_v2, "var accum linear", FTRL | {"l2_shrinkage": SHRINKAGE}, LEADERS),
}
DENSE_ONLY = ("GradientDescent", "Adam", "AdamWithAmsgrad", "AdaMax")


def stepped(op, indices=None, **attrs):
    _, names, scalars, _ = STEPS[op]

    def run(tf, grad, *starts):
        variables = [tf.Variable(start) for start in starts]
        inputs = {name: v.handle for name, v in zip(names.split(), variables, strict=True)}
        inputs |= {name: tf.constant(value, grad.dtype) for name, value in scalars.items()}
        inputs["delta" if "Descent" in op and indices is None else "grad"] = grad

        if indices is None:
            step = getattr(tf.raw_ops, f"ResourceApply{op}")(**(inputs | attrs))
        else:
            step = getattr(tf.raw_ops, f"ResourceSparseApply{op}")(
                **(inputs | attrs), indices=indices
            )
        with tf.control_dependencies([] if step is None else [step]):
            return [variable.read_value() for variable in variables]

    return run


def row_by_row(model, indices, attrs):
    def run(grad, *starts):
        state = [start.copy() for start in starts]
        for row, g in zip(indices, grad, strict=True):
            rows = model(g, *(array[row] for array in state), **attrs)
            for array, value in zip(state, rows, strict=True):
                array[row] = value
        return state

    return run


def starts(op, shape):
    """A mean square must exceed the square of its mean."""
    names = STEPS[op][1].split()
    return [Random(shape, -0.5, 0.5) if name == "mg" else Random(shape, 1, 2) for name in names]


def dense(op, shape, attrs):
    return Case(
        f"{op}{shape}{attrs}",
        stepped(op, **attrs),
        (Random(shape, -1, 1), *starts(op, shape)),
        lambda *arrays: STEPS[op][0](*arrays, **attrs),
        FLOATS,
        slack=8 if "Ftrl" in op else 2,  # It subtracts two powers that are close.
        tf_dtypes=("float32", "float64") if op.startswith(("AdaMax", "Proximal")) else None,
    )


def sparse(op, shape, indices, attrs):
    return Case(
        f"sparse {op}{shape}{indices.dtype}{len(indices)}{attrs}",
        stepped(op, indices, **attrs),
        (Random((len(indices), *shape[1:]), -1, 1), *starts(op, shape)),
        row_by_row(STEPS[op][0], indices, attrs),
        FLOATS,
        slack=12 if "Ftrl" in op else 3,
        tf_dtypes=("float32", "float64"),
    )


def with_rows(*indices):
    return stepped("Momentum", np.int32(indices))


CASES = [
    *(
        dense(op, shape, attrs)
        for op, (*_, variants) in STEPS.items()
        for attrs in variants
        for shape in [(), (2, 0), (3, 5), (LENGTHS[-1],), (1100,)]
    ),
    *(
        sparse(op, shape, indices, attrs)
        for op, (*_, variants) in STEPS.items()
        if op not in DENSE_ONLY
        for attrs in variants
        for shape, indices in [
            ((5,), np.int32([4, 0, 4, 2])),
            ((5, 3, 11), np.int64([1, 3, 1, 1, 0])),
            ((5, 2), np.int32([])),
        ]
    ),
    refusal(
        "gradient's shape",
        stepped("Adagrad"),
        Random((2,)),
        Random((3,)),
        Random((3,)),
        match=r"grad.*\[3\].*\[2\]",
    ),
    refusal(
        "slot's shape",
        stepped("Adagrad"),
        Random((3,)),
        Random((3,)),
        Random((2,)),
        match=r"accum.*\[3\].*\[2\]",
    ),
    refusal(
        "rate's rank",
        stepped("Adagrad", lr=[0.5, 0.5]),
        *map(Random, [(2,)] * 3),
        match="lr must have rank 0",
    ),
    *(
        refusal(
            f"{op} with {name}={value}",
            stepped(op, **{name: value}),
            Random((2,)),
            *starts(op, (2,)),
            match=f"{name} must be {needed}, but it is {value:g}",
            differs="TensorFlow's dense Ftrl checks no signs" if "Ftrl" in op else None,
        )
        for op, name, value, needed in [
            ("Ftrl", "lr", 0.0, "positive"),
            ("Ftrl", "lr_power", 0.5, "0 or less"),
            ("FtrlV2", "l2_shrinkage", -1.0, "0 or more"),
            ("ProximalAdagrad", "l1", -1.0, "0 or more"),
        ]
    ),
    refusal(
        "index too large",
        with_rows(0, 3),
        Random((2,)),
        Random((3,)),
        Random((3,)),
        match=r"3 is not in \[0, 3\)",
    ),
    refusal(
        "negative index",
        with_rows(-1),
        Random((1,)),
        Random((3,)),
        Random((3,)),
        match=r"-1 is not in \[0, 3\)",
    ),
    refusal(
        "a row too few",
        with_rows(0, 1),
        Random((1, 2)),
        Random((3, 2)),
        Random((3, 2)),
        match=r"\[2,2\].*\[1,2\]",
    ),
    refusal(
        "rows of a scalar",
        with_rows(0),
        Random((1,)),
        Random(()),
        Random(()),
        match="rank at least 1",
    ),
    refusal(
        "a matrix of indices",
        with_rows([0]),
        Random((1,)),
        Random((3,)),
        Random((3,)),
        match="indices must have rank 1",
    ),
]
