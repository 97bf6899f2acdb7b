"""Which functions are converted, and running one."""

from __future__ import annotations

import contextlib
import functools
import linecache
from collections.abc import Callable
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any

from rawops._runtime import mode

from .._graphs.tracing import Trace
from . import source
from .rewriting import rewrite
from .state import Conversion, Failure, has_graph_tensor, using


def converted(function: Any) -> Any:
    """What does the same as a callable, but with its control flow converted where that can be."""
    if type(function) is FunctionType:  # A proxy may pass `isinstance`, and must not be skipped.
        return _converted_function(function)
    if type(function) is MethodType:
        inner = converted(function.__func__)
        return function if inner is function.__func__ else MethodType(inner, function.__self__)
    if type(function) is functools.partial:
        return functools.partial(converted(function.func), *function.args, **function.keywords)

    call = next((vars(c)["__call__"] for c in type(function).__mro__ if "__call__" in vars(c)), 0)
    inner = _converted_function(call) if type(call) is FunctionType else None
    return MethodType(inner, function) if inner and inner is not call else function


def _converted_function(function: FunctionType) -> FunctionType:
    code = function.__code__
    cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))

    if source.package_of(function.__globals__) == "highlevel" and hasattr(function, "__wrapped__"):
        # One of our decorators, such as `custom_gradient`, is to call the converted function.
        for name, cell in cells.items():
            with contextlib.suppress(ValueError):
                if cell.cell_contents is function.__wrapped__:
                    cells[name] = CellType(converted(function.__wrapped__))
    elif source.is_library(function.__globals__) or source.PREFIX in cells:
        return function
    else:
        if function.__globals__.get("__spec__"):  # Its loader can read it, even from a zip.
            linecache.lazycache(code.co_filename, function.__globals__)
        code = _converted_code(code, code.co_filename)
        from . import hooks  # It imports this module.

        cells[source.PREFIX] = CellType(hooks)

    closure = tuple(cells[name] for name in code.co_freevars)
    made = FunctionType(code, function.__globals__, None, function.__defaults__, closure)
    made.__kwdefaults__, made.__qualname__ = function.__kwdefaults__, function.__qualname__
    return made


@functools.lru_cache(maxsize=4096)
def _converted_code(code: CodeType, file: str) -> CodeType:
    """`file` is for the cache, since code from two files may compare equal."""
    with contextlib.suppress(SyntaxError, RecursionError):
        if found := source.definition_of(code):
            return source.compiled(rewrite(found.node, code.co_freevars), found.owner, code)
    return code


def run_converted(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Call a function, converted, in the current graph.

    If that cannot be done, undo what the function did to Python's objects from its first staged
    statement on, and raise `PythonControlFlow`.
    """
    graph, conversion = mode.current_graph(), Conversion()
    conversion.note_structure((args, kwargs))
    try:
        with using(conversion):
            result = converted(function)(*args, **kwargs)
        if reason := conversion.ended_by or conversion.aliases.out_of_date(result):
            raise reason

        # A later call would not see such a change. With no call to run eagerly, it is let by.
        if isinstance(graph, Trace) and graph._is_called and not graph._outer:
            for place, reason in conversion.carried.items():
                if has_graph_tensor(place.get()):
                    raise reason
        return result
    except BaseException as error:
        if conversion.since_staging:
            conversion.since_staging.undo(graph)

        # The function may need values that it would have if its control flow ran eagerly.
        if isinstance(error, Exception) and getattr(graph, "_has_staged", False):
            conversion.abandon(Failure(error))
        raise
