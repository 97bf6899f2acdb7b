"""A user's function of an element, traced once and then run for each."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from typing import Any

import rawops
from rawops import Tensor
from rawops._runtime.graphs import run_now

from .. import nest
from .._autograph.calls import converted
from .._graphs.function import function
from .structure import Element, Structure, as_element


class Traced:
    """A trace, whose parts are the tensors that it captures. It spreads a tuple's items."""

    def __init__(self, user_function: Callable[..., Any], takes: Structure) -> None:
        if not callable(user_function):
            raise TypeError(f"expected a function, but got {user_function!r:.80}")

        def flat(*tensors: Tensor) -> list[Tensor]:
            element = takes.pack(takes.leaves(list(tensors)))
            result = converted(user_function)(*(element if type(element) is tuple else [element]))
            result = as_element(tuple(result) if isinstance(result, list) else result)

            self.gives = Structure.of(result)
            outputs = self.gives.tensors(nest.flatten(result))
            return [rawops.stop_gradient(x) if x.dtype.is_floating else x for x in outputs]

        flat.__name__ = getattr(user_function, "__name__", "map")
        self._takes = takes
        self._concrete = function(flat).get_concrete_function(*takes.tensor_specs)
        self._concrete._bind = None  # It would keep the user's function, and all that that holds.
        self._captured = self._concrete.captured_inputs

    def _components(self) -> Sequence[Tensor]:
        return self._captured  # type: ignore[no-any-return]

    def _with_components(self, tensors: Sequence[Tensor]) -> Traced:
        bound = copy.copy(self)
        bound._captured = list(tensors)
        return bound

    def __call__(self, element: Element) -> Element:
        pointers = [tensor._eager for tensor in self._takes.tensors(element) + self._captured]
        count = len(self.gives.tensor_specs)
        return self.gives.leaves(run_now(self._concrete._call, pointers, count))
