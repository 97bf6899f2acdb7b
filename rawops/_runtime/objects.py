"""The names that pickles use for Python objects, and weak references to such objects."""

from .._binding.pickling import publish, publish_package
from .._binding.weak import WeakValues, expiring
