"""Checks on tensors. One that fails raises `InvalidArgumentError`.

In eager mode a check runs at once, and in `function` it always runs. In a session's graph it gives
an op, which runs only if it is fetched or is a control dependency.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import rawops
from rawops import Tensor, as_dtype, errors
from rawops._runtime import DTypeLike, TensorLike, convert, operands, static_value

from ._graphs.graph import group
from ._ops.reducing import reduce_all

__all__ = [
    "Assert",
    "assert_all_finite",
    "assert_equal",
    "assert_greater",
    "assert_greater_equal",
    "assert_integer",
    "assert_less",
    "assert_less_equal",
    "assert_near",
    "assert_negative",
    "assert_non_negative",
    "assert_non_positive",
    "assert_none_equal",
    "assert_positive",
    "assert_rank",
    "assert_rank_at_least",
    "assert_rank_in",
    "assert_same_float_dtype",
    "assert_scalar",
    "assert_shapes",
    "assert_type",
    "check_numerics",
    "is_numeric_tensor",
]
__dir__ = __all__.copy

_EPSILONS = {"float16": 2.0**-10, "bfloat16": 2.0**-7, "float32": 2.0**-23, "float64": 2.0**-52}


def Assert(
    condition: TensorLike,
    data: Iterable[Any],
    summarize: int | None = None,
    name: str | None = None,
) -> Any:
    """Fail unless `condition` holds, and show `summarize` elements of each text or tensor."""
    shown = list(data)
    return rawops.execute(
        "Assert",
        [condition, shown or [condition]],
        summarize=3 if summarize is None else summarize,
        name=name,
    )


def _problem(message: Any, text: str) -> str:
    if isinstance(message, list):
        message = " ".join(map(str, message))
    return f"{message}: {text}" if message else text


def _opening(message: Any, text: str) -> list[Any]:
    """What a failure shows first. TensorFlow 1's checks give a list of things as the message."""
    return [text, *message] if isinstance(message, list) else [_problem(message, text)]


def _assert_all(
    holds: Tensor,
    claim: str,
    values: dict[str, Tensor],
    message: str | None,
    summarize: int | None,
    name: str | None,
) -> Any:
    data = _opening(message, f"{claim} does not hold everywhere")
    for label, value in values.items():
        data += [f"{label} =", value]

    condition = reduce_all(holds)
    if hasattr(condition, "op") and static_value(condition) == False:  # noqa: E712
        raise errors.InvalidArgumentError(data[0])
    return Assert(condition, data, summarize, name)


def _comparison(function_name: str, sign: str, compare: Callable[..., Any]) -> Callable[..., Any]:
    def check(
        x: TensorLike,
        y: TensorLike,
        message: str | None = None,
        summarize: int | None = None,
        name: str | None = None,
    ) -> Any:
        x, y = operands(x, y)
        return _assert_all(compare(x, y), f"x {sign} y", {"x": x, "y": y}, message, summarize, name)

    check.__name__ = check.__qualname__ = function_name
    check.__doc__ = f"Fail unless `x {sign} y` holds for every element."
    return check


def _sign_check(function_name: str, sign: str, compare: Callable[..., Any]) -> Callable[..., Any]:
    def check(
        x: TensorLike,
        message: str | None = None,
        summarize: int | None = None,
        name: str | None = None,
    ) -> Any:
        x = convert(x)
        return _assert_all(compare(x, 0), f"x {sign} 0", {"x": x}, message, summarize, name)

    check.__name__ = check.__qualname__ = function_name
    check.__doc__ = f"Fail unless `x {sign} 0` holds for every element."
    return check


assert_equal = _comparison("assert_equal", "==", rawops.equal)
assert_less = _comparison("assert_less", "<", operator.lt)
assert_less_equal = _comparison("assert_less_equal", "<=", operator.le)
assert_greater = _comparison("assert_greater", ">", operator.gt)
assert_greater_equal = _comparison("assert_greater_equal", ">=", operator.ge)

assert_positive = _sign_check("assert_positive", ">", operator.gt)
assert_negative = _sign_check("assert_negative", "<", operator.lt)
assert_non_negative = _sign_check("assert_non_negative", ">=", operator.ge)
assert_non_positive = _sign_check("assert_non_positive", "<=", operator.le)


