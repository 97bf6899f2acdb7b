"""A tour of raw ops and `Variable`, and then a real job: word vectors, trained from two threads.

The model is skip-gram with negative sampling. The threads share two tables, gather the rows of a
batch, and scatter-add their steps. They take no lock of their own, since each update is atomic.
"""

from __future__ import annotations

import argparse
import codecs
import io
import re
import sys
import time
import unicodedata
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from pydoc_data.topics import topics

import numpy as np
from numpy.typing import NDArray

import highlevel as hl
import rawops

WIDTH, WINDOW, NEGATIVES, BATCH, THREADS = 48, 4, 5, 256, 2
LEARNING_RATE, MOST_REPEATS = 0.05, 40
LEAST_COUNT, LEAST_WORDS, MOST_WORDS = 3, 10, 50_000
MOST_PAIRS_PER_EPOCH = 400_000

BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}

# A terminal's colour codes, soft hyphens, and spaces of no width.
INVISIBLE = re.compile("\x1b\\[[0-9;]*[A-Za-z]|[\u00ad\u200b\u2060\ufeff]")

Ids = NDArray[np.int32]


def tour() -> None:
    """Show the two levels of the API."""
    handle = rawops.var_handle_op(dtype="float32", shape=[2], shared_name="w")
    rawops.assign_variable_op(handle, [1.0, 2.0])
    rawops.assign_add_variable_op(handle, [0.5, 0.5])
    print("Raw ops: assign [1, 2] to a handle, add [0.5, 0.5], and read")
    print(" ", rawops.read_variable_op(handle, dtype="float32"))

    v = hl.Variable([1, 2, 3, 4], name="v")
    before = v.read_value()
    v[1:3].assign_add([10, 20])
    v.scatter_add([0, 0], [100, 100])
    print("Variable: v[1:3].assign_add([10, 20]), then v.scatter_add([0, 0], [100, 100])")
    print(" ", v)
    print("  A read from before is a snapshot:", before.numpy())


def read_text(path: Path) -> str:
    """A text file in UTF-8, in UTF-16 or UTF-32 with a byte order mark, or in Windows-1252."""
    data = path.read_bytes()
    for mark, encoding in BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return data.decode(encoding)
    if b"\0" in data:
        raise ValueError("it has NUL bytes, so it is not plain text: save it as UTF-8")

    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        print(f"Byte {error.start} of {path} is not UTF-8, so it is read as Windows-1252.")
        return data.decode("cp1252", errors="replace")


def split_words(text: str) -> list[str]:
    """The words in lower case. A word keeps its accents, vowel signs and inner apostrophes."""
    text = unicodedata.normalize("NFKC", INVISIBLE.sub("", text)).lower().replace("\u2019", "'")
    letters = "".join(c for c in set(text) if unicodedata.category(c)[0] in "LM")
    return re.findall(f"[{letters}]+(?:'[{letters}]+)*", text) if letters else []


