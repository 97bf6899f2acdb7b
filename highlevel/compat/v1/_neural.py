"""The functions of `nn` whose arguments were different in TensorFlow 1."""

from __future__ import annotations

from typing import Any

import rawops
from highlevel import nn
from highlevel._ops.indexing import lookup_in_shards
from rawops import Tensor
from rawops._runtime import Operand, TensorLike

from ._adapting import either


def embedding_lookup(
    params: Any,
    ids: TensorLike,
    partition_strategy: str = "mod",
    name: str | None = None,
    validate_indices: bool = True,
    max_norm: TensorLike = None,
) -> Tensor:
    """The rows of a table. In a list of shards, ids take turns ("mod") or lie in runs ("div")."""
    return lookup_in_shards(params, ids, partition_strategy, max_norm, name)


def softmax(
    logits: TensorLike, axis: TensorLike = None, name: str | None = None, dim: TensorLike = None
) -> Tensor:
    """exp(logits) divided by its sum along `axis`, which was once called `dim`."""
    return nn.softmax(logits, either("axis", axis, "dim", dim), name)


def log_softmax(
    logits: TensorLike, axis: TensorLike = None, name: str | None = None, dim: TensorLike = None
) -> Tensor:
    """The logarithm of `softmax`, without underflow."""
    return nn.log_softmax(logits, either("axis", axis, "dim", dim), name)


def dropout(
    x: TensorLike,
    keep_prob: TensorLike = None,
    noise_shape: TensorLike = None,
    seed: int | None = None,
    name: str | None = None,
    rate: TensorLike = None,
) -> Tensor:
    """Keep each element with the probability `keep_prob`, or 1 - `rate`, and divide it by that."""
    rate = either("rate", rate, "keep_prob", None if keep_prob is None else 1 - keep_prob)
    if rate is None:
        raise ValueError("give either rate or keep_prob")
    return nn.dropout(x, rate, noise_shape, seed, name)


def moments(
    x: TensorLike,
    axes: TensorLike,
    shift: TensorLike = None,
    name: str | None = None,
    keep_dims: bool | None = None,
    keepdims: bool | None = None,
) -> tuple[Tensor, Tensor]:
    """The mean and the variance along axes."""
    keeps = either("keepdims", keepdims, "keep_dims", keep_dims)
    return nn.moments(x, axes, shift, bool(keeps), name)


def in_top_k(
    predictions: TensorLike, targets: TensorLike, k: TensorLike, name: str | None = None
) -> Tensor:
    """Whether fewer than `k` of each row's predictions exceed that of its target class."""
    return nn.in_top_k(targets, predictions, k, name)


def _require(**arguments: TensorLike) -> None:
    for name, value in arguments.items():
        if value is None:
            raise ValueError(f"{name} is needed, but it is None")


def softmax_cross_entropy_with_logits_v2(
    labels: TensorLike,
    logits: TensorLike,
    axis: TensorLike = None,
    name: str | None = None,
    dim: TensorLike = None,
) -> Tensor:
    """The cross-entropy between `labels` and `softmax(logits)`. Its gradient flows into both."""
    axis = either("axis", axis, "dim", dim)
    return nn.softmax_cross_entropy_with_logits(labels, logits, axis, name)


def softmax_cross_entropy_with_logits(
    labels: TensorLike = None,
    logits: TensorLike = None,
    dim: TensorLike = -1,
    name: str | None = None,
    axis: TensorLike = None,
) -> Tensor:
    """The cross-entropy between `labels` and `softmax(logits)`. No gradient reaches the labels."""
    _require(labels=labels, logits=logits)
    if isinstance(labels, Operand):
        labels = rawops.stop_gradient(labels)

    dim = None if isinstance(dim, int) and dim == -1 else dim
    return softmax_cross_entropy_with_logits_v2(labels, logits, axis, name, dim)


def sparse_softmax_cross_entropy_with_logits(
    labels: TensorLike = None, logits: TensorLike = None, name: str | None = None
) -> Tensor:
    """The negated `log_softmax(logits)` at the class that each label picks along the last axis."""
    _require(labels=labels, logits=logits)
    return nn.sparse_softmax_cross_entropy_with_logits(labels, logits, name)


def weighted_cross_entropy_with_logits(
    labels: TensorLike = None,
    logits: TensorLike = None,
    pos_weight: TensorLike = None,
    name: str | None = None,
    targets: TensorLike = None,
) -> Tensor:
    """The sigmoid cross-entropy, with the positive class's part times `pos_weight`."""
    _require(pos_weight=pos_weight)
    labels = either("labels", labels, "targets", targets)
    return nn.weighted_cross_entropy_with_logits(labels, logits, pos_weight, name)


def nce_loss(
    weights: Any,
    biases: Any,
    labels: TensorLike,
    inputs: TensorLike,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Any = None,
    remove_accidental_hits: bool = False,
    partition_strategy: str = "mod",
    name: str | None = "nce_loss",
) -> Tensor:
    """The loss of telling true classes from noise. In a list of shards, classes take turns."""
    sampling = num_sampled, num_classes, num_true, sampled_values, remove_accidental_hits
    return nn.nce_loss(
        weights, biases, labels, inputs, *sampling, name, partition_strategy=partition_strategy
    )


def sampled_softmax_loss(
    weights: Any,
    biases: Any,
    labels: TensorLike,
    inputs: TensorLike,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Any = None,
    remove_accidental_hits: bool = True,
    partition_strategy: str = "mod",
    name: str | None = "sampled_softmax_loss",
    seed: int | None = None,
) -> Tensor:
    """The softmax cross-entropy among the true classes and a sample, as `nce_loss` takes it."""
    sampling = num_sampled, num_classes, num_true, sampled_values, remove_accidental_hits, seed
    return nn.sampled_softmax_loss(
        weights, biases, labels, inputs, *sampling, name, partition_strategy=partition_strategy
    )
