"""One pass over a dataset."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable
from typing import Any

from rawops import Tensor, TensorSpec, errors
from rawops._runtime import convert, dtypes, mode
from rawops._runtime.callbacks import handle_for

from .._ops.making import zeros
from .hosted import Hosted, HostedSpec, computed
from .pipeline import Pipeline
from .structure import Element, Structure

_TRUTH = Structure(TensorSpec([], dtypes.bool))

# While a graph is built, `next` cannot know of the end, so Python's own loop over it has none.
_MOST_TRACED_STEPS = 256
_traced_steps: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()


class Cursor:
    """A place in a pass, which threads may share."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._rest = pipeline.elements()
        self._lock = threading.RLock()

    def take(self) -> Element | None:
        """The next element, or None at the end."""
        with self._lock:
            element = next(self._rest, None)
            if element is None:
                self._rest = iter(())  # This closes files and ends threads.
            return element

    def next(self) -> Element:
        """The same, but the end is an error."""
        element = self.take()
        if element is None:
            raise errors.OutOfRangeError("End of sequence")
        return element


class Optional(Hosted):
    """An element, or nothing."""

    def has_value(self, name: str | None = None) -> Tensor:
        """Whether there is an element."""

        def test(optional: Optional) -> Element:
            return [convert(optional._state is not None)]

        return computed(test, _TRUTH, self, name=name or "HasValue")[0]  # type: ignore[no-any-return]

    def get_value(self, name: str | None = None) -> Any:
        """The element. Without one, `InvalidArgumentError`."""

        def value(optional: Optional) -> Element:
            if optional._state is None:
                raise errors.InvalidArgumentError("the optional has no value")
            return optional._state  # type: ignore[no-any-return]

        return self._structure.pack(computed(value, self._structure, self, name=name or "GetValue"))


class OptionalSpec(HostedSpec):
    """The spec of an optional."""

    _value_class = Optional


class Iterator(Hosted):
    """What `iter(dataset)` gives. It works in `function` too, and may be an argument of one."""

    def __iter__(self) -> Iterator:
        if mode.current_graph() is not None:
            self._refuse_python_loop()
        return self

    def __next__(self) -> Any:
        graph = mode.current_graph()
        if graph is None and type(self._state) is Cursor:
            element = self._state.take()
            if element is None:
                raise StopIteration
            return self._structure.pack(element)

        if graph is not None:
            _traced_steps[graph] = _traced_steps.get(graph, 0) + 1
            if _traced_steps[graph] > _MOST_TRACED_STEPS:
                self._refuse_python_loop()
        return self.get_next()

    def _refuse_python_loop(self) -> None:
        use = "Python's own loop over a dataset"
        mode.current_graph()._on_python_control_flow(use)  # type: ignore[union-attr]
        raise errors.OperatorNotAllowedInGraphError(f"{use} would never end in a graph")

    def get_next(self) -> Any:
        """The next element. At the end, `OutOfRangeError`."""
        leaves = computed(
            lambda it: it._state.next(), self._structure, self, name="IteratorGetNext"
        )
        return self._structure.pack(leaves)

    def get_next_as_optional(self) -> Optional:
        """The next element, or at the end nothing."""
        return Optional._made(lambda iterator: iterator._state.take(), self._structure, self)

    def _iterate_in_graph(self) -> Callable[[], tuple[Tensor, Any]]:
        """What a `for` statement becomes: a step that gives whether it had an element, and that."""
        structure = self._structure

        def advance(iterator: Iterator) -> list[Tensor]:
            element = iterator._state.take()
            if element is None:
                return [convert(False), *map(_filler, structure.tensor_specs)]
            return [convert(True), *structure.tensors(element)]

        def step() -> tuple[Tensor, Any]:
            gives = Structure((_TRUTH.spec, *structure.tensor_specs))
            has_value, *tensors = computed(advance, gives, self, name="IteratorStep")
            return has_value, structure.pack(structure.leaves(tensors))

        return step


class IteratorSpec(HostedSpec):
    """The spec of an iterator, as in an `input_signature`."""

    _value_class = Iterator


Optional._spec_class, Iterator._spec_class = OptionalSpec, IteratorSpec


def _filler(spec: TensorSpec) -> Tensor:
    """Any tensor of a spec."""
    if spec.dtype is dtypes.variant:
        return handle_for(None)
    return zeros([dim or 0 for dim in spec.shape.as_list()] if spec.shape.rank else [], spec.dtype)
