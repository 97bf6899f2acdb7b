"""The arguments that place windows on images, turned into the attrs of the raw ops."""

from __future__ import annotations

import numbers
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import rawops
from rawops import Tensor

Steps: TypeAlias = int | Sequence[int] | None
Padding: TypeAlias = str | Sequence[Sequence[int]]

_FORMATS = {1: ("NWC", "NCW"), 2: ("NHWC", "NCHW"), 3: ("NDHWC", "NCDHW")}
_SYNONYMS = {"NHC": "NWC", "NCH": "NCW"}


class Layout(NamedTuple):
    """The ops have no form for one spatial axis, so such an image is given a height of 1."""

    spatial: int
    channels_first: bool

    @property
    def height_axis(self) -> int:
        return 1 + self.channels_first

    def lifted(self, image: Tensor) -> Tensor:
        return rawops.expand_dims(image, self.height_axis) if self.spatial == 1 else image

    def lowered(self, image: Tensor) -> Tensor:
        return rawops.squeeze(image, axis=[self.height_axis]) if self.spatial == 1 else image

    def around(self, spatial: list[Any], filler: Any) -> list[Any]:
        """A value for each axis, given those of the spatial ones."""
        return [filler, filler, *spatial] if self.channels_first else [filler, *spatial, filler]

    def spatial_steps(self, name: str, value: Steps) -> list[int]:
        """A number for each spatial axis, from one for all or from one for each."""
        steps = _integers(value)
        if len(steps) not in (1, self.spatial):
            raise ValueError(f"{name} must have 1 or {self.spatial} entries, but it is {value}")
        return steps * (self.spatial // len(steps))

    def steps(self, name: str, value: Steps) -> list[int]:
        """An op's attr from those, or from a number for every axis."""
        steps = _integers(value)
        if len(steps) not in (1, self.spatial, self.spatial + 2):
            lengths = "1" if self.spatial == 1 else f"1, {self.spatial}"
            raise ValueError(
                f"{name} must have {lengths} or {self.spatial + 2} entries, but it is {value}"
            )
        if len(steps) <= self.spatial:
            steps = self.around(self.spatial_steps(name, steps), 1)
        return self._with_height(steps, 1)

    def placing(self, strides: Steps, padding: Padding) -> dict[str, Any]:
        """The attrs that every convolution and pooling has."""
        attrs = {
            "strides": self.steps("strides", strides),
            "data_format": _FORMATS[max(self.spatial, 2)][self.channels_first],
        }
        if padding == "EXPLICIT":
            raise ValueError("for explicit padding, give a pair of widths for each axis")
        if not isinstance(padding, list | tuple):
            return attrs | {"padding": padding}

        pairs = [_integers(pair) for pair in padding]
        if len(pairs) != self.spatial + 2 or any(len(pair) != 2 for pair in pairs):
            raise ValueError(
                f"padding must have a pair of widths for each of {self.spatial + 2} axes, "
                f"but it is {padding}"
            )
        widths = [width for pair in self._with_height(pairs, [0, 0]) for width in pair]
        return attrs | {"padding": "EXPLICIT", "explicit_paddings": widths}

    def convolving(self, strides: Steps, padding: Padding, dilations: Steps) -> dict[str, Any]:
        return self.placing(strides, padding) | {"dilations": self.steps("dilations", dilations)}

    def _with_height(self, values: list[Any], filler: Any) -> list[Any]:
        axis = self.height_axis
        return [*values[:axis], filler, *values[axis:]] if self.spatial == 1 else values


def _integers(value: Any) -> list[int]:
    if value is None:
        return [1]
    if isinstance(value, numbers.Integral) or getattr(value, "shape", None) == ():
        return [operator.index(value)]
    return [operator.index(item) for item in value]


def layout_of(spatial: int, data_format: str | None) -> Layout:
    """The layout that a `data_format` names. One spatial axis also takes the names for two."""
    if spatial not in _FORMATS:
        raise ValueError(f"an image must have 1, 2 or 3 spatial axes, but it has {spatial}")

    allowed = _FORMATS[spatial] + (_FORMATS[2] if spatial == 1 else ())
    if data_format is not None and _SYNONYMS.get(data_format, data_format) not in allowed:
        raise ValueError(
            f"data_format must be {allowed[0]} or {allowed[1]}, but it is {data_format!r}"
        )
    return Layout(spatial, data_format is not None and data_format.startswith("NC"))


def layout_by_rank(data_format: str | None, *tensors: Tensor) -> Layout:
    """For the functions of any rank: each of `tensors` has two axes besides the spatial ones."""
    ranks = [tensor.shape.rank for tensor in tensors] + [len(data_format) if data_format else None]
    rank = next((rank for rank in ranks if rank is not None), None)
    if rank is None:
        raise ValueError("the input's rank must be known, or else data_format must be given")
    return layout_of(rank - 2, data_format)
