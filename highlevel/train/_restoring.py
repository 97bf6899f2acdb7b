"""Matching a saved object graph to live objects, now and as more of them appear."""

from __future__ import annotations

import collections
import itertools
from collections.abc import Callable, Iterable
from typing import Any

from rawops import errors
from rawops._runtime import files
from rawops._runtime.graphs import session_or_default

from .._checkpoints.object_graph import (
    ObjectGraph,
    Saved,
    attribute_as_slot,
    children,
    has_slots,
    is_container,
    tensor_keys,
    value_suffix,
)
from .._checkpoints.saving import check_fit, restore
from .._state.variable import Variable
from ._waiting import Path, Visit, Waiting

_Waiting = Waiting  # Stored pickles name it here.

_Pairs = list[tuple[str, Saved]]
_Missing = list[tuple[int, Any, Path]]  # Saved objects, each with its owner and the path from it.


def _new_slot(optimizer: Any, variable: Variable, name: str) -> Any:
    try:
        return optimizer._create_slot_for_restore(variable, name, variable.shape)
    except ValueError:  # The slot was saved by another kind of optimizer.
        return None


class Restoration:
    """One restore of one checkpoint."""

    def __init__(self, reader: files.Reader) -> None:
        self.reader = reader
        self.matched: _Pairs = []
        self._keys: dict[int, list[str]] = collections.defaultdict(list)
        self._children: dict[int, list[files.Link]] = collections.defaultdict(list)

        # The slots that are still to be matched, under both their optimizer and their variable.
        self._slots: dict[int, dict[files.Link, None]] = collections.defaultdict(dict)
        self._objects: dict[int, Any] = {}
        self._visited: dict[tuple[int, int], Any] = {}
        self._is_verified = False

        for link in map(attribute_as_slot, reader.links() if files.OBJECT_GRAPH in reader else []):
            if link.variable >= 0:
                self._slots[link.owner][link] = self._slots[link.variable][link] = None
            elif link.target >= 0:
                self._children[link.owner].append(link)
            elif not link.name.endswith("_JSON"):  # Old Keras objects have their settings there.
                self._keys[link.owner].append(link.name)

    def match(self, visits: list[Visit]) -> None:
        """Restore all that these reach, or nothing."""
        pairs: _Pairs = []
        missing: _Missing = []
        visited: dict[tuple[int, int], Any] = {}

        for number, value, owner, path in visits:
            if (number, id(value)) in visited or (number, id(value)) in self._visited:
                continue
            visited[number, id(value)] = self._objects[number] = value

            if isinstance(value, Saved):
                pairs += [(k, value) for k in self._keys[number] if k.endswith(value_suffix(value))]
            if not is_container(value):
                owner, path = value, ()

            found = children(value)
            for name, _, target, _ in self._children[number]:
                if name in found:
                    visits.append(Visit(target, found[name], owner, (*path, name)))
                elif not isinstance(value, Saved):
                    missing.append((target, owner, (*path, name)))

        for name, variable in pairs:  # A misfit must come to light before any slot is made.
            check_fit(self.reader, name, variable)

        slots = self._find_slots({visit.number: None for visit in visits}, missing)
        pairs += [(key, slot) for link, slot in slots.items() for key in self._keys[link.target]]
        if not self._is_verified:
            self._verify_all_but(pairs)
        self.assign(pairs)

        self._visited |= visited
        for link in slots:
            self._slots[link.owner].pop(link)
            self._slots[link.variable].pop(link)
        for number, owner, path in missing:
            if owner is not None:
                Waiting.on(owner).add(path, self, number)

    def assign(self, pairs: _Pairs) -> None:
        """Restore eager variables now. Those of a graph wait for a session."""
        restore(self.reader, [pair for pair in pairs if pair[1]._eager is not None])
        self.matched += pairs

    def _verify_all_but(self, pairs: _Pairs) -> None:
        """Damage to a value that comes later must stop the restore before anything changes."""
        taken = {key for key, _ in pairs}
        later = {key for keys in self._keys.values() for key in keys} - taken
        for key in self.reader.names():
            try:
                if key in later or key.rpartition("-")[0] in later:
                    self.reader.read(key)
            except errors.UnimplementedError:
                pass  # No variable can have its dtype.
            except errors.DataLossError as error:
                advice = "`load(path, into=...)` reads only the values that it is given"
                raise errors.DataLossError(f"{error.message}. {advice}") from None
        self._is_verified = True

    def _find_slots(self, numbers: Iterable[int], missing: _Missing) -> dict[files.Link, Variable]:
        """The live slots that these objects have completed. Eager ones are made on the way."""
        found = {}
        for link in itertools.chain(*(self._slots[number] for number in numbers)):
            optimizer: Any = self._objects.get(link.owner)
            variable = self._objects.get(link.variable)
            if not has_slots(optimizer) or not isinstance(variable, Variable):
                continue

            slot = optimizer.get_slot(variable, link.name)
            if slot is None and variable._eager is None:
                missing.append((link.owner, optimizer, ()))
            elif slot is None:
                slot = _new_slot(optimizer, variable, link.name)
            if slot is not None:
                found[link] = slot
        return found


class RestoreStatus:
    """What a restore has matched so far. Each method gives the status back."""

    def __init__(
        self, restoration: Restoration | None, graph: Callable[[], ObjectGraph], optional: Any
    ) -> None:
        self._restoration = restoration
        self._graph = graph
        self._optional = optional  # The save counter, which not every checkpoint has.

    def _matched(self) -> _Pairs:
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

        used = {key for pair in self._matched() for key in tensor_keys(*pair)}
        used.add(files.OBJECT_GRAPH)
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
        variables = [v for v in self._unmatched().values() if isinstance(v, Variable)]
        if initializers := [v.initializer for v in variables if v.initializer]:
            session_or_default(session).run(initializers)


def _some(keys: list[str]) -> str:
    more = f" and {len(keys) - 10} more" if len(keys) > 10 else ""
    return ", ".join(map(repr, keys[:10])) + more
