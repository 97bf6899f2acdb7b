"""What the case table cannot say of convolutions and images: threads, memory and chance."""

import numpy as np
import pytest
from ops.test_kernels import on_any_threads
from windows import Window

import highlevel as tf
import highlevel.compat.v1 as v1
import rawops

# The images, the filter's channels, and the window. Together they take every path of the kernels.
CONVOLUTIONS = {
    "patches": ((3, 23, 22, 16), (16, 24), Window((3, 3), (1, 1))),
    "slices": ((1, 6, 7, 100), (100, 290), Window((3, 3), (2, 2))),
    "dots": ((2, 30, 31, 8), (8, 3), Window((3, 11), (1, 2))),
    "dots of eight": ((1, 9, 31, 7), (7, 8), Window((3, 9), (1, 1))),
    "long dots": ((1, 1, 1100, 1), (1, 1), Window((1, 1030), (1, 2))),
    "long runs": ((1, 5, 6, 130), (130, 20), Window((2, 3), (1, 1))),
    "groups": ((2, 24, 25, 24), (8, 30), Window((2, 3), (1, 1), "VALID", (3, 2))),
    "depthwise": ((3, 30, 31, 45), (1, 45), Window((3, 3), (1, 1))),
    "multiplied": ((2, 50, 51, 10), (1, 30), Window((3, 3), (2, 2))),
}


def numbers(shape, seed=0):
    return np.random.default_rng(seed).uniform(-1, 1, shape).astype(np.float32)


def check(compute, expected):
    found = on_any_threads(compute)
    np.testing.assert_allclose(found, expected, atol=1e-5 * np.abs(expected).max(initial=1))


def check_convolution(shape, channels, window):
    x, w, attrs = numbers(shape), numbers((*window.taps, *channels), 1), window.attrs()
    y = window.convolve(x, w)
    dy = numbers(y.shape, 2)

    check(lambda: rawops.conv2d(x, w, **attrs), y)
    check(
        lambda: rawops.conv2d_backprop_input(shape, w, dy, **attrs), window.to_input(shape, w, dy)
    )
    check(
        lambda: rawops.conv2d_backprop_filter(x, w.shape, dy, **attrs),
        window.to_filter(x, w.shape, dy),
    )


@pytest.mark.parametrize("name", CONVOLUTIONS)
def test_convolutions_on_any_threads(name):
    check_convolution(*CONVOLUTIONS[name])


@pytest.mark.parametrize("seed", range(60))
def test_any_strides_dilations_and_paddings(seed):
    random = np.random.default_rng(seed)
    taps, strides, dilations, (groups, inputs), (outputs, _) = random.integers(
        1, 5, (5, 2)
    ).tolist()
    padding = ["SAME", "VALID", random.integers(0, 7, (2, 2)).tolist()][seed % 3]
    shape = (2, *random.integers(13, 18, 2).tolist(), groups * inputs)

    check_convolution(shape, (inputs, groups * outputs), Window(taps, strides, padding, dilations))


@pytest.mark.parametrize("window", [Window((3, 3), (2, 2)), Window((2, 3), (1, 1))])
def test_pooling_on_any_threads(window):
    x, attrs = numbers((5, 40, 41, 19)), window.attrs() | {"ksize": window.ksize()}
    y = window.max(x).astype(np.float32)
    dy = numbers(y.shape, 1)

    check(lambda: rawops.max_pool(x, **attrs), y)
    check(lambda: rawops.max_pool_grad(x, y, dy, **attrs), window.max_back(x, dy))
    check(lambda: rawops.avg_pool(x, **attrs), window.mean(x))
    check(lambda: rawops.avg_pool_grad(x.shape, dy, **attrs), window.mean_back(x.shape, dy))


def test_a_window_that_just_fails_to_fit_is_empty_in_a_run_and_refused_in_a_graph():
    x = tf.ones([1, 4, 4, 2])
    assert tf.nn.max_pool2d(x, 5, 1, "VALID").shape == [1, 0, 0, 2]

    with pytest.raises(ValueError, match="window is larger than the input"):
        tf.function(lambda x: tf.nn.max_pool2d(x, 5, 1, "VALID"))(x)


def test_a_graph_knows_all_of_the_shapes_but_the_batch():
    with tf.Graph().as_default():
        x = tf.image.random_flip_left_right(tf.placeholder("float32", [None, 12, 16, 3]))
        x = tf.nn.conv2d(tf.image.resize(x, [24, 32]), tf.ones([3, 3, 3, 8]), 2, "SAME")
        x = tf.nn.lrn(tf.nn.fused_batch_norm(x, tf.ones([8]), tf.ones([8]))[0])
        x = tf.space_to_batch(tf.nn.depth_to_space(x, 2), [2, 4], [[0, 0], [1, 3]])
        assert tf.nn.max_pool(x, 2, 2, "VALID").shape.as_list() == [None, 6, 4, 2]


def test_random_crops_come_from_every_place():
    tf.random.set_seed(0)
    image = np.arange(12).reshape(3, 4, 1)
    crops = {tf.image.random_crop(image, [2, 2, 1]).numpy().tobytes() for _ in range(80)}

    assert crops == {image[i : i + 2, j : j + 2].tobytes() for i in range(2) for j in range(3)}


@pytest.mark.parametrize(
    ("flip", "axis"), [(tf.image.random_flip_up_down, 1), (tf.image.random_flip_left_right, 2)]
)
def test_each_image_of_a_batch_is_flipped_or_not_by_itself(flip, axis):
    images = numbers((200, 2, 3, 2))
    found = flip(images, seed=1).numpy()
    kept, flipped = ((found == x).all((1, 2, 3)) for x in (images, np.flip(images, axis)))

    assert (kept != flipped).all() and 70 < kept.sum() < 130
    assert flip(images[0]).shape == images[0].shape


LARGE_WINDOWS = """
import re
import highlevel as hl

def peak():
    return int(re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1]) * 1024

x, w = hl.Variable(hl.ones([1, 200, 200, 8])), hl.Variable(hl.ones([15, 15, 8, 2]))
before = peak()
with hl.GradientTape() as tape:
    y = hl.nn.conv2d(x, w, 1, "SAME")
tape.gradient(y, [x, w])
print(peak() - before)
"""


def test_the_unfolded_image_is_never_built_whole(run_python):
    whole = 200 * 200 * 15 * 15 * 8 * 4
    assert int(run_python("-c", LARGE_WINDOWS, RAWOPS_NUM_THREADS="2").stdout) < whole / 10


def test_resizing_on_any_threads():
    ramp = np.arange(60 * 50 * 3 * 2, dtype=np.float32).reshape(2, 60, 50, 3)
    halved = ramp.reshape(2, 30, 2, 25, 2, 3).mean((2, 4))

    check(lambda: tf.image.resize(ramp, [30, 25]), halved)
    check(lambda: v1.image.resize(ramp, [240, 200])[:, ::4, ::4], ramp)
