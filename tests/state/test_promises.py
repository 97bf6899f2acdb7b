"""The promises of docs/guides/variables.md, under real threads."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import highlevel as hl
import rawops

THREADS = 4
INVALID = hl.errors.InvalidArgumentError


def in_threads(work):
    start = threading.Barrier(THREADS)

    def run(thread):
        start.wait()
        work(thread)

    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(run, range(THREADS)))


# Each adds `ones` to the whole variable, in one update.
INCREMENTS = {
    "assign_add": lambda v, ones, rows: v.assign_add(ones),
    "assign_sub": lambda v, ones, rows: v.assign_sub(-ones),
    "+=": lambda v, ones, rows: v.__iadd__(1),
    "raw op": lambda v, ones, rows: rawops.assign_add_variable_op(v.handle, ones),
    "slice": lambda v, ones, rows: v[::-1].assign_add(ones),
    "scatter": lambda v, ones, rows: v.scatter_add(rows, ones),
    "scatter_nd": lambda v, ones, rows: v.scatter_nd_add(rows[:, None], ones),
}


@pytest.mark.parametrize("increment", INCREMENTS.values(), ids=INCREMENTS)
@pytest.mark.parametrize("height, rounds", [(4, 200), (4096, 10)], ids=["small", "pooled"])
def test_updates_are_atomic_and_reads_are_fresh_snapshots(increment, height, rounds):
    ones, rows = hl.constant(1.0, shape=[height, 64]), np.arange(height)
    v = hl.Variable(ones * 0)

    def work(thread):
        held, seen = hl.constant(0), 0
        for _ in range(rounds):
            increment(v, ones, rows)
            assert np.all(held.numpy() == seen)

            held = [v.read_value, lambda: hl.gather(v, rows), lambda: v[1:], lambda: v * 1][
                thread
            ]()
            array = held.numpy()
            assert seen < array.min() == array.max()
            seen = array.min()

    in_threads(work)
    assert np.all(v.numpy() == THREADS * rounds)


def test_threads_lose_no_update_of_a_row_or_a_counter():
    table, counter, tickets = hl.Variable(np.zeros((3, 8))), hl.Variable(0), []

    def work(thread):
        for _ in range(500):
            table[1].assign_add(np.ones(8))
            tickets.append(int(counter.count_up_to(10**6)))

    in_threads(work)
    assert table.numpy()[:, 0].tolist() == [0, THREADS * 500, 0]
    assert sorted(tickets) == list(range(THREADS * 500))


# Where it can, each goes wrong only in its last element.
FAILURES = [
    (lambda v: v.assign_add([1, 1]), INVALID, "the variable's shape"),
    (lambda v: v.__iadd__([[1, 1, 1]] * 2), INVALID, "must broadcast"),
    (lambda v: v.assign([1.5, 1.5, 1.5]), TypeError, "is floating-point"),
    (lambda v: v.assign([1, 1, 2**40]), ValueError, "does not fit in int32"),
    (lambda v: v.scatter_add([0, 1, 3], [1, 1, 1]), INVALID, "3 is not in"),
    (lambda v: v.scatter_update([0, 1, -1], [1, 1, 1]), INVALID, "-1 is not in"),
    (lambda v: v.scatter_nd_add([[0], [3]], [1, 1]), INVALID, "3 is not in"),
    (lambda v: v.scatter_div([0, 1, 2], [2, 2, 0]), INVALID, "division by zero"),
    (lambda v: rawops.assign_div_variable_op(v.handle, [2, 2, 0]), INVALID, "division by zero"),
    (lambda v: v[:2].assign([1, 1, 1]), INVALID, "the slice's shape"),
]


@pytest.mark.parametrize("failure, error, message", FAILURES)
def test_a_failed_update_changes_nothing_even_for_a_moment(failure, error, message):
    v = hl.Variable([10, 20, 30])

    def work(thread):
        for _ in range(50):
            with pytest.raises(error, match=message):
                failure(v)
            assert v.numpy().tolist() == [10, 20, 30]

    in_threads(work)


def test_no_array_can_change_a_variable():
    given = np.ones(1000, np.float32)
    v = hl.Variable(given)
    given += 1
    v.assign(given)

    for array in (given, v.numpy(), v.value, np.asarray(v), v[:].numpy(), v.tensor.numpy()):
        array[:] = -1
    assert np.all(v.numpy() == 2)


def test_a_variable_cannot_change_the_tensor_that_it_was_given():
    tensor = hl.constant(1.0, shape=[1000])
    hl.Variable(tensor).assign_add(tensor).assign(tensor).scatter_update([0], [5.0])
    assert np.all(tensor.numpy() == 1)


def test_threads_get_their_own_errors():
    v = hl.Variable([1.0])

    def work(thread):
        for _ in range(200):
            with pytest.raises(hl.errors.InvalidArgumentError, match=str(700 + thread)):
                v.scatter_add([700 + thread], [1.0])

    in_threads(work)


@pytest.mark.parametrize(
    "compute",
    [
        lambda x, rows: hl.tanh(x) * x + hl.exp(x),
        lambda x, rows: hl.reduce_sum(x),
        lambda x, rows: hl.reduce_sum(x, 0),
        lambda x, rows: hl.reduce_mean(x, 1),
        lambda x, rows: hl.matmul(x, x, transpose_a=True),
        lambda x, rows: hl.Variable(x).scatter_add(rows, x),
        lambda x, rows: hl.Variable(x).scatter_update(rows, x),
    ],
)
def test_any_number_of_threads_gives_the_same_bits(compute):
    random = np.random.default_rng(0)
    x = hl.constant(random.standard_normal((4099, 131), np.float32))
    rows = random.integers(50, size=4099)

    results = set()
    for threads in (1, 2, 3, 7):
        rawops.set_num_threads(threads)
        results.add(compute(x, rows).numpy().tobytes())

    # Here the callers compete for the pool.
    in_threads(lambda thread: results.add(compute(x, rows).numpy().tobytes()))
    assert len(results) == 1


def test_scatter_update_keeps_the_last():
    count = 100_000
    values = np.repeat(np.arange(count)[:, None], 8, axis=1)
    v = hl.Variable(np.zeros((2, 8), np.int64)).scatter_update(np.arange(count) % 2, values)
    np.testing.assert_array_equal(v, values[-2:])
