"""`Variable` with TensorFlow's signature and its few different members."""

from __future__ import annotations

import abc
import enum
import functools
import inspect
import threading
from collections.abc import Callable, Sequence
from typing import Any

import highlevel
from highlevel._graphs.graph import scoped_name
from highlevel._unsupported import refuse
from rawops import Tensor
from rawops._runtime import DTypeLike, ShapeLike, TensorLike, scopes


class VariableSynchronization(enum.Enum):
    """When the replicas of a variable agree. One that is `ON_READ` is not trainable by default."""

    AUTO, NONE, ON_WRITE, ON_READ = range(4)


class VariableAggregation(enum.Enum):
    """How the replicas of a variable are combined. There is only one, so all come to the same."""

    NONE, SUM, MEAN, ONLY_FIRST_REPLICA = range(4)
    ONLY_FIRST_TOWER = ONLY_FIRST_REPLICA


class _Creators(threading.local):
    open: tuple[Callable[..., Any], ...] = ()


_creators = _Creators()


@scopes.scope
def variable_creator_scope(variable_creator: Callable[..., Any]) -> None:
    """A context in which this thread's `Variable(...)` is `variable_creator(make, **arguments)`.

    `make` takes the arguments, changed or not, to the creator around this one or to the class.
    """
    scopes.assign(_creators, "open", (*_creators.open, variable_creator))


class Creating(abc.ABCMeta):
    """Sends the calls of our classes of variables, but not of users', through the creators."""

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        construct = super().__call__
        if not _creators.open or not cls.__module__.startswith("highlevel."):
            return construct(*args, **kwargs)

        given = inspect.signature(functools.partial(cls.__init__, None)).bind(*args, **kwargs)  # type: ignore[misc]
        given.apply_defaults()

        def make(**arguments: Any) -> Any:  # The others are messages from one creator to another.
            return construct(**{k: v for k, v in arguments.items() if k in given.arguments})

        for creator in _creators.open:
            make = functools.partial(creator, make)
        return make(**given.arguments)


class Variable(highlevel.Variable, metaclass=Creating):
    """`highlevel.Variable`, but the name ends in ":0" and `value()` is a method."""

    __module__ = "highlevel.compat.v2"  # An old pickle loads this class without that module.

    synchronization = VariableSynchronization.AUTO
    aggregation = VariableAggregation.NONE

    def __init__(
        self,
        initial_value: TensorLike = None,
        trainable: bool | None = None,
        validate_shape: bool = True,
        caching_device: Any = None,
        name: str | None = None,
        variable_def: Any = None,
        dtype: DTypeLike = None,
        import_scope: Any = None,
        constraint: Callable[[Tensor], Tensor] | None = None,
        synchronization: Any = VariableSynchronization.AUTO,
        aggregation: Any = VariableAggregation.NONE,
        shape: ShapeLike = None,
        *,
        collections: Sequence[str] | None = None,
    ) -> None:
        refuse(variable_def=variable_def, import_scope=import_scope)
        if initial_value is None:
            raise ValueError("initial_value must be given")

        if synchronization not in (None, Variable.synchronization):
            self.synchronization = VariableSynchronization(synchronization)
        if aggregation not in (None, Variable.aggregation):
            self.aggregation = VariableAggregation(aggregation)
        if trainable is None:
            trainable = self.synchronization is not VariableSynchronization.ON_READ

        super().__init__(
            initial_value,
            trainable,
            dtype=dtype,
            shape=shape,
            name=name,
            validate_shape=validate_shape,
            constraint=constraint,
            collections=collections,
        )

    def _take_name(self, name: str) -> None:
        self._name = scoped_name(name)

    @property
    def name(self) -> str:
        """The name, with ":0" at its end."""
        return self._name + ":0"

    def value(self) -> Tensor:
        """A snapshot of the value."""
        return self._as_tensor()
