"""Several workers train one table: a vector for each item, whose dot products predict scores.

It joins a Ray cluster that is already running, as docs/guides/sharding.md describes.
"""

import tempfile

import numpy as np
import ray

import highlevel as hl
from highlevel.distribute import ShardedVariable

ITEMS, WIDTH = 2000, 16
WORKERS, STEPS, BATCH = 3, 60, 2048


def squared_error(table: ShardedVariable, random: np.random.Generator) -> hl.Tensor:
    """The error on a batch of pairs. Their scores come from tastes that the table must learn."""
    tastes = np.random.default_rng(0).normal(size=(ITEMS, 4)).astype("float32") / 2
    pairs = random.integers(ITEMS, size=(2, BATCH))
    scores = (tastes[pairs[0]] * tastes[pairs[1]]).sum(axis=1)

    left, right = hl.unstack(hl.nn.embedding_lookup(table, pairs))
    return hl.reduce_mean(hl.square(hl.reduce_sum(left * right, axis=1) - scores))


def work(table: ShardedVariable, seed: int) -> None:
    """Train on batches of one's own. The accumulators are on the shards, shared by all workers."""
    random = np.random.default_rng(seed)
    optimizer = hl.optimizers.Adagrad(0.2, initial_accumulator_value=1e-7, epsilon=1e-10)

    for _ in range(STEPS):
        with hl.GradientTape() as tape:
            loss = squared_error(table, random)
        optimizer.apply([tape.gradient(loss, table)], [table])


def report(when: str, table: ShardedVariable) -> None:
    """Print the error on a batch that no worker draws."""
    print(f"{when}, the error is {float(squared_error(table, np.random.default_rng(100))):.4f}")


def main() -> None:
    """Train, save, and restore onto another number of shards."""
    ray.init(address="auto")
    start = hl.random_normal_initializer(stddev=0.1, seed=1)
    table = ShardedVariable([ITEMS, WIDTH], num_shards=2, initializer=start, name="items")
    report("At first", table)

    # A task that Ray ran again would take its steps again.
    task = ray.remote(max_retries=0)(work)
    ray.get([task.remote(table, seed) for seed in range(1, WORKERS + 1)])
    report(f"After {STEPS} steps by each of {WORKERS} workers", table)

    # On several machines, this has to be a folder that they share.
    with tempfile.TemporaryDirectory() as folder:
        table.save(folder)
        report("On one shard", ShardedVariable(table.shape, num_shards=1).restore(folder))


if __name__ == "__main__":
    main()
