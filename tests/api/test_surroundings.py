"""Files, logs, devices and unit tests, as programs use them."""

import logging
import os
import unittest

import numpy as np
import pytest


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_reading_and_writing(tf, folder):
    GFile = tf.io.gfile.GFile
    with GFile("a", "w") as file:
        file.write("é\r\n")
        file.write(b"b\n")
        with pytest.raises(tf.errors.PermissionDeniedError):
            file.read()
    with GFile("a", "ab") as file:
        file.write("c")

    with GFile(folder / "a") as file:
        assert file.readlines() == ["é\n", "b\n", "c"] and file.size() == 7
        with pytest.raises(tf.errors.PermissionDeniedError):
            file.write("")
    with GFile("a", "rb") as file:
        file.seek(-3, 2)
        assert file.seekable() and file.read(1) == b"b" and file.tell() == 5

    missing = GFile("missing")
    with pytest.raises(tf.errors.NotFoundError, match="missing"):
        missing.read()
    with pytest.raises(tf.errors.InvalidArgumentError):
        GFile("a", "x")


def test_folders(tf, v1, folder):
    old = v1.gfile
    old.MakeDirs("a/b"), old.MakeDirs("a/b"), old.MkDir("a/c"), old.MkDir("a/c")
    (folder / "a/b/.x").write_text("12")

    old.Copy("a/b/.x", "a/y")
    with pytest.raises(tf.errors.AlreadyExistsError):
        old.Rename("a/y", "a/b/.x")
    old.Rename("a/y", tf.io.gfile.join("a", "c", "z"))

    assert sorted(old.Glob(["a/*/*", "a/[^b]", "a/d"])) == ["a/b/.x", "a/c", "a/c/z"]
    assert sorted(old.ListDirectory("a")) == ["b", "c"] and old.IsDirectory(b"a")
    assert sorted((top, files) for top, _, files in old.Walk("a")) == [
        ("a", []),
        ("a/b", [".x"]),
        ("a/c", ["z"]),
    ]
    assert old.Stat("a/c/z").length == 2

    old.Remove("a/c/z"), old.DeleteRecursively("a")
    assert not old.Exists("a") and os.listdir() == []


def test_there_is_no_gpu(tf):
    config = tf.config
    (cpu,) = config.get_visible_devices()
    assert config.experimental.list_physical_devices("GPU") == []
    assert [device.name for device in config.list_logical_devices()] == ["/device:CPU:0"]
    assert not (
        tf.test.is_gpu_available() or tf.test.gpu_device_name() or tf.test.is_built_with_cuda()
    )

    config.set_visible_devices([], "GPU")
    with pytest.raises((ValueError, RuntimeError)):
        config.experimental.set_memory_growth(cpu, True)
    with pytest.raises(ValueError):
        config.experimental.get_memory_growth(config.PhysicalDevice("GPU:0", "GPU"))


def test_the_optimizers_switches_are_remembered(tf):
    optimizer = tf.config.optimizer
    optimizer.set_jit(False)
    optimizer.set_experimental_options({"constant_folding": True})
    assert optimizer.get_jit() == "" and optimizer.get_experimental_options()["constant_folding"]


def test_logging_now_and_then(tf, v1, caplog):
    with caplog.at_level(logging.INFO, tf.get_logger().name):
        for i in range(4):
            v1.logging.log_every_n(logging.INFO, "every %d", 3, i)
    assert caplog.messages == ["every 0", "every 3"]


def test_text_and_bytes(tf, tmp_path):
    compat = tf.compat
    assert compat.as_bytes("é") == compat.as_bytes(b"\xc3\xa9") == b"\xc3\xa9"
    assert compat.as_str(b"a") == compat.as_text("a") == compat.as_str_any(b"a") == "a"
    assert compat.path_to_str(tmp_path) == str(tmp_path)
    with pytest.raises(TypeError):
        compat.as_bytes(1)


def test_a_programs_own_tests(tf, v1):
    class Tests(tf.test.TestCase):
        def test_eager(self):
            self.assertAllEqual(tf.constant(["a"]), [b"a"])
            self.assertAllClose({"a": [tf.ones(1), tf.ones(2)]}, {"a": [[1], [1, 1 + 1e-7]]})
            self.assertNotAllClose(1.0, 1.1)
            self.assertNotAllEqual([1, 1], [1, 2])
            self.assertNear(1, 1.1, 0.2)
            with self.cached_session() as session:
                assert session.run(tf.constant(1)) == 1

        def test_graph(self):
            with v1.Graph().as_default():
                v = v1.Variable(2)
                self.evaluate(v.initializer)
                with self.cached_session():
                    self.assertAllEqual(v + 1, 3)
                with self.session() as session:
                    assert not session.run(v1.is_variable_initialized(v))

        def test_wrong_value(self):
            self.assertAllClose(tf.ones(2), [1, 1.01])

        def test_wrong_shape(self):
            self.assertAllEqual(np.ones(2), 1)

    result = unittest.TestResult()
    unittest.defaultTestLoader.loadTestsFromTestCase(Tests).run(result)
    tf.random.set_seed(None)

    assert result.errors == []
    assert [test._testMethodName for test, _ in result.failures] == [
        "test_wrong_shape",
        "test_wrong_value",
    ]
