"""`transaction` and `snapshot`, with real threads, signals and forks."""

import contextlib
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import highlevel as hl
import highlevel.compat.v1 as v1

forks = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.fixture(params=[lambda f: f, hl.function], ids=["eager", "function"])
def way(request):
    return request.param


@pytest.fixture
def accounts():
    return hl.Variable(100), hl.Variable(0)


def values(*variables):
    return [variable.numpy().tolist() for variable in variables]


def elsewhere(function, *arguments):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result(60)


@contextlib.contextmanager
def repeating(*jobs):
    """Runs each job again and again, on a thread of its own."""
    stop = threading.Event()

    def repeat(job):
        while not stop.is_set():
            job()

    with ThreadPoolExecutor(len(jobs)) as pool:
        futures = [pool.submit(repeat, job) for job in jobs]
        try:
            yield
        finally:
            stop.set()
    for future in futures:
        future.result()


@contextlib.contextmanager
def half_done_elsewhere(source, target):
    """Another thread stays in the middle of a transfer of 10."""
    has_begun, may_end = threading.Event(), threading.Event()

    def transfer():
        with hl.transaction(source, target):
            source.assign_sub(10)
            has_begun.set()
            may_end.wait(60)
            target.assign_add(10)

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(transfer)
        assert has_begun.wait(60)
        try:
            yield
        finally:
            may_end.set()
        future.result()


def test_a_thread_sees_its_changes_and_others_see_them_at_the_end(accounts):
    source, target = accounts
    with hl.transaction(source, target):
        source.assign_sub(30)
        target.assign_add(30)
        assert values(*accounts) == values(*hl.snapshot(accounts)) == [70, 30]
        assert elsewhere(values, *accounts) == [100, 0]
    assert elsewhere(values, *accounts) == [70, 30]


@pytest.mark.parametrize(
    "update",
    [
        lambda v: v.assign(v * 2),
        lambda v: v.assign([1.0], validate_shape=False),
        lambda v: v.__imul__(3.0),
        lambda v: v[1].assign_add(1.0),
        lambda v: v[:, :1].assign(9.0),
        lambda v: v.scatter_add([0, 0], 1.0),
        lambda v: v.scatter_nd_update([[1, 1]], [5.0]),
        lambda v: hl.raw_ops.ResourceApplyGradientDescent(var=v.handle, alpha=1.0, delta=v + 1),
        lambda v: hl.raw_ops.DestroyResourceOp(resource=v.handle),
    ],
)
def test_a_failure_undoes_any_update(update, way):
    variable = hl.Variable([[1.0, 2.0], [3.0, 4.0]])

    @way
    def failing(index):
        with hl.transaction(variable):
            update(variable)
            hl.debugging.assert_equal(index, 0)

    with pytest.raises(hl.errors.InvalidArgumentError):
        failing(hl.constant(1))
    assert values(variable) == [[[1, 2], [3, 4]]]
    assert variable.shape.is_compatible_with([2, 2])
    assert values(variable.assign([[0.0, 0.0], [0.0, 1.0]])) == [[[0, 0], [0, 1]]]


def test_an_inner_one_is_undone_alone_or_with_the_outer(accounts, way):
    source, target = accounts

    @way
    def nested(fails):
        with contextlib.suppress(KeyError), hl.transaction(source):
            source.assign_sub(1)
            with contextlib.suppress(KeyError), hl.transaction(target):
                source.assign_sub(10)
                target.assign_add(10)
                raise KeyError
            with hl.transaction(target):
                target.assign_add(1)
            if fails:
                raise KeyError

    nested(True)
    assert values(*accounts) == [100, 0]
    nested(False)
    assert values(*accounts) == [99, 1]


def test_an_unlisted_variable_can_be_read_but_not_updated(accounts, way):
    source, target = accounts

    @way
    def careless():
        with hl.transaction(source):
            source.assign_sub(target + 1)
            target.assign_add(1)

    with pytest.raises(hl.errors.FailedPreconditionError, match="not part of the transaction"):
        careless()
    assert values(*accounts) == [100, 0]


