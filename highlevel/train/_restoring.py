"""Matching a saved object graph to live objects, now and as more of them appear."""

from __future__ import annotations

import collections
from collections.abc import Callable
from typing import Any

from rawops._runtime import files, session_or_default

from .._checkpoints.object_graph import ObjectGraph, children, has_slots, is_container
from .._checkpoints.saving import check_fit, restore
from .._state.module import Module
from .._state.variable import Variable

_Path = tuple[str, ...]


class _Waiting(dict[_Path, tuple["Restoration", int]]):
    """An object's `_on_new_state`: the saved objects that it lacks, by their paths from it.

    The empty path stands for an optimizer's slots. A later restore replaces an earlier one.
    """

    owner: Any = None

    def __call__(self) -> None:
        arrivals: dict[Restoration, list[tuple[int, Any, Any, _Path]]] = {}
        found = children(self.owner)

        for path, (restoration, number) in list(self.items()):
            value = found.get(path[0]) if path else self.owner
            for name in path[1:]:
                value = children(value).get(name)
            if value is not None:
                del self[path]
                arrivals.setdefault(restoration, []).append((number, value, self.owner, path))

        for restoration, visits in arrivals.items():
            restoration.match(visits)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Waiting, ()  # A copy of the object waits for nothing.


def _reporting(base: type, *methods: str) -> Any:
    """A kind of container that calls its `report` after each of these methods."""

    def wrap(method: Callable[..., Any]) -> Callable[..., Any]:
        def changed(self: Any, /, *args: Any, **kwargs: Any) -> Any:
            result = method(self, *args, **kwargs)
            self.report()
            return result

        return changed

    members: dict[str, Any] = {name: wrap(getattr(base, name)) for name in methods}
    members["__reduce_ex__"] = lambda self, protocol: (base, (base(self),))
    return type(base.__name__, (base,), members)


_REPORTING: dict[type, Any] = {
    list: _reporting(list, "append", "extend", "insert", "__setitem__", "__iadd__"),
    dict: _reporting(dict, "update", "setdefault", "__setitem__", "__ior__"),
}


def _watch(module: Module, path: _Path, waiting: _Waiting) -> None:
    """Make the lists and dicts along a path from a module report what is put into them."""
    holder: Any = vars(module)
    for name in path:
        if not isinstance(holder, list | dict) or (isinstance(holder, dict) and name not in holder):
            return

        base: Any = list if isinstance(holder, list) else dict
        key: Any = int(name) if base is list else name
        if type(holder[key]) in _REPORTING:
            container = _REPORTING[type(holder[key])](holder[key])
            container.report = waiting
            base.__setitem__(holder, key, container)
        holder = holder[key]


def _new_slot(optimizer: Any, variable: Variable, name: str) -> Any:
    try:
        return optimizer._create_slot_for_restore(variable, name, variable.shape)
    except ValueError:  # The slot was saved by another kind of optimizer.
        return None


