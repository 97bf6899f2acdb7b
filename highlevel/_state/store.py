"""`Store`: variables that processes share, and that survive a crash."""

from __future__ import annotations

import contextlib
import functools
import os
import pickle
import weakref
from collections.abc import Iterator, Mapping
from multiprocessing.reduction import ForkingPickler
from typing import Any

from rawops import Tensor, TensorShape, errors
from rawops._runtime import (
    DTypeLike,
    GraphTensor,
    PathLike,
    TensorLike,
    convert,
    files,
    mode,
    shortcuts,
)
from rawops._runtime.stores import StoreCore, keyed_options, variable_dtype

from .._checkpoints.object_graph import (
    ObjectGraph,
    Saved,
    children,
    is_optimizer,
    tensor_keys,
)
from .._checkpoints.saving import by_own_names, restore, variable_from
from .._graphs.graph import init_scope
from .._graphs.lifting import lifted
from .keyed import KeyedVariable
from .store_slots import entries_beside, follow, outdated_orders, own_children
from .trackable import unwrapped
from .transactions import checked_timeout, transaction
from .variable import Variable


class Store:
    """A folder of variables that every process which opens it shares, as threads do.

    A process that is killed leaves each update and each transaction whole or absent. The folder
    must be on this machine's own disk.

    Args:
        path: The folder. It is made if it is absent, unless the store is for reading only.
        read_only: With True, this process can change nothing, but still sees others' updates.
        timeout: The most seconds that any use of the store or its variables waits for another
            process, before a `DeadlineExceededError`. None is no limit.
    """

    def __init__(
        self, path: PathLike, read_only: bool = False, timeout: float | None = None
    ) -> None:
        self._open(path, bool(read_only), timeout)
        if not read_only:
            self._at_end: Any = weakref.finalize(self, _sync_if_there, self._core)

    def _open(self, path: PathLike, read_only: bool, timeout: float | None) -> None:
        self._core = StoreCore(path, read_only, checked_timeout(timeout))
        self._path = os.path.realpath(os.fsdecode(path))
        self._read_only, self._timeout, self._is_closed = read_only, timeout, False
        self._at_end = None

        # A name gives the same object while that lives, since tapes and optimizers go by identity.
        self._known: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()

    @property
    def path(self) -> str:
        """The folder, as an absolute path."""
        return self._path

    @property
    def read_only(self) -> bool:
        """Whether this process may only read."""
        return self._read_only

    # Variables.

    def variable(
        self,
        name: str,
        initial_value: TensorLike,
        trainable: bool = True,
        *,
        dtype: DTypeLike = None,
    ) -> Variable:
        """The variable of this name, which is made with `initial_value` if there is none.

        Of several processes that do this at once, one makes it and the others get it. A variable
        that is there must have the value's dtype and shape. If `initial_value` is a function,
        and there is no `dtype` to check, it is called only when the variable is absent.
        """
        _check_name(name)
        if callable(initial_value) and dtype is None:
            with contextlib.suppress(errors.NotFoundError):
                return self._object_for(name, trainable=trainable)  # type: ignore[no-any-return]

        with mode.building(None):
            value = initial_value() if callable(initial_value) else initial_value
            is_traced = isinstance(value, GraphTensor)
            value = value if is_traced else convert(value, dtype, casts_items=True)
        if is_traced:
            with init_scope():
                value = convert(lifted(value), dtype)
        if value._eager is None:
            raise ValueError(
                f"the initial value of {name!r} is in a graph, but a store needs it now"
            )
        return self._object_for(name, self._core.handle(name, value), trainable)  # type: ignore[no-any-return]

    def _object_for(self, name: str, handle: Tensor | None = None, trainable: bool = True) -> Any:
        known = self._known.get(name)
        if known is not None and known._stored == (self, name) and _is_there(known):
            return known

        handle = self._core.handle(name) if handle is None else handle
        kind = Variable if variable_dtype(handle) else KeyedVariable
        made = _around(kind, handle, name, trainable)
        self._note(name, made)
        return made

    def _note(self, name: str, variable: Any) -> None:
        variable._stored = self, name
        self._known[name] = variable
        ForkingPickler.register(type(variable), _for_another_process)

    def attach(self, variables: Any) -> None:
        """Move variables into the store, all or none. What the store already has wins.

        They keep their handles, so traced functions follow them. The slots that an optimizer makes
        later are attached as they are made. One that is in this store already keeps its name.

        Args:
            variables: What `save` takes, under the same names: a dict, a list or a `Module`.
        """
        variables = unwrapped(variables)
        if isinstance(variables, Saved | list | tuple):
            self._attach(by_own_names([variables] if isinstance(variables, Saved) else variables))
        elif isinstance(variables, Mapping) or hasattr(variables, "_checkpoint_children"):
            self._attach_inside(variables, ())
        else:
            raise TypeError(
                f"expected a dict, a list of variables or a Module, but got {variables!r:.80}"
            )

    def _attach_inside(self, root: Any, prefix: tuple[str, ...]) -> None:
        if isinstance(root, Mapping):
            for name in root.keys() - children(root).keys():
                raise TypeError(f"{name!r} is {root[name]!r:.80}, but only variables can attach")

        graph = ObjectGraph(root, children=own_children)
        found = [
            ((*prefix, *path), value)
            for path, value in zip(graph.paths, graph.objects, strict=False)
        ]
        named: dict[str, Any] = {}
        for path, value in found:
            if isinstance(value, Saved) and named.setdefault(".".join(path), value) is not value:
                raise ValueError(f"two variables have the path {'.'.join(path)!r}")

        optimizers = [(p, v) for p, v in found if is_optimizer(v)]
        for path, optimizer in optimizers:
            named |= entries_beside(self, optimizer, path, named)

        self._attach(named)
        for path, optimizer in optimizers:
            follow(optimizer, functools.partial(self._attach_new_state, path))

    def _attach_new_state(self, path: tuple[str, ...], optimizer: Any) -> None:
        if not self._is_closed:
            self._attach_inside(optimizer, path)

    def _attach(self, named: dict[str, Any]) -> None:
        named = {name: each for name, each in named.items() if not self._has(each)}
        for name, variable in named.items():
            if variable._eager is None:
                raise TypeError(f"{name!r} is in a graph, but only an eager variable can attach")

        is_open = [
            isinstance(v, Variable) and not v.shape.is_fully_defined() for v in named.values()
        ]
        self._core.attach(list(named), [v._handle for v in named.values()], is_open)
        for name, variable in named.items():
            self._note(name, variable)
            if isinstance(variable, KeyedVariable):  # The store's options win too.
                variable._options = keyed_options(variable._handle)

    def _has(self, variable: Any) -> bool:
        store, _ = getattr(variable, "_stored", (None, None))
        return store is not None and store._path == self._path and _is_there(variable)

    # It is like a dict of them.

    def __getitem__(self, name: str) -> Variable:
        _check_name(name)
        try:
            return self._object_for(name)  # type: ignore[no-any-return]
        except errors.NotFoundError:
            raise KeyError(name) from None

    def __delitem__(self, name: str) -> None:
        _check_name(name)
        try:
            self._core.remove(name)
        except errors.NotFoundError:
            raise KeyError(name) from None

    def __contains__(self, name: object) -> bool:
        try:
            return isinstance(name, str) and self._object_for(name) is not None
        except (errors.NotFoundError, errors.InvalidArgumentError, ValueError):
            return False

    def __iter__(self) -> Iterator[str]:
        return iter(self._core.names())

    def __len__(self) -> int:
        return len(self._core.names())

    def keys(self) -> list[str]:
        """The names of the variables, in order."""
        return self._core.names()

    def values(self) -> list[Variable]:
        """The variables, in the order of their names."""
        return [variable for _, variable in self.items()]

    def items(self) -> list[tuple[str, Variable]]:
        """Each name with its variable."""
        return list(self._checkpoint_children().items())

    def _checkpoint_children(self) -> dict[str, Variable]:
        found = {}
        for name in self:
            with contextlib.suppress(KeyError):  # Another process has just removed it.
                found[name] = self[name]
        return found

    def _load(self, reader: files.Reader, named: dict[str, Any]) -> dict[str, Any]:
        """Restore the variables that it has, and make one for each other tensor."""
        outdated = outdated_orders(reader, named)
        named = {name: each for name, each in named.items() if name not in outdated}
        taken = {key for name, variable in named.items() for key in tensor_keys(name, variable)}
        names = [
            name for name in reader.names() if name not in taken and name != files.OBJECT_GRAPH
        ]
        _refuse_keyed(reader, set(names))
        others = {name: variable_from(reader, name) for name in names}

        with transaction(named):
            restore(reader, list(named.items()))
            self._attach(others)
        for name in outdated:
            del self[name]
        return named | others

    # The disk.

    def sync(self) -> None:
        """Put on the disk what any process has changed, so that it survives a power cut too."""
        self._core.sync()

    def close(self) -> None:
        """Sync, and stop using the store. Its variables then fail, until they attach again."""
        self._is_closed = True
        if self._at_end:
            self._at_end.detach()
        self._core.close()

    def __enter__(self) -> Store:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # Python's habits.

    def __fspath__(self) -> str:
        return self._path

    def __repr__(self) -> str:
        state = " closed" if self._is_closed else " read-only" if self._read_only else ""
        return f"<Store {self._path!r}{state}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is the same folder, opened again."""
        return _reopened, (type(self), self._path, self._read_only, self._timeout)


