"""One trace of a Python function, and the graph that it gave."""

from __future__ import annotations

import contextlib
import copy
import inspect
import operator
import re
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

from rawops import Tensor, TensorSpec, errors
from rawops._runtime import GraphTensor, Operand, dtypes, mode, twofold
from rawops._runtime.graphs import GraphCore, retain, run_now, run_prepared, user_line
from rawops._runtime.objects import expiring

from .. import nest
from . import input_signature
from .arguments import Arguments, conformed, tensor_count
from .bodies import Body, Layout, UsedVariables, call_of, open_bodies
from .stand_ins import IdentityNeeded, StandIn, stand_in

if TYPE_CHECKING:
    from rawops._runtime.compiling import Compiled

    from .taped import TapedCalls


class PythonControlFlow(BaseException):
    """Ends a trace in which Python asked for a tensor's value. `except Exception` lets it by."""

    def __init__(self, use: str) -> None:
        self.use = use
        self.file, self.line = user_line()
        self.is_explained = False

    def __str__(self) -> str:
        return f"{self.use} at {self.file}:{self.line} needs the value of a tensor"


def _read_if_variable(leaf: Any) -> Any:
    """A result without any hold on a variable, which may be an argument."""
    is_eager = isinstance(leaf, Operand) and leaf._eager is not None
    return leaf._as_tensor() if is_eager or isinstance(leaf, StandIn) else leaf


class Trace(Body):
    """The body of a `function`, while it is traced."""

    def __init__(self, outer: GraphCore | None, name: str) -> None:
        super().__init__(outer, re.sub(r"\W", "", name, flags=re.ASCII), keeps_effects=True)
        self._ended_by: PythonControlFlow | None = None
        self._calls_compiled = False

        # Whether Python asked which variable one of the stand-ins is.
        self._needs_identities = False

        # The paths of the assets that it uses, by id, each with the parameter that takes it.
        self._assets: dict[int, tuple[GraphTensor, Tensor]] = {}

    def _asset(self, path: Tensor) -> Tensor:
        if id(path) not in self._assets:
            parameter = self._parameter_like(path, name="asset_path")
            self._assets[id(path)], self._arguments[parameter] = (parameter, path), path
        return self._assets[id(path)][0]

    def _on_python_control_flow(self, use: str) -> None:
        if self in open_bodies():
            self._abandon(PythonControlFlow(use))

    def _abandon(self, reason: PythonControlFlow) -> NoReturn:
        """End this trace and those around it, even if a bare `except` catches the exception."""
        for graph in self._enclosing():
            if isinstance(graph, Trace):
                graph._ended_by = graph._ended_by or reason
        raise reason

    def _record(self, function: Callable[..., Any], args: Any, kwargs: Any) -> Layout:
        """Call the function, and make what it returns the results."""
        try:
            layout = Layout(nest.map_structure(_read_if_variable, function(*args, **kwargs)))
            if self._ended_by is not None:
                raise self._ended_by
            if self._needs_identities:
                raise IdentityNeeded
        except BaseException as error:
            self._is_over = True
            if self._ended_by is not None and isinstance(error, Exception):
                raise self._ended_by from None
            raise

        self._set_results(layout.tensors)
        return layout


def abandon_open_traces(reason: PythonControlFlow) -> None:
    """If this thread is tracing, end that."""
    for graph in open_bodies():
        if isinstance(graph, Trace):
            graph._abandon(reason)


def is_abandoned() -> bool:
    """Whether this thread is in a trace that has been ended."""
    return any(isinstance(graph, Trace) and graph._ended_by for graph in open_bodies())


