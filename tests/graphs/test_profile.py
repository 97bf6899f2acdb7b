"""The profiler's table and trace."""

import json
import re

import numpy as np
import pytest

import highlevel as tf


def test_a_profile_gives_a_table_and_a_trace(tmp_path):
    v, x = tf.Variable(np.zeros(1000, np.float32)), tf.ones([1000])
    with tf.profile() as profile:
        for _ in range(3):
            v.assign_add(x * x)
        with pytest.raises(tf.errors.FailedPreconditionError, match="another profile"):
            tf.profile().__enter__()
    x * x

    assert re.search(r"Mul +3 +[\d.]+ +[\d.]+% +12,000", str(profile))
    profile.save(tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert [event["name"] for event in events] == ["Mul", "AssignAddVariableOp"] * 3
    assert all(event["ph"] == "X" and event["dur"] >= 0 for event in events)
    assert [event["ts"] for event in events] == sorted(event["ts"] for event in events)
