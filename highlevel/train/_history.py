"""The checkpoints that a folder keeps."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Callable

from rawops._runtime import files
from rawops._runtime.paths import STATE_FILE, CheckpointState, is_bundle, state_text

from ._folder import noted, remove_checkpoint, sweep, turn_in


def _listed(prefix: str, folder: str) -> str:
    """A prefix as seen from the list's folder. One that ends in a slash keeps it."""
    return os.path.relpath(prefix + ".index", folder).removesuffix(".index") or "./"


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

    def save(
        self,
        prefix: str,
        write: Callable[[], object],
        file_name: str | None = None,
        relative: bool = True,
    ) -> None:
        """Write a checkpoint and make it the latest. The list changes before any is deleted."""
        folder = os.path.dirname(prefix) or "."
        with turn_in(folder):
            began, doomed = time.time(), self._after(prefix)[2]
            at_risk = doomed if is_bundle(prefix) else [prefix, *doomed]
            names = [os.path.basename(each) for each in at_risk]

            with noted(folder, names) if self._managed else contextlib.nullcontext():
                write()
                self._record(prefix, os.path.join(folder, file_name or STATE_FILE), relative)
            if self._managed:
                sweep(folder, {os.path.basename(each) for each in self.times}, began)

    def _after(self, prefix: str) -> tuple[dict[str, float], float, list[str]]:
        """The times, the time of the last one spared, and those to delete, once this is saved."""
        real = os.path.realpath(prefix + ".index")
        times = {p: t for p, t in self.times.items() if os.path.realpath(p + ".index") != real}
        times[prefix] = time.time()
        last_spared, doomed = self.last_spared, []

        for old in list(times)[: -self._max_to_keep] if self._max_to_keep else []:
            saved = times.pop(old)
            if self._hours and saved - last_spared >= self._hours * 3600:
                last_spared = saved
            else:
                doomed.append(old)
        return times, last_spared, doomed

    def _record(self, prefix: str, list_path: str, relative: bool) -> None:
        times, last_spared, doomed = self._after(prefix)
        folder = os.path.dirname(list_path)
        paths = [p if os.path.isabs(p) and not relative else _listed(p, folder) for p in times]

        state = CheckpointState(paths[-1], paths)
        if self._managed:
            state = CheckpointState(paths[-1], paths, list(times.values()), last_spared)
        files.replace_file(list_path, state_text(state))

        self.times, self.last_spared = times, last_spared
        for old in doomed:
            remove_checkpoint(old)
