"""Queues. A wait on one sleeps until it can go on, or until a close, a timeout or Ctrl-C."""

from __future__ import annotations

import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import rawops
from rawops import DType, Tensor, TensorShape, as_dtype
from rawops._runtime import TensorLike, convert, static_value

from .._graphs.cases import switch_case
from .._graphs.graph import init_scope
from .._random.drawing import stream_attrs


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _known_shapes(shapes: Any) -> list[TensorShape]:
    """Shapes as a list, where one alone may be given bare."""
    if shapes is None:
        return []

    is_bare = isinstance(shapes, TensorShape) or all(
        dim is None or isinstance(dim, numbers.Integral) for dim in shapes
    )
    known = [TensorShape(shape) for shape in ([shapes] if is_bare else shapes)]
    if not all(shape.is_fully_defined() for shape in known):
        raise ValueError(f"a queue's shapes must be fully defined, but they are {shapes}")
    return known


class QueueBase:
    """A queue whose elements each have a tensor of each of `dtypes`, behind the handle `queue_ref`.

    With `names`, elements are dicts. Otherwise they are lists, or bare tensors for one dtype.
    """

    def __init__(
        self, dtypes: Sequence[Any], shapes: Any, names: Sequence[str] | None, queue_ref: Tensor
    ) -> None:
        self._dtypes = [as_dtype(dtype) for dtype in dtypes]
        self._shapes = [TensorShape(shape) for shape in shapes or [None] * len(dtypes)]
        self._names = None if names is None else _listed(names)
        self._handle: Any = queue_ref

        for what, given in ("shapes", self._shapes), ("names", self._names or self._dtypes):
            if len(given) != len(self._dtypes):
                raise ValueError(f"there are {len(self._dtypes)} dtypes, but {len(given)} {what}")

    @staticmethod
    def from_list(index: TensorLike, queues: Sequence[QueueBase]) -> QueueBase:
        """The one of `queues` that the tensor `index` picks when an op runs."""
        if not queues or not all(isinstance(queue, QueueBase) for queue in queues):
            raise TypeError(f"expected a list of queues, but got {queues!r:.80}")

        first, shapes = queues[0], queues[0].shapes
        for queue in queues:
            if (queue.dtypes, queue.names) != (first.dtypes, first.names):
                raise TypeError("the queues must have the same dtypes and names")
            pairs = zip(shapes, queue.shapes, strict=True)
            shapes = [a.most_specific_compatible_shape(b) for a, b in pairs]

        in_range = rawops.gather_v2(list(range(len(queues))), index, 0)
        handle = switch_case(in_range, [lambda queue=queue: queue.queue_ref for queue in queues])
        return QueueBase(first.dtypes, shapes, first.names, handle)

    @property
    def queue_ref(self) -> Tensor:
        """The handle, which raw ops take."""
        handle: Tensor = self._handle
        return handle

    @property
    def name(self) -> str:
        """The name of the handle's node. In eager mode there is none."""
        return "Empty" if self._handle._eager is not None else str(self._handle.op.name)

    @property
    def dtypes(self) -> list[DType]:
        """The dtype of each component of an element."""
        return self._dtypes

    @property
    def shapes(self) -> list[TensorShape]:
        """The shape of each component."""
        return self._shapes

    @property
    def names(self) -> list[str] | None:
        """The name of each component, if they have names."""
        return self._names

    def _label(self, name: str | None, verb: str) -> str:
        return name or f"{self.name.rpartition('/')[2]}_{verb}"

    def _components(self, vals: Any, batch: list[None]) -> list[Tensor]:
        if isinstance(vals, Mapping) != bool(self._names):
            raise ValueError("a queue takes dicts if it has names, and only then")
        if self._names:
            if sorted(vals) != sorted(self._names):
                raise ValueError(f"the queue's names are {self._names}, but got {list(vals)}")
            vals = [vals[name] for name in self._names]

        # TensorFlow drops what is left over. With one dtype, a list can only mean one value.
        vals = _listed(vals)
        if len(vals) != len(self._dtypes):
            raise ValueError(
                f"the queue's elements have {len(self._dtypes)} components, but got a list of "
                f"{len(vals)}: give one tensor for each"
            )

        tensors = [convert(*pair) for pair in zip(vals, self._dtypes, strict=True)]
        for tensor, dtype, shape in zip(tensors, self._dtypes, self._shapes, strict=True):
            if tensor.dtype is not dtype:
                raise ValueError(f"the queue holds {dtype.name}, but got {tensor.dtype.name}")
            tensor.shape.assert_is_compatible_with(TensorShape(batch).concatenate(shape))
        return tensors

    def _element(self, tensors: Sequence[Tensor], batch: list[int | None]) -> Any:
        for tensor, shape in zip(tensors, self._shapes, strict=True):
            if tensor._eager is None:
                tensor.set_shape(TensorShape(batch).concatenate(shape))

        if self._names:
            return dict(zip(self._names, tensors, strict=True))
        return tensors[0] if len(tensors) == 1 else list(tensors)

    def enqueue(self, vals: Any, name: str | None = None) -> Any:
        """Wait for room, and add an element. A closed queue raises `CancelledError`."""
        tensors = self._components(vals, [])
        return rawops.queue_enqueue_v2(self._handle, tensors, name=self._label(name, "enqueue"))

    def enqueue_many(self, vals: Any, name: str | None = None) -> Any:
        """The same for an element in each row of the components. They go in together."""
        tensors, name = self._components(vals, [None]), self._label(name, "EnqueueMany")
        return rawops.queue_enqueue_many_v2(self._handle, tensors, name=name)

    def dequeue(self, name: str | None = None) -> Any:
        """Wait for an element, and take it. A closed, empty queue raises `OutOfRangeError`."""
        attrs: dict[str, Any] = {"component_types": self._dtypes}
        tensors = rawops.queue_dequeue_v2(self._handle, **attrs, name=self._label(name, "Dequeue"))
        return self._element(tensors, [])

    def dequeue_many(self, n: TensorLike, name: str | None = None) -> Any:
        """The same for `n` elements, stacked. The queue must have been made with shapes."""
        count = static_value(convert(n))
        tensors = rawops.queue_dequeue_many_v2(
            self._handle, n, component_types=self._dtypes, name=self._label(name, "DequeueMany")
        )
        return self._element(tensors, [None if count is None else int(count)])

    def dequeue_up_to(self, n: TensorLike, name: str | None = None) -> Any:
        """As `dequeue_many`, but a closed queue gives what it has left."""
        tensors = rawops.queue_dequeue_up_to_v2(
            self._handle, n, component_types=self._dtypes, name=self._label(name, "DequeueUpTo")
        )
        return self._element(tensors, [None])

    def close(self, cancel_pending_enqueues: bool = False, name: str | None = None) -> Any:
        """Refuse new elements. Producers that are waiting go on, unless they are cancelled."""
        attrs: dict[str, Any] = {"cancel_pending_enqueues": bool(cancel_pending_enqueues)}
        return rawops.queue_close_v2(self._handle, **attrs, name=self._label(name, "Close"))

    def is_closed(self, name: str | None = None) -> Tensor:
        """Whether the queue is closed."""
        return rawops.queue_is_closed_v2(self._handle, name=self._label(name, "Is_Closed"))

    def size(self, name: str | None = None) -> Tensor:
        """The number of elements."""
        return rawops.queue_size_v2(self._handle, name=self._label(name, "Size"))


