"""Exports a graph that trains a line, for c/run_graph.c: `python export_graph.py line.pb`."""

import sys
from pathlib import Path

import highlevel.compat.v1 as tf

with tf.Graph().as_default() as graph:
    x = tf.placeholder(tf.float32, [None], name="x")
    y = tf.placeholder(tf.float32, [None], name="y")
    w = tf.Variable(0.0, name="w")
    b = tf.Variable(0.0, name="b")

    loss = tf.identity(tf.reduce_mean(tf.square(w * x + b - y)), name="loss")
    tf.group(tf.train.MomentumOptimizer(0.1, 0.8).minimize(loss), name="train")
    tf.group(tf.global_variables_initializer(), name="initialize")

Path(sys.argv[1]).write_bytes(graph.as_graph_def().SerializeToString())
