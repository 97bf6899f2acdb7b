"""What all optimizers share: state beside a variable, the forms of a gradient, and atomic steps."""

from __future__ import annotations

import re
import weakref
from collections.abc import Callable, Iterable
from typing import Any

import rawops
from rawops import DType, Tensor
from rawops._runtime import TensorLike, convert, mode, scopes, shortcuts

from .._graphs.graph import control_dependencies, init_scope, name_scope
from .._ops.elementwise import cast
from .._ops.tensors import IndexedSlices
from .row_tables import RowTable
from .variable import Variable

# For each optimizer that is attached to a store: what attaches the state that it makes later.
new_state_hooks: weakref.WeakKeyDictionary[Any, Callable[[Any], None]] = weakref.WeakKeyDictionary()


def report_new_state(optimizer: Any) -> None:
    """Let a store attach an optimizer's new slots, and then a waiting restore fill them."""
    if new_state_hooks and (hook := new_state_hooks.get(optimizer)):
        hook(optimizer)
    if optimizer._on_new_state:
        optimizer._on_new_state()


def plain_name(value: Any) -> str:
    """The name of a variable or a graph's tensor, without the number of the output."""
    return re.sub(r":\d+$", "", value.name)


@scopes.scope
def beside(primary: Any) -> None:
    """A context that makes variables where `primary` lives, outside any function."""
    if primary._eager is None:
        scopes.include(primary.graph.as_default())
    scopes.include(init_scope())


def new_slot(
    primary: Any, name: str, fill: float | None, kind: Callable[..., Variable] = Variable
) -> Variable:
    """A variable like `primary` that is full of `fill`, or with None starts at its value."""
    is_fixed = primary.shape.is_fully_defined()

    def start() -> Tensor:
        return primary.initialized_value() if isinstance(primary, Variable) else convert(primary)

    with beside(primary), name_scope(None):
        if fill is None:
            value = start()
        else:
            shape = primary.shape if is_fixed else rawops.shape(start())
            value = rawops.fill(shape, convert(fill, primary.dtype))
        slot = kind(value, trainable=False, name=name, validate_shape=is_fixed)

    if isinstance(primary, Variable) and isinstance(slot, Variable):
        slot._renamed = primary._renamed
        if (part := primary._part) and plain_name(primary) in slot._name:
            slot._part = part._replace(name=slot._name.replace(plain_name(primary), part.name, 1))
    return slot


def as_scalar(value: TensorLike, dtype: DType) -> Tensor:
    """A hyperparameter as a tensor of a variable's dtype."""
    tensor = convert(value, dtype)
    return tensor if tensor.dtype is dtype else rawops.cast(tensor, DstT=dtype)


def checked_gradient(gradient: Any, variable: Variable) -> Any:
    """A gradient as a tensor, or `IndexedSlices` of tensors, that suits the variable."""
    dtype, is_sparse = variable.dtype, isinstance(gradient, IndexedSlices)
    if not dtype.is_floating:
        raise ValueError(f"only floats can be trained, but {variable.name} is {dtype.name}")

    values = convert(gradient.values if is_sparse else gradient, dtype)
    expected, shape = variable.shape, values.shape
    fits = (
        expected[1:].is_compatible_with(shape[1:])
        if is_sparse
        else expected._dims == shape._dims or expected.is_compatible_with(shape)
    )
    if not fits:
        raise ValueError(f"{variable.name} has the shape {expected}, but its gradient has {shape}")
    if is_sparse:
        return IndexedSlices(values, convert(gradient.indices), gradient.dense_shape)
    return values


def cast_gradient(gradient: Any, variable: Variable | RowTable) -> Any:
    """A gradient in the variable's dtype."""
    return gradient if gradient.dtype is variable.dtype else cast(gradient, variable.dtype)


def densified(gradient: Any, variable: Variable) -> Any:
    """A gradient with a row for each of the variable's. Repeated rows add up."""
    if not isinstance(gradient, IndexedSlices):
        return gradient

    indices = rawops.expand_dims(gradient.indices, -1)
    shape = rawops.variable_shape(variable, out_type=indices.dtype)
    return rawops.scatter_nd(indices, gradient.values, shape)


def descend(gradient: Any, variable: Variable, rate: Tensor) -> Any:
    """Subtract a multiple of a gradient. In a graph, the result is the op that does."""
    if isinstance(gradient, IndexedSlices):
        return rawops.resource_scatter_sub(variable, gradient.indices, gradient.values * rate)
    return rawops.resource_apply_gradient_descent(variable, rate, gradient)


def constrain(variable: Variable) -> Any:
    """Apply a variable's constraint, if it has one. In a graph, the result is the op that does."""
    if variable.constraint is None:
        return None
    return variable.assign(variable.constraint(variable.read_value()), read_value=False)


class Step(scopes.Scope):
    """An optimizer's step as one transaction. Slots and the rest join it as they are updated."""

    def __init__(self, variables: Iterable[Any]) -> None:
        self._variables = [each for each in variables if hasattr(each, "_handle")]

    def _enter(self) -> Step:
        pointers = [variable._eager for variable in self._variables]
        self._is_eager = all(pointers) and not (mode.graphs and mode.current_graph())

        if self._is_eager:
            self._transaction = shortcuts.begin_transaction(pointers, grows=True)
        else:
            self._transaction = rawops.begin_transaction(
                [v.handle for v in self._variables], grows=True
            )
        return self

    def commit(self, updates: Iterable[Any]) -> Any:
        """End the step. In a graph, the result is an op that runs these updates and commits."""
        if self._is_eager:
            shortcuts.commit_transaction(self._transaction)
            return None

        with control_dependencies(updates):
            return rawops.commit_transaction(self._transaction)
