"""Sharing variables by name: `variable_scope` and `get_variable`."""

from __future__ import annotations

import dataclasses
import enum
import functools
import inspect
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import highlevel
from highlevel import GraphKeys, TensorShape, as_dtype, init_scope, name_scope
from highlevel._graphs.graph import outermost_graph, top_name_scope
from rawops._runtime import DTypeLike, Operand, ShapeLike, graph_for, scopes
from rawops._runtime.graphs import user_line

from .._variable import VariableAggregation, VariableSynchronization
from ._openings import Openings
from ._penalties import add_penalty
from ._variables import Variable

if TYPE_CHECKING:
    from ._templates import Template

__all__ = [
    "AUTO_REUSE",
    "VariableScope",
    "get_local_variable",
    "get_variable",
    "get_variable_scope",
    "no_regularizer",
    "variable_scope",
]

_Function = Callable[..., Any]


class _Reuse(enum.Enum):
    AUTO_REUSE = 1


AUTO_REUSE = _Reuse.AUTO_REUSE
"""As `reuse`: share the variable if it exists, and else make it."""


@dataclasses.dataclass(eq=False)
class VariableScope:
    """A prefix for the names that `get_variable` is given, and defaults for its arguments."""

    reuse: Any = False
    name: str = ""
    initializer: Any = None
    regularizer: _Function | None = None
    custom_getter: _Function | None = None
    constraint: _Function | None = None
    dtype: DTypeLike = highlevel.float32
    original_name_scope: str = ""
    partitioner: _Function | None = None
    caching_device: Any = None
    use_resource: bool | None = None

    def reuse_variables(self) -> None:
        """From now on, `get_variable` in this scope shares variables and makes none."""
        self.reuse = True

    def set_initializer(self, initializer: Any) -> None:
        """Change the default initializer."""
        self.initializer = initializer

    def set_regularizer(self, regularizer: _Function | None) -> None:
        """Change the default regularizer."""
        self.regularizer = regularizer

    def set_dtype(self, dtype: DTypeLike) -> None:
        """Change the default dtype."""
        self.dtype = dtype

    def set_partitioner(self, partitioner: _Function | None) -> None:
        """Change the default partitioner."""
        self.partitioner = partitioner

    def set_custom_getter(self, custom_getter: _Function | None) -> None:
        """Change the function that `get_variable` goes through."""
        self.custom_getter = custom_getter

    def set_caching_device(self, caching_device: Any) -> None:
        """Change `caching_device`, which has no effect on one CPU."""
        self.caching_device = caching_device

    def set_use_resource(self, use_resource: bool | None) -> None:
        """Change `use_resource`. Every variable is a resource variable, whatever it says."""
        self.use_resource = use_resource

    def get_variable(self, _: Any, name: str, *args: Any, reuse: Any = None, **kwargs: Any) -> Any:
        """`get_variable` in this scope. The first argument stands for TensorFlow's store."""
        with variable_scope(self, reuse=reuse, auxiliary_name_scope=False):
            return get_variable(name, *args, **kwargs)

    def get_collection(self, name: str) -> list[Any]:
        """The part of a collection that is in this scope."""
        return highlevel.get_collection(name, self._full_name(""))

    def global_variables(self) -> list[Any]:
        """The global variables in this scope."""
        return self.get_collection(GraphKeys.GLOBAL_VARIABLES)

    def local_variables(self) -> list[Any]:
        """The local variables in this scope."""
        return self.get_collection(GraphKeys.LOCAL_VARIABLES)

    def trainable_variables(self) -> list[Any]:
        """The trainable variables in this scope."""
        return self.get_collection(GraphKeys.TRAINABLE_VARIABLES)

    def _full_name(self, name: str) -> str:
        return f"{self.name}/{name}" if self.name else name


ByName = dict[str, tuple[Any, str]]  # Each variable, and the line that made it.


class _State(threading.local):
    """What a thread has open in one graph, or in eager mode."""

    def __init__(self, store: ByName | None) -> None:
        self.store = store
        self.scope = VariableScope()
        self.openings = Openings()
        self.templates: tuple[Template, ...] = ()  # The innermost is first.


# Eager mode keeps no variable alive, so there only a template has a store.
eager_state = _State(None)


def current_state() -> _State:
    """This thread's, for the outermost graph or for eager mode."""
    graph = outermost_graph()
    if graph is None:
        return eager_state

    state: _State = vars(graph).setdefault("_variable_scopes", _State({}))
    return state


def get_variable_scope() -> VariableScope:
    """The innermost open `variable_scope`."""
    return current_state().scope


