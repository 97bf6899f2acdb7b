"""Variables that processes share. PyTorch's are in shared memory, under a lock, with no recovery.

NumPy's column is what a row's name says: SQLite in WAL mode with no sync, or our own whole save.
"""

from __future__ import annotations

import functools
import os
import tempfile
import time
from collections.abc import Iterator
from importlib import import_module

import numpy as np

from ..row import Code, Row, Work, floats, indices
from .eager import TABLE_ROWS

FOLDER = "import tempfile; folder = tempfile.TemporaryDirectory()\n"
STORED = FOLDER + "import highlevel; highlevel.Store(folder.name).attach({'v': v})"
LOCKED = "import multiprocessing as m; lock = m.get_context('fork').Lock(); v.share_memory_()"
SQLITE = f"""{FOLDER}
import sqlite3
database = sqlite3.connect(folder.name + "/database", isolation_level=None)
database.executescript("pragma journal_mode=wal; pragma synchronous=off; create table v (x real)")
database.execute("insert into v values (?)", [float(v)])
update, t = database.cursor().execute, [float(t)]
class Cell:
    def __array__(self, dtype=None, copy=None):
        return np.array(database.execute("select x from v").fetchone()[0])
v = Cell()
"""


def _scalar(name: str, goal: float, peer: dict[str, Code]) -> Row:
    return Row(
        name,
        goals=(None, goal),
        inputs={"v": floats(), "t": floats()},
        expected="out = v + t",
        work=Work(calls=1),
        code={"rawops": Code("v.assign_add(t)", STORED), **peer},
    )


def _scatter(name: str, goal: float | None, rows: str) -> Row:
    """Rows that change each time also pay for misses of the cache, and for faults of the pages."""
    batches = "\nimport itertools; batches = itertools.cycle([i, *more])"
    return Row(
        name,
        goals=(None, goal),
        inputs={
            "v": floats(TABLE_ROWS, 64),
            "i": indices(256, TABLE_ROWS),
            "t": floats(256, 64),
            "more": lambda random: random.integers(TABLE_ROWS, size=(4000, 256)),
        },
        expected="for k, row in zip(i, t): v[k] += row",
        work=Work(calls=1, footprint=3 * 256 * 256),
        code={
            "rawops": Code(f"v.scatter_add({rows}, t)", STORED + batches),
            "torch": Code(f"with lock: v.index_add_(0, {rows}, t)", LOCKED + batches),
        },
    )


def _time_to_disk(syncs_store: bool) -> Iterator[float]:
    hl, random = import_module("highlevel"), np.random.default_rng(0)
    table = hl.Variable(random.random((TABLE_ROWS, 64), np.float32))

    with tempfile.TemporaryDirectory() as folder, hl.Store(folder) as store:
        path = folder if syncs_store else os.path.join(folder, "saved")
        if syncs_store:
            store.attach({"v": table})
            store.sync()

        while True:
            rows = random.integers(TABLE_ROWS, size=256)
            table.scatter_add(rows, 1.0)

            start = time.perf_counter()
            store.sync() if syncs_store else hl.save(path, {"v": table})
            seconds = time.perf_counter() - start

            saved = hl.load(path)["v"]
            np.testing.assert_array_equal(saved.sparse_read(rows), table.sparse_read(rows))
            yield seconds


ROWS = [
    _scalar("Store: assign_add, scalar", 2, {"torch": Code("with lock: v.add_(t)", LOCKED)}),
    _scalar(
        "Store: the same, beside SQLite",
        10,
        {"numpy": Code("update('update v set x = x + ?', t)", SQLITE)},
    ),
    _scatter("Store: scatter_add, 256 rows of 1M x 64", 2, "i"),
    _scatter("Store: the same, to other rows each time", None, "next(batches)"),
    Row(
        "Store: sync after it, beside our whole save",
        goals=(None, 10),
        code={
            "rawops": functools.partial(_time_to_disk, True),
            "numpy": functools.partial(_time_to_disk, False),
        },
    ),
]
