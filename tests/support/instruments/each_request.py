"""Runs a group of jobs with request N for memory failing, for every N. It needs counting.c.

Each run must raise ResourceExhaustedError or give the right answer, and none may leak.
"""

import copy
import ctypes
import functools
import gc
import itertools
import sys

import graph_programs
import keyed_model
import numpy as np
from case_gradients import differentiable_cases, float_outputs, is_float
from case_table import all_cases, as_arrays, contents

import highlevel as hl
import highlevel.compat.v1 as v1
import highlevel.compat.v2 as tf

allocator = ctypes.CDLL(None)
allocator.fail_request.argtypes = [ctypes.c_int64, ctypes.c_bool]
allocator.stop_failing.restype = ctypes.c_bool
allocator.live_blocks.restype = ctypes.c_int64


def live_blocks():
    gc.collect()
    return allocator.live_blocks()


def fail_each(name, job, check, prepare=tuple):
    """Gives the count of failures. `check` gets the job's result, or None, and its arguments."""

    def attempt(request):
        arguments, result = prepare(), None
        allocator.fail_request(request, False)
        try:
            result = [job(*arguments)]
        except hl.errors.ResourceExhaustedError:
            pass
        finally:
            was_met = allocator.stop_failing()

        assert result or was_met
        check(result and result[0], *arguments)
        return was_met

    def sweep():
        before = live_blocks()
        unmet = next(request for request in itertools.count(1) if not attempt(request))
        return unmet - 1, live_blocks() - before

    try:
        attempt(2**62)  # This fills the caches.
        failures, kept = sweep()

        # A failure may take a path with a cache of its own, but that fills only once.
        assert kept <= 0 or sweep()[1] <= 0, "it leaks"
    except Exception as error:
        raise AssertionError(f"{name} went wrong") from error
    return failures


def gives(expected):
    def check(result, *_):
        for have, want in zip(result, expected, strict=True) if result is not None else ():
            assert contents(have) == contents(want)

    return check


# ---- Updates: each triples a variable of ones, or leaves it as it was ----


def eager_step(v):
    with hl.GradientTape() as tape:
        loss = hl.reduce_sum(v[:] * v)
    return v.assign_add(tape.gradient(loss, v))


def step_with_a_loop(v):
    @hl.function
    def step():
        with hl.GradientTape() as tape:
            _, x = hl.while_loop(lambda i, x: i < 2, lambda i, x: (i + 1, x * v), (0, hl.ones(4)))
        v.assign_add(tape.gradient(x, v))

    step()
    return v


def safetensors(v):
    hl.save("v.safetensors", {"v": v * 3}, sync=False)
    return hl.load("v.safetensors", into={"v": v})


def checkpoint(v):
    path = hl.train.Checkpoint(v=hl.Variable(v * 3)).write("v")
    return hl.train.Checkpoint(v=v).read(path)


def saver_ops(v):
    ops, tripled = hl.raw_ops, v * 3
    ops.SaveV2("first", ["v"], ["4 0,2"], [tripled[:2]])
    ops.SaveV2("second", ["v"], ["4 2,2"], [tripled[2:]])
    ops.MergeV2Checkpoints(["first", "second"], ops.ShardedFilename("merged", 0, 1))

    (merged,) = ops.RestoreV2("merged-00000-of-00001", ["v"], [""], dtypes=[v.dtype])
    ops.SaveSlices("old", ["v"], ["4 -"], [merged])
    return v.assign(ops.Restore("old", "v", dt=v.dtype))


def updates(*jobs):
    def prepare():
        v = hl.Variable([1.0] * 4)
        return v, v.read_value()

    def check(result, v, held):
        assert v.numpy().tolist() == [1 if result is None else 3] * 4
        assert held.numpy().tolist() == [1] * 4

    return [fail_each(job.__name__, lambda v, _: job(v), check, prepare) for job in jobs]


# ---- Keyed variables: a step is whole or absent, so it neither makes a row nor evicts one ----


