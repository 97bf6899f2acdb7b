"""The benchmarks run, and notice a wrong result."""

import dataclasses
import importlib
import pkgutil

import pytest

from benchmarks import libraries, measure, report, rows
from benchmarks.rows import ROWS


def test_a_row_runs(run_python):
    arguments = ["--rows", r"assign_add\(t\), scalar$", "--libraries", "rawops", "numpy"]
    assert "| v.assign_add(t), scalar |" in run_python("-m", "benchmarks", *arguments).stdout


def test_every_module_of_rows_is_timed():
    for found in pkgutil.iter_modules(rows.__path__):
        offered = importlib.import_module(f"{rows.__name__}.{found.name}").ROWS
        assert {row.name for row in offered} <= {row.name for row in ROWS}


def test_a_wrong_result_fails():
    row = dataclasses.replace(ROWS[0], code={"tf": "v.assign_sub(t)"})
    with pytest.raises(AssertionError, match="wrong"):
        next(measure.timings(row, libraries.load("rawops"), measure.BRISK))


def test_ratios_are_the_peers_time_over_ours():
    row = dataclasses.replace(ROWS[0], goals=(100, 2))
    times = {"rawops": 1e-6, "tensorflow": 2e-4, "numpy": 1.5e-6, "torch": 3e-6}
    seconds = {name: {row.name: time} for name, time in times.items()}
    table = report.speed_table([row], seconds, {row.name: (2.5e-7, "calls")})

    cells = [cell.strip() for cell in table.splitlines()[-1].split("|")]
    assert cells[-6:-1] == ["200x", "100x met", "1.5x", "2x MISSED", "4.0x calls"]


def test_the_c_programs_run(run_python):
    arguments = ["--rows", "rawops.h|C program", "--libraries", "rawops"]
    output = run_python("-m", "benchmarks", *arguments).stdout
    assert "through rawops.h" in output and "The library, stripped" in output


def test_the_sweep_runs(run_python):
    arguments = ["--sweep", "--rows", "^max.* 100x100,", "--libraries", "rawops", "numpy"]
    output = run_python("-m", "benchmarks", *arguments).stdout
    assert "| max over axis 1, 100x100, float32 |" in output


def test_the_worst_miss_comes_first():
    chosen = [dataclasses.replace(ROWS[0], name=name, goals=(1, 0.5)) for name in "abcd"]
    seconds = {
        "rawops": dict.fromkeys("abcd", 1.0),
        "tensorflow": {"a": 2.0, "b": 0.9, "c": 2.0, "d": 2.0},
        "numpy": {"a": 0.6, "b": 2.0, "c": 0.1},
    }
    assert [row.name for row in report.misses(chosen, seconds)] == ["c", "b"]
