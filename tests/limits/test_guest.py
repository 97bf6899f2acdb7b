"""Promise 7: the library is a good guest in its process."""

import os
import textwrap

import pytest

PRELUDE = """
import multiprocessing, os, signal, threading, time, warnings
import numpy as np
import highlevel as hl

warnings.simplefilter("ignore", DeprecationWarning)  # Python warns of any fork among threads.

def forever(action):
    def loop():
        while True:
            action()

    threading.Thread(target=loop, daemon=True).start()
"""


@pytest.fixture
def run_script(run_python, tmp_path):
    def run(source, *arguments, **environment):
        (tmp_path / "script.py").write_text(PRELUDE + textwrap.dedent(source))
        return run_python("script.py", *arguments, **environment)

    return run


def test_a_child_of_fork_works_while_other_threads_were_busy(run_script):
    run_script("""
        v, ones = hl.Variable(np.zeros(300_000, np.int32)), hl.ones([300_000], hl.int32)
        doubled = hl.function(lambda x, k: time.sleep(0.002) or x * 2)
        with hl.Graph().as_default():
            counter = hl.Variable(0)
            bump, session = counter.assign_add(1), hl.Session()
            session.run(counter.initializer)

        def record():
            with hl.GradientTape():
                hl.Variable(1.0) * 2

        forever(lambda: v.assign_add(ones))
        forever(lambda: session.run(bump))
        forever(lambda: doubled(ones, time.time()))
        forever(record)

        for _ in range(15):
            child = os.fork()
            if child == 0:
                signal.alarm(100)
                before = v.numpy()
                v.assign_add(ones)
                is_whole = before.min() == before.max() and (v.numpy() == before + 1).all()
                counts = session.run(bump) + 1 == session.run(bump)
                traces = int(doubled(hl.Variable(4), None)) == 8
                os._exit(0 if is_whole and counts and traces else 1)
            assert os.waitpid(child, 0)[1] == 0
    """)


def test_a_child_of_fork_loads_what_another_thread_was_loading(run_script):
    run_script("""
        import sys

        parent, has_begun = os.getpid(), threading.Event()

        def hold_up(event, details):
            name = details[0].co_filename if event == "exec" else ""
            if name.endswith("editing.py") and os.getpid() == parent:
                has_begun.set()
                threading.Event().wait()

        sys.addaudithook(hold_up)
        forever(lambda: hl.image)
        has_begun.wait()

        if (child := os.fork()) == 0:
            signal.alarm(30)
            os._exit(0 if hl.image.flip_up_down([[[1]], [[2]]])[0, 0, 0] == 2 else 1)
        assert os.waitpid(child, 0)[1] == 0
    """)


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_multiprocessing(method, run_script):
    run_script(
        """
        import sys

        def work(v):
            return v.assign_add(hl.ones(v.shape))

        if __name__ == "__main__":
            v = work(hl.Variable(np.zeros(500_000, np.float32)))  # This starts the thread pool.
            with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
                results = pool.map(work, [v] * 3, chunksize=1)
            assert all((result.numpy() == 2).all() for result in results)
            assert (v.numpy() == 1).all()
        """,
        method,
    )


@pytest.mark.parametrize("attempt", range(3))
def test_exit_with_live_handles_and_daemon_threads(attempt, run_script):
    done = run_script("""
        v, x = hl.Variable(np.zeros((300, 300), np.float32)), hl.ones([300, 300])
        with hl.Graph().as_default():
            endless, session = hl.while_loop(lambda i: True, lambda i: i + 1, [0]), hl.Session()
            fetched = session.run(hl.zeros([100_000]) + 1)

        tape = hl.GradientTape().__enter__()
        kept = hl.custom_gradient(lambda y: (y * 1, lambda dy: dy))(v * 2)

        forever(lambda: v.assign_add(x @ x))
        forever(lambda: hl.Variable(1.0))
        forever(lambda: session.run(endless))
        time.sleep(0.15)
    """)
    assert done.stdout + done.stderr == ""


