"""`save` and `load`, and moving values between a file and variables in either mode."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from rawops import Tensor
from rawops._runtime import PathLike, convert, files
from rawops._runtime.graphs import session_or_default

from .._graphs.graph import inside_function
from .._state.slots import plain_name
from .._state.trackable import unwrapped
from .._state.variable import Variable
from .object_graph import ObjectGraph, Saved, children, is_container, is_saved_in


def refuse_in_function(verb: str) -> None:
    """Fail in a trace, since the work on a file is no node of it."""
    if inside_function():
        raise RuntimeError(f"a {verb} inside `function` would run only once: {verb} outside it")


def handles(variables: Iterable[Saved], session: Any = None) -> list[Tensor]:
    """The handles of the storage itself, which for a variable in a graph is a session's."""
    variables = list(variables)
    in_graph = [variable._handle for variable in variables if variable._eager is None]
    fetched = iter(session_or_default(session).run(in_graph) if in_graph else ())
    return [next(fetched) if v._eager is None else v._handle for v in variables]


def stored(values: Mapping[str, Any], session: Any = None) -> dict[str, Tensor]:
    """Variables and other values as `files.write` takes them."""
    refuse_in_function("save")
    found = iter(handles((v for v in values.values() if isinstance(v, Saved)), session))
    tensors = {k: next(found) if isinstance(v, Saved) else convert(v) for k, v in values.items()}
    for name, tensor in tensors.items():
        if tensor._eager is None:
            raise TypeError(f"{name!r} is a tensor of a graph, which has no value to save")
    return tensors


def check_fit(
    reader: files.Reader, name: str, variable: Saved, error: type[Exception] = ValueError
) -> None:
    """Fail unless a stored tensor has the dtype and a shape that a variable may hold."""
    if not isinstance(variable, Variable):
        return  # A table checks what it is given.

    dtype, shape = reader.dtype_name(name), reader.shape(name)
    if dtype != variable.dtype.name or not variable.shape.is_compatible_with(shape):
        raise error(
            f"cannot restore '{name}' from '{reader.path}': it is {dtype} of shape {shape}, which "
            f"is incompatible with the variable's {variable.dtype.name} of shape {variable.shape}"
        )


def stored_key(reader: files.Reader, key: str, variable: Saved) -> str:
    """The key itself, unless the checkpoint has only the one from before `variable._renamed`."""
    renamed = getattr(variable, "_renamed", None)
    if renamed is None or key in reader:
        return key

    # The slots of `optimizers.*` spell a variable's name with underscores.
    spellings = renamed, [name.replace("/", "_") for name in renamed]
    older = (key.replace(new, old, 1) for new, old in spellings)
    return next((candidate for candidate in older if candidate in reader), key)


def restore(
    reader: files.Reader,
    pairs: Sequence[tuple[str, Saved]],
    session: Any = None,
    error: type[Exception] = ValueError,
) -> None:
    """Give each variable the tensor of its name, or on any failure change none."""
    pairs = [(stored_key(reader, name, variable), variable) for name, variable in pairs]
    for name, variable in pairs:
        check_fit(reader, name, variable, error)
    reader.restore([name for name, _ in pairs], handles((v for _, v in pairs), session))

    for name, variable in pairs:
        if isinstance(variable, Variable) and variable._shape is None and variable._eager:
            variable._reshape_to(reader.shape(name))


def by_own_names(variables: Iterable[Any]) -> dict[str, Any]:
    """Variables under their names, without any ":0"."""
    named: dict[str, Saved] = {}
    for variable in map(unwrapped, variables):
        if not isinstance(variable, Saved):
            raise TypeError(f"expected a variable, but got {variable!r:.80}")

        name = plain_name(variable)
        if named.setdefault(name, variable) is not variable:
            raise ValueError(f"two variables are named {name!r}: give a dict that names each")
    return named


def by_paths(root: Any, *prefix: str) -> list[tuple[str, Saved]]:
    """The variables that an object holds, under paths such as "layers.0.bias"."""
    graph = ObjectGraph(root)
    pairs = zip(graph.paths, graph.objects, strict=False)
    return [(".".join((*prefix, *path)), v) for path, v in pairs if isinstance(v, Saved)]


def _refuse_left_out(value: Any, path: str, seen: set[int]) -> None:
    """A walk by paths finds only variables, so a number or an array beside them would be lost."""
    if isinstance(value, Tensor | np.ndarray | np.generic | int | float):
        raise TypeError(f"{path!r} is not a variable, so it needs a name of its own in the dict")

    if is_container(value) and id(value) not in seen:
        seen.add(id(value))
        for name, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            _refuse_left_out(item, f"{path}.{name}", seen)


def _named(things: Any, argument: str) -> dict[str, Any]:
    things = unwrapped(things)
    if isinstance(things, Saved | list | tuple):
        return by_own_names([things] if isinstance(things, Saved) else things)

    pairs: list[tuple[str, Any]] = []
    if isinstance(things, Mapping):
        for name, value in things.items():
            if not isinstance(name, str):
                raise TypeError(f"the keys of {argument} must be strings, but one is {name!r:.80}")
            inside = by_paths(value, name) if children(value) else []
            if inside:
                _refuse_left_out(value, name, set())
            pairs += inside or [(name, unwrapped(value))]
    elif hasattr(things, "_checkpoint_children"):
        pairs += by_paths(things)
    else:
        raise TypeError(
            f"{argument} must be a dict, a list of variables or a Module, but it is {things!r:.80}"
        )

    named: dict[str, Any] = {}
    for name, value in pairs:
        if named.setdefault(name, value) is not value:
            raise ValueError(f"two values in {argument} have the path {name!r}")
    return named


def save(path: PathLike, variables: Any, *, sync: bool = True, checksums: bool = True) -> None:
    """Write variables to a safetensors file. A crash leaves the old file or the new one, whole.

    Args:
        path: The file. Missing folders are made.
        variables: A dict of names, whose values may also be tensors, arrays or modules; a list,
            whose variables go under their own names; or a `Module`, whose variables go under
            paths such as "layers.0.bias". Those of a graph are read from the default session.
        sync: With False, the save does not wait for the disk, and may not survive a power cut.
        checksums: With False, a load cannot notice damaged data.
    """
    files.write(path, files.SAFETENSORS, stored(_named(variables, "variables")), sync, checksums)


def load(path: PathLike, into: Any = None) -> dict[str, Variable]:
    """Read a checkpoint of either format, and give its variables by name.

    They are new ones, unless `into` holds variables in one of the forms that `save` takes. Then all
    of those are assigned or none is, and the file's other tensors are left unread, except that a
    `Store` gets a variable for each. The path may be a store too.
    """
    reader = files.Reader(path)
    if into is None:
        return {n: variable_from(reader, n) for n in reader.names() if n != files.OBJECT_GRAPH}

    refuse_in_function("load")
    named = _named(into, "into")
    for name, variable in named.items():
        if not isinstance(variable, Saved):
            raise TypeError(f"into must hold variables, but {name!r} is {variable!r:.80}")

    if hasattr(type(into), "_load"):
        return into._load(reader, named)  # type: ignore[no-any-return]

    # A variable may have several names, as one that an optimizer trains has. One of them will do.
    there = {name for name, each in named.items() if is_saved_in(reader, name, each)}
    found = {id(named[name]) for name in there}
    restore(reader, [(n, each) for n, each in named.items() if n in there or id(each) not in found])
    return named


def variable_from(reader: files.Reader, name: str) -> Variable:
    """A new variable with the value of a checkpoint's tensor."""
    value = reader.read(name)
    return Variable(value, trainable=value.dtype.is_floating, name=name)
