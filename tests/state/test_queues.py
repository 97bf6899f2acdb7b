"""Queues under threads, what ends a wait, and the coordinator and its runners."""

import os
import signal
import threading
from concurrent import futures

import numpy as np
import pytest

import highlevel as hl
import highlevel.compat.v1 as v1
import rawops
from highlevel import errors
from highlevel.queue import FIFOQueue, QueueBase, RandomShuffleQueue


@pytest.fixture
def pool():
    with futures.ThreadPoolExecutor(6) as threads:
        yield threads


def blocked(pool, call, *arguments):
    future = pool.submit(call, *arguments)
    with pytest.raises(futures.TimeoutError):
        future.result(0.1)
    return future


def drain(queue, batch):
    taken = []
    with pytest.raises(errors.OutOfRangeError):
        while True:
            taken += queue.dequeue_up_to(batch).numpy().tolist()
    return taken


@pytest.mark.parametrize("shuffles", [False, True])
def test_each_element_comes_out_once(pool, shuffles):
    queue = RandomShuffleQueue(8, 3, hl.int64, []) if shuffles else FIFOQueue(8, hl.int64, [])
    consumers = [pool.submit(drain, queue, batch) for batch in (1, 3, 20)]

    def produce(numbers):
        for part in np.array_split(numbers, 40):
            queue.enqueue_many(part)

    list(pool.map(produce, np.split(np.arange(900), 3)))
    queue.close()
    taken = [consumer.result() for consumer in consumers]

    assert sorted(number for part in taken for number in part) == list(range(900))
    firsts = [[number for number in part if number < 300] for part in taken]
    assert shuffles or all(part == sorted(part) for part in firsts)


def test_a_seed_fixes_the_order():
    def order(seed):
        queue = RandomShuffleQueue(-1, 0, hl.int32, [], seed=seed)
        queue.enqueue_many(hl.range(30))
        return queue.dequeue_many(30).numpy().tolist()

    assert order(1) == order(1) != order(2) != list(range(30))


def test_closing_ends_waits(pool):
    empty, patient, full = (FIFOQueue(1, hl.int32, []) for _ in range(3))
    patient.enqueue(1)
    full.enqueue(1)
    waits = [blocked(pool, empty.dequeue), *(blocked(pool, q.enqueue, 2) for q in (patient, full))]

    empty.close()
    patient.close()
    full.close(cancel_pending_enqueues=True)

    assert isinstance(waits[0].exception(), errors.OutOfRangeError)
    assert drain(patient, 1) == [1, 2]
    assert isinstance(waits[2].exception(), errors.CancelledError) and drain(full, 1) == [1]


def test_a_timeout_ends_a_wait_and_takes_nothing(pool):
    with hl.Graph().as_default():
        queue = FIFOQueue(2, hl.int32, [])
        session = hl.Session(config=hl.ConfigProto(operation_timeout_in_ms=20))
        session.run(queue.enqueue(1), options=hl.RunOptions(timeout_in_ms=60_000))
        pair = queue.dequeue_many(2)

        for fetch in pair, queue.enqueue_many([[2, 3]]):
            with pytest.raises(errors.DeadlineExceededError):
                session.run(fetch)
        with pytest.raises(errors.DeadlineExceededError):
            hl.Session().run(pair, options=hl.RunOptions(timeout_in_ms=10))
        assert session.run(queue.size(), options=hl.RunOptions(timeout_in_ms=60_000)) == 1

        unlimited = hl.Session()
    wait = blocked(pool, unlimited.run, pair)
    unlimited.close()
    assert isinstance(wait.exception(), errors.CancelledError)

    with pytest.raises(errors.DeadlineExceededError):
        handle = FIFOQueue(1, hl.int32).queue_ref
        rawops.queue_dequeue_v2(handle, component_types=[hl.int32], timeout_ms=1)


@pytest.mark.parametrize("waits_inside", [False, True])
def test_a_run_inside_a_run_keeps_the_outer_timeout(pool, waits_inside):
    with hl.Graph().as_default():
        queue = FIFOQueue(1, hl.int32, [])
        outer, inner = hl.Session(), hl.Session()
        fetch = queue.dequeue() if waits_inside else queue.size()

        patient = hl.RunOptions(timeout_in_ms=60_000)
        first = hl.py_function(lambda: inner.run(fetch, options=patient), [], hl.int32)
        with hl.control_dependencies([first]):
            last = queue.dequeue()

    with outer, inner:
        run = pool.submit(outer.run, last, options=hl.RunOptions(timeout_in_ms=200))
        assert isinstance(run.exception(timeout=10), errors.DeadlineExceededError)


