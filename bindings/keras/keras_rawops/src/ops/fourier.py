"""Fourier transforms. Keras gives their complex numbers as pairs of real tensors."""

from __future__ import annotations

import math
from typing import Any, TypeAlias

import highlevel as hl
from highlevel import DType, Tensor

from ..tensors import convert_to_tensor, shape
from .arguments import check_choice, known_length, length, rank
from .numpy import moveaxis, pad, swapaxes
from .promotion import floats, operand, promoted

Pair: TypeAlias = tuple[Tensor, Tensor]

_LONGEST_DIRECT = 64  # A transform up to this length is a product with a matrix.
_WINDOW_MEANS = {"hann": 0.5, "hamming": 0.54}


def _each(function: Any, z: Pair, *arguments: Any) -> Pair:
    return function(z[0], *arguments), function(z[1], *arguments)


def _swapped(z: Pair) -> Pair:
    return _each(swapaxes, z, -1, -2)


def _times(a: Pair, b: Pair, product: Any = hl.multiply) -> Pair:
    return product(a[0], b[0]) - product(a[1], b[1]), product(a[0], b[1]) + product(a[1], b[0])


def _roots(powers: Tensor, count: int, dtype: DType) -> Pair:
    """exp(-2πi * powers / count)."""
    angles = hl.cast(powers % count, hl.float64) * (-2 * math.pi / count)
    return hl.cast(hl.cos(angles), dtype), hl.cast(hl.sin(angles), dtype)


def _products(rows: int, columns: int) -> Tensor:
    return hl.range(rows, dtype=hl.int64)[:, None] * hl.range(columns, dtype=hl.int64)


def _padded(x: Tensor, before: Any, after: Any, mode: str = "constant") -> Tensor:
    return pad(x, [[0, 0]] * (rank(x) - 1) + [[before, after]], mode)


def _fitted(x: Tensor, count: int) -> Tensor:
    """The last axis cut, or padded with zeros, to a length."""
    fitted = x if x.shape[-1] == count else _padded(x, 0, count)[..., :count]
    return hl.ensure_shape(fitted, [*x.shape[:-1], count])


def _transform(z: Pair) -> Pair:
    """The transform along the last axis, split by the method of Cooley and Tukey."""
    count, dtype = known_length(z[0], -1, "a Fourier transform"), z[0].dtype
    if count <= _LONGEST_DIRECT:
        matrix = _roots(_products(count, count), count, dtype)
        return _times(z, matrix, lambda x, y: hl.tensordot(x, y, 1))

    factor = next(each for each in range(_LONGEST_DIRECT, 0, -1) if count % each == 0)
    if factor == 1:
        return _transform_by_chirp(z, count)

    batch, rest = shape(z[0])[:-1], count // factor
    z = _transform(_swapped(_each(hl.reshape, z, [*batch, factor, rest])))
    z = _times(z, _roots(_products(rest, factor), count, dtype))
    z = _transform(_swapped(z))
    return _each(hl.reshape, _swapped(z), [*batch, count])


def _transform_by_chirp(z: Pair, count: int) -> Pair:
    """Bluestein's method, for a length without small factors: a convolution of a longer one."""
    longer = 1 << (2 * count).bit_length()
    places = hl.range(longer, dtype=hl.int64)
    real, imaginary = _roots(hl.square(hl.minimum(places, longer - places)), 2 * count, z[0].dtype)

    chirp = (real[:count], imaginary[:count])
    spectrum = _transform(_each(_fitted, _times(z, chirp), longer))
    convolved = _inverse(_times(spectrum, _transform((real, -imaginary))))
    return _times(_each(_fitted, convolved, count), chirp)


def _inverse(z: Pair) -> Pair:
    imaginary, real = _transform((z[1], z[0]))
    return real / real.shape[-1], imaginary / real.shape[-1]


def _as_pair(x: Any) -> Pair:
    if not isinstance(x, tuple | list) or len(x) != 2:
        raise ValueError(f"`x` should be a tuple of two tensors, real and imaginary, not {x}")

    real, imaginary = promoted(*x)
    if not real.shape.is_compatible_with(imaginary.shape):
        raise ValueError(
            "the real and imaginary parts should have the same shape, but theirs are "
            f"{real.shape} and {imaginary.shape}"
        )
    if not all(operand(part).dtype.is_floating for part in x):
        raise ValueError("a part of `x` is not of type float")
    return real, imaginary


def fft(x: Any) -> Pair:
    """The transform along the last axis."""
    return _transform(_as_pair(x))