def assert_none_equal(
    x: TensorLike,
    y: TensorLike,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Any:
    """Fail unless `x != y` holds for every element."""
    x, y = operands(x, y)
    return _assert_all(rawops.not_equal(x, y), "x != y", {"x": x, "y": y}, message, summarize, name)


def assert_near(
    x: TensorLike,
    y: TensorLike,
    rtol: TensorLike = None,
    atol: TensorLike = None,
    message: str | None = None,
    summarize: int | None = None,
    name: str | None = None,
) -> Any:
    """Fail unless `abs(x - y) <= atol + rtol * abs(y)`. Both default to ten epsilons."""
    x, y = operands(x, y)
    if x.dtype.name not in _EPSILONS:
        raise TypeError(f"assert_near takes floats, not {x.dtype.name}")

    default = 10 * _EPSILONS[x.dtype.name]
    rtol, atol = (convert(default if tol is None else tol, x.dtype) for tol in (rtol, atol))
    holds = abs(x - y) <= atol + rtol * abs(y)
    return _assert_all(holds, "x is near y", {"x": x, "y": y}, message, summarize, name)


def is_numeric_tensor(tensor: object) -> bool:
    """Whether a value is a tensor of integers or floats."""
    return isinstance(tensor, Tensor) and (tensor.dtype.is_integer or tensor.dtype.is_floating)


def check_numerics(tensor: TensorLike, message: str, name: str | None = None) -> Tensor:
    """`tensor` itself, but fail if it holds a NaN or an infinity."""
    return rawops.check_numerics(tensor, message=message, name=name)


def assert_all_finite(x: TensorLike, message: str, name: str | None = None) -> Tensor:
    """The same as `check_numerics`."""
    return check_numerics(x, message, name)


def _assert_rank(
    x: TensorLike,
    ranks: Sequence[TensorLike],
    compare: Callable[..., Any],
    claim: str,
    message: str | None,
    name: str | None,
) -> Any:
    """What can be decided while the graph is built raises `ValueError` then."""
    x, wanted = convert(x), [convert(rank) for rank in ranks]
    known = [static_value(rank) for rank in wanted]

    if x.shape.rank is None or any(rank is None for rank in known):
        holds = rawops.any(compare(rawops.rank(x), rawops.pack(wanted)), 0)
        data = [
            *_opening(message, f"x must have {claim}"),
            *wanted,
            "its shape is",
            rawops.shape(x),
        ]
        return Assert(holds, data, -1, name)

    if not any(compare(x.shape.rank, rank) for rank in known):
        listed = " or ".join(map(str, known))
        raise ValueError(_problem(message, f"x must have {claim} {listed}, not shape {x.shape}"))
    return rawops.no_op(name=name)


def assert_rank(
    x: TensorLike, rank: TensorLike, message: str | None = None, name: str | None = None
) -> Any:
    """Fail unless `x` has this rank."""
    return assert_rank_in(x, [rank], message, name)


def assert_rank_in(
    x: TensorLike, ranks: Sequence[TensorLike], message: str | None = None, name: str | None = None
) -> Any:
    """Fail unless `x` has one of these ranks."""
    return _assert_rank(x, ranks, lambda a, b: (a >= b) & (a <= b), "rank", message, name)


def assert_rank_at_least(
    x: TensorLike, rank: TensorLike, message: str | None = None, name: str | None = None
) -> Any:
    """Fail unless `x` has this rank or a higher one."""
    return _assert_rank(x, [rank], operator.ge, "at least rank", message, name)


def assert_scalar(tensor: TensorLike, message: str | None = None, name: str | None = None) -> None:
    """Raise `ValueError` unless `tensor` is known to be a scalar."""
    shape = convert(tensor).shape
    if shape.rank != 0:
        raise ValueError(_problem(message, f"expected a scalar, but the shape is {shape}"))


def assert_shapes(
    shapes: Any,
    data: Iterable[Any] | None = None,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Any:
    """Fail unless each tensor in the pairs `(tensor, sizes)` has those sizes.

    A size is a number, None or "." for any, or a symbol such as "N", which stands for one number
    throughout. Sizes that start with `...` or "*" are the last ones. A scalar also fits `[1]`.
    """
    symbols: dict[Any, Any] = {}
    pending = []

    for value, declared in shapes.items() if isinstance(shapes, dict) else shapes:
        if declared is None:
            continue

        tensor, sizes = convert(value), list(declared)
        is_tail = bool(sizes) and (sizes[0] is Ellipsis or sizes[0] == "*")
        sizes = sizes[is_tail:]
        if tensor.shape.rank == 0 and len(sizes) == 1:
            tensor = rawops.reshape(tensor, [1])
        pending.append((assert_rank_at_least if is_tail else assert_rank)(tensor, len(sizes)))

        for axis, size in enumerate(sizes, -len(sizes)):
            if size is None or size == ".":
                continue

            actual = tensor.shape[axis]
            actual = rawops.shape(tensor)[axis] if actual is None else actual
            is_symbol = isinstance(size, str) and not size.isdigit()
            wanted = symbols.setdefault(size, actual) if is_symbol else int(size)

            text = _problem(message, f"axis {axis} of a tensor must have the size {size}")
            if not isinstance(actual, int) or not isinstance(wanted, int):
                shown = data or [text, wanted, "but it has", actual]
                pending.append(Assert(rawops.equal(actual, wanted), shown, summarize))
            elif actual != wanted:
                raise ValueError(f"{text}, which is {wanted}, but its shape is {tensor.shape}")
    return group(*filter(None, pending), name=name)


def assert_type(
    tensor: TensorLike, tf_type: DTypeLike, message: str | None = None, name: str | None = None
) -> None:
    """Raise `TypeError` unless `tensor` has this dtype."""
    given, wanted = convert(tensor).dtype, as_dtype(tf_type)
    if given is not wanted:
        raise TypeError(_problem(message, f"expected {wanted.name}, but got {given.name}"))


def assert_integer(x: TensorLike, message: str | None = None, name: str | None = None) -> None:
    """Raise `TypeError` unless `x` has an integer dtype."""
    dtype = convert(x).dtype
    if not dtype.is_integer:
        raise TypeError(_problem(message, f"expected integers, but got {dtype.name}"))


def assert_same_float_dtype(
    tensors: Iterable[Any] | None = None, dtype: DTypeLike = None
) -> rawops.DType:
    """The one float dtype of the tensors and `dtype`, by default float32, or else `ValueError`."""
    found = {tensor.dtype for tensor in tensors or () if tensor is not None}
    found |= set() if dtype is None else {as_dtype(dtype)}

    if len(found) > 1 or not all(each.is_floating for each in found):
        raise ValueError(f"expected one float dtype, but got {sorted(each.name for each in found)}")
    return found.pop() if found else as_dtype("float32")
