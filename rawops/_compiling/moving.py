"""Rules for ops that move elements, or that only look at shapes."""

from __future__ import annotations

import dataclasses
import itertools

import numpy as np

from .. import errors
from .._tensors.convert import convert
from .._tensors.dispatch import run_now
from .rules import Site, can_index, rule, strides
from .values import Kind, NotCompilable, Shape, Value, constant, full_shape

_MOST_LABELS = 2**24  # As many as a float32 tells apart.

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


def _label(site: Site, inputs: list[Value]) -> list[np.ndarray] | None:
    """Run the op on elements that are numbered from 1, so that its kernel says where each goes."""
    numbers = range(len(inputs))[_SOURCES[site.node.type]]
    sources = [inputs[i] for i in numbers]
    tensors = [value.constant for value in inputs]
    if not can_index(*sources) or sum(value.size for value in sources) >= _MOST_LABELS:
        return None

    first = 1
    for i, value in zip(numbers, sources, strict=True):
        labels = np.arange(first, first + value.size).reshape(value.shape or ())
        tensors[i] = convert(labels.astype(value.dtype.as_numpy_dtype))
        first += value.size

    dtype = sources[0].dtype
    if any(tensor is None for tensor in tensors) or dtype.is_bool or first > dtype.max:
        return None
    try:
        pointers = [tensor._eager for tensor in tensors if tensor is not None]
        outputs = run_now(site.node._call(), pointers, len(site.outputs))
    except errors.OpError:
        return None
    return [np.asarray(output.numpy(), np.int64) for output in outputs]


def _copy(
    site: Site, output: Value, labels: np.ndarray, sources: list[Value], offset: str = ""
) -> None:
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
            copying = (
                f"{target}[{index(places)}] = {name}[{offset}{index(labels[places] - first)}];"
            )
            writer.line(f"for (int i = 0; i < {len(places)}; i++) {copying}")


def _rearrange(site: Site) -> list[Value] | None:
    sources = site.inputs[_SOURCES[site.node.type]]
    labels = _label(site, site.inputs) if all(y.is_small for y in site.outputs) else None
    if labels is None:
        return _BY_INDEX[site.node.type](site) if site.node.type in _BY_INDEX else None

    x, outputs = sources[0], []
    for output, places in zip(site.outputs, labels, strict=True):
        is_whole = np.array_equal(places.ravel(), np.arange(1, x.size + 1)) if x.is_small else False
        if is_whole and x.place and site.writer.ready(x).kind is Kind.ARRAY:
            outputs.append(dataclasses.replace(x, shape=output.shape))
        else:
            outputs.append(site.writer.placed(output))
            _copy(site, outputs[-1], places, sources)
    return outputs


rule(" ".join(_SOURCES))(_rearrange)

# ---- Indices that only a run knows --------------------------------------------------------------


def _zeroed(site: Site, *numbers: int) -> list[Value]:
    """The inputs, with zeros for those of some that are no constants."""
    return [
        _known(np.zeros(x.shape or ()), x)[0] if i in numbers and x.constant is None else x
        for i, x in enumerate(site.inputs)
    ]


def _copy_from(
    site: Site, inputs: list[Value], starts: list[tuple[str, int, int]]
) -> list[Value] | None:
    """The op's result for `inputs`, moved along by each (index, limit, stride)."""
    labels = _label(site, inputs)
    if labels is None or not site.outputs[0].is_small:
        return None

    output = site.writer.placed(site.outputs[0])
    with site.checked(" && ".join(f"(uint64_t){at} < {limit}" for at, limit, _ in starts), output):
        offset = "".join(f"(int64_t){at} * {stride} + " for at, _, stride in starts)
        _copy(site, output, labels[0], site.inputs[:1], offset)
    return [output]


def _strided_slice(site: Site) -> list[Value] | None:
    """Such as `x[i]`, `x[:, i]` and `x[i, j]`: each entry of the key is one index, or is whole."""
    x, begin, end, _ = site.inputs
    kinds = ("shrink_axis", "new_axis", "ellipsis", "begin", "end")
    shrinks, adds, skips, open_begins, open_ends = (site.node.get_attr(f"{k}_mask") for k in kinds)
    if not (can_index(x, begin) and end.shape and x.shape):
        return None

    entries = [entry for entry in range(begin.size) if not adds >> entry & 1]
    is_whole = skips | (open_begins & (open_ends if end.constant is None else -1))
    if not shrinks or not all((shrinks | is_whole) >> entry & 1 for entry in entries):
        return None

    starts, elements = [], site.writer.elements(begin)
    for axis, entry in enumerate(entries):
        if skips & ((1 << entry) - 1):
            axis += len(x.shape) - len(entries)
        if (shrinks & ~skips) >> entry & 1:
            starts.append((f"{elements}[{entry}]", x.shape[axis], strides(x.shape)[axis]))
    return (
        _copy_from(site, _zeroed(site, 1, 2), starts) if begin.constant is None and starts else None
    )


