"""Times each row on several libraries, which take turns.

A shared machine changes its speed from one second to the next, so only times that are taken close
together make a ratio. Each library has a process of its own, which is stopped between its turns,
since a pool's idle threads may spin.
"""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import signal
import sys
import traceback
from collections.abc import Iterator
from multiprocessing.connection import Connection

from . import rows, sweep
from .libraries import load
from .measure import Pace, timings
from .row import Row


def _serve(connection: Connection, library_name: str, pace: Pace) -> None:
    """Answer a row's name with the seconds of its next turn, and None by dropping the row."""
    library, by_name = load(library_name), {row.name: row for row in [*rows.ROWS, *sweep.ROWS]}
    turns = None

    while True:
        name = connection.recv()
        try:
            if name is None:
                turns = None
            elif turns is None:
                turns = timings(by_name[name], library, pace)
            connection.send(turns and next(turns))
        except Exception:
            connection.send(RuntimeError(f"{library_name}, {name}:\n{traceback.format_exc()}"))


class _Player:
    """A library's process."""

    def __init__(self, library: str, pace: Pace) -> None:
        context = multiprocessing.get_context("spawn")
        self._connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, library, pace))
        self.process.start()
        theirs.close()

    def ask(self, name: str | None) -> float:
        """Let it run until it answers."""
        assert self.process.pid
        os.kill(self.process.pid, signal.SIGCONT)
        self._connection.send(name)
        answer: float | Exception = self._connection.recv()
        os.kill(self.process.pid, signal.SIGSTOP)

        if isinstance(answer, Exception):
            raise answer
        return answer


@contextlib.contextmanager
def _players(libraries: list[str], pace: Pace) -> Iterator[dict[str, _Player]]:
    with contextlib.ExitStack() as stack:
        players = {}
        for library in libraries:
            players[library] = _Player(library, pace)
            stack.callback(players[library].process.kill)

        for player in players.values():
            player.ask(None)  # No import may go on beside the first row.
        yield players


def measure(chosen: list[Row], libraries: list[str], pace: Pace) -> dict[str, dict[str, float]]:
    """For each library, the best seconds of each row in which it takes part."""
    seconds: dict[str, dict[str, float]] = {library: {} for library in libraries}

    with _players(libraries, pace) as players:
        for row in chosen:
            print(f"Timing {row.name}", file=sys.stderr)
            taking_part = [library for library in libraries if row.code_for(library)]
            rounds = [
                [players[library].ask(row.name) for library in taking_part]
                for _ in range(pace.turns)
            ]

            for library, *times in zip(taking_part, *rounds, strict=True):
                seconds[library][row.name] = min(times)
                players[library].ask(None)
    return seconds
