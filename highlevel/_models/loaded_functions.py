"""The functions of a model that TensorFlow 2 or `saved_model.save` wrote."""

from __future__ import annotations

import inspect
import operator
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any

from rawops import Tensor, errors
from rawops._runtime import twofold
from rawops._runtime.graphs import FunctionView, GraphCore
from rawops._runtime.models import Model

from .. import nest
from .._graphs.function import MOST_QUICK_TRACES, Function
from .._graphs.graph import Graph
from .._state.variable import Variable
from . import matching
from .finished_trace import FinishedTrace
from .structures import Lacking, decode


class Library:
    """A model's functions and what they capture. It holds no function, so it is in no cycle."""

    def __init__(self, model: Model, described: Any) -> None:
        self.model = model
        self.described = described  # The SavedConcreteFunctions, by name.
        self.variables: dict[int, Variable] = {}
        self._tensors: dict[int, Tensor] = {}

    def tensor(self, number: int) -> Tensor:
        """The handle, path or constant that an object stands for."""
        if number not in self._tensors:
            self._tensors.setdefault(number, self.model.object(number))
        return self._tensors[number]


class LoadedGraph(FunctionView, Graph):
    """The graph of a loaded function."""

    _outer_controls = ()

    def __init__(self, pointer: Any) -> None:
        GraphCore.__init__(self, pointer)
        self._collections = {}
        self.finalize()


class LoadedTrace(FinishedTrace):
    """One saved trace. Call it as the function was called, or with its tensors by keyword."""

    def __init__(
        self,
        library: Library,
        name: str,
        function_spec: Any,
        keywords: Sequence[str] | None = None,
        most_positional: int = 0,
    ) -> None:
        super().__init__(name, keywords, most_positional)
        self._library, self._function_spec = library, function_spec
        self._described = library.described.get(name)
        if self._described is None:
            raise errors.DataLossError(f"the model does not describe its function {name!r}")

    @cached_property
    def graph(self) -> LoadedGraph:  # type: ignore[override]
        """The function's nodes."""
        return LoadedGraph(self._library.model.function(self.name.decode()))

    @cached_property
    def _signature(self) -> inspect.Signature | None:  # type: ignore[override]
        return matching.signature_of(self._function_spec)

    @cached_property
    def structured_input_signature(self) -> Any:
        """The arguments by position and by keyword, with a spec for each tensor."""
        traced = decode(self._described.canonicalized_input_signature)
        if not isinstance(traced, Sequence) or [*map(type, traced)][1:] != [dict]:
            raise errors.DataLossError(f"the model has no arguments for {self.name.decode()!r}")
        return tuple(traced[0]), traced[1]

    @cached_property
    def structured_outputs(self) -> Any:
        """The results, with a spec for each tensor."""
        return decode(self._described.output_signature)

    @cached_property
    def captured_inputs(self) -> list[Tensor]:  # type: ignore[override]
        """The handles and constants that each call passes after the arguments."""
        return list(map(self._library.tensor, self._described.bound_inputs))

    @cached_property
    def variables(self) -> tuple[Any, ...]:
        """The variables that the function uses."""
        known = self._library.variables
        return tuple(known[n] for n in dict.fromkeys(self._described.bound_inputs) if n in known)


class _Choice:
    """Stands for the Python function: it calls the first trace that takes its arguments."""

    def __init__(self, name: str, signature: inspect.Signature, traces: list[LoadedTrace]) -> None:
        self.__name__, self.__signature__, self.traces = name, signature, traces

    def choose(self, args: Any, kwargs: Any) -> tuple[LoadedTrace, list[Tensor]]:
        """A trace that needs no argument converted comes before any other."""
        self.__signature__.bind(*args, **kwargs)
        reasons: dict[LoadedTrace, Exception] = {}

        for converts in (False, True):
            for trace in self.traces:
                try:
                    return trace, trace._match(self.__signature__, (args, kwargs), False, converts)
                except (TypeError, errors.UnimplementedError) as error:
                    reasons[trace] = error

        lines = [f"\n  {trace._takes_text()}: {reason}" for trace, reason in reasons.items()]
        message = f"no saved trace of {self.__name__} takes these arguments. It has {len(lines)}"
        raise twofold(ValueError, TypeError, message + ":" * bool(lines) + "".join(lines[:20]))

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        trace, tensors = self.choose(args, kwargs)
        return trace._run(tensors)


class LoadedFunction(Function):
    """A function that takes only the arguments that it was traced for before it was saved."""

    python_function: _Choice

    def __init__(self, library: Library, name: str, described: Any) -> None:
        spec = described.function_spec
        traces = [LoadedTrace(library, each, spec) for each in described.concrete_functions]
        signature = matching.signature_of(spec) or matching.ANY_ARGUMENTS

        specs = decode(spec.input_signature)
        leaves = nest.flatten(specs)
        is_usable = all(isinstance(x, matching.SPECS) and type(x) is not Lacking for x in leaves)
        super().__init__(_Choice(name, signature, traces), specs if is_usable else None)

    @property
    def concrete_functions(self) -> list[LoadedTrace]:
        """The saved traces, in the order that they are tried."""
        return self.python_function.traces.copy()

    def _traces_to_save(self) -> list[LoadedTrace]:
        return self.concrete_functions

    def _call(
        self,
        args: tuple[Any, ...],
        kwargs: Any,
        quick_key: Hashable = None,
        pointers: list[Any] | None = None,
    ) -> Any:
        """A call needs no trace of its own, whatever its shapes are."""
        trace, tensors = self.python_function.choose(args, kwargs)
        passed = list(map(operator.attrgetter("_eager"), tensors))
        if pointers == passed and len(self._quick_traces) < MOST_QUICK_TRACES:
            self._quick_traces[quick_key] = trace
        return trace._run(tensors)

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        return self

    def __getstate__(self) -> dict[str, Any]:
        raise TypeError("a loaded function cannot be copied or pickled: load the model again")