class Restoration:
    """One restore of one checkpoint."""

    def __init__(self, reader: files.Reader) -> None:
        self.reader = reader
        self.matched: list[tuple[str, Variable]] = []
        self._keys: dict[int, list[str]] = collections.defaultdict(list)

        self._children: dict[int, list[files.Link]] = collections.defaultdict(list)
        self._slots: list[files.Link] = []  # Those that are still to be matched.
        self._objects: dict[int, Any] = {}
        self._visited: dict[tuple[int, int], Any] = {}

        for link in reader.links() if files.OBJECT_GRAPH in reader else []:
            if link.target < 0:
                self._keys[link.owner].append(link.name)
            else:
                (self._children[link.owner] if link.variable < 0 else self._slots).append(link)

    def match(self, visits: list[tuple[int, Any, Any, _Path]]) -> None:
        """Restore all that these reach, or nothing.

        A visit is a saved object's number, the live one, and the path to that from its owner: the
        nearest object that is no plain container.
        """
        pairs: list[tuple[str, Variable]] = []
        missing: list[tuple[int, Any, _Path]] = []

        for number, value, owner, path in visits:
            if (number, id(value)) in self._visited:
                continue
            self._visited[number, id(value)] = self._objects[number] = value

            if isinstance(value, Variable):
                pairs += self._values(number, value)
            if not is_container(value):
                owner, path = value, ()

            found = children(value)
            for link in self._children[number]:
                if link.name in found:
                    visits.append((link.target, found[link.name], owner, (*path, link.name)))
                elif not isinstance(value, Variable):
                    missing.append((link.target, owner, (*path, link.name)))

        for name, variable in pairs:  # A misfit must come to light before any slot is made.
            check_fit(self.reader, name, variable)
        self.assign(pairs + self._match_slots(missing))

        for number, owner, path in missing:
            self._wait(number, owner, path)

    def assign(self, pairs: list[tuple[str, Variable]]) -> None:
        """Restore eager variables now. Those of a graph wait for a session."""
        restore(self.reader, [pair for pair in pairs if pair[1]._eager is not None])
        self.matched += pairs

    def _values(self, number: int, variable: Variable) -> list[tuple[str, Variable]]:
        return [(key, variable) for key in self._keys[number] if key.endswith("/VARIABLE_VALUE")]

    def _match_slots(self, missing: list[tuple[int, Any, _Path]]) -> list[tuple[str, Variable]]:
        pairs, unmatched = [], []

        for link in self._slots:
            optimizer: Any = self._objects.get(link.owner)
            variable, slot = self._objects.get(link.variable), None
            if has_slots(optimizer) and isinstance(variable, Variable):
                slot = optimizer.get_slot(variable, link.name)
                if slot is None and variable._eager is None:
                    missing.append((link.owner, optimizer, ()))
                elif slot is None:
                    slot = _new_slot(optimizer, variable, link.name)

            if slot is None:
                unmatched.append(link)
            else:
                pairs += self._values(link.target, slot)

        self._slots = unmatched
        return pairs

    def _wait(self, number: int, owner: Any, path: _Path) -> None:
        if owner is None:
            return

        waiting = getattr(owner, "_on_new_state", None)
        if not isinstance(waiting, _Waiting) or waiting.owner is not owner:
            waiting = _Waiting()
            waiting.owner = owner
            owner._on_new_state = waiting

        waiting[path] = self, number
        if isinstance(owner, Module):
            _watch(owner, path[:-1], waiting)


class RestoreStatus:
    """What a restore has matched so far. Each method gives the status back."""

    def __init__(
        self, restoration: Restoration | None, graph: Callable[[], ObjectGraph], optional: Any
    ) -> None:
        self._restoration = restoration
        self._graph = graph
        self._optional = optional  # The save counter, which not every checkpoint has.

    def _matched(self) -> list[tuple[str, Variable]]:
        if self._restoration is None:
            raise AssertionError("nothing was restored, because the path was None")
        return self._restoration.matched

    def _unmatched(self) -> dict[str, Variable]:
        matched = {id(v) for _, v in self._matched()} if self._restoration else set()
        return {key: v for key, v in self._graph().variables.items() if id(v) not in matched}

    def expect_partial(self) -> RestoreStatus:
        """Say that some values may stay unused. No warning is ever given about those."""
        return self

    def assert_existing_objects_matched(self) -> RestoreStatus:
        """Fail if a variable that exists now has no value in the checkpoint."""
        self._matched()
        if keys := [key for key, v in self._unmatched().items() if v is not self._optional]:
            raise AssertionError(f"the checkpoint has no value for {_some(keys)}")
        return self

    def assert_consumed(self) -> RestoreStatus:
        """Fail unless every variable has a saved value, and every saved value a variable."""
        self.assert_existing_objects_matched()
        assert self._restoration is not None

        used = {key for key, _ in self._matched()} | {files.OBJECT_GRAPH}
        if keys := [key for key in self._restoration.reader.names() if key not in used]:
            raise AssertionError(f"no variable has taken the checkpoint's {_some(keys)}")
        return self

    def assert_nontrivial_match(self) -> RestoreStatus:
        """Fail if no variable, the save counter aside, has been matched."""
        if all(variable is self._optional for _, variable in self._matched()):
            raise AssertionError("nothing in the checkpoint matches the objects")
        return self

    def run_restore_ops(self, session: Any = None) -> None:
        """Restore the matched variables of a graph in a session, by default the current one."""
        pairs = [pair for pair in self._matched() if pair[1]._eager is None]
        assert self._restoration is not None
        restore(self._restoration.reader, pairs, session)

    def initialize_or_restore(self, session: Any = None) -> None:
        """As `run_restore_ops`, and initialize the variables that the checkpoint lacks."""
        if self._restoration is not None:
            self.run_restore_ops(session)
        if initializers := [v.initializer for v in self._unmatched().values() if v.initializer]:
            session_or_default(session).run(initializers)


def _some(keys: list[str]) -> str:
    more = f" and {len(keys) - 10} more" if len(keys) > 10 else ""
    return ", ".join(map(repr, keys[:10])) + more
