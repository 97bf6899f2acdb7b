"""What runs in the actor of a keyed table's shard."""

from __future__ import annotations

from typing import Any

from rawops import Tensor
from rawops._runtime import files
from rawops._runtime.tensors import Bits, bits_of

from .._state.keyed import KeyedVariable
from ._checkpoints import Manifest
from ._keyed_files import refill
from ._layout import TABLE, Layout, Part, sent
from ._shard import Shard


class KeyedShard(Shard):
    """The keys of a run of hashes, in a `KeyedVariable` with these options, which has the slots."""

    def __init__(self, layout: Layout, number: int, label: str, options: dict[str, Any]) -> None:
        super().__init__(layout, number, label)
        self._options = options

    def _empty(self) -> KeyedVariable:
        table = object.__new__(KeyedVariable)
        table._start(self._options, True, self._label)
        return table

    def _filled(self, part: Part) -> Any:
        return self._variables[TABLE]._new_slot(part.name, part.fill, ())

    def _read(
        self, manifest: Manifest, sources: list[tuple[files.Reader, range]]
    ) -> dict[Part, Any]:
        readers = [reader for reader, _ in sources]
        return {TABLE: refill(self._empty(), readers, self._layout, self._number)}

    def start(self) -> None:
        """Begin with no rows."""
        self._variables = {TABLE: self._empty()}

    def contains(self, keys: Bits) -> Bits:
        """Whether each key has a row."""
        return bits_of(self._variable(TABLE).contains(self._own(keys)))

    def size(self) -> int:
        """The number of rows."""
        return int(self._variable(TABLE).size())

    def items(self, part: Part) -> tuple[Bits, Bits]:
        """All the keys and their rows."""
        keys: Tensor = self._variable(TABLE).items()[0]
        return sent(keys), bits_of(self._variable(part).sparse_read(keys))

    def remove(self, keys: Bits) -> None:
        """Drop some rows."""
        self._variable(TABLE).remove(self._own(keys))

    def expire(self, age: int) -> int:
        """Drop the old rows, and count them."""
        return int(self._variable(TABLE).expire(age))
