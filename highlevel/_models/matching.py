"""Fitting a call's arguments to a trace that has no Python behind it, only its specs."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from inspect import Parameter
from typing import Any

import numpy as np

from rawops import Tensor, TensorSpec, errors
from rawops._runtime import Operand, convert

from .. import nest
from .._graphs.arguments import conformed
from .._graphs.input_signature import VariableSpec
from .._sparse.tensor import SparseTensorSpec
from .._state.variable import Variable
from .structures import Lacking, decode

Call = tuple[Sequence[Any], Mapping[str, Any]]  # By position and by keyword.

SPECS = (TensorSpec, VariableSpec, SparseTensorSpec, Lacking)
ANY_ARGUMENTS = inspect.signature(lambda *args, **kwargs: None)


def signature_of(function_spec: Any) -> inspect.Signature | None:
    """The parameters in a FunctionSpec, or None if it has none that Python can have."""
    try:
        return inspect.Signature(_parameters(decode(function_spec.fullargspec), function_spec))
    except (AttributeError, TypeError, ValueError):
        return None


def _parameters(spec: Any, function_spec: Any) -> list[Parameter]:
    defaults = dict(zip(spec.args[::-1], (spec.defaults or ())[::-1], strict=False))
    defaults |= spec.kwonlydefaults or {}
    is_method = function_spec.is_method or spec.args[:1] == ["self"]  # Old files may not say so.
    kinds = {
        Parameter.POSITIONAL_OR_KEYWORD: spec.args[is_method:],
        Parameter.VAR_POSITIONAL: [spec.varargs],
        Parameter.KEYWORD_ONLY: spec.kwonlyargs or (),
        Parameter.VAR_KEYWORD: [spec.varkw],
    }
    return [
        Parameter(name, kind, default=defaults.get(name, Parameter.empty))
        for kind, names in kinds.items()
        for name in filter(None, names)
    ]


def _is_constant(expected: Any) -> bool:
    return not any(isinstance(leaf, SPECS) for leaf in nest.flatten(expected))


def arranged(signature: inspect.Signature, call: Call, traced: Call, fills: bool) -> Call:
    """A call's arguments, each by position or by keyword as the trace had it.

    With `fills`, one that is left out has the constant of the trace, in place of its default.
    """
    bound = signature.bind_partial(*call[0], **call[1])
    expected = signature.bind_partial(*traced[0], **traced[1]).arguments
    given, places = bound.arguments, len(traced[0])
    args: list[Any] = []
    kwargs: dict[str, Any] = {}

    for name, parameter in signature.parameters.items():
        if parameter.kind is Parameter.VAR_POSITIONAL:
            args += given.get(name, ())
        elif parameter.kind is Parameter.VAR_KEYWORD:
            constants = {k: v for k, v in expected.get(name, {}).items() if _is_constant(v)}
            kwargs |= (constants if fills else {}) | given.get(name, {})
        elif name in expected:
            is_filled = fills and _is_constant(expected[name])
            value = given.get(name, expected[name] if is_filled else parameter.default)
            if value is Parameter.empty:
                raise TypeError(f"the argument {name!r} is missing")

            if len(args) < places:
                args.append(value)
            else:
                kwargs[name] = value
        elif name in given:  # An old file has no word of the arguments that kept their defaults.
            tensors_for(parameter.default, given[name], False, name)
    return args, kwargs


def tensors_for(expected: Any, given: Any, converts: bool, where: str) -> list[Tensor]:
    """The tensors in an argument. Raises TypeError unless it is what a trace expects.

    Python's numbers and lists stand for tensors only if it `converts`.
    """
    if isinstance(expected, TensorSpec):
        return [_tensor_for(expected, given, converts, where)]
    if isinstance(expected, Lacking):
        raise errors.UnimplementedError(f"{where} must be {expected}")

    if isinstance(expected, SparseTensorSpec) and expected.is_compatible_with(given):
        return list(given._components())
    if isinstance(expected, VariableSpec) and isinstance(given, Variable):
        if given.dtype is expected.dtype and expected.shape.is_compatible_with(given.shape):
            return [given.handle]
    elif (keys := _common_keys(expected, given)) is not None:
        parts = (tensors_for(expected[k], given[k], converts, f"{where}[{k!r}]") for k in keys)
        return [tensor for part in parts for tensor in part]
    elif _is_same_constant(expected, given):
        return []
    raise _mismatch(expected, given, where)


def _tensor_for(spec: TensorSpec, given: Any, converts: bool, where: str) -> Tensor:
    if isinstance(given, Operand):
        if not spec.is_compatible_with(given):
            raise _mismatch(spec, given, where)
        return convert(given)

    if not converts and not isinstance(given, np.ndarray | np.generic):
        raise _mismatch(spec, given, where)
    try:
        return conformed(given, spec)
    except TypeError:
        raise _mismatch(spec, given, where) from None


def _common_keys(expected: Any, given: Any) -> Sequence[Any] | None:
    """The places in two containers, if they have the same ones."""
    if not (nest.is_nested(expected) and nest.is_nested(given)):
        return None
    if isinstance(expected, Mapping) != isinstance(given, Mapping) or len(expected) != len(given):
        return None
    if isinstance(expected, Mapping):
        return sorted(expected) if expected.keys() == given.keys() else None
    return range(len(expected))


def _is_same_constant(expected: Any, given: Any) -> bool:
    if isinstance(expected, Tensor | np.ndarray):
        return getattr(given, "_eager", True) is not None and np.array_equal(expected, given)
    is_plain = not isinstance(given, Operand | np.ndarray) and not nest.is_nested(expected)
    return is_plain and bool(expected == given)


class _Brief(str):
    __repr__ = str.__str__


def described(value: Any) -> str:
    """An argument for a message, with only the dtypes and shapes of its tensors."""

    def brief(leaf: Any) -> Any:
        is_tensor = isinstance(leaf, Operand | np.ndarray | TensorSpec)
        return _Brief(f"<{leaf.dtype.name} of shape {leaf.shape}>") if is_tensor else leaf

    return repr(nest.map_structure(brief, value))[:300]


def _mismatch(expected: Any, given: Any, where: str) -> TypeError:
    return TypeError(f"{where} must be {described(expected)}, but it is {described(given)}")


def tensors_in_call(signature: inspect.Signature, call: Call, traced: Call, converts: bool) -> Any:
    """The tensors in arguments that are `arranged`, in the order of the trace's parameters."""
    (args, kwargs), (expected_args, expected_kwargs) = call, traced
    if len(args) != len(expected_args) or kwargs.keys() != expected_kwargs.keys():
        raise _mismatch(tuple(traced), (tuple(args), kwargs), "the arguments")

    names = [p.name for p in signature.parameters.values() if p.kind <= p.POSITIONAL_OR_KEYWORD]
    names += (f"argument {i}" for i in range(len(names), len(args)))
    triples = [*zip(expected_args, args, names, strict=False)]
    triples += [(expected_kwargs[key], kwargs[key], key) for key in sorted(kwargs)]
    return [t for spec, value, name in triples for t in tensors_for(spec, value, converts, name)]