def _slice(site: Site) -> list[Value] | None:
    x, begin, size = site.inputs
    if not (can_index(x, begin) and x.shape) or size.constant is None or (size.numpy() < 0).any():
        return None

    elements, limits = site.writer.elements(begin), (x.shape - size.numpy() + 1).tolist()
    starts = [(f"{elements}[{i}]", limits[i], stride) for i, stride in enumerate(strides(x.shape))]
    return _copy_from(site, _zeroed(site, 1), starts) if begin.constant is None else None


def _row_at(site: Site, indices: Value, dims: Shape) -> str:
    """Set `is_bad` by indices into `dims`, and give the row that the j-th of them picks."""
    writer, depth = site.writer, len(dims)
    parts = [f"{writer.elements(indices)}[j * {depth} + {axis}]" for axis in range(depth)]
    outside = " | ".join(f"((uint64_t){part} >= {n})" for part, n in zip(parts, dims, strict=True))

    writer.line("is_bad = false;")
    writer.line(f"for (int j = 0; j < {indices.size // depth}; j++) is_bad |= {outside};")
    return (
        "("
        + " + ".join(f"(int64_t){p} * {s}" for p, s in zip(parts, strides(dims), strict=True))
        + ")"
    )


def _gather(site: Site) -> list[Value] | None:
    writer, (x, indices, *axis) = site.writer, site.inputs
    if not (can_index(x, indices) and x.shape and site.outputs[0].is_small):
        return None
    if axis and (axis[0].constant is None or site.node.get_attr("batch_dims")):
        return None

    first = int(axis[0].numpy()) % len(x.shape) if axis else 0
    dims = x.shape[first : first + (1 if axis else (indices.shape or ())[-1])]
    outer, width = int(np.prod(x.shape[:first])), int(np.prod(x.shape[first + len(dims) :]))
    count, source, row = indices.size // len(dims), writer.elements(x), _row_at(site, indices, dims)

    output = writer.placed(site.outputs[0])
    with site.checked("!is_bad", output):
        writer.line(f"for (int64_t o = 0; o < {outer}; o++) for (int j = 0; j < {count}; j++)")
        target = f"&{writer.elements(output)}[(o * {count} + j) * {width}]"
        start = f"&{source}[o * {x.size // outer} + {row} * {width}]"
        writer.line(f"    memcpy({target}, {start}, {width * x.dtype.size});")
    return [output]


_BY_INDEX = {
    "StridedSlice": _strided_slice,
    "Slice": _slice,
    "GatherV2": _gather,
    "GatherNd": _gather,
}


@rule("TensorScatterUpdate TensorScatterAdd TensorScatterSub")
def _scatter(site: Site) -> list[Value] | None:
    """A table that a loop carries is changed where it lies."""
    writer, (x, indices, updates) = site.writer, site.inputs
    if not (can_index(x, indices, updates) and updates.is_small and x.shape and indices.shape):
        return None

    dims = x.shape[: indices.shape[-1]]
    count, width = indices.size // len(dims), x.size // int(np.prod(dims))
    sign = {"Update": "", "Add": "+", "Sub": "-"}[site.node.type.removeprefix("TensorScatter")]
    if updates.size != count * width or (sign and x.dtype.is_bool):
        return None

    source, row = writer.elements(updates), _row_at(site, indices, dims)
    with site.checked("!is_bad"):
        pass

    output = x
    if not x.is_last_use:
        output = writer.placed(x)
        writer.assign(output, writer.hold(x))
    if (place := writer.ready(output)).kind is Kind.BOX:
        writer.line(f"TRY(ro->own(&{place.name}));")

    writer.line(f"for (int j = 0; j < {count}; j++) for (int i = 0; i < {width}; i++)")
    writer.line(
        f"    {writer.elements(output)}[{row} * {width} + i] {sign}= {source}[j * {width} + i];"
    )
    return [output]
