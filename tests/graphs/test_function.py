"""`function`: when it traces, what it captures, and how it falls back."""

import dataclasses
import gc
import warnings
import weakref

import numpy as np
import pytest

import highlevel as hl
from highlevel.autograph.experimental import do_not_convert


def test_repeated_calls_find_their_own_traces():
    pair = hl.function(lambda x, by: (x * by, str(by) == "1"))
    values = [hl.constant([1.0]), np.float32([[2]]), np.float64([3]), hl.ones([1] * 9)]
    factors = [1, True, 1.0, 0.0, -0.0]

    for x, by in [(x, by) for x in values for by in factors] * 2:
        product, is_one = pair(x, by)
        assert product.numpy().tobytes() == (np.asarray(x) * by).tobytes()
        assert (product.shape, bool(is_one)) == (x.shape, str(by) == "1")
    assert pair.experimental_get_tracing_count() == len(values) * len(factors)


def test_it_traces_once_for_each_signature():
    scale = hl.function(lambda x, by=2: x * by)
    calls = [
        (lambda: scale(hl.constant(1)), 2, 1),
        (lambda: scale(np.int32(4), by=2), 8, 1),
        (lambda: scale(hl.constant(1), 3), 3, 2),
        (lambda: scale(hl.constant(1.5)), 3, 3),
        (lambda: scale(hl.constant([5])), [10], 4),
    ]
    for call, value, traces in calls:
        assert (call().numpy().tolist(), scale.experimental_get_tracing_count()) == (value, traces)


def test_an_input_signature_fixes_the_trace():
    total = hl.function(hl.reduce_sum, [hl.TensorSpec([None])])
    assert [float(total(x)) for x in ([1], [1, 2])] == [1, 3]
    assert total.experimental_get_tracing_count() == 1
    with pytest.raises(TypeError, match="must fit"):
        total([[1.0]])


def test_a_concrete_function_also_takes_just_its_tensors():
    x, y = hl.constant(5), hl.constant(2)
    subtract = hl.function(lambda by, pair: by * (pair["x"] - pair["y"]))
    assert int(subtract.get_concrete_function(3, {"y": y, "x": x})(x, y)) == 9


def test_every_update_runs_in_order():
    v = hl.Variable([1, 1])

    @hl.function
    def step(w):
        before = v.read_value()
        v.assign_add([1, 2])
        w[0] = 10 * v[1]
        return before

    assert [step(v).numpy().tolist() for _ in range(2)] == [[1, 1], [30, 3]]
    v.assign([0, 0])
    step(v)
    assert v.value.tolist() == [20, 2]


def test_each_instance_has_its_own_traces():
    class Counter:
        count = None

        @hl.function
        def add(self, amount):
            if self.count is None:
                self.count = hl.Variable(0)
            return self.count.assign_add(amount)

    a, b = Counter(), Counter()
    assert [int(counter.add(hl.constant(2))) for counter in (a, a, b)] == [2, 4, 2]

    alive = weakref.ref(a.count)
    del a
    gc.collect()
    gc.collect()  # The traces go only once the instance has.
    assert alive() is None


def test_a_new_variable_on_every_call_is_refused():
    with pytest.raises(ValueError, match="new variable on every call"):
        hl.function(lambda: hl.Variable(1) + 1)()


def test_python_control_flow_falls_back_with_one_warning():
    count = hl.Variable(0)

    @hl.function(autograph=False)
    def inner(x):
        count.assign_add(1)
        return x if x > 0 else -x

    @hl.function
    def outer(x):
        count.assign_add(10)
        return inner(x)

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert [int(outer(hl.constant(x))) for x in (-2, 3)] == [2, 3]

    (warning,) = caught
    line = inner.python_function.__code__.co_firstlineno + 3
    assert (warning.filename, warning.lineno) == (__file__, line)
    assert count.value == 22


def test_a_trace_follows_a_variable_that_changes_shape():
    v = hl.Variable([1, 2])
    measure = hl.function(lambda: (hl.size(v), hl.reduce_sum(v)))
    assert list(map(int, measure())) == [2, 3]

    v.assign([[1, 2], [3, 4]], validate_shape=False)
    assert list(map(int, measure())) == [4, 10]