def test_one_configured_thread_starts_none(run_script):
    run_script(
        """
        before = len(os.listdir("/proc/self/task"))
        x = hl.ones([700, 700])
        hl.function(lambda: hl.reduce_sum(hl.tanh(x @ x) + x))()
        hl.save("x.safetensors", [hl.Variable(x)])
        assert len(os.listdir("/proc/self/task")) == before
        """,
        RAWOPS_NUM_THREADS="1",
    )


@pytest.mark.parametrize(
    "start, size",
    [("0.5", 2), ("hl.ones([200, 200])", 2), ("0.5", 20_000_000)],
    ids=["tiny steps", "large steps", "large updates"],
)
def test_ctrl_c_stops_a_loop_within_a_second_and_leaves_the_session_usable(start, size, run_script):
    done = run_script(f"""
        with hl.Graph().as_default():
            steps = hl.Variable(0, dtype=hl.int64)
            table = hl.Variable(hl.zeros([{size}]))

            def step(_, x):
                with hl.control_dependencies([table[1:].assign(1.0).op]):
                    return steps.assign_add(1), hl.tanh(x)

            loop, session = hl.while_loop(lambda *_: True, step, [steps, {start}]), hl.Session()
            session.run([steps.initializer, table.initializer])

            # An op is never cut short, and an instrumented build is slow over a large one.
            began = time.process_time()
            session.run(table[1:].assign(1.0).op)
            one_update = time.process_time() - began

        def interrupt():
            while session.run(steps) == 0:
                time.sleep(0.01)

            # This timer kills the process. It counts CPU time, so a busy machine does not matter.
            signal.setitimer(signal.ITIMER_PROF, 1 + 5 * one_update)
            os.kill(os.getpid(), signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=interrupt).start()
        try:
            session.run(loop)
        except KeyboardInterrupt:
            signal.setitimer(signal.ITIMER_PROF, 0)
            print("stopped", session.run(steps) == session.run(steps) > 0)
    """)
    assert done.stdout == "stopped True\n"


def test_the_import_is_silent_and_brings_no_other_package(run_python):
    code = """
import sys, numpy
before = set(sys.modules)
import highlevel
added = {name.split(".")[0] for name in sys.modules.keys() - before} - sys.stdlib_module_names
assert added <= {"highlevel", "rawops", "numpy", "_cffi_backend"}, added
"""
    done = run_python("-c", code)
    assert done.stdout + done.stderr == ""


def test_every_module_imports_where_there_is_no_fork(run_python):
    """Python is made to look as it does on Windows."""
    code = """
import importlib, os, pkgutil, sys
import numpy.random

for name in ("fork", "forkpty", "register_at_fork", "geteuid", "getuid", "sched_getaffinity"):
    delattr(os, name)
for name in ("fcntl", "grp", "pwd", "resource", "termios"):
    sys.modules[name] = None

import highlevel as hl, rawops

for package in (rawops, hl):
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)

v = hl.Variable(1.0)
hl.optimizers.SGD(0.5).apply_gradients([(hl.constant(1.0), v)])
path = hl.train.CheckpointManager(hl.train.Checkpoint(v=v), "saved", 1).save()
print(hl.train.load_variable(path, "v/.ATTRIBUTES/VARIABLE_VALUE"))
"""
    assert run_python("-c", code).stdout == "0.5\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    "line, files, is_capped",
    [
        ("0::/", {"cpu.max": "100000 100000"}, True),
        ("0::/a/b", {"a/cpu.max": "50000 100000", "a/b/cpu.max": "max 100000"}, True),
        ("0::/a/b", {"a/c/cpu.max": "50000 100000"}, False),
        ("3:cpu,cpuacct:/a", {"cpu/a/cpu.cfs_quota_us": "9", "cpu/a/cpu.cfs_period_us": "9"}, True),
    ],
)
def test_the_threads_follow_a_cpu_quota(line, files, is_capped, run_python, tmp_path):
    """A mount namespace shows the process these files in place of its control groups."""
    for name, content in {**files, "own": line}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content + "\n")

    script = 'mount --bind . /sys/fs/cgroup && mount --bind own /proc/$$/cgroup && exec "$@"'
    under = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]
    code = "import rawops; print(rawops.get_num_threads())"
    threads = int(run_python("-c", code, under=under, RAWOPS_NUM_THREADS="").stdout)
    assert threads == (1 if is_capped else len(os.sched_getaffinity(0)))
