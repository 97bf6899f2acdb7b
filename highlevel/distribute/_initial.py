"""From a table's initializer to those of its shards."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from rawops import Tensor
from rawops._runtime import convert, dtypes

from .. import initializers, random
from .._graphs.context import eager_context
from ._layout import Layout

_SEEDS = 2**31 - 1
_BY_FANS = (initializers.GlorotUniform, initializers.GlorotNormal, initializers.VarianceScaling)


def first_rows(initializer: Any, layout: Layout, shard: int) -> Callable[[], Tensor]:
    """A function that makes a shard's first value, in the shard's process."""
    dims, rows = layout.shard_dims(shard), layout.rows(shard)

    if type(initializer) in _BY_FANS:
        # Its spread comes from the shape of the whole.
        initializer = initializer._for_shape(layout.dims, layout.dtype)
    elif type(initializer) is initializers.Constant and convert(initializer.value).shape.rank:
        whole = initializer(layout.dims, layout.dtype)
        initializer = initializers.Constant(whole[rows.start : rows.stop])

    # With one seed, every shard would draw the same rows.
    if shard and isinstance(getattr(initializer, "seed", None), int):
        initializer = copy.copy(initializer)
        draw = random.stateless_uniform([], [initializer.seed, shard], 0, _SEEDS, dtypes.int32)
        initializer.seed = int(draw)

    make = partial(initializer, dims, layout.dtype)
    if "partition_offset" in inspect.signature(initializer).parameters:
        offset = [rows.start] + [0] * (len(dims) - 1)
        place = {"partition_shape": dims, "partition_offset": offset}
        make = partial(initializer, list(layout.dims), layout.dtype, **place)

    if eager_context.seed is None:
        return make
    return partial(_seeded, make, int(random.uniform([], 0, _SEEDS, dtypes.int32)))


def _seeded(make: Callable[[], Tensor], seed: int) -> Tensor:
    random.set_seed(seed)
    return make()
