"""A limit on how long this thread's waits and runs may take."""

from . import scopes
from .library import lib


@scopes.scope
def deadline(seconds: float) -> None:
    """A context in which a wait or a long run fails once this much time has passed."""
    scopes.on_exit(lambda: lib.ro_set_deadline(-1))
    lib.ro_set_deadline(seconds)
