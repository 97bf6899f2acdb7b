"""The example learns better with keys than with hashes, in bounded memory."""

from pathlib import Path


def test_keys_beat_hashes(run_python):
    output = run_python(Path(__file__).parents[2] / "examples/recommender.py").stdout
    seen, rows, keyed, hashed = map(float, output.splitlines()[-1].replace(",", "").split())
    assert rows == 4096 < seen / 3 and keyed < 0.6 * hashed
