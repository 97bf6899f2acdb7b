"""TensorFlow 2's summaries. Each goes to the default writer, and gives whether it was written."""

from __future__ import annotations

from typing import Any

import numpy as np

from rawops import Tensor, errors
from rawops._runtime import TensorLike

from . import events
from .writers import record

Array = np.ndarray[Any, Any]


def scalar(
    name: str, data: TensorLike, step: TensorLike = None, description: str | None = None
) -> Tensor:
    """Write a number."""

    def make(tag: str, value: Array) -> Any:
        return events.scalar_pb(tag, np.asarray(value, np.float32), description)

    return record(name, step, make, data)


def histogram(
    name: str,
    data: TensorLike,
    step: TensorLike = None,
    buckets: TensorLike = None,
    description: str | None = None,
) -> Tensor:
    """Write how many of the elements fall into each of some equal ranges, by default 30."""

    def make(tag: str, values: Array, count: int) -> Any:
        return events.histogram_pb(tag, finite(tag, values), int(count), description)

    return record(name, step, make, data, 30 if buckets is None else buckets)


def text(
    name: str, data: TensorLike, step: TensorLike = None, description: str | None = None
) -> Tensor:
    """Write strings, which TensorBoard shows as Markdown, and a vector or matrix as a table."""
    return record(name, step, lambda tag, texts: text_message(tag, texts, description), data)


def image(
    name: str,
    data: TensorLike,
    step: TensorLike = None,
    max_outputs: TensorLike = 3,
    description: str | None = None,
) -> Tensor:
    """Write the first images of a batch [count, height, width, channels], with 1 to 4 channels.

    Floats are clipped to the range from 0 to 1, and integers use the range of their dtype.
    """

    def make(tag: str, batch: Array, count: int) -> Any:
        images = first_images(tag, batch, count)
        top = np.iinfo(images.dtype).max + 1.0 if images.dtype.kind in "iu" else 256 / 255.5
        pixels = np.clip(np.nan_to_num(images * (256 / top)), 0, 255).astype(np.uint8)

        height, width = images.shape[1:3]
        strings = np.array([b"%d" % width, b"%d" % height, *map(events.png, pixels)], object)
        message = events.Summary()
        metadata = events.image_metadata(None, description)
        message.value.add(tag=tag, metadata=metadata, tensor=events.make_tensor_proto(strings))
        return message

    return record(name, step, make, data, max_outputs)


def finite(tag: str, values: Array) -> Array:
    """The values for a histogram."""
    values = np.asarray(values, np.float64).reshape(-1)
    if not np.isfinite(values).all():
        raise errors.InvalidArgumentError(f"the histogram {tag} has a NaN or an infinity")
    return values


def text_message(tag: str, texts: Any, description: str | None) -> Any:
    """The summary of some strings."""
    if not isinstance(texts, bytes) and texts.dtype != object:
        raise TypeError(f"the text {tag} must be strings, but it is {texts.dtype}")
    return events.text_pb(tag, texts, description)


def first_images(tag: str, batch: Array, count: int) -> Array:
    """The start of a batch of images."""
    if np.ndim(batch) != 4 or not 1 <= batch.shape[3] <= 4 or 0 in batch.shape[1:]:
        raise errors.InvalidArgumentError(
            f"the images {tag} must have the shape [count, height, width, channels], with 1 to 4 "
            f"channels, but they have {np.shape(batch)}"
        )
    if count < 0:
        raise errors.InvalidArgumentError(f"max_outputs must be at least 0, but it is {count}")
    return batch[:count]
