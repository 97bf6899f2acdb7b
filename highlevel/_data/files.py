"""Datasets of the strings in files."""

from __future__ import annotations

import codecs
from collections.abc import Callable, Iterator
from typing import Any

import rawops
from rawops import Tensor, errors
from rawops._runtime import convert

from .._system.compression import reading
from .._system.records import read_records
from . import sources
from .arguments import STRING, strings_of
from .dataset import Dataset
from .pipeline import Pipeline


def _read_lines(path: bytes, compression: str) -> Iterator[bytes]:
    with reading(path, compression) as file:
        first = file.readline().removeprefix(codecs.BOM_UTF8)
        if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise errors.InvalidArgumentError(f"{path.decode()} is UTF-16: save it as UTF-8")
        if not first.endswith(b"\n"):  # Then it is the whole file, whose lines may end in CR.
            yield from first.splitlines()
            return

        yield first.translate(None, b"\r\n")
        for line in file:
            yield line.translate(None, b"\r\n")


class _FileDataset(Dataset):
    _read: Callable[[bytes, str], Iterator[bytes]]

    def __init__(
        self,
        filenames: Any,
        compression_type: Any = None,
        buffer_size: int | None = None,
        num_parallel_reads: Any = None,
        name: str | None = None,
    ) -> None:
        read = type(self)._read

        def strings(paths: Tensor, compression: Tensor) -> Pipeline:
            kind = compression.numpy().decode()
            return sources.strings_in(paths, lambda path: read(path, kind))

        def of_files(paths: Any) -> Dataset:
            compression = convert("" if compression_type is None else compression_type)
            return self._staged(strings, STRING, strings_of(paths), compression)

        if isinstance(filenames, Dataset):
            dataset = filenames.interleave(
                of_files, 1 if num_parallel_reads is None else num_parallel_reads
            )
        elif num_parallel_reads is None:
            dataset = of_files(filenames)
        else:
            paths = self.from_tensor_slices(rawops.reshape(strings_of(filenames), [-1]))
            dataset = paths.interleave(of_files, num_parallel_reads)
        self._state, self._structure = dataset._state, dataset._structure


class TextLineDataset(_FileDataset):
    """The lines of text files, without their ends.

    `filenames` is one path, several, or a dataset of them. `compression_type` is "GZIP" or "ZLIB".
    With `num_parallel_reads`, that many files take turns to give a line.
    """

    _read = staticmethod(_read_lines)


class TFRecordDataset(_FileDataset):
    """The records of TFRecord files. The arguments are those of `TextLineDataset`."""

    _read = staticmethod(read_records)
