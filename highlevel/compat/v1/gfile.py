"""TensorFlow 1's spellings of `io.gfile`."""

import typing as _typing

from highlevel import _lazy
from highlevel._system import gfile as _gfile

_Path = _typing.Any

GFile = FastGFile = Open = _gfile.GFile


def Exists(filename: _Path) -> bool:
    """See `io.gfile.exists`."""
    return _gfile.exists(filename)


def IsDirectory(dirname: _Path) -> bool:
    """See `io.gfile.isdir`."""
    return _gfile.isdir(dirname)


def Stat(filename: _Path) -> _gfile.FileStatistics:
    """See `io.gfile.stat`."""
    return _gfile.stat(filename)


def Glob(filename: _Path) -> list[str]:
    """See `io.gfile.glob`."""
    return _gfile.glob(filename)


def ListDirectory(dirname: _Path) -> list[str]:
    """See `io.gfile.listdir`."""
    return _gfile.listdir(dirname)


def Walk(top: _Path, in_order: bool = True) -> _typing.Any:
    """See `io.gfile.walk`."""
    return _gfile.walk(top, in_order)


def MakeDirs(dirname: _Path) -> None:
    """See `io.gfile.makedirs`."""
    _gfile.makedirs(dirname)


def MkDir(dirname: _Path) -> None:
    """See `io.gfile.mkdir`."""
    _gfile.mkdir(dirname)


def Remove(filename: _Path) -> None:
    """See `io.gfile.remove`."""
    _gfile.remove(filename)


def DeleteRecursively(dirname: _Path) -> None:
    """See `io.gfile.rmtree`."""
    _gfile.rmtree(dirname)


def Copy(oldpath: _Path, newpath: _Path, overwrite: bool = False) -> None:
    """See `io.gfile.copy`."""
    _gfile.copy(oldpath, newpath, overwrite)


def Rename(oldname: _Path, newname: _Path, overwrite: bool = False) -> None:
    """See `io.gfile.rename`."""
    _gfile.rename(oldname, newname, overwrite)


_lazy.attach(globals())
