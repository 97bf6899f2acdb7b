"""TFRecord files. A record is its length, that length's checksum, its bytes, and their checksum."""

from __future__ import annotations

import dataclasses
import struct
import threading
import weakref
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO

from rawops import errors
from rawops._runtime import files

from .._unsupported import refuse
from .compression import reading, window_bits
from .failures import at_path, local_path

_HEAD, _LENGTH, _SUM = struct.Struct("<QI"), struct.Struct("<Q"), struct.Struct("<I")
_PIECE_BYTES = 1 << 24


def read_records(path: Any, compression: str | None = None) -> Iterator[bytes]:
    """The records of a file."""
    offset = 0

    def loss(problem: str) -> errors.DataLossError:
        return errors.DataLossError(f"{local_path(path)}: the record at offset {offset} {problem}")

    with reading(path, compression) as file:
        while head := file.read(_HEAD.size):
            if len(head) < _HEAD.size:
                raise loss("is cut short")

            length, expected = _HEAD.unpack(head)
            if files.checksum(head[: _LENGTH.size]) != expected:
                advice = ": is this a TFRecord file, and is compression_type right?"
                raise loss("has a damaged length" + (advice if offset == 0 else ""))

            record = file.read(length) if length <= _PIECE_BYTES else _read_long(file, length)
            tail = file.read(_SUM.size)
            if len(tail) < _SUM.size:
                raise loss("is cut short")
            if (files.checksum(record),) != _SUM.unpack(tail):
                raise loss("is damaged")

            yield record
            offset += _HEAD.size + length + _SUM.size


def _read_long(file: BinaryIO, length: int) -> bytes:
    """One read would set aside the whole length, though the file may not have it."""
    pieces = []
    while piece := file.read(min(length, _PIECE_BYTES)):
        pieces.append(piece)
        length -= len(piece)
    return b"".join(pieces)


@dataclasses.dataclass
class TFRecordOptions:
    """How a TFRecord file is compressed: `compression_type` is "GZIP", "ZLIB" or empty.

    `compression_level` goes from 0 to 9. `window_bits` is refused, and the others, which tune zlib,
    change no record.
    """

    compression_type: str | None = None
    flush_mode: int | None = None
    input_buffer_size: int | None = None
    output_buffer_size: int | None = None
    window_bits: int | None = None
    compression_level: int | None = None
    compression_method: int | None = None
    mem_level: int | None = None
    compression_strategy: int | None = None


def _finish(file: BinaryIO, compressor: Any) -> None:
    with file:
        if compressor:
            file.write(compressor.flush())


class TFRecordWriter:
    """Writes a TFRecord file. `options` is "GZIP", "ZLIB" or a `TFRecordOptions`."""

    def __init__(self, path: Any, options: TFRecordOptions | str | None = None) -> None:
        if not isinstance(options, TFRecordOptions):
            options = TFRecordOptions(options)
        refuse(window_bits=options.window_bits)
        try:
            bits = window_bits(options.compression_type)
        except errors.InvalidArgumentError as error:
            raise ValueError(error.message) from None

        level = -1 if options.compression_level is None else options.compression_level
        self._compressor = None if bits is None else zlib.compressobj(level, wbits=bits)
        self._lock = threading.RLock()
        with at_path(path) as self._path:
            self._file = open(self._path, "wb")  # noqa: SIM115

        # Many programs never close their writers.
        self._close = weakref.finalize(self, _finish, self._file, self._compressor)

    def write(self, record: bytes | str) -> None:
        """Add a record."""
        data = record.encode() if isinstance(record, str) else bytes(memoryview(record))
        head = _HEAD.pack(len(data), files.checksum(_LENGTH.pack(len(data))))
        whole = b"".join([head, data, _SUM.pack(files.checksum(data))])

        with self._lock, at_path(self._path):
            self._check_open()
            self._file.write(self._compressor.compress(whole) if self._compressor else whole)

    def flush(self) -> None:
        """Hand all that was written to the system, so that a reader sees it."""
        with self._lock, at_path(self._path):
            self._check_open()
            if self._compressor:
                self._file.write(self._compressor.flush(zlib.Z_SYNC_FLUSH))
            self._file.flush()

    def close(self) -> None:
        """Finish the file."""
        with self._lock, at_path(self._path):
            self._close()

    def _check_open(self) -> None:
        if self._file.closed:
            raise errors.FailedPreconditionError(f"the writer of {self._path} is closed")

    def __enter__(self) -> TFRecordWriter:
        return self

    def __exit__(self, *exception: Any) -> None:
        self.close()
