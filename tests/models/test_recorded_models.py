"""Models that TensorFlow saved give the answers that it gave."""

import json
from pathlib import Path

import pytest
from model_programs import PROGRAMS, assert_same, plain, recorded

import highlevel.compat.v2 as tf


@pytest.mark.parametrize("name", PROGRAMS)
def test_we_give_the_same_answers(name, tmp_path):
    folder, expected = recorded(name, tmp_path)
    assert_same(plain(PROGRAMS[name].use(tf, folder)), expected)


@pytest.mark.parametrize("name", ["ControlFlow", "CustomGradientInALoop", "Keras"])
def test_a_loaded_loop_has_the_gradients_of_the_original(name, tmp_path):
    folder, _ = recorded(name, tmp_path)
    expected = json.loads(Path(folder, "gradients.json").read_text())
    assert_same(plain(PROGRAMS[name].differentiate(tf, folder)), expected)
