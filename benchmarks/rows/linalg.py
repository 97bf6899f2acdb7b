"""Factoring matrices."""

import numpy as np

from ..row import Row

GOALS = (0.9, None)


def cholesky(*shape: int) -> Row:
    """Of positive definite matrices."""

    def matrices(rng: np.random.Generator) -> np.ndarray:
        roots = rng.normal(size=shape) / shape[-1] ** 0.5
        return np.asarray(roots @ roots.swapaxes(-1, -2) + np.eye(shape[-1]), np.float32)

    return Row(
        f"Cholesky, {'x'.join(map(str, shape))}",
        GOALS,
        inputs={"x": matrices},
        expected="out = np.linalg.cholesky(x)",
        code={"tf": "out = tf.linalg.cholesky(x)", "torch": "out = torch.linalg.cholesky(x)"},
    )


ROWS = [cholesky(1024, 1024), cholesky(512, 32, 32)]
