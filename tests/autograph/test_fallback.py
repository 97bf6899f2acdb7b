"""What cannot become a graph runs eagerly, with the right answer and one warning."""

import collections
import functools
import itertools
import operator
import runpy
import types

import numpy as np
import pytest

import highlevel as hl
from highlevel.autograph.experimental import do_not_convert

CASES = []


def case(message):
    return lambda function: CASES.append((function, message)) or function


@case("changes a Python list")
def a_list_grows(n, state):
    for i in hl.range(n):
        state.rows.append(i)
    return len(state.rows)


@case("changes a Python (dict|set|ndarray|deque)")
def other_containers_change(n, state):
    if n > 1:
        state.table.update(a=n, b=2)
        state.members.add(len(state.members))
        state.array[0] += 1
        state.queue.appendleft(n)
    return len(state.table) + len(state.members) + len(state.queue) + int(state.array[0])


@case(r"changes `count`, which outlasts the call")
def an_attribute_counts_over_calls(n, state):
    for _ in hl.range(n):
        state.count += 1
    return state.count


@case("may or may not set `extra`")
def an_attribute_appears(n, state):
    if n > 2:
        state.extra = n
    return hasattr(state, "extra")


@case("may or may not set the item 'b' of a dict")
def a_key_appears(n, state):
    for i in hl.range(n):
        state.table["b"] = i
    return len(state.table)


@case(r"gives `count` values that do not match \(None is no tensor")
def an_attribute_changes_its_kind(n, state):
    if n > 2:
        state.count = None
    return state.count is None


@case(r"gives `x` values that do not match \(the shapes \(1,\) and \(2,\)")
def a_shape_changes(n, state):
    x = hl.ones([1])
    for _ in hl.range(n):
        x = hl.concat([x, x], 0)
    return len(x)


@case(r"gives `x` values that do not match \(int32 and float32")
def a_dtype_changes(n, state):
    x = n
    while x < 3:
        x = hl.cast(x, hl.float32) + 0.5
    return x


@case("gives the result values that do not match")
def one_path_returns_nothing(n, state):
    if n > 1:
        return n


@case("gives an expression values that do not match")
def structures_differ(n, state):
    return len([n] if n > 1 else [n, n])


@case("gives `best` values")
def none_becomes_a_tensor(n, state):
    best = None
    for i in hl.range(n):
        best = i if best is None else best + i
    return best


@case(r"fails in a graph \(KeyError")
def a_branch_raises(n, state):
    try:
        if n > 2:
            raise KeyError
    except:  # noqa: E722
        return 1
    return 0


@case(r"fails in a graph \(AttributeError")
def a_value_is_needed_later(n, state):
    m = n if n > 1 else -n
    state.rows.append(m)
    return m.numpy() + sum(state.rows)


@case(r"fails in a graph \(AttributeError")
def a_value_is_needed_of_an_inner_function(n, state):
    return hl.function(lambda n: n if n > 1 else -n)(n).numpy()


@case(r"Python's index\(\)")
def a_tensor_indexes_a_list(n, state):
    for i in range(n):
        n += [5, 6, 7][i]
    return n


@case("chooses a Python list, which is then changed")
def a_list_is_chosen(n, state):
    small, large = [], []
    chosen = large if n > 1 else small
    chosen.append(n)
    return len(large)


@case("chooses a Python list, which is then changed")
def a_nested_list_is_chosen(n, state):
    chosen = {"rows": state.rows} if n > 1 else {"rows": []}
    chosen["rows"].append(n)
    return len(state.rows)


@case("chooses a Python dict, which is then changed")
def the_original_of_a_choice_changes(n, state):
    chosen = state.table if n > 1 else {"a": 5}
    state.table["a"] = 7 * n
    return chosen["a"]


@case("chooses a Python list, which is then changed")
def a_branch_may_end_an_alias(n, state):
    first = second = [n]
    if n > 1:
        second = [-n]
    second[0] = 10 * n
    return first[0]


@case("chooses a Python list, which is then changed")
def a_branch_may_start_an_alias(n, state):
    if n > 1:
        first = second = [n]
    else:
        first, second = [-n], [n + 1]
    second[0] = 10 * n
    return first[0]


@case("chooses a Python ndarray, which is then changed")
def an_array_is_chosen(n, state):
    chosen = state.array if n > 1 else np.ones(1)
    chosen += 1
    return state.array[0]


