"""Whole TensorFlow programs, run on `highlevel.compat`, give the answers recorded beside them.

A program sets API to "v1" or "v2", and its run(tf) returns {label: value}. The answers are
TensorFlow's, or where TensorFlow refuses the program or errs, those of the program's expected().
"""

from pathlib import Path

import program_runner
import pytest

PROGRAMS = sorted((Path(__file__).parents[1] / "programs").glob("*/*.py"))


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_program(path):
    program_runner.assert_as_recorded(program_runner.answers(path), path)
