"""Sessions, which run graphs."""

from __future__ import annotations

import contextlib
import functools
import types
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import rawops
from rawops import Tensor, errors
from rawops._runtime import (
    GraphTensor,
    Operand,
    Operation,
    convert,
    mode,
    scopes,
    shortcuts,
    twofold,
)
from rawops._runtime.graphs import GraphDef, SessionCore, deadline, session_or_default, user_line

from .. import nest
from .._ops.tensors import Sparse
from .._state.variable import Variable
from .devices import no_such_device
from .graph import Graph, get_default_graph

__all__ = ["ConfigProto", "InteractiveSession", "RunOptions", "Session", "get_default_session"]

_MOST_RUNNERS = 512
_LEAVES = frozenset({GraphTensor, Operation, str})


class IndexedSlicesValue(NamedTuple):
    """What a session gives for `IndexedSlices`."""

    values: Any
    indices: Any
    dense_shape: Any = None


class ComputedFetch:
    """A fetch whose result is a Python function of some tensors' values."""

    def __init__(self, tensors: Sequence[Tensor], finish: Callable[..., Any]) -> None:
        self._tensors = tensors
        self._finish = finish

    def eval(self, feed_dict: Any = None, session: Any = None) -> Any:
        """Compute the result in a session, by default the current one."""
        return session_or_default(session).run(self, feed_dict)


class ConfigProto:
    """A session's options.

    `intra_op_parallelism_threads` caps the threads, unless it is 0. With `allow_soft_placement`
    the CPU runs the nodes that were placed on an accelerator.
    A run that takes more than `operation_timeout_in_ms` fails, unless that is 0.
    The others place or schedule work on devices that are not here, and change no result.
    """

    def __init__(
        self,
        *,
        intra_op_parallelism_threads: int = 0,
        inter_op_parallelism_threads: int = 0,
        allow_soft_placement: bool = False,
        log_device_placement: bool = False,
        device_count: Mapping[str, int] | None = None,
        gpu_options: Any = None,
        operation_timeout_in_ms: int = 0,
    ) -> None:
        self.operation_timeout_in_ms = operation_timeout_in_ms
        self.intra_op_parallelism_threads = intra_op_parallelism_threads
        self.inter_op_parallelism_threads = inter_op_parallelism_threads
        self.allow_soft_placement = allow_soft_placement
        self.log_device_placement = log_device_placement
        self.device_count = dict(device_count or {})
        self.gpu_options = gpu_options or types.SimpleNamespace()


class RunOptions:
    """One run's options. Unless it is 0, `timeout_in_ms` takes the place of the session's limit."""

    def __init__(self, *, timeout_in_ms: int = 0) -> None:
        self.timeout_in_ms = timeout_in_ms


class _Runner:
    """A plan for some fetches and feeds, with the conversions on both sides of it."""

    def __init__(self, session: Session, fetches: Sequence[Any], feeds: Sequence[Any]) -> None:
        self._key_objects = fetches, feeds  # Their ids are this runner's key, so they must live.
        self._graph = session.graph
        self._fetched: list[GraphTensor] = []
        self._targets: list[Operation] = []

        try:
            self._feeds = list(map(self._feed, feeds))
        except KeyError as error:
            raise twofold(TypeError, KeyError, f"cannot feed: {error.args[0]}") from None
        try:
            self._finishers = [self._add_fetch(fetch) for fetch in fetches]
        except KeyError as error:
            raise twofold(ValueError, KeyError, f"cannot fetch: {error.args[0]}") from None

        fed = [self._handle_of(f) if isinstance(f, Variable) else f for f in self._feeds]
        convert_feed = functools.partial(_fed_value, self._feeds)
        self._plan = session._core.plan(fed, self._fetched, self._targets, convert_feed)
        self._is_plain = not any(self._finishers)

    def _feed(self, key: Any) -> Any:
        feed = key if isinstance(key, Variable) else self._element(key)
        if isinstance(feed, Operation):
            raise TypeError(
                f"only a tensor can be fed, such as '{feed.name}:0', but this is {feed._describe()}"
            )
        return feed

    def _handle_of(self, variable: Variable) -> Any:
        return self._element(variable._handle if variable._eager is None else variable)

    def _element(self, thing: Any) -> Any:
        if isinstance(thing, Operand) and thing._eager is not None:
            raise TypeError(
                f"a session takes tensors of its graph, but this is eager: {thing!r:.80}"
            )
        return self._graph.as_graph_element(thing)

    def _add_fetch(self, fetch: Any) -> Callable[[Iterator[Any]], Any] | None:
        """Gives what makes the result from the fetched values, or None for the next as it is."""
        if isinstance(fetch, Sparse):
            value_type = getattr(fetch, "_value_type", IndexedSlicesValue)
            fetch = ComputedFetch(fetch._components(), value_type)
        if isinstance(fetch, ComputedFetch):
            self._fetched += map(self._element, fetch._tensors)
            return lambda values: fetch._finish(*(next(values) for _ in fetch._tensors))

        if isinstance(fetch, Variable) and not fetch._updated:
            self._fetched.append(self._handle_of(fetch))
            return lambda values: _value_of(fetch, next(values))

        update = getattr(fetch, "_updated", None)
        element = self._element(update.value if update else fetch)
        if isinstance(element, Operation):
            self._targets.append(element)
            return lambda values: None

        self._fetched.append(element)
        return None

    def run(self, values: Collection[Any]) -> list[Any]:
        """One result for each fetch."""
        try:
            outputs = self._plan.run(values)
        except errors.InvalidArgumentError:
            for index, value in enumerate(values):
                _check_feed(self._feeds[index], _fed_value(self._feeds, index, value))
            raise

        if self._is_plain:
            return outputs
        rest = iter(outputs)
        return [finish(rest) if finish else next(rest) for finish in self._finishers]


