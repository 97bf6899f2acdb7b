"""Predicts ratings from a stream whose users and items keep changing, in bounded memory.

Two models learn from the same stream with the same number of rows. One keeps a row for each recent
id in a `KeyedVariable`. The other hashes ids into a plain variable, so that strangers share rows.
Each is scored on every batch before it learns from it.
"""

from collections.abc import Callable, Iterator

import numpy as np

import highlevel as hl

ROWS, WIDTH = 4096, 9  # A row is a bias and a vector of tastes.
ACTIVE, NEW_EACH_STEP = 1500, 2  # Of users, and of items.
STEPS, BATCH, REPORT_EVERY = 3000, 2048, 500
NOISE = 0.1

Batch = tuple[np.ndarray, np.ndarray]


def stream() -> Iterator[Batch]:
    """Pairs of a user's and an item's id, with a rating. The oldest ids leave as new ones come."""
    random = np.random.default_rng(0)
    total = ACTIVE + NEW_EACH_STEP * STEPS
    ids = random.integers(2**63, size=(2, total))
    biases = random.normal(0, 0.5, (2, total))
    tastes = random.normal(0, 0.5, (2, total, 4))

    for step in range(STEPS):
        users, items = NEW_EACH_STEP * step + random.integers(ACTIVE, size=(2, BATCH))
        ratings = biases[0, users] + biases[1, items] + (tastes[0, users] * tastes[1, items]).sum(1)
        ratings += random.normal(0, NOISE, BATCH)
        yield np.stack([ids[0, users], ids[1, items]]), ratings.astype("float32")


def learner(
    table: hl.KeyedVariable | hl.Variable, place_of: Callable[[hl.Tensor], hl.Tensor]
) -> Callable[..., hl.Tensor]:
    """A function that takes one step, and gives the mean squared error from before it."""
    optimizer = hl.optimizers.SGD(0.05)

    def step(ids: hl.Tensor, ratings: hl.Tensor) -> hl.Tensor:
        with hl.GradientTape() as tape:
            user, item = hl.unstack(hl.nn.embedding_lookup(table, place_of(ids)))
            guesses = user[:, 0] + item[:, 0] + hl.reduce_sum(user[:, 1:] * item[:, 1:], 1)
            loss = hl.reduce_sum(hl.square(guesses - ratings))

        optimizer.apply_gradients([(tape.gradient(loss, table), table)])
        return loss / BATCH

    traced: Callable[..., hl.Tensor] = hl.function(step)
    return traced


def main() -> None:
    """Train both models, and print their errors as the stream goes by."""
    start = hl.initializers.RandomNormal(stddev=0.1, seed=1)
    keyed = hl.KeyedVariable([WIDTH], initializer=start, max_rows=ROWS)
    hashed = hl.Variable(start([ROWS, WIDTH]))
    steps = learner(keyed, lambda ids: ids), learner(hashed, lambda ids: ids % ROWS)

    print(f"Root mean squared error, with {ROWS:,} rows each. The noise alone gives {NOISE}.")
    print("ids so far   rows   keyed   hashed")
    errors = []

    for number, batch in enumerate(stream(), 1):
        errors.append([float(step(*batch)) for step in steps])
        if number % REPORT_EVERY == 0:
            ours, theirs = np.sqrt(np.mean(errors[-REPORT_EVERY:], 0))
            seen = 2 * (ACTIVE + NEW_EACH_STEP * number)
            print(f"{seen:10,} {int(keyed.size()):6,} {ours:7.3f} {theirs:8.3f}")


if __name__ == "__main__":
    main()
