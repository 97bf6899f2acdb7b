"""Python's control flow on tensors becomes a graph, which gives what eager mode gives."""

import collections
import functools
import runpy
import traceback

import numpy as np
import pytest

import highlevel as hl
import highlevel.compat.v1 as v1
from highlevel.autograph import experimental

pytestmark = pytest.mark.filterwarnings("error")

Pair = collections.namedtuple("Pair", "low high")


def agrees(function, *calls):
    """One graph, made without any values, gives the eager results for all these arguments."""
    calls = [[hl.constant(x) for x in (c if isinstance(c, tuple) else (c,))] for c in calls]
    specs = [hl.TensorSpec([None] * x.ndim, x.dtype) for x in calls[0]]
    graph = hl.function(function).get_concrete_function(*specs)

    for arguments in calls:
        results = [hl.nest.flatten(run(*arguments)) for run in (graph, function)]
        for got, expected in zip(*results, strict=True):
            expected = expected.encode() if isinstance(expected, str) else expected
            np.testing.assert_array_equal(got, expected)


def test_branches_give_structures_strings_and_nothing():
    def describe(x):
        if x % 15 == 0:
            word, pair = "fizzbuzz", Pair(0, {"x": x})
        elif x % 3 == 0:
            word, pair = "fizz", Pair(x, {"x": -x})
        else:
            word, pair = hl.as_string(x), Pair(1, {"x": 2})
        return word, pair, None

    agrees(describe, 30, 9, 7)


def test_numbers_take_the_dtype_of_the_other_branch():
    agrees(lambda x: 0 if x < 0 else x, np.float64(-1), np.float64(2.5))
    agrees(lambda x: 1 if x else 2.5, 0, 3)
    agrees(lambda x: 1 if x else 2, "", "text")


def test_and_and_or_give_an_operand_and_skip_the_other():
    agrees(lambda x, y: (x and y, x or y, not x), (0, 2), (3, 0), (3, 4))
    agrees(lambda x, i: i < len(x) and x[i] > 0, ([1], 0), ([1], 5))
    agrees(lambda x, y: 0 < x <= y < 5, (1, 1), (0, 1), (2, 7))


def test_built_in_functions():
    def measure(x, rows):
        numbers = int(x), float(int(x)), abs(x), bool(x), len(rows)
        return numbers, min(x, 1.0), max([0.5, x, -x]), min(rows), max(rows), max(1, 2, key=abs)

    agrees(measure, (-2.5, [3, 1, 2]), (0.0, [4]))
    agrees(lambda x: int(x) + 1, np.int64(2**40))
    assert int(hl.function(lambda text: int(text))(hl.constant("12"))) == 12


def test_loops_over_ranges_rows_and_their_combinations():
    def total(n, rows):
        sums = hl.TensorArray(hl.int32, 0, dynamic_size=True)
        for i in range(n, 0, -2):
            sums = sums.write(sums.size(), i)
        for i, (row, j) in enumerate(zip(rows, hl.range(2, 9), strict=False), start=n):
            sums = sums.write(sums.size(), i * j + row[0])
        return sums.stack()

    agrees(total, (5, [[1, 2], [3, 4]]), (0, [[7]]))


def test_loops_over_datasets_and_their_iterators():
    numbers = hl.data.Dataset.range(6).map(lambda i: -i if i % 2 else i)

    def weighted(limit):
        total = np.int64(0)
        for i, x in enumerate(numbers):
            for a, b in zip(numbers, hl.range(limit), strict=False):
                total += a * b + i * x
        return total

    @hl.function
    def until_negative(iterator):
        for x in iterator:
            if x < 0:
                break
        return x

    agrees(weighted, np.int64(0), np.int64(3), np.int64(9))
    iterator = iter(numbers)
    assert [int(until_negative(iterator)) for _ in range(2)] + [int(next(iterator))] == [-1, -3, 4]


def test_a_converted_function_is_saved(tmp_path):
    model = hl.Module()
    model.magnitude = hl.function(lambda x: magnitude(x), [hl.TensorSpec([])])
    hl.saved_model.save(model, tmp_path)
    assert float(hl.saved_model.load(tmp_path).magnitude(-2.0)) == 2


