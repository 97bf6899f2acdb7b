"""A folder of checkpoints: taking turns in it, and removing what a killed save left there."""

from __future__ import annotations

import contextlib
import os
import re
import threading
from collections.abc import Collection, Iterable
from typing import Any

from rawops._runtime import files, scopes, system

_NOTE = re.compile(r"\.rawops-(\d+)-[0-9a-f]+\.pending")
_NOTE_HEAD = b"rawops pending checkpoints 1"

# Folders share a few locks, so that none has to be made or freed.
_turns: list[Any] = []


def _make_turns() -> None:
    _turns[:] = [threading.RLock() for _ in range(64)]


_make_turns()
system.at_fork(after_in_child=_make_turns)


def turn_in(folder: str) -> Any:
    """The lock that a thread holds while it changes a folder's checkpoints and their list."""
    return _turns[hash(os.path.realpath(folder)) % len(_turns)]


def _remove(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.remove(path)


def remove_checkpoint(prefix: str) -> None:
    """The index goes first, so what a crash leaves is not taken for a checkpoint."""
    folder, name = os.path.split(prefix)
    _remove(prefix + ".index")
    with contextlib.suppress(FileNotFoundError):
        for other in os.listdir(folder or "."):
            if re.fullmatch(re.escape(name) + r"\.(data-\d{5}-of-\d{5}|meta)", other):
                _remove(os.path.join(folder, other))


def _lock(file: Any) -> bool:
    try:
        system.lock_file(file, waits=False)
    except OSError:  # Its save is under way, or the file system cannot tell.
        return False
    return True


class noted(scopes.Scope):
    """A context for a save that may leave these checkpoints on the disk but not in the list.

    A note names them, and is locked for as long as its process lives. It goes if the save succeeds.
    """

    def __init__(self, folder: str, names: Iterable[str]) -> None:
        files.make_folders(folder)
        self._path = os.path.join(folder, f".rawops-{os.getpid()}-{os.urandom(8).hex()}.pending")
        self._lines = [_NOTE_HEAD, *map(os.fsencode, names)]

    def _enter(self) -> None:
        note = open(self._path, "xb", buffering=0)  # noqa: SIM115
        scopes.on_exit(note.close)
        _lock(note)
        note.write(b"".join(line + b"\0" for line in self._lines))

    def _exit(self, has_failed: bool) -> None:
        if not has_failed:
            _remove(self._path)


def sweep(folder: str, listed: Collection[str], began: float) -> None:
    """Remove what the notes of unfinished saves name, unless it is listed, and their drafts.

    `began` is when the caller's own save did.
    """
    names = os.listdir(folder)
    for found in filter(None, map(_NOTE.fullmatch, names)):
        path = os.path.join(folder, found[0])
        with contextlib.suppress(OSError), open(path, "r+b") as note:
            if not _lock(note):
                continue
            head, *lines = note.read().split(b"\0")
            if head not in (_NOTE_HEAD, b""):
                continue

            for name in map(os.fsdecode, lines[:-1]):
                if name not in listed and name == os.path.basename(name):
                    remove_checkpoint(os.path.join(folder, name))

            # A live process may have the dead one's number, so only older drafts are its own.
            for name in names:
                draft = os.path.join(folder, name)
                is_its_draft = re.fullmatch(rf"\.rawops-{found[1]}-\d+\.tmp", name)
                if is_its_draft and os.path.getmtime(draft) < began:
                    _remove(draft)
            _remove(path)
