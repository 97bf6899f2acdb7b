"""Convolutions and their transposes. A filter has spatial axes, then inputs, then outputs."""

from __future__ import annotations

from typing import Any

import rawops
from rawops import Tensor
from rawops._runtime import TensorLike, convert, dtypes, operands

from .layouts import Layout, Padding, Steps, layout_by_rank, layout_of


def _lifted(layout: Layout, filters: Tensor) -> Tensor:
    return rawops.expand_dims(filters, 0) if layout.spatial == 1 else filters


def _dims(x: Tensor, axes: slice) -> Any:
    """Some of x's dimensions: numbers where they are known, and otherwise tensors."""
    known = list(enumerate(x.shape))[axes]
    return [rawops.shape(x)[axis] if dim is None else dim for axis, dim in known]


def _convolve(
    layout: Layout, input: TensorLike, filters: TensorLike, attrs: dict[str, Any], name: str | None
) -> Tensor:
    x, filters = operands(input, filters)
    batch_axes = (x.shape.rank or 0) - layout.spatial - 1

    if batch_axes > 1:
        batch = _dims(x, slice(batch_axes))
        flat = rawops.reshape(x, [rawops.prod(batch, 0), *_dims(x, slice(batch_axes, None))])
        y = _convolve(layout, flat, filters, attrs, name)
        return rawops.reshape(y, [*batch, *_dims(y, slice(1, None))])

    if layout.spatial < 3:
        y = rawops.conv2d(layout.lifted(x), _lifted(layout, filters), **attrs, name=name)
        return layout.lowered(y)

    if widths := attrs.pop("explicit_paddings", None):  # Conv3D takes none.
        x = rawops.pad(x, [widths[i : i + 2] for i in range(0, len(widths), 2)])
        attrs["padding"] = "VALID"
    return rawops.conv3d(x, filters, **attrs, name=name)


def _transpose(
    layout: Layout,
    input: TensorLike,
    filters: TensorLike,
    output_shape: TensorLike,
    attrs: dict[str, Any],
    name: str | None,
) -> Tensor:
    y, filters = operands(input, filters)
    shape = convert(output_shape)
    shape = shape if shape.dtype != dtypes.int64 else rawops.cast(shape, DstT=dtypes.int32)

    if layout.spatial == 3:
        if "explicit_paddings" in attrs:
            raise ValueError("the padding of a 3-D transposed convolution must be SAME or VALID")
        return rawops.conv3d_backprop_input_v2(shape, filters, y, **attrs, name=name)

    if layout.spatial == 1:
        shape = rawops.concat_v2([shape[: layout.height_axis], [1], shape[layout.height_axis :]], 0)
    return layout.lowered(
        rawops.conv2d_backprop_input(
            shape, _lifted(layout, filters), layout.lifted(y), **attrs, name=name
        )
    )


def conv1d(
    input: TensorLike,
    filters: TensorLike,
    stride: Steps,
    padding: Padding,
    data_format: str | None = "NWC",
    dilations: Steps = None,
    name: str | None = None,
) -> Tensor:
    """`conv2d` for sequences."""
    layout = layout_of(1, data_format)
    return _convolve(layout, input, filters, layout.convolving(stride, padding, dilations), name)


def conv2d(
    input: TensorLike,
    filters: TensorLike,
    strides: Steps,
    padding: Padding,
    data_format: str | None = "NHWC",
    dilations: Steps = None,
    name: str | None = None,
) -> Tensor:
    """Slide filters over images. Filters for fewer channels than the input's work in groups.

    `padding` is "SAME", "VALID", or a pair of widths for each axis. Extra leading axes are batches.
    """
    layout = layout_of(2, data_format)
    return _convolve(layout, input, filters, layout.convolving(strides, padding, dilations), name)


def conv3d(
    input: TensorLike,
    filters: TensorLike,
    strides: Steps,
    padding: Padding,
    data_format: str | None = "NDHWC",
    dilations: Steps = None,
    name: str | None = None,
) -> Tensor:
    """`conv2d` for volumes."""
    layout = layout_of(3, data_format)
    return _convolve(layout, input, filters, layout.convolving(strides, padding, dilations), name)


def convolution(
    input: TensorLike,
    filters: TensorLike,
    strides: Steps = None,
    padding: Padding = "VALID",
    data_format: str | None = None,
    dilations: Steps = None,
    name: str | None = None,
) -> Tensor:
    """`conv1d`, `conv2d` or `conv3d`, as the rank of the filters says."""
    x, filters = operands(input, filters)
    layout = layout_by_rank(data_format, filters, x)
    return _convolve(layout, x, filters, layout.convolving(strides, padding, dilations), name)


def atrous_conv2d(
    value: TensorLike, filters: TensorLike, rate: int, padding: Padding, name: str | None = None
) -> Tensor:
    """`conv2d` with a stride of 1 and a dilation of `rate`."""
    return conv2d(value, filters, 1, padding, dilations=rate, name=name)


