"""The tests of tests/sharding on real Ray, and those that need its processes and nodes."""

import concurrent.futures
import gc
import os
import pickle
import signal
import time
from pathlib import Path

import numpy as np
import pytest
import ray
from manual import script
from sharding.test_keyed_tables import *  # noqa: F403
from sharding.test_tables import *  # noqa: F403
from sharding.test_tables import SHAPE, START, first_value, same, train

import highlevel as hl
from benchmarks.local_cluster import wait_for_nodes
from highlevel import errors
from highlevel.distribute import ShardedVariable

ROOT = Path(__file__).parents[2]


def on_shard(table, shard, function):
    return ray.get(table._actors._handles[shard].__ray_call__.remote(function))


def kill(table, shard, for_good=False):
    if not for_good:
        os.kill(on_shard(table, shard, lambda _: os.getpid()), signal.SIGKILL)
        return

    ray.kill(table._actors._handles[shard])
    with pytest.raises(ray.exceptions.RayActorError):
        for _ in range(500):
            on_shard(table, shard, lambda _: time.sleep(0.01))


# Placement.


def test_shards_are_on_both_nodes_and_hold_only_their_rows(table):
    def look(shard):
        (variable,) = shard._variables.values()
        return ray.get_runtime_context().get_node_id(), variable.shape.as_list()

    nodes, shapes = zip(*(on_shard(table, shard, look) for shard in range(3)), strict=True)
    assert nodes[0] == nodes[2] != nodes[1]
    assert shapes == ([4, 4], [4, 4], [3, 4])
    assert (table.shape, table.dtype, table.num_shards) == (SHAPE, hl.float32, 3)


def test_each_shard_that_is_touched_gets_one_message_before_any_wait(table, monkeypatch):
    events, send, get = [], table._actors._send, ray.get
    monkeypatch.setattr(table._actors, "_send", lambda *a: events.append(a[1]) or send(*a))
    monkeypatch.setattr(ray, "get", lambda reply: events.append("wait") or get(reply))

    table.scatter_add([10, 0, 9, 1], 1.0)
    table.sparse_read([8, 2, 8])
    hl.optimizers.Adagrad().apply([hl.IndexedSlices(hl.ones([2, 4]), [0, 9])], [table])
    assert events == [0, 2, "wait", "wait"] * 3


def test_initializers_run_on_the_shards():
    def by_place(shape, dtype, partition_shape, partition_offset):
        return np.tile([partition_offset[0], os.getpid()], (partition_shape[0], 1))

    placed = first_value(by_place)
    same(placed[:, 0], [0] * 200 + [200] * 200)
    assert len({*placed[:, 1], os.getpid()}) == 3


# Several workers.


def test_concurrent_workers_lose_no_update(table):
    def work(table):
        for _ in range(40):
            table.scatter_add([0, 5, 10, 5], 1.0)

    @ray.remote(num_cpus=0)
    class Worker:
        def run(self, table):
            work(table)

    table.assign(np.zeros(SHAPE))
    actor, task = Worker.remote(), ray.remote(work)
    pending = [task.remote(table), task.remote(table), actor.run.remote(table)]
    with concurrent.futures.ThreadPoolExecutor() as pool:
        list(pool.map(work, [table] * 3))
    ray.get(pending)

    same(table.numpy()[:, 0], np.bincount([0, 5, 10, 5]) * 40 * 6)
    assert pickle.loads(pickle.dumps(table)) is table


def test_the_optimizers_of_several_workers_share_slots(table, plain):
    def step(table, optimizer):
        optimizer.apply([hl.IndexedSlices(hl.ones([2, 4]), [0, 9])], [table])

    for _ in range(2):
        ray.get(ray.remote(step).remote(table, hl.optimizers.Adagrad(0.1)))

    optimizer = hl.optimizers.Adagrad(0.1)
    step(plain, optimizer)
    step(plain, optimizer)
    same(table.numpy(), plain.numpy())


def test_a_message_that_comes_again_is_applied_once(table, plain, monkeypatch, tmp_path):
    sent, send = [], table._actors._send
    with monkeypatch.context() as patch:
        patch.setattr(table._actors, "_send", lambda *a: sent.append(a) or send(*a))
        table.scatter_add([0], 1.0)
    plain.scatter_add([0], 1.0)

    ray.get(send(*sent[0]))
    same(table.numpy(), plain.numpy())

    table.save(tmp_path)
    kill(table, 0)
    table._actors.call_all("stage", "token", hl.distribute._checkpoints.read_manifest(tmp_path))
    table._actors.call_all("commit", "token")
    ray.get(send(*sent[0]))
    same(table.numpy(), plain.numpy())


