"""What a trace says of its arguments: their specs, and the names that their tensors go by."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from rawops import DType, Tensor, TensorShape, TensorSpec
from rawops._runtime import Operand

from .. import nest

_CONSTANTS = (bool, int, float, str, bytes, type(None), DType, TensorShape)


class VariableSpec:
    """Stands for a variable. Two that stand for the same one have the same `alias_id`."""

    def __init__(self, shape: TensorShape, dtype: DType, trainable: bool, alias_id: int) -> None:
        self.shape, self.dtype, self.trainable, self.alias_id = shape, dtype, trainable, alias_id

    def __repr__(self) -> str:
        return f"VariableSpec({', '.join(f'{k}={v!r}' for k, v in vars(self).items())})"


class UnknownArgument:
    """Stands for any other object, which a trace must not keep alive."""

    def __init__(self, value: Any) -> None:
        self.kind = type(value).__name__

    def __repr__(self) -> str:
        return f"<an argument of type {self.kind}>"


class Leaf(NamedTuple):
    """A leaf of the arguments, with the name of its parameter and the keys that lead on to it."""

    value: Any
    path: tuple[Any, ...]


def _leaves_of(value: Any, path: tuple[Any, ...]) -> Iterator[Leaf]:
    if not nest.is_nested(value):
        yield Leaf(value, path)
    elif isinstance(value, Mapping):
        for key in sorted(value):
            yield from _leaves_of(value[key], (*path, key))
    else:
        for key, item in zip(getattr(value, "_fields", range(len(value))), value, strict=True):
            yield from _leaves_of(item, (*path, key))


def leaves(signature: inspect.Signature, args: Any, kwargs: Any) -> list[Leaf]:
    """The leaves of a call's arguments, in the order of `nest.flatten((args, kwargs))`."""
    names = []
    for parameter in signature.parameters.values():
        if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD:
            names.append(parameter.name)
        elif parameter.kind == parameter.VAR_POSITIONAL:
            names += [f"{parameter.name}_{i}" for i in range(len(args) - len(names))]

    named = [*zip(names, args, strict=False), *((key, kwargs[key]) for key in sorted(kwargs))]
    return [leaf for name, value in named for leaf in _leaves_of(value, (name,))]


def _given_name(leaf: Leaf) -> str | None:
    return leaf.value.name if isinstance(leaf.value, TensorSpec) else None


def keywords(given: list[Leaf], counts: list[int]) -> list[str]:
    """A different name for each tensor, where each leaf has some count of them."""
    found: dict[str, int] = {}  # With the next suffix to try.

    for leaf, count in zip(given, counts, strict=True):
        for _ in range(count):
            name = stem = _given_name(leaf) or leaf.path[0]
            while name in found:
                name, found[stem] = f"{stem}_{found[stem]}", found[stem] + 1
            found[name] = 1
    return list(found)


def node_name(keyword: str) -> str:
    """The name of a keyword's placeholder. An exported graph needs some for its results."""
    if re.fullmatch(r"updates|output_\d+", keyword):
        return keyword + "_1"
    return (
        keyword
        if re.fullmatch(r"[A-Za-z0-9.][\w.\-/]*(?<!/)", keyword, re.ASCII)
        else "Placeholder"
    )


def specs(given: list[Leaf], traced: list[Any]) -> list[Any]:
    """What describes each leaf, where `traced` is what the Python function got for each."""
    aliases: dict[int, int] = {}

    def describe(leaf: Leaf, value: Any) -> Any:
        if isinstance(value, Tensor):
            name = _given_name(leaf) or "_".join(map(str, leaf.path)).lower()
            return TensorSpec.from_tensor(value, name)
        if isinstance(value, Operand):
            variable: Any = value
            alias = aliases.setdefault(id(value), len(aliases))
            return VariableSpec(value.shape, value.dtype, variable.trainable, alias)
        if hasattr(value, "_spec"):
            return value._spec()
        return value if isinstance(value, _CONSTANTS) else UnknownArgument(value)

    return list(map(describe, given, traced))
