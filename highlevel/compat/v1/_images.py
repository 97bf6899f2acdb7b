"""The functions on images whose arguments were different in TensorFlow 1.

`use_cudnn_on_gpu` changes no result.
"""

from __future__ import annotations

from typing import Any

import rawops
from highlevel import nn
from highlevel._images import blocks
from highlevel._images.layouts import Padding, Steps, layout_of
from rawops import Tensor
from rawops._runtime import TensorLike, operands

from ._adapting import either


def conv1d(
    value: TensorLike = None,
    filters: TensorLike = None,
    stride: Steps = None,
    padding: Any = None,
    use_cudnn_on_gpu: bool | None = None,
    data_format: str | None = None,
    name: str | None = None,
    input: TensorLike = None,
    dilations: Steps = None,
) -> Tensor:
    """`conv2d` for sequences."""
    input = either("input", input, "value", value)
    return nn.conv1d(input, filters, stride, padding, data_format, dilations, name)


def conv2d(
    input: TensorLike,
    filter: TensorLike = None,
    strides: Steps = None,
    padding: Any = None,
    use_cudnn_on_gpu: bool | None = True,
    data_format: str | None = "NHWC",
    dilations: Steps = None,
    name: str | None = None,
    filters: TensorLike = None,
) -> Tensor:
    """Slide filters over images."""
    filters = either("filters", filters, "filter", filter)
    return nn.conv2d(input, filters, strides, padding, data_format, dilations, name)


def conv3d(
    input: TensorLike,
    filter: TensorLike = None,
    strides: Steps = None,
    padding: Any = None,
    data_format: str | None = "NDHWC",
    dilations: Steps = None,
    name: str | None = None,
    filters: TensorLike = None,
) -> Tensor:
    """`conv2d` for volumes."""
    filters = either("filters", filters, "filter", filter)
    return nn.conv3d(input, filters, strides, padding, data_format, dilations, name)


def convolution(
    input: TensorLike,
    filter: TensorLike,
    padding: Padding,
    strides: Steps = None,
    dilation_rate: Steps = None,
    name: str | None = None,
    data_format: str | None = None,
    filters: TensorLike = None,
    dilations: Steps = None,
) -> Tensor:
    """`conv1d`, `conv2d` or `conv3d`, as the rank of the filter says."""
    filters = either("filters", filters, "filter", filter)
    dilations = either("dilations", dilations, "dilation_rate", dilation_rate)
    return nn.convolution(input, filters, strides, padding, data_format, dilations, name)


def depthwise_conv2d(
    input: TensorLike,
    filter: TensorLike,
    strides: Steps,
    padding: Padding,
    rate: Steps = None,
    name: str | None = None,
    data_format: str | None = None,
    dilations: Steps = None,
) -> Tensor:
    """Convolve each channel alone, into as many channels as the filter's last axis has."""
    dilations = either("dilations", dilations, "rate", rate)
    return nn.depthwise_conv2d(input, filter, strides, padding, data_format, dilations, name)


def separable_conv2d(
    input: TensorLike,
    depthwise_filter: TensorLike,
    pointwise_filter: TensorLike,
    strides: Steps,
    padding: Padding,
    rate: Steps = None,
    name: str | None = None,
    data_format: str | None = None,
    dilations: Steps = None,
) -> Tensor:
    """`depthwise_conv2d`, and then a `conv2d` of one pixel that mixes the channels."""
    dilations = either("dilations", dilations, "rate", rate)
    return nn.separable_conv2d(
        input, depthwise_filter, pointwise_filter, strides, padding, data_format, dilations, name
    )


def conv2d_transpose(
    value: TensorLike = None,
    filter: TensorLike = None,
    output_shape: TensorLike = None,
    strides: Steps = None,
    padding: Padding = "SAME",
    data_format: str | None = "NHWC",
    name: str | None = None,
    input: TensorLike = None,
    filters: TensorLike = None,
    dilations: Steps = None,
) -> Tensor:
    """The gradient of `conv2d` by an input of `output_shape`."""
    input = either("input", input, "value", value)
    filters = either("filters", filters, "filter", filter)
    return nn.conv2d_transpose(
        input, filters, output_shape, strides, padding, data_format, dilations, name
    )


def conv3d_transpose(
    value: TensorLike,
    filter: TensorLike = None,
    output_shape: TensorLike = None,
    strides: Steps = None,
    padding: Padding = "SAME",
    data_format: str | None = "NDHWC",
    name: str | None = None,
    input: TensorLike = None,
    filters: TensorLike = None,
    dilations: Steps = None,
) -> Tensor:
    """The gradient of `conv3d` by an input of `output_shape`."""
    input = either("input", input, "value", value)
    filters = either("filters", filters, "filter", filter)
    return nn.conv3d_transpose(
        input, filters, output_shape, strides, padding, data_format, dilations, name
    )


def conv2d_backprop_input(
    input_sizes: TensorLike,
    filter: TensorLike = None,
    out_backprop: TensorLike = None,
    strides: Steps = None,
    padding: Any = None,
    use_cudnn_on_gpu: bool | None = True,
    data_format: str | None = "NHWC",
    dilations: Steps = None,
    name: str | None = None,
    filters: TensorLike = None,
) -> Tensor:
    """The gradient of `conv2d` by its input."""
    filters = either("filters", filters, "filter", filter)
    return nn.conv2d_transpose(
        out_backprop, filters, input_sizes, strides, padding, data_format, dilations, name
    )


