"""Choices among several branches."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import rawops
from rawops import Tensor
from rawops._runtime import TensorLike, convert, dtypes, graph_for

from ..debugging import Assert
from .alternatives import traced_branches
from .graph import control_dependencies, executing_eagerly

_Branch = Callable[[], Any]

# Every branch of a node takes what any of them uses, so a wider choice is made of several nodes.
_MOST_BRANCHES = 32


def case(
    pred_fn_pairs: Sequence[tuple[TensorLike, _Branch]],
    default: _Branch | None = None,
    exclusive: bool = False,
    strict: bool = False,
    name: str = "case",
) -> Any:
    """The function of the first predicate that holds, or else `default`.

    It is an error if none holds and there is no default, or with `exclusive` if several do. Unless
    `strict`, a list of one result is unpacked in eager mode.
    """
    pairs = list(pred_fn_pairs.items() if isinstance(pred_fn_pairs, Mapping) else pred_fn_pairs)
    if not pairs:
        raise ValueError("pred_fn_pairs must hold at least one (predicate, function) pair")

    holds = rawops.pack([rawops.reshape(predicate, []) for predicate, _ in pairs])
    if holds.dtype is not dtypes.bool:
        raise TypeError(f"the predicates must be booleans, but they are {holds.dtype.name}")

    count, checks = rawops.sum(rawops.cast(holds, DstT=dtypes.int32), 0), []
    if default is None:
        checks.append(Assert(count > 0, ["no predicate holds, and there is no default"]))
    if exclusive:
        checks.append(Assert(count < 2, ["more than one predicate holds:", holds], len(pairs)))

    with control_dependencies(checks):
        first = rawops.min(rawops.select_v2(holds, list(range(len(pairs))), len(pairs)), 0)
        result = _chosen(first, [function for _, function in pairs], default, name)

    is_single = isinstance(result, list | tuple) and len(result) == 1
    return result[0] if is_single and not strict and executing_eagerly() else result


def switch_case(
    branch_index: TensorLike,
    branch_fns: Any,
    default: _Branch | None = None,
    name: str = "switch_case",
) -> Any:
    """The function of this number, or else `default`, or else the last one.

    `branch_fns` is a list of functions, or a dict or pairs that number them from 0 on.
    """
    items = list(branch_fns.items() if isinstance(branch_fns, Mapping) else branch_fns)
    pairs: list[Any] = list(enumerate(items)) if all(map(callable, items)) else items
    numbers, functions = sorted(number for number, _ in pairs), dict(pairs)
    if not numbers or numbers != list(range(len(numbers))):
        raise ValueError(f"branch_fns must have the numbers 0, 1 and so on, but it has {numbers}")

    index = rawops.reshape(convert(branch_index), [])
    if not index.dtype.is_integer:
        raise TypeError(f"branch_index must be an integer, but it is {index.dtype.name}")

    if index.dtype is not dtypes.int32:  # One that is out of range must stay so.
        index = rawops.clip_by_value(rawops.cast(index, DstT=dtypes.int64), -1, len(numbers))
        index = rawops.cast(index, DstT=dtypes.int32)
    return _chosen(index, [functions[number] for number in numbers], default, name)


def _chosen(index: Tensor, functions: list[_Branch], default: _Branch | None, name: str) -> Any:
    """The result of the function of an int32 index, or else of the last one."""
    if default is not None:
        functions = [*functions, default]

    graph, last = graph_for([index]), len(functions) - 1
    if graph is None:
        number = int(index)
        return functions[number if 0 <= number <= last else last]()

    if len(functions) > _MOST_BRANCHES:
        index = rawops.select_v2(index < 0, last, rawops.minimum(index, last))
        index, rest = index // _MOST_BRANCHES, index % _MOST_BRANCHES
        groups: list[_Branch] = [
            functools.partial(_chosen, rest, functions[first : first + _MOST_BRANCHES], None, name)
            for first in range(0, len(functions), _MOST_BRANCHES)
        ]
        return _chosen(index, groups, None, name)

    branches = {f"branch_{number}": function for number, function in enumerate(functions)}
    bodies, layout = traced_branches(graph, branches, "the results of the branches")
    return layout.rebuilt(graph._add_case(name, index, bodies).outputs)
