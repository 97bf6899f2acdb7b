"""What passes through a call back into Python, and how long its threads and objects live."""

import gc
import signal
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

import highlevel as hl
import rawops
from highlevel.compat import v1
from rawops import errors

Dataset = hl.data.Dataset


class Trouble(Exception):
    pass


def fail(*_):
    raise Trouble


def interrupt(*_):
    signal.raise_signal(signal.SIGINT)


def prefetchers():
    return [thread for thread in threading.enumerate() if thread.name == "prefetch"]


def assert_no_prefetcher_is_left():
    for thread in prefetchers():
        thread.join(20)
    assert prefetchers() == []


@pytest.fixture(autouse=True)
def threads_and_no_collector():
    rawops.set_num_threads(2)
    gc.collect()
    gc.disable()
    yield
    gc.enable()


@pytest.mark.parametrize("action, error", [(fail, Trouble), (interrupt, KeyboardInterrupt)])
def test_an_exception_passes_unchanged_and_stops_the_run(action, error):
    count = hl.Variable(0)

    def body(i):
        count.assign_add(1)
        hl.py_function(action, [i], [])
        return i + 1

    loop = hl.function(lambda: hl.while_loop(lambda i: i < 9, body, [0]))
    generated = Dataset.from_generator(action, hl.int32)
    for run in (loop, loop, hl.function(lambda: next(iter(generated)))):
        with pytest.raises(error):
            run()
    assert count == 2 and hl.executing_eagerly()


def test_a_gradient_passes_integers_by(session):
    x = hl.constant(3.0)
    count, y = hl.py_function(lambda n, x: (n, x * int(n)), [2, x], [hl.int32, hl.float32])
    assert session.run([count, *hl.gradients(y, x)]) == [2, 2]


def test_gradients_in_a_loop():
    @hl.function
    def slope(x):
        square = lambda i, y: (i + 1, hl.reshape(hl.py_function(hl.square, [y], hl.float32), []))
        return hl.gradients(hl.while_loop(lambda i, y: i < 3, square, [0, x])[1], x)[0]

    assert slope(hl.constant(2.0)) == 8 * 2**7


def test_gradients_through_a_loop_over_a_dataset():
    w = hl.Variable(2.0)

    def product(dataset):
        result = 1.0
        for x in dataset:
            result *= x * w
        return result

    def slope(forward, dataset):
        with hl.GradientTape() as tape:
            y = forward(dataset)
        return tape.gradient(y, w)

    dataset = Dataset.from_tensor_slices([1.0, 2.0, 3.0])
    assert slope(hl.function(product), dataset) == hl.function(slope)(product, dataset) == 72