@scopes.scope
def variable_scope(
    name_or_scope: str | VariableScope | None,
    default_name: str | None = None,
    values: Sequence[Any] | None = None,
    initializer: Any = None,
    regularizer: _Function | None = None,
    caching_device: Any = None,
    partitioner: Any = None,
    custom_getter: _Function | None = None,
    reuse: Any = None,
    dtype: DTypeLike = None,
    use_resource: bool | None = None,
    constraint: _Function | None = None,
    auxiliary_name_scope: bool = True,
) -> VariableScope:
    """A context that prefixes the names given to `get_variable`, and sets its defaults.

    A name nests in the current scope, and a `VariableScope` is opened as it was. With None,
    `default_name` is made unique. `reuse` is True or `AUTO_REUSE`, and inner scopes inherit it.
    """
    if not isinstance(
        default_name if name_or_scope is None else name_or_scope, str | VariableScope
    ):
        raise TypeError("variable_scope needs a name, a VariableScope, or else a default_name")
    if name_or_scope is None and reuse:
        raise ValueError("reuse needs a name or a scope: a default_name is new each time")

    if graph := graph_for(values or ()):
        scopes.include(graph.as_default())
    state = current_state()
    outer = state.scope

    if isinstance(name_or_scope, VariableScope):
        scope = dataclasses.replace(name_or_scope)
        label = scope.name.rpartition("/")[2]
    else:
        label = default_name or "" if name_or_scope is None else name_or_scope
        name = outer._full_name(label)
        name = state.openings.unused(name) if name_or_scope is None else name
        scope = dataclasses.replace(outer, name=name)

    if label and auxiliary_name_scope:
        prefix = scopes.include(name_scope(label))
        if not isinstance(name_or_scope, VariableScope):
            scope.original_name_scope = prefix

    given = {"initializer": initializer, "regularizer": regularizer, "dtype": dtype}
    given |= {"constraint": constraint, "reuse": reuse or None, "partitioner": partitioner}
    given |= {"caching_device": caching_device, "use_resource": use_resource}
    vars(scope).update({key: value for key, value in given.items() if value is not None})
    if custom_getter is not None:
        scope.custom_getter = _chained(custom_getter, scope.custom_getter)

    # Afterwards default names start again, so that a second pass finds the same ones.
    if isinstance(name_or_scope, VariableScope):
        scopes.assign(state, "openings", state.openings.overlay())
    else:
        scopes.on_exit(state.openings.close, scope.name)

    scopes.assign(state, "scope", scope)
    state.openings.open(scope.name)
    return scope


def _chained(inner: _Function, outer: _Function | None) -> _Function:
    if outer is None:
        return inner

    def both(getter: _Function, *args: Any, **options: Any) -> Any:
        return _call_getter(inner, functools.partial(_call_getter, outer, getter), *args, **options)

    return both


# A custom getter need not take these while they have their defaults.
_RARER_OPTIONS = {
    "aggregation": VariableAggregation.NONE,
    "caching_device": None,
    "constraint": None,
    "partitioner": None,
    "synchronization": VariableSynchronization.AUTO,
    "use_resource": None,
}


def _call_getter(custom: _Function, getter: _Function, /, *args: Any, **options: Any) -> Any:
    taken = inspect.signature(custom).parameters
    if all(parameter.kind is not parameter.VAR_KEYWORD for parameter in taken.values()):
        for key in _RARER_OPTIONS.keys() & options.keys() - taken.keys():
            if options[key] is _RARER_OPTIONS[key] or key in ("caching_device", "use_resource"):
                del options[key]
    return custom(getter, *args, **options)


def no_regularizer(_: Any) -> None:
    """A regularizer that turns off that of the scope."""


def get_variable(
    name: str,
    shape: ShapeLike = None,
    dtype: DTypeLike = None,
    initializer: Any = None,
    regularizer: _Function | None = None,
    trainable: bool | None = None,
    collections: Sequence[str] | None = None,
    caching_device: Any = None,
    partitioner: Any = None,
    validate_shape: bool = True,
    use_resource: bool | None = None,
    custom_getter: _Function | None = None,
    constraint: _Function | None = None,
    synchronization: Any = VariableSynchronization.AUTO,
    aggregation: Any = VariableAggregation.NONE,
) -> Any:
    """The variable of a name in the current scope: a new one, or under `reuse` the existing one.

    `initializer` is a value, or a function of a shape and a dtype. By default floats are drawn by
    `glorot_uniform`, and the rest are zeros. What `regularizer` gives for a new variable joins
    `GraphKeys.REGULARIZATION_LOSSES`. Under a `partitioner`, all but a scalar comes in parts.
    In eager mode only a template shares variables.
    """
    scope = get_variable_scope()
    initializer = scope.initializer if initializer is None else initializer
    if dtype is None and (initializer is None or callable(initializer)):
        dtype = scope.dtype

    if trainable is None:
        trainable = synchronization is not VariableSynchronization.ON_READ

    options = {"name": scope._full_name(name), "shape": shape, "dtype": dtype}
    options |= {"initializer": initializer, "regularizer": regularizer or scope.regularizer}
    options |= {"reuse": scope.reuse, "trainable": trainable, "collections": collections}
    options |= {"validate_shape": validate_shape, "constraint": constraint or scope.constraint}
    options |= {"partitioner": partitioner or scope.partitioner, "use_resource": use_resource}
    options |= {"caching_device": caching_device or scope.caching_device}
    options |= {"synchronization": synchronization, "aggregation": aggregation}

    getter = custom_getter or scope.custom_getter
    return _get(**options) if getter is None else _call_getter(getter, _get, **options)


