"""A keyed variable's time beside a plain variable's, and its memory, in a process for each case."""

from __future__ import annotations

import itertools
import json
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from . import report
from .measure import best_seconds, resident_bytes
from .rows.keyed import BATCH, WIDTH

NAME = "KeyedVariable beside a plain variable"
LEAST_RATIO, MOST_BYTES = 0.4, 64
FRESH_BATCHES = 256


class Case(NamedTuple):
    """How many keys there are, and how far apart. With no `shift`, they are random."""

    keys: int
    shift: int | None = None
    max_rows: int | None = None


CASES = {
    "1M random keys": Case(1_000_000),
    "1M keys in steps of 2^20": Case(1_000_000, 20),
    "1M keys that differ in their top 20 bits": Case(1_000_000, 44),
    "1M random keys, with max_rows": Case(1_000_000, max_rows=1_000_000),
    "10M random keys": Case(10_000_000),
}


def measure_here(case: Case) -> dict[str, Any]:
    """Fill a table batch by batch, and then time reads and adds of both kinds of variable."""
    import highlevel as hl

    def keys_at(places: Any) -> Any:
        if case.shift is not None:
            return hl.constant(places << case.shift)
        mixed = places.astype(np.uint64) * np.uint64(0xD1342543DE82EF95)
        return hl.constant((mixed ^ mixed >> np.uint64(29)).astype(np.int64))

    table, rows = hl.KeyedVariable([WIDTH], max_rows=case.max_rows), hl.ones([BATCH, WIDTH])
    table.sparse_read(keys_at(np.arange(BATCH)))
    before, start = resident_bytes("VmRSS"), time.process_time()
    for first in range(0, case.keys, BATCH):
        table.scatter_add(keys_at(np.arange(first, min(first + BATCH, case.keys))), 1.0)

    found: dict[str, Any] = {"fill": (time.process_time() - start) / case.keys}
    found["bytes"] = (resident_bytes("VmHWM") - before) / case.keys - 4 * WIDTH
    picks = np.random.default_rng(0).integers(case.keys, size=(FRESH_BATCHES, BATCH))
    plain = hl.Variable(hl.ones([case.keys, WIDTH]))

    def calls(variable: Any, batches: list[Any]) -> list[Callable[[], object]]:
        turns = itertools.cycle(batches)
        return [
            lambda: variable.sparse_read(next(turns)),
            lambda: variable.scatter_add(next(turns), rows),
        ]

    keys, numbers = list(map(keys_at, picks)), list(map(hl.constant, picks))
    for kind, count in ("same", 1), ("fresh", FRESH_BATCHES):
        both = calls(table, keys[:count]) + calls(plain, numbers[:count])
        found[kind] = best_seconds(both, batches=25, count=16)

    if table.size() != case.keys or not table.contains(keys[-1]).numpy().all():
        raise AssertionError("the keyed variable has lost keys")
    return found


def measure(name: str) -> dict[str, Any]:
    """One case, in a new process."""
    command = [sys.executable, "-m", __spec__.name, name]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)  # type: ignore[no-any-return]


def table() -> str:
    """For each case: the times of a batch that repeats and of fresh ones, and the memory."""
    head = ["Read", "Add", "Read, fresh keys", "Add, fresh keys", "Fill, a key", "Peak bytes a key"]
    lines = [[NAME, *head]]

    for name in CASES:
        found, cells = measure(name), []
        for read, add, plain_read, plain_add in found["same"], found["fresh"]:
            pairs = (read, plain_read), (add, plain_add)
            cells += [f"{report.duration(ours)}, {plain / ours:.2f}x" for ours, plain in pairs]
        lines.append([name, *cells, report.duration(found["fill"]), f"{found['bytes']:.0f}"])

        if len(lines) == 2:
            read, add, plain_read, plain_add = found["same"]
            met = [plain_read / read >= LEAST_RATIO, plain_add / add >= LEAST_RATIO]
            goals = [f"{LEAST_RATIO}x {report.verdict(each)}" for each in met]
            memory = f"{MOST_BYTES} {report.verdict(found['bytes'] <= MOST_BYTES)}"
            lines.append(["Its goals", *goals, "", "", "", memory])
    return report.table(lines)


if __name__ == "__main__":
    print(json.dumps(measure_here(CASES[sys.argv[1]])) if sys.argv[1:] else table())
