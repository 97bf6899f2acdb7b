"""Checks that ten times the size costs about ten times the time and the memory."""

from __future__ import annotations

import multiprocessing
import re
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import highlevel as hl
from highlevel.compat import v1

# Growth with the square would be 100. The slack is for caches, which only the smaller size fits.
MOST_GROWTH = 30
RUNS = 3


def elements(count: int) -> None:
    """Fill, multiply and reduce."""
    x = hl.ones([count])
    assert hl.reduce_max(x * 2) == 2


def sorted_elements(count: int) -> None:
    """Sort random numbers."""
    x = hl.sort(hl.random.uniform([count]))
    assert x[0] < x[-1]


def row_updates(count: int) -> None:
    """Update each row of a table by itself."""
    table, row = hl.Variable(hl.zeros([count, 64])), hl.ones([64])
    for index in range(count):
        table[index].assign_add(row)
    assert hl.reduce_min(table) == 1


def taped_ops(count: int) -> None:
    """Differentiate a chain of eager ops."""
    x = hl.Variable(1.0)
    y: hl.Variable | hl.Tensor = x
    with hl.GradientTape() as tape:
        for _ in range(count):
            y = y + x
    assert tape.gradient(y, x) == count + 1


def graph_nodes(count: int) -> None:
    """Build, differentiate and run a chain of nodes."""
    with hl.Graph().as_default(), hl.Session() as session:
        y = x = hl.placeholder(hl.float32, [])
        for _ in range(count):
            y = y + x
        assert session.run(hl.gradients(y, x), {x: 1}) == [count + 1]


def tape_gradients(count: int) -> None:
    """Take many unrelated gradients from one tape."""
    x = hl.Variable(1.0)
    with hl.GradientTape(persistent=True) as tape:
        ys = [x * x for _ in range(count)]
    assert all(tape.gradient(y, x) == 2 for y in ys)


def graph_gradients(count: int) -> None:
    """Add many unrelated gradients to one graph, by `gradients` and from one tape."""
    with hl.Graph().as_default(), hl.GradientTape(persistent=True) as tape:
        for _ in range(count):
            x = hl.constant(1.0)
            tape.watch(x)
            assert hl.gradients(x * x, x)[0] is not None
            assert tape.gradient(x * x, x) is not None


def loop_gradients(count: int) -> None:
    """Differentiate one loop many times."""
    with hl.Graph().as_default():
        x = hl.constant(2.0)
        (y,) = hl.while_loop(lambda y: y < 100, lambda y: y * x, [x])
        for _ in range(count):
            assert hl.gradients(y, x)[0] is not None


def loop_variables(count: int) -> None:
    """Differentiate and run a loop whose variables shift into one another."""
    with hl.Graph().as_default(), hl.Session() as session:
        x = hl.constant(1.0)
        start = [0, *[hl.constant(0.0)] * count, x]
        last = hl.while_loop(
            lambda i, *_: i < 2, lambda i, first, *rest: [i + 1, *rest, -first], start
        )
        assert session.run([last[-3], hl.gradients(last[-3], x)]) == [1, [1]]


def loop_turns(count: int) -> None:
    """Append to a TensorArray in a loop."""
    with hl.Graph().as_default(), hl.Session() as session:
        start = (0, hl.TensorArray(hl.int32, 0, dynamic_size=True))
        _, array = hl.while_loop(lambda i, a: i < count, lambda i, a: (i + 1, a.write(i, i)), start)
        assert session.run(array.stack())[-1] == count - 1


def saved_variables(count: int) -> None:
    """Make, save and restore many variables."""
    variables = [hl.Variable(float(index)) for index in range(count)]
    with tempfile.TemporaryDirectory() as folder:
        hl.save(Path(folder, "all.safetensors"), variables, sync=False)
        variables[-1].assign(0.0)
        hl.load(Path(folder, "all.safetensors"), into=variables)
    assert variables[-1] == count - 1


def variable_scopes(count: int) -> None:
    """Open scopes with names of their own, with default names, and again for reuse."""
    with hl.Graph().as_default():
        for index in range(count):
            with v1.variable_scope(f"block{index}"), v1.variable_scope(v1.get_variable_scope()):
                pass
            with v1.variable_scope(None, "layer") as scope:
                pass
    assert scope.name == f"layer_{count - 1}"


USUAL_SIZES = {
    elements: 20_000_000,
    sorted_elements: 1_000_000,
    row_updates: 20_000,
    taped_ops: 20_000,
    variable_scopes: 2_000,
    graph_nodes: 5_000,
    tape_gradients: 2_000,
    graph_gradients: 400,
    loop_gradients: 400,
    loop_variables: 2_000,
    loop_turns: 100_000,
    saved_variables: 5_000,
}


def peak_megabytes() -> float:
    """The most that this process has held."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1000


def cost(work: Callable[[int], None], size: int) -> tuple[float, float]:
    """The CPU seconds of the best run, and the megabytes that the first adds to the peak."""
    work(10)
    before, runs = peak_megabytes(), []

    for _ in range(RUNS):
        start = time.process_time()
        work(size)
        runs.append((time.process_time() - start, peak_megabytes() - before))
    return min(seconds for seconds, _ in runs), runs[0][1]


def cost_in_new_process(work: Callable[[int], None], size: int) -> tuple[float, float]:
    """The same, with a peak that no earlier work has raised."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(cost, work, size).result()


def main() -> None:
    """Print the table, and fail if anything grows too fast."""
    print(
        "| Size of | Usual size | CPU time | Ten times | Memory | Ten times |\n" + "|---" * 6 + "|"
    )

    growth = 0.0
    for work, size in USUAL_SIZES.items():
        seconds, megabytes = cost_in_new_process(work, size)
        more_seconds, more_megabytes = cost_in_new_process(work, 10 * size)

        in_time, in_memory = more_seconds / seconds, more_megabytes / max(megabytes, 1)
        growth = max(growth, in_time, in_memory)
        print(
            f"| {work.__name__.replace('_', ' ').capitalize()} | {size:,} | {seconds * 1e3:.0f} ms "
            f"| {in_time:.1f}x | {megabytes:.0f} MB | {in_memory:.1f}x |",
            flush=True,
        )

    if growth > MOST_GROWTH:
        sys.exit(f"Ten times the size cost {growth:.0f} times as much, past {MOST_GROWTH}")


if __name__ == "__main__":
    main()
