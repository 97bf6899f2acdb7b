"""Weighted losses, and the collection that adds them up."""

from __future__ import annotations

from typing import Any

import highlevel
from highlevel import GraphKeys, cast, float32, name_scope, reduce_sum
from highlevel._graphs.graph import outermost_graph
from highlevel.math import divide_no_nan
from rawops import Tensor
from rawops._runtime import TensorLike, convert

from ._weights import broadcast_weights, squeezed_to

__all__ = [
    "Reduction",
    "add_loss",
    "compute_weighted_loss",
    "get_losses",
    "get_regularization_loss",
    "get_regularization_losses",
    "get_total_loss",
    "huber_loss",
    "mean_squared_error",
    "softmax_cross_entropy",
    "sparse_softmax_cross_entropy",
]
__dir__ = __all__.copy


class Reduction:
    """What is done with the weighted losses: nothing, or their sum, divided by something."""

    NONE = "none"
    SUM = "weighted_sum"
    MEAN = "weighted_mean"
    SUM_OVER_BATCH_SIZE = "weighted_sum_over_batch_size"
    SUM_BY_NONZERO_WEIGHTS = SUM_OVER_NONZERO_WEIGHTS = "weighted_sum_by_nonzero_weights"


def add_loss(loss: Tensor, loss_collection: str | None = GraphKeys.LOSSES) -> None:
    """In a graph, add a loss to a collection."""
    if loss_collection and outermost_graph() is not None:
        highlevel.add_to_collection(loss_collection, loss)


def get_losses(scope: str | None = None, loss_collection: str = GraphKeys.LOSSES) -> list[Any]:
    """The losses in a collection."""
    return highlevel.get_collection(loss_collection, scope)


def get_regularization_losses(scope: str | None = None) -> list[Any]:
    """The losses that the variables' regularizers gave."""
    return get_losses(scope, GraphKeys.REGULARIZATION_LOSSES)


def get_regularization_loss(
    scope: str | None = None, name: str = "total_regularization_loss"
) -> Tensor:
    """The sum of `get_regularization_losses`, or 0."""
    return highlevel.add_n(get_regularization_losses(scope) or [0.0], name=name)


def get_total_loss(
    add_regularization_losses: bool = True, name: str = "total_loss", scope: str | None = None
) -> Tensor:
    """The sum of the collected losses."""
    extra = get_regularization_losses(scope) if add_regularization_losses else []
    return highlevel.add_n(get_losses(scope) + extra, name=name)


def _reduced(weighted: Tensor, weights: Tensor, reduction: str) -> Tensor:
    if reduction == Reduction.NONE:
        return weighted
    if reduction == Reduction.SUM:
        return reduce_sum(weighted)

    if reduction == Reduction.MEAN:
        count = reduce_sum(weights)
    elif reduction == Reduction.SUM_OVER_BATCH_SIZE:
        count = highlevel.size(weighted)
    elif reduction == Reduction.SUM_BY_NONZERO_WEIGHTS:
        count = highlevel.math.count_nonzero(weights)
    else:
        raise ValueError(f"reduction must be a constant of Reduction, but it is {reduction!r}")
    return divide_no_nan(reduce_sum(weighted), cast(count, float32))


def compute_weighted_loss(
    losses: TensorLike,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Tensor:
    """Weigh, reduce and collect losses. `weights` are a scalar, or have the rank of the losses."""
    losses = convert(losses)
    with name_scope(scope, "weighted_loss", [losses]):
        weights = broadcast_weights(weights, losses)
        loss = cast(_reduced(cast(losses, float32) * weights, weights, reduction), losses.dtype)
        add_loss(loss, loss_collection)
    return loss


def _alike(labels: TensorLike, predictions: Tensor) -> Tensor:
    if labels is None:
        raise ValueError("labels must not be None")

    result = cast(labels, predictions.dtype)
    if not result.shape.is_compatible_with(predictions.shape):
        raise ValueError(f"labels must have the shape {predictions.shape}, not {result.shape}")
    return result


def mean_squared_error(
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Tensor:
    """The squared differences, in float32, through `compute_weighted_loss`."""
    predictions = cast(predictions, float32)
    losses = highlevel.math.squared_difference(predictions, _alike(labels, predictions))
    scope = scope or "mean_squared_error"
    return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


def huber_loss(
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike = 1.0,
    delta: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Tensor:
    """Half of each squared difference up to `delta`, and linear from there, in float32."""
    predictions = cast(predictions, float32)
    distance = highlevel.abs(predictions - _alike(labels, predictions))
    near = highlevel.minimum(distance, delta)
    losses = 0.5 * (near * near) + (distance - near) * delta
    return compute_weighted_loss(losses, weights, scope or "huber_loss", loss_collection, reduction)


def softmax_cross_entropy(
    onehot_labels: TensorLike,
    logits: TensorLike,
    weights: TensorLike = 1.0,
    label_smoothing: float = 0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Tensor:
    """Each row's cross-entropy, with `label_smoothing` of its labels spread over all classes."""
    logits = convert(logits)
    labels = _alike(onehot_labels, logits)
    if label_smoothing > 0:
        classes = cast(highlevel.shape(labels)[-1], logits.dtype)
        labels = labels * (1 - label_smoothing) + label_smoothing / classes

    labels = highlevel.stop_gradient(labels)
    losses = highlevel.nn.softmax_cross_entropy_with_logits(labels=labels, logits=logits)
    scope = scope or "softmax_cross_entropy_loss"
    return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


def sparse_softmax_cross_entropy(
    labels: TensorLike,
    logits: TensorLike,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Tensor:
    """Each row's cross-entropy with the class that its label names."""
    logits = convert(logits)
    rank = None if logits.shape.rank is None else logits.shape.rank - 1

    labels, weights = squeezed_to(labels, rank), squeezed_to(weights, rank)
    losses = highlevel.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits)
    scope = scope or "sparse_softmax_cross_entropy_loss"
    return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)
