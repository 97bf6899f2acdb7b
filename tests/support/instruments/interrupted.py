"""Interrupts small jobs, and checks what each interrupt leaves behind. It needs counting.c.

With "signals", real signals come at random moments. With "steps", KeyboardInterrupt is raised at
each place in turn where Python runs signal handlers: as a function starts, and after a call of C
other than `__enter__`.
"""

import ctypes
import gc
import itertools
import random
import signal
import sys
import time
import warnings

import numpy as np

import highlevel as hl
import highlevel.compat.v1 as v1
from rawops._binding import mode

allocator = ctypes.CDLL(None)
allocator.live_blocks.restype = ctypes.c_int64
warnings.filterwarnings("ignore", "the TensorArray")

x, weight, other = hl.constant([1.0, 2.0]), hl.Variable([1.0, 2.0]), hl.Variable(0.0)
section, template = hl.CriticalSection(), v1.make_template("template", lambda: x + x)
pair = hl.function(lambda x: (x + weight, x * x))
credit, debit, optimizer = hl.Variable(0), hl.Variable(0), hl.optimizers.Adam(0.0)

graph = hl.Graph()
with graph.as_default():
    fed = hl.placeholder(hl.float32, [2])
    fetches = [fed + 1, hl.fill([2000], fed[0])]
session = hl.Session(graph=graph)


@hl.custom_gradient
def halved(x):
    return x / 2, lambda upstream: upstream / 2


def arithmetic():
    return (weight * x + x)[0], weight[1], hl.unique(x), pair(x), hl.Variable(x), x.numpy()


def arrays():
    array = hl.TensorArray(hl.float32, 1).write(0, x)
    array.mark_used()


def tapes():
    with hl.GradientTape() as outer:
        with hl.GradientTape() as inner:
            with inner.stop_recording():
                hl.abs(weight)
            y = halved(weight) * hl.recompute_grad(hl.abs)(weight * x)
        inner.gradient(y, weight)
        outer.gradient(y, weight)


def locks():
    section.execute(lambda: other.assign_add(1))


def transactions():
    with hl.transaction(credit, timeout=0):
        credit.assign_add(1)
        with hl.transaction(debit):
            debit.assign_sub(1)
    optimizer.apply_gradients([(x, weight)])


def names():
    with hl.name_scope("a"), v1.variable_scope("b"), hl.device("/gpu:0"):
        template()


def graphs():
    with graph.as_default(), hl.name_scope("a"), hl.control_dependencies([fed]), hl.init_scope():
        pass
    with session.as_default(), hl.Session(graph=graph):
        session.run(fetches, {fed: np.ones(2, np.float32)})


def traces():
    hl.function(lambda x: hl.cond(x[0] > 0, lambda: x * weight, lambda: x))(x)


def profiles():
    with hl.profile():
        hl.abs(x)


JOBS = [arithmetic, arrays, tapes, locks, transactions, names, graphs, traces, profiles]


def check_nothing_is_open():
    assert not mode.interceptors and not mode.is_profiling
    assert hl.executing_eagerly() and hl.get_default_session() is None
    assert v1.get_variable_scope().name == "" and v1.Variable(x, name="v").name == "v:0"
    with graph.as_default():
        assert graph.get_name_scope() == "" and not graph._scopes.controls

    weight.__iadd__(0)  # It is refused while a tape records.
    assert sum(hl.snapshot([credit, debit])) == 0
    locks()  # Its update is refused inside a transaction.
    profiles()


def by_signals(job):
    start = time.perf_counter()
    job()
    duration = time.perf_counter() - start

    for _ in range(100):
        try:
            signal.setitimer(signal.ITIMER_REAL, 1e-5 + random.random() * duration)
            while signal.getitimer(signal.ITIMER_REAL)[0]:
                job()
            time.sleep(10)
        except KeyboardInterrupt:
            check_nothing_is_open()  # The traceback still holds all that the job had made.
        else:
            sys.exit(f"{job.__name__} lost a signal")


def by_steps(job):
    def interrupt(frame, event, function):
        is_ours = frame.f_code.co_filename != __file__
        is_place = event == "call" or (event == "c_return" and function.__name__ != "__enter__")
        if is_ours and is_place and next(places) == chosen:
            raise KeyboardInterrupt

    for chosen in itertools.count(0, 7 if job is traces else 1):
        places = itertools.count()
        try:
            sys.setprofile(interrupt)
            job()
            sys.setprofile(None)
        except KeyboardInterrupt:
            check_nothing_is_open()
        else:
            assert 5 < next(places) <= chosen, f"{job.__name__} lost an interrupt"
            return


def live_blocks_after(job):
    for _ in range(3):  # These fill the caches.
        job()
        check_nothing_is_open()

    gc.collect()
    return allocator.live_blocks()


random.seed(0)
signal.signal(signal.SIGALRM, signal.default_int_handler)
gc.disable()  # So that every run of a job takes the same steps.

for job in JOBS:
    before = live_blocks_after(job)
    {"signals": by_signals, "steps": by_steps}[sys.argv[1]](job)
    assert live_blocks_after(job) == before, f"{job.__name__} leaked"
