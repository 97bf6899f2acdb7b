"""Keras's `data_format`. The kernels are fastest with channels last, so functions work that way."""

from __future__ import annotations

from keras.src.backend.common.standardization import standardize_data_format

from highlevel import Tensor

from .numpy import moveaxis


def _are_first(data_format: str | None) -> bool:
    return bool(standardize_data_format(data_format) == "channels_first")


def channels_last(batch: Tensor, data_format: str | None) -> Tensor:
    """A batch in `data_format`, with its channels moved to the last axis."""
    return moveaxis(batch, 1, -1) if _are_first(data_format) else batch


def channels_back(batch: Tensor, data_format: str | None) -> Tensor:
    """The reverse of `channels_last`."""
    return moveaxis(batch, -1, 1) if _are_first(data_format) else batch
