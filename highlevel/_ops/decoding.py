"""Reading tensors out of files, raw bytes and CSV records."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence

import rawops
from rawops import Tensor
from rawops._runtime import DTypeLike, TensorLike


def read_file(filename: TensorLike, name: str | None = None) -> Tensor:
    """The bytes of a file, as one string."""
    filename = os.fsencode(filename) if isinstance(filename, str | os.PathLike) else filename
    return rawops.read_file(filename, name=name)


def decode_raw(
    input_bytes: TensorLike,
    out_type: DTypeLike,
    little_endian: bool = True,
    fixed_length: TensorLike = None,
    name: str | None = None,
) -> Tensor:
    """The bytes of each string as numbers, along a new last axis.

    The strings must have one length, unless `fixed_length` cuts them or pads them with zeros.
    """
    if fixed_length is None:
        return rawops.decode_raw(
            input_bytes, out_type=out_type, little_endian=little_endian, name=name
        )
    return rawops.decode_padded_raw(
        input_bytes, fixed_length, out_type=out_type, little_endian=little_endian, name=name
    )


def decode_csv(
    records: TensorLike,
    record_defaults: Iterable[TensorLike],
    field_delim: str = ",",
    use_quote_delim: bool = True,
    na_value: str = "",
    select_cols: Sequence[int] | None = None,
    name: str | None = None,
) -> list[Tensor]:
    """A tensor for each column of CSV records, or for each of `select_cols`.

    A column's default gives its dtype, and fills in for an empty field or `na_value`. An empty
    default makes the column required. A byte-order mark and line ends around a record are dropped.
    """
    defaults, columns = list(record_defaults), [] if select_cols is None else list(select_cols)
    if select_cols is not None and (
        len(columns) != len(defaults) or columns != sorted(set(columns)) or min(columns) < 0
    ):
        raise ValueError(
            f"select_cols must be {len(defaults)} rising numbers of columns, one for each default, "
            f"but it is {columns}"
        )
    return rawops.decode_csv(
        records,
        defaults,
        field_delim=field_delim,
        use_quote_delim=use_quote_delim,
        na_value=na_value,
        select_cols=columns,
        name=name,
    )
