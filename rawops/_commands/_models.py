"""Opening and describing a SavedModel, for the commands."""

from __future__ import annotations

import argparse
import contextlib
import json
import math
from collections.abc import Mapping
from typing import Any

from .. import errors
from .._files.checkpoints import Reader
from .._graphs.model import Model, TensorInfo
from .._tensors.shortcuts import resource_id, value_of
from .._tensors.tensor import EagerTensor
from . import _keyed
from ._printing import print_rows, printable

Facts = dict[str, Any]

_VALUE = "/.ATTRIBUTES/VARIABLE_VALUE"


def add_tags(parser: argparse.ArgumentParser) -> None:
    """Declare the option that picks a MetaGraph."""
    parser.add_argument("--tags", help="those of a model's MetaGraph, such as serve,gpu")


def open_model(path: str, tags: str | None) -> Model:
    """A model that has not started."""
    return Model(path, None if tags is None else tags.split(","))


def _ports(ports: Mapping[str, TensorInfo]) -> Facts:
    return {
        key: {
            "dtype": dtype and dtype.name,
            "shape": None if shape.rank is None else shape.as_list(),
            "tensor": name,
        }
        for key, (name, dtype, shape) in ports.items()
    }


def _variable(name: str, handle: EagerTensor) -> Facts:
    try:
        value = value_of(handle)
    except errors.FailedPreconditionError:
        return {"name": name, "dtype": None, "shape": None}
    return {"name": name, "dtype": value.dtype.name, "shape": value.shape.as_list()}


def checkpoint_of(model: Model) -> Reader | None:
    """The saved values, unless the model has none."""
    try:
        return Reader(f"{model.folder}/variables/variables")
    except errors.NotFoundError:
        return None


def _attribute_paths(model: Model, checkpoint: Reader) -> dict[int, str]:
    """The path to each variable of TensorFlow 2, by its resource. Many have no telling name."""
    paths = {}
    for key in checkpoint.names() if model.object_graph else ():
        if key.endswith(_VALUE):
            with contextlib.suppress(errors.NotFoundError):  # The graph does without it.
                paths[resource_id(model.variable(key))] = key.removesuffix(_VALUE)
    return paths


def _start(model: Model, facts: Facts) -> None:
    """Add the facts that only a started model has."""
    model.start()
    paths, facts["variables"], facts["keyed_variables"] = {}, [], []
    if checkpoint := checkpoint_of(model):
        paths, keyed = _attribute_paths(model, checkpoint), _keyed.find(checkpoint)
        facts["keyed_variables"] = [_keyed.describe(checkpoint, *item) for item in keyed.items()]

    for name, handle in model.variables.items():
        path = paths.get(resource_id(handle))
        facts["variables"].append(_variable(name, handle) | ({"path": path} if path else {}))

    for name, signature in facts["signatures"].items():
        try:
            signature["missing_ops"] = model.missing_ops(name)
        except errors.OpError as error:
            signature["error"] = error.message


def _shape_text(shape: list[int | None] | None) -> str:
    return "any shape" if shape is None else str(shape).replace("None", "?")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _print_signature(name: str, signature: Facts) -> None:
    print(f"\nSignature {printable(name)}")
    rows = [
        [f"  {part[:-1]}", printable(key), port["dtype"] or "unknown", _shape_text(port["shape"])]
        for part in ("inputs", "outputs")
        for key, port in signature[part].items()
    ]
    if rows:
        print_rows(rows, str.ljust)

    if missing := signature.get("missing_ops"):
        print(f"  It has ops that rawops lacks: {printable(', '.join(missing))}")
    if error := signature.get("error"):
        print(f"  It cannot run: {printable(' '.join(error.split()))}")


def _print_variables(variables: list[Facts]) -> None:
    total = sum(math.prod(v["shape"]) for v in variables if v["dtype"])
    print(f"\n{_counted(len(variables), 'variable')}, {_counted(total, 'element')}")

    rows = [
        [
            f"  {printable(v['name'])}",
            v["dtype"] or "no value",
            str(v["shape"] or []),
            printable(v.get("path", "")),
        ]
        for v in variables
    ]
    if rows:
        print_rows(rows, str.ljust)


def _print_keyed(variables: list[Facts]) -> None:
    print(f"\n{_counted(len(variables), 'keyed variable')}")
    rows = [
        [f"  {printable(v['name'])}", v["dtype"], str(v["shape"]), f"{v['key_dtype']} keys"]
        for v in variables
    ]
    print_rows(rows, str.ljust)


def _print(facts: Facts) -> None:
    own, *others = ("{" + printable(",".join(tags)) + "}" for tags in facts["tag_sets"])
    print(f"{facts['path']}: SavedModel, tags {own}")
    if others:
        print(f"--tags picks another MetaGraph: {' or '.join(others)}")

    for item in facts["signatures"].items():
        _print_signature(*item)
    if "variables" in facts:
        _print_variables(facts["variables"])
    if facts.get("keyed_variables"):
        _print_keyed(facts["keyed_variables"])


def describe(model: Model, as_json: bool) -> None:
    """Print the signatures and the variables. If the model cannot start, fail after the first."""
    facts: Facts = {"path": model.folder, "format": "SavedModel", "tag_sets": model.tag_sets}
    facts["signatures"] = {
        name: {"inputs": _ports(inputs), "outputs": _ports(outputs)}
        for name, (inputs, outputs) in model.signatures.items()
    }

    try:
        _start(model, facts)
    finally:
        if as_json:
            print(json.dumps(facts))
        else:
            _print(facts)
