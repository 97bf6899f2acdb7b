"""The bases of the objects that wrap a resource other than a variable, such as a table."""

from __future__ import annotations

from typing import Any

from rawops import Tensor

from .._graphs.context import GraphKeys
from .._graphs.graph import init_scope
from .trackable import Trackable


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

    def _contents(self) -> tuple[Tensor, Tensor]:
        """The keys and the values."""
        raise NotImplementedError

    def _join_savers(self) -> None:
        """In a graph, have a `Saver` save this by default. That takes a name of its own."""
        if self._eager is not None:
            return

        others = self._handle.graph.get_collection_ref(GraphKeys.SAVEABLE_OBJECTS)
        if any(other.name == self._name for other in others):
            self._name = self._handle.op.name
        others.append(self)
