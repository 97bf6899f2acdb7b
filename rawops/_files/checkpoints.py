"""Checkpoint files of every format, which the C library reads and writes."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .._binding.library import (
    c_text,
    c_texts,
    check,
    checked,
    collect,
    context,
    last_error,
    lib,
    text,
)
from .._binding.shapes import TensorShape, shape_by
from .._tensors.tensor import EagerTensor, Tensor, adopt, texts_of
from .paths import PathLike, c_path, checkpoint_at
from .paths import is_checkpoint as is_checkpoint
from .paths import model_at as model_at
from .paths import refuse_address as refuse_address

SAFETENSORS, TENSOR_BUNDLE = lib.RO_SAFETENSORS, lib.RO_TENSOR_BUNDLE
V1_CHECKPOINT, STORE = lib.RO_V1_CHECKPOINT, lib.RO_STORE
OBJECT_GRAPH = "_CHECKPOINTABLE_OBJECT_GRAPH"

_NAME = "a tensor's name"


class Link(NamedTuple):
    """One line of an object graph, as rawops.h describes it."""

    name: str
    owner: int
    target: int = -1
    variable: int = -1


def write(
    path: PathLike,
    format: int,
    values: Mapping[str, Tensor],
    sync: bool = True,
    checksums: bool = True,
) -> None:
    """Save eager tensors, where a handle stands for its variable. Missing folders are made."""
    how = format | (0 if sync else lib.RO_SAVE_WITHOUT_SYNC)
    how |= 0 if checksums else lib.RO_SAVE_WITHOUT_CHECKSUMS
    target, names = c_path(path), c_texts(values, _NAME)
    pointers = [value.to_ptr() for value in values.values()]

    make_folders(os.path.dirname(target), sync)
    check(lib.ro_save(context, target, how, names, pointers, len(names)))


def make_folders(path: PathLike, sync: bool = True) -> None:
    """Make a folder and any that lead to it, so that they survive a power cut."""
    check(lib.ro_make_folders(c_path(path), sync))


def replace_file(path: PathLike, data: bytes) -> None:
    """Write a small file so that a crash leaves the old one or the new one."""
    check(lib.ro_replace_file(c_path(path), data, len(data)))


def encode_links(links: Sequence[Link]) -> EagerTensor:
    """An object graph, to store under `OBJECT_GRAPH`."""
    links = sorted(links, key=lambda link: link.owner)
    numbers = [number for link in links for number in link[1:]]
    names = c_texts([link.name for link in links], _NAME)
    return adopt(lib.ro_object_graph_encode(names, numbers, len(links)))


class Reader:
    """An open checkpoint. It goes on seeing the files as they were when it was opened."""

    def __init__(self, path: PathLike) -> None:
        self.path = checkpoint_at(path)
        self._pointer = checked(lib.ro_checkpoint_open(c_path(self.path)))
        self.format: int = lib.ro_checkpoint_format(self._pointer)

    def __contains__(self, name: str) -> bool:
        return bool(lib.ro_checkpoint_dtype(self._pointer, c_text(name, "name")))

    def names(self) -> list[str]:
        """The names of the tensors, in the file's order."""
        count = lib.ro_checkpoint_count(self._pointer)
        return [text(lib.ro_checkpoint_name(self._pointer, index)) for index in range(count)]

    def dtype_name(self, name: str) -> str:
        """A tensor's dtype, which may be one that we lack."""
        return text(checked(lib.ro_checkpoint_dtype(self._pointer, c_text(name, "name"))))

    def shape(self, name: str) -> TensorShape:
        """A tensor's shape."""
        return shape_by(lib.ro_checkpoint_shape, self._pointer, c_text(name, "name"))

    def read(self, name: str) -> EagerTensor:
        """A tensor, whose checksum has been verified."""
        return adopt(lib.ro_checkpoint_read(context, self._pointer, c_text(name, "name")))

    def restore(self, names: Sequence[str], handles: Sequence[Tensor]) -> None:
        """Assign tensors to all of the variables, whatever their shapes, or to none."""
        texts, pointers = c_texts(names, _NAME), [handle.to_ptr() for handle in handles]
        check(lib.ro_checkpoint_restore(context, self._pointer, texts, pointers, len(texts), 0))

    def links(self) -> list[Link]:
        """The object graph."""
        graph = self.read(OBJECT_GRAPH)
        found = collect(lib.ro_object_graph_decode, 1, graph.to_ptr(), ..., ...)
        if found is None:
            raise last_error()

        names, numbers = map(adopt, found)
        pairs = zip(texts_of(names), numbers.numpy().tolist(), strict=True)
        return [Link(name, *ends) for name, ends in pairs]


def checksum(data: bytes) -> int:
    """The checksum that TensorFlow's files store for some bytes."""
    return lib.ro_checksum(data, len(data))  # type: ignore[no-any-return]
