"""A loop on a tensor, as one node.

The test is built twice, before the loop and at the end of its body, and the loop carries the
answer. So the test may do all that a body may, and runs just as often as Python would run it.
"""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import rawops
from rawops import Tensor, TensorShape
from rawops._runtime import GraphTensor, convert, mode

from .._graphs.alternatives import either, in_any_iteration
from .._graphs.bodies import Body, Layout, is_composite
from . import values
from .aliases import parts_of, unshared
from .branches import check_written, conflict
from .state import Contents, Conversion, Place, Unbound, has_graph_tensor, scratch
from .values import Conflict, Mismatch

_MOST_PASSES = 20


@dataclasses.dataclass
class LoopOptions:
    """What `set_loop_options` was given."""

    maximum_iterations: Any = None
    shape_invariants: Sequence[tuple[Any, Any]] = ()


def stage_loop(
    conversion: Conversion,
    predicate: Tensor,
    iterate: Callable[[], Any],
    variables: list[Place],
    wanted: list[Place],
    options: LoopOptions,
) -> None:
    """Build a loop that starts if `predicate` holds, and goes on while `iterate` gives true.

    A pass over the body may show that more must be carried, or less known. It is then built again.
    """
    graph: Any = mode.current_graph()
    if options.maximum_iterations is not None:
        limit = convert(options.maximum_iterations)
        predicate, iterate, left = _limited(predicate, iterate, limit)
        variables = [*variables, left]

    goes_on, own = scratch(predicate), unshared([place.get() for place in variables])
    carries = {place: _Carry(place, options, is_local=True) for place in (goes_on, *variables)}

    for _ in range(_MOST_PASSES):
        body = Body(graph, "body")
        with conversion.staging(body) as journal:
            for carry in carries.values():
                carry.enter(conversion, body)
            goes_on.set(iterate())

        ends = {place: place.get() for place in carries} | journal.undo(body)
        for place in ends:
            if place not in carries and not isinstance(place, Contents):
                carries[place] = _Carry(place, options, is_local=False)
            if place not in carries or not carries[place].is_local:
                check_written(conversion, place, place.get(), ends[place])

        kept = {place: values.opened(ends[place])[0] for place in carries}
        lasting = [kept[x] for x in carries if x in wanted or carries[x].is_bound is not False]
        shared = conversion.aliases.shared(lasting, own | journal.new)
        shared |= conversion.aliases.shared([carry.value for carry in carries.values()], own)

        settled = [carry.settle(conversion, body, ends[place]) for place, carry in carries.items()]
        settled += [carry.share(kept[place], shared) for place, carry in carries.items()]
        if all(settled):
            break
    else:
        conversion.refuse("changes other Python objects in each iteration")

    for place in wanted:
        carries[place].add_late(conversion, body, ends[place], shared)
    _add_node(conversion, graph, body, list(carries.values()))


def _limited(
    predicate: Tensor, iterate: Callable[[], Any], limit: Tensor
) -> tuple[Tensor, Callable[[], Any], Place]:
    left = scratch(limit)

    def counted() -> Tensor:
        left.set(left.get() - 1)
        return rawops.logical_and(iterate(), left.get() > 0)

    return rawops.logical_and(predicate, limit > 0), counted, left


def _add_node(conversion: Conversion, graph: Any, body: Body, carries: list[_Carry]) -> None:
    parts = [part for carry in carries for part in carry.parts.values()]
    parts.sort(key=lambda part: part.parameters[0].op._id)
    body._set_results([tensor for part in parts for tensor in part.end.tensors])

    test = Body(graph, "condition")
    parameters = [test._parameter_like(tensor) for part in parts for tensor in part.parameters]
    test._set_results(parameters[:1])

    initial = [tensor for part in parts for tensor in part.start.tensors]
    outputs = iter(graph._add_while("while", test, body, initial).outputs)
    for part in parts:
        part.finish(outputs)
    for carry in carries:
        carry.leave(conversion)


class _Part:
    """One leaf that a loop carries."""

    parameters: list[GraphTensor]
    end: Layout

    def __init__(self, leaf: Any, start: Layout, invariant: TensorShape | None = None) -> None:
        self.leaf, self.start, self._is_declared = leaf, start, invariant is not None
        self._shapes = start.loop_shapes() if invariant is None else [invariant]

    def enter(self, body: Body) -> Any:
        """Add the parameters, and give the leaf as the body sees it."""
        self.parameters = list(map(body._parameter_like, self.start.tensors, self._shapes))
        return in_any_iteration(self.start).rebuilt(self.parameters)

    def settle(self, end: Layout) -> bool:
        """Take the body's result. If less is known of it than the body assumed, give False."""
        values.check_alike(self.start, end)
        self.end, assumed = end, self._shapes.copy()

        for i, (tensor, shape) in enumerate(zip(end.tensors, assumed, strict=True)):
            if not shape.is_compatible_with(tensor.shape):
                raise Mismatch(f"the shapes {shape} and {tensor.shape}")
            if not tensor.shape.is_subtype_of(shape) and self._is_declared:
                end.tensors[i] = rawops.ensure_shape(tensor, shape=shape)
            elif not tensor.shape.is_subtype_of(shape):
                self._shapes[i] = shape.most_specific_compatible_shape(tensor.shape)
        return self._shapes == assumed

    def finish(self, outputs: Iterator[Tensor]) -> None:
        """Set `leaf` to its value after the loop, unless the body never changes it."""
        tensors = [next(outputs) for _ in self.parameters]
        if list(map(id, self.end.tensors)) != list(map(id, self.parameters)):
            self.leaf = either(self.end, self.start).rebuilt(tensors)


