"""Drawing classes, and the losses that look at only a sample of them."""

from __future__ import annotations

from typing import Any

import rawops
from rawops import Tensor, as_dtype
from rawops._runtime import DTypeLike, TensorLike, convert

from .._ops.indexing import lookup_in_shards
from .._ops.neural import sigmoid_cross_entropy_with_logits, softmax_cross_entropy_with_logits
from ..dtypes import int32, int64
from .drawing import stream_attrs


def _class_dtype(dtype: DTypeLike) -> DTypeLike:
    dtype = int64 if dtype is None else as_dtype(dtype)
    if dtype not in (int32, int64):
        raise ValueError(f"dtype must be int32 or int64, but it is {dtype.name}")
    return dtype


def categorical(
    logits: TensorLike,
    num_samples: TensorLike,
    dtype: DTypeLike = None,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """For each row of logits, classes drawn with the probabilities `softmax(row)`."""
    dtype = _class_dtype(dtype)
    return rawops.multinomial(
        logits, num_samples, output_dtype=dtype, **stream_attrs(seed), name=name
    )


def stateless_categorical(
    logits: TensorLike,
    num_samples: TensorLike,
    seed: TensorLike,
    dtype: DTypeLike = int64,
    name: str | None = None,
) -> Tensor:
    """As `categorical`, with a result that depends on the two integers in `seed`."""
    dtype = _class_dtype(dtype)
    return rawops.stateless_multinomial(logits, num_samples, seed, output_dtype=dtype, name=name)


def uniform_candidate_sampler(
    true_classes: TensorLike,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    seed: int | None = None,
    name: str | None = None,
) -> Any:
    """Classes drawn evenly below `range_max`, with expected counts of the true and the drawn."""
    counts = {"num_true": num_true, "num_sampled": num_sampled, "range_max": range_max}
    return rawops.uniform_candidate_sampler(
        true_classes, unique=unique, **counts, **stream_attrs(seed), name=name
    )


def log_uniform_candidate_sampler(
    true_classes: TensorLike,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    seed: int | None = None,
    name: str | None = None,
) -> Any:
    """As `uniform_candidate_sampler`, for classes like words that are numbered by frequency."""
    counts = {"num_true": num_true, "num_sampled": num_sampled, "range_max": range_max}
    return rawops.log_uniform_candidate_sampler(
        true_classes, unique=unique, **counts, **stream_attrs(seed), name=name
    )


def compute_accidental_hits(
    true_classes: TensorLike,
    sampled_candidates: TensorLike,
    num_true: int,
    seed: int | None = None,
    name: str | None = None,
) -> Any:
    """The rows and places of the candidates that are true classes, and logits to rule them out."""
    return rawops.compute_accidental_hits(
        true_classes, sampled_candidates, num_true=num_true, **stream_attrs(seed), name=name
    )


def _sampled_logits(
    weights: Any,
    biases: Any,
    labels: TensorLike,
    inputs: TensorLike,
    num_sampled: int,
    num_classes: int,
    num_true: int,
    sampled_values: Any,
    remove_accidental_hits: bool,
    strategy: str = "div",
    seed: int | None = None,
) -> dict[str, Any]:
    """The `logits` of each row's true classes and then of the candidates, and their `labels`."""
    inputs, labels = convert(inputs), rawops.cast(labels, DstT=int64)
    if sampled_values is None:
        sampled_values = log_uniform_candidate_sampler(
            labels, num_true, num_sampled, True, num_classes, seed
        )

    sampled, true_counts, sampled_counts = map(rawops.stop_gradient, sampled_values)
    sampled = rawops.cast(sampled, DstT=int64)

    # One lookup gives each table one sparse gradient.
    ids = rawops.concat_v2([rawops.reshape(labels, [-1]), sampled], 0)
    rows, offsets = (
        rawops.cast(lookup_in_shards(table, ids, strategy, None, None), DstT=inputs.dtype)
        for table in (weights, biases)
    )
    counts = rawops.concat_v2([rawops.reshape(true_counts, [-1]), sampled_counts], 0)
    offsets -= rawops.log(rawops.cast(counts, DstT=inputs.dtype))

    sizes = [rawops.size(labels), rawops.size(sampled)]
    true_rows, sampled_rows = rawops.split_v(rows, sizes, 0, num_split=2)
    true_offsets, sampled_offsets = rawops.split_v(offsets, sizes, 0, num_split=2)

    true_rows = rawops.reshape(true_rows, [-1, num_true, rawops.shape(inputs)[1]])
    right = rawops.sum(true_rows * inputs[:, None], 2) + rawops.reshape(
        true_offsets, [-1, num_true]
    )
    wrong = rawops.mat_mul(inputs, sampled_rows, transpose_b=True) + sampled_offsets
    if remove_accidental_hits:
        hits = rawops.any(rawops.equal(labels[..., None], sampled), 1)
        wrong = rawops.select_v2(hits, convert(inputs.dtype.min / 2, inputs.dtype), wrong)

    targets = [rawops.ones_like(right) / num_true, rawops.zeros_like(wrong)]
    return {"logits": rawops.concat_v2([right, wrong], 1), "labels": rawops.concat_v2(targets, 1)}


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
    name: str | None = "nce_loss",
    *,
    partition_strategy: str = "div",
) -> Tensor:
    """For each row of `inputs`, the loss of telling its true classes from sampled noise.

    `weights` and `biases` have a row for each class. Unless `sampled_values` come from another
    sampler, the classes must be numbered by falling frequency.
    """
    sampling = num_sampled, num_classes, num_true, sampled_values, remove_accidental_hits
    sample = _sampled_logits(weights, biases, labels, inputs, *sampling, partition_strategy)
    return rawops.sum(sigmoid_cross_entropy_with_logits(**sample), 1, name=name)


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
    seed: int | None = None,
    name: str | None = "sampled_softmax_loss",
    *,
    partition_strategy: str = "div",
) -> Tensor:
    """The softmax cross-entropy among the true classes and a sample, as `nce_loss` takes it."""
    sampling = num_sampled, num_classes, num_true, sampled_values, remove_accidental_hits
    sample = _sampled_logits(weights, biases, labels, inputs, *sampling, partition_strategy, seed)
    return softmax_cross_entropy_with_logits(sample["labels"], sample["logits"], name=name)
