"""Checks that ten times the size costs about ten times the time and the memory."""

from __future__ import annotations

import contextlib
import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import highlevel as hl
from highlevel.compat import v1

from .measure import resident_bytes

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


def _range_by_appending(count: int | hl.Tensor) -> Any:
    start = (0, hl.TensorArray(hl.int32, 0, dynamic_size=True))
    _, array = hl.while_loop(lambda i, a: i < count, lambda i, a: (i + 1, a.write(i, i)), start)
    return array.stack()


def loop_turns(count: int) -> None:
    """Append to a TensorArray in a loop."""
    with hl.Graph().as_default(), hl.Session() as session:
        assert session.run(_range_by_appending(count))[-1] == count - 1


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


def transaction_members(count: int) -> None:
    """Update many variables in one transaction, and take a snapshot of them."""
    variables, one = [hl.Variable(0.0) for _ in range(count)], hl.ones([])
    with hl.transaction(*variables):
        for variable in variables:
            variable.assign_add(one)
    assert hl.snapshot(variables)[-1] == 1


def stored_variables(count: int) -> None:
    """Add many variables to a store, and find each after opening it again."""
    one = hl.ones([])
    with tempfile.TemporaryDirectory() as folder:
        with hl.Store(folder) as store:
            for index in range(count):
                store.variable(f"v{index}", one)
        with hl.Store(folder) as store:
            assert hl.add_n([store[f"v{index}"] for index in range(count)]) == count


def stored_row_updates(count: int) -> None:
    """Update each row of a stored table in one transaction, and then by itself."""
    row = hl.ones([64])
    with tempfile.TemporaryDirectory() as folder, hl.Store(folder) as store:
        table = store.variable("table", hl.zeros([count, 64]))
        for scope in hl.transaction(table), contextlib.nullcontext():
            with scope:
                for index in range(count):
                    table[index].assign_add(row)
        assert hl.reduce_min(table) == 2


def batches_of_words(count: int) -> Iterator[hl.Tensor]:
    """Different strings, up to a hundred at a time."""
    for start in range(0, count, 100):
        yield hl.strings.as_string(hl.range(start, min(start + 100, count)))


def keyed_rows(count: int) -> None:
    """Fill a keyed variable to twice its limit, save it and restore it."""
    table = hl.KeyedVariable([4], hl.string, max_rows=count // 2)
    for words in batches_of_words(count):
        table.scatter_add(words, 1.0)

    with tempfile.TemporaryDirectory() as folder:
        hl.save(Path(folder, "table.safetensors"), [table], sync=False)
        hl.load(Path(folder, "table.safetensors"), into=[table])
    assert table.size() == count // 2


def table_entries(count: int) -> None:
    """Fill a hash table, export it and empty it."""
    table = hl.lookup.experimental.MutableHashTable(hl.string, hl.string, "")
    for words in batches_of_words(count):
        table.insert(words, words)
    assert table.export()[0].shape == [count]

    for words in batches_of_words(count):
        table.remove(words)
    assert table.size() == 0


def vocabulary_lines(count: int) -> None:
    """Fill a table from a file."""
    index, words = hl.lookup.TextFileIndex, hl.strings.as_string(hl.range(count))
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(hl.strings.reduce_join(words, separator="\n").numpy())
        lines = hl.lookup.TextFileInitializer(
            file.name, hl.string, index.WHOLE_LINE, hl.int64, index.LINE_NUMBER
        )
        assert hl.lookup.StaticHashTable(lines, -1)[words[-1]] == count - 1


def queued_elements(count: int) -> None:
    """Fill a queue in batches, and empty it in batches."""
    queue = hl.queue.FIFOQueue(count, hl.string, shapes=[])
    for words in batches_of_words(count):
        queue.enqueue_many(words)
    for words in batches_of_words(count):
        queue.dequeue_many(words.shape[0])
    assert queue.size() == 0


def words_in_a_string(count: int) -> None:
    """Join numbers into one string, change its case, hash it, split it and parse them."""
    text = hl.strings.reduce_join(hl.strings.as_string(hl.range(count)), separator=" ")
    assert hl.strings.to_hash_bucket_fast(hl.strings.upper(text), 1) == 0
    assert hl.strings.to_number(v1.string_split([text]).values, hl.int32)[-1] == count - 1


def model_variables(count: int) -> None:
    """Save a model that reads many variables, load it and call it."""
    model: Any = hl.Module()
    model.weights = [hl.Variable(1.0) for _ in range(count)]
    model.total = hl.function(lambda: hl.add_n(model.weights), input_signature=[])

    with tempfile.TemporaryDirectory() as folder:
        hl.saved_model.save(model, folder, model.total)
        assert hl.saved_model.load(folder).total() == count


def model_functions(count: int) -> None:
    """Save a model of many functions, and load it."""
    model: Any = hl.Module()
    model.steps = [hl.function(lambda: hl.constant(1), input_signature=[]) for _ in range(count)]

    with tempfile.TemporaryDirectory() as folder:
        hl.saved_model.save(model, folder)
        assert sum(int(step()) for step in hl.saved_model.load(folder).steps) == count


# It is compiled once, for every count.
compiled_range = hl.function(_range_by_appending, jit_compile=True)


def compiled_turns(count: int) -> None:
    """Append to a TensorArray in a compiled loop."""
    assert compiled_range(hl.constant(count))[-1] == count - 1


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
    transaction_members: 4_000,
    stored_variables: 4_000,
    stored_row_updates: 4_000,
    keyed_rows: 80_000,
    table_entries: 80_000,
    vocabulary_lines: 80_000,
    queued_elements: 80_000,
    words_in_a_string: 80_000,
    model_variables: 400,
    model_functions: 120,
    compiled_turns: 100_000,
}


def peak_megabytes() -> float:
    """The most that this process has held."""
    return resident_bytes("VmHWM") / 1e6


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
