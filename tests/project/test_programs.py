"""Whole TensorFlow programs, run on `highlevel.compat`, give the answers recorded beside them.

A program sets API to "v1" or "v2", and its run(tf) returns {label: value}. The answers are
TensorFlow's, or where TensorFlow refuses the program or errs, those of the program's expected().
"""

import json
from pathlib import Path

import numpy as np
import program_runner
import pytest

PROGRAMS = sorted((Path(__file__).parents[1] / "programs").glob("*/*.py"))


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_program(path):
    record = json.loads(path.with_suffix(".json").read_text())
    answers = program_runner.answers(path)
    assert answers.keys() >= record["answers"].keys()

    for label, want in record["answers"].items():
        have = answers[label]
        dtype = "str" if have.dtype.kind == "U" else have.dtype.name
        assert (label, dtype, list(have.shape)) == (label, want["dtype"], want["shape"])

        if have.dtype.kind == "f":
            tolerance = {"rtol": record["rtol"], "atol": record["atol"]}
            np.testing.assert_allclose(have.ravel(), want["data"], err_msg=label, **tolerance)
        else:
            assert have.ravel().tolist() == want["data"], label
