"""`KeyedVariable`: trainable rows for any key."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

import rawops
from rawops import DType, Tensor, TensorShape, as_dtype
from rawops._runtime import (
    DTypeLike,
    Operand,
    ShapeLike,
    TensorLike,
    convert,
    convert_near,
    dtypes,
    mode,
    twofold,
)
from rawops._runtime.objects import publish

from .._graphs.bodies import note_new_variable
from .._graphs.context import GraphKeys, eager_context
from .._graphs.graph import init_scope, scoped_name
from .._ops.tensors import IndexedSlices
from . import keyed_steps
from .keyed_starts import start_of
from .resources import SavedResource, free_name
from .row_tables import RowTable
from .variable import _serials
from .variable_cast import cast_for_update
from .variable_scatter import indices_and_values

# The tensors that `KeyedExport` gives.
_SAVED = "keys key_ends values ages slots slot_ids slot_fills counts format"


def checked_keys(keys: TensorLike, key_dtype: DType) -> Tensor:
    """Keys as a tensor of a table's dtype. Integers that int64 can hold are widened."""
    tensor = keys if isinstance(keys, Tensor) else convert_near(keys, key_dtype)
    if tensor.dtype is key_dtype:
        return tensor
    if key_dtype is dtypes.int64 and tensor.dtype.is_integer and tensor.dtype is not dtypes.uint64:
        return rawops.cast(tensor, DstT=key_dtype)

    message = f"the keys must be {key_dtype.name}, but they are {tensor.dtype.name}"
    raise twofold(TypeError, rawops.errors.InvalidArgumentError, message)


def checked_options(
    shape: ShapeLike,
    key_dtype: DTypeLike,
    dtype: DTypeLike,
    initializer: Any,
    max_rows: int | None,
    min_count: int,
) -> dict[str, Any]:
    """A constructor's arguments as keywords for `KeyedHandleOp`."""
    row, key_dtype, dtype = TensorShape(shape), as_dtype(key_dtype), as_dtype(dtype)
    if not row.is_fully_defined():
        raise ValueError(f"shape is that of one row, and must be fully known, but it is {row}")
    if key_dtype not in (dtypes.int64, dtypes.string):
        raise TypeError(f"key_dtype must be int64 or string, but it is {key_dtype.name}")
    if not (dtype.is_floating or dtype.is_integer):
        raise TypeError(f"rows hold numbers, but dtype is {dtype.name}")
    if max_rows is not None and not 0 < operator.index(max_rows) < 2**31:
        raise ValueError(f"max_rows must be None, or from 1 to 2**31 - 1, but it is {max_rows}")
    if not 0 < operator.index(min_count) <= 2**16:
        raise ValueError(f"min_count must be from 1 to 65536, but it is {min_count}")

    options = {"row_shape": row, "key_dtype": key_dtype, "min_count": int(min_count)}
    return options | {"max_rows": int(max_rows or 0)} | start_of(initializer, row, dtype)