def get_local_variable(name: str, *args: Any, **kwargs: Any) -> Any:
    """As `get_variable`, but the variable is local and not trainable."""
    call = inspect.signature(get_variable).bind(name, *args, **kwargs).arguments
    collections = [*(call.get("collections") or ()), GraphKeys.LOCAL_VARIABLES]
    call.update(collections=collections, trainable=False)
    return get_variable(**call)


def _get(
    name: str,
    shape: ShapeLike = None,
    dtype: DTypeLike = None,
    initializer: Any = None,
    regularizer: _Function | None = None,
    reuse: Any = None,
    partitioner: _Function | None = None,
    **options: Any,
) -> Any:
    store, static = current_state().store, _static_shape(name, shape)
    if store is not None and name in store:
        return _shared(name, *store[name], static, dtype, reuse)
    if store is not None and reuse is True:
        raise ValueError(
            f"variable {name} does not exist, or `get_variable` did not make it: to make it where "
            "it is missing, open the scope with reuse=AUTO_REUSE"
        )

    make: _Function = functools.partial(_new, dtype=dtype, regularizer=regularizer, **options)
    if partitioner is None:
        return make(name, _initial_value(name, static, dtype, initializer))
    return _stored(name, _in_parts(name, static, dtype, initializer, partitioner, make))


def _stored(name: str, variable: Any) -> Any:
    if (store := current_state().store) is not None:
        store[name] = variable, "{}:{}".format(*user_line())
    return variable


def _new(name: str, value: Any, regularizer: _Function | None, **options: Any) -> Any:
    with top_name_scope() as prefix:
        variable = Variable(value, name=name, **options)
    if prefix:
        variable._renamed = name, prefix + name

    path = name
    child: object = variable
    for template in current_state().templates:
        if template._adopt(path, child):
            path, child = template.variable_scope.name, template

    if regularizer is not None:
        add_penalty(variable, name, regularizer)
    return _stored(name, variable)


def _in_parts(
    name: str, shape: TensorShape, dtype: DTypeLike, initializer: Any, rule: Any, make: _Function
) -> Any:
    from ._partitions import partitioned

    is_value = initializer is not None and not callable(initializer)
    value = initializer if is_value else _initial_value(name, shape, dtype, initializer)
    with init_scope():
        whole = highlevel.convert_to_tensor(value() if callable(value) else value, dtype)
        shape.assert_is_compatible_with(whole.shape)
        return make(name, whole) if whole.shape.rank == 0 else partitioned(name, whole, rule, make)


def _static_shape(name: str, shape: Any) -> TensorShape:
    if isinstance(shape, int):
        shape = [shape]
    parts = shape if isinstance(shape, list | tuple) else [shape]

    if any(isinstance(part, Operand) and part._eager is None for part in parts):
        raise TypeError(
            f"the shape of {name} must be known now, but it holds a tensor. If only a run "
            "knows it, write `get_variable(name, initializer=zeros(shape), validate_shape=False)`"
        )
    return TensorShape(shape)


def _shared(
    name: str, variable: Variable, origin: str, shape: TensorShape, dtype: DTypeLike, reuse: Any
) -> Variable:
    if not reuse:
        raise ValueError(
            f"variable {name} already exists, made at {origin}: to share it, open the scope with "
            "reuse=True or reuse=AUTO_REUSE"
        )
    if not shape.is_compatible_with(variable.shape):
        raise ValueError(f"variable {name} has the shape {variable.shape}, not {shape}")
    if dtype is not None and as_dtype(dtype) is not variable.dtype:
        raise ValueError(f"variable {name} is {variable.dtype.name}, not {as_dtype(dtype).name}")
    return variable


def _initial_value(name: str, shape: TensorShape, dtype: DTypeLike, initializer: Any) -> Any:
    if initializer is None:
        is_float = as_dtype(dtype or highlevel.float32).is_floating
        initializer = (
            highlevel.initializers.GlorotUniform if is_float else highlevel.zeros_initializer
        )
    if isinstance(initializer, type):
        initializer = initializer()

    if not callable(initializer):
        if shape.rank is not None:
            raise ValueError(f"the initializer of {name} is a value, so leave out the shape")
        return initializer

    parameters = inspect.signature(initializer).parameters
    if shape.is_fully_defined() and parameters:
        extra = {"partition_info": None} if "partition_info" in parameters else {}
        return lambda: initializer(shape.as_list(), dtype=dtype, **extra)
    if any(p.default is p.empty for p in parameters.values()):
        raise ValueError(
            f"the shape of the new variable {name} must be fully defined, but it is {shape}. For "
            "an open one, give a tensor as the initializer, and validate_shape=False"
        )
    return initializer
