"""TensorFlow 1's `train` namespace."""

import typing as _typing

from highlevel import _lazy
from highlevel.io import *
from highlevel.train import (
    Checkpoint,
    CheckpointManager,
    Saver,
    get_checkpoint_state,
    latest_checkpoint,
    list_variables,
    load_checkpoint,
    load_variable,
)

from ._checkpoints import *
from ._optimizers import *
from ._training import *

if not _typing.TYPE_CHECKING:
    _lazy.attach(globals())
