"""What lies beyond the ends of an axis, under the names of Keras's `fill_mode`."""

from __future__ import annotations

from typing import Any

import highlevel as hl
from highlevel import Tensor

FILL_MODES = ("constant", "nearest", "wrap", "mirror", "reflect")


def folded(places: Tensor, length: Any, mode: str) -> Tensor:
    """The indices inside an axis that stand for `places`, which may lie outside it.

    "reflect" repeats the element at an end, and "mirror" does not. "constant" gives the nearest
    index, whose element the caller replaces.
    """
    if mode == "wrap":
        return places % length  # type: ignore[no-any-return]
    if mode == "reflect":
        phase = places % (2 * length)
        return hl.minimum(phase, 2 * length - 1 - phase)
    if mode == "mirror":
        period = hl.maximum(2 * length - 2, 1)
        return hl.minimum(places % period, -places % period)
    return hl.clip_by_value(places, 0, length - 1)
