"""The members of a variable that give its nodes in a graph."""

from __future__ import annotations

from typing import Any, NamedTuple

import rawops
from rawops import Tensor, errors
from rawops._runtime import GraphTensor, Operation, TensorLike, VariableCore, session_or_default

from .._graphs.control_flow import cond


class Update(NamedTuple):
    """What the result of an update in a session's graph knows of that update."""

    variable: Any
    op: Operation
    value: Tensor  # The value just after it.


class Nodes(VariableCore):
    """What a variable has in a graph. In eager mode, most of these raise `UnavailableError`."""

    _handle: Any
    _initial_value: Tensor | None
    _initializer: Operation | None = None
    _updated: Update | None = None

    @property
    def initializer(self) -> Any:
        """In a graph, the op that assigns the initial value. In eager mode, None."""
        return self._initializer

    def _graph_handle(self, member: str) -> GraphTensor:
        if self._eager is not None:
            raise errors.UnavailableError(f"only a variable in a graph has `{member}`")
        handle: GraphTensor = self._handle
        return handle

    @property
    def consumers(self) -> list[Operation]:
        """In a graph, the ops that take the handle."""
        return self._graph_handle("consumers").consumers()

    @property
    def outputs(self) -> list[Tensor]:
        """In a graph, `[value_handle]`."""
        self._graph_handle("outputs")
        return [self._as_tensor()]

    @property
    def graph(self) -> Any:
        """In a graph, that graph."""
        return self._graph_handle("graph").graph

    @property
    def op(self) -> Operation:
        """In a graph, the op that gives the handle; for the result of an update, that update."""
        return self._updated.op if self._updated else self._graph_handle("op").op

    @property
    def initial_value(self) -> Tensor | None:
        """In a graph, the tensor that the initializer assigns."""
        self._graph_handle("initial_value")
        return self._initial_value

    def initialized_value(self) -> Tensor:
        """The value, or the initial value while there is none. It suits another's initializer."""
        if self._eager is not None or self._initial_value is None:
            return self._as_tensor()

        has_value = rawops.var_is_initialized_op(self)
        value: Tensor = cond(has_value, self._as_tensor, lambda: self._initial_value)
        return value

    def eval(self, session: Any = None, feed_dict: Any = None) -> Any:
        """The value in a session, by default the current one."""
        self._graph_handle("eval")
        return session_or_default(session).run(self, feed_dict)

    def load(self, value: TensorLike, session: Any = None) -> None:
        """Give the variable a value now. In a graph that takes a session, and adds no node."""
        if self._eager is not None:
            self.assign(value)
        elif self._initializer is None:
            raise ValueError("`load` feeds the initial value, but this variable has none")
        else:
            session_or_default(session).run(self._initializer, {self._initial_value: value})
