"""Saving and loading a variable. NumPy's column is `safetensors.numpy`.

No peer syncs by itself, and only TensorFlow has checksums, so rows with and without them show what
each costs. Loads come from the page cache.
"""

from __future__ import annotations

import functools
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

import numpy as np

from ..row import Row

ELEMENTS = 75_000_000  # More than we keep of freed memory, so each load pays for its pages.

Ways = tuple[Callable[[str], Any], Callable[[str], Any]]  # To save, and to load.


def _rawops(array: Any, sync: bool, checksums: bool) -> Ways:
    hl = import_module("highlevel")
    save = functools.partial(hl.save, variables={"v": hl.Variable(array)}, sync=sync)
    return functools.partial(save, checksums=checksums), lambda path: hl.load(path)["v"]


def _tensorflow(array: Any) -> Ways:
    tf = import_module("tensorflow")
    names = {"tensor_names": ["v/.ATTRIBUTES/VARIABLE_VALUE"], "shape_and_slices": [""]}

    def load(path: str) -> Any:
        return tf.raw_ops.RestoreV2(prefix=path, dtypes=[tf.float32], **names)[0]

    return tf.train.Checkpoint(v=tf.Variable(array)).write, load


def _safetensors(array: Any) -> Ways:
    peer = import_module("safetensors.numpy")
    return lambda path: peer.save_file({"v": array}, path), lambda path: peer.load_file(path)["v"]


def _sync(folder: str) -> None:
    for name in [*os.listdir(folder), "."]:
        descriptor = os.open(os.path.join(folder, name), os.O_RDONLY)
        os.fsync(descriptor)
        os.close(descriptor)


def _measure(library: str, loads: bool, sync: bool, checksums: bool) -> Iterator[float]:
    array = np.random.default_rng(0).random(ELEMENTS, np.float32)
    if library == "rawops":
        save, load = _rawops(array, sync, checksums)
    else:
        save, load = (_tensorflow if library == "tensorflow" else _safetensors)(array)

    while True:
        with tempfile.TemporaryDirectory() as folder:
            path, start = os.path.join(folder, "v"), time.perf_counter()
            save(path)
            if sync and library != "rawops":
                _sync(folder)

            saved = time.perf_counter()
            result = load(path)
            seconds = time.perf_counter() - saved if loads else saved - start
            if not np.array_equal(result, array):
                raise AssertionError(f"{library} loaded a wrong result")
            del result
        yield seconds


def _row(name: str, loads: bool = False, sync: bool = False, checksums: bool = False) -> Row:
    code = {
        library: functools.partial(_measure, library, loads, sync, checksums)
        for library in ("rawops", "tensorflow", "numpy")
    }
    return Row(name, (None, None) if sync else (1, None if checksums else 1), code)


ROWS = [
    _row("Save 300 MB"),
    _row("Save 300 MB, with checksums", checksums=True),
    _row("Save 300 MB, with checksums and sync", checksums=True, sync=True),
    _row("Load 300 MB", loads=True),
    _row("Load 300 MB, with checksums", loads=True, checksums=True),
]
