"""Lookup tables: files, graphs, checkpoints, transactions and threads."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import highlevel as hl
import highlevel.compat.v1 as v1
import rawops
from highlevel import errors
from highlevel.lookup import KeyValueTensorInitializer, StaticHashTable, TextFileInitializer
from highlevel.lookup.experimental import DenseHashTable, MutableHashTable

LINE, NUMBER = hl.lookup.TextFileIndex.WHOLE_LINE, hl.lookup.TextFileIndex.LINE_NUMBER


def as_dict(table):
    return dict(zip(*(part.numpy().tolist() for part in table.export()), strict=True))


def from_file(path, data, *columns, **options):
    path.write_bytes(data)
    start = TextFileInitializer(path, *(columns or (hl.string, LINE, hl.int64, NUMBER)), **options)
    return as_dict(StaticHashTable(start, hl.zeros([], start.value_dtype)))


def counts(name="counts"):
    return MutableHashTable(hl.string, hl.int64, 0, name=name)


@pytest.mark.parametrize(
    "data", [b"a\nb c\n", b"a\nb c", b"a\r\nb c\r\n", b"a\rb c\r", b"\xef\xbb\xbfa\nb c\n\n\n"]
)
def test_a_vocabulary_reads_alike_however_it_was_saved(tmp_path, data):
    assert from_file(tmp_path / "v", data) == {b"a": 0, b"b c": 1}


def test_columns_sizes_and_offsets(tmp_path):
    path, data = tmp_path / "v", b"7,x,0.5\r\n8,y,2\r\n"
    assert from_file(path, data, hl.int64, 0, hl.float32, 2, delimiter=",") == {7: 0.5, 8: 2}
    assert from_file(path, data, hl.int64, NUMBER, hl.string, 1, 1, ",") == {0: b"x"}
    assert from_file(path, b"a\nb", value_index_offset=5) == {b"a": 5, b"b": 6}


@pytest.mark.parametrize(
    "data, columns, error, message",
    [
        (b"a\n\nb", (), errors.InvalidArgumentError, "line 2: it is empty"),
        (b"a\nb\na", (), errors.FailedPreconditionError, "'a' comes twice"),
        ("a\n".encode("utf-16"), (), errors.InvalidArgumentError, "UTF-16"),
        (b"", (), errors.OutOfRangeError, "it is empty"),
        (b"a\t1\nb", (hl.string, 0, hl.int32, 1), errors.InvalidArgumentError, "line 2: .*2 col"),
        (b"a\tb", (hl.string, 0, hl.int32, 1), errors.InvalidArgumentError, "line 1: .*'b'"),
        (b"a\t1", (hl.string, 0, hl.int32, 1, 2), errors.InvalidArgumentError, "has 1 lines"),
        (b"a\t1", (hl.string, 0, hl.bool, 1), errors.InvalidArgumentError, "text cannot give"),
        (b"a", (hl.string, 0, hl.int64, -1, 1, "::"), errors.InvalidArgumentError, "one byte"),
        (b"a", (hl.string, -3, hl.int64, -1), ValueError, "key_index"),
        (b"a", (hl.string, 0, hl.int32, -1), ValueError, "value_dtype of int64"),
        (b"a", (hl.float32, -2, hl.int64, -1), ValueError, "integer or string"),
        (b"a", (hl.string, 0, hl.int64, -1, 0), ValueError, "vocab_size"),
    ],
)
def test_a_bad_vocabulary_is_named(tmp_path, data, columns, error, message):
    with pytest.raises(error, match=message):
        from_file(tmp_path / "v", data, *columns)


def test_a_missing_file_leaves_the_table_to_be_filled_later(tmp_path):
    with hl.Graph().as_default(), hl.Session() as session:
        start = TextFileInitializer(tmp_path / "words", hl.string, LINE, hl.int64, NUMBER)
        table = StaticHashTable(start, -1)
        assert len(hl.get_collection(hl.GraphKeys.ASSET_FILEPATHS)) == 1

        with pytest.raises(errors.NotFoundError, match="words"):
            session.run(v1.tables_initializer())
        with pytest.raises(errors.FailedPreconditionError, match="tables_initializer"):
            session.run(table[["a"]])

        (tmp_path / "words").write_text("b\na\n")
        session.run([table.initializer, v1.tables_initializer()])
        assert session.run(table[["a", "c"]]).tolist() == [1, -1]
    assert v1.tables_initializer() is None


def test_sparse_keys_give_sparse_values():
    start = KeyValueTensorInitializer(["a"], [3], value_dtype=hl.int64)
    words = hl.SparseTensor([[0], [2]], ["a", "b"], [3])

    assert hl.sparse.to_dense(StaticHashTable(start, -1)[words]).numpy().tolist() == [3, 0, -1]
    vocabulary = hl.lookup.StaticVocabularyTable(start, 1)
    assert hl.sparse.to_dense(vocabulary[words]).numpy().tolist() == [3, 0, 1]
    assert (vocabulary.key_dtype, vocabulary.value_dtype) == (hl.string, hl.int64)
    assert rawops.lookup_table_size_v2(vocabulary.resource_handle) == 1


def test_mistakes_in_making_and_asking():
    start = KeyValueTensorInitializer(["a"], [3])
    table = StaticHashTable(start, -1)

    with pytest.raises(TypeError, match="keys must be string, but got int32"):
        table.lookup(hl.constant([1]))
    with pytest.raises(TypeError, match="its initializer maps string to int32"):
        start.initialize(counts())
    with pytest.raises(TypeError, match="must map string to int64"):
        hl.lookup.StaticVocabularyTable(start, 1)
    with pytest.raises(TypeError, match="integers or strings"):
        hl.lookup.StaticVocabularyTable(None, 1, hl.float32)
    with pytest.raises(ValueError, match="num_oov_buckets"):
        hl.lookup.StaticVocabularyTable(None, 0)
    with pytest.raises(errors.UnimplementedError, match="static table"):
        rawops.lookup_table_insert_v2(table.resource_handle, ["b"], [1])
    with pytest.raises(errors.FailedPreconditionError, match="other data"):
        rawops.initialize_table_v2(table.resource_handle, ["b", "c"], [1, 2])
    with pytest.raises(errors.InvalidArgumentError, match="handle of a table"):
        rawops.lookup_table_size_v2(hl.Variable(1).handle)
    with pytest.raises(errors.NotFoundError, match="key_dtype"):
        MutableHashTable(hl.float32, hl.int64, 0)


def test_a_table_that_is_made_in_a_function_is_made_once():
    made = []

    @hl.function
    def count(word):
        if not made:
            made.append(
                StaticHashTable(KeyValueTensorInitializer(hl.range(2) * 2, ["a", "b"]), "?")
            )
            made.append(counts())
        names, seen = made
        seen.insert(names[word], seen[names[word]] + 1)

    for word in 2, 2, 5:
        count(hl.constant(word))
    assert as_dict(made[1]) == {b"b": 2, b"?": 1}


def test_the_forms_of_tensorflow_1_find_a_table_by_name():
    with hl.Graph().as_default(), hl.Session() as session:
        dtypes = {"key_dtype": hl.int32, "value_dtype": hl.int32}
        handle = rawops.mutable_hash_table(**dtypes, shared_name="old")
        session.run(rawops.lookup_table_insert(handle, [1], [2]))

        assert session.run(handle).tolist() == [b"", b"old"]
        assert session.run(rawops.lookup_table_find(handle, [1, 0], -1)).tolist() == [2, -1]
        with pytest.raises(errors.NotFoundError, match="'other' does not exist"):
            session.run(rawops.lookup_table_size(["", "other"]))
        with pytest.raises(errors.InvalidArgumentError, match="other dtypes"):
            session.run(rawops.hash_table_v2(**dtypes, shared_name="old"))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("spell", [int, lambda key: b"%d" % key])
def test_a_table_agrees_with_a_dict(seed, spell):
    rng, model = np.random.default_rng(seed), {}
    table = MutableHashTable(hl.constant(spell(2**40)).dtype, hl.int64, -1)

    for _ in range(150):
        keys = [spell(key) for key in rng.integers(400, size=rng.integers(1, 60)) << 20 * seed]
        assert table[keys].numpy().tolist() == [model.get(key, -1) for key in keys]
        if rng.random() < 0.5:
            rows = rng.integers(1000, size=len(keys))
            table.insert(keys, rows)
            model.update(zip(keys, rows.tolist(), strict=True))
        else:
            table.remove(keys)
            model = {key: value for key, value in model.items() if key not in keys}
    assert as_dict(table) == model


def test_transactions_make_threads_lose_no_count():
    table, total = counts(), hl.Variable(0)

    def add(word):
        with hl.transaction(table, total):
            table.insert([word], table[[word]] + 1)
            total.assign_add(1)
        (_, values), seen = hl.snapshot([table, total])
        assert values.numpy().sum() == seen

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, "abab" * 50))
    with pytest.raises(ZeroDivisionError), hl.transaction(table):
        table.remove(["a"])
        raise ZeroDivisionError
    assert as_dict(table) == {b"a": 100, b"b": 100}


class Model(hl.Module):
    def __init__(self, row=2):
        self.weight = hl.Variable(0.0)
        self.rows = DenseHashTable(hl.int64, hl.float32, [0.0] * row, -1, -2, 4)
        self.names = StaticHashTable(KeyValueTensorInitializer([1], [2]), 0)


def test_checkpoints_hold_tables_and_restore_all_or_nothing(tmp_path):
    model = Model()
    model.weight.assign(1)
    model.rows.insert(np.arange(9), np.ones((9, 2), np.float32))
    path = hl.train.Checkpoint(model=model).save(tmp_path / "c")
    hl.save(tmp_path / "s", model)

    fresh, late, loaded, unfit = Model(), hl.train.Checkpoint(), Model(), Model(3)
    fresh.rows.insert([77], [[1.0, 1.0]])
    hl.train.Checkpoint(model=fresh).restore(path).assert_consumed()
    late.restore(path)
    late.model = Model()
    hl.load(tmp_path / "s", into=loaded)

    for each in fresh, late.model, loaded:
        assert each.rows[[8, 77]].numpy().tolist() == [[1, 1], [0, 0]] and each.weight == 1

    with pytest.raises(errors.InvalidArgumentError, match="model/rows"):
        hl.train.Checkpoint(model=unfit).restore(path)
    assert unfit.weight == 0 and unfit.rows.size() == 0


def test_a_saver_takes_the_tables_of_its_graph(tmp_path):
    with hl.Graph().as_default():
        with hl.name_scope("scope"):
            first = counts()
        second, _ = counts(), MutableHashTable(hl.int64, hl.int64, 0, checkpoint=False)
        saver = v1.train.Saver()

        with hl.Session() as session:
            session.run([first.insert("a", 1), second.insert("a", 2)])
            path = saver.save(session, tmp_path / "c")
        with hl.Session() as session:
            saver.restore(session, path)
            assert session.run([first["a"], second["a"]]) == [1, 2]
    assert len(hl.train.list_variables(path)) == 4


def test_a_loaded_sessions_model_finds_its_dense_table(tmp_path):
    with hl.Graph().as_default(), hl.Session() as session:
        table, keys = DenseHashTable(hl.int64, hl.int64, 0, -1, -2, 4), hl.placeholder(hl.int64)
        session.run(table.insert([7], [1]))
        v1.saved_model.simple_save(session, str(tmp_path / "m"), {"k": keys}, {"v": table[keys]})

    serve = hl.saved_model.load(tmp_path / "m").signatures["serving_default"]
    assert serve(k=hl.constant([7, 8], hl.int64))["v"].numpy().tolist() == [1, 0]
