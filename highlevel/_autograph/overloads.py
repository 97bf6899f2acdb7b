"""Python's built-in functions, for arguments whose values only a run has."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import rawops
from rawops import Tensor
from rawops._runtime import convert, dtypes

from .._graphs.bodies import note_staging
from .._ops import elementwise, making, reducing
from . import items
from .state import current
from .values import is_symbolic


def truth(value: Any) -> Any:
    """`bool(value)`, as a scalar tensor if the value is symbolic."""
    if not is_symbolic(value) or current() is None:
        return bool(value)

    note_staging()
    tensor = _scalar(value)
    if tensor.dtype is dtypes.bool:
        return tensor
    return rawops.not_equal(tensor, "" if tensor.dtype is dtypes.string else 0)


def _scalar(value: Any) -> Tensor:
    tensor = convert(value)
    if tensor.shape.num_elements() not in (1, None):
        raise ValueError(f"Python needs one element here, but the shape is {tensor.shape}")
    return tensor if tensor.shape.rank == 0 else rawops.reshape(tensor, [])


def _number(dtype: rawops.DType, value: Any) -> Tensor:
    tensor = _scalar(value)
    if tensor.dtype is dtypes.string:
        return rawops.string_to_number(tensor, out_type=dtype)

    is_wider = tensor.dtype.is_integer == dtype.is_integer and tensor.dtype.size > dtype.size
    return tensor if is_wider else elementwise.cast(tensor, dtype)


def _range(*bounds: Any) -> Tensor:
    if not all(convert(bound).dtype.is_integer for bound in bounds):
        raise TypeError("the bounds of a range must be integers")
    return making.range(*bounds)


def _extreme(of_two: Any, of_all: Any, *given: Any) -> Tensor:
    if len(given) == 1 and is_symbolic(given[0]):
        found: Tensor = of_all(rawops.ensure_shape(given[0], shape=[None]))
        return found

    choices = given if len(given) > 1 else given[0]
    found = functools.reduce(of_two, [_scalar(x) if is_symbolic(x) else x for x in choices])
    if conversion := current():  # Python gives one of the choices itself.
        conversion.note_copy(found, list(filter(conversion.aliases.variables_of, choices)))
    return found


def _inspection(plain: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    """`isinstance` or `hasattr`, which must not tell a chosen variable from its value."""

    def call(value: Any, what: Any, /) -> bool:
        answer, conversion = plain(value, what), current()
        variables = conversion.aliases.variables_of(value) if conversion else []
        if conversion and any(plain(variable, what) != answer for variable in variables):
            conversion.check_original(value, f"given to `{plain.__name__}`")
        return answer

    return call


def _takes_tensors(given: tuple[Any, ...]) -> bool:
    return any(map(is_symbolic, given))


def _takes_one(given: tuple[Any, ...]) -> bool:
    return len(given) == 1 and is_symbolic(given[0])


def _takes_open_length(given: tuple[Any, ...]) -> bool:
    return _takes_one(given) and given[0].shape.rank != 0 and given[0].shape[0] is None


def _takes_choices(given: tuple[Any, ...]) -> bool:
    is_list = len(given) == 1 and isinstance(given[0], list | tuple)
    return _takes_tensors(given[0] if is_list else given)


def _overload(plain: Any, applies: Callable[[Any], bool], staged: Any) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        if kwargs or not applies(args):
            return plain(*args, **kwargs)
        note_staging()
        return staged(*args)

    return call


def _enumerate(iterable: Any, start: Any = 0) -> Any:
    if not items.is_staged(iterable):
        return enumerate(iterable, start)
    return items.Combined(
        lambda: enumerate(iterable, start), lambda: items.enumerated(iterable, start)
    )


def _zip(*sources: Any, strict: bool = False) -> Any:
    others = [source for source in sources if not items.is_staged(source)]
    if strict or len(others) == len(sources) or not all(isinstance(x, Tensor) for x in others):
        return zip(*sources, strict=strict)
    return items.Combined(lambda: zip(*sources, strict=False), lambda: items.zipped(sources))


def _next(iterator: Any, *default: Any) -> Any:
    conversion = current()
    is_in_body = conversion and conversion.journals and not items.is_staged(iterator)
    if conversion and is_in_body and id(iterator) not in conversion.journals[-1].new:
        conversion.refuse("advances a Python iterator")
    return next(iterator, *default)


_least = functools.partial(_extreme, elementwise.minimum, reducing.reduce_min)
_most = functools.partial(_extreme, elementwise.maximum, reducing.reduce_max)

# By the ids of the built-in functions, since what a program calls may not be hashable.
OVERLOADS: dict[int, Callable[..., Any]] = {
    id(bool): _overload(bool, _takes_one, truth),
    id(enumerate): _enumerate,
    id(float): _overload(float, _takes_one, functools.partial(_number, dtypes.float32)),
    id(hasattr): _inspection(hasattr),
    id(int): _overload(int, _takes_one, functools.partial(_number, dtypes.int32)),
    id(isinstance): _inspection(isinstance),
    id(len): _overload(len, _takes_open_length, lambda x: rawops.shape(x)[0]),
    id(max): _overload(max, _takes_choices, _most),
    id(min): _overload(min, _takes_choices, _least),
    id(next): _next,
    id(range): _overload(range, _takes_tensors, _range),
    id(zip): _zip,
}
