"""The programs in c/, built against a library: their speed, and their footprint."""

from __future__ import annotations

import contextlib
import os
import subprocess
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from . import footprint

NAME = "a C program's first result"
GOALS = footprint.Footprint(seconds=5e-3, megabytes=5)
MOST_LIBRARY_MEGABYTES = 5

# For each library: the program that uses its own API, and the files that it links to.
_PROGRAMS = {
    "rawops": ("rawops_api.c", ["librawops.so.0"]),
    "tensorflow": ("tensorflow_api.c", ["libtensorflow_cc.so.2", "libtensorflow_framework.so.2"]),
}
LIBRARIES = list(_PROGRAMS)


def folder_of(package: str) -> Path:
    """Where a package is, without the cost of importing it."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"{package} is not installed")
    return Path(spec.origin).parent


def _files(library: str) -> list[Path]:
    return [folder_of(library) / name for name in _PROGRAMS[library][1]]


@contextlib.contextmanager
def _built(library: str, files: list[Path]) -> Iterator[str]:
    source = Path(__file__).parent / "c" / _PROGRAMS[library][0]
    flags = ["-O2", f"-I{folder_of(library) / 'include'}", f"-Wl,-rpath,{files[0].parent}"]

    with tempfile.TemporaryDirectory() as folder:
        program = os.path.join(folder, "program")
        subprocess.check_call([os.environ.get("CC", "cc"), *flags, source, *files, "-o", program])
        yield program


def update_seconds(library: str, files: list[Path] | None = None) -> Iterator[float]:
    """Times of one update through a library's API, which other `files` may implement."""
    with _built(library, files or _files(library)) as program:
        while True:
            yield float(subprocess.check_output([program]))


def first_result(library: str) -> footprint.Footprint:
    """A whole process that makes a variable, updates it and reads it."""
    with _built(library, _files(library)) as program:
        return footprint.best_of([program, "once"])


def stripped_megabytes(library: str) -> float:
    """The size of the files that a program links to."""
    total = 0
    with tempfile.TemporaryDirectory() as folder:
        for file in _files(library):
            subprocess.check_call(["strip", "-o", f"{folder}/stripped", file])
            total += os.path.getsize(f"{folder}/stripped")
    return total / 1e6