def keyed_steps(key_dtype, max_rows, is_in_transaction):
    rng, table = np.random.default_rng(0), keyed_model.new_table(key_dtype, max_rows)
    before = keyed_model.Model(table)

    def in_transaction(table):
        """The transaction goes on after the failure, and commits."""
        with hl.transaction(table):
            try:
                return [step(table)]
            except hl.errors.ResourceExhaustedError as error:
                failure = error
        raise failure

    def check(result, table):
        (before if result is None else after).check(table)

    for number in range(10):
        step, on_model = keyed_model.draw_step(rng, key_dtype, 30 * number + 30)
        on_model(after := before.copy())

        job = in_transaction if is_in_transaction else lambda table, step=step: [step(table)]
        yield fail_each(f"keyed step {number}", job, check, lambda: [copy.deepcopy(table)])
        step(table)
        before = after

    def copied():
        return copy.deepcopy(table)

    yield fail_each("keyed copy", copied, lambda result: result is None or before.check(result))


def keyed():
    for kind in (hl.int64, 40, False), (hl.string, None, False), (hl.string, 40, True):
        yield from keyed_steps(*kind)


# ---- The table of cases ----


def values(case, arrays):
    return as_arrays(case.run(tf, *map(tf.constant, arrays)))


def gradients(case, arrays):
    inputs = list(map(tf.constant, arrays))
    with tf.GradientTape() as tape:
        tape.watch(sources := list(filter(is_float, inputs)))
        outputs = float_outputs(tf, case, inputs)
    return [tf.convert_to_tensor(g) for g in tape.gradient(outputs, sources) if g is not None]


def table(work, cases):
    for name, case in cases.items():
        if not case.raises:
            job = functools.partial(work, case, case.arrays(case.dtypes[0]))
            yield fail_each(name, job, gives(job()))


# ---- Whole graphs ----


def graphs():
    for program in graph_programs.PROGRAMS + graph_programs.OWN_PROGRAMS:
        data, names, _ = graph_programs.build(v1, program)

        def imported(data=data):
            with v1.Graph().as_default() as graph:
                v1.import_graph_def(data, name="")
            return graph

        graph = imported()

        def run(graph=graph, names=names):
            with v1.Session(graph=graph) as session:
                session.run("start")
                return session.run(names, {"x:0": graph_programs.X})

        def export(graph=graph):
            return [graph.as_graph_def().SerializeToString()]

        for job in lambda: [len(imported().get_operations())], run, export:
            yield fail_each(program.__name__, job, gives(job()))


def gradients_in_bodies():
    def job():
        with hl.Graph().as_default(), hl.Session() as session:
            x = hl.constant(2.0)
            y = hl.switch_case(hl.constant(1), [lambda: x, lambda: hl.exp(x), lambda: -x])
            first = hl.gradients(y, x)[0]
            return session.run([first, hl.cond(x > 0, lambda: hl.gradients(y, x)[0], lambda: x)])

    yield fail_each("gradients in bodies", job, gives(job()))


def callbacks():
    @hl.function
    def job():
        numbers = iter(hl.data.Dataset.range(3, 9))
        return [hl.py_function(hl.square, [next(numbers)], hl.int64)]

    yield fail_each("callbacks", job, gives(job()))


def compiled():
    weights = hl.Variable(hl.eye(2))

    @hl.function(jit_compile=True)
    def run(rows, table):
        states = hl.scan(lambda state, row: hl.sort(hl.linalg.matvec(weights, state) + row), rows)
        unwritten = hl.TensorArray(hl.float32, 3).write(1, rows[0]).read(2)
        return states, unwritten, hl.tensor_scatter_nd_add(table, [[1]], rows[0, :1])

    for length in (3, 2000):  # An array of C's, and a tensor of the library's.

        def job(length=length):
            return as_arrays(run(hl.ones([40, 2]), hl.ones([length])))

        yield fail_each("compiled", job, gives(job()))

    @hl.function(jit_compile=True)
    def recur(rows):
        return hl.scan(lambda state, row: hl.tanh(hl.linalg.matvec(weights, state) + row), rows)

    def taped():
        with hl.GradientTape() as tape:
            states = recur(hl.ones([40, 2]))
        return as_arrays([tape.gradient(states, weights)])

    yield fail_each("taped", taped, gives(taped()))


GROUPS = {
    "compiled": compiled,
    "updates": lambda: updates(eager_step, safetensors, checkpoint, saver_ops),
    "training": lambda: updates(step_with_a_loop),
    "keyed": keyed,
    "ops": lambda: table(values, all_cases()),
    "gradients": lambda: table(gradients, differentiable_cases(tf)),
    "graphs": graphs,
    "bodies": lambda: [*gradients_in_bodies(), *callbacks()],
}

counts = GROUPS[sys.argv[1]]()
gc.freeze()  # Collections need not visit the modules and the table.
print(sum(counts))
