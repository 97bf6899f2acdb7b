"""The system's C compiler, and the cache of what it has built."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import platform
import shlex
import shutil
import stat
import subprocess
import tempfile
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_MOST_CACHED = 256

# The arithmetic is compiled as the library's own is, but for this very CPU. Packing neighbouring
# scalars into a vector would make each of them wait for the others.
_FLAGS = shlex.split("""
    -shared -fPIC -fvisibility=hidden -std=c11 -D_GNU_SOURCE -w -pipe
    -fwrapv -fno-strict-aliasing -ffp-contract=off -fno-math-errno -fno-trapping-math
    -O3 -fopenmp-simd -fno-tree-slp-vectorize
""")
_FLAGS += (
    ["-march=native", "-mprefer-vector-width=512"]
    if platform.machine() == "x86_64"
    else ["-mcpu=native"]
)
_FLAGS += [f"-I{_PACKAGE / 'include'}", f"-I{_PACKAGE / 'include' / 'private'}"]


def words(variable: str) -> list[str]:
    """The flags in an environment variable."""
    return shlex.split(os.environ.get(variable, ""))


def find_compiler() -> list[str]:
    """The command in CC, or else the first usual one that is installed."""
    candidates = [words("CC")] if words("CC") else [["cc"], ["gcc"], ["clang"]]
    for command in candidates:
        if shutil.which(command[0]):
            return command

    tried = ", ".join(command[0] for command in candidates)
    raise FileNotFoundError(f"found no C compiler (tried {tried}): install one, or name it in CC")


@functools.cache
def _machine() -> str:
    """What tells CPUs apart, and versions of the headers."""
    with open("/proc/cpuinfo") as lines:
        kinds = ("model name", "flags", "Features", "CPU part")
        cpu = sorted({line for line in lines if line.startswith(kinds)})

    headers = sorted(path for path in (_PACKAGE / "include").rglob("*") if path.is_file())
    return "".join(cpu) + hashlib.sha256(b"".join(map(Path.read_bytes, headers))).hexdigest()


def _cache_folder() -> Path:
    """Loading runs what lies there, so nobody else may write to it."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "rawops")
    folder = Path(os.environ.get("RAWOPS_CACHE") or usual)
    folder.mkdir(0o700, parents=True, exist_ok=True)

    found = folder.stat()
    if found.st_uid != os.geteuid() or found.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
        raise PermissionError(
            f"others can write to the cache {folder}: name another in RAWOPS_CACHE"
        )
    return folder


def _evict(folder: Path) -> None:
    """Remove what was used longest ago. Another process may be doing the same."""
    with contextlib.suppress(FileNotFoundError):
        files = sorted(folder.glob("compiled-*"), key=lambda path: -path.stat().st_mtime)
        for path in files[_MOST_CACHED:]:
            path.unlink()


def build(source: str, again: bool = False) -> Path:
    """The library for some source, from the cache unless `again`. Any failure is an OSError."""
    command = [
        *find_compiler(),
        *_FLAGS,
        *words("CFLAGS"),
        "-x",
        "c",
        "-",
        *words("LDFLAGS"),
        "-lm",
    ]
    compiler = os.stat(shutil.which(command[0]) or "")
    key = repr((source, command, compiler.st_size, compiler.st_mtime, _machine()))
    folder = _cache_folder()
    library = folder / f"compiled-{hashlib.sha256(key.encode()).hexdigest()[:32]}.so"

    if not again:
        with contextlib.suppress(FileNotFoundError):
            os.utime(library)
            return library

    descriptor, draft = tempfile.mkstemp(".draft", "compiled-", folder)
    os.close(descriptor)
    try:
        done = subprocess.run([*command, "-o", draft], input=source, capture_output=True, text=True)
        if done.returncode:
            raise OSError(f"{command[0]} failed: {done.stderr[:1000]}")

        with open(draft, "rb") as file:
            os.fsync(file.fileno())
        os.replace(draft, library)
    finally:
        Path(draft).unlink(missing_ok=True)

    _evict(folder)
    return library
