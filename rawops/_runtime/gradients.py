"""The C library's tapes and gradients, and rules that are written in Python."""

from .._graphs.autodiff import (
    RawGradient,
    Step,
    TapeCore,
    graph_gradients,
    record_step,
    register_rule,
)
