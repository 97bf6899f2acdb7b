"""The actors of one table. This is the only module that talks to Ray."""

from __future__ import annotations

import functools
import itertools
import os
import threading
from collections.abc import Mapping, Sequence
from typing import Any

from rawops import errors
from rawops._runtime import system

from ._layout import Layout
from ._shard import Shard

_NAMESPACE = "rawops"
_RETRIES = 3

# Arguments for each shard that is to be called.
Messages = Mapping[int, Sequence[Any]]

# A sender is a random number, and the serial number of its last update. It has one update under
# way at a time, so a shard need only remember the last that it saw.
_idle_senders: list[tuple[int, int]] = []
system.at_fork(after_in_child=_idle_senders.clear)

# Shards go to the nodes in turn, from one table to the next as well.
_turns = itertools.count()

_replacing = threading.Lock()


def _ray() -> Any:
    """Ray, once it has a cluster. Without one, almost any use of it would start one."""
    try:
        import ray
    except ImportError as error:
        raise ImportError("a ShardedVariable needs Ray: pip install 'rawops[ray]'") from error

    if not ray.is_initialized():
        raise RuntimeError(
            "a ShardedVariable needs a Ray cluster: first call `ray.init()` to start one on this "
            'machine, or `ray.init(address="auto")` to join one that `ray start` made'
        )
    return ray


@functools.cache
def _actor_class(kind: type[Shard]) -> Any:
    # Ray puts an actor that asks for nothing at all on a random node, so this asks for a byte.
    return _ray().remote(num_cpus=0, memory=1, max_restarts=-1, max_task_retries=_RETRIES)(kind)


class Actors:
    """A table's shards. They live while a copy of this does, and the process that made them."""

    def __init__(
        self, layout: Layout, name: str, kind: type[Shard] = Shard, *settings: Any
    ) -> None:
        self.id = os.urandom(16).hex()
        self._layout, self._name, self._kind, self._settings = layout, name, kind, settings
        self._handles = [self._start(shard) for shard in range(layout.num_shards)]

    def _label(self, shard: int) -> str:
        rows = self._layout.rows(shard)
        run = "" if self._layout.key_dtype else f" (rows {rows.start} to {rows.stop - 1})"
        return f"shard {shard} of {self._name!r}{run}"

    def _address(self, shard: int) -> dict[str, str]:
        return {"name": f"{self._name}/{shard}/{self.id}", "namespace": _NAMESPACE}

    def _start(self, shard: int) -> Any:
        ray = _ray()
        alive = [node for node in ray.nodes() if node["Alive"]]
        nodes = [node for node in alive if node["Resources"].get("CPU")] or alive
        node = sorted(node["NodeID"] for node in nodes)[next(_turns) % len(nodes)]

        place = ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy(node, soft=True)
        options = {"scheduling_strategy": place, "get_if_exists": True, **self._address(shard)}
        arguments = self._layout, shard, self._label(shard), *self._settings
        return _actor_class(self._kind).options(**options).remote(*arguments)  # type: ignore[arg-type]

    def _find_successor(self, shard: int, may_start: bool) -> bool:
        """Whether an actor that is dead for good has another in its place now."""
        with _replacing:
            try:
                successor = _ray().get_actor(**self._address(shard))
            except ValueError:
                if not may_start:
                    return False
                successor = self._start(shard)

            # A handle found by name keeps no actor alive, so it must not replace one that does.
            if successor != self._handles[shard]:
                self._handles[shard] = successor
        return True

    def _send(self, method: str, shard: int, arguments: Sequence[Any]) -> Any:
        return getattr(self._handles[shard], method).remote(*arguments)

    def call(self, method: str, messages: Messages, revive: bool = False) -> list[Any]:
        """Send every message, and then wait for every reply, even if one is a failure."""
        ray = _ray()
        pending = {shard: self._send(method, shard, sent) for shard, sent in messages.items()}
        replies: list[Any] = []
        failures: list[BaseException] = []

        for shard, reply in pending.items():
            try:
                try:
                    replies.append(ray.get(reply))
                except ray.exceptions.ActorDiedError:
                    if not self._find_successor(shard, revive):
                        raise
                    replies.append(ray.get(self._send(method, shard, messages[shard])))
            except ray.exceptions.RayTaskError as error:
                failures.append(error.cause)
            except ray.exceptions.RayError as error:
                advice = "if it is lost, restore the table. Ray says"
                message = f"{self._label(shard)} did not answer: {advice}: {error}"
                failures.append(errors.UnavailableError(message))

        if failures:
            lost = [str(e) for e in failures if isinstance(e, errors.UnavailableError)]
            raise errors.UnavailableError("\n".join(lost)) if lost else failures[0]
        return replies

    def call_all(self, method: str, *arguments: Any, revive: bool = False) -> list[Any]:
        """Send one message to every shard."""
        return self.call(method, dict.fromkeys(range(len(self._handles)), arguments), revive)

    def update(self, method: str, messages: Messages) -> list[Any]:
        """As `call`, for a method that must not run twice."""
        try:
            sender, serial = _idle_senders.pop()
        except IndexError:
            sender, serial = int.from_bytes(os.urandom(8), "little", signed=True), 0

        head = (sender, serial + 1, method)
        try:
            return self.call("once", {shard: (*head, *sent) for shard, sent in messages.items()})
        finally:
            _idle_senders.append((sender, serial + 1))
