"""TensorFlow 1's iterators. Each is a name, under which every session keeps its own place."""

from __future__ import annotations

import os
from typing import Any

import highlevel
from highlevel import nest
from highlevel._data import dataset as datasets
from highlevel._data import files
from highlevel._data.hosted import computed
from highlevel._data.iterator import Cursor
from highlevel._data.structure import Element, Structure
from highlevel._sparse.tensor import SparseTensor, SparseTensorSpec
from highlevel._unsupported import refuse
from rawops import Tensor, TensorSpec, errors
from rawops._runtime import TensorLike, convert
from rawops._runtime.callbacks import add_callback, object_in, running_session
from rawops._runtime.objects import WeakValues

# The iterators by their names. A graph's collection keeps its own alive.
_iterators = WeakValues()
_COLLECTION: Any = ("__iterators",)  # A meta graph passes over a key that is no string.


def get_output_types(dataset_or_iterator: Any) -> Any:
    """The dtype of each tensor of an element."""
    return nest.map_structure(lambda spec: spec.dtype, dataset_or_iterator.element_spec)


def get_output_shapes(dataset_or_iterator: Any) -> Any:
    """The shape of each tensor of an element."""
    return nest.map_structure(lambda spec: spec.shape, dataset_or_iterator.element_spec)


def get_output_classes(dataset_or_iterator: Any) -> Any:
    """The class of each tensor of an element: `Tensor` or `SparseTensor`."""

    def class_of(spec: Any) -> type:
        return SparseTensor if isinstance(spec, SparseTensorSpec) else Tensor

    return nest.map_structure(class_of, dataset_or_iterator.element_spec)


class _Described:
    output_types = property(get_output_types)
    output_shapes = property(get_output_shapes)
    output_classes = property(get_output_classes)


def _structure(types: Any, shapes: Any, classes: Any) -> Structure:
    dense = Structure.from_types(types, shapes)
    if classes is None:
        return dense

    kinds = [SparseTensorSpec if c is SparseTensor else TensorSpec for c in nest.flatten(classes)]
    pairs = zip(kinds, dense.specs, strict=True)
    return Structure(dense.pack([kind(spec.shape, spec.dtype) for kind, spec in pairs]))


def _cursors() -> dict[Any, Any]:
    session = running_session()
    assert session, "an iterator's nodes are in a session's graph"
    return session.callback_state


