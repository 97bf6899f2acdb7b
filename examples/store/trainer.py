"""Fits y = 2 + 3x - x^2 in a store, one small batch at a time.

    python trainer.py FOLDER [STEPS]

Its weights, its optimizer's slots and its count of steps are all in the store. So if it is killed,
the next run goes on from the last whole step.
"""

import itertools
import sys

import numpy as np

import highlevel as hl


def main(folder: str, steps: str | None = None) -> None:
    """Train for some steps, or for ever."""
    weights = hl.Variable(hl.zeros([3]))
    optimizer = hl.optimizers.Adam(0.002)

    @hl.function
    def step(x: hl.Tensor) -> None:
        with hl.GradientTape() as tape:
            guess = weights[0] + weights[1] * x + weights[2] * x * x
            loss = hl.reduce_mean(hl.square(guess - (2 + 3 * x - x * x)))
        optimizer.apply_gradients([(tape.gradient(loss, weights), weights)])

    with hl.Store(folder) as store:
        store.attach({"weights": weights, "optimizer": optimizer})
        print(f"going on from step {int(optimizer.iterations)}", flush=True)

        random = np.random.default_rng()
        for count in range(int(steps)) if steps else itertools.count():
            step(hl.constant(random.uniform(-1, 1, 32), hl.float32))
            if count % 1000 == 0:
                store.sync()


if __name__ == "__main__":
    main(*sys.argv[1:])
