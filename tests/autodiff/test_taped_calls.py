"""A call with a loop is one step on a tape, and gives what the loop gives when it runs eagerly."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import highlevel as hl

ROWS = np.random.default_rng(0).normal(size=(6, 3))


@pytest.fixture(params=[False, True], ids=["interpreted", "compiled"])
def traced(request, monkeypatch):
    monkeypatch.setenv("CFLAGS", "-Og")
    return hl.function(jit_compile=request.param)


def gradients(function, loss, sources, *arguments):
    with hl.GradientTape() as tape:
        tape.watch(sources)
        target = loss(function(*arguments))
    return tape.gradient(target, sources)


def assert_as_eager(traced, program, loss, sources, *arguments):
    function, wanted = traced(program), gradients(program, loss, sources, *arguments)

    for _ in range(2):
        found = gradients(function, loss, sources, *arguments)
        assert [type(x) for x in found] == [type(x) for x in wanted]
        for have, want in zip(found, wanted, strict=True):
            if want is not None:
                assert_allclose(hl.convert_to_tensor(have), hl.convert_to_tensor(want), 1e-10)


def test_arguments_variables_and_captures(traced):
    weights, unused = hl.Variable(ROWS[:3]), hl.Variable(1.0)
    rows, bias = hl.constant(ROWS), hl.constant(ROWS[4])

    def recurrent(rows):
        state, count = hl.zeros([3], hl.float64), unused * 0
        for row in rows:
            state = hl.tanh(hl.linalg.matvec(weights, state) + row + bias)
            count += 1
        return state, count, hl.argmax(state)

    for sources in [rows, weights, bias], [bias]:
        assert_as_eager(traced, recurrent, lambda ys: ys[0] ** 2, sources, rows)


def test_an_output_that_the_loss_ignores_adds_no_nan(traced):
    def program(x):
        total = x
        for _ in hl.range(3):
            total *= x + 1
        return total, hl.sqrt(x)

    x = hl.constant(0.0)
    assert_as_eager(traced, program, lambda ys: ys[0], [x], x)


def test_a_source_that_is_not_reached_has_no_gradient(traced):
    def program(x, y):
        for _ in hl.range(hl.cast(y, hl.int32)):
            x *= 2
        return x

    x, y = hl.constant(1.0), hl.constant(3.0)
    assert_as_eager(traced, program, hl.square, [x, y], x, y)


def test_each_read_counts_at_the_value_that_it_saw(traced):
    v, rate = hl.Variable(2.0), hl.Variable(3.0)

    @traced
    def grow(x):
        for _ in hl.range(2):
            x *= v * rate
            v.assign_add(1.0)
        return x

    x = hl.constant(1.0)
    with hl.GradientTape() as tape:
        tape.watch(x)
        y = grow(x)
    v.assign(100.0)
    rate.assign(100.0)

    assert y == 54
    assert [float(slope) for slope in tape.gradient(y, [x, v, rate])] == [54, 45, 36]
    assert v == 100


def test_a_gather_beside_the_loop_stays_sparse(traced):
    table = hl.Variable(ROWS)

    def program(ids):
        rows = hl.gather(table, ids)
        for _ in hl.range(2):
            rows = hl.sin(rows)
        return rows

    assert_as_eager(traced, program, hl.square, [table], hl.constant([4, 1, 4]))


def test_a_custom_gradient_in_the_loop(traced):
    @hl.custom_gradient
    def halving(x):
        return hl.identity(x), lambda slope: slope / 2

    def program(x):
        for _ in hl.range(3):
            x = halving(x) * 3
        return x

    x = hl.constant(1.0)
    assert_as_eager(traced, program, hl.square, [x], x)


def test_second_derivatives(traced):
    @traced
    def fourth_power(x):
        for _ in hl.range(2):
            x *= x
        return x

    x = hl.constant(2.0)
    with hl.GradientTape() as outer:
        outer.watch(x)
        (slope,) = gradients(fourth_power, hl.identity, [x], x)
    assert (slope, outer.gradient(slope, x)) == (32, 48)

    with hl.GradientTape(persistent=True) as tape:
        tape.watch(x)
        slope = tape.gradient(fourth_power(x), x)
    assert tape.gradient(slope, x) == 48


def test_seeded_numbers_go_on_from_the_calls_without_a_tape(traced):
    def walk(x):
        for _ in hl.range(2):
            x *= hl.random.normal([])
        return x

    def draws(is_taped):
        hl.random.set_seed(1)
        function, x = traced(walk), hl.constant(1.0)
        second = lambda: gradients(function, hl.identity, [x], x)[0] if is_taped else function(x)
        return [float(function(x)), float(second()), float(function(x))]

    assert_allclose(draws(True), draws(False), 1e-6)


def test_both_directions_run_as_machine_code():
    @hl.function(jit_compile=True)
    def decay(x, steps):
        for _ in hl.range(steps):
            x *= hl.cos(x)
        return x

    x = hl.constant(1.0)
    with hl.profile() as profile:
        gradients(decay, hl.identity, [x], x, hl.constant(1000))
    assert max(total.runs for total in profile.ops) < 100
