"""Convolutions at the sizes of ResNet and MobileNet, and the gradient of a small network."""

from ..row import Code, Row, Work, floats, indices
from .training import layer

GOALS = (0.9, None)

# Each window of 3 x 3 pixels, with SAME padding: [batch, height, width, channels, 3, 3].
NUMPY_WINDOWS = """
def windows(x):
    padded = np.pad(x, [(0, 0), (1, 1), (1, 1), (0, 0)])
    return np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (1, 2))

def convolve(x, w):
    return np.tensordot(windows(x), w, [(4, 5, 3), (0, 1, 2)])
"""

# PyTorch gets the same arrays as views whose channels lie last, which is its fast layout.
TORCH_LAYOUT = """
x = x.permute(0, 3, 1, 2)
w = w.permute({order}).contiguous(memory_format=torch.channels_last)
"""

# Each gives the gradient of the first filter, which all of the backward pass goes into.
TF_NETWORK = """
@tf.function
def gradients(x, y):
    with tf.GradientTape() as tape:
        hidden = tf.nn.max_pool2d(tf.nn.relu(tf.nn.conv2d(x, v1, 1, "SAME")), 2, 2, "VALID")
        hidden = tf.nn.avg_pool2d(tf.nn.relu(tf.nn.conv2d(hidden, v2, 1, "SAME")), 2, 2, "VALID")
        logits = tf.reshape(hidden, [x.shape[0], -1]) @ v3
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(y, logits))
    return tape.gradient(loss, [v1, v2, v3])
"""

NUMPY_NETWORK = """
def squares(x):
    return x.reshape(len(x), x.shape[1] // 2, 2, x.shape[2] // 2, 2, -1)

def enlarged(x):
    return x.repeat(2, 1).repeat(2, 2)

first = np.maximum(convolve(x, v1), 0)
pooled = squares(first).max((2, 4))
second = np.maximum(convolve(pooled, v2), 0)
means = squares(second).mean((2, 4))
error = np.exp(means.reshape(len(x), -1) @ v3)
error /= error.sum(1, keepdims=True)
error[np.arange(len(y)), y] -= 1

back = enlarged((error @ v3.T).reshape(means.shape)) * (second > 0) / (4 * len(y))
back = enlarged(convolve(back, v2[::-1, ::-1].swapaxes(2, 3)))
back *= (first == enlarged(pooled)) & (first > 0)
out = np.einsum("nhwcij,nhwo->ijco", windows(x), back, optimize=True)
"""


def convolution(kind: str, size: int, inputs: int, outputs: int, batch: int = 8) -> Row:
    """A layer of the kind "3x3", "1x1" or "depthwise 3x3" on square images."""
    taps, is_depthwise = int(kind[-1]), kind.startswith("depthwise")
    function = "depthwise_conv2d" if is_depthwise else "conv2d"
    shape = (taps, taps, inputs, 1 if is_depthwise else outputs)
    pixels = batch * size * size
    expected = {
        "3x3": "convolve(x, w)",
        "1x1": "x @ w[0, 0]",
        "depthwise 3x3": "np.einsum('nhwcij,ijc->nhwc', windows(x), w[..., 0])",
    }
    torch_call = f"torch.conv2d(x, w, padding={taps // 2}, groups={inputs if is_depthwise else 1})"

    return Row(
        f"Conv {kind}, {batch}x{size}x{size}x{inputs} to {outputs}",
        GOALS,
        inputs={"x": floats(batch, size, size, inputs), "w": floats(*shape)},
        expected=f"{NUMPY_WINDOWS}\nout = {expected[kind]}",
        work=Work(
            calls=1,
            footprint=4 * pixels * (inputs + outputs),
            flops=2 * pixels * taps * taps * inputs * shape[-1],
        ),
        code={
            "tf": f"out = tf.nn.{function}(x, w, [1, 1, 1, 1], 'SAME')",
            "torch": Code(
                f"out = {torch_call}.permute(0, 2, 3, 1)",
                TORCH_LAYOUT.format(order="2, 3, 0, 1" if is_depthwise else "3, 2, 0, 1"),
            ),
        },
    )


ROWS = [
    convolution("3x3", 56, 64, 64),
    convolution("1x1", 28, 512, 128),
    convolution("depthwise 3x3", 56, 144, 144),
    Row(
        "Conv network's gradient, 32x28x28x1",
        GOALS,
        inputs={
            "x": floats(32, 28, 28, 1),
            "y": indices(32, 10),
            "v1": layer(3, 3, 1, 32),
            "v2": layer(3, 3, 32, 64),
            "v3": layer(7 * 7 * 64, 10),
        },
        expected=NUMPY_WINDOWS + NUMPY_NETWORK,
        code={"tf": Code("out = gradients(x, y)[0]", TF_NETWORK)},
        tolerance=1e-3,
    ),
]
