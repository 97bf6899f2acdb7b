"""What converted code calls. On Python's values, each hook does what Python would."""

from __future__ import annotations

import functools
import operator
import sys
from collections.abc import Callable, MutableMapping, Sized
from types import (
    BuiltinMethodType,
    FunctionType,
    MemberDescriptorType,
    MethodDescriptorType,
    MethodType,
)
from typing import Any

import rawops
from rawops import Tensor
from rawops._runtime import EagerTensor, Operand, convert

from .. import nest
from .._autodiff.tape import GradientTape
from .._graphs.bodies import note_staging
from ..debugging import Assert
from . import items
from .branches import stage_choice, stage_if
from .calls import converted
from .loops import LoopOptions, stage_loop
from .overloads import OVERLOADS, truth
from .source import package_of
from .state import (
    CONTAINERS,
    Attribute,
    Contents,
    Conversion,
    Item,
    Place,
    Unbound,
    Unsettled,
    cells,
    current,
    is_changeable,
    scratch,
)
from .values import Conflict, Partial

_Block = Callable[[], Any]

_MOST_UNROLLED = 100
_TAKE_FUNCTIONS = frozenset({"cond", "foldl", "foldr", "map_fn", "scan", "while_loop"})
_TAKE_SOURCES = frozenset(map(id, (GradientTape.gradient, GradientTape.jacobian)))
_MUTATORS = frozenset(
    {"add", "append", "appendleft", "clear", "discard", "extend", "extendleft", "fill", "insert"}
    | {"pop", "popitem", "popleft", "remove", "reverse", "rotate", "setdefault", "sort", "update"}
)

# What `x += y` and its kin call, and then `x.name = y`, `x[key] = y` and `del`.
_IN_PLACE_OPERATORS = "add and concat floordiv lshift matmul mod mul or pow rshift sub truediv xor"
_IN_PLACE = frozenset(id(getattr(operator, f"i{name}")) for name in _IN_PLACE_OPERATORS.split())
_STORES = frozenset(map(id, (setattr, delattr, operator.setitem, operator.delitem)))


def _conversion() -> Conversion:
    """The current one. `truth` gives a tensor only while there is one."""
    conversion = current()
    assert conversion
    return conversion


# Statements. `variables` mentions the locals that one binds, and `wanted` those that others use.


def if_(test: Any, then: _Block, other: _Block, variables: _Block, wanted: _Block) -> None:
    """`if test: then() else: other()`."""
    if isinstance(test, bool):
        (then if test else other)()
    else:
        stage_if(_conversion(), test, (then, other), cells(variables), cells(wanted))


def while_(test: _Block, body: _Block, variables: _Block, wanted: _Block, options: Any) -> None:
    """`while test(): body()`, which is staged from the first test that gives a tensor."""
    while (goes_on := test()) is True:
        body()

    def iterate() -> Any:
        body()
        return test()

    if goes_on is not False:
        settings = options() if options else LoopOptions()
        stage_loop(_conversion(), goes_on, iterate, cells(variables), cells(wanted), settings)


def for_(
    source: Any,
    body: Callable[[Any], None],
    stop: _Block,
    variables: _Block,
    wanted: _Block,
    options: Any,
) -> None:
    """`for item in source: body(item)`, until `stop()` is true."""
    is_long = isinstance(source, EagerTensor) and len(source) > _MOST_UNROLLED
    if current() and (is_long or items.is_staged(source)):
        _staged_for(source, body, stop, variables, wanted, options)
        return

    for count, item in enumerate(source, 1):
        if stop() is False:
            body(item)
        else:
            if_(not_(stop()), functools.partial(body, item), lambda: None, variables, wanted)

        if stop() is True:
            break
        if stop() is False:
            continue

        # Only a run knows where this loop ends, so all the iterations that are left get nodes.
        if isinstance(source, range) and len(source) - count > _MOST_UNROLLED:
            rest = rawops.range(source[count], source.stop, source.step)
            _staged_for(rest, body, stop, variables, wanted, options)
            break
        if not isinstance(source, Sized | enumerate | zip) or count > 10 * _MOST_UNROLLED:
            _conversion().refuse("may leave a Python loop whose end is not in sight")


