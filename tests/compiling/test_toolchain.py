"""The compiler and its cache, in real processes."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import highlevel as hl

SCRIPT = """
import highlevel as hl

for start in (1, 2):
    f = hl.function(lambda x: x * 3 + start, jit_compile=True)
    with hl.profile() as profile:
        assert f(hl.constant(2)) == 6 + start
print(any(total.op.startswith("Compiled_") for total in profile.ops))
"""


@pytest.fixture
def run(run_python, tmp_path):
    """Runs a script with a cache of its own, and a compiler that notes each start."""
    compiler = tmp_path / "noting cc"
    compiler.write_text(f'#!/bin/sh\necho >>"{tmp_path}/starts"\nexec cc "$@" -Og\n')
    compiler.chmod(0o755)
    usual = {"CC": f"'{compiler}'", "RAWOPS_CACHE": str(tmp_path / "cache")}
    return lambda script=SCRIPT, **environment: run_python("-c", script, **usual | environment)


def test_a_later_process_compiles_nothing_and_a_damaged_file_is_replaced(run, tmp_path):
    starts = lambda: len((tmp_path / "starts").read_text())
    assert (run().stdout, starts()) == ("True\n", 2)
    assert (run().stdout, starts()) == ("True\n", 2)
    assert (tmp_path / "cache").stat().st_mode & 0o777 == 0o700

    next((tmp_path / "cache").iterdir()).write_bytes(b"")
    assert (run().stdout, starts()) == ("True\n", 3)


def test_processes_race_and_the_cache_is_bounded(run, tmp_path):
    cache = tmp_path / "cache"
    cache.mkdir(0o700)
    for number in range(300):
        (cache / f"compiled-{number}.so").touch()
        os.utime(cache / f"compiled-{number}.so", (number, number))

    with ThreadPoolExecutor(3) as pool:
        assert [done.stdout for done in pool.map(lambda _: run(), range(3))] == ["True\n"] * 3
    assert 250 <= len(list(cache.iterdir())) <= 256
    assert not (cache / "compiled-0.so").exists() and (cache / "compiled-299.so").exists()


@pytest.mark.parametrize(
    ("compiler", "cause"), [("no-such-cc", "no C compiler"), ("false", "failed")]
)
def test_without_a_compiler_there_is_one_warning(compiler, cause, run):
    done = run(CC=compiler)
    assert done.stdout == "False\n"
    assert done.stderr.count("RuntimeWarning") == 1 and cause in done.stderr


def test_a_cache_that_others_can_write_is_not_used(run, tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache").chmod(0o777)

    done = run()
    assert done.stdout == "False\n" and "others can write" in done.stderr
    assert list((tmp_path / "cache").iterdir()) == []


def test_ctrl_c_stops_a_loop(run):
    run("""
import signal
import highlevel as hl

@hl.function(jit_compile=True)
def count(limit):
    i = hl.constant(0, hl.int64)
    while i != limit:
        i += 2
    return i

assert count(hl.constant(4, hl.int64)) == 4
signal.signal(signal.SIGALRM, signal.default_int_handler)
try:
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    count(hl.constant(1, hl.int64))
except KeyboardInterrupt:
    assert count(hl.constant(6, hl.int64)) == 6
""")


def test_a_saved_model_holds_the_graph_and_starts_no_compiler(run, tmp_path):
    run("""
import highlevel as hl

model = hl.Module()
model.triple = hl.function(lambda x: x * 3, [hl.TensorSpec([])], jit_compile=True)
assert model.triple(1.0) == 3
hl.saved_model.save(model, "model")
assert hl.saved_model.load("model").triple(2.0) == 6
""")
    assert (tmp_path / "starts").read_text() == "\n"
    assert b"Compiled" not in (tmp_path / "model/saved_model.pb").read_bytes()


def test_no_text_of_the_users_is_in_the_source():
    secret_variable = hl.Variable(1.0, name="secret_variable")

    @hl.function(jit_compile=True)
    def secret_function(secret_argument):
        hl.debugging.assert_positive(secret_argument, '*/ "secret message')
        total = hl.add(secret_argument, secret_variable, name="secret_node")
        return total + np.float32("-inf"), hl.constant("secret text")

    source = secret_function.get_compiled_source(hl.TensorSpec([]))
    assert "add_RO_FLOAT32" in source and "secret" not in source and "test_" not in source
    assert [x.numpy() for x in secret_function(hl.constant(1.0))] == [-np.inf, b"secret text"]
