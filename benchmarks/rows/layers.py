"""Traced layers and their gradients, beside TensorFlow's graphs and XLA as JAX drives it."""

from __future__ import annotations

import textwrap

import numpy as np

from ..row import Code, MakeArray, Row
from .convolutions import NUMPY_WINDOWS

GOALS = (0.9, 0.9)

# A layer is written once, in these words, which each library defines.
WORDS = {
    "tf": """
        relu, relu6, softmax, rsqrt = tf.nn.relu, tf.nn.relu6, tf.nn.softmax, tf.math.rsqrt
        einsum, cast, bfloat16, float32 = tf.einsum, tf.cast, tf.bfloat16, tf.float32
        moments = lambda x, axes: tf.nn.moments(x, axes, keepdims=True)
        convolve = lambda x, w: tf.nn.conv2d(x, w, 1, "SAME")
        depthwise = lambda x, w: tf.nn.depthwise_conv2d(x, w, [1, 1, 1, 1], "SAME")
        trace = tf.function

        def gradients(layer, dy, *inputs):
            with tf.GradientTape() as tape:
                tape.watch(inputs)
                y = layer(*inputs)
            return tape.gradient(y, inputs, dy)
    """,
    "jax": """
        relu, relu6, softmax, rsqrt = jax.nn.relu, jax.nn.relu6, jax.nn.softmax, jax.lax.rsqrt
        einsum, cast, bfloat16, float32 = jax.numpy.einsum, jax.numpy.astype, "bfloat16", "float32"
        moments = lambda x, axes: (x.mean(axes, keepdims=True), x.var(axes, keepdims=True))
        convolve = lambda x, w, groups=1: jax.lax.conv_general_dilated(
            x, w, (1, 1), "SAME", None, None, ("NHWC", "HWIO", "NHWC"), groups
        )
        depthwise = lambda x, w: convolve(x, w.swapaxes(2, 3), x.shape[3])
        trace = jax.jit
        gradients = lambda layer, dy, *inputs: jax.vjp(layer, *inputs)[1](dy)
    """,
    "numpy": """
        relu, relu6 = lambda x: x.clip(0), lambda x: x.clip(0, 6)
        softmax, rsqrt = lambda x: np.exp(x) / np.exp(x).sum(-1, keepdims=True), lambda x: x**-0.5
        einsum = lambda *operands: np.einsum(*operands, optimize=True)
        cast, bfloat16, float32 = lambda x, dtype: x, None, None
        moments = lambda x, axes: [f(x, axes, float, keepdims=True) for f in (np.mean, np.var)]
        depthwise = lambda x, w: np.einsum("nhwcij,ijc->nhwc", windows(x), w[..., 0])
    """,
}


def normal(*shape: int, scale: float = 1) -> MakeArray:
    """Random float32 values around 0."""
    return lambda random: scale * random.standard_normal(shape, np.float32)


def whole(*shape: int) -> MakeArray:
    """-1, 0 and 1. Their sums are exact, so all libraries agree on which side of a kink one is."""
    return lambda random: random.integers(-1, 2, shape).astype(np.float32)


def _defined(library: str, inputs: dict[str, MakeArray], body: str) -> str:
    body = textwrap.indent(textwrap.dedent(body), "    ")
    return f"{textwrap.dedent(WORDS[library])}\ndef layer({', '.join(inputs)}):\n{body}\n"


def forward(name: str, inputs: dict[str, MakeArray], body: str) -> Row:
    """`body` is that of a function of the inputs."""
    names = ", ".join(inputs)
    return Row(
        f"Layer: {name}",
        GOALS,
        inputs=inputs,
        expected=f"{NUMPY_WINDOWS}{_defined('numpy', inputs, body)}out = layer({names})",
        tolerance=1e-2 if "bfloat16" in body else 1e-3,
        code={
            library: Code(
                f"out = run({names})", f"{_defined(library, inputs, body)}run = trace(layer)"
            )
            for library in ("tf", "jax")
        },
    )


def backward(name: str, inputs: dict[str, MakeArray], body: str, dy: MakeArray, dx: str) -> Row:
    """The gradients of all the inputs. `dx` is NumPy code that leaves the first's in `out`."""
    names = ", ".join(["dy", *inputs])
    run = f"run = trace(lambda {names}: gradients(layer, {names}))"
    return Row(
        f"Layer: {name}",
        GOALS,
        inputs={**inputs, "dy": dy},
        expected=NUMPY_WINDOWS + _defined("numpy", inputs, body) + textwrap.dedent(dx),
        tolerance=1e-3,
        code={
            library: Code(f"out = run({names})[0]", _defined(library, inputs, body) + run)
            for library in ("tf", "jax")
        },
    )


CONVOLUTION = (
    {"x": whole(8, 28, 28, 128), "w": whole(3, 3, 128, 128), "b": whole(128)},
    "return relu(convolve(x, w) + b)",
)
DEPTHWISE_BLOCK = (
    {
        "x": whole(8, 28, 28, 32),
        "up": whole(32, 192),
        "w": whole(3, 3, 192, 1),
        "down": whole(192, 32),
    },
    "return x + relu6(depthwise(relu6(x @ up), w)) @ down",
)
ATTENTION = (
    {name: normal(8, 128, 8, 64) for name in ("query", "key", "item")},
    """
    weights = softmax(einsum("bqhd,bkhd->bhqk", query, key) * 0.125)
    return einsum("bhqk,bkhd->bqhd", weights, item)
    """,
)
NORMALIZATION = """
    mean, variance = moments(x, {axes})
    return (x - mean) * rsqrt(variance + 1e-3) * gain + b
"""

ROWS = [
    forward("convolution, bias and relu, 8x28x28x128", *CONVOLUTION),
    backward(
        "the convolution's gradients",
        *CONVOLUTION,
        whole(8, 28, 28, 128),
        "out = convolve(dy * (layer(x, w, b) > 0), w[::-1, ::-1].swapaxes(2, 3))",
    ),
    forward("depthwise block, 8x28x28x32 by 6", *DEPTHWISE_BLOCK),
    backward(
        "the depthwise block's gradients",
        *DEPTHWISE_BLOCK,
        whole(8, 28, 28, 32),
        """
        passes = lambda x: (x > 0) & (x < 6)
        back = (dy @ down.T) * passes(depthwise(relu6(x @ up), w))
        out = dy + (depthwise(back, w[::-1, ::-1]) * passes(x @ up)) @ up.T
        """,
    ),
    forward("attention, 8x128 tokens, 8 heads of 64", *ATTENTION),
    forward(
        "layer normalization, 4096x768",
        {"x": normal(4096, 768), "gain": normal(768), "b": normal(768)},
        NORMALIZATION.format(axes=(1,)),
    ),
    forward(
        "batch normalization, 32x28x28x64",
        {"x": normal(32, 28, 28, 64), "gain": normal(64), "b": normal(64)},
        NORMALIZATION.format(axes=(0, 1, 2)),
    ),
    forward(
        "bfloat16 product, 512x512",
        {"x": whole(512, 512), "w": whole(512, 512)},
        "return cast(cast(x, bfloat16) @ cast(w, bfloat16), float32)",
    ),
]