def _check_name(name: object) -> None:
    if not isinstance(name, str):
        raise TypeError(f"a name in a store must be a string, but it is {name!r:.80}")


def _around(kind: Any, handle: Tensor, name: str, trainable: bool) -> Any:
    """A `Variable` or a `KeyedVariable` for what a store has."""
    if dtype := variable_dtype(handle):
        shape = TensorShape(shortcuts.shape_of(handle._eager))
        return kind._around(handle, dtype, shape, name, trainable and dtype.is_floating)

    table = kind.__new__(kind)
    table._handle, table._name = handle, name
    table._describe(keyed_options(handle), trainable)
    return table


def _is_there(variable: Any) -> bool:
    """Whether a stored variable still works: its store is open, and has not had it removed."""
    if isinstance(variable, Variable):
        return shortcuts.shape_of(variable._eager) is not None

    with contextlib.suppress(errors.FailedPreconditionError):
        return bool(keyed_options(variable._handle))
    return False


def _refuse_keyed(reader: files.Reader, keys: set[str]) -> None:
    """A file lacks a keyed variable's settings, and as plain variables its rows would be lost."""
    suffixes = KeyedVariable._suffixes

    for name in sorted(key.removesuffix(suffixes[0]) for key in keys if key.endswith(suffixes[0])):
        if all(name + suffix in keys for suffix in suffixes):
            raise ValueError(
                f"{name!r} in '{reader.path}' is a keyed variable, and a file does not have its "
                "settings: first attach a KeyedVariable to the store under that name"
            )


def _sync_if_there(core: StoreCore) -> None:
    """Otherwise a program that ends well, but does not close, would lose its work to a restart."""
    with contextlib.suppress(errors.NotFoundError):
        core.sync()


# Other processes.


def _reopened(kind: type[Store], path: str, read_only: bool, timeout: float | None) -> Store:
    """A worker may get one for each task, so this one does not sync when it is dropped."""
    store = kind.__new__(kind)
    store._open(path, read_only, timeout)
    return store


def _for_another_process(variable: Any) -> Any:
    """`multiprocessing` sends a stored variable by its name, where `pickle` would copy it."""
    store, name = getattr(variable, "_stored", (None, None))
    if store is None:
        return variable.__reduce_ex__(pickle.DEFAULT_PROTOCOL)

    arguments = type(variable), store, name, variable.trainable
    if isinstance(variable, KeyedVariable):
        return _found_again, arguments

    added, slots = variable._added_attributes()
    own = {"_constraint": variable._constraint, "_shape": variable._shape}
    return _found_again, arguments, (added | own, slots)


def _found_again(kind: type, store: Store, name: str, trainable: bool) -> Any:
    variable = _around(kind, store._core.handle(name), name, trainable)
    store._note(name, variable)
    return variable
