"""The shapes and dtypes that a function gives, found by tracing it. Nothing runs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from keras.src import tree
from keras.src.backend.common import KerasTensor, KerasVariable, StatelessScope, SymbolicScope

import highlevel as hl

from .tensors import as_dtype, convert_to_tensor, is_tensor


def traced_result(fn: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """What `fn` gives, in a graph that is thrown away. A `TensorSpec` stands for a tensor."""
    leaves = tree.flatten((args, kwargs))
    results = []

    def trace(*tensors: hl.Tensor) -> None:
        rest = iter(tensors)
        given = [next(rest) if isinstance(x, hl.TensorSpec) else x for x in leaves]
        positional, named = tree.pack_sequence_as((args, kwargs), given)
        results.append(tree.map_structure(_as_read, fn(*positional, **named)))

    specs = [x for x in leaves if isinstance(x, hl.TensorSpec)]
    hl.function(trace, autograph=False).get_concrete_function(*specs)
    return results[-1]


def _as_read(x: Any) -> Any:
    return convert_to_tensor(x) if is_tensor(x) or isinstance(x, KerasVariable) else x


def compute_output_spec(fn: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """What `fn` gives for symbolic tensors, as symbolic tensors."""
    args, kwargs = tree.map_structure(_as_spec, (args, kwargs))
    with StatelessScope(), SymbolicScope():
        return tree.map_structure(_as_symbolic, traced_result(fn, *args, **kwargs))


def _as_spec(x: Any) -> Any:
    return hl.TensorSpec(x.shape, as_dtype(x.dtype)) if isinstance(x, KerasTensor) else x


def _as_symbolic(x: Any) -> Any:
    return KerasTensor(x.shape, x.dtype) if is_tensor(x) else x