class KeyedVariable(RowTable, SavedResource):
    """A variable with a row for any key. Updates make the rows that they need, and reads never do.

    Args:
        shape: The shape of one row.
        key_dtype: int64 or string.
        dtype: The type of the elements.
        initializer: What a key without a row reads as: a number, a row, or an initializer. With a
            random one, the row depends only on its seed and the key. By default it is zeros.
        max_rows: Past this many rows, an update evicts those that were updated longest ago.
        min_count: A key gets a row once it has come in this many updates, or by chance sooner.
        trainable: Whether gradient tapes and optimizers pick the variable up by themselves.
        name: A suffix is added if it is taken.
    """

    _attribute = "keyed_variable"
    _suffixes = tuple(f"-{name}" for name in _SAVED.split())

    def __init__(
        self,
        shape: ShapeLike,
        key_dtype: DTypeLike = dtypes.int64,
        dtype: DTypeLike = dtypes.float32,
        initializer: Any = None,
        max_rows: int | None = None,
        min_count: int = 1,
        trainable: bool = True,
        name: str | None = None,
    ) -> None:
        note_new_variable()
        with init_scope():
            options = checked_options(shape, key_dtype, dtype, initializer, max_rows, min_count)
        self._start(options, trainable, name or "KeyedVariable")

    def _start(self, options: dict[str, Any], trainable: bool, name: str) -> None:
        self._describe(options, trainable)
        self._create(name)

        if self._eager is None:
            self._name, context = self._handle.op.name, self.graph
            self._join_savers()
        else:
            self._claim = eager_context._claim_name(scoped_name(name))
            self._name, context = self._claim.name, eager_context
        if self.trainable:
            context.add_to_collection(GraphKeys.TRAINABLE_VARIABLES, self)

    def _describe(self, options: dict[str, Any], trainable: bool) -> None:
        self._options, self._serial = options, next(_serials)
        self.shape = TensorShape([None]).concatenate(options["row_shape"])
        self.dtype, self.key_dtype = options["initial"].dtype, options["key_dtype"]
        self.trainable = bool(trainable) and self.dtype.is_floating

    def _create_resource(self) -> Tensor:
        return rawops.keyed_handle_op(**self._options, name=self._name)

    # What the variable is.

    @property
    def max_rows(self) -> int | None:
        """The most rows that it keeps, or None."""
        return self._options["max_rows"] or None

    @property
    def min_count(self) -> int:
        """The number of updates that a key must come in to get a row."""
        return int(self._options["min_count"])

    @property
    def graph(self) -> Any:
        """In a graph, that graph."""
        return self._handle.graph

    @property
    def handle(self) -> Tensor:
        """The resource handle, which the raw ops named `Keyed...` take."""
        if not mode.interceptors:
            return self.resource_handle

        for listener in mode.thread.listeners:
            listener._saw(self)
        graph = mode.current_graph()
        if graph is None or not graph.building_function:
            return self.resource_handle

        captured = graph._capture(self._handle)
        captured._set_element(self.dtype, self.shape)
        return captured

    ref = Operand.ref

    def _root(self) -> KeyedVariable:
        return self

    def _keys(self, keys: TensorLike) -> Tensor:
        return checked_keys(keys, self.key_dtype)

    # Reading.

    def sparse_read(self, indices: TensorLike, name: str | None = None) -> Tensor:
        """A snapshot of the row of each key in `indices`, or else its initial row."""
        return rawops.keyed_gather(self.handle, self._keys(indices), dtype=self.dtype, name=name)

    def contains(self, keys: TensorLike, name: str | None = None) -> Tensor:
        """Whether each key has a row."""
        return rawops.keyed_contains(self.handle, self._keys(keys), name=name)

    def size(self, name: str | None = None) -> Tensor:
        """The number of rows."""
        return rawops.keyed_size(self.handle, name=name)

    def items(self, name: str | None = None) -> tuple[Tensor, Tensor]:
        """All the keys that have rows, and those rows, as of one moment."""
        keys, rows = rawops.keyed_items(
            self.handle, key_dtype=self.key_dtype, dtype=self.dtype, name=name
        )
        return keys, rows

    # Updating. In a session's graph each gives its op, and otherwise the variable.

    def scatter_add(
        self, indices: TensorLike, values: TensorLike = None, name: str | None = None
    ) -> Any:
        """Add to the rows of keys, as one update. The arguments are as for a `Variable`."""
        return self._scatter(rawops.keyed_scatter_add, indices, values, name)

    def scatter_sub(
        self, indices: TensorLike, values: TensorLike = None, name: str | None = None
    ) -> Any:
        """Subtract from the rows of keys, as one update. Repeats accumulate."""
        return self._scatter(rawops.keyed_scatter_sub, indices, values, name)

    def scatter_update(
        self, indices: TensorLike, values: TensorLike = None, name: str | None = None
    ) -> Any:
        """Replace the rows of keys, as one update. The last repeat wins."""
        return self._scatter(rawops.keyed_scatter_update, indices, values, name)

    def _scatter(self, op: Any, first: TensorLike, second: TensorLike, name: str | None) -> Any:
        keys, values = indices_and_values(first, second)
        if not (isinstance(values, Tensor) and values.dtype is self.dtype):
            values = cast_for_update(values, self.dtype)
        return self._after(op(self.handle, self._keys(keys), values, name=name))

    def remove(self, keys: TensorLike, name: str | None = None) -> Any:
        """Drop the rows of those of the keys that have one, with their slots."""
        return self._after(rawops.keyed_remove(self.handle, self._keys(keys), name=name))

    def expire(self, age: TensorLike, name: str | None = None) -> Tensor:
        """Drop the rows that the last `age` updates did not touch, and give their number."""
        return rawops.keyed_expire(self.handle, checked_keys(age, dtypes.int64), name=name)

    def _after(self, op: Any) -> Any:
        return self if op is None or op.graph._keeps_effects else op

    # Training.

    def _gradient(self, values: Tensor | None, keys: Tensor | None) -> IndexedSlices:
        """What C gives, for the user. A gradient that has no keys is one of zeros."""
        if values is None or keys is None:
            values = rawops.fill([0, *self.shape[1:]], convert(0, self.dtype))
            keys = convert([], self.key_dtype)
        return IndexedSlices(values, keys)

    def _new_slot(self, name: str, fill: float, others: Sequence[Any]) -> keyed_steps.KeyedSlot:
        # The name is all that tells slots apart, so a new optimizer finds those that were restored.
        taken = {other._label for other in others if getattr(other, "_table", None) is self}
        return keyed_steps.KeyedSlot(self, free_name(name, taken), fill)

    def _step(self, optimizer: Any, gradient: Any, rate: Tensor) -> Any:
        return keyed_steps.step_with(optimizer, self, gradient, rate)

    _step_rows = keyed_steps.step_rows

    # Saving.

    def _checkpoint_children(self) -> dict[str, object]:
        return {} if self.trainable else {"_frozen": ()}  # A SavedModel has no field for that.

    def _contents(self) -> tuple[Tensor, Tensor]:
        return self.items()

    def _saved_dtypes(self) -> list[DType]:
        keys = dtypes.uint8 if self.key_dtype is dtypes.string else dtypes.int64
        rows, numbers = self.dtype, dtypes.int64
        return [keys, numbers, rows, numbers, rows, numbers, rows, dtypes.int32, numbers]

    def _export(self, handle: Tensor) -> Sequence[Tensor]:
        return rawops.keyed_export(handle, dtypes=self._saved_dtypes())

    def _import(self, handle: Tensor, tensors: Sequence[Tensor]) -> Any:
        return rawops.keyed_import(handle, tensors)

    def __getstate__(self) -> dict[str, Any]:
        if self._eager is None:
            raise TypeError("a variable in a graph has no value of its own to copy or pickle")

        with mode.building(None):
            state = {"name": self._name, "trainable": self.trainable, "options": self._options}
            return state | {"tensors": list(self._export(self._handle))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        with mode.building(None):
            self._start(state["options"], state["trainable"], state["name"])
            self._import(self._handle, state["tensors"])

    def __repr__(self) -> str:
        kinds = f"key_dtype={self.key_dtype.name} dtype={self.dtype.name}"
        return f"<KeyedVariable {self.name!r} shape={self.shape} {kinds}>"


# A model or a shard can make these before anybody has asked for them by name.
publish("highlevel", [("KeyedVariable", KeyedVariable)])
publish("highlevel.pickled", [("KeyedSlot", keyed_steps.KeyedSlot)])
