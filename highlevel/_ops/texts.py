"""Functions on tensors of strings."""

from __future__ import annotations

from collections.abc import Iterable

import rawops
from rawops import Tensor
from rawops._runtime import DTypeLike, TensorLike, convert, dtypes

from .tensors import is_tensor

__all__ = ["as_string", "format", "join", "length", "lower", "reduce_join", "split", "strip"]
__all__ += ["substr", "to_hash_bucket", "to_hash_bucket_fast", "to_number", "upper"]


def join(inputs: Iterable[TensorLike], separator: str = "", name: str | None = None) -> Tensor:
    """Join tensors of one shape element by element. A scalar goes with every element."""
    return rawops.string_join(list(inputs), separator=separator, name=name)


def reduce_join(
    inputs: TensorLike,
    axis: TensorLike = None,
    keepdims: bool = False,
    separator: str = "",
    name: str | None = None,
) -> Tensor:
    """Join the strings along axes, of which the first varies fastest. By default, along all."""
    inputs = convert(inputs, dtypes.string)
    if axis is None:
        axis = rawops.range(rawops.rank(inputs) - 1, -1, -1)
    return rawops.reduce_join(inputs, axis, keep_dims=keepdims, separator=separator, name=name)


def length(input: TensorLike, unit: str = "BYTE", name: str | None = None) -> Tensor:
    """The number of bytes in each string, or with the unit "UTF8_CHAR" of characters."""
    return rawops.string_length(input, unit=unit, name=name)


def lower(input: TensorLike, encoding: str = "", name: str | None = None) -> Tensor:
    """The strings in lower case. Only ASCII letters change, unless `encoding` is "utf-8"."""
    return rawops.string_lower(input, encoding=encoding, name=name)


def upper(input: TensorLike, encoding: str = "", name: str | None = None) -> Tensor:
    """The strings in upper case. Only ASCII letters change, unless `encoding` is "utf-8"."""
    return rawops.string_upper(input, encoding=encoding, name=name)


def strip(input: TensorLike, name: str | None = None) -> Tensor:
    """The strings without the ASCII white space at their ends."""
    return rawops.string_strip(input, name=name)


def substr(
    input: TensorLike, pos: TensorLike, len: TensorLike, unit: str = "BYTE", name: str | None = None
) -> Tensor:
    """Up to `len` units of each string, starting at `pos`, which may count from the end."""
    return rawops.substr(input, pos, len, unit=unit, name=name)


def split(
    input: TensorLike, sep: TensorLike = None, maxsplit: int = -1, name: str | None = None
) -> Tensor:
    """The parts of one string between the copies of `sep`, or by default between white space."""
    input = convert(input, dtypes.string)
    if input.shape.rank != 0:
        raise NotImplementedError(
            f"splitting strings of shape {input.shape} gives a ragged tensor, and rawops leaves "
            "those out: `compat.v1.strings.split` gives a sparse one"
        )

    sep = "" if sep is None else sep
    values: Tensor = rawops.string_split_v2([input], sep, maxsplit=maxsplit, name=name)[1]
    return values


def format(
    template: str,
    inputs: TensorLike,
    placeholder: str = "{}",
    summarize: int = 3,
    name: str | None = None,
) -> Tensor:
    """The template with a tensor for each placeholder, cut to `summarize` items at each end."""
    inputs = [inputs] if is_tensor(inputs) else list(inputs)
    if template.count(placeholder) != len(inputs):
        raise ValueError(
            f"the template has {template.count(placeholder)} placeholders, "
            f"but there are {len(inputs)} inputs"
        )
    return rawops.string_format(
        inputs, template=template, placeholder=placeholder, summarize=summarize, name=name
    )


def as_string(
    input: TensorLike,
    precision: int = -1,
    scientific: bool = False,
    shortest: bool = False,
    width: int = -1,
    fill: str = "",
    name: str | None = None,
) -> Tensor:
    """Each element as printf writes it: floats with %f, %e (`scientific`) or %g (`shortest`)."""
    return rawops.as_string(
        input,
        precision=precision,
        scientific=scientific,
        shortest=shortest,
        width=width,
        fill=fill,
        name=name,
    )


def to_number(
    input: TensorLike, out_type: DTypeLike = dtypes.float32, name: str | None = None
) -> Tensor:
    """Each string read as a number."""
    return rawops.string_to_number(input, out_type=out_type, name=name)


def to_hash_bucket_fast(input: TensorLike, num_buckets: int, name: str | None = None) -> Tensor:
    """A bucket for each string, which is the same as TensorFlow's, on every machine."""
    return rawops.string_to_hash_bucket_fast(input, num_buckets=num_buckets, name=name)


def to_hash_bucket(input: TensorLike, num_buckets: int, name: str | None = None) -> Tensor:
    """The same with the older hash that some models were trained with."""
    return rawops.string_to_hash_bucket(input, num_buckets=num_buckets, name=name)
