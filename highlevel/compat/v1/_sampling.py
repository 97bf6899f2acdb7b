"""TensorFlow 1's forms of the functions on classes and sequences."""

from __future__ import annotations

from typing import Any

import highlevel
import rawops
from highlevel import Tensor, int32, int64, math, nn, random
from rawops._runtime import DTypeLike, TensorLike, operands

from ._spellings import either


def multinomial(
    logits: TensorLike,
    num_samples: TensorLike,
    seed: int | None = None,
    name: str | None = None,
    output_dtype: DTypeLike = None,
) -> Tensor:
    """For each row of logits, classes drawn with the probabilities `softmax(row)`."""
    return random.categorical(logits, num_samples, output_dtype, seed, name)


def stateless_multinomial(
    logits: TensorLike,
    num_samples: TensorLike,
    seed: TensorLike,
    output_dtype: DTypeLike = int64,
    name: str | None = None,
) -> Tensor:
    """As `multinomial`, with a result that depends on the two integers in `seed`."""
    return random.stateless_categorical(logits, num_samples, seed, output_dtype, name)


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


def confusion_matrix(
    labels: TensorLike,
    predictions: TensorLike,
    num_classes: TensorLike = None,
    dtype: DTypeLike = int32,
    name: str | None = None,
    weights: TensorLike = None,
) -> Tensor:
    """Element (i, j) counts the examples of class i that were taken for j, or their weights."""
    return math.confusion_matrix(labels, predictions, num_classes, weights, dtype, name)


def reverse_sequence(
    input: TensorLike,
    seq_lengths: TensorLike,
    seq_axis: int | None = None,
    batch_axis: int | None = None,
    name: str | None = None,
    seq_dim: int | None = None,
    batch_dim: int | None = None,
) -> Tensor:
    """Reverse the start of each sequence. The axes were once called `seq_dim` and `batch_dim`."""
    seq_axis = either("seq_axis", seq_axis, "seq_dim", seq_dim)
    batch_axis = either("batch_axis", batch_axis, "batch_dim", batch_dim)
    return highlevel.reverse_sequence(input, seq_lengths, seq_axis, batch_axis, name)


def setdiff1d(
    x: TensorLike, y: TensorLike, index_dtype: DTypeLike = int32, name: str | None = None
) -> Any:
    """The elements of x that are not in y, as `out`, and their places, as `idx`."""
    return rawops.list_diff(*operands(x, y), out_idx=index_dtype, name=name)