class ConcreteFunction:
    """A function's graph for one signature. Call it as the function is called.

    `inputs` are its placeholders: one for each tensor of `structured_input_signature`, and then one
    for each of `captured_inputs`. `outputs` are the tensors of `structured_outputs`.
    """

    _compiled: Compiled | None = None
    _taped: TapedCalls | None = None

    def __init__(
        self,
        function: Callable[..., Any],
        name: str,
        signature: inspect.Signature,
        arguments: Arguments,
        values: list[Any],
        is_call: bool,
        is_method: bool,
    ) -> None:
        """`values` are the tensors of the call that caused the trace, for initial values."""
        self.graph = graph = Trace(mode.current_graph(), name)
        self._signature = signature

        leaves = input_signature.leaves(signature, *arguments.values)
        counts = [tensor_count(leaf.value) for leaf in leaves]
        self._keywords = input_signature.keywords(leaves, counts)

        used = UsedVariables()
        with graph.as_default(), mode.listening(used):
            known = (arguments.specs.get(i, tensor) for i, tensor in enumerate(arguments.tensors))
            named = zip(known, map(input_signature.node_name, self._keywords), strict=True)
            parameters = [_parameter_for(graph, tensor, name) for tensor, name in named]
            handles = [graph._add_parameter(dtypes.resource, []) for _ in arguments.variables]
            stand_ins = list(map(stand_in, arguments.variables, handles))

            given = [*values, *(v._handle for v in arguments.variables)]
            pairs = zip(parameters + handles, given, strict=True)
            graph._arguments = {key: value for key, value in pairs if isinstance(value, Tensor)}
            graph._is_called = is_call

            args, kwargs = arguments.with_tensors(parameters, stand_ins)
            specs = input_signature.specs(leaves, nest.flatten((args, kwargs)))
            self.structured_input_signature = nest.pack_sequence_as((args, kwargs), specs)
            self._layout = graph._record(function, args, kwargs)

        for variable in stand_ins:
            used.found.pop(id(variable), None)
        self._variables = {key: weakref.ref(variable) for key, variable in used.found.items()}
        self._watches: list[Any] = []
        self._handed_out: Callable[[], ConcreteFunction | None] = lambda: None

        # The trace keeps its variables alive, but not those of the caller. Nor does one that is to
        # die with an object, since that object's variables may refer back to it.
        self._passed = set(map(id, nest.flatten(arguments.values)))
        has_owner = is_method or any(not isinstance(x, Operand) for x in arguments.by_identity())
        self._captured = [] if has_owner else self._used_but_not_passed()

        captures = dict(graph._assets.values()) | graph._captures()
        self._parameters = parameters
        self.inputs = [*parameters, *handles, *captures]
        self.captured_inputs = list(captures.values())
        self.outputs = graph._results()
        self.structured_outputs = self._layout.rebuilt(self.outputs)
        self._pack = _packer(self.structured_outputs, self._layout)

        graph._finish()
        graph._arguments.clear()
        graph._lifted.clear()
        self._call = call_of(graph)
        self._captured_pointers = [tensor._eager for tensor in self.captured_inputs]
        self._bind: Callable[[tuple[Any, ...], dict[str, Any]], list[Tensor]] | None = None

        # The graphs that it has taken something from. It can be called only inside all of them.
        taken = [*self.captured_inputs, *graph._outer_controls]
        self._outer_graphs = {part.graph for part in taken if hasattr(part, "graph")}

    @property
    def variables(self) -> tuple[Any, ...]:
        """The variables that the function uses."""
        return tuple(
            variable for get in self._variables.values() if (variable := get()) is not None
        )

    def _expire_with(self, arguments: Arguments, traces: dict[Any, Any], key: Any) -> None:
        """Leave `traces` once an argument that counts by identity has died."""
        for leaf in arguments.by_identity():
            with contextlib.suppress(TypeError):
                self._watches.append(expiring(leaf, traces, key))

    def _for_user(self, bind: Callable[..., list[Tensor]]) -> ConcreteFunction:
        """A copy to hand out. Unlike one in a cache, it may keep its variables' owners alive."""
        handed_out = self._handed_out()
        if handed_out is None:
            handed_out = copy.copy(self)
            handed_out._captured = self._used_but_not_passed()
            self._handed_out = weakref.ref(handed_out)
        handed_out._bind = bind
        return handed_out

    def _used_but_not_passed(self) -> list[Any]:
        return [variable for variable in self.variables if id(variable) not in self._passed]

    def _takes(self, tensors: list[Tensor]) -> bool:
        pairs = zip(tensors, self._parameters, strict=True)
        return all(tensor.shape.is_subtype_of(parameter.shape) for tensor, parameter in pairs)

    def _captures_any(self, variables: list[Any]) -> bool:
        """A gradient in the trace would take a captured variable and its stand-in for two."""
        found = self._variables
        return any(
            id(variable) in found and found[id(variable)]() is variable for variable in variables
        )

    def _works_here(self) -> bool:
        graph = mode.current_graph()
        return self._outer_graphs.issubset(graph._enclosing() if graph else ())

    def _compile(self) -> None:
        """From now on, a call that is not part of a graph goes through machine code."""
        from rawops._runtime.compiling import Compiled

        self._compiled = Compiled(self.graph, self._call)

    def _run(self, tensors: list[Tensor]) -> Any:
        inputs = tensors + self.captured_inputs
        graph = mode.current_graph()
        self._tell_listeners()

        is_long = self._compiled or self.graph._has_loop
        if graph is None and is_long and all(x._eager is not None for x in inputs):
            return self._run_now([tensor._eager for tensor in tensors])
        if graph is None:
            outputs = run_prepared(self._call, "call", inputs, len(self.outputs))
        else:
            graph._own_callbacks(self.graph._callbacks)
            for outer in graph._enclosing() if is_long else ():
                outer._has_loop |= self.graph._has_loop
                if self._compiled and isinstance(outer, Trace):
                    outer._calls_compiled = True
            with graph._controlled_by(self.graph._outer_controls):
                node = graph._add(self._call, "StatefulPartitionedCall", inputs)
            if self.structured_outputs is None and not graph._keeps_effects:
                return node  # A session needs something to run.
            outputs = list(node.outputs)

        return self._pack(outputs)

    def _tell_listeners(self) -> None:
        for listener in mode.thread.listeners:
            for variable in self.variables:
                listener._saw(variable)

    def _run_now(self, pointers: list[Any]) -> Any:
        """`_run` for C tensors, while no graph is being built."""
        call = self._call
        pointers += self._captured_pointers

        if mode.interceptors and mode.thread.listeners:
            self._tell_listeners()
            if self._compiled or self.graph._has_loop:
                return self._pack(self._run_on_tape(pointers))
        elif self._compiled:
            call = self._compiled.call_for(pointers)
        return self._pack(run_now(call, pointers, len(self.outputs)))

    def _run_on_tape(self, pointers: list[Any]) -> list[Tensor]:
        """Run as one step if that is allowed, and otherwise so that tapes see each op."""
        from .taped import TapedCalls

        tape, *others = mode.thread.listeners
        is_alone = not others and hasattr(tape, "_sources_of_step")
        sources = tape._sources_of_step(pointers) if is_alone else None
        call, outputs = self._call, None

        if sources:
            self._taped = self._taped or TapedCalls(self.graph, bool(self._compiled))
            outputs = self._taped.run(tape, sources, list(map(retain, pointers)))
        elif sources is not None and self._compiled:
            call = self._compiled.call_for(pointers)
        return run_now(call, pointers, len(self.outputs)) if outputs is None else outputs

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        assert self._bind
        tensors = self._bind(args, kwargs)
        if len(tensors) != len(self._parameters):
            raise TypeError(f"this trace takes {len(self._parameters)} tensors, not {len(tensors)}")

        specs = map(TensorSpec.from_tensor, self._parameters)
        try:
            tensors = list(map(conformed, tensors, specs))
        except TypeError as error:
            raise twofold(TypeError, errors.InvalidArgumentError, str(error)) from None
        return self._run(tensors)


def _packer(result: Any, layout: Layout) -> Callable[[list[Tensor]], Any]:
    """What gives a call's outputs the structure of the traced result."""
    if isinstance(result, Tensor):
        return operator.itemgetter(0)
    if result is None:
        return lambda outputs: None
    if type(result) in (tuple, list) and all(isinstance(item, Tensor) for item in result):
        return type(result)
    return layout.rebuilt


def _parameter_for(graph: Trace, given: Any, name: str) -> GraphTensor:
    if isinstance(given, TensorSpec):
        return graph._add_parameter(given.dtype, given.shape, name)

    return graph._parameter_like(given, name=name)
