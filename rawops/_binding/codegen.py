"""The Python source of an op's function, from its signature."""

from __future__ import annotations

import textwrap
from typing import Any

from .attrs import AttrDef
from .dtypes import DType
from .library import lib
from .registry import OpDef
from .shapes import TensorShape

_ANNOTATIONS = {
    lib.RO_ATTR_INT: "int",
    lib.RO_ATTR_FLOAT: "float",
    lib.RO_ATTR_BOOL: "bool",
    lib.RO_ATTR_TYPE: "DTypeLike",
    lib.RO_ATTR_STRING: "str",
    lib.RO_ATTR_SHAPE: "ShapeLike",
    lib.RO_ATTR_TENSOR: "TensorLike",
    lib.RO_ATTR_FUNCTION: "Any",
}


def _literal(value: Any) -> Any:
    """A default as a constant, or None where the C library is to supply it."""
    if isinstance(value, list):
        items = tuple(map(_literal, value))
        return None if None in items else items
    if isinstance(value, bytes):
        return value.decode() if value.isascii() else None
    if isinstance(value, DType):
        return value.name
    if isinstance(value, TensorShape):
        return None if value.rank is None else tuple(value)
    return value if isinstance(value, int | float) and abs(value) < float("inf") else None


def _parameter(op: OpDef, attr: AttrDef) -> str:
    annotation = _ANNOTATIONS[attr.kind]
    if attr.is_list:
        annotation = f"Sequence[{annotation}]"
    if attr.name not in op.defaults:
        return f"{op.python_name(attr.name)}: {annotation}"

    default = _literal(op.defaults[attr.name])
    optional = " | None" if default is None else ""
    return f"{op.python_name(attr.name)}: {annotation}{optional} = {default!r}"


def _result(op: OpDef) -> str:
    if len(op.outputs) != 1:
        return "Any"
    return "Tensor" if op.has_one_output else "list[Tensor]"


def signature_lines(op: OpDef) -> list[str]:
    """The op's inputs, outputs and attrs, a line for each part that it has."""
    parts = {"Inputs": op.inputs, "Outputs": op.outputs, "Attrs": op.attrs}
    return [
        f"{title}: {'; '.join(entry.text for entry in entries)}"  # type: ignore[attr-defined]
        for title, entries in parts.items()
        if entries
    ]


def _docstring(op: OpDef) -> str:
    lines = [*textwrap.wrap(op.summary, 93), "", f"This is the op {op.name}."]
    for line in signature_lines(op):
        lines += textwrap.wrap(line, 96, subsequent_indent="    ")

    body = "\n".join(lines).replace("\\", "\\\\").replace('"', '\\"')
    return textwrap.indent(f'"""{body}\n"""', "    ")


def _tuple(names: list[str]) -> str:
    return f"({names[0]},)" if len(names) == 1 else f"({', '.join(names)})"


def function_source(op: OpDef, attrs_by_position: bool = False) -> str:
    """A typed, documented function that calls `_run`."""
    inputs = [op.python_name(arg.name) for arg in op.inputs]
    attrs = [op.python_name(attr.name) for attr in op.parameters]

    parameters = [
        f"{name}: {'Sequence[TensorLike]' if arg.length_attr else 'TensorLike'}"
        for name, arg in zip(inputs, op.inputs, strict=True)
    ]
    parameters += [] if attrs_by_position else ["*"]
    required_first = sorted(op.parameters, key=lambda attr: attr.name in op.defaults)
    parameters += [_parameter(op, attr) for attr in required_first]
    parameters.append("name: str | None = None")

    head = "".join(f"    {parameter},\n" for parameter in parameters)
    return (
        f"def {op.function_name}(\n{head}) -> {_result(op)}:\n{_docstring(op)}\n"
        f'    return _run("{op.name}", {_tuple(inputs)}, {_tuple(attrs)}, name)\n'
    )
