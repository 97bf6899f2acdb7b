"""Rules for ops that read or update a part of a tensor or of a variable.

Each op has a function that finds its part. The statements cover the usual case, and leave an index
that is out of range to the kernel.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from .._graphs.nodes import GraphTensor
from .._tensors.tensor import element_dtype
from .rules import Site, broadcast_index, can_index, index, loops, mapped, rule, strides, suffix
from .values import MOST_ELEMENTS, Kind, Shape, Value, c_dtype, c_shape, full_shape

_MOST_READ = 256  # Of a variable's elements. For more, sharing costs less than copying.
_MOST_SHIFTS = 16  # The constants that are followed back from an index.


@dataclass
class Picks:
    """Some elements of a whole. `index` is where the `loops` over `shape` are in that."""

    shape: Shape
    index: str
    tests: list[str] = field(default_factory=list)  # All hold unless the kernel would fail.
    guesses: list[str] = field(default_factory=list)  # All hold unless the shape is another.
    may_repeat: bool = False  # Along the last axis.


# It takes the shape of the whole, and the inputs that follow that.
Finder = Callable[[Site, Shape, list[Value]], "Picks | None"]


def _everything(site: Site, whole: Shape, inputs: list[Value]) -> Picks:
    return Picks(whole, index(whole, strides(whole)))


# ---- Slices -------------------------------------------------------------------------------------


def _shifted(tensor: GraphTensor) -> tuple[GraphTensor | None, int]:
    """A scalar as a tensor, or none, plus a constant."""
    shift = 0

    for _ in range(_MOST_SHIFTS):
        kind, terms = tensor.op.type, tensor.op.inputs
        if kind == "Const":
            return None, shift + _constant(tensor)

        if kind in ("AddV2", "Sub") and terms[1].op.type == "Const":
            tensor, shift = terms[0], shift + _constant(terms[1]) * (-1 if kind == "Sub" else 1)
        elif kind == "AddV2" and terms[0].op.type == "Const":
            tensor, shift = terms[1], shift + _constant(terms[0])
        else:
            break
    return tensor, shift


def _constant(tensor: GraphTensor) -> int:
    return int(tensor.op.get_attr("value"))


def _entries(tensor: GraphTensor, value: Value) -> list[tuple[object, int]]:
    """The same for each entry of a vector."""
    if value.constant is not None:
        return [(None, entry) for entry in value.numpy().tolist()]
    if tensor.op.type == "Pack":
        return list(map(_shifted, tensor.op.inputs))
    return [(object(), 0) for _ in range(value.size)]


def _by_key(site: Site, whole: Shape, inputs: list[Value]) -> Picks | None:
    """Such as `x[i]`, `x[1:, i]` and `x[i : i + 8]`."""
    if not can_index(*inputs[:3]) or inputs[2].constant is None:
        return None

    begins, ends = map(_entries, site.node.inputs[1:3], inputs)
    kinds = ("shrink_axis", "new_axis", "ellipsis", "begin", "end")
    shrinks, adds, skips, no_begins, no_ends = (site.node.get_attr(f"{k}_mask") for k in kinds)
    named = sum(not (adds | skips) >> entry & 1 for entry in range(len(begins)))

    elements, left = site.writer.elements(inputs[0]), list(zip(whole, strides(whole), strict=True))
    picks, axes = Picks((), ""), []
    for entry, step in enumerate(inputs[2].numpy().tolist()):
        bit, start = 1 << entry, f"{elements}[{entry}]"
        if skips & bit:
            axes += [left.pop(0) for _ in range(len(whole) - named)]
            continue
        if adds & bit:
            axes.append((1, 0))
            continue

        length, stride = left.pop(0)
        first_base, first = (None, None) if no_begins & bit else begins[entry]
        end_base, end = (None, None) if no_ends & bit else ends[entry]
        count = (end or 0) - (first or 0)

        if shrinks & bit:
            start = f"wrapped({start}, {length})"
            picks.tests.append(f"(uint64_t){start} < {length}")
        elif first_base is None and end_base is None:
            span = range(length)[first:end:step]
            start = str(span.start)
            axes.append((len(span), stride * step if len(span) > 1 else 0))
        elif first_base is end_base and step == 1 and 0 < count <= length:
            picks.guesses.append(f"(uint64_t){start} <= {length - count}")
            axes.append((count, stride))
        else:
            return None
        picks.index += f"(int64_t){start} * {stride} + "

    picks.shape = tuple(count for count, _ in axes + left)
    picks.index += index(picks.shape, [stride for _, stride in axes + left])
    return picks


def _by_corner(site: Site, whole: Shape, inputs: list[Value]) -> Picks | None:
    begin, size = inputs
    if not can_index(begin) or size.constant is None or site.outputs[0].shape is None:
        return None

    shape, corner = site.outputs[0].shape, site.writer.elements(begin)
    if begin.constant is None and (size.numpy() < 0).any():
        return None

    starts = [f"(int64_t){corner}[{axis}] * {step}" for axis, step in enumerate(strides(whole))]
    tests = [f"(uint64_t){corner}[{i}] <= {whole[i] - n}" for i, n in enumerate(shape)]
    return Picks(shape, " + ".join([*starts, index(shape, strides(whole))]), tests)


def _by_shift(site: Site, whole: Shape, inputs: list[Value]) -> Picks | None:
    shift, axis = inputs
    if not (can_index(shift) and shift.size == 1 and axis.constant is not None):
        return None

    rolled, steps = axis.numpy().item() % len(whole), strides(whole)
    length, stride, steps[rolled] = whole[rolled], steps[rolled], 0
    by = f"(int)floor_mod_RO_INT64({site.writer.elements(shift)}[0], {length})"
    at = f"(i{rolled} - {by} + (i{rolled} < {by}) * {length}) * {stride}" if length > 1 else "0"
    return Picks(whole, f"{at} + {index(whole, steps)}")


# ---- Rows ---------------------------------------------------------------------------------------


def _rows(site: Site, whole: Shape, indices: Value, batch: Shape, first: int) -> Picks:
    """Each of a batch of indices is a coordinate along some axes, from `first` on."""
    writer, depth, steps = site.writer, indices.size // math.prod(batch), strides(whole)
    elements, dims = writer.elements(indices), whole[first : first + depth]

    outside = (f"((uint64_t){elements}[j * {depth} + {k}] >= {n})" for k, n in enumerate(dims))
    writer.line("is_bad = false;")
    writer.line(f"EACH(j, {math.prod(batch)}) is_bad |= {' | '.join(outside)};")

    row = f"({index(batch, strides(batch), first)}) * {depth}"
    terms = [f"(int64_t){elements}[{row} + {k}] * {steps[first + k]}" for k in range(depth)]
    shape = whole[:first] + batch + whole[first + depth :]
    terms.append(index(shape, steps[:first] + [0] * len(batch) + steps[first + depth :]))
    return Picks(shape, " + ".join(terms), ["!is_bad"], may_repeat=steps[first + depth - 1] == 1)


def _by_rows(site: Site, whole: Shape, inputs: list[Value]) -> Picks | None:
    indices, is_gather = inputs[0], "Gather" in site.node.type
    if not (whole and indices.is_small) or (is_gather and site.node.get_attr("batch_dims")):
        return None

    axis = inputs[1].numpy() if site.node.type == "GatherV2" else 0
    if axis is None:
        return None
    return _rows(site, whole, indices, indices.shape or (), np.asarray(axis).item() % len(whole))


def _by_coordinates(site: Site, whole: Shape, inputs: list[Value]) -> Picks | None:
    indices, is_gather = inputs[0], "Gather" in site.node.type
    if not (indices.is_small and indices.shape and (is_gather or len(indices.shape) > 1)):
        return None
    if not is_gather and site.node.get_attr("bad_indices_policy"):
        return None
    return _rows(site, whole, indices, indices.shape[:-1], 0)


# ---- The whole ----------------------------------------------------------------------------------


def _whole(site: Site) -> Value | None:
    """What the first input is, or the variable behind it. Only a loop gains from a lease."""
    x, tensor = site.inputs[0], site.node.inputs[0]
    if x.dtype.name != "resource":
        return x if can_index(x) else None

    dtype, shape = element_dtype(tensor), full_shape(tensor._element_shape)
    is_argument = x.place is not None and x.place.argument is not None
    if not (dtype and is_argument and site.writer.loop_depth):
        return None
    return Value(dtype, shape) if Value(dtype, shape).is_readable else None


def _elements(site: Site, whole: Value, picks: Picks, writes: bool) -> str:
    """An expression that indexes the whole, once the tests hold."""
    handle = site.inputs[0].place
    if handle is None or handle.argument is None:
        return site.writer.elements(whole)

    request = f"{handle.argument}, {c_dtype(whole.dtype)}, {c_shape(whole.shape)}, {int(writes)}"
    view = site.writer.view(request)
    picks.tests.append(f"VIEW({view}, {request})")
    return f"(({site.writer.c_type(whole)} *){view})"


def _found(site: Site, find: Finder, whole: Value | None) -> Picks | None:
    picks = find(site, whole.shape or (), site.inputs[1:]) if whole else None
    if not (whole and picks and Value(whole.dtype, picks.shape).is_small):
        return None
    return picks if site.writer.may_guess or not picks.guesses else None


def _read(site: Site, find: Finder) -> list[Value] | None:
    writer, whole = site.writer, _whole(site)
    picks = _found(site, find, whole) if site.outputs[0].size <= MOST_ELEMENTS else None
    if not (whole and picks and whole.dtype == site.outputs[0].dtype):
        return None
    if whole is not site.inputs[0] and math.prod(picks.shape) > _MOST_READ:
        return None

    source = _elements(site, whole, picks, writes=False)
    output = writer.array(Value(whole.dtype, picks.shape))
    target = f"{writer.elements(output)}[{broadcast_index(picks.shape, picks.shape)}]"

    writer.guess(picks.guesses)
    with site.checked(" && ".join(picks.tests), output):
        writer.line(f"{loops(picks.shape)}{target} = {source}[{picks.index}];")
    return [output]


def _change(site: Site, picks: Picks, whole: str, function: str, value: Value) -> None:
    """The pointer is copied, since for all that the compiler knows a store could change it."""
    writer, old = site.writer, f"whole[{picks.index}]"
    new = f"{writer.elements(value)}[{broadcast_index(picks.shape, value.shape or ())}]"

    writer.line(f"{{ {writer.c_type(value)} *whole = {whole};")
    writer.line(f"    {loops(picks.shape, not picks.may_repeat)}")
    writer.line(f"    {old} = {function}{suffix(value)}({old}, {new}); }}")


def _update(site: Site, find: Finder, function: str) -> list[Value] | None:
    writer, whole, value = site.writer, _whole(site), site.inputs[-1]
    if not (whole and value.is_small and value.dtype == whole.dtype):
        return None

    picks = _found(site, find, whole)
    if not picks or picks.guesses or value.shape not in (picks.shape, ()):
        return None
    if (find is _everything and value.shape != picks.shape) or (
        whole.dtype.is_bool and function != "replace"
    ):
        return None

    is_tensor = whole is site.inputs[0]
    if is_tensor and not whole.is_last_use:  # Otherwise it is changed where it lies.
        whole = writer.placed(whole)
        writer.assign(whole, writer.hold(site.inputs[0]))
    if is_tensor and (place := writer.ready(whole)).kind is Kind.BOX:
        writer.line(f"TRY(ro->own(machine, &{place.name}));")

    target = _elements(site, whole, picks, writes=True)
    with site.checked(" && ".join(picks.tests)):
        _change(site, picks, target, function, value)
    return [whole] if is_tensor else []


@rule("StridedSliceGrad")
def _slice_gradient(site: Site) -> list[Value] | None:
    output, dy = site.outputs[0], site.inputs[4]
    picks = _found(site, _by_key, output if output.is_small and can_index(dy) else None)
    if not picks or picks.guesses or dy.shape != picks.shape:
        return None

    output = mapped(site.writer, output, [], "0")
    with site.checked(" && ".join(picks.tests)):
        _change(site, picks, site.writer.elements(output), "replace", dy)
    return [output]


def _reads(op_names: str, find: Finder) -> None:
    rule(op_names)(lambda site: _read(site, find))


def _updates(prefix: str, endings: str, find: Finder, last_word: str = "") -> None:
    for ending in endings.split(","):
        function = "replace" if ending in ("", "Assign", "Update") else ending.lower()
        rule(prefix + ending + last_word)(lambda site, how=function: _update(site, find, how))  # type: ignore[misc]


_reads("ReadVariableOp", _everything)
_reads("StridedSlice ResourceStridedSlice", _by_key)
_reads("Slice", _by_corner)
_reads("Roll", _by_shift)
_reads("GatherV2 ResourceGather", _by_rows)
_reads("GatherNd ResourceGatherNd", _by_coordinates)

_updates("Assign", ",Add,Sub,Mul", _everything, "VariableOp")
_updates("TensorStridedSlice", "Update", _by_key)
_updates("ResourceStridedSlice", "Assign,Add,Sub", _by_key)
_updates("ResourceScatter", "Update,Add,Sub,Mul,Min,Max", _by_rows)
_updates("TensorScatter", "Update,Add,Sub,Min,Max", _by_coordinates)
_updates("ResourceScatterNd", "Update,Add,Sub,Min,Max", _by_coordinates)


@rule("VariableGuardShape")
def _guard_shape(site: Site) -> list[Value] | None:
    variable, picks = _whole(site), Picks((), "")
    if not (variable and site.node.get_attr("shape").is_compatible_with(variable.shape)):
        return None

    _elements(site, variable, picks, writes=False)
    with site.checked(" && ".join(picks.tests)):
        return []
