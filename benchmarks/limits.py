"""Each row's limit: its calls into C, plus the longer of its arithmetic and its memory traffic."""

from __future__ import annotations

import os
import subprocess
import tempfile
import timeit
from pathlib import Path

from .row import Row

TRIES = 3  # A limit that is taken in a slow moment would flatter us.


def _call_seconds() -> float:
    """The cost of a C function that does next to nothing."""
    from rawops._binding.library import context, lib

    names = {"function": lib.ro_context_threads, "context": context}
    return min(timeit.repeat("function(context)", number=10_000, repeat=30, globals=names)) / 10_000


def _machine(footprints: list[int]) -> list[float]:
    import rawops

    with tempfile.TemporaryDirectory() as folder:
        program, source = os.path.join(folder, "limits"), Path(__file__).with_name("limits.c")
        flags = ["-O3", "-march=native", "-ffp-contract=fast", "-pthread"]
        subprocess.run([os.environ.get("CC", "cc"), *flags, source, "-o", program], check=True)

        arguments = map(str, [rawops.get_num_threads(), *footprints])
        return list(map(float, subprocess.check_output([program, *arguments]).split()))


def measure(rows: list[Row]) -> dict[str, tuple[float, str]]:
    """For each row that says what work it does: the least seconds, and what mostly sets them."""
    works = {row.name: row.work for row in rows if row.work}
    footprints = [work.footprint for work in works.values()]
    tries = [[_call_seconds(), *_machine(footprints)] for _ in range(TRIES)]
    calls, peaks, *reading = zip(*tries, strict=True)
    call, peak, reads = min(calls), max(peaks), map(min, reading)

    limits = {}
    for (name, work), read in zip(works.items(), reads, strict=True):
        parts = {"calls": work.calls * call, "FMA": work.flops / peak}
        parts["memory"] = read if work.footprint else 0
        seconds = parts["calls"] + max(parts["FMA"], parts["memory"])
        limits[name] = seconds, max(parts, key=parts.__getitem__)
    return limits
