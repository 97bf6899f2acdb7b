"""The table of ops that become C, and the loops that their rules share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

import numpy as np

from .._graphs.nodes import Operation
from .values import Shape, Value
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
    """A decorator that makes a function the rule of some ops."""

    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(op_names.split(), function))
        return function

    return register


def can_index(*values: Value) -> bool:
    """Whether `Writer.elements` takes all of these."""
    return all(value.is_readable if value.place else value.is_small for value in values)


def strides(shape: Shape) -> list[int]:
    """How far apart neighbours are along each axis."""
    return [int(np.prod(shape[axis + 1 :])) for axis in range(len(shape))]


def each_element(shape: Shape, *broadcast: Shape) -> tuple[str, list[str]]:
    """Loops over a shape, and for each shape that broadcasts to it the index of an element."""
    size = int(np.prod(shape))
    if all(np.prod(other) in (1, size) for other in broadcast):
        indices = ["0" if np.prod(other) == 1 else "i" for other in broadcast]
        return f"for (int i = 0; i < {size}; i++) " * (size > 1), indices

    def index(other: Shape) -> str:
        axes = zip(range(len(shape) - len(other), len(shape)), other, strides(other), strict=True)
        return " + ".join(f"i{axis} * {stride}" for axis, n, stride in axes if n > 1) or "0"

    loops = (f"for (int i{a} = 0; i{a} < {n}; i{a}++) " for a, n in enumerate(shape) if n > 1)
    return "".join(loops), list(map(index, broadcast))


def map_elements(writer: Writer, output: Value, inputs: Sequence[Value], expression: str) -> None:
    """Fill a placed value with an expression, in which {0} is an element of the first input."""
    values = [output, *inputs]
    names = list(map(writer.elements, values))
    loops, indices = each_element(output.shape or (), *(value.shape or () for value in values))

    target, *elements = (f"{name}[{index}]" for name, index in zip(names, indices, strict=True))
    writer.line(f"{loops}{target} = {expression.format(*elements)};")
