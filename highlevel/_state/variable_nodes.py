"""The members of a variable that give its nodes in a graph. In eager mode most are unavailable."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import rawops
from rawops import Tensor, errors
from rawops._runtime import GraphTensor, Operation, TensorLike, mode, twofold
from rawops._runtime.graphs import session_or_default

from .._graphs.control_flow import cond

if TYPE_CHECKING:
    from .variable import Variable


class Update(NamedTuple):
    """What the result of an update in a session's graph knows of that update."""

    variable: Any
    op: Operation
    value: Tensor  # The value just after it.


# What TensorFlow raises where an eager variable lacks a member.
_LACKING: dict[str, type[Exception]] = {"graph": AttributeError, "op": AttributeError}
_LACKING |= {"eval": RuntimeError, "initial_value": RuntimeError}


def _graph_handle(self: Variable, member: str) -> GraphTensor:
    if self._eager is not None:
        message = f"only a variable in a graph has `{member}`"
        if member in _LACKING:
            raise twofold(_LACKING[member], errors.UnavailableError, message)
        raise errors.UnavailableError(message)
    handle: GraphTensor = self._handle
    return handle


def consumers(self: Variable) -> list[Operation]:
    """In a graph, the ops that take the handle."""
    return _graph_handle(self, "consumers").consumers()


def outputs(self: Variable) -> list[Tensor]:
    """In a graph, `[value_handle]`."""
    _graph_handle(self, "outputs")
    return [self._as_tensor()]


def graph(self: Variable) -> Any:
    """In a graph, that graph."""
    return _graph_handle(self, "graph").graph


def op(self: Variable) -> Operation:
    """In a graph, the op that gives the handle; for the result of an update, that update.

    In `function` every update runs, in order, so there the first serves for both.
    """
    if self._eager is not None and (graph := mode.current_graph()) and graph._keeps_effects:
        return graph._capture(self._as_handle()).op
    if self._updated:
        return self._updated.op
    return self._imported or _graph_handle(self, "op").op


def initial_value(self: Variable) -> Tensor | None:
    """In a graph, the tensor that the initializer assigns."""
    _graph_handle(self, "initial_value")
    return self._initial_value


def initialized_value(self: Variable) -> Tensor:
    """The value, or the initial value while there is none. It suits another's initializer."""
    if self._eager is not None or self._initial_value is None:
        return self._as_tensor()

    has_value = rawops.var_is_initialized_op(self)
    value: Tensor = cond(has_value, self._as_tensor, lambda: self._initial_value)
    return value


def eval(self: Variable, session: Any = None, feed_dict: Any = None) -> Any:
    """The value in a session, by default the current one."""
    _graph_handle(self, "eval")
    return session_or_default(session).run(self, feed_dict)


def load(self: Variable, value: TensorLike, session: Any = None) -> None:
    """Give the variable a value now. In a graph that takes a session, and adds no node."""
    if self._eager is not None:
        self.assign(value)
    elif self._initializer is None:
        raise ValueError("`load` feeds the initial value, but this variable has none")
    else:
        session_or_default(session).run(self._initializer, {self._initial_value: value})
