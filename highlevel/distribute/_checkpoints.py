"""A table's checkpoint: a folder with a safetensors file for each shard, and a manifest.

Each save gives its files new names, and replacing the manifest commits them.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import rawops
from rawops import errors
from rawops._runtime import PathLike, convert, files, mode, scopes, system

from .._state.keyed import KeyedVariable
from .._state.variable import Variable
from ._keyed_files import refill
from ._layout import TABLE, Layout, Part

SENDERS = "senders"

_MANIFEST = "manifest.json"
_FORMAT = "rawops sharded table 1"
_KEYED_FORMAT = "rawops sharded keyed table 1"
_TOKEN = "[0-9a-f]{16}"
_SHARD_FILE = re.compile(rf"shard-\d+-of-\d+-({_TOKEN})\.safetensors")


def new_token() -> str:
    """What tells one save or restore from all others."""
    return os.urandom(8).hex()


def refuse_graphs() -> None:
    """Fail while a graph is built."""
    if mode.current_graph() is not None:
        raise NotImplementedError(
            "a sharded table is not supported in a graph or in `function`: read its rows outside, "
            "and pass them in"
        )


class Manifest(NamedTuple):
    """What one save wrote."""

    folder: str
    token: str
    layout: Layout
    parts: list[Part]

    def path(self, shard: int) -> str:
        """A shard's file."""
        name = f"shard-{shard}-of-{self.layout.num_shards}-{self.token}.safetensors"
        return os.path.join(self.folder, name)

    def check_fit(self, table: Any) -> None:
        """Fail unless a table or a variable can hold what was saved."""
        dtype, shape = self.layout.dtype, self.layout.shape
        if (held := self.layout.key_dtype) is not getattr(table, "key_dtype", None):
            raise ValueError(
                f"cannot restore {table.name!r} from '{self.folder}', whose rows have "
                + (f"keys of {held.name}" if held else "no keys")
            )
        if dtype is not table.dtype or not table.shape.is_compatible_with(shape):
            raise ValueError(
                f"cannot restore {table.name!r}, which is {table.dtype.name} of shape "
                f"{table.shape}, from '{self.folder}', which holds {dtype.name} of shape {shape}"
            )

    def files_with(self, rows: range) -> Iterator[tuple[files.Reader, range]]:
        """Each file that has some of these rows, and all the rows that it has."""
        count, length = self.layout.num_shards, self.layout.dims[0]
        for shard in range(rows[0] * count // length, rows[-1] * count // length + 1):
            yield files.Reader(self.path(shard)), self.layout.rows(shard)

    def copy(
        self, reader: files.Reader, stored: range, part: Part, variable: Variable, rows: range
    ) -> None:
        """Give a variable that stands for `rows` those of them that a file has."""
        if part != TABLE and str(part) not in reader:
            return  # No step had reached that shard.

        value, dims = reader.read(str(part)), [len(stored), *self.layout.dims[1:]]
        if value.dtype is not self.layout.dtype or value.shape != dims:
            raise errors.DataLossError(
                f"'{reader.path}' should hold {self.layout.dtype.name} of shape {dims}, but it "
                f"holds {value.dtype.name} of shape {value.shape}"
            )

        start, stop = max(rows.start, stored.start), min(rows.stop, stored.stop)
        shared = value[start - stored.start : stop - stored.start]
        variable[start - rows.start : stop - rows.start] = shared

    def abandon(self) -> None:
        """Remove the files of a save that will not be committed."""
        for shard in range(self.layout.num_shards):
            with contextlib.suppress(OSError):
                os.remove(self.path(shard))

    def commit(self) -> None:
        """Make this the folder's checkpoint, and remove the files of all other saves."""
        for shard in range(self.layout.num_shards):
            if not os.path.isfile(self.path(shard)):
                raise errors.FailedPreconditionError(
                    f"shard {shard} wrote '{self.path(shard)}', but it is not here: the folder "
                    "must be on a file system that all the nodes share"
                )

        fields = {
            "format": _FORMAT,
            "token": self.token,
            "shape": self.layout.dims,
            "dtype": self.layout.dtype.name,
            "num_shards": self.layout.num_shards,
            "slots": [part for part in self.parts if part != TABLE],
        }
        if self.layout.key_dtype:
            fields |= {"format": _KEYED_FORMAT, "key_dtype": self.layout.key_dtype.name}
        files.replace_file(os.path.join(self.folder, _MANIFEST), json.dumps(fields).encode())

        for name in os.listdir(self.folder):
            if (found := _SHARD_FILE.fullmatch(name)) and found[1] != self.token:
                with contextlib.suppress(OSError):
                    os.remove(os.path.join(self.folder, name))


@scopes.scope
def saving(folder: PathLike, layout: Layout) -> Manifest:
    """The manifest of a new save. Saves take turns, or one would remove the files of another."""
    folder = os.path.abspath(os.fsdecode(folder))
    files.make_folders(folder)

    lock = open(os.path.join(folder, "manifest.lock"), "a")  # noqa: SIM115
    scopes.on_exit(lock.close)
    system.lock_file(lock, waits=True)
    return Manifest(folder, new_token(), layout, [TABLE])


def read_manifest(folder: PathLike) -> Manifest:
    """The manifest of the last save that was finished."""
    folder = os.path.abspath(os.fsdecode(folder))
    path = os.path.join(folder, _MANIFEST)
    if not os.path.isfile(path):
        raise errors.NotFoundError(f"'{folder}' holds no sharded table: it has no {_MANIFEST}")

    try:
        with open(path, "rb") as file:
            return _parsed(folder, json.load(file))
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise errors.DataLossError(f"'{path}' is not a table's manifest: {error!r}") from None


def _parsed(folder: str, fields: Any) -> Manifest:
    is_keyed = fields["format"] == _KEYED_FORMAT
    if not (is_keyed or fields["format"] == _FORMAT) or not re.fullmatch(_TOKEN, fields["token"]):
        raise ValueError(f"expected the format {_FORMAT!r} and a token of 16 hexadecimal digits")

    layout = Layout.of(fields["shape"], fields["dtype"], fields["num_shards"])
    if is_keyed:
        layout = Layout.by_keys(
            layout.dims[1:], layout.dtype, layout.num_shards, fields["key_dtype"]
        )
    slots = [Part(str(name), float(fill)) for name, fill in fields["slots"]]
    return Manifest(folder, fields["token"], layout, [TABLE, *slots])


def load(folder: PathLike, into: Any = None) -> Any:
    """Read what `ShardedVariable.save` wrote into a plain variable, by default a new one.

    It needs no Ray, and leaves out the slots. If it fails, `into` has not changed. What a
    `ShardedKeyedVariable` wrote goes into a `KeyedVariable`, which must be given, slots and all.
    """
    refuse_graphs()
    manifest = read_manifest(folder)
    if into is not None:
        if not isinstance(into, Variable | KeyedVariable):
            raise TypeError(f"into must be a plain Variable or a KeyedVariable, not {into!r:.80}")
        manifest.check_fit(into)

    dims, dtype, _, key_dtype = manifest.layout
    if key_dtype and into is None:
        raise TypeError(f"'{manifest.folder}' holds a keyed table: give a KeyedVariable as `into`")
    if key_dtype:
        readers = [reader for reader, _ in manifest.files_with(range(dims[0]))]
        return refill(into, readers, manifest.layout._replace(num_shards=1), 0)

    whole, rows = Variable(rawops.fill(dims, convert(0, dtype)), dtype.is_floating), range(dims[0])
    for reader, stored in manifest.files_with(rows):
        manifest.copy(reader, stored, TABLE, whole, rows)
    return whole if into is None else into.assign(whole)
