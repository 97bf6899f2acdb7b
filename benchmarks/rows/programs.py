"""Whole programs, from their first op to their answers. The import is not counted."""

from __future__ import annotations

import functools
import json
import runpy
import time
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from ..row import Row

FOLDER = Path(__file__).parents[2] / "tests" / "programs" / "workloads"


def _check(path: Path, answers: dict[str, Any]) -> None:
    recorded = json.loads(path.with_suffix(".json").read_text())

    for label, expected in recorded["answers"].items():
        found = np.ravel(answers[label])
        if expected["dtype"].startswith("float"):
            same = np.allclose(found, expected["data"], recorded["rtol"], recorded["atol"])
        else:
            same = found.tolist() == expected["data"]
        if not same:
            raise AssertionError(f"{path.stem}: {label} is wrong")


def _measure(package: str, path: Path) -> Iterator[float]:
    program = runpy.run_path(str(path))
    tf = import_module(f"{package}.compat.{program['API']}")

    while True:
        start = time.perf_counter()
        if program["API"] == "v1":
            with tf.Graph().as_default():
                answers = program["run"](tf)
        else:
            answers = program["run"](tf)
        seconds = time.perf_counter() - start
        _check(path, answers)
        yield seconds


ROWS = [
    Row(
        f"Program: {path.stem}",
        goals=(5, None),
        code={
            "rawops": functools.partial(_measure, "highlevel", path),
            "tensorflow": functools.partial(_measure, "tensorflow", path),
        },
    )
    for path in sorted(FOLDER.glob("*.py"))
]