def fft2(x: Any) -> Pair:
    """The transform along the last two axes."""
    return _swapped(_transform(_swapped(fft(x))))


def ifft2(x: Any) -> Pair:
    """The inverse of `fft2`."""
    return _swapped(_inverse(_swapped(_inverse(_as_pair(x)))))


def rfft(x: Any, fft_length: int | None = None) -> Pair:
    """The first half of the transform of real numbers, which the second half mirrors."""
    x = floats(x)
    count = known_length(x, -1, "rfft") if fft_length is None else fft_length
    x = _fitted(x, count)
    real, imaginary = _transform((x, hl.zeros_like(x)))
    return real[..., : count // 2 + 1], imaginary[..., : count // 2 + 1]


def irfft(x: Any, fft_length: int | None = None) -> Tensor:
    """The inverse of `rfft`."""
    z = _as_pair(x)
    count = 2 * (known_length(z[0], -1, "irfft") - 1) if fft_length is None else fft_length
    places = hl.range(count)
    sources = hl.minimum(places, count - places)

    real, imaginary = (hl.gather(_fitted(part, count // 2 + 1), sources, axis=-1) for part in z)
    return _inverse((real, hl.where(places > sources, -imaginary, imaginary)))[0]


def _frame_places(frames: Any, frame_length: int, stride: int) -> Tensor:
    return hl.range(frames)[:, None] * stride + hl.range(frame_length)


def extract_sequences(x: Any, sequence_length: int, sequence_stride: int) -> Tensor:
    """The windows that slide along the last axis, along a new one."""
    x = operand(x)
    frames = (length(x, -1) - sequence_length) // sequence_stride + 1
    frames = max(frames, 0) if isinstance(frames, int) else hl.maximum(frames, 0)
    return hl.gather(x, _frame_places(frames, sequence_length, sequence_stride), axis=-1)


def _window(window: Any, count: int, fft_length: int, dtype: DType) -> Tensor:
    """The weights of a frame: `count` of them, in the middle of `fft_length`."""
    if fft_length < count:
        raise ValueError(f"`fft_length` must equal or exceed {count}, but it is {fft_length}")
    if window is None:
        return hl.ones([fft_length], dtype)

    if isinstance(window, str):
        check_choice("window", window, _WINDOW_MEANS)
        mean = _WINDOW_MEANS[window] if count > 1 else 1.0  # A single point is the peak.
        window = mean - (1 - mean) * _roots(hl.range(count), count, dtype)[0]

    weights = convert_to_tensor(window, dtype)
    if weights.shape != [count]:
        raise ValueError(f"The shape of `window` must be [{count}], but it is {weights.shape}")
    before = (fft_length - count) // 2
    return _padded(weights, before, fft_length - count - before)


def stft(
    x: Any,
    sequence_length: int,
    sequence_stride: int,
    fft_length: int,
    window: Any = "hann",
    center: bool = True,
) -> Pair:
    """`rfft` of each of the weighted frames that slide along the last axis."""
    x = operand(x)
    if x.dtype not in (hl.float32, hl.float64):
        raise TypeError(f"Invalid input type {x.dtype.name}: stft takes float32 or float64")

    weights = _window(window, sequence_length, fft_length, x.dtype)
    if center:
        x = _padded(x, fft_length // 2, fft_length // 2, "reflect")
    return rfft(extract_sequences(x, fft_length, sequence_stride) * weights)


def istft(
    x: Any,
    sequence_length: int,
    sequence_stride: int,
    fft_length: int,
    length: int | None = None,
    window: Any = "hann",
    center: bool = True,
) -> Tensor:
    """The inverse of `stft`."""
    frames = irfft(x, fft_length)
    if rank(frames) < 2:
        raise ValueError(f"`x` must have at least 2 dimensions, but it has {rank(frames)}")

    weights = _window(window, sequence_length, fft_length, frames.dtype)
    if window is not None:
        phases = hl.range(fft_length) % sequence_stride
        energies = hl.math.unsorted_segment_sum(hl.square(weights), phases, sequence_stride)
        frames *= hl.math.divide_no_nan(weights, hl.gather(energies, phases))

    count = shape(frames)[-2]
    total = fft_length + sequence_stride * (count - 1)
    places = _frame_places(count, fft_length, sequence_stride)
    sums = hl.math.unsorted_segment_sum(moveaxis(frames, [-2, -1], [0, 1]), places, total)

    start = fft_length // 2 if center else 0
    return moveaxis(sums, 0, -1)[..., start : total - start if length is None else start + length]