def test_a_variable_that_is_made_inside_joins():
    with hl.transaction():
        made = hl.Variable(1)
        made.assign_add(1)
    assert elsewhere(values, made) == [2]


def test_lists_dicts_modules_and_optimizers_are_searched():
    model, listed, named = hl.Module(), hl.Variable(0.0), hl.Variable(0.0)
    model.layers = [{"weight": hl.Variable(1.0)}, "a name", model]
    weight = model.layers[0]["weight"]
    new, old = hl.optimizers.Adam(), v1.train.AdamOptimizer()
    for optimizer in (new, old):
        optimizer.apply_gradients([(hl.constant(1.0), weight)])
    everything = [weight, listed, named, *new.variables, *old.variables()]

    with hl.transaction(model, [listed, listed], {7: (named,)}, new, old):
        for variable in everything:
            variable.assign(5)
    assert values(*everything) == [5] * len(everything)


@pytest.mark.parametrize(
    ("arguments", "timeout", "error", "message"),
    [
        ([hl.constant(1)], None, TypeError, "expected variables"),
        ([{"a": [np.zeros(1)]}], None, TypeError, "expected variables"),
        ([None], None, TypeError, "but got None"),
        ([], "1", TypeError, "number of seconds"),
        ([], -1, ValueError, "0 or more"),
        ([], float("nan"), ValueError, "0 or more"),
    ],
)
def test_bad_arguments(arguments, timeout, error, message):
    with pytest.raises(error, match=message), hl.transaction(*arguments, timeout=timeout):
        pass


def test_it_ends_only_on_its_own_thread(accounts):
    with (transaction := hl.transaction(accounts)):
        accounts[0].assign(1)
        with pytest.raises(RuntimeError, match="own thread"):
            elsewhere(transaction.__exit__, None, None, None)
    assert values(*accounts) == [1, 0]


def test_in_a_session_it_needs_a_function(session):
    source, target = hl.Variable(100), hl.Variable(0)

    def transfer():
        with hl.transaction(source, target):
            source.assign_sub(1)
            target.assign_add(1)

    with pytest.raises(RuntimeError, match="put it in a `function`"):
        transfer()
    session.run(hl.global_variables_initializer())
    session.run(hl.function(transfer)())
    assert session.run(hl.snapshot([source, target])) == [99, 1]


def test_a_snapshot_keeps_the_structure_and_has_gradients(way):
    model, extra = hl.Module(), hl.Variable("text")
    model.layers = [hl.Variable(3.0)]

    with hl.GradientTape() as tape:
        taken = way(lambda: hl.snapshot({"model": model, "rest": (extra, hl.constant(1))}))()
        square = taken["model"]["layers.0"] ** 2
    model.layers[0].assign(0.0)

    assert values(taken["model"]["layers.0"]) == [3] and taken["rest"][0].numpy() == b"text"
    assert float(tape.gradient(square, model.layers[0])) == 6
    assert hl.snapshot([]) == [] and isinstance(hl.snapshot(extra), hl.Tensor)
    with pytest.raises(TypeError, match="expected variables"):
        hl.snapshot([1.0])


def test_transfers_in_any_order_keep_the_total(way):
    accounts = [hl.Variable(np.full(3, 100)) for _ in range(3)]

    def transfer(source, target):
        def once():
            with hl.transaction(source, target):
                source.assign(source - 1)
                target[1:].assign_add(1)
                target.scatter_add([0], 1)

        return way(once)

    seen = set()
    with repeating(*(transfer(accounts[i], accounts[i - 1]) for i in range(3))):
        while len(seen) < 30:
            taken = np.array(hl.snapshot(accounts))
            assert taken.sum(0).tolist() == [300] * 3
            seen.add(taken.tobytes())


