"""List and verify the tensors of a checkpoint, or print one."""

from __future__ import annotations

import argparse
import json
import math
from typing import Any

from .. import _dtypes, _files, _ops, errors
from ._progress import Progress, stored_bytes

_FORMATS = {_files.SAFETENSORS: "safetensors", _files.TENSOR_BUNDLE: "tensor bundle"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments."""
    parser.add_argument("path", metavar="PATH", help="a file, a checkpoint's prefix or a folder")
    parser.add_argument("name", nargs="?", metavar="NAME", help="the tensor to print")
    parser.add_argument("--json", action="store_true", help="print JSON, for scripts")


def _describe(reader: _files.Reader, name: str) -> dict[str, Any]:
    dtype, shape = reader.dtype_name(name), reader.shape(name).as_list()
    return {"name": name, "dtype": dtype, "shape": shape, "bytes": stored_bytes(reader, name)}


def _value(reader: _files.Reader, name: str) -> Any:
    tensor = reader.read(name)
    if tensor.dtype.name == "string":
        return [text.decode(errors="backslashreplace") for text in _files.strings_of(tensor)]
    if tensor.dtype is _dtypes.bfloat16:  # NumPy may lack it.
        return _ops.cast(tensor, DstT=_dtypes.float32).numpy()
    return tensor.numpy()


def _as_json(value: Any) -> Any:
    """JSON has no infinity or NaN, so those become strings."""
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _print_tensor(reader: _files.Reader, name: str, as_json: bool) -> None:
    facts, value = _describe(reader, name), _value(reader, name)
    if as_json:
        items = value if isinstance(value, list) else value.tolist()
        print(json.dumps(facts | {"value": _as_json(items)}))
    else:
        print(f"{name}: {facts['dtype']} {facts['shape']}\n{value}")


def _print_table(tensors: list[dict[str, Any]]) -> None:
    rows = [["Name", "Dtype", "Shape", "Bytes"]]
    for tensor in tensors:
        name, size = tensor["name"], "" if tensor["bytes"] is None else f"{tensor['bytes']:,}"
        name = name if name.isprintable() else repr(name)
        rows.append([name, tensor["dtype"], str(tensor["shape"]), size])

    *widths, last = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join([*map(str.ljust, row, widths), row[-1].rjust(last)]).rstrip())


def run(arguments: argparse.Namespace) -> int:
    """Print the table, and fail after it if a tensor is damaged."""
    reader = _files.Reader(arguments.path)
    if arguments.name is not None:
        _print_tensor(reader, arguments.name, arguments.json)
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
