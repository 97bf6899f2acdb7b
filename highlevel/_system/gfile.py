"""TensorFlow's functions on files, for those of this machine. They raise TensorFlow's errors."""

from __future__ import annotations

import fnmatch
import os
import shutil
from collections.abc import Callable, Iterator
from typing import IO, Any, NamedTuple

from rawops import errors

from .failures import at_path, local_path

__all__ = ["GFile", "copy", "exists", "glob", "isdir", "join", "listdir", "makedirs", "mkdir"]
__all__ += ["remove", "rename", "rmtree", "stat", "walk"]


class GFile:
    """A file, which is opened at its first use. Text is UTF-8, and line ends stay as they are."""

    def __init__(self, name: Any, mode: str = "r") -> None:
        if mode.replace("b", "") not in ("r", "w", "a", "r+", "w+", "a+"):
            raise errors.InvalidArgumentError(f"mode must be r, w or a, with + or b, not {mode!r}")
        self.name, self.mode = name, mode
        self._file: IO[bytes] | None = None

    def _use(self, action: Callable[[IO[bytes]], Any]) -> Any:
        with at_path(self.name) as path:
            if self._file is None:
                self._file = open(path, self.mode.replace("b", "") + "b")  # noqa: SIM115
            return action(self._file)

    def _read(self, action: Callable[[IO[bytes]], bytes]) -> Any:
        if self.mode[0] != "r" and "+" not in self.mode:
            raise errors.PermissionDeniedError(f"{self.name} is not open for reading")
        data = self._use(action)
        return data if "b" in self.mode else data.decode()

    def read(self, n: int = -1) -> Any:
        """The next `n` bytes, or all the rest."""
        return self._read(lambda file: file.read(n))

    def readline(self) -> Any:
        """The next line with its end, which in text has no carriage return."""
        line = self._read(lambda file: file.readline())
        return line if "b" in self.mode else line.replace("\r", "")

    def readlines(self) -> list[Any]:
        """The rest of the lines."""
        return list(self)

    def write(self, file_content: bytes | str) -> None:
        """Write text or bytes."""
        if self.mode[0] == "r" and "+" not in self.mode:
            raise errors.PermissionDeniedError(f"{self.name} is not open for writing")
        data = file_content.encode() if isinstance(file_content, str) else file_content
        self._use(lambda file: file.write(data))

    def seek(self, offset: int = 0, whence: int = 0) -> None:
        """Move to a byte: from the start, or for `whence` 1 from here, or for 2 from the end."""
        self._use(lambda file: file.seek(offset, whence))

    def seekable(self) -> bool:
        """True."""
        return True

    def tell(self) -> int:
        """The place in the file, in bytes."""
        return int(self._use(lambda file: file.tell()))

    def size(self) -> int:
        """The length of the file, in bytes."""
        self.flush()
        return stat(self.name).length

    def flush(self) -> None:
        """Hand all that was written to the system."""
        if self._file is not None:
            self._use(lambda file: file.flush())

    def close(self) -> None:
        """Close the file."""
        file, self._file = self._file, None
        if file is not None:
            with at_path(self.name):
                file.close()

    def __iter__(self) -> GFile:
        return self

    def __next__(self) -> Any:
        if line := self.readline():
            return line
        raise StopIteration

    def __enter__(self) -> GFile:
        return self

    def __exit__(self, *exception: Any) -> None:
        self.close()


class FileStatistics(NamedTuple):
    """What `stat` gives."""

    length: int
    mtime_nsec: int
    is_directory: bool


def stat(path: Any) -> FileStatistics:
    """A file's length and the time of its last change."""
    with at_path(path) as name:
        found = os.stat(name)
        return FileStatistics(found.st_size, found.st_mtime_ns, os.path.isdir(name))


def exists(path: Any) -> bool:
    """Whether there is such a file or folder."""
    return os.path.exists(local_path(path))


def isdir(path: Any) -> bool:
    """Whether there is such a folder."""
    return os.path.isdir(local_path(path))


def join(path: Any, *paths: Any) -> str:
    """The parts as one path."""
    return os.path.join(os.fsdecode(path), *map(os.fsdecode, paths))


def glob(pattern: Any) -> list[str]:
    """The paths that match a pattern, or each of a list of them."""
    if isinstance(pattern, list | tuple):
        return [path for each in pattern for path in glob(each)]

    # Python's patterns pass over a name that starts with a dot, unless they do too.
    parts = local_path(pattern).split(os.sep)
    paths = [os.sep if parts[0] == "" and len(parts) > 1 else ""]
    for part in filter(None, parts):
        paths = [found for folder in paths for found in _matches(folder, part)]
    return sorted(filter(None, paths))


def _matches(folder: str, part: str) -> list[str]:
    if not set(part) & set("*?["):
        return [path] if os.path.lexists(path := os.path.join(folder, part)) else []
    names = listdir(folder or ".") if os.path.isdir(folder or ".") else []
    return [os.path.join(folder, name) for name in fnmatch.filter(names, part.replace("[^", "[!"))]


def listdir(path: Any) -> list[str]:
    """The names in a folder."""
    with at_path(path) as name:
        return os.listdir(name)


def walk(
    top: Any, topdown: bool = True, onerror: Callable[[errors.OpError], Any] | None = None
) -> Iterator[tuple[str, list[str], list[str]]]:
    """As `os.walk`."""

    def report(failure: OSError) -> None:
        try:
            with at_path(top):
                raise failure
        except errors.OpError as error:
            if onerror:
                onerror(error)

    return os.walk(local_path(top), topdown, report, followlinks=True)


def makedirs(path: Any) -> None:
    """Make a folder and any that it lies in, unless they exist."""
    with at_path(path) as name:
        os.makedirs(name or ".", exist_ok=True)


def mkdir(path: Any) -> None:
    """Make a folder, unless it exists."""
    with at_path(path) as name:
        if not os.path.isdir(name):
            os.mkdir(name)


def remove(path: Any) -> None:
    """Delete a file."""
    with at_path(path) as name:
        os.remove(name)


def rmtree(path: Any) -> None:
    """Delete a folder and all that is in it, or a file."""
    with at_path(path) as name:
        (shutil.rmtree if os.path.isdir(name) and not os.path.islink(name) else os.remove)(name)


def _transfer(move: Callable[[str, str], Any], src: Any, dst: Any, overwrite: bool) -> None:
    if not overwrite and exists(dst):
        raise errors.AlreadyExistsError(f"{local_path(dst)} exists: pass overwrite=True")
    with at_path(src) as name:
        move(name, local_path(dst))


def copy(src: Any, dst: Any, overwrite: bool = False) -> None:
    """Copy a file."""
    _transfer(shutil.copyfile, src, dst, overwrite)


def rename(src: Any, dst: Any, overwrite: bool = False) -> None:
    """Move a file or a folder."""
    _transfer(os.replace, src, dst, overwrite)
