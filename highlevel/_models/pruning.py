"""Parts of a session's graph as concrete functions, which eager code and tapes can call."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from rawops import Tensor, TensorSpec
from rawops._runtime import GraphTensor, Operation, mode, shortcuts
from rawops._runtime.models import inline

from .. import nest
from .._checkpoints.saving import handles
from .._graphs.bodies import Body
from .._graphs.graph import Graph
from .._graphs.input_signature import node_name
from .._graphs.session import ConfigProto, Session
from .._state.variable import Variable
from .finished_trace import FinishedTrace
from .graph_tables import TableOfNode, tables_in
from .tensor_infos import element_for


class LiveGraph:
    """A graph with a session of its own, whose variables eager code shares."""

    def __init__(self) -> None:
        self.graph = Graph()
        self.session = Session(graph=self.graph, config=ConfigProto(allow_soft_placement=True))
        self.variables: list[Variable] = []
        self.tables: list[TableOfNode] = []

    def variables_in_graph(self) -> list[Variable]:
        """Those of the collections that still belong to the graph."""
        collections = map(self.graph.get_collection, self.graph.get_all_collection_keys())
        found = {id(x): x for items in collections for x in items if isinstance(x, Variable)}
        first = {id(x): x for x in self.graph.get_collection("variables")}
        return [x for x in (first | found).values() if x._eager is None and not x._updated]

    def share_state(self) -> None:
        """Turn the graph's variables into eager ones around the session's, and find its tables."""
        variables = self.variables_in_graph()
        for variable, handle in zip(variables, handles(variables, self.session), strict=True):
            variable._handle, variable._eager = handle, handle._eager
            for name in ("_imported", "_initializer", "_initial_value"):
                vars(variable).pop(name, None)
        self.variables += variables
        self.tables = tables_in(self.session)

    def element(self, thing: Any) -> Any:
        """What a feed or a fetch names."""
        if type(thing).__name__ == "TensorInfo":
            return element_for(thing, self.graph)
        if isinstance(thing, GraphTensor | Operation) and isinstance(thing.graph, _PrunedGraph):
            thing = thing.name
        if isinstance(thing, str | GraphTensor | Operation):
            return self.graph.as_graph_element(thing)
        if thing is None or isinstance(thing, Variable) or hasattr(thing, "_spec"):
            return thing
        raise TypeError(f"expected a tensor, an operation or a name, but got {thing!r:.80}")


class _PrunedGraph(Body):
    """Its nodes have the names of those that they are copies of."""

    inputs: list[GraphTensor]
    captured: list[Tensor]

    def __init__(self, whole: Graph) -> None:
        super().__init__(None, "pruned", keeps_effects=True)
        self._whole, self._collections = whole, whole._collections


class _WholeGraph(_PrunedGraph):
    """The graph of a wrapped function also shows the nodes that a call does not run."""

    def get_operations(self) -> list[Operation]:
        return self._whole.get_operations()

    def get_operation_by_name(self, name: str) -> Operation:
        return self._whole.get_operation_by_name(name)

    def as_graph_element(self, obj: Any, *args: Any, **kwargs: Any) -> Any:
        return self._whole.as_graph_element(obj, *args, **kwargs)

    def as_graph_def(self, *args: Any, **kwargs: Any) -> Any:
        return self._whole.as_graph_def(*args, **kwargs)


def _spec_of(leaf: Any) -> Any:
    if hasattr(leaf, "_spec"):
        return leaf._spec()
    return None if leaf is None or isinstance(leaf, Operation) else TensorSpec.from_tensor(leaf)


def _tensors_in(structure: Any) -> list[Any]:
    return nest.flatten(structure, expand_composites=True)


class PrunedFunction(FinishedTrace):
    """What some fetches need, given some feeds. An operation among the fetches gives None."""

    _graph_class = _PrunedGraph

    def __init__(
        self,
        live: LiveGraph,
        name: str,
        args: Sequence[Any],
        kwargs: Mapping[str, Any],
        fetches: Any,
    ) -> None:
        """The feeds are `args` and `kwargs`, as the function takes them."""
        super().__init__(name, None, 0)
        self._live, self._given = live, (tuple(args), dict(kwargs), fetches)
        self._signature = None  # type: ignore[assignment]

        # With one input there is no doubt about the order.
        self._most_positional = len(nest.flatten(args)) if args else int(len(kwargs) == 1)

    @cached_property
    def _feeds(self) -> Any:
        feeds = nest.map_structure(self._live.element, self._given[:2])
        for feed in _tensors_in(feeds):
            if not isinstance(feed, GraphTensor):
                raise TypeError(f"only a tensor of the graph can be fed, not {feed!r:.80}")
        return feeds

    @cached_property
    def _fetches(self) -> Any:
        return nest.map_structure(self._live.element, self._given[2])

    @cached_property
    def _keywords(self) -> list[str]:  # type: ignore[override]
        args, kwargs = self._feeds
        keywords = [tensor.op.name for tensor in _tensors_in(args)]
        for key in sorted(kwargs):
            is_sparse = hasattr(kwargs[key], "_spec")
            parts = ("/indices", "/values", "/dense_shape") if is_sparse else [""]
            keywords += [key + part for part in parts]
        return keywords

    @cached_property
    def structured_input_signature(self) -> Any:
        """The arguments by position and by keyword, with a spec for each tensor."""
        args, kwargs = nest.map_structure(_spec_of, self._feeds)
        for key, spec in kwargs.items():
            if isinstance(spec, TensorSpec):
                spec.name = key
        return args, kwargs

    @cached_property
    def structured_outputs(self) -> Any:
        """The results, with a spec for each tensor."""
        return nest.map_structure(_spec_of, self._fetches)

    @cached_property
    def graph(self) -> _PrunedGraph:  # type: ignore[override]
        """The nodes that the function runs."""
        body, feeds = self._graph_class(self._live.graph), _tensors_in(self._feeds)
        parameters = [body._parameter_like(feed, name=node_name(feed.op.name)) for feed in feeds]

        leaves = _tensors_in(self._fetches)
        fed = {feed._pointer: value for feed, value in zip(feeds, parameters, strict=True)}
        for table in self._live.tables:
            if table._maker.inputs:  # `inline` would copy such a node, and so make a new table.
                fed.setdefault(table._maker.outputs[0]._pointer, table._handle)

        fetches = [leaf._pointer for leaf in leaves if isinstance(leaf, GraphTensor)]
        targets = [leaf._pointer for leaf in leaves if isinstance(leaf, Operation)]
        source = self._live.graph._pointer, self._live.session._core._context
        copies = iter(inline(body, *source, list(fed.items()), fetches, targets))

        with mode.building(None), body.as_default():
            values = (leaf for leaf in leaves if isinstance(leaf, GraphTensor | Variable))
            results = [x.read_value() if isinstance(x, Variable) else next(copies) for x in values]
        body._set_results(results)

        captures = body._captures()
        body.inputs, body.captured = [*parameters, *captures], list(captures.values())
        body._finish()
        return body

    @cached_property
    def captured_inputs(self) -> list[Tensor]:  # type: ignore[override]
        """The handles that each call passes after the arguments."""
        owners: list[Any] = [*self._live.variables, *self._live.tables]
        handles = {shortcuts.resource_id(owner._handle): owner._handle for owner in owners}
        captured = self.graph.captured
        return [handles.get(shortcuts.resource_id(tensor), tensor) for tensor in captured]

    @cached_property
    def variables(self) -> tuple[Any, ...]:
        """The variables that the function uses."""
        captured = set(self._captured_pointers)
        return tuple(variable for variable in self._live.variables if variable._eager in captured)

    def prune(
        self, feeds: Any, fetches: Any, name: str | None = None, input_signature: Any = None
    ) -> PrunedFunction:
        """Another part of the whole graph, as `pruned` gives it."""
        return pruned(self._live, feeds, fetches, name, input_signature)


class WrappedFunction(PrunedFunction):
    """What `wrap_function` gives."""

    _graph_class = _WholeGraph


def pruned(
    live: LiveGraph, feeds: Any, fetches: Any, name: str | None = None, input_signature: Any = None
) -> PrunedFunction:
    """A function that takes the feeds by position, and gives the structure of the fetches.

    `input_signature` is a pair of specs by position and by keyword, for another way to take them.
    """
    args: Iterable[Any] = nest.flatten(feeds)
    kwargs: Mapping[str, Any] = {}
    if input_signature is not None:
        args, kwargs = nest.pack_sequence_as(input_signature, list(args))

    function = PrunedFunction(live, name or "pruned", tuple(args), kwargs, fetches)
    function.graph  # noqa: B018  A wrong name is reported now.
    return function
