"""Checks and times rows on one library, in this process."""

from __future__ import annotations

import textwrap
import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import rows, sweep
from .libraries import Library, load
from .row import Code, Row


@dataclass(frozen=True)
class Pace:
    """The least seconds for one batch and for all of a row's, and the fewest batches."""

    batch_seconds: float
    seconds: float
    batches: int


THOROUGH = Pace(batch_seconds=0.05, seconds=0.35, batches=7)
BRISK = Pace(batch_seconds=0.001, seconds=0.03, batches=3)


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


def measure(row: Row, code: Code, library: Library, pace: Pace = THOROUGH) -> float:
    """Check the first result, and give the seconds for one run in the best of several batches."""
    random = np.random.default_rng(0)
    arrays = {name: np.asarray(make(random)) for name, make in row.inputs.items()}
    loop = Loop(code, library, arrays)
    loop.run(1)

    arrays["np"] = np  # type: ignore[assignment]
    exec(row.expected, arrays)
    result, expected = np.array(np.asarray(result_in(loop.names))), result_in(arrays)
    if result.shape != np.shape(expected) or not np.allclose(result, expected, row.tolerance, 1e-5):
        raise AssertionError(f"{row.name}: the result is wrong")
    del arrays, result, expected

    count = 1
    while loop.run(count) < pace.batch_seconds:
        count *= 2

    times: list[float] = []
    while len(times) < pace.batches or sum(times) < pace.seconds:
        times.append(loop.run(count))
    return min(times) / count


def measure_rows(library_name: str, names: list[str], pace: Pace) -> dict[str, float]:
    """The seconds for each of the named rows in which the library takes part."""
    library = load(library_name)

    seconds = {}
    for row in [*rows.ROWS, *sweep.ROWS]:
        if row.name in names and (code := row.code_for(library_name)):
            seconds[row.name] = (
                measure(row, code, library, pace) if isinstance(code, Code) else code()
            )
    return seconds