def _fed_value(feeds: Sequence[Any], index: int, value: Any) -> Tensor:
    feed = feeds[index]
    if isinstance(value, Operand):
        if value._eager is None:
            raise TypeError(f"the value for {feed.name} must be data, not a tensor of a graph")
        value = shortcuts.value_of(value._handle) if isinstance(value, Variable) else value

    try:
        tensor = convert(value, feed._dtype)
    except (TypeError, ValueError) as error:
        message = f"the value for {feed.name}: {error}. That is {feed.op._describe()}"
        if isinstance(error, TypeError):  # TensorFlow raises either, as NumPy does.
            raise twofold(TypeError, ValueError, message) from None
        raise ValueError(message) from None

    if type(feed) is GraphTensor:
        return tensor

    # Each use of a variable reads it anew, so the run gets another variable in its place.
    _check_feed(feed, tensor)
    return shortcuts.new_variable(tensor.dtype, None, tensor)


def _check_feed(feed: Any, value: Tensor) -> None:
    if value.dtype is feed.dtype and not feed.shape.is_compatible_with(value.shape):
        raise ValueError(
            f"the value for {feed.name} must have the shape {feed.shape}, but it has "
            f"{value.shape}. That is {feed.op._describe()}"
        ) from None


def _value_of(variable: Variable, handle: Tensor) -> Any:
    try:
        return shortcuts.value_of(handle).numpy()
    except errors.OpError as error:
        raise type(error)(f"{error.message}\n  in {variable.op._describe()}") from None


def _flat_feeds(feed_dict: Mapping[Any, Any]) -> dict[Any, Any]:
    """A key may be a tuple of tensors or a sparse tensor, with a value for each part."""
    flat = {}
    for key, value in feed_dict.items():
        if isinstance(key, Sparse):
            key = tuple(key._components())
            value = value._components() if isinstance(value, Sparse) else value
        if isinstance(key, tuple):
            flat.update(_flat_feeds(dict(zip(key, value, strict=True))))
        else:
            flat[key] = value
    return flat


