"""Describe a SavedModel, a checkpoint, a store or a GraphDef, or print one of its tensors."""

from __future__ import annotations

import argparse
import json
import os
from typing import Any

from .. import errors
from .._files import checkpoints as _files
from .._graphs.graph_def import GraphDef
from .._tensors.shortcuts import value_of
from .._tensors.tensor import EagerTensor
from . import _keyed, _models
from ._printing import abridged, as_json_value, print_rows, printable, shown
from ._progress import Progress, stored_bytes

_FORMATS = {
    _files.SAFETENSORS: "safetensors",
    _files.TENSOR_BUNDLE: "tensor bundle",
    _files.V1_CHECKPOINT: "V1 checkpoint",
    _files.STORE: "store",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments."""
    parser.add_argument("path", metavar="PATH", help="a file, a checkpoint's prefix or a folder")
    parser.add_argument("name", nargs="?", metavar="NAME", help="the tensor to print")
    _models.add_tags(parser)
    parser.add_argument("--json", action="store_true", help="print JSON, for scripts")


def _describe(reader: _files.Reader, name: str) -> dict[str, Any]:
    dtype, shape = reader.dtype_name(name), reader.shape(name).as_list()
    return {"name": name, "dtype": dtype, "shape": shape, "bytes": stored_bytes(reader, name)}


def _print_tensor(facts: dict[str, Any], tensor: EagerTensor, as_json: bool) -> None:
    value = shown(tensor)
    if as_json:
        items = value if isinstance(value, list) else value.tolist()
        print(json.dumps(facts | {"value": as_json_value(items)}))
    else:
        keys = f", for the keys {abridged(facts['keys'])}" if "keys" in facts else ""
        print(f"{facts['name']}: {facts['dtype']} {facts['shape']}{keys}\n{value}")


def _print_table(tensors: list[dict[str, Any]]) -> None:
    rows = [["Name", "Dtype", "Shape", "Bytes"]]
    for tensor in tensors:
        name, size = tensor["name"], "" if tensor["bytes"] is None else f"{tensor['bytes']:,}"
        rows.append([printable(name), tensor["dtype"], str(tensor["shape"]), size])

    print_rows(rows, str.rjust)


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
    rows += [[*map(printable, (name, op, ", ".join(inputs)))] for name, op, inputs in graph.node]
    print(f"{path}: GraphDef, {len(graph.node)} nodes, {graph.ByteSize():,} bytes\n")
    print_rows(rows, str.ljust)


def _print_value(arguments: argparse.Namespace, tensor: EagerTensor) -> None:
    facts = {"name": arguments.name, "dtype": tensor.dtype.name, "shape": list(tensor.shape)}
    _print_tensor(facts, tensor, arguments.json)


def _inspect_graph(graph: GraphDef, arguments: argparse.Namespace) -> int:
    if arguments.name is None:
        _print_graph(graph, arguments.path, arguments.json)
    else:
        _print_value(arguments, graph._constant(arguments.name))
    return 0


def _print_keyed(checkpoint: _files.Reader, stem: str, arguments: argparse.Namespace) -> None:
    facts = _keyed.describe(checkpoint, arguments.name, stem)
    facts["keys"] = _keyed.keys(checkpoint, stem)
    _print_tensor(facts, checkpoint.read(f"{stem}-values"), arguments.json)


def _inspect_model(arguments: argparse.Namespace) -> int:
    model = _models.open_model(arguments.path, arguments.tags)
    if arguments.name is None:
        _models.describe(model, arguments.json)
        return 0

    model.start()
    checkpoint = _models.checkpoint_of(model)
    if checkpoint and (stem := _keyed.find(checkpoint).get(arguments.name)):
        _print_keyed(checkpoint, stem, arguments)
    else:
        _print_value(arguments, value_of(model.variable(arguments.name)))
    return 0


def run(arguments: argparse.Namespace) -> int:
    """Print the table, and fail after it if a tensor is damaged."""
    if arguments.tags is not None or _files.model_at(arguments.path):
        return _inspect_model(arguments)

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
