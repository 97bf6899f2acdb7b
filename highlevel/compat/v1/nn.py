"""TensorFlow 1's `nn` namespace."""

from __future__ import annotations

from typing import Any

from highlevel._ops.indexing import lookup_in_shards as _lookup_in_shards
from highlevel.nn import *
from rawops import Tensor
from rawops._runtime import TensorLike


def embedding_lookup(  # type: ignore[no-redef]
    params: Any,
    ids: TensorLike,
    partition_strategy: str = "mod",
    name: str | None = None,
    validate_indices: bool = True,
    max_norm: TensorLike = None,
) -> Tensor:
    """The rows of a table. In a list of shards, ids take turns ("mod") or lie in runs ("div")."""
    return _lookup_in_shards(params, ids, partition_strategy, max_norm, name)
