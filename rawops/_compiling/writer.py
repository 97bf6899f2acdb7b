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
from .values import (
    C_TYPES,
    Items,
    Kind,
    NotCompilable,
    Place,
    Value,
    c_copy,
    c_dtype,
    c_number,
    c_shape,
)

_MOST_STACK_BYTES = 96 * 1024
_MOST_LINES = 20_000
_MOST_COPIED = 64  # A part's larger results stay in their tensors.

_NAMES = {Kind.ARRAY: "a{}", Kind.BOX: "boxes[{}]", Kind.LIST: "list{}"}


class Writer:
    """Statements come out in order, except that those which can wait join the open part."""

    def __init__(self, function: GraphCore, may_guess: bool) -> None:
        self.functions = [function]
        self.may_guess = may_guess
        self.loop_depth = 0
        self.views: list[str] = []
        self.lines: list[str] = []
        self._declarations: list[str] = []
        self.dtypes: set[str] = set()
        self.counts = dict.fromkeys(Kind, 0)
        self.effort = 0  # Roughly the elements that the statements so far compute.
        self._stack_bytes = 0
        self._depth = 1
        self._tables: dict[str, str] = {}
        self._constants: dict[Value, Place] = {}
        self._prologue: list[str] = []
        self._lists: list[Items] = []
        self._part = Part()
        self._fused = -1, ""  # The line that ends the latest loop of `fuse`, and that loop's head.

    def text(self, checks: Sequence[str]) -> str:
        """The body of the function, without its ends. The checks come first."""
        sizes = (max(Value(i.dtype, i.shape).bytes, i.dtype.size) for i in self._lists)
        constants = [f"enum {{ item_bytes{n} = {size} }};" for n, size in enumerate(sizes)]
        return "\n".join(
            [
                *("    " + line for line in (*constants, *self._declarations, *checks)),
                "",
                *self._prologue,
                *self.lines,
            ]
        )

    # Statements.

    def line(self, text: str) -> None:
        """Add a statement."""
        if len(self.lines) > _MOST_LINES or self._stack_bytes > 2 * _MOST_STACK_BYTES:
            raise NotCompilable("the function is too long")
        self.lines.append("    " * self._depth + text)

    def fuse(self, head: str, statement: str) -> None:
        """Add a loop whose turns each keep to their own element. It may join the one before."""
        if self._fused == (len(self.lines), head):
            self.lines.pop()
        else:
            self.line(head + "{")

        self.line("    " + statement)
        self.line("}")
        self._fused = len(self.lines), head

    def guess(self, conditions: Sequence[str]) -> None:
        """Go on only if these hold. If not, the function has had no effect yet and starts anew."""
        for condition in conditions:
            self.line(f"GUESS({condition});")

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

        name = _NAMES[kind].format(number)
        if kind is Kind.ARRAY:
            self._stack_bytes += value.bytes
            aligned = "_Alignas(64) " * (value.bytes >= 64)
            self._declarations.append(f"{aligned}{self.c_type(value)} {name}[{value.size}];")
        elif kind is Kind.LIST:
            self._declarations.append(f"ro_dense_list {name} = {{0}};")
        return dataclasses.replace(value, place=Place(kind, name), constant=None, offset=0)

    def array(self, value: Value) -> Value:
        """A like value in a new array."""
        return self.placed(value, Kind.ARRAY)

    def run_of(self, whole: Value, first: int, like: Value) -> Value:
        """Neighbouring elements of an array, where they lie."""
        self.ready(whole)
        if like.size < whole.size:  # They are no longer those of the same turn of a loop.
            self._fused = -1, ""
        return dataclasses.replace(whole, shape=like.shape, offset=whole.offset + first)

    def view(self, request: str) -> str:
        """The pointer to a variable's elements that the macro VIEW sets for these arguments."""
        if request not in self.views:
            self.views.append(request)
        return f"views[{self.views.index(request)}]"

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
            self.line(f"ro->drop(machine, &{place.name});")
        elif place.holds == 0 and place.kind is Kind.LIST:
            self.line(f"CLEAR({place.name});")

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
        """An expression that indexes a readable value."""
        if value.constant is not None and value.is_small:
            return self.table(self.c_type(value), value.numpy())

        place = self.ready(value) if value.place else self._pinned(value)
        if place.kind is Kind.ARRAY:
            return f"({place.name} + {value.offset})" if value.offset else place.name
        return f"(({self.c_type(value)} *){place.name}->data)"

    def _pinned(self, value: Value) -> Place:
        """A box that has a constant from the function's start to its end."""
        if value not in self._constants:
            lines, self.lines = self.lines, self._prologue
            self._constants[value] = self.ready(value)
            self.lines = lines
        return self._constants[value]

    def assign(self, target: Value, value: Value) -> None:
        """Fill an empty place. This is one of the value's uses, and releases it."""
        assert target.place
        name = target.place.name

        if target.place.kind is Kind.ARRAY:
            self.line(c_copy(name, self.elements(value), target.size))
        elif value.is_small and (value.place is None or value.place.kind is Kind.ARRAY):
            form = f"{c_dtype(value.dtype)}, {c_shape(value.shape)}"
            with self._scope():
                self.line(f"TRY(ro->box(&{name}, {form}, {self._unseen(value)}));")
        elif (source := self.ready(value)).holds > 1:
            self.line(f"{name} = ro_ref({source.name});")
        else:
            empty = "(ro_dense_list){0}" if source.kind is Kind.LIST else "NULL"
            self.line(f"{name} = {source.name}, {source.name} = {empty};")
            source.holds = 0
            return
        self.release(value)

    def boxed_list(self, dense: Value) -> Value:
        """A copy of a dense list as the library's own, in a box that nothing holds yet."""
        assert dense.items and dense.place
        box, items = self.placed(Value(dense.dtype, dense.shape), Kind.BOX), dense.items

        declared = None if items.declared.rank is None else items.declared.as_list()
        shapes = (
            c_shape(items.shape or ()),
            c_shape(declared and [-1 if n is None else n for n in declared]),
        )
        form = f"{c_dtype(items.dtype)}, {', '.join(shapes)}"
        self.line(f"TRY(ro->box_list(&{self.ready(box).name}, {form}, {dense.place.name}));")
        return box

    @contextlib.contextmanager
    def _scope(self) -> Iterator[None]:
        """Braces for copies, which then share their room on the stack with those of other calls."""
        self.line("{")
        self._depth += 1
        yield
        self._depth -= 1
        self.line("}")

    def _unseen(self, value: Value, is_filled: bool = True) -> str:
        """A copy to point at. An array whose address is given away cannot stay in registers."""
        if value.place is None:
            return self.elements(value)

        source, name = self.elements(value), f"copy{len(self.lines)}"
        filling = f" {c_copy(name, source, value.size)}" * is_filled
        self.line(f"{self.c_type(value)} {name}[{value.size}];{filling}")
        return name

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
        if not condition:
            yield
            return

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
        arrays = [x for x in (*part.arguments, *results) if x.place and x.place.kind is Kind.ARRAY]
        if sum(value.bytes for value in arrays) > _MOST_STACK_BYTES:
            raise NotCompilable("the function is too long")

        with self._scope():
            operands = [self._argument(value, may_take) for value in part.arguments]
            copies = {y: self._unseen(y, is_filled=False) for y in results if y in arrays}
            operands += [_elements(y, copies[y]) if y in copies else _box(y) for y in results]

            self.functions.append(part.finish(symbols))
            listed = f"(ro_operand[]){{{', '.join(operands)}}}" if operands else "NULL"
            number = len(self.functions) - 1
            self.line(f"TRY(ro->call(machine, {number}, {listed}, {len(operands)}));")
            for result, copy in copies.items():
                self.line(c_copy(self.elements(result), copy, result.size))

        for value in part.arguments if may_take else ():
            if value.place and value.place.holds:
                self.release(value)

    def _argument(self, value: Value, may_take: bool) -> str:
        assert value.place
        if value.place.kind is Kind.ARRAY:
            return _elements(value, self._unseen(value))
        if value.items:
            return _box(self.boxed_list(value))

        if may_take and value.is_last_use:
            value.place.holds = 0
            return _box(value)
        return _box(value, is_kept=True)


def _elements(value: Value, name: str) -> str:
    return f"{{NULL, {name}, {value.bytes}}}"


def _box(value: Value, is_kept: bool = False) -> str:
    assert value.place
    size = value.bytes if value.is_readable else "RO_UNKNOWN"
    return f"{{&{value.place.name}, NULL, {size}, {int(is_kept)}}}"