def test_a_wait_ends_at_its_timeout(accounts, way):
    @way
    def impatient():
        with hl.transaction(accounts[1], timeout=0.01):
            accounts[1].assign(7)

    with half_done_elsewhere(*accounts), pytest.raises(hl.errors.DeadlineExceededError):
        impatient()
    assert values(*accounts) == [90, 10]


@pytest.mark.parametrize(
    "wait",
    [lambda v: hl.transaction(v).__enter__(), lambda v: v.assign_add(1), lambda v: v.assign(1)],
)
def test_ctrl_c_ends_a_wait(accounts, wait):
    interrupt = threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGUSR1])
    before = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    try:
        with half_done_elsewhere(*accounts), pytest.raises(KeyboardInterrupt):
            interrupt.start()
            wait(accounts[1])
    finally:
        signal.signal(signal.SIGUSR1, before)
    assert values(*accounts) == [90, 10]


def test_inner_ones_in_opposite_orders_do_not_deadlock(accounts):
    both_hold_one = threading.Barrier(2)

    def cross(first, second):
        with hl.transaction(first):
            first.assign_add(1)
            both_hold_one.wait(60)
            with hl.transaction(second):
                second.assign_add(1)

    with ThreadPoolExecutor(2) as pool:
        futures = [pool.submit(cross, *accounts), pool.submit(cross, *reversed(accounts))]
    assert {type(future.exception()) for future in futures} == {type(None), hl.errors.AbortedError}
    assert values(*accounts) == [101, 1]


@forks
def test_a_child_sees_the_state_before_another_threads_transaction(accounts):
    with half_done_elsewhere(*accounts):
        if (child := os.fork()) == 0:
            try:
                with hl.transaction(accounts, timeout=10):
                    accounts[1].assign_add(1)
                os._exit(values(*accounts) != [100, 1])
            finally:
                os._exit(2)
    assert os.waitpid(child, 0)[1] == 0 and values(*accounts) == [90, 10]


# Optimizers and saves. With a rate of 1 and gradients of -1, each weight counts the steps.


def stepper(kind, weights):
    pairs = [(hl.fill(weight.shape, -1.0), weight) for weight in weights]
    if kind == "v1":
        counter, optimizer = hl.Variable(0), v1.train.MomentumOptimizer(1.0, 0.0)
        return counter, lambda: optimizer.apply_gradients(pairs, counter)

    optimizer = hl.optimizers.SGD(1.0)
    return optimizer.iterations, lambda: optimizer.apply_gradients(pairs)


def check_one_step_each_time(read):
    seen = set()
    while len(seen) < 20:
        counts = {np.ravel(value)[0].item() for value in read()}
        assert len(counts) == 1
        seen |= counts
        time.sleep(0)


@pytest.mark.parametrize("kind", ["keras", "v1"])
def test_nobody_sees_half_of_a_step(kind, way):
    weights = [hl.Variable(hl.zeros([2000])) for _ in range(8)]
    counter, step = stepper(kind, weights)
    step = way(step)
    step()
    with repeating(step, step):
        check_one_step_each_time(lambda: hl.snapshot([counter, *weights]))


@pytest.mark.parametrize("kind", ["keras", "v1"])
def test_nor_in_a_session(kind, session):
    weights = [hl.Variable(hl.zeros([2000])) for _ in range(8)]
    counter, step = stepper(kind, weights)
    train, taken = step(), hl.snapshot([counter, *weights])
    session.run(hl.global_variables_initializer())
    with repeating(lambda: session.run(train)):
        check_one_step_each_time(lambda: session.run(taken))


@pytest.mark.parametrize(
    "save",
    [
        lambda path, state: hl.save(path, state, sync=False) or path,
        lambda path, state: hl.train.Checkpoint(**state).write(path),
        lambda path, state: hl.train.Saver(state).save(None, path),
    ],
    ids=["save", "Checkpoint", "Saver"],
)
def test_a_save_during_training_holds_one_step(save, tmp_path):
    weights = [hl.Variable(hl.zeros([2000])) for _ in range(8)]
    counter, step = stepper("keras", weights)
    state = {f"v{i}": variable for i, variable in enumerate([counter, *weights])}

    with repeating(step):
        check_one_step_each_time(lambda: hl.load(save(str(tmp_path / "model"), state)).values())


