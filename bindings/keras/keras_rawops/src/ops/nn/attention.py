"""Scaled dot-product attention."""

from __future__ import annotations

from typing import Any

import highlevel as hl
from highlevel import Tensor

from ...tensors import convert_to_tensor
from ..arguments import length, rank
from ..numpy import tri
from ..promotion import as_mask, promoted, widened


def _for_each_head(x: Tensor, query: Tensor) -> Tensor:
    """Keys or values, repeated where several heads of the query share one."""
    heads, wanted = x.shape[2], query.shape[2]
    if heads is None or wanted is None or heads == wanted:
        return x
    if wanted % heads:
        raise ValueError(f"the query's {wanted} heads cannot share {heads} of keys and values")
    return hl.repeat(x, wanted // heads, axis=2)


def dot_product_attention(
    query: Any,
    key: Any,
    value: Any,
    bias: Any = None,
    mask: Any = None,
    scale: Any = None,
    is_causal: bool = False,
    flash_attention: bool | None = None,
    attn_logits_soft_cap: float | None = None,
) -> Tensor:
    """For each query, the mean of the values, weighted by how well their keys match it."""
    if flash_attention:
        raise ValueError("Flash attention is not supported by the rawops backend")

    query, key, value = promoted(query, key, value, floating=True)
    if {rank(query), rank(key), rank(value)} != {4}:
        raise ValueError(
            f"dot_product_attention only supports 4D inputs, but the shapes are {query.shape}, "
            f"{key.shape} and {value.shape}"
        )

    queries = widened(query)
    if scale is None:
        scale = hl.math.rsqrt(hl.cast(length(key, -1), queries.dtype))
    queries *= convert_to_tensor(scale, queries.dtype)
    logits = hl.einsum("bthd,bshd->bhts", queries, widened(_for_each_head(key, query)))

    if bias is not None:
        logits += convert_to_tensor(bias, logits.dtype)
    if attn_logits_soft_cap is not None:
        logits = hl.tanh(logits / attn_logits_soft_cap) * attn_logits_soft_cap

    allowed = None if mask is None else as_mask(mask)
    if is_causal:
        earlier = tri(length(query, 1), length(key, 1), dtype=hl.bool)
        allowed = earlier if allowed is None else allowed & earlier
    if allowed is not None:
        logits = hl.where(allowed, logits, logits.dtype.min / 2)  # Finite, for a row with none.

    weights = hl.cast(hl.nn.softmax(logits), value.dtype)
    return hl.einsum("bhts,bshd->bthd", weights, _for_each_head(value, query))
