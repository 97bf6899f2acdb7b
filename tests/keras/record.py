"""Records beside each given program its answers on TensorFlow's backend."""

import json
import runpy
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

for path in map(Path, sys.argv[1:]):
    program, answers = runpy.run_path(str(path)), {}
    for label, value in program["run"](tf).items():
        array = np.asarray(value)
        dtype = "str" if array.dtype.kind == "U" else array.dtype.name
        answers[label] = {"dtype": dtype, "shape": array.shape, "data": array.ravel().tolist()}

    tolerance = {"rtol": program.get("RTOL", 1e-5), "atol": program.get("ATOL", 1e-6)}
    path.with_suffix(".json").write_text(json.dumps({**tolerance, "answers": answers}) + "\n")
