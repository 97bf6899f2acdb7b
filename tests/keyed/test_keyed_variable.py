"""`KeyedVariable`: its rows, its limits, its mistakes and its files."""

import copy
import gc
import pickle
from pathlib import Path

import numpy as np
import pytest
from keyed_model import as_dict, slot_of

import highlevel as hl
import highlevel.compat.v1 as v1
import rawops
from highlevel import KeyedVariable, errors, initializers

KEPT = Path(__file__).parents[1] / "files/keyed1.safetensors"
INITIAL = {7: [0.7956904, 0.15052664], b"?": [0.91628605, 0.31320578]}  # From its seed.


def test_a_read_never_writes():
    table = KeyedVariable([2], initializer=[1.0, 2.0])

    assert hl.nn.embedding_lookup(table, [[2**40], [-1]]).numpy().tolist() == [[[1, 2]]] * 2
    assert hl.gather(table, np.int32(3)).shape == [2] and table.sparse_read([]).shape == [0, 2]
    assert table.size() == 0 and not table.contains(3)
    assert hl.norm(hl.nn.embedding_lookup(table, [3], max_norm=1.0)).numpy() == pytest.approx(1)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float64", "int8", "uint32", "int64"])
@pytest.mark.parametrize("shape", [[], [0], [1], [2, 5], [5000]])
def test_rows_of_any_shape_and_number(dtype, shape):
    table = KeyedVariable(shape, hl.string, dtype, initializers.Ones)
    table.scatter_add(["a", "b", "a"], hl.ones([3, *shape], dtype)).scatter_sub("b", 2)

    rows = table.sparse_read(["a", "b", "c"])
    assert rows.dtype == dtype and table.shape.as_list() == [None, *shape]
    for row, value in zip(hl.cast(rows, hl.int32).numpy(), [3, 0, 1], strict=True):
        np.testing.assert_array_equal(row, np.full(shape, value))


@pytest.mark.parametrize(
    "start, mean, spread, bound",
    [
        (initializers.RandomUniform(1, 3), 2, 0.577, 1),
        (initializers.RandomNormal(-1, 2), -1, 2, np.inf),
        (initializers.TruncatedNormal(0, 1), 0, 0.88, 2),
        (initializers.GlorotUniform(), 0, 0.354, 0.613),
        (v1.random_uniform_initializer(), 0.5, 0.289, 0.5),
    ],
)
def test_random_rows_follow_their_distribution(start, mean, spread, bound):
    hl.random.set_seed(1)
    rows = KeyedVariable([8], initializer=start).sparse_read(np.arange(5000) << 32).numpy()

    assert abs(rows.mean() - mean) < 0.02 * spread and abs(rows - mean).max() <= bound
    assert rows.std(0) == pytest.approx(spread, 0.05)
    assert abs(np.corrcoef(rows[1:, 0], rows[:-1, 0])[0, 1]) < 0.05


def test_a_random_row_depends_only_on_the_seed_and_the_key():
    def rows(seed, keys):
        return KeyedVariable([4], initializer=initializers.RandomNormal(seed=seed)).sparse_read(
            keys
        )

    many = rows(1, np.arange(20_000)).numpy()
    assert rows(1, [19_999, 3]).numpy().tolist() == many[[19_999, 3]].tolist()
    assert (rows(2, 3).numpy() != many[3]).all()

    def unseeded(in_graph):
        with hl.Graph().as_default() if in_graph else hl.name_scope("eager"):
            hl.random.set_seed(7)
            pair = [rows(None, 3), rows(None, 3)]
            return np.array(hl.Session().run(pair) if in_graph else pair)

    for first, again in ((unseeded(way), unseeded(way)) for way in (False, True)):
        assert (first == again).all() and (first[0] != first[1]).all()


def test_an_update_of_more_keys_than_max_rows_keeps_the_last():
    table = KeyedVariable([], max_rows=3)
    table.scatter_add([1, 2], 1.0).scatter_add([1, 3, 4, 5, 1], 1.0)
    assert list(as_dict(table).items()) == [(4, 1), (5, 1), (1, 3)]


def test_a_crowded_count_admits_early_but_never_late():
    table, keys = KeyedVariable([], min_count=300, max_rows=10**5), np.arange(400_000)
    for _ in range(298):
        table.scatter_add([-1, -1], 1.0)

    table.scatter_add(keys, 1.0).scatter_add(-1, 1.0)
    assert table.size() <= 3
    assert table.scatter_add(-1, 1.0).contains(-1)

    pairs = KeyedVariable([], min_count=2, max_rows=10**5)
    pairs.scatter_add(keys, 1.0).scatter_add(keys + 10**9, 1.0)
    assert 0 < pairs.size() < 2000
    assert pairs.scatter_add(keys[:90_000], 1.0).contains(keys[:90_000]).numpy().all()


