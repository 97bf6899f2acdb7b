"""The ops with which a graph saves and restores itself."""

import os

import numpy as np
import pytest

import highlevel as hl
from highlevel import errors, raw_ops

GRID = np.arange(12, dtype=np.float32).reshape(3, 4)
WORDS = np.array([b"a", b"", b"c\0", b"dd"], object)
PLAIN = [np.int8([-3]), np.uint64(2**63), np.float16([1.5]), np.bool_([1, 0]), np.zeros((0, 2))]


def save(op, path, *entries):
    names, slices, values = zip(*entries, strict=True)
    op(str(path), list(names), list(slices), [hl.constant(value) for value in values])


def restore(path, name, part="", dtype=hl.float32):
    return raw_ops.RestoreV2(str(path), [name], [part], dtypes=[dtype])[0].numpy()


@pytest.fixture(params=["SaveV2", "SaveSlices"])
def saved(request, tmp_path):
    path = tmp_path / "new" / "m"
    save(
        getattr(raw_ops, request.param),
        path,
        ("grid", "3 4 -:1,3", GRID[:, 1:]),
        ("words", "4 1,3", WORDS[1:]),
        ("grid", "3 4 -:0,1", GRID[:, :1]),
        ("words", "4 0,1", WORDS[:1]),
        ("half", "3 4 0,2:-", GRID[:2]),
        ("whole", "3 4 -:-", GRID),
        *((f"plain{i}", "", value) for i, value in enumerate(PLAIN)),
    )
    return path


def test_what_is_saved_comes_back(saved):
    for i, value in enumerate(PLAIN):
        found = restore(saved, f"plain{i}", dtype=value.dtype)
        np.testing.assert_array_equal(found, value, strict=True)
    assert raw_ops.Restore(str(saved), "grid", dt=hl.float32).numpy().tolist() == GRID.tolist()
    assert restore(saved, "words", dtype=hl.string).tolist() == WORDS.tolist()


def test_a_slice_may_cut_across_the_parts(saved):
    for name in ("grid", "whole", "half"):
        assert restore(saved, name, "3 4 1,1:0,3").tolist() == [[4, 5, 6]]

    words = raw_ops.RestoreSlice(str(saved), "words", "4 0,3", dt=hl.string)
    assert words.numpy().tolist() == WORDS[:3].tolist()
    with pytest.raises(errors.DataLossError, match="do not add up"):
        restore(saved, "half")


@pytest.mark.parametrize(
    "arguments, error, message",
    [
        (["absent"], errors.NotFoundError, "no tensor named 'absent'"),
        (["grid", "", hl.int32], errors.InvalidArgumentError, "holds float32, but int32"),
        (["grid", "3 5 -:-"], errors.InvalidArgumentError, "has the shape"),
        ([""], errors.InvalidArgumentError, "must not be empty"),
        *(
            (["grid", part], errors.InvalidArgumentError, "not a shape and a slice")
            for part in ["junk", "3 4 -", "3 4 -:3,2", "3 4 -:-:-", "3 4 -:1", "9" * 20 + " -"]
        ),
    ],
)
def test_a_wrong_request_is_refused(tmp_path, arguments, error, message):
    raw_ops.Save(str(tmp_path / "m"), ["grid"], [hl.constant(GRID)])
    with pytest.raises(error, match=message):
        restore(tmp_path / "m", *arguments)


@pytest.mark.parametrize(
    "entries, message",
    [
        ([("a", "", 1), ("a", "", 2)], "comes twice"),
        ([("a", "2 0,1", [1]), ("a", "2 0,1", [1])], "comes twice"),
        ([("a", "2 0,1", [1]), ("a", "3 1,1", [1])], "differ"),
        ([("a", "2 0,1", [1, 2])], "does not have the shape"),
        ([(b"\xff", "", 1)], "UTF-8"),
    ],
)
@pytest.mark.parametrize("op", ["SaveV2", "SaveSlices"])
def test_a_wrong_save_writes_nothing(tmp_path, op, entries, message):
    with pytest.raises(errors.InvalidArgumentError, match=message):
        save(getattr(raw_ops, op), tmp_path / "m", *entries)
    assert os.listdir(tmp_path) == []


def test_the_names_must_match_the_values(tmp_path):
    with pytest.raises(errors.InvalidArgumentError, match="tensor_names must have 1 element,"):
        raw_ops.Save(str(tmp_path / "m"), ["a", "b"], [hl.constant(1)])


def test_a_sharded_saver_runs_in_a_session(tmp_path, session):
    prefix = hl.placeholder(hl.string, [])
    suffix = hl.where(
        raw_ops.StaticRegexFullMatch(prefix, pattern="^s3://.*"), ".part", "_temp/part"
    )
    shards = [raw_ops.ShardedFilename(hl.strings.join([prefix, suffix]), i, 3) for i in range(3)]
    writes = [
        raw_ops.SaveV2(shards[0], ["grid", "step"], ["3 4 0,1:-", ""], [GRID[:1], np.int64(7)]),
        raw_ops.SaveV2(shards[1], ["grid"], ["3 4 1,2:-"], [GRID[1:]]),
    ]
    with hl.control_dependencies(writes):
        strict, lenient = (
            raw_ops.MergeV2Checkpoints(hl.stack(shards), prefix, allow_missing_files=allows)
            for allows in (False, True)
        )

    feeds = {prefix: str(tmp_path / "m")}
    with pytest.raises(errors.InvalidArgumentError, match="no checkpoint '.*part-00002-of-00003'"):
        session.run(strict, feeds)
    session.run(lenient, feeds)

    assert sorted(os.listdir(tmp_path)) == ["m.data-00000-of-00001", "m.index"]
    read = raw_ops.RestoreV2(prefix, ["step", "grid"], ["", ""], dtypes=[hl.int64, hl.float32])
    assert [value.tolist() for value in session.run(read, feeds)] == [7, GRID.tolist()]


def test_a_merge_into_one_of_its_sources_keeps_the_result(tmp_path):
    for name in "ab":
        save(raw_ops.SaveV2, tmp_path / name, (name, "", 1.0))
    raw_ops.MergeV2Checkpoints([f"{tmp_path}/a", f"{tmp_path}/b"], f"{tmp_path}/./a")
    assert hl.train.list_variables(tmp_path) == [("a", []), ("b", [])]


def test_a_pattern_names_all_the_shards(tmp_path):
    stem = str(tmp_path / "m")
    for shard in range(2):
        path = raw_ops.ShardedFilename(stem, shard, 2).numpy().decode()
        save(raw_ops.SaveSlices, path, ("v", f"2 {shard},1", [shard + 0.5]))

    pattern = raw_ops.ShardedFilespec(stem, 2).numpy().decode()
    assert pattern == stem + "-?????-of-00002" and restore(pattern, "v").tolist() == [0.5, 1.5]


def test_only_the_patterns_of_savers_match():
    texts = ["s3://", "s3://a/b", "s3://a\nb", "/s3://", b"s3://\xff"]
    for pattern, expected in [("^s3://.*", [1, 1, 0, 0, 0]), ("s3://$", [1, 0, 0, 0, 0])]:
        assert raw_ops.StaticRegexFullMatch(texts, pattern=pattern).numpy().tolist() == expected
    with pytest.raises(errors.UnimplementedError, match="regular expressions are left out"):
        raw_ops.StaticRegexFullMatch(texts, pattern="s[0-9].*")
