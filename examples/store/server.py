"""Answers each number on its input with the trainer's present guess, and the step that made it.

python server.py FOLDER
"""

import sys

import highlevel as hl


def main(folder: str) -> None:
    """Serve until the input ends."""
    with hl.Store(folder, read_only=True) as store:
        model = [store["weights"], store["optimizer._iterations"]]

        for line in sys.stdin:
            x = float(line)
            weights, steps = hl.snapshot(model)
            guess = weights[0] + weights[1] * x + weights[2] * x * x
            print(f"{float(guess):.6f} {int(steps)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