@pytest.mark.parametrize("max_rows, min_count", [(None, 3), (5, 3), (5, 17), (None, 2), (5, 1)])
def test_a_restore_into_other_limits_keeps_the_newest_rows_and_the_counts(
    tmp_path, max_rows, min_count
):
    table = KeyedVariable([], min_count=3)
    for key in [*range(8), *range(8), *range(8), 0, 99, 99]:
        table.scatter_add(key, 1.0)
    hl.save(tmp_path / "t", {"t": table})

    other = KeyedVariable([], max_rows=max_rows, min_count=min_count)
    hl.load(tmp_path / "t", into={"t": other})
    assert sorted(as_dict(other)) == ([0, 4, 5, 6, 7] if max_rows else list(range(8)))

    for _ in range(max(min_count - 2, 1)):
        assert not other.contains(99)
        other.scatter_add(99, 1.0)
    assert other.contains(99)


@pytest.mark.parametrize(
    "change, error, message",
    [
        (lambda t: t.scatter_add([8, 9], [[1.0]] * 2), errors.InvalidArgumentError, r"\[2,2\]"),
        (lambda t: t.scatter_add(["a"], 1.0), TypeError, "keys must be int64"),
        (lambda t: t.scatter_add([1.5], 1.0), TypeError, "keys must be int64"),
        (lambda t: t.remove(hl.constant([1], hl.uint64)), TypeError, "keys must be int64"),
        (lambda t: t.scatter_add([8], "a"), TypeError, "float32"),
        (lambda t: t.expire(-1), errors.InvalidArgumentError, "0 or more"),
        (lambda t: t + hl.ones(2), TypeError, "does not become a tensor"),
        (
            lambda t: rawops.keyed_scatter_add(t.handle, ["a"], 1.0),
            errors.InvalidArgumentError,
            "keys are int64, not string",
        ),
        (
            lambda t: rawops.keyed_gather(t.handle, np.int64([1]), dtype=hl.int32),
            errors.InvalidArgumentError,
            "rows are float32, not int32",
        ),
        (
            lambda t: rawops.keyed_scatter_slots(t.handle, np.int64(8), [0.0], [1.0], slots=["a"]),
            errors.InvalidArgumentError,
            "one more than",
        ),
        (lambda t: rawops.keyed_import(t.handle, [1]), errors.InvalidArgumentError, "9 tensors"),
        (
            lambda t: rawops.keyed_export(t.handle, dtypes=[hl.int64] * 9),
            errors.InvalidArgumentError,
            r"dtypes\[2\] must be float32",
        ),
        (
            lambda t: rawops.assign_add_variable_op(t.handle, 1.0),
            errors.InvalidArgumentError,
            "that of a keyed variable",
        ),
    ],
)
def test_a_mistake_makes_no_row_and_evicts_none(change, error, message):
    table = KeyedVariable([2], max_rows=1).scatter_add(1, 1.0)

    with pytest.raises(error, match=message):
        change(table)
    assert as_dict(table) == {1: [1, 1]} and table.expire(1) == 0


@pytest.mark.parametrize(
    "options, error, message",
    [
        ({"shape": [None]}, ValueError, "one row"),
        ({"shape": [2**23]}, errors.InvalidArgumentError, "at most 16777216 bytes"),
        ({"shape": [1] * 31}, errors.InvalidArgumentError, "at most 30"),
        ({"key_dtype": hl.int32}, TypeError, "int64 or string"),
        ({"dtype": hl.bool}, TypeError, "numbers"),
        ({"max_rows": 0}, ValueError, "max_rows"),
        ({"min_count": 0}, ValueError, "min_count"),
        ({"initializer": [1.0] * 3}, ValueError, r"shape \(2,\)"),
        ({"initializer": hl.random.normal}, TypeError, "nothing but the key"),
        ({"initializer": initializers.RandomUniform, "dtype": hl.int32}, ValueError, "floats"),
    ],
)
def test_bad_settings_are_refused(options, error, message):
    with pytest.raises(error, match=message):
        KeyedVariable(**{"shape": [2]} | options)


def test_raw_ops_share_by_name_and_check_their_settings():
    def handle(**attrs):
        return rawops.keyed_handle_op(
            key_dtype=hl.int64, row_shape=[], **{"initial": 0, "scale": 0} | attrs
        )

    rawops.keyed_scatter_add(handle(shared_name="keyed"), np.int64(1), 1)
    assert rawops.keyed_size(handle(shared_name="keyed")) == 1

    for attrs, message in [
        ({"shared_name": "keyed", "max_rows": 1}, "other dtypes, shapes or settings"),
        ({"max_rows": 2**31}, "max_rows"),
        ({"initial": [0]}, "a scalar or a row"),
        ({"scale": 0.5}, "scale must"),
        ({"min_count": 2**17}, "min_count"),
        ({"distribution": "normal"}, "for random rows a float"),
    ]:
        with pytest.raises(errors.InvalidArgumentError, match=message):
            handle(**attrs)

    crowded = handle()
    with pytest.raises(errors.InvalidArgumentError, match="at most 32 slots"):
        for number in range(33):
            rawops.keyed_scatter_slots(crowded, np.int64(1), [0], [1, 1], slots=[str(number)])

    rawops.destroy_resource_op(crowded)
    assert not rawops.var_is_initialized_op(crowded)
    with pytest.raises(errors.FailedPreconditionError, match="destroyed"):
        rawops.keyed_size(crowded)


