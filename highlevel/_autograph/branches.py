"""An `if` on a tensor, as one node."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from rawops import Tensor
from rawops._runtime import GraphTensor, mode

from .._graphs.alternatives import either
from .._graphs.bodies import Body, Layout, is_composite
from . import values
from .aliases import parts_of, unshared
from .state import Contents, Conversion, Place, Unbound, Unconvertible, scratch
from .values import Conflict, Mismatch

_Block = Callable[[], Any]


def stage_if(
    conversion: Conversion,
    predicate: Tensor,
    blocks: tuple[_Block, _Block],
    variables: list[Place],
    wanted: list[Place],
) -> None:
    """Build both blocks, and leave in each place that they write the value of the one that runs.

    Of the `variables` that have no value yet, only the `wanted` get one.
    """
    graph: Any = mode.current_graph()
    bodies = Body(graph, "then"), Body(graph, "else")
    own = unshared([place.get() for place in variables])
    before = {place: place.get() for place in variables}
    ends = [_build(conversion, *side, before, own) for side in zip(bodies, blocks, strict=True)]

    results, merged, sides = _Results(bodies), {}, {}
    for place in ends[0] | ends[1]:
        now = place.get()
        first, second = (end.get(place, now) for end in ends)
        if place not in before:
            check_written(conversion, place, first, second)
        is_temporary = place in before and isinstance(now, Unbound) and place not in wanted
        if is_temporary or isinstance(place, Contents):
            continue
        try:
            merged[place] = results.merged(place, first, second)
            sides[place] = values.opened(first)[0], values.opened(second)[0]
        except Mismatch as error:
            merged[place] = _constant(conflict(conversion, place, error, place in before))

    for body, tensors in zip(bodies, results.tensors, strict=True):
        body._set_results(tensors)
    outputs = iter(graph._add_if("cond", predicate, *bodies).outputs)

    for place, make in merged.items():
        place.set(make(outputs))
        if place not in before:
            conversion.note_carried(place)
    _note_copies(conversion, sides, own)


def _note_copies(conversion: Conversion, sides: dict[Place, Any], own: set[int]) -> None:
    """Tell which parts of the places' new values stand for objects that have other names."""
    columns = zip(*sides.values(), strict=True)
    shared = {key for column in columns for key in conversion.aliases.shared(column, own)}

    for place, pair in sides.items():
        value = values.opened(place.get())[0]
        if isinstance(value, Conflict) or not shared:
            continue

        bound = [side for side in pair if not isinstance(side, Unbound)]
        for made, *sources in zip(*map(parts_of, (value, *bound)), strict=True):
            if any(source is not made for source in sources):
                conversion.note_copy(made, [source for source in sources if id(source) in shared])


def _build(
    conversion: Conversion, body: Body, block: _Block, before: dict[Place, Any], own: set[int]
) -> dict[Place, Any]:
    """Build one side, undo it, and give its values. What it makes is added to `own`."""
    with conversion.staging(body) as journal:
        block()
    ends = {place: place.get() for place in before} | journal.undo(body)

    own |= journal.new
    for place, value in before.items():
        place.set(value)
    return ends


def stage_choice(conversion: Conversion, predicate: Tensor, then: _Block, other: _Block) -> Any:
    """`then() if predicate else other()`."""
    result = scratch(None, "an expression")
    blocks = (lambda: result.set(then()), lambda: result.set(other()))
    stage_if(conversion, predicate, blocks, [result], [result])

    if isinstance(value := result.get(), Conflict):
        conversion.abandon(value.reason)
    return value


def check_written(conversion: Conversion, place: Place, *alternatives: Any) -> None:
    """Refuse what a graph cannot do to a place that is no local."""
    if isinstance(place, Contents):
        if not all(map(place.holds, alternatives)):
            conversion.refuse(f"changes {place}")
    elif len({isinstance(value, Unbound) for value in alternatives}) > 1:
        conversion.refuse(f"may or may not set {place}")


def conflict(conversion: Conversion, place: Place, error: Mismatch, is_local: bool) -> Conflict:
    """What stands for values that do not match. Only a local's reads are all in converted code."""
    reason = Unconvertible(f"gives {place} values that do not match ({error})")
    if not is_local:
        conversion.abandon(reason)
    return Conflict(reason)


# What makes a value of the node's outputs, and takes those that it needs from the iterator.
_Maker = Callable[[Iterator[Tensor]], Any]


def _constant(value: Any) -> _Maker:
    return lambda outputs: value


class _Results:
    """The tensors that the two bodies give."""

    def __init__(self, bodies: tuple[Body, Body]) -> None:
        self._bodies = bodies
        self.tensors: tuple[list[Tensor], list[Tensor]] = [], []

    def merged(self, place: Place, first: Any, second: Any) -> _Maker:
        """Add what differs between two values of a place, or on a mismatch nothing."""
        for value in (first, second):
            if isinstance(value, Conflict) or first is second:
                return _constant(value)

        (first, has_first), (second, has_second) = values.opened(first), values.opened(second)
        if has_first is False and has_second is False:
            return _constant(first)

        structure = second if has_first is False else first
        if has_first is False or has_second is False:
            side = int(has_first is False)
            sides = [self._one_sided(leaf, side) for leaf in values.leaves_of(structure)]
        else:
            sides = [self._two_sided(*pair) for pair in values.paired(first, second)]

        sides.append(self._two_sided(has_first, has_second))
        makers = [self._add(*side) for side in sides]

        def make(outputs: Iterator[Tensor]) -> Any:
            *leaves, is_bound = (maker(outputs) for maker in makers)
            return values.closed(place.key, values.packed(structure, leaves), is_bound)

        return make

    def _add(self, leaf: Any, first: list[Tensor], second: list[Tensor]) -> _Maker:
        self.tensors[0].extend(first)
        self.tensors[1].extend(second)
        if not first:
            return _constant(leaf)
        return lambda outputs: leaf.rebuilt([next(outputs) for _ in first])

    def _two_sided(self, *leaves: Any) -> tuple[Any, list[Tensor], list[Tensor]]:
        """A leaf that both have, or else a layout and each body's tensors for it."""
        if values.is_same(*leaves):
            return leaves[0], [], []

        layouts: dict[int, Layout] = {}
        for side in sorted((0, 1), key=lambda side: _weakness(leaves[side])):
            with self._bodies[side].as_default():
                layouts[side] = values.laid_out(leaves[side], layouts.get(1 - side))

        values.check_alike(layouts[0], layouts[1])
        return either(layouts[0], layouts[1]), layouts[0].tensors, layouts[1].tensors

    def _one_sided(self, leaf: Any, side: int) -> tuple[Any, list[Tensor], list[Tensor]]:
        if not isinstance(leaf, GraphTensor) and not is_composite(leaf):
            return leaf, [], []

        with self._bodies[side].as_default():
            layout = values.laid_out(leaf)
        with self._bodies[1 - side].as_default():
            blanks = list(map(values.blank, layout.tensors))
        return (layout, blanks, layout.tensors) if side else (layout, layout.tensors, blanks)


def _weakness(leaf: Any) -> int:
    """Of two leaves, the weaker takes the dtype of the other."""
    return {float: 1, int: 2}.get(type(leaf), 0)
