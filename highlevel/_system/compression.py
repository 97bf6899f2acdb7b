"""Files that are read or written as a stream, perhaps through gzip or zlib."""

from __future__ import annotations

import contextlib
import io
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO

from rawops import errors

from .failures import at_path

_BUFFER_BYTES = 1 << 18
_WINDOW_BITS = {"ZLIB": zlib.MAX_WBITS, "GZIP": 16 + zlib.MAX_WBITS}


def window_bits(compression: str | None) -> int | None:
    """How zlib is told of a format, or None for a plain file."""
    if compression and compression not in _WINDOW_BITS:
        raise errors.InvalidArgumentError(
            f'compression_type must be "GZIP", "ZLIB" or "", but it is {compression!r}'
        )
    return _WINDOW_BITS.get(compression or "")


class _Inflated(io.RawIOBase):
    """The content of one compressed stream, or of several that were joined."""

    def __init__(self, file: BinaryIO, bits: int) -> None:
        self._file, self._bits = file, bits
        self._stream: Any = None
        self._given = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data:
            stream = self._stream
            is_between = stream is None or stream.eof
            left = stream and (stream.unused_data if is_between else stream.unconsumed_tail)
            chunk = left or self._file.read(_BUFFER_BYTES)
            if is_between and not chunk:
                return 0
            if is_between:
                stream = self._stream = zlib.decompressobj(self._bits)

            try:
                data = stream.decompress(chunk, len(buffer))
            except zlib.error as error:
                raise self._loss(f"is damaged, or not in that format ({error})") from None
            if not (chunk or data or stream.eof):
                raise self._loss("is cut short")

        buffer[: len(data)] = data
        self._given += len(data)
        return len(data)

    def _loss(self, problem: str) -> errors.DataLossError:
        return errors.DataLossError(
            f"{self._file.name}: the compressed data after offset {self._given} {problem}"
        )


@contextlib.contextmanager
def reading(path: Any, compression: str | None) -> Iterator[BinaryIO]:
    """A context with a file's content, of which only a little is in memory at a time."""
    bits = window_bits(compression)
    with at_path(path) as name, open(name, "rb", _BUFFER_BYTES) as file:
        yield file if bits is None else io.BufferedReader(_Inflated(file, bits), _BUFFER_BYTES)
