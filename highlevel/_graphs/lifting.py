"""The initial value of a variable that is made inside a function, branch or loop.

The variable is made once and at once, so the nodes behind its value run again outside the bodies.
Each runs only once, so variables from one random tensor are equal. Updates that were traced before
a read are rehearsed on a copy of their variable, which the call itself then updates.
"""

from __future__ import annotations

from typing import Any

from rawops import Tensor, errors
from rawops._runtime import GraphTensor, Operation, dtypes, shortcuts
from rawops._runtime.graphs import element_dtype, run_prepared

from .._state.handles import value_if_any
from .bodies import Body


def lifted(tensor: Tensor) -> Tensor:
    """A tensor from inside open bodies, computed in the current context, outside them."""
    return _Lifting(tensor).run() if _is_inside(tensor) else tensor


def _is_inside(tensor: Tensor) -> bool:
    return isinstance(tensor, GraphTensor) and isinstance(tensor.graph, Body)


class _Lifting:
    def __init__(self, tensor: Any) -> None:
        self._bodies: list[Any] = [
            graph for graph in tensor.graph._enclosing() if isinstance(graph, Body)
        ]
        self._sources: dict[Any, Tensor] = {}
        for body in self._bodies:
            self._sources |= body._arguments | body._captures()

        self._target = self._source(tensor)
        self._copies: dict[Any, Tensor] = {}  # By the C handle of each variable that is rehearsed.

    def _source(self, tensor: Tensor) -> Any:
        """What a parameter stands for, through any number of bodies."""
        while tensor in self._sources:
            tensor = self._sources[tensor]
        return tensor

    def _place(self, node: Operation) -> tuple[int, int]:
        """Sorts nodes as they run: an open body comes after all that is around it so far."""
        return -self._bodies.index(node.graph), node._id

    def _handles(self, node: Operation) -> list[Tensor]:
        return [self._source(x) for x in node.inputs if x.dtype is dtypes.resource]

    def _updates_of(self, handle: Tensor) -> list[Operation]:
        """Those before the target, if a call is under way that will run them."""
        outermost = self._bodies[-1]
        if handle._eager is None or outermost._outer or not outermost._is_called:
            return []

        uses = (x for x in self._sources if self._source(x)._eager == handle._eager)
        nodes = (node for use in uses for node in use.consumers() if node._has_effects())
        return [node for node in nodes if self._place(node) < self._place(self._target.op)]

    def _needed_nodes(self) -> list[Operation]:
        found: set[Operation] = set()
        seen_handles = set()
        waiting = [self._target.op]

        while waiting:
            node = waiting.pop()
            if node in found:
                continue
            if node.type == "Placeholder":
                raise _refusal("a loop's variables or on an argument without a value", node)
            found.add(node)

            for source in map(self._source, node.inputs):
                if _is_inside(source) and source not in source.graph._lifted:
                    waiting.append(source.op)
                elif source.dtype is dtypes.resource and source._eager not in seen_handles:
                    seen_handles.add(source._eager)
                    waiting += self._updates_of(source)
        return sorted(found, key=self._place)

    def _copy_variables(self, node: Operation) -> None:
        for handle in self._handles(node):
            if handle._eager is None or self._bodies[-1]._outer:
                raise _refusal("this update", node)
            if handle._eager in self._copies:
                continue

            try:
                value = value_if_any(handle)
            except errors.InvalidArgumentError:
                raise _refusal("an update of anything but a variable", node) from None
            dtype: Any = element_dtype(handle)
            self._copies[handle._eager] = shortcuts.new_variable(dtype, None, value)

    def _value(self, tensor: Tensor) -> Tensor:
        source = self._source(tensor)
        value: Tensor = source.graph._lifted[source] if _is_inside(source) else source
        return self._copies.get(value._eager, value)

    def run(self) -> Tensor:
        """The target's value."""
        target = self._target
        is_known = not _is_inside(target) or target in target.graph._lifted
        nodes = [] if is_known else self._needed_nodes()

        for node in filter(Operation._has_effects, nodes):
            self._copy_variables(node)

        for node in nodes:
            inputs = list(map(self._value, node.inputs))
            values = run_prepared(node._call(), node.type, inputs, len(node.outputs))
            for output, value in zip(node.outputs, values, strict=True):
                node.graph._lifted.setdefault(output, value)  # type: ignore[attr-defined]
        return self._value(target)


def _refusal(what: str, node: Operation) -> ValueError:
    return ValueError(
        f"a variable is made once, so its initial value cannot depend on {what}, but this one "
        f"depends on {node._describe()}"
    )
