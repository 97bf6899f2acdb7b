"""TensorFlow 1's `debugging` namespace, whose checks take `data` to show when they fail."""

from __future__ import annotations

import inspect as _inspect
from collections.abc import Callable as _Callable
from typing import Any as _Any

from highlevel import debugging as _debugging
from highlevel.debugging import *
from rawops import Tensor as _Tensor

from ._spellings import either as _either

_REPORTING = ("data", "summarize", "message", "name")


def _with_data(check: _Callable[..., _Any]) -> _Callable[..., _Any]:
    """The check, with TensorFlow 1's parameters after those that say what to check."""
    own = _inspect.signature(check).parameters
    kind = _inspect.Parameter.POSITIONAL_OR_KEYWORD
    signature = _inspect.Signature(
        [parameter for name, parameter in own.items() if name not in _REPORTING]
        + [_inspect.Parameter(name, kind, default=None) for name in _REPORTING]
    )

    def adapted(*args: _Any, **kwargs: _Any) -> _Any:
        given = signature.bind(*args, **kwargs).arguments
        if (data := given.get("data")) is not None:
            given["message"] = [*filter(None, [given.get("message")]), *data]
        return check(**{name: value for name, value in given.items() if name in own})

    adapted.__name__ = adapted.__qualname__ = check.__name__
    adapted.__doc__ = check.__doc__
    adapted.__signature__ = signature  # type: ignore[attr-defined]
    return adapted


globals().update(
    (f"assert_{claim}", _with_data(getattr(_debugging, f"assert_{claim}")))
    for claim in [
        "equal",
        "none_equal",
        "less",
        "less_equal",
        "greater",
        "greater_equal",
        "near",
        "positive",
        "negative",
        "non_positive",
        "non_negative",
        "rank",
        "rank_in",
        "rank_at_least",
    ]
)


def assert_all_finite(  # type: ignore[no-redef]
    t: _Any = None,
    msg: str | None = None,
    name: str | None = None,
    x: _Any = None,
    message: str | None = None,
) -> _Tensor:
    """The tensor itself, but fail if it holds a NaN or an infinity."""
    text = _either("message", message, "msg", msg)
    return _debugging.check_numerics(_either("x", x, "t", t), text, name)


def assert_scalar(  # type: ignore[no-redef]
    tensor: _Any, name: str | None = None, message: str | None = None
) -> _Any:
    """`tensor` itself, but raise `ValueError` unless it is known to be a scalar."""
    _debugging.assert_scalar(tensor, message, name)
    return tensor
