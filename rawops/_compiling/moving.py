"""Rules for ops that move elements, or that only look at shapes."""

from __future__ import annotations

import itertools

import numpy as np

from .. import errors
from .._binding.registry import op_def
from .._tensors.convert import convert
from .._tensors.dispatch import run_now
from .rules import Site, rule
from .values import Kind, NotCompilable, Value, constant, full_shape, loop

# For each op that only rearranges, which inputs it takes its elements from.
_SOURCES = dict.fromkeys(
    [
        "Reshape",
        "ExpandDims",
        "Squeeze",
        "Transpose",
        "StridedSlice",
        "Slice",
        "Unpack",
        "SplitV",
        "Tile",
        "ReverseV2",
        "Roll",
        "Pad",
        "MirrorPad",
        "GatherV2",
        "GatherNd",
    ],
    slice(0, 1),
)
_SOURCES |= {"Pack": slice(None), "ConcatV2": slice(-1), "Split": slice(1, 2)}
_SOURCES |= {"StridedSliceGrad": slice(4, 5)}


def _known(value: object, like: Value) -> list[Value]:
    return [constant(convert(np.asarray(value, like.dtype.as_numpy_dtype)))]


@rule("Identity IdentityN Snapshot StopGradient PreventGradient NoOp")
def _pass_on(site: Site) -> list[Value] | None:
    return site.inputs


@rule("EnsureShape")
def _ensure_shape(site: Site) -> list[Value] | None:
    return None if site.inputs[0].shape is None else site.inputs


@rule("Shape Size Rank ZerosLike OnesLike")
def _of_shape(site: Site) -> list[Value] | None:
    x, output = site.inputs[0], site.outputs[0]
    if not x.is_readable or x.size >= 2**31 or x.shape is None:
        return None
    if site.node.type.endswith("Like"):
        return _known(np.full(x.shape, site.node.type == "OnesLike"), x) if x.is_small else None
    return _known({"Shape": x.shape, "Size": x.size, "Rank": len(x.shape)}[site.node.type], output)


@rule("VariableShape")
def _variable_shape(site: Site) -> list[Value] | None:
    shape = full_shape(site.node.inputs[0]._element_shape)
    return None if shape is None else _known(shape, site.outputs[0])


@rule("AssignVariableOp")
def _keep_shape(site: Site) -> None:
    shape = full_shape(site.node.inputs[0]._element_shape)
    if shape not in (None, site.inputs[1].shape) and not site.node.get_attr("validate_shape"):
        raise NotCompilable("a variable may change shape")


@rule("Assert")
def _assert(site: Site) -> list[Value] | None:
    condition = site.inputs[0]
    if condition.shape != () or any(value.items for value in site.inputs):
        return None

    with site.checked(f"{site.writer.elements(condition)}[0]"):
        return []


# ---- Where each element comes from --------------------------------------------------------------


def _label(site: Site) -> list[np.ndarray] | None:
    """Run the op on elements that are numbered from 1, so that its kernel says where each goes."""
    numbers = range(len(site.inputs))[_SOURCES[site.node.type]]
    tensors, first = [value.constant for value in site.inputs], 1

    for i in numbers:
        value = site.inputs[i]
        if not value.is_small:
            return None
        labels = np.arange(first, first + value.size, dtype=np.int32)
        tensors[i], first = convert(labels.reshape(value.shape or ())), first + value.size

    pointers = [tensor._eager for tensor in tensors if tensor is not None]
    if len(pointers) < len(tensors):
        return None

    op = op_def(site.node.type)
    call = op.prepare(tuple(site.node.get_attr(attr.name) for attr in op.parameters))
    try:
        return [np.asarray(y.numpy()) for y in run_now(call, pointers, len(site.outputs))]
    except errors.OpError:
        return None


def _copy(site: Site, output: Value, labels: np.ndarray, sources: list[Value]) -> None:
    """Fill a placed value with the elements of these labels, where 0 stands for zero."""
    writer, labels = site.writer, labels.ravel()
    names, target = list(map(writer.elements, sources)), writer.elements(output)
    if not labels.all():
        writer.line(f"memset({target}, 0, {output.bytes});")

    def index(places: np.ndarray) -> str:
        steps = np.diff(places)
        if len(set(steps)) > 1:
            return f"{writer.table('int', places)}[i]"
        return f"{places[0]} + i * {steps[0]}" if len(steps) else str(places[0])

    firsts = itertools.accumulate((value.size for value in sources), initial=1)
    for name, value, first in zip(names, sources, firsts, strict=False):
        (places,) = np.nonzero((labels >= first) & (labels < first + value.size))
        if len(places):
            copying = f"{target}[{index(places)}] = {name}[{index(labels[places] - first)}];"
            writer.line(loop("i", len(places), is_free=True) + copying)


@rule(" ".join(_SOURCES))
def _rearrange(site: Site) -> list[Value] | None:
    sources = site.inputs[_SOURCES[site.node.type]]
    labels = _label(site) if all(y.is_small for y in site.outputs) else None
    if labels is None:
        return None

    x, outputs = sources[0], []
    for output, places in zip(site.outputs, labels, strict=True):
        first = int(places.flat[0])
        is_run = np.array_equal(places.ravel(), range(max(first, 1), x.size + 1)[: output.size])
        if is_run and x.place and x.place.kind is Kind.ARRAY:
            outputs.append(site.writer.run_of(x, first - 1, output))
        else:
            outputs.append(site.writer.array(output))
            _copy(site, outputs[-1], places, sources)
    return outputs
