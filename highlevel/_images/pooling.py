"""The greatest or the mean of each window of an image."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import rawops
from rawops import Tensor
from rawops._runtime import DTypeLike, TensorLike, convert, dtypes

from .blocks import required_space_to_batch_paddings
from .layouts import Layout, Padding, Steps, layout_by_rank, layout_of

_OPS: dict[str, tuple[Callable[..., Tensor], ...]] = {
    "MAX": (rawops.max_pool, rawops.max_pool3d),
    "AVG": (rawops.avg_pool, rawops.avg_pool3d),
}


def _pool(
    kind: str,
    layout: Layout,
    input: TensorLike,
    ksize: Steps,
    strides: Steps,
    padding: Padding,
    name: str | None,
) -> Tensor:
    attrs = layout.placing(strides, padding) | {"ksize": layout.steps("ksize", ksize)}
    if "explicit_paddings" in attrs and (kind != "MAX" or layout.spatial == 3):
        raise ValueError("explicit padding is only for max pooling over one or two axes")

    op = _OPS[kind][layout.spatial == 3]
    return layout.lowered(op(layout.lifted(convert(input)), **attrs, name=name))


def max_pool1d(
    input: TensorLike,
    ksize: Steps,
    strides: Steps,
    padding: Padding,
    data_format: str | None = "NWC",
    name: str | None = None,
) -> Tensor:
    """`max_pool2d` for sequences."""
    return _pool("MAX", layout_of(1, data_format), input, ksize, strides, padding, name)


def max_pool2d(
    input: TensorLike,
    ksize: Steps,
    strides: Steps,
    padding: Padding,
    data_format: str | None = "NHWC",
    name: str | None = None,
) -> Tensor:
    """The greatest element of each window of images."""
    return _pool("MAX", layout_of(2, data_format), input, ksize, strides, padding, name)


def max_pool3d(
    input: TensorLike,
    ksize: Steps,
    strides: Steps,
    padding: Padding,
    data_format: str | None = "NDHWC",
    name: str | None = None,
) -> Tensor:
    """`max_pool2d` for volumes."""
    return _pool("MAX", layout_of(3, data_format), input, ksize, strides, padding, name)


def max_pool(
    input: TensorLike,
    ksize: Steps,
    strides: Steps,
    padding: Padding,
    data_format: str | None = None,
    name: str | None = None,
) -> Tensor:
    """`max_pool1d`, `max_pool2d` or `max_pool3d`, as the rank of the input says."""
    x = convert(input)
    return _pool("MAX", layout_by_rank(data_format, x), x, ksize, strides, padding, name)


def avg_pool1d(
    input: TensorLike,
    ksize: Steps,
    strides: Steps,
    padding: Padding,
    data_format: str | None = "NWC",
    name: str | None = None,
) -> Tensor:
    """`avg_pool2d` for sequences."""
    return _pool("AVG", layout_of(1, data_format), input, ksize, strides, padding, name)


def avg_pool2d(
    input: TensorLike,
    ksize: Steps,
    strides: Steps,
    padding: Padding,
    data_format: str | None = "NHWC",
    name: str | None = None,
) -> Tensor:
    """The mean of each window of images, not counting the padding."""
    return _pool("AVG", layout_of(2, data_format), input, ksize, strides, padding, name)


def avg_pool3d(
    input: TensorLike,
    ksize: Steps,
    strides: Steps,
    padding: Padding,
    data_format: str | None = "NDHWC",
    name: str | None = None,
) -> Tensor:
    """`avg_pool2d` for volumes."""
    return _pool("AVG", layout_of(3, data_format), input, ksize, strides, padding, name)


def avg_pool(
    input: TensorLike,
    ksize: Steps,
    strides: Steps,
    padding: Padding,
    data_format: str | None = None,
    name: str | None = None,
) -> Tensor:
    """`avg_pool1d`, `avg_pool2d` or `avg_pool3d`, as the rank of the input says."""
    x = convert(input)
    return _pool("AVG", layout_by_rank(data_format, x), x, ksize, strides, padding, name)


def pool(
    input: TensorLike,
    window_shape: Sequence[int],
    pooling_type: str,
    strides: Steps = None,
    padding: Padding = "VALID",
    data_format: str | None = None,
    dilations: Steps = None,
    name: str | None = None,
) -> Tensor:
    """Pooling of the type "MAX" or "AVG". Dilated windows need VALID padding and strides of 1."""
    if pooling_type not in _OPS:
        raise ValueError(f"pooling_type must be MAX or AVG, but it is {pooling_type!r}")

    layout = layout_of(len(window_shape), data_format)
    rates = layout.spatial_steps("dilations", dilations)
    if set(rates) == {1}:
        return _pool(pooling_type, layout, input, window_shape, strides, padding, name)
    if padding != "VALID" or set(layout.steps("strides", strides)) != {1} or min(rates) < 1:
        raise ValueError("dilations must be positive, and need VALID padding and strides of 1")

    # The elements that lie a dilation apart become an image of their own.
    x, block = convert(input), [1, *rates] if layout.channels_first else rates
    paddings, crops = required_space_to_batch_paddings(rawops.shape(x)[1 : 1 + len(block)], block)
    apart = rawops.space_to_batch_nd(x, block, paddings)
    pooled = _pool(pooling_type, layout, apart, window_shape, 1, padding, None)
    return rawops.batch_to_space_nd(pooled, block, crops, name=name)


def max_pool_with_argmax(
    input: TensorLike,
    ksize: Steps,
    strides: Steps,
    padding: str,
    data_format: str = "NHWC",
    output_dtype: DTypeLike = dtypes.int64,
    include_batch_in_index: bool = False,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """`max_pool2d`, and the place of each greatest element in its flattened image."""
    if data_format != "NHWC":
        raise ValueError(f"data_format must be NHWC, but it is {data_format!r}")

    layout = layout_of(2, data_format)
    pooled: tuple[Tensor, Tensor] = rawops.max_pool_with_argmax(
        input,
        ksize=layout.steps("ksize", ksize),
        strides=layout.steps("strides", strides),
        padding=padding,
        Targmax=output_dtype,
        include_batch_in_index=include_batch_in_index,
        name=name,
    )
    return pooled
