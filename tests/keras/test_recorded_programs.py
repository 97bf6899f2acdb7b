"""Programs give the answers that `record.py` got from TensorFlow's backend."""

import runpy
from pathlib import Path

import program_runner
import pytest

import highlevel.compat.v2 as tf

PROGRAMS = sorted(Path(__file__).with_name("programs").glob("*.py"))


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_program(path):
    program_runner.assert_as_recorded(runpy.run_path(str(path))["run"](tf), path)
