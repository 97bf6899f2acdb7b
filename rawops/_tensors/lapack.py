"""The kernels of the decompositions, which the C library leaves to NumPy's LAPACK."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import errors

Array = np.ndarray[Any, Any]
Attr = Callable[[str], Any]

_NOT_COMPUTED = np.zeros(0)


def _transposed(matrices: Array) -> Array:
    return np.swapaxes(matrices, -1, -2)


def _qr(attr: Attr, a: Array) -> list[Array]:
    return [*np.linalg.qr(a, "complete" if attr("full_matrices") else "reduced")]


def _made_finite(a: Array) -> tuple[Array, Array]:
    """Zeros for each matrix that is not finite, and a NaN or a 0 to add to its results.

    LAPACK's SVD refuses a whole batch for one NaN, and may never return from an infinity.
    """
    is_finite = np.isfinite(a).all((-2, -1), keepdims=True)
    return np.where(is_finite, a, 0), np.where(is_finite, 0, np.nan)


def _svd(attr: Attr, a: Array) -> list[Array]:
    a, spoiled = _made_finite(a)

    if not attr("compute_uv"):
        return [np.linalg.svd(a, compute_uv=False) + spoiled[..., 0], _NOT_COMPUTED, _NOT_COMPUTED]
    u, s, v_transposed = np.linalg.svd(a, attr("full_matrices"))
    return [s + spoiled[..., 0], u + spoiled, _transposed(v_transposed) + spoiled]


def _eigen(attr: Attr, a: Array) -> list[Array]:
    if not np.isfinite(np.tril(a)).all():
        raise np.linalg.LinAlgError("the input must be finite")
    return [*np.linalg.eigh(a)] if attr("compute_v") else [np.linalg.eigvalsh(a), _NOT_COMPUTED]


def _least_squares(attr: Attr, a: Array, rhs: Array, ridge: Array) -> list[Array]:
    a, spoiled = _made_finite(a)
    u, s, v_transposed = np.linalg.svd(a, full_matrices=False)
    ridge = ridge if attr("fast") else np.zeros(())

    limit = min(a.shape[-2:]) * np.finfo(a.dtype).eps * s[..., :1]
    scales = np.divide(s, s * s + ridge, out=np.zeros(s.shape), where=s > limit)
    return [_transposed(v_transposed) @ (scales[..., None] * (_transposed(u) @ rhs)) + spoiled]


_KERNELS: dict[str, Callable[..., list[Array]]] = {
    "Qr": _qr,
    "Svd": _svd,
    "SelfAdjointEigV2": _eigen,
    "MatrixSolveLs": _least_squares,
}


def run(op_name: str, attr: Attr, inputs: list[Array]) -> list[Array]:
    """An op's outputs, in the dtype of its first input."""
    try:
        widened = [x.astype(np.result_type(x, np.float32), copy=False) for x in inputs]
        with np.errstate(all="ignore"):  # No other op warns of a NaN or an overflow.
            return [x.astype(inputs[0].dtype) for x in _KERNELS[op_name](attr, *widened)]
    except np.linalg.LinAlgError as error:
        raise errors.InvalidArgumentError(f"{op_name}: {error}") from None
