"""Stores among processes. The C tests have the histories, the kills and the power cuts."""

import _thread
import multiprocessing
import os
import signal
import threading
import time
from pathlib import Path

import pytest

import highlevel as hl
from highlevel.compat import v1

errors = hl.errors
FORK = multiprocessing.get_context("fork")
LARGE = [300, 64]

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


@pytest.fixture
def store(tmp_path):
    with hl.Store(tmp_path / "store", timeout=60) as store:
        yield store


class Child:
    """Runs a generator in another process, which gives us each value and then waits for us."""

    def __init__(self, steps):
        self.pipe, theirs = FORK.Pipe()
        self.process = FORK.Process(target=self._run, args=(steps, theirs))
        self.process.start()

    @staticmethod
    def _run(steps, pipe):
        for value in steps():
            pipe.send(value)
            pipe.recv()

    def get(self):
        assert self.pipe.poll(60)
        return self.pipe.recv()

    def next(self):
        self.pipe.send(None)
        return self.get()

    def kill(self):
        self.process.kill()
        self.process.join()


@pytest.fixture
def child():
    started = []
    yield lambda steps: started.append(Child(steps)) or started[-1]
    for each in started:
        each.kill()


SENT = """
import multiprocessing, sys, highlevel as hl

def count(things):
    store, model, plain = things
    for _ in range(500):
        model.hits.assign_add(1)
        model.table.scatter_add([7], 1.0)
        store.variable("made", 0).assign_add(1)
    plain.assign_add(1)
    return model.hits, model.hits.note

if __name__ == "__main__":
    store, model, plain = hl.Store("s"), hl.Module(), hl.Variable(0)
    model.hits, model.table = hl.Variable(0), hl.KeyedVariable([])
    model.hits.note = "kept"
    store.attach(model)
    with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
        returned, note = pool.map(count, [(store, model, plain)] * 4)[0]
    returned.assign_add(1)
    assert (int(model.hits), int(store["made"]), int(plain), note) == (2001, 2000, 0, "kept")
    assert float(model.table.sparse_read(7)) == 2000
"""


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_what_is_sent_through_multiprocessing_stays_shared(tmp_path, run_python, method):
    (tmp_path / "sent.py").write_text(SENT)
    run_python("sent.py", method)


def step(weight, optimizer):
    optimizer.apply_gradients([(hl.constant(1.0), weight)])


@pytest.mark.parametrize("kind", [hl.optimizers.SGD, v1.train.MomentumOptimizer])
def test_an_optimizer_that_is_sent_before_its_first_step_shares_its_slots(store, kind):
    weight, optimizer = hl.Variable(0.0), kind(1.0, momentum=0.5)
    store.attach({"weight": weight, "optimizer": optimizer})

    with FORK.Pool(1) as pool:
        pool.apply(step, (weight, optimizer))
        pool.apply(step, (weight, optimizer))
        pool.apply(step, (hl.Variable(0.0), kind(1.0, momentum=0.5)))
    step(weight, optimizer)
    assert float(weight) == -(1 + 1.5 + 1.75)


def test_of_several_that_make_a_store_and_its_model_at_once_one_wins(tmp_path, child):
    def make():
        yield
        model = {name: hl.Variable(os.getpid()) for name in "abc"}
        hl.Store(tmp_path / "new" / "store").attach(model)
        yield [int(variable) for variable in model.values()]

    children = [child(make) for _ in range(4)]
    for each in children:
        each.get()
    for each in children:
        each.pipe.send(None)
    assert len({pid for each in children for pid in each.get()}) == 1


@pytest.mark.parametrize("commits", [True, False])
def test_others_read_what_came_before_a_transaction_and_their_writes_wait(store, child, commits):
    table, count = store.variable("table", hl.zeros(LARGE)), store.variable("count", 0)

    def transact():
        with hl.transaction(table, count):
            table.scatter_add([5], 1.0)
            yield int(count.assign_add(1))
        yield

    other = child(transact)
    assert other.get() == 1
    before = hl.snapshot([table, count])
    assert table.shape == LARGE and float(table[5, 0]) == 0

    with pytest.raises(errors.DeadlineExceededError):
        hl.transaction(count, timeout=0.01).__enter__()
    with hl.Store(store.path, timeout=0.01) as hasty:
        for change in (lambda: hasty["count"].assign_add(1), lambda: hasty.__delitem__("count")):
            with pytest.raises(errors.DeadlineExceededError, match="timed out"):
                change()

    threading.Timer(0.05, other.next if commits else other.kill).start()
    assert int(count.assign_add(10)) == 10 + commits and float(table[5, 0]) == commits
    assert not any(value.numpy().any() for value in before)


def test_a_timeout_is_not_waited_out_twice(store, monkeypatch):
    """A shortcut that fails leaves the explaining to the op, but not if it has timed out."""
    hasty = hl.Store(store.path, timeout=0)
    v, ones = hasty.variable("v", [1.0]), hl.constant([1.0])
    v.assign(ones)
    raised = []

    def update():
        rows = hl.constant([0])
        for way in (v.assign, v.assign_add, v.assign_sub, v.__imul__, lambda x: v[0].assign(1.0)):
            raised.append(pytest.raises(errors.DeadlineExceededError, way, ones))
        raised.append(pytest.raises(errors.DeadlineExceededError, v.scatter_add, rows, ones))

    with hl.transaction(v):
        thread = threading.Thread(target=update)
        thread.start()
        thread.join()
    assert [each.traceback[-1].name for each in raised] == ["failed"] * 6


