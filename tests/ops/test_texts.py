"""Printing, hashing and reading text, beyond the table of cases."""

import codecs
import logging
import pickle
import sys

import pytest

import highlevel as hl
import highlevel.compat.v1 as v1

# One length for each of the hash's recipes, with the buckets that TensorFlow gives.
BUCKETS = {
    0: (34397263, 29283899),
    3: (520205622, 779291266),
    7: (983228422, 679691398),
    16: (604930441, 395158720),
    32: (158818877, 832913286),
    64: (145452369, 597218388),
    65: (520648920, 575846192),
    200: (910294351, 420227859),
}


@pytest.mark.parametrize(("length", "buckets"), BUCKETS.items())
def test_buckets_are_tensorflows(length, buckets):
    word = bytes((200 + 7 * i) % 256 for i in range(length))
    fast, old = hl.strings.to_hash_bucket_fast(word, 10**9), hl.strings.to_hash_bucket(word, 10**9)
    assert (int(fast), int(old)) == buckets


@pytest.mark.parametrize("start", [b"", codecs.BOM_UTF8])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_a_csv_file_as_editors_save_it(tmp_path, start, line_end):
    path = tmp_path / "données.csv"
    path.write_bytes(start + line_end.join([b'Ada,36,"a, b"', b"Bo,,", b""]))

    lines = v1.string_split([hl.io.read_file(path)], "\n").values
    columns = hl.io.decode_csv(lines, ["", -1, "none"])
    assert [x.numpy().tolist() for x in columns] == [[b"Ada", b"Bo"], [36, -1], [b"a, b", b"none"]]


def test_a_file_is_read_in_each_run(tmp_path):
    path = tmp_path / "word"
    read = hl.function(lambda: hl.io.read_file(path))
    for word in (b"first", b""):
        path.write_bytes(word)
        assert read().numpy() == word

    with pytest.raises(hl.errors.InvalidArgumentError, match="NUL"):
        hl.io.read_file(f"{path}\0.txt")


def test_print_spells_structures_and_keeps_text_as_it_is(capfd):
    sparse = hl.SparseTensor([[1]], [7], [3])
    hl.print("%s {}", {"b": hl.Variable([1, 2]), "a": "\x000\x00"}, sparse, sep="|", end="!")
    hl.print(hl.constant("bare"), output_stream=sys.stdout)
    hl.print(output_stream=logging.INFO)

    assert capfd.readouterr() == (
        "bare\n",
        "%s {}|{'a': '\\x000\\x00', 'b': [1 2]}|"
        "'SparseTensor(indices=[[1]], values=[7], shape=[3])'!\n",
    )


def test_print_runs_with_the_function_and_in_order(capfd):
    v = hl.Variable(0)

    @hl.function
    def step():
        hl.print("before", v)
        hl.print("after", v.assign_add(1))

    step(), step()
    assert capfd.readouterr().err == "before 0\nafter 1\nbefore 1\nafter 2\n"


def test_nothing_prints_to_a_file(tmp_path):
    with pytest.raises(ValueError, match="output_stream"):
        hl.print("x", output_stream=f"file://{tmp_path}/log")
    with pytest.raises(hl.errors.InvalidArgumentError, match="may not print to a file"):
        hl.raw_ops.PrintV2(input="x", output_stream=f"file://{tmp_path}/log")


def test_the_old_print_passes_its_input_on(capfd):
    with hl.Graph().as_default(), hl.Session() as session:
        x = hl.constant(2.0)
        y = v1.Print(x, [x, hl.range(5), "a"], "at ", first_n=2)
        assert [session.run(y) for _ in range(3)] == [2] * 3
        assert session.run(hl.gradients(y, x)) == [1]
    assert capfd.readouterr().err == "at [2][0 1 2...][a]\n" * 2


def test_a_star_import_leaves_pythons_print(run_python):
    run_python("-c", "import builtins\nfrom highlevel import *\nassert print is builtins.print")


def test_examples_pickle_and_name_their_extra(run_python):
    example = hl.train.Example(features={"feature": {"a": {"float_list": {"value": [1]}}}})
    assert pickle.loads(pickle.dumps(example)) == example

    run_python(
        "-c",
        "import sys, pytest, highlevel as hl\n"
        "sys.modules['google.protobuf'] = None\n"
        "with pytest.raises(ImportError, match=r'rawops\\[protobuf]'): hl.train.Example",
    )


def test_ragged_results_are_refused():
    with pytest.raises(NotImplementedError, match="ragged"):
        hl.strings.split(["a b"])
    with pytest.raises(NotImplementedError, match="ragged"):
        v1.string_split(["a b"], result_type="RaggedTensor")
