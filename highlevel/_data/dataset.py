"""`Dataset`: each method works out the new elements' specs, and adds a stage to the pipeline."""

from __future__ import annotations

import functools
import itertools
import os
from collections.abc import Callable
from typing import Any

import numpy as np

from rawops import Tensor, TensorShape, TensorSpec, as_dtype, errors
from rawops._runtime import DTypeLike, TensorLike, convert, dtypes, mode

from .. import nest, random
from .._graphs.context import ExecutionContext
from .._graphs.graph import outermost_graph
from .._system import gfile
from .._unsupported import refuse
from . import arguments, batching, pipeline, prefetching, sources
from .arguments import count_of, flag_of, strings_of
from .hosted import Hosted, HostedSpec, computed
from .iterator import Cursor, Iterator
from .pipeline import Pipeline
from .structure import Element, Structure, as_element
from .traced import Traced

_Function = Callable[..., Any]

_LEFT_OUT = """bucket_by_sequence_length choose_from_datasets counter fingerprint group_by_window
    load ragged_batch random rebatch rejection_resample sample_from_datasets save scan snapshot
    sparse_batch unique options with_options"""


class Dataset(Hosted):
    """A sequence of elements, each a tensor or a tuple or dict of them. Nothing runs until a pass.

    Functions of an element are traced once, as by `function`. The arguments that tune TensorFlow's
    threads are accepted, and elements always come in the order that `deterministic=True` gives.
    """

    @classmethod
    def _staged(cls, stage: Callable[..., Pipeline], structure: Structure, *inputs: Any) -> Dataset:
        """The dataset of `stage(*inputs)`, in which each dataset is replaced by its pipeline."""

        def make(*values: Any) -> Pipeline:
            return stage(*(x._state if isinstance(x, Dataset) else x for x in values))

        return cls._family()._made(make, structure, *inputs)

    @staticmethod
    def _family() -> type[Dataset]:
        return Dataset

    def _counted(self, stage: Callable[..., Pipeline], *counts: TensorLike) -> Dataset:
        """A stage that takes integers, and leaves the elements as they are."""
        return self._staged(
            lambda source, *values: stage(source, *map(int, values)),
            self._structure,
            self,
            *map(count_of, counts),
        )

    def __getattr__(self, name: str) -> Any:
        if name in _LEFT_OUT.split():
            raise AttributeError(f"Dataset.{name} is not supported")
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    # Sources.

    @classmethod
    def from_tensors(cls, tensors: Any, name: str | None = None) -> Dataset:
        """One element."""

        def single(*leaves: Any) -> Pipeline:
            return Pipeline([arguments.untracked(leaves)].__iter__, 1)

        element = as_element(tensors)
        return cls._staged(single, Structure.of(element), *nest.flatten(element))

    @classmethod
    def from_tensor_slices(cls, tensors: Any, name: str | None = None) -> Dataset:
        """An element for each row of the tensors, which must have equally many."""
        element = as_element(tensors)
        return cls._staged(
            lambda *leaves: batching.slices(*arguments.untracked(leaves)),
            arguments.rows_of(Structure.of(element), "from_tensor_slices"),
            *nest.flatten(element),
        )

    @classmethod
    def from_generator(
        cls,
        generator: _Function,
        output_types: Any = None,
        output_shapes: Any = None,
        args: Any = None,
        output_signature: Any = None,
        name: str | None = None,
    ) -> Dataset:
        """What `generator(*args)` yields, which must fit `output_signature` or the older two."""
        if not callable(generator):
            raise TypeError(f"generator must be a function, but it is {generator!r:.80}")

        structure = arguments.declared(output_signature, output_types, output_shapes)
        stage = functools.partial(sources.generated, generator, structure)
        return cls._staged(stage, structure, *map(convert, () if args is None else args))

    @classmethod
    def range(
        cls, *args: TensorLike, output_type: DTypeLike = dtypes.int64, name: str | None = None
    ) -> Dataset:
        """The numbers of Python's `range(*args)`."""
        if not 1 <= len(args) <= 3:
            raise ValueError(f"a range takes 1 to 3 arguments, not {len(args)}")

        dtype, bounds = as_dtype(output_type), (0, *args) if len(args) == 1 else args
        return cls._staged(
            lambda start, stop, step: sources.numbers(int(start), int(stop), int(step), dtype),
            Structure(TensorSpec([], dtype)),
            *map(count_of, (*bounds, 1)[:3]),
        )

    @classmethod
    def list_files(
        cls, file_pattern: Any, shuffle: Any = None, seed: Any = None, name: str | None = None
    ) -> Dataset:
        """The paths that match any of the patterns, shuffled unless `shuffle` is False."""

        def matches(patterns: Tensor) -> Pipeline:
            listed = np.ravel(np.asarray(patterns)).tolist()
            paths = sorted(map(os.fsencode, gfile.glob(listed)))
            if not paths:
                raise errors.InvalidArgumentError(
                    f"no files match {list(map(os.fsdecode, listed))}"
                )
            return Pipeline(paths.__iter__, len(paths), sources.STRINGS)

        paths = cls._staged(matches, arguments.STRING, strings_of(file_pattern))
        return paths.shuffle(pipeline.UNKNOWN, seed) if shuffle is None or shuffle else paths

    @staticmethod
    def zip(*args: Any, datasets: Any = None, name: str | None = None) -> Dataset:
        """Elements in the structure of the datasets, with one from each, until one ends."""
        if bool(args) == (datasets is not None):
            raise TypeError("pass the datasets either by position or as `datasets`")
        if args:
            datasets = args[0] if len(args) == 1 else args

        parts = nest.flatten(datasets)
        if not parts or isinstance(datasets, list) or not all(map(_is_dataset, parts)):
            raise TypeError(f"expected a tuple or dict of datasets, but got {datasets!r:.80}")
        spec = nest.map_structure(lambda part: part.element_spec, datasets)
        return parts[0]._staged(pipeline.zipped, Structure(spec), *parts)  # type: ignore[no-any-return]

    # Functions of the elements.

    def map(
        self,
        map_func: _Function,
        num_parallel_calls: Any = None,
        deterministic: bool | None = None,
        synchronous: bool | None = None,
        use_unbounded_threadpool: bool = False,
        name: str | None = None,
    ) -> Dataset:
        """What a function makes of each element. A tuple's items are its arguments."""

        def mapped(source: Pipeline, function: Traced) -> Pipeline:
            return Pipeline(lambda: map(function, source.elements()), source.size)

        traced = Traced(map_func, self._structure)
        return self._staged(mapped, traced.gives, self, traced)

    def _tested(self, select: _Function, predicate: _Function) -> Dataset:
        traced = Traced(predicate, self._structure)
        spec = traced.gives.spec
        if not isinstance(spec, TensorSpec) or not spec.is_compatible_with(TensorSpec([], "bool")):
            raise ValueError(f"the predicate must give a scalar of dtype bool, but it gives {spec}")

        def selected(source: Pipeline, test: Traced) -> Pipeline:
            return Pipeline(lambda: select(lambda x: test(x)[0], source.elements()))

        return self._staged(selected, self._structure, self, traced)

    def filter(self, predicate: _Function, name: str | None = None) -> Dataset:
        """The elements for which a function is true."""
        return self._tested(filter, predicate)

    def take_while(self, predicate: _Function, name: str | None = None) -> Dataset:
        """The elements before the first for which a function is false."""
        return self._tested(itertools.takewhile, predicate)

    def flat_map(self, map_func: _Function, name: str | None = None) -> Dataset:
        """The elements of the datasets that a function makes of each element."""
        return self.interleave(map_func, 1)

    def interleave(
        self,
        map_func: _Function,
        cycle_length: TensorLike = None,
        block_length: TensorLike = None,
        num_parallel_calls: Any = None,
        deterministic: bool | None = None,
        name: str | None = None,
    ) -> Dataset:
        """As `flat_map`, but `cycle_length` datasets take turns to give `block_length` elements.

        By default there are as many as processors, and each gives one.
        """
        traced = Traced(map_func, self._structure)
        if not isinstance(traced.gives.spec, DatasetSpec):
            raise TypeError(f"the function must give a dataset, but it gives {traced.gives.spec}")

        def interleaved(source: Pipeline, expand: Traced, cycle: Tensor, block: Tensor) -> Pipeline:
            length = _processors() if int(cycle) == prefetching.AUTOTUNE else int(cycle)
            return pipeline.interleave(source, lambda x: expand(x)[0]._state, length, int(block))

        lengths = count_of(cycle_length, prefetching.AUTOTUNE), count_of(block_length, 1)
        return self._staged(interleaved, traced.gives.spec._structure, self, traced, *lengths)

    def apply(self, transformation_func: Callable[[Dataset], Dataset]) -> Dataset:
        """What a function makes of the whole dataset."""
        result = transformation_func(self)
        if not _is_dataset(result):
            raise TypeError(f"the function must give a dataset, but it gave {result!r:.80}")
        return result

    # Batches.

    def batch(
        self,
        batch_size: TensorLike,
        drop_remainder: TensorLike = False,
        num_parallel_calls: Any = None,
        deterministic: bool | None = None,
        name: str | None = None,
    ) -> Dataset:
        """Elements stacked along a new first axis. The last batch may be smaller, or be dropped."""
        size, only_whole = count_of(batch_size), flag_of(drop_remainder)
        rows = arguments.batch_dimension(size, only_whole)

        return self._staged(
            lambda source, size, whole: batching.batch(source, int(size), bool(whole)),
            self._structure.reshaped(rows.concatenate, "batch"),
            *(self, size, only_whole),
        )

    def padded_batch(
        self,
        batch_size: TensorLike,
        padded_shapes: Any = None,
        padding_values: Any = None,
        drop_remainder: TensorLike = False,
        name: str | None = None,
    ) -> Dataset:
        """As `batch`, after padding each tensor at its ends, by default with 0 or empty strings.

        A dimension that is None or -1 in `padded_shapes` becomes the largest in the batch.
        """
        size, only_whole = count_of(batch_size), flag_of(drop_remainder)
        rows = arguments.batch_dimension(size, only_whole)
        shapes, dims = arguments.padded_shapes(self._structure, padded_shapes)
        fills = arguments.padding_values(self._structure, padding_values)

        def padded(source: Pipeline, size: Tensor, whole: Tensor, *rest: Tensor) -> Pipeline:
            lists = [vector.numpy().tolist() for vector in rest[: len(dims)]]
            return batching.padded_batch(source, int(size), bool(whole), lists, rest[len(dims) :])

        specs = [
            TensorSpec(rows.concatenate(s), x.dtype) for s, x in zip(shapes, fills, strict=True)
        ]
        structure = Structure(self._structure.pack(specs))
        return self._staged(padded, structure, self, size, only_whole, *dims, *fills)

    def unbatch(self, name: str | None = None) -> Dataset:
        """The rows of each element."""
        first = [spec.shape[:1] for spec in self._structure.specs if hasattr(spec, "shape")]
        rows = max((shape.num_elements() or 0 for shape in first), default=0)

        def unbatched(source: Pipeline) -> Pipeline:
            result = pipeline.interleave(source, lambda element: batching.slices(*element), 1, 1)
            is_known = source.size < 0 or rows > 0
            size = source.size if source.size < 0 else source.size * rows
            return result._replace(size=size) if is_known else result

        return self._staged(unbatched, arguments.rows_of(self._structure, "unbatch"), self)

    def window(
        self,
        size: TensorLike,
        shift: TensorLike = None,
        stride: TensorLike = 1,
        drop_remainder: TensorLike = False,
        name: str | None = None,
    ) -> Dataset:
        """Runs of `size` elements that lie `stride` apart, as a dataset for each tensor.

        Each starts `shift` elements after the last, which by default is `size`.
        """
        family, inner = self._family(), list(map(Structure, self._structure.specs))

        def datasets(run: list[Element]) -> Element:
            columns = ([[leaf] for leaf in column] for column in zip(*run, strict=True))
            parts = (Pipeline(column.__iter__, len(run)) for column in columns)
            return list(map(family._of, parts, inner))

        def windowed(source: Pipeline, whole: Tensor, *counts: Tensor) -> Pipeline:
            size, shift, stride = map(int, counts)
            runs = pipeline.windows(source, size, shift, stride, bool(whole))
            return Pipeline(lambda: map(datasets, runs.items()), runs.size)

        structure = Structure(nest.map_structure(DatasetSpec, self.element_spec))
        counts = count_of(size), count_of(shift, size), count_of(stride)
        return self._staged(windowed, structure, self, flag_of(drop_remainder), *counts)

    # Which elements, and in what order.

    def shuffle(
        self,
        buffer_size: TensorLike,
        seed: TensorLike = None,
        reshuffle_each_iteration: bool | None = True,
        name: str | None = None,
    ) -> Dataset:
        """Each element is drawn from a buffer of those that come next.

        A seed or the global seed makes the order repeatable, and equal seeds give equal orders.
        """
        global_seed = ExecutionContext.current().seed
        reshuffles = reshuffle_each_iteration is None or bool(reshuffle_each_iteration)

        def shuffled(source: Pipeline, size: int, own_seed: int) -> Pipeline:
            return pipeline.shuffle(source, size, (global_seed, own_seed), reshuffles)

        if seed is None:
            seed = random.uniform([], maxval=2**62, dtype=dtypes.int64)
        return self._counted(shuffled, buffer_size, seed)

    def repeat(self, count: TensorLike = None, name: str | None = None) -> Dataset:
        """The elements `count` times over, or by default for ever."""
        return self._counted(pipeline.repeat, -1 if count is None else count)

    def take(self, count: TensorLike, name: str | None = None) -> Dataset:
        """The first `count` elements, or all for -1."""
        return self._counted(pipeline.take, count)

    def skip(self, count: TensorLike, name: str | None = None) -> Dataset:
        """The elements after the first `count`, or none for -1."""
        return self._counted(pipeline.skip, count)

    def shard(self, num_shards: TensorLike, index: TensorLike, name: str | None = None) -> Dataset:
        """The elements whose place leaves `index` when it is divided by `num_shards`."""
        return self._counted(pipeline.shard, num_shards, index)

    def enumerate(self, start: TensorLike = 0, name: str | None = None) -> Dataset:
        """Pairs of a count and an element."""
        endless = self._staged(
            lambda first: sources.numbers(int(first), 2**63 - 1, 1, dtypes.int64)._replace(
                size=pipeline.INFINITE
            ),
            _COUNT,
            count_of(start),
        )
        return self.zip(endless, self)

    def concatenate(self, dataset: Dataset, name: str | None = None) -> Dataset:
        """These elements, and then another dataset's."""
        if not _is_dataset(dataset):
            raise TypeError(f"expected a dataset, but got {dataset!r:.80}")

        structure = self._structure.common(dataset._structure, "the elements of both datasets")
        return self._staged(pipeline.concatenate, structure, self, dataset)

    # The same elements, sooner.

    def cache(self, filename: str = "", name: str | None = None) -> Dataset:
        """Keep the elements in memory, once a pass has reached their end. A file is refused."""
        refuse(filename=filename or None)
        return self._counted(pipeline.cache)

    def prefetch(self, buffer_size: TensorLike, name: str | None = None) -> Dataset:
        """Have a thread make up to this many elements before they are asked for."""
        size = prefetching.AUTOTUNE if buffer_size is None else buffer_size
        return self._counted(prefetching.prefetch, size)

    # Passes.

    def __iter__(self) -> Iterator:
        if outermost_graph() is not None and not mode.current_graph()._keeps_effects:  # type: ignore[union-attr]
            raise RuntimeError(
                "Python can iterate over a dataset only in eager mode or in `function`: for a "
                "session, use `compat.v1.data.make_one_shot_iterator`"
            )
        return Iterator._made(lambda dataset: Cursor(dataset._state), self._structure, self)

    def _iterate_in_graph(self) -> Any:
        return self.__iter__()._iterate_in_graph()

    def as_numpy_iterator(self) -> Any:
        """An iterator that gives NumPy's arrays and scalars in place of tensors."""
        if mode.current_graph() is not None:
            raise RuntimeError("as_numpy_iterator works only in eager mode")
        if any(isinstance(spec, DatasetSpec) for spec in self._structure.specs):
            raise TypeError("NumPy cannot hold datasets: flatten them with `flat_map`")
        return NumpyIterator(iter(self))

    def reduce(self, initial_state: Any, reduce_func: _Function, name: str | None = None) -> Any:
        """The last of the states that `reduce_func(state, element)` gives, one after another."""
        initial = as_element(initial_state)
        state, earlier = Structure.of(initial), None

        while state != earlier:  # A state whose shape changes needs a more general trace.
            step = Traced(reduce_func, Structure((state.spec, self.element_spec)))
            state, earlier = state.common(step.gives, "the initial state and the next"), state

        def last(dataset: Dataset, step: Traced, *leaves: Any) -> Element:
            elements = dataset._state.elements()
            return functools.reduce(lambda old, x: step(old + x), elements, list(leaves))

        return state.pack(computed(last, state, self, step, *nest.flatten(initial), name="Reduce"))

    def get_single_element(self, name: str | None = None) -> Any:
        """The only element."""

        def only(dataset: Dataset) -> Element:
            found: list[Element] = list(itertools.islice(dataset._state.elements(), 2))
            if len(found) != 1:
                amount = "more than one element" if found else "no element"
                raise errors.InvalidArgumentError(f"the dataset has {amount}")
            return found[0]

        return self._structure.pack(computed(only, self._structure, self, name="SingleElement"))

    def cardinality(self) -> Tensor:
        """The number of elements, or `INFINITE_CARDINALITY`, or `UNKNOWN_CARDINALITY`."""
        (size,) = computed(lambda x: [convert(x._state.size, dtypes.int64)], _COUNT, self)
        return size  # type: ignore[no-any-return]

    def __len__(self) -> int:
        if mode.current_graph() is not None:
            raise TypeError("len() of a dataset works only in eager mode: use `cardinality`")

        size = int(self.cardinality())
        if size < 0:
            kind = "infinite" if size == pipeline.INFINITE else "unknown"
            raise TypeError(f"the length of the dataset is {kind}")
        return size

    def __bool__(self) -> bool:
        return True


class DatasetSpec(HostedSpec):
    """The spec of a dataset, as in an `input_signature`."""

    _value_class = Dataset

    def __init__(self, element_spec: Any, dataset_shape: Any = ()) -> None:
        refuse(dataset_shape=dataset_shape if TensorShape(dataset_shape) != [] else None)
        super().__init__(element_spec)


Dataset._spec_class = DatasetSpec

_COUNT = Structure(TensorSpec([], dtypes.int64))


class NumpyIterator:
    """What `as_numpy_iterator` gives."""

    def __init__(self, iterator: Iterator) -> None:
        self._cursor, self._pack = iterator._state, iterator._structure.pack

    def __iter__(self) -> NumpyIterator:
        return self

    def __next__(self) -> Any:
        element = self._cursor.take()
        if element is None:
            raise StopIteration
        return self._pack([x.numpy() if isinstance(x, Tensor) else x for x in element])

    def next(self) -> Any:
        """The next element."""
        return self.__next__()


def _is_dataset(value: Any) -> bool:
    return isinstance(value, Dataset)


def _processors() -> int:
    return os.cpu_count() or 1
