"""Small programs of functions that are composed of others, and what TensorFlow gives for each."""

import numpy as np

MATRIX = np.float32([[3, -4], [0, 2]])
STEPS = (0, 2, 4, 6, 9)


def rates(schedule):
    return [schedule(step) for step in STEPS]


def v1_rates(decay, *arguments):
    return [decay(1.0, step, 4, *arguments)() for step in STEPS]


PROGRAMS = {
    "realdiv": (lambda tf: tf.realdiv([7.0, -7.0], 2.0), [3.5, -3.5]),
    "truncatediv": (lambda tf: tf.truncatediv([7, -7], 2), [3, -3]),
    "truncatemod": (lambda tf: tf.truncatemod([7, -7], 2), [1, -1]),
    "arg_max": (lambda tf: tf.compat.v1.arg_max(MATRIX, dimension=1), [0, 1]),
    "arg_min": (lambda tf: tf.compat.v1.arg_min(MATRIX, 0, tf.int32), [1, 0]),
    "normalize": (lambda tf: tf.linalg.normalize(MATRIX, axis=1)[0], [[0.6, -0.8], [0, 1]]),
    "normalize-norm": (lambda tf: tf.linalg.normalize(MATRIX, ord=1)[1], [[9]]),
    "polynomial_decay": (
        lambda tf: v1_rates(tf.compat.v1.train.polynomial_decay, 0.2, 2.0),
        [1, 0.4, 0.2, 0.2, 0.2],
    ),
    "polynomial_decay-cycle": (
        lambda tf: v1_rates(tf.compat.v1.train.polynomial_decay, 0.0, 1.0, True),
        [1, 0.5, 0, 0.25, 0.25],
    ),
    "cosine_decay": (
        lambda tf: v1_rates(tf.compat.v1.train.cosine_decay, 0.2),
        [1, 0.6, 0.2, 0.2, 0.2],
    ),
    "CosineDecay-warmup": (
        lambda tf: rates(tf.optimizers.schedules.CosineDecay(0.1, 4, 0.5, "rate", 0.9, 4)),
        [0.1, 0.5, 0.9, 0.675, 0.45],
    ),
}

# For a shape with a fan in of 200 and a fan out of 600: a name, its arguments, and the variance.
SHAPE = (2, 100, 300)
SPREADS = [
    ("variance_scaling_initializer", (), 1 / 200),
    ("variance_scaling_initializer", (2.0, "fan_out", "uniform"), 2 / 600),
    ("variance_scaling_initializer", (3.0, "fan_avg", "untruncated_normal"), 3 / 400),
    ("glorot_normal_initializer", (), 1 / 400),
    ("orthogonal_initializer", (2.0,), 4 / 300),
]
