"""`function`: which calls share a trace, and what a trace keeps alive."""

import gc
import weakref

import numpy as np
import pytest

import highlevel as hl
import highlevel.compat.v2 as tf


class Model(hl.Module):
    def __init__(self, weight=2.0):
        self.w = hl.Variable(weight, constraint=self.clip)

    def clip(self, value):
        return hl.minimum(value, 9.0)

    def plain(self, x):
        return self.w * x

    @hl.function
    def traced(self, x):
        return self.w * x


def traces(function):
    return function.experimental_get_tracing_count()


def is_freed(get):
    gc.collect()
    return get() is None


@pytest.mark.parametrize("name", ["plain", "traced"])
def test_a_method_as_an_argument_has_one_trace_for_each_instance(name):
    apply = hl.function(lambda method, x: method(x))
    first, second = Model(2.0), Model(3.0)

    results = [apply(getattr(model, name), hl.ones([])) for model in [first, second] * 3]
    assert list(map(float, results)) == [2, 3] * 3 and traces(apply) == 2
    assert first.traced == first.traced != second.traced

    alive = weakref.ref(first)
    del first
    assert is_freed(alive)


@pytest.mark.parametrize(
    "use",
    [
        lambda model, f: model.traced(hl.ones([])),
        lambda model, f: model.traced.get_concrete_function(hl.TensorSpec([])),
        lambda model, f: f(model),
        lambda model, f: f.get_concrete_function(model),
    ],
)
def test_a_model_that_its_variables_refer_to_is_freed(use):
    model, f = Model(), hl.function(lambda model: model.w + 1)
    use(model, f)

    alive = weakref.ref(model)
    del model
    assert is_freed(alive)


def test_a_concrete_function_keeps_its_variables():
    model = Model()
    concrete = model.traced.get_concrete_function(hl.TensorSpec([]))
    assert concrete is model.traced.get_concrete_function(hl.TensorSpec([]))

    del model
    gc.collect()
    assert [float(v) for v in concrete.variables] == [2] and float(concrete(3.0)) == 6
    with pytest.raises(hl.errors.InvalidArgumentError, match="must fit"):
        concrete(hl.constant(1))


@pytest.mark.parametrize("kind", [hl.Variable, tf.Variable])
def test_like_variables_share_a_trace(kind):
    inner = hl.function(lambda v: v[1:].assign_add([10.0]))

    @hl.function
    def step(v):
        assert isinstance(v, kind)
        with hl.GradientTape() as tape:
            loss = v * v
        v.assign_add(tape.gradient(loss, v))
        inner(v)
        return inner(v)

    variables = [kind([float(i), 1.0]) for i in range(8)]
    assert [step(v).numpy().tolist() for v in variables] == [[3 * i, 23] for i in range(8)]
    assert [float(v[0]) for v in variables] == [3 * i for i in range(8)]
    assert (traces(step), traces(inner)) == (1, 1)


def test_unlike_variables_and_repeated_ones_do_not():
    @hl.function
    def slope(a, b):
        with hl.GradientTape() as tape:
            product = a * b
        return tape.gradient(product, a, unconnected_gradients="zero")

    a, b, fixed = hl.Variable(2.0), hl.Variable(3.0), hl.Variable(2.0, trainable=False)
    pairs = [(a, b), (b, a), (a, a), (b, b), (fixed, a)]
    assert [float(slope(*pair)) for pair in pairs] == [3, 2, 4, 6, 0]
    assert traces(slope) == 3


def test_a_tape_outside_sees_a_variable_that_is_passed():
    square = hl.function(lambda v: v * v)

    def slope(v):
        with hl.GradientTape() as tape:
            y = square(v)
        return tape.gradient(y, v)

    for find in (slope, hl.function(slope)):
        assert [float(find(hl.Variable(x))) for x in (1.0, 3.0)] == [2, 6]


@pytest.mark.parametrize("order", [1, -1])
def test_a_variable_that_is_both_passed_and_captured_is_one(order):
    w, other = hl.Variable(3.0), hl.Variable(5.0)

    @hl.function
    def slope(v):
        with hl.GradientTape() as tape:
            product = v * w
        return tape.gradient(product, v)

    assert [float(slope(v)) for v in [w, other][::order]] == [6, 3][::order]


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize("key", [lambda v: v, lambda v: v.ref(), lambda v: v.name, id])
def test_a_function_may_ask_which_variable_it_has(key, nested):
    variables = [hl.Variable(1.0), hl.Variable(1.0)]
    factors = {key(v): i + 2 for i, v in enumerate(variables)}

    def scaled(v):
        return v * factors[key(v)]

    inner = hl.function(scaled) if nested else scaled
    f = hl.function(lambda v: inner(v))
    assert [float(f(v)) for v in variables * 2] == [2, 3, 2, 3] and traces(f) == 2


def test_an_optimizer_trains_the_variables_that_are_passed():
    variables, optimizer = [hl.Variable(1.0), hl.Variable(2.0)], hl.optimizers.SGD(0.5, 0.5)
    step = hl.function(lambda vs: optimizer.apply_gradients([(v * 1, v) for v in vs]))

    step(variables)
    assert list(map(float, variables)) == [0.5, 1]


def test_reduce_retracing_leaves_open_only_what_varies():
    seen = []

    @hl.function(reduce_retracing=True)
    def total(x, by):
        seen.append(x.shape.as_list())
        return hl.reduce_sum(x) * by

    for shape in [(1, 2), (1, 2), (2, 2), (7, 2), (1, 2), (3,), (3, 4), (5, 5)]:
        assert float(total(hl.ones(shape), 2)) == 2 * np.prod(shape)
    assert seen == [[1, 2], [None, 2], [3], [None, None]]


@pytest.mark.parametrize("length", [len, lambda x: x.shape[0] + 0])
def test_a_function_that_needs_whole_shapes_gets_them(length, recwarn):
    f = hl.function(lambda x: length(x), autograph=False, reduce_retracing=True)
    assert [int(f(hl.ones([n]))) for n in (1, 2, 3)] == [1, 2, 3]
    assert traces(f) == 3 and not recwarn


def test_much_retracing_is_logged_once(caplog):
    f = hl.function(lambda x: hl.constant(x))
    for x in [0, 1, 2, 3] * 5:
        f(x)
    assert not caplog.records

    for x in range(20):
        f(x)
    (record,) = caplog.records
    assert "retracing" in record.getMessage() and __file__ in record.getMessage()
