"""TensorFlow 1's checks, which take `data` to show when they fail."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from highlevel import debugging
from rawops import Tensor

from ._adapting import either, named_after

__all__ = [
    "assert_all_finite",
    "assert_equal",
    "assert_greater",
    "assert_greater_equal",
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
    "assert_scalar",
]

_REPORTING = ("data", "summarize", "message", "name")


def _with_data(check: Callable[..., Any]) -> Callable[..., Any]:
    """The check, with TensorFlow 1's parameters after those that say what to check."""
    own = inspect.signature(check).parameters
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    signature = inspect.Signature(
        [parameter for name, parameter in own.items() if name not in _REPORTING]
        + [inspect.Parameter(name, kind, default=None) for name in _REPORTING]
    )

    def adapted(*args: Any, **kwargs: Any) -> Any:
        given = signature.bind(*args, **kwargs).arguments
        if (data := given.get("data")) is not None:
            given["message"] = [*filter(None, [given.get("message")]), *data]
        return check(**{name: value for name, value in given.items() if name in own})

    adapted.__signature__ = signature  # type: ignore[attr-defined]
    return named_after(check, adapted)


assert_equal = _with_data(debugging.assert_equal)
assert_none_equal = _with_data(debugging.assert_none_equal)
assert_less = _with_data(debugging.assert_less)
assert_less_equal = _with_data(debugging.assert_less_equal)
assert_greater = _with_data(debugging.assert_greater)
assert_greater_equal = _with_data(debugging.assert_greater_equal)
assert_near = _with_data(debugging.assert_near)
assert_positive = _with_data(debugging.assert_positive)
assert_negative = _with_data(debugging.assert_negative)
assert_non_positive = _with_data(debugging.assert_non_positive)
assert_non_negative = _with_data(debugging.assert_non_negative)
assert_rank = _with_data(debugging.assert_rank)
assert_rank_in = _with_data(debugging.assert_rank_in)
assert_rank_at_least = _with_data(debugging.assert_rank_at_least)


def assert_all_finite(
    t: Any = None,
    msg: str | None = None,
    name: str | None = None,
    x: Any = None,
    message: str | None = None,
) -> Tensor:
    """The tensor itself, but fail if it holds a NaN or an infinity."""
    text = either("message", message, "msg", msg)
    return debugging.check_numerics(either("x", x, "t", t), text, name)


def assert_scalar(tensor: Any, name: str | None = None, message: str | None = None) -> Any:
    """`tensor` itself, but raise `ValueError` unless it is known to be a scalar."""
    debugging.assert_scalar(tensor, message, name)
    return tensor