def test_a_container_from_a_branch_may_be_changed_if_nothing_else_has_it():
    def run(x):
        table, row = {"a": x}, [x] if x > 1 else [-x]
        if x > 0:
            table = {"a": 2 * x}
        table["b"] = 1
        row.append(2)
        return table, row

    agrees(run, 0, 2)


def test_a_loop_over_a_long_captured_tensor_is_not_unrolled():
    rows, passes = hl.range(1000), []

    @hl.function
    def total():
        found = 0
        for row in rows:
            with hl.init_scope():
                passes.append(1)
            found += row
        return found

    assert (int(total()), len(passes)) == (499500, 1)


def test_an_endless_loop_returns_from_inside():
    def root(x):
        guess = x
        while True:
            better = (guess + x / guess) / 2
            if abs(better - guess) < 1e-3:
                return better
            guess = better

    agrees(root, 1.0, 81.0)


def test_a_test_that_has_effects_runs_as_often_as_in_python():
    count = hl.Variable(0)

    def run(n):
        count.assign(0)
        while (left := n - count.assign_add(1)) > 0:
            pass
        return count + 0, left

    agrees(run, 0, 4)


@pytest.mark.parametrize("steps", [range(5), range(0, 10**9, 3), [1, 2, 3]])
def test_a_tensor_ends_a_loop_over_python_values(steps):
    def reach(goal):
        for step in steps:
            if step >= goal:
                break
        else:
            step = -1
        return step

    agrees(reach, 0, 2, 11)


def test_the_body_is_traced_once_and_leaves_python_values_alone(capsys):
    @hl.function
    def run(n, doubles):
        width, x = 2, 1
        for _ in hl.range(n):
            print("traced")
            if doubles:
                width = 4
            x *= 2
        return hl.fill([len("a" * width)], x)

    assert run(hl.constant(3), False).numpy().tolist() == [8, 8]
    assert capsys.readouterr().out == "traced\n"


def test_a_variable_first_bound_in_a_loop_or_a_branch_is_checked_in_the_run():
    def last(n):
        for i in hl.range(n):
            square = {"value": hl.fill([2], i * i), "text": hl.as_string(i)}
        if n > 2:
            array = hl.TensorArray(hl.int32, 1).write(0, n)
        return square, array.read(0) if n > 2 else 0

    agrees(last, 1, 4)
    with pytest.raises(hl.errors.InvalidArgumentError, match="local variable 'square'"):
        hl.function(last)(hl.constant(0))


def test_a_name_may_be_reused_for_another_kind_of_value():
    def run(n):
        item, loss = hl.zeros([2]), 0
        for i in hl.range(n):
            item = i * 2
            loss = float(item)
        if n > 1:
            item = "unused"
        return loss

    agrees(run, 0, 3)


def test_a_body_may_fill_its_own_containers():
    def options(**given):
        given.setdefault("scale", 2)
        return given.pop("scale")

    def run(n):
        total = 0
        for i in hl.range(n):
            parts, table = [], {"rows": []}
            for j in iter([1, 2]):
                parts.append(i * j)
            parts += hl.unstack(hl.fill([2], i))
            table["rows"].append(next(iter(parts)))
            total += hl.add_n(parts + table["rows"]) * options()
        return total

    agrees(run, 0, 3)


scratch = 0


def test_attributes_items_and_globals_are_carried():
    class Meter:
        __slots__ = ("__sum", "history")

        def run(self, n):
            global scratch
            self.__sum, self.history, scratch = 0, [0, 0], 1
            for i in hl.range(n):
                self.add(i)
                scratch *= 2
            return self.__sum, self.history, scratch

        def add(self, i):
            self.__sum += i
            if i % 2 == 0:
                self.history[-1] = i

    agrees(Meter().run, 0, 4)


def test_a_variable_is_updated_in_place_and_a_model_builds_itself_in_a_loop():
    class Lazy(hl.Module):
        built, weights = False, ()

        def __call__(self, x):
            if not self.built:
                self.built, self.weights = True, [hl.Variable(2.0)]
            return x * self.weights[0]

    model, steps = Lazy(), hl.Variable(0)

    @hl.function
    def run(x, counter):
        while x < 10:
            x = model(x)
            counter += 1
        return x

    assert [float(run(hl.constant(x), steps)) for x in (1.0, 3.0)] == [16, 12]
    assert (int(steps), model.built) == (6, True)


