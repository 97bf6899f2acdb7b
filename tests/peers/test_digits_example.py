"""The training example learns. It is here because its data comes with scikit-learn."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_it_reads_most_held_out_digits(run_python):
    output = run_python(ROOT / "examples" / "digits.py").stdout
    assert float(re.search(r"held-out digits: ([\d.]+)%", output)[1]) > 95
