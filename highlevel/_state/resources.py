"""The bases of the objects that wrap a resource other than a variable, such as a table."""

from __future__ import annotations

import itertools
from collections.abc import Container, Sequence
from typing import Any

import rawops
from rawops import DType, Tensor

from .._graphs.context import GraphKeys
from .._graphs.graph import init_scope
from .trackable import Trackable


def free_name(name: str, taken: Container[str]) -> str:
    """The first of `name`, `name_1`, `name_2` and so on that is not taken."""
    names = (f"{name}_{number}" if number else name for number in itertools.count())
    return next(each for each in names if each not in taken)


class Resource(Trackable):
    """An object with a handle. Whoever loads a SavedModel calls the two hooks to make it again."""

    _handle: Any
    _name: str

    def _create_resource(self) -> Tensor:
        """Run or build the op that gives a new handle."""
        raise NotImplementedError

    def _initialize(self) -> Any:
        """Fill a new resource. In a graph, the result is the op that does."""

    def _create(self, name: str) -> None:
        """Get a handle, outside any function."""
        self._name = name
        with init_scope():
            self._handle = self._create_resource()
        if self._eager is None:
            self._name = self._handle.op.name.rpartition("/")[2]

    @property
    def _eager(self) -> Any:
        return self._handle._eager

    @property
    def name(self) -> str:
        """The name, without that of any scope."""
        return self._name

    @property
    def resource_handle(self) -> Tensor:
        """The handle, which raw ops take."""
        handle: Tensor = self._handle
        return handle


class SavedResource(Resource):
    """One whose contents go into checkpoints, as tensors under its key and a suffix each."""

    _attribute = "table"  # The end of its key in a checkpoint of objects.
    _suffixes: tuple[str, ...] = ("-keys", "-values")

    _part = None  # Checkpoints ask it of a variable, which may be part of a larger one.

    def _contents(self) -> tuple[Tensor, ...]:
        """The keys and the values."""
        return tuple(self._export(self._handle))

    # How a graph moves those tensors, for any handle. These are a lookup table's.

    def _saved_dtypes(self) -> list[DType]:
        return [self.key_dtype, self.value_dtype]  # type: ignore[attr-defined]

    def _export(self, handle: Tensor) -> Sequence[Tensor]:
        keys, values = self._saved_dtypes()
        return list(rawops.lookup_table_export_v2(handle, Tkeys=keys, Tvalues=values))

    def _import(self, handle: Tensor, tensors: Sequence[Tensor]) -> Any:
        return rawops.lookup_table_import_v2(handle, *tensors)

    def _join_savers(self) -> None:
        """In a graph, have a `Saver` save this by default. That takes a name of its own."""
        if self._eager is not None:
            return

        others = self._handle.graph.get_collection_ref(GraphKeys.SAVEABLE_OBJECTS)
        self._name = free_name(self._name, {other.name for other in others})
        others.append(self)
