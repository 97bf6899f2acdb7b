"""TensorFlow 1's `Variable`, and its functions that update and initialize state."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import highlevel
from highlevel import GraphKeys, get_collection, variables_initializer
from highlevel._state.slots import plain_name
from rawops import Tensor
from rawops._runtime import DTypeLike, ShapeLike, TensorLike

from .. import _variable

__all__ = [
    "Variable",
    "assign",
    "assign_add",
    "assign_sub",
    "batch_scatter_update",
    "count_up_to",
    "initialize_all_tables",
    "initialize_all_variables",
    "is_variable_initialized",
    "local_variables",
    "local_variables_initializer",
    "model_variables",
    "moving_average_variables",
    "report_uninitialized_variables",
    "scatter_add",
    "scatter_div",
    "scatter_max",
    "scatter_min",
    "scatter_mul",
    "scatter_nd_add",
    "scatter_nd_sub",
    "scatter_nd_update",
    "scatter_sub",
    "scatter_update",
    "tables_initializer",
]


class _AnyVariable(_variable.Creating):
    def __instancecheck__(cls, instance: Any) -> bool:
        """To `isinstance`, a variable of either API is one of this."""
        return issubclass(type(instance), highlevel.Variable if cls is Variable else cls)


class Variable(_variable.Variable, metaclass=_AnyVariable):
    """A variable, with TensorFlow 1's order of arguments. Every one is a resource variable."""

    def __init__(
        self,
        initial_value: TensorLike = None,
        trainable: bool | None = None,
        collections: Sequence[str] | None = None,
        validate_shape: bool = True,
        caching_device: Any = None,
        name: str | None = None,
        variable_def: Any = None,
        dtype: DTypeLike = None,
        expected_shape: ShapeLike = None,
        import_scope: Any = None,
        constraint: Callable[[Tensor], Tensor] | None = None,
        use_resource: bool | None = None,
        synchronization: Any = _variable.VariableSynchronization.AUTO,
        aggregation: Any = _variable.VariableAggregation.NONE,
        shape: ShapeLike = None,
    ) -> None:
        super().__init__(
            initial_value,
            trainable,
            validate_shape,
            name=name,
            variable_def=variable_def,
            dtype=dtype,
            import_scope=import_scope,
            constraint=constraint,
            synchronization=synchronization,
            aggregation=aggregation,
            shape=shape,
            collections=collections,
        )


def assign(
    ref: Any,
    value: TensorLike,
    validate_shape: bool | None = None,
    use_locking: bool | None = None,
    name: str | None = None,
) -> Any:
    """Replace the value of a variable, or of a slice of one."""
    if isinstance(ref, highlevel.Variable):
        return ref.assign(value, name=name, validate_shape=validate_shape)
    return ref.assign(value, name=name)


def assign_add(
    ref: Any, value: TensorLike, use_locking: bool | None = None, name: str | None = None
) -> Any:
    """Add to a variable, or to a slice of one."""
    return ref.assign_add(value, name=name)


def assign_sub(
    ref: Any, value: TensorLike, use_locking: bool | None = None, name: str | None = None
) -> Any:
    """Subtract from a variable, or from a slice of one."""
    return ref.assign_sub(value, name=name)


def _scatter(method: str) -> Callable[..., Any]:
    def scatter(
        ref: Any,
        indices: TensorLike,
        updates: TensorLike,
        use_locking: bool = True,
        name: str | None = None,
    ) -> Any:
        if isinstance(ref, highlevel.Variable):
            return getattr(ref, method)(indices, updates, name=name)
        raise TypeError(
            f"{method} updates a whole variable, but ref is {ref!r:.80}: tensors are read-only, "
            "and a slice of a variable has `assign`, `assign_add` and `assign_sub`"
        )

    scatter.__name__ = scatter.__qualname__ = method
    scatter.__doc__ = f"`ref.{method}(indices, updates)`."
    return scatter


scatter_update = _scatter("scatter_update")
scatter_add = _scatter("scatter_add")
scatter_sub = _scatter("scatter_sub")
scatter_mul = _scatter("scatter_mul")
scatter_div = _scatter("scatter_div")
scatter_min = _scatter("scatter_min")
scatter_max = _scatter("scatter_max")
scatter_nd_update = _scatter("scatter_nd_update")
scatter_nd_add = _scatter("scatter_nd_add")
scatter_nd_sub = _scatter("scatter_nd_sub")
batch_scatter_update = _scatter("batch_scatter_update")


def count_up_to(ref: highlevel.Variable, limit: int, name: str | None = None) -> Tensor:
    """`ref.count_up_to(limit)`."""
    return highlevel.identity(ref.count_up_to(limit), name)


def local_variables(scope: str | None = None) -> list[Any]:
    """The variables in `GraphKeys.LOCAL_VARIABLES`."""
    return get_collection(GraphKeys.LOCAL_VARIABLES, scope)


def model_variables(scope: str | None = None) -> list[Any]:
    """The variables in `GraphKeys.MODEL_VARIABLES`."""
    return get_collection(GraphKeys.MODEL_VARIABLES, scope)


def moving_average_variables(scope: str | None = None) -> list[Any]:
    """The variables in `GraphKeys.MOVING_AVERAGE_VARIABLES`."""
    return get_collection(GraphKeys.MOVING_AVERAGE_VARIABLES, scope)


def local_variables_initializer() -> Any:
    """An op that initializes all the local variables."""
    return variables_initializer(local_variables())


initialize_all_variables = highlevel.global_variables_initializer


def tables_initializer(name: str = "init_all_tables") -> Any:
    """An op that fills all the static tables of the default graph. In eager mode, None."""
    if highlevel.executing_eagerly():
        return None
    fills = get_collection(GraphKeys.TABLE_INITIALIZERS)
    return highlevel.group(fills, name=name)


initialize_all_tables = tables_initializer


def is_variable_initialized(variable: highlevel.Variable) -> Tensor:
    """Whether a variable has a value, as a boolean tensor."""
    return variable.is_initialized()


def report_uninitialized_variables(
    var_list: Iterable[Any] | None = None, name: str = "report_uninitialized_variables"
) -> Tensor:
    """The names of the variables without a value. By default all are looked at."""
    if var_list is None:
        var_list = highlevel.global_variables() + local_variables()
    variables = list(var_list)

    with highlevel.name_scope(name):
        names = highlevel.constant([plain_name(v) for v in variables], highlevel.string)
        flags = highlevel.convert_to_tensor([v.is_initialized() for v in variables], highlevel.bool)
        return highlevel.boolean_mask(names, ~flags)
