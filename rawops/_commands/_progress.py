"""Reading the tensors of a checkpoint, with a line of progress when that takes a while."""

from __future__ import annotations

import sys
from collections.abc import Iterator

from .._binding.dtypes import BY_CODE
from .._files.checkpoints import Reader

LARGE_BYTES = 64 << 20


def stored_bytes(reader: Reader, name: str) -> int | None:
    """The size of a tensor, if its dtype has one that we know."""
    dtype_name = reader.dtype_name(name)
    sizes = [d.size for d in BY_CODE.values() if d.name == dtype_name != "string"]
    return sizes[0] * (reader.shape(name).num_elements() or 0) if sizes else None


class Progress:
    """A line on a terminal, for a large checkpoint. It is erased at the end."""

    def __init__(self, reader: Reader) -> None:
        self._sizes = {name: stored_bytes(reader, name) or 0 for name in reader.names()}
        self._total = sum(self._sizes.values())
        self._is_shown = self._total >= LARGE_BYTES and sys.stderr.isatty()

    def show(self, text: str) -> None:
        """Replace the line."""
        if self._is_shown:
            print(f"\r{text:40}\r", end="", file=sys.stderr, flush=True)

    def names(self, verb: str) -> Iterator[str]:
        """The names of the tensors, while the line says how many bytes have gone by."""
        done = 0
        for name, size in self._sizes.items():
            self.show(f"{verb} {done / 1e6:.0f} of {self._total / 1e6:.0f} MB")
            yield name
            done += size

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *exception: object) -> None:
        self.show("")