def test_an_optimizer_of_ones_own_updates_anything_and_all_or_nothing(way):
    weights, calls = [hl.Variable(1.0), hl.Variable(2.0)], hl.Variable(0)

    class Counting(hl.optimizers.Optimizer):
        def update_step(self, gradient, variable, learning_rate):
            calls.assign_add(1)
            hl.debugging.assert_positive(gradient)
            variable.assign_sub(learning_rate * gradient)

    optimizer = Counting(1.0)
    step = way(lambda gradients: optimizer.apply(hl.unstack(gradients), weights))
    step(hl.constant([1.0, 1.0]))
    with pytest.raises(hl.errors.InvalidArgumentError):
        step(hl.constant([1.0, -1.0]))
    assert values(*weights, calls, optimizer.iterations) == [0, 1, 2, 1]


def trained(steps):
    weight, optimizer = hl.Variable([1.0, 2.0]), hl.optimizers.Adam(0.1)
    for _ in range(steps):
        optimizer.apply_gradients([(hl.ones([2]), weight)])
    return hl.train.Checkpoint(weight=weight, optimizer=optimizer)


def test_slots_that_are_restored_at_a_first_step_survive_its_abort(tmp_path, way):
    saved, later = trained(2), trained(0)
    later.restore(saved.save(tmp_path / "run"))
    step = way(lambda: later.optimizer.apply_gradients([(hl.ones([2]), later.weight)]))

    with pytest.raises(KeyError), hl.transaction(later):
        step()
        raise KeyError
    assert values(*later.optimizer.variables) == values(*saved.optimizer.variables)


def test_an_abort_undoes_a_restore_unless_that_gave_a_first_value(tmp_path):
    hl.save(tmp_path / "file", {"old": 7, "new": 7, "updated": 7})
    old = hl.Variable(1)

    with pytest.raises(KeyError), hl.transaction(old):
        new, updated = hl.Variable(2), hl.Variable(3)
        updated.assign_add(1)
        hl.load(tmp_path / "file", into={"old": old, "new": new, "updated": updated})
        assert values(old, new, updated) == [7, 7, 7]
        new.assign(8)
        raise KeyError
    assert values(old, new, updated) == [1, 7, 3]


@pytest.fixture(params=["checkpoint", "manager"])
def saving(request, tmp_path):
    """A checkpoint that has been saved once, and what saves it again."""
    checkpoint = trained(1)
    manager = hl.train.CheckpointManager(checkpoint, tmp_path, None)
    save = manager.save if request.param == "manager" else lambda: checkpoint.save(tmp_path / "a")
    save()
    return checkpoint, save


def test_a_save_in_a_transaction_needs_no_listed_counter(saving):
    checkpoint, save = saving
    with hl.transaction(checkpoint.weight):
        assert save().endswith("-2")


def test_a_save_that_waits_for_a_transaction_lets_that_save(saving):
    checkpoint, save = saving
    prefixes = []
    waiter = threading.Thread(target=lambda: prefixes.append(save()), daemon=True)

    def save_first():
        with hl.transaction(checkpoint):
            waiter.start()
            waiter.join(0.2)
            prefixes.append(save())

    holder = threading.Thread(target=save_first, daemon=True)
    holder.start()
    holder.join(60)
    waiter.join(60)
    assert [prefix[-2:] for prefix in prefixes] == ["-2", "-3"]


def test_a_table_that_is_made_inside_stays_initialized():
    with pytest.raises(KeyError), hl.transaction():
        table = hl.lookup.StaticHashTable(hl.lookup.KeyValueTensorInitializer([1], [2]), -1)
        raise KeyError
    assert table.lookup(hl.constant([1, 5])).numpy().tolist() == [2, -1]
