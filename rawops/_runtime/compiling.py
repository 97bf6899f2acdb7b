"""Machine code for functions."""

from .._compiling.compiled import Compiled, source_of