class Session(scopes.Scope):
    """Runs a graph, by default the current one, and holds the values of its variables.

    Many threads can run one session, and the graph can grow between runs.
    """

    def __init__(
        self, target: Any = "", graph: Graph | None = None, config: ConfigProto | None = None
    ) -> None:
        if isinstance(target, Graph) and graph is None:
            target, graph = "", target
        if target:
            raise errors.UnimplementedError(f"only this process can be the target, not {target!r}")
        if graph is not None and not isinstance(graph, Graph):
            raise TypeError(f"graph must be a Graph, but it is {graph!r:.80}")

        threads = config.intra_op_parallelism_threads if config else 0
        self.graph = graph or get_default_graph()
        self._core = SessionCore(self.graph, threads or rawops.get_num_threads())
        self._places_softly = bool(config and config.allow_soft_placement)
        self._timeout_ms = config.operation_timeout_in_ms if config else 0
        self._runners: dict[Any, _Runner] = {}
        self._closed_at: str | None = None

    @property
    def graph_def(self) -> GraphDef:
        """The session's graph, as `Graph.as_graph_def` gives it."""
        return self.graph.as_graph_def()

    def run(
        self,
        fetches: Any,
        feed_dict: Mapping[Any, Any] | None = None,
        options: Any = None,
        run_metadata: Any = None,
    ) -> Any:
        """Compute the fetches, in the structure that they come in.

        A fetch is a tensor, a variable, an operation or a name. What they depend on runs, in the
        order it was built, and nothing else does. `feed_dict` gives values to any tensors.
        """
        if run_metadata is not None or not (options is None or isinstance(options, RunOptions)):
            raise errors.UnimplementedError(
                "run_metadata and options but a timeout are unsupported"
            )

        kind = type(fetches)
        is_leaf = kind in _LEAVES or isinstance(fetches, Variable)
        is_flat = kind is list and _LEAVES.issuperset(map(type, fetches))
        flat = (fetches,) if is_leaf else fetches if is_flat else nest.flatten(fetches)

        key: Any = id(fetches) if is_leaf else tuple(map(id, flat))
        runner = self._runners.get((key, None, *map(id, feed_dict)) if feed_dict else key)
        if runner is None:
            if feed_dict and not isinstance(feed_dict, Mapping):
                raise TypeError(f"feed_dict must be a dict, but it is {feed_dict!r:.80}")

            feed_dict = _flat_feeds(feed_dict or {})
            key = (key, None, *map(id, feed_dict)) if feed_dict else key
            runner = self._runners.get(key) or self._new_runner(key, flat, feed_dict)

        if (timeout_ms := (options and options.timeout_in_ms) or self._timeout_ms) > 0:
            with deadline(timeout_ms / 1000):
                results = runner.run(feed_dict.values() if feed_dict else ())
        else:
            results = runner.run(feed_dict.values() if feed_dict else ())

        if is_leaf:
            return results[0]
        return results if is_flat else nest.pack_sequence_as(fetches, results)

    def _new_runner(self, key: Any, fetches: Sequence[Any], feeds: Any) -> _Runner:
        if self._closed_at is not None:
            nodes = (getattr(fetch, "op", fetch) for fetch in fetches)
            first = next((node._describe() for node in nodes if isinstance(node, Operation)), "it")
            raise RuntimeError(
                f"the session was closed at {self._closed_at}, and cannot run {first}"
            )

        if self.graph._absent_device and not self._places_softly:
            remedy = "`ConfigProto(allow_soft_placement=True)`"
            raise no_such_device(self.graph._absent_device, remedy)

        if len(self._runners) >= _MOST_RUNNERS:
            self._runners.clear()
        runner = self._runners[key] = _Runner(self, list(fetches), list(feeds))
        return runner

    def make_callable(self, fetches: Any, feed_list: Sequence[Any] = ()) -> Callable[..., Any]:
        """A function that takes a value for each of `feed_list`, and runs the fetches."""
        return lambda *values: self.run(fetches, dict(zip(feed_list or (), values, strict=True)))

    def close(self) -> None:
        """Cancel the runs in progress, and free the variables."""
        self._closed_at = self._closed_at or "{}:{}".format(*user_line())
        self._runners.clear()
        self._core.close()

    @scopes.scope
    def as_default(self) -> Session:
        """A context in which `eval` and `run` use this session. It does not close it."""
        scopes.insert(mode.thread.sessions, object(), self)
        return self

    def _enter(self) -> Session:
        scopes.on_exit(self.close)
        scopes.include(self.graph.as_default())
        scopes.include(self.as_default())
        return self


class InteractiveSession(Session):
    """A session that is the default one, as is any graph given to it, until it is closed."""

    def __init__(
        self, target: str = "", graph: Graph | None = None, config: ConfigProto | None = None
    ) -> None:
        super().__init__(target, graph, config)
        self._defaults = contextlib.ExitStack()
        self._opens_graph = graph is not None
        self._become_default()

    def _become_default(self) -> None:
        self._defaults.enter_context(self.as_default())
        if self._opens_graph:
            self._defaults.enter_context(self.graph.as_default())

    def close(self) -> None:
        """Close the session, which stops being the default one."""
        super().close()

        # Open graphs end in the reverse of their order, so those of later sessions step aside.
        others = [s for s in mode.thread.sessions.values() if isinstance(s, InteractiveSession)]
        later = list(dict.fromkeys(others[others.index(self) :]))[1:] if self in others else []
        for session in [*reversed(later), self]:
            session._defaults.close()
        for session in later:
            session._become_default()


def get_default_session() -> Session | None:
    """This thread's innermost default session, or None."""
    session: Session | None = mode.default_session()
    return session
