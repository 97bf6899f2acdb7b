"""Convolutions over one, two or three axes."""

from __future__ import annotations

from typing import Any

from keras.src.backend.common import backend_utils

import highlevel as hl
from highlevel import Tensor

from ...tensors import convert_to_tensor, shape
from ..arguments import check_choice, per_axis, rank
from ..channels import channels_back, channels_last
from ..promotion import floats


def padding_name(padding: str) -> str:
    """The ops' name for Keras's padding."""
    check_choice("padding", padding.lower(), ("valid", "same"))
    return padding.upper()


def _operands(inputs: Any, kernel: Any, data_format: str | None) -> tuple[Tensor, Tensor]:
    x, kernel = floats(inputs), floats(kernel)
    if rank(x) != rank(kernel) or rank(x) not in (3, 4, 5):
        raise ValueError(
            f"inputs and kernel must both have rank 3, 4 or 5, but their shapes are {x.shape} and "
            f"{kernel.shape}"
        )
    return channels_last(convert_to_tensor(x, kernel.dtype), data_format), kernel


def _check_fit(x: Tensor, kernel: Tensor, padding: str, dilations: list[int]) -> None:
    for side, taps, dilation in zip(x.shape[1:-1], kernel.shape[:-2], dilations, strict=True):
        if padding_name(padding) == "VALID" and side and taps and side <= (taps - 1) * dilation:
            raise ValueError(
                f"a kernel of shape {kernel.shape} with dilations {dilations} is larger than "
                f"inputs of shape {x.shape}, which would give an empty output"
            )


def conv(
    inputs: Any,
    kernel: Any,
    strides: Any = 1,
    padding: str = "valid",
    data_format: str | None = None,
    dilation_rate: Any = 1,
) -> Tensor:
    """Slide a kernel over the inputs. One for fewer channels than theirs works in groups."""
    x, kernel = _operands(inputs, kernel, data_format)
    strides, dilations = per_axis(strides, rank(x) - 2), per_axis(dilation_rate, rank(x) - 2)
    _check_fit(x, kernel, padding, dilations)
    if (x.shape[-1] or 0) % (kernel.shape[-2] or 1):
        raise ValueError(
            f"the {x.shape[-1]} input channels must be evenly divisible by the kernel's "
            f"{kernel.shape[-2]}"
        )

    y = hl.nn.convolution(x, kernel, strides, padding_name(padding), dilations=dilations)
    return channels_back(y, data_format)


def depthwise_conv(
    inputs: Any,
    kernel: Any,
    strides: Any = 1,
    padding: str = "valid",
    data_format: str | None = None,
    dilation_rate: Any = 1,
) -> Tensor:
    """Convolve each channel alone, into as many as the kernel's last axis has."""
    x, kernel = _operands(inputs, kernel, data_format)
    strides, dilations = per_axis(strides, rank(x) - 2), per_axis(dilation_rate, rank(x) - 2)
    backend_utils.check_conv_input_channels(x, kernel, "channels_last")
    _check_fit(x, kernel, padding, dilations)

    padding = padding_name(padding)
    if rank(x) == 3:
        x, kernel = hl.expand_dims(x, 1), hl.expand_dims(kernel, 0)
        y = hl.nn.depthwise_conv2d(x, kernel, [1, *strides], padding, dilations=[1, *dilations])
        y = hl.squeeze(y, [1])
    elif rank(x) == 4:
        y = hl.nn.depthwise_conv2d(x, kernel, strides, padding, dilations=dilations)
    else:
        grouped = hl.reshape(kernel, [*shape(kernel)[:-2], 1, -1])
        y = hl.nn.convolution(x, grouped, strides, padding, dilations=dilations)
    return channels_back(y, data_format)


def separable_conv(
    inputs: Any,
    depthwise_kernel: Any,
    pointwise_kernel: Any,
    strides: Any = 1,
    padding: str = "valid",
    data_format: str | None = None,
    dilation_rate: Any = 1,
) -> Tensor:
    """`depthwise_conv`, and then a convolution of one pixel that mixes the channels."""
    apart = depthwise_conv(inputs, depthwise_kernel, strides, padding, data_format, dilation_rate)
    return conv(apart, pointwise_kernel, data_format=data_format)


def conv_transpose(
    inputs: Any,
    kernel: Any,
    strides: Any = 1,
    padding: str = "valid",
    output_padding: Any = None,
    data_format: str | None = None,
    dilation_rate: Any = 1,
) -> Tensor:
    """The gradient of `conv` by its inputs, which enlarges them."""
    x, kernel = _operands(inputs, kernel, data_format)
    strides, dilations = per_axis(strides, rank(x) - 2), per_axis(dilation_rate, rank(x) - 2)
    backend_utils.check_conv_transpose_input_channels(x, kernel, "channels_last")

    def transposed(padding: str, extra: int | None) -> Tensor:
        *taps, filters, _ = shape(kernel)
        dims = backend_utils.compute_conv_transpose_output_shape(
            shape(x), taps, filters, strides, padding, extra, "channels_last", dilations
        )
        return hl.nn.conv_transpose(x, kernel, dims, strides, padding, dilations=dilations)

    if output_padding is None:
        return channels_back(transposed(padding_name(padding), None), data_format)

    # No convolution need have inputs of this size, so the whole result is cut or padded to it.
    borders = backend_utils.compute_conv_transpose_padding_args_for_jax(
        x.shape, kernel.shape, strides, padding, output_padding, dilations
    )
    widths, window = [[0, 0]], [slice(None)]
    for (before, after), taps, dilation in zip(borders, kernel.shape[:-2], dilations, strict=True):
        reach = (taps - 1) * dilation
        widths.append([0, max(after - reach, 0)])
        window.append(slice(reach - before, min(after - reach, 0) or None))

    y = hl.pad(transposed("VALID", 0), [*widths, [0, 0]])[tuple(window)]
    return channels_back(y, data_format)
