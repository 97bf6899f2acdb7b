"""The C function that is being written: its variables, its statements and its calls of parts.

Only numbers and our own words reach the text. Names, strings and attrs stay in the parts.
"""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .._graphs.graph import GraphCore
from .._graphs.nodes import GraphTensor, Operation
from .parts import Part, describe
from .values import C_TYPES, Items, Kind, NotCompilable, Place, Value, c_dtype, c_number, c_shape

_MOST_STACK_BYTES = 96 * 1024
_MOST_LINES = 20_000
_MOST_COPIED = 64  # A part's larger results stay in their tensors.


class Writer:
    """Statements come out in order, except that those which can wait join the open part."""

    def __init__(self, function: GraphCore) -> None:
        self.functions = [function]
        self.lines: list[str] = []
        self._declarations: list[str] = []
        self.dtypes: set[str] = set()
        self.counts = dict.fromkeys(Kind, 0)
        self.effort = 0  # Roughly the elements that the statements so far compute.
        self._stack_bytes = 0
        self._depth = 1
        self._tables: dict[str, str] = {}
        self._lists: list[Items] = []
        self._part = Part()

    def text(self) -> str:
        """The body of the function, without its ends."""
        sizes = (max(Value(i.dtype, i.shape).bytes, i.dtype.size) for i in self._lists)
        constants = [f"enum {{ item_bytes{n} = {size} }};" for n, size in enumerate(sizes)]
        return "\n".join(
            [*("    " + line for line in constants + self._declarations), "", *self.lines]
        )

    # Statements.

    def line(self, text: str) -> None:
        """Add a statement."""
        if len(self.lines) > _MOST_LINES or self._stack_bytes > 2 * _MOST_STACK_BYTES:
            raise NotCompilable("the function is too long")
        self.lines.append("    " * self._depth + text)

    @contextlib.contextmanager
    def block(self, head: str) -> Iterator[None]:
        """Put what is added meanwhile in braces."""
        self.flush()
        self.line(head + " {")
        self._depth += 1
        yield
        self.flush()
        self._depth -= 1
        self.line("}")

    # Places.

    @property
    def has_room(self) -> bool:
        """Whether there may be more arrays. The caller's thread may have a small stack."""
        return self._stack_bytes < _MOST_STACK_BYTES

    def placed(self, value: Value, kind: Kind | None = None) -> Value:
        """A like value in a new place, which nothing holds yet."""
        usual = Kind.ARRAY if value.is_small and self.has_room else Kind.BOX
        kind = kind or (Kind.LIST if value.items else usual)
        number = self.counts[kind]
        self.counts[kind] += 1

        name = {Kind.ARRAY: "a{}", Kind.BOX: "boxes[{}]", Kind.LIST: "lists[{}]"}[kind].format(
            number
        )
        if kind is Kind.ARRAY:
            self._stack_bytes += value.bytes
            self._declarations.append(f"{self.c_type(value)} {name}[{value.size}];")
        return dataclasses.replace(value, place=Place(kind, name), constant=None)

    def c_type(self, value: Value) -> str:
        """The type of an element."""
        self.dtypes.add(value.dtype.name)
        return C_TYPES[value.dtype.name]

    def hold(self, value: Value, count: int = 1) -> Value:
        """Note more uses to come."""
        if value.place:
            value.place.holds += count
        return value

    def release(self, value: Value) -> None:
        """Note that a use is over, and empty the place after the last."""
        place = value.place
        if place is None:
            return

        place.holds -= 1
        if place.holds == 0 and place.kind is Kind.BOX and place not in self._part.symbols:
            self.line(f"drop(&{place.name});")
        elif place.holds == 0 and place.kind is Kind.LIST:
            self.line(f"ro->clear(&{place.name});")

    def table(self, c_type: str, numbers: Any) -> str:
        """The name of a constant array."""
        text = f"{c_type} {{}}[] = {{{{{', '.join(map(c_number, np.ravel(numbers).tolist()))}}}}};"
        if text not in self._tables:
            self._tables[text] = f"c{len(self._tables)}"
            self._declarations.append("static const " + text.format(self._tables[text]))
        return self._tables[text]

    def item_bytes(self, items: Items) -> str:
        """The name of a constant, since a later statement may be the first to show the size."""
        if items not in self._lists:
            self._lists.append(items)
        return f"item_bytes{self._lists.index(items)}"

    def ready(self, value: Value) -> Place:
        """A value's place, once that is filled. A constant goes in a box for the caller to take."""
        if value.constant is not None:
            boxed, part = self.placed(value, Kind.BOX), Part()
            self._call(part, [part.function._constant(value.constant)], [boxed], may_take=False)
            value = boxed

        assert value.place
        if value.place in self._part.symbols:
            self.flush()
        return value.place

    def elements(self, value: Value) -> str:
        """An expression that indexes a readable value. A constant must be small."""
        if value.constant is not None:
            return self.table(self.c_type(value), value.numpy())

        place = self.ready(value)
        is_array = place.kind is Kind.ARRAY
        return place.name if is_array else f"(({self.c_type(value)} *){place.name}->data)"

    def assign(self, target: Value, value: Value) -> None:
        """Fill an empty place. This is one of the value's uses, and releases it."""
        assert target.place
        name = target.place.name

        if target.place.kind is Kind.ARRAY:
            self.line(f"memcpy({name}, {self.elements(value)}, sizeof {name});")
        elif value.is_small and (value.place is None or value.place.kind is Kind.ARRAY):
            elements = self.elements(self._unseen(value))
            form = f"{c_dtype(value.dtype)}, {c_shape(value.shape)}"
            self.line(f"TRY(ro->box(&{name}, {form}, {elements}));")
        elif (source := self.ready(value)).holds > 1:
            self.line(f"{name} = ro_ref({source.name});")
        else:
            empty = "(ro_dense_list){0}" if source.kind is Kind.LIST else "NULL"
            self.line(f"{name} = {source.name}, {source.name} = {empty};")
            source.holds = 0
            return
        self.release(value)

    def _unseen(self, value: Value) -> Value:
        """A copy to point at. An array whose address is given away cannot stay in registers."""
        if value.place is None:
            return value

        copy = self.placed(value, Kind.ARRAY)
        self.assign(copy, self.hold(value))
        return copy

    # Calls of the executor.

    def defer(self, node: Operation, inputs: Sequence[Value]) -> list[Value]:
        """Leave a node to the executor."""
        part = self._part
        known = len(part.arguments)
        outputs = []

        for symbol in part.add(node, inputs):
            value = describe(symbol)
            outputs.append(self.placed(value, Kind.BOX if value.size > _MOST_COPIED else None))
            part.symbols[outputs[-1].place] = symbol

        for argument in part.arguments[known:]:
            self.hold(argument)
        part.results += outputs
        return outputs

    def flush(self) -> None:
        """Run the nodes that wait."""
        if not self._part.has_nodes:
            return

        part, self._part = self._part, Part()
        results = [value for value in part.results if value.place and value.place.holds]
        self._call(part, [part.symbols[value.place] for value in results], results, may_take=True)

    @contextlib.contextmanager
    def checked(
        self,
        condition: str,
        node: Operation,
        inputs: Sequence[Value],
        outputs: Sequence[Value] = (),
    ) -> Iterator[None]:
        """Add statements for the usual case. In any other, the node's kernel answers or fails."""
        with self.block(f"if (LIKELY({condition}))"):
            yield

        with self.block("else"):
            part = Part()
            symbols = part.add(node, inputs)[: len(outputs)]
            for symbol, output in zip(symbols, outputs, strict=True):
                symbol.set_shape(output.shape)
            self._call(part, symbols, outputs, may_take=False)

    def _call(
        self, part: Part, symbols: Sequence[GraphTensor], results: Sequence[Value], may_take: bool
    ) -> None:
        operands = [self._argument(value, may_take) for value in part.arguments]
        arrays = [value.place and value.place.kind is Kind.ARRAY for value in results]
        given = [
            self.placed(v, Kind.ARRAY) if a else v for v, a in zip(results, arrays, strict=True)
        ]
        operands += map(_operand, given)

        self.functions.append(part.finish(symbols))
        listed = f"(ro_operand[]){{{', '.join(operands)}}}" if operands else "NULL"
        self.line(f"TRY(ro->call(machine, {len(self.functions) - 1}, {listed}, {len(operands)}));")

        for result, value in zip(results, given, strict=True):
            if value is not result:
                self.assign(result, self.hold(value))
        for value in part.arguments if may_take else ():
            if value.place and value.place.holds:
                self.release(value)

    def _argument(self, value: Value, may_take: bool) -> str:
        assert value.place
        if value.place.kind is Kind.ARRAY:
            return _operand(self._unseen(value))

        if value.items:
            box, items = self.placed(value, Kind.BOX), value.items
            form = f"{c_dtype(items.dtype)}, {c_shape(items.shape or ())}"
            self.line(f"TRY(ro->box_list(&{self.ready(box).name}, {form}, &{value.place.name}));")
            return _operand(box)

        if may_take and value.is_last_use:
            value.place.holds = 0
            return _operand(value)
        return _operand(value, is_kept=True)


def _operand(value: Value, is_kept: bool = False) -> str:
    assert value.place
    if value.place.kind is Kind.ARRAY:
        return f"{{NULL, {value.place.name}, {value.bytes}}}"

    size = value.bytes if value.is_readable else "RO_UNKNOWN"
    return f"{{&{value.place.name}, NULL, {size}, {int(is_kept)}}}"
