"""`recompute_grad`: trading time for memory."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import rawops
from rawops import Tensor
from rawops._runtime import convert, mode, scopes

from .. import nest
from .._state.variable import Variable
from .custom_gradient import custom_gradient
from .tape import GradientTape

__all__ = ["recompute_grad"]


@scopes.scope
def _no_recording() -> None:
    for tape in list(mode.thread.listeners):
        if isinstance(tape, GradientTape):
            scopes.include(tape.stop_recording())


def _unrecorded(function: Callable[..., Any], *arguments: Any) -> Any:
    with _no_recording():
        return function(*arguments)


def recompute_grad(f: Callable[..., Any]) -> Callable[..., Any]:
    """A decorator for a function that the backward pass runs again, so that nothing of it is kept.

    Gradients go to the tensors among its arguments and to the trainable variables that it uses. It
    must give the same results both times.
    """

    @functools.wraps(f)
    def decorated(*args: Any, **kwargs: Any) -> Any:
        leaves = nest.flatten((args, kwargs))
        given = {id(leaf): leaf for leaf in leaves if isinstance(leaf, Tensor)}

        def call(tensors: Sequence[Tensor]) -> Any:
            by_id = dict(zip(given, tensors, strict=True))
            replaced = [by_id.get(id(leaf), leaf) for leaf in leaves]
            positional, named = nest.pack_sequence_as((args, kwargs), replaced)
            return f(*positional, **named)

        def backward(*upstream: Tensor, variables: Sequence[Variable] = ()) -> Any:
            inputs = list(map(rawops.identity, given.values()))
            with GradientTape(watch_accessed_variables=False) as tape:
                tape.watch([inputs, variables])
                outputs = list(map(convert, nest.flatten(call(inputs))))

            found = tape.gradient(outputs, (inputs, list(variables)), list(upstream))
            return found if variables else found[0]

        @custom_gradient
        def forward(*tensors: Tensor) -> Any:
            return _unrecorded(call, tensors), backward

        return forward(*given.values())

    return decorated
