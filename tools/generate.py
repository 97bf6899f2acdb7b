"""Writes the op functions and their reference from the registry. With --check, fails if stale."""

from __future__ import annotations

import sys
from pathlib import Path

import tensorflow_names

from rawops._binding.codegen import function_source
from rawops._binding.registry import OpDef, list_ops, op_def

ROOT = Path(__file__).parent.parent

MODULE_HEAD = '''\
"""One function for each op. `make generate` writes this file from the registry."""

# fmt: off
# mypy: disable-error-code="no-any-return"

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ._binding.dtypes import DTypeLike
from ._binding.shapes import ShapeLike
from ._tensors.dispatch import run as _run
from ._tensors.operand import TensorLike
from ._tensors.tensor import Tensor

'''

REFERENCE_HEAD = """\
# Op reference

`make generate` writes this page from the registry. Each op is a function of `rawops` in snake
case, and of `highlevel.raw_ops` under its own name. Inputs go by position or keyword, and attrs by
keyword. An attr that the inputs decide, such as `T` or `N`, is not an argument. `numbertype` is
every integer and floating-point dtype.

| Op | Function | What it does | Inputs | Outputs | Attrs |
|---|---|---|---|---|---|
"""


def module(ops: list[OpDef]) -> str:
    """The source of rawops/_ops.py."""
    names = "".join(f'    "{op.function_name}",\n' for op in ops)
    return f"{MODULE_HEAD}__all__ = [\n{names}]\n\n\n" + "\n\n".join(map(function_source, ops))


def reference(ops: list[OpDef]) -> str:
    """The text of docs/reference/ops.md."""
    rows = []
    for op in ops:
        parts = [
            "<br>".join(f"`{entry.text}`" for entry in entries)
            for entries in (op.inputs, op.outputs, op.attrs)
        ]
        rows.append(f"| {op.name} | `{op.function_name}` | {op.summary} | {' | '.join(parts)} |\n")
    return REFERENCE_HEAD + "".join(rows)


def main() -> None:
    """Write the files, or check them."""
    ops = [op_def(name) for name in list_ops()]
    files = {
        "rawops/_ops.py": module(ops),
        "docs/reference/ops.md": reference(ops),
        "docs/reference/tensorflow-names.md": tensorflow_names.page(),
    }

    for name, content in files.items():
        path = ROOT / name
        if path.exists() and path.read_text() == content:
            continue
        if "--check" in sys.argv:
            sys.exit(f"{name} is stale: run `make generate`")
        path.write_text(content)


if __name__ == "__main__":
    main()
