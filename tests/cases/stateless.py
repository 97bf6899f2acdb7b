"""Random numbers that are TensorFlow's own, and the losses on samples of classes."""

import numpy as np
from case_table import FLOATS, Case, Random, refusal

SEED = np.int64([1, -2])
WORD = 2**32 - 1

# Its low word is about to wrap around, and so are the two above it.
KEY, COUNTER = np.uint64([2**63 + 5]), np.uint64([2**64 - 9, 2**32 - 1])


def philox(key, counter):
    """The four words of Philox4x32-10, from Salmon, Moraes, Dror and Shaw."""
    a, b, c, d = (counter >> 32 * i & WORD for i in range(4))
    for step in range(10):
        low, high = key + step * 0x9E3779B9 & WORD, (key >> 32) + step * 0xBB67AE85 & WORD
        left, right = a * 0xD2511F53, c * 0xCD9E8D57
        a, b, c, d = right >> 32 ^ b ^ low, right & WORD, left >> 32 ^ d ^ high, left & WORD
    return [a, b, c, d]


def keyed(key, counter):
    return int(key[0]), int(counter[0]) | int(counter[1]) << 64


def seeded(seed):
    a, b, c, d = philox(0x02461E293EC8F720, int(seed[0]) % 2**64 | int(seed[1]) % 2**64 << 64)
    return a | b << 32, (c | d << 32) << 64


def uniform(key, counter, dtype):
    words = philox(key, counter)
    if dtype == "float64":
        return [((high << 32 | low) % 2**52) / 2**52 for high, low in (words[:2], words[2:])]

    digits = {"float32": 23, "float16": 10, "bfloat16": 7}[dtype]
    return [word % 2**digits / 2**digits for word in words]


def normal(key, counter, dtype):
    working = "float64" if dtype == "float64" else "float32"
    pairs = np.reshape(uniform(key, counter, working), (-1, 2))
    radii = np.sqrt(-2 * np.log(np.maximum(pairs[:, 0], 1e-7)))
    angles = (2 * np.pi * pairs[:, 1]).astype(working).astype(float)
    return list(np.stack([radii * np.sin(angles), radii * np.cos(angles)], 1).ravel())


def truncated(key, counter, dtype, group):
    size, kept = len(normal(key, counter, dtype)), []
    counter += 64 * size * group
    while len(kept) < size:
        kept += [x for x in normal(key, counter, dtype) if abs(x) < 2]
        counter += 1
    return kept[:size]


def integers(key, counter, dtype):
    a, b, c, d = philox(key, counter)
    return [a | b << 32, c | d << 32] if dtype.endswith("64") else [a, b, c, d]


def stream(kind, start, dtype, count=150):
    key, counter = start
    numbers = []
    for group in range(count):
        if kind is truncated:
            numbers += truncated(key, counter, dtype, group)
        else:
            numbers += kind(key, counter + group, dtype)
        if len(numbers) >= count:
            break
    return numbers[:count]


def from_key(tf, name, key, counter, **arguments):
    return getattr(tf.raw_ops, name)(shape=[150], key=key, counter=counter, alg=1, **arguments)


CASES = []

for kind, function, op in [
    (uniform, "stateless_uniform", "StatelessRandomUniformV2"),
    (normal, "stateless_normal", "StatelessRandomNormalV2"),
    (truncated, "stateless_truncated_normal", "StatelessTruncatedNormalV2"),
]:
    CASES += [
        Case(
            f"{function}-{dtype}",
            lambda tf, seed, key, counter, function=function, op=op, dtype=dtype: (
                getattr(tf.random, function)([150], seed, dtype=tf.as_dtype(dtype)),
                from_key(tf, op, key, counter, dtype=dtype),
            ),
            (SEED, KEY, COUNTER),
            lambda seed, key, counter, kind=kind, dtype=dtype: (
                stream(kind, seeded(seed), dtype),
                stream(kind, keyed(key, counter), dtype),
            ),
        )
        for dtype in FLOATS
    ]


def whole(start, dtype):
    return np.array(stream(integers, start, dtype), "u" + dtype.lstrip("u")).view(dtype)


def bounded(start, dtype):
    return [3 + x % 997 for x in stream(integers, start, dtype)]


def run_integers(dtype):
    def run(tf, seed, key, counter):
        least, limit, named = tf.constant(3, dtype), tf.constant(1000, dtype), tf.as_dtype(dtype)
        return (
            tf.random.stateless_uniform([150], seed, None, None, named),
            from_key(tf, "StatelessRandomUniformFullIntV2", key, counter, dtype=dtype),
            from_key(tf, "StatelessRandomUniformIntV2", key, counter, minval=least, maxval=limit),
        )

    return run


