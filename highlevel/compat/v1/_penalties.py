"""What a variable's regularizer adds to `GraphKeys.REGULARIZATION_LOSSES`."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from highlevel import (
    GraphKeys,
    Tensor,
    add_to_collection,
    convert_to_tensor,
    init_scope,
    name_scope,
)
from highlevel._graphs.context import eager_context


class _Penalty:
    """In eager mode, a loss that is computed anew by each op that takes it."""

    def __init__(self, regularizer: Callable[..., Any], variable: Any) -> None:
        self._compute = functools.partial(regularizer, variable)
        self.name = variable.name

    def _as_dense_tensor(self) -> Tensor:
        return convert_to_tensor(self._compute())

    def numpy(self) -> Any:
        """The loss at the variable's current value."""
        return self._as_dense_tensor().numpy()


def add_penalty(variable: Any, name: str, regularizer: Callable[..., Any]) -> None:
    """Collect a new variable's loss, unless the regularizer gives None."""
    with init_scope(), name_scope(name + "/Regularizer/"):
        loss = regularizer(variable)

    if loss is not None and variable._eager is None:
        add_to_collection(GraphKeys.REGULARIZATION_LOSSES, loss)
    elif loss is not None:
        penalty = functools.partial(_Penalty, regularizer)
        eager_context._add_derived(GraphKeys.REGULARIZATION_LOSSES, variable, penalty)