@pytest.mark.parametrize(
    "body", [lambda: hl.py_function(int, [], hl.int32), lambda: Dataset.range(3).cardinality()]
)
def test_a_model_that_calls_back_is_not_saved(body, tmp_path):
    model = hl.Module()
    model.f = hl.function(lambda x: hl.cond(x, body, body), [hl.TensorSpec([], hl.bool)])
    with pytest.raises(ValueError, match="Python"):
        hl.saved_model.save(model, tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_ctrl_c_ends_the_wait_for_an_element():
    gate = threading.Event()

    def slow():
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        gate.wait()
        yield 1

    with pytest.raises(KeyboardInterrupt):
        hl.function(lambda: next(iter(Dataset.from_generator(slow, hl.int32).prefetch(1))))()
    gate.set()
    gc.collect()
    assert_no_prefetcher_is_left()


def test_a_second_derivative_in_a_graph_is_refused(session):
    x = hl.constant(2.0)
    (slope,) = hl.gradients(hl.py_function(hl.square, [x], hl.float32), x)
    with pytest.raises(LookupError, match="only a first derivative"):
        hl.gradients(slope, x)


def test_a_callback_lives_as_long_as_its_graphs():
    class Callback:
        def __call__(self):
            return 7

    callback = Callback()
    is_alive = weakref.ref(callback)
    inner = [hl.function(lambda f=[callback].pop: hl.py_function(f(), [], hl.int32))]
    outer = hl.function(lambda: inner.pop()() + 1)

    del callback
    assert outer() == 8
    gc.collect()
    assert outer() == 8 and is_alive()
    del outer
    gc.collect()
    assert not is_alive()


def test_another_process_cannot_run_the_node(session, run_python, tmp_path):
    hl.py_function(lambda: 1, [], hl.int32, name="call")
    (tmp_path / "graph").write_bytes(session.graph_def.SerializeToString())
    code = """if True:
        import highlevel as hl
        with hl.Graph().as_default(), hl.Session() as session:
            graph_def = hl.GraphDef.FromString(open("graph", "rb").read())
            session.run(hl.import_graph_def(graph_def, return_elements=["call:0"]))"""
    assert "only in the process that built it" in run_python("-c", code, status=1).stderr


def test_prefetch_works_ahead_by_no_more_than_it_is_told():
    made = threading.Semaphore(0)

    def numbers():
        while True:
            made.release()
            yield 1

    iterator = iter(Dataset.from_generator(numbers, hl.int32).prefetch(3))
    next(iterator)
    assert all(made.acquire(timeout=20) for _ in range(4)) and not made.acquire(timeout=0.05)
    del iterator
    assert_no_prefetcher_is_left()


def test_the_thread_ends_with_a_run_or_a_session():
    endless = lambda: Dataset.range(9).repeat().prefetch(1)
    first = hl.function(lambda: next(iter(endless())))
    assert first() == 0
    assert_no_prefetcher_is_left()

    with hl.Graph().as_default(), hl.Session() as session:
        assert session.run(v1.data.make_one_shot_iterator(endless()).get_next()) == 0
        assert prefetchers()
    assert_no_prefetcher_is_left()


def test_the_thread_ends_after_an_error():
    with pytest.raises(Trouble):
        for _ in (
            Dataset.range(9).repeat().map(lambda x: hl.py_function(fail, [x], x.dtype)).prefetch(1)
        ):
            pass
    gc.collect()
    assert_no_prefetcher_is_left()


def test_with_one_thread_none_is_started():
    config = hl.ConfigProto(intra_op_parallelism_threads=1)
    with hl.Graph().as_default(), hl.Session(config=config) as session:
        assert (
            session.run(v1.data.Dataset.range(9).prefetch(1).make_one_shot_iterator().get_next())
            == 0
        )
        assert not prefetchers()

    rawops.set_num_threads(1)
    iterator = iter(Dataset.range(9).prefetch(1))
    assert next(iterator) == 0 and not prefetchers()


def test_threads_share_an_iterator(session):
    element = v1.data.Dataset.range(400).shuffle(9).make_one_shot_iterator().get_next()
    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(session.run, [element] * 400)) == list(range(400))


def test_a_child_of_fork_needs_its_own_iterator(run_python):
    code = """if True:
        import os, pytest, rawops, highlevel as hl
        rawops.set_num_threads(2)
        dataset = hl.data.Dataset.range(99).prefetch(1)
        iterator = iter(dataset)
        if os.fork() == 0:
            with pytest.raises(hl.errors.FailedPreconditionError, match="parent"):
                next(iterator)
            os._exit(len(list(dataset)))
        assert os.waitstatus_to_exitcode(os.wait()[1]) == 99 and next(iterator) == 0"""
    run_python("-c", code)


@pytest.mark.parametrize("start", [lambda dataset: dataset, iter])
def test_a_loop_that_is_not_converted_runs_eagerly(start):
    total = hl.function(lambda dataset: sum(start(dataset)), autograph=False)
    with pytest.warns(RuntimeWarning, match="loop over a dataset"):
        assert total(Dataset.range(5)) == 10


def test_what_is_left_out_is_refused(tmp_path):
    dataset = Dataset.range(3)
    with pytest.raises(NotImplementedError, match="filename"):
        dataset.cache(str(tmp_path))
    with pytest.raises(NotImplementedError, match="batch"):
        dataset.window(2).batch(2)
    with pytest.raises(AttributeError, match="snapshot is not supported"):
        dataset.snapshot(str(tmp_path))
    with pytest.raises(AttributeError, match="with_options is not supported"):
        dataset.with_options(None)
    with pytest.raises((TypeError, ValueError), match="Iterator"):
        hl.train.Checkpoint(place=iter(dataset))
    with pytest.raises(RuntimeError, match="needs a session"):
        v1.data.make_initializable_iterator(dataset)
    with pytest.raises(errors.InvalidArgumentError, match="lacks the Python function"):
        rawops.py_func([], token="pyfunc_0", Tout=[])


def test_a_graph_with_an_iterator_is_saved_without_a_warning(session, tmp_path, caplog):
    total = v1.Variable(0, dtype=hl.int64)
    total.assign_add(v1.data.make_one_shot_iterator(Dataset.range(3)).get_next())
    session.run(total.initializer)

    v1.train.Saver().save(session, str(tmp_path / "model"))
    assert (tmp_path / "model.meta").exists() and not caplog.records
