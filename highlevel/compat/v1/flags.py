"""TensorFlow 1's `flags` namespace: absl's flags, which are parsed when one is first read."""

import functools as _functools
import sys as _sys
import typing as _typing

try:
    from absl import flags as _flags
except ImportError as _error:
    raise ImportError("flags and app need absl: pip install 'rawops[absl]'") from _error

_OLD_KEYWORDS = {"flag_name": "name", "default_value": "default", "docstring": "help"}


class _Flags:
    """absl's `FLAGS`. Reading a flag parses the command line, and passes over unknown ones."""

    def __getattr__(self, name: str) -> _typing.Any:
        if not _flags.FLAGS.is_parsed() and name in _flags.FLAGS:
            _flags.FLAGS(_sys.argv, known_only=True)
        return getattr(_flags.FLAGS, name)

    __setattr__ = staticmethod(_flags.FLAGS.__setattr__)
    __delattr__ = staticmethod(_flags.FLAGS.__delattr__)
    __getitem__ = staticmethod(_flags.FLAGS.__getitem__)
    __contains__ = staticmethod(_flags.FLAGS.__contains__)
    __iter__ = staticmethod(_flags.FLAGS.__iter__)
    __len__ = staticmethod(_flags.FLAGS.__len__)
    __call__ = staticmethod(_flags.FLAGS.__call__)
    __str__ = staticmethod(_flags.FLAGS.__str__)


def _with_old_keywords(define: _typing.Any) -> _typing.Any:
    @_functools.wraps(define)
    def adapted(*args: _typing.Any, **kwargs: _typing.Any) -> _typing.Any:
        return define(*args, **{_OLD_KEYWORDS.get(k, k): value for k, value in kwargs.items()})

    return adapted


FLAGS = _Flags()

DEFINE_bool = DEFINE_boolean = _with_old_keywords(_flags.DEFINE_boolean)
DEFINE_float = _with_old_keywords(_flags.DEFINE_float)
DEFINE_integer = _with_old_keywords(_flags.DEFINE_integer)
DEFINE_string = _with_old_keywords(_flags.DEFINE_string)

_flags.disclaim_key_flags()  # So that `--help` lists a flag under the module that defines it.


def __getattr__(name: str) -> _typing.Any:
    """All else is absl's own."""
    if name.startswith("_"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(_flags, name)
