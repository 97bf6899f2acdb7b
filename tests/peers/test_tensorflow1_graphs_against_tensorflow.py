"""Graphs of TensorFlow 1 as TensorFlow makes them today, there and back again."""

import pytest
import tensorflow.compat.v1 as tensorflow
from tensorflow1_programs import PROGRAMS, record, replay

import highlevel.compat.v1 as tf


@pytest.mark.parametrize("name", PROGRAMS)
def test_we_give_the_same_answers(name):
    replay(tf, *record(name))


@pytest.mark.parametrize("name", ["branch", "nested_branches", "nested_loops_and_branches", "loop"])
def test_tensorflow_runs_what_we_made_of_it(name):
    data, runs = record(name)
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(data, name="")
    replay(tensorflow, graph.as_graph_def().SerializeToString(), runs)
