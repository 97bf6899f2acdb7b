"""The tables that can change. Each call is atomic, and checkpoints hold their contents."""

from __future__ import annotations

from typing import Any

import rawops
from rawops import Tensor
from rawops._runtime import DTypeLike, TensorLike

from .._state.resources import SavedResource
from ._table import Table, checked, setting


class MutableTable(Table, SavedResource):
    """What the two kinds share."""

    def _start(self, name: str, checkpoint: bool, is_anonymous: bool) -> None:
        self._is_anonymous = is_anonymous
        self._create(name)
        if checkpoint:
            self._join_savers()

    def _new_handle(self, op_name: str, *inputs: Tensor, **attrs: Any) -> Tensor:
        op_name = f"Anonymous{op_name}" if self._is_anonymous else f"{op_name}V2"
        handle: Tensor = rawops.execute(op_name, inputs, **self._dtypes(), **attrs, name=self._name)
        return handle

    def insert(self, keys: TensorLike, values: TensorLike, name: str | None = None) -> Any:
        """Set the values of keys. In a graph, the result is the op that does."""
        values = checked(values, self._value_dtype, "values")
        return rawops.lookup_table_insert_v2(self._handle, self._keys(keys), values, name=name)

    def remove(self, keys: TensorLike, name: str | None = None) -> Any:
        """Remove those of the keys that are there. In a graph, the result is the op that does."""
        return rawops.lookup_table_remove_v2(self._handle, self._keys(keys), name=name)


class MutableHashTable(MutableTable):
    """A table that starts empty. Its values have the shape of `default_value`, a scalar or vector.

    With `checkpoint=False`, a graph's `Saver` leaves it out unless it is listed.
    """

    def __init__(
        self,
        key_dtype: DTypeLike,
        value_dtype: DTypeLike,
        default_value: TensorLike,
        name: str | None = "MutableHashTable",
        checkpoint: bool = True,
        experimental_is_anonymous: bool = False,
    ) -> None:
        super().__init__(key_dtype, value_dtype, default_value)
        self._start(name or "MutableHashTable", checkpoint, experimental_is_anonymous)

    def _create_resource(self) -> Tensor:
        shape = self._default_value.shape
        if shape.rank == 0:
            return self._new_handle("MutableHashTable")
        return self._new_handle("MutableHashTableOfTensors", value_shape=shape)

    def lookup(  # type: ignore[override]
        self, keys: TensorLike, dynamic_default_values: TensorLike = None, name: str | None = None
    ) -> Tensor:
        """The value of each key. `dynamic_default_values` has one default, or one for each key."""
        if dynamic_default_values is None:
            return self._find(keys, self._default_value, name)

        defaults = checked(dynamic_default_values, self._value_dtype, "dynamic_default_values")
        return self._find(keys, defaults, name)


class DenseHashTable(MutableTable):
    """A `MutableHashTable` whose keys may be vectors, and that exports TensorFlow's buckets.

    `empty_key` and `deleted_key` mark buckets there, so neither can be used as a key.
    """

    def __init__(
        self,
        key_dtype: DTypeLike,
        value_dtype: DTypeLike,
        default_value: TensorLike,
        empty_key: TensorLike,
        deleted_key: TensorLike,
        initial_num_buckets: int | None = None,
        name: str | None = "MutableDenseHashTable",
        checkpoint: bool = True,
        experimental_is_anonymous: bool = False,
    ) -> None:
        super().__init__(key_dtype, value_dtype, default_value)
        self._empty_key = setting(empty_key, self._key_dtype, "empty_key")
        self._deleted_key = setting(deleted_key, self._key_dtype, "deleted_key")
        self._key_shape = self._empty_key.shape
        self._initial_num_buckets = initial_num_buckets
        self._start(name or "MutableDenseHashTable", checkpoint, experimental_is_anonymous)

    def _create_resource(self) -> Tensor:
        attrs: dict[str, Any] = {"value_shape": self._default_value.shape}
        if self._initial_num_buckets is not None:
            attrs["initial_num_buckets"] = self._initial_num_buckets
        return self._new_handle(
            "MutableDenseHashTable", self._empty_key, self._deleted_key, **attrs
        )

    insert_or_assign = MutableTable.insert
    erase = MutableTable.remove