def test_the_global_seed_reaches_traces_and_they_do_not_collide():
    def draws():
        hl.random.set_seed(5)
        f, g = (hl.function(lambda name=name: hl.random.uniform([], name=name)) for name in "fg")
        return [float(draw()) for draw in (f, g, f, g, lambda: hl.random.uniform([]))]

    try:
        first = draws()
        assert first == draws() and len(set(first)) == 5
    finally:
        hl.random.set_seed(None)


@pytest.mark.filterwarnings("ignore:Python's `if`")
@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize("handler", [lambda: 0, lambda: 1 / 0])
def test_a_bare_except_does_not_hide_the_fallback(handler, nested):
    count = hl.Variable(0)

    @do_not_convert
    def sign(x):
        return 1 if x > 0 else -1

    def guarded(x):
        count.assign_add(1)
        try:
            return inner(x)
        except BaseException:
            return handler()

    inner = hl.function(sign) if nested else sign
    for calls in (1, 2):  # The second time, `inner` has fallen back already.
        assert int(hl.function(guarded)(hl.constant(-3))) == -1
        assert count.value == calls


def test_a_method_warns_once_for_all_instances():
    class Sign:
        @hl.function(autograph=False)
        def of(self, x):
            return 1 if x > 0 else -1

    with pytest.warns(RuntimeWarning) as caught:
        assert [int(Sign().of(hl.constant(x))) for x in (2, -2, 2)] == [1, -1, 1]
    assert len(caught) == 1


def test_the_warning_names_len():
    with pytest.warns(RuntimeWarning, match=r"len\(\)"):
        assert int(hl.function(lambda x: len(x), [hl.TensorSpec([None])], False)([1, 2])) == 2


@pytest.mark.filterwarnings("ignore:Python's `if`")
@pytest.mark.parametrize("falls_back", [False, True])
def test_a_tensor_kept_from_a_trace_is_refused(falls_back):
    v, kept = hl.Variable(0), []

    @hl.function(autograph=False)
    def keep(x):
        kept.append(x * 2)
        return falls_back and bool(x > 0)

    keep(hl.constant(1))
    for use in (v.assign_add, v.__iadd__, hl.square, hl.function(hl.square)):
        with pytest.raises(TypeError, match="no value outside it.*test_function.py"):
            use(kept[0])


@pytest.mark.parametrize("use", [lambda v: v.assign_add([1]), lambda v: {"first": v[0]}])
@pytest.mark.parametrize("in_module", [False, True])
def test_a_trace_dies_with_an_argument(use, in_module):
    step = hl.function(lambda given: use(given.v if in_module else given))
    holder = hl.Module()
    holder.v = hl.Variable([1])

    for _ in range(2):
        step(holder if in_module else holder.v)
    assert step.experimental_get_tracing_count() == 1

    alive = weakref.ref(holder.v), weakref.ref(holder.v.handle)
    del holder
    gc.collect()
    gc.collect()  # The trace goes only once the argument has.
    assert [get() is None for get in alive] == [True, True]
    assert len(step._traces) == (0 if in_module else 1)  # That one serves any like variable.


def test_a_default_that_changes_chooses_another_trace():
    settings, one = {"scale": 1.0}, hl.constant(1.0)
    f = hl.function(lambda x, settings=settings: x * settings["scale"])

    assert [float(f(one)), float(f(one))] == [1, 1]
    settings["scale"] = 5.0
    assert float(f(one)) == 5


def test_values_inside_an_argument_keep_their_types():
    @dataclasses.dataclass(frozen=True)
    class Settings:
        values: tuple

    f = hl.function(lambda settings: hl.constant(settings.values[0]))
    results = [f(Settings((value,))) for value in (1, 1.0, True, 1)]

    assert [result.dtype.name for result in results] == ["int32", "float32", "bool", "int32"]
    assert f.experimental_get_tracing_count() == 3


@pytest.mark.parametrize("value", [{1}, bytearray(1), dataclasses.make_dataclass("Box", ["k"])(1)])
def test_an_argument_that_can_change_unseen_is_refused(value):
    with pytest.raises(TypeError, match="can change unseen"):
        hl.function(lambda _: None)(value)
