"""Long work holds memory flat, and sparse work copies no table."""

import pytest


@pytest.mark.parametrize("count", [50_000, pytest.param(1_000_000, marks=pytest.mark.slow)])
def test_dropped_variables_leave_memory_flat(count, run_python):
    code = """
import sys
import highlevel as hl

def resident_pages_after(count):
    for i in range(count):
        hl.Variable(1.0, name=f"v{i}" if i % 2 else "v")
    return int(open("/proc/self/statm").read().split()[1])

before = resident_pages_after(10_000)
print(resident_pages_after(int(sys.argv[1])) - before)
"""
    assert int(run_python("-c", code, count).stdout) < 256


def test_ever_new_fetches_leave_a_sessions_memory_flat(run_python):
    code = """
import itertools
import highlevel as hl

def resident_megabytes_after(count):
    for pair in itertools.islice(pairs, count):
        session.run(list(pair))
    return int(open("/proc/self/statm").read().split()[1]) >> 8

with hl.Graph().as_default(), hl.Session() as session:
    chain = list(itertools.accumulate(range(200), lambda x, _: hl.sin(x), initial=hl.Variable(1.0)))
    session.run(hl.global_variables_initializer())
    pairs = itertools.combinations(chain[100:], 2)
    before = resident_megabytes_after(1024)
    print(resident_megabytes_after(3072) - before)
"""
    assert int(run_python("-c", code).stdout) < 20


def test_an_interrupted_run_leaves_no_result_behind(run_python):
    code = """
import signal
import highlevel as hl

def resident_megabytes_after(interrupts):
    for _ in range(interrupts):
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.002)
            while True:
                session.run(result)
        except KeyboardInterrupt:
            pass
    return int(open("/proc/self/statm").read().split()[1]) >> 8

signal.signal(signal.SIGALRM, signal.default_int_handler)
with hl.Graph().as_default(), hl.Session() as session:
    result = hl.sin(hl.ones([5_000_000]))
    session.run(result)
    before = resident_megabytes_after(2)
    print(resident_megabytes_after(20) - before)
"""
    assert int(run_python("-c", code).stdout) < 100  # Each result has 20.


def test_a_backward_pass_stops_for_ctrl_c_and_leaves_nothing(run_python):
    code = """
import signal
import highlevel as hl

def resident_megabytes_after(interrupts):
    for _ in range(interrupts):
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.002)
            tape.gradient(total, x)
        except KeyboardInterrupt:
            pass
    return int(open("/proc/self/statm").read().split()[1]) >> 8

signal.signal(signal.SIGALRM, signal.default_int_handler)
x, table = hl.Variable(1.0), hl.ones([5_000_000])
with hl.GradientTape(persistent=True) as tape:
    total = x * 1
    scaled = table * total
    for _ in range(20_000):  # Each step back makes a gradient as large as the table.
        total += scaled[0]
before = resident_megabytes_after(2)
print(resident_megabytes_after(10) - before)
"""
    assert int(run_python("-c", code).stdout) < 100  # A pass holds 20, and would take minutes.


@pytest.mark.slow
def test_ten_million_steps_hold_memory_flat(run_python):
    program = """
import resource, highlevel as hl
hl.set_execution_mode(hl.GRAPH_MODE)
steps, v = hl.placeholder(hl.int32, []), hl.Variable(hl.zeros([4], hl.int32))
def body(i):
    with hl.control_dependencies([v[1:3].assign_add(1)]):
        return [i + 1]
loop, session = hl.while_loop(lambda i: i < steps, body, [0]), hl.Session()
for count in (1000, 10_000_000):
    session.run(v.initializer)
    assert session.run([loop, v], {steps: count})[1][1] == count
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
    before, after = map(int, run_python("-c", program).stdout.split())
    assert after < before * 1.02


TRAINING = """
import os, sys, numpy as np, highlevel as hl, highlevel.compat.v1 as v1

if sys.argv[1] == "session":
    hl.set_execution_mode(hl.GRAPH_MODE)
table, weights = hl.Variable(hl.ones([50, 4])), hl.Variable(hl.ones([4, 2]))
variables, rows = [table, weights], np.int32([3, 7, 3])

def loss(rows):
    return hl.reduce_mean((hl.tanh(hl.gather(table, rows) @ weights) - 0.5) ** 2)

if sys.argv[1] == "session":
    fed, session = hl.placeholder("int32", [None]), hl.Session()
    train = v1.train.AdamOptimizer().minimize(loss(fed))
    session.run(hl.global_variables_initializer())
    step = lambda: session.run(train, {fed: rows})
else:
    optimizer = hl.optimizers.Adam()
    def step():
        with hl.GradientTape() as tape:
            value = loss(rows)
        optimizer.apply(tape.gradient(value, variables), variables)

for count in 2_000, 100_000:
    for _ in range(count):
        step()
    print(int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGE_SIZE"))
"""


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["eager", "session"])
def test_training_holds_memory_flat(run_python, mode):
    before, after = map(int, run_python("-c", TRAINING, mode).stdout.split())
    assert after - before < 500_000  # Five bytes a step.


SPARSE_WORK = """
import re
import highlevel as hl, rawops

def peak():
    return int(re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1]) * 1024

v = hl.Variable(rawops.fill([2**18, 64], 1.0))
before = peak()
kept = [v[3], v[5:9, ::2], hl.gather(v, [1]), hl.gather(v, [1], axis=1), hl.gather_nd(v, [[1, 2]]),
        hl.nn.embedding_lookup(v, [7])]
v[3].assign_add(1), v[5:9][1].assign(0), v.scatter_add([1], 1), v.scatter_nd_sub([[1, 2]], [1])
print(peak() - before)
"""


def test_sparse_work_never_copies_the_table(run_python):
    grown = int(run_python("-c", SPARSE_WORK).stdout)
    assert grown < 2**18 * 64 * 4 / 2
