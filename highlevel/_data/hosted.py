"""Values that live in Python, such as datasets, and how a graph has Python work on them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeVar

from rawops import Tensor, TensorSpec
from rawops._runtime import GraphTensor, dtypes, graph_for
from rawops._runtime.callbacks import add_callback, handle_for, object_in

from .structure import Element, Structure, parts_of, with_parts

_Hosted = TypeVar("_Hosted", bound="Hosted")


class Hosted:
    """A dataset, an iterator or an optional. It crosses into functions and loops as one tensor."""

    _spec_class: ClassVar[type[HostedSpec]]

    # The Python object that does the work, or in a graph the handle that will hold one.
    _state: Any
    _structure: Structure

    @classmethod
    def _of(cls: type[_Hosted], state: Any, structure: Structure) -> _Hosted:
        value = object.__new__(cls)
        value._state, value._structure = state, structure
        return value

    @classmethod
    def _made(
        cls: type[_Hosted], make: Callable[..., Any], structure: Structure, *arguments: Any
    ) -> _Hosted:
        """One whose state is `make(*arguments)`: at once, or each time that the graph runs."""
        if _graph_of(arguments) is None:
            return cls._of(make(*arguments), structure)

        (handle,) = computed(lambda *values: [handle_for(make(*values))], _HANDLE, *arguments)
        return cls._of(handle, structure)

    @property
    def element_spec(self) -> Any:
        """The structure of an element, with a spec for each of its tensors."""
        return self._structure.spec

    def _components(self) -> Sequence[Tensor]:
        return [self._state if isinstance(self._state, Tensor) else handle_for(self._state)]

    def _with_components(self, tensors: Sequence[Tensor]) -> Any:
        return self._of(_state_in(tensors[0]), self._structure)

    def _spec(self) -> HostedSpec:
        return self._spec_class(self.element_spec)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} element_spec={self.element_spec}>"


class HostedSpec:
    """What one trace of a `function` knows of such an argument: the spec of its elements."""

    _value_class: ClassVar[type[Hosted]]

    def __init__(self, element_spec: Any) -> None:
        self.element_spec = element_spec
        self._structure = Structure(element_spec)

    def is_compatible_with(self, spec_or_value: Any) -> bool:
        """Whether a value or a spec is of this kind, and its elements may fit."""
        if not isinstance(spec_or_value, type(self) | self._value_class):
            return False
        try:
            self._structure.common(spec_or_value._structure, "elements")
        except TypeError:
            return False

        pairs = zip(self._structure.specs, spec_or_value._structure.specs, strict=True)
        return all(ours is None or ours.is_compatible_with(theirs) for ours, theirs in pairs)

    def _components(self) -> Sequence[TensorSpec]:
        return _HANDLE.specs

    def _with_components(self, tensors: Sequence[Tensor]) -> Any:
        return self._value_class._of(_state_in(tensors[0]), self._structure)

    def _spec(self) -> HostedSpec:
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._structure == other._structure

    def __hash__(self) -> int:
        return hash(self._structure)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.element_spec})"


_HANDLE = Structure(TensorSpec([], dtypes.variant))


def _state_in(handle: Tensor) -> Any:
    return handle if handle._eager is None else object_in(handle)


def _graph_parts(argument: Any) -> Sequence[Tensor]:
    """An argument's tensors, if any of them has to wait for a run."""
    if isinstance(argument, Hosted) and not isinstance(argument._state, Tensor):
        return ()
    parts = parts_of(argument)
    return parts if any(isinstance(part, GraphTensor) for part in parts) else ()


def _graph_of(arguments: Sequence[Any]) -> Any:
    return graph_for(part for argument in arguments for part in _graph_parts(argument))


def computed(
    function: Callable[..., Element], result: Structure, *arguments: Any, name: str = "Dataset"
) -> Element:
    """`function(*arguments)` with eager arguments: at once, or each time that the graph runs."""
    graph = _graph_of(arguments)
    if graph is None:
        return function(*arguments)

    waiting = list(map(_graph_parts, arguments))

    def callback(*tensors: Tensor) -> list[Tensor]:
        rest = iter(tensors)
        values = [
            with_parts(argument, [next(rest) for _ in parts]) if parts else argument
            for argument, parts in zip(arguments, waiting, strict=True)
        ]
        return result.tensors(function(*values))

    inputs = [part for parts in waiting for part in parts]
    node = add_callback(graph, callback, inputs, result.tensor_specs, name)
    return result.leaves(list(node.outputs))
