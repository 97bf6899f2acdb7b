"""One image or a batch, in either `data_format`, as a batch with its channels last."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import highlevel as hl
from highlevel import Tensor

from ..arguments import rank
from ..channels import channels_back, channels_last
from ..promotion import operand


def as_batch(images: Any, data_format: str | None) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
    """The batch, and a function that gives a result the layout that the images had."""
    x = operand(images)
    if rank(x) not in (3, 4):
        raise ValueError(
            f"Invalid images rank: expected rank 3 for one image or 4 for a batch, not {x.shape}"
        )

    def restore(result: Tensor) -> Tensor:
        result = channels_back(result, data_format)
        return hl.squeeze(result, [0]) if rank(x) == 3 else result

    return channels_last(hl.expand_dims(x, 0) if rank(x) == 3 else x, data_format), restore
