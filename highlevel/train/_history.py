"""The checkpoints that a folder keeps."""

from __future__ import annotations

import contextlib
import os
import re
import time

from rawops._runtime import STATE_FILE, CheckpointState, files, state_text


def _remove(prefix: str) -> None:
    """The index goes first, so what a crash leaves is no longer taken for a checkpoint."""
    folder, name = os.path.split(prefix)
    with contextlib.suppress(FileNotFoundError):
        os.remove(prefix + ".index")
        for other in os.listdir(folder or "."):
            if re.fullmatch(re.escape(name) + r"\.(data-\d{5}-of-\d{5}|meta)", other):
                os.remove(os.path.join(folder, other))


class History:
    """The latest checkpoints, with the times when they were saved.

    An older one is deleted, unless `hours` have passed since the last one that was spared. Only a
    `managed` list states the times, which let a later `CheckpointManager` delete what it names.
    """

    def __init__(
        self, max_to_keep: int | None = None, hours: float | None = None, managed: bool = False
    ) -> None:
        self.times: dict[str, float] = {}
        self.last_spared = time.time()
        self._max_to_keep = max_to_keep
        self._hours = hours
        self._managed = managed

    def record(self, prefix: str, file_name: str | None = None, relative: bool = True) -> None:
        """Make a checkpoint the latest. Its folder's list changes before anything is deleted."""
        real = os.path.realpath(prefix)
        times = {p: t for p, t in self.times.items() if os.path.realpath(p) != real}
        times[prefix] = time.time()
        last_spared, doomed = self.last_spared, []

        for old in list(times)[: -self._max_to_keep] if self._max_to_keep else []:
            saved = times.pop(old)
            if self._hours and saved - last_spared >= self._hours * 3600:
                last_spared = saved
            else:
                doomed.append(old)

        folder = os.path.dirname(prefix) or "."
        paths = [
            p if os.path.isabs(p) and not relative else os.path.relpath(p, folder) for p in times
        ]
        state = CheckpointState(paths[-1], paths)
        if self._managed:
            state = CheckpointState(paths[-1], paths, list(times.values()), last_spared)
        files.replace_file(os.path.join(folder, file_name or STATE_FILE), state_text(state))

        self.times, self.last_spared = times, last_spared
        for old in doomed:
            _remove(old)
