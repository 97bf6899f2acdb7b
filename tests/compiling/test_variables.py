"""Loops that read and update variables in place, compiled against interpreted."""

import threading

import numpy as np
import pytest

import highlevel as hl

pytestmark = pytest.mark.usefixtures("quick_compiler")

UPDATES = {
    "assign": lambda v, i: v.assign(v[::-1] + i),
    "assign_sub": lambda v, i: v.assign_sub(v // 3),
    "row": lambda v, i: v[i % 5].assign_add(v[(i + 1) % 5] % 7),
    "window": lambda v, i: v[i % 4 : i % 4 + 2, 1].assign([i, -i]),
    "scatter_add": lambda v, i: v.scatter_add(hl.IndexedSlices(v[:2] % 9, [i % 5, 2])),
    "scatter_max": lambda v, i: v.scatter_max(hl.IndexedSlices([[i, 3, 0]], [i % 5])),
    "scatter_nd": lambda v, i: v.scatter_nd_sub(
        [[i % 5, 0], [1, i % 3]], v.gather_nd([[0, 0]] * 2)
    ),
    "out of range": lambda v, i: v[i].assign_add([1, 1, 1]),
    "scatter out of range": lambda v, i: v.scatter_add(hl.IndexedSlices(v[:2], [0, i])),
}


def table():
    return hl.Variable(np.arange(15, dtype=np.int32).reshape(5, 3))


def repeated(update, v, compiles):
    @hl.function(jit_compile=compiles)
    def run(turns):
        for i in hl.range(turns):
            update(v, i)

    return lambda turns: run(hl.constant(turns))


@pytest.mark.parametrize("name", UPDATES)
def test_values_errors_and_snapshots(name):
    outcomes = []

    for compiles in (False, True):
        v = table()
        before, failure = v.read_value(), None
        try:
            repeated(UPDATES[name], v, compiles)(12)
        except hl.errors.InvalidArgumentError as error:
            failure = str(error).split(": ", 1)[1].split("\n")[0]
        outcomes.append((v.numpy().tolist(), before.numpy().tolist(), failure))

    assert outcomes[0] == outcomes[1]
    assert (outcomes[1][2] is not None) == ("out of range" in name)


def test_an_update_needs_no_step_of_the_executor():
    run = repeated(UPDATES["row"], table(), True)
    run(1)
    with hl.profile() as profile:
        run(1000)
    assert sum(total.runs for total in profile.ops) < 10


def test_a_transaction_undoes_it_and_a_store_keeps_it(tmp_path):
    v = table()
    start, run = v.numpy(), repeated(lambda v, _: v.assign_add(hl.ones_like(v)), v, True)

    with pytest.raises(KeyError), hl.transaction(v):
        run(3)
        raise KeyError
    assert (v.numpy() == start).all()

    with hl.Store(tmp_path) as store:
        store.attach({"v": v})
        run(3)
    with hl.Store(tmp_path) as store:
        assert (store["v"].numpy() == start + 3).all()


def test_threads_that_take_variables_in_either_order_lose_nothing():
    a, b, turns = hl.Variable([0, 0]), hl.Variable([0, 0]), 100_000

    def adding_to(other):
        return lambda v, _: (v.assign_add([1, 1]), other.assign_add([1, 1]))

    runs = [repeated(adding_to(b), a, True), repeated(adding_to(a), b, True)]
    threads = [threading.Thread(target=run, args=[turns]) for run in runs]
    for thread in threads:
        thread.start()

    while any(thread.is_alive() for thread in threads):
        assert all(len(set(value.numpy())) == 1 for value in hl.snapshot([a, b]))
    assert a.numpy().tolist() == b.numpy().tolist() == [2 * turns] * 2


def test_a_product_sees_weights_that_a_loop_changed():
    weights, x = hl.Variable(hl.ones([16, 16])), hl.ones([64, 16])
    product = hl.function(lambda: x @ weights)
    run = repeated(lambda v, i: v[i].assign_add(hl.ones([16])), weights, True)

    for expected in (16, 32, 48):
        assert [product()[0, 0] for _ in range(4)] == [expected] * 4
        run(16)