@pytest.mark.parametrize("wrap", [lambda call: call, hl.function])
def test_ctrl_c_ends_a_wait_and_takes_nothing(wrap):
    queue = FIFOQueue(2, hl.int32, [])
    queue.enqueue(1)

    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
        wrap(lambda: queue.dequeue_many(2))()
    assert queue.dequeue() == 1


def test_a_transaction_puts_back_what_it_took_and_cannot_wait():
    queue = FIFOQueue(3, hl.int32, [])
    queue.enqueue_many([[1, 2]])

    with pytest.raises(errors.FailedPreconditionError, match="never end"), hl.transaction(queue):
        assert queue.dequeue() == 1
        queue.dequeue_many(2)
    assert queue.dequeue_many(2).numpy().tolist() == [1, 2]


def test_names_lists_and_mistakes():
    first, second = (FIFOQueue(2, [hl.int32, hl.string], [[], []], ["n", "s"]) for _ in range(2))
    QueueBase.from_list(1, [first, second]).enqueue({"s": "a", "n": 1})
    assert second.dequeue() == {"n": 1, "s": b"a"} and first.size() == 0

    for element, message in [
        ([1, "a"], "takes dicts"),
        ({"n": 1}, "names are"),
        ({"n": [1], "s": "a"}, "ncompatible|not compatible"),
        ({"n": hl.constant(1.0), "s": "a"}, "holds int32"),
    ]:
        with pytest.raises(ValueError, match=message):
            first.enqueue(element)

    with pytest.raises(ValueError, match="one tensor for each"):
        FIFOQueue(2, hl.int32).enqueue([1, 2])
    with pytest.raises(ValueError, match="fully defined"):
        FIFOQueue(2, hl.int32, [[None]])
    with pytest.raises(TypeError, match="same dtypes"):
        QueueBase.from_list(0, [first, FIFOQueue(1, hl.int32)])
    with pytest.raises(errors.InvalidArgumentError, match="2 components, not 1"):
        rawops.queue_enqueue_v2(first.queue_ref, [1])
    with pytest.raises(errors.InvalidArgumentError, match="one first dimension"):
        first.enqueue_many({"n": [1], "s": ["a", "b"]})


def test_a_shared_name_is_one_queue():
    FIFOQueue(2, hl.int32, shared_name="work").enqueue(7)
    assert FIFOQueue(2, hl.int32, shared_name="work").dequeue() == 7
    with pytest.raises(errors.InvalidArgumentError, match="other dtypes"):
        FIFOQueue(2, hl.int64, shared_name="work")


def test_runners_fill_a_queue_and_close_it_at_the_end():
    with hl.Graph().as_default(), hl.Session() as session:
        queue, counter = v1.FIFOQueue(2, hl.int32, []), hl.Variable(0)
        runner = v1.train.QueueRunner(queue, [queue.enqueue(counter.count_up_to(20))] * 3)
        v1.train.queue_runner.add_queue_runner(runner)
        session.run(counter.initializer)

        coordinator, taken = hl.train.Coordinator(), []
        threads = v1.train.start_queue_runners(coord=coordinator)
        assert len(threads) == 4 and runner.create_threads(session) == []
        with coordinator.stop_on_exception():
            for element in [queue.dequeue()] * 99:
                taken.append(session.run(element))

        coordinator.join()
        assert sorted(taken) == list(range(20)) and coordinator.joined


def test_a_runner_that_fails_stops_the_others():
    with hl.Graph().as_default(), hl.Session() as session:
        queue = v1.FIFOQueue(0, hl.int32, [])
        ops = [queue.enqueue(1), queue.enqueue(hl.Variable(0))]
        coordinator = hl.train.Coordinator()
        hl.train.QueueRunner(queue, ops).create_threads(session, coordinator, start=True)

        with pytest.raises(errors.FailedPreconditionError):
            coordinator.join()

    with pytest.raises(RuntimeError, match="eager"):
        hl.train.QueueRunner(FIFOQueue(1, hl.int32), [None])


def test_a_coordinator_reports_stragglers_and_late_errors():
    coordinator, release = hl.train.Coordinator(), threading.Event()
    thread = threading.Thread(target=release.wait, name="straggler")
    thread.start()
    assert not coordinator.wait_for_stop(0)

    coordinator.request_stop()
    with pytest.raises(RuntimeError, match="straggler"):
        coordinator.join([thread], stop_grace_period_secs=0)
    release.set()
    with pytest.raises(KeyError):
        coordinator.request_stop((KeyError, KeyError(), None))

    coordinator.clear_stop()
    assert not coordinator.should_stop()
    coordinator.request_stop("why")
    with pytest.raises(ValueError, match="must be an exception"):
        coordinator.join([thread])
