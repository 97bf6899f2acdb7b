"""A small Ray cluster on this machine, for tests and benchmarks. See tools/isolated.sh."""

from __future__ import annotations

import contextlib
import os
import socket
import time
from collections.abc import Iterator
from typing import Any

MEGABYTE = 2**20


def check_isolated() -> None:
    """Fail unless loopback is this process's only network interface."""
    others = [name for _, name in socket.if_nameindex() if name != "lo"]
    if others:
        raise RuntimeError(
            f"refusing to start Ray where it can reach {others}: run under `sh tools/isolated.sh`"
        )


def wait_for_nodes() -> None:
    """Wait until every node takes work. Ray lists a node before its schedulers know of it."""
    import ray

    deadline = time.monotonic() + 120
    for node in filter(lambda node: node["Alive"], ray.nodes()):
        there = ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy(node["NodeID"], False)
        task = ray.remote(scheduling_strategy=there)(lambda: None)
        while True:
            try:
                ray.get(task.remote())
                break
            except ray.exceptions.TaskUnschedulableError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.1)


@contextlib.contextmanager
def local_cluster(nodes: int, store_megabytes: int) -> Iterator[Any]:
    """Start a cluster, and join it. Child processes join with `ray.init(address="auto")`."""
    check_isolated()
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ.update(RAY_worker_niceness="0")  # By default they starve on a busy machine.

    import ray
    from ray.cluster_utils import Cluster

    cluster = Cluster()
    try:
        for _ in range(nodes):
            cluster.add_node(
                num_cpus=2, object_store_memory=store_megabytes * MEGABYTE, include_dashboard=False
            )
        os.environ["RAY_ADDRESS"] = cluster.address
        ray.init(address=cluster.address, logging_level="error")
        wait_for_nodes()
        yield cluster
    finally:
        ray.shutdown()
        cluster.shutdown()
