"""The tables that are filled once."""

from __future__ import annotations

from typing import Any

import rawops
from rawops import DType, Tensor, as_dtype
from rawops._runtime import DTypeLike, TensorLike, convert, dtypes

from .._graphs.graph import init_scope, name_scope, no_op
from .._ops.tensors import Sparse
from .._state.trackable import Trackable
from ._initializers import TableInitializer
from ._table import Table, checked


class StaticHashTable(Table):
    """A table that its initializer fills: at once in eager mode, and in a graph when that runs."""

    def __init__(
        self,
        initializer: TableInitializer,
        default_value: TensorLike,
        name: str | None = None,
        experimental_is_anonymous: bool = False,
    ) -> None:
        super().__init__(initializer.key_dtype, initializer.value_dtype, default_value)
        self._default_value.shape.assert_is_compatible_with([])
        self._initializer = initializer
        self._is_anonymous = experimental_is_anonymous

        self._create(name or "hash_table")
        with init_scope():
            self._init_op = self._initialize()

    def _create_resource(self) -> Tensor:
        make: Any = rawops.anonymous_hash_table if self._is_anonymous else rawops.hash_table_v2
        return make(**self._dtypes(), name=self._name)  # type: ignore[no-any-return]

    def _initialize(self) -> Any:
        return self._initializer.initialize(self)

    @property
    def initializer(self) -> Any:
        """In a graph, the op that fills the table. In eager mode, None."""
        return self._init_op

    @property
    def default_value(self) -> Tensor:
        """What a key that the table lacks gives."""
        return self._default_value

    def lookup(self, keys: TensorLike, name: str | None = None) -> Any:
        """The value of each key, or the default value. Sparse keys give sparse values."""
        if isinstance(keys, Sparse):
            return keys._with_values(super().lookup(keys.values, name))
        return super().lookup(keys, name)


class StaticVocabularyTable(Trackable):
    """Gives each key an int64 id. A key that `initializer` lacks gets one of the ids after those.

    That is the vocabulary's size plus the key's hash modulo `num_oov_buckets`. With None for
    `initializer`, every key is hashed.
    """

    def __init__(
        self,
        initializer: TableInitializer | None,
        num_oov_buckets: int,
        lookup_key_dtype: DTypeLike = None,
        name: str | None = None,
        experimental_is_anonymous: bool = False,
    ) -> None:
        if num_oov_buckets <= 0:
            raise ValueError(
                f"num_oov_buckets must be positive, but it is {num_oov_buckets}: for none, use a "
                "StaticHashTable"
            )

        held = initializer.key_dtype if initializer else None
        self._key_dtype = as_dtype(lookup_key_dtype or held or dtypes.string)
        if not (self._key_dtype.is_integer or self._key_dtype is dtypes.string):
            raise TypeError(f"keys must be integers or strings, not {self._key_dtype.name}")

        wanted = dtypes.int64 if self._key_dtype.is_integer else dtypes.string
        if initializer and (held, initializer.value_dtype) != (wanted, dtypes.int64):
            raise TypeError(
                f"the initializer must map {wanted.name} to int64, but it maps "
                f"{initializer.key_dtype.name} to {initializer.value_dtype.name}"
            )

        self._num_oov_buckets = num_oov_buckets
        self._table = initializer and StaticHashTable(
            initializer, -1, experimental_is_anonymous=experimental_is_anonymous
        )
        self._name = name or (self._table.name if self._table else "hash_bucket")

    @property
    def name(self) -> str:
        """The name."""
        return self._name

    @property
    def key_dtype(self) -> DType:
        """The dtype of the keys that `lookup` takes."""
        return self._key_dtype

    @property
    def value_dtype(self) -> DType:
        """The dtype of the ids, which is int64."""
        return dtypes.int64

    @property
    def resource_handle(self) -> Tensor | None:
        """The handle of the vocabulary's table, if there is one."""
        return self._table.resource_handle if self._table else None

    @property
    def initializer(self) -> Any:
        """In a graph, the op that fills the table. In eager mode, None."""
        return self._table.initializer if self._table else no_op("init")

    def size(self, name: str | None = None) -> Tensor:
        """The number of ids: the vocabulary's and the buckets."""
        known = self._table.size() if self._table else convert(0, dtypes.int64)
        return rawops.add_v2(known, self._num_oov_buckets, name=name)

    def lookup(self, keys: TensorLike, name: str | None = None) -> Any:
        """The id of each key. Sparse keys give sparse ids."""
        if isinstance(keys, Sparse):
            return keys._with_values(self.lookup(keys.values, name))

        with name_scope(name or f"{self._name}_Lookup"):
            texts = keys = checked(keys, self._key_dtype, "keys")
            if self._key_dtype.is_integer:
                keys = rawops.cast(keys, DstT=dtypes.int64)
                texts = rawops.as_string(keys)

            buckets = rawops.string_to_hash_bucket_fast(texts, num_buckets=self._num_oov_buckets)
            if not self._table:
                return buckets

            ids = self._table.lookup(keys)
            return rawops.select_v2(rawops.not_equal(ids, -1), ids, buckets + self._table.size())

    def __getitem__(self, keys: TensorLike) -> Any:
        return self.lookup(keys)
