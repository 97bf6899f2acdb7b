"""Tables larger than one machine, spread over a Ray cluster."""

from rawops._runtime.objects import publish_package as _publish_package

from ._checkpoints import load
from ._sharded_keyed_variable import ShardedKeyedVariable
from ._sharded_variable import ShardedVariable

__all__ = ["ShardedKeyedVariable", "ShardedVariable", "load"]

_publish_package(__name__)
