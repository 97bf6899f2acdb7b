"""Train a small network to read handwritten digits, and test it on some that it has not seen.

The 1,797 pictures of 8 by 8 pixels come with scikit-learn: `pip install scikit-learn`.
"""

from __future__ import annotations

import sys
import time
from typing import Any

import numpy as np

import highlevel as hl

HIDDEN, CLASSES = 128, 10
EPOCHS, BATCH, HELD_OUT = 30, 50, 397


def load_digits() -> tuple[Any, Any]:
    """The pixels, from 0 to 1, and the labels."""
    try:
        from sklearn import datasets
    except ImportError:
        sys.exit("This example takes its data from scikit-learn: pip install scikit-learn")

    pixels, labels = datasets.load_digits(return_X_y=True)
    return np.float32(pixels / 16), labels


class Network:
    """One hidden layer."""

    def __init__(self, inputs: int) -> None:
        draw = hl.initializers.GlorotUniform()
        starts = [draw([inputs, HIDDEN]), hl.zeros([HIDDEN]), draw([HIDDEN, CLASSES])]
        self.variables = [hl.Variable(start) for start in [*starts, hl.zeros([CLASSES])]]

    def __call__(self, pixels: Any) -> hl.Tensor:
        w1, b1, w2, b2 = self.variables
        return hl.matmul(hl.nn.relu(hl.matmul(pixels, w1) + b1), w2) + b2


def main() -> None:
    """Train, showing the loss, and then test."""
    hl.random.set_seed(0)
    random = np.random.default_rng(0)

    pixels, labels = load_digits()
    held_out, training = np.split(random.permutation(len(labels)), [HELD_OUT])
    network, optimizer = Network(pixels.shape[1]), hl.optimizers.Adam(0.005)

    @hl.function
    def step(x: hl.Tensor, y: hl.Tensor) -> hl.Tensor:
        with hl.GradientTape() as tape:
            losses = hl.nn.sparse_softmax_cross_entropy_with_logits(labels=y, logits=network(x))
            loss = hl.reduce_mean(losses)
        optimizer.apply(tape.gradient(loss, network.variables), network.variables)
        return loss

    start = time.perf_counter()
    for epoch in range(1, EPOCHS + 1):
        batches = random.permutation(training).reshape(-1, BATCH)
        losses = [float(step(pixels[rows], labels[rows])) for rows in batches]
        if epoch == 1 or epoch % 5 == 0:
            print(f"epoch {epoch:2}/{EPOCHS}   loss {np.mean(losses):.4f}", flush=True)
    print(f"{int(optimizer.iterations)} steps in {time.perf_counter() - start:.2f} s")

    guesses = hl.argmax(network(pixels[held_out]), axis=1).numpy()
    print(f"accuracy on {HELD_OUT} held-out digits: {np.mean(guesses == labels[held_out]):.1%}")


if __name__ == "__main__":
    main()
