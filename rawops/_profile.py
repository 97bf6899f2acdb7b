"""Where the time and the memory of ops go."""

from __future__ import annotations

import os
from typing import Any, NamedTuple

from ._binding import mode as _mode
from ._binding.library import check, checked, ffi, lib
from ._binding.scopes import Scope, acquire, include
from ._tensors.tensor import adopt


class OpTotal(NamedTuple):
    """All the runs of one op."""

    op: str
    runs: int
    seconds: float
    bytes: int  # Of the tensors that it allocated.


class profile(Scope):
    """A context that times every op of the process: eager ones, and the steps of graphs.

    Afterwards, printing it gives a table, `ops` has the table's rows, and `save` writes a trace
    that Perfetto opens. Elementwise steps that ran as one pass count as the op "(fused)".
    """

    def __init__(self) -> None:
        self._pointer: Any = None
        self._json: bytes | None = None

    def _enter(self) -> profile:
        self._pointer = checked(acquire(lib.ro_profile_begin, (), lib.ro_profile_end))
        self._json = None
        include(_mode.profiling())
        return self

    def _exit(self, has_failed: bool) -> None:
        check(lib.ro_profile_end(self._pointer))

        report = adopt(lib.ro_profile_json(self._pointer))
        self._json = ffi.string(checked(lib.ro_tensor_string(report._eager, 0, ffi.NULL)))
        self._pointer = None

    def _report(self) -> bytes:
        if self._json is None:
            raise RuntimeError("a profile has its results once its `with` statement has ended")
        return self._json

    @property
    def ops(self) -> list[OpTotal]:
        """A total for each op, the slowest first."""
        import json

        totals = [
            OpTotal(op, total["count"], total["nanoseconds"] / 1e9, total["bytes"])
            for op, total in json.loads(self._report())["ops"].items()
        ]
        return sorted(totals, key=lambda total: -total.seconds)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the first 200,000 runs of ops as JSON, in the Trace Event Format."""
        report = self._report()
        with open(path, "wb") as file:
            file.write(report)

    def __str__(self) -> str:
        totals = self.ops
        whole = sum(total.seconds for total in totals) or 1
        width = max((len(total.op) for total in totals), default=2)

        lines = [f"{'Op':{width}} {'Runs':>10} {'Time, ms':>10} {'Share':>6} {'Bytes':>15}"]
        lines += [
            f"{op:{width}} {runs:10,} {seconds * 1e3:10.3f} {seconds / whole:6.1%} {size:15,}"
            for op, runs, seconds, size in totals
        ]
        return "\n".join(lines)