# Failures and checkpoints.


@pytest.mark.parametrize("for_good", [False, True])
def test_a_killed_shard_is_reported_and_then_restored(table, shared, for_good):
    @ray.remote(num_cpus=0)
    class Holder:
        def __init__(self, table):
            self.table = table

        def read(self):
            return self.table.numpy()

    holder = Holder.remote(table)
    ray.get(holder.read.remote())
    kill(table, 1, for_good)

    for call in [
        lambda: table.sparse_read([0, 5]),
        lambda: table.scatter_add([5], 1.0),
        lambda: table.assign(START),
        lambda: train(table, hl.optimizers.Adam(), [[0]]),
        lambda: table.save(shared[1]),
        lambda: ray.get(holder.read.remote()),
    ]:
        with pytest.raises(errors.UnavailableError, match=r"shard 1 of 'words' \(rows 4 to 7\)"):
            call()
    same(table.sparse_read([1, 10]), START[[1, 10]])

    table.restore(shared[1])
    same(table.numpy(), START)
    same(ray.get(holder.read.remote()), START)


def test_a_call_that_fails_during_a_restore_does_not_end_the_new_shard(table, shared, monkeypatch):
    kill(table, 1, for_good=True)
    get = ray.get

    def restore_and_get(reply):
        monkeypatch.undo()
        with concurrent.futures.ThreadPoolExecutor() as pool:
            pool.submit(table.restore, shared[1]).result()
        return get(reply)

    monkeypatch.setattr(ray, "get", restore_and_get)
    same(table.sparse_read([5]), START[[5]])

    time.sleep(1)  # Ray ends an actor a moment after its last handle goes.
    same(table.numpy(), START)


def test_a_restored_shard_ends_with_its_table(shared):
    table = ShardedVariable(SHAPE, num_shards=1)
    kill(table, 0, for_good=True)
    with concurrent.futures.ThreadPoolExecutor() as pool:
        list(pool.map(table.restore, [shared[1]] * 2))

    same(table.numpy(), START)
    weak_handle = ray.get_actor(**table._actors._address(0))
    del table
    gc.collect()
    with pytest.raises(ray.exceptions.RayActorError):
        for _ in range(500):
            ray.get(weak_handle.__ray_call__.remote(lambda _: time.sleep(0.01)))


def test_a_lost_node_is_reported_and_its_shard_restored_on_another(cluster, shared):
    node = cluster.add_node(num_cpus=1, object_store_memory=80 * 2**20)
    wait_for_nodes()
    table = ShardedVariable(SHAPE, num_shards=3)
    cluster.remove_node(node)

    with pytest.raises(errors.UnavailableError, match=r"shard \d of"):
        table.numpy()
    same(table.restore(shared[1]).numpy(), START)


def test_a_save_cut_short_leaves_the_previous_one_whole(table, tmp_path, run_python):
    folder = tmp_path / "table"
    table.save(folder)

    # Every shard has written its file when this saver dies.
    code = f"""if True:
        import os, ray, highlevel as hl
        ray.init(address="auto")
        table = hl.distribute.ShardedVariable({SHAPE}, num_shards=1)
        hl.distribute._checkpoints.files.replace_file = lambda *_: os._exit(9)
        table.save("table")
    """
    run_python("-c", code, status=9)
    assert len(list(folder.glob("shard-*"))) == 4

    table.scatter_add([0, 5, 10], 1.0)
    same(table.restore(folder).numpy(), START)
    table.save(folder)
    assert len(list(folder.glob("shard-*"))) == 3


# Programs.


def test_no_cluster_is_started_unasked(run_python):
    code = "import highlevel as hl; hl.distribute.ShardedVariable([4], num_shards=2)"
    assert "first call `ray.init()`" in run_python("-c", code, status=1).stderr


def test_the_example(run_python):
    lines = run_python(ROOT / "examples/sharded_table.py").stdout.splitlines()
    before, after, restored = (float(line.split()[-1]) for line in lines if "error" in line)
    assert restored == after < before / 5


def test_the_guide(run_python, tmp_path):
    code = script((ROOT / "docs/guides/sharding.md").read_text(), "python ray")
    assert code
    (tmp_path / "guide.py").write_text(code)
    run_python("guide.py")