class Corpus:
    """A text as word numbers, from which training pairs are drawn."""

    def __init__(self, text: str) -> None:
        tokens = split_words(text)
        common = [
            pair for pair in Counter(tokens).most_common(MOST_WORDS) if pair[1] >= LEAST_COUNT
        ]
        if len(common) < LEAST_WORDS:
            raise ValueError(
                f"it is too short: {LEAST_WORDS} words must each come {LEAST_COUNT} times, "
                f"and {len(common)} do"
            )

        self.words = [word for word, _ in common]
        number = {word: index for index, word in enumerate(self.words)}
        self.ids = np.array([number[token] for token in tokens if token in number], np.int32)

        # Words such as "the" say little, so they are drawn less often than they come.
        counts = np.array([count for _, count in common])
        self.keep = np.sqrt(max(1e-3 * len(self.ids), LEAST_COUNT) / counts)
        self.noise = counts**0.75 / np.sum(counts**0.75)

    def draw(self, random: np.random.Generator) -> tuple[Ids, Ids]:
        """One thread's words for an epoch, and for each a neighbour and then some noise words."""
        kept = self.ids[random.random(len(self.ids)) < self.keep[self.ids]]
        count = max(min(len(kept) * WINDOW, MOST_PAIRS_PER_EPOCH) // THREADS, BATCH)

        places = random.integers(len(kept), size=count)
        offsets = random.integers(1, WINDOW + 1, count) * random.choice([-1, 1], count)
        others = random.choice(len(self.words), (count, 1 + NEGATIVES), p=self.noise)
        others[:, 0] = kept[(places + offsets) % len(kept)]
        return kept[places], others.astype(np.int32)


class Model:
    """A vector for each word, and another for its role as a neighbour."""

    def __init__(self, size: int) -> None:
        start = np.random.default_rng(0).uniform(-0.1, 0.1, (size, WIDTH))
        self.vectors = hl.Variable(start, dtype=hl.float32, name="vectors")
        self.contexts = hl.Variable(np.zeros_like(start), dtype=hl.float32, name="contexts")
        self.labels = hl.constant([[1.0]] + [[0.0]] * NEGATIVES)

    def step(self, words: Ids, others: Ids, rate: float) -> float:
        """Pull each word towards its neighbour and away from the noise. Give the squared error."""
        vectors = hl.gather(self.vectors, words[:, None])
        contexts = hl.gather(self.contexts, others)
        errors = self.labels - hl.sigmoid(hl.reduce_sum(vectors * contexts, 2, keepdims=True))

        steps = errors * rate
        self.vectors.scatter_add(words, hl.reduce_sum(steps * contexts, 1))
        self.contexts.scatter_add(others, steps * vectors)
        return float(hl.reduce_sum(errors * errors))

    def nearest(self, word: int, count: int) -> list[int]:
        """The words whose vectors make the smallest angles with this one's."""
        unit = self.vectors / hl.norm(self.vectors, axis=1, keepdims=True)
        order = np.argsort(-hl.reduce_sum(unit * unit[word], 1).numpy())
        return [int(other) for other in order[: count + 1] if other != word][:count]


def train(corpus: Corpus, epochs: int) -> Model:
    """Train from several threads, and report each epoch."""
    model = Model(len(corpus.words))
    pairs = hl.Variable(0, dtype=hl.int64, name="pairs")

    # The steps of a word that fills much of a batch add up, and at the full rate would overshoot.
    repeats = BATCH * NEGATIVES * float(corpus.noise.max())
    first_rate = LEARNING_RATE * min(1, MOST_REPEATS / repeats)

    def work(epoch: int, thread: int) -> float:
        words, others = corpus.draw(np.random.default_rng([epoch, thread]))
        rate = first_rate * (1 - epoch / epochs)
        batches = [slice(start, start + BATCH) for start in range(0, len(words), BATCH)]
        error = sum(model.step(words[batch], others[batch], rate) for batch in batches)
        pairs.assign_add(len(words))
        return error / others.size

    start = time.perf_counter()
    with ThreadPoolExecutor(THREADS) as pool:
        for epoch in range(epochs):
            error = sum(pool.map(work, [epoch] * THREADS, range(THREADS))) / THREADS
            print(f"  epoch {epoch + 1:2} of {epochs}: mean squared error {error:.4f}", flush=True)

    seconds, updates = time.perf_counter() - start, int(pairs) * (2 + NEGATIVES)
    print(
        f"{updates:,} row updates in {seconds:.1f} s: {updates / seconds:,.0f} updates per second"
    )
    return model


def show_nearest(corpus: Corpus, model: Model, wanted: list[str]) -> None:
    """Print the neighbours of the wanted words, or else of some common ones."""
    wanted = wanted or sorted(corpus.words[:200], key=lambda word: len(word) < 5)[:8]

    print("\nNearest words")
    for word in wanted:
        if word in corpus.words:
            nearest = model.nearest(corpus.words.index(word), 5)
            print(f"  {word:>12}: {', '.join(corpus.words[other] for other in nearest)}")
        else:
            print(f"  {word:>12}: (too rare in this text)")


def main() -> None:
    """Run the tour and the job."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", nargs="?", type=Path, help="default: Python's language reference")
    parser.add_argument("--epochs", type=int, default=15)
    parser.add_argument("--words", default="", help="the words whose neighbours to show")
    arguments = parser.parse_args()
    if arguments.epochs < 1:
        parser.error("--epochs must be at least 1")

    source, wanted = arguments.text, split_words(arguments.words)
    try:
        corpus = Corpus(read_text(source) if source else "\n".join(dict.fromkeys(topics.values())))
    except (OSError, ValueError) as error:
        sys.exit(f"Cannot train on {source}: {getattr(error, 'strerror', None) or error}")
    if not source:
        source = "Python's language reference"
        wanted = wanted or ["integer", "exception", "loop", "dictionary", "class", "lowercase"]

    if isinstance(sys.stdout, io.TextIOWrapper):  # The terminal may lack the text's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    tour()
    print(f"\nTraining on {source} from {THREADS} threads")
    print(f"  {len(corpus.ids):,} words, {len(corpus.words):,} of them different")
    show_nearest(corpus, train(corpus, arguments.epochs), wanted)


if __name__ == "__main__":
    main()
