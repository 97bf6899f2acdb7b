"""The default step of summaries."""

from .. import _lazy
from .._summaries.writers import get_step, set_step

_lazy.attach(globals())
