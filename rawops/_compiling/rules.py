"""The table of ops that become C, and the loops that their rules share."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

from .._graphs.nodes import Operation
from .values import Shape, Value, c_dtype, loop
from .writer import Writer


@dataclass
class Site:
    """A node with what is known of its tensors. The outputs have no places yet."""

    writer: Writer
    node: Operation
    inputs: list[Value]
    outputs: list[Value]

    def checked(self, condition: str, *outputs: Value) -> AbstractContextManager[None]:
        """See `Writer.checked`."""
        return self.writer.checked(condition, self.node, self.inputs, outputs)


# A rule gives the outputs, or adds nothing and gives None, which leaves the node to the executor.
Rule = Callable[[Site], "list[Value] | None"]
RULES: dict[str, Rule] = {}


def rule(op_names: str) -> Callable[[Rule], Rule]:
    """A decorator that gives some ops a rule. It is tried after those that they already have."""

    def register(function: Rule) -> Rule:
        for name in op_names.split():
            RULES[name] = _either(RULES[name], function) if name in RULES else function
        return function

    return register


def _either(first: Rule, second: Rule) -> Rule:
    return lambda site: second(site) if (given := first(site)) is None else given


def can_index(*values: Value) -> bool:
    """Whether `Writer.elements` takes all of these."""
    return all(value.is_readable for value in values)


def suffix(value: Value) -> str:
    """That of the scalar functions for a value's dtype. Bools work as int32s."""
    return "_RO_INT32" if value.dtype.is_bool else f"_{c_dtype(value.dtype)}"


def strides(shape: Shape) -> list[int]:
    """How far apart neighbours are along each axis."""
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def loops(shape: Shape, is_free: bool = True) -> str:
    """Loops over the axes of a shape, as i0, i1 and so on. The last may be free."""
    axes = [axis for axis, count in enumerate(shape) if count > 1]
    outer = "".join(f"EACH(i{axis}, {shape[axis]}) " for axis in axes[:-1])
    return outer + "".join(loop(f"i{axis}", shape[axis], is_free) for axis in axes[-1:])


def index(shape: Shape, steps: Sequence[int], first_axis: int = 0) -> str:
    """Where `loops` is in an array that has these steps along the axes."""
    terms = enumerate(zip(shape, steps, strict=True), first_axis)
    return " + ".join(f"i{axis} * {step}" for axis, (n, step) in terms if n > 1 and step) or "0"


def broadcast_index(shape: Shape, other: Shape) -> str:
    """Where the loops over a shape are in an array whose own shape broadcasts to that."""
    return index(other, strides(other), len(shape) - len(other))


def map_elements(writer: Writer, output: Value, inputs: Sequence[Value], expression: str) -> None:
    """Fill a placed value with an expression, in which {0} is an element of the first input."""
    values, shape = [output, *inputs], output.shape or ()
    names = list(map(writer.elements, values))

    is_flat = all(value.size in (1, output.size) for value in inputs)
    if is_flat:
        indices = ["0" if value.size == 1 else "i0" for value in values]
    else:
        indices = [broadcast_index(shape, value.shape or ()) for value in values]

    target, *elements = (f"{name}[{at}]" for name, at in zip(names, indices, strict=True))
    statement = f"{target} = {expression.replace('$', suffix(values[-1])).format(*elements)};"
    if is_flat and output.size > 1:
        writer.fuse(loops((output.size,)), statement)
    else:
        writer.line(loops(shape) + statement)


def mapped(writer: Writer, like: Value, inputs: Sequence[Value], expression: str) -> Value:
    """The same in a new array, for a step of a rule. $ is the `suffix` of the last input."""
    output = writer.array(like)
    map_elements(writer, output, inputs, expression)
    return output
