"""Tables larger than one machine, spread over a Ray cluster."""

from ._checkpoints import load
from ._sharded_variable import ShardedVariable

__all__ = ["ShardedVariable", "load"]
