"""TensorFlow's `summary` namespace."""

from .. import _lazy
from .._summaries.kinds import histogram, image, scalar, text
from .._summaries.writers import (
    SummaryWriter,
    create_file_writer,
    create_noop_writer,
    flush,
    graph,
    record_if,
    should_record_summaries,
)
from . import experimental

_lazy.attach(globals())
