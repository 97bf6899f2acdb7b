"""TensorFlow 1's `autograph` namespace. As there, the arguments that it adds go unused."""

import typing as _typing

import highlevel.autograph as _autograph
from highlevel import _lazy
from highlevel.autograph import experimental, set_verbosity, trace

_Function = _typing.Callable[..., _typing.Any]


def to_graph(
    entity: _Function,
    recursive: bool = True,
    arg_values: _typing.Any = None,
    arg_types: _typing.Any = None,
    experimental_optional_features: _typing.Any = None,
) -> _Function:
    """A function whose control flow is converted in any graph, such as a session's."""
    return _autograph.to_graph(entity, recursive, experimental_optional_features)


def to_code(
    entity: _Function,
    recursive: bool = True,
    arg_values: _typing.Any = None,
    arg_types: _typing.Any = None,
    indentation: str = "  ",
    experimental_optional_features: _typing.Any = None,
) -> str:
    """The source of a function as it is converted."""
    return _autograph.to_code(entity, recursive, experimental_optional_features)


_lazy.attach(globals())
