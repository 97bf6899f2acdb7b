"""Options for single functions and loops."""

from highlevel import _lazy
from highlevel._autograph.controls import Feature, do_not_convert, set_loop_options

_lazy.attach(globals())
