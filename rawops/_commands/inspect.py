"""List the tensors of a checkpoint or the nodes of a GraphDef, or print one tensor."""

from __future__ import annotations

import argparse
import json
import math
import os
from collections.abc import Callable
from typing import Any

from .. import _ops, errors
from .._binding import dtypes as _dtypes
from .._files import checkpoints as _files
from .._graphs.graph_def import GraphDef
from .._tensors.tensor import EagerTensor
from ._progress import Progress, stored_bytes

_FORMATS = {
    _files.SAFETENSORS: "safetensors",
    _files.TENSOR_BUNDLE: "tensor bundle",
    _files.V1_CHECKPOINT: "V1 checkpoint",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments."""
    parser.add_argument("path", metavar="PATH", help="a file, a checkpoint's prefix or a folder")
    parser.add_argument("name", nargs="?", metavar="NAME", help="the tensor to print")
    parser.add_argument("--json", action="store_true", help="print JSON, for scripts")


def _describe(reader: _files.Reader, name: str) -> dict[str, Any]:
    dtype, shape = reader.dtype_name(name), reader.shape(name).as_list()
    return {"name": name, "dtype": dtype, "shape": shape, "bytes": stored_bytes(reader, name)}


def _value(tensor: EagerTensor) -> Any:
    if tensor.dtype.name == "string":
        return [text.decode(errors="backslashreplace") for text in tensor._to_array().flat]
    if tensor.dtype is _dtypes.bfloat16:  # NumPy may lack it.
        return _ops.cast(tensor, DstT=_dtypes.float32).numpy()
    return tensor.numpy()


def _as_json(value: Any) -> Any:
    """JSON has no infinity or NaN, so those become strings."""
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _print_tensor(facts: dict[str, Any], tensor: EagerTensor, as_json: bool) -> None:
    value = _value(tensor)
    if as_json:
        items = value if isinstance(value, list) else value.tolist()
        print(json.dumps(facts | {"value": _as_json(items)}))
    else:
        print(f"{facts['name']}: {facts['dtype']} {facts['shape']}\n{value}")


def _printable(name: str) -> str:
    return name if name.isprintable() else repr(name)


def _print_rows(rows: list[list[str]], align_last: Callable[[str, int], str]) -> None:
    *widths, last = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join([*map(str.ljust, row, widths), align_last(row[-1], last)]).rstrip())


def _print_table(tensors: list[dict[str, Any]]) -> None:
    rows = [["Name", "Dtype", "Shape", "Bytes"]]
    for tensor in tensors:
        name, size = tensor["name"], "" if tensor["bytes"] is None else f"{tensor['bytes']:,}"
        rows.append([_printable(name), tensor["dtype"], str(tensor["shape"]), size])

    _print_rows(rows, str.rjust)


def _graph_at(path: str) -> GraphDef | None:
    """The GraphDef in a file that is no checkpoint, if it holds one. It starts with a node."""
    if not os.path.isfile(path):
        return None

    with open(path, "rb") as file:
        start = file.peek(1)
        return GraphDef.FromString(file.read()) if start.startswith((b"\n", b"node {")) else None


def _print_graph(graph: GraphDef, path: str, as_json: bool) -> None:
    if as_json:
        nodes = [node._asdict() for node in graph.node]
        print(json.dumps({"path": path, "format": "GraphDef", "nodes": nodes}))
        return

    rows = [["Name", "Op", "Inputs"]]
    rows += [[*map(_printable, (name, op, ", ".join(inputs)))] for name, op, inputs in graph.node]
    print(f"{path}: GraphDef, {len(graph.node)} nodes, {graph.ByteSize():,} bytes\n")
    _print_rows(rows, str.ljust)


def _inspect_graph(graph: GraphDef, arguments: argparse.Namespace) -> int:
    if arguments.name is None:
        _print_graph(graph, arguments.path, arguments.json)
    else:
        tensor = graph._constant(arguments.name)
        facts = {"name": arguments.name, "dtype": tensor.dtype.name, "shape": list(tensor.shape)}
        _print_tensor(facts, tensor, arguments.json)
    return 0


def run(arguments: argparse.Namespace) -> int:
    """Print the table, and fail after it if a tensor is damaged."""
    try:
        reader = _files.Reader(arguments.path)
    except errors.OpError:
        if graph := _graph_at(arguments.path):
            return _inspect_graph(graph, arguments)
        raise

    if (name := arguments.name) is not None:
        _print_tensor(_describe(reader, name), reader.read(name), arguments.json)
        return 0

    tensors, damage = [], []
    with Progress(reader) as progress:
        for name in progress.names("Verifying"):
            tensors.append(_describe(reader, name))
            try:
                reader.read(name)
            except errors.DataLossError as error:
                damage.append(error.message)
            except errors.UnimplementedError:
                pass  # A dtype that we lack can still be listed.

    kind = _FORMATS[reader.format]
    if arguments.json:
        print(json.dumps({"path": reader.path, "format": kind, "tensors": tensors}))
    else:
        total = sum(tensor["bytes"] or 0 for tensor in tensors)
        print(f"{reader.path}: {kind}, {len(tensors)} tensors, {total:,} bytes\n")
        _print_table(tensors)

    if damage:
        raise errors.DataLossError("\n".join(damage))
    return 0
