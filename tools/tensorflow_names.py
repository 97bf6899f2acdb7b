"""Which of TensorFlow's names we have.

`page` compares our modules with a list of TensorFlow's names, so it needs no TensorFlow. Running
this file writes that list again, from the TensorFlow that is installed.
"""

from __future__ import annotations

import importlib
import inspect
from collections.abc import Iterator
from pathlib import Path

LIST = Path(__file__).with_suffix(".txt")
ROOTS = {"tf": "compat.v2", "tf.compat.v1": "compat.v1"}

# These belong to Keras, absl or Python, whose versions vary, or they lead back to a root.
NOT_ENTERED = (
    *(".keras", ".layers", ".rnn_cell", ".flags", ".mock", ".v1", ".v2", ".v1.compat"),
    *("tf.initializers", "tf.losses", "tf.metrics", "tf.optimizers"),
)

HEAD = """\
# TensorFlow's names

This table says which public names of TensorFlow 2.22 rawops has, so that you can check a program
before you try it. Search the page for a name, and read the start of its row. `make generate` writes
the page.

A module that is missing as a whole, such as `tf.signal`, is a name in its parent's "No" row. A name
that is here takes TensorFlow's arguments, and refuses any that it cannot honour.
[Coming from TensorFlow](../guides/from-tensorflow.md) lists where the behaviour differs. To check a
saved model instead, run `rawops inspect` on it.

`tf` stands for `highlevel.compat.v2`. The rows of `tf.compat.v1` come last, and have only the names
that TensorFlow 2 dropped, or for which the answer is not the one above. The names that TensorFlow
takes from Keras are not listed. Of those, `tf.optimizers` and `tf.initializers` have the few that
[Training](../guides/training.md) describes.

| In | Here? | Names |
|---|---|---|
"""


def theirs(owner: object, path: str) -> Iterator[tuple[str, list[str]]]:
    """The public names of a module of TensorFlow, and of the modules inside it."""
    names = [name for name in dir(owner) if not name.startswith("_")]
    yield path, names

    for name in names:
        inner = f"{path}.{name}"
        if not inner.endswith(NOT_ENTERED):
            value = getattr(owner, name)
            if inspect.ismodule(value) or inner.endswith(".data.Dataset"):
                yield from theirs(value, inner)


def list_of_tensorflow() -> str:
    """The text of the list, from TensorFlow itself: a line for each module."""
    lines = []
    for root, module in ROOTS.items():
        found = theirs(importlib.import_module(f"tensorflow.{module}"), root)
        lines += [" ".join([f"{path}:", *names]) + "\n" for path, names in found]
    return "".join(lines)


def answers() -> dict[str, dict[str, bool]]:
    """For each module of TensorFlow that we have, whether we have each of its names."""
    ours = {root: importlib.import_module(f"highlevel.{module}") for root, module in ROOTS.items()}
    found: dict[str, dict[str, bool]] = {}

    for line in LIST.read_text().splitlines():
        path, _, names = line.partition(":")
        parent, _, name = path.rpartition(".")
        if found.get(parent, {}).get(name):
            ours[path] = getattr(ours[parent], name)

        # `dir` imports nothing, so the answer does not depend on the extras that are installed.
        if path in ours:
            present = set(dir(ours[path]))
            found[path] = {name: name in present for name in names.split()}
    return found


def page() -> str:
    """The text of docs/reference/tensorflow-names.md."""
    found, rows = answers(), []

    for path, names in found.items():
        above = found.get(path.replace(".compat.v1", ""), {}) if ".compat.v1" in path else {}
        news = {name: is_here for name, is_here in names.items() if above.get(name) != is_here}

        for word, wanted in ("Yes", True), ("No", False):
            if chosen := [f"`{name}`" for name, is_here in news.items() if is_here == wanted]:
                rows.append(f"| `{path}` | {word} | {' '.join(chosen)} |\n")
    return HEAD + "".join(rows)


if __name__ == "__main__":
    LIST.write_text(list_of_tensorflow())
