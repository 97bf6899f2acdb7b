"""What tensors and variables share: a value to give to ops, and Python's protocols on it.

These methods call ops, and ops are made of tensors. So they reach the modules above this one
through the package, at the time of the call.
"""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

import rawops

from .._binding import mode as _mode
from .._binding.dtypes import DType
from .._binding.library import Pointer
from .._binding.shapes import TensorShape

if TYPE_CHECKING:
    from .tensor import Tensor

# A tensor, a variable, a NumPy array or scalar, a Python number, or a nested list of them.
TensorLike: TypeAlias = Any

_DLPACK_CPU = 1


class Reference:
    """A tensor or variable that compares by identity, as a dictionary's key should."""

    __slots__ = ("_target",)

    def __init__(self, target: Operand) -> None:
        self._target = target

    def deref(self) -> Operand:
        """The tensor or variable."""
        return self._target

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reference) and other._target is self._target

    def __hash__(self) -> int:
        return id(self._target)


class Operand:
    """A tensor or a variable. `operators.py` gives it its operators."""

    # The C tensor that `ro_operate` takes: a value or a variable's handle. None in a graph.
    __slots__ = ("_eager", "__weakref__")
    _eager: Pointer

    # NumPy then leaves `array * tensor` to our reflected operators.
    __array_priority__ = 100

    @property
    def dtype(self) -> DType:
        """The type of the elements."""
        raise NotImplementedError

    @property
    def shape(self) -> TensorShape:
        """The shape, as far as it is known."""
        raise NotImplementedError

    def _as_tensor(self) -> Tensor:
        """The value that an op gets."""
        raise NotImplementedError

    def _as_handle(self) -> Tensor:
        """What an op gets where it takes a resource."""
        return self._as_tensor()

    def _shortcut(self) -> Pointer:
        """`_eager`, if C may use it at once though `mode.interceptors` has some; or else None."""
        return None if _mode.graphs and _mode.current_graph() else self._eager

    def numpy(self) -> Any:
        """A copy of the value, as a NumPy array or scalar."""
        return self._as_tensor().numpy()

    @property
    def ndim(self) -> int | None:
        """The number of dimensions, or None if it is unknown."""
        return self.shape.rank

    @property
    def device(self) -> str:
        """Always the CPU."""
        return "/job:localhost/replica:0/task:0/device:CPU:0"

    def get_shape(self) -> TensorShape:
        """The same as `shape`."""
        return self.shape

    def ref(self) -> Reference:
        """A reference that compares by identity."""
        return Reference(self)

    def __hash__(self) -> int:
        return id(self) >> 4

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if copy is False:
            raise ValueError("a tensor or variable crosses to NumPy by copy, so copy=False fails")

        array = self._as_tensor()._to_array()
        return array if dtype is None else array.astype(dtype, copy=False)

    def __dlpack__(self, *, copy: bool | None = None, **options: Any) -> Any:
        if copy is False:
            raise BufferError("a tensor or variable crosses by copy, so copy=False fails")
        return rawops._tensors.dlpack.to_capsule(self._as_tensor(), **options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_CPU, 0

    def _item(self, use: str) -> Any:
        """The only element, as a Python number, for the function `use`."""
        return self._as_tensor()._item(use)

    def __bool__(self) -> bool:
        return bool(self._item("bool"))

    def __float__(self) -> float:
        return float(self._item("float"))

    def __int__(self) -> int:
        return int(self._item("int"))

    def __index__(self) -> int:
        if not self.dtype.is_integer or self.shape.rank:
            raise TypeError(
                f"an index must be an integer scalar, but this is {self.dtype.name} "
                f"of shape {self.shape}"
            )
        return operator.index(self._item("index"))

    def __format__(self, format_spec: str) -> str:
        if self._eager is None or not self.dtype.is_numpy_compatible:
            return format(str(self), format_spec)
        return format(self._item("format") if self.ndim == 0 else self.numpy(), format_spec)

    def __len__(self) -> int:
        shape = self.shape
        if shape.rank == 0:
            raise TypeError("a scalar has no length, and cannot be iterated over")

        length: int | None = shape[0]
        if length is None:
            length = int(rawops.shape(self)[0]._item("len"))
        return length

    def __iter__(self) -> Iterator[Tensor]:
        value = self._as_tensor()
        if value._eager is None:
            return iter(value)
        return map(value.__getitem__, range(len(value)))

    def __getitem__(self, key: Any) -> Tensor:
        raise NotImplementedError

    if TYPE_CHECKING:

        def __add__(self, other: TensorLike) -> Tensor: ...
        def __eq__(self, other: TensorLike) -> Tensor: ...  # type: ignore[override]
        def __ne__(self, other: TensorLike) -> Tensor: ...  # type: ignore[override]
        def __neg__(self) -> Tensor: ...

        __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __add__
        __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = __add__
        __pow__ = __rpow__ = __matmul__ = __rmatmul__ = __add__
        __and__ = __rand__ = __or__ = __ror__ = __xor__ = __rxor__ = __add__
        __lt__ = __le__ = __gt__ = __ge__ = __add__
        __pos__ = __abs__ = __invert__ = __neg__
