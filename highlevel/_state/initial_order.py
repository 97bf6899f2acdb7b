"""Initializers in an order that works.

Nodes run in the order they were built, which suits initializers until `v.value = x` replaces one
that another already reads. Then that reader is built again, after it.
"""

from __future__ import annotations

import graphlib
from collections.abc import Sequence
from typing import Any

from rawops import Tensor
from rawops._runtime import Operation


def ordered_initializers(variables: Sequence[Any]) -> list[Operation]:
    """An initializer for each variable, built after those of the variables that it reads."""
    initializers = {variable._handle.op: variable.initializer for variable in variables}
    reads = {
        handle: [node for node in op._ancestors() if node in initializers and node is not handle]
        for handle, op in initializers.items()
    }

    try:
        order = list(graphlib.TopologicalSorter(reads).static_order())
    except graphlib.CycleError as error:
        names = " and ".join(handle.name for handle in error.args[1][1:])
        raise ValueError(f"the initial values of {names} depend on one another") from None

    copies: dict[Tensor, Tensor] = {}
    for handle in order:
        ready = {source: initializers[source]._id for source in reads[handle]}
        initializers[handle] = _moved_after(initializers[handle], ready, copies)
    return list(initializers.values())


def _moved_after(
    initializer: Operation, ready: dict[Operation, int], copies: dict[Tensor, Tensor]
) -> Operation:
    """Copy the nodes that use a variable before its place in `ready`, and all that follows them."""
    graph = initializer.graph

    for node in initializer._ancestors():
        is_early = any(x in copies or ready.get(x.op, -1) > node._id for x in node.inputs)
        if not is_early or any(output in copies for output in node.outputs):
            continue

        with graph._controlled_by(node.control_inputs):
            copy = graph._add(node._call(), node.type, [copies.get(x, x) for x in node.inputs])
        copies.update(zip(node.outputs, copy.outputs, strict=True))
        if node is initializer:
            return copy
    return initializer
