"""Running metrics. Each gives its value, and a tensor that adds a batch and gives the new value.

Their state is in local variables, which `local_variables_initializer` starts and resets.
"""

from __future__ import annotations

from collections.abc import Sequence

import highlevel
from highlevel import GraphKeys, cast, float32, reduce_sum
from highlevel.math import divide_no_nan
from rawops import Tensor
from rawops._runtime import TensorLike, convert

from ._scopes import variable_scope
from ._variables import Variable
from ._weights import broadcast_weights, squeezed_to

__all__ = ["accuracy", "mean"]
__dir__ = __all__.copy

_STATE = [GraphKeys.LOCAL_VARIABLES, GraphKeys.METRIC_VARIABLES]


def mean(
    values: TensorLike,
    weights: TensorLike = None,
    metrics_collections: Sequence[str] | None = None,
    updates_collections: Sequence[str] | None = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """The weighted mean of all the values so far."""
    if highlevel.executing_eagerly():
        raise RuntimeError("metrics need a graph: in eager mode, add to variables of your own")

    with variable_scope(name, "mean"):
        values = cast(values, float32)
        weights = squeezed_to(1.0 if weights is None else weights, values.shape.rank)
        if weights.shape.rank and values.shape.rank == weights.shape.rank + 1:
            weights = highlevel.expand_dims(weights, -1)
        weights = broadcast_weights(weights, values)

        total = Variable(0.0, False, _STATE, name="total")
        count = Variable(0.0, False, _STATE, name="count")
        value = divide_no_nan(total, count, name="value")

        amount, weight = reduce_sum(values * weights), reduce_sum(weights)
        with highlevel.control_dependencies([amount]):  # A batch that fails must not be counted.
            update = divide_no_nan(total.assign_add(amount), count.assign_add(weight), "update_op")

    highlevel.add_to_collections(metrics_collections or (), value)
    highlevel.add_to_collections(updates_collections or (), update)
    return value, update


def accuracy(
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike = None,
    metrics_collections: Sequence[str] | None = None,
    updates_collections: Sequence[str] | None = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """The weighted share of all the predictions so far that equal their labels."""
    labels = convert(labels)
    predictions = squeezed_to(predictions, labels.shape.rank)
    labels = squeezed_to(labels, predictions.shape.rank)
    if not labels.shape.is_compatible_with(predictions.shape):
        raise ValueError(f"labels must have the shape {predictions.shape}, not {labels.shape}")

    hits = highlevel.equal(cast(predictions, labels.dtype), labels)
    return mean(hits, weights, metrics_collections, updates_collections, name or "accuracy")