def _parts(
    op_name: str, dtypes: Any, shapes: Any, names: Any, shared_name: str | None, **attrs: Any
) -> tuple[Any, ...]:
    """The arguments of `QueueBase` for a new queue."""
    dtypes, shapes = _listed(dtypes), _known_shapes(shapes)
    attrs |= {"component_types": dtypes, "shapes": shapes, "shared_name": shared_name or ""}
    with init_scope():
        return dtypes, shapes, names, rawops.execute(op_name, [], **attrs)


class FIFOQueue(QueueBase):
    """A queue that gives its elements in order. A `capacity` of -1 is no limit."""

    def __init__(
        self,
        capacity: int,
        dtypes: Any,
        shapes: Any = None,
        names: Any = None,
        shared_name: str | None = None,
        name: str = "fifo_queue",
    ) -> None:
        attrs = {"capacity": capacity, "name": name}
        super().__init__(*_parts("FIFOQueueV2", dtypes, shapes, names, shared_name, **attrs))


class RandomShuffleQueue(QueueBase):
    """A queue that gives its elements at random. Until it is closed, it keeps some back to mix."""

    def __init__(
        self,
        capacity: int,
        min_after_dequeue: int,
        dtypes: Any,
        shapes: Any = None,
        names: Any = None,
        seed: int | None = None,
        shared_name: str | None = None,
        name: str = "random_shuffle_queue",
    ) -> None:
        attrs = {"capacity": capacity, "min_after_dequeue": min_after_dequeue, "name": name}
        attrs |= stream_attrs(seed)
        super().__init__(
            *_parts("RandomShuffleQueueV2", dtypes, shapes, names, shared_name, **attrs)
        )
