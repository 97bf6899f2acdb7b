"""Rows per second through a sharded table, beside a plain Ray actor that holds a NumPy array."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
import ray

import highlevel as hl

from .local_cluster import local_cluster
from .measure import best_seconds

SHAPE = (1_000_000, 64)
CALLS = {100_000: 1, 256: 20}  # For each number of rows, the calls in a batch.
BATCHES = 7
PEER = "Plain actor with NumPy"


class ArrayActor:
    """The table that one would write by hand."""

    def __init__(self) -> None:
        self.array = np.ones(SHAPE, "float32")

    def gather(self, indices: Any) -> Any:
        return self.array.take(indices, axis=0)

    def scatter_add(self, indices: Any, rows: Any) -> None:
        np.add.at(self.array, indices, rows)  # `+=` would drop repeated indices.


class ArrayTable:
    """That actor, behind a variable's methods."""

    def __init__(self) -> None:
        self.actor: Any = ray.remote(num_cpus=0)(ArrayActor).remote()

    def sparse_read(self, indices: Any) -> Any:
        return ray.get(self.actor.gather.remote(indices))

    def scatter_add(self, indices: Any, rows: Any) -> None:
        ray.get(self.actor.scatter_add.remote(indices, rows))


def measure(tables: dict[str, Any], size: int) -> dict[str, dict[str, float]]:
    """Rows per second for each workload and table. All are given NumPy arrays."""
    random = np.random.default_rng(0)
    indices = random.integers(SHAPE[0], size=size)
    rows = random.random((size, SHAPE[1]), "float32")

    columns = {}
    workloads: dict[str, list[Any]] = {"sparse_read": [indices], "scatter_add": [indices, rows]}
    for method, arguments in workloads.items():
        calls = [functools.partial(getattr(table, method), *arguments) for table in tables.values()]
        seconds = dict(zip(tables, best_seconds(calls, BATCHES, CALLS[size]), strict=True))
        columns[f"`{method}`, {size:,}"] = {name: size / seconds[name] for name in tables}

    expected = tables[PEER].sparse_read(indices)
    for name, table in tables.items():
        if not np.array_equal(table.sparse_read(indices), expected):
            raise AssertionError(f"{name}: the result is wrong")
    return columns


def main() -> None:
    """Print a table in Markdown."""
    with local_cluster(nodes=1, store_megabytes=300):
        tables: dict[str, Any] = {PEER: ArrayTable()}
        for count in (1, 2, 4):
            tables[f"{count} shard{'s' * (count > 1)}"] = hl.distribute.ShardedVariable(
                SHAPE, num_shards=count, initializer=hl.ones_initializer()
            )
        tables["`Variable`, in this process"] = hl.Variable(hl.ones(SHAPE))
        columns = {k: rates for size in CALLS for k, rates in measure(tables, size).items()}

    print(f"| Million rows per second | {' | '.join(columns)} |")
    print("|---" * (len(columns) + 1) + "|")
    for name in tables:
        cells = (f"{c[name] / 1e6:.2f} ({c[name] / c[PEER]:.1f}x)" for c in columns.values())
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
