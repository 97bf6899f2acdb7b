"""Here the shards are objects in this process. tests/cluster runs the same tests on Ray."""

import pytest

from highlevel.distribute import _sharded_keyed_variable, _sharded_variable
from highlevel.distribute._actors import Actors


class LocalActors(Actors):
    def _start(self, shard):
        return self._kind(self._layout, shard, self._label(shard), *self._settings)

    def call(self, method, messages, revive=False):
        return [getattr(self._handles[shard], method)(*sent) for shard, sent in messages.items()]


@pytest.fixture(scope="module", autouse=True)
def local_actors():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_sharded_variable, "Actors", LocalActors)
        patch.setattr(_sharded_keyed_variable, "Actors", LocalActors)
        yield
