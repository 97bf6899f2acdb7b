"""Checks and times rows on one library, in this process."""

from __future__ import annotations

import textwrap
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .libraries import Library
from .row import Code, Row


@dataclass(frozen=True)
class Pace:
    """How many turns a library has at a row, and the least seconds of a turn and of a batch."""

    turns: int
    turn_seconds: float
    batch_seconds: float


THOROUGH = Pace(turns=9, turn_seconds=0.08, batch_seconds=0.01)
BRISK = Pace(turns=4, turn_seconds=0.012, batch_seconds=0.001)


class Loop:
    """A statement in a loop of its own, over local names, so that no call is timed with it."""

    def __init__(self, code: Code, library: Library, arrays: dict[str, Any]) -> None:
        self.wait = library.wait
        self.names = {"np": np, **library.modules}
        for name, array in arrays.items():
            convert = library.variable if name.startswith("v") else library.tensor
            self.names[name] = array.copy() if name.startswith("np_") else convert(array)
        exec(code.setup, self.names)

        self.locals = [name for name in self.names if not name.startswith("_")]
        head = f"def _loop(_count, {', '.join(self.locals)}):\n for _ in range(_count):\n"
        exec(f"{head}{textwrap.indent(code.statement, '  ')}\n return locals()", self.names)

    def run(self, count: int) -> float:
        """The seconds that `count` runs take."""
        self.names.pop("out", None)
        arguments = [self.names[name] for name in self.locals]

        start = time.perf_counter()
        self.names.update(self.names["_loop"](count, *arguments))
        self.wait(result_in(self.names))
        return time.perf_counter() - start


def result_in(names: dict[str, Any]) -> Any:
    """What a row's code left behind."""
    return names["out" if "out" in names else "v"]


def _checked_loop(row: Row, code: Code, library: Library) -> Loop:
    random = np.random.default_rng(0)
    arrays = {name: np.asarray(make(random)) for name, make in row.inputs.items()}
    loop = Loop(code, library, arrays)
    loop.run(1)

    arrays["np"] = np  # type: ignore[assignment]
    exec(row.expected, arrays)
    result, expected = np.array(np.asarray(result_in(loop.names))), result_in(arrays)
    if result.shape != np.shape(expected) or not np.allclose(result, expected, row.tolerance, 1e-5):
        raise AssertionError(f"{row.name}: the result is wrong")
    return loop


def timings(row: Row, library: Library, pace: Pace) -> Iterator[float]:
    """Check the first result. Then give, for each turn, the seconds of a run in its best batch."""
    code = row.code_for(library.name)
    assert code, f"{library.name} takes no part in {row.name}"
    if not isinstance(code, Code):
        yield from code()
        return

    loop, count = _checked_loop(row, code, library), 1
    while loop.run(count) < pace.batch_seconds:
        count *= 2

    while True:
        times = [loop.run(count)]
        while len(times) < 2 or sum(times) < pace.turn_seconds:
            times.append(loop.run(count))
        yield min(times) / count


def best_seconds(calls: Sequence[Callable[[], object]], batches: int, count: int) -> list[float]:
    """The time of each call in its best batch. They take turns, so noise falls on all alike."""
    best = [float("inf")] * len(calls)
    for _ in range(batches):
        for place, call in enumerate(calls):
            start = time.perf_counter()
            for _ in range(count):
                call()
            best[place] = min(best[place], (time.perf_counter() - start) / count)
    return best


def resident_bytes(field: str) -> int:
    """This process's memory now ("VmRSS") or at its peak ("VmHWM")."""
    with open("/proc/self/status") as status:
        return int(status.read().split(f"{field}:")[1].split()[0]) * 1024
