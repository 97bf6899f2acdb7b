"""Nested structures: lists, tuples, named tuples and mappings, around leaves of any other type.

A mapping's items are taken in the order of their sorted keys. With `expand_composites`,
`IndexedSlices` or a `SparseTensor` is a structure of its tensors too.
"""

from __future__ import annotations

import collections
import functools
from collections.abc import Callable, Iterator, Mapping, MappingView, Sequence
from typing import Any

from ._ops.tensors import IndexedSlices

__all__ = ["assert_same_structure", "flatten", "is_nested", "map_structure", "pack_sequence_as"]
__dir__ = __all__.copy

_LEAF, _SEQUENCE, _NAMED_TUPLE, _MAPPING, _COMPOSITE = range(5)


def _classify(cls: type, expand_composites: bool) -> int:
    if issubclass(cls, Mapping):
        return _MAPPING
    if issubclass(cls, tuple) and hasattr(cls, "_fields"):
        return _NAMED_TUPLE
    if issubclass(cls, Sequence | MappingView) and not issubclass(cls, str | bytes | bytearray):
        return _SEQUENCE
    is_composite = issubclass(cls, IndexedSlices) or hasattr(cls, "_spec")
    return _COMPOSITE if expand_composites and is_composite else _LEAF


_kind: Callable[[type, bool], int] = functools.lru_cache(maxsize=256)(_classify)


def _sorted_keys(mapping: Mapping[Any, Any]) -> list[Any]:
    try:
        return sorted(mapping)
    except TypeError:
        raise TypeError(f"a mapping's keys must be sortable: {list(mapping)!r:.80}") from None


def _children(structure: Any, kind: int) -> Any:
    if kind == _MAPPING:
        return [structure[key] for key in _sorted_keys(structure)]
    if kind == _COMPOSITE:
        if not isinstance(structure, IndexedSlices):
            return structure._components()
        parts = (structure.values, structure.indices, structure.dense_shape)
        return [part for part in parts if part is not None]
    return structure


def _rebuilt(structure: Any, kind: int, children: list[Any]) -> Any:
    cls = type(structure)
    if kind == _SEQUENCE:
        return children if cls in (list, range) or issubclass(cls, MappingView) else cls(children)
    if kind == _COMPOSITE:
        return structure._with_components(children)
    if kind != _MAPPING:
        return cls(*children)

    by_key = dict(zip(_sorted_keys(structure), children, strict=True))
    items = {key: by_key[key] for key in structure}
    if isinstance(structure, collections.defaultdict):
        return cls(structure.default_factory, items)
    return items if cls is dict else cls(items)


def _add_leaves(items: Any, leaves: list[Any], expand: bool) -> None:
    for item in items:
        if kind := _kind(type(item), expand):
            _add_leaves(_children(item, kind), leaves, expand)
        else:
            leaves.append(item)


def _packed(items: Any, leaves: Iterator[Any], expand: bool) -> list[Any]:
    packed = []
    for item in items:
        if kind := _kind(type(item), expand):
            packed.append(_rebuilt(item, kind, _packed(_children(item, kind), leaves, expand)))
        else:
            packed.append(next(leaves))
    return packed


def is_nested(seq: Any) -> bool:
    """Whether a value is a structure, and not a leaf."""
    return _kind(type(seq), False) != _LEAF


def flatten(structure: Any, expand_composites: bool = False) -> list[Any]:
    """The leaves of a structure, in order. Anything else is its own only leaf."""
    kind = _kind(type(structure), expand_composites)
    if not kind:
        return [structure]

    leaves: list[Any] = []
    _add_leaves(_children(structure, kind), leaves, expand_composites)
    return leaves


def pack_sequence_as(
    structure: Any, flat_sequence: Sequence[Any], expand_composites: bool = False
) -> Any:
    """A structure like the given one, whose leaves are the items of `flat_sequence`."""
    if not is_nested(flat_sequence):
        raise TypeError(f"flat_sequence must be a sequence, but it is {flat_sequence!r:.80}")

    leaves = iter(flat_sequence)
    try:
        (packed,) = _packed((structure,), leaves, expand_composites)
        if next(leaves, leaves) is leaves:
            return packed
    except StopIteration:
        pass
    raise ValueError(
        f"the structure has {len(flatten(structure, expand_composites))} leaves, "
        f"but flat_sequence has {len(flat_sequence)} items"
    )


def map_structure(
    func: Callable[..., Any],
    *structure: Any,
    check_types: bool = True,
    expand_composites: bool = False,
) -> Any:
    """Call `func` on the matching leaves of like structures. The result is like the first."""
    if not callable(func):
        raise TypeError(f"func must be callable, but it is {func!r:.80}")
    if not structure:
        raise ValueError("map_structure needs at least one structure")

    for other in structure[1:]:
        assert_same_structure(structure[0], other, check_types, expand_composites)
    columns = [flatten(each, expand_composites) for each in structure]
    results = [func(*leaves) for leaves in zip(*columns, strict=True)]
    return _packed(structure[:1], iter(results), expand_composites)[0]


def _same_type(a: Any, b: Any, kind: int) -> bool:
    """Named tuples match by name and fields, since a function may define its own on each call."""
    if kind == _NAMED_TUPLE:
        return type(a).__name__ == type(b).__name__ and a._fields == getattr(b, "_fields", None)
    if kind == _MAPPING:
        return isinstance(b, Mapping)
    return type(a) is type(b) or (isinstance(a, list) and isinstance(b, list))


def _names(structure: Any, kind: int) -> list[Any] | None:
    if kind == _MAPPING:
        return _sorted_keys(structure)
    return list(structure._fields) if kind == _NAMED_TUPLE else None


def _compare(a: Any, b: Any, check_types: bool, check_names: bool, expand: bool, path: str) -> None:
    kind, other_kind = _kind(type(a), expand), _kind(type(b), expand)
    if not kind and not other_kind:
        return

    where = f"the structures differ at {path or 'the top'}"
    if not kind or not other_kind or (check_types and not _same_type(a, b, kind)):
        error = TypeError if kind and other_kind else ValueError
        raise error(f"{where}: one is of type {type(a).__name__}, the other {type(b).__name__}")
    if check_types and kind == _MAPPING and a.keys() != b.keys():
        raise ValueError(f"{where}: one has the keys {list(a)}, the other {list(b)}")
    if check_names and kind != _SEQUENCE and other_kind != _SEQUENCE:
        names, other_names = _names(a, kind), _names(b, other_kind)
        if names != other_names:
            raise ValueError(f"{where}: one has the names {names}, the other {other_names}")

    ours, theirs = _children(a, kind), _children(b, other_kind)
    if len(ours) != len(theirs):
        raise ValueError(f"{where}: one has {len(ours)} items, the other {len(theirs)}")

    keys = _sorted_keys(a) if kind == _MAPPING else range(len(ours))
    for key, x, y in zip(keys, ours, theirs, strict=True):
        if _kind(type(x), expand) or _kind(type(y), expand):
            _compare(x, y, check_types, check_names, expand, f"{path}[{key!r}]")


def assert_same_structure(
    nest1: Any, nest2: Any, check_types: bool = True, expand_composites: bool = False
) -> None:
    """Raise ValueError if two structures nest differently, or TypeError if their types differ."""
    _compare(nest1, nest2, check_types, False, expand_composites, "")


def _assert_same_places(nest1: Any, nest2: Any) -> None:
    """The containers' types may differ, but not their keys or fields."""
    _compare(nest1, nest2, False, True, False, "")
