"""Convolution and pooling in NumPy, tap by tap, on images whose channels come last."""

import itertools
from typing import NamedTuple

import numpy as np


class Window(NamedTuple):
    """Each has an entry for each spatial axis. So has `padding`, if it is explicit."""

    taps: tuple
    strides: tuple
    padding: object = "SAME"
    dilations: tuple = None

    def axes(self, lengths):
        """For each axis: the stride, the dilation, the outputs, and the padding on each side."""
        for axis, (length, stride) in enumerate(zip(lengths, self.strides, strict=True)):
            dilation = self.dilations[axis] if self.dilations else 1
            reach = (self.taps[axis] - 1) * dilation + 1
            lack = max((-(-length // stride) - 1) * stride + reach - length, 0)
            named = {"SAME": (lack // 2, lack - lack // 2), "VALID": (0, 0)}
            pads = named[self.padding] if isinstance(self.padding, str) else self.padding[axis]
            yield stride, dilation, (length + sum(pads) - reach) // stride + 1, pads

    def output_lengths(self, lengths):
        return tuple(outputs for _, _, outputs, _ in self.axes(lengths))

    def unfold(self, x, filler=0):
        """What lies under each tap, along a new first axis."""
        axes = list(self.axes(x.shape[1:-1]))
        padded = np.pad(x, [(0, 0), *(pads for *_, pads in axes), (0, 0)], constant_values=filler)

        def under(tap):
            places = zip(tap, axes, strict=True)
            slices = (slice(t * d, t * d + n * s, s) for t, (s, d, n, _) in places)
            return padded[(slice(None), *slices)]

        return np.stack([under(tap) for tap in itertools.product(*map(range, self.taps))])

    def fold(self, unfolded, shape):
        """The transpose of `unfold`."""
        places = self.unfold(np.arange(np.prod(shape)).reshape(shape), -1)
        weights = np.broadcast_to(unfolded, places.shape)
        return np.bincount(places.ravel() + 1, weights.ravel(), np.prod(shape) + 1)[1:].reshape(
            shape
        )

    def convolve(self, x, filters):
        inputs, outputs = filters.shape[-2:]
        groups, taps = x.shape[-1] // inputs, self.unfold(x.astype(np.float64))
        y = np.einsum(
            "tpgi,tigo->pgo",
            taps.reshape(len(taps), -1, groups, inputs),
            filters.reshape(len(taps), inputs, groups, outputs // groups),
        )
        return y.reshape(*taps.shape[1:-1], outputs)

    def to_input(self, shape, filters, dy):
        inputs, outputs = filters.shape[-2:]
        groups = shape[-1] // inputs
        taps = np.einsum(
            "pgo,tigo->tpgi",
            dy.astype(np.float64).reshape(-1, groups, outputs // groups),
            filters.reshape(-1, inputs, groups, outputs // groups),
        )
        return self.fold(taps.reshape(len(taps), *dy.shape[:-1], shape[-1]), shape)

    def to_filter(self, x, shape, dy):
        inputs, outputs = shape[-2:]
        groups, taps = x.shape[-1] // inputs, self.unfold(x.astype(np.float64))
        return np.einsum(
            "tpgi,pgo->tigo",
            taps.reshape(len(taps), -1, groups, inputs),
            dy.reshape(-1, groups, outputs // groups),
        ).reshape(shape)

    def max(self, x):
        return self.unfold(x.astype(np.float64), -np.inf).max(0)

    def winners(self, x):
        """The flat index of the first greatest element of each window."""
        places = self.unfold(np.arange(x.size).reshape(x.shape))
        best = self.unfold(x.astype(np.float64), -np.inf).argmax(0)
        return np.take_along_axis(places, best[None], 0)[0]

    def max_back(self, x, dy):
        return np.bincount(self.winners(x).ravel(), dy.ravel(), x.size).reshape(x.shape)

    def mean(self, x):
        return self.unfold(x).sum(0) / self.unfold(np.ones(x.shape)).sum(0)

    def mean_back(self, shape, dy):
        return self.fold(dy / self.unfold(np.ones(shape)).sum(0), shape)

    def attrs(self, channels_first=False):
        """As the raw ops take them, without the taps."""

        def around(values, filler):
            return [filler, filler, *values] if channels_first else [filler, *values, filler]

        spatial = "DHW"[-len(self.taps) :]
        attrs = {
            "strides": around(self.strides, 1),
            "padding": self.padding,
            "data_format": f"NC{spatial}" if channels_first else f"N{spatial}C",
        }
        if self.dilations:
            attrs["dilations"] = around(self.dilations, 1)
        if not isinstance(self.padding, str):
            widths = [width for pair in around(self.padding, (0, 0)) for width in pair]
            attrs |= {"padding": "EXPLICIT", "explicit_paddings": widths}
        return attrs

    def ksize(self, channels_first=False):
        return [1, 1, *self.taps] if channels_first else [1, *self.taps, 1]


class Order(NamedTuple):
    """Lets a case keep its channels last, while its op may have them first."""

    rank: int
    channels_first: bool

    def shape(self, shape):
        return [shape[0], shape[-1], *shape[1:-1]] if self.channels_first else list(shape)

    def into(self, tf, x):
        return tf.transpose(x, self.shape(range(self.rank))) if self.channels_first else x

    def out_of(self, tf, x):
        return tf.transpose(x, [0, *range(2, self.rank), 1]) if self.channels_first else x
