"""Keras's functions on gradients."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from keras.src import tree
from keras.src.backend.common.backend_utils import standardize_argnums

import highlevel as hl

from .tensors import convert_to_tensor

__all__ = ["custom_gradient", "grad", "remat", "stop_gradient"]

custom_gradient = hl.custom_gradient
remat = hl.recompute_grad


def stop_gradient(variable: Any) -> hl.Tensor:
    """The same value, through which no gradient passes."""
    return hl.stop_gradient(convert_to_tensor(variable))


def grad(f: Callable[..., Any], argnums: Any = 0) -> Callable[..., Any]:
    """A function that gives the gradient of `f` for the arguments at `argnums`."""

    def gradient(*args: Any, **kwargs: Any) -> Any:
        given = list(args)
        places = standardize_argnums(argnums, len(args))
        for place in places:  # A tensor of its own, as one may be passed twice.
            given[place] = tree.map_structure(_fresh, args[place])

        sources = tuple(given[place] for place in places)
        with hl.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(sources)
            result = f(*given, **kwargs)

        found = tape.gradient(result, sources, unconnected_gradients="zero")
        found = tree.map_structure(convert_to_tensor, found)
        return found[0] if isinstance(argnums, int) else found

    return gradient


def _fresh(x: Any) -> hl.Tensor:
    return hl.identity(convert_to_tensor(x))