def conv1d_transpose(
    input: TensorLike,
    filters: TensorLike,
    output_shape: TensorLike,
    strides: Steps,
    padding: Padding = "SAME",
    data_format: str | None = "NWC",
    dilations: Steps = None,
    name: str | None = None,
) -> Tensor:
    """`conv2d_transpose` for sequences."""
    layout = layout_of(1, data_format)
    attrs = layout.convolving(strides, padding, dilations)
    return _transpose(layout, input, filters, output_shape, attrs, name)


def conv2d_transpose(
    input: TensorLike,
    filters: TensorLike,
    output_shape: TensorLike,
    strides: Steps,
    padding: Padding = "SAME",
    data_format: str | None = "NHWC",
    dilations: Steps = None,
    name: str | None = None,
) -> Tensor:
    """The gradient of `conv2d` by an input of `output_shape`, with which it enlarges images."""
    layout = layout_of(2, data_format)
    attrs = layout.convolving(strides, padding, dilations)
    return _transpose(layout, input, filters, output_shape, attrs, name)


def conv3d_transpose(
    input: TensorLike,
    filters: TensorLike,
    output_shape: TensorLike,
    strides: Steps,
    padding: Padding = "SAME",
    data_format: str | None = "NDHWC",
    dilations: Steps = None,
    name: str | None = None,
) -> Tensor:
    """`conv2d_transpose` for volumes."""
    layout = layout_of(3, data_format)
    attrs = layout.convolving(strides, padding, dilations)
    return _transpose(layout, input, filters, output_shape, attrs, name)


def conv_transpose(
    input: TensorLike,
    filters: TensorLike,
    output_shape: TensorLike,
    strides: Steps,
    padding: Padding = "SAME",
    data_format: str | None = None,
    dilations: Steps = None,
    name: str | None = None,
) -> Tensor:
    """The transposed convolution of the rank that `output_shape` has."""
    y, filters = operands(input, filters)
    shape = convert(output_shape)
    rank = shape.shape.num_elements()
    layout = layout_of(rank - 2, data_format) if rank else layout_by_rank(data_format, filters, y)
    return _transpose(
        layout, y, filters, shape, layout.convolving(strides, padding, dilations), name
    )


def atrous_conv2d_transpose(
    value: TensorLike,
    filters: TensorLike,
    output_shape: TensorLike,
    rate: int,
    padding: Padding,
    name: str | None = None,
) -> Tensor:
    """`conv2d_transpose` with a stride of 1 and a dilation of `rate`."""
    return conv2d_transpose(value, filters, output_shape, 1, padding, dilations=rate, name=name)


def depthwise_conv2d(
    input: TensorLike,
    filter: TensorLike,
    strides: Steps,
    padding: Padding,
    data_format: str | None = None,
    dilations: Steps = None,
    name: str | None = None,
) -> Tensor:
    """Convolve each channel alone, into as many channels as the filter's last axis has."""
    attrs = layout_of(2, data_format).convolving(strides, padding, dilations)
    return rawops.depthwise_conv2d_native(*operands(input, filter), **attrs, name=name)


def depthwise_conv2d_backprop_input(
    input_sizes: TensorLike,
    filter: TensorLike,
    out_backprop: TensorLike,
    strides: Steps,
    padding: Padding,
    data_format: str | None = "NHWC",
    dilations: Steps = None,
    name: str | None = None,
) -> Tensor:
    """The gradient of `depthwise_conv2d` by its input."""
    attrs = layout_of(2, data_format).convolving(strides, padding, dilations)
    return rawops.depthwise_conv2d_native_backprop_input(
        input_sizes, *operands(filter, out_backprop), **attrs, name=name
    )


def depthwise_conv2d_backprop_filter(
    input: TensorLike,
    filter_sizes: TensorLike,
    out_backprop: TensorLike,
    strides: Steps,
    padding: Padding,
    data_format: str | None = "NHWC",
    dilations: Steps = None,
    name: str | None = None,
) -> Tensor:
    """The gradient of `depthwise_conv2d` by its filter."""
    x, dy = operands(input, out_backprop)
    attrs = layout_of(2, data_format).convolving(strides, padding, dilations)
    return rawops.depthwise_conv2d_native_backprop_filter(x, filter_sizes, dy, **attrs, name=name)


def separable_conv2d(
    input: TensorLike,
    depthwise_filter: TensorLike,
    pointwise_filter: TensorLike,
    strides: Steps,
    padding: Padding,
    data_format: str | None = None,
    dilations: Steps = None,
    name: str | None = None,
) -> Tensor:
    """`depthwise_conv2d`, and then a `conv2d` of one pixel that mixes the channels."""
    x, depthwise, pointwise = operands(input, depthwise_filter, pointwise_filter)
    if not pointwise.shape.is_compatible_with([1, 1, None, None]):
        raise ValueError(
            f"pointwise_filter must cover one pixel, but its shape is {pointwise.shape}"
        )

    apart = depthwise_conv2d(x, depthwise, strides, padding, data_format, dilations)
    return conv2d(apart, pointwise, 1, "VALID", data_format, name=name)
