"""The derivatives of the table's cases, worked out in the same way on rawops and on TensorFlow.

For outputs y of inputs x, with random weights w and directions v, they are:

    first    the gradient of sum(w * y) by x
    second   the gradient of sum(v * first) by x, which is how `first` changes along v
    tangent  the gradient of that same sum by w, which is how y changes along v
"""

import re
from typing import NamedTuple

import numpy as np
from case_table import FLOATS, all_cases, as_arrays, as_list

MOST_ELEMENTS = 1000


class Derivatives(NamedTuple):
    """Each is a list, with None where no gradient flows."""

    first: list
    second: list
    tangent: list


class WithVariables:
    """A `tf` for one run of a case. A variable made from an input stands in for that input."""

    def __init__(self, tf, inputs, arrays):
        self.tf, self.inputs, self.arrays = tf, inputs, arrays
        self.sources = list(inputs)
        self.variables = []

    def __getattr__(self, name):
        return getattr(self.tf, name)

    def Variable(self, start, **options):  # noqa: N802
        for i, tensor in enumerate(self.inputs):
            if tensor is start:
                self.sources[i] = self.tf.Variable(self.arrays[i], shape=start.shape, **options)
                self.variables.append(self.sources[i])
                return self.sources[i]

        self.variables.append(self.tf.Variable(start, **options))
        return self.variables[-1]


def is_float(x):
    return x.dtype.name in FLOATS


def noise(like, seed):
    """An array for each float among `like`."""
    rng = np.random.default_rng(seed)
    return [np.asarray(rng.uniform(0.5, 1.5, x.shape), x.dtype) for x in like if is_float(x)]


def float_outputs(tf, case, inputs):
    return [y for y in as_list(case.run(tf, *inputs)) if hasattr(y, "dtype") and is_float(y)]


def evaluate(tf, case, arrays):
    return as_arrays(float_outputs(tf, case, [tf.constant(array) for array in arrays]))


def dense(tf, gradients):
    return [None if g is None else tf.convert_to_tensor(g) for g in gradients]


def present(gradients, directions):
    pairs = [(g, v) for g, v in zip(gradients, directions, strict=True) if g is not None]
    return [g for g, _ in pairs], [v for _, v in pairs]


def on_tape(tf, case, arrays, twice=True):
    """The derivatives, and whether each first one was sparse."""
    inputs = [tf.constant(array) for array in arrays]
    weights = [tf.constant(w) for w in noise(evaluate(tf, case, arrays), 1)]
    run = WithVariables(tf, inputs, arrays)

    with tf.GradientTape() as outer:
        outer.watch([x for x in inputs if is_float(x)] + weights)
        with tf.GradientTape() as inner:
            inner.watch([x for x in inputs if is_float(x)])
            outputs = float_outputs(run, case, inputs)

        sources = [x for x in run.sources if is_float(x)]
        first = inner.gradient(outputs, sources, weights)
        is_sparse = [isinstance(g, tf.IndexedSlices) for g in first]
        first = dense(tf, first)

    targets, directions = present(first, map(tf.constant, noise(arrays, 2))) if twice else ([], [])
    rest = dense(tf, outer.gradient(targets, sources + weights, directions)) if targets else None
    found = first + (rest or [None] * len(sources + weights))
    return _split(
        [g if g is None else np.asarray(g.numpy()) for g in found], len(sources)
    ), is_sparse


def in_graph(tf, case, arrays, shape_of):
    """The derivatives with fed inputs, and the types of the ops that they pass through."""
    v1 = tf.compat.v1
    weight_arrays = noise(evaluate(tf, case, arrays), 1)

    with tf.Graph().as_default(), v1.Session() as session:
        inputs = [v1.placeholder(a.dtype, shape_of(a)) for a in arrays]
        run = WithVariables(tf, inputs, arrays)
        outputs = float_outputs(run, case, inputs)
        weights = [
            v1.placeholder(y.dtype, y.shape) for y, _ in zip(outputs, weight_arrays, strict=True)
        ]

        sources = [x for x in run.sources if is_float(x)]
        first = dense(tf, tf.gradients(outputs, sources, weights))
        targets, directions = present(first, map(tf.constant, noise(arrays, 2)))
        rest = dense(tf, tf.gradients(targets, sources + weights, directions)) if targets else None
        found = first + (rest or [None] * len(sources + weights))

        feeds = dict(zip(inputs + weights, arrays + weight_arrays, strict=True))
        session.run([variable.initializer for variable in run.variables], feeds)
        values = iter(session.run([g for g in found if g is not None], feeds))
        found = [g if g is None else np.asarray(next(values)) for g in found]

    starts = [getattr(x, "handle", x).op for x in sources]
    return _split(found, len(sources)), _types_between(starts, [y.op for y in outputs])


def _split(found, count):
    return Derivatives(found[:count], found[count : 2 * count], found[2 * count :])


def _types_between(starts, ends):
    depends = dict.fromkeys(starts, True)

    def visit(op):
        if op not in depends:
            depends[op] = any([visit(x.op) for x in op.inputs])  # noqa: C419  It must visit all.
        return depends[op]

    for op in ends:
        visit(op)
    return {op.type for op, answer in depends.items() if answer}


def assert_alike(got, expected, tolerance):
    """Compares lists of gradients, in which None counts as zeros."""
    for have, want in zip(got, expected, strict=True):
        if have is not None and want is not None:
            assert np.shape(have) == np.shape(want)
        have, want = (np.asarray(0 if x is None else x, np.float64) for x in (have, want))
        scale = np.max(np.abs(want), initial=1, where=np.isfinite(want))
        np.testing.assert_allclose(have, want, tolerance, tolerance * scale)


def dtype_of(case):
    """float64, unless the case is about another float dtype or about none."""
    if not case.lacks_float64 and ("float64" in case.dtypes or case.dtypes == ("float32",)):
        return "float64"
    return case.dtypes[0]


def _keeps_its_variables(tf, case, arrays):
    inputs = [tf.constant(array) for array in arrays]
    run = WithVariables(tf, inputs, arrays)

    return float_outputs(run, case, inputs) and all(
        source is x or (array.size > 0 and np.asarray(source).tobytes() == array.tobytes())
        for source, x, array in zip(run.sources, inputs, arrays, strict=True)
    )


def differentiable_cases(tf):
    """The cases from floats to floats that update no variable, with one of each run of lengths."""
    chosen = {}

    for name, case in all_cases().items():
        if case.raises or case.no_gradient:
            continue

        arrays = case.arrays(dtype_of(case))
        if not any(map(is_float, arrays)) or sum(a.size for a in arrays) > MOST_ELEMENTS:
            continue

        kind = re.sub(r"\d+", lambda number: str(min(int(number[0]), 3)), name)
        if kind not in chosen and _keeps_its_variables(tf, case, arrays):
            chosen[kind] = name, case
    return dict(chosen.values())
