"""TensorFlow 1's spellings of the functions that work on strings and parse them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import rawops
from highlevel import io, strings
from highlevel._sparse.tensor import SparseTensor
from rawops import Tensor
from rawops._runtime import DTypeLike, TensorLike, convert, dtypes

from ._adapting import either

string_join, string_strip = strings.join, strings.strip
string_to_hash_bucket_fast = strings.to_hash_bucket_fast


def reduce_join(
    inputs: TensorLike,
    axis: TensorLike = None,
    keep_dims: bool | None = None,
    separator: str = "",
    name: str | None = None,
    reduction_indices: TensorLike = None,
    keepdims: bool | None = None,
) -> Tensor:
    """Join the strings along axes, of which the first varies fastest. By default, along all."""
    axis = either("axis", axis, "reduction_indices", reduction_indices)
    keepdims = either("keepdims", keepdims, "keep_dims", keep_dims)
    return strings.reduce_join(inputs, axis, bool(keepdims), separator, name)


def length(input: TensorLike, name: str | None = None, unit: str = "BYTE") -> Tensor:
    """The number of bytes in each string, or with the unit "UTF8_CHAR" of characters."""
    return strings.length(input, unit, name)


def substr(
    input: TensorLike, pos: TensorLike, len: TensorLike, name: str | None = None, unit: str = "BYTE"
) -> Tensor:
    """Up to `len` units of each string, starting at `pos`, which may count from the end."""
    return strings.substr(input, pos, len, unit, name)


def string_to_number(
    string_tensor: TensorLike = None,
    out_type: DTypeLike = dtypes.float32,
    name: str | None = None,
    input: TensorLike = None,
) -> Tensor:
    """Each string read as a number."""
    return strings.to_number(either("input", input, "string_tensor", string_tensor), out_type, name)


def string_to_hash_bucket(
    string_tensor: TensorLike = None,
    num_buckets: Any = None,
    name: str | None = None,
    input: TensorLike = None,
) -> Tensor:
    """A bucket for each string, by an older hash than that of `to_hash_bucket_fast`."""
    input = either("input", input, "string_tensor", string_tensor)
    return strings.to_hash_bucket(input, num_buckets, name)


def _check_result_type(result_type: str) -> None:
    if result_type == "RaggedTensor":
        raise NotImplementedError("rawops leaves out ragged tensors: ask for a 'SparseTensor'")
    if result_type != "SparseTensor":
        raise ValueError(f"result_type must be 'SparseTensor', but it is {result_type!r}")


def string_split(
    source: TensorLike,
    sep: TensorLike = None,
    skip_empty: bool = True,
    delimiter: TensorLike = None,
    result_type: str = "SparseTensor",
    name: str | None = None,
) -> SparseTensor:
    """A row of tokens for each string, cut at any byte of `sep`, or by default at spaces."""
    _check_result_type(result_type)
    sep = either("sep", sep, "delimiter", delimiter)
    parts = rawops.string_split(
        source, " " if sep is None else sep, skip_empty=skip_empty, name=name
    )
    return SparseTensor(*parts)


def split(
    input: TensorLike = None,
    sep: TensorLike = None,
    maxsplit: int = -1,
    result_type: str = "SparseTensor",
    source: TensorLike = None,
    name: str | None = None,
) -> SparseTensor:
    """A row of tokens for each string, cut at the whole of `sep`, or by default at white space."""
    _check_result_type(result_type)
    input = convert(either("input", input, "source", source), dtypes.string)
    input = [input] if input.shape.rank == 0 else input
    parts = rawops.string_split_v2(input, "" if sep is None else sep, maxsplit=maxsplit, name=name)
    return SparseTensor(*parts)


def Print(
    input_: TensorLike,
    data: Iterable[TensorLike],
    message: str | None = None,
    first_n: int | None = None,
    summarize: int | None = None,
    name: str | None = None,
) -> Tensor:
    """`input_`, which prints the message and the start of the data when it is computed."""
    options = {"message": message, "first_n": first_n, "summarize": summarize}
    given = {key: value for key, value in options.items() if value is not None}
    result: Tensor = rawops.execute("Print", [input_, list(data)], name=name, **given)
    return result


def decode_raw(
    input_bytes: TensorLike = None,
    out_type: DTypeLike = None,
    little_endian: bool = True,
    name: str | None = None,
    bytes: TensorLike = None,
) -> Tensor:
    """The bytes of each string as numbers, along a new last axis."""
    if out_type is None:
        raise ValueError("decode_raw needs an out_type")
    input_bytes = either("input_bytes", input_bytes, "bytes", bytes)
    return io.decode_raw(input_bytes, out_type, little_endian, name=name)


def decode_csv(
    records: TensorLike,
    record_defaults: Iterable[TensorLike],
    field_delim: str = ",",
    use_quote_delim: bool = True,
    name: str | None = None,
    na_value: str = "",
    select_cols: Sequence[int] | None = None,
) -> list[Tensor]:
    """A tensor for each column of CSV records, or for each of `select_cols`."""
    return io.decode_csv(
        records, record_defaults, field_delim, use_quote_delim, na_value, select_cols, name
    )


def parse_example(
    serialized: TensorLike,
    features: Mapping[str, Any],
    name: str | None = None,
    example_names: TensorLike = None,
) -> dict[str, Any]:
    """The features of a vector of serialized `Example` messages, by their keys."""
    return io.parse_example(serialized, features, example_names, name)


def parse_single_example(
    serialized: TensorLike,
    features: Mapping[str, Any],
    name: str | None = None,
    example_names: TensorLike = None,
) -> dict[str, Any]:
    """The features of one serialized `Example`, by their keys."""
    return io.parse_single_example(serialized, features, example_names, name)
