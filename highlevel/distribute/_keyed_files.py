"""Putting one keyed variable together from the files of any number of shards."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import rawops
from rawops import Tensor, errors
from rawops._runtime import files

from .._ops.shapes import concat
from .._state.keyed import KeyedVariable
from ._layout import TABLE, Layout


class _Saved(NamedTuple):
    """What `KeyedExport` gives."""

    keys: Tensor
    key_ends: Tensor
    values: Tensor
    ages: Tensor
    slots: Tensor
    slot_ids: Tensor
    slot_fills: Tensor
    counts: Tensor
    format: Tensor

    def slot_names(self) -> list[tuple[int, float]]:
        """What tells the slots apart."""
        fills = rawops.cast(self.slot_fills, DstT="float64")
        return list(zip(self.slot_ids.numpy().tolist(), fills.numpy().tolist(), strict=True))

    def with_slots(self, names: list[tuple[int, float]]) -> Tensor:
        """The rows of these slots. A step may have reached one shard's file and not another's."""
        own = self.slot_names()
        columns = [
            self.slots[:, own.index(name) : own.index(name) + 1]
            if name in own
            else rawops.zeros_like(self.values)[:, None] + name[1]
            for name in names
        ]
        return concat([self.slots[:, :0], *columns], 1)


def _share(reader: files.Reader, layout: Layout, shard: int) -> _Saved:
    """What one file holds for a shard."""
    table = KeyedVariable(layout.dims[1:], layout.key_dtype, layout.dtype, trainable=False)
    reader.restore([str(TABLE)], [table.handle])

    keys, _ = table.items()
    table.remove(keys[layout.owners(keys) != shard])
    counts = reader.read(f"{TABLE}-counts")
    saved = _Saved(*table._export(table.handle))
    return saved._replace(counts=counts, format=reader.read(f"{TABLE}-format"))


def refill(
    table: KeyedVariable, readers: Sequence[files.Reader], layout: Layout, shard: int
) -> KeyedVariable:
    """Give a variable all that these files hold for a shard of this layout, or change nothing."""
    shares = [_share(reader, layout, shard) for reader in readers]
    names = list(dict.fromkeys(name for share in shares for name in share.slot_names()))
    counts, ends, text_bytes = shares[0].counts, [], 0

    for share, reader in zip(shares, readers, strict=True):
        if share.counts.shape != counts.shape:
            raise errors.DataLossError(f"'{reader.path}' is not of the same table as the others")
        counts = rawops.bitwise_or(counts, share.counts)  # No counter comes out too low.
        ends.append(share.key_ends + text_bytes)
        text_bytes += len(share.keys)

    whole = shares[0]._replace(
        **{
            part: concat([getattr(s, part) for s in shares], 0)
            for part in ("keys", "values", "ages")
        },
        key_ends=concat(ends, 0),
        slots=concat([share.with_slots(names) for share in shares], 0),
        slot_ids=rawops.convert_to_tensor([number for number, _ in names], "int64"),
        slot_fills=rawops.cast(
            rawops.convert_to_tensor([f for _, f in names], "float64"), DstT=table.dtype
        ),
        counts=counts,
    )
    table._import(table.handle, list(whole))
    return table
