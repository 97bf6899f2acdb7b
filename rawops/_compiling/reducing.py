"""Rules for ops that work along an axis: reductions, searches, running totals and softmax."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Collection

import numpy as np

from .rules import Site, broadcast_index, can_index, loops, map_elements, mapped, rule, suffix
from .values import Value, c_number, loop
from .writer import Writer

_MOST_IN_TURN = 64  # A longer sum is done in pairs, as the kernel's is, for its error.

_REDUCERS = {"Sum": "add", "Mean": "add", "Prod": "mul", "Max": "max", "Min": "min"}
_REDUCERS |= {"All": "and", "Any": "or"}


def _neutral(function: str, value: Value) -> str:
    if function not in ("max", "min"):
        return c_number(int(function in ("mul", "and")))
    if value.dtype.is_floating:
        return c_number(-math.inf if function == "max" else math.inf)
    return c_number(int(value.dtype.min if function == "max" else value.dtype.max))


def _axes(x: Value, axes: Value) -> set[int] | None:
    if not (can_index(x) and x.is_small and axes.constant is not None):
        return None
    return {int(axis) % len(x.shape or ()) for axis in np.ravel(axes.numpy())}


def _around(x: Value, axes: Collection[int]) -> tuple[int, int, int]:
    """How many elements lie before, along and after the axes from the least to the greatest."""
    shape, first, end = x.shape or (), min(axes, default=0), max(axes, default=-1) + 1
    return math.prod(shape[:first]), math.prod(shape[first:end]), math.prod(shape[end:])


def _halved(writer: Writer, x: Value, function: str) -> Value:
    """Fold the second of three axes onto its first rows, of which a power of two remain."""
    outer, count, inner = x.shape or ()
    output = writer.array(Value(x.dtype, (outer, 1 << (count - 1).bit_length() - 1, inner)))
    kept, source = output.size // outer, writer.elements(x)
    folded, start = count * inner - kept, f"o * {count * inner} + i"

    rows, target = f"EACH(o, {outer}) ", f"{writer.elements(output)}[o * {kept} + i"
    both = f"{function}{suffix(x)}({source}[{start}], {source}[{start} + {kept}])"
    writer.line(f"{rows}{loop('i', folded, True)}{target}] = {both};")
    if folded < kept:
        alone = f"{target} + {folded}] = {source}[{start} + {folded}];"
        writer.line(f"{rows}{loop('i', kept - folded, True)}{alone}")
    return output


def reduced(writer: Writer, x: Value, axes: Collection[int], function: str) -> Value | None:
    """A reduction by a scalar function, which keeps the axes."""
    shape = x.shape or ()
    kept = tuple(1 if axis in axes else n for axis, n in enumerate(shape))
    outer, count, inner = _around(x, axes)

    if outer * inner == math.prod(kept) and (writer.has_room or count <= _MOST_IN_TURN):
        x = dataclasses.replace(x, shape=(outer, count, inner))
        while x.size > outer * inner:
            x = _halved(writer, x, function)
        return mapped(
            writer, Value(x.dtype, kept), [x], "add$({0}, 0)" if function == "add" else "{0}"
        )
    if x.size > _MOST_IN_TURN * math.prod(kept):
        return None

    elements = writer.elements(x)
    output = mapped(writer, Value(x.dtype, kept), [], _neutral(function, x))
    total = f"{writer.elements(output)}[{broadcast_index(shape, kept)}]"
    term = f"{elements}[{broadcast_index(shape, shape)}]"
    writer.line(f"{loops(shape, False)}{total} = {function}{suffix(x)}({total}, {term});")
    return output


@rule(" ".join(_REDUCERS))
def _reduce(site: Site) -> list[Value] | None:
    writer, x, axes = site.writer, site.inputs[0], _axes(*site.inputs)
    if axes is None or (site.node.type == "Mean" and not x.dtype.is_floating):
        return None

    output = reduced(writer, x, axes, _REDUCERS[site.node.type])
    if output and site.node.type == "Mean":
        map_elements(writer, output, [output], f"div$({{0}}, {x.size // output.size})")
    return [dataclasses.replace(output, shape=site.outputs[0].shape)] if output else None


@rule("BiasAddGrad")
def _bias_gradient(site: Site) -> list[Value] | None:
    x = site.inputs[0]
    if not (x.is_small and x.shape and site.node.get_attr("data_format") == b"NHWC"):
        return None

    output = reduced(site.writer, x, range(len(x.shape) - 1), "add")
    return [dataclasses.replace(output, shape=x.shape[-1:])] if output else None


@rule("ArgMax ArgMin")
def _search(site: Site) -> list[Value] | None:
    writer, x, axes = site.writer, site.inputs[0], _axes(*site.inputs)
    if axes is None or x.dtype.is_bool:
        return None

    outer, count, inner = _around(x, axes)
    is_greatest, elements = site.node.type == "ArgMax", writer.elements(x)
    start = _neutral("max" if is_greatest else "min", x)
    best = mapped(writer, Value(x.dtype, site.outputs[0].shape), [], start)
    output = mapped(writer, site.outputs[0], [], "0")

    term = f"{elements}[(o * {count} + k) * {inner} + i]"
    so_far, place = (f"{writer.elements(value)}[o * {inner} + i]" for value in (best, output))
    pair = f"{so_far}, {term}" if is_greatest else f"{term}, {so_far}"
    writer.line(f"EACH(o, {outer}) EACH(k, {count}) {loop('i', inner, True)}{{")
    writer.line(f"    bool beats = less{suffix(x)}({pair});")
    writer.line(f"    {place} = beats ? k : {place}, {so_far} = beats ? {term} : {so_far}; }}")
    return [output]


@rule("Cumsum Cumprod")
def _scan(site: Site) -> list[Value] | None:
    writer, x, axes = site.writer, site.inputs[0], _axes(*site.inputs)
    if axes is None:
        return None

    outer, count, inner = _around(x, axes)
    function, elements = "add" if site.node.type == "Cumsum" else "mul", writer.elements(x)
    totals = mapped(writer, Value(x.dtype, (outer, inner)), [], _neutral(function, x))
    output = writer.array(x)

    row = f"{count - 1} - k" if site.node.get_attr("reverse") else "k"
    at, total = (
        f"(o * {count} + {row}) * {inner} + i",
        f"{writer.elements(totals)}[o * {inner} + i]",
    )
    steps = [f"{total} = {function}{suffix(x)}({total}, {elements}[{at}])"]
    steps.insert(not site.node.get_attr("exclusive"), f"{writer.elements(output)}[{at}] = {total}")
    writer.line(f"EACH(o, {outer}) EACH(k, {count}) {loop('i', inner, True)}{', '.join(steps)};")
    return [output]


@rule("Softmax LogSoftmax")
def _softmax(site: Site) -> list[Value] | None:
    writer, x = site.writer, site.inputs[0]
    last = [len(x.shape or ()) - 1]
    peaks = reduced(writer, x, last, "max") if x.is_small else None
    if peaks is None:
        return None

    shifted = mapped(writer, x, [x, peaks], "sub$({0}, {1})")
    powers = mapped(writer, x, [shifted], "exp$({0})")
    sums = reduced(writer, powers, last, "add")
    if sums is None:
        return None

    if site.node.type == "Softmax":
        inputs, how = [powers, mapped(writer, sums, [sums], "reciprocal$({0})")], "mul"
    else:
        inputs, how = [shifted, mapped(writer, sums, [sums], "log$({0})")], "sub"
    return [mapped(writer, x, inputs, how + "$({0}, {1})")]
