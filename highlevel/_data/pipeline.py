"""The stages of a pipeline that choose and order its items, and never look into one.

An error in one item must not end a pass, or a program that catches it would lose the rest unseen.
A generator is finished once it raises, and so is `islice`. So stages are made of `map`, `chain`
and `iter(function, None)`, which go on.
"""

from __future__ import annotations

import collections
import itertools
import operator
import random
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from rawops import errors

from .structure import Element

INFINITE, UNKNOWN = -1, -2


class Loader(NamedTuple):
    """Makes elements of lighter items, such as row numbers. A batch of them takes one step."""

    one: Callable[[Any], Element]
    many: Callable[[list[Any]], Element]


class Pipeline(NamedTuple):
    """`items()` starts a pass. Without a loader, the items are the elements themselves."""

    items: Callable[[], Iterator[Any]]
    size: int = UNKNOWN
    loader: Loader | None = None

    def elements(self) -> Iterator[Element]:
        """Start a pass over the elements."""
        return map(self.loader.one, self.items()) if self.loader else self.items()


def at_least(least: int, **arguments: int) -> None:
    """Refuse an argument that is too small."""
    for name, value in arguments.items():
        if value < least:
            raise errors.InvalidArgumentError(f"{name} must be at least {least}, but it is {value}")


def _first(items: Iterator[Any], count: int) -> Iterator[Any]:
    return map(next, itertools.repeat(items, count))


def _unless_special(size: int, change: Callable[[int], int]) -> int:
    return size if size < 0 else change(size)


def take(source: Pipeline, count: int) -> Pipeline:
    """The first items."""
    if count < 0:
        return source

    size = count if source.size == INFINITE or count == 0 else min(source.size, count)
    return Pipeline(lambda: _first(source.items(), count), size, source.loader)


def _where_place(source: Pipeline, places: Callable[[], Iterator[bool]], size: int) -> Pipeline:
    return Pipeline(lambda: itertools.compress(source.items(), places()), size, source.loader)


def skip(source: Pipeline, count: int) -> Pipeline:
    """All but the first items."""
    if count < 0:
        return take(source, 0)

    size = _unless_special(source.size, lambda size: max(size - count, 0))
    return _where_place(source, lambda: map(count.__le__, itertools.count()), size)


def shard(source: Pipeline, num_shards: int, index: int) -> Pipeline:
    """One of every so many items."""
    at_least(1, num_shards=num_shards)
    if not 0 <= index < num_shards:
        raise errors.InvalidArgumentError(f"index must be from 0 to {num_shards - 1}, not {index}")

    size = _unless_special(source.size, lambda size: len(range(index, size, num_shards)))
    return _where_place(source, lambda: (i % num_shards == index for i in itertools.count()), size)


def repeat(source: Pipeline, count: int) -> Pipeline:
    """Several passes, or endless ones. One that gives nothing is the last."""

    def passes() -> Iterator[Iterator[Any]]:
        for _ in itertools.count() if count < 0 else range(count):
            given = itertools.count()
            yield map(operator.itemgetter(0), zip(source.items(), given, strict=False))
            if next(given) == 0:
                return

    if count == 0 or source.size == 0:
        size = 0
    else:
        size = INFINITE if count < 0 else _unless_special(source.size, count.__mul__)
    return Pipeline(lambda: itertools.chain.from_iterable(passes()), size, source.loader)


def shuffle(source: Pipeline, buffer_size: int, seed: object, reshuffles: bool) -> Pipeline:
    """Each item is drawn from a buffer of those that come next."""
    if buffer_size == UNKNOWN:  # That is `shuffle(dataset.cardinality())`.
        buffer_size = 2**62
    at_least(1, buffer_size=buffer_size)
    passes = itertools.count(step=int(reshuffles))

    def items() -> Iterator[Any]:
        rest, buffer = source.items(), list[Any]()
        fraction = random.Random(f"{seed} {next(passes)}").random

        def draw() -> Any:
            for item in rest:
                buffer.append(item)
                if len(buffer) >= buffer_size:
                    break
            if not buffer:
                return None

            place = int(fraction() * len(buffer))
            item, buffer[place] = buffer[place], buffer[-1]
            del buffer[-1]
            return item

        return iter(draw, None)

    return source._replace(items=items)


def cache(source: Pipeline) -> Pipeline:
    """The first pass that reaches the end is kept, and serves for all that start later."""
    complete: list[list[Any]] = []

    def items() -> Iterator[Any]:
        if complete:
            return iter(complete[0])
        rest, kept = source.items(), list[Any]()

        def keep() -> Any:
            item = next(rest, None)
            if item is not None:
                kept.append(item)
            elif not complete:
                complete.append(kept)
            return item

        return iter(keep, None)

    return source._replace(items=items)


def concatenate(first: Pipeline, second: Pipeline) -> Pipeline:
    """One after the other."""
    sizes = first.size, second.size
    size = INFINITE if INFINITE in sizes else UNKNOWN if UNKNOWN in sizes else sum(sizes)
    return Pipeline(lambda: itertools.chain(first.elements(), second.elements()), size)


def zipped(*sources: Pipeline) -> Pipeline:
    """An element of each, until one has no more."""
    sizes = [source.size for source in sources if source.size != INFINITE]

    def items() -> Iterator[Element]:
        passes = [source.elements() for source in sources]
        return map(lambda *elements: [leaf for each in elements for leaf in each], *passes)

    return Pipeline(items, min(sizes, default=INFINITE))


def interleave(
    source: Pipeline, expand: Callable[[Element], Pipeline], cycle_length: int, block_length: int
) -> Pipeline:
    """Blocks of elements from the pipelines that `expand` gives, several of which take turns."""
    at_least(1, cycle_length=cycle_length, block_length=block_length)

    def items() -> Iterator[Element]:
        rest, taken = source.elements(), 0
        cycle: collections.deque[Any] = collections.deque([None] * cycle_length)

        def advance() -> Element | None:
            nonlocal taken
            while cycle:
                if cycle[0] is None:
                    if (element := next(rest, None)) is None:
                        cycle.popleft()
                        continue
                    cycle[0] = expand(element).elements()

                element, taken = next(cycle[0], None), taken + 1
                if element is None:
                    cycle[0] = None
                if element is None or taken == block_length:
                    cycle.rotate(-1)
                    taken = 0
                if element is not None:
                    return element  # type: ignore[no-any-return]
            return None

        return iter(advance, None)

    return Pipeline(items)


def windows(source: Pipeline, size: int, shift: int, stride: int, only_whole: bool) -> Pipeline:
    """Lists of `size` elements that lie `stride` apart. Each starts `shift` after the last."""
    at_least(1, size=size, shift=shift, stride=stride)
    span = (size - 1) * stride + 1

    def items() -> Iterator[list[Element]]:
        rest, held, passed = source.elements(), list[Element](), 0

        def advance() -> list[Element] | None:
            nonlocal passed
            held.extend(itertools.islice(rest, max(passed + span - len(held), 0)))
            del held[:passed]
            passed = shift
            return held[:span:stride] if len(held) >= (span if only_whole else 1) else None

        return iter(advance, None)

    unused = span - 1 if only_whole else 0
    return Pipeline(items, _unless_special(source.size, lambda n: len(range(0, n - unused, shift))))
