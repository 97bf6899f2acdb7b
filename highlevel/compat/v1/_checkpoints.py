"""TensorFlow 1's ways to look at a checkpoint."""

from __future__ import annotations

import os

from highlevel.train._reading import CheckpointReader as NewCheckpointReader
from rawops._runtime import PathLike
from rawops._runtime.paths import is_bundle

__all__ = ["NewCheckpointReader", "checkpoint_exists"]


def checkpoint_exists(checkpoint_prefix: PathLike) -> bool:
    """Whether a checkpoint has this prefix."""
    return is_bundle(os.fsdecode(checkpoint_prefix))
