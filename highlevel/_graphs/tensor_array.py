"""`TensorArray`: a list of tensors that branches, loops and functions can carry."""

from __future__ import annotations

import functools
import sys
import warnings
import weakref
from collections.abc import Hashable, Sequence
from typing import Any, TypeVar

import rawops
from rawops import DType, Tensor, TensorShape, as_dtype, errors
from rawops._runtime import (
    DTypeLike,
    GraphTensor,
    ShapeLike,
    TensorLike,
    convert,
    dtypes,
    graph_for,
    static_value,
)
from rawops._runtime.graphs import user_line

_Self = TypeVar("_Self", bound="PlainArray")


def _as_index(value: TensorLike) -> Tensor:
    """As int32, in which an index that was out of range still is."""
    index = convert(value, dtypes.int32) if isinstance(value, int | list) else convert(value)
    if index.dtype is dtypes.int32:
        return index
    if not index.dtype.is_integer:
        raise TypeError(f"an index or a size must be an integer, but it is {index.dtype.name}")

    wide = rawops.cast(index, DstT=dtypes.int64)
    return rawops.cast(rawops.clip_by_value(wide, -1, 2**31 - 1), DstT=dtypes.int32)


def _shape_input(shape: TensorShape) -> int | list[int]:
    return -1 if shape.rank is None else [-1 if dim is None else dim for dim in shape]


def _warn_unused(file: str, line: int, _: object) -> None:
    if not sys.is_finalizing():
        message = (
            f"the TensorArray made at {file}:{line} was never used: a write gives a new array, so "
            "keep it, as in `array = array.write(i, value)`"
        )
        warnings.warn_explicit(message, RuntimeWarning, file, line)


