"""Optimizer steps, alone and with the gradients of a network."""

import numpy as np

from ..row import Code, MakeArray, Row, Work, floats, indices

TF_ADAM = """
slots = [tf.Variable(tf.zeros_like(v)) for _ in range(2)]
inputs = dict(var=v.handle, m=slots[0].handle, v=slots[1].handle, grad=g)
scalars = dict(lr=0.01, beta1=0.9, beta2=0.999, beta1_power=0.9, beta2_power=0.999, epsilon=1e-8)
inputs |= {name: tf.constant(value) for name, value in scalars.items()}
"""

TORCH_ADAM = """
v.grad = g
optimizer = torch.optim.Adam([v], lr=0.01, fused=True)
"""

JAX_ADAM = """
def adam(v, mean, square, g):
    mean, square = 0.9 * mean + 0.1 * g, 0.999 * square + 0.001 * g * g
    return v - 0.01 * 0.001**0.5 / 0.1 * mean / (jax.numpy.sqrt(square) + 1e-8), mean, square

step = jax.jit(adam, donate_argnums=(0, 1, 2))
mean, square = jax.numpy.zeros_like(v), jax.numpy.zeros_like(v)
"""

# Each step gives the first layer's new bias, which all of the backward pass goes into.
TF_SGD = """
from importlib import import_module
v1 = import_module(tf.__name__.partition(".")[0] + ".compat.v1")

with v1.Graph().as_default():
    x, y = v1.placeholder("float32", [None, len(np_w1)]), v1.placeholder("int64", [None])
    w1, b1, w2, b2 = map(v1.Variable, [np_w1, np_b1, np_w2, np_b2])
    logits = v1.nn.relu(x @ w1 + b1) @ w2 + b2
    loss = v1.reduce_mean(v1.nn.sparse_softmax_cross_entropy_with_logits(labels=y, logits=logits))
    with v1.control_dependencies([v1.train.GradientDescentOptimizer(0.1).minimize(loss)]):
        train = b1.read_value()

    session = v1.Session()
    session.run(v1.global_variables_initializer())
"""

NUMPY_SGD = """
hidden = np.maximum(np_x @ np_w1 + np_b1, 0)
logits = hidden @ np_w2 + np_b2
error = np.exp(logits - logits.max(1, keepdims=True))
error /= error.sum(1, keepdims=True)
error[np.arange(len(np_y)), np_y] -= 1
error *= 0.1 / len(np_y)
back = error @ np_w2.T * (hidden > 0)
np_w2 -= hidden.T @ error
np_b2 -= error.sum(0)
np_w1 -= np_x.T @ back
np_b1 -= back.sum(0)
out = np_b1
"""

TORCH_SGD = """
weights = [torch.tensor(w, requires_grad=True) for w in (np_w1, np_b1, np_w2, np_b2)]
w1, b1, w2, b2 = weights

def step(x, y):
    with torch.enable_grad():
        logits = torch.addmm(b2, torch.addmm(b1, torch.from_numpy(x), w1).relu(), w2)
        loss = torch.nn.functional.cross_entropy(logits, torch.from_numpy(y))
    torch._foreach_sub_(weights, torch.autograd.grad(loss, weights), alpha=0.1)
    return b1.detach()
"""

JAX_SGD = """
def loss(weights, x, y):
    w1, b1, w2, b2 = weights
    logs = jax.nn.log_softmax(jax.nn.relu(x @ w1 + b1) @ w2 + b2)
    return -jax.numpy.take_along_axis(logs, y[:, None], 1).mean()

def descend(weights, x, y):
    return [w - 0.1 * g for w, g in zip(weights, jax.grad(loss)(weights, x, y))]

step = jax.jit(descend, donate_argnums=0)
weights = [jax.numpy.array(w) for w in (np_w1, np_b1, np_w2, np_b2)]
"""


def layer(*shape: int) -> MakeArray:
    """Small random weights around 0."""
    return lambda random: (random.random(shape, np.float32) - 0.5) / shape[0] ** 0.5


def sgd_step(goals: tuple[float, float], inputs: int, hidden: int, classes: int, batch: int) -> Row:
    """One step of a classifier with a hidden layer, on a batch that comes as NumPy arrays."""
    return Row(
        f"SGD step, {inputs}-{hidden}-{classes} network, batch {batch}, fed",
        goals,
        inputs={
            "np_x": floats(batch, inputs),
            "np_y": indices(batch, classes),
            "np_w1": layer(inputs, hidden),
            "np_b1": layer(hidden),
            "np_w2": layer(hidden, classes),
            "np_b2": layer(classes),
        },
        expected=NUMPY_SGD,
        work=Work(calls=1, flops=2 * batch * hidden * (2 * inputs + 3 * classes)),
        code={
            "tf": Code("out = session.run(train, {x: np_x, y: np_y})", TF_SGD),
            "numpy": NUMPY_SGD,
            "torch": Code("out = step(np_x, np_y)", TORCH_SGD),
            "jax": Code("weights = step(weights, np_x, np_y); out = weights[1]", JAX_SGD),
        },
    )


ROWS = [
    Row(
        "Adam step, 4M parameters",
        goals=(1.3, 1),
        inputs={"v": floats(4 << 20), "g": lambda random: floats(4 << 20)(random) + 0.5},
        expected="out = v - 0.01",  # The first step of Adam is as long as its rate.
        work=Work(calls=1, footprint=4 * 4 * (4 << 20)),
        code={
            "tf": Code("tf.raw_ops.ResourceApplyAdam(**inputs)", TF_ADAM),
            "torch": Code("optimizer.step()", TORCH_ADAM),
            "jax": Code("v, mean, square = step(v, mean, square, g)", JAX_ADAM),
        },
    ),
    sgd_step((15, 3), 16, 32, 4, batch=8),
    sgd_step((2, 1.5), 784, 128, 10, batch=64),
]