def test_shapes_widen_or_follow_the_loop_options():
    def filtered(n):
        x = hl.range(6)
        for i in hl.range(n):
            x = hl.boolean_mask(x, x != i)
        return x

    def grown(n, limit):
        x = hl.zeros([1], hl.int32)
        for i in hl.range(n):
            experimental.set_loop_options(
                maximum_iterations=limit, shape_invariants=[(x, hl.TensorShape([None]))]
            )
            x = hl.concat([x, [i]], 0)
        return x

    agrees(filtered, 0, 2)
    agrees(grown, (0, 9), (3, 9))
    sizes = [len(hl.function(grown)(hl.constant(5), limit)) for limit in (0, 2)]
    assert sizes == [1, 3]


def test_assert_is_checked_in_the_run(tmp_path):
    path = tmp_path / "checks.py"
    path.write_text(
        "def check(x, y):\n  assert y\n  assert x > 0, ['not positive:', x]\n  return x"
    )
    check = hl.function(runpy.run_path(str(path))["check"])

    assert int(check(hl.constant(2), True)) == 2
    with pytest.raises(hl.errors.InvalidArgumentError, match="not positive.*-7"):
        check(hl.constant(-7), True)
    with pytest.raises(AssertionError):
        check(hl.constant(2), False)


def magnitude(x, scale=1.0):
    return scale * x if x > 0 else -scale * x


class Base:
    def __call__(self, x):
        return magnitude(x)

    @classmethod
    def of(cls, x):
        return cls()(x)


class Derived(Base):
    def __call__(self, x):
        if x < 5:
            return super().__call__(x) + 1
        return x


@hl.custom_gradient
def clipped(x):
    return x if x < 1 else 1.0, lambda dy: dy


@pytest.mark.parametrize(
    "function",
    [
        Derived(),
        Derived.of,
        functools.partial(magnitude, scale=3.0),
        clipped,
        lambda x: hl.map_fn(magnitude, hl.stack([x, x])),
        lambda x: hl.cond(x > 2, lambda: x if x > 3 else -x, lambda: magnitude(x)),
        *(lambda x: x if x > 0 else 0.0, lambda x: x if x < 0 else 0.0),
    ],
)
def test_every_kind_of_callable_is_converted(function):
    agrees(function, -2.0, 7.0)


def test_an_eager_tape_differentiates_a_converted_loop_twice():
    @hl.function
    def power(x, n):
        result = 1.0
        for _ in range(n):
            result *= x
        return result

    x = hl.Variable(2.0)
    with hl.GradientTape() as outer:
        with hl.GradientTape() as inner:
            y = power(x, hl.constant(4))
        slope = inner.gradient(y, x)
    assert [float(v) for v in (y, slope, outer.gradient(slope, x))] == [16, 32, 48]


def test_sessions_get_converted_functions():
    with hl.Graph().as_default(), hl.Session() as session:
        x = hl.placeholder(hl.float32, [])
        results = [hl.function(magnitude)(x), v1.autograph.to_graph(magnitude)(x)]
        assert session.run(results, {x: -3}) == [3, 3]

        with pytest.raises(hl.errors.OperatorNotAllowedInGraphError, match="do not match"):
            hl.autograph.to_graph(lambda x: 1 if x else None)(x)

    assert hl.autograph.to_graph(magnitude)(-2) == 2
    with pytest.raises(NotImplementedError, match="recursive"):
        hl.autograph.to_graph(magnitude, recursive=False)


def test_to_code_shows_the_conversion(capsys):
    assert "_rawops_.choose(" in v1.autograph.to_code(hl.function(magnitude))
    with pytest.raises(ValueError, match="not at hand"):
        hl.autograph.to_code(eval("lambda: 1"))

    hl.autograph.set_verbosity(10)
    hl.function(lambda: hl.autograph.trace("traced", 1))()
    assert capsys.readouterr().out == "traced 1\n"


def test_a_traceback_shows_the_lines_and_the_name_of_the_function():
    def divide(by):
        for _ in range(2):
            if by == 0:
                return 1 / by

    with pytest.raises(ZeroDivisionError) as caught:
        hl.function(divide)(0)

    frames = [f for f in traceback.extract_tb(caught.tb) if f.filename == __file__][1:]
    assert [f.line for f in frames] == ["for _ in range(2):", "if by == 0:", "return 1 / by"]
    assert {f.name for f in frames} == {"divide"}
