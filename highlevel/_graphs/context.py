"""Execution contexts: where names are unique, and where collections live."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable
from typing import Any

from rawops._runtime import graph_for, system
from rawops._runtime.objects import WeakValues, expiring


class GraphKeys:
    """The names of the standard collections."""

    GLOBAL_VARIABLES = "variables"
    LOCAL_VARIABLES = "local_variables"
    TRAINABLE_VARIABLES = "trainable_variables"
    MODEL_VARIABLES = "model_variables"
    METRIC_VARIABLES = "metric_variables"
    MOVING_AVERAGE_VARIABLES = "moving_average_variables"
    REGULARIZATION_LOSSES = "regularization_losses"
    LOSSES = "losses"
    UPDATE_OPS = "update_ops"
    GLOBAL_STEP = "global_step"
    TRAIN_OP = "train_op"
    INIT_OP = "init_op"
    LOCAL_INIT_OP = "local_init_op"
    READY_OP = "ready_op"
    READY_FOR_LOCAL_INIT_OP = "ready_for_local_init_op"
    SUMMARIES = "summaries"
    SUMMARY_OP = "summary_op"
    SAVERS = "savers"
    WEIGHTS = "weights"
    BIASES = "biases"
    ACTIVATIONS = "activations"
    TABLE_INITIALIZERS = "table_initializer"
    ASSET_FILEPATHS = "asset_filepaths"
    SAVEABLE_OBJECTS = "saveable_objects"
    QUEUE_RUNNERS = "queue_runners"


class ExecutionContext:
    """Where ops go: the eager context, or a graph."""

    seed: int | None = None
    """The global seed of the random ops that go here."""

    _random_ops = 0

    @staticmethod
    def current(*inputs: Any) -> ExecutionContext:
        """Where an op with these inputs would go.

        That is this thread's innermost `with graph.as_default()`, else the graph of the inputs,
        else the default for the mode.
        """
        graph: Any = graph_for(getattr(value, "_handle", value) for value in inputs)
        return graph or eager_context

    def add_to_collection(self, name: str, value: Any) -> None:
        """Add a value to a collection."""
        raise NotImplementedError

    def get_collection_ref(self, name: str) -> list[Any]:
        """The list behind a collection, which may be changed."""
        raise NotImplementedError

    def _collection(self, name: str) -> list[Any]:
        raise NotImplementedError

    def _count(self, name: str) -> int:
        """The length of a collection, without a copy of it."""
        raise NotImplementedError

    def _number_random_op(self) -> int:
        """A number that gives an op without a seed of its own its stream."""
        self._random_ops += 1
        return self._random_ops

    def add_to_collections(self, names: Any, value: Any) -> None:
        """Add a value to each of several collections."""
        for name in [names] if isinstance(names, str) else dict.fromkeys(names):
            self.add_to_collection(name, value)

    def get_collection(self, name: str, scope: str | None = None) -> list[Any]:
        """A copy of a collection. With `scope`, only the items whose names start with a match."""
        items = self._collection(name)
        if scope is None:
            return items
        return [item for item in items if re.match(scope, getattr(item, "name", ""))]


class _Numbering:
    """The next suffix for a name. It lives as long as a variable that it has numbered."""

    __slots__ = ("__weakref__", "next")

    def __init__(self) -> None:
        self.next = 0


class NameClaim:
    """A name that stays taken while this object lives."""

    __slots__ = ("__weakref__", "_numbering", "name")

    def __init__(self, name: str, numbering: _Numbering) -> None:
        self.name = name
        self._numbering = numbering


class EagerContext(ExecutionContext):
    """The context of eager mode. It keeps no variable alive, and forgets dropped ones."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._claims, self._numberings = WeakValues(), WeakValues()
        self._collections: dict[str, dict[object, Any]] = {}
        self._lists: dict[str, list[Any]] = {}  # The collections that were handed out as lists.

    def _claim_name(self, name: str) -> NameClaim:
        """Take `name`, or else the next free one of `name_1`, `name_2` and so on."""
        with self._lock:
            numbering: _Numbering | None = self._numberings.get(name)
            if numbering is None:
                numbering = self._numberings[name] = _Numbering()

            while True:
                unique = f"{name}_{numbering.next}" if numbering.next else name
                numbering.next += 1
                if self._claims.get(unique) is None:
                    claim = self._claims[unique] = NameClaim(unique, numbering)
                    return claim

    def add_to_collection(self, name: str, value: Any) -> None:
        """Add a value to a collection. A variable leaves it again when it is dropped."""
        if name in self._lists:
            self._lists[name].append(value)
            return

        items, key = self._collections.setdefault(name, {}), object()
        if hasattr(value, "trainable"):
            items[key] = expiring(value, items, key)
        else:
            items[key] = lambda: value

    def _add_derived(self, name: str, variable: Any, derive: Callable[[Any], Any]) -> None:
        """Have a collection list `derive(variable)` for as long as the variable lives."""
        if name in self._lists:
            self._lists[name].append(derive(variable))
            return

        items, key = self._collections.setdefault(name, {}), object()
        get = expiring(variable, items, key)
        items[key] = lambda: None if (found := get()) is None else derive(found)

    def _count(self, name: str) -> int:
        return len(self._lists.get(name) or self._collections.get(name) or ())

    def get_collection_ref(self, name: str) -> list[Any]:
        """The list behind a collection, which from now on keeps its variables alive."""
        items = self._lists.setdefault(name, self._collection(name))
        self._collections.pop(name, None)
        return items

    def _collection(self, name: str) -> list[Any]:
        if name in self._lists:
            return list(self._lists[name])

        items = [get() for get in self._collections.get(name, {}).copy().values()]
        return [item for item in items if item is not None]


eager_context = EagerContext()

# The thread that held the lock may not exist in the child.
system.at_fork(after_in_child=lambda: setattr(eager_context, "_lock", threading.RLock()))
