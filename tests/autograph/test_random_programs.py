"""Random Python programs give the same values, updates and gradients as graphs and eagerly."""

import runpy

import numpy as np
import pytest
import python_programs

import highlevel as hl

pytestmark = pytest.mark.filterwarnings("error")


def check(seed, folder):
    path = folder / f"program{seed}.py"
    path.write_text(python_programs.source(seed))
    program = runpy.run_path(str(path))["program"]
    total, rng = hl.Variable(0.0), np.random.default_rng(seed)

    def with_gradients(x, y, n, rows):
        with hl.GradientTape() as tape:
            tape.watch([x, y, rows])
            value, count = program(x, y, n, rows, seed % 2 == 0, total)
        return value, count, *tape.gradient(value, [x, y, rows], unconnected_gradients="zero")

    specs = [hl.TensorSpec([]), hl.TensorSpec([]), hl.TensorSpec([], hl.int32)]
    graph = hl.function(with_gradients).get_concrete_function(*specs, hl.TensorSpec([None]))

    for n in range(4):
        x, y, *rows = rng.normal(size=2 + (n + seed) % 4).astype(np.float32)
        arguments = [hl.constant(value) for value in (x, y, n, np.float32(rows))]
        outcomes = []
        for run in (with_gradients, graph):
            total.assign(0.0)
            outcomes.append(np.hstack([*run(*arguments), total]))
        np.testing.assert_allclose(*outcomes, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("seed", range(40))
def test_a_converted_program_agrees_with_eager_mode(seed, tmp_path):
    check(seed, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40, 400))
def test_more_programs(seed, tmp_path):
    check(seed, tmp_path)
