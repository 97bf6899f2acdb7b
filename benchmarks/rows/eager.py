"""Eager ops, each written as an expert in the library would."""

import math

from ..row import Row, Work, floats, indices, jax_result, jax_update

TABLE_ROWS = 1_000_000


def assign_add(name: str, goals: tuple[float, float], *shape: int) -> Row:
    """Add a tensor to a variable."""
    return Row(
        name,
        goals,
        inputs={"v": floats(*shape), "t": floats(*shape)},
        expected="out = v + t",
        work=Work(calls=1, footprint=8 * math.prod(shape)),
        code={
            "tf": "v.assign_add(t)",
            "numpy": "v += t",
            "torch": "v.add_(t)",
            "jax": jax_update("v, t", "v + t"),
        },
    )


def scatter_add(name: str, goals: tuple[float, float], count: int) -> Row:
    """Add to some rows of a large table."""
    return Row(
        name,
        goals,
        inputs={
            "v": floats(TABLE_ROWS, 64),
            "i": indices(count, TABLE_ROWS),
            "t": floats(count, 64),
        },
        expected="for k, row in zip(i, t): v[k] += row",
        work=Work(calls=1, footprint=2 * 256 * count),
        code={
            "rawops": "v.scatter_add(i, t)",
            "tensorflow": "v.scatter_add(tf.IndexedSlices(t, i))",
            "numpy": "np.add.at(v, i, t)",
            "torch": "v.index_add_(0, i, t)",
            "jax": jax_update("v, i, t", "v.at[i].add(t)"),
        },
    )


ROWS = [
    assign_add("v.assign_add(t), scalar", (100, 2)),
    Row(
        "v.assign_add(1.0)",
        goals=(100, 2),
        inputs={"v": floats()},
        expected="out = v + 1",
        work=Work(calls=1),
        code={
            "tf": "v.assign_add(1.0)",
            "numpy": "v += 1.0",
            "torch": "v.add_(1.0)",
            "jax": jax_update("v", "v + 1.0"),
        },
    ),
    Row(
        "v * a + b, 16 elements",
        goals=(50, 0.4),
        inputs={"v": floats(16), "a": floats(16), "b": floats(16)},
        expected="out = v * a + b",
        work=Work(calls=4),  # Each result is also released.
        code={
            "tf": "out = v * a + b",
            "numpy": "out = v * a + b",
            "torch": "out = torch.addcmul(b, v, a)",
            "jax": jax_result("v, a, b", "v * a + b"),
        },
    ),
    Row(
        "v[7].assign_add(row), 1000 x 64",
        goals=(300, 0.35),
        inputs={"v": floats(1000, 64), "row": floats(64)},
        expected="v[7] = v[7] + row",
        work=Work(calls=3),  # The slice is a snapshot, which is read and released.
        code={
            "rawops": "v[7].assign_add(row)",
            "tensorflow": "v[7].assign(v[7] + row)",  # Its slices have no assign_add.
            "numpy": "v[7] += row",
            "torch": "v[7].add_(row)",
            "jax": jax_update("v, row", "v.at[7].add(row)"),
        },
    ),
    assign_add("assign_add, 16M elements", (1, 1), 16 << 20),
    scatter_add("scatter_add, 256 rows of 1M x 64", (10, 2), 256),
    scatter_add("scatter_add, 100k rows of 1M x 64", (4, 1.5), 100_000),
    Row(
        "gather, 100k rows of 1M x 64",
        goals=(1.2, 1),
        inputs={"v": floats(TABLE_ROWS, 64), "i": indices(100_000, TABLE_ROWS)},
        expected="out = v[i]",
        work=Work(calls=2, footprint=2 * 256 * 100_000),
        code={
            "tf": "out = tf.gather(v, i)",
            "numpy": "out = v.take(i, axis=0)",
            "torch": "out = v.index_select(0, i)",
            "jax": jax_result("v, i", "v[i]"),
        },
    ),
    Row(
        "matmul, 512 x 512",
        goals=(0.85, 0.85),
        inputs={"a": floats(512, 512), "b": floats(512, 512)},
        expected="out = a.astype(float) @ b",
        work=Work(calls=2, flops=2 * 512**3),
        code={
            "tf": "out = tf.matmul(a, b)",
            "numpy": "out = a @ b",
            "torch": "out = a @ b",
            "jax": jax_result("a, b", "a @ b"),
        },
    ),
]
