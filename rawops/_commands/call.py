"""Run a signature of a SavedModel, with JSON or .npy files in and out."""

from __future__ import annotations

import argparse
import io
import json
import sys
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .._binding.dtypes import DType, string
from .._files.checkpoints import replace_file
from .._tensors.convert import convert
from .._tensors.tensor import EagerTensor, Tensor
from . import _models
from ._printing import as_json_value, shown

_NPY_MARK = b"\x93NUMPY"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments."""
    parser.add_argument("model", metavar="MODEL", help="its folder, or a parent of versions")
    parser.add_argument(
        "words",
        nargs="*",
        metavar="[SIGNATURE] KEY=VALUE",
        help="a value is a .npy or .json file, JSON itself, or - for the standard input",
    )
    _models.add_tags(parser)
    parser.add_argument("-o", "--output", metavar="FILE", help="a .npy or .npz file, not JSON")
    parser.add_argument("--save", metavar="FOLDER", help="save the model after the call")


def _parse(value: str) -> Any:
    """An array, or what JSON holds."""
    if value == "-":
        data = sys.stdin.buffer.read()
    elif value.lower().endswith((".npy", ".json")):
        data = Path(value).read_bytes()
    else:
        data = value.encode(errors="surrogateescape")

    if data.startswith(_NPY_MARK):
        return np.load(io.BytesIO(data), allow_pickle=False)
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"{value!r:.80} is neither .npy nor JSON, in which text has double quotes ({error})"
        ) from None


def _input(key: str, value: str, dtype: DType | None) -> Tensor:
    """An array takes the dtype as a list does, so a fraction or too large a number is refused."""
    try:
        given = _parse(value)
        if isinstance(given, np.ndarray) and given.size and convert(given).dtype is not dtype:
            given = given.tolist()
        return convert(given, dtype)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"the input {key!r}: {error}") from None


def _array(tensor: EagerTensor, text_type: type) -> np.ndarray[Any, Any]:
    if tensor.dtype is not string:
        return np.asarray(shown(tensor))
    items = tensor._to_array() if text_type is bytes else shown(tensor)
    return np.array(items, text_type).reshape(tuple(tensor.shape))


def _write(path: str, outputs: Mapping[str, EagerTensor]) -> None:
    data = io.BytesIO()
    if path.endswith(".npy"):
        (only,) = outputs.values()
        np.save(data, _array(only, bytes))
    else:
        with zipfile.ZipFile(data, "w") as archive:
            for key, tensor in outputs.items():
                with archive.open(f"{key}.npy", "w", force_zip64=True) as file:
                    np.save(file, _array(tensor, bytes))
    replace_file(path, data.getvalue())


def _check_output(path: str | None, keys: list[str]) -> None:
    if path is not None and not path.endswith((".npy", ".npz")):
        raise ValueError(f"--output must end in .npy or .npz, but it is {path!r}")
    if path is not None and path.endswith(".npy") and len(keys) != 1:
        raise ValueError(f"a .npy file holds one output, so the outputs {keys} need a .npz file")


def run(arguments: argparse.Namespace) -> int:
    """Print the outputs as one JSON object, or write them to a file."""
    words = list(arguments.words)
    name = words.pop(0) if words and "=" not in words[0] else None
    model = _models.open_model(arguments.model, arguments.tags)
    signature = model.signature(name)
    _check_output(arguments.output, list(signature.outputs))

    inputs = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not equals or key in inputs or key not in signature.inputs:
            keys = list(signature.inputs)
            raise ValueError(f"expected KEY=VALUE once for each of {keys}, but got {word!r:.80}")
        inputs[key] = _input(key, value, signature.inputs[key].dtype)

    model.start()
    outputs = model.call(name, inputs)
    if arguments.save is not None:
        model.save(arguments.save)

    if arguments.output is not None:
        _write(arguments.output, outputs)
    else:
        lists = {key: _array(tensor, object).tolist() for key, tensor in outputs.items()}
        print(json.dumps({key: as_json_value(value) for key, value in lists.items()}))
    return 0