def stop_inside_an_op(other, store):
    """Let a child go on, and stop it while it holds the store's latch."""
    probe = hl.Store(store.path, read_only=True, timeout=0.05)
    other.pipe.send(None)

    while True:
        os.kill(other.process.pid, signal.SIGSTOP)
        os.waitpid(other.process.pid, os.WUNTRACED)
        try:
            probe.keys()
        except errors.DeadlineExceededError:
            return
        os.kill(other.process.pid, signal.SIGCONT)
        time.sleep(0.002)


def test_a_stopped_process_holds_others_only_until_their_timeout_or_ctrl_c(store, child):
    table = store.variable("table", hl.zeros([1_000_000]))
    hasty = hl.Store(store.path, timeout=0.02)
    count = hasty.variable("count", 0)
    reads = (count.numpy, lambda: count.shape, lambda: hasty.attach([hl.Variable(0)]), hasty.sync)

    def add_for_ever():
        yield
        while True:
            table.__iadd__(1.0)

    other = child(add_for_ever)
    other.get()
    with pytest.raises(errors.DeadlineExceededError), hl.transaction(count):
        count.assign_add(1)
        stop_inside_an_op(other, store)
    for use in (*reads, lambda: hl.Store(store.path, timeout=0.02)):
        with pytest.raises(errors.DeadlineExceededError):
            use()

    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.05, _thread.interrupt_main).start()
        table.numpy()

    other.kill()
    assert int(count) == 0 and len(set(table.numpy()[::999])) == 1


def test_transactions_that_wait_for_each_other_do_not_deadlock(store, child):
    a, b = store.variable("a", 0), store.variable("b", 0)

    def take(first, second):
        try:
            with hl.transaction(first):
                yield first.assign_add(1) is None
                with hl.transaction(second):
                    second.assign_add(1)
            yield True
        except errors.AbortedError:
            yield False

    children = child(lambda: take(a, b)), child(lambda: take(b, a))
    for each in children:
        each.get()
    for each in children:
        each.pipe.send(None)
    assert sorted(each.get() for each in children) == [False, True] and (int(a), int(b)) == (1, 1)


def test_nor_do_they_when_the_cycle_goes_through_a_variable_in_no_store(store, child):
    a, b, plain = store.variable("a", 0), store.variable("b", 0), hl.Variable(0)
    all_hold = threading.Barrier(3)

    def in_thread(first, second):
        with hl.transaction(first):
            all_hold.wait()
            with hl.transaction(second):
                second.assign_add(1)

    def in_child():
        with pytest.raises(errors.AbortedError), hl.transaction(b):
            yield
            hl.transaction(a).__enter__()
        yield

    other = child(in_child)
    other.get()
    threads = [threading.Thread(target=in_thread, args=pair) for pair in [(a, plain), (plain, b)]]
    for thread in threads:
        thread.start()

    all_hold.wait()
    other.next()
    for thread in threads:
        thread.join()
    assert (int(a), int(b), int(plain)) == (0, 1, 1)


def test_a_child_does_not_inherit_a_transaction(store, child):
    v = store.variable("v", 0)

    def try_to_go_on():
        yield int(v), pytest.raises(errors.FailedPreconditionError, v.assign, 5).value.message

    with hl.transaction(v):
        v.assign(1)
        seen, message = child(try_to_go_on).get()
    assert (seen, int(v)) == (0, 1) and "the process that forked" in message


def test_a_snapshot_outlives_the_parents_and_is_reclaimed_with_its_process(store, child):
    table, work = store.variable("table", hl.zeros(LARGE)), Path(store.path, "work")
    sizes = []

    for step in range(6):
        held = [table.read_value()]
        reader = child(lambda held=held: (float(hl.reduce_max(held[0])) for _ in range(2)))
        reader.get()
        held.clear()

        for _ in range(3):
            table += 1.0
        assert reader.next() == 3 * step
        reader.kill()
        sizes.append(work.stat().st_size)
    assert len(set(sizes)) == 1


def test_readers_copy_nothing(store, child):
    table = store.variable("table", hl.ones([4096, 2048]))

    def private_bytes():
        status = Path("/proc/self/status").read_text()
        return 1024 * int(status.split("RssAnon:")[1].split()[0])

    def read():
        before, value = private_bytes(), hl.Store(store.path, read_only=True)["table"].read_value()
        yield float(hl.reduce_sum(value)), private_bytes() - before

    for total, growth in [reader.get() for reader in [child(read) for _ in range(3)]]:
        assert total == 2**23 and growth < 2**25 / 8
    assert Path(store.path, "work").stat().st_size < 1.2 * 2**25 and table is store["table"]


def test_the_example_improves_live_and_loses_nothing(run_python):
    lines = run_python(Path(__file__).parents[2] / "examples/store/run.py").stdout.splitlines()
    answers = [line.split() for line in lines if "off by" in line]
    mistakes, steps = [float(words[-4]) for words in answers], [int(words[-1]) for words in answers]
    resumed = [int(line.split()[-1]) for line in lines if line.startswith("going on")]

    assert mistakes[0] == 3.25 and mistakes[-1] < 0.05 and steps == sorted(steps)
    assert resumed[-1] >= steps[3] >= 1500 and sum("killed" in line for line in lines) == 3
