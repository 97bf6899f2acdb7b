"""What no table of cases can cover: every length of a hash, every letter, and printed text."""

import sys

import numpy as np
import pytest
import tensorflow.compat.v2 as theirs

import highlevel.compat.v2 as ours


def agree(run):
    assert run(ours).numpy().tolist() == run(theirs).numpy().tolist()


@pytest.mark.parametrize("function", ["to_hash_bucket_fast", "to_hash_bucket"])
def test_hashes_at_every_length(function):
    rng = np.random.default_rng(0)
    words = [rng.bytes(length) for length in [*range(1100), 65536, 1_000_003] for _ in range(3)]
    agree(lambda tf: getattr(tf.strings, function)(words, 2**63 - 1))


@pytest.mark.parametrize("function", ["lower", "upper"])
def test_the_case_of_every_letter(function):
    every = map(chr, range(sys.maxunicode + 1))
    letters = [letter for letter in every if letter.lower() != letter.upper()]
    agree(lambda tf: getattr(tf.strings, function)(letters, "utf-8"))


def test_examples_go_both_ways():
    lists = {"a": {"bytes_list": {"value": [b"\xff"]}}, "b": {"int64_list": {"value": [-1, 2]}}}
    mine, other = (tf.train.Example(features={"feature": lists}) for tf in (ours, theirs))

    assert mine.SerializeToString(deterministic=True) == other.SerializeToString(deterministic=True)
    assert str(mine) == str(other)


def test_print(capfd):
    def printed(tf):
        nested = [tf.constant(1), "x", {"k": tf.constant([1.5]), "b": None}]
        sparse = tf.SparseTensor([[1]], [1], [3])
        tf.print("a", tf.constant("b"), nested, sparse, np.arange(3), sep="|", end="$\n")
        tf.print(tf.constant("bare"))
        tf.function(lambda x: (tf.print("x:", x, summarize=2), x)[1])(tf.ones([5, 5]))
        return capfd.readouterr().err

    printed(theirs)  # Its first runs also write to its log.
    assert printed(ours) == printed(theirs)


def test_string_checkpoints_go_both_ways(tmp_path):
    words = [[b"", b"a\0"], [b"\xff" * 300, b"z"]]
    for writer, reader in [(ours, theirs), (theirs, ours)]:
        path = writer.train.Checkpoint(v=writer.Variable(words)).write(str(tmp_path / "ckpt"))
        restored = reader.Variable([["", ""], ["", ""]])
        reader.train.Checkpoint(v=restored).read(path).assert_consumed()
        assert restored.numpy().tolist() == words
