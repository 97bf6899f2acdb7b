"""What fills a static table: two tensors, or a text file."""

from __future__ import annotations

import abc
import os
from typing import Any

import rawops
from rawops import DType, Tensor, as_dtype
from rawops._runtime import DTypeLike, PathLike, TensorLike, dtypes

from .._graphs.context import GraphKeys
from .._graphs.graph import name_scope
from .._models.asset import Asset
from .._state.trackable import Trackable
from ._table import setting


class TableInitializer(Trackable):
    """The base of the initializers."""

    def __init__(self, key_dtype: DTypeLike, value_dtype: DTypeLike, name: str) -> None:
        self._key_dtype, self._value_dtype = as_dtype(key_dtype), as_dtype(value_dtype)
        self._name = name

    @property
    def key_dtype(self) -> DType:
        """The dtype of the keys."""
        return self._key_dtype

    @property
    def value_dtype(self) -> DType:
        """The dtype of the values."""
        return self._value_dtype

    @abc.abstractmethod
    def _fill(self, handle: Tensor) -> Any:
        """Run or build the op."""

    def initialize(self, table: Any) -> Any:
        """Fill a table. In a graph, the result is the op that does, for `tables_initializer`."""
        if (table.key_dtype, table.value_dtype) != (self._key_dtype, self._value_dtype):
            raise TypeError(
                f"the table maps {table.key_dtype.name} to {table.value_dtype.name}, but its "
                f"initializer maps {self._key_dtype.name} to {self._value_dtype.name}"
            )

        with name_scope(self._name):
            op = self._fill(table.resource_handle)
        if op is not None:
            op.graph.add_to_collection(GraphKeys.TABLE_INITIALIZERS, op)
        return op


class KeyValueTensorInitializer(TableInitializer):
    """Fills a table from a vector of keys and one of values."""

    def __init__(
        self,
        keys: TensorLike,
        values: TensorLike,
        key_dtype: DTypeLike = None,
        value_dtype: DTypeLike = None,
        name: str | None = None,
    ) -> None:
        self._keys = setting(keys, key_dtype, "keys")
        self._values = setting(values, value_dtype, "values")
        super().__init__(self._keys.dtype, self._values.dtype, name or "key_value_init")

    def _fill(self, handle: Tensor) -> Any:
        return rawops.lookup_table_import_v2(handle, self._keys, self._values)


class TextFileIndex:
    """What a `TextFileInitializer` can take from a line, besides a column."""

    WHOLE_LINE = -2
    LINE_NUMBER = -1


def _check_column(role: str, index: int, dtype: DType) -> None:
    if index < TextFileIndex.WHOLE_LINE:
        raise ValueError(f"{role}_index must be a column or a TextFileIndex, but it is {index}")
    if index == TextFileIndex.LINE_NUMBER and dtype is not dtypes.int64:
        raise ValueError(f"line numbers need a {role}_dtype of int64, but it is {dtype.name}")
    if index == TextFileIndex.WHOLE_LINE and not (dtype.is_integer or dtype is dtypes.string):
        raise ValueError(f"whole lines need an integer or string {role}_dtype, not {dtype.name}")


class TextFileInitializer(TableInitializer):
    """Fills a table from the lines of a file, which a SavedModel takes along as an asset.

    Args:
        filename: A path, a string tensor or an `Asset`.
        key_dtype: The dtype of the keys.
        key_index: The number of the column that has them, from 0, or a `TextFileIndex`.
        value_dtype: The dtype of the values.
        value_index: The same for the values.
        vocab_size: How many lines to read. By default, all.
        delimiter: The one character between columns.
        name: A name for the op.
        value_index_offset: The number of the first line.
    """

    def __init__(
        self,
        filename: PathLike | Tensor | Asset,
        key_dtype: DTypeLike,
        key_index: int,
        value_dtype: DTypeLike,
        value_index: int,
        vocab_size: int | None = None,
        delimiter: str = "\t",
        name: str | None = None,
        value_index_offset: int = 0,
    ) -> None:
        super().__init__(key_dtype, value_dtype, name or "text_file_init")
        _check_column("key", key_index, self._key_dtype)
        _check_column("value", value_index, self._value_dtype)
        if vocab_size is not None and vocab_size <= 0:
            raise ValueError(f"vocab_size must be positive or None, but it is {vocab_size}")
        if isinstance(filename, str | bytes | os.PathLike) and not os.fspath(filename):
            raise ValueError("filename must not be empty")

        if isinstance(filename, Tensor):
            filename = setting(filename, dtypes.string, "filename")
        self._filename = filename if isinstance(filename, Asset) else Asset(filename)
        self._key_index, self._value_index = key_index, value_index
        self._vocab_size, self._delimiter = vocab_size or -1, delimiter
        self._offset = value_index_offset

    def _fill(self, handle: Tensor) -> Any:
        path: Any = self._filename.asset_path
        if path._eager is None and path.op.type == "Const":
            path.graph.add_to_collection(GraphKeys.ASSET_FILEPATHS, path)

        return rawops.initialize_table_from_text_file_v2(
            handle,
            path,
            key_index=self._key_index,
            value_index=self._value_index,
            vocab_size=self._vocab_size,
            delimiter=self._delimiter,
            offset=self._offset,
        )
