"""`Variable`: a tensor that changes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import rawops
from rawops import DType, Tensor, TensorShape, as_dtype, errors
from rawops._runtime import (
    ADD,
    ASSIGN,
    DIV,
    MUL,
    SUB,
    DTypeLike,
    Operand,
    ShapeLike,
    TensorLike,
    casts_within_kind,
    convert,
    is_python_value,
    new_handle,
)

from ._context import GraphKeys, eager_context
from ._variable_scatter import Scattering
from ._variable_slice import Slicing

Self = TypeVar("Self", bound="Variable")


class Variable(Slicing, Scattering):
    """A tensor that changes. Each update is atomic, and each read is a snapshot.

    Args:
        initial_value: A number, list, array, tensor, or a function that gives one. With None the
            variable needs a `dtype`, and has no value until one is assigned.
        trainable: Whether gradient tapes and optimizers pick the variable up by themselves.
        dtype: By default, that of the initial value.
        shape: The shapes that values may have; None stands for any dimension. By default, the
            shape of the first value.
        shared_name: Variables with the same shared name have the same storage.
        name: A suffix is added if it is taken.
        validate_shape: With False, values may have any shape.
        constraint: A function that optimizers apply to the value after each step.
        collections: Those to join instead of `GraphKeys.GLOBAL_VARIABLES`.
    """

    def __init__(
        self,
        initial_value: TensorLike = None,
        trainable: bool | None = True,
        *,
        dtype: DTypeLike = None,
        shape: ShapeLike = None,
        shared_name: str | None = None,
        name: str | None = "Variable",
        validate_shape: bool = True,
        constraint: Callable[[Tensor], Tensor] | None = None,
        collections: Sequence[str] | None = None,
    ) -> None:
        if constraint is not None and not callable(constraint):
            raise ValueError(f"constraint must be a function, but it is {constraint!r}")
        if initial_value is None and dtype is None:
            raise ValueError("a variable needs an initial value, or else a dtype")

        self._trainable = trainable is None or bool(trainable)
        self._constraint = constraint
        self._shared_name = shared_name

        dtype = None if dtype is None else as_dtype(dtype)
        value = initial_value() if callable(initial_value) else initial_value
        if value is not None:
            value = rawops.convert_to_tensor(value, dtype)
        self._dtype = dtype or value.dtype
        self._declare_shape(shape, value, validate_shape)

        self._take_name(name or "Variable")
        self._handle: Tensor = new_handle(self._dtype, shared_name)
        self._eager = self._handle.to_ptr()
        if value is not None:
            rawops.assign_variable_op(self._handle, value)
        self._join(collections)

    def _declare_shape(self, shape: ShapeLike, value: Tensor | None, validate: bool) -> None:
        # None is a shape that the first value will fix.
        self._shape: TensorShape | None = None
        if shape is not None:
            self._set_shape(TensorShape(shape))
        elif not validate:
            self._set_shape(TensorShape(None))
        else:
            self._set_shape(None if value is None else value.shape)

        if value is not None:
            self._check_shape(value, "the initial value")

    def _set_shape(self, shape: TensorShape | None) -> None:
        self._shape = shape
        self._has_fixed_shape = False

    def _check_shape(self, value: Tensor, what: str) -> None:
        if self._shape is not None and not self._shape.is_compatible_with(value.shape):
            raise ValueError(
                f"the variable's shape is {self._shape}, but {what} has the shape {value.shape}"
            )

    def _take_name(self, name: str) -> None:
        self._claim = eager_context.claim_name(name)
        self._name = self._claim.name

    def _join(self, collections: Sequence[str] | None) -> None:
        if isinstance(collections, str):
            raise ValueError(f"collections must be a list of names, but it is {collections!r}")

        names = [GraphKeys.GLOBAL_VARIABLES] if collections is None else list(collections)
        if self._trainable:
            names.append(GraphKeys.TRAINABLE_VARIABLES)
        eager_context.add_to_collections(names, self)

    # What the variable is.

    @property
    def name(self) -> str:
        """The name, which is unique in the variable's context."""
        return self._name

    @property
    def trainable(self) -> bool:
        """Whether gradient tapes and optimizers pick the variable up by themselves."""
        return self._trainable

    @property
    def constraint(self) -> Callable[[Tensor], Tensor] | None:
        """The function that optimizers apply after each step, if any."""
        return self._constraint

    @property
    def shape(self) -> TensorShape:
        """The shape. It has None where values may differ."""
        return TensorShape(None) if self._shape is None else self._shape

    @property
    def rank(self) -> int | None:
        """The number of dimensions, or None if it is open."""
        return self.shape.rank

    @property
    def handle(self) -> Tensor:
        """The resource handle, which raw ops take."""
        return self._handle

    def _as_handle(self) -> Tensor:
        return self.handle

    def to_ptr(self) -> Any:
        """The handle's `ro_tensor *`, borrowed from this object, as a cffi pointer."""
        return self._handle.to_ptr()

    @property
    def initializer(self) -> Any:
        """In a graph, the op that assigns the initial value. In eager mode, None."""
        return None

    @property
    def consumers(self) -> list[Any]:
        """In a graph, the ops that take the handle."""
        raise errors.UnavailableError("only a variable in a graph has consumers")

    @property
    def outputs(self) -> list[Tensor]:
        """In a graph, `[value_handle]`."""
        raise errors.UnavailableError("only a variable in a graph has outputs")

    def is_initialized(self, name: str | None = None) -> Tensor:
        """Whether the variable has a value, as a boolean tensor."""
        return rawops.var_is_initialized_op(self._handle, name=name)

    # Reading.

    def _read(self) -> Tensor:
        return rawops.read_variable_op(self.handle, dtype=self._dtype)

    def read_value(self) -> Tensor:
        """A snapshot of the value."""
        return self._as_tensor()

    @property
    def value(self) -> Any:
        """A NumPy array or scalar; in a graph, a new read. Setting it assigns."""
        return self.numpy()

    @value.setter
    def value(self, value: TensorLike) -> None:
        self.assign(value)

    @property
    def value_handle(self) -> Tensor:
        """A tensor with the current value; in a graph, a new read."""
        return self._as_tensor()

    @property
    def tensor(self) -> Tensor:
        """In eager mode, a tensor with the current value."""
        return self._as_tensor()

    def reshape(self, shape: TensorLike) -> Tensor:
        """The value, as a tensor of another shape. The variable keeps its own."""
        return rawops.reshape(self, shape)

    # Updating.

    def _cast(self, value: TensorLike) -> Tensor:
        """An update's argument as the variable's dtype, where NumPy's `same_kind` rule allows."""
        if is_python_value(value):
            value = convert(value, self._dtype)
        tensor = convert(value)

        source, target = tensor.dtype, self._dtype
        if source is target:
            return tensor
        if not casts_within_kind(source, target):
            raise TypeError(
                f"the variable holds {target.name}, and a value of {source.name} would lose its "
                "kind in it: use `cast` if that is what you mean"
            )
        if not isinstance(value, Operand):
            return convert(value, target)

        result = rawops.cast(tensor, DstT=target)
        if source.is_integer and target.is_integer and source.max > target.max:
            _check_fit(tensor, target)
        return result

    def _after(self: Self, update: Any, read_value: bool = True) -> Any:
        """What an update returns, given what its op returned."""
        return self if read_value else update

    def _update(self, how: int, value: TensorLike, **options: Any) -> Any:
        dtype = options.get("dtype")
        if dtype is not None and not isinstance(dtype, bool):  # TensorFlow has use_locking there.
            value = rawops.convert_to_tensor(value, dtype)

        value, name = self._cast(value), options["name"]
        if how == ASSIGN:
            update = self._store(value, options["validate_shape"], name)
        elif how == ADD:
            update = rawops.assign_add_variable_op(self._handle, value, name=name)
        else:
            update = rawops.assign_sub_variable_op(self._handle, value, name=name)
        return self._after(update, options["read_value"])

    def _store(self, value: Tensor, validate_shape: bool | None, name: str | None) -> Any:
        if validate_shape is None or validate_shape:
            self._check_shape(value, "the value")

        update = rawops.assign_variable_op(self._handle, value, name=name)
        if self._shape is None or not self._shape.is_compatible_with(value.shape):
            self._set_shape(value.shape)

        # The fast path checks against the current value, which only now is known to exist.
        self._has_fixed_shape = self._shared_name is None and self.shape.is_fully_defined()
        return update

    def _update_in_place(self: Self, how: int, value: TensorLike) -> Self:
        if how == DIV and not self._dtype.is_floating:
            raise TypeError(f"`/=` gives floats, but the variable holds {self._dtype.name}")

        self._broadcast_update(how, self._cast(value))
        return self

    def __iadd__(self: Self, value: TensorLike) -> Self:  # type: ignore[override]
        return self._update_in_place(ADD, value)

    def __isub__(self: Self, value: TensorLike) -> Self:  # type: ignore[override]
        return self._update_in_place(SUB, value)

    def __imul__(self: Self, value: TensorLike) -> Self:  # type: ignore[override]
        return self._update_in_place(MUL, value)

    def __itruediv__(self: Self, value: TensorLike) -> Self:  # type: ignore[override]
        return self._update_in_place(DIV, value)

    def count_up_to(self, limit: int) -> Tensor:
        """Add one to an integer scalar and give its old value, or fail once it is at `limit`."""
        return rawops.resource_count_up_to(self._handle, limit=limit, T=self._dtype)

    # Python's habits.

    def __repr__(self) -> str:
        head = f"<Variable {self.name!r} shape={self.shape} dtype={self._dtype.name}"
        if self._eager is None:
            return head + ">"
        try:
            value = self._snapshot()._text()
        except errors.FailedPreconditionError:
            value = "uninitialized"
        gap = "\n" if "\n" in value else " "
        return f"{head}:{gap}{value}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has storage of its own, and keeps any open dimensions."""
        try:
            value = self._snapshot()
        except errors.FailedPreconditionError:
            value = None

        options = {
            "dtype": self._dtype,
            "shape": self._shape,
            "name": self._name,
            "trainable": self._trainable,
            "constraint": self._constraint,
        }
        return _rebuild, (type(self), value, options)


def _rebuild(kind: type[Variable], value: Tensor | None, options: dict[str, Any]) -> Variable:
    variable = kind.__new__(kind)
    Variable.__init__(variable, value, **options)
    return variable


def _check_fit(value: Tensor, dtype: DType) -> None:
    array = value.numpy()
    if array.size and not dtype.min <= int(array.min()) <= int(array.max()) <= dtype.max:
        raise ValueError(f"a value of {value.dtype.name} does not fit in {dtype.name}")
