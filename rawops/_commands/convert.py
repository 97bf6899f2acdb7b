"""Convert between safetensors and TensorFlow's checkpoints."""

from __future__ import annotations

import argparse
import os

from .._files import checkpoints as _files
from .._tensors.tensor import Tensor
from ._progress import Progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments."""
    parser.add_argument(
        "source", metavar="SOURCE", help="a file, a checkpoint's prefix or a folder"
    )
    parser.add_argument(
        "destination",
        metavar="DESTINATION",
        help="a file that ends in .safetensors, or else the prefix of a TensorFlow checkpoint",
    )


def run(arguments: argparse.Namespace) -> int:
    """Read every tensor, and write them all under the same names."""
    reader, path = _files.Reader(arguments.source), arguments.destination.removesuffix(".index")
    if os.path.isdir(path) or not os.path.basename(path):
        raise ValueError(f"the destination {path!r} is a folder: add a name for the checkpoint")

    is_bundle = not path.endswith(".safetensors")
    tensors: dict[str, Tensor] = {}
    with Progress(reader) as progress:
        for name in progress.names("Reading"):
            if is_bundle or name != _files.OBJECT_GRAPH:  # safetensors has no strings.
                tensors[name] = reader.read(name)

        progress.show("Writing")
        _files.write(path, _files.TENSOR_BUNDLE if is_bundle else _files.SAFETENSORS, tensors)

    print(f"Wrote {len(tensors)} tensors to {path}")
    return 0
