"""A limit on how long this thread's waits and runs may take."""

import math
import threading
import time

from . import scopes
from .library import lib


class _Limit(threading.local):
    end = math.inf  # By `time.monotonic`.


_limit = _Limit()


def _tell_library() -> None:
    lib.ro_set_deadline(-1 if _limit.end == math.inf else max(_limit.end - time.monotonic(), 0))


@scopes.scope
def deadline(seconds: float) -> None:
    """A context in which a wait or a long run fails after this long. An outer one still holds."""
    scopes.on_exit(_tell_library)
    scopes.assign(_limit, "end", min(_limit.end, time.monotonic() + seconds))
    _tell_library()
