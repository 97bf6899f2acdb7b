"""Gradient rules in Python: for a function, and for an op."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import rawops
from rawops import Tensor, errors
from rawops._runtime import Operand, convert, convert_near, graph_for, mode
from rawops._runtime.gradients import Step, record_step, register_rule
from rawops._runtime.graphs import GraphCore

from .. import nest
from .._graphs.bodies import Body, UsedVariables
from .._state.trackable import unwrapped
from .._state.variable import Variable

__all__ = ["RegisterGradient", "custom_gradient"]


def _filled(gradients: Sequence[Tensor | None], outputs: Sequence[Tensor]) -> list[Tensor]:
    pairs = zip(gradients, outputs, strict=True)
    return [rawops.zeros_like(output) if given is None else given for given, output in pairs]


def _one_each(results: Any, sources: Sequence[Any], what: str) -> list[Tensor | None]:
    count = len(sources)
    flat = list(results) if isinstance(results, list | tuple) else [results]
    flat = flat if len(flat) == count else nest.flatten(flat)
    if len(flat) != count:
        raise ValueError(
            f"the rule must give {count} gradients, one for each {what}, not {len(flat)}"
        )

    dtypes = [source.dtype if isinstance(source, Operand) else None for source in sources]
    pairs = zip(flat, dtypes, strict=True)
    return [None if result is None else convert_near(result, dtype) for result, dtype in pairs]


class RegisterGradient:
    """A decorator that gives a rule to an op that has none, such as a plugin's.

    The rule takes the op, which has `inputs`, `outputs` and `get_attr`, and a gradient for each
    output. It gives a gradient, or None, for each input.
    """

    def __init__(self, op_type: str) -> None:
        self._op_type = op_type

    def __call__(self, f: Callable[..., Any]) -> Callable[..., Any]:
        def rule(step: Step, gradients: list[Tensor | None]) -> list[Tensor | None]:
            results = f(step, *_filled(gradients, step.outputs))
            return _one_each(results, step.inputs, "input")

        try:
            register_rule(self._op_type, rule)
        except errors.AlreadyExistsError as error:
            raise KeyError(error.message) from None
        return f


def _takes_variables(grad_fn: Any) -> bool:
    parameters = inspect.signature(grad_fn).parameters.values()
    return any(p.name == "variables" or p.kind is p.VAR_KEYWORD for p in parameters)


class _Rule:
    """A function's own gradient, which goes to its arguments and the variables that it used."""

    def __init__(self, grad_fn: Any, arguments: list[Any], variables: list[Variable]) -> None:
        if variables and not _takes_variables(grad_fn):
            names = [variable.name for variable in variables]
            raise TypeError(f"the function uses {names}, so its gradient must take `variables`")

        self._grad_fn = grad_fn
        self._variables = variables
        self._arguments = arguments
        self.sources = [
            value._as_handle() for value in arguments + variables if isinstance(value, Operand)
        ]

    def __call__(self, gradients: list[Tensor]) -> list[Tensor | None]:
        """A gradient, or None, for each source."""
        of_variables = []
        if self._variables:
            results, of_variables = self._grad_fn(*gradients, variables=self._variables)
        else:
            results = self._grad_fn(*gradients)

        of_arguments = _one_each(results, self._arguments, "argument")
        pairs = zip(of_arguments, self._arguments, strict=True)
        kept = [result for result, argument in pairs if isinstance(argument, Operand)]
        return kept + _one_each(of_variables, self._variables, "variable")


def _attach_now(rule: _Rule, values: list[Tensor]) -> list[Tensor]:
    outputs = list(map(rawops.stop_gradient, values))
    record_step(rule.sources, outputs, lambda step, given: rule(_filled(given, step.outputs)))
    return outputs


def _attach_in(graph: GraphCore, rule: _Rule, values: list[Tensor]) -> list[Tensor]:
    """The rule becomes a function of the graph, so that loops and other languages can use it."""
    backward = Body(graph, "custom_gradient")
    backward._keeps_effects = False

    with backward.as_default():
        results = rule([backward._parameter_like(value) for value in values])
        receivers = [i for i, result in enumerate(results) if result is not None]
        backward._set_results([result for result in results if result is not None])

    saved = list(backward._captures().values())
    backward._finish()
    with graph.as_default():
        return rawops.custom_gradient(
            values, rule.sources, saved, backward=backward, receivers=receivers
        )


def _is_method_of(f: Callable[..., Any], value: Any) -> bool:
    owner = getattr(f, "__qualname__", "").rpartition(".")[0]
    return any(kind.__qualname__ == owner for kind in type(value).__mro__)


def custom_gradient(f: Callable[..., Any] | None = None) -> Callable[..., Any]:
    """A decorator for a function that gives `(result, grad_fn)`, to use `grad_fn` as its gradient.

    `grad_fn` takes a gradient for each tensor of the result, and gives one for each argument that
    was passed by position. If the function uses trainable variables, `grad_fn` also takes them as
    `variables`, and gives a pair: those gradients, and a list with one for each variable.
    """
    if f is None:
        return custom_gradient

    @functools.wraps(f)
    def decorated(*args: Any, **kwargs: Any) -> Any:
        arguments = nest.flatten(args[1:] if args and _is_method_of(f, args[0]) else args)
        arguments = list(map(unwrapped, arguments))

        # Tapes record the forward ops too, since the rule's own derivative may lead through them.
        used = UsedVariables()
        with mode.listening(used):
            result, grad_fn = f(*args, **kwargs)
            values = list(map(convert, nest.flatten(result)))

        given = {id(value._root()) for value in arguments if isinstance(value, Variable)}
        variables = [v for v in used.found.values() if v.trainable and id(v) not in given]
        if keyed := [v.name for v in variables if not isinstance(v, Variable)]:
            raise NotImplementedError(
                f"the keyed variables {keyed} are not supported in `custom_gradient`: read their "
                "rows outside, and pass them in"
            )
        rule = _Rule(grad_fn, arguments, variables)

        graph = graph_for(values)
        outputs = _attach_now(rule, values) if graph is None else _attach_in(graph, rule, values)
        return nest.pack_sequence_as(result, outputs)

    return decorated
