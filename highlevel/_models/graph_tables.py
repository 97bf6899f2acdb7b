"""The lookup tables of a model of TensorFlow 1, as objects that `saved_model.save` can write."""

from __future__ import annotations

import contextlib
from typing import Any

import rawops
from rawops import DType, Tensor, errors
from rawops._runtime import Operation, dtypes
from rawops._runtime.graphs import run_prepared

from .._graphs.graph import init_scope
from .._graphs.session import Session
from .._state.resources import Resource, SavedResource


class TableOfNode(Resource):
    """A table that is known by the node which makes it."""

    _maker: Operation
    _name = "table"

    @property
    def key_dtype(self) -> DType:
        """The dtype of the keys."""
        return self._maker.get_attr("key_dtype")  # type: ignore[no-any-return]

    @property
    def value_dtype(self) -> DType:
        """The dtype of the values."""
        return self._maker.get_attr("value_dtype")  # type: ignore[no-any-return]


def makes_table(node: Operation) -> bool:
    """Whether a node's op gives the handle of a new or shared lookup table."""
    return "HashTable" in node.type and node.outputs[0].dtype is dtypes.resource


class _GraphTable(TableOfNode):
    def __init__(self, maker: Operation, session: Session) -> None:
        self._maker = maker
        self._handle, *self._settings = session.run([*maker.outputs, *maker.inputs])

    def _create_resource(self) -> Tensor:
        pairs = zip(self._settings, self._maker.inputs, strict=True)
        inputs = [rawops.convert_to_tensor(value, like.dtype) for value, like in pairs]
        return run_prepared(self._maker._call(), self._maker.type, inputs, 1)[0]


class _MutableTable(_GraphTable, SavedResource):
    """Its contents are saved with the variables."""


class _StaticTable(_GraphTable):
    def _initialize(self) -> Any:
        """Its contents are saved as constants, so it needs no file any more."""
        types: dict[str, Any] = {"Tkeys": self.key_dtype, "Tvalues": self.value_dtype}
        with contextlib.suppress(errors.FailedPreconditionError):  # The model never filled it.
            with init_scope():
                contents = rawops.lookup_table_export_v2(self._handle, **types)
            rawops.lookup_table_import_v2(self._handle, *contents)


def tables_in(session: Session) -> list[TableOfNode]:
    """An object for each table of a session's graph."""
    makers = filter(makes_table, session.graph.get_operations())
    return [(_MutableTable if "Mutable" in n.type else _StaticTable)(n, session) for n in makers]
