"""A chain that follows a product runs inside it, and gives the bits that eager ops give."""

import numpy as np
import pytest

import highlevel as tf
import rawops


def same(x, w):
    return tf.nn.conv2d(x, w, 1, "SAME")


def depthwise(x, w):
    return tf.nn.depthwise_conv2d(x, w, [1, 1, 1, 1], "SAME")


# Each is a product with the shapes of its operands. They reach each way that a kernel cuts one.
PRODUCTS = {
    "shallow": (tf.matmul, (700, 8), (8, 24)),
    "deep, in column patches": (tf.matmul, (25, 600), (600, 700)),
    "few long rows": (tf.matmul, (3, 20), (20, 3001)),
    "transposed": (lambda x, w: tf.matmul(x, w, True, True), (30, 130), (70, 30)),
    "dots": (tf.matmul, (4100, 64), (64, 2)),
    "batch": (tf.matmul, (5, 50, 9), (5, 9, 40)),
    "pointwise": (same, (1, 17, 17, 40), (1, 1, 40, 40)),
    "3x3": (same, (2, 13, 11, 40), (3, 3, 40, 40)),
    "wide 3x3": (same, (1, 5, 6, 8), (3, 3, 8, 300)),
    "groups": (same, (2, 13, 11, 12), (3, 3, 4, 36)),
    "thin": (same, (1, 64, 65, 8), (3, 5, 8, 2)),
    "depthwise": (depthwise, (2, 15, 15, 40), (3, 3, 40, 1)),
    "input gradient": (
        lambda x, w: tf.nn.conv2d_transpose(x, w, [2, 13, 11, 40], 1),
        (2, 13, 11, 8),
        (3, 3, 40, 8),
    ),
    "strided input gradient": (
        lambda x, w: tf.nn.conv2d_transpose(x, w, [2, 14, 12, 40], 2),
        (2, 7, 6, 8),
        (3, 3, 40, 8),
    ),
}


def normal(*shape, dtype=np.float32):
    return np.random.default_rng(shape).normal(size=shape).astype(dtype)


def bits(results):
    return [result.numpy().tobytes() for result in tf.nest.flatten(results)]


def ops_of(f, *inputs):
    with tf.profile() as profile:
        f(*inputs)
    return {total.op for total in profile.ops}


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("name", PRODUCTS)
def test_a_layer_is_its_product_alone(name, threads):
    product, x_shape, w_shape = PRODUCTS[name]
    x, w = tf.constant(normal(*x_shape)), normal(*w_shape)
    shortcut = tf.constant(normal(*product(x, w).shape))
    bias, variance = normal(2, shortcut.shape[-1]) ** 2

    def layer(x, shortcut, w, bias, variance):
        y = tf.nn.bias_add(product(x, w), bias) * tf.math.rsqrt(variance)
        return tf.nn.relu6(y + shortcut), y > 0

    rawops.set_num_threads(1)
    expected = bits(layer(x, shortcut, w, bias, variance))

    rawops.set_num_threads(threads)
    weights = [tf.Variable(value) for value in (w, bias, variance)]
    traced = tf.function(lambda x, shortcut: layer(x, shortcut, *weights))
    for _ in range(5):  # The later calls have kept weights.
        assert bits(traced(x, shortcut)) == expected
    assert not ops_of(traced, x, shortcut) & {"(fused)", "BiasAdd", "Mul", "Relu6", "Rsqrt"}


@pytest.mark.parametrize("dtype", [np.float16, np.float64, np.int32])
def test_other_dtypes(dtype):
    x, w = (tf.constant(3 * normal(*shape), np.float32) for shape in [(300, 9), (9, 40)])
    x, w = tf.cast(x, dtype), tf.cast(w, dtype)
    layer = lambda x, w: tf.cast(tf.nn.relu(x @ w), tf.float64) * 3
    assert bits(tf.function(layer)(x, w)) == bits(layer(x, w))


def test_the_input_of_a_product_is_not_overwritten_while_it_runs():
    def block(x, w):
        x = tf.tanh(x)
        y = same(x, w)
        return x + y, y

    x, w = tf.constant(normal(1, 40, 40, 32)), tf.constant(normal(3, 3, 32, 32))
    assert bits(tf.function(block)(x, w)) == bits(block(x, w))


def normalized(x, rows, **options):
    return tf.compat.v1.nn.fused_batch_norm(x, *rows, **{"is_training": False, **options})


NORMALIZATIONS = {
    "after a product": lambda x, rows: tf.nn.relu(
        normalized(same(x, tf.ones([1, 1, 20, 20])), rows)[0]
    ),
    "first": lambda x, rows: tf.tanh(normalized(x, rows)[0]),
    "twice": lambda x, rows: normalized(normalized(x * x, rows)[0], rows)[0],
    "into a variable": lambda x, rows: rows.total.assign(normalized(x + 1, rows)[0]).read_value(),
    "with its statistics": lambda x, rows: normalized(x + 1, rows),
    "in training": lambda x, rows: normalized(x + 1, rows, is_training=True)[0],
    "channels first": lambda x, rows: normalized(x + 1, rows, data_format="NCHW")[0],
}


class Rows(list):
    total = None


@pytest.mark.parametrize("number, name", list(enumerate(NORMALIZATIONS)))
def test_a_batch_normalization_joins_a_chain(number, name):
    x, rows = tf.constant(normal(2, 20, 20, 20)), Rows(map(tf.Variable, normal(4, 20) ** 2))
    rows.total = tf.Variable(x * 0)
    layer = lambda x: NORMALIZATIONS[name](x, rows)
    traced = tf.function(layer)

    assert bits(traced(x)) == bits(layer(x))
    assert any("BatchNorm" in op for op in ops_of(traced, x)) == (number >= 4)


@pytest.mark.parametrize("x_shape, length", [((2, 20, 20, 20), 1), ((40, 20, 20), 20)])
def test_a_batch_normalization_still_checks_its_shapes(x_shape, length):
    specs = [tf.TensorSpec(None)] * 2
    traced = tf.function(lambda x, row: normalized(x * 2, [row] * 4)[0], input_signature=specs)
    with pytest.raises(tf.errors.InvalidArgumentError, match="FusedBatchNorm"):
        traced(normal(*x_shape), normal(length))