@case("chooses a Python dict, which is then changed")
def a_loop_rebinds_a_dict(n, state):
    table = state.table
    for _ in range(n):
        table["a"] += 1
        table = table
    return state.table["a"]


@case("chooses a Python list, which is then changed")
def a_loop_ends_with_an_alias(n, state):
    row, other = [n], [n]
    for _ in range(n):
        row[0] += 1
        row = other
    return other[0]


@case("chooses a variable, which is then changed")
def a_variable_is_chosen(n, state):
    v = state.a if n > 1 else state.b
    v += 1
    return 10 * state.a + state.b


@case("chooses a variable, which is then changed")
def an_operator_updates_a_chosen_variable(n, state):
    operator.iadd(state.a if n > 1 else state.b, 1)
    return 10 * state.a + state.b


@case("chooses a variable, which is then changed")
def a_partial_operator_updates_a_chosen_variable(n, state):
    functools.partial(operator.imul, state.a if n > 1 else state.b)(3)
    return 10 * state.a + state.b


@case("changes a Python list")
def a_list_grows_by_the_method_of_its_class(n, state):
    if n > 1:
        list.append(state.rows, 1)
    return len(state.rows)


@case("may or may not set `extra`")
def a_function_sets_an_attribute(n, state):
    if n > 2:
        setattr(state, "extra", 1)  # noqa: B010
    return hasattr(state, "extra")


@case("may or may not set the item 'b' of a dict")
def a_function_sets_an_item(n, state):
    if n > 2:
        operator.setitem(state.table, "b", 1)
    return len(state.table)


@case(r"^the code at \S+ fails in a graph \(ZeroDivisionError")
def a_custom_gradient_fails_after_a_loop(n, state):
    x = hl.constant(1.0)
    for _ in hl.range(n):
        x += 1
    return hl.custom_gradient(lambda x: (2 * x, lambda dy: dy * (1 / 0)))(x)


@case("chooses a variable, which is then changed")
def a_variable_is_chosen_twice_and_kept_in_a_dict(n, state):
    held = {"v": state.a if n > 1 else state.b}
    if n > 2:
        held["v"] = hl.constant(0.0)
    held["v"] *= 3
    return 10 * state.a + state.b


@case("chooses a variable, which is then changed")
def a_loop_swaps_variables(n, state):
    v, w = state.a, state.b
    for _ in range(n):
        v += 1
        v, w = w, v
    return 10 * state.a + state.b


@case("chooses a variable, which is used after an update")
def a_chosen_variable_is_read_after_an_update(n, state):
    v = state.a if n > 1 else state.b
    state.a.assign_add(1)
    return v


@case("chooses a variable, which is used after an update")
def a_chosen_variable_is_read_in_a_loop_that_updates_it(n, state):
    v, total = state.a if n > 1 else state.b, 0.0
    for _ in range(n):
        total += v
        state.a.assign_add(1)
    return total


@case("chooses a variable, .* on a new tape")
def a_variable_is_chosen_before_its_tape(n, state):
    v = state.a if n > 1 else state.b
    with hl.GradientTape() as tape:
        y = v * v + state.a
    return tape.gradient(y, state.a)


@case("chooses a variable, .* in a call")
def a_chosen_variable_is_passed_on(n, state):
    @hl.function
    def bump(v):
        v += 1

    bump(state.a if n > 1 else state.b)
    return 10 * state.a + state.b


@case("chooses a variable, .* in a call")
def a_chosen_variable_is_passed_on_from_a_body(n, state):
    v, bump = state.a if n > 1 else state.b, hl.function(operator.iadd)
    for i in range(n):
        if i < 2:
            bump(v, 1.0)
    return 10 * state.a + state.b


@case("chooses a variable, which is then changed")
def the_larger_variable_is_updated(n, state):
    v = max(state.a, state.b)
    v -= 3
    return 10 * state.a + state.b


@case("chooses a variable, which is then given to `isinstance`")
def only_a_variable_is_updated(n, state):
    v = state.a if n > 1 else 0.0
    if isinstance(v, hl.Variable):
        v.assign_add(1)
    return state.a


@case("chooses a variable, which is then compared by `is`")
def a_choice_is_identified(n, state):
    v = state.a if n > 1 else state.b
    return v is state.a


@case("chooses a variable, which is then the source of a gradient")
def a_choice_is_a_source(n, state):
    with hl.GradientTape() as tape:
        v = state.a if n > 1 else state.b
        y = v * v + 3 * state.a
    return tape.gradient(y, v)


