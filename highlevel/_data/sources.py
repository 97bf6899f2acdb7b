"""The stages that make elements of Python's values."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import rawops
from rawops import DType, Tensor, TensorSpec, errors
from rawops._runtime import convert, dtypes, twofold

from .pipeline import Loader, Pipeline
from .structure import Element, Structure, as_element, flatten_like, spec_of

STRINGS = Loader(lambda text: [convert(text)], lambda texts: [convert(texts)])


def numbers(start: int, stop: int, step: int, dtype: DType) -> Pipeline:
    """A range."""
    if step == 0:
        raise errors.InvalidArgumentError("the step of a range must not be 0")

    def load(values: Any) -> Element:
        tensor = convert(values, dtypes.int64)
        return [tensor if dtype is dtypes.int64 else rawops.cast(tensor, DstT=dtype)]

    loader = Loader(load, lambda values: load(np.array(values, np.int64)))
    return Pipeline(range(start, stop, step).__iter__, max(-((start - stop) // step), 0), loader)


def generated(generator: Callable[..., Any], structure: Structure, *args: Tensor) -> Pipeline:
    """What a Python function yields, checked against a structure. Each pass calls it again."""

    def values() -> Iterator[Any]:
        yield from generator(*(argument.numpy() for argument in args))

    def element(value: Any) -> Element:
        try:
            return list(map(_conformed, flatten_like(structure.spec, value), structure.specs))
        except (TypeError, ValueError) as error:
            message = f"the generator must yield {structure.spec}: {error}"
            raise twofold(errors.InvalidArgumentError, TypeError, message) from None

    return Pipeline(lambda: map(element, values()))


def _conformed(value: Any, spec: Any) -> Any:
    if not isinstance(spec, TensorSpec):
        leaf = as_element(value)
    elif isinstance(value, Tensor) or spec.dtype is dtypes.string:
        leaf = convert(value, spec.dtype)
    else:
        leaf = convert(np.asarray(value, spec.dtype.as_numpy_dtype))

    if not (leaf is None if spec is None else leaf is not None and spec.is_compatible_with(leaf)):
        raise TypeError(f"it gave {spec_of(leaf)} for {spec}")
    return leaf


def strings_in(paths: Tensor, read: Callable[[bytes], Iterator[bytes]]) -> Pipeline:
    """What `read` yields for each file. After an error, the next file has its turn."""
    listed = np.ravel(np.asarray(paths)).tolist()
    return Pipeline(lambda: itertools.chain.from_iterable(map(read, listed)), loader=STRINGS)