def conv2d_backprop_filter(
    input: TensorLike,
    filter_sizes: TensorLike,
    out_backprop: TensorLike,
    strides: Steps,
    padding: Padding,
    use_cudnn_on_gpu: bool | None = True,
    data_format: str | None = "NHWC",
    dilations: Steps = None,
    name: str | None = None,
) -> Tensor:
    """The gradient of `conv2d` by its filter."""
    x, dy = operands(input, out_backprop)
    attrs = layout_of(2, data_format).convolving(strides, padding, dilations)
    return rawops.conv2d_backprop_filter(x, filter_sizes, dy, **attrs, name=name)


def conv3d_backprop_filter(
    input: TensorLike,
    filter_sizes: TensorLike,
    out_backprop: TensorLike,
    strides: Steps,
    padding: str,
    data_format: str | None = "NDHWC",
    dilations: Steps = None,
    name: str | None = None,
) -> Tensor:
    """The gradient of `conv3d` by its filter."""
    x, dy = operands(input, out_backprop)
    attrs = layout_of(3, data_format).convolving(strides, padding, dilations)
    return rawops.conv3d_backprop_filter_v2(x, filter_sizes, dy, **attrs, name=name)


def max_pool(
    value: TensorLike,
    ksize: Steps,
    strides: Steps,
    padding: Padding,
    data_format: str | None = "NHWC",
    name: str | None = None,
    input: TensorLike = None,
) -> Tensor:
    """The greatest element of each window of images."""
    input = either("input", input, "value", value)
    return nn.max_pool2d(input, ksize, strides, padding, data_format, name)


def avg_pool(
    value: TensorLike,
    ksize: Steps,
    strides: Steps,
    padding: Padding,
    data_format: str | None = "NHWC",
    name: str | None = None,
    input: TensorLike = None,
) -> Tensor:
    """The mean of each window of images, not counting the padding."""
    input = either("input", input, "value", value)
    return nn.avg_pool2d(input, ksize, strides, padding, data_format, name)


def pool(
    input: TensorLike,
    window_shape: Any,
    pooling_type: str,
    padding: Padding,
    dilation_rate: Steps = None,
    strides: Steps = None,
    name: str | None = None,
    data_format: str | None = None,
    dilations: Steps = None,
) -> Tensor:
    """Pooling of the type "MAX" or "AVG". Dilated windows need VALID padding and strides of 1."""
    dilations = either("dilations", dilations, "dilation_rate", dilation_rate)
    return nn.pool(
        input, window_shape, pooling_type, strides, padding, data_format, dilations, name
    )


def max_pool_with_argmax(
    input: TensorLike,
    ksize: Steps,
    strides: Steps,
    padding: str,
    data_format: str = "NHWC",
    Targmax: Any = None,  # noqa: N803
    name: str | None = None,
    output_dtype: Any = None,
    include_batch_in_index: bool = False,
) -> tuple[Tensor, Tensor]:
    """`max_pool`, and the place of each greatest element in its flattened image."""
    dtype = either("output_dtype", output_dtype, "Targmax", Targmax) or "int64"
    return nn.max_pool_with_argmax(
        input, ksize, strides, padding, data_format, dtype, include_batch_in_index, name
    )


def batch_norm_with_global_normalization(
    t: TensorLike = None,
    m: TensorLike = None,
    v: TensorLike = None,
    beta: TensorLike = None,
    gamma: TensorLike = None,
    variance_epsilon: Any = None,
    scale_after_normalization: Any = None,
    name: str | None = None,
    input: TensorLike = None,
    mean: TensorLike = None,
    variance: TensorLike = None,
) -> Tensor:
    """`batch_normalization`, which uses `gamma` only if `scale_after_normalization` is true."""
    input = either("input", input, "t", t)
    moments = either("mean", mean, "m", m), either("variance", variance, "v", v)
    return nn.batch_norm_with_global_normalization(
        input, *moments, beta, gamma, variance_epsilon, scale_after_normalization, name
    )


def space_to_batch(
    input: TensorLike,
    paddings: TensorLike,
    block_size: Any = None,
    name: str | None = None,
    block_shape: Any = None,
) -> Tensor:
    """`space_to_batch_nd` for square blocks."""
    size = either("block_shape", block_shape, "block_size", block_size)
    return rawops.space_to_batch(input, paddings, block_size=size, name=name)


def batch_to_space(
    input: TensorLike,
    crops: TensorLike,
    block_size: Any,
    name: str | None = None,
    block_shape: Any = None,
) -> Tensor:
    """`batch_to_space_nd` for square blocks."""
    size = either("block_shape", block_shape, "block_size", block_size)
    return rawops.batch_to_space(input, crops, block_size=size, name=name)


def space_to_depth(
    input: TensorLike,
    block_size: int,
    name: str | None = None,
    data_format: str = "NHWC",
) -> Tensor:
    """Turn each square of pixels into the channels of one."""
    return nn.space_to_depth(input, block_size, data_format, name)


def depth_to_space(
    input: TensorLike,
    block_size: int,
    name: str | None = None,
    data_format: str = "NHWC",
) -> Tensor:
    """Spread the channels of each pixel over a square of pixels."""
    return nn.depth_to_space(input, block_size, data_format, name)


avg_pool2d, avg_pool_v2, max_pool_v2 = avg_pool, nn.avg_pool, nn.max_pool
batch_to_space_nd = blocks.batch_to_space
conv3d_backprop_filter_v2 = conv3d_backprop_filter
depthwise_conv2d_native = nn.depthwise_conv2d
depthwise_conv2d_native_backprop_filter = nn.depthwise_conv2d_backprop_filter
depthwise_conv2d_native_backprop_input = nn.depthwise_conv2d_backprop_input
