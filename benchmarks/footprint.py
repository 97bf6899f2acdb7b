"""The time and memory that a new process needs to import a library and update a variable."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from typing import NamedTuple

NAME = "import and first update"
MOST_TIME_RATIO, MOST_EXTRA_MEGABYTES = 1.5, 10  # The goals, against NumPy.

PROGRAMS = {
    "rawops": "import highlevel as hl; assert hl.Variable(1.0).assign_add(1.0).numpy() == 2",
    "tensorflow": "import tensorflow as tf; assert tf.Variable(1.0).assign_add(1.0).numpy() == 2",
    "numpy": "import numpy",
    "torch": "import torch; assert torch.ones(()).add_(1) == 2",
    "jax": "import jax; assert jax.numpy.ones(()) + 1 == 2",
}

# ru_maxrss would count the parent's memory too.
PRINT_PEAK = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"


class Footprint(NamedTuple):
    """A whole process, from start to exit."""

    seconds: float
    megabytes: float


def run_once(command: list[str]) -> Footprint:
    """Start one process, which prints its peak memory in kB."""
    # pip compiles a package to bytecode. For the checkout, the first run has to.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}

    start = time.perf_counter()
    done = subprocess.run(command, env=environment, capture_output=True, check=True)
    return Footprint(time.perf_counter() - start, int(done.stdout) * 1024 / 1e6)


def best_of(command: list[str]) -> Footprint:
    """The best of several runs, or of two slow ones."""
    runs = [run_once(command) for _ in range(2)]
    while len(runs) < 10 and sum(run.seconds for run in runs) < 3:
        runs.append(run_once(command))
    return min(runs)


def measure(libraries: list[str]) -> dict[str, Footprint]:
    """For each library, a Python process that imports it.

    The machine's speed drifts within seconds, so the two that a goal compares take turns.
    """
    libraries = [name for name in libraries if name in PROGRAMS]
    commands = {
        name: [sys.executable, "-c", f"{PROGRAMS[name]}; {PRINT_PEAK}"] for name in libraries
    }
    compared = [name for name in libraries if name in ("rawops", "numpy")]

    turns = [{name: run_once(commands[name]) for name in compared} for _ in range(10)]
    return {
        name: min(turn[name] for turn in turns) if name in compared else best_of(command)
        for name, command in commands.items()
    }