@case("advances a Python iterator")
def an_iterator_advances(n, state):
    for _ in range(n):
        n += next(state.numbers)
    return n


@case("whose end is not in sight")
def an_endless_iterator(n, state):
    for i in itertools.count():
        if i > n:
            return i


@case("making a variable in each call")
def a_variable_is_made_in_each_call(n, state):
    return hl.Variable(1) + n if n > 1 else n


@case("Python's `if`")
def conversion_is_turned_off(n, state):
    @do_not_convert()
    def inner():
        return 1 if n > 1 else 0

    return inner()


@case("Python's `for`")
def a_comprehension(n, state):
    return sum([i * j for i, j in enumerate(hl.range(n))])


def results(function, wrap):
    state = types.SimpleNamespace(count=0, rows=[], table={"a": 1}, members=set())
    vars(state).update(array=np.zeros(1), queue=collections.deque(), numbers=itertools.count())
    vars(state).update(a=hl.Variable(1.0), b=hl.Variable(2.0))
    run = wrap(lambda n: function(n, state))
    return [None if (x := run(hl.constant(n))) is None else float(x) for n in (2, 1, 3)]


@pytest.mark.parametrize(("function", "message"), CASES)
def test_it_runs_eagerly(function, message):
    with pytest.warns(RuntimeWarning, match=message) as caught:
        assert results(function, hl.function) == results(function, lambda run: run)

    (warning,) = caught
    assert warning.filename == __file__
    assert function is a_variable_is_made_in_each_call or (
        0 < warning.lineno - function.__code__.co_firstlineno < 7
    )


@pytest.mark.filterwarnings("error")
def test_choices_that_lose_nothing_stay_in_the_graph():
    def step(n, state):
        with hl.GradientTape() as tape:
            h, sums = state.a, {"all": [0.0]}
            for _ in range(n):
                h = h * (state.a if n > 1 else state.b)
                sums = {"all": [sums["all"][0] + h]}
            if n > 2:
                sums = {"all": [h]}
            sums["all"].append(h[0] if isinstance(h, tuple) or h is None else h)
            loss = sum(sums["all"])

        state.a.assign_sub(0.01 * tape.gradient(loss, state.a))
        state.b.assign(state.a if n > 1 else state.b)
        return loss

    assert results(step, hl.function) == pytest.approx(results(step, lambda run: run))


def test_only_that_signature_runs_eagerly():
    modes = []

    @hl.function
    def run(x, as_list):
        modes.append(hl.executing_eagerly())
        return list(x) if as_list else x

    with pytest.warns(RuntimeWarning, match="run runs eagerly for such arguments"):
        for as_list in (True, False, True, False):
            run(hl.ones([2]), as_list)
    assert modes == [False, True, False, True]


def test_without_a_call_there_is_an_error_that_names_the_line():
    line = a_shape_changes.__code__.co_firstlineno + 3
    with pytest.raises(hl.errors.OperatorNotAllowedInGraphError, match=f"{__file__}:{line} gives"):
        hl.function(a_shape_changes).get_concrete_function(hl.constant(1), None)


@pytest.mark.filterwarnings("error")
def test_a_plain_bug_in_a_branch_is_its_own_error():
    add = hl.function(lambda x: x + hl.ones([3]) if x[0] > 0 else x)
    with pytest.raises(hl.errors.InvalidArgumentError):
        add(hl.ones([2]))
    with pytest.raises(ValueError, match="fails in a graph"):
        add.get_concrete_function(hl.ones([2]))


@pytest.mark.parametrize("now", ["def f(x):\n return 5 if x else 2", "def f(:", ""])
def test_a_file_that_has_changed_since_it_was_loaded_is_not_used(tmp_path, now):
    path = tmp_path / "module.py"
    path.write_text("def f(x):\n return 1 if x else 2")
    function = hl.function(runpy.run_path(str(path))["f"])
    path.write_text(now)

    with pytest.warns(RuntimeWarning, match="Python's `if`"):
        assert int(function(hl.constant(True))) == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("start", "encoding"), [("", "utf-8-sig"), ("# coding: cp1252\n", "cp1252")]
)
def test_source_is_read_as_python_reads_it(tmp_path, start, encoding, newline):
    path = tmp_path / "module.py"
    path.write_text(f"{start}def f(x):\n\treturn 'é' if x else 'e'", encoding, newline=newline)
    assert hl.function(runpy.run_path(str(path))["f"])(hl.constant(1)).numpy().decode() == "é"
