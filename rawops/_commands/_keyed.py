"""The keyed variables of a checkpoint, each of which is several tensors there."""

from __future__ import annotations

import itertools
from typing import Any

from .._files.checkpoints import Reader

_OF_AN_OBJECT = "/.ATTRIBUTES/keyed_variable"


def find(reader: Reader) -> dict[str, str]:
    """By each one's name or path of attributes, what the names of its tensors start with."""
    stems = [name.removesuffix("-format") for name in reader.names() if name.endswith("-format")]
    return {stem.removesuffix(_OF_AN_OBJECT): stem for stem in stems if f"{stem}-ages" in reader}


def _has_strings(reader: Reader, stem: str) -> bool:
    return reader.dtype_name(f"{stem}-keys") == "uint8"


def describe(reader: Reader, name: str, stem: str) -> dict[str, Any]:
    """The shape is that of all the rows."""
    return {
        "name": name,
        "key_dtype": "string" if _has_strings(reader, stem) else "int64",
        "dtype": reader.dtype_name(f"{stem}-values"),
        "shape": reader.shape(f"{stem}-values").as_list(),
    }


def keys(reader: Reader, stem: str) -> list[Any]:
    """Integers or text, in the order of the rows."""
    stored = reader.read(f"{stem}-keys").numpy().ravel()
    if not _has_strings(reader, stem):
        return stored.tolist()  # type: ignore[no-any-return]

    text, ends = stored.tobytes(), reader.read(f"{stem}-key_ends").numpy().ravel()
    spans = itertools.pairwise([0, *map(int, ends)])
    return [text[start:end].decode(errors="backslashreplace") for start, end in spans]