class Iterator(_Described):
    """Gives a dataset's elements in a session. Make one with a function or a static method."""

    def __init__(self, structure: Structure, name: Tensor | None = None) -> None:
        """With `name`, this stands for whichever iterator has that name in a run."""
        if highlevel.executing_eagerly():
            raise RuntimeError("this iterator needs a session: in eager mode, use `iter(dataset)`")

        self._structure = structure
        self._initializer: Any = None
        self._only_dataset: Any = None  # That of a one-shot iterator.
        if name is None:
            key = f"iterator_{os.urandom(12).hex()}".encode()
            _iterators[key], name = self, highlevel.constant(key, name="Iterator")
            highlevel.add_to_collection(_COLLECTION, self)
        self._name = name

    @staticmethod
    def from_structure(
        output_types: Any,
        output_shapes: Any = None,
        shared_name: str | None = None,
        output_classes: Any = None,
    ) -> Iterator:
        """An iterator for any dataset with such elements. See `make_initializer`."""
        refuse(shared_name=shared_name or None)
        return Iterator(_structure(output_types, output_shapes, output_classes))

    @staticmethod
    def from_string_handle(
        string_handle: TensorLike,
        output_types: Any,
        output_shapes: Any = None,
        output_classes: Any = None,
    ) -> Iterator:
        """The iterator whose `string_handle` a tensor holds in each run."""
        name = highlevel.convert_to_tensor(string_handle, highlevel.string)
        return Iterator(_structure(output_types, output_shapes, output_classes), name)

    @property
    def element_spec(self) -> Any:
        """The structure of an element, with a spec for each of its tensors."""
        return self._structure.spec

    @property
    def initializer(self) -> Any:
        """The op that starts a pass, for what `make_initializable_iterator` gave."""
        if self._initializer is None:
            raise ValueError("this iterator has no initializer: use `make_initializer`")
        return self._initializer

    def make_initializer(self, dataset: datasets.Dataset, name: str | None = None) -> Any:
        """An op that starts a pass over a dataset."""
        self._check_takes(dataset._structure)

        def start(name: Tensor, handle: Tensor) -> list[Tensor]:
            _cursors()[name.numpy()] = Cursor(object_in(handle))
            return []

        inputs = [self._name, _handle_of(dataset)]
        graph = highlevel.get_default_graph()
        return add_callback(graph, start, inputs, [], name or "MakeIterator")

    def _check_takes(self, structure: Structure) -> None:
        if not datasets.DatasetSpec(self.element_spec).is_compatible_with(
            datasets.DatasetSpec(structure.spec)
        ):
            raise TypeError(f"the iterator gives {self.element_spec}, not {structure.spec}")

    def string_handle(self, name: str | None = None) -> Tensor:
        """A string to feed to `from_string_handle`."""
        return highlevel.identity(self._name, name=name or "IteratorToStringHandle")

    def get_next(self, name: str | None = None) -> Any:
        """The next element in each run. At the end, a run raises `OutOfRangeError`."""
        leaves = computed(self._next, self._structure, self._name, name=name or "IteratorGetNext")
        return self._structure.pack(leaves)

    def _next(self, name: Tensor) -> Element:
        key, cursors = name.numpy(), _cursors()
        actual = _iterators.get(key)
        if actual is None:
            raise errors.InvalidArgumentError(f"{key!r:.80} is no iterator's string handle")
        if actual is not self:
            try:
                self._check_takes(actual._structure)
            except TypeError as error:
                raise errors.InvalidArgumentError(str(error)) from None

        cursor: Cursor = cursors.get(key) or cursors.setdefault(key, actual._first_cursor())
        return cursor.next()

    def _first_cursor(self) -> Cursor:
        session = running_session()
        if self._only_dataset is None or session is None:
            raise errors.FailedPreconditionError(
                "the iterator has not been initialized: run its initializer first"
            )

        (handle,) = session.plan([], [self._only_dataset], [], lambda _, x: convert(x)).run(())
        return Cursor(object_in(handle))


def _handle_of(dataset: datasets.Dataset) -> Tensor:
    """The graph's tensor for a dataset, which may have been made in eager mode."""
    if not isinstance(dataset._state, Tensor):
        dataset = dataset._counted(lambda pipeline: pipeline)
    return dataset._state  # type: ignore[no-any-return]


def make_one_shot_iterator(dataset: datasets.Dataset) -> Any:
    """An iterator for one pass in each session, which needs no initializer."""
    if highlevel.executing_eagerly() or highlevel.inside_function():
        return iter(dataset)

    iterator = Iterator(dataset._structure)
    iterator._only_dataset = _handle_of(dataset)
    return iterator


def make_initializable_iterator(
    dataset: datasets.Dataset, shared_name: str | None = None
) -> Iterator:
    """An iterator whose `initializer` starts each pass. That run may feed the dataset's tensors."""
    refuse(shared_name=shared_name or None)
    iterator = Iterator(dataset._structure)
    iterator._initializer = iterator.make_initializer(dataset)
    return iterator


class Dataset(datasets.Dataset, _Described):
    """A dataset that has TensorFlow 1's methods too."""

    make_one_shot_iterator = make_one_shot_iterator
    make_initializable_iterator = make_initializable_iterator

    @staticmethod
    def _family() -> type[datasets.Dataset]:
        return Dataset


class TextLineDataset(files.TextLineDataset, Dataset):
    """The lines of text files, with TensorFlow 1's methods too."""


class TFRecordDataset(files.TFRecordDataset, Dataset):
    """The records of TFRecord files, with TensorFlow 1's methods too."""