def _staged_for(
    source: Any,
    body: Callable[[Any], None],
    stop: _Block,
    variables: _Block,
    wanted: _Block,
    options: Any,
) -> None:
    conversion = _conversion()
    note_staging()
    counter, has, take = items.items_of(source)
    index = scratch(convert(0, counter))

    def test(is_there: Any = True) -> Any:
        return items.all_of([is_there, not_(stop()), has(index.get())])

    def iterate() -> Any:
        is_there, item = take(index.get())

        def run() -> None:
            conversion.note_structure(item)
            body(item)

        if_(is_there, run, lambda: None, variables, wanted)
        index.set(index.get() + 1)
        return test(is_there)

    settings = options() if options else LoopOptions()
    places = [index, *cells(variables)]
    stage_loop(conversion, convert(test()), iterate, places, cells(wanted), settings)


def assert_(test: Any, message: _Block) -> bool:
    """What Python's `assert` is to check, after a node has taken over any tensor."""
    if isinstance(test, bool):
        return test

    def fail() -> None:  # As in Python, the message is computed only when it is needed.
        shown = message()
        parts = shown if isinstance(shown, list | tuple) else [shown]
        Assert(False, [x if isinstance(x, Operand) else str(x) for x in parts if x is not None])

    stage_if(_conversion(), test, (lambda: None, fail), [], [])
    return True


# Expressions


def choose(test: Any, then: _Block, other: _Block) -> Any:
    """`then() if test else other()`."""
    if isinstance(test, bool):
        return then() if test else other()
    return stage_choice(_conversion(), test, then, other)


def and_(first: Any, *others: _Block) -> Any:
    """`first and others[0]() and ...`."""
    if not others:
        return first
    return choose(truth(first), lambda: and_(others[0](), *others[1:]), lambda: first)


def or_(first: Any, *others: _Block) -> Any:
    """`first or others[0]() or ...`."""
    if not others:
        return first
    return choose(truth(first), lambda: first, lambda: or_(others[0](), *others[1:]))


def not_(test: Any) -> Any:
    """`not test`, for a result of `truth`."""
    return rawops.logical_not(test) if isinstance(test, Tensor) else not test


def read(value: Any) -> Any:
    """The value of a variable that a block binds."""
    if not isinstance(value, Unsettled):
        return value
    if isinstance(value, Partial):
        Assert(value.is_bound, [_why_unbound(value.name)])
    return result(value)


def result(value: Any) -> Any:
    """`read` for a variable that every run has bound."""
    if isinstance(value, Unbound):
        raise UnboundLocalError(_why_unbound(value.name))
    if isinstance(value, Conflict):
        (current() or Conversion()).abandon(value.reason)
    return value.value if isinstance(value, Partial) else value


def _why_unbound(name: str) -> str:
    return f"cannot access local variable {name!r} where it is not associated with a value"


def callee(function: Any) -> Any:
    """What to call in the place of a callable."""
    if (conversion := current()) is None:
        return function
    if type(function) is functools.partial:
        return functools.partial(callee(function.func), *function.args, **function.keywords)
    if function is GradientTape:
        conversion.aliases.note_tape()
    if type(function) is MethodType and id(function.__func__) in _TAKE_SOURCES:
        return functools.partial(_with_checked_sources, function)
    if type(function) is BuiltinMethodType and function.__name__ in _MUTATORS:
        changing(function.__self__)

    is_mutator = type(function) is MethodDescriptorType and function.__name__ in _MUTATORS
    if is_mutator or id(function) in _IN_PLACE:
        return lambda first, /, *args, **kwargs: function(changing(first), *args, **kwargs)
    if id(function) in _STORES:
        return lambda owner, /, *args: function(storing(owner), *args)

    is_ours = type(function) is FunctionType and package_of(function.__globals__) == "highlevel"
    if is_ours and function.__name__ in _TAKE_FUNCTIONS:
        return functools.partial(_with_converted_arguments, function)
    return OVERLOADS.get(id(function)) or converted(function)