class PlainArray:
    """A `TensorArray` as a pure value, with no rule on how often an index is written or read."""

    # A slot, so that it is the one thing that copies and aliases of an array do not share.
    __slots__ = ("__dict__", "__weakref__", "_if_unused")

    # Whether `_fixed_size` is only what static shapes say, which a run may belie.
    _is_size_a_hint = False

    def __init__(
        self,
        dtype: DTypeLike,
        size: TensorLike = None,
        dynamic_size: bool | None = None,
        clear_after_read: bool | None = None,
        tensor_array_name: str | None = None,
        handle: None = None,
        flow: Tensor | None = None,
        infer_shape: bool = True,
        element_shape: ShapeLike = None,
        colocate_with_first_write_call: bool = True,
        name: str | None = None,
    ) -> None:
        if handle is not None:
            raise ValueError("handle is not supported: pass another array's `flow`")
        if (size is None) == (flow is None):
            raise ValueError("a TensorArray needs a size, or else another array's flow")

        self._if_unused: weakref.ref[Any] | None = None  # Its callback warns.
        self._dtype = as_dtype(dtype)
        self._grows = bool(dynamic_size)
        self._clears = clear_after_read is None or bool(clear_after_read)
        self._infers_shape = infer_shape
        self._element_shape = TensorShape(element_shape)
        self._fixed_size: int | None = None

        if flow is None:
            size, shape = _as_index(size), _shape_input(self._element_shape)
            flow = rawops.tensor_list_reserve(shape, size, element_dtype=self._dtype, name=name)
            known = None if self._grows else static_value(size)
            self._fixed_size = None if known is None else int(known)
            self._is_size_a_hint = isinstance(size, GraphTensor) and size.op.type != "Const"
        self._flow: Tensor = flow

    def __repr__(self) -> str:
        return f"<TensorArray dtype={self._dtype.name} element_shape={self._element_shape}>"

    @property
    def dtype(self) -> DType:
        """The dtype of the items."""
        return self._dtype

    @property
    def dynamic_size(self) -> bool:
        """Whether a write past the end makes it grow."""
        return self._grows

    @property
    def element_shape(self) -> TensorShape:
        """What is known of the items' shape."""
        return self._element_shape

    @property
    def flow(self) -> Tensor:
        """The variant scalar that holds the items, for the TensorList ops."""
        self._if_unused = None
        return self._flow

    @property
    def handle(self) -> None:
        """None, as in TensorFlow 2."""

    # Reading

    def size(self, name: str | None = None) -> Tensor:
        """The number of items, written or not."""
        flow, size = self.flow, self._fixed_size
        graph = graph_for([flow])
        if size is None or (self._is_size_a_hint and graph is None):
            return rawops.tensor_list_length(flow, name=name)
        if graph is None:
            return convert(size)

        with graph.as_default():
            if not self._is_size_a_hint:
                return rawops.identity(size, name=name)

            # A dimension is measured in the run, and yet has a static value.
            empty = rawops.fill([rawops.tensor_list_length(flow), 0], False)
            empty.set_shape([size, 0])
            return rawops.identity(rawops.shape(empty)[0], name=name)

    def _certain_size(self) -> int | None:
        return None if self._is_size_a_hint else self._fixed_size

    def read(self, index: TensorLike, name: str | None = None) -> Tensor:
        """One item. One that was never written is zeros."""
        index = _as_index(index)
        self._check_range(index, "read", grows=False)

        flow, shape = self._readable(index, clears=True), _shape_input(self._element_shape)
        return rawops.tensor_list_get_item(flow, index, shape, element_dtype=self._dtype, name=name)

    def gather(self, indices: TensorLike, name: str | None = None) -> Tensor:
        """The items at `indices`, stacked."""
        indices = _as_index(indices)
        flow, shape = self._readable(indices), _shape_input(self._element_shape)
        return rawops.tensor_list_gather(flow, indices, shape, element_dtype=self._dtype, name=name)

    def stack(self, name: str | None = None) -> Tensor:
        """All the items, stacked along a new first axis."""
        shape = self._element_shape
        if not shape.is_fully_defined() and self._is_eager() and not self.size():
            shape = TensorShape([dim or 0 for dim in shape] if shape.rank else [])

        size = self._certain_size()
        stacked = rawops.tensor_list_stack(
            self._readable(None),
            _shape_input(shape),
            element_dtype=self._dtype,
            num_elements=-1 if size is None else size,
            name=name,
        )
        if self._is_size_a_hint and isinstance(stacked, GraphTensor) and stacked.shape.rank:
            stacked.set_shape([self._fixed_size, *stacked.shape[1:]])
        return stacked

    def concat(self, name: str | None = None) -> Tensor:
        """All the items, joined along their first axis."""
        flow, shape = self._readable(None), self._element_shape
        joined: Tensor = rawops.tensor_list_concat(
            flow, element_dtype=self._dtype, element_shape=shape, name=name
        )[0]
        return joined

    # Writing

    def write(self: _Self, index: TensorLike, value: TensorLike, name: str | None = None) -> _Self:
        """An array that also has `value` at `index`."""
        index, value = _as_index(index), self._converted(value)
        self._check_range(index, "write", self._grows)
        shape = self._shape_after(value.shape)

        flow = rawops.tensor_list_set_item(
            self._writable(index),
            index,
            value,
            resize_if_index_out_of_bounds=self._grows,
            name=name,
        )
        return self._written(flow, shape, self._fixed_size)

    def scatter(
        self: _Self, indices: TensorLike, value: TensorLike, name: str | None = None
    ) -> _Self:
        """An array that also has the rows of `value` at `indices`."""
        indices, value = _as_index(indices), self._converted(value)
        self._check_range(indices, "write", self._grows)
        shape = self._shape_after(value.shape.with_rank_at_least(1)[1:])

        flow = self._writable(indices)
        flow = rawops.tensor_list_scatter_into_existing_list(flow, value, indices, name=name)
        return self._written(flow, shape, self._fixed_size)

    def unstack(self: _Self, value: TensorLike, name: str | None = None) -> _Self:
        """An array whose items are the rows of `value`."""
        value = self._converted(value)
        shape = self._shape_after(value.shape.with_rank_at_least(1)[1:])
        if not self._learns_from_unstack(value):
            shape = self._element_shape

        flow = rawops.tensor_list_from_tensor(value, _shape_input(shape), name=name)
        return self._replaced(flow, shape, value.shape[0])

    def split(
        self: _Self, value: TensorLike, lengths: TensorLike, name: str | None = None
    ) -> _Self:
        """An array whose items are pieces of `value`, of these lengths along its first axis."""
        value, shape = self._converted(value), self._element_shape
        lengths = rawops.cast(_as_index(lengths), DstT=dtypes.int64)
        if self._infers_shape:
            shape = self._shape_after(TensorShape([None]).concatenate(value.shape[1:]))

        flow = rawops.tensor_list_split(value, _shape_input(shape), lengths, name=name)
        return self._replaced(flow, shape, lengths.shape.num_elements())

    def identity(self: _Self) -> _Self:
        """The same array, under the control dependencies that are in force."""
        return self._with_components([rawops.identity(self.flow)])

    def close(self, name: str | None = None) -> Any:
        """Nothing, since the items are freed with the last array that has them."""
        return rawops.no_op(name=name)

    def mark_used(self) -> None:
        """Drop this array without a warning."""
        self._if_unused = None

    # Where the flavours differ

    def _readable(self, indices: Tensor | None, clears: bool = False) -> Tensor:
        return self.flow

    def _writable(self, indices: Tensor) -> Tensor:
        return self.flow

    def _replacement(self, flow: Tensor) -> Tensor:
        self.mark_used()
        return flow

    def _learns_from_unstack(self, value: Tensor) -> bool:
        return True

    def _successor(self: _Self, flow: Tensor) -> _Self:
        return self._copy(flow)

    # Checks

    def _is_eager(self, *others: Tensor) -> bool:
        return graph_for([self._flow, *others]) is None

    def _converted(self, value: TensorLike) -> Tensor:
        self.mark_used()
        tensor = convert(value, self._dtype)

        if tensor.dtype is not self._dtype:
            problem = f"the TensorArray holds {self._dtype.name}, not {tensor.dtype.name}"
            raise errors.InvalidArgumentError(problem) if self._is_eager() else ValueError(problem)
        return tensor

    def _check_range(self, indices: Tensor, verb: str, grows: bool) -> None:
        """Eager mode has an exception class of its own for this. In a graph, the ops check."""
        if not self._is_eager(indices):
            return

        size = 2**31 if grows else self._certain_size() or int(self.size())
        for index in indices.numpy().flat:
            if not 0 <= index < size:
                mend = verb == "write" and index >= 0
                raise errors.OutOfRangeError(
                    f"cannot {verb} index {index} of a TensorArray of size {int(self.size())}"
                    + (": to let it grow, make it with dynamic_size=True" if mend else "")
                )

    def _shape_after(self, item: TensorShape) -> TensorShape:
        shape = self._element_shape
        if item == shape:
            return shape
        if not shape.is_compatible_with(item):
            raise ValueError(
                f"the TensorArray's items have the shape {shape}, not {item}: for items of "
                "several shapes, make it with infer_shape=False and an element_shape that fits all"
            )
        return shape.merge_with(item) if self._infers_shape else shape

    # Later versions of an array

    def _copy(self: _Self, flow: Tensor) -> _Self:
        array = object.__new__(type(self))
        array.__dict__.update(self.__dict__, _flow=flow)
        return array

    def _written(self: _Self, flow: Tensor, shape: TensorShape, size: int | None) -> _Self:
        array = self._successor(flow)
        array._element_shape, array._fixed_size = shape, size
        array._if_unused = weakref.ref(array, functools.partial(_warn_unused, *user_line()))
        return array

    def _replaced(self: _Self, flow: Tensor, shape: TensorShape, count: int | None) -> _Self:
        if count and not self._grows and self._is_eager(flow) and count > int(self.size()):
            raise ValueError(
                f"{count} items do not fit a TensorArray of size {int(self.size())}: "
                "to let it grow, make it with dynamic_size=True"
            )

        size = count if count == self._fixed_size else None
        array = self._written(self._replacement(flow), shape, size)
        array._is_size_a_hint = not self._is_eager(flow)
        return array

    def _components(self) -> list[Tensor]:
        return [self.flow]

    def _with_components(self: _Self, tensors: Sequence[Tensor]) -> _Self:
        return self._copy(tensors[0])

    def _either(self: _Self, other: PlainArray) -> _Self:
        """This array, knowing only what also holds of another that may take its place."""
        if other._dtype is not self._dtype:
            raise TypeError(
                f"a TensorArray of {self._dtype.name} cannot become one of {other._dtype.name}"
            )

        array = self._copy(self._flow)
        array._is_size_a_hint = self._is_size_a_hint or other._is_size_a_hint
        if self._fixed_size != other._fixed_size:
            array._fixed_size = None
        if not self._element_shape.is_compatible_with(other._element_shape):
            shapes = self._element_shape, other._element_shape
            array._element_shape = TensorShape.most_specific_compatible_shape(*shapes)
        return array

    def _in_any_iteration(self: _Self) -> _Self:
        """A loop's body may give an array of another size."""
        array = self._copy(self._flow)
        array._is_size_a_hint = True
        return array

    def _signature(self) -> Hashable:
        options = self._grows, self._clears, self._infers_shape, self._is_size_a_hint
        return self._dtype, str(self._element_shape), self._fixed_size, options


class TensorArray(PlainArray):
    """A list of tensors of one dtype, which `cond`, `while_loop` and `function` can carry.

    `write`, `scatter`, `unstack` and `split` give a new array, and leave this one as it was. An
    index is written once, and `read` clears it unless `clear_after_read=False`. With `dynamic_size`
    the array grows to fit a write. With `infer_shape`, all items have the shape of the first.
    """

    def _readable(self, indices: Tensor | None, clears: bool = False) -> Tensor:
        if not self._clears:
            return self.flow
        if indices is None:
            return rawops.tensor_list_guard_read_all(self.flow)
        return rawops.tensor_list_guard_read(self.flow, indices, clear=clears)

    def _writable(self, indices: Tensor) -> Tensor:
        return rawops.tensor_list_guard_write(
            self.flow, indices, dynamic_size=self._grows, clear_after_read=self._clears
        )

    def _replacement(self, flow: Tensor) -> Tensor:
        return rawops.tensor_list_guard_fill(
            flow, self.flow, dynamic_size=self._grows, clear_after_read=self._clears
        )
