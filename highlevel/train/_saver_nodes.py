"""The saver that a graph brings along, as nodes which a SaverDef names."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

import rawops
from rawops import Tensor
from rawops._runtime import GraphTensor, Operation, files, mode
from rawops._runtime.graphs import session_or_default

from .._state.handles import value_if_any


class SaverNodes:
    """Saves and restores by running them."""

    def __init__(self, graph: Any, saver_def: Any) -> None:
        self.graph = graph
        self._file_name = graph.as_graph_element(saver_def.filename_tensor_name)
        self._save = graph.as_graph_element(saver_def.save_tensor_name)
        self._restore = graph.as_graph_element(saver_def.restore_op_name)

    def save(self, session: Any, prefix: str) -> None:
        """Write a checkpoint."""
        files.make_folders(os.path.dirname(prefix))
        session_or_default(session).run(self._save, {self._file_name: os.fsencode(prefix)})

    def restore(self, session: Any, prefix: str) -> None:
        """Read a checkpoint. The nodes assign one by one, so a failure has to be undone."""
        session = session_or_default(session)
        handles = session.run(_handles_behind(getattr(self._restore, "op", self._restore)))
        before = [(handle, value_if_any(handle)) for handle in handles]  # A read copies nothing.

        try:
            session.run(self._restore, {self._file_name: os.fsencode(prefix)})
        except BaseException:
            _put_back(before)
            raise


def _handles_behind(last: Operation) -> list[GraphTensor]:
    found, waiting = {last}, [last]
    while waiting:
        node = waiting.pop()
        fresh = {*(source.op for source in node.inputs), *node.control_inputs} - found
        found |= fresh
        waiting += fresh
    return [n.outputs[0] for n in found if n.type == "VarHandleOp"]


def _put_back(values: Sequence[tuple[Tensor, Tensor | None]]) -> None:
    with mode.building(None):
        for handle, value in values:
            if value is None:
                rawops.destroy_resource_op(handle)
            else:
                rawops.assign_variable_op(handle, value)
