"""The system's errors as TensorFlow's."""

from __future__ import annotations

import contextlib
import errno
import os
from collections.abc import Iterator
from typing import Any

from rawops import errors
from rawops._runtime import files

_CLASSES = {
    errno.ENOENT: errors.NotFoundError,
    errno.EEXIST: errors.AlreadyExistsError,
    errno.EINVAL: errors.InvalidArgumentError,
    errno.ENAMETOOLONG: errors.InvalidArgumentError,
    **dict.fromkeys([errno.EACCES, errno.EPERM, errno.EROFS], errors.PermissionDeniedError),
    **dict.fromkeys([errno.ENOSPC, errno.EDQUOT, errno.EMFILE], errors.ResourceExhaustedError),
    **dict.fromkeys([errno.EISDIR, errno.ENOTDIR, errno.ENOTEMPTY], errors.FailedPreconditionError),
}


def local_path(path: Any) -> str:
    """A path of this machine as text. An address such as gs://bucket is refused."""
    text = os.fsdecode(path).removeprefix("file://")
    files.refuse_address(text)
    return text


@contextlib.contextmanager
def at_path(path: Any) -> Iterator[str]:
    """A context that gives `local_path(path)`, and in which an OSError becomes an `OpError`."""
    text = local_path(path)
    try:
        yield text
    except OSError as error:
        kind = _CLASSES.get(error.errno or 0, errors.UnknownError)
        raise kind(f"{error.filename or text}: {error.strerror or error}") from None
