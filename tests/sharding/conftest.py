"""Here the shards are objects in this process. tests/cluster runs the same tests on Ray."""

import pytest

from highlevel.distribute import _sharded_variable
from highlevel.distribute._actors import Actors
from highlevel.distribute._shard import Shard


class LocalActors(Actors):
    def _start(self, shard):
        return Shard(self._layout, shard, self._label(shard))

    def call(self, method, messages, revive=False):
        return [getattr(self._handles[shard], method)(*sent) for shard, sent in messages.items()]


@pytest.fixture(scope="module", autouse=True)
def local_actors():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_sharded_variable, "Actors", LocalActors)
        yield
