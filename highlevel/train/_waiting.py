"""What a restore leaves on an object, so that the parts which it gains later are restored too."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from .._checkpoints.object_graph import child_finder
from .._state.module import Module

if TYPE_CHECKING:
    from ._restoring import Restoration

Path = tuple[str, ...]


class Visit(NamedTuple):
    """A saved object and the live one, which `path` reaches from the nearest non-container."""

    number: int
    value: Any
    owner: Any
    path: Path


def _reporting(base: type, changes: dict[str, Callable[..., Iterable[Any] | None]]) -> Any:
    """A kind of container that tells its `report` which keys a method has set, or None for any.

    Each of `changes` gets the container, its former length, and the method's arguments.
    """

    def wrap(name: str) -> Callable[..., Any]:
        def changed(self: Any, /, *args: Any, **kwargs: Any) -> Any:
            length = len(self)
            result = getattr(base, name)(self, *args, **kwargs)
            self.report(changes[name](self, length, *args, **kwargs))
            return result

        return changed

    members: dict[str, Any] = {name: wrap(name) for name in changes}
    members["report"] = lambda self, keys: None
    members["__reduce_ex__"] = lambda self, protocol: (base, (base(self),))
    return type(base.__name__, (base,), members)


def _appended(items: list[Any], length: int, _: Any) -> Iterable[str]:
    return map(str, range(length, len(items)))


def _inserted(items: list[Any], length: int, index: Any, _: Any) -> Iterable[str] | None:
    return [str(length)] if index >= length else None


def _replaced(items: list[Any], length: int, index: Any, _: Any) -> Iterable[str] | None:
    return None if isinstance(index, slice) else [str(range(length)[index])]


def _set(items: dict[Any, Any], length: int, key: Any, *_: Any) -> Iterable[Any]:
    return [key]


def _updated(items: Any, length: int, other: Any = (), /, **more: Any) -> Iterable[Any] | None:
    return dict(other, **more) if isinstance(other, dict | list | tuple) else None


_LIST_CHANGES: dict[str, Any] = dict.fromkeys(["append", "extend", "__iadd__"], _appended)
_DICT_CHANGES: dict[str, Any] = dict.fromkeys(["setdefault", "__setitem__"], _set)
_REPORTING: dict[type, Any] = {
    list: _reporting(list, _LIST_CHANGES | {"insert": _inserted, "__setitem__": _replaced}),
    dict: _reporting(dict, _DICT_CHANGES | {"update": _updated, "__ior__": _updated}),
}


class _Place:
    """A place in a live object: the saved object that belongs there, and the places inside it."""

    def __init__(self) -> None:
        self.saved: tuple[Restoration, int] | None = None
        self.inside: dict[str, _Place] = {}
        self.reporter: Any = None  # The container that is there, if it reports its changes.


class Waiting:
    """An object's `_on_new_state`: the saved objects that it lacks, by their paths from it.

    The empty path stands for an optimizer's slots. A later restore replaces an earlier one.
    """

    def __init__(self, owner: Any = None) -> None:
        self._owner, self._root = owner, _Place()
        self._silent: set[str] = set()  # Attributes with a container that reports nothing.

    @staticmethod
    def on(owner: Any) -> Waiting:
        """The one that an object has, or else a new one."""
        waiting = getattr(owner, "_on_new_state", None)
        if not isinstance(waiting, Waiting) or waiting._owner is not owner:
            waiting = owner._on_new_state = Waiting(owner)
        return waiting

    def add(self, path: Path, restoration: Restoration, number: int) -> None:
        """Wait for something to appear at a path."""
        place, holder = self._root, vars(self._owner) if isinstance(self._owner, Module) else None
        for depth, name in enumerate(path, 1):
            place = place.inside.setdefault(name, _Place())
            if depth < len(path):
                holder = self._watch(holder, path[:depth], place)
        place.saved = restoration, number

    def _watch(self, holder: Any, path: Path, place: _Place) -> Any:
        """Make the list or dict at the end of a path report what is put into it, and give it."""
        container: Any = isinstance(holder, list | dict) and child_finder(holder)(path[-1])
        if type(container) in _REPORTING:
            container = _REPORTING[type(container)](container)
            if isinstance(holder, list):
                list.__setitem__(holder, int(path[-1]), container)
            else:
                dict.__setitem__(holder, path[-1], container)

        if type(container) in _REPORTING.values():
            container.report = functools.partial(self._look, path)
            place.reporter = container
        else:
            self._silent.add(path[0])
        return container

    def __call__(self, name: str | None = None) -> None:
        self._look((), None if name is None else [name, *self._silent - {name}])

    def _look(self, path: Path, names: Iterable[Any] | None) -> None:
        """Restore what has come under these names, or any, in the container at a path."""
        place, value = self._root, self._owner
        for name in path:
            if name not in place.inside:
                return
            place, value = place.inside[name], child_finder(value)(name)

        arrivals: dict[Restoration, list[tuple[_Place, Visit]]] = {}
        self._collect(place, value, path, names, arrivals)

        for restoration, found in arrivals.items():
            for arrived, _ in found:
                arrived.saved = None
            try:
                restoration.match([visit for _, visit in found])
            except BaseException:  # The next attempt must not pass with the values unrestored.
                for arrived, visit in found:
                    arrived.saved = restoration, visit.number
                raise

    def _collect(
        self,
        place: _Place,
        value: Any,
        path: Path,
        names: Iterable[Any] | None,
        arrivals: dict[Restoration, list[tuple[_Place, Visit]]],
    ) -> None:
        if place.saved:
            restoration, number = place.saved
            visit = Visit(number, value, self._owner, path)
            arrivals.setdefault(restoration, []).append((place, visit))

        find = child_finder(value if place.inside else None)
        for name in list(place.inside) if names is None else names:
            inner = place.inside.get(name)
            if inner is None or (child := find(name)) is None:
                continue
            if not inner.saved and not inner.inside:
                del place.inside[name]
            elif child is not inner.reporter or (path or (name,))[0] in self._silent:
                if inner.reporter is not None:  # Another container may have taken its place.
                    child = self._watch(value if path else vars(value), (*path, name), inner)
                self._collect(inner, child, (*path, name), None, arrivals)

    def __reduce__(self) -> tuple[Any, ...]:
        return Waiting, ()  # A copy of the object waits for nothing.
