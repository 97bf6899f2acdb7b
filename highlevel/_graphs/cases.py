"""Choices among several branches, made of `cond`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import rawops
from rawops import Tensor
from rawops._runtime import TensorLike, convert, dtypes

from ..debugging import Assert
from .control_flow import cond
from .graph import control_dependencies, executing_eagerly

_Branch = Callable[[], Any]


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

    index = rawops.cast(index, DstT=dtypes.int64)
    index = rawops.select_v2(index < 0, len(numbers), index)
    return _chosen(index, [functions[number] for number in numbers], default, name)


def _chosen(index: Tensor, functions: list[_Branch], default: _Branch | None, name: str) -> Any:
    """Halves the functions until one is left, so branches nest only as deep as their logarithm."""
    if default is not None:
        functions = [*functions, default]

    def among(low: int, high: int) -> Any:
        if high - low == 1:
            return functions[low]()
        middle = (low + high) // 2
        return cond(index < middle, lambda: among(low, middle), lambda: among(middle, high), name)

    return among(0, len(functions))