CASES += [
    Case(
        f"integers-{dtype}",
        run_integers(dtype),
        (SEED, KEY, COUNTER),
        lambda seed, *start, dtype=dtype: (
            whole(seeded(seed), dtype),
            whole(keyed(*start), dtype),
            bounded(keyed(*start), dtype),
        ),
        differs="its bounded kernel takes no unsigned integers" if dtype[0] == "u" else None,
    )
    for dtype in ("int32", "int64", "uint32", "uint64")
]


def classes(logits, seed):
    totals = np.cumsum(np.exp(logits.astype(float)), 1)
    points = np.reshape(stream(uniform, seeded(seed), "float64", 60), (3, 20)) * totals[:, -1:]
    return (totals[:, None] <= points[..., None]).sum(-1)


def start_of(seed):
    key, counter = seeded(seed)
    return np.uint64([key]), np.uint64([0, counter >> 64]), 1, 1


LOGITS = np.float32([[0, 1, 2], [-np.inf, 5, 5], [-30, -31, -np.inf]])

CASES += [
    Case(
        "between bounds",
        lambda tf, seed: tf.random.stateless_uniform([150], seed, 3, 1000, tf.int32),
        (SEED,),
        lambda seed: np.int32(bounded(seeded(seed), "int32")),
    ),
    Case(
        "split and fold_in",
        lambda tf, seed: (tf.random.split(seed, 3), tf.random.fold_in(seed, 7)),
        (SEED,),
        lambda seed: (
            whole(seeded(seed), "int64")[:6].reshape(3, 2),
            [whole(seeded(seed), "int32")[0], 7],
        ),
    ),
    Case(
        "key and counter",
        lambda tf, seed: (
            *tf.raw_ops.StatelessRandomGetKeyCounterAlg(seed=seed),
            tf.raw_ops.StatelessRandomGetAlg(),
        ),
        (SEED,),
        start_of,
    ),
    Case(
        "categorical",
        lambda tf, logits, seed: tf.random.stateless_categorical(logits, 20, seed),
        (LOGITS, SEED),
        classes,
    ),
    Case(
        "accidental hits",
        lambda tf, labels, sampled: tf.nn.compute_accidental_hits(labels, sampled, 2),
        (np.int64([[1, 2], [3, 9]]), np.int64([3, 1, 1, 2])),
        lambda *_: ([0, 0, 1], [2, 3, 0], np.full(3, np.finfo("float32").min)),
    ),
]

LABELS, SAMPLED = np.int64([[1, 4], [0, 2], [5, 1]]), np.int64([2, 3, 5])
COUNTS = np.linspace(0.2, 0.9, 6, dtype="float32")


def run_loss(name, removes):
    def run(tf, weights, biases, inputs):
        sample = tuple(map(tf.constant, (SAMPLED, COUNTS[LABELS], COUNTS[SAMPLED])))
        return getattr(tf.nn, name)(weights, biases, LABELS, inputs, 3, 6, 2, sample, removes)

    return run


def model_loss(name, removes):
    def model(weights, biases, inputs):
        logits = inputs @ weights.T + biases - np.log(COUNTS.astype(inputs.dtype))
        right, wrong = np.take_along_axis(logits, LABELS, 1), logits[:, SAMPLED]
        wrong[removes & (LABELS[..., None] == SAMPLED).any(1)] = -np.inf

        both = np.concatenate([right, wrong], 1)
        total = np.logaddexp(0, both).sum(1) if name == "nce_loss" else np.logaddexp.reduce(both, 1)
        return total - right.mean(1)

    return model


CASES += [
    Case(
        f"{name}-{removes}",
        run_loss(name, removes),
        (Random((6, 2), -1, 1), Random((6,), -1, 1), Random((3, 2), -1, 1)),
        model_loss(name, removes),
        slack=4,
        tf_dtypes=("float32",),
    )
    for name in ("nce_loss", "sampled_softmax_loss")
    for removes in (False, True)
]


def sampler(*arguments):
    return lambda tf, labels: tf.random.uniform_candidate_sampler(labels, *arguments)


CASES += [
    refusal(name, run, *inputs, match=match)
    for name, run, inputs, match in [
        ("three seeds", lambda tf, s: tf.random.stateless_normal([1], s), [SAMPLED], "seed"),
        (
            "short counter",
            lambda tf, key: from_key(tf, "StatelessRandomNormalV2", key, key),
            [KEY],
            "counter",
        ),
        (
            "empty range",
            lambda tf, s: tf.random.stateless_uniform([1], s, 2, 2, tf.int32),
            [SEED],
            "less than",
        ),
        ("no classes", lambda tf, x: tf.random.categorical(x, 1), [Random((2, 0))], "class"),
        ("negative count", lambda tf, x: tf.random.categorical(x, -1), [LOGITS], "negative"),
        ("too many unique", sampler(2, 7, True, 6), [LABELS], "unique"),
        ("label out of range", sampler(2, 1, True, 5), [LABELS], "true_classes"),
    ]
]