def test_a_function_runs_every_update_in_order():
    made = []

    @hl.function
    def count(words):
        if not made:
            made.append(KeyedVariable([], hl.string, hl.int32, max_rows=2))
        before = made[0].sparse_read(words)
        made[0].scatter_add(words, 1).remove("the")
        return before, made[0].sparse_read(words)

    count(hl.constant(["the", "cat"]))
    assert np.array(count(hl.constant(["cat", "the"]))).tolist() == [[1, 0], [2, 0]]


def test_each_session_has_rows_of_its_own(tmp_path):
    with hl.Graph().as_default():
        with pytest.raises(ValueError, match="known at once"):
            KeyedVariable([], initializer=hl.placeholder(hl.float32))

        table = KeyedVariable([2], initializer=hl.constant(1.0))
        add, rows, saver = table.scatter_add([5], 1.0), table.sparse_read([5]), v1.train.Saver()
        first, second = hl.Session(), hl.Session()

        assert rows.shape == [1, 2] and table.items()[1].shape.as_list() == [None, 2]
        assert first.run([add, rows])[1].tolist() == [[2, 2]]
        assert second.run([rows, table.contains([5]), table.expire(0)])[0].tolist() == [[1, 1]]

        saver.restore(second, saver.save(first, tmp_path / "c"))
        assert second.run(rows).tolist() == [[2, 2]]
        with pytest.raises(TypeError, match="in a graph"):
            pickle.dumps(table)


def test_it_is_one_of_a_modules_variables_and_is_freed_when_dropped():
    module = hl.Module()
    module.rows, module.frozen = KeyedVariable([], name="ids"), KeyedVariable([], trainable=False)
    module.rows.scatter_add(3, 1.0)

    assert module.trainable_variables == (module.rows,) and len(module.variables) == 2
    assert repr(module.rows) == "<KeyedVariable 'ids' shape=(None,) key_dtype=int64 dtype=float32>"
    assert [part.numpy().tolist() for part in hl.snapshot(module)["rows"]] == [[3], [1]]

    twin = copy.deepcopy(module)
    twin.rows.scatter_add(3, 1.0)
    assert (as_dict(module.rows), as_dict(twin.rows)) == ({3: 1}, {3: 2})
    assert not twin.frozen.trainable

    del module, twin
    gc.collect()
    assert KeyedVariable([], name="ids").name == "ids"


def test_a_file_of_the_first_version_reads_the_same():
    start = initializers.RandomUniform(0, 1)
    numbers = KeyedVariable([2], initializer=start)
    words = KeyedVariable([2], hl.string, initializer=start, max_rows=9)
    hl.load(KEPT, into={"numbers": numbers, "words": words})

    for table, (old, new, unknown) in (numbers, [-5, 2**40, 7]), (words, [b"", b"new", b"?"]):
        assert as_dict(table) == {old: [1, 1], new: [2, 2]}
        assert slot_of(table).sparse_read([old, new]).numpy().tolist() == [[5, 5], [6, 6]]
        assert table.expire(1) == 1 and table.contains(new)
        assert table.sparse_read(unknown).numpy() == pytest.approx(INITIAL[unknown])

    plain = hl.load(KEPT)
    assert plain["numbers-keys"].numpy().tolist() == [-5, 2**40]
    assert plain["numbers-values"].numpy().tolist() == [[1, 1], [2, 2]]


@pytest.mark.parametrize(
    "name, value, error, message",
    [
        ("format", np.int64([2]), errors.UnimplementedError, "version 2"),
        ("format", np.int64([1, 0, 3]), errors.InvalidArgumentError, "counts"),
        ("counts", np.zeros(3, "int32"), errors.InvalidArgumentError, "counts"),
        ("keys", np.int64([1, 2]), errors.InvalidArgumentError, "keys are not string"),
        ("key_ends", np.int64([0, 0]), errors.InvalidArgumentError, "same as another"),
        ("key_ends", np.int64([0, 4]), errors.InvalidArgumentError, "out of place"),
        ("ages", np.int64([0, -1]), errors.InvalidArgumentError, "ages is -1"),
        ("values", np.ones((2, 3), "float32"), errors.InvalidArgumentError, r"\[2,2\]"),
        ("slot_ids", np.arange(33), errors.InvalidArgumentError, "32 slots"),
        ("slots", None, errors.NotFoundError, "words-slots"),
    ],
)
def test_a_damaged_file_changes_nothing(tmp_path, name, value, error, message):
    tensors = hl.load(KEPT) | {f"words-{name}": value}
    hl.save(tmp_path / "bad", {key: item for key, item in tensors.items() if item is not None})
    numbers, words = KeyedVariable([2]), KeyedVariable([2], hl.string).scatter_add("a", 1.0)

    with pytest.raises(error, match=message):
        hl.load(tmp_path / "bad", into={"numbers": numbers, "words": words})
    assert numbers.size() == 0 and as_dict(words) == {b"a": [1, 1]}