class _Carry:
    """What a loop carries of one place. Its last leaf says whether the place is bound."""

    def __init__(self, place: Place, options: LoopOptions, is_local: bool) -> None:
        self.is_local, self.parts = is_local, dict[int, _Part]()
        self._place, self._options = place, options
        self.value, self.is_bound = values.opened(place.get())

        # By their number in `parts_of`, the objects with other names that the parts may be.
        self._originals: dict[int, list[Any]] = {}
        self._entered = self.value

        # A local that the body binds will change, unless it is a variable that is updated in place.
        with contextlib.suppress(Mismatch):
            leaves = self._leaves() if is_local else []
            for i, leaf in enumerate(leaves[:-1] if isinstance(self.is_bound, bool) else leaves):
                if isinstance(leaf, (Tensor, *values.CONSTANTS)) or is_composite(leaf):
                    self._carry(i, leaf)

    def _leaves(self) -> list[Any]:
        return [*values.leaves_of(self.value), self.is_bound]

    def _carry(self, i: int, leaf: Any, like: Layout | None = None) -> None:
        declared = (shape for value, shape in self._options.shape_invariants if value is leaf)
        invariant = next(map(TensorShape, declared), None) if not is_composite(leaf) else None
        self.parts[i] = _Part(leaf, values.laid_out(leaf, like), invariant)

    def _put(self, conversion: Conversion, leaves: dict[int, Any]) -> Any:
        *inner, is_bound = (leaves.get(i, leaf) for i, leaf in enumerate(self._leaves()))
        value = values.packed(self.value, inner)
        self._place.set(values.closed(self._place.key, value, is_bound))

        for i, part in enumerate(parts_of(value) if self._originals else ()):
            if i in self._originals:
                conversion.note_copy(part, self._originals[i])
        return value

    def enter(self, conversion: Conversion, body: Body) -> None:
        """Give the place the value that it has at the start of any iteration."""
        leaves = {i: part.enter(body) for i, part in self.parts.items()}
        self._entered = self._put(conversion, leaves)

    def share(self, end: Any, shared: set[int]) -> bool:
        """Take note of the parts that are copies. Give False if the body did not know of one."""
        if self.is_bound is False or isinstance(self.value, Conflict) or not shared:
            return True

        known = len(self._originals)
        parts = zip(*map(parts_of, (self.value, self._entered, end)), strict=True)
        for i, (first, entered, last) in enumerate(parts):
            originals = [part for part in (first, last) if id(part) in shared]
            if originals and not first is entered is last:
                self._originals.setdefault(i, []).extend(originals)
        return len(self._originals) == known

    def settle(self, conversion: Conversion, body: Body, end: Any) -> bool:
        """Take the value at the end of the body. Give False if the body must be built again."""
        if self.is_bound is False or isinstance(self.value, Conflict):
            return True
        try:
            if not isinstance(end, Conflict):
                return self._settle(body, *values.opened(end))
        except Mismatch as error:
            end = conflict(conversion, self._place, error, self.is_local)

        self.value, self.is_bound, self.parts, self._originals = end, True, {}, {}
        return False

    def _settle(self, body: Body, value: Any, is_bound: Any) -> bool:
        if is_bound is False:
            raise Mismatch("a value and none")

        is_settled = True
        pairs = [*values.paired(self.value, value), (self.is_bound, is_bound)]
        for i, (first, last) in enumerate(pairs):
            part = self.parts.get(i)
            if part is None and values.is_same(first, last):
                continue

            with body.as_default():
                end = values.laid_out(last, part.start if part else None)

            is_number = type(first) in (int, float)  # It may take the dtype that the body gives.
            if part is None or (is_number and _dtypes(part.start) != _dtypes(end)):
                self._carry(i, first, end)
                values.check_alike(self.parts[i].start, end)
                is_settled = False
            else:
                with body.as_default():
                    is_settled &= part.settle(end)
        return is_settled

    def add_late(self, conversion: Conversion, body: Body, end: Any, shared: set[int]) -> None:
        """Carry out of the loop a value that the place gets first in it."""
        if self.is_bound is not False or isinstance(end, Unbound):
            return

        self.value, self.is_bound = values.opened(end)
        try:
            leaves = self._leaves()
            for i, leaf in enumerate([] if isinstance(end, Conflict) else leaves):
                if isinstance(leaf, GraphTensor) or is_composite(leaf) or i == len(leaves) - 1:
                    self._add_late(body, i, leaf)
            parts = enumerate(parts_of(self.value))
            self._originals = {i: [x] for i, x in parts if id(x) in shared and has_graph_tensor(x)}
        except Mismatch as error:
            self.value = conflict(conversion, self._place, error, self.is_local)

    def _add_late(self, body: Body, i: int, leaf: Any) -> None:
        with body.as_default():
            end = values.laid_out(leaf)

        start = values.laid_out(end.rebuilt(map(values.blank, end.tensors)))
        part = self.parts[i] = _Part(leaf, start)
        part.parameters = list(map(body._parameter_like, end.tensors))
        part.end = end

    def leave(self, conversion: Conversion) -> None:
        """Give the place its value after the loop."""
        if isinstance(self.value, Conflict):
            self._place.set(self.value)
            return

        self._put(conversion, {i: part.leaf for i, part in self.parts.items()})
        if self.parts and not self.is_local:
            conversion.note_carried(self._place)


def _dtypes(layout: Layout) -> list[rawops.DType]:
    return [tensor.dtype for tensor in layout.tensors]
