"""Runs a program of tests/programs. Programs change the mode, so each gets a process."""

import importlib
import json
import multiprocessing
import runpy
import traceback

import numpy as np

# A fork of one clean interpreter costs far less than a new one.
processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(["numpy", "highlevel.compat.v2", "highlevel.compat.v1"])


def run(path):
    program = runpy.run_path(str(path))
    tf = importlib.import_module(f"highlevel.compat.{program['API']}")
    if program["API"] == "v1":
        tf.disable_eager_execution()
    return {label: np.asarray(value) for label, value in program["run"](tf).items()}


def report(path, pipe):
    try:
        pipe.send(run(path))
    except Exception:
        pipe.send(traceback.format_exc())


def answers(path):
    receiver, sender = processes.Pipe(duplex=False)
    child = processes.Process(target=report, args=(path, sender))
    child.start()
    sender.close()
    try:
        assert receiver.poll(120), "the program did not finish"
        result = receiver.recv()  # EOFError means that it crashed.
        child.join(120)
    finally:
        child.kill()
        child.join()

    if isinstance(result, str):
        raise AssertionError(result)
    return result


def assert_as_recorded(answers, path):
    """Compare a program's answers with those in the file beside it."""
    record = json.loads(path.with_suffix(".json").read_text())
    assert answers.keys() >= record["answers"].keys()

    for label, want in record["answers"].items():
        have = np.asarray(answers[label])
        dtype = "str" if have.dtype.kind == "U" else have.dtype.name
        assert (label, dtype, list(have.shape)) == (label, want["dtype"], want["shape"])

        if have.dtype.kind == "f":
            tolerance = {"rtol": record["rtol"], "atol": record["atol"]}
            np.testing.assert_allclose(have.ravel(), want["data"], err_msg=label, **tolerance)
        else:
            assert have.ravel().tolist() == want["data"], label
