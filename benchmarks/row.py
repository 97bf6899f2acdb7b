"""How a workload is described."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

MakeArray = Callable[[np.random.Generator], Any]
Timings = Callable[[], Iterator[float]]


@dataclass(frozen=True)
class Code:
    """A statement to time, after some set-up. Its result is `out` if it sets that, or else `v`."""

    statement: str
    setup: str = ""


@dataclass(frozen=True)
class Work:
    """The least that a workload must do, from which its limit follows."""

    calls: int = 0  # From Python into C.
    footprint: int = 0  # The bytes that it reads or writes at least once.
    flops: int = 0


@dataclass(frozen=True)
class Row:
    """One workload.

    Attributes:
        name: Its line in the table.
        goals: The ratios to reach against TensorFlow and the best other peer, where there are any.
        code: For each library, a statement, a `Code`, or a generator that checks and times itself,
            and yields the seconds of each turn. "tf" stands for both rawops and TensorFlow, which
            are `tf` there.
        inputs: The arrays that the code sees, each as a tensor of its library. A name that starts
            with `v` is a variable, and one that starts with `np_` stays a NumPy array.
        expected: NumPy code that leaves the result of the statement's first run in `out` or `v`.
        work: What bounds its time, where that is known.
        tolerance: The relative error that the result may have.
        most_seconds: A goal for our own time, in a row that has none for a ratio.
    """

    name: str
    goals: tuple[float | None, float | None]
    code: Mapping[str, str | Code | Timings]
    inputs: Mapping[str, MakeArray] = field(default_factory=dict)
    expected: str = ""
    work: Work | None = None
    tolerance: float = 1e-4
    most_seconds: float | None = None

    def code_for(self, library: str) -> Code | Timings | None:
        """What a library runs, if it takes part."""
        shared = self.code.get("tf") if library in ("rawops", "tensorflow") else None
        code = self.code.get(library, shared)
        return Code(code) if isinstance(code, str) else code


def floats(*shape: int) -> MakeArray:
    """Random float32 values from 0 to 1."""
    return lambda random: random.random(shape, np.float32)


def indices(count: int, limit: int) -> MakeArray:
    """Random indices, which may repeat."""
    return lambda random: random.integers(limit, size=count)


def jax_update(arguments: str, expression: str) -> Code:
    """JAX's way to update `v`, the first argument: jitted, with its buffer donated."""
    setup = f"step = jax.jit(lambda {arguments}: {expression}, donate_argnums=0)"
    return Code(f"v = step({arguments})", setup)


def jax_result(arguments: str, expression: str) -> Code:
    """JAX's way to compute a new array."""
    return Code(f"out = step({arguments})", f"step = jax.jit(lambda {arguments}: {expression})")
