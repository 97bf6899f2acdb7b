"""The public names of `autograph`."""

from __future__ import annotations

import ast
import enum
import functools
from collections.abc import Callable, Sequence
from typing import Any

from rawops import errors
from rawops._runtime import mode

from .._graphs.tracing import PythonControlFlow
from . import source
from .calls import converted, run_converted
from .loops import LoopOptions
from .rewriting import rewrite
from .state import current, using

_Function = Callable[..., Any]


class Feature(enum.Enum):
    """TensorFlow's optional conversions. All but those of lists and name scopes are always on."""

    ALL = "ALL"
    ASSERT_STATEMENTS = "ASSERT_STATEMENTS"
    AUTO_CONTROL_DEPS = "AUTO_CONTROL_DEPS"
    BUILTIN_FUNCTIONS = "BUILTIN_FUNCTIONS"
    EQUALITY_OPERATORS = "EQUALITY_OPERATORS"
    LISTS = "LISTS"
    NAME_SCOPES = "NAME_SCOPES"


def do_not_convert(func: _Function | None = None) -> Any:
    """A decorator that leaves a function, and all that it calls, as plain Python."""
    if func is None:
        return do_not_convert

    @functools.wraps(func)
    def plain(*args: Any, **kwargs: Any) -> Any:
        with using(None):
            return func(*args, **kwargs)

    return plain


def set_loop_options(
    parallel_iterations: int | None = None,
    swap_memory: bool | None = None,
    maximum_iterations: Any = None,
    shape_invariants: Sequence[tuple[Any, Any]] | None = None,
) -> Any:
    """As the first statement of a loop that becomes a node, give it `while_loop`'s options.

    `shape_invariants` pairs the loop's variables with their shapes. A loop that Python runs is not
    affected. Iterations run in order and memory is never swapped, whatever the first two say.
    """
    return LoopOptions(maximum_iterations, shape_invariants or ())


def to_graph(
    entity: _Function, recursive: bool = True, experimental_optional_features: Any = None
) -> _Function:
    """A function whose control flow is converted in any graph, such as a session's."""
    if not recursive:
        raise NotImplementedError("recursive=False is not supported: use `do_not_convert`")

    @functools.wraps(entity)
    def in_graph(*args: Any, **kwargs: Any) -> Any:
        if mode.current_graph() is None or current():
            return converted(entity)(*args, **kwargs)
        try:
            return run_converted(entity, *args, **kwargs)
        except PythonControlFlow as reason:
            raise errors.OperatorNotAllowedInGraphError(str(reason)) from reason.__cause__

    return in_graph


def to_code(
    entity: _Function, recursive: bool = True, experimental_optional_features: Any = None
) -> str:
    """The source of a function as it is converted."""
    code = getattr(entity, "python_function", entity).__code__
    found = source.definition_of(code)
    if found is None:
        raise ValueError(f"the source of {code.co_name} is not at hand")
    return ast.unparse(ast.fix_missing_locations(rewrite(found.node, code.co_freevars)))


def set_verbosity(level: int, alsologtostdout: bool = False) -> None:
    """Nothing: the conversion keeps no log. `to_code` shows its result."""


def trace(*args: Any) -> None:
    """Print the arguments while a function is traced."""
    print(*args)
