"""Strings as a dtype: crossing to and from Python, and living in variables, graphs and files."""

import copy
import pickle
import threading

import numpy as np
import pytest
from case_table import WORDS, strings

import highlevel as hl
import highlevel.compat.v1 as v1

TABLE = strings([WORDS, WORDS[::-1]])


def same(value, expected):
    array = np.asarray(value)
    assert (array.dtype, array.shape) == (object, expected.shape)
    assert array.tolist() == expected.tolist()


@pytest.mark.parametrize("word", WORDS)
def test_a_scalar_is_bytes(word):
    assert type(hl.constant(word).numpy()) is bytes
    assert hl.constant(word).numpy() == word
    assert hl.constant(word) == word
    assert hl.make_ndarray(hl.make_tensor_proto(word, shape=[2])).tolist() == [word, word]


@pytest.mark.parametrize(
    "value",
    [
        [["a", b"\xc3\xa9"]],
        (("a", "é"),),
        np.array([["a", "é"]]),
        np.array([[b"a", b"\xc3\xa9"]]),
        np.array([["a", "é"]], object),
        [np.array(["a", "é"])],
        [np.array(["a", "é"], object)],
        [[hl.constant("a"), np.str_("é")]],
    ],
)
def test_text_is_utf8(value):
    same(hl.constant(value), strings([[b"a", b"\xc3\xa9"]]))


@pytest.mark.parametrize("value", [[], np.array([], object), np.array([], str), np.zeros(0)])
def test_no_strings(value):
    same(hl.constant(value, hl.string), strings([]))


@pytest.mark.parametrize("name", ["string", str, bytes, object, np.str_, np.dtype("S3")])
def test_names_of_the_dtype(name):
    assert hl.as_dtype(name) is hl.string


@pytest.mark.parametrize(
    ("value", "dtype", "error", "message"),
    [
        (["a", 1], None, ValueError, "cannot hold 1"),
        ([["a"], "b"], None, ValueError, "ragged"),
        ([["a"], ["b", "c"]], None, ValueError, "ragged"),
        (1, hl.string, TypeError, "cannot hold 1"),
        (np.ones(2), hl.string, TypeError, "cannot hold 1.0"),
        ("1", hl.int32, TypeError, "text cannot become int32"),
        ("\ud800", None, UnicodeEncodeError, "surrogates"),
    ],
)
def test_refusals(value, dtype, error, message):
    with pytest.raises(error, match=message):
        hl.constant(value, dtype)


@pytest.mark.parametrize("make", [hl.constant, hl.Variable])
def test_pickles_and_copies(make):
    same(pickle.loads(pickle.dumps(make(TABLE))), TABLE)
    same(copy.deepcopy(make(TABLE)), TABLE)


def test_a_variable_updates_in_part_and_reads_are_snapshots():
    v, expected = hl.Variable(TABLE), TABLE.copy()
    before = v.read_value()

    v[0, 1:3].assign(["x", "y"])
    v[1] = "z"
    v.scatter_nd_update([[1, 0]], ["first"])
    expected[0, 1:3], expected[1], expected[1, 0] = [b"x", b"y"], b"z", b"first"

    same(v, expected)
    same(v.sparse_read([1]), expected[[1]])
    same(before, TABLE)
    with pytest.raises(hl.errors.InvalidArgumentError, match="string"):
        v.assign_add(TABLE)


def test_threads_see_whole_updates():
    v, torn = hl.Variable(["0"] * 50), []

    def work(word):
        for _ in range(200):
            v.scatter_update(np.arange(50), [word] * 50)
            torn.append(len(set(v.numpy())) > 1)

    threads = [threading.Thread(target=work, args=(word,)) for word in "abc"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert torn == [False] * 600


def test_functions_and_loops():
    @hl.function(input_signature=[hl.TensorSpec([None], hl.string)])
    def spell(letters):
        return hl.scan(lambda word, letter: word + letter, letters, initializer=">")

    same(spell(["a", "b"]), strings([b">a", b">ab"]))


def test_feeds_fetches_and_graph_defs():
    with hl.Graph().as_default() as graph:
        x = hl.placeholder(hl.string, name="x")
        hl.add(hl.constant(TABLE), x, name="y")

    with hl.Graph().as_default(), hl.Session() as session:
        hl.import_graph_def(graph.as_graph_def().SerializeToString(), name="")
        for _ in range(3):
            same(session.run("y:0", {"x:0": TABLE}), TABLE + TABLE)
            assert session.run("x:0", {"x:0": "é\0"}) == b"\xc3\xa9\0"


def test_checkpoints(tmp_path):
    path = hl.train.Checkpoint(words=hl.Variable(TABLE)).save(tmp_path / "ckpt")
    restored = hl.Variable(hl.zeros(TABLE.shape, hl.string))
    hl.train.Checkpoint(words=restored).restore(path)

    same(restored, TABLE)
    same(hl.load(path)["words/.ATTRIBUTES/VARIABLE_VALUE"], TABLE)
    with pytest.raises(hl.errors.InvalidArgumentError, match="string"):
        hl.save(tmp_path / "words.safetensors", {"words": restored})


def test_the_names_of_uninitialized_variables_are_a_tensor():
    with hl.Graph().as_default(), hl.Session() as session:
        first, _ = v1.Variable(1, name="first"), v1.Variable(2, name="second")
        session.run(first.initializer)
        same(session.run(v1.report_uninitialized_variables() + "!"), strings([b"second!"]))
