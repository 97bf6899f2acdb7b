"""What sharded tables do when Ray is absent."""

import json
import socket
import sys
from unittest import mock

import numpy as np
import pytest

import highlevel as hl
from benchmarks.local_cluster import local_cluster
from highlevel.compat import v1
from highlevel.distribute import _actors, _sharded_variable

TOKEN = "0123456789abcdef"
MANIFEST = {"format": "rawops sharded table 1", "token": TOKEN, "shape": [3], "dtype": "int32"}
MANIFEST |= {"num_shards": 2, "slots": []}


@pytest.fixture(autouse=True)
def without_ray(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.setattr(_sharded_variable, "Actors", _actors.Actors)


@pytest.fixture
def folder(tmp_path):
    for shard, rows in enumerate([[1, 2], [3]]):
        hl.save(tmp_path / f"shard-{shard}-of-2-{TOKEN}.safetensors", {"table": np.int32(rows)})
    (tmp_path / "manifest.json").write_text(json.dumps(MANIFEST))
    return tmp_path


def test_importing_leaves_ray_alone(run_python):
    run_python("-c", "import sys, highlevel.distribute; assert 'ray' not in sys.modules")


def test_a_missing_ray_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(hl.distribute._sharded_variable, "Actors", hl.distribute._actors.Actors)
    with pytest.raises(ImportError, match=r"pip install 'rawops\[ray\]'"):
        hl.distribute.ShardedVariable([4, 2], num_shards=2)


def test_the_tests_refuse_to_start_ray_beside_another_interface(monkeypatch):
    monkeypatch.setattr(socket, "if_nameindex", lambda: [(1, "lo"), (2, "eth0")])
    with pytest.raises(RuntimeError, match="eth0"), local_cluster(1, 80):
        pass


@pytest.mark.parametrize(
    "shape, count, word",
    [
        ([], 1, "shape"),
        ([None, 2], 1, "shape"),
        ([4], 0, "num_shards"),
        ([4], 5, "num_shards"),
        ([2**62, 4], 1, "overflows"),
    ],
)
def test_a_bad_layout_is_refused(shape, count, word):
    with pytest.raises(ValueError, match=word):
        hl.distribute.ShardedVariable(shape, num_shards=count)


def test_a_checkpoint_loads_into_a_plain_variable(folder):
    assert hl.distribute.load(folder).numpy().tolist() == [1, 2, 3]
    with pytest.raises(ValueError, match="int32 of shape"):
        hl.distribute.load(folder, hl.Variable([1, 2]))
    with pytest.raises(hl.errors.NotFoundError, match="manifest"):
        hl.distribute.load(folder / "elsewhere")


@pytest.mark.parametrize(
    "change",
    [
        {"format": 2},
        {"token": "../x"},
        {"shape": [4]},
        {"shape": [2**50]},
        {"dtype": "x"},
        {"num_shards": 0},
        {"slots": [1]},
    ],
)
def test_a_damaged_manifest_changes_nothing(folder, change):
    (folder / "manifest.json").write_text(json.dumps(MANIFEST | change))
    variable = hl.Variable([0, 0, 0], shape=[None])
    is_huge = change == {"shape": [2**50]}
    with pytest.raises(hl.errors.ResourceExhaustedError if is_huge else hl.errors.DataLossError):
        hl.distribute.load(folder, variable)
    assert variable.numpy().tolist() == [0, 0, 0]


def test_a_save_that_fails_leaves_none_of_its_files(folder, monkeypatch):
    class WithALostShard:
        id = "table"

        def __init__(self, layout, name):
            pass

        def call(self, method, messages):
            if method == "save":
                hl.save(*messages[0], {"table": np.int32([7, 8])})
                raise hl.errors.UnavailableError("shard 1 is lost")

    monkeypatch.setattr(_sharded_variable, "Actors", WithALostShard)
    before = set(folder.glob("shard-*"))
    with pytest.raises(hl.errors.UnavailableError):
        hl.distribute.ShardedVariable([3], "int32", num_shards=2).save(folder)

    assert set(folder.glob("shard-*")) == before
    assert hl.distribute.load(folder).numpy().tolist() == [1, 2, 3]


def test_tensorflow_1s_optimizers_name_those_that_train_a_table(monkeypatch):
    monkeypatch.setattr(_sharded_variable, "Actors", mock.Mock())
    table = hl.distribute.ShardedVariable([2], num_shards=1)
    with pytest.raises(NotImplementedError, match=r"sharded table.*highlevel\.optimizers"):
        v1.train.AdamOptimizer().apply_gradients([([1.0, 1.0], table)])