def _with_converted_arguments(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    def each(value: Any) -> Any:
        return converted(value) if callable(value) else value

    return function(*map(each, args), **{name: each(value) for name, value in kwargs.items()})


def _with_checked_sources(method: Any, /, target: Any, sources: Any, *args: Any, **kw: Any) -> Any:
    for source in nest.flatten(sources):
        if isinstance(source, Tensor):
            _conversion().check_original(source, "the source of a gradient")
    return method(target, sources, *args, **kw)


def identified(value: Any) -> Any:
    """An operand of `is`."""
    if conversion := current():
        conversion.check_original(value, "compared by `is`")
    return value


# Changes to Python's objects


def new(value: Any) -> Any:
    """A value that is assigned or passed. If nothing else refers to it, it has just been made."""
    if sys.getrefcount(value) <= _NO_OWNER and is_changeable(value) and (conversion := current()):
        conversion.note_new(value)
    return value


_NO_OWNER = (lambda value: sys.getrefcount(value))([])


def entered(variables: _Block, keywords: dict[str, Any] | None) -> None:
    """A call has made these cells, which inner functions bind, and its `**kwargs`."""
    if conversion := current():
        for made in (keywords, *(place.owner for place in cells(variables))):
            conversion.note_new(made)


def rebinding(variables: _Block, reads: bool) -> None:
    """These globals and nonlocals are about to be bound."""
    if conversion := current():
        for place in cells(variables):
            conversion.note(place, reads)


def changing(value: Any) -> Any:
    """A value that may be about to change in place."""
    if isinstance(value, CONTAINERS) and (conversion := current()):
        conversion.note(Contents(value))
    elif isinstance(value, Tensor) and (conversion := current()):
        conversion.check_original(value)
    return value


def storing(owner: Any) -> Any:
    """What to set or delete an attribute or an item of."""
    conversion = current()
    return _Noting(conversion, owner) if conversion and not isinstance(owner, Operand) else owner


def _noted(operation: Any, place_of: Any, reads: bool) -> Any:
    def method(self: _Noting, key: Any, *value: Any) -> Any:
        conversion, owner = object.__getattribute__(self, "_parts")
        if place := place_of(owner, key):
            conversion.note(place, reads)
        return changing(operation(owner, key, *value))

    return method


def _attribute(owner: Any, name: str) -> Place | None:
    """A property is no place: what its setter does is not undone by setting it again."""
    found = getattr(type(owner), name, None)
    is_computed = hasattr(found, "__set__") and not isinstance(found, MemberDescriptorType)
    return None if is_computed else Attribute(owner, name)


def _item(owner: Any, key: Any) -> Place | None:
    if isinstance(owner, MutableMapping):
        return Item(owner, key)
    if isinstance(owner, list) and isinstance(key, int) and -len(owner) <= key < len(owner):
        return Item(owner, key % len(owner))
    return _contents(owner, key)


def _contents(owner: Any, _: Any) -> Place | None:
    return Contents(owner) if isinstance(owner, CONTAINERS) else None


class _Noting:
    """Passes one store on to an object, after noting the place. Only `+=` and its like read."""

    def __init__(self, conversion: Conversion, owner: Any) -> None:
        object.__setattr__(self, "_parts", (conversion, owner))

    __getattribute__ = _noted(getattr, _attribute, reads=True)
    __setattr__ = _noted(setattr, _attribute, reads=False)
    __delattr__ = _noted(delattr, _attribute, reads=True)
    __getitem__ = _noted(operator.getitem, _item, reads=True)
    __setitem__ = _noted(operator.setitem, _item, reads=False)
    __delitem__ = _noted(operator.delitem, _contents, reads=True)
