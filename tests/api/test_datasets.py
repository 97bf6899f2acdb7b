"""Datasets give the same elements in eager mode, in `function` and in a session."""

import collections
import functools
import random

import numpy as np
import pytest

Pair = collections.namedtuple("Pair", "a b")
ROWS = np.arange(12, dtype=np.float32).reshape(6, 2)


def plain(value):
    """Python's numbers, bytes and lists, in the same tuples and dicts."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if hasattr(value, "dense_shape"):
        return tuple(map(plain, (value.indices, value.values, value.dense_shape)))
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    return value if value is None else np.asarray(value, None).tolist()


def listed(dataset):
    return list(map(plain, dataset))


def drained(tf, session, element):
    found = []
    with pytest.raises(tf.errors.OutOfRangeError):
        while True:
            found.append(plain(session.run(element)))
    return found


def ragged(tf, D):
    return D.range(1, 4).map(lambda n: tf.fill([n], n))


def sparse(tf):
    return tf.SparseTensor([[0, 1], [2, 0], [2, 2]], [1, 2, 3], [3, 3])


def pairs(limit):
    yield from ((i, [i] * i) for i in range(limit))


# A name, the dataset, its elements and its cardinality.
CASES = {
    "range": (lambda tf, D: D.range(7, 0, -3), [7, 4, 1], 3),
    "empty range": (lambda tf, D: D.range(3, 1).repeat(), [], 0),
    "typed range": (lambda tf, D: D.range(2, output_type=tf.float32).batch(2), [[0.0, 1.0]], 1),
    "tensors": (lambda tf, D: D.from_tensors(([1, 2], {"a": "x"})), [([1, 2], {"a": b"x"})], 1),
    "slices": (
        lambda tf, D: D.from_tensor_slices({"b": [[1], [2]], "a": Pair(["x", "y"], [True, False])}),
        [{"a": (b"x", True), "b": [1]}, {"a": (b"y", False), "b": [2]}],
        2,
    ),
    "gathered": (
        lambda tf, D: D.from_tensor_slices(ROWS).skip(1).shard(2, 0).repeat(2).batch(4),
        [[[2, 3], [6, 7], [10, 11], [2, 3]], [[6, 7], [10, 11]]],
        2,
    ),
    "whole batches": (
        lambda tf, D: D.range(5).map(lambda x: -x).batch(2, True),
        [[0, -1], [-2, -3]],
        2,
    ),
    "unbatch": (lambda tf, D: D.range(5).batch(2, True).unbatch(), [0, 1, 2, 3], 4),
    "unbatch unknown": (lambda tf, D: D.range(3).batch(2).unbatch(), [0, 1, 2], -2),
    "map spreads tuples": (
        lambda tf, D: D.range(2).enumerate(5).map(lambda i, x: [i + x, [x, x], "s"]),
        [(5, [0, 0], b"s"), (7, [1, 1], b"s")],
        2,
    ),
    "named tuples stay whole": (
        lambda tf, D: D.from_tensors(Pair(1, 2)).map(lambda pair: pair.a - pair.b),
        [-1],
        1,
    ),
    "filter": (lambda tf, D: D.range(7).filter(lambda x: tf.equal(x % 3, 0)), [0, 3, 6], -2),
    "take_while": (lambda tf, D: D.range(7).repeat().take_while(lambda x: x < 2), [0, 1], -2),
    "endless": (lambda tf, D: D.range(2).repeat().skip(1).take(4), [1, 0, 1, 0], 4),
    "take and skip all": (
        lambda tf, D: D.range(2).take(-1).concatenate(D.range(9).skip(-1)),
        [0, 1],
        2,
    ),
    "zip": (
        lambda tf, D: D.zip({"a": D.range(9), "b": (D.range(2), D.range(1).repeat())}),
        [{"a": 0, "b": (0, 0)}, {"a": 1, "b": (1, 0)}],
        2,
    ),
    "concatenate": (
        lambda tf, D: D.from_tensors([1]).concatenate(D.from_tensors([2, 3])).cache().prefetch(1),
        [[1], [2, 3]],
        2,
    ),
    "flat_map": (lambda tf, D: D.range(4).flat_map(lambda n: D.range(n)), [0, 0, 1, 0, 1, 2], -2),
    "interleave": (
        lambda tf, D: D.range(1, 6).interleave(lambda n: D.from_tensors(n).repeat(n), 2, 2),
        [1, 2, 2, 3, 3, 3, 4, 4, 5, 5, 4, 4, 5, 5, 5],
        -2,
    ),
    "window": (
        lambda tf, D: D.range(7).window(2, 2, 3).flat_map(lambda run: run.batch(9)),
        [[0, 3], [2, 5], [4], [6]],
        -2,
    ),
    "whole windows": (
        lambda tf, D: (
            D.range(9)
            .window(2, 4, drop_remainder=True)
            .map(lambda w: w.reduce(np.int64(0), tf.add))
        ),
        [1, 9],
        2,
    ),
    "padded": (lambda tf, D: ragged(tf, D).padded_batch(2), [[[1, 0], [2, 2]], [[3, 3, 3]]], 2),
    "padded as told": (
        lambda tf, D: (
            ragged(tf, D)
            .map(lambda x: (x, x[0], tf.as_string(x)))
            .padded_batch(2, ([3], [], [None]), (np.int64(-1), None, "?"), True)
        ),
        [([[1, -1, -1], [2, 2, -1]], [1, 2], [[b"1", b"?"], [b"2", b"2"]])],
        1,
    ),
    "sparse rows": (
        lambda tf, D: D.from_tensor_slices(sparse(tf)).map(tf.sparse.to_dense),
        [[0, 1, 0], [0, 0, 0], [2, 0, 3]],
        3,
    ),
    "sparse batches": (
        lambda tf, D: D.from_tensor_slices(sparse(tf)).batch(3).unbatch().skip(1).batch(2),
        [([[1, 0], [1, 2]], [2, 3], [2, 3])],
        -2,
    ),
    "generator": (
        lambda tf, D: D.from_generator(pairs, (tf.int32, tf.float32), ([], [None]), args=[3]),
        [(0, []), (1, [1]), (2, [2, 2])],
        -2,
    ),
    "generator of dicts": (
        lambda tf, D: D.from_generator(
            lambda: [{"s": "é"}], output_signature={"s": tf.TensorSpec([], tf.string)}
        ).apply(lambda dataset: dataset.repeat(2)),
        [{"s": "é".encode()}] * 2,
        -2,
    ),
    "numpy in map": (
        lambda tf, D: D.range(2).map(lambda x: tf.numpy_function(np.square, [x + 2], tf.int64)),
        [4, 9],
        2,
    ),
}
each_case = pytest.mark.parametrize("make, expected, size", CASES.values(), ids=list(CASES))


@each_case
def test_elements_in_eager_mode(tf, make, expected, size):
    dataset = make(tf, tf.data.Dataset)
    assert listed(dataset) == listed(dataset) == expected
    assert dataset.cardinality() == size

    for element in dataset:
        pairs = zip(tf.nest.flatten(dataset.element_spec), tf.nest.flatten(element), strict=True)
        assert all(spec.is_compatible_with(leaf) for spec, leaf in pairs)


@each_case
def test_elements_in_a_function(tf, make, expected, size):
    @tf.function(autograph=False)
    def first_elements():
        iterator = iter(make(tf, tf.data.Dataset))
        return [next(iterator) for _ in expected], iterator.get_next_as_optional().has_value()

    for _ in range(2):
        elements, has_more = first_elements()
        assert listed(elements) == expected and not has_more


@each_case
def test_elements_in_a_session(tf, v1, v1_session, make, expected, size):
    iterator = v1.data.make_initializable_iterator(make(v1, v1.data.Dataset))
    element = iterator.get_next()

    for _ in range(2):
        v1_session.run(iterator.initializer)
        assert drained(tf, v1_session, element) == expected


STAGES = {
    "take": lambda items, n: items[:n],
    "skip": lambda items, n: items[n:],
    "repeat": lambda items, n: items * n,
    "prefetch": lambda items, n: items,
}


@pytest.mark.parametrize("seed", range(20))
def test_random_pipelines_agree_with_lists(tf, seed):
    draw = random.Random(seed)
    items = list(range(draw.randrange(40)))
    dataset = tf.data.Dataset.from_tensor_slices(np.int64(items))

    for name in draw.choices([*STAGES, "shard", "map", "batch", "cache"], k=5):
        n = draw.randrange(1, 30 if name == "take" else 4)
        if name in STAGES:
            dataset, items = getattr(dataset, name)(n), STAGES[name](items, n)
        elif name == "shard":
            dataset, items = dataset.shard(n, n - 1), items[n - 1 :: n]
        elif name == "map":
            dataset, items = dataset.map(functools.partial(tf.add, y=n)), [x + n for x in items]
        elif name == "batch":
            dataset = dataset.batch(n).map(tf.reduce_sum)
            items = [sum(items[i : i + n]) for i in range(0, len(items), n)]
        else:
            dataset = dataset.cache()
    assert listed(dataset) == listed(dataset) == items and len(dataset) == len(items)


def test_specs(tf):
    Spec, rows = tf.TensorSpec, tf.data.Dataset.from_tensor_slices(ROWS)
    assert rows.batch(4).element_spec == Spec([None, 2])
    assert rows.batch(4, True).element_spec == Spec([4, 2])
    assert (
        rows.padded_batch(4, [tf.constant(5, tf.int64)][0:1], 1.0, True).element_spec.shape[0] == 4
    )
    assert rows.concatenate(rows.map(lambda x: x[:1])).element_spec == Spec([None])
    assert rows.window(2).element_spec == tf.data.DatasetSpec(Spec([2]))
    assert iter(rows).element_spec == Spec([2])


def test_none_is_a_leaf(tf):
    dataset = tf.data.Dataset.from_tensor_slices(([1, 2], None))
    assert listed(dataset.map(lambda x, y: (x, y)).batch(2).unbatch()) == [(1, None), (2, None)]
    assert listed(dataset.batch(2)) == [([1, 2], None)]


def test_shuffle(tf):
    numbers = tf.data.Dataset.range(50)
    shuffled = numbers.shuffle(5, seed=1)
    first, second = listed(shuffled), listed(shuffled)

    assert first != second and sorted(first) == sorted(second) == list(range(50))
    assert all(number < place + 5 for place, number in enumerate(first))
    assert listed(numbers.shuffle(5, seed=1).repeat(2)) == first + second

    fixed = numbers.shuffle(50, reshuffle_each_iteration=False)
    assert listed(fixed) == listed(fixed) != listed(numbers.shuffle(50))


def test_the_global_seed_repeats_a_shuffle(tf):
    def order():
        tf.random.set_seed(3)
        return listed(tf.data.Dataset.range(30).shuffle(30))

    try:
        assert order() == order()
    finally:
        tf.random.set_seed(None)


def test_a_shuffle_is_uniform(tf):
    orders = tf.data.Dataset.range(3).shuffle(3, seed=0).batch(3).repeat(1200)
    counts = collections.Counter(map(tuple, orders.as_numpy_iterator()))
    assert len(counts) == 6 and min(counts.values()) > 150


def test_map_is_traced_once_and_follows_variables(tf):
    offset, traces = tf.Variable(0.0), []

    def shifted(x):
        traces.append(x)
        return x + offset

    dataset = tf.data.Dataset.from_tensor_slices([1.0, 2.0]).map(shifted)
    offset.assign(10)
    assert listed(dataset) == [11, 12] and len(traces) == 1


def test_only_a_whole_pass_is_cached(tf):
    calls = tf.Variable(0)
    dataset = tf.data.Dataset.range(3).map(lambda _: calls.assign_add(1) + 0).cache()
    listed(dataset.take(1))

    first = listed(dataset)
    assert len(first) == 3 and listed(dataset) == first


def test_reduce(tf):
    dataset = tf.data.Dataset.from_tensor_slices([[1], [2], [3]])

    def joined():
        return dataset.reduce(
            (tf.zeros([0], tf.int32), 0), lambda s, x: (tf.concat([s[0], x], 0), s[1] + 1)
        )

    assert plain(joined()) == plain(tf.function(joined)()) == ([1, 2, 3], 3)


def test_one_trace_serves_all_like_datasets_and_iterators(tf):
    total = tf.function(lambda dataset: dataset.take(3).reduce(np.int64(0), tf.add))
    step = tf.function(lambda iterator: next(iterator))

    for start in range(3):
        dataset = tf.data.Dataset.range(start, 9)
        iterator = iter(dataset)
        assert total(dataset) == 3 * start + 3
        assert [step(iterator), next(iterator), step(iterator)] == [start, start + 1, start + 2]
    assert total.experimental_get_tracing_count() == step.experimental_get_tracing_count() == 1


def test_a_function_takes_and_gives_datasets(tf):
    spec = tf.data.DatasetSpec(tf.TensorSpec([None], tf.int64))
    scaled = tf.function(lambda d, k: d.map(lambda x: x * k), [spec, tf.TensorSpec([], tf.int64)])
    pairs = tf.data.Dataset.range(4).batch(2, True)

    twice, thrice = scaled(pairs, 2), scaled(pairs, 3)
    assert listed(twice) == [[0, 2], [4, 6]] and listed(thrice) == [[0, 3], [6, 9]]
    assert not spec.is_compatible_with(pairs.unbatch()) and not spec.is_compatible_with(1)


@pytest.mark.parametrize("name", ["slices", "sparse batches", "padded", "generator", "empty range"])
def test_a_for_statement_becomes_a_loop(tf, name):
    make, expected, _ = CASES[name]

    @tf.function
    def count(dataset):
        total = 0
        for _ in dataset:
            total += 1
        return total

    assert count(make(tf, tf.data.Dataset)) == len(expected)


def test_a_loop_that_breaks_leaves_the_rest_in_its_iterator(tf):
    @tf.function
    def sum_up_to(iterator, last):
        total = tf.constant(0, tf.int64)
        for window in iterator:
            for x in window:
                total += x
            if total >= last:
                break
        return total

    iterator = iter(tf.data.Dataset.range(8).window(2))
    assert sum_up_to(iterator, 6) == 6 and listed(next(iterator)) == [4, 5]


def test_python_control_flow_in_map(tf):
    def clipped(x):
        if x > 1:
            return -x
        return x

    assert listed(tf.data.Dataset.range(4).map(clipped)) == [0, 1, -2, -3]


def test_the_end_of_an_iterator(tf):
    iterator = iter(tf.data.Dataset.range(1))
    assert iterator.get_next_as_optional().get_value() == 0

    for get in (iterator.get_next, tf.function(lambda: next(iterator))):
        with pytest.raises(tf.errors.OutOfRangeError):
            get()
    with pytest.raises(tf.errors.InvalidArgumentError):
        iterator.get_next_as_optional().get_value()
    assert list(iterator) == []


@pytest.mark.parametrize("stage", ["repeat", "take", "prefetch", "batch"])
def test_a_pass_goes_on_after_an_error(tf, stage):
    dataset = tf.data.Dataset.from_tensor_slices(["1", "x", "3"]).map(tf.strings.to_number)
    iterator = iter(getattr(dataset, stage)(1 if stage == "batch" else 3))

    assert next(iterator) == 1
    with pytest.raises(tf.errors.InvalidArgumentError):
        next(iterator)
    assert next(iterator) == 3


def test_no_gradient_flows_through_a_dataset(tf):
    v = tf.Variable([1.0, 2.0])
    with tf.GradientTape() as tape:
        (y,) = tf.data.Dataset.from_tensors(v * 2).map(lambda x: x * v)
    assert plain(y) == [2, 8] and tape.gradient(y, v) is None


REFUSALS = {
    "rows differ": (lambda tf, D: D.from_tensor_slices(([1], [1, 2])), ValueError),
    "no rows": (lambda tf, D: D.from_tensor_slices(1), ValueError),
    "nothing": (lambda tf, D: D.from_tensor_slices(()), ValueError),
    "no arguments": (lambda tf, D: D.range(), ValueError),
    "step 0": (lambda tf, D: D.range(0, 1, 0), "InvalidArgumentError"),
    "batch 0": (lambda tf, D: D.range(3).batch(0), "InvalidArgumentError"),
    "half a count": (lambda tf, D: D.range(3).take(1.5), TypeError),
    "shuffle 0": (lambda tf, D: D.range(3).shuffle(0), "InvalidArgumentError"),
    "no such shard": (lambda tf, D: D.range(3).shard(2, 2), "InvalidArgumentError"),
    "shapes differ": (lambda tf, D: ragged(tf, D).batch(2), "InvalidArgumentError"),
    "padding too short": (lambda tf, D: ragged(tf, D).padded_batch(3, [2]), "DataLossError"),
    "padding of another rank": (lambda tf, D: ragged(tf, D).padded_batch(3, [2, 2]), ValueError),
    "padding no scalar": (
        lambda tf, D: ragged(tf, D).padded_batch(3, None, tf.ones([2], tf.int64)),
        (TypeError, ValueError),
    ),
    "padding sparse": (lambda tf, D: D.from_tensors(sparse(tf)).padded_batch(1), TypeError),
    "no predicate": (lambda tf, D: D.range(3).filter(lambda x: x), ValueError),
    "no dataset": (lambda tf, D: D.range(3).flat_map(lambda x: None), TypeError),
    "apply no dataset": (lambda tf, D: D.range(3).apply(lambda x: 1), TypeError),
    "zip no dataset": (lambda tf, D: D.zip((D.range(3), 1)), TypeError),
    "dtypes differ": (lambda tf, D: D.range(3).concatenate(D.from_tensors(1.0)), TypeError),
    "state changes dtype": (lambda tf, D: D.range(3).reduce(0.0, lambda s, x: x), TypeError),
    "no signature": (lambda tf, D: D.from_generator(list), TypeError),
    "bad signature": (lambda tf, D: D.from_generator(list, output_signature=tf.int32), TypeError),
    "no generator": (lambda tf, D: D.from_generator([1], tf.int32), TypeError),
    "wrong shape": (
        lambda tf, D: D.from_generator(lambda: [[1]], tf.int32, []),
        "InvalidArgumentError",
    ),
    "wrong structure": (
        lambda tf, D: D.from_generator(lambda: [1], (tf.int32,) * 2),
        "InvalidArgumentError",
    ),
    "no files": (lambda tf, D: D.list_files("no such file*"), "InvalidArgumentError"),
    "several": (lambda tf, D: D.range(2).get_single_element(), "InvalidArgumentError"),
    "endless length": (lambda tf, D: len(D.range(2).repeat()), TypeError),
    "numpy of datasets": (lambda tf, D: D.range(2).window(1).as_numpy_iterator(), TypeError),
}


@pytest.mark.parametrize("make, error", REFUSALS.values(), ids=list(REFUSALS))
def test_bad_datasets_are_refused(tf, make, error):
    with pytest.raises(getattr(tf.errors, error) if isinstance(error, str) else error):
        for _ in make(tf, tf.data.Dataset):
            pass


# Sessions.


def test_each_session_has_its_own_pass(tf, v1):
    with v1.Graph().as_default():
        element = v1.data.Dataset.range(3).make_one_shot_iterator().get_next()
        with v1.Session() as first, v1.Session() as second:
            assert [first.run(element), first.run(element), second.run(element)] == [0, 1, 0]
            assert drained(tf, first, element) == [2]


def test_the_initializer_is_fed_and_map_uses_the_sessions_variables(tf, v1, v1_session):
    rows, size, scale = (
        v1.placeholder(tf.float32, [None]),
        v1.placeholder(tf.int64, []),
        v1.Variable(2.0),
    )
    dataset = v1.data.Dataset.from_tensor_slices(rows).map(lambda x: x * scale).batch(size)
    iterator = dataset.make_initializable_iterator()
    element = iterator.get_next()

    with pytest.raises(tf.errors.FailedPreconditionError):
        v1_session.run(element)
    v1_session.run(scale.initializer)
    v1_session.run(iterator.initializer, {rows: [1, 2, 3], size: 2})
    assert drained(tf, v1_session, element) == [[2, 4], [6]]


def test_one_iterator_for_several_datasets(tf, v1, v1_session):
    first, second = v1.data.Dataset.range(2), v1.data.Dataset.range(5, 7)
    iterator = v1.data.Iterator.from_structure(
        first.output_types, first.output_shapes, None, first.output_classes
    )
    element = iterator.get_next()

    for dataset, expected in [(first, [0, 1]), (second, [5, 6])]:
        v1_session.run(iterator.make_initializer(dataset))
        assert drained(tf, v1_session, element) == expected
    with pytest.raises(TypeError):
        iterator.make_initializer(first.batch(2))
    with pytest.raises(ValueError):
        v1_session.run(iterator.initializer)


def test_a_fed_handle_picks_the_iterator(tf, v1, v1_session):
    handle, D = v1.placeholder(tf.string, []), v1.data.Dataset
    element = v1.data.Iterator.from_string_handle(handle, tf.int64, []).get_next()
    datasets = D.range(9), D.range(10, 19), D.from_tensors("text")
    a, b, c = v1_session.run([d.make_one_shot_iterator().string_handle() for d in datasets])

    assert [v1_session.run(element, {handle: h}) for h in (a, b, a)] == [0, 10, 1]
    for wrong in (c, b"nonsense"):
        with pytest.raises(tf.errors.InvalidArgumentError):
            v1_session.run(element, {handle: wrong})


def test_a_sessions_dataset_needs_an_iterator(v1, v1_session):
    dataset = v1.data.Dataset.range(3)
    for use in (iter, lambda dataset: dataset.as_numpy_iterator()):
        with pytest.raises(RuntimeError):
            use(dataset)


# Files.


@pytest.mark.parametrize("compression", ["", "GZIP", "ZLIB"])
def test_records_come_back(tf, v1, tmp_path, compression):
    records, path = [b"", b"a\0\n", bytes(range(256)) * 3000], str(tmp_path / "records")
    with tf.io.TFRecordWriter(path, tf.io.TFRecordOptions(compression)) as writer:
        for record in records:
            writer.write(record)
            writer.flush()

    dataset = tf.data.TFRecordDataset([path, path], compression)
    assert list(dataset.as_numpy_iterator()) == records * 2
    assert next(dataset.batch(2).as_numpy_iterator()).tolist() == records[:2]
    assert list(v1.python_io.tf_record_iterator(path, compression)) == records


def test_lines_of_several_files(tf, tmp_path):
    for name, text in {
        "a.txt": b"1\r\n\r\n3",
        "b.txt": b"4\n5\n",
        ".c.txt": b"",
        "d": b"6",
    }.items():
        (tmp_path / name).write_bytes(text)
    paths = tf.data.Dataset.list_files(str(tmp_path / "*.txt"), shuffle=False)
    two = [tmp_path / "a.txt", tmp_path / "b.txt"]

    def lines(*arguments, **options):
        return b",".join(tf.data.TextLineDataset(*arguments, **options).as_numpy_iterator())

    assert len(paths) == len(tf.data.Dataset.list_files([str(tmp_path / "*.txt")])) == 3
    assert lines(paths) == lines(two) == b"1,,3,4,5"
    assert lines(two, num_parallel_reads=2) == b"1,4,,5,3"
    assert len(listed(paths.interleave(tf.data.TextLineDataset))) == 5
    with pytest.raises(tf.errors.NotFoundError):
        lines(str(tmp_path / "missing"))


def test_columns_may_be_gathered_in_a_defaultdict(tf):
    columns = collections.defaultdict(list, b=[1, 2], a=[3, 4])
    rows = tf.data.Dataset.from_tensor_slices(columns)
    assert listed(rows) == [{"a": 3, "b": 1}, {"a": 4, "b": 2}]
